//! Linear arithmetic over the integers, for proofs about counters and addresses.
//!
//! A [`Sum`] is a constant and multiples of *atoms*: unknowns, quotients by a constant, products, and values that are
//! gated by a [`Cond`]. A machine integer is a sum that is congruent to it, and wrapping is a quotient. [`Facts`] proves
//! conditions from others. It may fail to prove what is true, and never says that something is false.
//!
//! A proof over 64-bit addresses takes microseconds here, where a circuit takes tenths of a second.

mod algebra;
mod conditions;
mod eliminate;
mod facts;
mod range;
mod search;
mod smtlib;

pub use algebra::{Algebra, Referee, Sum};
pub use conditions::Cond;
pub use facts::Facts;
pub use range::Range;

type Table<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
