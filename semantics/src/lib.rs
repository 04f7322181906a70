//! The meaning of LLVM IR as terms. This crate knows neither a solver nor I/O.
//!
//! A [`World`] holds what the two sides of a [`Pair`] share: the inputs, the environment's answers and the memory
//! states. [`World::execute`] runs one side over all of its paths at once and gives its [`Behaviour`]. With the inputs
//! pinned to constants the same code follows a single path, which makes it the reference interpreter.

mod assumption;
mod behaviour;
mod calls;
mod exec;
mod lanes;
mod memory;
pub mod ops;
mod pair;
pub mod step;
pub mod summary;
mod threads;
mod undef;
pub mod value;
mod world;

pub use assumption::{Assumption, Assumptions};
pub use behaviour::*;
pub use calls::attributes::CONVENTION;
pub use calls::effects::Effects;
pub use lanes::{Gathering, Lanes, Meeting, communicates, is_barrier};
pub use memory::{AliasId, Block, Cell, Conflict, History, Node, SeenByte, has_copies, is_internal, provenance};
pub use pair::{Pair, Side, Unit};
pub use threads::{Notebook, Party, Race, Strands, Tasks, object_at, scope_of};
pub use world::{Setup, Stop, World, mark};
