//! Sets of integers of at most 64 bits, as a few intervals. Each operation gives a superset of its results that are
//! not poison.

use itertools::Itertools;
use smallvec::SmallVec;
use tv_parser::ir::{AttributeArg, BinaryOp, CastOp, Flags, IntPredicate};

const MOST_PIECES: usize = 4;

/// Both ends belong to it.
type Piece = (i128, i128);
type Pieces = SmallVec<[Piece; MOST_PIECES + 1]>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ints {
    pub width: u32,
    /// Unsigned, ascending, and with gaps between them.
    pieces: SmallVec<[(u64, u64); 2]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Unsigned,
    Signed,
}

use Sign::{Signed, Unsigned};

impl Sign {
    fn limits(self, width: u32) -> Piece {
        match self {
            Unsigned => (0, (1 << width) - 1),
            Signed => (-(1 << (width - 1)), (1 << (width - 1)) - 1),
        }
    }
}

impl Ints {
    /// The numbers of these intervals, each modulo the width.
    pub fn wrapped(width: u32, intervals: impl IntoIterator<Item = Piece>) -> Ints {
        let (size, mut all) = (1i128 << width, Pieces::new());
        for (low, high) in intervals.into_iter().filter(|(low, high)| low <= high) {
            let (start, end) = (low.rem_euclid(size), high.rem_euclid(size));
            match high.checked_sub(low) {
                Some(length) if length < size && start <= end => all.push((start, end)),
                Some(length) if length < size => all.extend([(start, size - 1), (0, end)]),
                _ => all.push((0, size - 1)),
            }
        }
        all.sort();
        let join = |a: Piece, b: Piece| if b.0 <= a.1 + 1 { Ok((a.0, a.1.max(b.1))) } else { Err((a, b)) };
        let mut all: Pieces = all.into_iter().coalesce(join).collect();
        while all.len() > MOST_PIECES {
            let nearest = (1..all.len()).min_by_key(|&at| all[at].0 - all[at - 1].1).unwrap_or(1);
            all[nearest - 1].1 = all.remove(nearest).1;
        }
        Ints { width, pieces: all.into_iter().map(|(low, high)| (low as u64, high as u64)).collect() }
    }

    pub fn full(width: u32) -> Ints {
        Ints::wrapped(width, [Unsigned.limits(width)])
    }

    pub fn only(width: u32, value: u64) -> Ints {
        Ints::wrapped(width, [(value.into(), value.into())])
    }

    /// From `low` up to `high`, which is left out, and round the end if need be.
    pub fn between(width: u32, low: u64, high: u64) -> Ints {
        let length = (i128::from(high) - i128::from(low)).rem_euclid(1 << width);
        Ints::wrapped(width, [(low.into(), i128::from(low) + length - 1)])
    }

    /// What the attribute `range` allows.
    pub fn of_attribute(argument: &AttributeArg) -> Option<Ints> {
        let AttributeArg::Range { width: width @ 1..=64, low, high } = argument else { return None };
        Some(Ints::between(*width, low.try_into().ok()?, high.try_into().ok()?))
    }

    /// The ends of the smallest `range` that holds the set, unless that is empty or full.
    pub fn hull(&self) -> Option<(u64, u64)> {
        let mask = u64::MAX >> (64 - self.width);
        let gaps = self.pieces.iter().circular_tuple_windows().map(|(a, b)| (b.0, a.1.wrapping_add(1) & mask));
        gaps.filter(|(low, high)| low != high).max_by_key(|(low, high)| low.wrapping_sub(*high) & mask)
    }

