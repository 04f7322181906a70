//! Calls: finds what is called, applies the attributes of the arguments and the result, and dispatches.

use tv_parser::ir::{AttributeArg, Bundle, Call, Function, Inst, Type, Value as Written};
use tv_term::Term;

use super::Executor;
use crate::annotations::allocators::{Allocator, stand_in};
use crate::annotations::attributes::{requires_definedness, united};
use crate::annotations::calls::{argument_attributes, as_made_in, attribute, parameter_with};
use crate::annotations::known::is_library_name;
use crate::annotations::table::{Position, Row};
use crate::calls::Callee;
use crate::calls::heap::Heap;
use crate::calls::intrinsics::{Intrinsics, reads_bundles};
use crate::calls::modelled;
use crate::ops;
use crate::promise::Promise;
use crate::run::paths::Edge;
use crate::step::Result;
use crate::value::{Scalar, Value};
use crate::world::provenance;

impl<'t> Executor<'_, '_, 't> {
    pub(crate) fn call(&mut self, inst: &'t Inst, call: &'t Call) -> Result<Value> {
        let callee = self.callee(inst, call)?;
        let function = callee.function;
        self.calls().note_annotations(inst, call, callee)?;
        self.calls().note_bindings(call, callee)?;
        let mut args = Vec::new();
        for (index, arg) in call.args.iter().enumerate() {
            let value = self.memory.operand(self.run, arg)?;
            let sets = argument_attributes(call, function, index);
            let value = self.memory.apply_attributes(self.run, value, &arg.ty, &sets)?;
            if let (&Type::Ptr(space), true) = (&arg.ty, sets.iter().any(|attrs| attrs.has("writable"))) {
                self.memory.require_writable(self.run, &united(&sets), value[0], space)?;
            }
            args.push(value);
        }
        let mut value = self.dispatch(inst, call, callee, &args)?;
        if self.run.state.guard == Term::FALSE {
            return Ok(Value::new());
        }
        let declarations = [function, callee.known.filter(|known| known.is_declaration())];
        let returned = declarations.into_iter().find_map(|function| parameter_with(call, function, "returned"));
        if let Some(index) = returned.filter(|&index| call.args[index].ty == inst.ty) {
            value = self.returned(call, callee, value, &args[index]);
        }
        if let (Some(AttributeArg::Ints(factors)), &Type::Ptr(space)) =
            (attribute(call, function, "allocsize"), &inst.ty)
            && Allocator::of(&as_made_in(self.run.frame.plan.function, call), function).is_none()
        {
            self.allocated_size(factors, &args, value[0], space)?;
        }
        if let (Some(index), Type::Ptr(_)) = (parameter_with(call, function, "allocalign"), &inst.ty)
            && Allocator::of(&as_made_in(self.run.frame.plan.function, call), function)
                .is_none_or(|one| one.align != Some(index))
        {
            self.memory.require_alignment(self.run, value[0], args[index][0])?;
        }
        let value = self.accesses().apply_metadata(inst, value)?;
        let declared = function.map(|function| &function.ret_attrs);
        if declared.is_some_and(requires_definedness)
            && function.is_some_and(|it| it.attrs.has("speculatable") && !it.name.starts_with("llvm."))
        {
            self.run.approximate_if(
                Term::TRUE,
                "the result of a `speculatable` function, which keeps its declaration's promises",
            );
        }
        self.memory.apply_attributes(
            self.run,
            value,
            &inst.ty,
            &[&call.ret_attrs].into_iter().chain(declared).collect::<Vec<_>>(),
        )
    }

