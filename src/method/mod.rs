//! The counting methods. Each is a *back end* for one kind of unit; this file pairs them up.

pub(crate) mod backend;
pub(crate) mod backtrack;
pub(crate) mod naive;
pub(crate) mod parity;
pub(crate) mod symmetric;

use backend::{Backend, Resources};

use crate::{
    Error,
    board::Position,
    names::named,
    units::{Scheme, Units},
};

/// How to count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// The fastest that fits the request.
    #[default]
    Auto,
    /// The textbook search on a two-dimensional board: the reference for the others.
    Naive,
    /// Bitboard backtracking, on many partial boards at a time.
    Backtrack,
    /// Joins the queens on white squares with those on black, without visiting the solutions.
    Parity,
}

named!(Method, "method", Auto = "auto", Naive = "naive", Backtrack = "backtrack", Parity = "parity");

impl Method {
    /// The method that counts the units of `scheme`.
    pub(crate) fn of(scheme: Scheme) -> Method {
        match scheme {
            Scheme::FirstRow => Method::Naive,
            Scheme::RowSeeds | Scheme::EdgeSeeds | Scheme::SquareSeeds => Method::Backtrack,
            Scheme::BoardTiles
            | Scheme::RowSetTiles(_)
            | Scheme::PositionTiles
            | Scheme::BranchTiles(_)
            | Scheme::SquareTiles => Method::Parity,
        }
    }
}

/// The back end that counts `units` on the `resources`: on their devices if there are any.
///
/// # Errors
/// If the `resources` are too few.
pub(crate) fn backend_for<'a>(
    units: &'a Units,
    resources: &Resources,
) -> Result<Box<dyn Backend + 'a>, Error> {
    Ok(match units {
        #[cfg(feature = "opencl")]
        Units::Tiles(tiles) if !resources.devices.is_empty() => {
            Box::new(parity::gpu::GpuJoin::new(tiles, resources)?)
        }
        _ if !resources.devices.is_empty() => {
            return Err(Error::invalid(
                "a device counts by the parity method only; the others run on the CPU",
            ));
        }
        Units::FirstRow(board) => Box::new(naive::Naive::new(board)?),
        Units::Seeds(seeds) => Box::new(backtrack::Backtrack::new(seeds, resources)),
        Units::Tiles(tiles) => Box::new(parity::cpu::CpuJoin::new(tiles, resources)?),
    })
}

/// The back end that counts `units` by a scalar search, which shares nothing with the vector code.
pub(crate) fn reference(units: &Units) -> Result<Box<dyn Backend + '_>, Error> {
    Ok(match units {
        Units::FirstRow(board) => Box::new(naive::Naive::new(board)?),
        Units::Seeds(seeds) => Box::new(backtrack::RowByRow::new(seeds)),
        Units::Tiles(tiles) => Box::new(parity::reference::ColourByColour::new(tiles)),
    })
}

/// The seconds that each unit takes on one core, by a model. It needs no back end, so it serves to
/// choose a method, and to say how far a count has come.
pub(crate) fn modelled_seconds(units: &Units) -> Result<Vec<f64>, Error> {
    Ok(match units {
        Units::FirstRow(board) => {
            vec![naive::seconds(Position::of(board)?) / units.len() as f64; units.len()]
        }
        Units::Seeds(seeds) => backtrack::cost::seconds(seeds),
        Units::Tiles(tiles) => parity::cost::seconds(tiles),
    })
}
