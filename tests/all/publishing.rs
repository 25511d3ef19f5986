//! Tests what someone needs in order to publish a count, and a stranger in order to check it: an audit that says how
//! much it covers, a digest of the records, and the comparison of two methods.
#![cfg(all(feature = "cli", unix))]

use predicates::{prelude::*, str::contains};
use serde_json::Value;

use crate::common::{FAILED, INCOMPLETE, REFUSED, Sandbox, q, records, with_wrong_subtotal};

fn units_in(audit: &Value) -> Vec<u64> {
    audit["results"].as_array().unwrap().iter().map(|row| row["unit"].as_u64().unwrap()).collect()
}

fn digest_of(here: &Sandbox, files: &str) -> Value {
    here.json(&format!("merge {files}"))["results"][0]["digest"].clone()
}

#[test]
fn an_audit_says_what_share_it_recounted_and_who_did() {
    let here = Sandbox::new();
    here.run("count 13 --method shapes --checkpoint all").success();
    let audit = here.json("audit all --sample 5");
    let rows = audit["results"].as_array().unwrap();
    let recounted: f64 =
        rows.iter().map(|row| row["recounted"].as_str().unwrap().parse::<f64>().unwrap()).sum();
    let units = records(&here.read("all")).len();
    assert_eq!((&audit["units_recounted"], &audit["units"]), (&5.into(), &units.into()));
    assert!((audit["share_of_units"].as_f64().unwrap() - 5.0 / units as f64).abs() < 1e-12);
    assert!((audit["share_of_total"].as_f64().unwrap() - recounted / q(13) as f64).abs() < 1e-12);
    assert_eq!(audit["solutions"], q(13).to_string());
    assert_eq!(audit["digest"], digest_of(&here, "all"));
    assert_eq!(audit["version"], env!("CARGO_PKG_VERSION"));

    // The count was made just now, on this machine and by this build.
    let counted_by = &here.json("status all")["results"][0];
    for field in ["host", "cpu", "commit"] {
        assert_eq!(audit[field], counted_by[field], "{field}");
    }
    assert!(audit["date"].as_str().unwrap() >= counted_by["started"].as_str().unwrap());
    here.run("audit all --sample 5").success().stdout(contains(format!("5 of {units} units")));
}

#[test]
fn an_audit_recounts_the_units_that_are_named() {
    let here = Sandbox::new();
    here.run("count 13 --method shapes --checkpoint all").success();
    assert_eq!(units_in(&here.json("audit all --unit 7,2 --unit 7")), [2, 7]);
    let with_a_sample = units_in(&here.json("audit all --unit 7 --sample 3"));
    assert!(with_a_sample.len() == 4 && with_a_sample.contains(&7));

    let text = here.read("all");
    let (header, record) = (text.lines().next().unwrap(), records(&text)[0]);
    let unit: u64 = record.split(' ').next().unwrap().parse().unwrap();
    here.write("wrong", &with_wrong_subtotal(&format!("{header}\n{record}\n"), 8));
    here.run(&format!("audit wrong --unit {unit}")).code(FAILED);
    for absent in [unit + 1, u64::MAX] {
        here.run(&format!("audit wrong --unit {absent}")).code(REFUSED).stderr(contains("has no record"));
    }
}

#[test]
fn a_larger_sample_only_adds_to_a_smaller_one() {
    let here = Sandbox::new();
    here.run("count 13 --method shapes --checkpoint all").success();
    let [smaller, larger] =
        [6, 11].map(|size| units_in(&here.json(&format!("audit all --seed 3 --sample {size}"))));
    assert!(larger.len() == 11 && smaller.iter().all(|unit| larger.contains(unit)));
}

#[test]
fn an_audit_with_a_time_limit_is_a_finished_audit_of_the_units_that_fit() {
    let here = Sandbox::new();
    here.run("count 12 --checkpoint small").success();
    assert_eq!(here.json("audit small --time-limit 1h")["share_of_units"], 1.0);

    // By the scalar search, each of these units takes a small fraction of a second, and all of them some minutes.
    here.run("count 19 --method shapes --checkpoint large").success();
    let audit = here.json("audit large --scalar --threads 1 --time-limit 4s");
    assert_eq!((&audit["finished"], &audit["passed"]), (&true.into(), &true.into()));
    assert!((0.0001..0.99).contains(&audit["share_of_units"].as_f64().unwrap()));
}

