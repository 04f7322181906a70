//! What accesses mean beside other threads, given the permissions that [`history`] keeps.

use tv_term::{Bias, Term};

use super::Memory;
use super::access::Pointer;
use super::objects::Place;
use crate::annotations::effects::May;
use crate::assumption::Assumption;
use crate::behaviour::ObjectKind;
use crate::promise::Breach;
use crate::promise::Promise;
use crate::run::Run;
use crate::step::Result;
use crate::world::history::{Happening, History};
use crate::world::nodes::Racing;
use crate::world::provenance;

/// The largest write whose permission is checked for each byte rather than at a probe.
pub(crate) const MAX_BYTEWISE: u64 = 64;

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

    /// Another thread that learns of a release may free what it can reach. `key` selects what it does.
    pub(crate) fn let_others_free(&mut self, run: &mut Run, key: Term, when: Term) {
        let t = run.t;
        if run.w.assumes(Assumption::NoConcurrentFree) {
            return;
        }
        let mut when = when;
        if run.module.release >= tv_parser::ir::Release::LLVM_23 {
            // That counts as freeing.
            when = t.and(when, run.w.flag("hands over", &[key]));
            run.breach_limits(May::FREE, Breach::Heap, when, None);
        }
        for object in run.present() {
            let (info, escaped) = (&run.out.objects[object], run.region(object).escaped);
            if matches!(info.kind, ObjectKind::Heap | ObjectKind::Parameter { apart: true, .. }) {
                let freed = t.all([when, escaped, run.w.frees(key, provenance::block(t, info.pointer.provenance))]);
                run.update(object, |region| region.alive = t.and(region.alive, t.not(freed)));
            }
        }
        run.state.frees = run.w.happened(run.state.frees, when, Happening::MayFree(key, None));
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

    /// Whether some of `size` bytes may not be written. Beyond a few bytes it is asked of one at a probe.
    fn lacks_permission(&mut self, run: &mut Run, history: History, address: Term, size: Term) -> Term {
        let (t, width) = (run.t, run.env.address_bits());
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

    /// What decides whether a plain read of an object races, if it can.
    pub(crate) fn racing(&self, run: &mut Run, object: usize) -> Option<Racing> {
        if !(run.w.setup.threads && run.w.has_atomics || run.w.has_contention()) {
            return None;
        }
        let (info, escaped) = (&run.out.objects[object], run.region(object).escaped);
        let (base, shared) = if info.is_local() { (Some(info.base), escaped) } else { (None, Term::TRUE) };
        let history = match info.kind {
            // No one else may write what is written through a `noalias` parameter.
            ObjectKind::Parameter { .. } if escaped == Term::FALSE && !run.w.has_atomics => return None,
            ObjectKind::Parameter { .. } => run.w.merge_histories(escaped, run.state.sync, History::START),
            _ => run.state.sync,
        };
        (shared != Term::FALSE).then_some(Racing { shared, history, base, is_atomic: false })
    }

    /// Each unordered copy that races may see another value, so a run promises how many it makes.
    pub(super) fn note_unordered_copy(
        &mut self,
        run: &mut Run,
        pointer: Pointer,
        address: Term,
        size: Term,
        when: Term,
    ) -> Result<()> {
        let (t, shared) = (run.t, self.is_shared(run, pointer.value.provenance)?);
        let probe = run.w.probe("race", run.env.address_bits(), Bias::Address);
        let history = self.permissions_of(run, pointer.value.provenance);
        let earlier = run.out.promises.iter().filter(|one| one.promise == Promise::RacingCopy);
        let count = earlier.fold(t.zero(u16::BITS), |count, one| t.add(count, t.zext(one.when, u16::BITS)));
        let races = t.all([when, shared, t.ult(t.sub(probe, address), size), run.w.permission(history, probe).no_read]);
        run.rely(races, Promise::RacingCopy, &[count]);
        Ok(())
    }
}
