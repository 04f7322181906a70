//! Runs that are aimed at the changed blocks which a few trips do not reach, such as the body of a vector loop.
//!
//! The target says which values of the integer arguments take it there. With those fixed, the source's trips are no
//! longer in doubt, so it can make as many as it needs. Memory and the other arguments stay open.

use itertools::Itertools;
use tv_parser::ir::{BlockId, Type};
use tv_semantics::Setup;
use tv_solver::Answer;
use tv_term::{Bits, Evaluator, Term};

use super::inputs;
use crate::check::Check;
use crate::compare::encoding::Encoding;
use crate::extent::Held;
use crate::outcome::{Bound, Conclusion, Side, Staged};

const MAX_RUNS: usize = 6;
/// The values are sought below each of these powers of two in turn, since the source may make that many trips.
const VALUE_BITS: [u32; 6] = [4, 5, 6, 7, 8, 11];
const FUEL: u64 = 50_000;

/// Values for some parameters, by position.
type Aim = Vec<(usize, Bits)>;

/// Checks runs that enter the blocks which `held` has missed, and adds what they show to it.
pub(super) fn widened(check: &mut Check, setup: &Setup, mut held: Held) -> Staged<Held> {
    let source = check.pair.unit(Side::Src).function;
    let mut shown = Vec::new();
    for (aim, wanted) in check.timed("aiming", |check| aims(check, setup, &held.missed)) {
        if !wanted.iter().any(|block| held.missed.contains(block)) {
            continue;
        }
        let aimed = Setup { argument_values: aim.clone(), fuel: FUEL, ..setup.clone() };
        match check.within(check.work_left() / 2, |check| inputs::refines(check, &aimed)) {
            Ok(run) if run.no_run.is_none() => {
                held.missed.retain(|block| run.missed.contains(block));
                held.no_run = None;
                shown.push(
                    aim.iter().map(|(index, value)| (source.values[*index].to_string(), value.clone())).collect(),
                );
            }
            Err(refuted @ Conclusion::Refuted(_)) => return Err(refuted),
            _ => {}
        }
    }
    held.bounds.extend((!shown.is_empty()).then_some(Bound::Arguments(shown)));
    Ok(held)
}

/// Values with which the target ends within the bounds, each with the missed blocks that it enters.
fn aims(check: &Check, setup: &Setup, missed: &[BlockId]) -> Vec<(Aim, Vec<BlockId>)> {
    let t = check.terms();
    let mut solver = check.solver(&t);
    let Ok(encoding) = Encoding::new(&t, check.pair, setup.clone()) else { return Vec::new() };
    let counts = counts(&encoding);
    let mut assumptions = encoding.assumptions();
    assumptions.extend(encoding.tgt.cuts.iter().map(|cut| t.not(cut.holds)));
    let entries =
        |block| encoding.tgt.entries.iter().filter(move |entry| entry.block == block).map(|entry| entry.guard);
    // A second trip shows what the first hands on.
    let twice = |block| t.any(entries(block).tuple_combinations().map(|(first, second)| t.and(first, second)));
    let small = |bits: u32| {
        let wide = counts.iter().filter(|(_, count)| t.width(*count) > bits);
        t.all(wide.map(|&(_, count)| t.ult(count, t.int(t.width(count), 1 << bits))))
    };
    let (mut open, mut found) = (missed.to_vec(), Vec::new());
    while !counts.is_empty() && found.len() < MAX_RUNS && !open.is_empty() {
        let block = open.remove(0);
        let mut tries = [twice(block), t.any(entries(block))].into_iter().cartesian_product(VALUE_BITS);
        let model = tries.find_map(|(goal, bits)| match t.and(goal, small(bits)) {
            Term::FALSE => None,
            goal => match solver.check(&assumptions, &[goal], check.deadline) {
                Answer::Sat(model) => Some(model),
                _ => None,
            },
        });
        let Some(model) = model else { continue };
        let mut values = Evaluator::new(&t, &model);
        let entered = open.extract_if(.., |other| entries(*other).any(|guard| values.holds(guard)));
        let entered = entered.chain([block]).collect();
        found.push((counts.iter().map(|&(index, count)| (index, values.value(count))).collect(), entered));
    }
    found
}

/// The integer parameters that decide whether the source's loops go on, with their terms.
fn counts(encoding: &Encoding) -> Vec<(usize, Term)> {
    let params = &encoding.w.pair.unit(Side::Src).function.params;
    let cuts = encoding.src.cuts.iter().map(|cut| cut.holds).collect_vec();
    let deciding = encoding.w.t.reachable(&cuts, |_| true);
    let integers = encoding.src.arguments.iter().filter(|(index, ..)| matches!(params[*index].ty, Type::Int(2..)));
    integers.map(|(index, value, _)| (*index, value[0].bits)).filter(|(_, bits)| deciding.contains(bits)).collect()
}
