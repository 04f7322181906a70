//! The rules that one operation obeys by itself: the types of its operands and result, its flags and orderings.

use itertools::Itertools;

use super::{Check, alignment, require};
use crate::ir::{Access, Call, CastOp, Flags, Op, Operand, Ordering, Release, Type, Value};

fn is_int(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Int(_))
}

fn is_float(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Float(_))
}

pub(super) fn is_pointer(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Ptr(_))
}

/// Whether a value of this type can carry fast-math flags or `nofpclass`.
pub(super) fn holds_floats(ty: &Type) -> bool {
    match ty {
        Type::Array(array) => holds_floats(&array.element),
        Type::Struct(structure) => {
            structure.name.is_none() && !structure.fields.is_empty() && structure.fields.iter().all(is_float)
        }
        _ => is_float(ty),
    }
}

/// The number of elements, and whether that scales; `None` for a scalar.
fn shape(ty: &Type) -> Option<(u32, bool)> {
    if let Type::Vector(vector) = ty { Some((vector.len, vector.scalable)) } else { None }
}

fn scalar_bits(ty: &Type) -> Option<u64> {
    match ty.scalar() {
        Type::Int(width) | Type::Byte(width) => Some((*width).into()),
        Type::Float(float) => Some(float.bits().into()),
        _ => None,
    }
}

fn same_type(op: &Op, a: &Operand, b: &Operand) -> Check {
    require!(a.ty == b.ty, "`{}` needs operands of one type, not `{}` and `{}`", op.opcode(), a.ty, b.ty);
    Ok(())
}

fn needs(op: &Op, operand: &Operand, holds: impl Fn(&Type) -> bool, what: &str) -> Check {
    require!(holds(&operand.ty), "`{}` needs {what}, not `{}`", op.opcode(), operand.ty);
    Ok(())
}

fn needs_pointer(op: &Op, operand: &Operand) -> Check {
    needs(op, operand, |ty| matches!(ty, Type::Ptr(_)), "a pointer")
}

fn needs_integer(op: &Op, operand: &Operand) -> Check {
    needs(op, operand, |ty| matches!(ty, Type::Int(_)), "an integer")
}

fn needs_vector(op: &Op, operand: &Operand) -> Check {
    needs(op, operand, |ty| matches!(ty, Type::Vector(_)), "a vector")
}

/// Checks `op`, whose result has type `ty`.
pub(super) fn check(op: &Op, ty: &Type) -> Check {
    operands(op, ty)?;
    if let Some(yielded) = op.result_type() {
        require!(yielded == *ty, "this `{}` yields `{yielded}`, not `{ty}`", op.opcode());
    }
    let allowed = match op {
        Op::Binary { op, .. } => op.allowed_flags(),
        Op::Cast { op, .. } => op.flags_in(Release::LLVM_23),
        Op::ICmp { .. } => Flags::SAMESIGN,
        Op::FCmp { .. } => Flags::FAST,
        Op::GetElementPtr { .. } => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
        _ if op.flags() != Flags::NONE && holds_floats(ty) => Flags::FAST,
        _ => Flags::NONE,
    };
    require!(allowed.has(op.flags()), "a `{}` of type `{ty}` cannot have these flags", op.opcode());
    Ok(())
}

