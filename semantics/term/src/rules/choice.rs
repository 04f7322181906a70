//! If-then-else.

use super::Operation;
use crate::{Args, Bits, Op, Term, Terms};

/// A term that is one of two constants. The condition is never a negation.
pub(super) struct Choice {
    pub condition: Term,
    pub then: Bits,
    pub otherwise: Bits,
}

impl Terms {
    pub(super) fn as_choice(&self, term: Term) -> Option<Choice> {
        let (condition, then, otherwise) = match self.op(term) {
            Op::Ite => {
                let (condition, a, b) = self.as_ite(term)?;
                (condition, self.as_const(a)?, self.as_const(b)?)
            }
            Op::Concat => {
                let parts = self.children(term);
                let mut variable = parts.iter().copied().filter(|&part| !self.is_const(part));
                let bit = variable.next().filter(|&bit| self.width(bit) == 1 && variable.next().is_none())?;
                let with = |value| {
                    let parts = parts.iter().map(|&part| self.as_const(part).unwrap_or(Bits::from_bool(value)));
                    parts.reduce(|high, low| high.concat(&low))
                };
                (bit, with(true)?, with(false)?)
            }
            _ => return None,
        };
        Some(match self.as_not(condition) {
            Some(condition) => Choice { condition, then: otherwise, otherwise: then },
            None => Choice { condition, then, otherwise },
        })
    }
}

/// An operation on constants and choices with one condition is a choice.
pub fn lift(t: &Terms, operation: Operation) -> Option<Term> {
    let mut condition = None;
    let (mut then, mut otherwise) = (Args::new(), Args::new());
    if operation.args.iter().any(|&arg| !matches!(t.op(arg), Op::Const | Op::Ite | Op::Concat)) {
        return None;
    }
    for &arg in operation.args {
        if t.is_const(arg) {
            then.push(arg);
            otherwise.push(arg);
        } else {
            let choice = t.as_choice(arg).filter(|choice| condition.is_none_or(|seen| seen == choice.condition))?;
            condition = Some(choice.condition);
            then.push(t.constant(choice.then));
            otherwise.push(t.constant(choice.otherwise));
        }
    }
    let fold = |args: &[Term]| t.build(operation.op, operation.width, args);
    Some(t.ite(condition?, fold(&then), fold(&otherwise)))
}

fn parts(operation: Operation) -> (Term, Term, Term) {
    (operation.args[0], operation.args[1], operation.args[2])
}

pub fn negated_condition(t: &Terms, operation: Operation) -> Option<Term> {
    let (condition, a, b) = parts(operation);
    t.as_not(condition).map(|inner| t.ite(inner, b, a))
}

/// Constants that differ in one bit have the condition as that bit.
pub fn of_constants(t: &Terms, operation: Operation) -> Option<Term> {
    let (condition, a, b) = parts(operation);
    let then = t.as_const(a)?;
    let at = then.xor(&t.as_const(b)?).exact_log2()?;
    let mut parts = Args::new();
    parts.extend((at + 1 < operation.width).then(|| t.extract(a, at + 1, operation.width - at - 1)));
    parts.push(if then.bit(at) { condition } else { t.not(condition) });
    parts.extend((at > 0).then(|| t.trunc(a, at)));
    Some(t.finish(Op::Concat, operation.width, &parts))
}

/// The outer condition decides that of an arm.
pub fn decided_arm(t: &Terms, operation: Operation) -> Option<Term> {
    let (condition, a, b) = parts(operation);
    let resolve = |arm: Term, given: &dyn Fn() -> Term| {
        let from_choice = |choice: Choice| (choice.condition, t.constant(choice.then), t.constant(choice.otherwise));
        let (inner, then, otherwise) = t.as_ite(arm).or_else(|| t.as_choice(arm).map(from_choice))?;
        t.implied(given(), inner).map(|holds| if holds { then } else { otherwise })
    };
    let (new_a, new_b) = (resolve(a, &|| condition), resolve(b, &|| t.not(condition)));
    new_a.or(new_b).map(|_| t.ite(condition, new_a.unwrap_or(a), new_b.unwrap_or(b)))
}

/// Two nested choices between the same two values are one.
pub fn shared_arm(t: &Terms, operation: Operation) -> Option<Term> {
    let (condition, a, b) = parts(operation);
    let merge = |nested: Term, shared: Term, reaches_nested: &dyn Fn() -> Term| {
        let (inner, then, otherwise) = t.as_ite(nested)?;
        let (inner, other) = match shared {
            _ if shared == otherwise => (inner, then),
            _ if shared == then => (t.not(inner), otherwise),
            _ => return None,
        };
        Some(t.ite(t.and(reaches_nested(), inner), other, shared))
    };
    merge(a, b, &|| condition).or_else(|| merge(b, a, &|| t.not(condition)))
}

/// `a == b ? a : b` is `b`.
pub fn of_equals(t: &Terms, operation: Operation) -> Option<Term> {
    let (condition, a, b) = parts(operation);
    t.as_op(Op::Eq, condition).filter(|&sides| sides == [a, b] || sides == [b, a]).map(|_| b)
}

/// A minimum or maximum may break its tie either way; one way is normal.
pub fn min_max(t: &Terms, operation: Operation) -> Option<Term> {
    let (condition, a, b) = parts(operation);
    let op = Some(t.op(condition)).filter(|op| matches!(op, Op::Ult | Op::Slt))?;
    let [left, right] = t.as_op(op, condition)?;
    let Some(limit) = t.as_const(right) else {
        let selects = [a, b] == [left, right] || [a, b] == [right, left];
        return (selects && left > right && !t.is_const(left)).then(|| t.ite(t.build(op, 1, &[right, left]), b, a));
    };
    let other = [(a, b), (b, a)].into_iter().find(|&(arm, _)| arm == left)?.1;
    let wraps = if op == Op::Ult { limit.is_zero() } else { limit == Bits::signed_min(limit.width()) };
    (t.as_const(other)? == limit.decrement() && !wraps).then(|| t.ite(t.build(op, 1, &[left, other]), a, b))
}

/// A choice between extensions is the extension of a choice.
pub fn of_extensions(t: &Terms, operation: Operation) -> Option<Term> {
    let (condition, a, b) = parts(operation);
    if !t.may_push() {
        return None;
    }
    if let Some((a, b)) = t.narrow_signed(a, b) {
        return Some(t.sext(t.ite(condition, a, b), operation.width));
    }
    let (a, b) = t.narrow_unsigned(a, b)?;
    Some(t.zext(t.ite(condition, a, b), operation.width))
}

/// Compares arm by arm, if that decides an arm.
pub fn compare(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    if !t.may_push() {
        return None;
    }
    let by_arms = |condition: Term| {
        let arms = |term| t.as_ite(term).filter(|ite| ite.0 == condition).map_or((term, term), |ite| (ite.1, ite.2));
        let ((a_then, a_else), (b_then, b_else)) = (arms(a), arms(b));
        let decided = |x: Term, y: Term| x == y || (t.is_const(x) && t.is_const(y));
        let compare = |x, y| t.build(operation.op, 1, &[x, y]);
        (decided(a_then, b_then) || decided(a_else, b_else))
            .then(|| t.ite(condition, compare(a_then, b_then), compare(a_else, b_else)))
    };
    [a, b].into_iter().find_map(|side| by_arms(t.as_ite(side)?.0))
}
