//! One round: makes its inputs, runs the pass on them, and checks what changed.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use fastrand::Rng;
use itertools::Itertools;

use super::judge::Judge;
use super::pass::{Fate, Pass};
use super::schedule::{Numbering, Origin, ROUND, Source, Work};
use crate::cli::interrupt;
use crate::fuzz::learn::{Change, Exercise, breaking_constants};
use crate::fuzz::{Dialect, Input};
use crate::pair::Pair;
use crate::report::FunctionReport;

/// What it costs to make one byte of input and have the pass read it, for a generated function and for a mutant.
const GENERATED_BYTE: Duration = Duration::from_nanos(200);
const MUTATED_BYTE: Duration = Duration::from_nanos(1000);

/// What the threads that generate and check share.
pub(super) struct Campaign {
    pub pass: Pass,
    pub dialect: Dialect,
    pub judge: Judge,
    pub origins: Vec<Origin>,
    pub numbering: Numbering,
    pub seed: u64,
    pub deadline: Option<Instant>,
    pub has_enough: AtomicBool,
}

/// One function that the pass did not leave alone.
pub(super) struct Case {
    pub input: Input,
    pub fate: Fate,
    /// The lesson that it is a variation of.
    pub lesson: Option<usize>,
    pub change: Option<Change>,
    /// Absent for a change that was passed over.
    pub report: Option<FunctionReport>,
}

pub(super) struct Round {
    pub source: Source,
    pub cases: Vec<Case>,
    pub unchanged: usize,
    /// The functions that it had no time for.
    pub undone: Range<u64>,
    pub cost: Duration,
    /// The part of the cost that went into starting programs.
    pub overhead: Duration,
    /// What each lesson's inputs cost.
    pub charges: Vec<(usize, Duration)>,
    /// The solver's proposals, each with its lesson.
    pub proposed: Vec<(usize, Input)>,
}

impl Round {
    pub fn done(&self) -> usize {
        self.unchanged + self.cases.len()
    }

    fn charge(&mut self, lesson: Option<usize>, cost: Duration) {
        self.cost += cost;
        self.charges.extend(lesson.map(|lesson| (lesson, cost)));
    }
}

impl Campaign {
    pub fn is_over(&self) -> bool {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        is_late || self.has_enough.load(Ordering::Relaxed) || interrupt::requested()
    }

    pub fn round(&self, work: Work) -> Round {
        let mut round = Round {
            source: Source::Lessons,
            cases: Vec::new(),
            unchanged: 0,
            undone: 0..0,
            cost: Duration::ZERO,
            overhead: Duration::ZERO,
            charges: Vec::new(),
            proposed: Vec::new(),
        };
        match work {
            Work::Functions(origin, range) => {
                round.source = Source::Origin(origin);
                let inputs = range.clone().take_while(|_| !self.is_over()).map(|nth| self.input(origin, nth)).collect();
                let is_generated = matches!(self.origins[origin], Origin::Generated(_));
                self.try_all(inputs, if is_generated { GENERATED_BYTE } else { MUTATED_BYTE }, |_| None, &mut round);
                round.undone = range.start + round.done() as u64..range.end;
            }
            Work::Exercises(proposed, exercises) => self.exercise(proposed, &exercises, &mut round),
        }
        round
    }

    fn input(&self, origin: usize, nth: u64) -> Input {
        let (place, number) = self.numbering.of(origin, nth);
        let start = Rng::with_seed(self.seed).u64(..);
        let seed = start ^ Rng::with_seed(!number).u64(..);
        match &self.origins[origin] {
            // Each seed begins at another place in a profile's lists.
            Origin::Generated(profile) => {
                Input { text: profile.text(self.dialect, "f", (start >> 32) + place, seed), name: "f".into() }
            }
            Origin::Mutated(mutants) => mutants.sample(self.dialect, seed).input(),
        }
    }

    fn exercise(&self, proposed: Vec<(usize, Input)>, exercises: &[Exercise], round: &mut Round) {
        let made = exercises.iter().take_while(|_| !self.is_over()).flat_map(|exercise| {
            // An exercise that makes nothing must not come first for ever.
            round.charge(Some(exercise.lesson), Duration::from_micros(200));
            exercise.inputs(self.dialect).into_iter().map(|input| (exercise.lesson, input))
        });
        let (lessons, inputs): (Vec<_>, Vec<_>) = proposed.into_iter().chain(made).unzip();
        self.try_all(inputs, MUTATED_BYTE, |nth| Some(lessons[nth]), round);

        let rng = &mut Rng::with_seed(self.seed ^ round.cost.as_nanos() as u64);
        for lesson in exercises.iter().filter(|it| it.varies_constants()).map(|it| it.lesson).unique() {
            let is_right = |case: &&Case| case.report.as_ref().is_some_and(|report| report.verdict.name() == "proved");
            let cases = round.cases.iter().filter(|case| case.lesson == Some(lesson)).filter(is_right);
            let instances = cases.filter_map(|case| Some(&case.report.as_ref()?.pair)).collect_vec();
            let mut cost = Duration::ZERO;
            let check = |pair: &Pair| {
                let (report, time) = (cost < ROUND / 4 && !self.is_over()).then(|| self.judge.glance(pair))??;
                cost += time;
                Some(report)
            };
            let proposed = breaking_constants(&instances, check, rng);
            round.proposed.extend(proposed.into_iter().map(|input| (lesson, input)));
            round.charge(Some(lesson), cost);
        }
    }

    /// Tries the inputs in their order, until the round has cost twice what it should.
    fn try_all(&self, inputs: Vec<Input>, byte: Duration, lesson: impl Fn(usize) -> Option<usize>, round: &mut Round) {
        let before = round.cost;
        inputs.iter().enumerate().for_each(|(nth, input)| round.charge(lesson(nth), byte * input.text.len() as u32));
        self.judge.credit(round.cost - before);
        let mut trials = self.pass.try_all(&inputs, || self.is_over());
        for (nth, input) in inputs.iter().enumerate() {
            let is_spent = nth > 0 && round.cost + trials.overhead() > 2 * ROUND;
            let Some(fate) = (!is_spent && !self.is_over()).then(|| trials.next()).flatten() else { break };
            let (mut change, mut report) = (None, None);
            match &fate {
                Fate::Unchanged => {
                    round.unchanged += 1;
                    continue;
                }
                Fate::Changed(pair) => {
                    let change = change.insert(Change::of(&pair.src.function, &pair.tgt.function));
                    if let Some((checked, cost)) = self.judge.check(pair, change) {
                        round.charge(lesson(nth), cost);
                        report = Some(FunctionReport { pass: Some(self.pass.name().into()), ..checked });
                    } else if interrupt::requested() {
                        break;
                    }
                }
                Fate::Broke(_) | Fate::Rejected(_) => {}
            }
            round.cases.push(Case { input: input.clone(), fate, lesson: lesson(nth), change, report });
        }
        round.overhead = trials.overhead();
        round.cost += round.overhead;
    }
}
