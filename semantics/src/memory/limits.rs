//! Accesses, against what the `memory` attribute and the parameters' own let each running function do.
//!
//! An access is through a parameter if its pointer is based on one, and otherwise to other memory or to `errno`. What a
//! function has allocated itself, and constants, it may always access.

use tv_parser::ir::{Inst, Op, Type};
use tv_term::{Bias, Term};

use crate::annotations::effects::{Arg, Effects, May};
use crate::annotations::metadata::attached;
use crate::memory::Memory;
use crate::memory::access::Use;
use crate::memory::alias::is_immutable;
use crate::memory::objects::Allocation;
use crate::promise::Breach;
use crate::run::Run;
use crate::run::activation::{Activation, Parameter};
use crate::step::{Result, Step};
use crate::value::Scalar;
use crate::world::provenance;
use crate::world::touch::Touch;

/// Checks the accesses to one run's memory.
pub(crate) struct Limits<'a> {
    pub memory: &'a mut Memory,
}

/// One way in which an access goes against the attributes.
struct Forbidden {
    when: Term,
    /// The parameter that it is through, if any.
    index: Option<usize>,
    /// Otherwise it may be through a parameter that allows it.
    is_sure: Term,
}

impl Limits<'_> {
    /// Checks an access to some bytes, which happens where `when` holds. `mutable` says when they are not a local's or
    /// a constant's.
    pub(crate) fn check_allowed(
        &mut self,
        run: &mut Run,
        pointer: Term,
        bytes: (Term, Term),
        mutable: Term,
        usage: Use,
        when: Term,
    ) -> Result<()> {
        let (t, (through, other, _)) = (run.t, effects_of(usage));
        // Global constants may always be read. Other constant memory may not, and the two are not told apart.
        let exempt = self.memory.allocations(run, pointer)?.into_iter().filter(|case| case.1 == Allocation::Outside);
        let exempt = t.all([when, t.any(exempt.map(|case| case.0)), t.not(mutable)]);
        for level in 0..run.activations.len() {
            if usage == Use::Read {
                let doubtful = self.forbidden(run, level, pointer, bytes, exempt, usage)?;
                run.omit_if(
                    t.and(exempt, t.any(doubtful.into_iter().map(|case| case.when))),
                    "a read of constant memory that attributes rule out",
                );
            }
            for case in self.forbidden(run, level, pointer, bytes, mutable, usage)? {
                let (activation, when) = (&run.activations[level], t.and(when, case.when));
                let is_new = (case.index)
                    .map_or(activation.limits().contains(other), |index| activation.limits_on(index).contains(through));
                // The LangRef makes a read undefined only through `readnone`. Under `write` it gives poison. Where `memory`
                // allows neither, it is not to be observed, which may mean either.
                let is_readnone = |param: &Parameter| Some(param.index) == case.index && param.attrs.has("readnone");
                let is_undefined = usage == Use::Write || activation.params.iter().any(is_readnone);
                let may_read_back = usage == Use::Read && may_write(&activation.effects, case.index);
                let is_poison = may_read_back && self.may_give_poison(run, pointer);
                let unsure = t.and(when, t.not(t.and(case.is_sure, t.bool(is_undefined || is_poison))));
                let matters = t.or(t.bool(is_new), case.is_sure);
                run.breach(level, Breach::Access, t.and(unsure, matters), Some(bytes.0));
                if may_read_back && unsure != Term::FALSE {
                    // Which of the bytes are poison depends on what has been written by now.
                    let byte = run.w.probe("unwritten", t.width(bytes.0), Bias::Address);
                    let is_read = t.and(unsure, t.ult(t.sub(byte, bytes.0), bytes.1));
                    let is_early = t.and(is_read, unwritten(run, level, byte, 1, is_read));
                    run.breach(level, Breach::Unwritten, t.and(is_early, matters), Some(byte));
                }
                run.omit_if(unsure, "an access that the function's attributes may forbid");
                let reason = match level {
                    0 => "accesses memory in a way that the function's attributes forbid".into(),
                    _ => format!(
                        "accesses memory in a way that the attributes of `@{}` or of its call forbid",
                        run.activations[level].function.name
                    ),
                };
                run.undefined_if(t.all([when, case.is_sure, t.bool(is_undefined)]), reason);
            }
        }
        Ok(())
    }

    /// The store that `writable` implies may break the other attributes. LLVM infers those as if it were not made.
    pub(super) fn check_stored_back(
        &mut self,
        run: &mut Run,
        pointer: Term,
        bytes: (Term, Term),
        when: Term,
    ) -> Result<()> {
        let (mutable, _) = self.memory.mutability(run, pointer)?;
        for level in 0..run.activations.len() {
            let cases = self.forbidden(run, level, pointer, bytes, mutable, Use::Write)?;
            let is_forbidden = run.t.and(when, run.t.any(cases.into_iter().map(|case| case.when)));
            run.breach(level, Breach::Access, is_forbidden, Some(bytes.0));
        }
        Ok(())
    }

    /// The cases in which a level's attributes do not allow an access to some bytes.
    fn forbidden(
        &mut self,
        run: &mut Run,
        level: usize,
        pointer: Term,
        (address, size): (Term, Term),
        mutable: Term,
        usage: Use,
    ) -> Result<Vec<Forbidden>> {
        let (t, activation, (through, other, errno)) = (run.t, &run.activations[level], effects_of(usage));
        if activation.effects.allows(other)
            && activation.params.iter().all(|param| activation.effects.lets(param.index, through))
        {
            return Ok(Vec::new());
        }
        let own = activation.objects;
        let allocations = self.memory.allocations(run, pointer)?.into_iter();
        let callers =
            allocations.filter(|(_, allocation)| matches!(*allocation, Allocation::Local(local) if local < own));
        let (counts, bases) = (t.or(mutable, t.any(callers.map(|case| case.0))), run.bases_at(level, pointer));
        // Which parameter a pointer made from an integer is based on cannot be told.
        let is_sure = t.not(provenance::is_from_integer(t, pointer));
        let Activation { function, effects, .. } = &run.activations[level];
        let mut cases: Vec<Forbidden> = (bases.iter().filter(|basis| !effects.lets(basis.index, through)))
            .map(|basis| Forbidden { when: t.and(basis.when, counts), index: Some(basis.index), is_sure })
            .collect();
        let mut when = t.all([counts, t.bool(!effects.allows(other)), t.not(t.any(bases.iter().map(|one| one.when)))]);
        // A pointer that comes in a vector or an aggregate is not followed, nor one that an unknown callee gives back.
        let mut params = function.params.iter().enumerate();
        let is_hidden = run.activations[level].has_lost_tags
            || params.any(|(at, param)| !matches!(param.ty, Type::Ptr(_)) && effects.lets(at, through));
        if when != Term::FALSE && effects.allows(errno) {
            when = t.and(when, t.not(self.is_errno(run, pointer, address, size)?));
        }
        // An allocator may have taken it out of inaccessible memory, where callers still take it to be.
        let block = provenance::block(t, pointer);
        let may_be_new = t.all([
            t.bool(run.activations[level].effects.allows(May::WRITE_INACCESSIBLE)),
            t.not(t.is_zero(run.state.hidden)),
            t.not(t.or(provenance::is_global(t, block), provenance::is_local(t, pointer))),
        ]);
        let is_new = t.and(may_be_new, run.w.common("block.new", &[block], 1, Bias::Zero));
        cases.push(Forbidden { when, index: None, is_sure: t.all([is_sure, t.bool(!is_hidden), t.not(is_new)]) });
        cases.retain(|case| case.when != Term::FALSE);
        Ok(cases)
    }

    /// Whether the read is a load that `memory` is sure to count. LLVM leaves out those whose address space or `!tbaa` tag
    /// says that the memory is constant.
    fn may_give_poison(&self, run: &Run, provenance: Term) -> bool {
        let Some(inst @ Inst { op: Op::Load { pointer, .. }, .. }) = run.inst() else { return false };
        !self.memory.is_in_constant_space(run, &pointer.ty, provenance)
            && !attached(inst, "tbaa").is_some_and(|tag| is_immutable(run.module, tag))
    }

    /// Whether some bytes lie within `errno`, which is no local, and no global of another name.
    fn is_errno(&mut self, run: &mut Run, pointer: Term, address: Term, size: Term) -> Result<Term> {
        let (t, allocations) = (run.t, self.memory.allocations(run, pointer)?);
        let may_be = |allocation| match allocation {
            Allocation::Global(index) => &**run.env.globals[index].name() == "errno",
            other => other == Allocation::Outside,
        };
        let (offset, room) = (t.sub(address, run.w.errno()), t.int(t.width(address), 4));
        let inside = t.and(t.ule(size, room), t.ule(offset, t.sub(room, size)));
        Ok(t.and(inside, t.any(allocations.into_iter().filter(|case| may_be(case.1)).map(|case| case.0))))
    }

    /// Poison where a read through `pointer` is ruled out, or comes before a write that `initializes` or `writeonly` asks for.
    pub(crate) fn poison_if_unwritten(
        &mut self,
        run: &mut Run,
        value: Scalar,
        pointer: Term,
        address: Term,
        size: u32,
    ) -> Result<Scalar> {
        let (t, early) = (run.t, run.uninitialised(pointer, address, size));
        let mut value =
            value.poison_if(t, run.poison_when(early, "reads bytes that the function is to initialise first"));
        let (mutable, _) = self.memory.mutability(run, pointer)?;
        let bytes = (address, t.int(t.width(address), size.into()));
        for level in 0..if self.may_give_poison(run, pointer) { run.activations.len() } else { 0 } {
            for case in self.forbidden(run, level, pointer, bytes, mutable, Use::Read)? {
                let when = t.and(case.when, case.is_sure);
                let is_poison = if may_write(&run.activations[level].effects, case.index) {
                    let early = t.and(when, unwritten(run, level, address, size, when));
                    run.poison_when(early, "reads bytes that the function may only write")
                } else {
                    run.poison_when(when, "reads memory that the function's attributes forbid it to read")
                };
                value = value.poison_if(t, is_poison);
            }
        }
        Ok(value)
    }
}

