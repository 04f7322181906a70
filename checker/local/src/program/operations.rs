//! Instructions without effects, as terms.

use std::sync::Arc;

use itertools::Itertools;
use tv_parser::DataLayout;
use tv_parser::ir::{Attributes, BinaryOp, BlockId, Call, CastOp, Flags, Inst, IntPredicate, Op, Operand, Type, Value};

use super::attributes::Conditions;
use super::lower::{Lowering, variable};
use super::{Action, Arg, Need, Operands};
use crate::Result;
use crate::metadata::is_hint;
use crate::term::{Head, Kind, Math, Term, Terms, Ty};

const MATH: [(&str, Math); 13] = [
    ("umin", Math::UMin),
    ("umax", Math::UMax),
    ("smin", Math::SMin),
    ("smax", Math::SMax),
    ("abs", Math::Abs),
    ("uadd.sat", Math::UAddSat),
    ("usub.sat", Math::USubSat),
    ("fshl", Math::Fshl),
    ("fshr", Math::Fshr),
    ("ctpop", Math::Ctpop),
    ("ctlz", Math::Ctlz),
    ("cttz", Math::Cttz),
    ("bswap", Math::Bswap),
];

const WITH_OVERFLOW: [(&str, BinaryOp, Flags); 6] = [
    ("uadd.with.overflow", BinaryOp::Add, Flags::NUW),
    ("sadd.with.overflow", BinaryOp::Add, Flags::NSW),
    ("usub.with.overflow", BinaryOp::Sub, Flags::NUW),
    ("ssub.with.overflow", BinaryOp::Sub, Flags::NSW),
    ("umul.with.overflow", BinaryOp::Mul, Flags::NUW),
    ("smul.with.overflow", BinaryOp::Mul, Flags::NSW),
];

/// Further intrinsics that are never undefined, and have one result for the same operands.
const FUNCTIONS: [&str; 16] = [
    "sadd.sat",
    "ssub.sat",
    "bitreverse",
    "scmp",
    "ucmp",
    "fabs",
    "copysign",
    "vector.reduce.add",
    "vector.reduce.mul",
    "vector.reduce.and",
    "vector.reduce.or",
    "vector.reduce.xor",
    "vector.reduce.smax",
    "vector.reduce.smin",
    "vector.reduce.umax",
    "vector.reduce.umin",
];

/// Those that are never undefined, but may choose among results.
const CHOICES: [&str; 17] = [
    "fmuladd",
    "fma",
    "sqrt",
    "minnum",
    "maxnum",
    "minimum",
    "maximum",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "nearbyint",
    "round",
    "roundeven",
    "vector.reduce.fadd",
    "vector.reduce.fmul",
    "fptosi.sat",
];

/// Lowers `inst`, if it has no effects.
pub(super) fn lower(to: &mut Lowering, inst: &Inst) -> Result<bool> {
    if let Op::Call(call) = &inst.op {
        return intrinsic(to, inst, call);
    }
    let (ty, flags) = (to.terms.ty(&inst.ty), inst.op.flags());
    let is_scalar = to.terms.width(ty).is_some();
    let kind = match &inst.op {
        Op::Phi { .. } if flags == Flags::NONE && inst.metadata.iter().all(is_hint) => return Ok(true),
        Op::Phi { .. } => return flagged_phi(to, inst).map(|()| true),
        _ if !inst.metadata.iter().all(is_hint) => return Ok(false),
        Op::Binary { op, .. } if is_division(*op) && !is_scalar => return Ok(false),
        Op::Binary { op, .. } => Kind::Binary(*op),
        Op::ICmp { predicate, .. } => Kind::Compare(*predicate),
        Op::Cast { op, value, .. } if *op == CastOp::PtrToInt && is_unstable(&to.context.layout, &value.ty) => {
            return Ok(false);
        }
        Op::Cast { op: CastOp::PtrToInt, .. } if to.takes_bare_addresses => return Ok(false),
        Op::Cast { op, .. } if *op == CastOp::IntToPtr && is_unstable(&to.context.layout, &inst.ty) => {
            return Ok(false);
        }
        Op::Cast { op: CastOp::BitCast, value, .. } if value.ty == inst.ty => {
            let value = to.operand(value)?;
            to.define(inst, value);
            return Ok(true);
        }
        Op::Cast { op, .. } => Kind::Cast(*op),
        Op::Select { condition, .. } if condition.ty == Type::Int(1) && flags == Flags::NONE => Kind::Select,
        Op::Freeze(_) => Kind::Frozen(0),
        Op::ExtractValue { indices, .. } if indices.len() == 1 => Kind::Extract(indices[0]),
        Op::InsertValue { indices, .. } if indices.len() == 1 => Kind::Insert(indices[0]),
        Op::ExtractElement { vector, index } if lane(vector, index).is_some() => {
            Kind::Extract(lane(vector, index).unwrap_or_default())
        }
        Op::InsertElement { vector, index, .. } if lane(vector, index).is_some() => {
            Kind::Insert(lane(vector, index).unwrap_or_default())
        }
        Op::GetElementPtr { .. } if offsets(to, inst)? => return Ok(true),
        Op::GetElementPtr { .. } | Op::Select { .. } | Op::FNeg { .. } | Op::FCmp { .. } => {
            to.terms.template(blank(&inst.op))
        }
        Op::ExtractElement { .. } | Op::InsertElement { .. } | Op::ShuffleVector { .. } => {
            to.terms.template(blank(&inst.op))
        }
        Op::ExtractValue { .. } | Op::InsertValue { .. } => to.terms.template(blank(&inst.op)),
        _ => return Ok(false),
    };
    let count = match kind {
        Kind::Extract(_) => 1,
        Kind::Insert(_) => 2,
        _ => usize::MAX,
    };
    let args: Operands = inst.op.operands().into_iter().take(count).map(|operand| to.operand(operand)).try_collect()?;
    if let Kind::Binary(op) = kind
        && is_division(op)
    {
        demand_quotient(to, op, ty, args[0], args[1]);
    }
    let may_flush = || to.function.attrs.iter().any(|one| one.name.starts_with("denormal"));
    let chooses = match kind {
        Kind::Binary(op) => op.is_float(),
        Kind::Cast(CastOp::FpExt | CastOp::FpTrunc) | Kind::Frozen(_) => true,
        _ => has_liberties(flags) || matches!(inst.op, Op::FCmp { .. }) && may_flush(),
    };
    let value = evaluate(to, Head { kind, flags, ty }, &args, chooses);
    to.define(inst, value);
    Ok(true)
}

