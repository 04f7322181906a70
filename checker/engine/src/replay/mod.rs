//! Concrete runs of both functions, which confirm a difference that the solver or the finder has come upon.

mod confirm;
mod finding;

pub(crate) use confirm::{NOT_SHOWN, Unconfirmed, confirm, rests_on_undef_bytes};
pub(crate) use finding::{confirm_finding, global_addresses};
