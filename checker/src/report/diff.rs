//! What a rewrite changed, line by line.

use std::time::Duration;

use itertools::Itertools;
pub(crate) use similar::ChangeTag;
use similar::TextDiff;

use crate::pair::Pair;

/// After this long the diff is completed roughly.
const PATIENCE: Duration = Duration::from_millis(200);

/// The stretches that differ, each with `context` equal lines around it. Debug information is left out.
pub(crate) fn hunks(pair: &Pair, context: usize) -> Vec<Vec<(ChangeTag, String)>> {
    let [src, tgt] = pair.bare_texts();
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(&src, &tgt);
    let lines = |group: Vec<_>| {
        let changes = group.iter().flat_map(|operation| diff.iter_changes(operation));
        changes.map(|change| (change.tag(), change.value().trim_end().to_string())).collect_vec()
    };
    diff.grouped_ops(context).into_iter().map(lines).collect()
}

/// The same as a patch shows them.
pub(crate) fn unified(pair: &Pair, context: usize) -> String {
    let hunk = |lines: Vec<(ChangeTag, String)>| lines.iter().map(|(tag, line)| format!("{tag}{line}\n")).join("");
    hunks(pair, context).into_iter().map(hunk).join("@@\n")
}
