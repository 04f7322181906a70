//! The role of each instruction. What has no other is an event, which both sides must make alike.

use num_traits::ToPrimitive;
use tv_parser::DataLayout;
use tv_parser::ir::{
    AttributeArg, Attributes, BinaryOp, Call, CastOp, Flags, Inst, IntPredicate, Metadata, Module, Op, Tail, Type,
    Value,
};

use crate::context::Context;
use crate::metadata::is_hint;
use crate::program::is_intrinsic;
use crate::tag::{Tag, Tags};
use crate::{Gap, Result, Side};

/// The widest integer that has a meaning beyond its identity.
const WIDEST: u32 = 72;

/// An operation on single lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Binary(BinaryOp, Flags),
    Compare(IntPredicate, Flags),
    Cast(CastOp, Flags),
    Math(Math),
    Select,
    /// A `getelementptr` with one index, and this stride.
    Offset(u64, Flags),
    /// Whether the operation with these flags is poison although its operands are not.
    Overflows(BinaryOp, Flags),
    /// The operand if it is in this wrapping, half-open range; else poison.
    Within(u64, u64),
    /// The operands side by side, the lowest first.
    Concat,
    /// The bits from this one up.
    Slice(u32),
    /// Whether the first operand and this number add up to less than the second.
    IsActive(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Math {
    UMin,
    UMax,
    SMin,
    SMax,
    Abs,
    UAddSat,
    USubSat,
    SAddSat,
    SSubSat,
    Ctpop,
    Ctlz,
    Cttz,
    Fshl,
    Fshr,
    Bswap,
    BitReverse,
}

/// How an instruction without effects makes its lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Recipe {
    Lanewise(Operation),
    /// A floating-point operation on each lane, which may give another result each time.
    Float(&'static str, Flags),
    /// Such an operation on the first operand and each lane of the second in turn.
    FloatFold(&'static str, Flags),
    Freeze,
    Reduce(Operation),
    WithOverflow(BinaryOp, Flags),
    /// The instruction itself says how: it computes an address, or only moves lanes or bits.
    Plain,
    Reverse,
    Splice,
    Interleave,
    Deinterleave,
    Steps,
    Scale,
    LaneMask,
}

/// What is promised of one value.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Conditions {
    pub range: Option<(u64, u64)>,
    pub is_defined: bool,
}

/// A plain or masked load or store. The numbers are those of operands.
#[derive(Clone)]
pub(crate) struct Transfer {
    /// One pointer, or one for each lane.
    pub pointer: usize,
    pub value: Option<usize>,
    /// In a load, the next operand gives the lanes that are off.
    pub mask: Option<usize>,
    pub ty: Type,
    /// Of one lane.
    pub size: u64,
    pub align: u64,
    pub tag: Tag,
    pub result: Conditions,
}

pub(crate) enum Role {
    Nothing,
    Phi,
    Pure(Recipe, Conditions),
    Transfer(Transfer),
    Assume,
    /// A branch, or `unreachable`.
    Control,
    Event,
}

const MATH: [(&str, Math); 16] = [
    ("umin", Math::UMin),
    ("umax", Math::UMax),
    ("smin", Math::SMin),
    ("smax", Math::SMax),
    ("abs", Math::Abs),
    ("uadd.sat", Math::UAddSat),
    ("usub.sat", Math::USubSat),
    ("sadd.sat", Math::SAddSat),
    ("ssub.sat", Math::SSubSat),
    ("ctpop", Math::Ctpop),
    ("ctlz", Math::Ctlz),
    ("cttz", Math::Cttz),
    ("fshl", Math::Fshl),
    ("fshr", Math::Fshr),
    ("bswap", Math::Bswap),
    ("bitreverse", Math::BitReverse),
];

const ASSOCIATIVE: [BinaryOp; 5] = [BinaryOp::Add, BinaryOp::Mul, BinaryOp::And, BinaryOp::Or, BinaryOp::Xor];

/// Intrinsics that are never undefined, and are poison if an operand is.
const FLOAT: [&str; 18] = [
    "fabs",
    "copysign",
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
    "fptosi.sat",
    "fptoui.sat",
];

const OTHERS: [(&str, Recipe); 17] = [
    ("uadd.with.overflow", Recipe::WithOverflow(BinaryOp::Add, Flags::NUW)),
    ("sadd.with.overflow", Recipe::WithOverflow(BinaryOp::Add, Flags::NSW)),
    ("usub.with.overflow", Recipe::WithOverflow(BinaryOp::Sub, Flags::NUW)),
    ("ssub.with.overflow", Recipe::WithOverflow(BinaryOp::Sub, Flags::NSW)),
    ("umul.with.overflow", Recipe::WithOverflow(BinaryOp::Mul, Flags::NUW)),
    ("smul.with.overflow", Recipe::WithOverflow(BinaryOp::Mul, Flags::NSW)),
    ("vector.reverse", Recipe::Reverse),
    ("vector.splice.right", Recipe::Splice),
    ("vector.interleave2", Recipe::Interleave),
    ("vector.interleave3", Recipe::Interleave),
    ("vector.interleave4", Recipe::Interleave),
    ("vector.deinterleave2", Recipe::Deinterleave),
    ("vector.deinterleave3", Recipe::Deinterleave),
    ("vector.deinterleave4", Recipe::Deinterleave),
    ("stepvector", Recipe::Steps),
    ("vscale", Recipe::Scale),
    ("get.active.lane.mask", Recipe::LaneMask),
];

/// The starts of the names of intrinsics that may be events. Any other might involve further threads or the frame.
const SOLITARY: [&str; 19] = [
    "mem",
    "lifetime.",
    "invariant.",
    "masked.",
    "va_",
    "trap",
    "ubsantrap",
    "assume",
    "objectsize",
    "is.",
    "eh.",
    "experimental.noalias.",
    "prefetch",
    "threadlocal.",
    "vector.",
    "pow",
    "exp",
    "log",
    "ptrmask",
];

impl Conditions {
    /// The conditions among `attributes`, and whether there is nothing else.
    pub fn of(ty: &Type, attributes: &Attributes) -> (Conditions, bool) {
        let (mut conditions, mut is_all) = (Conditions::default(), true);
        for attribute in attributes.iter() {
            match (&*attribute.name, &attribute.arg, ty.scalar()) {
                ("noundef", AttributeArg::None, _) => conditions.is_defined = true,
                ("nonnull", AttributeArg::None, Type::Ptr(0)) => conditions.range = Some((1, 0)),
                ("range", AttributeArg::Range { low, high, .. }, Type::Int(..=64)) if low != high => {
                    conditions.range = low.to_u64().zip(high.to_u64());
                }
                _ => is_all = false,
            }
        }
        (conditions, is_all)
    }
}

pub(super) fn of(context: &mut Context, side: Side, inst: &Inst, has_frame: bool) -> Result<Role> {
    let is_bare = inst.metadata.iter().all(is_hint);
    let role = match &inst.op {
        Op::Phi { flags: Flags::NONE, .. } if is_bare => Some(Role::Phi),
        Op::Br(_) | Op::CondBr { .. } | Op::Unreachable => Some(Role::Control),
        Op::Switch { value, .. } if is_number(&value.ty) => Some(Role::Control),
        Op::Ret(_) | Op::Resume(_) => None,
        Op::Load { access, .. } | Op::Store { access, .. } if access.volatile || access.atomic.is_some() => None,
        Op::Load { access, .. } => {
            let align = access.align.unwrap_or_else(|| context.layout.abi_align(&inst.ty));
            transfer(context, side, inst, (0, None, None), Some(align))?
        }
        Op::Store { access, value, .. } => {
            let align = access.align.unwrap_or_else(|| context.layout.abi_align(&value.ty));
            transfer(context, side, inst, (1, Some(0), None), Some(align))?
        }
        Op::Call(call) => intrinsic(context, side, inst, call, has_frame)?,
        Op::Invoke { .. } => None,
        op if op.is_terminator() || op.is_phi() || matches!(op, Op::Other(_)) => {
            return Err(Gap::Construct("an odd phi, terminator or instruction"));
        }
        op => {
            recipe(&context.layout, op, &inst.ty).filter(|_| is_bare).map(|one| Role::Pure(one, Conditions::default()))
        }
    };
    if let Some(call) = inst.op.call().filter(|_| role.is_none()) {
        let name = call.callee_name().unwrap_or_default();
        let is_odd =
            |name: &str| name.matches('.').count() > 1 && !SOLITARY.iter().any(|start| name.starts_with(start));
        let has = |name| call.attrs.has(name) || context.declaration(side, call).is_some_and(|one| one.attrs.has(name));
        if ["convergent", "noduplicate", "nomerge", "returns_twice"].into_iter().any(has)
            || matches!(call.callee.value, Value::Asm(_))
            || name.contains("setjmp")
            || name.strip_prefix("llvm.").is_some_and(|name| {
                is_odd(name)
                    || !SOLITARY
                        .iter()
                        .chain(&["sin", "cos", "ucmp", "scmp", "stack"])
                        .any(|start| name.starts_with(start))
            })
        {
            return Err(Gap::Construct("a call that depends on how control reaches it"));
        }
    }
    Ok(role.unwrap_or(Role::Event))
}

fn is_number(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Int(..=WIDEST) | Type::Ptr(0))
}

