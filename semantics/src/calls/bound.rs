//! What no callee can do while the function that is being checked is defined.
//!
//! The function's own attributes bind its callees too, but not in what they do to the function's allocations or to their
//! own. So a run lets a callee do more than they say, and a difference that rests on that refutes nothing.

use itertools::Itertools;
use tv_term::{Term, Terms};

use crate::annotations::effects::{Arg, Effects, May};
use crate::behaviour::ObjectKind;
use crate::calls::reach::Passed;
use crate::memory::Memory;
use crate::memory::objects::Allocation;
use crate::run::Run;
use crate::run::activation::Basis;
use crate::run::guide::Latitude;
use crate::step::Result;

pub(super) const MOOT: &str = "a callee that does what it may have no way to do here";

/// What a callee cannot do with a pointer, where `when` holds.
pub(super) struct Barred {
    when: Term,
    effects: Arg,
}

impl Barred {
    pub fn when(t: &Terms, cases: &[Barred], effect: Arg) -> Term {
        t.any(cases.iter().filter(|case| case.effects.contains(effect)).map(|case| case.when))
    }
}

/// Holds one call to the function's attributes.
pub(super) struct Bound<'a, 'w, 't> {
    pub run: &'a mut Run<'w, 't>,
    pub memory: &'a mut Memory,
}

impl<'t> Bound<'_, '_, 't> {
    /// The function's attributes may forbid an access through an argument, unless it is to what a callee has allocated, or
    /// reads back what has been written.
    pub fn doubt_accesses(&mut self, passed: &mut [Passed]) -> Result<()> {
        for one in passed.iter_mut().filter(|one| one.allowed.intersects(Arg::ACCESS)) {
            let barred = self.barred_by_attributes(one)?;
            for access in one.allowed & Arg::ACCESS {
                match Barred::when(self.run.t, &barred, access) {
                    Term::TRUE if self.run.guide.takes(Latitude::LeaveInexact) => one.allowed -= access,
                    when => self.run.approximate_if(when, MOOT),
                }
            }
        }
        Ok(())
    }

    /// All that a callee may do to the environment's memory.
    pub fn effects(&self) -> &'t Effects {
        let env = self.run.env;
        if self.run.guide.takes(Latitude::LeaveInexact) { &env.bound } else { &env.callee_bound }
    }

    /// What the function may do unseen, a run lets its callees do to any bytes.
    pub fn doubt_unseen(&mut self, effects: &mut Effects) {
        let (bound, wider) = (&self.run.env.bound, &self.run.env.callee_bound);
        let unseen = (effects.whole() & (May::READS | May::WRITE_OTHER)) - bound.whole();
        if self.run.guide.takes(Latitude::LeaveInexact) {
            effects.forbid(unseen & May::READ_HIDDEN);
        } else {
            self.run.approximate_if(self.run.t.bool(bound != wider && !unseen.is_empty()), MOOT);
        }
    }

    /// A call is an event for what it may write, which may be nothing that the function's callers could see.
    pub fn doubt_event(&mut self, effects: &Effects, passed: &[Passed], may_stall: bool) -> Result<()> {
        let (t, bound) = (self.run.t, &self.run.env.bound);
        // The same goes for the callers of a body that is being executed.
        let shows = |outer: &Effects| {
            (effects.whole() & outer.whole()).intersects(May::WRITE_OTHER | May::WRITE_HIDDEN)
                || may_stall && outer.allows(May::STALL) && outer.writes()
        };
        let is_hidden = self.run.activations[1..].iter().any(|one| !shows(&one.effects));
        self.run.approximate_if(t.bool(is_hidden), "a call in a body whose attributes hide its effects");
        let both = effects.whole() & bound.whole();
        let writes_parameters = effects.allows(May::WRITE_OTHER) && bound.any_arg(Arg::WRITE);
        if both.intersects(May::WRITE_OTHER | May::WRITE_HIDDEN)
            || may_stall && (both.contains(May::WRITE_ERRNO) || writes_parameters)
        {
            return Ok(());
        }
        let mut is_shown = Term::FALSE;
        for one in passed.iter().filter(|one| may_stall && bound.writes() && one.allowed.contains(Arg::WRITE)) {
            is_shown = t.or(is_shown, t.not(Barred::when(t, &self.barred_through(effects, one)?, Arg::WRITE)));
        }
        self.run.approximate_if(t.not(is_shown), "a callee that may write only what the function has allocated");
        Ok(())
    }

    /// What the function's attributes let no callee do with an argument.
    fn barred_by_attributes(&mut self, argument: &Passed) -> Result<Vec<Barred>> {
        let (t, bound, pointer) = (self.run.t, &self.run.env.bound, argument.pointer.provenance);
        let bases = self.run.bases_at(0, pointer);
        let through =
            |one: &Basis| Barred { when: one.when, effects: !bound.arg(one.index) - Arg::RETURN - Arg::ALIAS };
        let mut cases = bases.iter().map(through).collect_vec();
        let effects = (!bound.whole()).through_argument();
        if !effects.is_empty() {
            let (mutable, constant) = self.memory.mutability(self.run, pointer)?;
            let when = t.and(t.or(mutable, constant), t.not(t.any(bases.iter().map(|basis| basis.when))));
            cases.push(Barred { when, effects });
        }
        Ok(cases)
    }

    /// What no callee can do in a call while the function is defined.
    pub fn barred(&self, call: &Effects) -> May {
        let mut limits = self.run.activations.iter().map(|one| &one.effects).chain([call, &self.run.env.bound]);
        // LLVM takes it that neither can be done without a write.
        let by_writing = if limits.all(Effects::writes) { May::empty() } else { May::SYNC | May::FREE };
        self.run.env.bound.barred_to_callees() | by_writing
    }

    /// What no callee can do with an argument while the function is defined.
    pub fn barred_through(&mut self, call: &Effects, argument: &Passed) -> Result<Vec<Barred>> {
        let (mut cases, pointer) = (self.barred_by_attributes(argument)?, argument.pointer.provenance);
        let (_, constant) = self.memory.mutability(self.run, pointer)?;
        cases.push(Barred { when: constant, effects: Arg::WRITE | Arg::ALIAS });
        // LLVM counts no access to a constant address space.
        let written = self.run.inst().and_then(|inst| inst.op.call()?.args.get(argument.index));
        let is_constant = written.is_some_and(|arg| self.memory.is_in_constant_space(self.run, &arg.ty, pointer));
        cases.push(Barred { when: self.run.t.bool(is_constant), effects: Arg::ACCESS });
        // Freeing counts as a write.
        cases.iter_mut().filter(|case| case.effects.contains(Arg::WRITE)).for_each(|case| case.effects |= Arg::FREE);
        cases.push(Barred { when: self.run.t.bool(!call.lets(argument.index, Arg::WRITE)), effects: Arg::FREE });
        cases.push(Barred { when: self.run.t.bool(!call.can_alias(argument.index)), effects: Arg::ALIAS });
        for (when, allocation) in self.memory.allocations(self.run, pointer)? {
            match allocation {
                Allocation::Local(local) if self.run.out.objects[local].kind == ObjectKind::Heap => {}
                Allocation::Local(_) | Allocation::Global(_) => cases.push(Barred { when, effects: Arg::FREE }),
                Allocation::None | Allocation::Outside => {}
            }
        }
        Ok(cases)
    }
}
