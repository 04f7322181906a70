//! Guesses which cell to change, and to what, so that a value of a run becomes another.
//!
//! The wish is handed down one path of the graph, each operation being undone with its other operand held fixed
//! (Niemetz, Preiner and Biere, "Propagation based local search for bit-precise reasoning", 2017). That costs less than
//! a run. It heeds no other branch, so the guess may lead elsewhere.

use fastrand::Rng;
use tv_parser::ir::{BinaryOp, IntPredicate};

use super::coverage::Outcome;
use super::graph::{Decision, Graph, Node, Op, Use};
use super::{any_of, one_in};
use crate::input::{Cell, mask, signed};

/// A value, and what it is to become.
type Wish = (Use, u64);

/// A change to the input that may give a decision this outcome. `width` is that of its operands.
pub(crate) fn outcome(
    graph: &Graph,
    decision: &Decision,
    width: u32,
    wanted: Outcome,
    rng: &mut Rng,
) -> Option<(Cell, u64)> {
    let (operand, bits) = match wanted {
        Outcome::Value(bits) => (decision.operands[0], bits),
        Outcome::Often(way) => (decision.operands[0], way.into()),
        Outcome::Default => (decision.operands[0], nudged(decision.operands[0].bits, rng)),
        Outcome::Distance(by @ -1..=1) => apart(decision.operands, by.into(), rng)?,
        Outcome::Distance(by) => apart(decision.operands, i64::from(by / 2) * (1 + margin(rng)), rng)?,
    };
    value(graph, (operand, bits & mask(width)), rng)
}

/// A change to the input that may grant a wish.
pub(crate) fn value(graph: &Graph, mut wish: Wish, rng: &mut Rng) -> Option<(Cell, u64)> {
    loop {
        let node = &graph.nodes[wish.0.node? as usize];
        let wanted = wish.1 & mask(node.width);
        let wanted = if wanted == node.bits { nudged(wanted, rng) & mask(node.width) } else { wanted };
        let [first, second, third] = node.args;
        wish = match node.op {
            Op::Cell(cell) => return Some((cell, wanted)),
            Op::Binary(op) => binary(op, node, wanted, rng)?,
            Op::Compare(predicate, _) => apart([first, second], distance_for(predicate, wanted == 1, rng), rng)?,
            Op::Resize { from, .. } if from > node.width => (first, first.bits & !mask(node.width) | wanted),
            Op::Resize { .. } => (first, wanted),
            Op::Select => {
                let [taken, other] = if first.bits == 1 { [second, third] } else { [third, second] };
                let flips = other.bits == wanted || taken.node.is_none() || one_in(rng, 4);
                if flips && first.node.is_some() { (first, first.bits ^ 1) } else { (taken, wanted) }
            }
            Op::Load if third.node.is_some() && (first.node.is_none() || one_in(rng, 3)) => (third, wanted),
            Op::Load if first.node.is_some() && (second.node.is_none() || !one_in(rng, 10)) => (first, wanted),
            Op::Load => {
                let by = margin(rng) * i64::from(node.width.div_ceil(8)) * if one_in(rng, 3) { -1 } else { 1 };
                (second, second.bits.wrapping_add_signed(by))
            }
            Op::Other => {
                let arg = dependent(&node.args, rng)?;
                (arg, if rng.bool() { wanted } else { nudged(arg.bits, rng) })
            }
        };
    }
}

/// One of the cells that some values depend on, with what it holds.
pub(crate) fn cause(graph: &Graph, values: &[Use], rng: &mut Rng) -> Option<(Cell, u64)> {
    let mut value = dependent(values, rng)?;
    loop {
        let node = &graph.nodes[value.node? as usize];
        value = match node.op {
            Op::Cell(cell) => return Some((cell, node.bits)),
            Op::Load if node.args[0].node.is_some() && !one_in(rng, 5) => node.args[0],
            _ => dependent(&node.args, rng)?,
        };
    }
}

fn dependent(values: &[Use], rng: &mut Rng) -> Option<Use> {
    let open: smallvec::SmallVec<[Use; 4]> = values.iter().copied().filter(|value| value.node.is_some()).collect();
    any_of(rng, &open).copied()
}

/// A positive number that is mostly small.
fn margin(rng: &mut Rng) -> i64 {
    let bits = [0, 0, 2, 2, 4, 4, 6, 9][rng.u32(..8) as usize];
    rng.i64(1..=1 << bits)
}

