//! Decides whether one function refines another.
//!
//! Each folder uses only those above it:
//!
//! | Folder | Job |
//! |---|---|
//! | `outcome` | Verdicts, reasons and counterexamples, as data |
//! | `compare` | Runs both functions, and states as goals the ways in which they may differ |
//! | `search`, `explain` | Finds a model of a goal; puts one into words |
//! | `check`, `extent` | The limits of one check; what a search without a difference has covered |
//! | `replay`, `induction`, `threads`, `lanes`, `machine` | The methods |
//! | `stages` | The order in which they are tried |
//!
//! The engine recurses on the depth of the code that it checks: call it on a thread with a large stack.

mod check;
mod compare;
mod config;
mod explain;
mod extent;
mod induction;
mod joint;
mod lanes;
mod machine;
mod outcome;
mod pair;
mod replay;
mod search;
mod stages;
mod threads;

use std::time::Instant;

use itertools::Itertools;
use tv_parser::ir::{Function, Operand, Value};
use tv_semantics::Setup;

use crate::check::Check;
use crate::compare::encoding::Encoding;
use crate::compare::{conflicts, consistency, signature};
use crate::joint::Joint;
use crate::pair::{Pair, as_known, interface};
use crate::threads::coroutines::{self, Reading};

pub use tv_semantics::{Assumption, Assumptions, Unit, is_internal};

pub use crate::config::Config;
pub use crate::outcome::*;
pub use crate::pair::modules::{ModuleChange, is_needed_by_comdat, module_changes};

/// Decides whether `tgt` refines `src`.
pub fn check(src: Unit, tgt: Unit, config: &Config) -> Outcome {
    let mut outcome = Outcome::from(match machine::is_machine_ir(src, tgt) {
        true => machine::check(src, tgt, config, check_ir),
        false => as_known(src, tgt, |src, tgt| check_ir(src, tgt, config)),
    });
    outcome.assumes = config.assume;
    outcome.warnings.extend(parser_warnings(Side::Src, src).chain(parser_warnings(Side::Tgt, tgt)));
    outcome.warnings.extend(signature::reordered_names(src, tgt));
    outcome
}

/// The same, if a proof that follows the change shows that it does.
pub fn check_locally(src: Unit, tgt: Unit, config: &Config) -> Option<Outcome> {
    let findings = as_known(src, tgt, |src, tgt| {
        let pair = signature::mismatch(src, tgt).is_none().then(|| Pair::new(src, tgt))?;
        stages::decide_locally(Check::new(&pair, config)).filter(|_| interface::change(&pair).is_none())
    });
    let mut outcome = Outcome { assumes: config.assume, ..findings?.into() };
    outcome.warnings.extend(parser_warnings(Side::Src, src).chain(parser_warnings(Side::Tgt, tgt)));
    Some(outcome)
}

/// What the parser had to say of this function, and of those that it names.
fn parser_warnings(side: Side, unit: Unit) -> impl Iterator<Item = Note> {
    let Unit { module, function } = unit;
    let is_named = move |other: &Function| {
        let named = Value::Global(other.name.clone());
        other.name == function.name
            || function.insts().flat_map(|inst| inst.op.operands()).any(|one| one.value == named)
    };
    let within = move |at: u32| {
        let earlier = module.functions.iter().filter(|other| other.span.start <= at);
        earlier.max_by_key(|other| other.span.start).is_some_and(|other| is_named(other))
    };
    let own = module.warnings.iter().filter(move |(span, _)| within(span.start)).unique_by(|(_, message)| message);
    own.map(move |(span, message)| Note { message: message.clone(), place: Some(Place::new(side, *span)) })
}

/// A coroutine is right if it is so in every run, and wrong if it is so in a real one.
fn check_coroutine(src: Unit, tgt: Unit, config: &Config) -> Findings {
    let start = Instant::now();
    let check = |reading, timeout| {
        let config = Config { timeout, ..config.clone() };
        coroutines::lowered(src, tgt, reading, |src, tgt| check_ir(src, tgt, &config))
            .unwrap_or_else(|why| Conclusion::Unsupported(why).into())
    };
    let real = check(Reading::RealRuns, config.timeout);
    let findings = match real.conclusion {
        Conclusion::Refuted(_) if coroutines::are_alike(src, tgt) => return real,
        Conclusion::Refuted(_) | Conclusion::Unsupported(_) => real,
        _ => check(Reading::EveryRun, config.timeout.saturating_sub(start.elapsed())),
    };
    if !findings.conclusion.is_refuted() {
        return findings;
    }
    let what = "what the intrinsics of a coroutine do, which are taken for unknown functions";
    Findings { conclusion: Obstacle::Approximation(what.into()).into(), ..findings }
}

