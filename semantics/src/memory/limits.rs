//! Accesses, against what the `memory` attribute and the parameters' own let each running function do.
//!
//! An access is through a parameter if its pointer is based on one, and otherwise to other memory or to `errno`. What a
//! function has allocated itself, and constants, it may always access.

use tv_parser::ir::{AttributeArg, Op, Type};
use tv_term::Term;

use crate::annotations::effects::{Arg, Effects, May};
use crate::memory::Memory;
use crate::memory::access::Use;
use crate::memory::objects::Allocation;
use crate::promise::Breach;
use crate::run::Run;
use crate::step::{Result, Step};
use crate::value::Scalar;
use crate::world::provenance;
use crate::world::touch::Touch;

/// Checks the accesses to one run's memory.
pub(crate) struct Limits<'a> {
    pub memory: &'a mut Memory,
}

impl Limits<'_> {
    /// Checks an access to some bytes, which happens where `when` holds. `mutable` says when they are not a local's or
    /// a constant's.
    pub(crate) fn check_allowed(
        &mut self,
        run: &mut Run,
        pointer: Term,
        (address, size): (Term, Term),
        mutable: Term,
        usage: Use,
        when: Term,
    ) -> Result<()> {
        let t = run.t;
        let (through, other, errno) = match usage {
            Use::Read => (Arg::READ, May::READ_OTHER, May::READ_ERRNO),
            Use::Write => (Arg::WRITE, May::WRITE_OTHER, May::WRITE_ERRNO),
        };
        let is_load = run.inst().is_some_and(|inst| matches!(inst.op, Op::Load { .. }));
        // Global constants may always be read. Other constant memory may not, and the two are not told apart.
        let exempt = self.memory.allocations(run, pointer)?.into_iter().filter(|case| case.1 == Allocation::Outside);
        let exempt = t.all([when, t.any(exempt.map(|case| case.0)), t.not(mutable)]);
        for level in 0..run.activations.len() {
            if usage == Use::Read {
                let doubtful = self.forbidden(run, level, pointer, exempt, (through, other))?;
                run.omit_if(
                    t.and(exempt, t.any(doubtful.into_iter().map(|case| case.0))),
                    "a read of constant memory that attributes rule out",
                );
            }
            for (case, index) in self.forbidden(run, level, pointer, mutable, (through, other))? {
                let (activation, mut case) = (&run.activations[level], t.and(when, case));
                let is_new = index
                    .map_or(activation.limits().contains(other), |index| activation.limits_on(index).contains(through));
                let is_write_only = usage == Use::Read && may_write(&activation.effects, index);
                // A pointer that comes in a vector or an aggregate is not followed.
                let mut params = activation.function.params.iter().enumerate();
                let is_hidden = index.is_none()
                    && params
                        .any(|(at, param)| !matches!(param.ty, Type::Ptr(_)) && activation.effects.lets(at, through));
                // Under `memory(write)` a read only gives poison, even through a parameter that is `readonly`.
                let has_write = |arg: &AttributeArg| matches!(arg, AttributeArg::Words(words) if words.iter().any(|word| &*word.1 == "write"));
                let is_mixed = usage == Use::Read
                    && index.is_some_and(|index| activation.function.params[index].attrs.has("readonly"))
                    && activation.function.attrs.get("memory").is_some_and(has_write);
                if is_write_only && is_load {
                    continue;
                }
                if index.is_none() && activation.effects.allows(errno) {
                    case = t.and(case, t.not(self.is_errno(run, pointer, address, size)?));
                }
                // Which parameter a pointer made from an integer is based on cannot be told.
                let unsure =
                    t.or(t.bool(is_write_only || is_hidden || is_mixed), provenance::is_from_integer(t, pointer));
                match is_new {
                    true => run.breach(level, Breach::Access, t.and(case, unsure), Some(address)),
                    false => run.omit_if(t.and(case, unsure), "an access that the function's attributes may forbid"),
                }
                let reason = match level {
                    0 => "accesses memory in a way that the function's attributes forbid".into(),
                    _ => format!(
                        "accesses memory in a way that the attributes of `@{}` or of its call forbid",
                        run.activations[level].function.name
                    ),
                };
                run.undefined_if(t.and(case, t.not(unsure)), reason);
            }
        }
        Ok(())
    }

    /// When a level's attributes do not allow an access: through which parameter, if through any.
    fn forbidden(
        &mut self,
        run: &mut Run,
        level: usize,
        pointer: Term,
        mutable: Term,
        (through, other): (Arg, May),
    ) -> Result<Vec<(Term, Option<usize>)>> {
        let (t, activation) = (run.t, &run.activations[level]);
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
        let effects = &run.activations[level].effects;
        let unbased = t.not(t.any(bases.iter().map(|basis| basis.when)));
        let cases = bases
            .iter()
            .filter(|basis| !effects.lets(basis.index, through))
            .map(|basis| (basis.when, Some(basis.index)));
        let cases = cases.chain((!effects.allows(other)).then_some((unbased, None)));
        Ok(cases.map(|(case, index)| (t.and(case, counts), index)).filter(|case| case.0 != Term::FALSE).collect())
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

    /// Poison where a read through `pointer` comes before a write that `initializes` or `writeonly` asks for.
    pub(super) fn poison_if_unwritten(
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
        let is_load = run.inst().is_some_and(|inst| matches!(inst.op, Op::Load { .. }));
        let (mutable, _) = self.memory.mutability(run, pointer)?;
        for level in (0..run.activations.len()).filter(|_| is_load) {
            let cases = self.forbidden(run, level, pointer, mutable, (Arg::READ, May::READ_OTHER))?.into_iter();
            let effects = &run.activations[level].effects;
            let write_only = t.any(cases.filter(|case| may_write(effects, case.1)).map(|case| case.0));
            if write_only != Term::FALSE {
                let early = t.and(write_only, unwritten(run, level, address, size, write_only));
                value = value.poison_if(t, run.poison_when(early, "reads bytes that the function may only write"));
            }
        }
        Ok(value)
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
    let may_be_errno = activation.effects.allows(May::READ_ERRNO) && !activation.effects.allows(May::READ_OTHER);
    let doubtful = t.and(when, t.bool(activation.has_unseen_writes || may_be_errno));
    run.approximate_if(doubtful, "whether memory that may only be written has been");
    unwritten
}