fn nudged(bits: u64, rng: &mut Rng) -> u64 {
    match rng.u32(..4) {
        0 => bits.wrapping_add_signed(margin(rng)),
        1 => bits.saturating_sub(margin(rng) as u64),
        _ => margin(rng) as u64 - 1,
    }
}

/// Makes the first operand exceed the second by so much.
fn apart([first, second]: [Use; 2], by: i64, rng: &mut Rng) -> Option<Wish> {
    let wishes = [(first, second.bits.wrapping_add_signed(by)), (second, first.bits.wrapping_add_signed(-by))];
    // A small number that would have to pass zero is best left alone.
    let wraps = |(value, bits): &Wish| (value.bits as i64) >= 0 && (*bits as i64) < 0;
    let open = wishes.iter().filter(|wish| wish.0.node.is_some());
    let (plain, wrapping): (Vec<&Wish>, Vec<&Wish>) = open.partition(|wish| !wraps(wish));
    any_of(rng, if plain.is_empty() { &wrapping } else { &plain }).map(|&&wish| wish)
}

/// A difference between the operands for which a comparison holds, or does not.
fn distance_for(predicate: IntPredicate, holds: bool, rng: &mut Rng) -> i64 {
    use IntPredicate::*;
    let margin = margin(rng);
    match (predicate, holds) {
        (Eq, true) | (Ne, false) => 0,
        (Eq | Ne, _) => margin * if one_in(rng, 3) { -1 } else { 1 },
        (Ugt | Sgt, true) | (Ule | Sle, false) => margin,
        (Uge | Sge, true) | (Ult | Slt, false) => margin - 1,
        (Ult | Slt, true) | (Uge | Sge, false) => -margin,
        (Ule | Sle, true) | (Ugt | Sgt, false) => 1 - margin,
    }
}

fn binary(op: BinaryOp, node: &Node, wanted: u64, rng: &mut Rng) -> Option<Wish> {
    let order = if rng.bool() { [0, 1] } else { [1, 0] };
    let open = order.into_iter().filter(|&index| node.args[index].node.is_some());
    let mut wishes = open.map(|index| (node.args[index], undone(op, node, index, wanted)));
    let (arg, bits) = wishes.clone().find(|(arg, bits)| bits.is_some_and(|bits| bits != arg.bits)).or(wishes.next())?;
    Some((arg, bits.unwrap_or_else(|| nudged(arg.bits, rng))))
}

/// A value for one operand that brings the result to `wanted`, or near it.
fn undone(op: BinaryOp, node: &Node, index: usize, wanted: u64) -> Option<u64> {
    use BinaryOp::*;
    let (own, other, width) = (node.args[index].bits, node.args[1 - index].bits, node.width);
    let shift = other.min(63) as u32;
    let bits = match (op, index) {
        (Add, _) => wanted.wrapping_sub(other),
        (Sub, 0) => wanted.wrapping_add(other),
        (Sub, _) => other.wrapping_sub(wanted),
        (Xor, _) => wanted ^ other,
        (And, _) if wanted & !other == 0 || width == 1 => own & !other | wanted,
        // The least value of the mask's bits that is not below the wish.
        (And, _) => own & !other | (wanted | !other).wrapping_add(1) & other,
        (Or, _) => own & other & wanted | wanted & !other,
        (Mul, _) => {
            let (wanted, other) = (signed(wanted, width), signed(other, width));
            let quotient = wanted.checked_div(other)?;
            let is_short = quotient == signed(own, width) && wanted % other != 0;
            (quotient + i64::from(is_short) * wanted.signum() * other.signum()) as u64
        }
        (Shl, 0) if wanted >> shift == own => own + 1,
        (Shl, 0) => (signed(wanted, width) >> shift) as u64,
        (Shl, _) => wanted.checked_ilog2()?.saturating_sub(other.checked_ilog2()?).into(),
        (LShr | AShr, 0) => wanted << shift | own & ((1 << shift) - 1),
        (LShr | AShr, _) => other.checked_ilog2()?.saturating_sub(wanted.checked_ilog2().unwrap_or(0)).into(),
        (UDiv | SDiv, 0) => wanted.wrapping_mul(other),
        (UDiv | SDiv, _) => other.checked_div(wanted)?,
        (URem | SRem, 0) => own.wrapping_sub(node.bits).wrapping_add(wanted),
        _ => return None,
    };
    Some(bits & mask(width))
}
