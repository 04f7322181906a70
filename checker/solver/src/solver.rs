//! The entry point, and the order of the stages.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tv_term::{Evaluator, Model, Term, Terms};

use crate::budget::Budget;
use crate::{smt_lib, z3};

#[derive(Clone, Debug)]
pub struct Options {
    /// Without shortcuts every query goes to Z3 as it is.
    pub shortcuts: bool,
    /// A folder and a file stem, to write each query as SMT-LIB.
    pub emit_smt: Option<(PathBuf, String)>,
    /// A limit on the resident size of the process, in bytes.
    pub max_memory: Option<u64>,
}

impl Default for Options {
    fn default() -> Options {
        Options { shortcuts: true, emit_smt: None, max_memory: None }
    }
}

#[derive(Clone, Debug)]
pub enum Answer {
    Unsat,
    Sat(Model),
    Unknown(String),
}

pub struct Solver<'t> {
    terms: &'t Terms,
    options: Options,
    time_in_z3: Duration,
}

impl<'t> Solver<'t> {
    pub fn new(terms: &'t Terms, options: Options) -> Self {
        Solver { terms, options, time_in_z3: Duration::ZERO }
    }

    /// Can some goal hold together with every assumption?
    pub fn check(&mut self, assumptions: &[Term], goals: &[Term], deadline: Instant) -> Answer {
        if let Some((folder, stem)) = &self.options.emit_smt {
            let _ = fs::write(folder.join(format!("{stem}.smt2")), smt_lib(self.terms, assumptions, goals));
        }
        if assumptions.contains(&Term::FALSE) || goals.iter().all(|&goal| goal == Term::FALSE) {
            return Answer::Unsat;
        }
        let start = Instant::now();
        let answer = z3::check(self.terms, assumptions, goals, &Budget::new(deadline, self.options.max_memory));
        self.time_in_z3 += start.elapsed();
        if let Answer::Sat(model) = &answer {
            let mut evaluator = Evaluator::new(self.terms, model);
            if !(assumptions.iter().all(|&term| evaluator.holds(term))
                && goals.iter().any(|&term| evaluator.holds(term)))
            {
                return Answer::Unknown("a model did not stand up to evaluation".into());
            }
        }
        answer
    }

    pub fn stats(&self) -> Vec<(&'static str, Duration)> {
        vec![("z3", self.time_in_z3)]
    }
}
