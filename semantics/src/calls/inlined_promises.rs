//! What attributes promise of a callee whose body is executed. Executing the body does not enforce them.

use tv_parser::ir::{Call, Function};
use tv_term::Term;

use super::effects::{Effects, arg, may};
use super::{argument_attribute, without_attributes};
use crate::behaviour::Condition;
use crate::exec::Executor;
use crate::memory::provenance;
use crate::pair::Side;
use crate::step::Result;
use crate::value::Value;

/// Parameter attributes that give the caller more freedom than the body shows.
const FREEING: [&str; 4] = ["noalias", "dead_on_return", "dead_on_unwind", "writable"];

/// How much a side had done when a call began.
#[derive(Clone, Copy)]
pub(super) struct Lengths {
    touches: usize,
    events: usize,
    objects: usize,
}

impl Executor<'_, '_> {
    pub(super) fn lengths(&self) -> Lengths {
        Lengths { touches: self.out.touches.len(), events: self.out.events.len(), objects: self.out.objects.len() }
    }

    pub(super) fn promise_for_body(&mut self, call: &Call, function: &Function, args: &[Value]) -> Result<()> {
        let (t, name) = (self.t, &function.name);
        let (site, plain) = (Effects::of_call(call, None), without_attributes(call));
        let anything = Effects::of_call(&plain, None);
        if site.promises_more_than(&anything) || call.arg_attrs.iter().any(|attrs| attrs.get("initializes").is_some()) {
            let said =
                format!("{site:?}{:?}", call.arg_attrs.iter().map(|one| one.get("initializes")).collect::<Vec<_>>());
            let about = t.int(u64::BITS, crate::world::stable_hash(&said));
            self.claim(Term::TRUE, format!("the attributes of a call to `@{name}`"), &[about]);
        }
        let has = |wanted: &&str| function.params.iter().any(|param| param.attrs.get(wanted).is_some());
        let freeing = FREEING.into_iter().find(has);
        if let Some(attribute) = freeing {
            self.approximate_if(Term::TRUE, format!("a `{attribute}` parameter of a callee"));
        }
        // The callee's attributes are checked with the callee, but only for the calls that the source makes.
        if self.side == Side::Src
            || freeing.is_some()
            || has(&"initializes")
            || Effects::of_call(&plain, Some(function)).promises_more_than(&anything)
        {
            self.promise(Term::TRUE, format!("the attributes of `@{name}`"), &[]);
        }
        if !site.reaches_stack() {
            let mut reached: Vec<Term> = self.frame.stack.iter().map(|&local| self.region(local).escaped).collect();
            for index in
                (0..args.len()).filter(|&index| argument_attribute(call, Some(function), index, "byval").is_none())
            {
                for pointer in args[index].iter().filter(|scalar| scalar.provenance != Term::FALSE) {
                    reached.push(self.is_on_own_stack(pointer.provenance)?);
                }
            }
            self.claim(t.any(reached), "a tail call that is given the caller's stack", &[]);
        }
        Ok(())
    }

    /// A body that does what its attributes rule out makes the source undefined.
    pub(super) fn doubt_broken_attributes(&mut self, call: &Call, function: &Function, args: &[Value], start: Lengths) {
        let (t, effects) = (self.t, Effects::of_call(call, Some(function)));
        if self.side == Side::Tgt || effects.allows(may::READ_OTHER) && effects.allows(may::WRITE_OTHER) {
            return;
        }
        let mut broken = Vec::new();
        for touch in &self.out.touches[start.touches..] {
            let (other, through) =
                if touch.writes { (may::WRITE_OTHER, arg::WRITE) } else { (may::READ_OTHER, arg::READ) };
            if effects.allows(other)
                || !touch.writes
                    && provenance::is_global(t, touch.provenance) == Term::TRUE
                    && self.w.is_read_only(provenance::block(t, touch.provenance)) == Term::TRUE
            {
                continue;
            }
            let passed =
                (0..args.len()).filter(|&index| effects.arg(index) & through != 0).flat_map(|index| &args[index]);
            let own = self.out.objects[start.objects..].iter().map(|object| &object.pointer);
            let allowed = passed.chain(own).filter(|pointer| pointer.provenance != Term::FALSE);
            let same = allowed
                .map(|pointer| t.eq(provenance::block(t, pointer.provenance), provenance::block(t, touch.provenance)));
            broken.push(t.and(touch.guard, t.not(t.any(same))));
        }
        if !effects.allows(may::WRITE_OTHER | may::WRITE_HIDDEN) {
            broken.extend(self.out.events[start.events..].iter().map(|event| event.guard));
        }
        let holds = t.any(broken);
        if holds != Term::FALSE {
            let reason = format!("`@{}`, whose body may do what its attributes rule out", function.name).into();
            self.out.approximations.push(Condition { holds, at: self.at, reason, needs_undef: false });
        }
    }
}
