//! A program that uses every public item of release 1.0.0, with the types that they had there.
//! It must compile and pass in every later release: add to it, and never change what it says.

use std::{
    fmt::{Debug, Display},
    hash::Hash,
    ops::ControlFlow,
    panic::{RefUnwindSafe, UnwindSafe},
    path::PathBuf,
    str::FromStr,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use queens::{
    Audit, AuditReport, Board, Branch, Cancel, Checkpoints, Count, Error, ErrorKind, Estimate, Event, Kernel,
    List, MAX_BOARD_N, MAX_N, MAX_THREADS, Method, Recount, Report, Route, Scope, Shard, Solution, Split,
    Square, Symmetric, SymmetryCheck, Verdict,
    notation::{MAX_INPUT_BYTES, Meaning, Notation, Reader, Writer},
    published::{self, Published},
};

#[macro_use]
#[path = "common/have.rs"]
mod have;

const _: fn() = || {
    have!([Debug + Send + Sync + Unpin + 'static] Checkpoints, Error, Writer<Vec<u8>>);
    have!([std::error::Error + UnwindSafe + RefUnwindSafe] Error);
    have!([Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static]
        Audit, AuditReport, Board, Branch, Cancel, Count, ErrorKind, Estimate, Event, Kernel, List, Meaning, Method,
        Notation, Published, Reader, Recount, Report, Route, Scope, Shard, Solution, Split, Square, Symmetric,
        SymmetryCheck, Verdict);
    have!([Copy + Eq] ErrorKind, Kernel, Meaning, Method, Notation, Published, Route, Scope, Shard, Split, Square, Symmetric, SymmetryCheck);
    have!([Eq] Board, Branch, Recount, Verdict);
    have!([PartialEq] Event);
    have!([Ord + Hash] Shard, Solution, Square);
    have!([Hash] Kernel, Method);
    have!([Default] Cancel, Kernel, Method, Notation, Reader, Route);
    have!([Display] Square, Verdict);
    have!([Display + FromStr<Err = Error>] Kernel, Meaning, Method, Notation, Shard);
};

#[test]
fn constants_and_names() {
    let limits: (u32, u32, usize, usize) = (MAX_N, MAX_BOARD_N, MAX_THREADS, MAX_INPUT_BYTES);
    assert!(limits.0 >= 32 && limits.1 >= 10_000_000 && limits.2 >= 4096 && limits.3 >= 256 << 20);

    fn are_named<T: Copy + Debug + Display + PartialEq + FromStr<Err = Error>>(
        all: &'static [T],
        name: fn(T) -> &'static str,
        known: &[T],
        names: &str,
    ) {
        assert!(all.starts_with(known));
        assert_eq!(known.iter().map(|&choice| name(choice)).collect::<Vec<_>>().join(" "), names);
        assert!(known.iter().all(|choice| choice.to_string().parse::<T>().unwrap() == *choice));
    }
    are_named(
        Method::ALL,
        Method::name,
        &[Method::Auto, Method::Naive, Method::Backtrack, Method::Parity],
        "auto naive backtrack parity",
    );
    are_named(
        Kernel::ALL,
        Kernel::name,
        &[Kernel::Auto, Kernel::Portable, Kernel::Avx2, Kernel::Avx512, Kernel::Neon],
        "auto portable avx2 avx512 neon",
    );
    are_named(
        Meaning::ALL,
        Meaning::name,
        &[Meaning::Queen, Meaning::Empty, Meaning::Blocked],
        "queen empty blocked",
    );
    let notations = [
        Notation::Grid,
        Notation::Matrix,
        Notation::Perm,
        Notation::Algebraic,
        Notation::Fen,
        Notation::Json,
        Notation::Svg,
    ];
    are_named(Notation::ALL, Notation::name, &notations, "grid matrix perm algebraic fen json svg");

    let available: Vec<Kernel> = Kernel::available();
    assert_eq!(available.last(), Some(&Kernel::Auto.resolve().unwrap()));
    assert_eq!([Split::OneRow, Split::TwoRows].map(Split::rows), [1u32, 2]);
}

#[test]
fn counts() -> Result<(), Error> {
    assert_eq!(queens::count(8)?, 92u128);
    let count = Count::new(8u32)
        .method(Method::Auto)
        .kernel(Kernel::Portable)
        .threads(2usize)
        .memory(1u64 << 30)
        .cancel(Cancel::new());
    let mut forecasts: Vec<Duration> = Vec::new();
    let mut last: (f64, Option<Duration>) = (0.0, None);
    let report: Report = count.clone().split(Split::OneRow).run_with(|event| match event {
        Event::Started { forecast, .. } => forecasts.push(forecast),
        Event::Progress { done, left, .. } => last = (done, left),
        Event::Warning(text) => panic!("{}", text.as_str()),
        _ => {}
    })?;
    assert_eq!((forecasts.len(), last), (1, (1.0, Some(Duration::ZERO))));
    let known: Published = report.published().unwrap();
    let Report {
        n,
        scope,
        solutions,
        method,
        kernel,
        threads,
        wall,
        cpu,
        resumed,
        branches,
        worker_time,
        ..
    } = report;
    assert_eq!(
        (n, scope, solutions, method, kernel, threads, resumed),
        (8u32, Scope::Board, known.value, Method::Backtrack, Kernel::Portable, 2usize, false)
    );
    let (worker_time, branches): (Vec<Duration>, Vec<Branch>) = (worker_time, branches.unwrap());
    assert!(worker_time.iter().all(|&busy| busy <= wall) && cpu > Duration::ZERO);
    let Branch { columns, solutions, cpu, mirrored, .. } = branches[7].clone();
    assert_eq!((columns, solutions, cpu, mirrored), (vec![7u32], 4u128, Duration::ZERO, true));

    let mut board = Board::new(8)?;
    board.add_queen(Square::new(0, 0))?;
    assert_eq!(
        count.clone().position(board).run().map(|report| (report.scope, report.solutions))?,
        (Scope::Position, 4)
    );
    assert_eq!(
        Count::new(14).row_set(0x1b99u32).run().map(|report| (report.scope, report.solutions))?,
        (Scope::RowSet(0x1b99), 200)
    );
    assert_eq!(Count::new(4).levels(|_: Event| {})?, vec![1u128, 4, 6, 4, 2]);
    let symmetric: Symmetric = count.symmetric()?;
    assert_eq!(
        (symmetric.n, symmetric.half_turn, symmetric.quarter_turn, symmetric.unique(92u128)?),
        (8u32, 4u128, 0u128, 12u128)
    );
    assert!(Count::new(20).forecast()? > count.forecast()?);

    let Estimate {
        n,
        method,
        kernel,
        threads,
        core_seconds,
        core_seconds_low,
        core_seconds_high,
        wall_seconds,
        memory,
        samples,
        ..
    } = Count::new(14).kernel(Kernel::Portable).threads(1).estimate(
        Some(Duration::from_millis(1)),
        7u64,
        |_: Event| {},
    )?;
    let [low, middle, high, wall]: [f64; 4] =
        [core_seconds_low, core_seconds, core_seconds_high, wall_seconds];
    assert_eq!((n, method, kernel, threads, wall), (14u32, Method::Parity, Kernel::Portable, 1usize, middle));
    assert!([low, high].iter().all(|seconds| seconds.is_finite()) && memory > 0u64 && samples >= 3usize);
    Ok(())
}

#[test]
fn errors() {
    let flag = Arc::new(AtomicBool::new(false));
    let cancel = Cancel::from(Arc::clone(&flag));
    assert!(!cancel.is_cancelled());
    cancel.cancel();
    let kind = |count: Count| count.run().unwrap_err().kind();
    assert_eq!(kind(Count::new(12).cancel(Cancel::from(flag))), ErrorKind::Cancelled);
    assert_eq!(kind(Count::new(MAX_N + 1)), ErrorKind::Invalid);
    assert_eq!(kind(Count::new(20).memory(1)), ErrorKind::Unsupported);
    assert_eq!(kind(Count::new(8).checkpoint(".")), ErrorKind::Checkpoint);
    assert_eq!(Checkpoints::read(&["no such file"]).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(Count::new(8).symmetric().unwrap().unique(91).unwrap_err().kind(), ErrorKind::Mismatch);
}

#[test]
fn checkpoints() -> Result<(), Error> {
    let folder = tempfile::tempdir().unwrap();
    let files: [PathBuf; 3] = ["0", "1", "all"].map(|name| folder.path().join(name));
    let shards: [Shard; 2] = [Shard::new(0u32, 2u32)?, "1/2".parse()?];
    assert_eq!((shards[1].index(), shards[1].of()), (1u32, 2u32));
    for (shard, file) in shards.into_iter().zip(&files) {
        assert_eq!(
            Count::new(8).split(Split::TwoRows).shard(shard).checkpoint(file).run()?.scope,
            Scope::Shard(shard)
        );
    }
    assert_eq!(Checkpoints::read(&files[..1])?.unfinished_shards(), vec![shards[1]]);
    Checkpoints::read(&files[..2])?.save(&files[2])?;
    let all = Checkpoints::read(&files[2..])?;
    let (board, warnings): (&Board, &[String]) = (all.board(), all.warnings());
    assert_eq!(
        (board.n(), all.method(), all.solutions(), warnings.len()),
        (8, Method::Backtrack, Some(92u128), 0)
    );
    assert_eq!((all.units(), all.units_done(), all.share_done()), (21usize, 21usize, 1f64));
    let branches: Option<Vec<Branch>> = all.branches(Split::OneRow)?;
    assert_eq!(branches.unwrap().iter().map(|branch| branch.cpu).sum::<Duration>(), all.cpu());

    for (asked, taken) in
        [(Route::Auto, Route::Scalar), (Route::Kernel(Kernel::Portable), Route::Kernel(Kernel::Portable))]
    {
        let audit = Audit::new(1usize)
            .seed(1u64)
            .route(asked)
            .threads(1usize)
            .memory(1u64 << 30)
            .cancel(Cancel::new());
        let report: AuditReport = audit.run(&all, |_: Event| {})?;
        assert!(report.passed() && report.route == taken);
        let Recount { unit, recorded, recounted, path, line, .. } = report.recounts[0].clone();
        let (unit, line, recorded): (usize, usize, u128) = (unit, line, recorded);
        assert_eq!((recorded, &path, line), (recounted, &files[2], unit + 2));
        let SymmetryCheck { symmetric, counted, holds, .. } = report.symmetry.unwrap();
        assert!(symmetric.n == 8 && counted && holds);
    }
    Ok(())
}

#[test]
fn boards_and_notations() -> Result<(), Box<dyn std::error::Error>> {
    const CORNER: Square = Square::new(3u32, 0u32);
    let Square { row, column, .. } = Square::from_algebraic("a1", 4u32)?;
    assert_eq!(
        (row, column, CORNER.algebraic(4u32), CORNER.to_string()),
        (3, 0, "a1".to_owned(), "row 4, column 1".to_owned())
    );
    let mut board = Board::new(4u32)?;
    assert!(board.is_empty());
    board.add_queen(Square::new(0, 1))?;
    board.block(CORNER)?;
    let marked: [&[Square]; 2] = [board.queens(), board.blocked()];
    assert_eq!(marked, [[Square::new(0, 1)], [CORNER]]);
    let verdict: Verdict = board.check();
    assert!(!verdict.is_solution());
    assert_eq!((verdict.n, verdict.attacks, verdict.missing), (4u32, Vec::<(Square, Square)>::new(), 3u32));

    let solution: Solution = board.complete(&Cancel::new())?.unwrap();
    assert_eq!(
        (solution.n(), solution.columns(), solution.queens().next()),
        (4u32, &[1u32, 3, 0, 2][..], Some(Square::new(0, 1)))
    );
    assert_eq!(queens::solve(4u32)?.as_ref(), Some(&solution));
    let mut listed: Vec<Solution> = Vec::new();
    List::new(4u32).position(board).unique(false).threads(1usize).cancel(Cancel::new()).run(
        |found: &Solution| {
            listed.push(found.clone());
            ControlFlow::Continue(())
        },
    )?;
    assert_eq!(listed, std::slice::from_ref(&solution));

    let mut writer: Writer<Vec<u8>> = Writer::new(Vec::new(), Notation::Grid, 4u32)?.colour(false);
    let written: std::io::Result<()> = writer.write(&solution).and_then(|()| writer.flush());
    let text: Vec<u8> = written.and_then(|()| writer.finish())?;
    let reader = Reader::new().size(4u32).mark('x', Meaning::Blocked).finished(true);
    let mut read: Vec<Board> = vec![reader.read_one(&text)?];
    reader.read_each(&text, |board: Board| read.push(board))?;
    assert_eq!(read, [Board::from(&solution), Board::from(&solution)]);
    Ok(())
}

#[test]
fn published_values() {
    type Table = fn(u32) -> Option<Published<u128>>;
    let single: [Table; 4] =
        [published::solutions, published::unique, published::half_turn, published::quarter_turn];
    assert_eq!(single.map(|table| table(8).unwrap().value), [92, 12, 4, 0]);
    let rows: [Option<Published<&'static [u128]>>; 2] = [published::first_row(4), published::levels(4)];
    assert_eq!(rows.map(|row| row.unwrap().value), [&[0, 1, 1, 0][..], &[1, 4, 6, 4, 2]]);
    let Published { source, confirmed, .. } = published::solutions(8).unwrap();
    assert_eq!((source, confirmed), ("OEIS A000170", true));
}
