//! Concrete runs of both functions, which confirm a difference or come upon one.

mod confirm;
mod deep;

pub(crate) use confirm::{Unconfirmed, confirm};
pub(crate) use deep::run_deep;
