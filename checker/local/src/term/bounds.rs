//! What an integer can be unless it is poison: known bits, and an unsigned and a signed range. They may say too little, never
//! too much.

use tv_parser::ir::{BinaryOp, CastOp, Flags, IntPredicate};

use super::concrete::{inverse, mask, signed};
use super::{Head, Kind, Math};

/// The least and the greatest.
type Span = (i128, i128);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bounds {
    pub width: u32,
    pub zeros: u64,
    pub ones: u64,
    pub unsigned: (u64, u64),
    pub signed: (i64, i64),
}

impl Bounds {
    pub fn any(width: u32) -> Bounds {
        let greatest = (mask(width) >> 1) as i64;
        Bounds { width, zeros: 0, ones: 0, unsigned: (0, mask(width)), signed: (!greatest, greatest) }
    }

    pub fn exactly(width: u32, bits: u64) -> Bounds {
        let as_signed = signed(bits, width);
        Bounds { width, zeros: !bits & mask(width), ones: bits, unsigned: (bits, bits), signed: (as_signed, as_signed) }
    }

    /// A wrapping, half-open range.
    pub fn within(width: u32, low: u64, high: u64) -> Bounds {
        let length = high.wrapping_sub(low).wrapping_sub(1) & mask(width);
        Bounds::wrapped(width, (low.into(), i128::from(low) + i128::from(length)))
    }

    /// The integers of a span, wrapped to the width.
    fn wrapped(width: u32, (low, high): Span) -> Bounds {
        let mut bounds = Bounds::any(width);
        if low > high || low.unsigned_abs().max(high.unsigned_abs()) >= 1 << 125 || high - low > mask(width).into() {
            return bounds;
        }
        let (low, high) = (low as u64 & mask(width), high as u64 & mask(width));
        if low <= high {
            bounds.unsigned = (low, high);
        }
        if signed(low, width) <= signed(high, width) {
            bounds.signed = (signed(low, width), signed(high, width));
        }
        bounds.tightened().unwrap_or(bounds)
    }

    fn of_bits(width: u32, zeros: u64, ones: u64) -> Bounds {
        let bounds = Bounds { zeros: zeros & mask(width), ones: ones & mask(width), ..Bounds::any(width) };
        bounds.tightened().unwrap_or(bounds)
    }

    pub fn constant(self) -> Option<u64> {
        (self.unsigned.0 == self.unsigned.1).then_some(self.unsigned.0)
    }

    /// The unsigned span, and the signed one.
    pub fn spans(self) -> [Span; 2] {
        [(self.unsigned.0.into(), self.unsigned.1.into()), (self.signed.0.into(), self.signed.1.into())]
    }

    /// What both allow. `None` if that is nothing.
    pub fn meet(self, other: Bounds) -> Option<Bounds> {
        let unsigned = (self.unsigned.0.max(other.unsigned.0), self.unsigned.1.min(other.unsigned.1));
        let signed = (self.signed.0.max(other.signed.0), self.signed.1.min(other.signed.1));
        Bounds { zeros: self.zeros | other.zeros, ones: self.ones | other.ones, unsigned, signed, ..self }.tightened()
    }

    /// At least what both allow.
    pub fn and(self, other: Bounds) -> Bounds {
        self.meet(other).unwrap_or(self)
    }

    /// At least what either allows.
    pub fn or(self, other: Bounds) -> Bounds {
        let unsigned = (self.unsigned.0.min(other.unsigned.0), self.unsigned.1.max(other.unsigned.1));
        let signed = (self.signed.0.min(other.signed.0), self.signed.1.max(other.signed.1));
        Bounds { zeros: self.zeros & other.zeros, ones: self.ones & other.ones, unsigned, signed, ..self }
    }

    pub fn allows(self, other: Bounds) -> bool {
        self.or(other) == self
    }

