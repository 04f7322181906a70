//! What must be shown of the summaries of an encoding.

use std::mem::take;

use itertools::Itertools;
use tv_semantics::summary::{Carrier, Shape, Snapshot, Summary};
use tv_semantics::value::Scalar;
use tv_semantics::{At, Extent, ObjectId, SeenByte, View, provenance};
use tv_solver::Solver;
use tv_term::{Bias, Term};

use super::facts::{Candidate, Candidates};
use super::{Failure, failing};
use crate::compare::encoding::Encoding;
use crate::compare::obligations::{Builder, Goal, Why};
use crate::joint::outline::{Invariance, Outline};
use crate::outcome::Side;

/// Something that the outline takes the two sides to share, and that can be given up.
#[derive(Clone, Copy, Debug)]
pub(super) enum Guess {
    Twin { index: usize, carrier: Carrier, on_entry: bool },
    Object { class: usize, object: ObjectId },
}

/// The parts of the inductive step that may fail without ending the proof. The others are the encoding's goals.
#[derive(Default)]
pub(super) struct InductiveStep {
    /// Each with the condition under which it is wrong.
    guesses: Vec<(Term, Guess)>,
    facts: Vec<Candidate>,
    /// The classes whose loops must be shown to end.
    finite: Vec<usize>,
    /// The source goes on from every cut.
    pub proceeding: Vec<Term>,
}

fn goal(holds: Term) -> Goal {
    Goal { holds, why: Why::Unconfirmable }
}

impl InductiveStep {
    /// Adds to the encoding's goals. `None` if one of them is sure to fail.
    pub fn new(
        encoding: &mut Encoding,
        outline: &Outline,
        shapes: &[Vec<Shape>; 2],
        thorough: bool,
    ) -> Option<InductiveStep> {
        let t = encoding.w.t;
        let (src, tgt) = (encoding.src.summaries.clone(), encoding.tgt.summaries.clone());
        let mut step = InductiveStep {
            proceeding: src.iter().map(|summary| summary.proceeds).collect(),
            ..InductiveStep::default()
        };
        // Loops that are unrolled must be unrolled completely.
        let cuts = take(&mut encoding.src.cuts).into_iter().chain(take(&mut encoding.tgt.cuts));
        encoding.obligations.goals.extend(cuts.map(|cut| goal(cut.holds)));
        let promises_return = |side| encoding.w.pair.unit(side).function.attrs.has("willreturn");
        let adds_return = promises_return(Side::Tgt) && !promises_return(Side::Src);
        for theirs in &tgt {
            let ours = src.iter().find(|ours| ours.class == theirs.class);
            let Some(ours) = ours else {
                match outline.source(theirs.class) {
                    Some(_) => encoding.obligations.goals.push(goal(theirs.entry.guard)),
                    None => step.alone(encoding, outline, theirs, false, thorough)?,
                }
                continue;
            };
            step.relate(&mut encoding.builder(), outline, [ours, theirs]);
            // Two of the target's loops cannot both stand for one run of the source's.
            let rivals = tgt.iter().filter(|other| other.class == theirs.class && other.index < theirs.index);
            encoding.obligations.goals.extend(rivals.map(|other| goal(t.and(other.entry.guard, theirs.entry.guard))));
            let adds_progress = shapes[1][theirs.index].must_progress && !shapes[0][ours.index].must_progress;
            let finite = (adds_return || adds_progress) && theirs.end.is_some();
            step.propose(encoding, outline, &[ours, theirs], finite, thorough)?;
        }
        // The source is sure to get past a loop that the target lacks, so it is enough to follow the runs that do.
        let unpaired = |ours: &&Summary| outline.loops[1].values().all(|theirs| theirs.class != ours.class);
        let unpaired = src.iter().filter(unpaired).collect_vec();
        let stuck = t.any(unpaired.iter().map(|ours| {
            let again = ours.end.as_ref().map_or(Term::FALSE, |end| end.guard);
            t.or(t.and(ours.entry.guard, t.not(ours.proceeds)), again)
        }));
        let goals = encoding.obligations.goals.iter_mut().map(|goal| &mut goal.holds);
        let guesses = step.guesses.iter_mut().map(|guess| &mut guess.0);
        for holds in goals.chain(guesses) {
            *holds = t.and(*holds, t.not(stuck));
        }
        for ours in unpaired {
            step.alone(encoding, outline, ours, shapes[0][ours.index].must_progress, thorough)?;
        }
        Some(step)
    }

