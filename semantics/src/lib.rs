//! The meaning of LLVM IR as terms. This crate knows neither a solver nor I/O.
//!
//! A [`World`] holds what the two sides of a [`Pair`] share: the inputs, the environment's answers and the memory
//! states. [`World::execute`] runs one side over all of its paths at once and gives its [`Behaviour`]. With the inputs
//! pinned to constants the same code follows a single path, which makes it the reference interpreter.

mod access;
mod annotations;
mod assumption;
mod behaviour;
mod calls;
mod conflict;
mod control;
mod group;
mod memory;
pub mod ops;
mod plan;
mod run;
pub mod step;
pub mod summary;
mod threads;
pub mod value;
mod world;

pub use annotations::attributes::CONVENTION;
pub use annotations::effects::Effects;
pub use annotations::linkage::{has_copies, is_internal};
pub use assumption::{Assumption, Assumptions};
pub use behaviour::*;
pub use conflict::Conflict;
pub use run::strands::{Strands, Tasks};
pub use threads::races::{Party, Race};
pub use threads::stepping::{Notebook, object_at, scope_of};
pub use world::bounds::Block;
pub use world::compare::SeenByte;
pub use world::history::History;
pub use world::lanes::sets::Gathering;
pub use world::lanes::targets::{communicates, is_barrier};
pub use world::lanes::{Lanes, Meeting};
pub use world::nodes::Node;
pub use world::pair::{Pair, Side, Unit};
pub use world::setup::Setup;
pub use world::tags::AliasId;
pub use world::trips::Cell;
pub use world::view::{Extent, ObjectId, Range, View};
pub use world::{Stop, World, mark, provenance};