    /// Lets each kind of bound sharpen the others.
    fn tightened(mut self) -> Option<Bounds> {
        let (width, all, sign) = (self.width, mask(self.width), 1 << (self.width - 1));
        for _ in 0..2 {
            let (mut low, mut high) = (self.unsigned.0.max(self.ones), self.unsigned.1.min(!self.zeros & all));
            let mut least = self.signed.0.max(signed(self.ones | sign & !self.zeros, width));
            let mut most = self.signed.1.min(signed(!self.zeros & all & !(sign & !self.ones), width));
            // The values without the sign bit, and those with it.
            let plus = (low.max(least.max(0) as u64), high.min(most.max(0) as u64));
            let minus = (low.max(least.min(-1) as u64 & all), high.min(most.min(-1) as u64 & all));
            let (has_plus, has_minus) = (most >= 0 && plus.0 <= plus.1, least < 0 && minus.0 <= minus.1);
            if !has_plus && !has_minus || self.zeros & self.ones != 0 {
                return None;
            }
            (low, high) = (if has_plus { plus.0 } else { minus.0 }, if has_minus { minus.1 } else { plus.1 });
            least = signed(if has_minus { minus.0 } else { plus.0 }, width);
            most = signed(if has_plus { plus.1 } else { minus.1 }, width);
            let prefix = if low == high { all } else { !mask(64 - (low ^ high).leading_zeros()) & all };
            (self.zeros, self.ones) = (self.zeros | !low & prefix, self.ones | low & prefix);
            (self.unsigned, self.signed) = ((low, high), (least, most));
        }
        Some(self)
    }

