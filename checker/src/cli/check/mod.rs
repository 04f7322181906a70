//! `tv SRC TGT` and `tv FILE`.

use super::flags::Flags;
use super::output::Output;
use super::parallel::map_in_order;
use super::task::{PairFiles, Task, Tasks};
use super::{Status, worker};
use crate::error::Result;
use crate::request::widths::{self, Sweep, Widths};

pub(super) fn main(files: &PairFiles, widths: Option<&Widths>, flags: &Flags) -> Result<Status> {
    let Tasks { tasks, warnings, gaps } = files.tasks(flags)?;
    let mut output = Output::new(flags)?;
    warnings.into_iter().for_each(|warning| output.warn(warning));
    gaps.into_iter().for_each(|gap| output.incomplete(gap));
    if let Some(widths) = widths {
        return at_widths(tasks, widths, flags, &mut output).and_then(|()| output.finish());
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
        Some(task.completed(report?, &flags.check.config()))
    };
    let jobs = if is_alone { 1 } else { flags.select.jobs() };
    map_in_order(tasks.into_iter(), jobs, check, |report| report.map_or(Ok(()), |report| output.show(&report)))?;
    output.finish()
}

/// Shows each pair once, at the narrowest width that has its worst verdict.
fn at_widths(tasks: Vec<Task>, widths: &Widths, flags: &Flags, output: &mut Output) -> Result<()> {
    let mut fields = Vec::new();
    for task in tasks {
        let sweep = widths::fold_of(&task).and_then(|fold| {
            let mut outcomes = Vec::new();
            let work = |&width: &u32| (width, fold.at(width).map(|pair| worker::check(&pair, &flags.check)));
            map_in_order(widths.0.iter(), flags.select.jobs(), work, |(width, outcome)| {
                outcomes.extend(outcome.transpose().map(|outcome| (width, outcome)));
                Ok(())
            })?;
            Sweep::of(&task, outcomes)
        });
        match sweep {
            Ok(Sweep { worst, summary, json }) => {
                output.show(&worst)?;
                output.conclude(summary);
                fields.push(json);
            }
            Err(error) => output.fail(&task.title(), &error),
        }
    }
    output.add_field("widths", fields.into());
    Ok(())
}
