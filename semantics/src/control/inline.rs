//! Calls whose callee's body is executed.

use std::mem::{replace, take};

use tv_parser::ir::{BlockId, Call, Function, Inst, ValueId};
use tv_term::Term;

use super::Executor;
use crate::annotations::attributes::type_of;
use crate::annotations::calls::attribute;
use crate::annotations::effects::{Effects, may};
use crate::annotations::linkage::{is_interposable, is_replaceable};
use crate::behaviour::Condition;
use crate::calls::Callee;
use crate::plan::Plan;
use crate::run::Frame;
use crate::step::Result;
use crate::value::Value;

impl<'t> Executor<'_, '_, 't> {
    /// Whether the body can be executed for this call. If it is the one that runs but cannot be, the run is not exact.
    pub(super) fn can_inline(&mut self, call: &Call, function: &Function) -> bool {
        let own = self.run.pair.function(self.run.side, &function.name).is_some_and(|own| std::ptr::eq(own, function));
        if !own
            || function.is_declaration()
            || is_replaceable(&function.keywords)
            || is_interposable(self.run.module, &function.keywords)
        {
            return false;
        }
        let is_plain = !function.varargs
            && !function.attrs.has("naked")
            && call.bundles.is_empty()
            && function.attrs.has("null_pointer_is_valid") == self.run.w.null_is_valid();
        if !is_plain {
            self.run
                .approximate_if(Term::TRUE, format!("the body of `@{}`, which is taken for unknown", function.name));
        }
        is_plain
    }

    pub(crate) fn inline(
        &mut self,
        inst: &Inst,
        call: &Call,
        called: Callee,
        function: &'t Function,
        args: &[Value],
    ) -> Result<Value> {
        let recursion = self.active.iter().filter(|&&name| name == &*function.name).count() as u32;
        if recursion > self.run.w.setup.unroll || self.run.frame.depth > 2000 {
            self.run.out.cuts.extend(self.run.here(Term::TRUE, "recursion"));
            self.run.narrow(Term::FALSE);
            return Ok(Value::new());
        }
        self.calls().make_promises(inst, call, called, args)?;
        self.promise_for_body(call, function, args)?;
        let start = self.lengths();
        let (at, context) = (self.run.at, format!("{}/", self.run.site()));
        let plan = self.callee_plans.entry(&function.name).or_insert_with(|| Plan::new(function).into()).clone();
        let frame = Frame::new(plan, context, self.run.frame.depth + 1);
        let caller = replace(&mut self.run.frame, frame);
        self.active.push(&function.name);
        let stalls = self.run.out.stalls.len();
        for (index, (param, value)) in function.params.iter().zip(args).enumerate() {
            self.run.frame.position = (u32::MAX, index);
            self.run.frame.values[index] = value.clone();
            if let Some(ty) = type_of(&param.attrs, "byval") {
                self.run.frame.values[index][0] =
                    self.memory.receive_copy(self.run, ValueId(index as u32), param, ty, Some(value[0]))?;
            }
        }
        self.run_body()?;
        self.active.pop();
        let mut callee = replace(&mut self.run.frame, caller);
        self.run.at = at;
        self.doubt_broken_attributes(call, function, args, start);
        if attribute(call, Some(function), "willreturn").is_some() {
            let never = self.run.out.stalls[stalls..].iter().map(|stall| stall.stalls.clone());
            self.run.out.undefined.extend(never.collect::<Vec<_>>());
        }
        let (plan, block) = (self.run.frame.plan.clone(), BlockId(self.run.frame.position.0));
        if plan
            .loops
            .iter()
            .any(|around| around.blocks.contains(&block) && around.must_progress(&plan, self.run.module))
        {
            // Once it is inlined, its loops are within this one.
            let endless = self.run.out.stalls[stalls..].iter().filter(|stall| !stall.in_event);
            let reason = "a callee that never ends, in a loop that must make progress";
            self.run
                .out
                .approximations
                .extend(endless.map(|stall| Condition { reason: reason.into(), ..stall.stalls.clone() }));
        }
        for (edge, _) in take(&mut callee.unwinds) {
            if Effects::of_call(call, Some(function)).allows(may::UNWIND) {
                self.run.thrown.push(edge);
            } else {
                self.run.state = edge.state;
                self.run.undefined_if(Term::TRUE, "unwinds in spite of `nounwind`");
            }
        }
        let Some(mut returned) = self.run.merge(callee.returns.into_iter().map(|(edge, _)| edge).collect()) else {
            self.run.narrow(Term::FALSE);
            return Ok(Value::new());
        };
        self.run.state = returned.state;
        self.run.undefined_if(self.run.t.bool(call.attrs.has("noreturn")), "returns in spite of `noreturn`");
        for local in callee.stack {
            // Later calls need not carry the callee's dead stack along, unless they may have a pointer to it.
            if let Some(region) = self.run.state.regions.get_mut(local) {
                *region = region.filter(|region| region.escaped != Term::FALSE);
            }
        }
        Ok(returned.values.swap_remove(0))
    }
}