#[test]
fn an_audit_that_has_time_for_no_unit_does_not_pass() {
    let here = Sandbox::new();
    here.run("count 21 --shard 0/40 --checkpoint part").success();
    let audit = "audit part --scalar --threads 1 --time-limit 0.001s";
    here.run(audit).code(INCOMPLETE).stdout(contains("incomplete")).stderr(contains("before any unit"));
    let text = here.read("part");
    let unit = records(&text)[0].split(' ').next().unwrap();
    here.run(&format!("{audit} --unit {unit}"))
        .code(INCOMPLETE)
        .stderr(contains(format!("before unit {unit}")));
}

#[test]
fn the_digest_depends_on_the_subtotals_and_not_on_the_files() {
    let here = Sandbox::new();
    here.run("count 13 --checkpoint all").success();
    for shard in 0..2 {
        here.run(&format!("count 13 --shard {shard}/2 --checkpoint {shard} --kernel portable")).success();
    }
    let digest = digest_of(&here, "all");
    assert_eq!(digest_of(&here, "1 0"), digest);
    assert_eq!(digest_of(&here, "0 all 1"), digest);
    assert_ne!(digest_of(&here, "0"), digest);
    here.write("wrong", &with_wrong_subtotal(&here.read("all"), 8));
    assert_ne!(digest_of(&here, "wrong"), digest);

    // This is the recipe of docs/checkpoints.md, which needs none of our code.
    let recipe = "{ head -n 1 all | sed 's/.* n=/n=/; s/ shard=.*//'; grep '^[0-9]' all | cut -d ' ' -f 1,2 | sort -n | uniq; } | sha256sum";
    here.bash(recipe).success().stdout(contains(digest.as_str().unwrap()));
}

#[test]
fn the_same_records_are_merged_into_the_same_bytes() {
    let here = Sandbox::new();
    for (file, shard) in [("all", "0/1"), ("even", "0/2"), ("odd", "1/2")] {
        here.run(&format!("count 13 --shard {shard} --checkpoint {file}")).success();
    }
    here.run("merge all even odd --output first").success();
    here.run("merge odd even all --output second").success();
    here.run("merge odd first --output third").success();
    assert_eq!(here.read("second"), here.read("first"));
    assert_eq!(here.read("third"), here.read("first"));
}

#[test]
fn the_parts_of_the_parity_and_shapes_methods_agree() {
    for n in 4..=15 {
        let here = Sandbox::new();
        for method in ["parity", "shapes"] {
            here.run(&format!("count {n} --method {method} --checkpoint {method}")).success();
        }
        let compared = here.json("merge parity shapes");
        let parts = compared["parts"].as_array().unwrap();
        assert!(
            compared["totals_agree"] == true && parts.iter().all(|part| part["agrees"] == true),
            "{compared}"
        );
        let sum: u128 =
            parts.iter().map(|part| part["totals"][1].as_str().unwrap().parse::<u128>().unwrap()).sum();
        assert_eq!(sum, q(n));
    }
}

#[test]
fn a_difference_between_methods_is_located_in_its_part() {
    let here = Sandbox::new();
    for method in ["parity", "shapes", "backtrack"] {
        here.run(&format!("count 12 --method {method} --checkpoint {method}")).success();
    }
    here.run("merge shapes backtrack parity -q").success().stdout("14200\n");
    assert_eq!(here.json("merge shapes backtrack")["parts"], serde_json::json!([]));

    here.write("wrong", &with_wrong_subtotal(&here.read("shapes"), 8));
    here.run("merge parity wrong -q")
        .code(FAILED)
        .stdout("")
        .stderr(contains("different totals").and(contains("k = ").count(1)));

    // A pipe can be read only once, and must not be passed over as if it were empty.
    here.bash("queens merge <(cat wrong) parity backtrack -q").code(REFUSED).stdout("");

    here.run("count 12 --method shapes --shard 0/2 --checkpoint half").success();
    here.run("merge parity half").code(INCOMPLETE).stderr(contains("done by --method shapes"));
    here.run("merge parity shapes --output both").code(REFUSED).stderr(contains("several methods"));
    assert!(!here.path("both").exists());

    here.run("count 11 --method shapes --checkpoint smaller").success();
    here.run("merge parity smaller").code(REFUSED).stderr(contains("another count"));
}
