//! What accesses mean beside other threads, given the permissions that [`history`] keeps.

use tv_term::{Bias, Term};

use super::Memory;
use super::access::Pointer;
use super::objects::Place;
use crate::run::Run;
use crate::step::Result;
use crate::value::Scalar;
use crate::world::history::History;
use crate::world::pair::Side;

/// The largest write whose permission is checked for each byte rather than at a probe.
pub(super) const MAX_BYTEWISE: u64 = 64;
const RACING_READ: &str = "a read that may race with another thread";
const RACING_COPY: &str = "an unordered copy that may race with another thread";

impl Memory {
    /// Whether other threads may reach the bytes behind a pointer.
    pub(crate) fn is_shared(&mut self, run: &mut Run, pointer: Term) -> Result<Term> {
        let t = run.t;
        let mut shared = Term::FALSE;
        if run.w.setup.threads {
            for (when, place) in self.places(run, pointer)? {
                if let Place::Region(object) = place {
                    let reachable =
                        if run.out.objects[object].is_local() { run.region(object).escaped } else { Term::TRUE };
                    shared = t.or(shared, t.and(when, reachable));
                }
            }
        }
        Ok(shared)
    }

    /// The permissions that hold for the bytes behind a pointer. No one else may use a `noalias` parameter's.
    pub(crate) fn permissions_of(&mut self, run: &mut Run, pointer: Term) -> History {
        let mut history = run.state.sync;
        for (based, object) in run.bases(pointer) {
            if run.out.objects[object].has_bytes() {
                let private = run.t.and(based, run.t.not(run.region(object).escaped));
                history = run.w.merge_histories(private, History::START, history);
            }
        }
        history
    }

    /// Whether some of `size` bytes may not be written. In the source it may be false although some may not.
    fn lacks_permission(&mut self, run: &mut Run, history: History, address: Term, size: Term) -> Term {
        let (t, width) = (run.t, run.pair.address_bits());
        match t.as_u64(size) {
            Some(size) if size <= MAX_BYTEWISE && run.w.has_atomics => {
                let bytes =
                    (0..size).map(|index| run.w.permission(history, t.add(address, t.int(width, index))).no_write);
                t.any(bytes.collect::<Vec<_>>())
            }
            _ => {
                let probe = run.w.probe("race", width, Bias::Address);
                t.and(t.ult(t.sub(probe, address), size), run.w.permission(history, probe).no_write)
            }
        }
    }

    pub(super) fn require_permission(
        &mut self,
        run: &mut Run,
        history: History,
        address: Term,
        size: Term,
        when: Term,
    ) {
        if run.w.setup.threads && when != Term::FALSE {
            let lacks = self.lacks_permission(run, history, address, size);
            run.undefined_if(run.t.and(when, lacks), "races with another thread");
        }
    }

    /// A plain read gives undef in each byte that it has no permission for. In the source that may be poison too.
    pub(super) fn racing(
        &mut self,
        run: &mut Run,
        value: Scalar,
        pointer: Term,
        address: Term,
        shared: Term,
    ) -> Scalar {
        let t = run.t;
        let history = self.permissions_of(run, pointer);
        let byte = |index: u32| t.add(address, t.int(t.width(address), index.into()));
        let races: Vec<Term> = (0..t.width(value.bits) / 8)
            .map(|index| t.and(shared, run.w.permission(history, byte(index)).no_read))
            .collect();
        let mask = run.w.join_bytes(races.iter().map(|&race| t.sext(race, 8)));
        let first = run.w.first_member(value);
        let bits = t.xor(run.w.undef_in(first.bits, mask), t.and(t.xor(first.bits, value.bits), t.not(mask)));
        let poison = if run.side == Side::Src { run.w.undef_in(Term::FALSE, t.any(races)) } else { Term::FALSE };
        Scalar { bits, ..value }.poison_if(t, poison)
    }

    /// The byte at which permissions are compared, if they can change.
    pub(crate) fn race_probe(&mut self, run: &mut Run) -> Option<Term> {
        (run.w.has_atomics && run.w.setup.threads).then(|| run.w.probe("race", run.pair.address_bits(), Bias::Address))
    }

    /// Only a load gives undef where it races. Any other read of the target may race only where the source does.
    pub(super) fn note_read(
        &mut self,
        run: &mut Run,
        pointer: Pointer,
        address: Term,
        size: Term,
        when: Term,
    ) -> Result<()> {
        let (block, index) = run.frame.position;
        let inst = run.frame.plan.blocks.get(block as usize).and_then(|insts| insts.get(index));
        let is_load = inst.is_some_and(|inst| inst.op.access().is_some());
        if pointer.volatile || is_load && (pointer.atomic || run.side == Side::Tgt) {
            return Ok(());
        }
        let (t, Some(probe)) = (run.t, self.race_probe(run)) else { return Ok(()) };
        let reads = t.all([when, self.is_shared(run, pointer.value.provenance)?, t.ult(t.sub(probe, address), size)]);
        let history = self.permissions_of(run, pointer.value.provenance);
        if !pointer.atomic {
            self.may_race(run, history, probe, reads);
            return Ok(());
        }
        // Each such copy may see another value, so the target may make no more than the source.
        let earlier = run.out.claims.iter().filter(|claim| claim.made.reason == RACING_COPY);
        let count = earlier.fold(t.zero(u16::BITS), |count, claim| t.add(count, t.zext(claim.made.holds, u16::BITS)));
        let races = t.and(reads, run.w.permission(history, probe).no_read);
        run.promise(races, RACING_COPY, &[count]);
        Ok(())
    }

    /// The byte at the [`Self::race_probe`] is read where `reads` holds.
    pub(crate) fn may_race(&mut self, run: &mut Run, history: History, probe: Term, reads: Term) {
        let races = run.t.and(reads, run.w.permission(history, probe).no_read);
        run.promise(races, RACING_READ, &[]);
    }
}