fn check_ir(src: Unit, tgt: Unit, config: &Config) -> Findings {
    if coroutines::are_both(src, tgt) {
        return check_coroutine(src, tgt, config);
    }
    if let Some(note) = signature::mismatch(src, tgt) {
        return Conclusion::Unsupported(note).into();
    }
    let pair = Pair::new(src, tgt);
    let findings = stages::decide(Check::new(&pair, config));
    match interface::change(&pair)
        .filter(|_| !matches!(findings.conclusion, Conclusion::Refuted(_) | Conclusion::Unsupported(_)))
    {
        Some(note) => Findings { conclusion: Conclusion::Unsupported(note), ..findings },
        None => findings,
    }
}

/// Runs a stored counterexample again.
pub fn replay(src: Unit, tgt: Unit, config: &Config, replay: &Replay) -> Result<Counterexample, String> {
    match machine::is_machine_ir(src, tgt) {
        true => machine::replay(src, tgt, config, |src, tgt| replay_ir(src, tgt, config, replay)),
        false => as_known(src, tgt, |src, tgt| replay_ir(src, tgt, config, replay)),
    }
}

fn replay_ir(src: Unit, tgt: Unit, config: &Config, replay: &Replay) -> Result<Counterexample, String> {
    if coroutines::are_both(src, tgt) {
        let again = |src: Unit, tgt: Unit| replay_ir(src, tgt, config, replay);
        return coroutines::lowered(src, tgt, Reading::RealRuns, again).map_err(|why| why.message)?;
    }
    if let Some(note) = signature::mismatch(src, tgt) {
        return Err(note.message);
    }
    let pair = Pair::new(src, tgt);
    let mut check = Check::new(&pair, config);
    let example = stages::stored::replay(&mut check, replay)?;
    Ok(stages::assumptions::with_needs(&check, example))
}

/// The refinement query as SMT-LIB: satisfiable if the two differ under the first guess at the source's choices.
pub fn query(src: Unit, tgt: Unit, config: &Config) -> Result<String, Note> {
    machine::lowered(src, tgt, |src, tgt| as_known(src, tgt, |src, tgt| query_ir(src, tgt, config)))?
}

fn query_ir(src: Unit, tgt: Unit, config: &Config) -> Result<String, Note> {
    signature::mismatch(src, tgt).map_or(Ok(()), Err)?;
    let pair = Pair::new(src, tgt);
    let check = Check::new(&pair, config);
    let t = check.terms();
    let mut encoding =
        Encoding::new(&t, &pair, Setup { undef_input: check.with_undef(check.setup()).undef_input, ..check.setup() })
            .map_err(stopped)?;
    (0..encoding.obligations.goals.len()).for_each(|goal| conflicts::expand(&mut encoding.builder(), goal));
    let mut assumptions = consistency::disjointness(&mut encoding.w, [&encoding.src, &encoding.tgt], |_, _| true);
    assumptions.extend(encoding.assumptions().into_iter().chain(encoding.within_bounds()));
    Ok(tv_solver::smt_lib(&t, &assumptions, &encoding.goals()))
}

/// Runs a function on constants. Globals have their initial values, and functions with bodies are called.
pub fn run(unit: Unit, args: &[Operand], config: &Config) -> Result<Execution, Note> {
    let function = unit.function;
    if function.is_declaration() || !args.iter().map(|arg| &arg.ty).eq(function.params.iter().map(|param| &param.ty)) {
        let message =
            format!("`@{}` needs a body, and one argument of the right type for each parameter", function.name);
        return Err(Note { message, place: Some(Place::new(Side::Src, function.span)) });
    }
    let pair = Pair::new(unit, unit);
    let setup = Setup {
        pins: Some(Default::default()),
        arguments: Some(args.to_vec()),
        inline: unit.module.functions.iter().map(|function| function.name.clone()).collect(),
        undef_input: args.iter().any(|arg| arg.value == Value::Undef),
        unroll: u32::MAX,
        fuel: u64::MAX,
        threads: false,
        trace: true,
        ..Check::new(&pair, config).setup()
    };
    let t = tv_term::Terms::unsimplified();
    let mut w = Joint::new(&t, &pair, setup);
    let behaviour = w.execute(Side::Src).map_err(stopped)?;
    Ok(explain::execution(&mut w, &behaviour))
}

fn stopped(stop: tv_semantics::Stop) -> Note {
    Conclusion::from(stop).into_note()
}
