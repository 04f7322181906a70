//! `tv batch`: checks many files into a log that a later run resumes.

mod cases;
pub(super) mod junit;
mod lit;
pub(super) mod log;

use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::json;

use super::flags::Flags;
use super::llvm::{Interprocedural, OptFlags};
use super::output::Output;
use super::parallel::map_in_order;
use super::shard::Shard;
use super::{Status, files, interrupt, worker};
use crate::error::{Error, Result};
use crate::report::{FunctionReport, counted, json};
use cases::{Case, Item};
use log::{Log, Record};

const SKIPS_NAMED: usize = 10;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tv batch pairs/ --output results.jsonl --junit results.xml
  tv batch llvm/test/Transforms/GVN --opt build/bin/opt --output gvn.jsonl
  parallel tv batch pairs/ --shard {}/8 --output part{}.jsonl ::: $(seq 8)")]
pub(super) struct Args {
    /// Files, or folders to search: NAME.src.ll with NAME.tgt.ll, files with @src and @tgt, and lit tests of opt
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Append a line of JSON for each function to FILE, and skip what FILE already has
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Check only the Ith of N parts, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    #[command(flatten)]
    opt: OptFlags,
    #[command(flatten)]
    interprocedural: Interprocedural,
}

enum Done {
    Checked(Record, Box<FunctionReport>),
    /// From the log of an earlier run.
    Recalled(Record),
    /// A file that was skipped, or could not be checked.
    NotChecked(Record),
    Interrupted,
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    files::require_distinct([&args.output, &args.junit, &flags.output.html])?;
    let all = cases::find(&args.paths)?;
    let cases: Vec<&Case> = args.shard.select(&all).collect();
    if let Some(path) = &args.junit {
        junit::claim(path, flags.output.force)?;
    }
    let mut output = Output::new(flags)?.with_summary();
    let (mut log, earlier) = Log::resume(args.output.as_deref(), args.shard)?;
    interrupt::catch();

    let items = cases.iter().enumerate().flat_map(|(position, case)| {
        case.items(args, flags).enumerate().map(move |(index, item)| (position, index, item))
    });
    let of_opt = LazyLock::new(|| args.opt.tool().map_or_else(|_| flags.clone(), |opt| flags.for_output_of(&opt)));
    let work = |(position, index, item): (usize, usize, Item)| {
        let mut record = Record::new(&cases[position].name, index);
        let done = match item {
            Item::Skipped(reason) => Done::NotChecked(record.not_checked("skipped", &reason)),
            Item::Failed(error) => Done::NotChecked(record.not_checked("error", &error.to_string())),
            Item::Excused(reason) => Done::NotChecked(record.excused(&reason)),
            Item::Task(task) => {
                let flags = if task.pass.is_some() { &*of_opt } else { flags };
                record.digest = flags.check.digest(&task.pair);
                match earlier.get(&record.key()).filter(|known| known.digest == record.digest) {
                    Some(known) => Done::Recalled(known.clone()),
                    None => worker::answer(&task.pair, &flags.check).map_or(Done::Interrupted, |answer| {
                        if answer.is_lost {
                            record.digest.clear();
                        }
                        let report = answer.report(task.pair.clone());
                        let report = FunctionReport { file: Some(record.case.clone()), ..task.labelled(report) };
                        Done::Checked(record.checked(json::function(&report)), Box::new(report))
                    }),
                }
            }
        };
        (position, done)
    };

    let mut records = Vec::new();
    let items = items.take_while(|_| !interrupt::requested());
    map_in_order(items, flags.select.jobs(), work, |(position, done)| {
        let (Done::Checked(record, _) | Done::Recalled(record) | Done::NotChecked(record)) = &done else {
            return Ok(());
        };
        if let Some(log) = log.as_mut().filter(|_| earlier.get(&record.key()) != Some(record)) {
            log.add(record)?;
        }
        match &done {
            Done::Checked(_, report) if report.counterexample().is_some() => output.show(report)?,
            Done::Checked(_, report) => output.record(report, None)?,
            _ => count(record, &mut output)?,
        }
        records.push(record.clone());
        output.progress(position as f64 / cases.len() as f64, &record.case);
        Ok(())
    })?;

    if let Some(log) = log.filter(|_| !interrupt::requested()) {
        let names: Vec<&str> = all.iter().map(|case| &*case.name).collect();
        log.finish_over(&names, log::counts(&records), &earlier)?;
    }
    let is_idle = output.tally.total() == 0 && !records.iter().any(Record::is_excused);
    if args.shard.is_whole() && is_idle && !output.has_failed() && !interrupt::requested() {
        let why = records.first().map(|record| format!(" ({}: {})", record.case, record.field("reason")));
        return Err(Error::new(format!("no pair to compare{}", why.unwrap_or_default())));
    }
    conclude(&records, args.junit.as_deref(), output)
}

/// Counts a record whose check is not at hand.
pub(super) fn count(record: &Record, output: &mut Output) -> Result<()> {
    match record.field("verdict") {
        "skipped" => {}
        "error" => output.fail(&record.case, &Error::new(record.field("reason").trim_start_matches("error: "))),
        _ => output.recall(&record.title(), &record.result)?,
    }
    Ok(())
}

/// Writes the JUnit file, and prints the totals.
pub(super) fn conclude(records: &[Record], junit: Option<&std::path::Path>, mut output: Output) -> Result<Status> {
    if let Some(path) = junit {
        files::write(path, junit::document(records, !output.passes("bounded")))?;
    }
    let skipped: Vec<_> = records.iter().filter(|record| record.field("verdict") == "skipped").collect();
    let (excused, missed): (Vec<&Record>, Vec<&Record>) = skipped.iter().partition(|record| record.is_excused());
    if !excused.is_empty() {
        output.conclude(format!("Skipped, with nothing to check: {} (the log and --json say why)", excused.len()));
    }
    for record in missed.iter().take(SKIPS_NAMED) {
        output.incomplete(format!("{}: {}", record.case, record.field("reason")));
    }
    if missed.len() > SKIPS_NAMED {
        output.incomplete(format!("{} (the log and --json say why)", counted(missed.len() - SKIPS_NAMED, "more skip")));
    }
    output.add_field(
        "skipped",
        skipped.iter().map(|record| json!({ "file": record.case, "reason": record.field("reason") })).collect(),
    );
    output.finish()
}