fn evaluate(to: &mut Lowering, head: Head, args: &[Arg], chooses: bool) -> Arg {
    let dest = to.fresh();
    to.push(if chooses { Action::Choose(dest, head) } else { Action::Apply(dest, head) }, args);
    Arg::Var(dest)
}

/// The index, if it is a constant that every such vector has a lane for.
fn lane(vector: &Operand, index: &Operand) -> Option<u32> {
    let Type::Vector(ty) = &vector.ty else { return None };
    index.as_u64().filter(|&index| index < ty.len.into()).map(|index| index as u32)
}

fn is_division(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem)
}

fn is_unstable(layout: &DataLayout, ty: &Type) -> bool {
    matches!(*ty.scalar(), Type::Ptr(space) if layout.non_integral(space))
}

/// Whether the flags allow more than one result.
fn has_liberties(flags: Flags) -> bool {
    [Flags::NSZ, Flags::ARCP, Flags::CONTRACT, Flags::AFN, Flags::REASSOC].into_iter().any(|flag| flags.has(flag))
}

fn flagged_phi(to: &mut Lowering, inst: &Inst) -> Result<()> {
    let (Some(result), true) = (inst.result, inst.metadata.iter().all(is_hint)) else {
        return Err(crate::Gap::Construct("metadata on a phi"));
    };
    let (kind, flags) = (to.terms.template(Op::Phi { flags: Flags::NONE, incoming: Vec::new() }), inst.op.flags());
    let head = Head { kind, flags, ty: to.terms.ty(&inst.ty) };
    let value = evaluate(to, head, &[Arg::Var(variable(result))], has_liberties(flags));
    to.define(inst, value);
    Ok(())
}

fn demand_quotient(to: &mut Lowering, op: BinaryOp, ty: Ty, dividend: Arg, divisor: Arg) {
    let mut differs = |value, constant| {
        let constant = Arg::Term(to.terms.int(ty, constant));
        to.apply(Head::plain(Kind::Compare(IntPredicate::Ne), Terms::BOOL), &[value, constant])
    };
    let not_zero = differs(divisor, 0);
    let not_minus_one = differs(divisor, u64::MAX);
    to.push(Action::Demand(Need::True), &[not_zero]);
    if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) {
        let least = Arg::Term(to.terms.int(ty, 1 << (to.terms.int_width(ty).unwrap_or(1) - 1)));
        let not_least = to.apply(Head::plain(Kind::Compare(IntPredicate::Ne), Terms::BOOL), &[dividend, least]);
        let fits =
            to.apply(Head::plain(Kind::Select, Terms::BOOL), &[not_minus_one, Arg::Term(Terms::TRUE), not_least]);
        to.push(Action::Demand(Need::True), &[fits]);
    }
}