/// What allows an access through a parameter, to other memory, and to `errno`.
fn effects_of(usage: Use) -> (Arg, May, May) {
    match usage {
        Use::Read => (Arg::READ, May::READ_OTHER, May::READ_ERRNO),
        Use::Write => (Arg::WRITE, May::WRITE_OTHER, May::WRITE_ERRNO),
    }
}

fn may_write(effects: &Effects, through: Option<usize>) -> bool {
    through.map_or(effects.allows(May::WRITE_OTHER), |index| effects.lets(index, Arg::WRITE))
}

/// Whether one of some bytes has not been written since a level began. It matters where `when` holds.
fn unwritten(run: &mut Run, level: usize, address: Term, size: u32, when: Term) -> Term {
    let (t, activation) = (run.t, &run.activations[level]);
    let writes = run.out.touches[activation.touches..].iter().filter(|touch| touch.writes);
    let bytes = (0..size).map(|index| t.add(address, t.int(t.width(address), index.into())));
    let unwritten = t.any(bytes.map(|byte| {
        let covers = |write: &Touch| t.and(run.given_guard(write.guard), t.ult(t.sub(byte, write.address), write.size));
        let unseen =
            if activation.has_unseen_writes { run.w.flag("unwritten", &[run.state.clock, byte]) } else { Term::TRUE };
        t.and(unseen, t.not(t.any(writes.clone().map(covers))))
    }));
    let doubtful = t.and(when, t.bool(activation.has_unseen_writes));
    run.approximate_if(doubtful, "whether memory that may only be written has been");
    unwritten
}
