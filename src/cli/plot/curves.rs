//! Curves with error bars, and their legend.

use std::f64::consts::TAU;

use plotters::{element::DashedPathElement, prelude::*};

use super::{
    axis::{Axis, Scale},
    page::{Area, COLOURS, FONT, GRID, chart, page_with_notes},
};
use crate::cli::output::words::{distinct, printable};

/// How many different markers there are.
pub const MARKERS: usize = 5;
const GREY: RGBColor = RGBColor(130, 130, 130);
const PLOT_WIDTH: u32 = 720;
const LEGEND_LINE: i32 = 22;
/// The plot of one of several panels, without its title and its legend.
const PANEL_SIZE: (u32, u32) = (420, 280);

pub struct Chart {
    pub title: String,
    pub across: (&'static str, Scale),
    pub up: &'static str,
    pub curves: Vec<Curve>,
    /// What perfect scaling would give at some number of threads.
    pub ideal: Option<fn(f64) -> f64>,
}

pub struct Curve {
    pub name: String,
    /// The title of its own small plot, which curves with the same title share; `None` if the chart is one
    /// plot.
    pub panel: Option<String>,
    /// Both count from 0, and come round again after [`COLOURS`] and [`MARKERS`].
    pub colour: usize,
    pub marker: usize,
    pub points: Vec<Point>,
    /// Simulated points, from left to right.
    pub projected: Vec<(f64, f64)>,
}

pub struct Point {
    pub at: (f64, f64),
    /// The ends of its error bar.
    pub bar: [f64; 2],
}

impl Curve {
    fn colour(&self) -> RGBColor {
        COLOURS[self.colour % COLOURS.len()]
    }

    /// The corners of its marker, in pixels: a disc, two triangles, a diamond or a square.
    fn marker(&self) -> Vec<(i32, i32)> {
        const SHAPES: [(u8, f64, f64); MARKERS] =
            [(12, 0.0, 4.0), (3, 0.5, 6.0), (4, 0.125, 5.0), (3, 0.0, 6.0), (4, 0.0, 6.0)];
        let (corners, turn, radius) = SHAPES[self.marker % SHAPES.len()];
        let corner = |index: u8| {
            let (across, down) = (TAU * (turn + f64::from(index) / f64::from(corners))).sin_cos();
            ((radius * across).round() as i32, (radius * down).round() as i32)
        };
        (0..corners).map(corner).collect()
    }

    /// The projection, from the last measured point to the left of it.
    fn dashed(&self) -> Vec<(f64, f64)> {
        let Some(first) = self.projected.first() else { return Vec::new() };
        let start = self.points.iter().map(|point| point.at).rfind(|at| at.0 < first.0);
        start.into_iter().chain(self.projected.iter().copied()).collect()
    }
}

impl Chart {
    /// `None` if there is nothing to draw.
    pub fn draw(&self, notes: &[String]) -> anyhow::Result<Option<String>> {
        let Some(longest) = self.curves.iter().map(|curve| curve.name.chars().count()).max() else {
            return Ok(None);
        };
        // A letter is about 8 pixels wide.
        let legend_width = 85 + 8 * longest.clamp(24, 120) as u32;
        let panels = distinct(self.curves.iter().filter_map(|curve| curve.panel.as_deref()));
        if !panels.is_empty() {
            return self.draw_panels(&panels, legend_width, notes).map(Some);
        }
        let curves: Vec<&Curve> = self.curves.iter().collect();
        let size = (PLOT_WIDTH + legend_width, 480.max(100 + LEGEND_LINE as u32 * (curves.len() as u32 + 3)));
        let page = page_with_notes(&self.title, notes, size, |area| {
            let (plot, legend) = area.split_horizontally(PLOT_WIDTH);
            self.plot(&plot, &curves)?;
            self.legend(&legend, &curves, true)
        });
        page.map(Some)
    }

