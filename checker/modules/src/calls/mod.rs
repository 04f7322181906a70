//! Counterexamples to whole modules. The interpreter runs the same calls of exported functions against both, from their
//! initial states, and what the context sees of the two is compared.
//!
//! The search is a guess, and only [`confirm`] is trusted.

mod confirm;
mod context;
mod search;
#[cfg(test)]
mod tests;

pub(crate) use confirm::replay;
pub use context::{is_of_the_library, written_by_unknown};
pub(crate) use search::search;
