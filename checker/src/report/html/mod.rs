//! One self-contained page: the verdicts, and for each refutation both functions side by side with their paths.
//!
//! The page has no script and loads nothing. All text from the IR passes through [`escape`].

mod graph;
mod listing;
mod pipeline;

use itertools::Itertools;
use tv_engine::{Counterexample, Side};

use super::markup::escape;
use super::origin::Origin;
use super::{FunctionReport, Sources, Tally, counted, global_name, trace};
pub(crate) use listing::outcomes;

/// Functions that pass are listed up to this many; the totals count them all.
const PASSING_LISTED: usize = 500;

#[derive(Default)]
pub(crate) struct Page {
    tally: Tally,
    rows: String,
    sections: String,
    /// The steps of a pipeline, in place of `rows`.
    grid: pipeline::Grid,
    /// Those of the refutations that are not plain.
    exotic_sections: String,
}

impl Page {
    pub fn add(&mut self, report: &FunctionReport) {
        let verdict = report.verdict.name();
        self.tally.add(verdict);
        let mut title = escape(&report.title());
        let id = format!("refuted-{}", self.tally.count(verdict));
        if let Some(example) = report.counterexample() {
            *if report.is_exotic() { &mut self.exotic_sections } else { &mut self.sections } +=
                &format!("<section id=\"{id}\">\n<h2>{title}</h2>\n{}</section>\n", section(report, example));
            title = format!("<a href=\"#{id}\">{title}</a>");
        }
        if report.pass.is_some() && report.file.is_some() {
            self.grid.add(report, verdict, report.counterexample().map(|_| &*id));
        } else if !matches!(verdict, "proved" | "bounded") || self.tally.count(verdict) <= PASSING_LISTED {
            let reason = escape(&report.reason());
            self.rows += &format!(
                "<tr><td class=\"ir\">{title}</td><td class=\"{verdict}\">{verdict}</td><td>{reason}</td></tr>\n"
            );
        }
    }

    /// Adds a step of a pipeline that is not checked.
    pub fn skip(&mut self, report: &FunctionReport) {
        self.grid.add(report, "skipped", None);
    }

    pub fn finish(self) -> String {
        let Page { tally, rows, sections, exotic_sections, grid } = self;
        let sections = sections + &exotic_sections;
        let totals = format!("{}: {tally}", counted(tally.total(), "pair"));
        let is_alone = tally.total() == 1 && !sections.is_empty();
        let overview = match is_alone || rows.is_empty() {
            true => String::new(),
            false => format!(
                "<section><table><tr><th>Function</th><th>Verdict</th><th>Reason</th></tr>\n{rows}</table></section>\n"
            ),
        };
        let (grid, steps) = if grid.is_empty() || is_alone { Default::default() } else { grid.finish() };
        // A long table must not bury the refutations.
        let body = grid + &if tally.total() > 20 { sections + &overview } else { overview + &sections } + &steps;
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>tv: {totals}</title>\n<style>\n{}</style>\n</head>\n<body>\n<h1>tv <small>{totals}</small></h1>\n\
             {body}</body>\n</html>\n",
            include_str!("style.css"),
        )
    }
}

/// What a page shows of one refutation.
pub(crate) fn section(report: &FunctionReport, example: &Counterexample) -> String {
    let sources = Sources::of(&report.pair);
    let mut html = format!("<p class=\"cause\">{}</p>\n", escape(&example.cause));
    for (origin, label) in Origin::of_labels(report) {
        let text =
            origin.text().map(|(text, _)| format!("<pre class=\"ir\">{}</pre>", escape(&text))).unwrap_or_default();
        let (origin, message) = (escape(&origin.to_string()), escape(&label.message));
        html += &format!(
            "<div class=\"origin\"><h3><span class=\"ir\">{origin}</span> <small>{message}</small></h3>{text}</div>\n"
        );
    }

    let inputs = example.inputs.iter().map(|input| format!("{} {} = {}", input.ty, input.name, input.value));
    let allocations = example.memory.iter().map(trace::allocation);
    let facts = inputs.chain(allocations).map(|fact| format!("<li>{}</li>", escape(&fact))).join("");
    if !facts.is_empty() {
        html += &format!("<h3>Inputs</h3>\n<ul class=\"inputs ir\">{facts}</ul>\n");
    }

    let sides = [("Source", Side::Src, &example.src), ("Target", Side::Tgt, &example.tgt)];
    html += "<div class=\"sides\">\n";
    for (role, side, run) in sides {
        let subject = report.pair.side(side);
        let name = escape(&global_name(subject.name()));
        let listing = listing::function(&sources, side, &subject.function, run, &example.labels);
        let ending = match run.ending.as_str() {
            "" => String::new(),
            ending => format!("<p class=\"ending ir\">{}</p>", escape(ending)),
        };
        html += &format!(
            "<div><h3>{role} <span class=\"ir\">{name}</span></h3>\n<div class=\"scroll\">{listing}</div>{ending}</div>\n"
        );
    }
    if sides.iter().any(|(_, side, _)| report.pair.side(*side).function.blocks.len() > 1) {
        for (role, side, run) in sides {
            let graph = graph::svg(&report.pair.side(side).function, run, &example.labels, side);
            html += &format!("<div><h3>{role}: control flow</h3>\n<div class=\"scroll graph\">{graph}</div></div>\n");
        }
    }
    html += "</div>\n";

    let memory = trace::memory_rows(&example.memory);
    if !memory.is_empty() {
        html += &table("Memory", &trace::MEMORY_COLUMNS, &memory);
    }
    let timelines =
        example.timelines.iter().map(|it| format!("<div>{}</div>", table(&it.title, &it.columns, &it.rows)));
    html += &format!("<div class=\"timelines\">{}</div>\n", timelines.format("\n"));
    let unplaced = example.labels.iter().filter(|label| label.place.is_none()).map(|label| &label.message);
    let warnings = report.warnings.iter().map(|warning| &warning.message);
    let notes = super::notes(example);
    for note in unplaced.chain(&notes).chain(warnings) {
        html += &format!("<p class=\"note\">{}</p>\n", escape(note));
    }
    html
}

fn table(title: &str, columns: &[impl AsRef<str>], rows: &[Vec<String>]) -> String {
    let head = columns.iter().map(|column| format!("<th>{}</th>", escape(column.as_ref()))).join("");
    let row = |row: &Vec<String>| row.iter().map(|cell| format!("<td>{}</td>", escape(cell))).join("");
    let body = rows.iter().map(|cells| format!("<tr>{}</tr>\n", row(cells))).join("");
    format!(
        "<h3>{}</h3>\n<div class=\"scroll\"><table class=\"grid ir\"><tr>{head}</tr>\n{body}</table></div>\n",
        escape(title)
    )
}