fn operands(op: &Op, ty: &Type) -> Check {
    match op {
        Op::Binary { op: binary, lhs, rhs, .. } if binary.is_float() => {
            needs(op, lhs, is_float, "floats").and(same_type(op, lhs, rhs))
        }
        Op::Binary { lhs, rhs, .. } => needs(op, lhs, is_int, "integers").and(same_type(op, lhs, rhs)),
        Op::FNeg { value, .. } => needs(op, value, is_float, "a float"),
        Op::ICmp { lhs, rhs, .. } => {
            needs(op, lhs, |ty| is_int(ty) || is_pointer(ty), "integers or pointers").and(same_type(op, lhs, rhs))
        }
        Op::FCmp { lhs, rhs, .. } => needs(op, lhs, is_float, "floats").and(same_type(op, lhs, rhs)),
        Op::Cast { op: cast, value, to, .. } => {
            require!(can_cast(*cast, &value.ty, to), "`{}` cannot turn `{}` into `{to}`", op.opcode(), value.ty);
            Ok(())
        }
        Op::Select { condition, then, otherwise, .. } => {
            let fits = |mask: &Type| *mask == Type::Int(1) || *mask == then.ty.with_scalar(Type::Int(1));
            needs(op, condition, fits, "a condition of `i1`, or of one for each element")?;
            needs(op, then, Type::is_sized, "ordinary values").and(same_type(op, then, otherwise))
        }
        Op::Freeze(value) => needs(op, value, Type::is_sized, "an ordinary value"),
        Op::Phi { incoming, .. } => {
            require!(ty.is_sized(), "a `phi` cannot have type `{ty}`");
            incoming.iter().try_for_each(|(value, _)| needs(op, value, |own| own == ty, "values of its own type"))
        }
        Op::ExtractElement { vector, index } => needs_vector(op, vector).and(needs_integer(op, index)),
        Op::InsertElement { vector, element, index } => {
            needs_vector(op, vector).and(needs_integer(op, index))?;
            needs(op, element, |ty| ty == vector.ty.scalar(), "an element of the vector's type")
        }
        Op::ShuffleVector { lhs, rhs, mask } => {
            needs_vector(op, lhs).and(same_type(op, lhs, rhs))?;
            shuffle_mask(&lhs.ty, mask)
        }
        Op::ExtractValue { aggregate, indices } | Op::InsertValue { aggregate, indices, .. } => {
            let member = aggregate.ty.nested_member(indices).filter(|_| !indices.is_empty());
            let member = member.ok_or_else(|| format!("these indices name no member of `{}`", aggregate.ty))?;
            if let Op::InsertValue { element, .. } = op {
                require!(element.ty == *member, "this member has type `{member}`, not `{}`", element.ty);
            }
            Ok(())
        }
        Op::Alloca { ty: allocated, count, align, .. } => {
            require!(allocated.is_sized(), "`{allocated}` has no size, and cannot be allocated");
            require!(matches!(ty, Type::Ptr(_)), "`alloca` yields a pointer, not `{ty}`");
            count.iter().try_for_each(|count| needs_integer(op, count)).and(align.map_or(Ok(()), alignment))
        }
        Op::GetElementPtr { source, base, indices, .. } => address(op, source, base, indices),
        Op::Load { pointer, access } => {
            needs_pointer(op, pointer).and(plain_access(op, access, ty, [Ordering::Release, Ordering::AcqRel]))
        }
        Op::Store { value, pointer, access } => {
            needs_pointer(op, pointer).and(plain_access(op, access, &value.ty, [Ordering::Acquire, Ordering::AcqRel]))
        }
        Op::AtomicRmw { op: operation, pointer, value, access } => {
            needs_pointer(op, pointer).and(update(op, access, &value.ty))?;
            read_modify_write(operation, &value.ty)
        }
        Op::CmpXchg { pointer, expected, new, access, failure, .. } => {
            needs_pointer(op, pointer).and(same_type(op, expected, new)).and(update(op, access, &new.ty))?;
            let reads = matches!(failure, Ordering::Monotonic | Ordering::Acquire | Ordering::SeqCst);
            require!(reads, "a `cmpxchg` that fails cannot be `{}`", failure.keyword());
            needs(op, new, |ty| matches!(ty, Type::Int(_) | Type::Ptr(_)), "integers or pointers")
        }
        Op::Fence(atomic) => {
            let orders = !matches!(atomic.ordering, Ordering::Unordered | Ordering::Monotonic);
            require!(orders, "a `fence` cannot be `{}`", atomic.ordering.keyword());
            Ok(())
        }
        Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => {
            needs_pointer(op, &call.callee).and(arguments(call))
        }
        Op::VaArg { .. } | Op::LandingPad { .. } => {
            require!(ty.is_sized() || *ty == Type::Token, "a `{}` cannot have type `{ty}`", op.opcode());
            match op {
                Op::VaArg { list } => needs_pointer(op, list),
                _ => {
                    require!(op.operands().iter().all(|clause| clause.as_local().is_none()), "a clause is a constant");
                    Ok(())
                }
            }
        }
        Op::CondBr { condition, .. } => needs(op, condition, |ty| *ty == Type::Int(1), "a condition of `i1`"),
        Op::Switch { value, cases, .. } => needs_integer(op, value).and(switch_cases(op, value, cases)),
        Op::Detach { region, .. } | Op::Reattach { region, .. } | Op::Sync { region, .. } => {
            needs(op, region, |ty| *ty == Type::Token, "a token")
        }
        Op::Ret(_) | Op::Br(_) | Op::Resume(_) | Op::Unreachable | Op::Other(_) => Ok(()),
    }
}

