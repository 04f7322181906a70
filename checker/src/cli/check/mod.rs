//! `tv SRC TGT` and `tv FILE`.

use super::flags::Flags;
use super::input::PairFiles;
use super::output::Output;
use super::parallel::map_in_order;
use super::{Status, worker};
use crate::error::Result;
use crate::pair::Pair;

pub(super) fn main(files: &PairFiles, flags: &Flags) -> Result<Status> {
    let pairing = files.pairing(flags)?;
    let mut output = Output::new(flags)?;
    pairing.warnings.into_iter().for_each(|warning| output.warn(warning));

    let pairs = pairing.pairs;
    let config = flags.check.config();
    // Memory is measured by process, so a limit for each of several functions needs a process for each.
    let isolate = config.max_memory.is_some() && pairs.len() > 1;
    let check = |(index, pair): (usize, &Pair)| {
        let mut report =
            isolate.then(|| worker::check(pair, &flags.check)).flatten().unwrap_or_else(|| pair.check(&config));
        report.reversed = flags.select.is_reversed(index);
        report
    };
    let jobs = if pairs.len() > 1 { flags.select.jobs() } else { 1 };
    map_in_order(pairs.iter().enumerate(), jobs, check, |report| output.show(&report))?;

    // The process is about to end, and freeing a large module takes as long as parsing it.
    std::mem::forget(pairs);
    output.finish()
}