    pub fn as_attribute(&self) -> Option<AttributeArg> {
        self.hull().map(|(low, high)| AttributeArg::Range { width: self.width, low: low.into(), high: high.into() })
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn single(&self) -> Option<u64> {
        self.pieces.iter().exactly_one().ok().filter(|(low, high)| low == high).map(|piece| piece.0)
    }

    /// Its members, if there are just so many.
    pub fn members<const N: usize>(&self) -> Option<[u64; N]> {
        self.pieces.iter().flat_map(|&(low, high)| low..=high).take(N + 1).collect_array()
    }

    pub fn contains(&self, value: u64) -> bool {
        self.pieces.iter().any(|&(low, high)| (low..=high).contains(&value))
    }

    pub fn is_within(&self, other: &Ints) -> bool {
        self.pieces.iter().all(|ours| other.pieces.iter().any(|theirs| theirs.0 <= ours.0 && ours.1 <= theirs.1))
    }

    pub fn union(&self, other: &Ints) -> Ints {
        Ints::wrapped(self.width, self.view(Unsigned).into_iter().chain(other.view(Unsigned)))
    }

    /// It may have more than both have, where they have too many pieces in common.
    pub fn intersection(&self, other: &Ints) -> Ints {
        let both = self.view(Unsigned).into_iter().cartesian_product(other.view(Unsigned));
        Ints::wrapped(self.width, both.map(|(a, b)| (a.0.max(b.0), a.1.min(b.1))))
    }

    /// The pieces as numbers. None has both signs.
    fn view(&self, sign: Sign) -> Pieces {
        let all = self.pieces.iter().map(|&(low, high)| (i128::from(low), i128::from(high)));
        let (half, size) = (1i128 << (self.width - 1), 1i128 << self.width);
        let halves = |(low, high): Piece| [(low, high.min(half - 1)), (low.max(half) - size, high - size)];
        match sign {
            Unsigned => all.collect(),
            Signed => all.flat_map(halves).filter(|(low, high)| low <= high).collect(),
        }
    }

    /// The results of an operation that is monotone in each operand within each piece. With `is_exact`, those that
    /// overflow are poison.
    fn corners(&self, other: &Ints, sign: Sign, is_exact: bool, op: impl Fn(i128, i128) -> i128) -> Ints {
        let (least, most) = sign.limits(self.width);
        let results = self.view(sign).into_iter().cartesian_product(other.view(sign)).map(|(a, b)| {
            let all = [op(a.0, b.0), op(a.0, b.1), op(a.1, b.0), op(a.1, b.1)];
            let (low, high) = all.into_iter().minmax().into_option().unwrap_or((least, most));
            match is_exact {
                true => (low.max(least), high.min(most)),
                false if high == i128::MAX => (least, most),
                false => (low, high),
            }
        });
        Ints::wrapped(self.width, results)
    }

    fn arithmetic(&self, other: &Ints, flags: Flags, op: impl Fn(i128, i128) -> i128) -> Ints {
        let unsigned = self.corners(other, Unsigned, flags.has(Flags::NUW), &op);
        unsigned.intersection(&self.corners(other, Signed, flags.has(Flags::NSW), &op))
    }

    /// The results of a bitwise operation, from the least and the most that each piece's common bits allow.
    fn bitwise(&self, other: &Ints, op: impl Fn([Piece; 2], [Piece; 2]) -> Piece) -> Ints {
        let bits = |(low, high): Piece| {
            let open = (1i128 << (128 - (low ^ high).leading_zeros())) - 1;
            (low & !open, low | open)
        };
        let both = self.view(Unsigned).into_iter().cartesian_product(other.view(Unsigned));
        Ints::wrapped(self.width, both.map(|(a, b)| op([a, b], [bits(a), bits(b)])))
    }

    pub fn binary(&self, op: BinaryOp, flags: Flags, other: &Ints) -> Ints {
        let width = self.width;
        let divisors = || other.intersection(&Ints::between(width, 1, 0));
        let amounts = || other.intersection(&Ints::wrapped(width, [(0, i128::from(width) - 1)]));
        let remainders = |sign: Sign| {
            Ints::wrapped(
                width,
                self.view(sign).into_iter().cartesian_product(divisors().view(sign)).map(|(a, b)| {
                    let (near, far) = (b.0.abs().min(b.1.abs()), b.0.abs().max(b.1.abs()));
                    match a {
                        _ if a.0 == a.1 && b.0 == b.1 && near > 0 => (a.0 % b.0, a.0 % b.0),
                        _ if a.0.abs().max(a.1.abs()) < near => a,
                        (low @ ..0, _) => (low.max(1 - far), 0),
                        (_, high) => (0, high.min(far - 1)),
                    }
                }),
            )
        };
        let quotient = |a: i128, b: i128| a.checked_div(b).unwrap_or(a);
        match op {
            BinaryOp::Add => self.arithmetic(other, flags, |a, b| a + b),
            BinaryOp::Sub => self.arithmetic(other, flags, |a, b| a - b),
            BinaryOp::Mul => self.arithmetic(other, flags, i128::saturating_mul),
            BinaryOp::Shl if width > 2 => {
                let shifted = self.arithmetic(&amounts(), flags, |a, b| a.saturating_mul(1 << b.clamp(0, 63)));
                let least = amounts().pieces.first().map_or(0, |piece| piece.0.min(63));
                shifted.intersection(&Ints::wrapped(width, [(0, (1 << width) - (1 << least))]))
            }
            BinaryOp::LShr => self.corners(&amounts(), Unsigned, false, |a, b| a >> b.clamp(0, 63)),
            BinaryOp::AShr if width > 2 => self.corners(&amounts(), Signed, false, |a, b| a >> b.clamp(0, 63)),
            BinaryOp::UDiv => self.corners(&divisors(), Unsigned, false, quotient),
            BinaryOp::SDiv => self.corners(&divisors(), Signed, true, quotient),
            BinaryOp::URem => remainders(Unsigned),
            BinaryOp::SRem => remainders(Signed),
            BinaryOp::And => self.bitwise(other, |[a, b], [x, y]| (x.0 & y.0, (x.1 & y.1).min(a.1).min(b.1))),
            BinaryOp::Or => self.bitwise(other, |[a, b], [x, y]| ((x.0 | y.0).max(a.0).max(b.0), x.1 | y.1)),
            BinaryOp::Xor => self.bitwise(other, |_, [x, y]| (x.0 & !y.1 | y.0 & !x.1, x.1 & !y.0 | y.1 & !x.0)),
            _ => Ints::full(width),
        }
    }

    /// Whether no member is negative.
    pub fn is_natural(&self) -> bool {
        self.view(Signed).iter().all(|piece| piece.0 >= 0)
    }

    /// Those of `nuw` and `nsw` that make no poison of an operation on any two members.
    pub fn true_flags(&self, op: BinaryOp, other: &Ints) -> Flags {
        let is_amount = other.view(Unsigned).iter().all(|piece| piece.1 < i128::from(self.width) - 1);
        let apply: fn(i128, i128) -> i128 = match op {
            BinaryOp::Add => |a, b| a + b,
            BinaryOp::Sub => |a, b| a - b,
            BinaryOp::Mul => i128::saturating_mul,
            BinaryOp::Shl if is_amount => |a, b| a << b,
            _ => return Flags::NONE,
        };
        Ints::flags_where(|sign| {
            let ends = |set: &Ints| set.view(sign).into_iter().flat_map(|(low, high)| [low, high]).collect_vec();
            let (least, most) = sign.limits(self.width);
            ends(self).into_iter().cartesian_product(ends(other)).all(|(a, b)| (least..=most).contains(&apply(a, b)))
        })
    }

    /// The same, of a `trunc`.
    pub fn true_truncation(&self, to: u32) -> Flags {
        Ints::flags_where(|sign| {
            self.view(sign).iter().all(|it| sign.limits(to).0 <= it.0 && it.1 <= sign.limits(to).1)
        })
    }

    fn flags_where(fits: impl Fn(Sign) -> bool) -> Flags {
        let all = [(Unsigned, Flags::NUW), (Signed, Flags::NSW)].into_iter().filter(|one| fits(one.0));
        all.fold(Flags::NONE, |all, one| all | one.1)
    }

    /// The result of `llvm.{name}` on two operands.
    pub fn extreme(&self, name: &str, other: &Ints) -> Option<Ints> {
        let sign = if name.starts_with('s') { Signed } else { Unsigned };
        let (least, most) = sign.limits(self.width);
        Some(match name {
            "umin" | "smin" => self.corners(other, sign, false, i128::min),
            "umax" | "smax" => self.corners(other, sign, false, i128::max),
            "uadd.sat" | "sadd.sat" => self.corners(other, sign, false, |a, b| (a + b).clamp(least, most)),
            "usub.sat" | "ssub.sat" => self.corners(other, sign, false, |a, b| (a - b).clamp(least, most)),
            _ => return None,
        })
    }

    pub fn cast(&self, op: CastOp, flags: Flags, to: u32) -> Ints {
        let fitting = |sign: Sign, (least, most): Piece| {
            Ints::wrapped(to, self.view(sign).into_iter().map(|(low, high)| (low.max(least), high.min(most))))
        };
        match op {
            CastOp::ZExt if flags.has(Flags::NNEG) => fitting(Unsigned, Signed.limits(self.width)),
            CastOp::Trunc if flags.has(Flags::NUW) => fitting(Unsigned, Unsigned.limits(to)),
            CastOp::Trunc if flags.has(Flags::NSW) => fitting(Signed, Signed.limits(to)),
            CastOp::ZExt | CastOp::Trunc => Ints::wrapped(to, self.view(Unsigned)),
            CastOp::SExt => Ints::wrapped(to, self.view(Signed)),
            _ => Ints::full(to),
        }
    }

    /// The members that stand in this relation to some member of `other`.
    pub fn satisfying(&self, predicate: IntPredicate, other: &Ints) -> Ints {
        use IntPredicate::*;
        let sign = if matches!(predicate, Sgt | Sge | Slt | Sle) { Signed } else { Unsigned };
        let (least, most) = sign.limits(self.width);
        let ends = other.view(sign).into_iter().flat_map(|(low, high)| [low, high]).minmax().into_option();
        let allowed = ends.map(|(low, high)| match predicate {
            Ne if low == high => (low + 1, low + most),
            Eq | Ne => (least, most),
            Ugt | Sgt => (low + 1, most),
            Uge | Sge => (low, most),
            Ult | Slt => (least, high - 1),
            Ule | Sle => (least, high),
        });
        if predicate == Eq { self.intersection(other) } else { self.intersection(&Ints::wrapped(self.width, allowed)) }
    }
}

pub(crate) fn negated(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    opposite(predicate, [(Eq, Ne), (Ugt, Ule), (Uge, Ult), (Sgt, Sle), (Sge, Slt)])
}

pub(crate) fn swapped(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    opposite(predicate, [(Ugt, Ult), (Uge, Ule), (Sgt, Slt), (Sge, Sle)])
}

fn opposite<const N: usize>(predicate: IntPredicate, pairs: [(IntPredicate, IntPredicate); N]) -> IntPredicate {
    let mut both_ways = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    both_ways.find(|pair| pair.0 == predicate).map_or(predicate, |pair| pair.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: u32 = 5;

    fn members(set: &Ints) -> impl Iterator<Item = u64> + Clone + '_ {
        (0..1 << set.width).filter(|&value| set.contains(value))
    }

    fn signed(value: u64) -> i64 {
        (value << (64 - WIDTH)) as i64 >> (64 - WIDTH)
    }

    fn samples() -> impl Iterator<Item = (Ints, Ints)> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut set = move || {
            let mut piece = || (random.i128(0..32), random.i128(0..6) * random.i128(0..4));
            Ints::wrapped(WIDTH, [piece(), piece(), piece()].map(|(low, length)| (low, low + length - 1)))
        };
        (0..400).map(move |_| (set(), set()))
    }

