//! The entry point.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use tv_term::{Evaluator, Model, Term, Terms, work};

use crate::budget::{Budget, Exhausted};
use crate::strategy::Strategy;
use crate::times::{Stage, timed};
use crate::{smt_lib, z3};

const CONTRADICTION: &str = "Z3 contradicts tv's own solver";

#[derive(Clone, Debug)]
pub struct Options {
    /// Without shortcuts every query goes to Z3 as it is.
    pub shortcuts: bool,
    /// Z3 must agree before a query counts as unsatisfiable.
    pub confirm: bool,
    /// A folder and a file stem, to write each query as SMT-LIB.
    pub emit_smt: Option<(PathBuf, String)>,
    /// A limit on the resident size of the process, in bytes.
    pub max_memory: Option<u64>,
}

impl Default for Options {
    fn default() -> Options {
        Options { shortcuts: true, confirm: false, emit_smt: None, max_memory: None }
    }
}

#[derive(Clone, Debug)]
pub enum Answer {
    Unsat,
    Sat(Model),
    Unknown(GaveUp),
}

/// Why a query has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GaveUp {
    Exhausted(Exhausted),
    /// Something went wrong, such as Z3 being absent. The text is for the user.
    Fault(String),
}

impl From<Exhausted> for GaveUp {
    fn from(exhausted: Exhausted) -> GaveUp {
        GaveUp::Exhausted(exhausted)
    }
}

pub struct Solver<'t> {
    terms: &'t Terms,
    options: Options,
}

impl<'t> Solver<'t> {
    pub fn new(terms: &'t Terms, options: Options) -> Self {
        Solver { terms, options }
    }

    /// Can some goal hold together with every assumption? A model makes them all true under [`Evaluator`].
    pub fn check(&mut self, assumptions: &[Term], goals: &[Term], deadline: Instant) -> Answer {
        let terms = self.terms;
        if assumptions.contains(&Term::FALSE) || goals.iter().all(|&goal| goal == Term::FALSE) {
            return Answer::Unsat;
        }
        let emitted = self
            .options
            .emit_smt
            .as_ref()
            .map(|(folder, stem)| emit(folder, stem, &smt_lib(terms, assumptions, goals)));
        let file = match emitted.transpose() {
            Ok(file) => file,
            Err(error) => return Answer::Unknown(GaveUp::Fault(format!("cannot write the query: {error}"))),
        };
        let budget = &Budget::new(deadline, self.options.max_memory);
        let mut answer = if self.options.shortcuts {
            Strategy { terms, budget }.decide(assumptions, goals)
        } else {
            timed(Stage::Z3, || z3::check(terms, assumptions, goals, budget))
        };
        let is_doubted = self.options.confirm && self.options.shortcuts && matches!(answer, Answer::Unsat);
        if is_doubted {
            answer = timed(Stage::Z3, || work::aside(|| z3::check(terms, assumptions, goals, budget)));
        }
        if let Answer::Sat(model) = &answer {
            let mut values = Evaluator::new(terms, model);
            if !(assumptions.iter().all(|&term| values.holds(term)) && goals.iter().any(|&term| values.holds(term))) {
                answer = Answer::Unknown(GaveUp::Fault("a model did not stand up to evaluation".into()));
            }
        }
        assert!(!(is_doubted && matches!(answer, Answer::Sat(_))), "{CONTRADICTION}");
        if let Some(Err(error)) = file.map(|mut file| writeln!(file, "; tv: {}", answer.word())) {
            return Answer::Unknown(GaveUp::Fault(format!("cannot write the query: {error}")));
        }
        answer
    }
}

/// Whether Z3 finds SMT-LIB assertions unsatisfiable, as another of `tv`'s methods has. It is a fault if it finds a model.
pub fn confirms(assertions: &str, deadline: Instant, max_memory: Option<u64>) -> bool {
    let answer =
        timed(Stage::Z3, || work::aside(|| z3::is_satisfiable(assertions, &Budget::new(deadline, max_memory))));
    assert!(answer != Ok(true), "{CONTRADICTION}");
    answer.is_ok()
}

impl Answer {
    /// As an SMT solver would print it.
    pub fn word(&self) -> &'static str {
        match self {
            Answer::Unsat => "unsat",
            Answer::Sat(_) => "sat",
            Answer::Unknown(_) => "unknown",
        }
    }
}

/// Writes the first of `STEM.1.smt2`, `STEM.2.smt2` and so on that does not exist yet.
fn emit(folder: &Path, stem: &str, script: &str) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let stem: String =
        stem.chars().take(100).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect();
    let mut number = 1;
    loop {
        match File::create_new(folder.join(format!("{stem}.{number}.smt2"))) {
            Ok(mut file) => return file.write_all(script.as_bytes()).map(|()| file),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(error),
        }
    }
}
