//! Calls: finds what is called, applies the attributes of the arguments and the result, and dispatches.

pub(crate) mod attributes;
pub(crate) mod effects;
mod inline;
mod inlined_promises;
pub(crate) mod intrinsics;
mod library;
mod masked;
mod object_size;
mod promises;
pub(crate) mod pure;
mod reach;
mod repeated;
mod unknown;
mod varargs;

use std::borrow::Cow;

use tv_parser::ir::{AttributeArg, Attributes, Call, Flags, Function, Inst, Tail, Type, Value as Written};
use tv_term::Term;

use self::attributes::check_function_attributes;
pub(crate) use self::repeated::Idempotent;
use crate::exec::Executor;
use crate::memory::allocator::Allocator;
use crate::memory::{Entity, is_internal, provenance};
use crate::ops;
use crate::pair::Side;
use crate::step::Result;
use crate::value::{Scalar, Value};

/// A function attribute, from the call or else from the callee.
pub(crate) fn attribute<'a>(call: &'a Call, callee: Option<&'a Function>, name: &str) -> Option<&'a AttributeArg> {
    call.attrs.get(name).or_else(|| callee?.attrs.get(name))
}

pub(crate) fn argument_attribute<'a>(
    call: &'a Call,
    callee: Option<&'a Function>,
    index: usize,
    name: &str,
) -> Option<&'a AttributeArg> {
    argument_attributes(call, callee, index).into_iter().find_map(|attrs| attrs.get(name))
}

fn argument_attributes<'a>(call: &'a Call, callee: Option<&'a Function>, index: usize) -> Vec<&'a Attributes> {
    let declared = callee.and_then(|callee| callee.params.get(index)).map(|param| &param.attrs);
    call.arg_attrs.get(index).into_iter().chain(declared).collect()
}

/// Whether the call promises to keep off its caller's stack.
pub(crate) fn is_tail(call: &Call) -> bool {
    matches!(call.tail, Some(Tail::Tail | Tail::MustTail))
}

/// The call with no attributes on itself or its arguments.
fn without_attributes(call: &Call) -> Call {
    let mut plain = call.clone();
    plain.attrs = Attributes::default();
    plain.arg_attrs.clear();
    plain
}

/// The argument that has an attribute.
pub(crate) fn parameter_with(call: &Call, callee: Option<&Function>, name: &str) -> Option<usize> {
    (0..call.args.len()).find(|&index| argument_attribute(call, callee, index, name).is_some())
}

/// Whether the callee's name may be taken to mean the library's function.
pub(crate) fn is_builtin(call: &Call, callee: &Function) -> bool {
    !is_internal(&callee.keywords)
        && (call.attrs.has("builtin") || attribute(call, Some(callee), "nobuiltin").is_none())
}

/// The call, with `nobuiltin` if its caller's attributes say as much of the callee.
pub(crate) fn as_made_in<'c>(caller: &Function, call: &'c Call) -> Cow<'c, Call> {
    let disables = |attribute: &str| {
        attribute == "no-builtins"
            || attribute.strip_prefix("no-builtin-").is_some_and(|name| Some(name) == call.callee_name())
    };
    if !caller.attrs.iter().any(|attribute| disables(&attribute.name)) {
        return Cow::Borrowed(call);
    }
    let mut call = call.clone();
    call.attrs = call.attrs.with("nobuiltin", AttributeArg::None);
    Cow::Owned(call)
}

/// What is called.
#[derive(Clone, Copy)]
pub(crate) struct Callee<'t> {
    /// `None` for inline assembly and for a call through an unknown pointer.
    pub function: Option<&'t Function>,
    /// `None` for inline assembly and for intrinsics.
    pub address: Option<Scalar>,
}