/// The recipe of an instruction or a constant expression that is no call.
pub(crate) fn recipe(layout: &DataLayout, op: &Op, ty: &Type) -> Option<Recipe> {
    let (flags, operands) = (op.flags(), op.operands());
    let on_numbers = is_number(ty) && operands.iter().all(|one| is_number(&one.ty));
    let is_sliceable = |ty: &Type| match ty.scalar() {
        Type::Float(float) => float.bits() <= 64,
        scalar => matches!(scalar, Type::Int(..=WIDEST)),
    };
    Some(match op {
        Op::Binary { op, .. } if op.is_float() => Recipe::Float(op.keyword(), flags),
        Op::FNeg { .. } => Recipe::Float("fneg", flags),
        Op::FCmp { predicate, .. } => Recipe::Float(predicate.keyword(), flags),
        Op::Binary { op, .. } if on_numbers => Recipe::Lanewise(Operation::Binary(*op, flags)),
        Op::ICmp { predicate, .. } if on_numbers => Recipe::Lanewise(Operation::Compare(*predicate, flags)),
        Op::Cast { op, value, .. } => match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::PtrToAddr if on_numbers => {
                Recipe::Lanewise(Operation::Cast(*op, flags))
            }
            CastOp::FpTrunc | CastOp::FpExt | CastOp::FpToUi | CastOp::FpToSi | CastOp::UiToFp | CastOp::SiToFp => {
                Recipe::Float(op.keyword(), flags)
            }
            CastOp::BitCast if is_sliceable(ty) && is_sliceable(&value.ty) && !layout.big_endian() => {
                let [from, to] = [&value.ty, ty].map(|ty| layout.bit_size(ty.scalar()));
                (from.max(to) % from.min(to) == 0).then_some(Recipe::Plain)?
            }
            _ => return None,
        },
        Op::Select { flags: Flags::NONE, .. } => Recipe::Lanewise(Operation::Select),
        Op::Freeze(value) if !matches!(value.ty, Type::Struct(_) | Type::Array(_)) => Recipe::Freeze,
        Op::ExtractElement { index, .. } | Op::InsertElement { index, .. } if is_number(&index.ty) => Recipe::Plain,
        Op::ShuffleVector { .. } | Op::ExtractValue { .. } | Op::InsertValue { .. } => Recipe::Plain,
        Op::GetElementPtr { indices, inrange: None, .. } if on_numbers => {
            let sums_indices = flags.has(Flags::NUSW) && !flags.has(Flags::INBOUNDS) && indices.len() > 1;
            let is_wide = indices.iter().any(|one| !matches!(one.ty.scalar(), Type::Int(..=64)));
            (!sums_indices && !is_wide).then_some(Recipe::Plain)?
        }
        _ => return None,
    })
}

