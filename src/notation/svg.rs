//! A sheet of boards as SVG. The queens are paths, so no font is needed to draw them.

use std::io::{self, Write};

use crate::Solution;

pub(super) const MAX_BOARDS: usize = 1000;

/// In a square of side 1.
const CROWN: &str = "M.2 .72L.1 .28L.33 .5L.5 .15L.67 .5L.9 .28L.8 .72ZM.2 .77H.8V.87H.2Z";
const PIXELS_PER_SQUARE: usize = 24;

pub(super) fn write_sheet(out: &mut impl Write, n: u32, solutions: &[Solution]) -> io::Result<()> {
    let across = (solutions.len() as f64).sqrt().ceil() as usize;
    let pitch = n as usize + 1;
    let (width, height) = (across * pitch + 1, solutions.len().div_ceil(across) * pitch + 1);
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{}" height="{}" viewBox="0 0 {width} {height}">
<title>{n} queens</title>
<defs>
<pattern id="squares" width="2" height="2" patternUnits="userSpaceOnUse"><path d="M0 0h2v2h-2z" fill="#f0d9b5"/><path d="M1 0h1v1h-1zM0 1h1v1h-1z" fill="#b58863"/></pattern>
<path id="queen" d="{CROWN}"/>
</defs>
<rect width="{width}" height="{height}" fill="white"/>"##,
        width * PIXELS_PER_SQUARE,
        height * PIXELS_PER_SQUARE,
    )?;
    for (index, solution) in solutions.iter().enumerate() {
        let (x, y) = (1 + index % across * pitch, 1 + index / across * pitch);
        write!(
            out,
            r#"<g transform="translate({x} {y})"><rect width="{n}" height="{n}" fill="url(#squares)" stroke="black" stroke-width=".04"/>"#
        )?;
        for queen in solution.queens() {
            write!(out, r##"<use xlink:href="#queen" x="{}" y="{}"/>"##, queen.column, queen.row)?;
        }
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}