    /// A loop that the other side lacks must end, and have no events on the way.
    fn alone(
        &mut self,
        encoding: &mut Encoding,
        outline: &Outline,
        summary: &Summary,
        may_assume_end: bool,
        thorough: bool,
    ) -> Option<()> {
        if let Some(end) = summary.end.as_ref().filter(|_| outline.changes(summary.class, Carrier::Clock)) {
            let [before, after] = [&summary.start, end].map(|at| at.values[&Carrier::Clock][0].bits);
            let t = encoding.w.t;
            encoding.obligations.goals.push(goal(t.and(end.guard, t.ne(before, after))));
        }
        self.propose(encoding, outline, &[summary], !may_assume_end && summary.end.is_some(), thorough)
    }

    /// Guesses facts about the state of some loops that go round together.
    fn propose(
        &mut self,
        encoding: &mut Encoding,
        outline: &Outline,
        loops: &[&Summary],
        finite: bool,
        thorough: bool,
    ) -> Option<()> {
        let class = loops[0].class;
        if thorough || finite {
            let invariance = Invariance::new(&encoding.w, outline, class);
            let twins = loops.get(1).map(|theirs| &outline.schedule(Side::Tgt, theirs.index).twins);
            let mut candidates = Candidates::new(&mut encoding.w, invariance, loops, twins);
            if thorough {
                candidates.invariants();
            }
            if finite {
                candidates.ranks(self.finite.len());
                self.finite.push(class);
            }
            self.facts.extend(candidates.found.into_iter().unique());
        }
        self.ends().then_some(())
    }

    /// Whether each loop that must end still has a reason to.
    pub fn ends(&self) -> bool {
        (0..self.finite.len()).all(|number| self.facts.iter().any(|fact| fact.ranks == Some(number)))
    }

