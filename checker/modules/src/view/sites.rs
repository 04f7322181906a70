//! Guesses which calls of each side the other side has expanded. A wrong guess only costs the proof.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_engine::{Side, Unit};
use tv_parser::ir::{Function, Inst, Name, Op, Value};

use crate::facts::indexed::{Indexed, named_by};
use crate::rewrite::expand::Expansion;

const MOST_ROUNDS: usize = 200;
/// A side may grow to so many times the larger of the two, and so many instructions more.
const GROWTH: (usize, usize) = (6, 3000);
/// So many instructions on either hand of two calls are compared.
const CONTEXT: usize = 12;

/// The calls of functions with bodies, by their numbers among the instructions.
struct Sites {
    insts: Vec<Arc<Inst>>,
    by_callee: FxHashMap<Name, Vec<usize>>,
}

impl Sites {
    fn of(function: &Function) -> Sites {
        let is_telling = |inst: &&Arc<Inst>| !matches!(inst.op, Op::Phi { .. } | Op::Br(_) | Op::Alloca { .. });
        let insts = function.insts().filter(is_telling).cloned().collect_vec();
        let mut by_callee = FxHashMap::<Name, Vec<usize>>::default();
        for (number, inst) in insts.iter().enumerate() {
            if let Some(Value::Global(name)) = inst.op.call().map(|call| &call.callee.value) {
                by_callee.entry(name.clone()).or_default().push(number);
            }
        }
        Sites { insts, by_callee }
    }

    fn calling(&self, callee: &str) -> &[usize] {
        self.by_callee.get(callee).map_or(&[], Vec::as_slice)
    }
}

/// Expands calls until both sides call each function with a body equally often, and neither calls one of `forced`.
/// The `units` are the two functions as they were.
pub(super) fn even_out(
    sides: &mut [Expansion; 2],
    units: [Unit; 2],
    forced: &dyn Fn(&Name) -> bool,
    may_expand_target: bool,
) {
    let size = |side: &Expansion| side.function.blocks.iter().map(|block| block.insts.len()).sum::<usize>();
    let limit = GROWTH.0 * size(&sides[0]).max(size(&sides[1])) + GROWTH.1;
    let mut stuck: [FxHashSet<Name>; 2] = Default::default();
    for _ in 0..MOST_ROUNDS {
        let sites = sides.each_ref().map(|side| Sites::of(&side.function));
        let surplus = |side: usize| {
            let (own, other) = (&sites[side], &sites[1 - side]);
            let names =
                own.by_callee.keys().filter(|name| !stuck[side].contains(*name) && **name != sides[side].function.name);
            let names = names.filter(|name| sides[side].indexed.definition(name).is_some());
            names
                .filter(|name| forced(name) || own.calling(name).len() > other.calling(name).len())
                .sorted()
                .collect_vec()
        };
        let [ours, theirs] = [0, 1].map(surplus);
        let is_sure = |name: &&Name| forced(name) && !reaches(&sides[1].indexed, name, name);
        // What the source's expansions bring to light must be there before the target's calls are counted.
        let (side, names) = match theirs.iter().copied().filter(is_sure).collect_vec() {
            sure if !sure.is_empty() => (1, sure),
            _ if !ours.is_empty() => (0, ours),
            _ if may_expand_target && !theirs.is_empty() => (1, theirs),
            _ => return,
        };
        let (own, other, indexed) = (&sites[side], &sites[1 - side], &sides[side].indexed);
        let is_all = |name: &&Name| forced(name) || other.calling(name).is_empty();
        let is_first = |name: &&Name| names.iter().all(|another| another == name || !reaches(indexed, another, name));
        let names = match names.iter().copied().filter(is_all).collect_vec() {
            all if all.is_empty() => vec![names.iter().copied().find(is_first).unwrap_or(names[0])],
            all => all,
        };
        let is_barred = |name: &Name| {
            indexed
                .definition(name)
                .is_some_and(|callee| [Side::Src, Side::Tgt][side].bars_body(units, callee).is_some())
        };
        let mut chosen = Vec::new();
        for name in names.iter().filter(|name| !is_barred(name)) {
            let all = if forced(name) { own.calling(name).to_vec() } else { unmatched([own, other], name) };
            chosen.extend(all.into_iter().map(|number| own.insts[number].clone()));
        }
        // One round of a recursive function is all that is tried.
        let recursive =
            names.iter().filter(|name| reaches(indexed, name, name)).map(|&name| name.clone()).collect_vec();
        let known = sides[side].callees.len();
        if size(&sides[side]) > limit {
            return;
        }
        sides[side].expand(&chosen);
        let done = &sides[side].callees;
        let is_spent = |name: &&Name| {
            !done[known..].contains(name)
                || recursive.contains(name) && done[..known].iter().filter(|it| it == name).count() > 2
        };
        let spent = names.into_iter().filter(is_spent).cloned().collect_vec();
        stuck[side].extend(spent);
    }
}

/// Whether one function may come to name another.
fn reaches(indexed: &Indexed, from: &Name, to: &Name) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![from]);
    while let Some(function) = pending.pop().map(|name| indexed.definition(name)) {
        pending.extend(function.into_iter().flat_map(|it| named_by(it)).filter(|name| seen.insert(*name)));
    }
    seen.contains(to)
}

/// The calls of one side that are left over when the other side's, which are fewer, are matched in order.
fn unmatched([own, other]: [&Sites; 2], callee: &str) -> Vec<usize> {
    let (ours, theirs) = (own.calling(callee), other.calling(callee));
    let spare = ours.len() - theirs.len();
    // The best score for matching so many of theirs, with so many of ours passed over.
    let mut best = vec![vec![0; spare + 1]; theirs.len() + 1];
    for (matched, skipped) in (1..=theirs.len()).cartesian_product(0..=spare) {
        let here =
            best[matched - 1][skipped] + resemblance([own, other], [ours[matched - 1 + skipped], theirs[matched - 1]]);
        best[matched][skipped] = if skipped == 0 { here } else { here.max(best[matched][skipped - 1]) };
    }
    let (mut matched, mut skipped, mut left) = (theirs.len(), spare, Vec::new());
    while skipped > 0 {
        if best[matched][skipped] == best[matched][skipped - 1] {
            left.push(ours[matched + skipped - 1]);
            skipped -= 1;
        } else {
            matched -= 1;
        }
    }
    left
}

fn resemblance([own, other]: [&Sites; 2], [ours, theirs]: [usize; 2]) -> usize {
    let agree = |(a, b): &(&Arc<Inst>, &Arc<Inst>)| {
        let constants = |inst: &'_ Inst| {
            let operands = inst.op.operands().into_iter().map(|operand| &operand.value);
            operands
                .map(|value| matches!(value, Value::Bits(_) | Value::Global(_)).then(|| value.clone()))
                .collect_vec()
        };
        a.ty == b.ty && a.op.opcode() == b.op.opcode() && constants(a) == constants(b)
    };
    let (a, b) = (&own.insts[ours], &other.insts[theirs]);
    let before = own.insts[..ours].iter().rev().zip(other.insts[..theirs].iter().rev());
    let after = own.insts[ours + 1..].iter().zip(&other.insts[theirs + 1..]);
    let is_same = agree(&(a, b));
    1 + 2 * CONTEXT * usize::from(is_same)
        + before.take(CONTEXT).take_while(agree).count()
        + after.take(CONTEXT).take_while(agree).count()
}
