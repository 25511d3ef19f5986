//! How well `auto` chooses a method for seeded positions and for tables, on one thread.
//!
//!     cargo bench --bench positions [-- SEED [KERNEL]]

use std::time::{Duration, Instant};

use queens::{Board, Cancel, Count, Event, Kernel, Method, Split, Square};

/// A board with these many queens, and about this share of its other squares blocked.
fn position(n: u32, queens: usize, blocked: f64, random: &mut fastrand::Rng) -> Board {
    let mut board = Board::new(n).unwrap();
    while board.queens().len() < queens {
        let mut next = board.clone();
        next.add_queen(Square::new(random.u32(..n), random.u32(..n))).unwrap();
        if next.check().attacks.is_empty() {
            board = next;
        }
    }
    for square in (0..n * n).map(|index| Square::new(index / n, index % n)) {
        if random.f64() < blocked && !board.queens().contains(&square) {
            board.block(square).unwrap();
        }
    }
    board
}

/// The method that ran and its seconds, the least of a few runs if they are short. `None` past `limit`.
fn time(count: &Count, limit: f64) -> Option<(Method, f64)> {
    let once = || {
        let (began, cancel) = (Instant::now(), Cancel::new());
        let watch = |_: Event| {
            if began.elapsed().as_secs_f64() > limit {
                cancel.cancel();
            }
        };
        count.clone().cancel(cancel.clone()).run_with(watch).ok().map(|report| (report.method, report.wall))
    };
    let (method, mut wall) = once()?;
    for _ in 0..if wall < Duration::from_millis(100) { 2 } else { 0 } {
        wall = wall.min(once()?.1);
    }
    Some((method, wall.as_secs_f64()))
}

/// Prints a row, and gives the time of `auto` over the better method's.
fn race(name: &str, count: &Count) -> f64 {
    let (chosen, auto) = time(count, f64::INFINITY).unwrap();
    let [backtrack, parity] = [Method::Backtrack, Method::Parity]
        .map(|method| time(&count.clone().method(method), 1.5 * auto).map(|(_, seconds)| seconds));
    let ratio = auto / backtrack.into_iter().chain(parity).fold(auto, f64::min);
    let shown =
        |seconds: Option<f64>| seconds.map_or_else(|| "slower".to_owned(), |seconds| format!("{seconds:.4}"));
    println!("{name:32}{:>10}{:>10}{auto:>10.4}{chosen:>11}{ratio:>7.2}", shown(backtrack), shown(parity));
    ratio
}

fn main() {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let mut random = fastrand::Rng::with_seed(arguments.next().map_or(0, |seed| seed.parse().unwrap()));
    let kernel: Kernel = arguments.next().map_or(Kernel::Auto, |name| name.parse().unwrap());
    let count = |n| Count::new(n).kernel(kernel).threads(1);
    println!(
        "{:32}{:>10}{:>10}{:>10}{:>11}{:>7}",
        "seconds", "backtrack", "parity", "auto", "chose", "ratio"
    );
    let mut worst = 1.0;
    for n in 16..=20 {
        for (queens, blocked) in [
            (0, 0.02),
            (0, 0.2),
            (0, 0.35),
            (0, 0.5),
            (1, 0.0),
            (1, 0.2),
            (2, 0.0),
            (2, 0.1),
            (3, 0.0),
            (3, 0.1),
            (4, 0.0),
            (6, 0.0),
        ] {
            let name = format!("N = {n}, {queens} queens, {:.0}% blocked", 100.0 * blocked);
            worst = race(&name, &count(n).position(position(n, queens, blocked, &mut random))).max(worst);
        }
    }
    for n in 11..=16 {
        for split in [Split::OneRow, Split::TwoRows] {
            worst =
                race(&format!("N = {n}, branches {}", split.rows()), &count(n).branches(split)).max(worst);
        }
        worst = race(&format!("N = {n}, squares"), &count(n).squares()).max(worst);
    }
    println!(
        "On {}, auto took at most {worst:.2} times as long as the better method.",
        kernel.resolve().unwrap()
    );
}