    /// Drops facts until the rest are inductive, and adds those to the encoding's. Stops early with the guesses that a
    /// model breaks, if there are any.
    pub fn keep_what_holds<'t>(
        &mut self,
        encoding: &mut Encoding<'t>,
        solver: &mut Solver<'t>,
    ) -> Result<Vec<Guess>, Failure> {
        self.guesses.retain(|guess| guess.0 != Term::FALSE);
        let before = encoding.facts.len();
        loop {
            encoding.facts.splice(before..before, self.facts.iter().map(|fact| fact.assumed));
            let broken = self.guesses.iter().map(|guess| guess.0).chain(self.facts.iter().map(|fact| fact.broken));
            let failed = failing(encoding, solver, broken.map(goal).collect())?;
            let guesses = failed.iter().filter_map(|&position| Some(self.guesses.get(position)?.1)).collect_vec();
            if failed.is_empty() || !guesses.is_empty() {
                return Ok(guesses);
            }
            encoding.facts.drain(before..before + self.facts.len());
            for position in failed.into_iter().rev() {
                self.facts.remove(position - self.guesses.len());
            }
        }
    }

    /// The target comes to the cut only when the source does, in a state that refines the source's.
    fn relate(&mut self, builder: &mut Builder, outline: &Outline, [ours, theirs]: [&Summary; 2]) {
        let t = builder.w.t;
        let arrivals =
            [(Some(&ours.entry), Some(&theirs.entry), true), (ours.end.as_ref(), theirs.end.as_ref(), false)];
        for (src, tgt, on_entry) in arrivals {
            let Some(tgt) = tgt else { continue };
            let Some(src) = src else {
                builder.out.goals.push(goal(tgt.guard));
                continue;
            };
            let both = t.and(src.guard, tgt.guard);
            if src.guard != tgt.guard {
                builder.out.goals.push(goal(t.and(tgt.guard, t.not(src.guard))));
            }
            for differs in state_differences(builder, outline, ours.class, [src, tgt]) {
                builder.out.goals.push(goal(t.and(both, differs)));
            }
            for (&carrier, twin) in &outline.schedule(Side::Tgt, theirs.index).twins {
                let Some(value) = tgt.values.get(&carrier) else { continue };
                for (&a, &b) in src.values[&twin.carrier].iter().zip(value) {
                    let a = Scalar { bits: twin.resize(t, a.bits, t.width(b.bits)), ..a };
                    let differs = differs(builder, a, b, false, both);
                    self.guesses.push((t.and(both, differs), Guess::Twin { index: theirs.index, carrier, on_entry }));
                }
            }
            for &carrier in theirs.start.mirrored.keys() {
                let guess = Guess::Twin { index: theirs.index, carrier, on_entry };
                let Some(stored) = tgt.mirrored.get(&carrier) else {
                    self.guesses.push((both, guess));
                    continue;
                };
                for (&a, &b) in stored.iter().zip(&tgt.values[&carrier]) {
                    self.guesses.push((t.and(both, differs(builder, a, b, false, both)), guess));
                }
            }
            for (object, cells) in outline.shared_objects(ours.class) {
                let Some((&a, &b)) = src.nodes.get(&object).zip(tgt.nodes.get(&object)) else { continue };
                let found = builder.src.objects.iter().find(|one| one.id == object && one.is_local());
                let local = found.map(|local| (local.base, local.size));
                let view = |node| [View { object, when: Term::TRUE, node, extent: Extent::All, local }];
                for SeenByte { at, seen, bytes: [a, b], .. } in
                    tv_semantics::compare_views(builder.w, &view(a), &view(b), "byte")
                {
                    let touches = builder.src.touches.iter().filter(|touch| !on_entry || touch.at.step <= ours.step);
                    let hidden = |cell| builder.w.in_cell(cell, at, local.map(|local| local.0), touches.clone());
                    let apart = t.any(cells.iter().copied().map(hidden));
                    let wrong = t.all([both, seen, t.not(apart), differs(builder, a, b, true, both)]);
                    match local {
                        Some(_) => self.guesses.push((wrong, Guess::Object { class: ours.class, object })),
                        None => builder.out.goals.push(goal(wrong)),
                    }
                }
            }
        }
    }
}

/// The ways in which the model's own state may differ, where the two sides go on to share it.
fn state_differences(builder: &mut Builder, outline: &Outline, class: usize, [src, tgt]: [&Snapshot; 2]) -> Vec<Term> {
    let (t, w) = (builder.w.t, &mut *builder.w);
    let shared = |carrier: Carrier| carrier == Carrier::Clock || outline.changes(class, carrier);
    let state = src.values.iter().filter(|(carrier, _)| shared(**carrier));
    let mut differences =
        state.filter_map(|(carrier, ours)| Some(t.ne(ours[0].bits, tgt.values.get(carrier)?[0].bits))).collect_vec();
    let (synchronises, frees) = outline.changes_histories(class);
    if synchronises && src.sync != tgt.sync {
        let address = w.probe("permission", w.pair.env.address_bits(), Bias::Address);
        let (ours, theirs) = (w.permission(src.sync, address), w.permission(tgt.sync, address));
        differences.extend([t.ne(ours.no_read, theirs.no_read), t.ne(ours.no_write, theirs.no_write)]);
    }
    if frees && src.frees != tgt.frees {
        let block = w.probe("block", provenance::BLOCK_BITS, Bias::Small);
        differences.push(t.ne(w.alive(src.frees, block), w.alive(tgt.frees, block)));
    }
    differences
}

/// Stricter than at an event: the function goes on to use the pointer, so it matters which parameter it is based on.
fn differs(builder: &mut Builder, src: Scalar, tgt: Scalar, is_byte: bool, when: Term) -> Term {
    let t = builder.w.t;
    let has_block = |scalar: Scalar| t.not(t.is_zero(provenance::block(t, scalar.provenance)));
    let other_basis = match src.provenance == tgt.provenance {
        true => Term::FALSE,
        false => t.all([t.not(src.poison), has_block(src), t.ne(src.provenance, tgt.provenance)]),
    };
    t.or(builder.differs(src, tgt, is_byte, (when, At::default())), other_basis)
}
