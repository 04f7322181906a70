//! The same fold at another width.
//!
//! A fold's *width* is that of its first integer parameter other than `i1`. Its other widths keep their ratio to that
//! one if they are multiples or fractions of it, and otherwise their distance. A constant follows a width if it is next
//! to that width's signed or unsigned limit, or if it counts bits and is the width or one less.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use num_bigint::BigInt;
use tv_parser::ir::{AttributeArg, Attributes, BinaryOp, Function, Inst, Module, Op, Operand, Type, Value};

use crate::pair::{Pair, Subject};

/// Why a fold has no variant, in words.
pub(crate) type Missing = String;

pub(crate) struct Fold {
    pair: Pair,
    pub width: u32,
    /// Every width in the pair but 1.
    widths: BTreeSet<u32>,
    /// The pair computes with numbers of bits, so any constant may be one.
    counts_bits: bool,
}

impl Fold {
    pub fn of(pair: &Pair) -> Result<Fold, Missing> {
        if pair.src.is_machine_ir() || pair.lacking().is_some() {
            return Err("it is no pair of functions in LLVM IR".into());
        }
        let pair = Pair { src: pair.src.extracted(), tgt: pair.tgt.extracted() };
        let functions = || [&pair.src, &pair.tgt].into_iter().flat_map(|side| &side.module.functions);
        let insts = || functions().flat_map(|function| function.insts());
        let depends_on_sizes = |inst: &&Arc<Inst>| {
            inst.op.access().is_some() || matches!(inst.op, Op::Alloca { .. } | Op::GetElementPtr { .. } | Op::Other(_))
        };
        if let Some(inst) = insts().find(depends_on_sizes) {
            return Err(format!("its `{}` depends on the sizes of types", inst.op.opcode()));
        }
        let types = pair.src.function.params.iter().map(|param| &param.ty);
        let types = types.chain(
            insts().flat_map(|inst| inst.op.operands().into_iter().map(|operand| &operand.ty).chain([&inst.ty])),
        );
        let widths = types
            .filter_map(|ty| if let Type::Int(width @ 2..) = ty.scalar() { Some(*width) } else { None })
            .collect_vec();
        let width = *widths.first().ok_or("it has no integer wider than i1")?;
        let counts_bits = insts().any(|inst| {
            let is_count =
                ["llvm.ctlz.", "llvm.cttz.", "llvm.ctpop."].iter().any(|prefix| callee(inst).starts_with(prefix));
            is_count || shift_amount(inst).is_some_and(|index| inst.op.operands()[index].as_local().is_some())
        });
        Ok(Fold { pair, width, widths: widths.into_iter().collect(), counts_bits })
    }

    /// The pair at `width`, parsed from text of its own.
    pub fn at(&self, width: u32) -> Result<Pair, Missing> {
        let scale = Scale { fold: self, width };
        let side = |subject: &Subject, stem: &str| {
            let text = scale.module(&subject.module)?.to_string();
            Subject::parse(&format!("{stem}.i{width}.ll"), &text, subject.name())
                .map_err(|error| error.message().to_owned())
        };
        Ok(Pair { src: side(&self.pair.src, "src")?, tgt: side(&self.pair.tgt, "tgt")? })
    }
}

/// `i1-i4, i8`.
pub(crate) fn listed(widths: impl IntoIterator<Item = u32>) -> String {
    let runs = widths
        .into_iter()
        .map(|width| (width, width))
        .coalesce(|a, b| if a.1 + 1 == b.0 { Ok((a.0, b.1)) } else { Err((a, b)) });
    runs.map(|(first, last)| if first == last { format!("i{first}") } else { format!("i{first}-i{last}") }).join(", ")
}

fn callee(inst: &Inst) -> &str {
    inst.op.call().and_then(|call| call.callee_name()).unwrap_or_default()
}

/// Which operand is the amount, if the instruction shifts.
fn shift_amount(inst: &Inst) -> Option<usize> {
    match inst.op {
        Op::Binary { op: BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, .. } => Some(1),
        _ if callee(inst).starts_with("llvm.fsh") => Some(2),
        _ => callee(inst).contains("shl.sat.").then_some(1),
    }
}

/// Which operand has a type that is no part of the fold, if one has.
fn fixed_operand(inst: &Inst) -> Option<usize> {
    let index = match inst.op {
        Op::ExtractElement { .. } => 1,
        Op::InsertElement { .. } | Op::ShuffleVector { .. } => 2,
        _ => callee(inst).starts_with("llvm.is.fpclass.").then_some(1)?,
    };
    inst.op.operands()[index].as_local().is_none().then_some(index)
}

struct Scale<'a> {
    fold: &'a Fold,
    width: u32,
}

