//! Where a counterexample shows the fault, so that a smaller pair can be held to the same one.
//!
//! Instructions are known by their spans in the pair as it was found, which edits leave alone.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_engine::{Counterexample, Run, Side};
use tv_parser::Position;
use tv_parser::ir::{Function, Inst, Op, ValueId};

use super::align::align;
use crate::edit::{Edit, Filler};
use crate::pair::Pair;

const SIDES: [Side; 2] = [Side::Src, Side::Tgt];

/// A counterexample, as it runs through a pair that is being edited.
pub(super) struct Trace {
    /// For each side, the instructions that run, with their results.
    steps: [Vec<(Position, Option<String>)>; 2],
    /// The instructions that the report points at.
    labelled: Vec<(Side, Position)>,
    source_returns: bool,
}

/// What every smaller pair's counterexample must show too.
pub(super) struct Fault {
    /// The first two corresponding instructions that give different results.
    parting: Option<[u32; 2]>,
    /// The first instruction of each side that the report points at.
    labelled: Vec<(Side, u32)>,
    source_returns: bool,
}

/// Edits for the source and for the target.
pub(super) type Edits = [Vec<(Position, Edit)>; 2];

/// A part of a run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stretch {
    Whole,
    BeforeTheFault,
    AfterTheFault,
}

impl Trace {
    /// `example` is a counterexample of `printed`, which is `edited` as it parses from its text.
    pub fn new(edited: &Pair, printed: &Pair, example: &Counterexample) -> Trace {
        let places = SIDES.map(|side| {
            let starts = printed.side(side).function.insts().map(|inst| inst.span.start);
            starts.zip(edited.side(side).function.positions().map(|(at, _)| at)).collect::<FxHashMap<_, _>>()
        });
        let steps = |side: Side, run: &Run| {
            let own =
                run.steps.iter().map(|step| Some((*places[side as usize].get(&step.place.start)?, step.value.clone())));
            own.flatten().collect()
        };
        let labels = example.labels.iter().filter_map(|label| label.place);
        Trace {
            steps: [steps(Side::Src, &example.src), steps(Side::Tgt, &example.tgt)],
            labelled: labels.filter_map(|at| Some((at.side, *places[at.side as usize].get(&at.start)?))).collect(),
            source_returns: example.src.ending.starts_with("returns"),
        }
    }

    fn results(&self, side: Side, site: Position) -> impl Iterator<Item = &String> {
        self.steps[side as usize].iter().filter(move |(at, _)| *at == site).filter_map(|(_, value)| value.as_ref())
    }

    /// Whether the target's instruction ever gives what the source's could not.
    fn differs(&self, [src, tgt]: [Position; 2]) -> bool {
        let is_open = |value: &str| ["poison", "undef", "another"].iter().any(|word| value.contains(word));
        let mut both = self.results(Side::Src, src).zip(self.results(Side::Tgt, tgt));
        both.any(|(wanted, got)| wanted != got && !is_open(wanted))
    }

    /// Returns right after the last instruction that the report points at.
    pub fn cutting_the_tail(&self, pair: &Pair) -> Edits {
        let partners = aligned(pair);
        SIDES.map(|side| {
            let is_labelled =
                |sites: &[Position; 2]| SIDES.iter().any(|&it| self.labelled.contains(&(it, sites[it as usize])));
            let marked =
                partners.iter().filter(|sites| is_labelled(sites)).map(|sites| sites[side as usize]).collect_vec();
            let run = self.steps[side as usize].iter().map(|(at, _)| *at).collect_vec();
            let last = run.iter().rfind(|at| marked.contains(at) || self.labelled.contains(&(side, **at)));
            // Where only the other side goes, this one must end alike.
            let ends = last.into_iter().chain(marked.iter().filter(|at| !run.contains(at)));
            let ends = ends.filter(|at| Edit::ReturnAfter.fits(pair.side(side).function.inst(**at)));
            ends.map(|at| (*at, Edit::ReturnAfter)).collect()
        })
    }

    /// Sends each branch and select the one way that it goes in this run, however unlike the two sides are.
    pub fn straightening(&self, pair: &Pair, stretch: Stretch) -> Edits {
        SIDES.map(|side| {
            let mut ways = ways_taken(&pair.side(side).function, &self.steps[side as usize]);
            self.bystanders(pair, side, stretch).into_iter().filter_map(|at| Some((at, ways.remove(&at)?))).collect()
        })
    }

    /// Deletes the stores, and the calls without a result, on both sides at once.
    pub fn silencing(&self, pair: &Pair, stretch: Stretch) -> Edits {
        SIDES.map(|side| {
            let sites = self.bystanders(pair, side, stretch).into_iter();
            sites
                .filter(|at| Edit::Delete.fits(pair.side(side).function.inst(*at)))
                .map(|at| (at, Edit::Delete))
                .collect()
        })
    }

