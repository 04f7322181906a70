//! The meaning of LLVM IR as terms. This crate knows neither a solver nor I/O, nor what a function is compared with.
//!
//! [`execute`] runs a [`Subject`] in an [`Environment`] over all of its paths at once, and gives its [`Behaviour`]. A
//! [`World`] holds what several such runs share, and a [`Guide`] supplies the choices that a run is free to make. With
//! the inputs pinned to constants the same code follows a single path, which is how counterexamples are replayed.
//!
//! The modules are layers, each of which uses only those before it: `annotations`, `world`, `run`, `memory`, `access`,
//! `calls`, `threads` and `control`.

mod access;
pub mod annotations;
mod assumption;
mod behaviour;
mod calls;
mod conflict;
mod control;
mod event;
pub mod mark;
mod memory;
pub mod ops;
mod plan;
mod promise;
mod run;
pub mod step;
mod strands;
pub mod summary;
mod threads;
pub mod value;
mod world;

pub use annotations::calls::Binding;
pub use annotations::effects::{Arg, Effects, May};
pub use annotations::linkage::{has_copies, is_internal, is_replaceable};
pub use annotations::unit::Unit;
pub use assumption::{Assumption, Assumptions};
pub use behaviour::*;
pub use conflict::{Conflict, conflict, conflict_with_call, may_conflict};
pub use control::{execute, step as step_thread};
pub use event::{Direction, Event, EventKind, EventOperand, OperandRole, Operation, Signature};
pub use promise::{Promise, Promised, Request, Standing};
pub use run::guide::{Computed, Guide, Here, Key, Latitude, Linked, Placement, PureCall, Wish};
pub use step::At;
pub use strands::{Strands, Tasks};
pub use threads::races::{Party, Race, Races};
pub use threads::stepping::{Coverage, Notebook, object_at, scope_name, scope_of};
pub use world::bounds::Block;
pub use world::compare::{SeenByte, compare_views};
pub use world::environment::{Entity, Environment, Focus, Slot, Subject};
pub use world::history::History;
pub use world::lanes::sets::Gathering;
pub use world::lanes::targets::{communicates, is_barrier, names_lane, needs_launch_state, tells_of_lane};
pub use world::lanes::{Lanes, Meeting};
pub use world::nodes::Node;
pub use world::pinning::Pinned;
pub use world::setup::Setup;
pub use world::symbols::{Lifespan, Owner, Role};
pub use world::tags::{AliasId, Separation};
pub use world::touch::Touch;
pub use world::trips::{Cell, Written};
pub use world::view::{Extent, ObjectId, Range, View};
pub use world::{CLOCK_BITS, Stop, World, provenance, stable_hash};
