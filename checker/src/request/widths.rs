//! `--widths`, and the narrower widths that are tried after a timeout.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Value, json};
use tv_engine::{Config, Note, ReasonCode, Verdict};

use super::task::Task;
use crate::error::{Error, Result};
use crate::fold::widths::{Fold, listed};
use crate::report::{FunctionReport, VERDICTS};

const WIDEST: u32 = 1024;
/// After a timeout these are tried in turn, in one part in so many of the time again.
const NARROWER: [u32; 6] = [4, 6, 8, 12, 16, 32];
const NARROWING_PARTS: u32 = 20;

#[derive(Clone)]
pub(crate) struct Widths(pub BTreeSet<u32>);

impl std::str::FromStr for Widths {
    type Err = String;

    fn from_str(text: &str) -> Result<Widths, String> {
        let width =
            |text: &str| text.trim().trim_start_matches('i').parse().ok().filter(|width| (1..=WIDEST).contains(width));
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some(width(first)?..=width(last)?).filter(|range| !range.is_empty())
        };
        let ranges = text.split(',').map(range).collect::<Option<Vec<_>>>();
        let ranges = ranges.ok_or_else(|| format!("expected widths from 1 to {WIDEST}, such as 1-16,32,64"))?;
        Ok(Widths(ranges.into_iter().flatten().collect()))
    }
}

/// As it is typed: `1-16,32`.
impl std::fmt::Display for Widths {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&listed(self.0.iter().copied()).replace(['i', ' '], ""))
    }
}

/// The report on a fold at one width, or why there is no such fold.
pub(crate) type AtWidth = (u32, Result<FunctionReport, String>);

/// What holds of a fold over several widths.
pub(crate) struct Sweep {
    /// The report at the narrowest width that has the worst verdict.
    pub worst: FunctionReport,
    /// `@src => @tgt: refuted at i1; proved at i2-i16`.
    pub summary: String,
    pub json: Value,
}

/// The task's pair as a fold that has other widths.
pub(crate) fn fold_of(task: &Task) -> Result<Fold> {
    Fold::of(&task.pair).map_err(|why| Error::new(format!("--widths does not apply to {}: {why}", task.title())))
}

impl Sweep {
    pub fn of(task: &Task, outcomes: Vec<AtWidth>) -> Result<Sweep> {
        let (mut reports, mut missing) = (Vec::new(), Vec::new());
        for (width, outcome) in outcomes {
            match outcome {
                Ok(report) => reports.push((width, task.clone().labelled(report))),
                Err(why) => missing.push((why, width)),
            }
        }

        let having = |verdict: &'static str| reports.iter().filter(move |(_, report)| report.verdict.name() == verdict);
        let verdicts = VERDICTS.into_iter().filter(|verdict| having(verdict).next().is_some());
        let verdicts =
            verdicts.map(|verdict| format!("{verdict} at {}", listed(having(verdict).map(|(width, _)| *width))));
        let absent = missing
            .iter()
            .map(|(why, _)| format!("no such fold at {} ({why})", listed(missing.iter().map(|(_, width)| *width))));
        let summary = format!("{}: {}", task.title(), verdicts.chain(absent.take(1)).join("; "));
        let Some((width, worst)) = VERDICTS.into_iter().flat_map(having).next() else {
            return Err(Error::new(summary));
        };
        let mut worst = worst.clone();
        if !matches!(worst.verdict, Verdict::Proved) {
            worst.warnings.push(Note { message: format!("this is the fold at i{width}"), place: None });
        }
        let checked = reports.iter().map(
            |(width, report)| json!({ "width": width, "verdict": report.verdict.name(), "reason": report.reason() }),
        );
        let skipped = missing.iter().map(|(why, width)| json!({ "width": width, "reason": why }));
        let json =
            json!({ "name": worst.name, "checked": checked.collect::<Value>(), "skipped": skipped.collect::<Value>() });
        Ok(Sweep { worst, summary, json })
    }
}

/// If a fold ran out of time, adds to the reason what holds of it at narrower widths.
pub(super) fn with_narrower(mut report: FunctionReport, config: &Config) -> FunctionReport {
    let words = (report.reason_code == Some(ReasonCode::Timeout)).then(|| narrowed(&report, config)).flatten();
    if let (Verdict::Unknown(reason), Some(words)) = (&mut report.verdict, words) {
        *reason += &format!("; {words}");
    }
    report
}

fn narrowed(report: &FunctionReport, config: &Config) -> Option<String> {
    let (fold, started) = (Fold::of(&report.pair).ok()?, std::time::Instant::now());
    let (mut held, mut failure, mut settings) = (Vec::new(), None, config.clone());
    settings.emit_smt = None;
    for width in NARROWER.into_iter().filter(|&width| width < fold.width) {
        let Ok(pair) = fold.at(width) else { continue };
        settings.timeout = (config.timeout / NARROWING_PARTS).saturating_sub(started.elapsed());
        match pair.check(&settings).verdict {
            Verdict::Proved => held.push(width),
            Verdict::Refuted(_) => failure = failure.or(Some(format!("refuted at i{width}"))),
            _ => break,
        }
    }
    let held = (!held.is_empty()).then(|| format!("proved at {}", listed(held)));
    Some(held.into_iter().chain(failure).join(" and "))
        .filter(|words| !words.is_empty())
        .map(|words| format!("the same fold is {words}"))
}
