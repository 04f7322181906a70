//! In place of Z3 in the browser, which has none. The other stages still run.

use tv_term::{Term, Terms};

use crate::budget::Budget;
use crate::smtlib::Script;
use crate::{Answer, GaveUp};

pub fn z3_version() -> String {
    "absent".into()
}

pub fn check(_: &Terms, _: &[Term], _: &[Term], _: &Budget) -> Answer {
    Answer::Unknown(absent())
}

pub fn ask(_: &str, _: &str, _: &Script, _: &Budget) -> Answer {
    Answer::Unknown(absent())
}

pub fn is_satisfiable(_: &str, _: &Budget) -> Result<bool, GaveUp> {
    Err(absent())
}

fn absent() -> GaveUp {
    GaveUp::Fault("a query needs Z3".into())
}
