//! `--widths`, and the narrower widths that are tried after a timeout.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Value, json};
use tv_engine::{Config, Note, ReasonCode, Verdict};

use crate::cli::flags::Flags;
use crate::cli::output::Output;
use crate::cli::parallel::map_in_order;
use crate::cli::task::Task;
use crate::cli::worker;
use crate::error::{Error, Result};
use crate::fold::widths::{Fold, listed};
use crate::report::{FunctionReport, VERDICTS};

const WIDEST: u32 = 1024;
/// After a timeout these are tried in turn, in one part in so many of the time again.
const NARROWER: [u32; 6] = [4, 6, 8, 12, 16, 32];
const NARROWING_PARTS: u32 = 20;

#[derive(Clone)]
pub(in crate::cli) struct Widths(BTreeSet<u32>);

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

/// Shows each pair once, at the narrowest width that has its worst verdict.
pub(super) fn check(tasks: Vec<Task>, widths: &Widths, flags: &Flags, output: &mut Output) -> Result<()> {
    let mut fields = Vec::new();
    for task in tasks {
        let title = task.clone().labelled(FunctionReport::new(task.pair.clone(), Verdict::Proved)).title();
        let fold = match Fold::of(&task.pair) {
            Ok(fold) => fold,
            Err(why) => {
                output.fail(&title, &Error::new(format!("--widths does not apply to {title}: {why}")));
                continue;
            }
        };
        let (mut reports, mut missing) = (Vec::new(), Vec::new());
        let work = |&width: &u32| (width, fold.at(width).map(|pair| worker::check(&pair, &flags.check)));
        map_in_order(widths.0.iter(), flags.select.jobs(), work, |(width, outcome)| {
            match outcome {
                Ok(report) => reports.extend(report.map(|report| (width, task.clone().labelled(report)))),
                Err(why) => missing.push((why, width)),
            }
            Ok(())
        })?;

        let having = |verdict: &'static str| reports.iter().filter(move |(_, report)| report.verdict.name() == verdict);
        let verdicts = VERDICTS.into_iter().filter(|verdict| having(verdict).next().is_some());
        let verdicts =
            verdicts.map(|verdict| format!("{verdict} at {}", listed(having(verdict).map(|(width, _)| *width))));
        let absent = missing
            .iter()
            .map(|(why, _)| format!("no such fold at {} ({why})", listed(missing.iter().map(|(_, width)| *width))));
        let summary = format!("{title}: {}", verdicts.chain(absent.take(1)).join("; "));
        let Some((width, worst)) = VERDICTS.into_iter().flat_map(having).next() else {
            output.fail(&title, &Error::new(summary));
            continue;
        };
        let mut worst = worst.clone();
        if !matches!(worst.verdict, Verdict::Proved) {
            worst.warnings.push(Note { message: format!("this is the fold at i{width}"), place: None });
        }
        output.show(&worst)?;
        output.conclude(summary);
        let checked = reports.iter().map(
            |(width, report)| json!({ "width": width, "verdict": report.verdict.name(), "reason": report.reason() }),
        );
        let skipped = missing.iter().map(|(why, width)| json!({ "width": width, "reason": why }));
        fields.push(
            json!({ "name": worst.name, "checked": checked.collect::<Value>(), "skipped": skipped.collect::<Value>() }),
        );
    }
    output.add_field("widths", fields.into());
    Ok(())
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
