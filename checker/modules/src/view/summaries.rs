//! Writes the source's summaries into both sides of a view.

use itertools::Itertools;
use tv_parser::Position;
use tv_parser::ir::{Attributes, BinaryOp, Flags, Function, Inst, IntPredicate, Op, Operand, Type, Value};

use crate::facts::indexed::{Indexed, is_hint, with_flag};
use crate::facts::ints::Ints;
use crate::facts::values::Fact;
use crate::plan::Plan;
use crate::rewrite::edit::{attach, attached, new_inst, range_node, result_of, tuple};
use crate::rewrite::expand::Expansion;

/// These attributes, with a fact that holds of the value.
pub(super) fn with_fact(indexed: &Indexed, attributes: &Attributes, ty: &Type, fact: &Fact) -> Attributes {
    let old = attributes.get("range").map(Ints::of_attribute);
    match (fact, old) {
        (Fact::Ints(ints), None) => ints.as_attribute().map(|range| attributes.with("range", range)),
        (Fact::Ints(ints), Some(Some(old))) => {
            let range = ints.intersection(&old).as_attribute();
            let is_less = |range: &_| Ints::of_attribute(range).is_some_and(|new| new.is_within(&old));
            range.filter(is_less).map(|range| attributes.with("range", range))
        }
        (Fact::NonNull | Fact::Among(_), _) if matches!(ty, Type::Ptr(_)) && fact.is_nonnull(indexed) => {
            Some(with_flag(attributes, "nonnull"))
        }
        _ => None,
    }
    .unwrap_or(attributes.clone())
}

/// Writes the function's precondition, and the invariants of the variables that it loads. Says whether there were any.
pub(super) fn state_facts(plan: &Plan, sides: &mut [Expansion; 2]) -> bool {
    let (summaries, mut has_any) = (plan.summaries(), false);
    for side in sides {
        let (before, source) = (side.function.clone(), &plan.sides[0]);
        for (index, param) in side.function.params.iter_mut().enumerate() {
            if let Some(fact) = summaries.param(&before.name, index) {
                param.attrs = with_fact(source, &param.attrs, &param.ty, fact);
            }
        }
        for (at, inst) in before.positions().collect_vec().into_iter().rev() {
            let Op::Load { pointer: Operand { value: Value::Global(name), .. }, .. } = &inst.op else { continue };
            let is_whole = source.global(name).is_some_and(|global| global.ty == inst.ty);
            match summaries.variable(name).filter(|_| is_whole) {
                Some(fact) if summaries.is_racy(name) => race_unless(source, &mut side.function, at, fact),
                Some(Fact::Ints(ints)) if attached(inst, "range").is_none() => {
                    let range = ints.hull().map(|ends| range_node(&inst.ty, ends));
                    range.into_iter().for_each(|range| attach(side.function.inst_mut(at), "range", range))
                }
                Some(fact @ (Fact::NonNull | Fact::Among(_))) if fact.is_nonnull(source) => {
                    attach(side.function.inst_mut(at), "nonnull", tuple([]))
                }
                _ => {}
            }
        }
        has_any |= side.function != before;
    }
    has_any
}

/// Makes a load give undef where memory breaks the variable's invariant. Memory never does, so that case is free to
/// stand for a race with a store.
fn race_unless(source: &Indexed, function: &mut Function, at: Position, fact: &Fact) {
    let load = Inst::clone(function.inst(at));
    let constant = |value: Value| Operand { ty: load.ty.clone(), value };
    let ends = if let Fact::Ints(ints) = fact { ints.hull() } else { None };
    if !load.metadata.iter().all(|one| &*one.kind == "tbaa" || is_hint(one))
        || ends.is_none() && !(matches!(load.ty, Type::Ptr(_)) && fact.is_nonnull(source))
    {
        return;
    }
    let raw = Inst { result: Some(function.add_value("")), ..load.clone() };
    let mut insts = vec![raw.clone()];
    let (predicate, lhs, rhs) = match ends {
        Some((low, high)) => {
            let distance = Op::Binary {
                op: BinaryOp::Sub,
                flags: Flags::NONE,
                lhs: result_of(&raw),
                rhs: constant(Value::Bits(low)),
            };
            insts.push(new_inst(function, distance, load.ty.clone()));
            (IntPredicate::Ult, result_of(&insts[1]), Operand::int(load.ty.clone(), high.wrapping_sub(low) as i64))
        }
        None => (IntPredicate::Ne, result_of(&raw), constant(Value::Null)),
    };
    let test = new_inst(function, Op::ICmp { predicate, flags: Flags::NONE, lhs, rhs }, Type::Int(1));
    let (condition, then, otherwise) = (result_of(&test), result_of(&raw), constant(Value::Undef));
    let chosen = Op::Select { flags: Flags::NONE, condition, then, otherwise };
    *function.inst_mut(at) = Inst { op: chosen, metadata: Vec::new(), ..load };
    insts.into_iter().chain([test]).rev().for_each(|inst| function.insert(at, inst));
}