    /// Draws small multiples: a plot for each of the `panels`, all on the same axes, each above its own
    /// legend.
    fn draw_panels(&self, panels: &[&str], legend_width: u32, notes: &[String]) -> anyhow::Result<String> {
        const TITLE_HEIGHT: u32 = 30;
        let curves_of = |panel: &str| {
            Vec::from_iter(self.curves.iter().filter(|curve| curve.panel.as_deref() == Some(panel)))
        };
        let longest_title =
            panels.iter().map(|panel| panel.chars().count()).max().unwrap_or(0).min(120) as u32;
        let width = PANEL_SIZE.0.max(legend_width + 60).max(85 + 9 * longest_title);
        let columns = if panels.len() == 4 { 2 } else { panels.len().min((1400 / width).max(1) as usize) };
        let rows = panels.len().div_ceil(columns);
        let most_curves = panels.iter().map(|panel| curves_of(panel).len()).max().unwrap_or(0) as u32;
        let height = TITLE_HEIGHT + PANEL_SIZE.1 + LEGEND_LINE as u32 * (most_curves + 1);
        // The lines that mean the same in every panel are explained once, below them all.
        let shared_legend = 3 * LEGEND_LINE as u32;
        let size = (35 + width * columns as u32, 92 + height * rows as u32 + shared_legend);
        page_with_notes(&self.title, notes, size, |area| {
            let (grid, below) = area.split_vertically(height * rows as u32);
            for (panel, cell) in panels.iter().zip(grid.split_evenly((rows, columns))) {
                cell.draw_text(&printable(panel), &(FONT, 17).into(), (75, 8))?;
                let (plot, legend) = cell.margin(TITLE_HEIGHT, 0, 0, 15).split_vertically(PANEL_SIZE.1);
                self.plot(&plot, &curves_of(panel))?;
                self.legend(&legend.margin(0, 0, 57, 0), &curves_of(panel), false)?;
            }
            self.legend(&below.margin(0, 0, 57, 0), &[], true)
        })
    }

    /// Plots some of the `curves`, on axes that fit them all.
    fn plot(&self, area: &Area, curves: &[&Curve]) -> anyhow::Result<()> {
        let ends = |point: &Point| point.bar.map(|end| (point.at.0, end));
        let mut all: Vec<(f64, f64)> = self
            .curves
            .iter()
            .flat_map(|curve| curve.points.iter().flat_map(ends).chain(curve.dashed()))
            .collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ideal: Vec<(f64, f64)> =
            self.ideal.iter().flat_map(|ideal| all.iter().map(move |&(x, _)| (x, ideal(x)))).collect();
        let across = Axis::fitting(self.across.1, all.iter().map(|at| at.0));
        let up = Axis::fitting(Scale::Figures, all.iter().chain(&ideal).map(|at| at.1));

        let mut chart = chart(area).y_label_area_size(75).build_cartesian_2d(across, up)?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(self.across.0)
            .y_desc(self.up)
            .x_label_formatter(&Axis::label)
            .y_label_formatter(&Axis::label);
        mesh.label_style((FONT, 15)).bold_line_style(GRID).draw()?;
        chart.draw_series(LineSeries::new(ideal, GREY))?;
        for curve in curves {
            let (colour, marker) = (curve.colour(), curve.marker());
            chart.draw_series(LineSeries::new(
                curve.points.iter().map(|point| point.at),
                colour.stroke_width(2),
            ))?;
            for point in &curve.points {
                chart.draw_series([PathElement::new(ends(point), colour)])?;
                chart.draw_series(
                    ends(point)
                        .map(|end| EmptyElement::at(end) + PathElement::new([(-5, 0), (5, 0)], colour)),
                )?;
                chart.draw_series([EmptyElement::at(point.at) + Polygon::new(marker.clone(), colour)])?;
            }
            if !curve.projected.is_empty() {
                chart.draw_series(DashedLineSeries::new(curve.dashed(), 7, 5, colour.stroke_width(2)))?;
                chart.draw_series(curve.projected.iter().map(|&at| Circle::new(at, 4, colour)))?;
            }
        }
        Ok(())
    }

    /// Names the `curves`, and if asked the other lines too. It stands apart from the plot, where it hides no
    /// data.
    fn legend(&self, area: &Area, curves: &[&Curve], with_other_lines: bool) -> anyhow::Result<()> {
        let mut lines = (0..).map(|line| 12 + LEGEND_LINE * line);
        let mut entry = |name: &str| -> anyhow::Result<[(i32, i32); 3]> {
            let middle = lines.next().unwrap_or_default();
            area.draw_text(&printable(name), &(FONT, 15).into(), (56, middle - 6))?;
            Ok([(18, middle), (33, middle), (48, middle)])
        };
        for curve in curves {
            let key = entry(&curve.name)?;
            area.draw(&PathElement::new(key, curve.colour().stroke_width(2)))?;
            area.draw(&(EmptyElement::at(key[1]) + Polygon::new(curve.marker(), curve.colour())))?;
        }
        if !with_other_lines {
            return Ok(());
        }
        if self.ideal.is_some() {
            area.draw(&PathElement::new(entry("ideal")?, GREY))?;
        }
        if self.curves.iter().any(|curve| !curve.projected.is_empty()) {
            area.draw(&DashedPathElement::new(
                entry("projected (a simulation)")?,
                7,
                5,
                GREY.stroke_width(2),
            ))?;
        }
        let bar = vec![(-5, -7), (5, -7), (0, -7), (0, 7), (-5, 7), (5, 7)];
        area.draw(&(EmptyElement::at(entry("fastest to slowest run")?[1]) + PathElement::new(bar, GREY)))?;
        Ok(())
    }
}
