//! A function as a table: each instruction beside the values that it had in one run.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_engine::{Note, Place, Run, Side, TraceStep};
use tv_parser::ir::{Function, Span};

use crate::report::markup::escape;
use crate::report::{Sources, counted, trace};

/// In a function with more instructions than this, the blocks that the run misses are only named.
const LISTED_WHOLE: usize = 400;
/// Of an instruction that runs many times, this many results are shown from each end.
const VISITS: usize = 3;

pub(super) fn function(sources: &Sources, side: Side, function: &Function, run: &Run, labels: &[Note]) -> String {
    let place = |span: Span| Place { side, start: span.start, end: span.end };
    let mut visits: FxHashMap<u32, Vec<&TraceStep>> = FxHashMap::default();
    run.steps.iter().for_each(|step| visits.entry(step.place.start).or_default().push(step));
    let is_long = function.blocks.iter().map(|block| block.insts.len()).sum::<usize>() > LISTED_WHOLE;

    let text = |span: Span| sources.instruction(place(span)).unwrap_or_default();
    let mut html = row("header", &text(function.span), "", labels, place(function.span));
    for block in &function.blocks {
        // A witness with threads or lanes may have no single path; then nothing is greyed out.
        let class = |reached: bool| if reached || run.steps.is_empty() { "" } else { " missed" };
        let reached = block.insts.iter().any(|inst| visits.contains_key(&inst.span.start));
        let is_folded =
            is_long && !reached && !block.insts.iter().any(|inst| labels_in(labels, place(inst.span)).next().is_some());
        let folded = if is_folded {
            format!("{} not reached", counted(block.insts.len(), "instruction"))
        } else {
            String::new()
        };
        html += &row(&format!("block{}", class(reached)), &format!("{}:", block.name), &folded, &[], place(block.span));
        for inst in block.insts.iter().filter(|_| !is_folded) {
            let steps = visits.get(&inst.span.start);
            let outcome = steps.map(|steps| outcomes(steps)).unwrap_or_default();
            html +=
                &row(&format!("inst{}", class(steps.is_some())), &text(inst.span), &outcome, labels, place(inst.span));
        }
    }
    format!("<table class=\"listing ir\">\n{html}</table>")
}

/// The labels that begin within `place`, each with its index.
pub(super) fn labels_in(labels: &[Note], place: Place) -> impl Iterator<Item = (usize, &Note)> {
    let within = move |at: Place| at.side == place.side && (place.start..place.end).contains(&at.start);
    labels.iter().enumerate().filter(move |(_, label)| label.place.is_some_and(within))
}

fn row(class: &str, text: &str, outcome: &str, labels: &[Note], place: Place) -> String {
    let weight = |index: usize| if index == 0 { "primary" } else { "secondary" };
    let mark = labels_in(labels, place).next().map_or("", |(index, _)| weight(index));
    let mut html = format!(
        "<tr class=\"{class} {mark}\"><td>{}</td><td class=\"value\">{}</td></tr>\n",
        escape(text),
        escape(outcome)
    );
    for (index, label) in labels_in(labels, place).filter(|(_, label)| !label.message.is_empty()) {
        html +=
            &format!("<tr class=\"label {}\"><td colspan=\"2\">{}</td></tr>\n", weight(index), escape(&label.message));
    }
    html
}

/// `= 1`, or for a loop `= 1; = 2; = 3; (94 more); = 98; ...`.
pub(crate) fn outcomes(steps: &[&TraceStep]) -> String {
    let show = |steps: &[&TraceStep]| steps.iter().map(|step| trace::outcome(step)).join("\n");
    match steps.len() {
        1 => show(steps),
        count if steps.iter().map(|step| (&step.value, &step.effect)).all_equal() => {
            format!("{} ({count} times)", show(&steps[..1])).trim_start().into()
        }
        count if count <= 2 * VISITS + 1 => show(steps),
        count => {
            format!("{}\n({} more)\n{}", show(&steps[..VISITS]), count - 2 * VISITS, show(&steps[count - VISITS..]))
        }
    }
}
