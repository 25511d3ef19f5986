//! A program that uses every public item that release 1.1.0 added, with the types that they had there.
//! It must compile and pass in every later release: add to it, and never change what it says.

use std::{
    convert::identity,
    fmt::{Debug, Display},
    hash::Hash,
    iter::FusedIterator,
    panic::{RefUnwindSafe, UnwindSafe},
    path::PathBuf,
    str::FromStr,
    time::{Duration, SystemTime},
};

use queens::{
    Audit, AuditReport, Board, Checkpoints, Count, Device, DeviceTime, Devices, Error, ErrorKind, Estimate,
    Event, Goal, List, MAX_POSITION_N, Method, Recount, Report, Route, Run, Shard, ShardState, ShardStatus,
    Solution, Solutions, Split, Square, Squares, Status, Symmetric, Turn, Variant, Verdict,
    notation::{Boards, Document, Notation, Reader, Skipped, Writer, draw_attacks},
    published::{self, Published},
};

#[macro_use]
#[path = "common/have.rs"]
mod have;

const _: fn() = || {
    have!([Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static]
        Device, DeviceTime, Devices, Goal, Run, ShardState, ShardStatus, Skipped, Squares, Status, Turn, Variant);
    have!([Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe] Boards<'static>, Document<'static>);
    have!([Debug + Send + Unpin + FusedIterator<Item = Solution> + 'static] Solutions);
    have!([Iterator<Item = Result<Board, Error>>] Boards<'static>);
    have!([Copy + Eq] Goal, ShardState, Turn, Variant);
    have!([Eq] Device, DeviceTime, Devices, Run, Skipped, Squares);
    have!([Hash] Variant);
    have!([Default] Devices, Goal, Skipped, Variant);
    have!([Display + FromStr<Err = Error>] Devices, ShardState, Turn, Variant);
};

#[cfg(feature = "serde")]
const _: fn() = || {
    have!([serde::Serialize + serde::de::DeserializeOwned]
        Board, queens::Kernel, Method, Notation, ShardState, Solution, Square, Turn, Variant, Verdict);
};

/// What needs a device, or a long count, is only compiled.
const _: fn(Device, DeviceTime, Event) = |device, time, event| {
    let Device { index, name, memory, driver, is_gpu, .. } = device;
    let _: (usize, String, u64, String, bool) = (index, name, memory, driver, is_gpu);
    let _: (Device, Duration) = (time.device, time.busy);
    let _: [Result<Vec<Device>, Error>; 2] = [Device::all(), Devices::Gpus.resolve()];
    let _: Audit = Audit::new(1).devices(Devices::Indices(vec![0_usize])).route(Route::Devices);
    let _: ErrorKind = ErrorKind::Device;
    match event {
        Event::Started { method, .. } => _ = identity::<Method>(method),
        Event::FasterMethod { method, factor, .. } => _ = identity::<(Method, f64)>((method, factor)),
        _ => {}
    }
};

#[test]
fn constants_and_names() {
    let limits: (u32, u32) = (MAX_POSITION_N, Device::MAX_N);
    assert!(limits.0 >= 64 && limits.1 >= 30);

    let variants = [Variant::Plain, Variant::Toroidal, Variant::Superqueens];
    let states = [ShardState::Unstarted, ShardState::Running, ShardState::Stalled, ShardState::Done];
    let turns = [Turn::Half, Turn::Quarter];
    assert!(
        Variant::ALL.starts_with(&variants)
            && ShardState::ALL.starts_with(&states)
            && Turn::ALL.starts_with(&turns)
    );
    assert_eq!(variants.map(Variant::name), ["plain", "toroidal", "superqueens"]);
    assert_eq!(states.map(ShardState::name), ["unstarted", "running", "stalled", "done"]);
    assert_eq!(turns.map(Turn::name), ["half", "quarter"]);
    assert!(Shard::new(1, 2).unwrap().of_tiles().owns_tiles());
}

#[test]
fn counts_tables_and_variants() -> Result<(), Error> {
    let report: Report = Count::new(7).devices(Devices::Cpu).squares().run()?;
    let _: (usize, Vec<DeviceTime>, Variant) = (report.threads_started, report.devices, report.variant);
    let squares: Squares = report.squares.unwrap();
    assert_eq!(squares.solutions(Square::new(3, 3)), Some(8_u128));
    assert_eq!((squares.rows().len(), squares.rows().next()), (7, Some(&[4_u128, 7, 6, 6, 6, 7, 4][..])));
    assert_eq!(Count::new(7).branches(Split::OneRow).run()?.branches.map(|all| all.len()), Some(7));

    let known: [Option<Published>; 2] =
        [published::solutions_of(Variant::Toroidal, 7), published::unique_of(Variant::Superqueens, 10)];
    assert_eq!(known.map(|known| known.unwrap().value), [28, 1]);
    assert_eq!(Count::new(7).variant(Variant::Toroidal).run()?.solutions, 28);
    assert!(Variant::Toroidal.rules_out(8_u32));
    let symmetric: Symmetric = Count::new(12).symmetric_with(|_: Event| {})?;
    assert_eq!((symmetric.half_turn, symmetric.quarter_turn), (80, 8));
    Ok(())
}

#[test]
fn estimates() -> Result<(), Error> {
    for goal in
        [Goal::Solutions, Goal::Unique, Goal::Levels, Goal::Shards(Shard::new(0, 2)?), Goal::Symmetric]
    {
        let estimate: Estimate =
            Count::new(12).estimate_for(goal, Some(Duration::from_millis(1)), 0_u64, |_: Event| {})?;
        let on_devices: [f64; 3] =
            [estimate.device_seconds, estimate.device_seconds_low, estimate.device_seconds_high];
        assert_eq!((estimate.n, estimate.devices, on_devices), (12, Vec::<Device>::new(), [0.0; 3]));
    }
    Ok(())
}

#[test]
fn checkpoints() -> Result<(), Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("squares");
    let counted = Count::new(8).squares().checkpoint(&path).run()?;
    let checkpoints = Checkpoints::read(&[&path])?;
    assert!(checkpoints.has_squares());
    assert_eq!(checkpoints.squares()?, counted.squares);

    let Status { mut shards, cpu_left, time_left, .. } = checkpoints.status();
    let ShardStatus { shard, state, share_done, cpu, cpu_left: own_left, last_record, mut runs, .. } =
        shards.remove(0);
    let _: ([Option<Duration>; 3], Duration, Option<SystemTime>) =
        ([cpu_left, time_left, own_left], cpu, last_record);
    assert_eq!((shard, state, share_done), (Shard::new(0, 1)?, ShardState::Done, 1.0_f64));
    let run: Run = runs.remove(0);
    let _: (SystemTime, [&String; 3]) = (run.started, [&run.host, &run.version, &run.counter]);

    let AuditReport { mut recounts, devices, .. } = Audit::new(1).run(&checkpoints, |_| {})?;
    let Recount { path: found_in, line, run: counted_by, .. } = recounts.remove(0);
    let _: (Vec<DeviceTime>, &PathBuf, usize) = (devices, &found_in, line);
    assert_eq!((found_in, counted_by), (path, Some(run)));
    Ok(())
}

#[test]
fn solutions_and_boards() -> Result<(), Error> {
    let mut turned: Solutions = List::new(4).variant(Variant::Plain).symmetric(Turn::Quarter).solutions()?;
    let solution = Solution::from_columns(vec![1_u32, 3, 0, 2])?;
    assert_eq!(turned.next().as_ref(), Some(&solution));
    assert_eq!(solution.symmetries().min(), Some(solution.canonical()));

    let document: Document = Reader::new().largest(4_u32).open(b"Homework\n2 4 1 3\n")?;
    let mut boards: Boards = document.boards();
    let board: Board = boards.only()?.with_variant(Variant::Toroidal);
    let Skipped { lines, first, .. } = boards.skipped().clone();
    assert_eq!((lines, first), (1_u64, vec![(1_usize, "Homework".to_owned())]));
    let verdict: Verdict = board.check();
    assert_eq!((board.variant(), verdict.variant), (Variant::Toroidal, Variant::Toroidal));
    assert!(draw_attacks(&board).is_some_and(|drawing: String| drawing.contains('X')));
    assert_eq!(Reader::new().read_one(b".x..\n....\n....\n....\n").unwrap_err().doubtful_mark(), Some('x'));

    let mut writer = Writer::new(Vec::new(), Notation::Grid, 4)?.labels(true).position(Board::new(4)?);
    writer.write(&solution).unwrap();
    assert!(writer.finish().unwrap().starts_with(b"4 . Q . ."));
    Ok(())
}
