//! Facts about functions and costly operators that are true in every model.

use tv_term::{Bits, FloatFormat, FloatOp, Op, Rounding, Term, Terms};

use crate::program::{Program, Slot};

/// Two applications of one function are equal if their arguments are.
pub fn congruence(t: &Terms, a: Term, b: Term) -> Term {
    let (a, b) = (a.min(b), a.max(b));
    let same_arguments = t.children(a).into_iter().zip(t.children(b)).map(|(x, y)| t.eq(x, y));
    t.implies(t.all(same_arguments), t.eq(a, b))
}

/// The congruence between two uses of one operator, if the last run gave them equal operands in some allowed order.
/// The factors of a product may also differ in sign.
pub fn congruence_by_value(program: &Program, a: Slot, b: Slot) -> Option<Term> {
    let (t, op) = (program.terms, program.steps[a].op);
    let commuting = match op {
        Op::Mul => program.operands(a).len(),
        Op::UMulOverflows | Op::SMulOverflows | Op::Float(FloatOp::Add | FloatOp::Mul | FloatOp::Fma, ..) => 2,
        _ => 0,
    };
    let [mut left, mut right] = [a, b].map(|slot| program.operands(slot).to_vec());
    if left.len() != right.len() || program.steps[a].width != program.steps[b].width {
        return None;
    }
    let key = |slot: Slot| if op == Op::Mul { program.values[slot].abs() } else { program.values[slot].clone() };
    for operands in [&mut left, &mut right] {
        operands[..commuting].sort_by_key(|&operand| (key(operand), operand));
    }
    if left.iter().zip(&right).any(|(&x, &y)| key(x) != key(y)) {
        return None;
    }
    let mut result = program.steps[b].term;
    let same_operands = left.iter().zip(&right).map(|(&x, &y)| {
        let negated = program.values[x] != program.values[y];
        let sign = |term| if negated { t.neg(term) } else { term };
        result = sign(result);
        t.eq(program.steps[x].term, sign(program.steps[y].term))
    });
    Some(t.implies(t.all(same_operands), t.eq(program.steps[a].term, result)))
}

/// What is known of a costly operator without its circuit: bounds, special cases, and links to related operators.
pub fn algebraic(t: &Terms, term: Term) -> Vec<Term> {
    if let Op::Float(op, format, rounding) = t.op(term) {
        return float(t, term, op, format, rounding);
    }
    let &[a, b] = &t.children(term)[..] else { return Vec::new() };
    match t.op(term) {
        _ if t.width(a) == 1 => Vec::new(),
        Op::Mul => product(t, term, a, b),
        Op::UMulOverflows | Op::SMulOverflows => {
            let trivial = t.any([a, b].map(|factor| t.ule(factor, t.one(t.width(a)))));
            let bits = if t.op(term) == Op::UMulOverflows { unsigned_bits } else { signed_bits };
            vec![t.implies(t.or(trivial, t.bool(bits(t, a) + bits(t, b) <= t.width(a))), t.not(term))]
        }
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem => {
            [division(t, term, a, b), division_of_product(t, term, a, b)].concat()
        }
        _ => Vec::new(),
    }
}

fn float(t: &Terms, term: Term, op: FloatOp, format: FloatFormat, rounding: Rounding) -> Vec<Term> {
    let magnitude = |x| t.and(x, t.signed_max(t.width(x)));
    let is_nan = |format: FloatFormat, x| {
        let infinity = Bits::low_mask(format.bits(), format.exponent_bits()).shl(format.fraction_bits());
        t.ugt(magnitude(x), t.constant(infinity))
    };
    let (args, nan) = (t.children(term), t.constant(format.nan()));
    let given_nan = match op {
        FloatOp::FromSigned | FloatOp::FromUnsigned => return vec![t.not(is_nan(format, term))],
        FloatOp::Convert(from) => is_nan(from, args[0]),
        _ => t.any(args.iter().map(|&arg| is_nan(format, arg))),
    };
    let mut lemmas = vec![t.implies(t.or(given_nan, is_nan(format, term)), t.eq(term, nan))];
    match op {
        FloatOp::Convert(_) | FloatOp::RoundToIntegral => lemmas.push(t.implies(is_nan(format, term), given_nan)),
        FloatOp::Mul | FloatOp::Div if rounding == Rounding::NearestEven => {
            let unsigned = t.float(op, format, rounding, &[magnitude(args[0]), magnitude(args[1])]);
            let signed = t.or(magnitude(unsigned), t.and(t.xor(args[0], args[1]), t.signed_min(format.bits())));
            lemmas.push(t.eq(term, t.ite(t.eq(unsigned, nan), nan, signed)));
        }
        _ => {}
    }
    lemmas
}

