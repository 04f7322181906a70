//! What the executor does for concurrency beyond permissions: Tapir's strands, and running a function as one thread of
//! a witness.

mod bytes;
mod races;
mod spin;
mod stepping;
mod tapir;

pub use races::{Party, Race};
pub(crate) use stepping::Stepper;
pub use stepping::{Notebook, object_at, scope_of};
pub use tapir::{Strands, Tasks};
