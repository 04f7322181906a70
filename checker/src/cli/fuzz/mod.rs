//! `tv fuzz`: the generators of [`crate::fuzz`] against a pass in another program.
//!
//! The [`schedule`] plans a few rounds at a time. Each [`round`] runs the [`pass`] on a [`batch`] of inputs, and has the
//! [`judge`] check the changes. What it shows goes to the [`findings`], and to the lessons that later rounds vary.

mod batch;
mod findings;
mod judge;
mod pass;
mod round;
mod schedule;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use itertools::Itertools;
use serde_json::{Value, json};
use tv_engine::Verdict;

use super::flags::{self, Flags};
use super::llvm::OptFlags;
use super::output::Output;
use super::parallel::map_in_order;
use super::shard::Shard;
use super::{Status, console, interrupt};
use crate::error::{Error, Result};
use crate::fuzz::{Dialect, Mutants, Profile, Statistics};
use crate::report::counted;
use findings::Findings;
use judge::Judge;
use pass::{Fate, Pass};
use round::{Campaign, Case, Round};
use schedule::{Numbering, Origin, Schedule, Source};

const DEFAULT_SECONDS: f64 = 60.0;
const DEFAULT_TIMEOUT: f64 = 1.0;
/// What a refutation costs its lesson, beyond the check.
const REFUTED: Duration = Duration::from_millis(5);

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
    /// Stop after this many functions and as many variations, counted over all shards
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Stop after this many distinct crashes and plain miscompilations
    #[arg(long, value_name = "N", default_value = "20")]
    max_failures: std::num::NonZeroUsize,
    /// Take part I of N of the functions that the seed gives
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// Do not vary the functions that the pass has changed
    #[arg(long)]
    no_learning: bool,
    /// Also write a few pairs for each reason for being unknown or unsupported
    #[arg(long)]
    keep_undecided: bool,
    #[command(flatten)]
    opt: OptFlags,
}

#[derive(Default)]
struct Totals {
    all: Statistics,
    by_origin: BTreeMap<String, Statistics>,
    learned: Statistics,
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

    let numbering = Numbering { origins: origins.len(), shard: args.shard, end: args.cases };
    if numbering.count(0) == 0 {
        let (shard, each) = (args.shard, numbering.turn());
        return Err(Error::new(format!("shard {shard} is empty: shards take {each} of the --cases at a time")));
    }

    let folder = flags.output.report.clone().map_or_else(new_folder, Ok)?;
    let mut settings = if let Pass::Opt(filter) = &pass { flags.for_output_of(&filter.opt) } else { flags.clone() };
    settings.output.report = Some(folder.clone());
    settings.check.timeout = flags.check.timeout.or(flags.check.smt_to.is_none().then_some(DEFAULT_TIMEOUT));
    let seconds = args.time.or(args.cases.is_none().then_some(DEFAULT_SECONDS));
    let campaign = Campaign {
        pass,
        dialect,
        judge: Judge::new(settings.check.clone(), args.cases.is_none()),
        origins,
        numbering,
        seed: args.seed.unwrap_or_else(|| SystemTime::UNIX_EPOCH.elapsed().map_or(0, |now| now.subsec_nanos().into())),
        deadline: seconds.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds)),
        has_enough: AtomicBool::new(false),
    };
    let status = run(&campaign, args, &settings, &folder);
    if flags.output.report.is_none() {
        // This fails, as it should, if anything was written.
        let _ = std::fs::remove_dir(&folder);
    }
    status
}

