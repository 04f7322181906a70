//! Attributes, metadata attachments and calls of intrinsics.

use itertools::Itertools;

use super::operations::{holds_floats, is_pointer};
use super::{Check, Verifier, alignment, require};
use crate::escape::spelled;
use crate::intrinsic::{Signature, base_name};
use crate::ir::{Attachment, AttributeArg, Attributes, Call, Inst, Metadata, Op, Operand, Type, Value};

/// Checks the attributes of a value of type `ty`.
pub(super) fn value_attributes(attributes: &Attributes, ty: &Type) -> Check {
    for attribute in attributes.iter() {
        let one_pointer = matches!(ty, Type::Ptr(_));
        let fits = match (&*attribute.name, &attribute.arg) {
            (_, AttributeArg::String(_)) => true,
            (_, AttributeArg::Range { width, low, high }) => {
                require!(low != high || low.bits() == 0, "`{attribute}` needs two different bounds");
                *ty.scalar() == Type::Int(*width) && low.max(high).bits() <= u64::from(*width)
            }
            (_, AttributeArg::Intervals(intervals)) => {
                let ascending = intervals.iter().flat_map(|&(low, high)| [low, high]).is_sorted_by(|a, b| a < b);
                require!(ascending && !intervals.is_empty(), "`{attribute}` needs ranges that ascend and do not touch");
                one_pointer
            }
            ("elementtype", _) => one_pointer,
            (_, AttributeArg::Type(pointee)) => one_pointer && pointee.is_sized(),
            ("align", AttributeArg::Ints(numbers)) => {
                numbers.iter().copied().try_for_each(alignment)?;
                is_pointer(ty)
            }
            ("dereferenceable" | "dereferenceable_or_null" | "nonnull" | "noalias" | "captures", _) => is_pointer(ty),
            ("nofreeobj", _) => is_pointer(ty),
            ("readnone" | "readonly" | "writeonly" | "writable" | "dead_on_unwind" | "dead_on_return", _) => {
                is_pointer(ty)
            }
            ("signext" | "zeroext", _) => matches!(ty.scalar(), Type::Int(_)),
            ("nofpclass", _) => holds_floats(ty),
            ("noundef", _) => *ty != Type::Void,
            _ => true,
        };
        require!(fits, "`{attribute}` does not apply to `{ty}`");
    }
    Ok(())
}

/// The same, for a parameter of a function that returns `ret`.
pub(super) fn parameter_attributes(attributes: &Attributes, ty: &Type, ret: &Type) -> Check {
    require!(!attributes.has("returned") || ty == ret, "a `{ty}` cannot be `returned` as `{ret}`");
    value_attributes(attributes, ty)
}

impl Verifier<'_> {
    pub(super) fn call(&self, call: &Call) -> Check {
        value_attributes(&call.ret_attrs, &call.ty.ret)?;
        for (attributes, arg) in call.arg_attrs.iter().zip(&call.args) {
            parameter_attributes(attributes, &arg.ty, &call.ty.ret)?;
        }
        match call.callee_name() {
            Some(name) if name.starts_with("llvm.") => self.intrinsic(name, call),
            _ => Ok(()),
        }
    }

    fn intrinsic(&self, name: &str, call: &Call) -> Check {
        let base = base_name(name);
        let shown = || (spelled('@', name), Type::Function(call.ty.clone()));
        let Some(signature) = Signature::of(base, call.args.len()) else {
            let declared = self.globals.get(name).and_then(|(_, function)| *function);
            let agrees = declared.is_some_and(|function| function.ty() == *call.ty);
            require!(agrees, "`{}` is not declared with type `{}`", shown().0, shown().1);
            return Ok(());
        };
        require!(signature.overloads(&call.ty).is_some(), "`{}` cannot have type `{}`", shown().0, shown().1);
        for index in signature.immediates() {
            let constant = matches!(call.args[index].value, Value::Bits(_));
            require!(constant, "argument {} of `{}` must be a constant", index + 1, shown().0);
        }
        self.intrinsic_constraints(base, call)
    }

    /// What a signature cannot say.
    fn intrinsic_constraints(&self, base: &str, call: &Call) -> Check {
        let width = |ty: &Type| if let Type::Int(width) = ty.scalar() { u64::from(*width) } else { 0 };
        let last = call.args.last().and_then(Operand::as_u64).unwrap_or(0);
        let result = width(&call.ty.ret);
        let (holds, rule) = match base {
            "bswap" => (result % 16 == 0, "needs an even number of bytes"),
            "scmp" | "ucmp" => (result >= 2, "needs a result of at least 2 bits"),
            "is.fpclass" => (last < 1 << 10, "has only 10 classes"),
            "ptrmask" => {
                let Type::Ptr(space) = call.ty.ret.scalar() else { return Ok(()) };
                (width(&call.args[1].ty) == self.layout.index_bits(*space).into(), "needs a mask as wide as the index")
            }
            "vector.extract" | "vector.insert" => {
                let whole = &call.args[0].ty;
                let part = if base == "vector.insert" { &call.args[1].ty } else { &call.ty.ret };
                let (Type::Vector(whole), Type::Vector(part)) = (whole, part) else { return Ok(()) };
                let inside =
                    whole.scalable != part.scalable || last.saturating_add(part.len.into()) <= whole.len.into();
                let fits = whole.element == part.element && last.is_multiple_of(part.len.into()) && inside;
                (fits, "needs a part of the vector, at a multiple of its own length")
            }
            _ if base.contains(".fix") => (last + u64::from(base.starts_with('s')) <= result, "has too great a scale"),
            _ if base.ends_with(".unordered.atomic") => {
                (last.is_power_of_two(), "needs a power of two as element size")
            }
            _ => (true, ""),
        };
        require!(holds, "`llvm.{base}` {rule}");
        Ok(())
    }

    pub(super) fn attachment(&self, inst: &Inst, Attachment { kind, node }: &Attachment) -> Check {
        self.metadata(node)?;
        let ty = &inst.ty;
        let items = || self.module.tuple(node).unwrap_or_default();
        match &**kind {
            "range" => {
                require!(
                    inst.op.call().is_some() || matches!(inst.op, Op::Load { .. }),
                    "`!range` belongs on a load or call"
                );
                let is_bound = |item: &Metadata| matches!(item, Metadata::Value(Operand { ty: own @ Type::Int(_), value: Value::Bits(_) | Value::WideBits(_) }) if own == ty.scalar());
                let paired = !items().is_empty() && items().len() % 2 == 0 && items().iter().all(is_bound);
                require!(paired, "`!range` needs pairs of integers of the type of the value, `{ty}`");
                require!(items().iter().tuples().all(|(low, high)| low != high), "`!range` needs two different bounds");
            }
            "nonnull" | "align" | "dereferenceable" | "dereferenceable_or_null" => {
                let carries = matches!(inst.op, Op::Load { .. } | Op::Cast { .. }) && matches!(ty, Type::Ptr(_));
                require!(carries, "`!{kind}` belongs on a load of a pointer");
                let number = match items() {
                    [Metadata::Value(number)] if number.ty == Type::Int(64) => number.as_u64(),
                    _ => None,
                };
                require!(&**kind == "nonnull" || number.is_some(), "`!{kind}` needs one `i64`");
                if let ("align", Some(align)) = (&**kind, number) {
                    alignment(align)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
