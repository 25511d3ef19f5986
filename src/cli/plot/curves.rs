//! Curves with error bars, and their legend.

use std::f64::consts::TAU;

use plotters::{element::DashedPathElement, prelude::*};

use super::{
    axis::{Axis, Scale},
    page::{Area, COLOURS, FONT, GRID, chart, page_with_notes},
};
use crate::cli::output::words::printable;

const GREY: RGBColor = RGBColor(130, 130, 130);
const PLOT_WIDTH: u32 = 720;
const LEGEND_LINE: i32 = 22;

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
    /// Both count from 0, and come round again.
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
        const SHAPES: [(u8, f64, f64); 5] =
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
        let width = PLOT_WIDTH + 85 + 8 * longest.clamp(24, 120) as u32;
        let height = 480.max(100 + LEGEND_LINE as u32 * (self.curves.len() as u32 + 3));
        let page = page_with_notes(&self.title, notes, (width, height), |area| {
            let (plot, legend) = area.split_horizontally(PLOT_WIDTH);
            self.plot(&plot)?;
            self.legend(&legend)
        });
        page.map(Some)
    }

    fn plot(&self, area: &Area) -> anyhow::Result<()> {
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
        for curve in &self.curves {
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

    /// It stands beside the plot, where it hides no data.
    fn legend(&self, area: &Area) -> anyhow::Result<()> {
        let mut lines = (0..).map(|line| 12 + LEGEND_LINE * line);
        let mut entry = |name: &str| -> anyhow::Result<[(i32, i32); 3]> {
            let middle = lines.next().unwrap_or_default();
            area.draw_text(&printable(name), &(FONT, 15).into(), (56, middle - 6))?;
            Ok([(18, middle), (33, middle), (48, middle)])
        };
        for curve in &self.curves {
            let key = entry(&curve.name)?;
            area.draw(&PathElement::new(key, curve.colour().stroke_width(2)))?;
            area.draw(&(EmptyElement::at(key[1]) + Polygon::new(curve.marker(), curve.colour())))?;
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