    fn callee(&mut self, inst: &Inst, call: &'t Call) -> Result<Callee<'t>> {
        let t = self.run.t;
        match &call.callee.value {
            Written::Asm(_) => return Ok(Callee::UNNAMED),
            Written::Global(name) if name.starts_with("llvm.") => {
                let function = self.run.subject.function(name);
                return Ok(Callee { function, address: None, known: function });
            }
            _ => {}
        }
        let address = self.memory.operand(self.run, &call.callee)?[0];
        let address = self.run.defined(address, Term::TRUE, "calls a pointer that is");
        if call.callee.ty != Type::Ptr(0) {
            // A function may lie there, but LLVM takes the call for unreachable.
            self.run.approximate_if(t.is_zero(address.bits), "a call of null in another address space");
        } else if !self.run.w.null_is_valid() {
            self.run.undefined_if(t.is_zero(address.bits), "calls the null pointer");
        }
        if let Some(allowed) = self.run.metadata_operands(inst, "callees") {
            let allowed = allowed
                .iter()
                .map(|one| Ok(t.eq(self.memory.operand(self.run, one)?[0].bits, address.bits)))
                .collect::<Result<Vec<_>>>()?;
            self.run.undefined_if(t.not(t.any(allowed)), "calls a function that its `!callees` does not list");
        }
        let named =
            t.as_u64(provenance::block(t, address.provenance)).and_then(|block| self.run.w.named_global(block as u32));
        let mut function = match named {
            _ if call.callee_name().is_some() => call.callee_name().and_then(|name| self.run.subject.function(name)),
            Some((index, entity)) if self.memory.place_global(self.run, index)?.pointer.bits == address.bits => {
                self.run.subject.own(index, entity).as_function()
            }
            _ => None,
        };
        if let Some(declared) = function {
            self.run.undefined_if(
                t.bool(declared.convention != call.convention),
                "uses another calling convention than its callee",
            );
            if declared.ty() != *call.ty {
                let promise = Promise::CallType(call.ty.as_ref().clone().into());
                self.run.exceed_if(Term::TRUE, promise.to_string());
                self.run.rely(Term::TRUE, promise, &[address.bits]);
                function = None;
            }
        }
        let known = function.map(|function| {
            let index = self.run.subject.globals.get(&*function.name).map(|own| own.0);
            index
                .and_then(|index| self.run.env.globals[index].as_function())
                .filter(|known| known.ty() == *call.ty)
                .unwrap_or(function)
        });
        Ok(Callee { function, address: Some(address), known })
    }

    fn dispatch(&mut self, inst: &'t Inst, call: &'t Call, callee: Callee<'t>, args: &[Value]) -> Result<Value> {
        let as_made = as_made_in(self.run.frame.plan.function, call);
        let intrinsic = call.callee_name().filter(|name| name.starts_with("llvm."));
        // Any other bundle may be seen by the callee, or let it do anything.
        let is_inert = |bundle: &Bundle| matches!(&*bundle.tag, "funclet" | "convergencectrl");
        if !call.bundles.iter().all(is_inert) && !intrinsic.is_some_and(reads_bundles) {
            let has_learnt = callee.function.zip(callee.known).is_some_and(|(own, known)| {
                is_library_name(&own.name) && (&own.attrs, &own.ret_attrs) != (&known.attrs, &known.ret_attrs)
            });
            let may_be_folded = has_learnt
                || intrinsic.is_some()
                || call.callee_name().is_some_and(|name| self.run.env.trend(name).is_ne());
            self.run.approximate_if(
                self.run.t.bool(may_be_folded),
                "a call with an operand bundle, which is taken for unknown",
            );
            let has_body = callee.function.is_some_and(|function| !function.is_declaration());
            self.run.approximate_if(self.run.t.bool(has_body), "the body of a callee with an operand bundle");
        } else if let Some(name) = intrinsic {
            if call.bundles.iter().any(|bundle| &*bundle.tag == "funclet") {
                self.accesses().note_annotation(inst, Row::of(Position::Bundle, "funclet"), "funclet".into())?;
            }
            modelled::check_intrinsic(self.run, call, name, args);
            callee.function.into_iter().for_each(|function| modelled::check_arguments(self.run, call, function, args));
            if ops::is_intrinsic(name) {
                let mut args = args.to_vec();
                self.run.w.separate(&mut args);
                if let Some(result) = ops::intrinsic(self.run, name, call, &args) {
                    return result;
                }
            }
            if let Some(result) = self.lanes().lane_call(inst, call, callee, args) {
                return result;
            }
            if let Some(result) = Intrinsics::new(self.run, self.memory).intrinsic(inst, call, name, args) {
                return result;
            }
        } else if let Some(function) =
            callee.function.filter(|function| !self.run.w.setup.sync_fns.iter().any(|name| **name == *function.name))
        {
            self.library().doubt_library_knowledge(call, &as_made, function, callee.known.unwrap_or(function));
            if self.run.w.setup.inline.contains(&function.name) && self.can_inline(call, function) {
                let allocates =
                    ["allockind", "allocsize"].iter().any(|it| attribute(call, Some(function), it).is_some());
                self.run.approximate_if(self.run.t.bool(allocates), "the body of an allocator");
                let value = self.inline(inst, call, function, args)?;
                return self.calls().apply_flags(call, args, value);
            }
            // Only the bodies that a function names are executed, and a pointer may lead to another.
            let is_missed = call.callee_name().is_none() && self.run.w.setup.pins.is_some();
            if is_missed && self.can_inline(call, function) {
                self.run
                    .approximate_if(Term::TRUE, format!("the body of `@{}`, which a pointer leads to", function.name));
            }
            if let Some(allocator) = Allocator::of(&as_made, Some(function)).filter(|_| call.bundles.is_empty()) {
                let acts = self.run.w.setup.allocator_effects && allocator.has_side_effects(&as_made, Some(function));
                return self.allocator_call(inst, call, function, (&allocator, acts), args);
            }
            if attribute(call, Some(function), "allockind").is_some() {
                self.run.approximate_if(Term::TRUE, "an allocator that is taken for an unknown function");
            }
            if let Some(result) = self.library().library_call(inst, &as_made, callee, args) {
                return result;
            }
        }
        if let Some(result) = self.lanes().lane_call(inst, call, callee, args) {
            return result;
        }
        let value = self.calls().unknown_call(inst, &as_made, callee, args)?;
        self.calls().apply_flags(call, args, value)
    }

    /// An allocator's job, and its side effects if it `acts`. Those see neither a block that is yet to be, nor one that is gone.
    fn allocator_call(
        &mut self,
        inst: &Inst,
        call: &Call,
        function: &Function,
        (allocator, acts): (&Allocator, bool),
        args: &[Value],
    ) -> Result<Value> {
        if acts && allocator.frees.is_none() {
            self.side_effects(inst, &stand_in(call, function), allocator, args)?;
        }
        let value = Heap::new(self.run, self.memory).allocator_call(inst, call, function, allocator, args)?;
        if acts && allocator.frees.is_some() {
            self.side_effects(inst, &stand_in(call, function), allocator, args)?;
        }
        Ok(value)
    }

    /// What an allocator does beside its job: a call that is given no block, and has no result.
    fn side_effects(&mut self, inst: &Inst, call: &Call, allocator: &Allocator, args: &[Value]) -> Result<()> {
        let is_made = Heap::new(self.run, self.memory).reaches_allocator(inst, allocator, args)?;
        let skipped = self.run.narrowed(self.run.state.clone(), self.run.t.not(is_made));
        self.run.narrow(is_made);
        if self.run.state.guard != Term::FALSE {
            let mut args = args.to_vec();
            if let Some(index) = allocator.frees {
                args[index][0] = self.run.zero_of(&call.args[index].ty)?;
            }
            self.calls().unknown_call(&Inst { ty: Type::Void, ..inst.clone() }, call, Callee::UNNAMED, &args)?;
        }
        let states = [skipped, self.run.state.clone()].into_iter().filter(|state| state.guard != Term::FALSE);
        if let Some(joined) = self.run.merge(states.map(|state| Edge { state, values: Vec::new() }).collect()) {
            self.run.state = joined.state;
        }
        Ok(())
    }

    /// The callee is undefined unless it returns this argument.
    fn returned(&mut self, call: &Call, callee: Callee, answer: Value, argument: &Value) -> Value {
        let t = self.run.t;
        let is_seen =
            callee.function.is_some_and(|function| self.run.env.callees.contains_key(&Some(function.name.clone())));
        if is_seen && callee.known.is_some_and(|known| known.params.iter().any(|param| param.attrs.has("returned"))) {
            return argument.clone();
        }
        const POISON: &str = "a `returned` argument that is poison";
        let is_on_call = call.arg_attrs.iter().any(|attrs| attrs.has("returned"));
        for (&answer, &passed) in answer.iter().zip(argument) {
            let (first, passed) = (self.run.w.first_member(answer), self.run.w.first_member(passed));
            let differs = provenance::difference(t, passed, first, false).any;
            self.run.undefined_if(differs, "does not return its `returned` argument");
            self.run.exceed_if(t.and(differs, t.bool(!is_on_call)), "a callee whose `returned` only one function sees");
            self.run.exceed_if(t.and(passed.poison, t.not(first.poison)), POISON);
            self.run.omit_if(passed.poison, POISON);
        }
        argument.clone()
    }

    /// `allocsize`: the result is null or has that many bytes.
    fn allocated_size(&mut self, factors: &[u64], args: &[Value], result: Scalar, space: u32) -> Result<()> {
        let t = self.run.t;
        let mut size = t.one(self.run.env.address_bits());
        for factor in factors.iter().filter_map(|&index| args.get(index as usize)?.first()) {
            self.run.approximate_if(factor.poison, "an `allocsize` that is poison");
            size = t.mul(size, t.zext_or_trunc(self.run.w.first_member(*factor).bits, t.width(size)));
        }
        let result = self.run.defined(result, Term::TRUE, "has an `allocsize` result that is");
        self.memory.require_dereferenceable(self.run, result, space, size, t.not(t.is_zero(result.bits)))
    }
}
