//! What accesses mean beside other threads, given the permissions that [`super::history`] keeps.

use tv_term::{Bias, Term};

use super::{History, Place, Pointer};
use crate::exec::Executor;
use crate::pair::Side;
use crate::step::Result;
use crate::value::Scalar;

/// The largest write whose permission is checked for each byte rather than at a probe.
pub(super) const MAX_BYTEWISE: u64 = 64;
const RACING_READ: &str = "a read that may race with another thread";
const RACING_COPY: &str = "an unordered copy that may race with another thread";

impl Executor<'_, '_> {
    /// Whether other threads may reach the bytes behind a pointer.
    pub(crate) fn is_shared(&mut self, pointer: Term) -> Result<Term> {
        let t = self.t;
        let mut shared = Term::FALSE;
        if self.w.setup.threads {
            for (when, place) in self.places(pointer)? {
                if let Place::Region(object) = place {
                    let reachable =
                        if self.out.objects[object].is_local() { self.region(object).escaped } else { Term::TRUE };
                    shared = t.or(shared, t.and(when, reachable));
                }
            }
        }
        Ok(shared)
    }

    /// The permissions that hold for the bytes behind a pointer. No one else may use a `noalias` parameter's.
    pub(super) fn permissions_of(&mut self, pointer: Term) -> History {
        let mut history = self.state.sync;
        for (based, object) in self.bases(pointer) {
            if self.out.objects[object].has_bytes() {
                let private = self.t.and(based, self.t.not(self.region(object).escaped));
                history = self.w.merge_histories(private, History::START, history);
            }
        }
        history
    }

    /// Whether some of `size` bytes may not be written. In the source it may be false although some may not.
    pub(super) fn lacks_permission(&mut self, history: History, address: Term, size: Term) -> Term {
        let (t, width) = (self.t, self.pair.address_bits());
        match t.as_u64(size) {
            Some(size) if size <= MAX_BYTEWISE && self.w.has_atomics => {
                let bytes =
                    (0..size).map(|index| self.w.permission(history, t.add(address, t.int(width, index))).no_write);
                t.any(bytes.collect::<Vec<_>>())
            }
            _ => {
                let probe = self.w.probe("race", width, Bias::Address);
                t.and(t.ult(t.sub(probe, address), size), self.w.permission(history, probe).no_write)
            }
        }
    }

    pub(super) fn require_permission(&mut self, history: History, address: Term, size: Term, when: Term) {
        if self.w.setup.threads && when != Term::FALSE {
            let lacks = self.lacks_permission(history, address, size);
            self.undefined_if(self.t.and(when, lacks), "races with another thread");
        }
    }

    /// A plain read gives undef in each byte that it has no permission for. In the source that may be poison too.
    pub(super) fn racing(&mut self, value: Scalar, pointer: Term, address: Term, shared: Term) -> Scalar {
        let t = self.t;
        let history = self.permissions_of(pointer);
        let byte = |index: u32| t.add(address, t.int(t.width(address), index.into()));
        let races: Vec<Term> = (0..t.width(value.bits) / 8)
            .map(|index| t.and(shared, self.w.permission(history, byte(index)).no_read))
            .collect();
        let mask = self.w.join_bytes(races.iter().map(|&race| t.sext(race, 8)));
        let first = self.w.first_member(value);
        let bits = t.xor(self.w.undef_in(first.bits, mask), t.and(t.xor(first.bits, value.bits), t.not(mask)));
        let poison = if self.side == Side::Src { self.w.undef_in(Term::FALSE, t.any(races)) } else { Term::FALSE };
        Scalar { bits, ..value }.poison_if(t, poison)
    }

    /// The byte at which permissions are compared, if they can change.
    pub(crate) fn race_probe(&mut self) -> Option<Term> {
        (self.w.has_atomics && self.w.setup.threads)
            .then(|| self.w.probe("race", self.pair.address_bits(), Bias::Address))
    }

    /// Only a load gives undef where it races. Any other read of the target may race only where the source does.
    pub(super) fn note_read(&mut self, pointer: Pointer, address: Term, size: Term, when: Term) -> Result<()> {
        let (block, index) = self.frame.position;
        let inst = self.frame.plan.blocks.get(block as usize).and_then(|insts| insts.get(index));
        let is_load = inst.is_some_and(|inst| inst.op.access().is_some());
        if pointer.volatile || is_load && (pointer.atomic || self.side == Side::Tgt) {
            return Ok(());
        }
        let (t, Some(probe)) = (self.t, self.race_probe()) else { return Ok(()) };
        let reads = t.all([when, self.is_shared(pointer.value.provenance)?, t.ult(t.sub(probe, address), size)]);
        let history = self.permissions_of(pointer.value.provenance);
        if !pointer.atomic {
            self.may_race(history, probe, reads);
            return Ok(());
        }
        // Each such copy may see another value, so the target may make no more than the source.
        let earlier = self.out.claims.iter().filter(|claim| claim.made.reason == RACING_COPY);
        let count = earlier.fold(t.zero(u16::BITS), |count, claim| t.add(count, t.zext(claim.made.holds, u16::BITS)));
        let races = t.and(reads, self.w.permission(history, probe).no_read);
        self.promise(races, RACING_COPY, &[count]);
        Ok(())
    }

    /// The byte at the [`Self::race_probe`] is read where `reads` holds.
    pub(crate) fn may_race(&mut self, history: History, probe: Term, reads: Term) {
        let races = self.t.and(reads, self.w.permission(history, probe).no_read);
        self.promise(races, RACING_READ, &[]);
    }
}
