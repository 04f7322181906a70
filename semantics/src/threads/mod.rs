//! Concurrency beyond permissions: when the strands of Tapir race, and running a function as one thread of a witness.
//!
//! [`races`] serves proofs: it finds the steps of one serial run that another schedule could put in another order.
//! [`stepping`] serves refutations: it turns each access to shared memory into a question to the enumerator of executions.

pub(crate) mod bytes;
pub(crate) mod races;
pub(crate) mod spin;
pub(crate) mod stepping;
