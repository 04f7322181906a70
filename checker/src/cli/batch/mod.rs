//! `tv batch`: checks many files, each function in a process of its own, into a log that a later run resumes.

mod cases;
pub(super) mod junit;
mod lit;
pub(super) mod log;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use serde_json::json;

use super::flags::{CheckFlags, Flags};
use super::llvm::OptFlags;
use super::output::Output;
use super::parallel::map_in_order;
use super::shard::Shard;
use super::{Status, files, interrupt, worker};
use crate::error::{Error, Result};
use crate::report::{FunctionReport, json};
use cases::{Case, Item};
use log::{Log, Record};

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
    let earlier = args.output.as_deref().map(log::read_if_present).transpose()?.unwrap_or_default().by_key();
    let mut output = Output::new(flags)?.with_summary();
    let mut log = args.output.as_deref().map(Log::append_to).transpose()?;
    interrupt::catch();

    let items = cases.iter().enumerate().flat_map(|(position, case)| {
        case.items(&args.opt, flags).enumerate().map(move |(index, item)| (position, index, item))
    });
    let work = |(position, index, item): (usize, usize, Item)| {
        let mut record = Record::new(&cases[position].name, index);
        let done = match item {
            Item::Skipped(reason) => Done::NotChecked(record.not_checked("skipped", &reason)),
            Item::Failed(error) => Done::NotChecked(record.not_checked("error", &error.to_string())),
            Item::Pair(pair, pass) => {
                record.digest = digest(pair.digest(), &flags.check);
                match earlier.get(&record.key()).filter(|known| known.digest == record.digest) {
                    Some(known) => Done::Recalled(known.clone()),
                    None => worker::check(&pair, &flags.check).map_or(Done::Interrupted, |report| {
                        let reversed = flags.select.is_reversed(index);
                        let report = FunctionReport { pass, file: Some(record.case.clone()), reversed, ..report };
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
        output.progress(position, cases.len(), &record.case);
        Ok(())
    })?;

    if let Some(log) = log.filter(|_| !interrupt::requested()) {
        log.finish(args.shard, &records)?;
    }
    if args.shard.is_whole() && output.tally.total() == 0 && !output.has_failed() && !interrupt::requested() {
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
    if !skipped.is_empty() {
        output.conclude(format!("Skipped, with nothing to check: {} (the log and --json say why)", skipped.len()));
    }
    output.add_field(
        "skipped",
        skipped.iter().map(|record| json!({ "file": record.case, "reason": record.field("reason") })).collect(),
    );
    output.finish()
}

/// Changes with the pair, the flags and the version of `tv`.
fn digest(pair: u64, flags: &CheckFlags) -> String {
    let mut hasher = DefaultHasher::new();
    (pair, json!(flags).to_string(), env!("CARGO_PKG_VERSION")).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
