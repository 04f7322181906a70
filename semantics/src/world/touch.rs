//! The record of one access to memory.

use tv_term::Term;

use crate::step::At;
use crate::world::history::History;
use crate::world::tags::AliasId;

/// One access to memory.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub guard: Term,
    pub at: At,
    /// A flat address.
    pub address: Term,
    pub size: Term,
    pub align: u64,
    pub provenance: Term,
    pub writes: bool,
    pub volatile: bool,
    /// It is one atomic access.
    pub atomic: bool,
    pub alias: AliasId,
    pub frees: History,
}
