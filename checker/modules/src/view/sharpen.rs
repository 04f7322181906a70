//! Writes what the analysis of values finds into a function, so that the proof need not find it again.
//!
//! The source gets constants, loses branches that are never taken, and has unsigned operations where signs are known.
//! Both sides get every flag that makes no poison.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_engine::Side;
use tv_parser::Position;
use tv_parser::ir::{BinaryOp, Call, CastOp, Flags, Function, Inst, Op, Operand, Type, Value};

use crate::facts::summaries::Summaries;
use crate::facts::values::{Fact, Shape, Surroundings, Values};
use crate::plan::{Plan, SRC};
use crate::rewrite::edit::{drop_branches, substitute};

/// The source's summaries, for a function of either side.
struct Borrowed<'a> {
    summaries: &'a Summaries,
    plan: &'a Plan,
    function: &'a Function,
}

impl Surroundings for Borrowed<'_> {
    fn param(&self, index: usize) -> Fact {
        self.summaries.within(&self.plan.sides[SRC], self.function).param(index)
    }

    fn result(&self, call: &Call) -> Fact {
        self.summaries.within(&self.plan.sides[SRC], self.function).result(call)
    }

    fn loaded(&self, at: Position) -> Fact {
        let inst = self.function.inst(at);
        let Op::Load { pointer: Operand { value: Value::Global(name), .. }, .. } = &inst.op else { return Fact::Any };
        let is_whole = self.plan.sides[SRC].global(name).is_some_and(|global| global.ty == inst.ty);
        if is_whole { self.summaries.loaded(name, &inst.ty) } else { Fact::Any }
    }

    fn wants_only_constants(&self) -> bool {
        false
    }
}

pub(super) fn sharpened(plan: &Plan, side: Side, function: &Function) -> Function {
    let shape = Shape::of(&plan.sides[side as usize], function);
    let surroundings = Borrowed { summaries: plan.summaries(), plan, function };
    let (values, mut sharp, mut constants) =
        (Values::of(&shape, &surroundings), function.clone(), FxHashMap::default());
    for (at, inst) in values.live() {
        let op = with_flags(&values, at, inst, side == Side::Src);
        if op != inst.op {
            sharp.inst_mut(at).op = op;
        }
        let is_number = matches!(inst.ty, Type::Int(_));
        let fact = inst.as_operand().filter(|_| is_number).map(|result| values.unguarded(&result));
        constants.extend(inst.result.zip(fact.and_then(|fact| fact.constant(&inst.ty))));
    }
    if side == Side::Src {
        drop_branches(&values, &mut sharp);
        substitute(&mut sharp, &constants);
    }
    sharp
}

/// With `may_respell`, also with the constants that its operands are here, and unsigned if that is the same.
fn with_flags(values: &Values, at: Position, inst: &Inst, may_respell: bool) -> Op {
    let ints = |operand: &Operand| values.at(at, operand).ints(&operand.ty);
    let is_natural = |operand: &Operand| ints(operand).is_some_and(|ints| ints.is_natural());
    let mut op = inst.op.clone();
    match &mut op {
        Op::Binary { op, flags, lhs, rhs } => {
            match *op {
                BinaryOp::AShr if may_respell && is_natural(lhs) => *op = BinaryOp::LShr,
                BinaryOp::SDiv if may_respell && is_natural(lhs) && is_natural(rhs) => *op = BinaryOp::UDiv,
                BinaryOp::SRem if may_respell && is_natural(lhs) && is_natural(rhs) => *op = BinaryOp::URem,
                _ => {}
            }
            *flags = *flags | ints(lhs).zip(ints(rhs)).map_or(Flags::NONE, |(a, b)| a.true_flags(*op, &b));
        }
        Op::Cast { op: op @ (CastOp::ZExt | CastOp::SExt), flags, value, .. }
            if is_natural(value) && (may_respell || *op == CastOp::ZExt) =>
        {
            (*op, *flags) = (CastOp::ZExt, Flags::NNEG);
        }
        Op::Cast { op: CastOp::Trunc, flags, value, to: Type::Int(to) } => {
            *flags = *flags | ints(value).map_or(Flags::NONE, |ints| ints.true_truncation(*to));
        }
        // An index that is wider than an address loses no bits under `nusw`.
        Op::GetElementPtr { flags, indices, .. } if flags.has(Flags::NUSW) && indices.iter().all(is_natural) => {
            *flags = *flags | Flags::NUW;
        }
        _ => {}
    }
    let is_open = may_respell && !op.is_phi() && !matches!(op, Op::Switch { .. });
    for operand in op.operands_mut().into_iter().filter(|it| is_open && matches!(it.ty, Type::Int(_))).collect_vec() {
        values.at(at, operand).constant(&operand.ty.clone()).into_iter().for_each(|constant| *operand = constant);
    }
    op
}
