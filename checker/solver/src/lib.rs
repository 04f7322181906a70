//! Decides queries over terms.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use tv_term::{Model, Term, Terms};

#[derive(Clone, Debug)]
pub struct Options {
    /// Without shortcuts every query goes to Z3 as it is.
    pub shortcuts: bool,
    /// A folder and a file stem, to write each query as SMT-LIB.
    pub emit_smt: Option<(PathBuf, String)>,
    /// In bytes.
    pub max_memory: Option<u64>,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Unsat,
    Sat(Model),
    Unknown(String),
}

pub struct Solver<'t>(&'t Terms);

impl<'t> Solver<'t> {
    pub fn new(terms: &'t Terms, _: Options) -> Self {
        Solver(terms)
    }

    pub fn check(&mut self, assumptions: &[Term], goals: &[Term], _: Instant) -> Answer {
        match self.0.and(self.0.all(assumptions.iter().copied()), self.0.any(goals.iter().copied())) {
            Term::FALSE => Answer::Unsat,
            _ => Answer::Unknown("no decision procedure applies".into()),
        }
    }

    pub fn stats(&self) -> Vec<(&'static str, Duration)> {
        Vec::new()
    }
}

pub fn smt_lib(_: &Terms, _: &[Term], _: &[Term]) -> String {
    String::new()
}

pub fn z3_version() -> String {
    z3::full_version().to_owned()
}
