//! Circuits against constant folding, and the whole solver against Z3, enumeration and known identities.

use std::time::{Duration, Instant};

use fastrand::Rng;
use tv_term::sample::{self, Generator};
use tv_term::{Bias, Bits, Evaluator, FloatFormat, FloatOp, Model, Op, Rounding, Term, Terms};

use crate::budget::Budget;
use crate::cases::Case;
use crate::circuit::Circuit;
use crate::program::Program;
use crate::sat::{Lit, Outcome, Sat};
use crate::search::Blaster;
use crate::sweep::sweep;
use crate::testing::{Roots, Sampler, Style};
use crate::{Answer, Options, Solver, Stopwatch, z3_version};

const FORMATS: [FloatFormat; 5] =
    [FloatFormat::Half, FloatFormat::BFloat, FloatFormat::Single, FloatFormat::Double, FloatFormat::Quad];
const ROUNDINGS: [Rounding; 5] =
    [Rounding::NearestEven, Rounding::NearestAway, Rounding::Up, Rounding::Down, Rounding::TowardZero];

fn cases(default: u64) -> u64 {
    default * std::env::var("TV_SCALE").map_or(1, |scale| scale.parse().unwrap())
}

fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(300)
}

fn check(t: &Terms, assumptions: &[Term], goal: Term) -> Answer {
    Solver::new(t, Options::default()).check(assumptions, &[goal], deadline())
}

fn ask_z3(t: &Terms, assumptions: &[Term], goal: Term) -> Answer {
    Solver::new(t, Options { shortcuts: false, ..Options::default() }).check(assumptions, &[goal], deadline())
}

pub(crate) fn has_z3() -> bool {
    let version = z3_version();
    let found = version.starts_with(|c: char| c.is_ascii_digit());
    if !found {
        eprintln!("skipped: {version}");
    }
    found
}

fn vars<const N: usize>(t: &Terms, width: u32) -> [Term; N] {
    std::array::from_fn(|index| t.var(&format!("x{index}.{width}"), width, Bias::Edge, 0))
}

/// On constant operands a circuit folds to a constant.
fn assert_circuit_folds(op: Op, width: u32, args: &[Bits]) {
    let words: Vec<_> = args.iter().map(Circuit::constant).collect();
    let output = Circuit::new().operation(op, width as usize, &words.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let expected = op.fold(width, args);
    assert!(output == Circuit::constant(&expected), "{op:?} of {args:?} is not {expected}");
}

/// A random floating-point operation, its width and its operands.
fn float_operation(rng: &mut Rng, formats: &[FloatFormat]) -> (Op, u32, Vec<Bits>) {
    use FloatOp::*;
    let [format, other] = [(); 2].map(|()| *rng.choice(formats).unwrap());
    let integer_width = [1, 8, 17, 32, 64, 130][rng.usize(..6)];
    let op = [Add, Sub, Mul, Div, Rem, Fma, Sqrt, RoundToIntegral, Convert(other), FromSigned, FromUnsigned]
        [rng.usize(..11)];
    let mut args: Vec<_> = (0..3).map(|_| sample::float_edge(rng, format)).collect();
    match op {
        Fma => {}
        Rem if format.exponent_bits() > 8 => return float_operation(rng, formats),
        Convert(from) => args = vec![sample::float_edge(rng, from)],
        FromSigned | FromUnsigned => args = vec![sample::edge(rng, integer_width)],
        Sqrt | RoundToIntegral => args.truncate(1),
        _ => args.truncate(2),
    }
    match (op, rng.u8(..3)) {
        (Sqrt | RoundToIntegral, 0) => {
            (if rng.bool() { Op::FloatToSigned(format) } else { Op::FloatToUnsigned(format) }, integer_width, args)
        }
        _ => (Op::Float(op, format, ROUNDINGS[rng.usize(..5)]), format.bits(), args),
    }
}

#[test]
fn integer_circuits_agree_with_folding() {
    use Op::*;
    let mut rng = Rng::with_seed(1);
    for _ in 0..cases(400) {
        let width = [1, 2, 3, 5, 8, 16, 33, 64][rng.usize(..8)];
        let args = [(); 2].map(|()| sample::edge(&mut rng, width));
        for op in [And, Or, Xor, Add, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr] {
            assert_circuit_folds(op, width, &args);
        }
        for op in [Eq, Ult, Slt, SAddOverflows, SSubOverflows, UMulOverflows, SMulOverflows] {
            assert_circuit_folds(op, 1, &args);
        }
        for op in [Not, Ctpop, Ctlz, Cttz] {
            assert_circuit_folds(op, width, &args[..1]);
        }
    }
}

#[test]
fn float_circuits_agree_with_folding() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..cases(20_000) {
        let (op, width, args) = float_operation(&mut rng, &FORMATS);
        assert_circuit_folds(op, width, &args);
    }
}

