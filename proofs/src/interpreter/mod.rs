//! The two implementations of the LangRef against `lli`, on generated functions and on Csmith's programs.

mod csmith;
mod generate;

use std::fmt::Write;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

pub use csmith::{Runner, run_csmith};
use itertools::Itertools;
use tv_engine::{Config, Execution, Run, Unit};
use tv_interpreter::{Choices, Closed, Ending, Library, Limits, Machine, Streams};
use tv_parser::ir::Param;
use tv_parser::{parse_constant, parse_module};

use crate::{Tally, output};
use generate::Program;

/// How many functions one process of `lli` runs.
const BATCH: usize = 500;
const MOST_STEPS: u64 = 50_000_000;

/// Runs the function that each seed generates in `tv` and, unless that finds poison or undefined behaviour, in `lli`.
pub fn run_generated(seeds: Range<u64>) -> io::Result<Tally> {
    let mut tally = Tally::default();
    for batch in &seeds.chunks(BATCH) {
        let mut cases = Vec::new();
        for program in batch.map(generate::program) {
            match interpret(&program) {
                Ok(Execution { inexact: Some(_), .. }) => tally.note("not exact in tv"),
                Ok(Execution { undefined: None, run: Run { returned: Some(result), .. }, .. })
                    if !result.contains("poison") =>
                {
                    match concretely(&program.text, &program.name, &program.args) {
                        Ok(own) if own == result => cases.push((program, result)),
                        own => tally.disagreements.push(format!(
                            "; the semantics give {result} for {}, the interpreter {own:?}\n{}",
                            program.call(),
                            program.text
                        )),
                    }
                }
                Ok(_) => tally.note("poison or undefined"),
                Err(error) => tally.disagreements.push(format!("; {error}\n{}", program.text)),
            }
        }
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("batch.ll");
        std::fs::write(&path, harness(&cases))?;
        let answers = output(Command::new("lli-22").arg(&path))?;
        if answers.len() != cases.len() {
            return Err(io::Error::other(format!("lli answered {} of {} cases", answers.len(), cases.len())));
        }
        for ((program, result), answer) in cases.iter().zip(answers.chars()) {
            if answer == '1' {
                tally.note("equal");
            } else if folds_to(program, result, &path)? {
                tally.note("where lli contradicts both tv and opt");
            } else {
                tally.disagreements.push(format!("; only tv gives {result} for {}\n{}", program.call(), program.text));
            }
        }
    }
    Ok(tally)
}

fn interpret(program: &Program) -> Result<Execution, String> {
    let module = parse_module("program.ll", &program.text).map_err(|error| error.message)?;
    let function = module.function(&program.name).expect("a program defines its function");
    let args = (function.params.iter().zip(&program.args))
        .map(|(param, (_, value))| parse_constant(value, &param.ty, &module).map_err(|error| error.message))
        .collect::<Result<Vec<_>, _>>()?;
    tv_engine::run(Unit { module: &module, function }, &args, &Config::default()).map_err(|note| note.message)
}

/// What the interpreter returns for these typed constants, or else how the run ends.
fn concretely(text: &str, name: &str, args: &[(String, String)]) -> Result<String, Box<Ending>> {
    let module = Arc::new(parse_module("program.ll", text).expect("the program is well formed"));
    let function = module.function(name).expect("a program defines its function");
    let mut program =
        tv_interpreter::Program::link(std::slice::from_ref(&module), Library::provides).expect("it links");
    let constant = |(param, (_, text)): (&Param, &(String, String))| {
        let constant = parse_constant(text, &param.ty, &module).expect("the argument fits");
        program.constant(0, &constant).expect("the argument has a value")
    };
    let args = function.params.iter().zip(args).map(constant).collect_vec();
    let mut machine = Machine::new(&program, Limits { steps: MOST_STEPS, ..Limits::default() }, Choices::default());
    let streams = Streams { input: &mut io::empty(), output: &mut io::sink(), error: &mut io::sink() };
    let ended =
        machine.call(&program.symbol(name).expect("it is linked"), &args, &mut Library::new(streams, &mut Closed));
    match machine.ending(ended) {
        Ending::Returns(value) => {
            Ok(machine.constant(&value, &function.ret).unwrap_or_else(|| machine.show(&value, &function.ret)))
        }
        other => Err(Box::new(other)),
    }
}

/// Whether LLVM's constant folder gives the same result. Its code generator has faults that the folder does not share.
fn folds_to(program: &Program, result: &str, scratch: &Path) -> io::Result<bool> {
    let (ty, call) = (&program.result_type, program.call());
    let result = result.trim_start_matches(&format!("{ty} "));
    let test =
        format!("define i1 @same() {{\n%r = call {ty} {call}\n%same = icmp eq {ty} %r, {result}\nret i1 %same\n}}\n");
    std::fs::write(scratch, format!("{}{test}", program.text))?;
    let folded = output(Command::new("opt-22").args(["-S", "-passes=inline,instsimplify"]).arg(scratch))?;
    Ok(folded.split_once("@same").is_some_and(|(_, body)| body.contains("ret i1 true")))
}

/// A program that prints, for each case, 1 if it returns what `tv` says and 0 if not.
fn harness(cases: &[(Program, String)]) -> String {
    let mut text = String::from("declare i32 @putchar(i32)\ndefine i32 @main() {\n");
    for (i, (program, result)) in cases.iter().enumerate() {
        let (ty, call) = (&program.result_type, program.call());
        let result = result.trim_start_matches(&format!("{ty} "));
        let _ = writeln!(text, "%r{i} = call {ty} {call}\n%same{i} = icmp eq {ty} %r{i}, {result}");
        let _ = writeln!(text, "%digit{i} = select i1 %same{i}, i32 49, i32 48\ncall i32 @putchar(i32 %digit{i})");
    }
    text + "ret i32 0\n}\n" + &cases.iter().map(|(program, _)| &program.text).join("")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expect_agreement(tally: io::Result<Tally>, at_least: u64) {
        let Some(tally) = crate::unless_tool_is_missing(tally) else { return };
        assert!(tally.disagreements.is_empty() && tally.count("equal") >= at_least, "{tally}");
    }

    #[test]
    fn generated_functions_return_what_lli_says() {
        expect_agreement(run_generated(0..400), 300);
    }

    #[test]
    fn csmith_programs_return_what_lli_says() {
        expect_agreement(run_csmith(0..4, Runner::Semantics), 1);
        expect_agreement(run_csmith(4..8, Runner::Interpreter), 3);
    }
}
