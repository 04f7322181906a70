//! `tv replay`: runs a saved counterexample again.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tv_engine::{ReasonCode, Verdict};

use super::bundle::Saved;
use super::flags::Flags;
use super::output::Output;
use super::{Status, input};
use crate::error::{Error, Result};
use crate::modules;
use crate::report::FunctionReport;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tv replay bug/1-f/counterexample.json")]
pub(super) struct Args {
    /// A counterexample.json that --report wrote, or its folder; `-` is standard input
    file: PathBuf,
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    let file = if args.file.is_dir() { args.file.join("counterexample.json") } else { args.file.clone() };
    let saved = read(&file)?;
    let pair = saved.pair()?;
    let Saved { flags: mut check, replay, .. } = saved;
    // The assumptions are part of the counterexample. The limits are the user's, and a file chooses no path to write to.
    check.timeout = flags.check.timeout.or(check.timeout);
    check.max_memory = flags.check.max_memory;
    check.emit_smt = None;
    let flags = &Flags { check, ..flags.clone() };
    let mut output = Output::new(flags)?;

    let config = flags.check.config();
    let outcome = match replay.calls.clone() {
        Some(calls) => {
            modules::ask([&pair.src.catalogue, &pair.tgt.catalogue], &config, move |it, _| it.replay(&calls))
        }
        None => pair.ask(&config, move |src, tgt, config| tv_engine::replay(src, tgt, config, &replay)),
    };
    let failed =
        |code, why| FunctionReport::unknown(pair.clone(), code, format!("the counterexample does not replay: {why}"));
    let report = match outcome {
        Ok(Ok(example)) => FunctionReport::new(pair.clone(), Verdict::Refuted(Box::new(example))),
        Ok(Err(why)) => failed(ReasonCode::Unconfirmed, why),
        Err(stopped) => failed(stopped.code, stopped.message),
    };
    output.show(&FunctionReport { assumes: flags.check.config().assume, ..report })?;
    output.finish()
}

fn read(path: &Path) -> Result<Saved> {
    let malformed = |error| Error::new(format!("{} is no saved counterexample: {error}", path.display()));
    let value: Value = serde_json::from_slice(&input::read(path)?).map_err(malformed)?;
    match value["schema"].as_u64() {
        Some(schema) if schema != u64::from(Saved::SCHEMA) => {
            Err(Error::new(format!("{} has schema {schema}, and this tv reads {}", path.display(), Saved::SCHEMA)))
        }
        _ => serde_json::from_value(value).map_err(malformed),
    }
}