fn can_cast(op: CastOp, from: &Type, to: &Type) -> bool {
    let (narrow, wide) = (scalar_bits(from) > scalar_bits(to), scalar_bits(from) < scalar_bits(to));
    let elementwise = match op {
        CastOp::Trunc => is_int(from) && is_int(to) && narrow,
        CastOp::ZExt | CastOp::SExt => is_int(from) && is_int(to) && wide,
        CastOp::FpTrunc => is_float(from) && is_float(to) && narrow,
        CastOp::FpExt => is_float(from) && is_float(to) && wide,
        CastOp::FpToUi | CastOp::FpToSi => is_float(from) && is_int(to),
        CastOp::UiToFp | CastOp::SiToFp => is_int(from) && is_float(to),
        CastOp::PtrToInt | CastOp::PtrToAddr => is_pointer(from) && is_int(to),
        CastOp::IntToPtr => is_int(from) && is_pointer(to),
        CastOp::AddrSpaceCast => is_pointer(from) && is_pointer(to) && from.scalar() != to.scalar(),
        CastOp::BitCast => {
            let lanes = |ty| shape(ty).unwrap_or((1, false));
            let size = |ty| Some((scalar_bits(ty)? * u64::from(lanes(ty).0), lanes(ty).1));
            return match (from.scalar(), to.scalar()) {
                (Type::Ptr(a), Type::Ptr(b)) => a == b && lanes(from) == lanes(to),
                // The size of a pointer is not known here.
                (Type::Ptr(_), Type::Byte(_)) | (Type::Byte(_), Type::Ptr(_)) => lanes(from).1 == lanes(to).1,
                (Type::Other(_), _) | (_, Type::Other(_)) => true,
                _ => size(from).is_some() && size(from) == size(to),
            };
        }
    };
    elementwise && shape(from) == shape(to)
}

fn shuffle_mask(input: &Type, mask: &Operand) -> Check {
    let (len, scalable) = shape(input).unwrap_or_default();
    let fits = *mask.ty.scalar() == Type::Int(32) && shape(&mask.ty).is_some_and(|(_, scales)| scales == scalable);
    require!(fits, "a shuffle's mask is a vector of `i32`, not `{}`", mask.ty);
    let limit = if scalable { 1 } else { 2 * u64::from(len) };
    let selects = |index: &Operand| {
        matches!(index.value, Value::Undef | Value::Poison) || index.as_u64().is_some_and(|index| index < limit)
    };
    let valid = match &mask.value {
        Value::Zero | Value::Undef | Value::Poison => true,
        Value::Splat(index) => selects(index),
        Value::Aggregate(indices) => indices.iter().all(selects),
        _ => false,
    };
    require!(valid, "a shuffle's mask holds constants below {limit}");
    Ok(())
}

fn address(op: &Op, source: &Type, base: &Operand, indices: &[Operand]) -> Check {
    needs(op, base, is_pointer, "a pointer")?;
    require!(indices.is_empty() || source.is_sized(), "`{source}` has no size, and cannot be indexed");
    let shapes = [base].into_iter().chain(indices).filter_map(|operand| shape(&operand.ty));
    require!({ shapes }.all_equal(), "the vectors of a `getelementptr` differ in length");
    indices.iter().try_for_each(|index| needs(op, index, is_int, "integer indices"))?;
    let mut ty = source;
    for index in indices.iter().skip(1) {
        ty = match ty {
            Type::Array(array) => &array.element,
            Type::Vector(vector) => &vector.element,
            Type::Struct(_) => {
                let field = index.as_uniform_u64().filter(|_| *index.ty.scalar() == Type::Int(32));
                let field = field.ok_or("a struct is indexed by a constant `i32`")?;
                ty.member(field).ok_or_else(|| format!("`{ty}` has no field {field}"))?
            }
            _ => return Err(format!("`{ty}` has no parts to index")),
        };
    }
    Ok(())
}

