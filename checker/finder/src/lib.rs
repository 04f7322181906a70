//! Searches for inputs on which a target does not refine its source, by running both in the interpreter.
//!
//! It is not trusted: a [`Finding`] is only a suggestion, which the engine replays. All effort is counted on the clock
//! of [`tv_term::work`] and all chance is seeded, so a pair gives the same findings on every machine.
//!
//! Each folder uses only those above it:
//!
//! | Folder | Job |
//! |---|---|
//! | `input` | All that the outside gives a run, as bytes that are made when they are first read |
//! | `trial` | Runs both sides on one input, and compares what the outside sees |
//! | `guide` | What the runs have covered and how near that is to the change; which inputs a branch depends on |
//! | `search` | Chooses the next input, shrinks one that shows a difference, and writes it out |

mod guide;
mod input;
mod search;
mod trial;

use tv_parser::ir::{BlockId, Function, Module};

pub use crate::search::finding::{Answer, Datum, Finding, Place, Stored};
pub use crate::search::{Effort, Finder};

/// One side of a pair.
pub struct Subject<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    /// The blocks that the other side has no match for.
    pub changed: Vec<BlockId>,
    /// The block at which a proof failed.
    pub suspect: Option<BlockId>,
}
