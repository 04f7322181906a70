//! `Not`, `And`, `Or` and `Xor` on whole words.

use smallvec::SmallVec;

use super::Operation;
use super::linear::Linear;
use crate::{Args, Bits, Op, Term, Terms};

/// An operand with this many operands of its own is not flattened, so that long chains stay linear in size.
const MAX_CHAIN: usize = 12;

type Operands = SmallVec<[Term; 16]>;

pub fn double_negation(t: &Terms, operation: Operation) -> Option<Term> {
    t.as_not(operation.args[0])
}

/// A negation is absorbed by a sum, and by the constant of a bitwise operation or a concatenation.
pub fn not_inward(t: &Terms, operation: Operation) -> Option<Term> {
    let (inner, width) = (operation.args[0], operation.width);
    if width == 1 {
        return None;
    }
    let args = t.children(inner);
    let negated = || args.iter().map(|&arg| t.not(arg)).collect::<Args>();
    let has_constant = args.iter().any(|&arg| t.is_const(arg));
    match t.op(inner) {
        Op::Add | Op::Mul => {
            let mut sum = Linear::new(width);
            sum.constant = Bits::ones(width);
            sum.add(t, inner, &Bits::ones(width));
            Some(sum.build(t))
        }
        Op::Concat if has_constant && t.may_push() => Some(t.concat_all(&negated())),
        Op::Xor if has_constant => Some(t.xor(inner, t.ones(width))),
        Op::And if has_constant && t.may_push() => Some(t.build(Op::Or, width, &negated())),
        Op::Or if has_constant && t.may_push() => Some(t.build(Op::And, width, &negated())),
        _ => None,
    }
}

/// Known bits show that an operand changes nothing.
pub fn redundant_mask(t: &Terms, operation: Operation) -> Option<Term> {
    let &[a, b] = operation.args else { return None };
    let (known_a, known_b) = (t.known_bits(a), t.known_bits(b));
    let (a_under_b, b_under_a) = (known_a.0.or(&known_b.1).is_ones(), known_b.0.or(&known_a.1).is_ones());
    let (lesser, greater) = if a_under_b { (a, b) } else { b_under_a.then_some((b, a))? };
    Some(if operation.op == Op::And { lesser } else { greater })
}

/// Operands with no bit in common are added, unless they are plain slices.
pub fn disjoint_or(t: &Terms, operation: Operation) -> Option<Term> {
    let &[a, b] = operation.args else { return None };
    let is_slices = |term| matches!(t.op(term), Op::Concat | Op::Const);
    let disjoint = operation.width > 1 && t.known_bits(a).0.or(&t.known_bits(b).0).is_ones();
    (disjoint && !(is_slices(a) && is_slices(b))).then(|| t.add(a, b))
}

pub fn of_extensions(t: &Terms, operation: Operation) -> Option<Term> {
    let &[a, b] = operation.args else { return None };
    let (a, b) = t.narrow_signed(a, b)?;
    Some(t.sext(t.build(operation.op, t.width(a), &[a, b]), operation.width))
}

fn flatten(t: &Terms, op: Op, term: Term) -> Args {
    Some(t.operands_of(op, term)).filter(|args| args.len() < MAX_CHAIN).unwrap_or_else(|| Args::from_slice(&[term]))
}

/// A chain of `And`, or of `Or`, is a constant and a sorted set.
pub fn chain(t: &Terms, operation: Operation) -> Option<Term> {
    let Operation { op, width, args } = operation;
    let (dual, neutral) = if op == Op::And { (Op::Or, Bits::ones(width)) } else { (Op::And, Bits::zero(width)) };
    let mut constant = neutral.clone();
    let mut set = Operands::new();
    for operand in args.iter().flat_map(|&arg| flatten(t, op, arg)) {
        match t.as_const(operand) {
            Some(value) => constant = op.fold(width, &[constant, value]),
            None => set.push(operand),
        }
    }
    set.sort_unstable();
    set.dedup();
    let is_present = |term: &Term| set.binary_search(term).is_ok();
    if constant == neutral.not() || set.iter().any(|&term| t.as_not(term).as_ref().is_some_and(is_present)) {
        return Some(t.constant(neutral.not()));
    }
    let is_absorbed = |term: Term| t.op(term) == dual && t.children(term).iter().any(is_present);
    let mut kept: Operands = set.iter().copied().filter(|&term| !is_absorbed(term)).collect();
    if kept.is_empty() {
        return Some(t.constant(constant));
    }
    if constant == neutral {
        let inner: Option<Args> = kept.iter().map(|&term| t.as_not(term)).collect();
        return Some(match inner {
            Some(inner) if inner.len() > 1 => t.not(t.build(dual, width, &inner)),
            _ => t.finish(op, width, &kept),
        });
    }
    kept.insert(0, t.constant(constant));
    // A merged constant may allow slicing.
    Some(if kept.len() == 2 && kept[..] != *args { t.build(op, width, &kept) } else { t.finish(op, width, &kept) })
}

/// A chain of `Xor` is a constant and a sorted set, with any negation outside.
pub fn xor_chain(t: &Terms, operation: Operation) -> Option<Term> {
    let width = operation.width;
    let mut constant = Bits::zero(width);
    let mut operands = Operands::new();
    for &arg in operation.args {
        let inner = t.as_not(arg).inspect(|_| constant = constant.not());
        for operand in flatten(t, Op::Xor, inner.unwrap_or(arg)) {
            match t.as_const(operand) {
                Some(value) => constant = constant.xor(&value),
                None => operands.push(operand),
            }
        }
    }
    operands.sort_unstable();
    let mut set: Operands = operands.chunk_by(Term::eq).filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect();
    if set.is_empty() {
        return Some(t.constant(constant));
    }
    if constant.is_ones() {
        return Some(t.not(t.finish(Op::Xor, width, &set)));
    }
    if !constant.is_zero() {
        set.insert(0, t.constant(constant));
    }
    Some(t.finish(Op::Xor, width, &set))
}