fn atomic_type(access: &Access, ty: &Type) -> Check {
    if access.elementwise {
        require!(shape(ty).is_some(), "an `elementwise` access moves a vector, not `{ty}`");
        atomic_type(&Access::default(), ty.scalar())?;
    }
    let bits = scalar_bits(ty).map(|bits| bits * u64::from(shape(ty).map_or(1, |(len, _)| len)));
    let fits = bits.map_or(is_pointer(ty), |bits| bits >= 8 && bits.is_power_of_two());
    let fixed = shape(ty).is_none_or(|(_, scalable)| !scalable);
    require!(
        fits && fixed,
        "an atomic access moves a number or pointer whose size is a power of two bytes, not `{ty}`"
    );
    Ok(())
}

fn plain_access(op: &Op, access: &Access, ty: &Type, forbidden: [Ordering; 2]) -> Check {
    require!(ty.is_sized(), "`{ty}` has no size, and cannot lie in memory");
    if let Some(atomic) = &access.atomic {
        require!(
            !forbidden.contains(&atomic.ordering),
            "a `{}` cannot be `{}`",
            op.opcode(),
            atomic.ordering.keyword()
        );
        require!(access.align.is_some(), "an atomic `{}` needs an `align`", op.opcode());
        atomic_type(access, ty)?;
    }
    access.align.map_or(Ok(()), alignment)
}

fn update(op: &Op, access: &Access, ty: &Type) -> Check {
    let ordered = access.atomic.as_ref().is_some_and(|atomic| atomic.ordering != Ordering::Unordered);
    require!(ordered, "`{}` is at least `monotonic`", op.opcode());
    atomic_type(access, ty).and(access.align.map_or(Ok(()), alignment))
}

fn read_modify_write(operation: &str, ty: &Type) -> Check {
    let fits = match operation {
        "xchg" => matches!(ty.scalar(), Type::Int(_) | Type::Byte(_) | Type::Float(_) | Type::Ptr(_)),
        "add" | "sub" | "and" | "nand" | "or" | "xor" | "max" | "min" | "umax" | "umin" => is_int(ty),
        "uinc_wrap" | "udec_wrap" | "usub_cond" | "usub_sat" => is_int(ty),
        "fadd" | "fsub" | "fmax" | "fmin" | "fmaximum" | "fminimum" | "fmaximumnum" | "fminimumnum" => is_float(ty),
        _ => return Err(format!("`atomicrmw` has no operation `{operation}`")),
    };
    require!(fits, "`atomicrmw {operation}` cannot work on `{ty}`");
    Ok(())
}

fn arguments(call: &Call) -> Check {
    let (given, taken) = (call.args.len(), call.ty.params.len());
    require!(
        given == taken || call.ty.varargs && given > taken,
        "this call has {given} arguments, but its type has {taken}"
    );
    require!(call.arg_attrs.len() == given, "this call needs one set of attributes for each argument");
    require!(!matches!(call.ty.ret, Type::Label | Type::Metadata), "a call cannot return `{}`", call.ty.ret);
    for (index, (arg, ty)) in call.args.iter().zip(&call.ty.params).enumerate() {
        require!(arg.ty == *ty, "argument {} has type `{}`, where `{ty}` is needed", index + 1, arg.ty);
    }
    Ok(())
}

fn switch_cases<T>(op: &Op, value: &Operand, cases: &[(Operand, T)]) -> Check {
    let mut seen = rustc_hash::FxHashSet::default();
    for (case, _) in cases {
        same_type(op, value, case)?;
        let key = match &case.value {
            Value::Bits(bits) => (*bits, None),
            Value::WideBits(bits) => (0, Some(bits)),
            _ => return Err("the cases of a `switch` are plain integers".into()),
        };
        require!(seen.insert(key), "this `switch` has two cases for `{case}`");
    }
    Ok(())
}
