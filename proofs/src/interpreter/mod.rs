//! The reference interpreter against `lli`, on generated functions and on Csmith's programs.

mod csmith;
mod generate;

use std::fmt::Write;
use std::io;
use std::ops::Range;
use std::process::Command;

pub use csmith::run_csmith;
use itertools::Itertools;
use tv_engine::{Config, Unit};
use tv_parser::{parse_constant, parse_module};

use crate::Tally;
use generate::Program;

/// How many functions one process of `lli` runs.
const BATCH: usize = 500;

/// Runs the function that each seed generates in `tv` and, unless that finds poison or undefined behaviour, in `lli`.
pub fn run_generated(seeds: Range<u64>) -> io::Result<Tally> {
    let mut tally = Tally::default();
    for batch in &seeds.chunks(BATCH) {
        let mut cases = Vec::new();
        for program in batch.map(generate::program) {
            match interpret(&program) {
                Ok(Some(result)) => cases.push((program, result)),
                Ok(None) => tally.note("poison or undefined"),
                Err(error) => tally.disagreements.push(format!("; {error}\n{}", program.text)),
            }
        }
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("batch.ll");
        std::fs::write(&path, harness(&cases))?;
        let answers = output(Command::new("lli-22").arg(path))?;
        if answers.len() != cases.len() {
            return Err(io::Error::other(format!("lli answered {} of {} cases", answers.len(), cases.len())));
        }
        for ((program, result), answer) in cases.iter().zip(answers.chars()) {
            if answer == '1' {
                tally.note("equal");
            } else {
                tally.disagreements.push(format!("; only tv gives {result} for {}\n{}", program.call(), program.text));
            }
        }
    }
    Ok(tally)
}

fn interpret(program: &Program) -> Result<Option<String>, String> {
    let module = parse_module("program.ll", &program.text).map_err(|error| error.message)?;
    let function = module.function(&program.name).expect("a program defines its function");
    let args = (function.params.iter().zip(&program.args))
        .map(|(param, (_, value))| parse_constant(value, &param.ty, &module).map_err(|error| error.message))
        .collect::<Result<Vec<_>, _>>()?;
    let execution =
        tv_engine::run(Unit { module: &module, function }, &args, &Config::default()).map_err(|note| note.message)?;
    Ok(execution.run.returned.filter(|result| execution.undefined.is_none() && !result.contains("poison")))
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

/// What a command prints, if it succeeds.
fn output(command: &mut Command) -> io::Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|error| io::Error::new(error.kind(), format!("{name}: {error}")))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr).lines().take(5).join("\n");
        return Err(io::Error::other(format!("{name} failed ({}): {complaint}", output.status)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expect_agreement(tally: io::Result<Tally>, at_least: u64) {
        match tally {
            Err(error) if error.kind() == io::ErrorKind::NotFound => eprintln!("skipped: {error}"),
            other => {
                let tally = other.unwrap();
                assert!(tally.disagreements.is_empty() && tally.count("equal") >= at_least, "{tally}");
            }
        }
    }

    #[test]
    fn generated_functions_return_what_lli_says() {
        expect_agreement(run_generated(0..400), 300);
    }

    #[test]
    fn csmith_programs_return_what_lli_says() {
        expect_agreement(run_csmith(0..4), 1);
    }
}
