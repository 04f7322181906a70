//! The same function with one type in the place of another, or with vectors in the place of all its scalars.

use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
use tv_parser::ir::{FloatType, Function, Inst, Op, Operand, Type, Value};

use crate::fuzz::constants::{converted, sign_extended};
use crate::fuzz::patterns::suffix;
use crate::fuzz::{Sample, chance, pick};
use crate::pair::definitions;

const WIDTHS: [u32; 14] = [1, 2, 4, 7, 8, 8, 16, 32, 32, 33, 48, 64, 64, 128];
const FORMATS: [FloatType; 3] = [FloatType::Half, FloatType::Float, FloatType::Double];

enum Retyping {
    /// Each scalar type on the left becomes the one on the right.
    Scalars(Vec<(Type, Type)>),
    Lanes(u32),
}

/// `None` if the result is ill-formed, as when a cast no longer widens.
pub(super) fn retyped(sample: &Sample, rng: &mut Rng) -> Option<Sample> {
    let types = scalars(sample.subject());
    let retyping = match (!types.is_empty()).then(|| pick(rng, &types))? {
        _ if chance(rng, 25) => Retyping::Lanes(pick(rng, &[2, 2, 4])),
        old @ Type::Float(_) => Retyping::Scalars(vec![(old.clone(), Type::Float(pick(rng, &FORMATS)))]),
        &Type::Int(old) if types.len() > 1 && rng.bool() => Retyping::scaled(&types, old, pick(rng, &WIDTHS)),
        old => Retyping::Scalars(vec![(old.clone(), Type::Int(pick(rng, &WIDTHS)))]),
    };
    retyping.sample(sample)
}

/// With each integer or float changed alone, with all integers scaled together, and with vectors.
pub(super) fn at_edge_types(sample: &Sample) -> Vec<Sample> {
    let types = scalars(sample.subject());
    let alone = types.iter().flat_map(|&old| {
        let new = if let Type::Float(_) = old { FORMATS.map(Type::Float) } else { [1, 2, 33].map(Type::Int) };
        new.into_iter().filter(move |new| new != old).map(|new| Retyping::Scalars(vec![(old.clone(), new)]))
    });
    let widest = types.iter().filter_map(|ty| if let Type::Int(bits) = ty { Some(*bits) } else { None }).max();
    let scaled = widest.into_iter().cartesian_product([8, 64, 128]).filter(|(old, new)| old != new);
    let scaled = scaled.map(|(old, new)| Retyping::scaled(&types, old, new));
    alone.chain(scaled).chain([Retyping::Lanes(2)]).filter_map(|retyping| retyping.sample(sample)).collect()
}

/// The types of numbers that the function has, other than `i1`.
fn scalars(function: &Function) -> Vec<&Type> {
    let types = function.insts().flat_map(|inst| inst.op.operands().into_iter().map(|it| &it.ty).chain([&inst.ty]));
    types.map(Type::scalar).filter(|ty| matches!(ty, Type::Int(2..) | Type::Float(_))).unique().collect()
}

impl Retyping {
    /// The integers among `types` keep their proportions, and `old` bits become `new`.
    fn scaled(types: &[&Type], old: u32, new: u32) -> Retyping {
        let scaled = |ty: &&Type| match ty {
            Type::Int(bits) => Some((Type::Int(*bits), Type::Int((bits.saturating_mul(new) / old).clamp(1, 128)))),
            _ => None,
        };
        Retyping::Scalars(types.iter().filter_map(scaled).collect())
    }

    fn sample(&self, sample: &Sample) -> Option<Sample> {
        let name = &definitions(sample).exactly_one().ok()?.name;
        // Intrinsics lose their declarations. The parser makes them anew from the calls, and mends their names.
        let mut module = (**sample).clone();
        let kept = sample.functions.iter().filter(|function| !function.name.starts_with("llvm."));
        module.functions = kept.map(|function| self.function(function).map(Arc::new)).collect::<Option<_>>()?;
        Sample::parse(&module.to_string(), name).ok()
    }

    fn ty(&self, ty: &Type) -> Type {
        match (self, ty) {
            (_, Type::Struct(record)) if record.name.is_none() && !record.packed => {
                Type::structure(record.fields.iter().map(|field| self.ty(field)).collect())
            }
            (Retyping::Lanes(lanes), Type::Int(_) | Type::Float(_)) => Type::vector(ty.clone(), *lanes),
            (Retyping::Lanes(_), _) => ty.clone(),
            (Retyping::Scalars(pairs), _) => pairs
                .iter()
                .find(|(old, _)| old == ty.scalar())
                .map_or(ty.clone(), |(_, new)| ty.with_scalar(new.clone())),
        }
    }

