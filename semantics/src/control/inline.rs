//! Calls whose callee's body is executed. The attributes of the callee and of the call bind it as it runs.

use std::mem::{replace, swap, take};

use itertools::Itertools;
use tv_parser::ir::{Attributes, BlockId, Call, Function, Inst, Type, ValueId};
use tv_term::Term;

use super::Executor;
use crate::annotations::attributes::{binds_derived_pointers, is_set, type_of, united};
use crate::annotations::calls::{Binding, argument_attribute, argument_attributes, is_tail, passes_otherwise};
use crate::annotations::effects::{Effects, May};
use crate::annotations::linkage::{is_interposable, is_replaceable};
use crate::annotations::table::{Check, Class, Position, Row};
use crate::behaviour::Cause;
use crate::behaviour::Condition;
use crate::plan::Plan;
use crate::promise::{Breach, Promise};
use crate::run::Frame;
use crate::run::activation::{Activation, Parameter};
use crate::run::paths::Edge;
use crate::step::{At, Result};
use crate::value::Value;
use crate::world::lanes::targets::communicates;

impl<'t> Executor<'_, '_, 't> {
    /// Whether the body can be executed for this call. If it is the one that runs but cannot be, the run is not exact.
    pub(super) fn can_inline(&mut self, call: &Call, function: &Function) -> bool {
        let own = self.run.subject.function(&function.name).is_some_and(|own| std::ptr::eq(own, function));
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
            && [None, self.run.frame.plan.function.attrs.get("vscale_range")]
                .contains(&function.attrs.get("vscale_range"))
            && function.attrs.has("null_pointer_is_valid") == self.run.w.null_is_valid();
        if !is_plain {
            self.run
                .approximate_if(Term::TRUE, format!("the body of `@{}`, which is taken for unknown", function.name));
        }
        is_plain
    }

