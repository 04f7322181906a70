//! `tv fuzz`: the generators of [`crate::fuzz`] against a pass in another program.

mod findings;
mod pass;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use itertools::Itertools;
use serde_json::{Value, json};
use tv_engine::Verdict;

use super::flags::{self, CheckFlags, Flags};
use super::llvm::OptFlags;
use super::output::Output;
use super::parallel::map_in_order;
use super::shard::Shard;
use super::{Status, console, interrupt, worker};
use crate::error::{Error, Result};
use crate::fuzz::{Dialect, Mutants, Profile, Sample, Statistics, generate};
use crate::report::FunctionReport;
use findings::Findings;
use pass::{Fate, Pass};

/// The functions in one round, which all come from one origin.
const ROUND: u64 = 32;
const DEFAULT_SECONDS: f64 = 60.0;
const DEFAULT_TIMEOUT: f64 = 1.0;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tv fuzz --passes gvn --profile memory,atomics --time 300
  tv fuzz --passes early-cse --opt opt-16 --profile lanes --max-failures 1
  tv fuzz --passes my-pass --opt build/bin/opt --seeds llvm/test/Transforms/MyPass
  tv fuzz --command './my-filter' --seed 7 --shard 2/8

The functions need LLVM 16 or later. Here --timeout is 1 by default, and
--report is a new folder named tv-fuzz or tv-fuzz-N.")]
#[command(group = clap::ArgGroup::new("pass").required(true).args(["passes", "command"]))]
pub(super) struct Args {
    /// The pipeline, as opt's -passes takes it
    #[arg(short, long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// Instead of opt: a shell command that reads IR on standard input and writes IR on standard output
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["opt", "opt_arg"])]
    command: Option<String>,
    /// The kinds of function to generate [default: all that the pass reads; none with --seeds]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    profile: Vec<Profile>,
    /// Mutate the functions in this file or folder
    #[arg(long, value_name = "DIR")]
    seeds: Option<PathBuf>,
    /// The same seed gives the same functions [default: from the clock]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this long [default: 60, or no limit with --cases]
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    time: Option<f64>,
    /// Stop after this many functions, counted over all shards
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Stop after this many distinct failures
    #[arg(long, value_name = "N", default_value = "20")]
    max_failures: std::num::NonZeroUsize,
    /// Take part I of N of the functions that the seed gives
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// Also write a few pairs for each reason for being unknown or unsupported
    #[arg(long)]
    keep_undecided: bool,
    #[command(flatten)]
    opt: OptFlags,
}

/// Where functions come from.
enum Origin {
    Generated(Profile),
    Mutated(Mutants),
}

/// What the threads that generate and check share.
struct Campaign {
    pass: Pass,
    dialect: Dialect,
    check: CheckFlags,
    seed: u64,
    deadline: Option<Instant>,
    has_enough: AtomicBool,
}

/// One function, by its number in the run. It has a report if it was changed.
struct Case {
    number: u64,
    sample: Sample,
    fate: Fate,
    report: Option<FunctionReport>,
}

#[derive(Default)]
struct Totals {
    all: Statistics,
    by_origin: BTreeMap<String, Statistics>,
    /// How many inputs the program could not read, and why not the first.
    rejected: Option<(usize, Error)>,
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    let pass = match &args.command {
        Some(line) => Pass::command(line, &args.opt)?,
        None => Pass::Opt(args.opt.filter(args.passes.as_deref().unwrap_or_default())?),
    };
    let dialect = pass.dialect()?;
    let origins = origins(args, &pass, dialect)?;

