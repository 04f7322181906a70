//! Learning what a pass matches from what it changes.
//!
//! A [`Change`] sorts the instructions that a pass touched into *kinds*. The first input of each kind becomes a
//! *lesson*, which is cut down while it keeps that kind, and then varied. Where variations differ only in their
//! constants, [`breaking_constants`] asks the solver for others. All of this only proposes inputs: a verdict is always
//! about what the pass really made of one.

mod change;
mod cut;
mod formula;
mod generalise;
mod lessons;

pub(crate) use change::{Change, Kind};
pub(crate) use cut::smaller;
pub(crate) use generalise::breaking_constants;
pub(crate) use lessons::{Exercise, Lessons};
