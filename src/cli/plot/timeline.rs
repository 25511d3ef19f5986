//! Plots when each worker was busy during one run of a benchmark: a row for each worker, and a bar for each
//! task.

use plotters::prelude::*;
use queens::benchmark::Timeline;

use super::{
    axis::Axis,
    page::{COLOURS, FONT, chart, page_with_notes, whole},
};
use crate::cli::output::words::printable;

/// The entries of the legend. Neighbouring tasks take the first two colours in turn, so that they can be told
/// apart.
const LEGEND: [(&str, RGBColor); 3] = [
    ("a task, or several short ones", COLOURS[0]),
    ("the same (shades alternate)", COLOURS[5]),
    ("no task", WHITE),
];

/// Returns the SVG. `algorithm` names the method and the kernel in the title, and the `notes` go below that.
pub fn draw(timeline: &Timeline, algorithm: &str, notes: &[String]) -> anyhow::Result<String> {
    let workers = timeline.workers.len();
    let title = format!("Workers' tasks in one run of N = {}, by {}", timeline.n, printable(algorithm));
    let height = (170 + 4 * workers as u32).clamp(480, 1200);
    page_with_notes(&title, notes, (760, height), |area| {
        let (legend, plot) = area.split_vertically(24);
        for ((name, colour), left) in LEGEND.into_iter().zip([65, 320, 470]) {
            let swatch = [(left, 2), (left + 20, 16)];
            legend.draw(&Rectangle::new(swatch, colour.filled()))?;
            legend.draw(&Rectangle::new(swatch, BLACK))?;
            legend.draw_text(name, &(FONT, 15).into(), (left + 27, 3))?;
        }
        let mut chart = chart(&plot).build_cartesian_2d(0.0..timeline.seconds, 0.5..workers as f64 + 0.5)?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc("seconds").y_desc("worker").x_label_formatter(&Axis::label).y_label_formatter(&whole);
        mesh.y_labels(workers.min(16) + 1).label_style((FONT, 15)).disable_mesh().draw()?;
        // Gaps between many workers would pass for idle time.
        let half_height = if workers > 64 { 0.5 } else { 0.4 };
        for (middle, tasks) in (1..).map(f64::from).zip(&timeline.workers) {
            chart.draw_series(tasks.iter().enumerate().map(|(index, &[start, end])| {
                Rectangle::new(
                    [(start.into(), middle - half_height), (end.into(), middle + half_height)],
                    LEGEND[index % 2].1.filled(),
                )
            }))?;
        }
        Ok(())
    })
}