    let folder = flags.output.report.clone().map_or_else(new_folder, Ok)?;
    let mut settings = if let Pass::Opt(filter) = &pass { flags.for_output_of(&filter.opt) } else { flags.clone() };
    settings.output.report = Some(folder.clone());
    settings.check.timeout = flags.check.timeout.or(flags.check.smt_to.is_none().then_some(DEFAULT_TIMEOUT));
    let seconds = args.time.or(args.cases.is_none().then_some(DEFAULT_SECONDS));
    let campaign = Campaign {
        pass,
        dialect,
        check: settings.check.clone(),
        seed: args.seed.unwrap_or_else(|| SystemTime::UNIX_EPOCH.elapsed().map_or(0, |now| now.subsec_nanos().into())),
        deadline: seconds.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds)),
        has_enough: AtomicBool::new(false),
    };
    let status = campaign.run(args, &origins, &settings, &folder);
    if flags.output.report.is_none() {
        // This fails, as it should, if anything was written.
        let _ = std::fs::remove_dir(&folder);
    }
    status
}

fn origins(args: &Args, pass: &Pass, dialect: Dialect) -> Result<Vec<Origin>> {
    // Tapir is the one extension that a program may well not know.
    let reads = |profile: &Profile| {
        *profile != Profile::ForkJoin || pass.accepts(&generate(*profile, dialect, "f", 0).to_string())
    };
    if let Some(profile) = args.profile.iter().find(|profile| !reads(profile)) {
        return Err(Error::new(format!("the profile {profile} needs a pass that reads Tapir")));
    }
    let profiles = match args.profile.is_empty() && args.seeds.is_none() {
        true => Profile::all().iter().copied().filter(reads).collect_vec(),
        false => args.profile.iter().copied().unique().collect_vec(),
    };
    let mutants = args.seeds.as_ref().map(Mutants::load).transpose()?;
    mutants.iter().flat_map(Mutants::skipped).for_each(|skipped| console::warn(&format!("skipped {skipped}")));
    Ok(profiles.into_iter().map(Origin::Generated).chain(mutants.map(Origin::Mutated)).collect())
}

/// Creates the first of `tv-fuzz`, `tv-fuzz-2`, ... that does not exist.
fn new_folder() -> Result<PathBuf> {
    let mut number = 1;
    loop {
        let path = PathBuf::from(if number == 1 { "tv-fuzz".into() } else { format!("tv-fuzz-{number}") });
        match std::fs::create_dir(&path) {
            Ok(()) => return Ok(path),
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(Error::cannot("create", &path)(error)),
        }
    }
}

impl Campaign {
    fn run(&self, args: &Args, origins: &[Origin], flags: &Flags, folder: &Path) -> Result<Status> {
        let mut output = Output::new(flags)?.with_summary();
        let (mut findings, mut totals) = (Findings::new(&self.pass, flags, folder), Totals::default());
        let (started, end) = (Instant::now(), args.cases.unwrap_or(u64::MAX));
        interrupt::catch();

        // A shard takes whole cycles of rounds, so that each sees every origin.
        let cycles = args.shard.select((0..end).step_by(ROUND as usize * origins.len()));
        let mut cycles = cycles.peekable();
        if cycles.peek().is_none() {
            let each = ROUND as usize * origins.len();
            return Err(Error::new(format!(
                "shard {} is empty: shards take {each} of the --cases at a time",
                args.shard
            )));
        }
        let rounds = cycles.flat_map(|first| origins.iter().zip((first..end).step_by(ROUND as usize)));
        let rounds = rounds.take_while(|_| !self.is_over());
        let work = |(origin, first): (&Origin, u64)| (origin.name(), self.round(origin, first..end.min(first + ROUND)));
        map_in_order(rounds, flags.select.jobs(), work, |(origin, cases)| {
            for Case { number, sample, fate, report } in cases {
                match (fate, &report) {
                    (Fate::Rejected(error), _) => {
                        totals.rejected.get_or_insert((0, error)).0 += 1;
                        continue;
                    }
                    (Fate::Broke(error), _) if !interrupt::requested() => {
                        findings.broke(&sample, &error, &mut output)?
                    }
                    (_, Some(report)) if report.counterexample().is_some() => {
                        findings.refuted(report, self.is_over(), &mut output)?;
                    }
                    (_, Some(report)) => {
                        output.count(report.pass.as_deref(), report.verdict.name(), &report.group());
                        if args.keep_undecided
                            && matches!(report.verdict, Verdict::Unknown(_) | Verdict::Unsupported(_))
                        {
                            findings.keep(report, number)?;
                        }
                    }
                    (_, None) => {}
                }
                totals.all.add(report.as_ref());
                totals.by_origin.entry(origin.clone()).or_default().add(report.as_ref());
                self.has_enough.store(findings.distinct() >= args.max_failures.get(), Ordering::Relaxed);
            }
            let (seconds, distinct) = (started.elapsed().as_secs(), findings.distinct());
            console::status(&format!("{seconds} s  {}  {distinct} distinct", totals.all));
            Ok(())
        })?;

        totals.conclude(&mut output);
        let seconds = started.elapsed().as_secs_f64();
        output.conclude(format!("Seed {}, {seconds:.1} s", self.seed));
        output.add_field("seed", self.seed.into());
        output.add_field("seconds", seconds.into());
        findings.conclude(&mut output);
        output.finish()
    }

