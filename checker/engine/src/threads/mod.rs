//! The methods for threads that go beyond permissions.
//!
//! - [`rules`] rewrites the atomics of both sides in ways that RC11 allows, until permissions can prove the rest.
//! - [`witness`] looks for other threads beside which the target has an outcome that the source has not.
//! - [`tapir`] reduces a function with tasks to checks of functions without.
//! - [`coroutines`] does the same for one that suspends, and may go on in another thread.

pub(crate) mod advice;
pub(crate) mod coroutines;
mod inputs;
mod paths;
pub(crate) mod rules;
pub(crate) mod tapir;
pub(crate) mod thread_locals;
pub(crate) mod witness;
