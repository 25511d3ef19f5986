//! The counting methods. Each is a *back end* for one kind of unit; this file pairs them up.

pub(crate) mod backend;
pub(crate) mod backtrack;
mod folded;
mod naive;
pub(crate) mod parity;
mod symmetric;

use backend::{Backend, Batch, ScalarRoute};

use crate::{
    Error, Turn,
    platform::resources::Resources,
    units::{Listing, Scheme, Units},
};

/// Makes a back end for some units.
pub(crate) type MakeBackend = fn(&Units, &Resources) -> Result<Box<dyn Backend>, Error>;

/// The back end that counts `units` on the `resources`: on their devices if there are any.
///
/// # Errors
/// If the `resources` are too few.
pub(crate) fn backend_for(units: &Units, resources: &Resources) -> Result<Box<dyn Backend>, Error> {
    let board = &units.subject.board;
    let backend: Box<dyn Backend> = match (&units.listing, units.subject.scheme) {
        #[cfg(feature = "opencl")]
        (Listing::Tiles(tiles), _) if !resources.devices.is_empty() => {
            return Ok(Box::new(parity::gpu::GpuJoin::of_tiles(
                parity::gpu::open(tiles.n, resources)?,
                tiles,
                resources,
            )?));
        }
        #[cfg(feature = "opencl")]
        (Listing::Shapes(shapes), _) if !resources.devices.is_empty() => {
            return Ok(Box::new(parity::gpu::GpuJoin::of_shapes(
                parity::gpu::open(shapes.n, resources)?,
                shapes,
                resources,
            )?));
        }
        _ if !resources.devices.is_empty() => {
            return Err(Error::invalid(
                "a device counts by the parity and shapes methods only; the others run on the CPU",
            ));
        }
        (Listing::Tiles(tiles), _) => return Ok(Box::new(parity::cpu::CpuJoin::of_tiles(tiles, resources)?)),
        (Listing::Shapes(shapes), _) => {
            return Ok(Box::new(parity::cpu::CpuJoin::of_shapes(shapes, resources)?));
        }
        (Listing::Seeds(seeds), _) => Box::new(backtrack::Backtrack::new(seeds, resources)),
        (_, Scheme::Levels) => Box::new(backtrack::levels::LevelSearch::new(board.n(), resources.isa)),
        (_, Scheme::Orbits(turn)) => Box::new(symmetric::TurnSearch::new(board, turn)),
        (_, Scheme::Folded(Turn::Half)) => Box::new(folded::HalfTurns::new(board.n(), resources)),
        (_, Scheme::Folded(Turn::Quarter)) => Box::new(folded::QuarterTurns::new(board.n(), resources)),
        (_, Scheme::Wide) => Box::new(backtrack::wide::WideSearch::new(board)?),
        (Listing::Numbered(_), _) => Box::new(naive::Naive::new(board)?),
    };
    // These cannot fit themselves to a cap, as the parity method does.
    match backend.memory() {
        needed if needed > resources.memory => Err(resources.too_little_memory("this search", needed)),
        _ => Ok(backend),
    }
}

/// The back end with which an audit recounts `units`. Only a [`ScalarRoute`] can be returned, so a scheme's
/// own back end cannot stand in for one. Every scheme is named, so a new one does not compile until it is
/// given its own.
///
/// # Errors
/// If no checkpoint records such units, so that they are never audited.
pub(crate) fn scalar_route(units: &Units) -> Result<Box<dyn ScalarRoute>, Error> {
    let scheme = units.subject.scheme;
    match &units.listing {
        Listing::Seeds(seeds) => Ok(Box::new(backtrack::RowByRow::new(seeds))),
        Listing::Tiles(tiles) => Ok(Box::new(parity::reference::ColourByColour::new(tiles))),
        Listing::Shapes(shapes) => Ok(Box::new(parity::reference::PlaceByPlace::new(shapes))),
        Listing::Numbered(_) => match scheme {
            Scheme::Folded(turn) => Ok(Box::new(folded::OrbitByOrbit::new(turn, units.subject.board.n()))),
            Scheme::FirstRow | Scheme::Levels | Scheme::Orbits(_) | Scheme::Wide => Err(Error::invalid(
                format!("the units of {} have no second route to audit them by", scheme.name()),
            )),
            Scheme::RowSeeds
            | Scheme::EdgeSeeds
            | Scheme::SquareSeeds
            | Scheme::BoardTiles
            | Scheme::BoardShapes
            | Scheme::RowSetTiles(_)
            | Scheme::PositionTiles
            | Scheme::BranchTiles(_)
            | Scheme::SquareTiles => unreachable!("the units of {} are listed, not numbered", scheme.name()),
        },
    }
}

/// Each unit's part of the work, by a model. It needs no back end, so it serves to say how far a
/// recorded count has come.
pub(crate) fn modelled_seconds(units: &Units) -> Vec<f64> {
    match &units.listing {
        Listing::Seeds(seeds) => backtrack::cost::seconds(seeds),
        Listing::Tiles(tiles) => parity::cost::seconds(tiles),
        Listing::Shapes(shapes) => parity::cost::shape_seconds(shapes),
        Listing::Numbered(len) => match units.subject.scheme {
            Scheme::Folded(turn) => folded::seconds(turn, units.subject.board.n()),
            _ => vec![1.0; *len],
        },
    }
}

/// The kind of work that `batch` is. The model is wrong by about the same factor throughout one kind.
pub(crate) fn kind_of(units: &Units, batch: &Batch) -> usize {
    match (&units.listing, units.subject.scheme) {
        (Listing::Tiles(tiles), _) => tiles.get(batch.units[0]).0.k as usize,
        (Listing::Shapes(shapes), _) => shapes.get(batch.units[0]).part.k as usize,
        (_, Scheme::Folded(Turn::Half)) => batch.units[0].count_ones() as usize,
        _ => 0,
    }
}