    fn is_over(&self) -> bool {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        is_late || self.has_enough.load(Ordering::Relaxed) || interrupt::requested()
    }

    /// Makes these cases, runs the pass on them and checks its changes, for as long as the run lasts.
    fn round(&self, origin: &Origin, numbers: Range<u64>) -> Vec<Case> {
        let seed =
            |number: u64| fastrand::Rng::with_seed(self.seed).u64(..) ^ fastrand::Rng::with_seed(!number).u64(..);
        let tried: Box<dyn Iterator<Item = (Sample, Fate)>> = match origin {
            Origin::Generated(profile) => {
                let sample = |number| generate(*profile, self.dialect, &format!("f{number}"), seed(number));
                Box::new(self.pass.run_together(numbers.clone().map(sample).collect()))
            }
            // Mutants cannot share a module: a name may mean something else in each.
            Origin::Mutated(mutants) => {
                Box::new(numbers.clone().map(|number| mutants.sample(seed(number))).map(|sample| {
                    let fate = self.pass.run(&sample);
                    (sample, fate)
                }))
            }
        };
        let case = |(number, (sample, fate))| {
            let report = match &fate {
                // Reports then point into the pair's own text, not into the module that it shared.
                Fate::Changed(pair) => match pair.reprinted() {
                    Ok(pair) => worker::check(&pair, &self.check),
                    Err(_) => Some(pair.check(&self.check.config())),
                },
                _ => None,
            };
            let report = report.map(|report| FunctionReport { pass: Some(self.pass.name().into()), ..report });
            Case { number, sample, fate, report }
        };
        numbers.take_while(|_| !self.is_over()).zip(tried).map(case).collect()
    }
}

impl Origin {
    fn name(&self) -> String {
        match self {
            Origin::Generated(profile) => profile.to_string(),
            Origin::Mutated(_) => "mutants".into(),
        }
    }
}

impl Totals {
    fn conclude(self, output: &mut Output) {
        self.by_origin.iter().for_each(|(origin, statistics)| output.conclude(format!("  {origin:14}  {statistics}")));
        if let Some((count, error)) = self.rejected.filter(|_| !interrupt::requested()) {
            output.warn(format!("opt could not read {count} of the inputs; of the first, {}", error.message()));
        }
        if let Some(flaw) = self.all.weakness().filter(|_| !output.has_failed()) {
            output.incomplete(flaw.to_string());
        }
        let counts = |statistics: &Statistics| {
            let mut counts: Value =
                crate::report::VERDICTS.iter().map(|name| (*name, statistics.count(name))).collect();
            counts["generated"] = json!(statistics.generated);
            counts["changed"] = json!(statistics.changed);
            counts["always_undefined"] = json!(statistics.always_undefined);
            counts
        };
        output.add_field("profiles", self.by_origin.iter().map(|(origin, it)| (origin, counts(it))).collect());
    }
}
