//! Gives one name to the locals of both sides that seem to correspond. Names mean nothing, and guide the proof.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::ir::{Function, Name, Op, Type, ValueId};

use crate::rewrite::edit::is_fixed_alloca;

/// The locals that are used, in the order of their first uses, each with its type and how its uses begin.
fn in_order(function: &Function) -> Vec<(ValueId, &Type, Vec<&str>)> {
    let mut locals = FxHashMap::default();
    for inst in function.blocks[0].insts.iter().filter(|inst| is_fixed_alloca(inst)) {
        if let (Some(value), Op::Alloca { ty, .. }) = (inst.result, &inst.op) {
            locals.insert(value, (usize::MAX, ty, Vec::new()));
        }
    }
    for (number, inst) in function.insts().enumerate() {
        for value in inst.op.operands().into_iter().filter_map(|operand| operand.as_local()) {
            let Some((first, _, uses)) = locals.get_mut(&value) else { continue };
            *first = number.min(*first);
            uses.extend(
                (uses.len() < 3)
                    .then(|| inst.op.call().and_then(|call| call.callee_name()).unwrap_or(inst.op.opcode())),
            );
        }
    }
    let all = locals.into_iter().sorted_by_key(|(value, (first, ..))| (*first, *value));
    all.map(|(value, (_, ty, uses))| (value, ty, uses)).collect()
}

pub(super) fn name_alike([src, tgt]: [&mut Function; 2]) {
    let (ours, theirs) = (in_order(src), in_order(tgt));
    let score =
        |a: usize, b: usize| usize::from(ours[a].1 == theirs[b].1) * (2 + usize::from(ours[a].2 == theirs[b].2));
    let mut best = vec![vec![0; theirs.len() + 1]; ours.len() + 1];
    for (a, b) in (0..ours.len()).rev().cartesian_product((0..theirs.len()).rev()) {
        best[a][b] = best[a + 1][b].max(best[a][b + 1]).max(best[a + 1][b + 1] + score(a, b));
    }
    let (mut a, mut b, mut pairs) = (0, 0, Vec::new());
    while a < ours.len() && b < theirs.len() {
        match score(a, b) {
            gain @ 1.. if best[a][b] == best[a + 1][b + 1] + gain => {
                pairs.push([ours[a].0, theirs[b].0]);
                (a, b) = (a + 1, b + 1);
            }
            _ if best[a][b] == best[a + 1][b] => a += 1,
            _ => b += 1,
        }
    }
    let all = [&ours, &theirs].map(|locals| locals.iter().map(|local| local.0).collect_vec());
    for (side, function) in [src, tgt].into_iter().enumerate() {
        all[side].iter().for_each(|value| function.values[value.0 as usize] = Name::from(""));
        for (number, pair) in pairs.iter().enumerate() {
            function.values[pair[side].0 as usize] = format!("local.{number}").into();
        }
    }
}
