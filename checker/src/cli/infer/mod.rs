//! `tv infer flags` and `tv infer precondition`.

use super::flags::Flags;
use super::task::{PairFiles, Tasks};
use super::{Status, console};
use crate::error::Result;
use crate::report::{json, text};
use crate::request::infer::{self, Finding, What};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tv infer flags pair.ll\n  tv infer precondition src.ll tgt.ll")]
pub(super) struct Args {
    what: What,
    #[command(flatten)]
    files: PairFiles,
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    let Tasks { tasks, warnings, gaps } = args.files.tasks(flags)?;
    infer::require_editable(&tasks)?;
    let mut statuses = Vec::from_iter(gaps.first().map(|_| Status::Undecided));
    let (warnings, config, mut functions) = ([warnings, gaps].concat(), flags.check.config(), Vec::new());
    warnings.iter().for_each(|warning| console::warn(warning));
    for task in tasks {
        let (report, answer) = infer::answer(task, args.what, &config);
        statuses.push(match answer.finding {
            Finding::Found => Status::Success,
            Finding::None => Status::Refuted,
            Finding::Undecided => Status::Undecided,
        });
        if flags.output.json {
            let mut function = json::function(&report);
            answer.fields.as_object().into_iter().flatten().for_each(|(name, value)| function[name] = value.clone());
            functions.push(function);
            continue;
        }
        console::print(|out| {
            text::verdict(out, &report);
            answer.lines.iter().for_each(|line| text::line(out, line));
        })?;
    }
    if flags.output.json {
        console::print_json(&json::document(functions, &warnings))?;
    }
    Ok([Status::Refuted, Status::Undecided]
        .into_iter()
        .find(|status| statuses.contains(status))
        .unwrap_or(Status::Success))
}