    /// `None` is poison or undefined.
    fn exactly(op: BinaryOp, flags: Flags, a: u64, b: u64) -> Option<u64> {
        let ([a, b], [x, y]) = ([a as i64, b as i64], [signed(a), signed(b)]);
        let amount = (b < WIDTH.into()).then_some(b);
        let (unsigned, signed) = match op {
            BinaryOp::Add => (a + b, x + y),
            BinaryOp::Sub => (a - b, x - y),
            BinaryOp::Mul => (a * b, x * y),
            BinaryOp::Shl => (a << amount?, x << amount?),
            BinaryOp::LShr => (a >> amount?, 0),
            BinaryOp::AShr => (x >> amount?, 0),
            BinaryOp::UDiv => (a.checked_div(b)?, 0),
            BinaryOp::URem => (a.checked_rem(b)?, 0),
            BinaryOp::SDiv => (x.checked_div(y).filter(|&quotient| quotient < 16)?, 0),
            BinaryOp::SRem => (x.checked_rem(y)?, 0),
            BinaryOp::And => (a & b, 0),
            BinaryOp::Or => (a | b, 0),
            _ => (a ^ b, 0),
        };
        let overflows = flags.has(Flags::NUW) && !(0..32).contains(&unsigned)
            || flags.has(Flags::NSW) && !(-16..16).contains(&signed);
        (!overflows).then_some(unsigned as u64 & 31)
    }