    /// The bounds of an operation's result, and whether it may be poison although no operand is.
    pub fn forward(head: Head, width: u32, args: &[Bounds]) -> (Bounds, bool) {
        let (any, has) = (Bounds::any(width), |flag| head.flags.has(flag));
        match (head.kind, args) {
            (Kind::Binary(op), &[a, b]) => binary(op, head.flags, a, b),
            (Kind::Compare(predicate), &[a, b]) => {
                let is_possible = |predicate| related(predicate, a, b).is_some_and(|own| own.meet(a).is_some());
                let result = match (is_possible(predicate), is_possible(inverse(predicate))) {
                    (true, true) => any,
                    (holds, _) => Bounds::exactly(1, holds.into()),
                };
                (result, has(Flags::SAMESIGN) && (a.zeros & b.zeros | a.ones & b.ones) >> (a.width - 1) == 0)
            }
            (Kind::Cast(op @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc)), &[a]) => {
                let [unsigned, signed] = a.spans();
                let kept = mask(a.width.min(width));
                let bits = Bounds::of_bits(width, a.zeros & kept, a.ones & kept);
                let mut spans = match op {
                    CastOp::ZExt => [unsigned; 2],
                    CastOp::SExt => [signed; 2],
                    _ => [unsigned, signed],
                };
                if has(Flags::NNEG) {
                    spans[1] = (signed.0.max(0), signed.1);
                }
                let (result, wraps) = fitted(width, head.flags, spans);
                (result.and(bits), wraps || has(Flags::NNEG) && signed.0 < 0)
            }
            (Kind::Within(low, high), &[a]) => {
                let distance = binary(BinaryOp::Sub, Flags::NONE, a, Bounds::exactly(width, low)).0;
                (a.and(Bounds::within(width, low, high)), distance.unsigned.1 >= high.wrapping_sub(low) & mask(width))
            }
            (Kind::Select, &[condition, a, b]) => {
                (condition.constant().map_or(a.or(b), |bit| [b, a][bit as usize]), false)
            }
            (Kind::Math(math), &[a, ..]) => {
                let b = args[args.len() - 1];
                let pick = |view: usize, pick: fn(i128, i128) -> i128| {
                    let (x, y) = (a.spans()[view], b.spans()[view]);
                    a.or(b).and(Bounds::wrapped(width, (pick(x.0, y.0), pick(x.1, y.1))))
                };
                let [(low, high), (least, most)] = a.spans();
                let result = match math {
                    Math::UMin => pick(0, i128::min),
                    Math::UMax => pick(0, i128::max),
                    Math::SMin => pick(1, i128::min),
                    Math::SMax => pick(1, i128::max),
                    Math::Abs => {
                        Bounds::wrapped(width, (0, most.max(-least).min(any.spans()[1].1 + i128::from(b.ones == 0))))
                    }
                    Math::USubSat => {
                        Bounds::wrapped(width, ((low - b.spans()[0].1).max(0), (high - b.spans()[0].0).max(0)))
                    }
                    Math::Ctpop => Bounds::wrapped(width, (0, (width - a.zeros.count_ones()).into())),
                    Math::Ctlz | Math::Cttz => {
                        Bounds::wrapped(width, (0, i128::from(width) - i128::from(low > 0 || b.ones == 1)))
                    }
                    _ => any,
                };
                (result, matches!(math, Math::Abs | Math::Ctlz | Math::Cttz))
            }
            _ => (any, true),
        }
    }

    /// What the operand at `index` can be, if the operation is not poison and has this `result`. `None` if it cannot have it.
    pub fn backward(head: Head, result: Bounds, args: &[Bounds], index: usize) -> Option<Bounds> {
        let (own, other) = (args[index], args[args.len() - 1 - index]);
        let (width, plain) = (own.width, |op, a, b| binary(op, Flags::NONE, a, b).0);
        let cast = |op| Bounds::forward(Head::plain(Kind::Cast(op), head.ty), width, &[result]).0;
        let allowed = match head.kind {
            Kind::Compare(predicate) => {
                let Some(bit) = result.constant() else { return Some(own) };
                let predicate = if bit == 1 { predicate } else { inverse(predicate) };
                let sign = if head.flags.has(Flags::SAMESIGN) { 1 << (width - 1) } else { 0 };
                let allowed = related(if index == 0 { predicate } else { mirrored(predicate) }, own, other)?;
                allowed.meet(Bounds::of_bits(width, other.zeros & sign, other.ones & sign))?
            }
            Kind::Binary(BinaryOp::Add) => binary(BinaryOp::Sub, head.flags, result, other).0,
            Kind::Binary(BinaryOp::Sub) if index == 0 => binary(BinaryOp::Add, head.flags, result, other).0,
            Kind::Binary(BinaryOp::Sub) => binary(BinaryOp::Sub, head.flags, other, result).0,
            Kind::Binary(BinaryOp::Xor) => plain(BinaryOp::Xor, result, other),
            Kind::Binary(BinaryOp::And) => Bounds::of_bits(width, result.zeros & other.ones, result.ones)
                .and(Bounds::wrapped(width, (result.unsigned.0.into(), mask(width).into()))),
            Kind::Binary(BinaryOp::Or) => Bounds::of_bits(width, result.zeros, result.ones & other.zeros)
                .and(Bounds::wrapped(width, (0, result.unsigned.1.into()))),
            Kind::Binary(BinaryOp::LShr) if index == 0 => {
                match other.constant().filter(|&by| by < width.min(60).into()) {
                    Some(by) => {
                        let (low, high) = result.spans()[0];
                        Bounds::wrapped(width, (low << by, (((high + 1) << by) - 1).min(mask(width).into())))
                    }
                    None => own,
                }
            }
            Kind::Cast(CastOp::ZExt | CastOp::SExt) => cast(CastOp::Trunc),
            Kind::Cast(CastOp::Trunc) if head.flags.has(Flags::NUW) => cast(CastOp::ZExt),
            Kind::Cast(CastOp::Trunc) if head.flags.has(Flags::NSW) => cast(CastOp::SExt),
            Kind::Cast(CastOp::Trunc) => Bounds::of_bits(width, result.zeros, result.ones),
            Kind::Within(low, high) => result.and(Bounds::within(width, low, high)),
            _ => own,
        };
        own.meet(allowed)
    }
}

