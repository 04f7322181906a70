//! `tv infer flags` and `tv infer precondition`.

use itertools::Itertools;
use serde_json::{Value, json};
use tv_engine::Verdict;

use super::flags::Flags;
use super::task::{PairFiles, Tasks};
use super::{Status, console};
use crate::error::{Error, Result};
use crate::fold::{Prover, flags, precondition};
use crate::report::{FunctionReport, json, text};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tv infer flags pair.ll\n  tv infer precondition src.ll tgt.ll")]
pub(super) struct Args {
    what: What,
    #[command(flatten)]
    files: PairFiles,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum What {
    /// The flags that the target may have, and those of the source that are not needed
    Flags,
    /// A condition under which a wrong fold is right
    Precondition,
}

/// What is said of one pair beside its verdict.
struct Answer {
    lines: Vec<String>,
    fields: Value,
    status: Status,
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    let Tasks { tasks, warnings, gaps } = args.files.tasks(flags)?;
    if tasks.iter().any(|task| task.pair.src.is_machine_ir()) {
        return Err(Error::new("`tv infer` cannot edit Machine IR"));
    }
    let mut statuses = Vec::from_iter(gaps.first().map(|_| Status::Undecided));
    let (warnings, config, mut functions) = ([warnings, gaps].concat(), flags.check.config(), Vec::new());
    warnings.iter().for_each(|warning| console::warn(warning));
    for task in tasks {
        let (prover, report) = (Prover::new(&config), task.pair.check(&config));
        let report = task.labelled(report);
        let answer = match (&report.verdict, args.what) {
            (Verdict::Proved | Verdict::Refuted(_), What::Flags) => of_flags(&report, &prover),
            (Verdict::Refuted(_), What::Precondition) => of_precondition(&report, &prover),
            (Verdict::Proved, What::Precondition) => Answer {
                lines: vec!["It needs no precondition.".into()],
                fields: json!({ "precondition": { "conditions": [], "lines": [] } }),
                status: Status::Success,
            },
            _ => Answer { lines: Vec::new(), fields: json!({}), status: Status::Undecided },
        };
        statuses.push(answer.status);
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

fn of_flags(report: &FunctionReport, prover: &Prover) -> Answer {
    let found = flags::infer(&report.pair, prover);
    let shown = |one: &flags::Flagged| {
        let changes = [("gains", &one.gains), ("loses", &one.loses)].into_iter().filter(|(_, flags)| !flags.is_empty());
        let changes = changes.map(|(verb, flags)| format!("{verb} {}", flags.join(", "))).join("; ");
        if changes.is_empty() { one.instruction.clone() } else { format!("{}  ; {changes}", one.instruction) }
    };
    let strongest =
        found.strongest.iter().filter(|set| !set.is_empty()).map(|set| set.iter().map(shown).collect()).collect_vec();
    let mut lines = Vec::new();
    for (heading, sets) in [
        ("The strongest flags that the target may have:", &strongest),
        ("The proof does not need, of the source:", &found.unneeded),
        ("The target is right as it stands if the source has:", &found.mending),
    ] {
        for (index, set) in sets.iter().enumerate() {
            lines.push(if index == 0 { heading } else { "or:" }.into());
            lines.extend(set.iter().map(|line| format!("  {line}")));
        }
    }
    let has_answer = found.holds || !found.mending.is_empty();
    if prover.missed_some() {
        lines.push("Some variants were not decided, so there may be a better answer.".into());
    } else if lines.is_empty() {
        lines.push(
            if has_answer { "There is no flag to gain or to drop." } else { "No choice of flags makes it right." }
                .into(),
        );
    }
    let fields = json!({ "target_flags": found.strongest, "unneeded": found.unneeded, "source_needs": found.mending, "exhaustive": !prover.missed_some() });
    let status = if has_answer { Status::Success } else { Status::Refuted };
    Answer { lines, fields, status: if prover.missed_some() { Status::Undecided } else { status } }
}

fn of_precondition(report: &FunctionReport, prover: &Prover) -> Answer {
    match precondition::infer(&report.pair, prover) {
        Ok(found) => {
            let heading =
                format!("It is right if {}. At the end of the source's entry block:", found.words.join(", and "));
            Answer {
                lines: [heading].into_iter().chain(found.lines.iter().map(|line| format!("  {line}"))).collect(),
                fields: json!({ "precondition": { "conditions": found.words, "lines": found.lines } }),
                status: Status::Success,
            }
        }
        Err(why) => Answer {
            lines: vec![format!("No precondition: {why}.")],
            fields: json!({ "precondition": null }),
            status: Status::Refuted,
        },
    }
}