    #[test]
    fn an_operation_on_sets_holds_its_results_on_members() {
        for ((ours, theirs), &op) in samples().cartesian_product(BinaryOp::ALL).filter(|(_, op)| !op.is_float()) {
            for flags in [Flags::NONE, Flags::NUW, Flags::NSW].into_iter().filter(|&one| op.allowed_flags().has(one)) {
                let results = ours.binary(op, flags, &theirs);
                let all = members(&ours).cartesian_product(members(&theirs));
                let missed = all.filter_map(|(a, b)| exactly(op, flags, a, b)).find(|&one| !results.contains(one));
                assert_eq!(missed, None, "{op:?} {flags:?} {ours:?} {theirs:?}");
                let is_harmless = |(a, b)| exactly(op, flags, a, b) == exactly(op, Flags::NONE, a, b);
                let mut all = members(&ours).cartesian_product(members(&theirs));
                assert!(!ours.true_flags(op, &theirs).has(flags) || all.all(is_harmless));
            }
        }
    }

    #[test]
    fn a_comparison_keeps_the_members_that_may_meet_it() {
        use IntPredicate::*;
        for ((ours, theirs), &predicate) in samples().cartesian_product(IntPredicate::ALL) {
            let holds = |predicate, a: u64, b: u64| match predicate {
                Eq | Ne => (a == b) == (predicate == Eq),
                Ugt | Ule => (a > b) == (predicate == Ugt),
                Uge | Ult => (a >= b) == (predicate == Uge),
                Sgt | Sle => (signed(a) > signed(b)) == (predicate == Sgt),
                Sge | Slt => (signed(a) >= signed(b)) == (predicate == Sge),
            };
            let kept = ours.satisfying(predicate, &theirs);
            for (a, b) in members(&ours).cartesian_product(members(&theirs)) {
                assert!(!holds(predicate, a, b) || kept.contains(a));
                assert_eq!(holds(predicate, a, b), holds(swapped(predicate), b, a));
                assert_ne!(holds(predicate, a, b), holds(negated(predicate), a, b));
            }
            assert!(ours.hull().is_none_or(|(low, high)| ours.is_within(&Ints::between(WIDTH, low, high))));
        }
    }
}