/// `operands` are the numbers of the pointer, the value and the mask.
fn transfer(
    context: &mut Context,
    side: Side,
    inst: &Inst,
    (pointer, value, mask): (usize, Option<usize>, Option<usize>),
    align: Option<u64>,
) -> Result<Option<Role>> {
    let operands = inst.op.operands();
    let ty = value.map_or(&inst.ty, |value| &operands[value].ty).clone();
    let others = inst.metadata.iter().filter(|one| !is_hint(one) && !Tags::KINDS.contains(&&*one.kind));
    let mut result = Conditions::default();
    // An access group means something only to a loop with parallel accesses, which the target may not have.
    for attachment in others.filter(|one| &*one.kind != "llvm.access.group") {
        match (&*attachment.kind, numbers(context.units[side].module, &attachment.node).as_deref(), ty.scalar()) {
            _ if value.is_some() || mask.is_some() => return Ok(None),
            ("noundef", ..) => result.is_defined = true,
            ("nonnull", _, Type::Ptr(0)) => result.range = Some((1, 0)),
            ("range", Some(&[low, high]), Type::Int(..=64)) if low != high => result.range = Some((low, high)),
            _ => return Ok(None),
        }
    }
    let is_plain = matches!(ty.scalar(), Type::Int(_) | Type::Float(_) | Type::Ptr(0))
        && *operands[pointer].ty.scalar() == Type::Ptr(0)
        && context.layout.bit_size(ty.scalar()) == 8 * context.layout.store_size(ty.scalar());
    let Some(align) = align.filter(|_| is_plain) else { return Ok(None) };
    let (size, tag) =
        (context.layout.store_size(ty.scalar()), context.tags.of(&mut context.nodes, side, &inst.metadata)?);
    Ok(Some(Role::Transfer(Transfer { pointer, value, mask, ty, size, align, tag, result })))
}

