//! The ranges of memory that are promised not to change.
//!
//! A breach may lie outside the function, so the promise is recorded. The breaches that a run shows are undefined
//! behaviour, and that is what lets a rewrite rely on it.

use tv_parser::ir::Type;
use tv_term::Term;

use crate::promise::{Invariant, Promise};
use crate::run::Run;
use crate::run::guide::Latitude;
use crate::value::{Scalar, Value};
use crate::world::nodes::overlap;

#[derive(Default)]
pub(crate) struct Invariants {
    pub ranges: Vec<Fixed>,
    pub groups: Vec<Group>,
    /// Some pointer has been laundered, so a pointer's terms no longer tell its group.
    pub laundered: bool,
}

/// Bytes that must not change.
#[derive(Clone, Copy)]
pub(crate) struct Fixed {
    pub when: Term,
    pub address: Term,
    pub size: Term,
    pub provenance: Term,
    /// It can be ended.
    pub is_scoped: bool,
}

/// The value that an access with `!invariant.group` found or left behind a pointer.
#[derive(Clone)]
pub(crate) struct Group {
    pub when: Term,
    pub pointer: Scalar,
    pub ty: Type,
    pub value: Value,
}

impl Invariants {
    /// `llvm.invariant.start`.
    pub fn start(&mut self, run: &mut Run, size: Scalar, pointer: Scalar, space: u32) {
        let pointer = run.w.first_member(pointer);
        let (address, size) = (run.w.flat(space, pointer.bits), run.length(size));
        run.rely(Term::TRUE, Promise::Invariant(Invariant::Started), &[address, size]);
        let when = run.t.and(run.state.guard, run.t.not(pointer.poison));
        self.ranges.push(Fixed { when, address, size, provenance: pointer.provenance, is_scoped: true });
    }

    /// `llvm.invariant.end`. A range with another size at that address may end too, so it is trusted no longer.
    pub fn end(&mut self, run: &mut Run, size: Scalar, pointer: Scalar, space: u32) {
        let (t, pointer) = (run.t, run.w.first_member(pointer));
        let (address, size) = (run.w.flat(space, pointer.bits), run.length(size));
        let any_size = t.bool(run.guide.takes(Latitude::TrustInvariants));
        for range in self.ranges.iter_mut().filter(|range| range.is_scoped) {
            let same = t.and(t.eq(range.address, address), t.or(any_size, t.eq(range.size, size)));
            range.when = t.and(range.when, t.not(t.and(run.state.guard, same)));
        }
    }

    /// A write of the function's own may leave the bytes as they are, so it is not undefined.
    pub fn write(&self, run: &mut Run, address: Term, size: Term, when: Term) {
        let (t, scoped) = (run.t, self.ranges.iter().filter(|range| range.is_scoped));
        let hit =
            t.any(scoped.map(|range| t.and(range.when, overlap(t, (address, size), (range.address, range.size)))));
        run.rely(t.and(when, hit), Promise::Invariant(Invariant::Written), &[address, size, run.state.clock]);
    }

    /// What is still invariant when the function ends stays so for its caller.
    pub fn leave(&self, run: &mut Run) {
        for range in self.ranges.iter().filter(|range| range.is_scoped) {
            run.rely(range.when, Promise::Invariant(Invariant::Left), &[range.address, range.size]);
        }
    }
}