fn mirrored(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    let pairs = [(Ult, Ugt), (Ule, Uge), (Slt, Sgt), (Sle, Sge)];
    let both_ways = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    { both_ways }.find(|pair| pair.0 == predicate).map_or(predicate, |pair| pair.1)
}

/// What a value within `own` can be if it compares so with `other`. `None` if nothing can.
fn related(predicate: IntPredicate, own: Bounds, other: Bounds) -> Option<Bounds> {
    use IntPredicate::*;
    let view = usize::from(matches!(predicate, Slt | Sle | Sgt | Sge));
    let ((least, most), (low, high)) = (Bounds::any(own.width).spans()[view], other.spans()[view]);
    let span = match predicate {
        Eq => return Some(other),
        Ne if other.constant().is_none() => return Some(own),
        Ne => {
            let trimmed = |view: usize| {
                let ((low, high), value) = (own.spans()[view], other.spans()[view].0);
                let span = (low + i128::from(low == value), high - i128::from(high == value));
                (span.0 <= span.1).then(|| Bounds::wrapped(own.width, span))
            };
            return trimmed(0)?.meet(trimmed(1)?);
        }
        Ult | Slt => (least, high - 1),
        Ule | Sle => (least, high),
        Ugt | Sgt => (low + 1, most),
        Uge | Sge => (low, most),
    };
    (span.0 <= span.1).then(|| Bounds::wrapped(own.width, span))
}

/// The bounds of a result that is in both spans before it wraps, and whether it may wrap against the flags.
fn fitted(width: u32, flags: Flags, spans: [Span; 2]) -> (Bounds, bool) {
    let (mut result, mut wraps) = (Bounds::any(width), false);
    for ((span, whole), flag) in spans.into_iter().zip(result.spans()).zip([Flags::NUW, Flags::NSW]) {
        let kept = if flags.has(flag) { (span.0.max(whole.0), span.1.min(whole.1)) } else { span };
        (result, wraps) = (result.and(Bounds::wrapped(width, kept)), wraps || kept != span);
    }
    (result, wraps)
}

