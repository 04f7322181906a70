//! Facts about functions and costly operators that are true in every model.

use tv_term::{Args, FloatOp, Op, Term, Terms};

use crate::program::{Program, Slot};

/// Two applications of one function are equal if their arguments are.
pub fn congruence(t: &Terms, a: Term, b: Term) -> Term {
    equal_if(t, a, b, &t.children(a), &t.children(b))
}

fn equal_if(t: &Terms, a: Term, b: Term, left: &[Term], right: &[Term]) -> Term {
    t.implies(t.all(left.iter().zip(right).map(|(&x, &y)| t.eq(x, y))), t.eq(a, b))
}

/// The congruence between two uses of one operator, if the last run gave them equal operands in some allowed order.
pub fn congruence_by_value(program: &Program, a: Slot, b: Slot) -> Option<Term> {
    let commuting = match program.steps[a].op {
        Op::Mul => program.operands(a).len(),
        Op::UMulOverflows | Op::SMulOverflows | Op::Float(FloatOp::Add | FloatOp::Mul | FloatOp::Fma, ..) => 2,
        _ => 0,
    };
    let [mut left, mut right] = [a, b].map(|slot| program.operands(slot).to_vec());
    if left.len() != right.len() || program.steps[a].width != program.steps[b].width {
        return None;
    }
    for operands in [&mut left, &mut right] {
        operands[..commuting].sort_by_key(|&operand| (&program.values[operand], operand));
    }
    let terms = |slots: &[Slot]| slots.iter().map(|&slot| program.steps[slot].term).collect::<Args>();
    let equal = left.iter().zip(&right).all(|(&x, &y)| program.values[x] == program.values[y]);
    equal.then(|| equal_if(program.terms, program.steps[a].term, program.steps[b].term, &terms(&left), &terms(&right)))
}

/// Bounds and special cases of a product, quotient or remainder.
pub fn algebraic(t: &Terms, term: Term) -> Vec<Term> {
    let &[a, b] = &t.children(term)[..] else { return Vec::new() };
    let width = t.width(a);
    let is = |x, value| t.eq(x, t.signed(width, value));
    let gives = |condition, value| t.implies(condition, t.eq(term, value));
    let abs = |x| t.ite(t.is_negative(x), t.neg(x), x);
    let zero = t.zero(width);
    match t.op(term) {
        Op::Mul => vec![gives(t.or(is(a, 0), is(b, 0)), zero), gives(is(a, 1), b), gives(is(b, 1), a)],
        Op::UMulOverflows | Op::SMulOverflows if width > 1 => {
            vec![gives(t.any([is(a, 0), is(b, 0), is(a, 1), is(b, 1)]), Term::FALSE)]
        }
        Op::UDiv => vec![
            t.or(is(b, 0), t.ule(term, a)),
            t.eq(is(term, 0), t.ult(a, b)),
            gives(is(b, 1), a),
            t.implies(t.ugt(b, t.one(width)), t.not(t.is_negative(term))),
        ],
        Op::URem => vec![t.or(is(b, 0), t.ult(term, b)), t.ule(term, a), gives(t.ult(a, b), a)],
        Op::SDiv if width > 1 => {
            vec![gives(is(b, 1), a), gives(is(b, -1), t.neg(a)), t.eq(is(term, 0), t.ult(abs(a), abs(b)))]
        }
        Op::SRem => vec![
            t.or(is(b, 0), t.ult(abs(term), abs(b))),
            t.or(is(term, 0), t.eq(t.is_negative(term), t.is_negative(a))),
            gives(t.ult(abs(a), abs(b)), a),
        ],
        _ => Vec::new(),
    }
}