impl Scale<'_> {
    fn width(&self, old: u32) -> u32 {
        let (from, to) = (self.fold.width, self.width);
        match old {
            1 => 1,
            _ if old.is_multiple_of(from) => to.saturating_mul(old / from),
            _ if from.is_multiple_of(old) => (to / (from / old)).max(1),
            _ => (to + old).saturating_sub(from).max(1),
        }
    }

    fn ty(&self, ty: &Type) -> Type {
        match ty {
            Type::Int(width) => Type::Int(self.width(*width)),
            Type::Vector(_) => ty.with_scalar(self.ty(ty.scalar())),
            Type::Array(array) => Type::array(self.ty(&array.element), array.len),
            Type::Struct(record) if record.name.is_none() => {
                Type::structure(record.fields.iter().map(|field| self.ty(field)).collect())
            }
            _ => ty.clone(),
        }
    }

    /// The counterpart of `bits`, a constant of `width` bits.
    fn number(&self, bits: BigInt, width: u32, may_count: bool) -> Result<BigInt, Missing> {
        let power = |exponent: u32| BigInt::from(1) << exponent;
        let signed = if bits.bit(u64::from(width) - 1) { bits - power(width) } else { bits };
        let mut followers = Vec::new();
        for (old, new) in self.fold.widths.iter().rev().map(|&old| (old, self.width(old))) {
            followers.extend(
                [0, 1]
                    .into_iter()
                    .filter(|_| may_count)
                    .map(|less| (BigInt::from(old - less), BigInt::from(new - less))),
            );
            let limits = [
                (-power(old - 1), -power(new - 1)),
                (power(old - 1), power(new - 1)),
                (power(old), power(new)),
                (-power(old), -power(new)),
            ];
            let near = limits.into_iter().filter(|_| old <= width).cartesian_product([0, -1, 1, -2]);
            // Small numbers stand for themselves, even in a type where they are next to a limit.
            followers.extend(
                near.map(|((from, to), step)| (from + step, to + step))
                    .filter(|(from, _): &(BigInt, _)| from.bits() > 2),
            );
        }
        let number = followers.into_iter().find(|(from, _)| *from == signed).map_or(signed.clone(), |(_, to)| to);
        let new = self.width(width);
        match -power(new - 1) <= number && number < power(new) {
            true => Ok(number),
            false => Err(format!("the constant {signed} does not fit")),
        }
    }

    fn operand(&self, operand: &Operand, may_count: bool) -> Result<Operand, Missing> {
        let number =
            |bits, width| Ok::<_, Missing>(Value::wrapped(self.width(width), &self.number(bits, width, may_count)?));
        let value = match (&operand.value, &operand.ty) {
            (Value::Bits(bits), &Type::Int(width @ 2..)) => number((*bits).into(), width)?,
            (Value::WideBits(bits), &Type::Int(width)) => number((**bits).clone().into(), width)?,
            (Value::Splat(element), _) => Value::Splat(self.operand(element, may_count)?.into()),
            (Value::Aggregate(elements), _) => {
                Value::Aggregate(elements.iter().map(|one| self.operand(one, may_count)).collect::<Result<_, _>>()?)
            }
            (Value::Expr(_) | Value::Bytes(_), _) => return Err("it has a constant that cannot be scaled".into()),
            (other, _) => other.clone(),
        };
        Ok(Operand { ty: self.ty(&operand.ty), value })
    }

    fn attributes(&self, attributes: &Attributes) -> Result<Attributes, Missing> {
        let Some(AttributeArg::Range { width, low, high }) = attributes.get("range") else {
            return Ok(attributes.clone());
        };
        let bound = |bits: BigInt, step: i32| {
            let last = (bits - step) & ((BigInt::from(1) << width) - 1);
            let scaled = self.number(last, *width, self.fold.counts_bits)? + step;
            Ok::<_, Missing>((scaled & ((BigInt::from(1) << self.width(*width)) - 1u8)).into_parts().1)
        };
        let (low, high) = (bound(low.clone().into(), 0)?, bound(high.clone().into(), 1)?);
        let rest = attributes.without("range");
        Ok(if low == high {
            rest
        } else {
            rest.with("range", AttributeArg::Range { width: self.width(*width), low, high })
        })
    }

    fn inst(&self, old: &Inst) -> Result<Inst, Missing> {
        let mut inst = Inst { ty: self.ty(&old.ty), ..old.clone() };
        for (index, operand) in
            inst.op.operands_mut().into_iter().enumerate().filter(|(index, _)| fixed_operand(old) != Some(*index))
        {
            *operand = self.operand(operand, self.fold.counts_bits || shift_amount(old) == Some(index))?;
        }
        match &mut inst.op {
            Op::Cast { to, .. } => *to = self.ty(to),
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => {
                let call = Arc::make_mut(call);
                let signature = Arc::make_mut(&mut call.ty);
                signature.ret = self.ty(&signature.ret);
                signature.params.iter_mut().zip(&call.args).for_each(|(ty, arg)| *ty = arg.ty.clone());
                call.ret_attrs = self.attributes(&call.ret_attrs)?;
                call.arg_attrs = call.arg_attrs.iter().map(|attrs| self.attributes(attrs)).try_collect()?;
            }
            _ => {}
        }
        Ok(inst)
    }

    /// Intrinsics keep their old names and lose their declarations. The parser makes both anew from the calls.
    fn module(&self, old: &Module) -> Result<Module, Missing> {
        let mut module = old.clone();
        module.functions = Default::default();
        for function in old.functions.iter().filter(|function| !function.name.starts_with("llvm.")) {
            let mut function = Function::clone(function);
            (function.ret, function.ret_attrs) = (self.ty(&function.ret), self.attributes(&function.ret_attrs)?);
            for param in &mut function.params {
                (param.ty, param.attrs) = (self.ty(&param.ty), self.attributes(&param.attrs)?);
            }
            for inst in function.blocks.iter_mut().flat_map(|block| block.insts.iter_mut()) {
                *inst = self.inst(inst)?.into();
            }
            module.functions.push_back(function.into());
        }
        Ok(module)
    }
}
