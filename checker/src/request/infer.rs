//! The answers to `infer flags` and `infer precondition`, in words and as JSON.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tv_engine::{Config, Verdict};

use super::task::Task;
use crate::error::{Error, Result};
use crate::fold::{Prover, flags, precondition};
use crate::report::FunctionReport;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum What {
    /// The flags that the target may have, and those of the source that are not needed
    Flags,
    /// A condition under which a wrong fold is right
    Precondition,
}

/// What is said of one pair beside its verdict.
pub(crate) struct Answer {
    pub lines: Vec<String>,
    pub fields: Value,
    pub finding: Finding,
}

#[derive(Clone, Copy)]
pub(crate) enum Finding {
    Found,
    /// The fold is wrong, and nothing mends it.
    None,
    Undecided,
}

pub(crate) fn require_editable(tasks: &[Task]) -> Result<()> {
    match tasks.iter().any(|task| task.pair.src.is_machine_ir()) {
        true => Err(Error::new("`tv infer` cannot edit Machine IR")),
        false => Ok(()),
    }
}

/// Checks the task's pair, and then its variants.
pub(crate) fn answer(task: Task, what: What, config: &Config) -> (FunctionReport, Answer) {
    let (prover, report) = (Prover::new(config), task.pair.check(config));
    let report = task.labelled(report);
    let answer = match (&report.verdict, what) {
        (Verdict::Proved | Verdict::Refuted(_), What::Flags) => of_flags(&report, &prover),
        (Verdict::Refuted(_), What::Precondition) => of_precondition(&report, &prover),
        (Verdict::Proved, What::Precondition) => Answer {
            lines: vec!["It needs no precondition.".into()],
            fields: json!({ "precondition": { "conditions": [], "lines": [] } }),
            finding: Finding::Found,
        },
        _ => Answer { lines: Vec::new(), fields: json!({}), finding: Finding::Undecided },
    };
    (report, answer)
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
    let finding = if has_answer { Finding::Found } else { Finding::None };
    Answer { lines, fields, finding: if prover.missed_some() { Finding::Undecided } else { finding } }
}

fn of_precondition(report: &FunctionReport, prover: &Prover) -> Answer {
    match precondition::infer(&report.pair, prover) {
        Ok(found) => {
            let heading =
                format!("It is right if {}. At the end of the source's entry block:", found.words.join(", and "));
            Answer {
                lines: [heading].into_iter().chain(found.lines.iter().map(|line| format!("  {line}"))).collect(),
                fields: json!({ "precondition": { "conditions": found.words, "lines": found.lines } }),
                finding: Finding::Found,
            }
        }
        Err(why) => Answer {
            lines: vec![format!("No precondition: {why}.")],
            fields: json!({ "precondition": null }),
            finding: Finding::None,
        },
    }
}