    fn operand(&self, old: &Operand) -> Option<Operand> {
        let ty = self.ty(&old.ty);
        let value = match (&old.value, &old.ty, &ty) {
            _ if ty == old.ty => old.value.clone(),
            (Value::Local(_) | Value::Zero | Value::Undef | Value::Poison, ..) => old.value.clone(),
            (_, Type::Int(_) | Type::Float(_), Type::Vector(vector)) => {
                Value::Aggregate(vec![old.clone(); vector.len as usize].into())
            }
            (&Value::Bits(bits), &Type::Int(from), &Type::Int(to)) => {
                Operand::int(ty.clone(), followed(sign_extended(bits as i64, from), from, to.min(64))).value
            }
            (&Value::Bits(bits), &Type::Float(from), &Type::Float(to)) => Value::Bits(converted(bits, from, to)?),
            (Value::Splat(lane), ..) => Value::Splat(self.operand(lane)?.into()),
            (Value::Aggregate(lanes), ..) => {
                Value::Aggregate(lanes.iter().map(|lane| self.operand(lane)).collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Some(Operand { ty, value })
    }

    /// An unknown callee gets a new name with its new signature, so that each name keeps one meaning.
    fn callee<'a>(&self, name: &str, types: impl Iterator<Item = &'a Type>) -> String {
        let changed = types.filter(|ty| self.ty(ty) != **ty).map(|ty| format!(".{}", suffix(&self.ty(ty))));
        if name.starts_with("llvm.") { name.into() } else { name.to_string() + &changed.take(1).join("") }
    }

    fn inst(&self, old: &Inst) -> Option<Inst> {
        let mut inst = Inst { ty: self.ty(&old.ty), ..old.clone() };
        inst.metadata.retain(|attachment| &*attachment.kind != "range" || inst.ty == old.ty);
        let has_immediate = |name: &str| {
            ["llvm.abs.", "llvm.ctlz.", "llvm.cttz.", "llvm.is.fpclass."].iter().any(|it| name.starts_with(it))
        };
        let fixed = match &old.op {
            Op::ExtractElement { .. } => Some(1),
            Op::InsertElement { .. } | Op::ShuffleVector { .. } => Some(2),
            op => op.call().and_then(|call| call.callee_name()).is_some_and(has_immediate).then_some(1),
        };
        for (index, operand) in inst.op.operands_mut().into_iter().enumerate() {
            if fixed != Some(index) || operand.as_local().is_some() {
                *operand = self.operand(operand)?;
            }
        }
        let is_whole = matches!(inst.op.operands().first().map_or(&inst.ty, |it| &it.ty), Type::Int(8 | 16 | 32 | 64));
        match &mut inst.op {
            Op::Cast { to: ty, .. } | Op::Alloca { ty, .. } => *ty = self.ty(ty),
            Op::Call(call) => {
                let name = self.callee(call.callee_name()?, call.ty.params.iter().chain([&call.ty.ret]));
                // An intrinsic that is not overloaded has no types in its name.
                if name.starts_with("llvm.") && !name.ends_with(|c: char| c.is_ascii_digit()) && inst.ty != old.ty {
                    return None;
                }
                let call = Arc::make_mut(call);
                call.callee.value = Value::Global(name.into());
                let signature = Arc::make_mut(&mut call.ty);
                signature.ret = self.ty(&signature.ret);
                signature.params.iter_mut().zip(&call.args).for_each(|(ty, arg)| *ty = arg.ty.clone());
                call.arg_attrs.iter_mut().chain([&mut call.ret_attrs]).for_each(|it| *it = it.without("range"));
            }
            op if op.access().is_some_and(|access| access.atomic.is_some()) && !is_whole => return None,
            _ => {}
        }
        Some(inst)
    }

    fn function(&self, old: &Function) -> Option<Function> {
        let mut function = old.clone();
        function.ret = self.ty(&old.ret);
        if old.is_declaration() {
            function.name = self.callee(&old.name, old.params.iter().map(|param| &param.ty).chain([&old.ret])).into();
        }
        function.ret_attrs = old.ret_attrs.without("range");
        for param in &mut function.params {
            (param.ty, param.attrs) = (self.ty(&param.ty), param.attrs.without("range"));
        }
        for inst in function.blocks.iter_mut().flat_map(|block| block.insts.iter_mut()) {
            *inst = self.inst(inst)?.into();
        }
        Some(function)
    }
}

/// A number that is next to the width or to a signed limit stays so. Any other keeps its value.
fn followed(number: i64, from: u32, to: u32) -> i64 {
    let landmarks = |bits: u32| {
        let least = -1i64 << (bits - 1);
        [least, least + 1, !least, i64::from(bits) - 1, bits.into()]
    };
    let landmark = landmarks(from).into_iter().position(|landmark| landmark == number && number.unsigned_abs() > 2);
    landmark.map_or(number, |index| landmarks(to)[index])
}
