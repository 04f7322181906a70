//! Atomic accesses among lanes that can be listed.
//!
//! Each lane has a memory of its own between barriers, but atomics do not wait for a barrier. So they are run in one
//! schedule that the hardware may choose: instruction by instruction, and within an instruction lane by lane. An atomic
//! read gets the last atomic write to its address in that order. Whoever compares two runs must allow for the other
//! schedules.

use tv_term::{Bias, Term};

use crate::memory::access::Pointer;
use crate::run::Run;
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::lanes::{AtomicWrite, Lanes};
use crate::world::mark;

/// An update that has read, and not yet written.
pub(super) struct Turn {
    /// What the first lane to update the address finds there.
    first: Scalar,
    /// What the running lane finds.
    pub found: Scalar,
}

/// The one scalar of a value, if lanes take turns at such values.
fn scalar(run: &Run, value: &[Scalar]) -> Option<Scalar> {
    match (run.w.setup.lanes, value) {
        (Lanes::Few { .. }, &[one]) => Some(one),
        _ => None,
    }
}

fn address(run: &mut Run, pointer: Pointer) -> Term {
    run.w.flat(pointer.space, pointer.value.bits)
}

/// What an atomic read gets after the earlier instructions, given what the lane's own memory holds.
pub(super) fn read(run: &mut Run, pointer: Pointer, there: Value) -> Value {
    let Some(own) = scalar(run, &there) else { return there };
    let (t, address) = (run.t, address(run, pointer));
    let (mut last, mut is_foreign) = (own, Term::FALSE);
    let writes = run.w.wave.atomic_writes.clone().into_iter();
    for write in writes.filter(|write| write.subject == run.subject.id && is_alike(run.t, write.value, own)) {
        for (index, lane) in run.w.listed_lanes().into_iter().enumerate() {
            let is_known = run.w.barrier_between(write.subject, (write.step, run.at.step), index);
            let hits = t.and(run.w.writes_at(&write, lane, address), t.not(is_known));
            last = Scalar::select(t, hits, run.w.scalar_in_lane(write.value, lane), last);
            is_foreign = t.or(is_foreign, t.and(hits, t.ne(lane, run.w.own_lane())));
        }
    }
    Value::from_elem(Scalar::select(t, is_foreign, last, own), 1)
}

fn is_alike(t: &tv_term::Terms, a: Scalar, b: Scalar) -> bool {
    a.terms().map(|term| t.width(term)) == b.terms().map(|term| t.width(term))
}

/// Notes an atomic store.
pub(super) fn write(run: &mut Run, pointer: Pointer, value: &[Scalar]) -> Option<AtomicWrite> {
    let (value, address) = (scalar(run, value)?, address(run, pointer));
    let guard = run.t.and(run.state.guard, run.w.is_shared_by_lanes(pointer.value.provenance, address));
    let write = AtomicWrite { subject: run.subject.id, step: run.at.step, guard, address, value };
    run.w.wave.atomic_writes.push(write);
    Some(write)
}

/// Begins an update. What the lane finds depends on what the lanes before it write, so for now it is an unknown.
pub(super) fn begin(run: &mut Run, first: &[Scalar]) -> Option<Turn> {
    let first = scalar(run, first)?;
    let name = format!("turn.{}.{}", run.subject.id, run.at.step);
    let bits = run.w.input(&name, &[], run.t.width(first.bits), Bias::Small);
    Some(Turn { first, found: Scalar { bits, poison: run.w.flag(&format!("{name}.poison"), &[]), ..first } })
}

/// Ends an update that leaves `left` in memory, and says what each lane has found.
pub(super) fn end(run: &mut Run, turn: Turn, pointer: Pointer, left: &[Scalar]) -> Result<()> {
    let (t, Some(write)) = (run.t, write(run, pointer, left)) else { return Ok(()) };
    let mut found = turn.first;
    for lane in run.w.listed_lanes() {
        let is_before = t.and(t.ult(lane, run.w.own_lane()), run.w.writes_at(&write, lane, write.address));
        found = Scalar::select(t, is_before, run.w.scalar_in_lane(write.value, lane), found);
    }
    if (t.marks(found.bits) | t.marks(found.poison)) & (mark::CHOSEN | mark::UNDEF) != 0 {
        return Err(Unsupported("a choice that other lanes' atomic updates depend on".into()));
    }
    run.w.assume(t.eq(turn.found.bits, found.bits));
    run.w.assume(t.eq(turn.found.poison, found.poison));
    Ok(())
}