#[test]
fn z3_reads_float_operations_as_they_fold() {
    if !has_z3() {
        return;
    }
    let mut rng = Rng::with_seed(3);
    let t = Terms::unsimplified();
    for _ in 0..cases(150) {
        let (op, width, args) = float_operation(&mut rng, &FORMATS[..4]);
        let operands: Vec<_> = args.iter().map(|arg| t.constant(arg.clone())).collect();
        let differs = t.ne(t.raw(op, width, &operands), t.constant(op.fold(width, &args)));
        assert_eq!(ask_z3(&t, &[], differs).word(), "unsat", "{op:?} of {args:?}");
    }
}

#[test]
fn sat_agrees_with_enumeration() {
    let mut rng = Rng::with_seed(4);
    let budget = Budget::new(deadline(), None);
    for _ in 0..cases(200) {
        let mut sat = Sat::new();
        let mut vars: Vec<_> = (0..12).map(|_| sat.new_var(rng.bool())).collect();
        sat.set_active(&vars);
        let mut models: Vec<u32> = (0..1 << 12).collect();
        let holds = |model: u32, lit: Lit| (model >> (lit.var() - 1) & 1 == 1) != lit.is_negated();
        let mut clauses = Vec::new();
        while !models.is_empty() {
            rng.shuffle(&mut vars);
            let clause: Vec<_> = vars[..3].iter().map(|&var| Lit::of(var).negated_if(rng.bool())).collect();
            sat.add_clause(&clause);
            models.retain(|&model| clause.iter().any(|&lit| holds(model, lit)));
            let assumption = !clause[0];
            clauses.push(clause);
            let outcome = sat.solve(&[assumption], u64::MAX, &budget).unwrap();
            assert_eq!(outcome == Outcome::Sat, models.iter().any(|&model| holds(model, assumption)));
            assert!(outcome == Outcome::Unsat || clauses.iter().all(|clause| clause.iter().any(|&lit| sat.phase(lit))));
        }
    }
}

/// Blaster alone, without the testing that would find most models first.
fn search(t: &Terms, case: &Case) -> &'static str {
    let (mut program, budget) = (Program::new(t, &[case.goal]), Budget::new(deadline(), None));
    match Blaster::new(&mut program, &budget).solve(&case.facts, case.goal, u64::MAX).unwrap() {
        Outcome::Sat => {
            let model = program.model();
            assert!(Evaluator::new(t, &model).holds(t.and(case.goal, t.all(case.facts.iter().copied()))));
            "sat"
        }
        Outcome::Unsat => "unsat",
        Outcome::Undecided => "unknown",
    }
}

#[test]
fn every_stage_agrees_with_z3() {
    if !has_z3() {
        return;
    }
    let (total, mut unsat) = (cases(200), 0);
    for seed in 0..total {
        let (plain, t) = (Terms::unsimplified(), Terms::new());
        let mut generator = Generator::new(&plain, [2, 3, 4, 6, 8, 12][seed as usize % 6], seed);
        let roots: Vec<_> = (0..5).map(|_| generator.term(1, 4)).collect();
        let goal = plain.and(roots[0], plain.or(roots[1], roots[2]));
        let expected = ask_z3(&plain, &roots[3..], goal).word();
        assert_eq!(search(&plain, &Case { facts: roots[3..].to_vec(), goal }), expected, "search, seed {seed}");
        let normal = t.import(&plain, &[goal, roots[3], roots[4]]);
        assert_eq!(check(&t, &normal[1..], normal[0]).word(), expected, "solver, seed {seed}");
        let case = Case { facts: normal[1..].to_vec(), goal: normal[0] };
        let swept = sweep(&t, &case, 1 << 20, &Budget::new(deadline(), None)).unwrap();
        let meaning = |case: &Case| t.and(case.goal, t.all(case.facts.iter().copied()));
        let changed = Case { facts: Vec::new(), goal: t.xor(meaning(&case), meaning(&swept)) };
        assert_eq!(search(&t, &changed), "unsat", "sweep, seed {seed}");
        if let Some(halves) = crate::cases::branch(&t, &case) {
            let changed = Case { facts: Vec::new(), goal: t.xor(meaning(&case), t.any(halves.iter().map(meaning))) };
            assert_eq!(search(&t, &changed), "unsat", "branch, seed {seed}");
        }
        unsat += u64::from(expected == "unsat");
    }
    assert!(total / 5 < unsat && unsat < total * 4 / 5, "{unsat} of {total} are unsatisfiable");
}

