//! `--effects-only`: compares two machine functions by their memory operands alone.
//!
//! The two control-flow graphs are walked in step, and where both branch to the same blocks they are taken to go the
//! same way. Along each path the volatile and atomic accesses and the fences must match one to one, and no plain
//! access may move below a release or above an acquire. Once the sides agree, the past is forgotten; so the walk ends,
//! and covers every trip of a loop.
//!
//! Approximations: no value is compared, branch conditions included, so this may miss a bug. Every path of the graph
//! counts as one that can be taken. Where the sides branch differently a difference is only `unknown`.

mod effect;
mod order;
mod report;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::mir::{MachineFunction, MachineModule};

use self::effect::{Effect, Graph};
use self::order::{Progress, Window};
use crate::outcome::{Bound, Conclusion, Obstacle};

/// For how many branches one side may be ahead of the other in plain accesses, and in events.
const PLAIN_LAG: usize = 8;
const EVENT_LAG: usize = 256;
const MAX_STATES: usize = 200_000;

/// A point in the walk.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    /// The block that each side is about to run, or has just run if it is `waiting`.
    blocks: [usize; 2],
    waiting: [bool; 2],
    /// The blocks with effects that each side has run since the two last agreed.
    pending: [Vec<usize>; 2],
    lag: usize,
    /// One side has branched without the other.
    out_of_step: bool,
}

/// A state that was reached: where from, and the blocks that it ran.
struct Visit {
    parent: Option<usize>,
    ran: [Vec<usize>; 2],
}

pub(crate) fn check(sides: [(&MachineModule, &MachineFunction); 2], timeout: Duration) -> Conclusion {
    let start = Instant::now();
    if sides.iter().any(|(_, function)| function.blocks.is_empty()) {
        return Conclusion::unknown(Obstacle::MachineIr("a function has no body".into()));
    }
    let mut graphs = sides.map(|(module, function)| Graph::of(module, function));
    forget_irrelevant_accesses(&mut graphs);
    let mut queue = VecDeque::from([(State::default(), None)]);
    let (mut seen, mut visits) = (FxHashSet::default(), Vec::new());
    let (mut doubt, mut lost_track) = (None, false);
    while let Some((mut state, parent)) = queue.pop_front() {
        if start.elapsed() > timeout {
            return Conclusion::unknown(tv_term::work::Exhausted::Time);
        }
        if visits.len() >= MAX_STATES {
            return Conclusion::unknown(Obstacle::MachineIr(
                "there are too many paths on which the order of accesses differs".into(),
            ));
        }
        visits.push(Visit { parent, ran: [0, 1].map(|side| state.run(side, &graphs[side])) });
        let ends = (0..2).all(|side| graphs[side].blocks[state.blocks[side]].successors.is_empty());
        let effects = |side: usize| {
            state.pending[side].iter().flat_map({
                let graph = &graphs[side];
                |&block| &graph.blocks[block].effects
            })
        };
        let window = Window::new([effects(0), effects(1)]);
        let gives_up = state.lag >= PLAIN_LAG && window.has_as_many_events() && !window.is_level();
        match window.difference(if ends { Progress::Complete } else { Progress::Open }) {
            Some(_) if state.out_of_step => {
                doubt = Some("the two sides branch differently, and their accesses may differ")
            }
            Some(difference) => {
                let paths = [0, 1].map(|side| path(&visits, side));
                return Conclusion::Refuted(Box::new(report::counterexample(&graphs, &paths, &difference)));
            }
            None if state.lag >= EVENT_LAG => {
                doubt = Some("one side stays ahead of the other in volatile or atomic accesses")
            }
            None => {
                lost_track |= gives_up;
                state.lag += 1;
                if gives_up || window.is_level() {
                    (state.pending, state.lag) = Default::default();
                }
                let fresh = state.successors(&graphs).into_iter().filter(|next| seen.insert(next.clone()));
                queue.extend(fresh.map(|next| (next, Some(visits.len() - 1))));
            }
        }
    }
    if let Some(doubt) = doubt {
        return Conclusion::unknown(Obstacle::MachineIr(doubt.into()));
    }
    let lag = lost_track.then(|| format!("plain accesses were followed across up to {PLAIN_LAG} branches"));
    Conclusion::Bounded(
        ["values were not compared, only the order of memory effects".into()]
            .into_iter()
            .chain(lag)
            .map(Bound::Other)
            .collect(),
    )
}

/// Drops the plain accesses that cannot be seen to cross anything.
fn forget_irrelevant_accesses(graphs: &mut [Graph; 2]) {
    let orders = graphs[0].effects().any(|effect| effect.acquires() || effect.releases());
    let plain =
        |graph: &Graph| graph.effects().filter(|effect| !effect.is_event()).map(Effect::key).collect::<FxHashSet<_>>();
    let shared = &plain(&graphs[0]) & &plain(&graphs[1]);
    for block in graphs.iter_mut().flat_map(|graph| &mut graph.blocks) {
        block.effects.retain(|effect| effect.is_event() || orders && shared.contains(&effect.key()));
    }
}

/// The blocks that one side ran up to the last visit.
fn path(visits: &[Visit], side: usize) -> Vec<usize> {
    let backwards = std::iter::successors(visits.last(), |visit| visits.get(visit.parent?)).collect_vec();
    backwards.into_iter().rev().flat_map(|visit| visit.ran[side].iter().copied()).collect()
}

impl State {
    /// Runs one side up to a branch, an end or a cycle, and gives the blocks that it ran.
    fn run(&mut self, side: usize, graph: &Graph) -> Vec<usize> {
        let mut ran = Vec::new();
        let mut next = (!self.waiting[side]).then_some(self.blocks[side]);
        let mut seen = FxHashSet::default();
        while let Some(block) = next.filter(|&block| seen.insert(block)) {
            self.blocks[side] = block;
            ran.push(block);
            next = graph.blocks[block].successors.iter().copied().exactly_one().ok();
        }
        self.pending[side].extend(ran.iter().filter(|&&block| !graph.blocks[block].effects.is_empty()));
        ran
    }

    fn successors(&self, graphs: &[Graph; 2]) -> Vec<State> {
        let [src, tgt] = [0, 1].map(|side| {
            let blocks = &graphs[side].blocks;
            blocks[self.blocks[side]].successors.iter().map(|&to| (&blocks[to].identity, to)).sorted().collect_vec()
        });
        let go = |blocks, waiting: [bool; 2], in_step: bool| State {
            blocks,
            waiting,
            out_of_step: self.out_of_step || !in_step,
            ..self.clone()
        };
        if src.iter().map(|(identity, _)| identity).eq(tgt.iter().map(|(identity, _)| identity)) {
            return src.iter().zip(&tgt).map(|((_, src), (_, tgt))| go([*src, *tgt], [false; 2], true)).collect();
        }
        // Either side may go any way; one that has ended waits for the other.
        let ways = |side: usize, targets: &[(_, usize)]| match targets {
            [] => vec![(self.blocks[side], true)],
            _ => targets.iter().map(|(_, to)| (*to, false)).collect(),
        };
        let pairs = ways(0, &src).into_iter().cartesian_product(ways(1, &tgt));
        pairs.map(|(src, tgt)| go([src.0, tgt.0], [src.1, tgt.1], false)).collect()
    }
}
