//! `tv merge`: joins the logs of the shards of a batch, and notices a shard that is missing, unfinished or of other files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use itertools::Itertools;

use super::batch::log::{self, Key, Log, Record, Run};
use super::batch::{self, junit};
use super::flags::Flags;
use super::output::Output;
use super::shard::Shard;
use super::{Status, files};
use crate::error::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tv merge part*.jsonl --output all.jsonl --junit all.xml")]
pub(super) struct Args {
    /// Logs that `tv batch --output` or `tv opt --output` wrote
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Write the joined log
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    files::require_distinct([&args.output, &args.junit])?;
    files::protect(&args.logs);
    let (mut runs, mut gaps) = (Vec::new(), Vec::new());
    for path in &args.logs {
        let own = log::read(path)?;
        if own.is_empty() || own.iter().any(|run| !run.is_complete) {
            gaps.push(format!("{} is of a run that did not finish", path.display()));
        }
        runs.extend(own.into_iter().map(|run| (files::name(path), run)));
    }
    let (missing, misfits) = coverage(&runs);
    gaps.extend(missing);
    let records = joined(runs.into_iter().map(|(_, run)| run));

    if let Some(path) = &args.junit {
        junit::claim(path, flags.output.force)?;
    }
    if let Some(path) = &args.output {
        files::claim_file(path, flags.output.force)?;
        files::write(path, "")?;
        let mut log = Log::append_to(path, Shard { index: 1, count: 1 }, None)?;
        records.iter().try_for_each(|record| log.add(record))?;
        if gaps.is_empty() && misfits.is_empty() {
            log.finish(log::counts(&records), None)?;
        }
    }
    let mut output = Output::new(flags)?.with_summary();
    gaps.into_iter().for_each(|gap| output.incomplete(gap));
    misfits.into_iter().for_each(|(log, why)| output.fail(&log, &Error::new(why)));
    records.iter().for_each(|record| output.functions.add(&record.result));
    records.iter().try_for_each(|record| batch::count(record, &mut output))?;
    batch::conclude(&records, args.junit.as_deref(), output)
}

/// The shards that are missing, and each log that does not fit the others with the reason.
fn coverage(runs: &[(String, Run)]) -> (Vec<String>, Vec<(String, String)>) {
    let complete = runs.iter().filter_map(|(log, run)| Some((run.shard.filter(|_| run.is_complete)?, log, run)));
    let batches = complete.into_group_map_by(|(shard, _, run)| (shard.count, run.files.as_deref()));
    let batches = batches.iter().sorted_by_key(|(batch, _)| **batch).collect_vec();
    let (mut missing, mut misfits) = (Vec::new(), Vec::new());
    for &(&(count, files), shards) in &batches {
        let absent = (1..=count).map(|index| Shard { index, count });
        let absent = absent.filter(|shard| shards.iter().all(|(present, ..)| present != shard)).take(100).collect_vec();
        let other =
            batches.iter().find(|(other, _)| other.0 == count && other.1 != files).map(|(_, shards)| shards[0].1);
        // A log of the first release does not say which files there were, but no file is in two shards.
        let cases =
            shards.iter().flat_map(|(shard, log, run)| run.records.keys().map(move |(case, _)| (case, *shard, *log)));
        let twice = cases.unique_by(|(case, shard, _)| (*case, shard.index)).duplicates_by(|(case, ..)| *case).next();
        let overlapping = twice.filter(|_| files.is_none()).map(|(.., log)| log);
        if let Some(other) = other.filter(|_| !absent.is_empty()).or(overlapping) {
            let log = shards[0].1;
            let why = format!("the shards in {log} and {other} do not cover one set of files; run every shard again");
            misfits.push((log.clone(), why));
        } else {
            missing.extend(absent.iter().map(|shard| format!("there is no finished log of shard {shard}")));
        }
    }
    (missing, misfits)
}

/// The records of all runs. Two runs may mean different files by one path, so a record stands for another only if both
/// say the same of the same IR.
fn joined(runs: impl Iterator<Item = Run>) -> Vec<Record> {
    let mut by_key: BTreeMap<Key, Vec<Record>> = BTreeMap::new();
    for (key, record) in runs.flat_map(|run| run.records) {
        let known = by_key.entry(key).or_default();
        let is_same = |other: &Record| match record.digest.is_empty() {
            true => *other == record,
            false => other.digest == record.digest && other.field("verdict") == record.field("verdict"),
        };
        if !known.iter().any(is_same) {
            known.push(record);
        }
    }
    let by_case = by_key.into_values().flatten().chunk_by(|record| record.case.clone());
    by_case.into_iter().flat_map(|(_, records)| records.enumerate().map(|(index, it)| Record { index, ..it })).collect()
}