fn numbers(module: &Module, node: &Metadata) -> Option<Vec<u64>> {
    let number = |item: &Metadata| if let Metadata::Value(operand) = item { operand.as_u64() } else { None };
    module.tuple(node)?.iter().map(number).collect()
}

fn intrinsic(context: &mut Context, side: Side, inst: &Inst, call: &Call, has_frame: bool) -> Result<Option<Role>> {
    let name = call.callee_name().filter(|_| context.declaration(side, call).is_some()).unwrap_or_default();
    if ["llvm.dbg.value", "llvm.dbg.declare", "llvm.dbg.label", "llvm.dbg.assign"].contains(&name) {
        return Ok(Some(Role::Nothing));
    }
    let is = |own: &str| is_intrinsic(name, own);
    let (result, is_understood) = Conditions::of(&inst.ty, &call.ret_attrs);
    let is_bare = is_understood
        && call.bundles.is_empty()
        && call.convention.is_none()
        && call.tail != Some(Tail::MustTail)
        && call.attrs.iter().all(|one| ["nounwind", "cold", "nosync", "nofree", "willreturn"].contains(&&*one.name));
    let has_only = |pointer: Option<usize>| {
        let is_known = |index, name: &str| name == "immarg" || name == "align" && Some(index) == pointer;
        call.arg_attrs.iter().enumerate().all(|(index, all)| all.iter().all(|one| is_known(index, &one.name)))
    };
    let masked = match call.args.len() {
        3 if is("masked.load") || is("masked.gather") => Some((0, None, Some(1))),
        3 if is("masked.store") || is("masked.scatter") => Some((1, Some(0), Some(2))),
        _ => None,
    };
    if !is_bare || !has_only(masked.map(|operands| operands.0)) {
        return Ok(None);
    }
    if let Some(operands) = masked {
        let is_plain = result == Conditions::default()
            && call.flags == Flags::NONE
            && !(has_frame && call.tail == Some(Tail::Tail));
        return transfer(
            context,
            side,
            inst,
            operands,
            is_plain.then(|| call.arg_attrs[operands.0].int("align").unwrap_or(1)),
        );
    }
    if !inst.metadata.iter().all(is_hint) {
        return Ok(None);
    }
    let on_numbers = call.args.iter().all(|one| is_number(&one.ty));
    let math = MATH.iter().map(|&(name, math)| (name, Operation::Math(math)));
    let binary = ASSOCIATIVE.iter().map(|&op| (op.keyword(), Operation::Binary(op, Flags::NONE)));
    let is_reduction = |name: &str| is(&format!("vector.reduce.{name}"));
    let recipe = if let Some((_, operation)) = math.clone().find(|one| is(one.0)) {
        on_numbers.then_some(Recipe::Lanewise(operation))
    } else if let Some((_, operation)) = math.take(4).chain(binary).find(|one| is_reduction(one.0)) {
        on_numbers.then_some(Recipe::Reduce(operation))
    } else if let Some(name) = FLOAT.into_iter().find(|name| is(name)) {
        Some(Recipe::Float(name, call.flags))
    } else if let Some(name) = ["fadd", "fmul"].into_iter().find(|name| is_reduction(name)) {
        (call.flags == Flags::NONE).then_some(Recipe::FloatFold(name, call.flags))
    } else if is("assume") {
        return Ok(Some(Role::Assume));
    } else {
        let found = OTHERS.into_iter().find(|one| is(one.0) && call.flags == Flags::NONE).map(|one| one.1);
        found.filter(|recipe| on_numbers || !matches!(recipe, Recipe::WithOverflow(..) | Recipe::LaneMask))
    };
    Ok(recipe.map(|recipe| Role::Pure(recipe, result)))
}
