//! Whether an unknown callee keeps to the attributes that bind it.
//!
//! Its result and the memory that it leaves do not show whether it synchronised, recursed or kept a pointer. So the
//! environment is asked what it does in this call, one bit for each thing that an attribute can rule out, and the run is
//! undefined if an attribute of the call, or of a function that is waiting for it, rules that out. Nothing is asked
//! about what the callee is already known never to do.

use itertools::Itertools;
use tv_parser::ir::Call;
use tv_term::{Bias, Term};

use crate::annotations::effects::{Arg, Effects, May};
use crate::annotations::linkage::is_only_called;
use crate::calls::bound::{Barred, MOOT};
use crate::calls::reach::Passed;
use crate::calls::{Callee, Calls};
use crate::memory::objects::Place;
use crate::promise::Breach;
use crate::run::guide::Latitude;
use crate::step::Result;
use crate::world::provenance;

impl Calls<'_, '_, '_> {
    /// All that the callee may do in this call, for all that the environment knows.
    pub(super) fn possible(&self, call: &Call, callee: Callee) -> Effects {
        let declared = Effects::of_callee(call, callee.known);
        match callee.seen(self.run.env, call) {
            Some(seen) => declared.join(seen),
            None => declared,
        }
    }

    /// Checks the attributes of the call and of its callee.
    pub(super) fn check_own_attributes(
        &mut self,
        call: &Call,
        callee: Callee,
        passed: &[Passed],
        key: Term,
    ) -> Result<()> {
        let (t, own, possible) = (self.run.t, Effects::of_call(call, callee.function), self.possible(call, callee));
        let whose = "has attributes that its callee need not keep";
        let kept = match self.run.guide.takes(Latitude::TrustImplications) {
            true => own.clone(),
            false => Effects::written(call, callee.function, true),
        };
        self.rule_out(key, &own, (possible.whole() - kept.whole()) & May::UNSEEN, whose);
        for one in passed {
            let ruled_out = possible.arg(one.index) - kept.arg(one.index);
            if ruled_out.is_empty() {
                continue;
            }
            if ruled_out.contains(Arg::ALIAS) {
                let is_local = provenance::is_local(t, one.pointer.provenance);
                self.run.exceed_if(is_local, "whether a callee has another pointer to a local");
            }
            // The LangRef does not say that a broken promise makes even a `speculatable` call undefined.
            let is_speculated = !possible.allows(May::UNDEFINED);
            self.run.exceed_if(t.bool(is_speculated), "a promise about an argument of a `speculatable` call");
            self.rule_out_of(key, (&own, one), ruled_out, Term::TRUE, whose)?;
        }
        Ok(())
    }

    /// Checks the attributes of the functions that are running.
    pub(super) fn check_callers_attributes(&mut self, effects: &Effects, passed: &[Passed], key: Term) -> Result<()> {
        let t = self.run.t;
        let whose = "calls a function that may do what the caller's attributes rule out";
        for level in 0..self.run.activations.len() {
            let (limits, own) = (self.run.activations[level].limits(), self.run.activations[level].objects);
            let mut whole = limits & effects.whole() & May::INHERITED;
            let frees = whole & May::FREE;
            if !effects.allows(May::WRITE_OTHER | May::WRITE_HIDDEN) {
                // It can free only its arguments, and a function may free what it has allocated.
                whole -= May::FREE;
            }
            if whole.contains(May::REENTER) && level > 0 && !self.run.env.bound.allows(May::RECURSE) {
                let is_hidden = t.bool(is_only_called(self.run.module, self.run.activations[level].function));
                let reenters = t.and(is_hidden, self.does("conduct", &[key], May::REENTER.bits()));
                self.run.exceed_if(reenters, "whether a callee can reach an internal function again");
            }
            self.rule_out(key, effects, whole, whose);
            let mut writes_foreign = t.bool(effects.allows(May::WRITE_OTHER | May::WRITE_HIDDEN));
            for one in passed {
                let (bases, mut foreign) = (self.run.bases_at(level, one.pointer.provenance), Term::FALSE);
                for (when, place) in self.memory.places(self.run, one.pointer.provenance)? {
                    let is_own = |object: usize| object >= own && self.run.out.objects[object].is_local();
                    foreign =
                        t.or(foreign, t.and(when, t.bool(matches!(place, Place::Region(object) if !is_own(object)))));
                }
                writes_foreign = t.or(writes_foreign, t.and(foreign, t.bool(one.allowed.contains(Arg::WRITE))));
                self.rule_out_of(key, (effects, one), one.allowed & frees.through_argument(), foreign, whose)?;
                let through = limits.through_argument() & Arg::ACCESS;
                let unbased = t.and(foreign, t.not(t.any(bases.iter().map(|basis| basis.when))));
                self.rule_out_of(key, (effects, one), one.allowed & through, unbased, whose)?;
                for basis in bases {
                    let limits = self.run.activations[level].limits_on(basis.index) - Arg::RETURN - Arg::ALIAS;
                    let broken = one.allowed & limits;
                    let only_captures = !broken.is_empty() && Arg::CAPTURE.contains(broken);
                    let is_moot = t.and(basis.when, t.bool(only_captures && !effects.writes()));
                    self.run.exceed_if(is_moot, "whether a callee that writes nothing can keep a pointer");
                    self.rule_out_of(key, (effects, one), broken, basis.when, whose)?;
                }
            }
            let syncs = t.and(t.not(writes_foreign), self.does("conduct", &[key], (whole & May::SYNC).bits()));
            self.run.exceed_if(syncs, "whether a callee that writes only the function's locals can synchronise");
            let activation = &self.run.activations[level];
            let is_exclusive =
                activation.params.iter().any(|param| activation.limits_on(param.index).contains(Arg::ALIAS));
            let accesses = effects.allows(May::READ_OTHER | May::WRITE_OTHER) || effects.any_arg(Arg::ACCESS);
            let pointers = activation.params.iter().map(|param| param.pointer.bits).chain([key]).collect_vec();
            self.run.rely(
                t.bool(is_exclusive && accesses),
                self.run.attributes_hold(level, Breach::Aliasing),
                &pointers,
            );
        }
        Ok(())
    }

    /// The run is undefined if the callee has one of the `effects`. That refutes nothing if it has no way to here, given
    /// the function's attributes and what is left to the `call`.
    fn rule_out(&mut self, key: Term, call: &Effects, effects: May, whose: &str) {
        if !effects.is_empty() {
            let (t, moot) = (self.run.t, effects & self.bound().barred(call));
            let [surely, perhaps] = [effects - moot, moot].map(|part| self.does("conduct", &[key], part.bits()));
            self.run.undefined_if(surely, format!("{whose}: it may {}", (effects - moot).verb()));
            self.run.undefined_if(perhaps, format!("{whose}: it may {}", moot.verb()));
            self.run.exceed_if(t.and(perhaps, t.not(surely)), MOOT);
        }
    }

    /// The same for effects on an argument, where `when` holds.
    fn rule_out_of(
        &mut self,
        key: Term,
        (call, argument): (&Effects, &Passed),
        effects: Arg,
        when: Term,
        whose: &str,
    ) -> Result<()> {
        if effects.is_empty() || when == Term::FALSE {
            return Ok(());
        }
        let (t, barred) = (self.run.t, self.bound().barred_through(call, argument)?);
        let surely = |effect| t.and(t.not(Barred::when(t, &barred, effect)), self.does_with(key, argument, effect));
        let surely = t.any(effects.iter().map(surely));
        let does = t.and(when, self.does_with(key, argument, effects));
        self.run.exceed_if(t.and(does, t.not(surely)), MOOT);
        self.run.undefined_if(does, format!("{whose}: it may {} argument {}", effects.verb(), argument.index + 1));
        Ok(())
    }

    /// Whether the callee does one of these things with an argument.
    fn does_with(&self, key: Term, argument: &Passed, effects: Arg) -> Term {
        let t = self.run.t;
        let does =
            self.does("conduct.argument", &[key, t.int(u16::BITS, argument.index as u64)], effects.bits().into());
        t.all([t.not(t.is_zero(argument.pointer.bits)), t.not(argument.pointer.poison), does])
    }

    /// Whether the callee does one of the things with these bits. One that misbehaves at all does all by default.
    fn does(&self, name: &str, key: &[Term], bits: u32) -> Term {
        if bits == 0 {
            return Term::FALSE;
        }
        let (t, w) = (self.run.t, &self.run.w);
        let (abstains, mask) = (w.input(name, key, u32::BITS, Bias::Zero), t.int(u32::BITS, bits.into()));
        t.and(w.flag("misbehaves", &key[..1]), t.ne(t.and(abstains, mask), mask))
    }
}