/// The instruction without its operands, blocks, flags, attributes and `tail`.
pub(super) fn blank(op: &Op) -> Op {
    let mut op = if let Op::Invoke { call, .. } = op { Op::Call(call.clone()) } else { op.clone() };
    let callee = op
        .call()
        .map(|call| call.callee.clone())
        .filter(|callee| matches!(&callee.value, Value::Global(name) if name.starts_with("llvm.")));
    op.operands_mut().into_iter().for_each(|operand| operand.value = Value::Poison);
    op.map_blocks(|_| BlockId(0));
    match &mut op {
        Op::Call(call) => {
            let call = Arc::make_mut(call);
            call.arg_attrs.fill(Attributes::default());
            (call.attrs, call.ret_attrs, call.tail, call.flags) = Default::default();
            callee.into_iter().for_each(|callee| call.callee = callee);
        }
        Op::GetElementPtr { flags, .. }
        | Op::Select { flags, .. }
        | Op::FNeg { flags, .. }
        | Op::FCmp { flags, .. } => *flags = Flags::NONE,
        Op::Binary { flags, .. } | Op::Cast { flags, .. } => *flags = Flags::NONE,
        _ => {}
    }
    op
}

pub(super) enum Step<'o> {
    Field(u64),
    Index(&'o Operand, u64),
}

/// A scalar `getelementptr` as steps of one index each, if those mean together exactly what it does.
pub(super) fn steps<'o>(layout: &DataLayout, op: &'o Op) -> Option<Vec<Step<'o>>> {
    let Op::GetElementPtr { flags, source, base, indices, inrange: None } = op else { return None };
    let sums_indices = flags.has(Flags::NUSW) && !flags.has(Flags::INBOUNDS) && indices.len() > 1;
    if sums_indices || !matches!(base.ty, Type::Ptr(_)) || !source.has_fixed_size() {
        return None;
    }
    let (mut ty, mut steps) = (source, Vec::new());
    for (position, index) in indices.iter().enumerate() {
        let Type::Int(..=64) = index.ty else { return None };
        match ty {
            _ if position == 0 => {}
            Type::Array(array) => ty = &array.element,
            Type::Struct(record) => {
                let field = index.as_u64()? as usize;
                ty = record.fields.get(field)?;
                // `inbounds` binds whenever an index is not zero, even if the offset is.
                let bytes = layout.field_offset(record, field);
                steps.push((bytes < 1 << 31 && (bytes > 0 || field == 0)).then_some(Step::Field(bytes))?);
                continue;
            }
            _ => return None,
        }
        if index.as_u64() != Some(0) {
            steps.push(Step::Index(index, Some(layout.alloc_size(ty)).filter(|stride| (1..1 << 31).contains(stride))?));
        }
    }
    Some(steps)
}

/// How far a `getelementptr` goes, if it goes forward by small constants.
pub(super) fn constant_offset(layout: &DataLayout, op: &Op) -> Option<u64> {
    let bytes = |step| match step {
        Step::Field(bytes) => Some(bytes),
        Step::Index(index, stride) => {
            let Type::Int(width) = index.ty else { return None };
            index.as_u64().filter(|&index| index < 1 << (width - 1).min(24)).map(|index| index * stride)
        }
    };
    steps(layout, op)?.into_iter().try_fold(0u64, |sum, step| sum.checked_add(bytes(step)?))
}

fn offsets(to: &mut Lowering, inst: &Inst) -> Result<bool> {
    let ty = to.terms.ty(&inst.ty);
    let Some(steps) = steps(&to.context.layout, &inst.op).filter(|_| to.terms.is_pointer(ty)) else { return Ok(false) };
    let mut pointer = to.operand(inst.op.operands()[0])?;
    for step in steps {
        let (index, stride) = match step {
            Step::Field(bytes) => (Arg::Term(to.terms.int(Terms::INDEX, bytes)), 1),
            Step::Index(index, stride) if index.ty == Type::Int(64) => (to.operand(index)?, stride),
            Step::Index(index, stride) => {
                let index = to.operand(index)?;
                (to.apply(Head::plain(Kind::Cast(CastOp::SExt), Terms::INDEX), &[index]), stride)
            }
        };
        pointer = to.apply(Head { kind: Kind::Offset(stride), flags: inst.op.flags(), ty }, &[pointer, index]);
    }
    to.define(inst, pointer);
    Ok(true)
}

