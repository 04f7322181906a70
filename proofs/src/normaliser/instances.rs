//! Terms that make each rule fire. The match is exhaustive, so a new rule does not compile until it has some.

use fastrand::Rng;
use tv_term::{Bias, Bits, FloatFormat, FloatOp, Op, Rounding, Rule, Term, Terms, sample};

const COMPARISONS: [Op; 3] = [Op::Eq, Op::Ult, Op::Slt];
const OVERFLOWS: [Op; 4] = [Op::SAddOverflows, Op::SSubOverflows, Op::UMulOverflows, Op::SMulOverflows];
const BITWISE: [Op; 3] = [Op::And, Op::Or, Op::Xor];
const DIVISIONS: [Op; 4] = [Op::UDiv, Op::URem, Op::SDiv, Op::SRem];

/// Builds a rule's instances on words `w` bits wide.
#[rustfmt::skip]
pub fn build(rule: Rule, t: &Terms, w: u32, seed: u64) -> Vec<Term> {
    let mut rng = Rng::with_seed(seed << 8 | u64::from(w));
    let var = |name: &str, width: u32| t.var(&format!("{name}{width}"), width, Bias::Edge, 0);
    let n = |value: i64| t.signed(w, value);
    // Words, conditions, half words, and words short enough for Z3 to multiply and divide.
    let [x, y, z] = ["x", "y", "z"].map(|name| var(name, w));
    let [c, d, e] = ["c", "d", "e"].map(|name| var(name, 1));
    let half = w.div_ceil(2);
    let [a, b] = ["a", "b"].map(|name| var(name, half));
    let [p, q] = ["p", "q"].map(|name| t.zext(var(name, half.min(4)), w));
    // Any constants, a position in a word, and a small coefficient.
    let [k, l] = [(); 2].map(|()| t.constant(sample::edge(&mut rng, w)));
    let at = rng.u32(..w);
    let shift = t.int(w, at.into());
    let power = t.constant(Bits::power_of_two(w, at));
    let small = n([3, -1, 2, -2, 5, 6][seed as usize % 6]);

    let (za, zb, sa, sb) = (t.zext(a, w), t.zext(b, w), t.sext(a, w), t.sext(b, w));
    let slices = |term: Term| vec![t.trunc(term, half), t.extract(term, at, w - at), t.bit(term, w - 1)];
    let each = |ops: &[Op], pairs: &[(Term, Term)]| -> Vec<Term> {
        let is_test = |op| COMPARISONS.contains(op) || OVERFLOWS.contains(op);
        let apply = |(op, &(a, b))| t.build(Op::clone(op), if is_test(op) { 1 } else { t.width(a) }, &[a, b]);
        itertools::iproduct!(ops, pairs).map(apply).collect()
    };
    let format = match w { ..=16 => FloatFormat::Half, 32 => FloatFormat::Single, _ => FloatFormat::Double };
    let floats = |op| -> Vec<Term> {
        let args = ["f", "g"].map(|name| var(name, format.bits()));
        let rounding = [Rounding::NearestEven, Rounding::Down, Rounding::Up][seed as usize % 3];
        // Floats have no narrow widths.
        Vec::from_iter((w >= 8).then(|| t.float(op, format, rounding, &[args[1], args[0]])))
    };

    match rule {
        Rule::DoubleNegation => vec![t.not(t.not(x))],
        Rule::Conjunction => {
            let or = |x, y| t.or(x, y);
            let many = |name: &str| t.all((0..15).map(|index| var(&format!("{name}{index}."), 1)));
            vec![
                t.and(d, c), t.and(c, t.not(c)), t.and(t.and(c, d), t.and(e, c)), t.and(c, or(c, d)),
                t.and(c, or(t.not(c), d)), t.and(or(c, d), or(c, t.not(d))), t.all([e, or(c, d), or(c, t.not(d))]),
                t.all([t.is_zero(x), or(c, d), or(or(c, d), e)]), t.and(t.and(many("m"), c), t.and(many("n"), c)),
            ]
        }
        Rule::Disjunction => vec![t.or(c, d), t.any([c, t.not(d), t.eq(x, y)])],
        Rule::KnownValue => {
            let narrow = [(p, q), (za, k), (sa, k), (t.or(x, power), t.and(y, t.not(power))), (t.add(p, k), l)];
            let bounded = [t.add(za, zb), t.mul(p, q), t.xor(sa, sb), t.ite(c, za, k), t.udiv(p, n(3)), t.urem(p, q),
                t.sdiv(t.neg(p), n(3)), t.srem(t.neg(p), n(3)), t.shl(p, q), t.lshr(za, y), t.ashr(sa, y), t.ctpop(za),
                t.ctlz(x), t.cttz(t.or(x, power))];
            let mut found = [each(&COMPARISONS, &narrow), each(&OVERFLOWS, &narrow[..1]), each(&OVERFLOWS[..2], &narrow)].concat();
            for term in bounded {
                let facts = t.facts(term).expect("the widths have facts");
                let (low, high) = (t.int(w, facts.umin), t.int(w, facts.umax));
                found.extend([t.ult(term, low), t.ult(high, term), t.slt(term, n(facts.smin)), t.slt(n(facts.smax), term)]);
                found.push(t.and(term, t.int(w, facts.zeros | facts.ones)));
            }
            found
        }
        Rule::OneBitArithmetic => each(&[Op::Add, Op::Mul, Op::Eq, Op::Ult, Op::Slt], &[(c, d)]),
        Rule::OneBitIte => {
            let arms = [Term::TRUE, Term::FALSE, c, t.not(c), d, t.not(d), t.and(c, e)];
            itertools::iproduct!([c, t.and(c, e)], arms, arms).map(|(test, a, b)| t.ite(test, a, b)).collect()
        }
        Rule::LiftChoice => {
            let (choice, bit) = (t.ite(c, k, l), t.zext(t.not(c), w));
            let ops = [Op::Add, Op::Mul, Op::Xor, Op::Shl, Op::SDiv, Op::Eq, Op::Slt];
            [each(&ops, &[(choice, small), (bit, choice), (bit, n(3))]), slices(choice)].concat()
        }

        Rule::IteNegatedCondition => vec![t.ite(t.not(c), x, y)],
        Rule::IteOfConstants => vec![t.ite(c, k, t.xor(k, power))],
        Rule::IteDecidedArm => vec![
            t.ite(c, t.ite(c, x, y), z), t.ite(c, z, t.ite(c, x, y)), t.ite(t.and(c, d), t.ite(d, x, y), z),
            t.ite(c, z, t.ite(t.and(c, d), x, y)), t.ite(c, t.zext(c, w), z),
        ],
        Rule::IteSharedArm => [x, y].into_iter()
            .flat_map(|shared| [t.ite(c, t.ite(d, x, y), shared), t.ite(c, shared, t.ite(d, x, y))]).collect(),
        Rule::IteOfEquals => vec![t.ite(t.eq(x, y), x, y), t.ite(t.eq(x, k), k, x)],
        Rule::IteMinMax => each(&COMPARISONS[1..], &[(y, x), (x, t.add(k, n(1)))]).into_iter()
            .flat_map(|less| [(x, y), (y, x), (x, k), (k, x)].map(|(a, b)| t.ite(less, a, b))).collect(),
        Rule::IteOfExtensions => [(za, zb), (sa, sb), (za, k), (k, sa)].map(|(a, b)| t.ite(c, a, b)).into(),

        Rule::NotInward => [t.add(x, y), t.neg(x), t.mul(p, q), za, t.xor(x, k), t.and(x, n(0x55)), t.or(x, n(0x55))]
            .map(|term| t.not(term)).into(),
        Rule::RedundantMask => each(&BITWISE[..2], &[(za, t.zext(t.ones(half), w)), (n(-1), x), (x, n(0)), (za, k)]),
        Rule::DisjointOr => each(&BITWISE[1..], &[(t.shl(x, shift), t.sub(power, n(1))), (t.shl(x, n(half.into())), za)]),
        Rule::BitwiseBySlices => {
            let high = t.lshr(x, shift);
            each(&BITWISE, &[(x, k), (x, n(6)), (za, k), (za, zb), (za, y), (high, t.shl(y, n(1))), (high, za)])
        }
        Rule::BitwiseOfExtensions => each(&BITWISE, &[(sa, sb), (sa, n(-0x2b)), (k, sa)]),
        Rule::BitwiseChain => [Op::And, Op::Or].into_iter().flat_map(|op| {
            let own = t.build(op, w, &[x, n(0x55)]);
            each(&[op], &[(y, x), (x, t.not(x)), (x, t.and(x, y)), (x, t.or(x, y)), (t.not(x), t.not(y)), (own, k)])
        }).collect(),
        Rule::XorChain => each(&[Op::Xor], &[(y, x), (t.xor(x, y), x), (t.not(x), y), (t.xor(x, k), l), (x, n(-1))]),

        Rule::Sum => each(&[Op::Add], &[
            (t.add(x, k), l), (t.add(y, z), x), (x, t.neg(x)), (t.not(x), y), (t.mul(x, small), x), (t.neg(x), n(-1)),
            (t.ite(c, k, l), x), (t.or(za, power), y), (t.shl(x, n(half.into())), za), (t.shl(za, n(1)), za),
        ]),
        Rule::Multiple => each(&[Op::Mul], &[(x, k), (t.add(x, k), small), (t.sub(x, y), n(-1)), (za, power), (t.not(x), small)]),
        Rule::Product => each(&[Op::Mul], &[(y, x), (t.mul(y, z), x), (t.neg(x), t.mul(y, n(3))), (t.sext(c, w), x)]),
        Rule::ShiftByConstant => each(&[Op::Shl, Op::LShr, Op::AShr], &[(x, shift), (x, k), (x, n(0))]),
        Rule::DivideByConstant => {
            let negative = t.sext(var("p", half.min(4)), w);
            [each(&DIVISIONS, &[(x, n(0)), (x, n(1)), (x, n(-1)), (negative, n(-3))]), each(&DIVISIONS[..2], &[(x, power)])].concat()
        }
        Rule::DivideSmall => [each(&DIVISIONS, &[(p, p)]), vec![t.urem(p, t.or(y, t.signed_min(w)))]].concat(),
        Rule::DivideNonNegative => [each(&DIVISIONS[2..], &[(p, q)]), vec![t.ashr(za, y)]].concat(),
        Rule::DivideNarrow => each(&DIVISIONS[..2], &[(p, q), (p, n(3)), (n(7), q)]),

        Rule::ExtractOfSlices => [t.extract(t.concat(x, y), 1, w), t.extract(var("long", 2 * w), at, w)].map(slices).concat(),
        Rule::ExtractOfExtension => slices(sa),
        Rule::ExtractOfBitwise => [t.not(x), t.xor(x, k), t.and(sa, y), t.or(za, y), t.ite(c, x, k)].map(slices).concat(),
        Rule::ExtractOfSum => {
            let scaled = t.add(t.shl(t.sub(x, y), n(2)), k);
            [[t.add(x, k), t.add(za, sb), t.shl(x, shift), scaled].map(slices).concat(), vec![t.trunc(t.mul(x, y), half.min(4))]].concat()
        }
        Rule::Concatenation => {
            let rejoin = |whole: Term| t.concat(t.extract(whole, 1, w), t.bit(whole, 0));
            let long = var("long", w + 1);
            let wholes = [long, t.not(long), t.add(long, t.one(w + 1)), t.sext(a, w + 1), t.ite(c, long, t.zero(w + 1))];
            let others = [
                t.concat(t.concat(x, k), t.concat(l, y)), t.concat(t.ite(c, x, y), t.ite(c, z, k)), t.concat(t.trunc(long, w), t.one(1)),
                t.concat(t.sext(t.is_negative(x), w), x), t.concat(x, t.shl(y, shift)), t.concat(t.sext(t.extract(long, 1, w), 2 * w), t.bit(long, 0)),
            ];
            [wholes.map(rejoin).to_vec(), others.to_vec()].concat()
        }
        Rule::SignExtension => [c, za, sa, t.not(x), t.or(x, t.signed_min(w))].map(|term| t.sext(term, 2 * w)).into(),

        Rule::CompareSame => each(&[Op::Eq, Op::Ult, Op::Slt, Op::SSubOverflows], &[(x, x)]),
        Rule::CompareIte => each(&COMPARISONS, &[(t.ite(c, k, x), l), (x, t.ite(c, x, y)), (t.ite(c, x, y), t.ite(c, x, z))]),
        Rule::CompareExtensions => each(&COMPARISONS, &[(za, zb), (sa, sb), (za, k), (k, sa), (sa, n(-2))]),
        Rule::EqualSlices => each(&[Op::Eq], &[(t.concat(x, y), t.concat(z, y)), (t.concat(x, k), t.concat(l, k)), (t.concat(x, k), t.concat(y, l))]),
        Rule::EqualBitwise => each(&[Op::Eq], &[
            (t.or(x, y), n(0)), (t.and(x, y), n(-1)), (t.xor(x, y), n(0)), (t.xor(x, y), t.xor(x, z)), (t.xor(x, k), l), (x, t.xor(x, y)),
        ]),
        Rule::EqualSums => each(&[Op::Eq], &[
            (t.add(x, k), l), (t.add(x, k), t.add(y, l)), (t.sub(x, y), n(0)), (t.add(x, y), t.add(x, z)), (t.not(x), y),
            (t.mul(x, small), k), (t.shl(x, shift), t.shl(y, shift)), (t.add(x, k), x),
        ]),
        Rule::EqualCount => [t.ctpop(x), t.ctlz(x), t.cttz(x)].into_iter()
            .flat_map(|count| [0, w].map(|value| t.eq(count, n(value.into())))).collect(),
        Rule::LessConstant => {
            let bounds = [k, n(0), n(1), n(-1), power, t.neg(power), t.signed_max(w), t.add(t.signed_min(w), n(1))];
            each(&COMPARISONS[1..], &bounds.map(|bound| [(x, bound), (bound, x)]).concat())
        }
        Rule::LessSameSign => each(&[Op::Slt], &[(t.lshr(t.ctpop(x), y), za), (t.or(x, t.signed_min(w)), t.or(y, t.signed_min(w)))]),
        Rule::LessSlices => each(&[Op::Ult], &[(t.concat(x, y), t.concat(x, z)), (t.concat(x, y), t.concat(z, y)), (t.concat(x, k), t.concat(y, l))]),
        Rule::LessComplements => each(&COMPARISONS[1..], &[(t.not(x), t.not(y)), (t.not(x), n(5)), (t.not(x), y)]),
        Rule::LessOffsets => each(&[Op::Ult], &[(t.add(x, k), t.add(x, l)), (x, t.add(x, n(3))), (t.add(x, y), x)]),
        Rule::OverflowByConstant => {
            let factor = if w <= 8 { k } else { n([4, -1, -2, 1][seed as usize % 4]) };
            [each(&OVERFLOWS[..2], &[(x, k), (k, x), (x, n(-1))]), each(&OVERFLOWS[2..], &[(x, factor)])].concat()
        }
        Rule::Commute => each(&[Op::Eq, Op::SAddOverflows, Op::UMulOverflows, Op::SMulOverflows], &[(y, x)]),

        Rule::FloatSubtraction => floats(FloatOp::Sub),
        Rule::FloatNeutral => {
            let from_int = |value| t.float(FloatOp::FromSigned, format, Rounding::NearestEven, &[t.signed(8, value)]);
            let operands = [(FloatOp::Add, t.signed_min(format.bits())), (FloatOp::Mul, from_int(-1)), (FloatOp::Div, from_int(1))];
            let apply = |(op, constant)| t.float(op, format, Rounding::NearestEven, &[var("f", format.bits()), constant]);
            operands.into_iter().filter(|_| w >= 8).map(apply).collect()
        }
        Rule::FloatCommute => [floats(FloatOp::Add), floats(FloatOp::Mul)].concat(),
    }
}
