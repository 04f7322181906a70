//! `tv SRC TGT` and `tv FILE`.

mod widths;

use super::flags::Flags;
use super::output::Output;
use super::parallel::map_in_order;
use super::task::{PairFiles, Task, Tasks};
use super::{Status, worker};
use crate::error::Result;
use crate::release;
pub(super) use widths::Widths;

pub(super) fn main(files: &PairFiles, widths: Option<&Widths>, flags: &Flags) -> Result<Status> {
    let Tasks { tasks, warnings, gaps } = files.tasks(flags)?;
    let mut output = Output::new(flags)?;
    warnings.into_iter().for_each(|warning| output.warn(warning));
    gaps.into_iter().for_each(|gap| output.incomplete(gap));
    if let Some(widths) = widths {
        return widths::check(tasks, widths, flags, &mut output).and_then(|()| output.finish());
    }

    // The process is about to end, and freeing a large module takes as long as parsing it.
    std::mem::forget(tasks.first().map(|task| task.pair.clone()));
    // A lone pair has no other to take down with it, and is often checked before a worker could have started.
    let is_alone = tasks.len() == 1;
    let check = |task: Task| {
        let report = if is_alone {
            Some(task.pair.check(&flags.check.config()))
        } else {
            worker::check(&task.pair, &flags.check)
        };
        let config = flags.check.config();
        Some(task.labelled(widths::with_narrower(release::with_dependence(report?, &config), &config)))
    };
    let jobs = if is_alone { 1 } else { flags.select.jobs() };
    map_in_order(tasks.into_iter(), jobs, check, |report| report.map_or(Ok(()), |report| output.show(&report)))?;
    output.finish()
}
