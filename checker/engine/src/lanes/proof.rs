//! The two-lane argument.
//!
//! The target refines the source if it does so in one arbitrary lane, whatever the others do. What that lane gets from
//! them is made of one share from each, so two such terms are equal if the shares of a second arbitrary lane are. Each
//! equality that is shown in this way holds in every lane, and helps to show the next. Nothing here counts lanes.

use itertools::Itertools;
use tv_semantics::{Gathering, Lanes, Setup, mark};
use tv_solver::{Answer, Solver};
use tv_term::{Term, Terms, work};

use crate::check::Check;
use crate::compare::bodies;
use crate::compare::encoding::Encoding;
use crate::extent::extent;
use crate::outcome::{Bound, Side};
use crate::search::Runs;

/// How many other gatherings each is compared with.
const MAX_PARTNERS: usize = 12;
/// How many of the lanes that are read get facts of their own.
const MAX_READ_LANES: usize = 6;
/// The most reads that are followed, of a lane that differs for each reader.
const MAX_FOLLOWED: usize = 12;
/// The most terms of an encoding whose facts are stated for every lane of the wave.
const SMALL_ENCODING: usize = 3_000;
/// Goals are split on this many conditions at most, in encodings of up to this many terms.
const MAX_SPLITS: u32 = 3;
const SPLIT_ENCODING: usize = 20_000;
/// Loops are unrolled up to this depth while that is quick, in case they end there.
const MAX_UNROLL: u32 = 64;
const SPARE_WORK: u64 = work::millis(100);

pub(crate) enum Proof {
    /// With these bounds on the trips of loops.
    Holds(Vec<Bound>),
    /// It holds within some trips, but they leave out part of the change.
    Shallow,
    /// Each flag names something that the attempt left out.
    Fails { reads: bool, choices: bool },
}

const FAILS: Proof = Proof::Fails { reads: false, choices: false };

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    TwoLanes,
    /// Spells out the values that are read from other lanes.
    FollowReads,
    /// States the facts at every lane of the wave as well.
    WholeWave,
}

