//! The normal forms that the executor relies on, and the normaliser against plain evaluation.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::sample::{self, Generator};
use crate::{Bias, Bits, Evaluator, FloatFormat, FloatOp, Model, Op, Rounding, Term, Terms};

fn vars<const N: usize>(t: &Terms, width: u32) -> [Term; N] {
    std::array::from_fn(|index| t.var(&format!("x{index}.{width}"), width, Bias::Edge, 1))
}

macro_rules! assert_same {
    ($t:expr, $a:expr, $b:expr) => {
        let (a, b) = ($a, $b);
        assert!(a == b, "{} is not {}", $t.display(a), $t.display(b));
    };
}

/// Gives values to the symbols under the roots.
fn random_model(t: &Terms, roots: &[Term], rng: &mut Rng) -> Model {
    let mut model = Model::default();
    for term in t.reachable(roots, |_| true) {
        if let Some((symbol, args)) = t.as_apply(term) {
            let args: Vec<_> = args.iter().map(|&arg| Evaluator::new(t, &model).value(arg)).collect();
            let name = &t.symbol_info(symbol).name;
            if model.get(name, &args).is_none() {
                model.set(name, &args, sample::edge(rng, t.width(term)));
            }
        }
    }
    model
}

#[test]
fn normalising_keeps_values_and_facts_hold() {
    let cases = std::env::var("TV_CASES").map_or(8_000, |count| count.parse().unwrap());
    for seed in 0..cases {
        let width = [1, 2, 3, 4, 5, 8, 8, 16, 32, 64, 65, 130][seed as usize % 12];
        let (plain, t) = (Terms::unsimplified(), Terms::recording());
        let mut generator = Generator::new(&plain, width, seed);
        let roots = [generator.term(width, 4), generator.term(1, 4), generator.term(1, 5)];
        let normal = t.import(&plain, &roots);
        let everything = t.reachable(&normal, |_| true);
        let firings = t.take_firings();
        for _ in 0..6 {
            let model = random_model(&plain, &roots, &mut generator.rng);
            let mut values = Evaluator::new(&t, &model);
            for firing in &firings {
                let (before, after) = (firing.before, firing.after);
                let same = values.value(before) == values.value(after);
                assert!(same, "seed {seed}: {:?} turns {} into {}", firing.rule, t.display(before), t.display(after));
            }
            for &term in &everything {
                let (value, (zeros, ones), (min, max)) =
                    (values.value(term), t.known_bits(term), t.unsigned_range(term));
                let in_signed_range =
                    t.facts(term).is_none_or(|f| (f.smin..=f.smax).contains(&value.to_i64().unwrap()));
                let holds = value.and(&zeros).is_zero() && value.and(&ones) == ones && min <= value && value <= max;
                assert!(holds && in_signed_range, "seed {seed}: wrong facts for {}", t.display(term));
                let (base, offset) = t.split_offset(term);
                assert_eq!(base.map_or(offset.clone(), |base| values.value(base).add(&offset)), value);
            }
            for (&root, &image) in roots.iter().zip(&normal) {
                assert_eq!(Evaluator::new(&plain, &model).value(root), values.value(image), "seed {seed}");
            }
        }
    }
}

#[test]
fn sums_are_linear() {
    let t = Terms::new();
    let [p, q, r] = vars(&t, 64);
    let k = |value| t.int(64, value);
    assert_same!(t, t.sub(t.add(p, k(4)), t.add(p, k(1))), k(3));
    assert_same!(t, t.eq(t.add(p, k(4)), t.add(p, k(8))), Term::FALSE);
    assert_same!(t, t.eq(t.add(p, k(4)), t.add(q, k(5))), t.eq(t.add(q, k(2)), t.add(p, k(1))));
    assert_same!(t, t.shl(t.add(p, q), k(2)), t.add(t.mul(q, k(4)), t.mul(k(4), p)));
    assert_same!(t, t.or(t.shl(p, k(2)), k(1)), t.add(t.mul(p, k(4)), k(1)));
    assert_same!(t, t.sub(t.not(p), t.not(q)), t.sub(q, p));
    for op in [Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor] {
        let apply = |a, b| t.build(op, 64, &[a, b]);
        assert_same!(t, apply(apply(p, q), r), apply(apply(r, p), q));
    }
    let index = t.zext(vars::<1>(&t, 32)[0], 64);
    assert_eq!(
        t.split_offset(t.add(p, t.or(t.shl(index, k(2)), k(3)))),
        (Some(t.add(p, t.mul(index, k(4)))), Bits::new(64, 3))
    );
}

