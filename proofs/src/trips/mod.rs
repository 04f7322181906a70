//! Checks the proof by trips against the interpreter.
//!
//! `opt` vectorises, unrolls or replaces generated loops, and each result also gets some planted edits. Both sides of a
//! pair then run on many counts, with arrays that are apart, overlap at each small distance or end where their object
//! does. No run may tell the sides of a proved pair apart.

mod edits;
mod generate;

use std::io;
use std::ops::Range;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use itertools::Itertools;
use tv_interpreter::{Choices, Closed, Ending, Limits, Machine, Program, Value};
use tv_local::{Options, Unit};
use tv_parser::ir::Module;
use tv_parser::parse_module;
use tv_semantics::annotations::known::as_known;
use tv_term::work;

use self::generate::Kernel;
use crate::{Tally, output};

/// How many edits each target gets, one at a time.
const EDITS: usize = 6;
/// How many inputs each pair is run on.
const RUNS: usize = 60;
/// The elements of each of the two arrays.
const LENGTH: u64 = 96;

pub fn run(seeds: Range<u64>) -> io::Result<Tally> {
    let (mut tally, folder) = (Tally::default(), tempfile::tempdir()?);
    let file = folder.path().join("kernel.ll");
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let kernel = Kernel::generate(&mut rng);
        std::fs::write(&file, &kernel.text)?;
        let after = output(Command::new("opt-22").arg("-S").args(&kernel.arguments).arg(&file))?;
        let (caller, inputs) = (caller(&mut rng, kernel.element), inputs(&mut rng, kernel.reach));
        let parse = |text: &str| parse_module("kernel.ll", &format!("{text}\n{caller}")).map(Arc::new);
        let src = parse(&kernel.text).map_err(io::Error::other)?;
        let expected = endings(&src, &inputs);
        let edited =
            (0..EDITS).filter_map(|_| edits::plant(&mut rng, &after)).map(|text| ("edited", text)).collect_vec();
        for (kind, text) in [("as opt made it", after)].into_iter().chain(edited) {
            let Ok(tgt) = parse(&text) else { continue };
            let apart = expected.iter().zip(endings(&tgt, &inputs)).position(|(src, tgt)| match (src, tgt) {
                (Run::Returns(src), Run::Returns(tgt)) => !tgt.refines(src),
                (Run::Returns(_), Run::Fails) => true,
                _ => false,
            });
            match (is_proved(&src, &tgt), apart) {
                (true, Some(run)) => tally
                    .disagreements
                    .push(format!("seed {seed}: proved, but not for {:?}\n{}\n{text}", inputs[run], kernel.text)),
                (true, None) => tally.note(format!("proved {kind}")),
                (false, Some(_)) => tally.note(format!("told apart {kind}")),
                (false, None) => tally.note(format!("open {kind}")),
            }
        }
    }
    Ok(tally)
}

fn is_proved(src: &Module, tgt: &Module) -> bool {
    let modules = [src, tgt].map(|module| as_known(module, module.triple.as_deref().unwrap_or_default()));
    let [src, tgt] =
        modules.each_ref().map(|module| Unit { module, function: module.function("kernel").expect("it is defined") });
    let options = Options::until(Instant::now() + Duration::from_secs(60));
    work::within(work::millis(60), || tv_local::trips::prove(src, tgt, &options).is_ok())
}

/// Two arrays, one perhaps with a poison element, and a function that gives them and the kernel's result.
fn caller(rng: &mut Rng, element: &str) -> String {
    let is_poisoned = rng.u32(..4) == 0;
    let half = format!("[{LENGTH} x {element}]");
    let mut contents = || {
        let item = |_| match rng.u32(..40) {
            0 if is_poisoned => "poison".to_owned(),
            1..4 => "0".to_owned(),
            _ => rng.i8(..).to_string(),
        };
        (0..LENGTH).map(item).map(|value| format!("{element} {value}")).join(", ")
    };
    format!(
        "@first = global {half} [{}], align 64
@second = global {half} [{}], align 64
define {{ {element}, {half}, {half} }} @caller(i64 %count, i64 %to, i64 %from, i64 %is_apart, i64 %extra) {{
  %d = getelementptr {element}, ptr @first, i64 %to
  %apart = trunc i64 %is_apart to i1
  %other = select i1 %apart, ptr @second, ptr @first
  %s = getelementptr {element}, ptr %other, i64 %from
  %result = call {element} @kernel(ptr %d, ptr %s, i64 %count, i64 %extra)
  %a = load {half}, ptr @first
  %b = load {half}, ptr @second
  %one = insertvalue {{ {element}, {half}, {half} }} poison, {element} %result, 0
  %two = insertvalue {{ {element}, {half}, {half} }} %one, {half} %a, 1
  %all = insertvalue {{ {element}, {half}, {half} }} %two, {half} %b, 2
  ret {{ {element}, {half}, {half} }} %all
}}
",
        contents(),
        contents()
    )
}

/// The caller's arguments, for a kernel that touches at most `reach` elements for each trip.
fn inputs(rng: &mut Rng, reach: u64) -> Vec<[u64; 5]> {
    let input = |run: usize| {
        let count = if run < 36 { run as u64 } else { rng.u64(..=36) };
        let mut place = || [0, rng.u64(..20), LENGTH - count, LENGTH - reach * count][rng.usize(..4)];
        let (to, from) = (place(), place());
        let from = if rng.bool() { from } else { (to + rng.u64(..19)).saturating_sub(9) };
        [count, to, from, rng.u64(..2), [rng.u64(..9), rng.u64(..)][rng.usize(..2)]]
    };
    (0..RUNS).map(input).collect()
}

enum Run {
    Returns(Value),
    /// It is undefined, or does not end.
    Fails,
    Unclear,
}

fn endings(module: &Arc<Module>, inputs: &[[u64; 5]]) -> Vec<Run> {
    let Ok(program) = Program::link(std::slice::from_ref(module), |_| false) else { return Vec::new() };
    let caller = program.symbol("caller").expect("it is linked");
    let run = |input: &[u64; 5]| {
        let mut machine =
            Machine::new(&program, Limits { steps: 20_000, ..Limits::default() }, Choices::random(input[4]));
        let ended = machine.call(&caller, &input.map(|bits| Value::partly_undef(bits, 0)), &mut Closed);
        match machine.ending(ended) {
            Ending::Returns(value) if !machine.doubts().lenient => Run::Returns(value),
            Ending::Undefined(_) | Ending::Endless(_) | Ending::Exhausted(_) => Run::Fails,
            _ => Run::Unclear,
        }
    };
    inputs.iter().map(run).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_run_tells_a_proved_pair_apart() {
        let Some(tally) = crate::unless_tool_is_missing(super::run(0..12)) else { return };
        assert!(tally.disagreements.is_empty(), "{tally}");
        assert!(tally.count("proved as opt made it") >= 8 && tally.count("told apart edited") >= 10, "{tally}");
    }
}
