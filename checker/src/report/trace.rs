//! Lays out the parts of a counterexample as rows, for the terminal and for the page alike.

use std::collections::BTreeSet;

use itertools::Itertools;
use tv_engine::{Allocation, ByteHistory, Note, Run, TraceStep};

/// A run of at most this many steps is shown whole.
const WHOLE: usize = 48;
const HEAD: usize = 12;
const TAIL: usize = 16;
/// Steps shown on either side of a labelled one.
const CONTEXT: usize = 2;
/// Steps with an effect that are shown from each end of a long run.
const EFFECTS: usize = 3;
const BYTES_IN_ROW: usize = 8;
const DEEPEST: u32 = 6;

pub(crate) enum Row<'a> {
    /// The heading of the block of this step.
    Block(&'a TraceStep),
    Step(&'a TraceStep),
    /// This many steps are left out.
    Gap(usize),
}

/// The path of a run. Of a long one: the two ends, some effects, and the first and last visit of each label.
pub(crate) fn rows<'a>(run: &'a Run, labels: &[Note]) -> Vec<Row<'a>> {
    let steps = &run.steps;
    let mut rows = Vec::new();
    let mut next = 0;
    for index in shown_steps(steps, labels) {
        // A line that announces one missing step saves nothing.
        let first = if index == next + 1 { next } else { index };
        if first > next {
            rows.push(Row::Gap(first - next));
        }
        for current in first..=index {
            let since = if current == first { next } else { current };
            if (since..=current).any(|step| enters_block(steps, step)) {
                rows.push(Row::Block(&steps[current]));
            }
            rows.push(Row::Step(&steps[current]));
        }
        next = index + 1;
    }
    rows
}

/// Whether the step is the first of its visit to a block. A jump to the same block shows as a step backwards.
pub(crate) fn enters_block(steps: &[TraceStep], index: usize) -> bool {
    let step = &steps[index];
    steps[..index].last().is_none_or(|last| {
        last.block != step.block || last.callee != step.callee || last.place.start > step.place.start
    })
}

/// Blanks for each call that a step is within, up to a limit.
pub(crate) fn indentation(step: &TraceStep) -> String {
    "    ".repeat(step.callee.as_ref().map_or(0, |(_, depth)| (*depth).min(DEEPEST)) as usize)
}

/// `entry:`, or `entry: in @callee`.
pub(crate) fn block_heading(step: &TraceStep) -> String {
    let callee = step.callee.as_ref().map(|(name, _)| format!(" in {name}")).unwrap_or_default();
    format!("{}{}:{callee}", indentation(step), step.block.trim_start_matches('%'))
}

fn shown_steps(steps: &[TraceStep], labels: &[Note]) -> BTreeSet<usize> {
    let count = steps.len();
    if count <= WHOLE {
        return (0..count).collect();
    }
    let mut shown: BTreeSet<_> = (0..HEAD).chain(count - TAIL..count).collect();
    for label in labels {
        let mut visits = steps.iter().positions(|step| Some(step.place) == label.place);
        for index in [visits.next(), visits.next_back()].into_iter().flatten() {
            shown.extend(index.saturating_sub(CONTEXT)..count.min(index + CONTEXT + 1));
        }
    }
    let effects = || steps.iter().positions(|step| step.effect.is_some());
    shown.extend(effects().take(EFFECTS).chain(effects().rev().take(EFFECTS)));
    shown
}

/// What a step gave and did: `= 7, reads 4 bytes at &A`.
pub(crate) fn outcome(step: &TraceStep) -> String {
    step.value.iter().map(|value| format!("= {value}")).chain(step.effect.clone()).join(", ")
}

pub(crate) fn allocation(allocation: &Allocation) -> String {
    let Allocation { name, size, address, .. } = allocation;
    format!("{name} is {size} byte{} at address {address:#x}", if *size == 1 { "" } else { "s" })
}

pub(crate) const MEMORY_COLUMNS: [&str; 5] = ["bytes", "before", "after source", "after target", ""];

/// Adjacent bytes side by side under [`MEMORY_COLUMNS`]; the last cell is empty unless the two sides differ.
pub(crate) fn memory_rows(memory: &[Allocation]) -> Vec<Vec<String>> {
    let row = |allocation: &Allocation, bytes: &[ByteHistory]| {
        let (first, last) = (bytes[0].offset, bytes[bytes.len() - 1].offset);
        let range = if first == last { first.to_string() } else { format!("{first}..{}", i128::from(last) + 1) };
        let differs = bytes.iter().any(|byte| byte.after_src != byte.after_tgt);
        vec![
            format!("{}[{range}]", allocation.name),
            byte_list(bytes.iter().map(|byte| &*byte.before)),
            byte_list(bytes.iter().map(|byte| &*byte.after_src)),
            byte_list(bytes.iter().map(|byte| &*byte.after_tgt)),
            if differs { "<- differs" } else { "" }.to_string(),
        ]
    };
    let mut rows = Vec::new();
    for allocation in memory {
        let adjacent = allocation.bytes.chunk_by(|a, b| a.offset.checked_add(1) == Some(b.offset));
        rows.extend(adjacent.flat_map(|run| run.chunks(BYTES_IN_ROW)).map(|bytes| row(allocation, bytes)));
    }
    rows
}

/// `01 00 poison×2`.
fn byte_list<'a>(bytes: impl Iterator<Item = &'a str>) -> String {
    let show = |(count, byte): (usize, &str)| match count > 1 && byte.len() > 2 {
        true => format!("{byte}×{count}"),
        false => std::iter::repeat_n(byte, count).join(" "),
    };
    bytes.dedup_with_count().map(show).join(" ")
}

#[cfg(test)]
mod tests {
    use tv_engine::{Place, Side};

    use super::*;

    fn step(start: u32) -> TraceStep {
        let place = Place { side: Side::Tgt, start, end: start + 1 };
        TraceStep { block: "entry".into(), place, name: None, value: None, effect: None, callee: None }
    }

    #[test]
    fn a_long_run_keeps_its_ends_and_its_labels() {
        let run = Run { steps: (0..1000).map(step).collect(), ..Run::default() };
        let label = Note { message: "here".into(), place: Some(step(500).place) };
        let (mut shown, mut hidden) = (Vec::new(), Vec::new());
        for row in rows(&run, &[label]) {
            match row {
                Row::Step(step) => shown.push(step.place.start),
                Row::Gap(count) => hidden.push(count),
                Row::Block(_) => {}
            }
        }
        assert_eq!(shown, (0..12).chain(498..503).chain(984..1000).collect_vec());
        assert_eq!(hidden, [486, 481]);
    }

    #[test]
    fn bytes_share_a_row_while_adjacent() {
        let byte = |offset, after: &str| ByteHistory {
            offset,
            before: "00".into(),
            after_src: "00".into(),
            after_tgt: after.into(),
        };
        let bytes = vec![byte(0, "poison"), byte(1, "poison"), byte(7, "00")];
        let rows = memory_rows(&[Allocation { name: "A".into(), size: 8, address: 64, bytes }]);
        assert_eq!(rows, [["A[0..2]", "00 00", "00 00", "poison×2", "<- differs"], ["A[7]", "00", "00", "00", ""]]);
    }
}