#[test]
fn identities_are_proved_without_z3() {
    let t = Terms::new();
    let [x, y, z] = vars(&t, 64);
    let (f, k) = (t.symbol("f", 64, Bias::Edge, 0), |value| t.int(64, value));
    let disguised_sum = t.add(t.and(x, y), t.or(x, y));
    let mix = |start| (0..200).fold(start, |h, round| t.xor(t.mul(t.add(h, k(round)), z), t.lshr(h, k(7))));
    let long = (1..9).fold(x, |sum, round| t.add(sum, t.mul(k(2 * round + 1), t.apply(f, &[k(round)]))));
    let [a, b] = vars(&t, 8);
    let [u] = vars(&t, 32);
    let float = |op, args: &[Term]| t.float(op, FloatFormat::Single, Rounding::NearestEven, args);
    let pairs = [
        (disguised_sum, t.add(x, y)),
        (t.mul(t.add(x, y), t.sub(x, y)), t.sub(t.mul(x, x), t.mul(y, y))),
        (t.add(t.and(long, z), t.or(long, z)), t.add(long, z)),
        (t.add(t.xor(long, z), t.mul(k(2), t.and(long, z))), t.add(long, z)),
        (t.sub(x, t.mul(t.sdiv(x, y), y)), t.srem(x, y)),
        (t.apply(f, &[disguised_sum]), t.apply(f, &[t.add(x, y)])),
        (t.udiv(disguised_sum, z), t.udiv(t.add(x, y), z)),
        (mix(t.add(x, y)), mix(disguised_sum)),
        (t.mul(t.ite(t.ult(x, y), x, y), z), t.ite(t.ult(x, y), t.mul(x, z), t.mul(y, z))),
        (t.umul_overflows(a, b), t.and(t.not(t.is_zero(a)), t.ne(t.udiv(t.mul(a, b), a), b))),
        (float(FloatOp::Add, &[u, u]), float(FloatOp::Mul, &[u, t.int(32, 2f32.to_bits().into())])),
    ];
    for (left, right) in pairs {
        let (mut solver, watch) = (Solver::new(&t, Options::default()), Stopwatch::start());
        assert_eq!(solver.check(&[], &[t.ne(left, right)], deadline()).word(), "unsat", "{}", t.display(left));
        assert!(watch.stages().all(|(stage, _)| stage != "z3"), "{}", t.display(left));
    }
}

#[test]
fn only_a_confirmed_proof_goes_to_z3() {
    for confirm in [false, has_z3()] {
        let t = Terms::new();
        let x = t.var("x", 4, Bias::Edge, 0);
        let (mut solver, watch) = (Solver::new(&t, Options { confirm, ..Options::default() }), Stopwatch::start());
        assert!(matches!(solver.check(&[], &[t.eq(t.mul(x, x), t.int(4, 2))], deadline()), Answer::Unsat));
        assert_eq!(watch.stages().any(|(stage, _)| stage == "z3"), confirm);
    }
}

#[test]
fn models_are_plain_and_names_are_only_text() {
    let t = Terms::new();
    let name = "a|b\\ #x1) (assert false)\n";
    let (x, flag) = (t.var(name, 32, Bias::Edge, 0), t.var("flag", 1, Bias::Zero, 0));
    let goal = t.or(t.and(flag, t.is_zero(x)), t.eq(t.mul(x, x), t.int(32, 1369)));
    let assumptions = [t.ult(x, t.int(32, 100)), t.not(t.is_zero(x))];
    let mut expected = Model::default();
    expected.set(name, &[], Bits::new(32, 37));
    let Answer::Sat(mut model) = check(&t, &assumptions, goal) else { panic!("there is a model") };
    assert!(model.get("flag", &[]).is_none_or(Bits::is_zero));
    model.remove("flag");
    assert_eq!(model, expected);
    if has_z3() {
        let Answer::Sat(model) = ask_z3(&t, &assumptions, goal) else { panic!("there is a model") };
        assert_eq!(model.get(name, &[]), Some(&Bits::new(32, 37)));
    }
}

