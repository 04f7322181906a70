//! cvc5 as a second reader of the SMT-LIB that `tv` writes, and a second opinion on its answers.

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, io};

use tv_solver::{Options, Solver};
use tv_term::sample::Generator;
use tv_term::{Bias, FloatFormat, FloatOp, Rounding, Terms};

use crate::Tally;

/// Runs cvc5 on each query that `--emit-smt` wrote into a folder, for at most this many milliseconds.
pub fn compare(folder: &Path, limit_ms: u32) -> io::Result<Tally> {
    let mut tally = Tally::default();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_none_or(|extension| extension != "smt2") {
            continue;
        }
        let script = fs::read_to_string(&path)?;
        let Some(ours @ ("sat" | "unsat")) = script.lines().last().and_then(|line| line.strip_prefix("; tv: ")) else {
            tally.note("undecided by tv");
            continue;
        };
        let output = Command::new("cvc5").args(["--fp-exp", &format!("--tlimit={limit_ms}")]).arg(&path).output()?;
        match String::from_utf8_lossy(&output.stdout).trim() {
            theirs if theirs == ours => tally.note(ours),
            "" | "unknown" => tally.note("undecided by cvc5"),
            theirs => tally.disagreements.push(format!("{}: tv says {ours}, cvc5 {theirs}", path.display())),
        }
    }
    Ok(tally)
}

/// Runs cvc5 on a random query for each seed.
pub fn run(seeds: Range<u64>) -> io::Result<Tally> {
    let folder = tempfile::tempdir()?;
    let options = Options { emit_smt: Some((folder.path().into(), "../a name".into())), ..Options::default() };
    for seed in seeds {
        let t = Terms::new();
        let mut generator = Generator::new(&t, 1 + seed as u32 % 8, seed);
        let mut assumptions: Vec<_> = (0..3).map(|_| generator.term(1, 3)).collect();
        if seed % 10 == 0 {
            let (format, x) = (FloatFormat::Single, t.var("a |name|\\", 32, Bias::Edge, 0));
            let rounded = t.float(FloatOp::RoundToIntegral, format, Rounding::Up, &[x]);
            assumptions.push(t.eq(t.float_to_int(format, rounded, 5, true), generator.term(5, 1)));
        }
        let goal = generator.term(1, 3);
        Solver::new(&t, options.clone()).check(&assumptions, &[goal], Instant::now() + Duration::from_secs(60));
    }
    compare(folder.path(), 60_000)
}

#[cfg(test)]
mod tests {
    #[test]
    fn cvc5_agrees_on_random_queries() {
        let Some(tally) = crate::unless_tool_is_missing(super::run(0..60)) else { return };
        assert!(tally.disagreements.is_empty() && tally.count("sat") > 5 && tally.count("unsat") > 0, "{tally}");
    }
}