fn product(t: &Terms, term: Term, a: Term, b: Term) -> Vec<Term> {
    let width = t.width(term);
    let gives = |condition, value| t.implies(condition, t.eq(term, value));
    let mut lemmas = Vec::new();
    for (x, y) in [(a, b), (b, a)] {
        lemmas.extend([gives(t.is_zero(x), x), gives(t.eq(x, t.one(width)), y)]);
        for (quotient, remainder) in [(Op::UDiv, Op::URem), (Op::SDiv, Op::SRem)] {
            if let Some([dividend, divisor]) = t.as_op(quotient, x) {
                lemmas.push(gives(t.eq(y, divisor), t.sub(dividend, t.build(remainder, width, &[dividend, divisor]))));
            }
        }
    }
    // A product of extended factors is the extended product, unless that overflows.
    let mut link = |narrow: u32, overflow: Op, extend: fn(&Terms, Term, u32) -> Term| {
        if (1..width).contains(&narrow) {
            let factors = [a, b].map(|x| t.trunc(x, narrow));
            let (short, overflows) = (t.trunc(term, narrow), t.build(overflow, 1, &factors));
            let fits = t.eq(term, extend(t, short, width));
            lemmas.push(if width >= 2 * narrow { t.xor(overflows, fits) } else { t.or(overflows, fits) });
            // Extraction is built raw, because the normaliser would turn this lemma into `true`.
            lemmas.push(t.eq(t.raw(Op::Extract(0), narrow, &[term]), short));
        }
    };
    link(unsigned_bits(t, a).max(unsigned_bits(t, b)), Op::UMulOverflows, Terms::zext);
    link(signed_bits(t, a).max(signed_bits(t, b)), Op::SMulOverflows, Terms::sext);
    lemmas.extend(product_bounds(t, term, a, b));
    lemmas
}

/// A product of short factors lies between the products of their extremes.
fn product_bounds(t: &Terms, term: Term, a: Term, b: Term) -> Vec<Term> {
    let (width, mut bounds) = (t.width(term), Vec::new());
    if unsigned_bits(t, a) + unsigned_bits(t, b) <= width {
        bounds.push(t.ule(term, t.constant(t.unsigned_range(a).1.mul(&t.unsigned_range(b).1))));
    }
    let (m, n) = (signed_bits(t, a), signed_bits(t, b));
    if m + n <= width {
        let most = t.constant(Bits::power_of_two(width, m + n - 2));
        let least = t.sub(t.constant(Bits::power_of_two(width, m.min(n) - 1)), most);
        bounds.extend([t.sle(term, most), t.sle(least, term)]);
    }
    bounds
}

/// How many bits are enough for a term as an unsigned number.
fn unsigned_bits(t: &Terms, x: Term) -> u32 {
    t.width(x) - t.unsigned_range(x).1.leading_zeros()
}

/// And as a signed one.
fn signed_bits(t: &Terms, x: Term) -> u32 {
    match (t.as_op(Op::SExt, x), t.as_const(x)) {
        (Some([inner]), _) => t.width(inner),
        (_, Some(value)) => (t.width(x) + 1 - value.abs().leading_zeros()).min(t.width(x)),
        _ => t.width(x),
    }
}

fn division(t: &Terms, term: Term, a: Term, b: Term) -> Vec<Term> {
    let width = t.width(term);
    let is = |x, value| t.eq(x, t.signed(width, value));
    let gives = |condition, value| t.implies(condition, t.eq(term, value));
    let negated_if = |condition, x| t.ite(condition, t.neg(x), x);
    let abs = |x| negated_if(t.is_negative(x), x);
    let mut lemmas = match t.op(term) {
        Op::UDiv => vec![
            t.or(is(b, 0), t.ule(term, a)),
            t.eq(is(term, 0), t.ult(a, b)),
            gives(is(b, 1), a),
            gives(t.and(t.eq(a, b), t.not(is(b, 0))), t.one(width)),
            t.implies(t.ugt(b, t.one(width)), t.not(t.is_negative(term))),
        ],
        Op::URem => vec![
            t.or(is(b, 0), t.ult(term, b)),
            t.ule(term, a),
            gives(t.ult(a, b), a),
            gives(t.eq(a, b), t.zero(width)),
        ],
        Op::SDiv => vec![t.eq(term, negated_if(t.is_negative(t.xor(a, b)), t.udiv(abs(a), abs(b))))],
        _ => vec![t.eq(term, negated_if(t.is_negative(a), t.urem(abs(a), abs(b))))],
    };
    if matches!(t.op(term), Op::UDiv | Op::URem) && !t.is_const(b) {
        let below = t.sub(b, t.one(width));
        let is_power_of_two = t.and(t.not(is(b, 0)), t.is_zero(t.and(b, below)));
        lemmas
            .push(gives(is_power_of_two, if t.op(term) == Op::UDiv { t.lshr(a, t.cttz(b)) } else { t.and(a, below) }));
    }
    lemmas
}

/// A product that does not overflow divides by either factor.
fn division_of_product(t: &Terms, term: Term, a: Term, b: Term) -> Vec<Term> {
    let Some([x, y]) = t.as_op(Op::Mul, a) else { return Vec::new() };
    let op = t.op(term);
    let overflows = if matches!(op, Op::UDiv | Op::URem) { t.umul_overflows(x, y) } else { t.smul_overflows(x, y) };
    let by_factor = |(factor, other)| {
        let value = if matches!(op, Op::UDiv | Op::SDiv) { other } else { t.zero(t.width(a)) };
        t.any([overflows, t.is_zero(b), t.ne(b, factor), t.eq(term, value)])
    };
    [(x, y), (y, x)].map(by_factor).into()
}