fn binary(op: BinaryOp, flags: Flags, a: Bounds, b: Bounds) -> (Bounds, bool) {
    let (width, [x, y]) = (a.width, [a, b].map(Bounds::spans));
    let (bits, span) = (|zeros, ones| Bounds::of_bits(width, zeros, ones), |span| Bounds::wrapped(width, span));
    let corners = |x: Span, y: Span, op: fn(i128, i128) -> i128| {
        let all = [op(x.0, y.0), op(x.0, y.1), op(x.1, y.0), op(x.1, y.1)];
        all.into_iter().fold((i128::MAX, i128::MIN), |(low, high), one| (low.min(one), high.max(one)))
    };
    let arithmetic = |y: [Span; 2], op, bits: Bounds| {
        let (result, wraps) = fitted(width, flags, [corners(x[0], y[0], op), corners(x[1], y[1], op)]);
        (result.and(bits), wraps)
    };
    let low_bits = |count: u32| if count == 0 { 0 } else { mask(count.min(64)) };
    let known = low_bits(((a.zeros | a.ones) & (b.zeros | b.ones)).trailing_ones());
    let low_end = |value: u64, zeros: u64| bits(!value & known | zeros, value & known);
    let by = (y[0].0.min(63), y[0].1.min(i128::from(width) - 1).max(y[0].0.min(63)));
    let is_too_far = b.unsigned.1 >= width.into();
    let is_inexact = flags.has(Flags::EXACT) && u64::from(a.zeros.trailing_ones()) < b.unsigned.1;
    let shifted = |shift: &dyn Fn(u64, u64) -> u64, fill: u64| match b.constant().filter(|_| !is_too_far) {
        Some(by) => bits(shift(a.zeros, by) | fill, shift(a.ones, by)),
        None => bits(fill, 0),
    };
    match op {
        BinaryOp::Add => {
            // A carry is known where it is the same for the least and the greatest operands.
            let (greatest, least) = ((!a.zeros).wrapping_add(!b.zeros), a.ones.wrapping_add(b.ones));
            let carries = !(greatest ^ a.zeros ^ b.zeros) | (least ^ a.ones ^ b.ones);
            let known = (a.zeros | a.ones) & (b.zeros | b.ones) & carries;
            arithmetic(y, |x, y| x + y, bits(!least & known, least & known))
        }
        BinaryOp::Sub => arithmetic(y, |x, y| x - y, low_end(a.ones.wrapping_sub(b.ones), 0)),
        BinaryOp::Mul => {
            let zeros = low_bits(a.zeros.trailing_ones() + b.zeros.trailing_ones());
            arithmetic(y, i128::saturating_mul, low_end(a.ones.wrapping_mul(b.ones), zeros))
        }
        BinaryOp::Shl => {
            let zeros = low_bits(a.zeros.trailing_ones() + by.0 as u32);
            let (result, wraps) =
                arithmetic([(1 << by.0, 1 << by.1); 2], i128::saturating_mul, shifted(&|bits, by| bits << by, zeros));
            (result, wraps || is_too_far)
        }
        BinaryOp::LShr => {
            (span(corners(x[0], by, |x, by| x >> by)).and(shifted(&|bits, by| bits >> by, 0)), is_too_far || is_inexact)
        }
        BinaryOp::AShr => {
            let bits = shifted(&|bits, by| (signed(bits, width) >> by) as u64, 0);
            (span(corners(x[1], by, |x, by| x >> by)).and(bits), is_too_far || is_inexact)
        }
        BinaryOp::And => (bits(a.zeros | b.zeros, a.ones & b.ones).and(span((0, x[0].1.min(y[0].1)))), false),
        BinaryOp::Or => {
            let result = bits(a.zeros & b.zeros, a.ones | b.ones);
            let result = result.and(span((x[0].0.max(y[0].0), (x[0].1 + y[0].1).min(mask(width).into()))));
            (result, flags.has(Flags::DISJOINT) && a.zeros | b.zeros != mask(width))
        }
        BinaryOp::Xor => (bits(a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros), false),
        BinaryOp::UDiv => (span(corners(x[0], (y[0].0.max(1), y[0].1.max(1)), |x, y| x / y)), true),
        BinaryOp::URem => (span((0, x[0].1.min(y[0].1 - 1))), true),
        BinaryOp::SDiv if y[1].0 > 0 => (span(corners(x[1], y[1], |x, y| x / y)), true),
        BinaryOp::SRem => {
            let limit = y[1].1.max(-y[1].0).max(1) - 1;
            (span((x[1].0.clamp(-limit, 0), x[1].1.clamp(0, limit))), true)
        }
        _ => (Bounds::any(width), true),
    }
}

#[cfg(test)]
mod tests {
    use super::super::Terms;
    use super::super::concrete::evaluate;
    use super::super::sample::mix;
    use super::*;

