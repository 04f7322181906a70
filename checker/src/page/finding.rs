//! A report in the form in which the page shows it.

use serde::Serialize;
use tv_engine::{Assumptions, ReasonCode};

use super::marks::{Mark, Panes};
use crate::error::Error;
use crate::report::{FunctionReport, assumed, html};

#[derive(Default, Serialize)]
pub struct Finding {
    title: String,
    /// A verdict, or `error` if the question does not apply to the pair.
    verdict: &'static str,
    reason: String,
    code: Option<ReasonCode>,
    /// The assumptions that were granted, as `--assume` takes them.
    assumes: Option<String>,
    /// Those under which the pair would be right.
    wants: Vec<&'static str>,
    /// The counterexample's arguments.
    inputs: Vec<String>,
    /// What was found about widths, flags or a precondition.
    answer: Vec<String>,
    /// Those that `html` does not hold.
    warnings: Vec<String>,
    /// The counterexample, as `--html` writes it. No other field is markup.
    html: Option<String>,
    marks: Vec<Mark>,
}

impl Finding {
    pub(super) fn of(report: &FunctionReport, answer: Vec<String>, panes: &Panes) -> Finding {
        let example = report.counterexample();
        let inputs = example.iter().flat_map(|example| &example.inputs);
        let needs = example.into_iter().flat_map(|example| example.needs.iter().copied());
        let warnings = report.warnings.iter().filter(|_| example.is_none());
        Finding {
            title: report.title(),
            verdict: report.verdict.name(),
            reason: report.reason(),
            code: report.reason_code,
            assumes: (report.assumes != Assumptions::NONE).then(|| assumed(report.assumes)),
            wants: needs.chain(report.proved_assuming.iter()).map(|one| one.name()).collect(),
            inputs: inputs.map(|input| format!("{} {} = {}", input.ty, input.name, input.value)).collect(),
            answer,
            warnings: warnings.map(|warning| warning.message.clone()).collect(),
            html: example.map(|example| html::section(report, example)),
            marks: panes.of_report(report),
        }
    }

    pub(super) fn failed(title: String, error: &Error) -> Finding {
        Finding { title, verdict: "error", reason: error.message().into(), ..Finding::default() }
    }
}
