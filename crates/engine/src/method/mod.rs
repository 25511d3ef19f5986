//! The counting methods, and the choice among them for some units. docs/methods.md has their mathematics.
//!
//! A count is cut into *units*, whose subtotals add up to it, and a [`Listing`] says which family of units
//! those are. A *back end* is the code that counts one family; [`backend`] defines its interface. This file
//! pairs each family with its back end, with the independent search that audits it, and with its cost model.
//!
//! | Module | What it counts |
//! |---|---|
//! | `naive` | Any position, by the textbook search, as the reference for tests |
//! | `backtrack` | Any position, by a search in bit masks; and the nodes at each level of that search |
//! | [`parity`] | Plain queens, by counting those on white and on black squares apart; also by shapes |
//! | `folded` | The solutions that a half or a quarter turn leaves unchanged, in bulk |
//! | `triples` | An empty torus, by one solution of each orbit under its symmetries |
//! | `symmetric` | The solutions that a half or a quarter turn leaves unchanged, one at a time |
//!
//! Every `match` here names every family of units, so that the compiler lists what a new one needs.

pub mod backend;
pub(crate) mod backtrack;
mod folded;
mod naive;
pub mod parity;
mod symmetric;
mod triples;

use backend::{Backend, Batch, SecondRoute};
pub use backtrack::MOST_TINY_ROWS;
use parity::reference::Way;

use crate::{
    board::Turn,
    error::Error,
    platform::{device::Device, resources::Resources},
    units::{Listing, Units},
};

/// A function that makes a back end for some units. Tests pass their own in place of [`backend_for`].
pub type MakeBackend = fn(&Units, &Resources) -> Result<Box<dyn Backend>, Error>;

/// Returns the back end that counts `units`: on the devices of `resources` if it has any, and otherwise on
/// the CPU.
///
/// # Errors
/// Fails if the back end needs more memory than `resources` allows, or cannot run on its devices.
#[deny(clippy::wildcard_enum_match_arm)]
pub fn backend_for(units: &Units, resources: &Resources) -> Result<Box<dyn Backend>, Error> {
    #[cfg(feature = "opencl")]
    if !resources.devices.is_empty() {
        return device_backend_for(units, resources);
    }
    let board = &units.subject.board;
    let backend: Box<dyn Backend> = match &units.listing {
        // These two fit themselves to the memory cap, and refuse it themselves if they cannot.
        Listing::Tiles(tiles) => return Ok(Box::new(parity::cpu::CpuJoin::for_tiles(tiles, resources)?)),
        Listing::Shapes(shapes) => return Ok(Box::new(parity::cpu::CpuJoin::for_shapes(shapes, resources)?)),
        Listing::Seeds(seeds) => Box::new(backtrack::Backtrack::new(seeds, resources)),
        Listing::HalfTurns(_) => Box::new(folded::HalfTurns::new(board.n(), resources)),
        Listing::QuarterTurns { .. } => Box::new(folded::QuarterTurns::new(board.n(), resources)),
        Listing::Triples(torus) => Box::new(triples::Triples::new(torus, resources)),
        Listing::FirstRow => Box::new(naive::Naive::new(board)?),
        Listing::Levels => Box::new(backtrack::levels::LevelSearch::new(board.n(), resources.isa)),
        Listing::Orbits(turn) => Box::new(symmetric::TurnSearch::new(board, *turn)),
        Listing::Wide => Box::new(backtrack::wide::WideSearch::new(board)?),
    };
    let needed = backend.memory();
    if needed > resources.memory {
        return Err(resources.too_little_memory("this search", needed));
    }
    Ok(backend)
}

/// Returns the back end that counts `units` on the OpenCL devices of `resources`.
#[cfg(feature = "opencl")]
#[deny(clippy::wildcard_enum_match_arm)]
fn device_backend_for(units: &Units, resources: &Resources) -> Result<Box<dyn Backend>, Error> {
    use Listing::*;
    use parity::gpu::{GpuJoin, open};
    match &units.listing {
        Tiles(tiles) => Ok(Box::new(GpuJoin::for_tiles(open(tiles.n, resources)?, tiles, resources)?)),
        Shapes(shapes) => Ok(Box::new(GpuJoin::for_shapes(open(shapes.n, resources)?, shapes, resources)?)),
        Seeds(_) | HalfTurns(_) | QuarterTurns { .. } | Triples(_) | FirstRow | Levels | Orbits(_) | Wide => {
            Err(Error::invalid(
                "a device counts by the parity and shapes methods only; the others run on the CPU",
            ))
        }
    }
}

