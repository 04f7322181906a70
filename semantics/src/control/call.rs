//! Calls: finds what is called, applies the attributes of the arguments and the result, and dispatches.

use tv_parser::ir::{AttributeArg, Call, Inst, Type, Value as Written};
use tv_term::Term;

use super::Executor;
use crate::annotations::allocators::Allocator;
use crate::annotations::attributes::check_function_attributes;
use crate::annotations::calls::{argument_attributes, as_made_in, attribute, parameter_with};
use crate::calls::Callee;
use crate::calls::heap::Heap;
use crate::calls::intrinsics::Intrinsics;
use crate::ops;
use crate::step::Result;
use crate::value::{Scalar, Value};
use crate::world::entities::Entity;
use crate::world::pair::Side;
use crate::world::provenance;

impl<'t> Executor<'_, '_, 't> {
    pub(crate) fn call(&mut self, inst: &'t Inst, call: &'t Call) -> Result<Value> {
        let callee = self.callee(inst, call)?;
        let function = callee.function;
        check_function_attributes(&call.attrs)?;
        function.map_or(Ok(()), |function| check_function_attributes(&function.attrs))?;
        self.run.check_call_allowed(call, function);
        let mut args = Vec::new();
        for (index, arg) in call.args.iter().enumerate() {
            let value = self.memory.operand(self.run, arg)?;
            args.push(self.memory.apply_attributes(
                self.run,
                value,
                &arg.ty,
                &argument_attributes(call, function, index),
            )?);
        }
        let mut value = self.dispatch(inst, call, callee, &args)?;
        if self.run.state.guard == Term::FALSE {
            return Ok(Value::new());
        }
        if let Some(index) = parameter_with(call, function, "returned").filter(|&index| call.args[index].ty == inst.ty)
        {
            value = self.returned(call, value, &args[index]);
        }
        if let (Some(AttributeArg::Ints(factors)), &Type::Ptr(space)) =
            (attribute(call, function, "allocsize"), &inst.ty)
            && Allocator::of(&as_made_in(self.run.frame.plan.function, call), function).is_none()
        {
            self.allocated_size(factors, &args, value[0], space)?;
        }
        let value = self.memory.apply_metadata(self.run, inst, value)?;
        let declared = function.map(|function| &function.ret_attrs);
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
            Written::Asm(_) => return Ok(Callee { function: None, address: None }),
            Written::Global(name) if name.starts_with("llvm.") => {
                return Ok(Callee { function: self.run.pair.function(self.run.side, name), address: None });
            }
            _ => {}
        }
        let address = self.memory.operand(self.run, &call.callee)?[0];
        let address = self.run.defined(address, Term::TRUE, "calls a pointer that is");
        if !self.run.w.null_is_valid() {
            self.run.undefined_if(t.is_zero(address.bits), "calls the null pointer");
        }
        if let Some(allowed) = self.run.metadata_operands(inst, "callees") {
            let allowed = allowed
                .iter()
                .map(|one| Ok(t.eq(self.memory.operand(self.run, one)?[0].bits, address.bits)))
                .collect::<Result<Vec<_>>>()?;
            self.run.undefined_if(t.not(t.any(allowed)), "calls a function that its `!callees` does not list");
        }
        let named = t
            .as_u64(provenance::block(t, address.provenance))
            .and_then(|block| self.run.w.named_global(self.run.side, block as u32));
        let mut function = match named {
            _ if call.callee_name().is_some() => {
                call.callee_name().and_then(|name| self.run.pair.function(self.run.side, name))
            }
            Some((index, Entity::Function(function)))
                if self.memory.place_global(self.run, index)?.pointer.bits == address.bits =>
            {
                Some(function)
            }
            _ => None,
        };
        if let Some(declared) = function {
            self.run.undefined_if(
                t.bool(declared.convention != call.convention),
                "uses another calling convention than its callee",
            );
            if declared.ty() != *call.ty {
                self.run.claim(Term::TRUE, "a call whose type is not its callee's", &[address.bits]);
                function = None;
            }
        }
        Ok(Callee { function, address: Some(address) })
    }

    fn dispatch(&mut self, inst: &'t Inst, call: &'t Call, callee: Callee<'t>, args: &[Value]) -> Result<Value> {
        let as_made = as_made_in(self.run.frame.plan.function, call);
        if let Some(name) = call.callee_name().filter(|name| name.starts_with("llvm.")) {
            Intrinsics::new(self.run, self.memory).check_intrinsic_attributes(call, name);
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
            self.library().doubt_library_knowledge(call, &as_made, function);
            if self.run.w.setup.inline.contains(&function.name) && self.can_inline(call, function) {
                let value = self.inline(inst, call, callee, function, args)?;
                return self.calls().apply_flags(call, args, value);
            }
            if let Some(allocator) = Allocator::of(&as_made, Some(function)) {
                return Heap::new(self.run, self.memory).allocator_call(inst, call, function, &allocator, args);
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

    /// The callee is undefined unless it returns this argument.
    fn returned(&mut self, call: &Call, answer: Value, argument: &Value) -> Value {
        let t = self.run.t;
        let called_by_source = |name: &&str| self.run.pair.source_effects.contains_key(&Some((*name).into()));
        let declared =
            call.callee_name().filter(called_by_source).and_then(|name| self.run.pair.function(Side::Src, name));
        if declared.is_some_and(|callee| callee.params.iter().any(|param| param.attrs.has("returned"))) {
            return argument.clone();
        }
        let mut result = argument.clone();
        for (&answer, result) in answer.iter().zip(&mut result) {
            let (first, passed) = (self.run.w.first_member(answer), self.run.w.first_member(*result));
            let differs = provenance::difference(t, passed, first, false).any;
            self.run.undefined_if(differs, "does not return its `returned` argument");
            if self.run.side == Side::Tgt {
                let on_site = call.arg_attrs.iter().any(|attrs| attrs.has("returned"));
                self.run.approximate_if(
                    t.and(differs, t.bool(!on_site)),
                    "a callee whose `returned` the source does not see",
                );
                *result = Scalar::select(t, passed.poison, answer, *result);
            }
        }
        result
    }

    /// `allocsize`: the result is null or has that many bytes.
    fn allocated_size(&mut self, factors: &[u64], args: &[Value], result: Scalar, space: u32) -> Result<()> {
        let t = self.run.t;
        let mut size = t.one(self.run.pair.address_bits());
        for factor in factors.iter().filter_map(|&index| args.get(index as usize)?.first()) {
            size = t.mul(size, t.zext_or_trunc(self.run.w.first_member(*factor).bits, t.width(size)));
        }
        let result = self.run.defined(result, Term::TRUE, "has an `allocsize` result that is");
        self.memory.require_dereferenceable(self.run, result, space, size, t.not(t.is_zero(result.bits)))
    }
}