fn origins(args: &Args, pass: &Pass, dialect: Dialect) -> Result<Vec<Origin>> {
    // Tapir is the one extension that a program may well not know.
    let reads = |profile: &Profile| *profile != Profile::ForkJoin || pass.accepts(&profile.text(dialect, "f", 0, 0));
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

fn run(campaign: &Campaign, args: &Args, flags: &Flags, folder: &Path) -> Result<Status> {
    let mut run = Run {
        campaign,
        args,
        output: Output::new(flags)?.with_summary(),
        findings: Findings::new(campaign, flags, folder, args.max_failures.get()),
        schedule: Schedule::new(&campaign.origins, campaign.numbering, !args.no_learning, campaign.seed),
        totals: Totals::default(),
    };
    let (started, jobs) = (Instant::now(), flags.select.jobs());
    interrupt::catch();
    while !campaign.is_over() {
        let plan = run.schedule.plan(3 * jobs);
        if plan.is_empty() {
            break;
        }
        map_in_order(
            plan.into_iter(),
            jobs,
            |work| campaign.round(work),
            |round| {
                run.take(round)?;
                let (seconds, distinct) = (started.elapsed().as_secs(), run.findings.distinct());
                console::status(&format!("{seconds} s  {}  {distinct} distinct", run.totals.all));
                Ok(())
            },
        )?;
    }

    let Run { mut output, findings, totals, schedule, .. } = run;
    totals.conclude(schedule.lessons.len(), &mut output);
    let seconds = started.elapsed().as_secs_f64();
    output.conclude(format!("Seed {}, {seconds:.1} s", campaign.seed));
    output.add_field("seed", campaign.seed.into());
    output.add_field("seconds", seconds.into());
    findings.conclude(&mut output)?;
    output.finish()
}

/// What the results of the rounds go into.
struct Run<'a> {
    campaign: &'a Campaign,
    args: &'a Args,
    output: Output<'a>,
    findings: Findings<'a>,
    schedule: Schedule,
    totals: Totals,
}

impl Run<'_> {
    fn take(&mut self, round: Round) -> Result<()> {
        let Run { campaign, args, output, findings, schedule, totals } = self;
        schedule.settle(round.source, round.done() as u64, round.undone, round.cost, round.overhead);
        round.charges.into_iter().for_each(|(lesson, cost)| schedule.lessons.charge(lesson, cost));
        schedule.proposed.extend(round.proposed);
        let own = match round.source {
            Source::Origin(nth) => totals.by_origin.entry(campaign.origins[nth].name()).or_default(),
            Source::Lessons => &mut totals.learned,
        };
        let mut both = [&mut totals.all, own];
        both.iter_mut().for_each(|statistics| statistics.generated += round.unchanged);

        for Case { input, fate, lesson, change, report } in round.cases {
            match (fate, &report, change) {
                (Fate::Rejected(error), ..) => {
                    totals.rejected.get_or_insert((0, error)).0 += 1;
                    continue;
                }
                (Fate::Broke(error), ..) if !interrupt::requested() => findings.broke(&input, &error, output)?,
                (_, Some(report), Some(change)) if report.counterexample().is_some() => {
                    findings.refuted(&input, report, &change, output)?;
                    // Its time is better spent on folds that may yet be wrong.
                    lesson.into_iter().for_each(|lesson| schedule.lessons.charge(lesson, REFUTED));
                    schedule.lessons.learn(input, &report.pair.src, &change);
                }
                (_, Some(report), Some(change)) => {
                    output.count(report.pass.as_deref(), report.verdict.name(), &report.group());
                    if args.keep_undecided && matches!(report.verdict, Verdict::Unknown(_) | Verdict::Unsupported(_)) {
                        findings.keep(report)?;
                    }
                    if !report.stats.always_undefined {
                        schedule.lessons.learn(input, &report.pair.src, &change);
                    }
                }
                (Fate::Changed(_), ..) => both.iter_mut().for_each(|statistics| statistics.passed_over += 1),
                _ => {}
            }
            both.iter_mut().for_each(|statistics| statistics.add(report.as_ref()));
            campaign.has_enough.store(findings.distinct() >= args.max_failures.get(), Ordering::Relaxed);
        }
        Ok(())
    }
}

impl Totals {
    fn conclude(self, lessons: usize, output: &mut Output) {
        self.by_origin.iter().for_each(|(origin, statistics)| output.conclude(format!("  {origin:14}  {statistics}")));
        if self.learned.generated > 0 {
            output.conclude(format!(
                "  {:14}  {}; from {} of change",
                "learned",
                self.learned,
                counted(lessons, "kind")
            ));
        }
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
            counts["passed_over"] = json!(statistics.passed_over);
            counts
        };
        output.add_field("learned", counts(&self.learned));
        output.add_field("profiles", self.by_origin.iter().map(|(origin, it)| (origin, counts(it))).collect());
    }
}
