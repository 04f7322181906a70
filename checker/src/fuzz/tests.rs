//! The generators' promises, and the ways in which a property test fails.

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestError, TestRunner};
use rstest::rstest;
use tv_parser::ir::{BinaryOp, Flags, Module, Op, Operand};

use super::*;
use crate::Config;

fn patient() -> Config {
    let mut config = Config::default();
    config.timeout = Duration::from_secs(30);
    config
}

/// A pass that makes this edit to each operation of `@f`.
fn each_op(edit: impl Fn(&mut Op)) -> impl Fn(&mut Module) {
    move |module| {
        let function = module.function_mut("f").unwrap();
        let places: Vec<_> = function.positions().map(|(at, _)| at).collect();
        places.into_iter().for_each(|at| edit(&mut function.inst_mut(at).op));
    }
}

fn add_nsw(op: &mut Op) {
    if let Op::Binary { op: BinaryOp::Add, flags, .. } = op {
        *flags = *flags | Flags::NSW;
    }
}

fn commute(op: &mut Op) {
    if let Op::Binary { op: BinaryOp::Add, lhs, rhs, .. } = op {
        std::mem::swap(lhs, rhs);
    }
}

#[test]
fn a_seed_gives_one_well_formed_function() {
    for &profile in Profile::all() {
        let samples: Vec<_> = (0..200).map(|seed| profile.sample(seed)).collect();
        assert_eq!(samples[7], profile.sample(7));
        assert!(samples.windows(2).all(|pair| pair[0] != pair[1]), "{profile} repeats itself");
    }
}

#[test]
fn most_functions_can_return() {
    // A function with a race may use up any timeout, and counts against its profile.
    let mut config = Config::default();
    config.timeout = Duration::from_secs(2);
    for &profile in Profile::all() {
        let defined = (0..20).filter(|&seed| profile.sample(seed).can_return(&config)).count();
        assert!(defined >= 14, "{profile}: {defined} of 20");
    }
}

#[test]
fn a_right_pass_passes_with_its_statistics() {
    let statistics = PassTest::new(Profile::Arithmetic).seed(1).cases(50).config(patient()).assert(each_op(commute));
    assert_eq!(statistics.generated, 50);
    assert!((10..50).contains(&statistics.changed), "{statistics}");
    assert_eq!(statistics.count("proved"), statistics.changed);
}

#[rstest]
#[case::wrong(add_nsw, Flaw::Miscompiled, "add nsw")]
#[case::ill_formed(|op: &mut Op| if let Op::Ret(value) = op { *value = None }, Flaw::IllFormed, "ret void")]
#[case::panics(|op: &mut Op| assert!(op.opcode() != "select", "no select"), Flaw::Panicked, "no select")]
fn a_failure_is_shrunk(#[case] edit: fn(&mut Op), #[case] flaw: Flaw, #[case] words: &str) {
    let finding = PassTest::new(Profile::ControlFlow).seed(1).config(patient()).run(each_op(edit)).unwrap_err();
    assert_eq!(finding.flaw, flaw);
    assert!(finding.input.as_ref().unwrap().size() <= 3, "{finding}");
    assert!(finding.to_string().contains(words), "{finding}");
}

#[test]
fn a_pass_that_never_fires_fails() {
    let finding = PassTest::new(Profile::Memory).cases(20).run(|_| {}).unwrap_err();
    assert_eq!((finding.flaw, finding.statistics.generated), (Flaw::NeverFired, 20));
}

#[rstest]
#[case::unsupported(
    r#"freeze target("spirv.Event") poison
  br label %next"#,
    "unsupported"
)]
#[case::always_undefined("store i8 0, ptr null\n br label %next", "undefined on every input")]
fn changes_that_show_nothing_fail(#[case] entry: &str, #[case] words: &str) {
    let text = format!("define i8 @f(i8 %x, ptr %p) {{\n {entry}\nnext:\n %r = add i8 %x, 1\n ret i8 %r\n}}");
    let pass = each_op(|op| {
        if let Op::Binary { rhs, .. } = op {
            *rhs = Operand::int(rhs.ty.clone(), 2);
        }
    });
    let finding = PassTest::new(Just(Sample::parse(&text, "f").unwrap())).cases(3).run(pass).unwrap_err();
    assert_eq!(finding.flaw, Flaw::MostlyUndecided);
    assert!(finding.to_string().contains(words), "{finding}");
}

#[test]
fn mutants_reach_what_their_original_does_not() {
    let original = crate::parse("define i8 @f(i8 %x, i8 %y) {\n %r = xor i8 %x, %y\n ret i8 %r\n}").unwrap();
    let test = PassTest::new(Mutants::of([&original]).unwrap()).seed(1).cases(2000).config(patient());
    assert_eq!(test.run(each_op(add_nsw)).unwrap_err().flaw, Flaw::Miscompiled);
    assert!(Mutants::of([&Module::default()]).is_err());
}

#[test]
fn profiles_compose_and_shrink_under_plain_proptest() {
    let config = ProptestConfig { failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Default::default() };
    let strategy = (prop_oneof![Profile::Loops, Profile::Volatile], any::<bool>());
    let result = TestRunner::new(config).run(&strategy, |(src, _)| {
        prop_assert!(!src.to_string().contains("store"));
        Ok(())
    });
    let Err(TestError::Fail(_, (src, _))) = result else { panic!("no function has a store") };
    assert!(src.to_string().contains("store") && src.size() == 2, "{src}");
}