#[test]
fn bytes_fuse_back_to_the_whole() {
    let t = Terms::new();
    let ([x, y], [narrow], [c]) = (vars(&t, 32), vars(&t, 8), vars(&t, 1));
    let k = |value| t.int(32, value);
    let byte = |word, index: u32| t.extract(word, 8 * index, 8);
    let join = |piece: &dyn Fn(u32) -> Term| (1..4).fold(piece(0), |low, index| t.concat(piece(index), low));
    let join_down =
        |piece: &dyn Fn(u32) -> Term| (0..3).rev().fold(piece(3), |high, index| t.concat(high, piece(index)));
    let wholes = [
        x,
        t.add(x, y),
        t.add(x, k(256)),
        t.mul(x, y),
        t.shl(x, k(3)),
        t.shl(t.add(x, y), k(9)),
        t.not(x),
        t.and(x, y),
        t.xor(x, k(0xff00_1234)),
        t.and(x, k(0x5555_5555)),
        t.sext(narrow, 32),
        t.zext(narrow, 32),
        t.ashr(x, k(13)),
        t.ite(c, x, k(7)),
        t.ite(c, k(1000), k(7)),
        t.ite(c, t.sext(narrow, 32), y),
    ];
    for whole in wholes {
        assert_same!(t, join(&|index| byte(whole, index)), whole);
        assert_same!(t, t.concat_all(&[3, 2, 1, 0].map(|index| byte(whole, index))), whole);
        assert_same!(t, join_down(&|index| byte(whole, index)), whole);
        assert_same!(t, join(&|index| t.ite(c, byte(whole, index), byte(y, index))), t.ite(c, whole, y));
    }
    let shifted = |index: u32| t.shl(t.zext(byte(x, index), 32), k((8 * index).into()));
    assert_same!(t, (0..4).fold(k(0), |all, index| t.or(all, shifted(index))), x);
}

#[test]
fn conditions_are_sets() {
    let t = Terms::new();
    let ([a, b, c], [x, y, z]) = (vars(&t, 1), vars(&t, 8));
    assert_same!(t, t.or(a, t.not(a)), Term::TRUE);
    assert_same!(t, t.or(t.and(a, c), t.and(a, t.not(c))), a);
    assert_same!(t, t.or(a, t.and(a, b)), a);
    assert_same!(t, t.implies(t.or(a, b), t.any([c, b, a])), Term::TRUE);
    assert_same!(t, t.any([t.and(a, b), t.all([a, t.not(b), c]), t.all([a, t.not(b), t.not(c)])]), a);
    assert_same!(t, t.ite(c, t.ite(c, x, y), z), t.ite(t.not(c), z, x));
    assert_same!(t, t.ule(x, t.int(8, 4)), t.not(t.ugt(x, t.int(8, 4))));
    assert_same!(t, t.ite(t.slt(x, y), x, y), t.ite(t.slt(y, x), y, x));
    assert_same!(t, t.smul_overflows(t.sext(x, 64), t.int(64, 12)), Term::FALSE);
}

#[test]
fn long_chains_stay_linear() {
    let t = Terms::new();
    let steps = 20_000;
    let (mut sum, mut hash, mut guard) = (t.zero(32), t.zero(32), Term::TRUE);
    for step in 0..steps {
        let x = t.var(&format!("x{step}"), 32, Bias::Edge, 1);
        sum = t.add(sum, x);
        hash = t.xor(t.add(t.mul(hash, t.int(32, 31)), x), t.trunc(t.zext(sum, 64), 32));
        guard = t.and(guard, t.slt(x, sum));
    }
    let mut roots = [t.trunc(sum, 8), t.trunc(hash, 8), guard];
    assert!(t.len() < 20 * steps);
    let first = t.marked_vars(&roots, 1)[0];
    t.substitute(&mut roots, &FxHashMap::from_iter([(first, t.one(32))]));
    assert_eq!(Evaluator::new(&t, &Model::default()).value(roots[0]), Bits::new(8, 1));
}

#[test]
fn floats_agree_with_the_host() {
    let mut rng = Rng::with_seed(1);
    let format = FloatFormat::Double;
    for _ in 0..20_000 {
        let args = [(); 3].map(|()| sample::float_edge(&mut rng, format));
        let [a, b, c] = [0, 1, 2].map(|index| f64::from_bits(args[index].to_u64().unwrap()));
        let integer = sample::edge(&mut rng, 128);
        let cases = [
            (FloatOp::Add, &args[..2], a + b),
            (FloatOp::Div, &args[..2], a / b),
            (FloatOp::Rem, &args[..2], a % b),
            (FloatOp::Fma, &args[..], a.mul_add(b, c)),
            (FloatOp::Sqrt, &args[..1], a.sqrt()),
            (FloatOp::RoundToIntegral, &args[..1], a.round_ties_even()),
            (FloatOp::FromSigned, std::slice::from_ref(&integer), integer.to_u128().unwrap() as i128 as f64),
        ];
        for (op, args, expected) in cases {
            let expected = if expected.is_nan() { format.nan() } else { Bits::new(64, expected.to_bits()) };
            assert_eq!(Op::Float(op, format, Rounding::NearestEven).fold(64, args), expected, "{op:?} {args:?}");
        }
    }
}

#[test]
fn a_model_survives_json() {
    let mut model = Model::default();
    model.set("memory", &[Bits::new(64, 16)], Bits::ones(200));
    assert_eq!(serde_json::from_str::<Model>(&serde_json::to_string(&model).unwrap()).unwrap(), model);
    assert!(serde_json::from_str::<Bits>("\"4'ff\"").is_err());
}
