//! Shrinking, as `proptest` drives it: the reducer's edits, one candidate at a time.

use itertools::Itertools;
use proptest::strategy::ValueTree;
use rustc_hash::FxHashSet;
use tv_parser::Position;
use tv_parser::ir::Function;

use super::Sample;
use crate::edit::{Draft, Edit, Filler};

/// The edits to try, the most drastic first.
const EDITS: [Edit; 15] = [
    Edit::ReturnResult,
    Edit::Return,
    Edit::Jump(0),
    Edit::Jump(1),
    Edit::Jump(2),
    Edit::Jump(3),
    Edit::Bypass,
    Edit::Delete,
    Edit::Replace(Filler::Operand(0)),
    Edit::Replace(Filler::Operand(1)),
    Edit::Replace(Filler::Operand(2)),
    Edit::Replace(Filler::Parameter),
    Edit::Replace(Filler::Zero),
    Edit::Replace(Filler::One),
    Edit::Plain,
];

/// The value tree of a [`Sample`]. It edits the IR itself, so each candidate is well formed and smaller than the last
/// one that failed.
#[derive(Clone, Debug)]
pub struct Shrinker {
    /// The smallest sample that is known to fail.
    failing: Sample,
    candidate: Option<Sample>,
    /// The place in the list of edits. It survives a success, so that edits that did not help come last.
    cursor: usize,
    tried: FxHashSet<String>,
}

impl Shrinker {
    pub(crate) fn new(sample: Sample) -> Shrinker {
        Shrinker { failing: sample, candidate: None, cursor: 0, tried: FxHashSet::default() }
    }

    /// The smallest sample that `fails` holds of, for a caller that is not `proptest`.
    pub(crate) fn minimise(mut self, mut fails: impl FnMut(&Sample) -> bool, is_over: impl Fn() -> bool) -> Sample {
        while let Some(candidate) = self.next_candidate().filter(|_| !is_over()) {
            if fails(&candidate) {
                self.failing = candidate;
            }
        }
        self.failing
    }

    /// The samples that are one edit smaller, the most drastic edits first.
    pub(super) fn candidates(mut self) -> impl Iterator<Item = Sample> {
        std::iter::from_fn(move || self.next_candidate())
    }

    fn next_candidate(&mut self) -> Option<Sample> {
        let function = self.failing.subject().clone();
        let edits = edits(&function);
        let to_beat = (parts(&function), self.failing.to_string().len());
        for _ in 0..edits.len() {
            let (edit, at, tidies) = edits[self.cursor % edits.len()];
            self.cursor = self.cursor % edits.len() + 1;
            let mut draft = Draft::new(&function, edit, at.as_slice());
            if tidies {
                draft.tidy();
            }
            let Some(edited) = finished(draft) else { continue };
            let (parts, text) = (parts(&edited), self.failing.text_with(edited));
            if (parts, text.len()) < to_beat
                && self.tried.insert(text.clone())
                && let Ok(sample) = Sample::parse(&text, &function.name)
            {
                return Some(sample);
            }
        }
        None
    }
}

impl ValueTree for Shrinker {
    type Value = Sample;

    fn current(&self) -> Sample {
        self.candidate.as_ref().unwrap_or(&self.failing).clone()
    }

    fn simplify(&mut self) -> bool {
        self.failing = self.current();
        self.candidate = self.next_candidate();
        self.candidate.is_some()
    }

    fn complicate(&mut self) -> bool {
        let had_candidate = self.candidate.is_some();
        if had_candidate {
            self.candidate = self.next_candidate();
        }
        had_candidate
    }
}

/// Each edit at each place that it fits, and whether to tidy after it. The first has no place, and only tidies.
///
/// A failure may depend on what tidying removes, so an untidy function gets each edit without it too.
fn edits(function: &Function) -> Vec<(Edit, Option<Position>, bool)> {
    let places =
        |edit: Edit| function.positions().filter(move |(_, inst)| edit.fits(inst)).map(move |(at, _)| (edit, Some(at)));
    let edits = [(Edit::Delete, None)].into_iter().chain(EDITS.into_iter().flat_map(places)).collect_vec();
    let mut tidied = Draft::new(function, Edit::Delete, &[]);
    tidied.tidy();
    let is_tidy = finished(tidied).is_some_and(|tidied| parts(&tidied) == parts(function));
    let ways: &[bool] = if is_tidy { &[true] } else { &[true, false] };
    ways.iter().cartesian_product(edits).map(|(&tidies, (edit, at))| (edit, at, tidies)).collect()
}

pub(super) fn finished(draft: Draft) -> Option<Function> {
    let used = draft.used_params();
    draft.finish(&used)
}

/// Instructions and edges.
fn parts(function: &Function) -> usize {
    function.insts().map(|inst| 1 + inst.op.successors().len()).sum()
}
