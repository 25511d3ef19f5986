//! A benchmark's plots, as SVG.

use anyhow::Context;
use plotters::{coord::ranged1d::Ranged, prelude::*};
use queens::scaling::{Row, Span};

use super::results::Results;
use crate::{
    output::words::printable,
    plot::page::{Area, COLOURS, FONT, GRID, chart, whole},
};

type Curve = (String, Vec<(f64, f64)>);

/// A page that names the label and the machine.
fn page(
    title: &str,
    results: &Results,
    plot: impl FnOnce(&Area) -> anyhow::Result<()>,
) -> anyhow::Result<String> {
    let label = results.label.as_deref().map_or_else(String::new, |label| format!("{}: ", printable(label)));
    let machine = format!(
        "{label}{}, {} usable cores, {}",
        results.machine.cpu,
        results.machine.usable_cores,
        results.algorithm()
    );
    crate::plot::page::page(title, &machine, (760, 480), plot)
}

fn draw_curves<'a, 'b: 'a, X, Y>(
    chart: &mut ChartContext<'a, SVGBackend<'b>, Cartesian2d<X, Y>>,
    curves: Vec<Curve>,
) -> anyhow::Result<()>
where
    X: Ranged<ValueType = f64>,
    Y: Ranged<ValueType = f64>,
{
    for ((name, points), colour) in curves.into_iter().zip(COLOURS.into_iter().cycle()) {
        let style = colour.filled().stroke_width(2);
        let key = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style);
        chart.draw_series(LineSeries::new(points, style).point_size(3))?.label(name).legend(key);
    }
    let mut legend = chart.configure_series_labels();
    Ok(legend
        .position(SeriesLabelPosition::UpperLeft)
        .label_font((FONT, 15))
        .background_style(WHITE)
        .border_style(GRID)
        .draw()?)
}

pub fn speedup(results: &Results) -> anyhow::Result<String> {
    let rows: Vec<Row> = results.rows().map(|(row, _)| row).collect();
    let baseline = rows.first().context("no results to plot")?.baseline_threads as f64;
    let most = rows.iter().map(|row| row.threads as f64).fold(baseline, f64::max);
    let top = rows.iter().map(|row| row.speedup).fold(most / baseline, f64::max);
    let curve = |rows: &[Row]| {
        (format!("N = {}", rows[0].n), rows.iter().map(|row| (row.threads as f64, row.speedup)).collect())
    };
    let title = if baseline == 1.0 {
        "Speed-up over one thread".to_owned()
    } else {
        format!("Speed-up over {baseline} threads")
    };
    page(&title, results, |area| {
        let mut chart = chart(area).build_cartesian_2d(0.0..most * 1.05, 0.0..top * 1.05)?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc("threads").y_desc("speed-up").x_label_formatter(&whole);
        mesh.label_style((FONT, 15)).max_light_lines(0).bold_line_style(GRID).draw()?;
        let grey = RGBColor(140, 140, 140);
        let ideal = chart.draw_series(DashedLineSeries::new(
            [(0.0, 0.0), (most, most / baseline)],
            6,
            4,
            grey.into(),
        ))?;
        ideal.label("ideal").legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], grey));
        draw_curves(&mut chart, rows.chunk_by(|a, b| a.n == b.n).map(curve).collect())
    })
}

/// `None` unless several sizes were measured.
pub fn time_against_n(results: &Results) -> anyhow::Result<Option<String>> {
    let mut rows: Vec<Row> = results.rows().map(|(row, _)| row).collect();
    let Some((first, last)) = rows
        .first()
        .zip(rows.last())
        .map(|(first, last)| (first.n, last.n))
        .filter(|(first, last)| first < last)
    else {
        return Ok(None);
    };
    rows.sort_by_key(|row| row.threads);
    let times = || rows.iter().map(|row| row.median_seconds.max(1e-6));
    let (least, most) = (times().fold(f64::INFINITY, f64::min), times().fold(0.0, f64::max));
    let curve = |rows: &[Row]| {
        (
            format!("threads = {}", rows[0].threads),
            rows.iter().map(|row| (row.n.into(), row.median_seconds)).collect(),
        )
    };
    let plot = |area: &Area| {
        let sizes = f64::from(first) - 0.2..f64::from(last) + 0.2;
        let mut chart = chart(area).build_cartesian_2d(sizes, (least / 3.2..most * 3.2).log_scale())?;
        let mut mesh = chart.configure_mesh();
        let plain = |seconds: &f64| format!("{}", *seconds as f32);
        mesh.x_desc("N").y_desc("median seconds").x_label_formatter(&whole).y_label_formatter(&plain);
        mesh.label_style((FONT, 15)).max_light_lines(0).bold_line_style(GRID).draw()?;
        draw_curves(&mut chart, rows.chunk_by(|a, b| a.threads == b.threads).map(curve).collect())
    };
    page("Time against board size", results, plot).map(Some)
}

/// The last run of the largest board on the most threads.
pub fn timeline(results: &Results) -> anyhow::Result<String> {
    let (row, series) = results.rows().last().context("no results to plot")?;
    let sample = series.samples.last().context("no results to plot")?;
    let bars = bars(&sample.spans, sample.seconds / (20_000 / row.threads).clamp(4, 300) as f64);
    page(&format!("Workers' tasks in one run of N = {}; white is idle", row.n), results, |area| {
        let mut chart = chart(area).build_cartesian_2d(0.0..sample.seconds, 0.5..row.threads as f64 + 0.5)?;
        let mut mesh = chart.configure_mesh();
        let plain = |seconds: &f64| format!("{}", *seconds as f32);
        mesh.x_desc("seconds").y_desc("worker").x_label_formatter(&plain).y_label_formatter(&whole);
        mesh.y_labels(row.threads.min(16) + 1).label_style((FONT, 15)).disable_mesh().draw()?;
        chart.draw_series(bars.iter().enumerate().map(|(index, bar)| {
            let (middle, colour) = (bar.worker as f64 + 1.0, COLOURS[index % 2 * 5]);
            Rectangle::new([(bar.start, middle - 0.4), (bar.end, middle + 0.4)], colour.filled())
        }))?;
        Ok(())
    })
}

/// Each worker's tasks in order, with those too short to see joined to the next.
fn bars(spans: &[Span], visible: f64) -> Vec<Span> {
    let mut spans = spans.to_vec();
    spans.sort_by_key(|span| (span.worker, span.order));
    spans.dedup_by(|next, bar| {
        let joins = bar.worker == next.worker
            && bar.end - bar.start < visible
            && next.start - bar.end < visible / 4.0;
        if joins {
            bar.end = next.end;
        }
        joins
    });
    spans
}