impl Check<'_> {
    /// Leaves in `setup` the depth of unrolling that it got to.
    pub(crate) fn prove_for_lanes(&mut self, setup: &mut Setup) -> Proof {
        let mut proof = self.attempts(setup);
        while match &proof {
            Proof::Holds(bounds) if bounds.is_empty() => false,
            Proof::Holds(_) => setup.unroll < 4 || setup.unroll < MAX_UNROLL && self.work_done() < SPARE_WORK,
            Proof::Shallow => setup.unroll < MAX_UNROLL,
            Proof::Fails { .. } => false,
        } {
            let deeper = Setup { unroll: setup.unroll * 2, fuel: setup.fuel * 4, ..setup.clone() };
            match self.attempts(&deeper) {
                Proof::Fails { .. } if self.exhausted().is_some() => break,
                outcome => (proof, *setup) = (outcome, deeper),
            }
        }
        proof
    }

    fn attempts(&mut self, setup: &Setup) -> Proof {
        let (mut setup, mut effort) = (setup.clone(), Effort::TwoLanes);
        let bodies = bodies::trusted(self.pair);
        loop {
            match self.attempt(setup.clone(), effort) {
                Proof::Fails { .. } if !bodies.is_subset(&setup.inline) => setup.inline.clone_from(&bodies),
                Proof::Fails { reads: true, .. } if effort == Effort::TwoLanes => effort = Effort::FollowReads,
                Proof::Fails { choices: true, .. } if !setup.free_choices => setup.free_choices = true,
                outcome => return outcome,
            }
        }
    }

    pub(crate) fn attempt(&mut self, setup: Setup, effort: Effort) -> Proof {
        let t = self.terms();
        let mut solver = self.solver(&t);
        let lanes = Lanes::Any { follow_reads: effort != Effort::TwoLanes };
        let setup = self.with_undef(Setup { lanes, ..setup });
        let mut encoding = match Encoding::new(&t, self.pair, setup) {
            Ok(encoding) if !encoding.w.uses_vscale && (effort != Effort::WholeWave || t.len() < SMALL_ENCODING) => {
                encoding
            }
            Err(tv_semantics::Stop::Unsupported { .. }) => return Proof::Fails { reads: true, choices: false },
            _ => return FAILS,
        };
        let reads = (1..=MAX_FOLLOWED).contains(&encoding.w.varying_reads());
        let fails = Proof::Fails { reads, choices: encoding.w.choices.source_chooses };
        let mut lanes = encoding.w.lanes_read().iter().copied().take(MAX_READ_LANES).collect_vec();
        let own_facts = encoding.facts.len();
        if t.len() < SPLIT_ENCODING {
            encoding.obligations.goals.retain(|goal| !is_false_by_cases(&t, goal.holds, MAX_SPLITS));
        }
        if encoding.goals().iter().any(|&goal| goal != Term::FALSE) {
            let mut truths = truths(&encoding);
            let lemmas = self.equalities(&mut encoding, &mut solver, &mut truths, &lanes);
            if effort == Effort::WholeWave {
                let width = t.width(encoding.w.own_lane());
                lanes.extend((0..encoding.w.wave_size()).map(|number| t.int(width, number.into())));
            }
            let facts = encoding.w.lane_facts(&lanes, &truths);
            encoding.facts.extend(facts.into_iter().chain(lemmas));
            if !matches!(self.difference(&mut encoding, &mut solver, Runs::All), Ok(None)) {
                return fails;
            }
        }
        // Past a bound the other lanes are not modelled exactly, so what they promise cannot show that it is never met.
        encoding.facts.truncate(own_facts);
        if !encoding.src.cuts.is_empty() || !encoding.tgt.cuts.is_empty() {
            let facts = encoding.w.lane_facts(&lanes[..lanes.len().min(MAX_READ_LANES)], &[]);
            encoding.facts.extend(facts);
        }
        let held = extent(self, &mut solver, &encoding);
        if held.is_meaningful() { Proof::Holds(held.bounds) } else { Proof::Shallow }
    }

    /// Shows gatherings equal where both are used. Adds the equalities to `truths`, and gives them.
    fn equalities<'t>(
        &mut self,
        encoding: &mut Encoding<'t>,
        solver: &mut Solver<'t>,
        truths: &mut Vec<Term>,
        read: &[Term],
    ) -> Vec<Term> {
        let (t, w) = (encoding.w.t, &mut encoding.w);
        let lanes = read.iter().copied().chain([w.other_lane()]).collect_vec();
        // Those of the two sides that are as far along are the likeliest to be equal.
        let sides = [Side::Tgt, Side::Src].map(|side| {
            w.gatherings().iter().copied().filter(|one| one.subject == side as usize).enumerate().collect_vec()
        });
        let all = sides.iter().flatten().copied().sorted_by_key(|(rank, _)| *rank).collect_vec();
        let is_shared =
            |one: &Gathering| all.iter().any(|(_, other)| other.subject != one.subject && other.whole == one.whole);
        let (mut lemmas, mut tried, mut settled) = (Vec::new(), Vec::new(), Vec::new());
        for (rank, one) in all.iter().filter(|(_, one)| !is_shared(one)) {
            let alike = |other: &Gathering| {
                (other.is_mask, t.width(other.share)) == (one.is_mask, t.width(one.share)) && other.whole != one.whole
            };
            let partners = all.iter().filter(|(_, other)| alike(other));
            let partners =
                partners.sorted_by_key(|(place, other)| (place.abs_diff(*rank), other.subject == one.subject));
            let empty = Gathering { whole: t.zero(t.width(one.whole)), share: Term::FALSE, ..*one };
            for other in partners.map(|(_, other)| *other).take(MAX_PARTNERS).chain(one.is_mask.then_some(empty)) {
                let both = t.and(one.guard, other.guard);
                if settled.contains(one) || both == Term::FALSE || tried.contains(&(other, *one)) {
                    continue;
                }
                tried.push((*one, other));
                let mut facts = w.lane_facts(&lanes, truths);
                facts.extend(truths.iter());
                let share = self.work_left() / 4;
                let mut never = |goal| {
                    let ask = || solver.check(&facts, &[goal], self.deadline);
                    goal == Term::FALSE || matches!(work::within(share, ask), Answer::Unsat)
                };
                let differ = t.ne(one.share, other.share);
                if !never(t.and(both, differ)) {
                    continue;
                }
                let equal = t.eq(one.whole, other.whole);
                let lemma = if never(differ) { equal } else { t.implies(both, equal) };
                if one.subject != other.subject && (lemma == equal || never(t.xor(one.guard, other.guard))) {
                    settled.extend([*one, other]);
                }
                lemmas.push(lemma);
                truths.push(lemma);
            }
        }
        lemmas
    }
}

/// Whether a goal vanishes in both cases of the uniform condition that it tests most, as after unswitching.
fn is_false_by_cases(t: &Terms, goal: Term, splits: u32) -> bool {
    if t.is_const(goal) || splits == 0 {
        return goal == Term::FALSE;
    }
    let conditions = t.reachable(&[goal], |_| true).into_iter().filter_map(|term| Some(t.as_ite(term)?.0));
    let uniform = conditions.filter(|&condition| t.marks(condition) == 0).counts();
    uniform.into_iter().max_by_key(|&(condition, count)| (count, condition)).is_some_and(|(condition, _)| {
        [Term::TRUE, Term::FALSE].into_iter().all(|value| {
            let mut case = [goal];
            t.substitute(&mut case, &[(condition, value)].into_iter().collect());
            is_false_by_cases(t, case[0], splits - 1)
        })
    })
}

/// What holds in every active lane. A free choice or a probe is one variable for them all, so it speaks of one only.
fn truths(encoding: &Encoding) -> Vec<Term> {
    let (t, free) = (encoding.w.t, encoding.w.setup.free_choices);
    let defined = encoding.src.undefined.iter().map(|undefined| t.not(undefined.holds));
    let all = encoding.w.axioms.iter().copied().chain(defined);
    all.filter(|&truth| !free || t.marks(truth) & (mark::CHOSEN | mark::PROBE) == 0).collect()
}