/// Returns the plain search with which an audit can recount `units`.
///
/// # Errors
/// Fails for the units that no checkpoint records, since those are never audited.
pub fn scalar_route(units: &Units) -> Result<Box<dyn SecondRoute>, Error> {
    second_route(units, Way::Search)
}

/// Returns the fastest back end with which an audit can recount `units`. For the parity and shapes methods it filters
/// lists on the kernel of `resources`, and for the others it is the [`scalar_route`].
///
/// # Errors
/// Fails as [`scalar_route`] does.
pub fn quick_route(units: &Units, resources: &Resources) -> Result<Box<dyn SecondRoute>, Error> {
    second_route(units, Way::Lists(resources.isa))
}

/// Returns a back end with which an audit recounts `units`, and which counts any colours in this `way`. Only a
/// [`SecondRoute`] can be returned, so a scheme's own back end cannot stand in for the independent one.
#[deny(clippy::wildcard_enum_match_arm)]
fn second_route(units: &Units, way: Way) -> Result<Box<dyn SecondRoute>, Error> {
    use Listing::*;
    let n = units.subject.board.n();
    match &units.listing {
        Seeds(seeds) => Ok(Box::new(backtrack::RowByRow::new(seeds))),
        Tiles(tiles) => Ok(Box::new(parity::reference::ColourByColour::new(tiles, way))),
        Shapes(shapes) => Ok(Box::new(parity::reference::PlaceByPlace::new(shapes, way))),
        HalfTurns(_) => Ok(Box::new(folded::OrbitByOrbit::new(Turn::Half, n))),
        QuarterTurns { .. } => Ok(Box::new(folded::OrbitByOrbit::new(Turn::Quarter, n))),
        Triples(torus) => Ok(Box::new(triples::LineByLine::new(torus))),
        FirstRow | Levels | Orbits(_) | Wide => {
            let scheme = units.subject.scheme.name();
            Err(Error::invalid(format!("the units of {scheme} have no second route to audit them by")))
        }
    }
}

/// Returns the seconds that each unit takes on one core, by a model. It needs no back end, so it can say how
/// far a recorded count has come on a machine that could not run it.
#[deny(clippy::wildcard_enum_match_arm)]
pub fn modelled_seconds(units: &Units) -> Vec<f64> {
    use Listing::*;
    let n = units.subject.board.n();
    match &units.listing {
        Seeds(seeds) => backtrack::cost::seconds(seeds),
        Tiles(tiles) => parity::cost::seconds(tiles),
        Shapes(shapes) => parity::cost::shape_seconds(shapes),
        HalfTurns(_) => folded::seconds(Turn::Half, n),
        QuarterTurns { .. } => folded::seconds(Turn::Quarter, n),
        Triples(torus) => triples::seconds(torus),
        // No checkpoint records these, so any equal weights will do.
        FirstRow | Levels | Orbits(_) | Wide => vec![1.0; units.len()],
    }
}

/// Returns a number for the kind of work that `batch` is. The cost model is wrong by about the same factor
/// for all the batches of one kind, so an estimate samples each kind apart.
#[deny(clippy::wildcard_enum_match_arm)]
pub fn kind_of(units: &Units, batch: &Batch) -> usize {
    use Listing::*;
    let first_unit = batch.units[0];
    match &units.listing {
        Tiles(tiles) => tiles.get(first_unit).0.k as usize,
        Shapes(shapes) => shapes.get(first_unit).part.k as usize,
        // The bits of a unit's number are the inner lines of white's rows, so this is a measure of white's
        // share.
        HalfTurns(_) => first_unit.count_ones() as usize,
        // The first few classes are nearly all the work.
        Triples(torus) => torus.list[first_unit].class.min(6),
        Seeds(_) | QuarterTurns { .. } | FirstRow | Levels | Orbits(_) | Wide => 0,
    }
}

impl Device {
    /// Checks that this device works, by compiling the OpenCL kernels for it and launching one of them.
    /// Nothing is counted.
    ///
    /// # Errors
    /// Fails if the device cannot compile or launch the kernels, or if the crate was built without its
    /// `opencl` feature.
    pub fn try_kernels(&self) -> Result<(), Error> {
        #[cfg(feature = "opencl")]
        return parity::gpu::try_kernels(self);
        #[cfg(not(feature = "opencl"))]
        Device::all().map(drop)
    }
}