#[test]
fn limits_give_unknown() {
    let t = Terms::new();
    let [x, y] = vars(&t, 64).map(|factor| t.zext(factor, 128));
    let factors_prime = t.eq(t.mul(x, y), t.constant(Bits::from_u128(128, (1 << 107) - 1)));
    for shortcuts in [true, false].into_iter().filter(|&shortcuts| shortcuts || has_z3()) {
        let reason = |max_memory, deadline| match Solver::new(
            &t,
            Options { shortcuts, max_memory, ..Options::default() },
        )
        .check(&[], &[factors_prime], deadline)
        {
            Answer::Unknown(crate::GaveUp::Exhausted(what)) => Some(what),
            _ => None,
        };
        assert_eq!(reason(None, Instant::now() + Duration::from_millis(200)), Some(crate::Exhausted::Time));
        assert_eq!(tv_term::work::within(1_000_000, || reason(None, deadline())), Some(crate::Exhausted::Work));
        if cfg!(target_os = "linux") {
            assert_eq!(reason(Some(1), deadline()), Some(crate::Exhausted::Memory));
        }
    }
    assert!(!has_z3() || ask_z3(&t, &[], t.ult(x, y)).word() == "sat");
}

#[test]
fn lemmas_always_hold() {
    use Op::*;
    let budget = Budget::new(deadline(), None);
    let t = Terms::new();
    let mut terms = Vec::new();
    for width in [2, 3, 6, 16] {
        let ([x, y, z], [a, b]) = (vars(&t, width), vars(&t, width / 2));
        let operands = [x, y, t.neg(x), t.mul(x, z), t.udiv(z, y), t.sdiv(z, y), t.signed(width, -3)];
        let extended = [t.zext(a, width), t.zext(b, width), t.sext(a, width), t.sext(b, width)];
        let operands = operands.into_iter().chain(extended);
        for (a, b) in itertools::iproduct!(operands.clone(), operands) {
            terms.extend([Mul, UDiv, URem, SDiv, SRem].map(|op| t.build(op, width, &[a, b])));
            terms.extend([t.umul_overflows(a, b), t.smul_overflows(a, b)]);
        }
    }
    let float = |op| t.float(op, FloatFormat::Half, Rounding::NearestEven, &vars::<2>(&t, 16));
    terms.extend([FloatOp::Add, FloatOp::Mul, FloatOp::Div, FloatOp::Rem].map(float));
    let unary = |op| t.float(op, FloatFormat::Half, Rounding::Up, &vars::<1>(&t, 16));
    terms.extend(
        [FloatOp::Sqrt, FloatOp::RoundToIntegral, FloatOp::Convert(FloatFormat::BFloat), FloatOp::FromSigned]
            .map(unary),
    );
    let mut lemmas: Vec<_> = terms.iter().flat_map(|&term| crate::lemmas::algebraic(&t, term)).collect();
    let mut program = Program::new(&t, &terms);
    let mut sampler = Sampler::new(&program, 0);
    for _ in 0..3 {
        sampler.run(&mut program, Style::Wild);
        let products: Vec<_> = (0..program.len()).filter(|&slot| program.steps[slot].op == Mul).collect();
        let pairs = itertools::iproduct!(&products, &products).step_by(7);
        lemmas.extend(pairs.filter_map(|(&a, &b)| crate::lemmas::congruence_by_value(&program, a, b)));
    }
    let denials: Vec<_> = lemmas.iter().map(|&lemma| t.not(lemma)).collect();
    let mut program = Program::new(&t, &denials);
    let roots = Roots::new(&program, &[], &denials);
    Sampler::new(&program, 1).find_model(&mut program, &roots, cases(1000) as usize, &budget).unwrap();
    for lemma in lemmas {
        assert!(!program.holds(program.slot(t.not(lemma))), "{}", t.display(lemma));
    }
}

