//! A length of time in words, for the library's warnings and the program's reports.

const YEAR: f64 = 365.25 * 86_400.0;

/// Seconds in the largest unit that suits them.
pub fn span(seconds: f64) -> String {
    const UNITS: [(f64, &str); 4] = [(YEAR, "years"), (86_400.0, "days"), (3600.0, "h"), (60.0, "min")];
    match UNITS.iter().find(|(unit, _)| seconds >= 2.0 * unit) {
        Some(_) if seconds >= 1e9 * YEAR => format!("{:.0e} years", seconds / YEAR),
        Some((unit, name)) => format!("{:.1} {name}", seconds / unit),
        None if seconds.fract() == 0.0 => format!("{seconds} s"),
        None => format!("{seconds:.3} s"),
    }
}

#[test]
fn spans_take_a_fitting_unit() {
    assert_eq!(
        [0.25, 90.0, 150.0, 9000.0, 1e6, 1e9, 1e30].map(span),
        ["0.250 s", "90 s", "2.5 min", "2.5 h", "11.6 days", "31.7 years", "3e22 years"]
    );
}
