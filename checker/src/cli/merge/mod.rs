//! `tv merge`: joins the logs of the shards of a batch, and notices a shard that is missing or unfinished.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use itertools::Itertools;

use super::batch::log::{self, Log};
use super::batch::{self, junit};
use super::flags::Flags;
use super::output::Output;
use super::shard::Shard;
use super::{Status, files};
use crate::error::Result;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tv merge part*.jsonl --output all.jsonl --junit all.xml")]
pub(super) struct Args {
    /// Logs that `tv batch --output` wrote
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
    let (mut records, mut shards, mut gaps) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
    for path in &args.logs {
        let contents = log::read(path)?;
        match contents.finished {
            Some(shard) => drop(shards.insert(shard)),
            None => gaps.push(format!("{} is of a run that did not finish", path.display())),
        }
        records.extend(contents.by_key());
    }
    for count in shards.iter().map(|shard| shard.count).unique() {
        let missing = (1..=count).map(|index| Shard { index, count }).filter(|shard| !shards.contains(shard));
        gaps.extend(missing.take(100).map(|shard| format!("there is no finished log of shard {shard}")));
    }
    let records = records.into_values().collect_vec();

    if let Some(path) = &args.junit {
        junit::claim(path, flags.output.force)?;
    }
    if let Some(path) = &args.output {
        files::claim_file(path, flags.output.force)?;
        files::write(path, "")?;
        let mut log = Log::append_to(path)?;
        records.iter().try_for_each(|record| log.add(record))?;
        if gaps.is_empty() {
            log.finish(Shard { index: 1, count: 1 }, &records)?;
        }
    }
    let mut output = Output::new(flags)?.with_summary();
    gaps.into_iter().for_each(|gap| output.incomplete(gap));
    records.iter().try_for_each(|record| batch::count(record, &mut output))?;
    batch::conclude(&records, args.junit.as_deref(), output)
}
