//! How much an encoding without a difference covers.
//!
//! Runs that go past a bound are *cut*, and nothing is asked of them. If no run can be cut, the encoding is a proof.
//! Otherwise it speaks only of the *whole* runs: those in which the source is defined and neither side is cut. That is
//! worth the word `bounded` only if whole runs exist, and if they enter every block that the rewrite has changed.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::Cfg;
use tv_parser::ir::BlockId;
use tv_semantics::{Cause, Condition};
use tv_solver::{Answer, Solver};
use tv_term::{Evaluator, Term, work};

use crate::check::Check;
use crate::compare::blocks;
use crate::compare::encoding::Encoding;
use crate::outcome::{Bound, Gap, Side};

/// What one encoding shows, if it shows no difference.
#[derive(Clone)]
pub(crate) struct Held {
    /// What is bounded, if some run goes past a bound.
    pub bounds: Vec<Bound>,
    /// Why there is no whole run, if there is none.
    pub no_run: Option<Gap>,
    /// The changed blocks of the target that no whole run enters, and that are not known to be unreachable.
    pub missed: Vec<BlockId>,
    pub uses_vscale: bool,
}

impl Held {
    /// The pair refines in every run.
    pub fn always(uses_vscale: bool) -> Held {
        Held { bounds: Vec::new(), no_run: None, missed: Vec::new(), uses_vscale }
    }

    /// Whether it is a proof, or else deserves to be called `bounded`.
    pub fn is_meaningful(&self) -> bool {
        self.no_run.is_none() && self.missed.is_empty()
    }

    pub fn gap(&self, check: &Check) -> Option<Gap> {
        let name = |&block: &BlockId| check.pair.unit(Side::Tgt).function.block(block).name.to_string();
        self.no_run.clone().or_else(|| self.missed.first().map(name).map(Gap::NotEntered))
    }
}

/// How much an encoding of all inputs covers.
pub(crate) fn extent<'t>(check: &mut Check, solver: &mut Solver<'t>, encoding: &Encoding<'t>) -> Held {
    let cuts = encoding.src.cuts.iter().chain(&encoding.tgt.cuts).collect_vec();
    let mut runs = Survey::new(check, solver, encoding);
    if !cuts.is_empty() && !runs.never(&cuts.iter().map(|cut| cut.holds).collect_vec()) {
        let mut held = runs.covered();
        runs.forget_unreachable(&mut held.missed);
        return held;
    }
    runs.warn_if_none(check);
    Held::always(encoding.w.uses_vscale)
}

/// How much an encoding of some inputs only covers. That it has no cut proves nothing, nor that it never enters a block.
pub(crate) fn partial_extent<'t>(check: &Check, solver: &mut Solver<'t>, encoding: &Encoding<'t>) -> Held {
    Survey::new(check, solver, encoding).covered()
}

/// Drops the blocks of the target that an encoding of all inputs shows to be unreachable.
pub(crate) fn forget_unreachable<'t>(
    check: &Check,
    solver: &mut Solver<'t>,
    encoding: &Encoding<'t>,
    blocks: &mut Vec<BlockId>,
) {
    Survey::new(check, solver, encoding).forget_unreachable(blocks);
}

/// Asks which runs an encoding has.
struct Survey<'s, 't> {
    solver: &'s mut Solver<'t>,
    encoding: &'s Encoding<'t>,
    /// That the source is defined.
    defined: Vec<Term>,
    /// The work for one question, which is not much more than the check has taken so far.
    share: u64,
}

impl<'s, 't> Survey<'s, 't> {
    fn new(check: &Check, solver: &'s mut Solver<'t>, encoding: &'s Encoding<'t>) -> Survey<'s, 't> {
        Survey { solver, encoding, defined: encoding.assumptions(), share: check.work_done() + work::millis(200) }
    }

    fn ask(&mut self, given: &[Term], goals: &[Term]) -> Answer {
        let assumptions = [&self.defined, given].concat();
        if assumptions.contains(&Term::FALSE) || goals.iter().all(|&goal| goal == Term::FALSE) {
            return Answer::Unsat;
        }
        work::within(self.share, || self.solver.check(&assumptions, goals, self.encoding.w.setup.deadline))
    }

    fn never(&mut self, goals: &[Term]) -> bool {
        matches!(self.ask(&[], goals), Answer::Unsat)
    }

    /// Whether the source is ever defined is only for a warning, so it is not worth much work.
    fn warn_if_none(&mut self, check: &mut Check) {
        self.share = check.work_done() / 4 + work::millis(1);
        if !self.encoding.src.undefined.is_empty() && self.never(&[Term::TRUE]) {
            check.warn_always_undefined();
        }
    }

    /// When the target enters a block, on any trip.
    fn entries(&self, block: BlockId) -> Term {
        let entries = self.encoding.tgt.entries.iter().filter(|entry| entry.block == block);
        self.encoding.w.t.any(entries.map(|entry| entry.guard))
    }

    fn covered(&mut self) -> Held {
        let Encoding { w, src, tgt, .. } = self.encoding;
        let cuts = || src.cuts.iter().chain(&tgt.cuts);
        let bound = |cut: &Condition| match cut.cause {
            Cause::Trips => Bound::Trips(w.setup.unroll),
            Cause::Recursion => Bound::RecursiveCalls(w.setup.unroll),
            _ => Bound::Other(cut.reason.to_string()),
        };
        let bounds = cuts().map(bound).unique().collect();
        let whole = cuts().map(|cut| w.t.not(cut.holds)).collect_vec();
        let changed = blocks::differing(w.pair.unit(Side::Src).function, w.pair.unit(Side::Tgt).function);
        let mut missed = changed.into_iter().map(|block| (block, self.entries(block))).collect_vec();
        let (mut goals, mut has_run) = (vec![Term::TRUE], false);
        while let Answer::Sat(model) = self.ask(&whole, &goals) {
            let mut values = Evaluator::new(w.t, &model);
            missed.retain(|&(_, entered)| !values.holds(entered));
            (goals, has_run) = (missed.iter().map(|&(_, entered)| entered).collect(), true);
        }
        let no_run = (!has_run).then(|| match self.ask(&whole[..src.cuts.len()], &[Term::TRUE]) {
            Answer::Sat(_) => Gap::TargetNeverEnds,
            _ => Gap::SourceNeverEnds,
        });
        let missed = missed.into_iter().map(|(block, _)| block).collect();
        Held { bounds, no_run, missed, uses_vscale: w.uses_vscale }
    }

    /// Drops the blocks that no run enters before it is cut, and that no run is cut on its way to.
    fn forget_unreachable(&mut self, missed: &mut Vec<BlockId>) {
        let function = self.encoding.w.pair.unit(Side::Tgt).function;
        let cfg = Cfg::of(function);
        missed.retain(|&block| {
            let mut before = FxHashSet::default();
            let mut open = vec![block];
            while let Some(next) = open.pop() {
                open.extend(cfg.predecessors(next).iter().filter(|&&earlier| before.insert(earlier)));
            }
            // A cut within a callee belongs to the block of the call, which is the last that was entered.
            let entries = &self.encoding.tgt.entries;
            let block_at = |step| entries.iter().rev().find(|entry| entry.step <= step).map(|entry| entry.block);
            let leads_here = |step| block_at(step).is_none_or(|at| before.contains(&at));
            let cuts = self.encoding.tgt.cuts.iter().filter(|cut| leads_here(cut.at.step)).map(|cut| cut.holds);
            !self.never(&cuts.chain([self.entries(block)]).collect_vec())
        });
    }
}