#[test]
fn splitting_by_ranges_keeps_the_answer() {
    let (total, mut satisfiable) = (cases(40), 0);
    for seed in 0..total {
        let (t, mut rng) = (Terms::new(), Rng::with_seed(seed));
        let bases: [Term; 2] = vars(&t, 16);
        let (probe, memory) = (t.var("probe", 16, Bias::Address, 1), t.symbol("memory", 8, Bias::Edge, 0));
        let write = |older: Term, &(base, offset, size, value): &(usize, u64, u64, u64)| {
            let distance = t.sub(probe, t.add(bases[base], t.int(16, offset)));
            t.ite(t.ult(distance, t.int(16, size)), t.int(8, value), older)
        };
        let mut writes: Vec<_> =
            (0..3).map(|_| (rng.usize(..4) / 3, rng.u64(..12), rng.u64(1..5), rng.u64(..2))).collect();
        let before = writes.iter().fold(t.apply(memory, &[probe]), write);
        writes.reverse();
        let goal = t.ne(before, writes.iter().fold(t.apply(memory, &[probe]), write));
        let facts = vec![t.ne(probe, t.add(bases[0], t.int(16, rng.u64(..12))))];
        let Some(cases) = crate::ranges::split(&t, &facts, goal) else { continue };
        let expected = search(&t, &Case { facts, goal }) == "sat";
        assert_eq!(cases.iter().any(|case| search(&t, case) == "sat"), expected, "seed {seed}");
        satisfiable += u64::from(expected);
    }
    assert!(0 < satisfiable && satisfiable < total);
}

/// The encoding may only add models, or a proof through it would be worthless.
#[test]
fn the_integer_encoding_admits_the_value_of_every_term() {
    if !has_z3() {
        return;
    }
    let mut encoded = 0;
    for seed in 0..cases(120) {
        let (t, width) = (Terms::new(), [9, 16, 32, 65][seed as usize % 4]);
        let mut generator = Generator::new(&t, width, seed);
        let [a, b, c] = [(); 3].map(|()| generator.term(width, 2));
        let quotient = if seed % 3 == 0 { Terms::sdiv } else { Terms::udiv };
        let term = match seed % 5 {
            0 => quotient(&t, quotient(&t, a, b), c),
            1 => t.add(quotient(&t, a, t.mul(b, c)), t.srem(b, c)),
            2 => t.ite(t.smul_overflows(a, b), t.urem(a, c), t.mul(a, b)),
            3 => t.ite(t.umul_overflows(a, b), t.ashr(a, c), t.mul(t.shl(a, c), b)),
            _ => t.mul(t.lshr(a, b), c),
        };
        let (mut model, mut facts) = (Model::default(), Vec::new());
        for variable in t.reachable(&[term], |_| true) {
            let Some((symbol, _)) = t.as_apply(variable).filter(|(_, args)| args.is_empty()) else { continue };
            let value = sample::edge(&mut generator.rng, t.width(variable));
            model.set(&t.symbol_info(symbol).name, &[], value.clone());
            facts.push(t.eq(variable, t.constant(value)));
        }
        let goal = t.eq(term, t.constant(Evaluator::new(&t, &model).value(term)));
        let Some(encoding) = crate::integers::encode(&t, &facts, goal) else { continue };
        let (goals, budget) = ([goal], Budget::new(deadline(), None));
        let script = crate::smtlib::Script::new(&t, &facts, &goals);
        let assertions = encoding.linear + &encoding.exact;
        let answer =
            tv_term::work::within(1_000_000, || crate::z3::ask(&assertions, &encoding.value_request, &script, &budget));
        assert!(!matches!(answer, Answer::Unsat), "seed {seed}: {}", t.display(term));
        encoded += u64::from(matches!(answer, Answer::Sat(_)));
    }
    assert!(encoded > cases(30), "only {encoded} terms were encoded and solved");
}

#[test]
fn a_common_factor_is_taken_out_of_an_equation_exactly() {
    for width in 3..=5 {
        let t = Terms::new();
        let [x, y, z] = vars(&t, width);
        let goal = t.eq(t.mul(x, z), t.mul(t.add(y, t.int(width, 3)), t.mul(z, z)));
        let factored = crate::polynomial::factor_equations(&t, &Case { facts: Vec::new(), goal }).unwrap();
        assert!(matches!(check(&t, &[], t.xor(goal, factored.goal)), Answer::Unsat));
    }
}
