//! Decides whether one function refines another.

mod config;
mod counterexample;
mod verdict;

pub use config::Config;
pub use counterexample::*;
use tv_parser::ir::{Function, Module, Operand};
pub use verdict::*;

/// A function with the module that holds it.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

/// One run of the reference interpreter.
#[derive(Clone, Debug)]
pub struct Execution {
    pub run: Run,
    pub undefined: Option<Note>,
    pub output: Vec<String>,
}

fn absent() -> Note {
    Note { message: "the function body".into(), place: None }
}

pub fn check(_: Unit, _: Unit, _: &Config) -> Outcome {
    Outcome { verdict: Verdict::Unsupported(absent()), warnings: Vec::new(), stats: Stats::default() }
}

pub fn replay(_: Unit, _: Unit, _: &Config, _: &Replay) -> Result<Counterexample, String> {
    Err(absent().message)
}

pub fn query(_: Unit, _: Unit, _: &Config) -> Result<String, Note> {
    Err(absent())
}

pub fn run(_: Unit, _: &[Operand], _: &Config) -> Result<Execution, Note> {
    Err(absent())
}
