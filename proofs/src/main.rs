//! Runs the proofs and the comparisons with oracles at full size, and prints a table.

use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use tv_proofs::contexts::{Judge, Oracle};
use tv_proofs::interpreter::Runner;
use tv_proofs::{
    Tally, brute_force, coverage, cvc5, interpreter, lanes, laws, library, modules, normaliser, threads, trips,
};

/// The engine recurses.
const STACK_BYTES: usize = 256 << 20;
const CVC5_LIMIT_MS: u32 = 2000;

/// Checks tv against a catalogue of laws, Z3, brute force, lli, cvc5 and simulation.
#[derive(Parser)]
struct Options {
    /// The checks to run; all of them if none is named.
    checks: Vec<Check>,
    /// How many cases each check takes, in place of its own default.
    #[arg(long)]
    count: Option<u64>,
    /// The seed of the first generated program.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Also have cvc5 decide the queries that `tv --emit-smt` wrote into this folder.
    #[arg(long, value_name = "DIR")]
    queries: Option<PathBuf>,
    /// For `contexts` and `passes`: check this `tv` command instead of the library.
    #[arg(long, value_name = "BINARY")]
    tv: Option<PathBuf>,
    /// For those two: the time for one function.
    #[arg(long, value_name = "MS", default_value_t = 200)]
    timeout_ms: u64,
    /// For those two: the counted work for one pair, in milliseconds of an idle core.
    #[arg(long, value_name = "MS", conflicts_with = "tv")]
    effort_ms: Option<u64>,
    /// For those two: ask only about the pairs that some context tells apart.
    #[arg(long)]
    only_apart: bool,
    /// For those two: write the wrong proofs, and the refutations without a context, into this folder.
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Check {
    /// Each law of docs/laws.md holds, and each near miss fails.
    Laws,
    /// The same for rewrites of library calls.
    Library,
    /// Each row of docs/coverage.md is true.
    Coverage,
    /// Z3 proves each rule of the normaliser.
    Rules,
    /// Z3 proves each rewrite on the way to random terms.
    Terms,
    /// The checker agrees with enumeration.
    BruteForce,
    /// No caller and no callee tells the sides of a proved pair apart.
    Contexts,
    /// The same for pairs that opt makes.
    Passes,
    /// No context tells apart two whole modules that are proved.
    Modules,
    /// No run tells apart a loop and what opt, or a planted edit, makes of it, if they are proved.
    Trips,
    /// The interpreter and the semantics agree with lli on generated functions.
    Lli,
    /// The interpreter agrees with lli on Csmith's programs.
    Csmith,
    /// So do the semantics, on smaller ones.
    CsmithSmall,
    /// Verdicts on convergent operations agree with simulation.
    Lanes,
    /// The enumerator of executions gives the known results on litmus tests.
    Litmus,
    /// No context of other threads tells the sides of a proved pair apart.
    Threads,
    /// The solver agrees with cvc5 on random queries.
    Cvc5,
}

impl Options {
    fn run(&self, check: Check) -> io::Result<Tally> {
        let count = |default| self.count.unwrap_or(default);
        let seeds = |default| -> Range<u64> { self.seed..self.seed.saturating_add(count(default)) };
        let judge =
            Judge { binary: self.tv.clone(), effort: self.effort_ms, timeout: Duration::from_millis(self.timeout_ms) };
        let oracle = Oracle { judge, only_apart: self.only_apart, keep: self.keep.clone() };
        match check {
            Check::Laws => Ok(laws::run()),
            Check::Library => Ok(library::run()),
            Check::Coverage => Ok(coverage::run()),
            Check::Rules => Ok(normaliser::prove_rules(count(4))),
            Check::Terms => Ok(normaliser::prove_random(count(1000))),
            Check::BruteForce => Ok(brute_force::run(seeds(20_000))),
            Check::Contexts => oracle.run_edits(seeds(20_000)),
            Check::Passes => oracle.run_passes(seeds(6000)),
            Check::Modules => modules::run(seeds(1200)),
            Check::Trips => trips::run(seeds(600)),
            Check::Lli => interpreter::run_generated(seeds(10_000)),
            Check::Csmith => interpreter::run_csmith(seeds(100), Runner::Interpreter),
            Check::CsmithSmall => interpreter::run_csmith(seeds(100), Runner::Semantics),
            Check::Lanes => Ok(lanes::run(seeds(1000))),
            Check::Litmus => threads::run_litmus(),
            Check::Threads => Ok(threads::run(seeds(2000))),
            Check::Cvc5 => cvc5::run(seeds(500)),
        }
    }
}

/// Prints one row of the table, and says whether the check passed.
fn row(name: &str, check: impl FnOnce() -> io::Result<Tally>) -> bool {
    let start = Instant::now();
    let (status, text) = match check() {
        Ok(tally) => {
            tally.disagreements.iter().for_each(|disagreement| eprintln!("{disagreement}"));
            (if tally.disagreements.is_empty() { "ok" } else { "FAILED" }, tally.summary())
        }
        Err(error) => ("NOT RUN", error.to_string()),
    };
    println!("{name:<13}{status:<8}{:>7.1} s  {text}", start.elapsed().as_secs_f64());
    status == "ok"
}

fn main() -> io::Result<ExitCode> {
    let options = Options::parse();
    let all = move || {
        let checks = if options.checks.is_empty() { Check::value_variants() } else { &options.checks };
        let mut passed = true;
        for &check in checks {
            let name = check.to_possible_value().expect("no check is hidden");
            passed &= row(name.get_name(), || options.run(check));
        }
        passed & options.queries.iter().all(|folder| row("queries", || cvc5::compare(folder, CVC5_LIMIT_MS)))
    };
    let passed = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(all)?.join().unwrap_or(false);
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
