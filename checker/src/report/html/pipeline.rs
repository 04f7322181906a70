//! A pipeline as a grid of functions by passes. Each mark in a cell is one step, and leads to its diff.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::demangle::demangled;
use crate::report::diff::{self, ChangeTag};
use crate::report::markup::escape;
use crate::report::{FunctionReport, counted, global_name, text};

const CONTEXT: usize = 3;
const LINES_SHOWN: usize = 400;
/// Once the steps take this much of the page, those that hold get no diff.
const ROOM: usize = 64 << 20;
/// Best first. The sign tells them apart without colour.
const MARKS: [(&str, char); 6] =
    [("proved", '✓'), ("bounded", '≈'), ("skipped", '–'), ("unknown", '?'), ("unsupported", '?'), ("refuted", '✗')];

#[derive(Default)]
pub(super) struct Grid {
    /// In the order in which they first changed something.
    passes: Vec<String>,
    rows: Vec<Row>,
    by_function: FxHashMap<(Option<String>, String), usize>,
    count: usize,
    steps: String,
}

struct Row {
    title: String,
    /// The index in [`MARKS`] of its worst step.
    worst: usize,
    /// The marks, by the index of their pass.
    cells: FxHashMap<usize, String>,
}

impl Grid {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// `refutation` is the id of the section that explains it, if there is one.
    pub fn add(&mut self, report: &FunctionReport, verdict: &str, refutation: Option<&str>) {
        let Some(pass) = &report.pass else { return };
        let column = self.passes.iter().position(|known| known == pass).unwrap_or_else(|| {
            self.passes.push(pass.clone());
            self.passes.len() - 1
        });
        let row = *self.by_function.entry((report.file.clone(), report.name.clone())).or_insert_with(|| {
            let name = demangled(&report.name).unwrap_or_else(|| global_name(&report.name));
            let file = escape(report.file.as_deref().unwrap_or_default());
            let title = format!(
                "<span title=\"{}\">{}</span> <small>{file}</small>",
                escape(&name),
                escape(&text::shortened(&name, 60))
            );
            self.rows.push(Row { title, worst: 0, cells: FxHashMap::default() });
            self.rows.len() - 1
        });
        self.count += 1;
        let (id, rank) = (self.count, MARKS.iter().position(|(name, _)| *name == verdict).unwrap_or(0));
        let (row, sign, pass) = (&mut self.rows[row], MARKS[rank].1, escape(pass));
        row.worst = row.worst.max(rank);
        *row.cells.entry(column).or_default() +=
            &format!("<a class=\"{verdict}\" href=\"#step-{id}\" title=\"{pass}: {verdict}\">{sign}</a>");

        let changes = if self.steps.len() < ROOM || rank > 2 {
            changes(report)
        } else {
            "<p class=\"note\">The page has no room for this diff.</p>".into()
        };
        let more = refutation.map(|id| format!(" <a href=\"#{id}\">See the counterexample</a>")).unwrap_or_default();
        self.steps += &format!(
            "<section class=\"step\" id=\"step-{id}\"><a class=\"back\" href=\"#grid\">Close</a><h2>{}</h2>\n\
             <p><b class=\"{verdict}\">{verdict}</b> {}{more}</p>\n{changes}</section>\n",
            escape(&report.title()),
            escape(&report.reason()),
        );
    }

    /// The grid, and the steps. Only the step that the address names is shown.
    pub fn finish(self) -> (String, String) {
        let short = |pass: &String| escape(pass.rsplit("::").next().unwrap_or(pass)).replace("Pass", "");
        let head = self.passes.iter().map(|pass| format!("<th><span>{}</span></th>", short(pass))).join("");
        let row = |row: &Row| {
            let cell = |column| format!("<td>{}</td>", row.cells.get(&column).map_or("", String::as_str));
            format!("<tr><th class=\"ir\">{}</th>{}</tr>\n", row.title, (0..self.passes.len()).map(cell).join(""))
        };
        let rows = self.rows.iter().sorted_by_key(|row| std::cmp::Reverse(row.worst)).map(row).join("");
        let legend = MARKS.iter().map(|(name, sign)| format!("<a class=\"{name}\">{sign}</a> {name}")).join(" &nbsp; ");
        let grid = format!(
            "<section id=\"grid\"><p class=\"marks\">{} in {}. Choose one to see what it changed. &nbsp; {legend}</p>\n\
             <div class=\"scroll\"><table class=\"pipeline marks\">\n<thead><tr><th></th>{head}</tr></thead>\n{rows}</table></div></section>\n",
            counted(self.count, "step"),
            counted(self.rows.len(), "function"),
        );
        (grid, self.steps)
    }
}

/// The two sides next to each other, around what differs.
fn changes(report: &FunctionReport) -> String {
    let cell = |class: &str, line: Option<&&str>| match line {
        Some(line) => format!("<td class=\"{class}\">{}</td>", escape(line)),
        None => "<td></td>".into(),
    };
    let mut rows = Vec::new();
    for hunk in diff::hunks(&report.pair, CONTEXT) {
        rows.extend((!rows.is_empty()).then(|| "<td class=\"gap\" colspan=\"2\">⋯</td>".to_string()));
        for (is_equal, lines) in &hunk.iter().chunk_by(|(tag, _)| *tag == ChangeTag::Equal) {
            let lines = lines.collect_vec();
            let [old, new] = [ChangeTag::Insert, ChangeTag::Delete]
                .map(|other| lines.iter().filter(|(tag, _)| *tag != other).map(|(_, line)| &**line).collect_vec());
            let (removed, added) = if is_equal { ("same", "same") } else { ("removed", "added") };
            rows.extend((0..old.len().max(new.len())).map(|at| cell(removed, old.get(at)) + &cell(added, new.get(at))));
        }
    }
    let rest = rows.len().saturating_sub(LINES_SHOWN);
    let note = match (rows.len(), rest) {
        (0, _) => "<p class=\"note\">Only debug information or the order of uses has changed.</p>".into(),
        (_, 0) => String::new(),
        _ => format!("<p class=\"note\">{} not shown.</p>", counted(rest, "further line")),
    };
    let rows = rows.iter().take(LINES_SHOWN).map(|row| format!("<tr>{row}</tr>\n")).join("");
    format!("<table class=\"diff ir\"><tr><th>Before</th><th>After</th></tr>\n{rows}</table>{note}")
}
