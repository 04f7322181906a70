//! Comparing what the environment sees of two memories, at one arbitrary byte.

use tv_term::{Bias, Term};

use super::{Location, Node, Want};
use crate::behaviour::{Extent, ObjectId, View};
use crate::value::Scalar;
use crate::world::World;

/// One byte as each of two memories has it.
#[derive(Clone, Copy)]
pub struct SeenByte {
    pub object: ObjectId,
    /// A flat address, or an offset into a local.
    pub at: Term,
    /// The environment can read it in the first memory.
    pub seen: Term,
    /// It cannot in the second.
    pub missing: Term,
    pub bytes: [Scalar; 2],
}

impl World<'_> {
    /// The bytes at the probe called `probe` of each region in which the second views may differ from the first.
    pub fn compare_views(&mut self, first: &[View], second: &[View], probe: &str) -> Vec<SeenByte> {
        let (t, width) = (self.t, self.pair.address_bits());
        let mut compared = Vec::new();
        for ours in first {
            let theirs = second.iter().find(|view| view.object == ours.object);
            if theirs
                .is_some_and(|theirs| (theirs.node, theirs.when, theirs.local) == (ours.node, ours.when, ours.local))
            {
                continue;
            }
            let at = match ours.local {
                Some(_) => self.probe(&format!("{probe}.offset"), width, Bias::Small),
                None => self.probe(probe, width, Bias::Address),
            };
            let inside = |view: &View| t.and(view.when, view.local.map_or(Term::TRUE, |(_, size)| t.ult(at, size)));
            let address = ours.local.map_or(at, |(base, _)| t.add(base, at));
            let covered = match &ours.extent {
                Extent::All => Term::TRUE,
                Extent::Ranges(ranges) => t.any(
                    ranges
                        .iter()
                        .map(|range| t.all([range.when, t.ule(range.low, address), t.ult(address, range.high)])),
                ),
                Extent::Released(before, after) => {
                    t.and(t.not(self.permission(*before, address).no_write), self.permission(*after, address).no_write)
                }
            };
            let bytes = [ours.node, theirs.map_or(ours.node, |theirs| theirs.node)].map(|node| self.byte_at(node, at));
            let missing = t.not(theirs.map_or(Term::FALSE, inside));
            compared.push(SeenByte { object: ours.object, at, seen: t.and(inside(ours), covered), missing, bytes });
        }
        compared
    }

    /// The byte at a flat address, or at an offset into a local.
    pub fn byte_at(&mut self, node: Node, at: Term) -> Scalar {
        self.read(node, Location::at(at, 1), 1, Want::Provenance)
    }
}
