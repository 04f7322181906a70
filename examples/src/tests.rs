//! Each pass passes its property test, and fails it once it makes its mistake.

use rstest::rstest;
use tv::fuzz::{Flaw, PassTest};

use crate::*;

#[rstest]
#[case::load_elimination(LOAD_ELIMINATION)]
#[case::cse(CSE)]
#[case::load_folding(LOAD_FOLDING)]
#[case::load_splitting(LOAD_SPLITTING)]
#[case::load_coercion(LOAD_COERCION)]
fn the_right_version_passes(#[case] example: Example) {
    PassTest::new(example.profile).seed(1).cases(60).assert(|module| (example.pass)(module, Version::Right));
}

#[rstest]
#[case::load_elimination(LOAD_ELIMINATION, "sync within")]
#[case::cse(CSE, "convergent")]
#[case::load_folding(LOAD_FOLDING, "load volatile")]
#[case::load_splitting(LOAD_SPLITTING, "phi ptr")]
#[case::load_coercion(LOAD_COERCION, "datalayout = \"E")]
fn the_mistake_is_found_and_shrunk(#[case] example: Example, #[case] trigger: &str) {
    let test = PassTest::new(example.profile).seed(1).cases(1000);
    let finding = test.run(|module| (example.pass)(module, Version::Mistaken)).unwrap_err();
    assert_eq!(finding.flaw, Flaw::Miscompiled, "{finding}");
    let input = finding.input.as_ref().unwrap();
    assert!(input.size() <= 12 && input.to_string().contains(trigger), "{finding}");

    let mut right = tv::ir::Module::clone(input);
    (example.pass)(&mut right, Version::Right);
    tv::assert_refines!(input, right);
}