    /// The instructions in a stretch of one side's run that neither show the fault nor are steered by it.
    fn bystanders(&self, pair: &Pair, side: Side, stretch: Stretch) -> Vec<Position> {
        let (own, other, function) = (side as usize, SIDES[1 - side as usize], &*pair.side(side).function);
        let steps = &self.steps[own];
        let reached: FxHashSet<_> = self.steps[other as usize].iter().map(|(at, _)| *at).collect();
        let partners: FxHashMap<_, _> = aligned(pair).into_iter().map(|sites| (sites[own], sites)).collect();
        let partner = |at: &Position| partners.get(at).map(|sites| sites[other as usize]);
        let differs = |at: &Position| partners.get(at).is_some_and(|sites| self.differs(*sites));
        let is_alone =
            |at: &Position| function.inst(*at).result.is_none() && partner(at).is_some_and(|it| !reached.contains(&it));
        let is_labelled = |at: &Position| {
            self.labelled.contains(&(side, *at)) || partner(at).is_some_and(|it| self.labelled.contains(&(other, it)))
        };
        let fault = steps.iter().position(|(at, _)| differs(at) || is_alone(at) || is_labelled(at));
        let (before, after) = steps.split_at(fault.unwrap_or(steps.len()));

        let mut kept = steered(function, steps, differs);
        kept.extend(steps.iter().map(|(at, _)| *at).filter(|at| is_alone(at) || is_labelled(at)));
        // If the runs part with no value to blame, or at a phi, the last branch before it has a hand in that.
        let runs: FxHashSet<_> = steps.iter().map(|(at, _)| *at).collect();
        let paths_part = partners.iter().any(|(at, sites)| {
            function.inst(*at).result.is_none() && runs.contains(at) != reached.contains(&sites[other as usize])
        });
        if after.first().is_some_and(|(at, _)| paths_part && !differs(at) || function.inst(*at).op.is_phi()) {
            kept.extend(before.iter().map(|(at, _)| *at).rfind(|at| function.inst(*at).op.successors().len() > 1));
        }
        let wanted = match stretch {
            Stretch::Whole => steps,
            Stretch::BeforeTheFault => before,
            Stretch::AfterTheFault => after,
        };
        wanted.iter().map(|(at, _)| *at).filter(|at| !kept.contains(at)).unique().collect()
    }
}

fn aligned(pair: &Pair) -> Vec<[Position; 2]> {
    align(&pair.src.function, &pair.tgt.function).into_iter().map(Into::into).collect()
}

/// The instructions of a run that are `wrong`, or use the result of one that is.
fn steered(
    function: &Function,
    steps: &[(Position, Option<String>)],
    wrong: impl Fn(&Position) -> bool,
) -> FxHashSet<Position> {
    let (mut sites, mut values) = (FxHashSet::default(), FxHashSet::<ValueId>::default());
    for at in steps.iter().map(|(at, _)| at).unique() {
        let inst = function.inst(*at);
        if wrong(at)
            || inst.op.operands().iter().filter_map(|operand| operand.as_local()).any(|id| values.contains(&id))
        {
            sites.insert(*at);
            values.extend(inst.result);
        }
    }
    sites
}

/// The edit that fixes each branch and select which always goes the same way in a run.
fn ways_taken(function: &Function, steps: &[(Position, Option<String>)]) -> FxHashMap<Position, Edit> {
    let mut latest = FxHashMap::default();
    let mut ways = Vec::new();
    for (index, (at, value)) in steps.iter().enumerate() {
        let inst = function.inst(*at);
        latest.extend(inst.result.zip(value.as_deref()));
        let way = match &inst.op {
            Op::Select { condition, .. } => match condition.as_local().and_then(|id| latest.get(&id)) {
                Some(&"true") => Some(Edit::Replace(Filler::Operand(1))),
                Some(&"false") => Some(Edit::Replace(Filler::Operand(2))),
                _ => None,
            },
            Op::CondBr { .. } | Op::Switch { .. } => {
                let next = steps.get(index + 1).map(|(next, _)| next.block);
                inst.op.successors().iter().position(|block| Some(*block) == next).map(Edit::Jump)
            }
            _ => continue,
        };
        ways.push((*at, way));
    }
    let by_site = ways.into_iter().into_group_map().into_iter();
    by_site.filter_map(|(at, ways)| Some((at, ways.into_iter().all_equal_value().ok()??))).collect()
}

impl Fault {
    pub fn of(pair: &Pair, trace: &Trace) -> Fault {
        let inst = |side, at| -> &Inst { pair.side(side).function.inst(at) };
        let partners: FxHashMap<_, _> =
            aligned(pair).into_iter().map(|sites| (sites[Side::Tgt as usize], sites)).collect();
        let in_order = trace.steps[Side::Tgt as usize].iter().map(|(at, _)| at).unique();
        let parting = in_order.filter_map(|at| partners.get(at)).find(|sites| trace.differs(**sites));
        // Edits make terminators anew, and phis go when their block has one predecessor left.
        let lasts =
            |&&(side, at): &&(Side, Position)| !inst(side, at).op.is_terminator() && !inst(side, at).op.is_phi();
        Fault {
            parting: parting.map(|sites| SIDES.map(|side| inst(side, sites[side as usize]).span.start)),
            labelled: trace
                .labelled
                .iter()
                .unique_by(|(side, _)| *side as usize)
                .filter(lasts)
                .map(|&(side, at)| (side, inst(side, at).span.start))
                .collect(),
            source_returns: trace.source_returns,
        }
    }

    pub fn shows_in(&self, pair: &Pair, trace: &Trace) -> bool {
        let site = |side: Side, start: u32| {
            pair.side(side).function.positions().find(|(_, inst)| inst.span.start == start).map(|(at, _)| at)
        };
        let parts = |[src, tgt]: [u32; 2]| {
            site(Side::Src, src).zip(site(Side::Tgt, tgt)).is_some_and(|sites| trace.differs(sites.into()))
        };
        let is_labelled = |&(side, start)| site(side, start).is_some_and(|at| trace.labelled.contains(&(side, at)));
        (trace.source_returns || !self.source_returns)
            && self.parting.is_none_or(parts)
            && self.labelled.iter().all(is_labelled)
    }
}
