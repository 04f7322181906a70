//! Constants that a linker may lay over each other although their initialisers differ: the same bytes under two types, and
//! a string that ends another. Runs keep those apart, so the target may relate their addresses only if the source does.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{Function, Global, GlobalKind, Name, Op, Operand, Type, Value, ValueId};
use tv_parser::{DataLayout, spelled};
use tv_semantics::Entity;

use super::Pair;
use super::uses::each_global;
use crate::outcome::Side;

pub(super) fn new_comparison(pair: &Pair) -> Option<String> {
    let related = |side: Side| {
        let constant = |name: &str| {
            let global = pair.subject(side).globals.get(name)?.1.as_variable()?;
            (global.kind == GlobalKind::Constant).then_some(global)
        };
        let mut all = related(pair.unit(side).function, |name| constant(name).is_some());
        all.retain(|(a, b)| constant(a).zip(constant(b)).is_some_and(|(a, b)| may_overlap(&pair.env.layout, [a, b])));
        all
    };
    let after = related(Side::Tgt);
    let before = if after.is_empty() { return None } else { related(Side::Src) };
    let (a, b) = after.difference(&before).min()?;
    Some(format!("a new comparison of `{}` and `{}`, which a linker may overlap", spelled('@', a), spelled('@', b)))
}

fn may_overlap(layout: &DataLayout, [a, b]: [&Global; 2]) -> bool {
    let Some((ours, theirs)) = a.init.as_ref().zip(b.init.as_ref()) else { return false };
    let is_string = |ty: &Type| matches!(ty, Type::Array(array) if matches!(array.element, Type::Int(_)));
    let has_address = |init: &Operand| {
        let mut is_found = false;
        each_global(init, &mut |_| is_found = true);
        is_found
    };
    let may_share = match (&ours.value, &theirs.value) {
        _ if a.ty == b.ty => false,
        (Value::Bytes(ours), Value::Bytes(theirs)) => ours.ends_with(theirs) || theirs.ends_with(ours),
        // What holds an address is in no section that a linker merges.
        _ if has_address(ours) || has_address(theirs) => false,
        _ => layout.alloc_size(&a.ty) == layout.alloc_size(&b.ty) || is_string(&a.ty) && is_string(&b.ty),
    };
    may_share && [a, b].iter().any(|global| Entity::Variable(global).has("unnamed_addr"))
}

/// The pairs of wanted globals whose addresses go into the two operands of a comparison or of arithmetic.
fn related<'t>(function: &'t Function, is_wanted: impl Fn(&str) -> bool) -> FxHashSet<(&'t Name, &'t Name)> {
    let mut known: FxHashMap<ValueId, FxHashSet<&Name>> = FxHashMap::default();
    let roots = |known: &FxHashMap<ValueId, FxHashSet<&'t Name>>, operand: &'t Operand| {
        let mut all = operand.as_local().and_then(|value| known.get(&value)).cloned().unwrap_or_default();
        each_global(operand, &mut |name| all.extend(is_wanted(name).then_some(name)));
        all
    };
    let is_pure = |op: &Op| op.call().is_none() && op.access().is_none() && !matches!(op, Op::ICmp { .. });
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (value, inst) in function.insts().filter(|it| is_pure(&it.op)).filter_map(|it| Some((it.result?, it))) {
            for name in inst.op.operands().into_iter().flat_map(|operand| roots(&known, operand)).collect_vec() {
                has_grown |= known.entry(value).or_default().insert(name);
            }
        }
    }
    let mut pairs = FxHashSet::default();
    for inst in function.insts().filter(|inst| matches!(inst.op, Op::ICmp { .. } | Op::Binary { .. })) {
        let Some((left, right)) = inst.op.operands().into_iter().map(|it| roots(&known, it)).collect_tuple() else {
            continue;
        };
        pairs.extend(left.iter().cartesian_product(&right).map(|(&a, &b)| (a.min(b), a.max(b))));
    }
    pairs
}
