//! Writes to a local, or through a `noalias` parameter, must not sink below a release if the pointer escapes later.
//!
//! Until then the object is private, so permissions say nothing of it. But a thread that learns of the release, and
//! then gets the pointer by a relaxed store, relies on the release for all that was written before it. So the source must
//! write each byte no earlier than the target does, counted in releases, or else not at all.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use tv_semantics::{At, Behaviour, Event, EventKind, Object, ObjectKind, provenance};
use tv_term::{Bias, Term, Terms};

use crate::compare::obligations::Builder;
use crate::outcome::Side;

/// A write to one object.
struct Write {
    guard: Term,
    offset: Term,
    size: Term,
    /// How many events there had been when the last release was over; zero if there was none.
    epoch: Term,
    at: At,
}

pub(super) fn compare(builder: &mut Builder) {
    let (t, src, tgt) = (builder.w.t, builder.src, builder.tgt);
    let is_private =
        |object: &Object| object.is_local() || matches!(object.kind, ObjectKind::Parameter { apart: true, .. });
    let mut escaping = tgt.objects.iter().filter(|object| is_private(object) && object.shared).peekable();
    if !builder.w.setup.threads || escaping.peek().is_none() {
        return;
    }
    let [our_epochs, their_epochs] = [src, tgt].map(|side| epochs(t, side));
    for object in escaping {
        let Some(twin) = src.objects.iter().find(|twin| twin.id == object.id) else { continue };
        let ours = writes(t, src, twin, &our_epochs);
        let same: FxHashSet<_> =
            ours.iter().map(|write| (write.guard, write.offset, write.size, write.epoch)).collect();
        let is_new = |write: &Write| !same.contains(&(write.guard, write.offset, write.size, write.epoch));
        for write in writes(t, tgt, object, &their_epochs).into_iter().filter(is_new) {
            let byte = t.add(write.offset, builder.w.probe("published", t.width(write.offset), Bias::Small));
            let covers = |other: &Write| t.and(other.guard, t.ult(t.sub(byte, other.offset), other.size));
            let in_time = t.any(ours.iter().map(|other| t.and(covers(other), t.uge(other.epoch, write.epoch))));
            let is_late = t.all([covers(&write), t.any(ours.iter().map(covers)), t.not(in_time)]);
            builder.unconfirmable(
                is_late,
                (Side::Tgt, write.at),
                "a write below a release, to an object that escapes later",
            );
        }
    }
}

fn may_release(event: &Event) -> bool {
    match &event.kind {
        EventKind::Atomic(atomic) => atomic.ordering.releases(),
        EventKind::Call { effects, .. } => effects.synchronises(),
        EventKind::Volatile => false,
    }
}

/// The epoch from each step on at which it may change.
fn epochs(t: &Terms, side: &Behaviour) -> Vec<(u32, Term)> {
    let mut epochs = vec![(0, t.zero(tv_semantics::CLOCK_BITS))];
    for event in side.events.iter().filter(|event| may_release(event)) {
        let after = t.add(event.clock, t.one(t.width(event.clock)));
        epochs.push((event.at.step + 1, t.ite(event.guard, after, epochs[epochs.len() - 1].1)));
    }
    epochs
}

fn writes(t: &Terms, side: &Behaviour, object: &Object, epochs: &[(u32, Term)]) -> Vec<Write> {
    let identity = if object.is_local() { provenance::block } else { provenance::tag };
    let own = identity(t, object.pointer.provenance);
    let all = side.touches.iter().filter(|touch| touch.writes).map(|touch| Write {
        guard: t.and(touch.guard, t.eq(identity(t, touch.provenance), own)),
        offset: t.sub(touch.address, object.base),
        size: touch.size,
        epoch: epochs[epochs.partition_point(|&(from, _)| from <= touch.at.step) - 1].1,
        at: touch.at,
    });
    all.filter(|write| write.guard != Term::FALSE).collect_vec()
}
