//! `tv reduce`: shrinks a refuted pair while the same kind of failure stays.

mod align;
mod calls;
mod fault;
mod header;
mod search;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;
use tv_engine::Side;

use super::bundle::Producer;
use super::flags::Flags;
use super::llvm::{Filter, OptFlags};
use super::output::Output;
use super::task::PairFiles;
use super::{Status, files, input, interrupt, worker};
use crate::error::{Error, Result};
use crate::pair::{Pair, Pairing};
use crate::report::{FunctionReport, Reduced, Tally};
use search::Reducer;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tv reduce before.ll after.ll --output small
  tv reduce f.ll --passes early-cse --opt opt-16 --report bug")]
pub(super) struct Args {
    #[command(flatten)]
    files: PairFiles,
    /// Make the target from SRC with this pipeline, and again after each step
    #[arg(short, long, value_name = "PIPELINE", conflicts_with = "tgt")]
    passes: Option<String>,
    /// Write the reduced pair as STEM.src.ll and STEM.tgt.ll; after a slash, as src.ll and tgt.ll
    #[arg(short, long, value_name = "STEM")]
    output: Option<PathBuf>,
    #[command(flatten)]
    opt: OptFlags,
}

/// The smallest pair found within `--reduce-time` that fails as `found` does; `found` itself if there is none.
///
/// With a producer, the target is always its real output for the source.
pub(super) fn shrink(found: &FunctionReport, producer: Option<&dyn Producer>, flags: &Flags) -> FunctionReport {
    let budget = Duration::from_secs(flags.output.reduce_time.into());
    let (report, reduced) = match found.counterexample() {
        _ if found.pair.src.is_machine_ir() => (found.clone(), Reduced::MachineIr),
        Some(example) if !budget.is_zero() => match found.calls() {
            Some(calls) => calls::reduce(found, calls, producer, &flags.check, Instant::now() + budget),
            None => Reducer::new(found, example, producer, &flags.check, budget).run(),
        },
        _ => (found.clone(), Reduced::NotAsked),
    };
    FunctionReport { reduced: Some(reduced), ..report }
}

/// The number of instructions of the longer side.
pub(super) fn size(pair: &Pair) -> usize {
    pair.src.function.insts().count().max(pair.tgt.function.insts().count())
}

/// The same of a refutation, which may be of whole modules.
pub(super) fn size_of(report: &FunctionReport) -> usize {
    let whole = |side| report.pair.side(side).module.functions.iter().flat_map(|function| function.insts()).count();
    if report.calls().is_some() { whole(Side::Src).max(whole(Side::Tgt)) } else { size(&report.pair) }
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    let filter = args.passes.as_deref().map(|passes| args.opt.filter(passes)).transpose()?;
    let flags = &filter.as_ref().map_or_else(|| flags.clone(), |filter| flags.for_output_of(&filter.opt));
    let pairs = match (&filter, &args.files.src) {
        (Some(filter), Some(file)) => produced_pairs(filter, file, flags)?,
        _ => args.files.tasks(flags)?.tasks.into_iter().map(|task| task.pair).collect(),
    };
    if pairs.iter().any(|pair| pair.src.is_machine_ir()) {
        return Err(Error::new("`tv reduce` cannot edit Machine IR"));
    }
    let paths = args.output.as_ref().map(|stem| {
        let is_folder = stem.to_string_lossy().ends_with(std::path::MAIN_SEPARATOR);
        ["src.ll", "tgt.ll"]
            .map(|end| if is_folder { stem.join(end) } else { format!("{}.{end}", stem.display()).into() })
    });
    paths.iter().flatten().try_for_each(|path| files::claim_file(path, flags.output.force))?;
    let mut output = Output::new(flags)?;

    let mut tally = Tally::default();
    let mut reports = pairs
        .iter()
        .filter_map(|pair| worker::check(pair, &flags.check))
        .inspect(|report| tally.add(report.verdict.name()));
    let Some(found) = reports.find(|report| report.counterexample().is_some()) else {
        return Err(Error::new(format!("nothing to reduce: no pair is refuted ({tally})")));
    };
    interrupt::catch();
    let producer = filter.as_ref().map(|filter| filter as &dyn Producer);
    let report = shrink(&FunctionReport { pass: args.passes.clone(), ..found.clone() }, producer, flags);

    let (src, tgt) = (report.text_of(Side::Src), report.text_of(Side::Tgt));
    output.print(&report)?;
    match &paths {
        Some([src_path, tgt_path]) => files::write(src_path, &src).and_then(|()| files::write(tgt_path, &tgt))?,
        None => output.conclude(format!("; src.ll\n{src}\n; tgt.ll\n{tgt}\n")),
    }
    let (before, after) = (size_of(&found), size_of(&report));
    output.conclude(format!("Reduced from {before} to {after} instructions"));
    output
        .add_field("reduced", json!({ "src": src, "tgt": tgt, "instructions_before": before, "instructions": after }));
    output.record(&report, producer)?;
    output.finish()
}

/// Each function of the file with what the pipeline makes of it.
fn produced_pairs(filter: &Filter, file: &std::path::Path, flags: &Flags) -> Result<Vec<Pair>> {
    if flags.select.src_fn.is_some() || flags.select.tgt_fn.is_some() || flags.select.bidirectional {
        return Err(Error::new("`tv reduce --passes` takes no --src-fn, --tgt-fn or --bidirectional"));
    }
    let module = Arc::new(input::load(file)?);
    let produce = |pair: &Pair| {
        let src = pair.src.reprinted("src")?;
        Ok(Pair { tgt: filter.apply(&src)?, src })
    };
    Pairing::across(&module, &module, &flags.select.selection())?.pairs.iter().map(produce).collect()
}