/// A constant `getelementptr` or cast, as the term that the instruction would have.
pub(super) fn constant_address(to: &mut Lowering, op: &Op) -> Result<Option<Term>> {
    let (mut plain, mut inrange) = (op.clone(), None);
    match &mut plain {
        Op::Cast { op: cast @ (CastOp::IntToPtr | CastOp::PtrToInt), value, to: ty, flags } => {
            let (value, ty) = (to.constant(value)?, to.terms.ty(ty));
            let is_plain =
                [ty, to.terms.ty_of(value)].iter().all(|&ty| to.terms.width(ty).is_some()) && *flags == Flags::NONE;
            return Ok(is_plain.then(|| to.terms.make(Kind::Cast(*cast), ty, &[value])));
        }
        Op::GetElementPtr { inrange: own, .. } => inrange = own.take(),
        _ => {}
    }
    let Some(bytes) = constant_offset(&to.context.layout, &plain).filter(|&bytes| bytes < 1 << 62) else {
        return Ok(None);
    };
    let (base, bytes) = (to.constant(op.operands()[0])?, to.terms.int(Terms::INDEX, bytes));
    let head = Head { kind: Kind::Offset(1), flags: op.flags(), ty: to.terms.ty_of(base) };
    if !to.terms.is_pointer(head.ty) {
        return Ok(None);
    }
    let pointer = to.terms.apply(head, [base, bytes][..].into());
    let base = Operand::poison(Type::Ptr(0));
    let fence = Op::GetElementPtr { flags: Flags::NONE, source: Type::Void, base, indices: Vec::new(), inrange };
    let fence = inrange.map(|_| to.terms.template(fence));
    Ok(Some(fence.map_or(pointer, |kind| to.terms.make(kind, head.ty, &[pointer]))))
}

/// Whether `callee` is the intrinsic `name`, followed by its types.
pub(crate) fn is_intrinsic(callee: &str, name: &str) -> bool {
    let is_type =
        |word: &str| word.starts_with(['i', 'f', 'v', 'p', 'n', 'b']) && word.ends_with(|c: char| c.is_ascii_digit());
    let rest = callee.strip_prefix("llvm.").and_then(|rest| rest.strip_prefix(name));
    rest.is_some_and(|rest| {
        rest.is_empty() || rest.strip_prefix('.').is_some_and(|types| types.split('.').all(is_type))
    })
}

fn intrinsic(to: &mut Lowering, inst: &Inst, call: &Call) -> Result<bool> {
    let Some(name) =
        call.callee_name().filter(|name| name.starts_with("llvm.") && to.context.declaration(to.side, call).is_some())
    else {
        return Ok(false);
    };
    if ["llvm.dbg.value", "llvm.dbg.declare", "llvm.dbg.label", "llvm.dbg.assign"].contains(&name) {
        return Ok(true);
    }
    let is = |own: &str| is_intrinsic(name, own);
    let math = MATH.into_iter().find(|(name, _)| is(name)).map(|(_, math)| math);
    let overflow = WITH_OVERFLOW.into_iter().find(|(name, ..)| is(name));
    let chooses = CHOICES.into_iter().any(is);
    let is_known = math.is_some()
        || overflow.is_some()
        || chooses
        || FUNCTIONS.into_iter().any(is)
        || is("assume")
        || is("expect");
    let is_bare = call.bundles.is_empty()
        && call.convention.is_none()
        && call.tail != Some(tv_parser::ir::Tail::MustTail)
        && inst.metadata.iter().all(is_hint)
        && call.attrs.iter().all(|one| ["nounwind", "cold", "nosync", "nofree", "willreturn"].contains(&&*one.name));
    // The conditions on each argument and then on the result, if there are no other attributes.
    let own = call.args.iter().map(|arg| &arg.ty).zip(&call.arg_attrs).chain([(&inst.ty, &call.ret_attrs)]);
    let conditions = own.map(|(ty, attributes)| {
        let ty = to.terms.ty(ty);
        let (conditions, left) = Conditions::of(to.terms, ty, attributes);
        left.iter().all(|one| &*one.name == "immarg").then_some((ty, conditions))
    });
    let Some(conditions) = conditions.collect::<Option<Vec<_>>>().filter(|_| is_known && is_bare && !call.ty.varargs)
    else {
        return Ok(false);
    };
    let mut args = Operands::new();
    for (arg, (ty, conditions)) in call.args.iter().zip(&conditions) {
        let arg = to.operand(arg)?;
        args.push(to.restrict(arg, *ty, conditions, &Conditions::default()));
    }
    let (ty, result) = &conditions[args.len()];
    let is_scalar = conditions[..args.len()].iter().all(|&(ty, _)| to.terms.int_width(ty).is_some());
    let value = match (math, overflow) {
        _ if is("assume") => {
            to.push(Action::Demand(Need::True), &args);
            return Ok(true);
        }
        _ if is("expect") => args[0],
        (Some(math), _) if is_scalar => to.apply(Head::plain(Kind::Math(math), *ty), &args),
        (_, Some((_, op, flags))) if is_scalar => {
            to.apply(Head::plain(Kind::Math(Math::Overflows(op, flags)), *ty), &args)
        }
        _ => {
            let head = Head { kind: to.terms.template(blank(&inst.op)), flags: call.flags, ty: *ty };
            evaluate(to, head, &args, chooses || has_liberties(call.flags))
        }
    };
    let value = to.restrict(value, *ty, result, &Conditions::default());
    to.define(inst, value);
    Ok(true)
}