    pub(crate) fn inline(&mut self, inst: &Inst, call: &Call, function: &'t Function, args: &[Value]) -> Result<Value> {
        let is_callee = |activation: &Activation| std::ptr::eq(activation.function, function);
        let recursion = self.run.activations[1..].iter().filter(|one| is_callee(one)).count() as u32;
        let effects = Effects::written(call, Some(function), true);
        if let Some(first) = self.run.activations.iter().position(is_callee) {
            let cycle = self.run.activations[first..].iter().map(|one| &one.effects).chain([&effects]);
            let is_forbidden = { cycle }.any(|effects| !effects.allows(May::RECURSE));
            self.run.undefined_if(self.run.t.bool(is_forbidden), "recurses in spite of `norecurse`");
        }
        if recursion > self.run.w.setup.unroll || self.run.frame.depth > 2000 {
            self.run.cut(Cause::Recursion, "recursion");
            self.run.narrow(Term::FALSE);
            return Ok(Value::new());
        }
        self.promise_for_body(inst, call, function, args)?;
        let (at, context) = (self.run.at, format!("{}/", self.run.site()));
        let plan = self.callee_plans.entry(&function.name).or_insert_with(|| Plan::new(function).into()).clone();
        let is_in_trip = self.run.frame.is_in_trip || !self.run.frame.trips.is_empty();
        let frame = Frame { is_in_trip, ..Frame::new(plan, context, self.run.frame.depth + 1) };
        let caller = replace(&mut self.run.frame, frame);

        let stalls = self.run.out.stalls.len();
        self.activate(call, function, effects, args)?;
        self.run_body()?;
        let (mut returns, mut unwinds) = (take(&mut self.run.frame.returns), take(&mut self.run.frame.unwinds));
        self.kill_on_each(&mut returns, &["dead_on_return"])?;
        self.kill_on_each(&mut unwinds, &["dead_on_return", "dead_on_unwind"])?;
        self.run.activations.pop();
        let callee = replace(&mut self.run.frame, caller);
        self.run.at = at;
        if call.attrs.has("mustprogress") {
            let never =
                self.run.out.stalls[stalls..].iter().filter(|stall| !stall.in_event).map(|stall| stall.stalls.clone());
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
        for (edge, _) in unwinds {
            if Effects::of_call(call, Some(function)).allows(May::UNWIND) {
                self.run.thrown.push(edge);
            } else {
                self.run.state = edge.state;
                self.run.undefined_if(Term::TRUE, "unwinds in spite of `nounwind`");
            }
        }
        let Some(mut returned) = self.run.merge(returns.into_iter().map(|(edge, _)| edge).collect()) else {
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

    /// Gives the callee's parameters their values, and puts its attributes in force.
    fn activate(&mut self, call: &Call, function: &'t Function, effects: Effects, args: &[Value]) -> Result<()> {
        let anything = Effects::anything(function.params.iter().map(|param| &param.ty));
        let mut activation = Activation::new(function, effects, anything.clone());
        (activation.objects, activation.tags) = (self.run.out.objects.len(), self.run.tags());
        let mut is_followed = true;
        for (index, (param, value)) in function.params.iter().zip(args).enumerate() {
            self.run.frame.position = (u32::MAX, index);
            let (mut value, attrs) = (value.clone(), united(&argument_attributes(call, Some(function), index)));
            let is_bound = activation.effects.tells_arguments_apart() || binds_derived_pointers(&attrs);
            if let Some(ty) = type_of(&param.attrs, "byval") {
                value[0] =
                    self.memory.receive_copy(self.run, ValueId(index as u32), (param, &attrs), ty, Some(value[0]))?;
            } else if let (&Type::Ptr(space), true) = (&param.ty, is_bound) {
                match self.run.tag_argument(value[0].provenance) {
                    Some((tag, provenance)) => {
                        value[0].provenance = provenance;
                        let pointer = self.run.w.first_member(value[0]);
                        activation.params.push(Parameter::new(
                            index,
                            tag,
                            pointer,
                            space,
                            attrs,
                            Attributes::default(),
                        ));
                    }
                    None => is_followed = false,
                }
            }
            self.run.frame.values[index] = value;
        }
        activation.touches = self.run.out.touches.len();
        self.run.activations.push(activation);
        let level = self.run.level();
        if !is_followed {
            let given = args.iter().flatten().map(|&scalar| self.run.w.first_member(scalar).bits);
            let subject = given.collect_vec().into_iter().chain([self.run.state.clock]).collect_vec();
            self.run.rely(Term::TRUE, self.run.attributes_hold(level, Breach::Anything), &subject);
            (self.run.activations[level].effects, self.run.activations[level].params) = (anything, Vec::new());
        }
        for position in 0..self.run.activations[level].params.len() {
            let Parameter { attrs, pointer, space, .. } = &self.run.activations[level].params[position];
            let (attrs, pointer, space) = (attrs.clone(), *pointer, *space);
            self.memory.require_writable(self.run, &attrs, pointer, space)?;
        }
        Ok(())
    }

    /// Applies the `dead` attributes on each of some paths that leave the callee.
    fn kill_on_each(&mut self, paths: &mut [(Edge, At)], dead: &[&str]) -> Result<()> {
        for (edge, _) in paths {
            swap(&mut self.run.state, &mut edge.state);
            self.memory.kill_pointees(self.run, dead)?;
            swap(&mut self.run.state, &mut edge.state);
        }
        Ok(())
    }

    /// What the call says that executing the body does not check.
    fn promise_for_body(&mut self, inst: &Inst, call: &Call, function: &Function, args: &[Value]) -> Result<()> {
        let (t, subject) = (self.run.t, self.memory.subject(self.run, inst)?);
        self.calls().promise_tags(inst, t.concat_all(&subject))?;
        let is_misread = passes_otherwise(&self.run.env.layout, call, function);
        self.run.rely(t.bool(is_misread), Promise::Unbound(Binding::Declaration), &subject);
        // The other side need not have this callee, whose header is then compared with none.
        let checked = self.run.subject.unit.function;
        for attribute in function.attrs.iter().filter(|one| is_set(one) && !checked.attrs.iter().contains(one)) {
            let row = Row::of_attribute(Position::Function, attribute);
            if (row.class, row.check) == (Class::Effect, Check::Site) {
                self.run.rely(
                    Term::TRUE,
                    Promise::Annotation { opcode: function.name.to_string(), text: attribute.to_string() },
                    &[],
                );
            }
        }
        let mut inner = function.insts().filter_map(|inst| inst.op.call());
        if !function.attrs.has("convergent") && inner.any(|inner| communicates(self.run.env, self.run.module, inner)) {
            let callee = Some((function.name.clone(), Effects::of_function(function)));
            self.run.rely(Term::TRUE, Promise::Attributes { callee, against: Breach::Convergence }, &[]);
        }
        if is_tail(call) {
            let mut reached = self.run.frame.stack.iter().map(|&local| self.run.region(local).escaped).collect_vec();
            for index in
                (0..args.len()).filter(|&index| argument_attribute(call, Some(function), index, "byval").is_none())
            {
                for pointer in args[index].iter().filter(|scalar| scalar.provenance != Term::FALSE) {
                    reached.push(self.memory.is_on_own_stack(self.run, pointer.provenance)?);
                }
            }
            self.run.rely(t.any(reached), Promise::OffStack, &subject);
        }
        Ok(())
    }
}
