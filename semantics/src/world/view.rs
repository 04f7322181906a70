//! The parts of memory that the environment gets to see.

use tv_term::Term;

use super::history::History;
use super::nodes::Node;

/// Memory that the environment can read.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub object: ObjectId,
    pub when: Term,
    pub node: Node,
    pub extent: Extent,
    /// The flat address and size of a local, whose node is indexed by offset.
    pub local: Option<(Term, Term)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    All,
    /// These ranges of flat addresses, each where its condition holds.
    Ranges(Vec<Range>),
    /// The bytes whose permission falls between these two points.
    Released(History, History),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub when: Term,
    pub low: Term,
    pub high: Term,
    /// Of the pointer that gives access to it.
    pub provenance: Option<Term>,
}

/// Names the same object in every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u32);

impl ObjectId {
    /// All memory that is not another object's.
    pub const EXTERNAL: ObjectId = ObjectId(0);
}