    fn heads() -> Vec<Head> {
        use BinaryOp::*;
        use IntPredicate::*;
        let wrapping = [Flags::NONE, Flags::NUW, Flags::NSW, Flags::NUW | Flags::NSW];
        let mut all = Vec::new();
        let mut add = |kinds: &[Kind], flags: &[Flags]| {
            for &kind in kinds {
                all.extend(flags.iter().map(|&flags| Head { kind, flags, ty: Terms::BOOL }));
            }
        };
        add(&[Add, Sub, Mul, Shl].map(Kind::Binary), &wrapping);
        add(&[LShr, AShr, UDiv, SDiv].map(Kind::Binary), &[Flags::NONE, Flags::EXACT]);
        add(&[URem, SRem, And, Xor].map(Kind::Binary), &[Flags::NONE]);
        add(&[Kind::Binary(Or)], &[Flags::NONE, Flags::DISJOINT]);
        add(&[Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge].map(Kind::Compare), &[Flags::NONE, Flags::SAMESIGN]);
        add(&[Kind::Cast(CastOp::Trunc)], &wrapping);
        add(&[Kind::Cast(CastOp::ZExt)], &[Flags::NONE, Flags::NNEG]);
        add(&[Kind::Cast(CastOp::SExt), Kind::Within(1, 0), Kind::Within(3, 2), Kind::Within(1, 3)], &[Flags::NONE]);
        let math = [Math::UMin, Math::UMax, Math::SMin, Math::SMax, Math::Abs, Math::USubSat, Math::Ctpop];
        add(&math.map(Kind::Math), &[Flags::NONE]);
        all
    }

    /// A few values that are near each other or near an edge, with bounds that hold them.
    fn values(seed: &mut u64, width: u32) -> (Vec<u64>, Bounds) {
        let mut next = || {
            *seed += 1;
            mix(*seed)
        };
        let start = [0, 0, 1 << (width - 1), 1 << (width / 2), next()][next() as usize % 5];
        let (spread, count) = (1 + next() % 9, 1 + next() % 3);
        let all: Vec<u64> =
            (0..count).map(|_| start.wrapping_add(next() % spread).wrapping_sub(next() % 3) & mask(width)).collect();
        let bounds = all.iter().map(|&value| Bounds::exactly(width, value)).reduce(Bounds::or).unwrap();
        (all, if next() % 4 == 0 { bounds.or(Bounds::exactly(width, next() & mask(width))) } else { bounds })
    }

    #[test]
    fn bounds_hold_the_values() {
        let mut seed = 0;
        for (head, round) in heads().into_iter().flat_map(|head| (0..600).map(move |round| (head, round))) {
            let from = [3, 4, 8, 32, 63, 64][round % 6];
            let (to, second) = match head.kind {
                Kind::Compare(_) => (1, Some(from)),
                Kind::Cast(CastOp::Trunc) => (from / 2, None),
                Kind::Cast(_) if from == 64 => continue,
                Kind::Cast(_) => ((from * 2).min(64), None),
                Kind::Within(..) | Kind::Math(Math::Ctpop) => (from, None),
                Kind::Math(Math::Abs) => (from, Some(1)),
                _ => (from, Some(from)),
            };
            let (all, bounds): (Vec<_>, Vec<_>) =
                [from].into_iter().chain(second).map(|width| values(&mut seed, width)).unzip();
            let (result, may_be_poison) = Bounds::forward(head, to, &bounds);
            for args in itertools::Itertools::multi_cartesian_product(all.into_iter().map(Vec::into_iter)) {
                let value = evaluate(head, (from, to), &args).unwrap();
                let exact = Bounds::exactly(to, value.bits);
                assert!(
                    if value.is_poison { may_be_poison } else { result.allows(exact) },
                    "{head:?} of {args:?} in {bounds:?}"
                );
                for index in (0..args.len()).filter(|_| !value.is_poison) {
                    let own = Bounds::exactly(bounds[index].width, args[index]);
                    for result in [exact, result, exact.or(values(&mut seed, to).1)] {
                        let allowed = Bounds::backward(head, result, &bounds, index);
                        assert!(
                            allowed.is_some_and(|allowed| allowed.allows(own)),
                            "{head:?} of {args:?} in {bounds:?}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn a_flag_narrows_a_sum() {
        let head = Head { kind: Kind::Binary(BinaryOp::Add), flags: Flags::NSW, ty: Terms::BOOL };
        let (sum, may_be_poison) = Bounds::forward(head, 8, &[Bounds::within(8, 0, 128), Bounds::exactly(8, 1)]);
        assert_eq!((sum.unsigned, may_be_poison), ((1, 127), true));
    }
}