impl<'t> Executor<'_, 't> {
    pub(crate) fn call(&mut self, inst: &'t Inst, call: &'t Call) -> Result<Value> {
        let callee = self.callee(inst, call)?;
        let function = callee.function;
        check_function_attributes(&call.attrs)?;
        function.map_or(Ok(()), |function| check_function_attributes(&function.attrs))?;
        self.check_call_allowed(call, function);
        let mut args = Vec::new();
        for (index, arg) in call.args.iter().enumerate() {
            let value = self.operand(arg)?;
            args.push(self.apply_attributes(value, &arg.ty, &argument_attributes(call, function, index))?);
        }
        let mut value = self.dispatch(inst, call, callee, &args)?;
        if self.state.guard == Term::FALSE {
            return Ok(Value::new());
        }
        if let Some(index) = parameter_with(call, function, "returned").filter(|&index| call.args[index].ty == inst.ty)
        {
            value = self.returned(call, value, &args[index]);
        }
        if let (Some(AttributeArg::Ints(factors)), &Type::Ptr(space)) =
            (attribute(call, function, "allocsize"), &inst.ty)
            && Allocator::of(&as_made_in(self.frame.plan.function, call), function).is_none()
        {
            self.allocated_size(factors, &args, value[0], space)?;
        }
        let value = self.apply_metadata(inst, value)?;
        let declared = function.map(|function| &function.ret_attrs);
        self.apply_attributes(value, &inst.ty, &[&call.ret_attrs].into_iter().chain(declared).collect::<Vec<_>>())
    }

    fn callee(&mut self, inst: &Inst, call: &'t Call) -> Result<Callee<'t>> {
        let t = self.t;
        match &call.callee.value {
            Written::Asm(_) => return Ok(Callee { function: None, address: None }),
            Written::Global(name) if name.starts_with("llvm.") => {
                return Ok(Callee { function: self.pair.function(self.side, name), address: None });
            }
            _ => {}
        }
        let address = self.operand(&call.callee)?[0];
        let address = self.defined(address, Term::TRUE, "calls a pointer that is");
        if !self.w.null_is_valid() {
            self.undefined_if(t.is_zero(address.bits), "calls the null pointer");
        }
        if let Some(allowed) = self.metadata_operands(inst, "callees") {
            let allowed = allowed
                .iter()
                .map(|one| Ok(t.eq(self.operand(one)?[0].bits, address.bits)))
                .collect::<Result<Vec<_>>>()?;
            self.undefined_if(t.not(t.any(allowed)), "calls a function that its `!callees` does not list");
        }
        let named = t
            .as_u64(provenance::block(t, address.provenance))
            .and_then(|block| self.w.named_global(self.side, block as u32));
        let mut function = match named {
            _ if call.callee_name().is_some() => {
                call.callee_name().and_then(|name| self.pair.function(self.side, name))
            }
            Some((index, Entity::Function(function))) if self.place_global(index)?.pointer.bits == address.bits => {
                Some(function)
            }
            _ => None,
        };
        if let Some(declared) = function {
            self.undefined_if(
                t.bool(declared.convention != call.convention),
                "uses another calling convention than its callee",
            );
            if declared.ty() != *call.ty {
                self.claim(Term::TRUE, "a call whose type is not its callee's", &[address.bits]);
                function = None;
            }
        }
        Ok(Callee { function, address: Some(address) })
    }

    fn dispatch(&mut self, inst: &'t Inst, call: &'t Call, callee: Callee<'t>, args: &[Value]) -> Result<Value> {
        let as_made = as_made_in(self.frame.plan.function, call);
        if let Some(name) = call.callee_name().filter(|name| name.starts_with("llvm.")) {
            self.check_intrinsic_attributes(call, name);
            if ops::is_intrinsic(name) {
                let mut args = args.to_vec();
                self.w.separate(&mut args);
                if let Some(result) = ops::intrinsic(self, name, call, &args) {
                    return result;
                }
            }
            if let Some(result) = self.lane_call(inst, call, callee, args) {
                return result;
            }
            if let Some(result) = self.intrinsic(inst, call, name, args) {
                return result;
            }
        } else if let Some(function) =
            callee.function.filter(|function| !self.w.setup.sync_fns.iter().any(|name| **name == *function.name))
        {
            self.doubt_library_knowledge(call, &as_made, function);
            if self.w.setup.inline.contains(&function.name) && self.can_inline(call, function) {
                let value = self.inline(inst, call, callee, function, args)?;
                return self.apply_flags(call, args, value);
            }
            if let Some(allocator) = Allocator::of(&as_made, Some(function)) {
                return self.allocator_call(inst, call, function, &allocator, args);
            }
            if attribute(call, Some(function), "allockind").is_some() {
                self.approximate_if(Term::TRUE, "an allocator that is taken for an unknown function");
            }
            if let Some(result) = self.library_call(inst, &as_made, callee, args) {
                return result;
            }
        }
        if let Some(result) = self.lane_call(inst, call, callee, args) {
            return result;
        }
        let value = self.unknown_call(inst, &as_made, callee, args)?;
        self.apply_flags(call, args, value)
    }

    /// Applies the fast-math flags of a call that is no intrinsic, which speak of its arguments too.
    fn apply_flags(&mut self, call: &Call, args: &[Value], value: Value) -> Result<Value> {
        let (t, excluding) = (self.t, Flags(call.flags.0 & (Flags::NNAN | Flags::NINF).0));
        let mut excluded = Term::FALSE;
        for (operand, arg) in call.args.iter().zip(args).filter(|_| excluding != Flags::NONE) {
            if matches!(operand.ty.scalar(), Type::Float(_)) {
                let flagged = ops::fast_math(self, excluding, &operand.ty, arg.clone())?;
                excluded = t.or(excluded, t.any(flagged.iter().map(|scalar| scalar.poison)));
            }
        }
        let value = value.into_iter().map(|scalar| scalar.poison_if(t, excluded)).collect();
        ops::fast_math(self, call.flags, &call.ty.ret, value)
    }

    /// The callee is undefined unless it returns this argument.
    fn returned(&mut self, call: &Call, answer: Value, argument: &Value) -> Value {
        let t = self.t;
        let called_by_source = |name: &&str| self.pair.source_effects.contains_key(&Some((*name).into()));
        let declared = call.callee_name().filter(called_by_source).and_then(|name| self.pair.function(Side::Src, name));
        if declared.is_some_and(|callee| callee.params.iter().any(|param| param.attrs.has("returned"))) {
            return argument.clone();
        }
        let mut result = argument.clone();
        for (&answer, result) in answer.iter().zip(&mut result) {
            let (first, passed) = (self.w.first_member(answer), self.w.first_member(*result));
            let differs = provenance::difference(t, passed, first, false).any;
            self.undefined_if(differs, "does not return its `returned` argument");
            if self.side == Side::Tgt {
                let on_site = call.arg_attrs.iter().any(|attrs| attrs.has("returned"));
                self.approximate_if(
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
        let t = self.t;
        let mut size = t.one(self.pair.address_bits());
        for factor in factors.iter().filter_map(|&index| args.get(index as usize)?.first()) {
            size = t.mul(size, t.zext_or_trunc(self.w.first_member(*factor).bits, t.width(size)));
        }
        let result = self.defined(result, Term::TRUE, "has an `allocsize` result that is");
        self.require_dereferenceable(result, space, size, t.not(t.is_zero(result.bits)))
    }
}
