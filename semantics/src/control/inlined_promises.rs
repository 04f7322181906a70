//! What attributes promise of a callee whose body is executed. Executing the body does not enforce them.

use tv_parser::ir::{Call, Function};
use tv_term::Term;

use super::Executor;
use crate::annotations::calls::{argument_attribute, without_attributes};
use crate::annotations::effects::{Effects, arg, may};
use crate::behaviour::Condition;
use crate::step::Result;
use crate::value::Value;
use crate::world::pair::Side;
use crate::world::{provenance, stable_hash};

/// Parameter attributes that give the caller more freedom than the body shows.
const FREEING: [&str; 4] = ["noalias", "dead_on_return", "dead_on_unwind", "writable"];

/// How much a side had done when a call began.
#[derive(Clone, Copy)]
pub(crate) struct Lengths {
    touches: usize,
    events: usize,
    objects: usize,
}

impl Executor<'_, '_, '_> {
    pub(super) fn lengths(&self) -> Lengths {
        Lengths {
            touches: self.run.out.touches.len(),
            events: self.run.out.events.len(),
            objects: self.run.out.objects.len(),
        }
    }

    pub(super) fn promise_for_body(&mut self, call: &Call, function: &Function, args: &[Value]) -> Result<()> {
        let (t, name) = (self.run.t, &function.name);
        let (site, plain) = (Effects::of_call(call, None), without_attributes(call));
        let anything = Effects::of_call(&plain, None);
        if site.promises_more_than(&anything) || call.arg_attrs.iter().any(|attrs| attrs.get("initializes").is_some()) {
            let said =
                format!("{site:?}{:?}", call.arg_attrs.iter().map(|one| one.get("initializes")).collect::<Vec<_>>());
            let about = t.int(u64::BITS, stable_hash(&said));
            self.run.claim(Term::TRUE, format!("the attributes of a call to `@{name}`"), &[about]);
        }
        let has = |wanted: &&str| function.params.iter().any(|param| param.attrs.get(wanted).is_some());
        let freeing = FREEING.into_iter().find(has);
        if let Some(attribute) = freeing {
            self.run.approximate_if(Term::TRUE, format!("a `{attribute}` parameter of a callee"));
        }
        // The callee's attributes are checked with the callee, but only for the calls that the source makes.
        if self.run.side == Side::Src
            || freeing.is_some()
            || has(&"initializes")
            || Effects::of_call(&plain, Some(function)).promises_more_than(&anything)
        {
            self.run.promise(Term::TRUE, format!("the attributes of `@{name}`"), &[]);
        }
        if !site.reaches_stack() {
            let mut reached: Vec<Term> =
                self.run.frame.stack.iter().map(|&local| self.run.region(local).escaped).collect();
            for index in
                (0..args.len()).filter(|&index| argument_attribute(call, Some(function), index, "byval").is_none())
            {
                for pointer in args[index].iter().filter(|scalar| scalar.provenance != Term::FALSE) {
                    reached.push(self.memory.is_on_own_stack(self.run, pointer.provenance)?);
                }
            }
            self.run.claim(t.any(reached), "a tail call that is given the caller's stack", &[]);
        }
        Ok(())
    }

    /// A body that does what its attributes rule out makes the source undefined.
    pub(super) fn doubt_broken_attributes(&mut self, call: &Call, function: &Function, args: &[Value], start: Lengths) {
        let (t, effects) = (self.run.t, Effects::of_call(call, Some(function)));
        if self.run.side == Side::Tgt || effects.allows(may::READ_OTHER) && effects.allows(may::WRITE_OTHER) {
            return;
        }
        let mut broken = Vec::new();
        for touch in &self.run.out.touches[start.touches..] {
            let (other, through) =
                if touch.writes { (may::WRITE_OTHER, arg::WRITE) } else { (may::READ_OTHER, arg::READ) };
            if effects.allows(other)
                || !touch.writes
                    && provenance::is_global(t, touch.provenance) == Term::TRUE
                    && self.run.w.is_read_only(provenance::block(t, touch.provenance)) == Term::TRUE
            {
                continue;
            }
            let passed =
                (0..args.len()).filter(|&index| effects.arg(index) & through != 0).flat_map(|index| &args[index]);
            let own = self.run.out.objects[start.objects..].iter().map(|object| &object.pointer);
            let allowed = passed.chain(own).filter(|pointer| pointer.provenance != Term::FALSE);
            let same = allowed
                .map(|pointer| t.eq(provenance::block(t, pointer.provenance), provenance::block(t, touch.provenance)));
            broken.push(t.and(touch.guard, t.not(t.any(same))));
        }
        if !effects.allows(may::WRITE_OTHER | may::WRITE_HIDDEN) {
            broken.extend(self.run.out.events[start.events..].iter().map(|event| event.guard));
        }
        let holds = t.any(broken);
        if holds != Term::FALSE {
            let reason = format!("`@{}`, whose body may do what its attributes rule out", function.name).into();
            self.run.out.approximations.push(Condition { holds, at: self.run.at, reason, needs_undef: false });
        }
    }
}
