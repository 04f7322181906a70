//! Chooses the next input.
//!
//! A *round* does one of three things. It tries fresh inputs. Or it takes a feature that no defined run has had, and
//! steers a run that comes near it: by a guess, and by the solver once guesses have failed. Or it varies a run with a
//! rare feature, since reaching a wrong instruction is not yet showing it. Features near the change are taken first.
//! Now and then a round is a run with a large count, since an index that wraps takes no new branch.

pub(crate) mod finding;
mod mutate;
mod shrink;

use std::time::Instant;

use fastrand::Rng;
use itertools::Itertools;
use tv_term::work;

use self::finding::Finding;
use self::mutate::Mutator;
use crate::Subject;
use crate::guide::code::{Code, Meaning};
use crate::guide::coverage::{Coverage, Outcome, weighted};
use crate::guide::graph::Graph;
use crate::guide::solve::Path;
use crate::guide::{any_of, invert, one_in};
use crate::input::{Cell, Input, Style};
use crate::trial::{Bench, End, Sign, Trial};

/// The instructions that the source may take at first, and at most.
const PATIENCE: u64 = 2_500;
const MOST_PATIENCE: u64 = 100_000;
/// Long runs, and the solver, each get one part in this many of the work.
const PARTS: u64 = 4;
/// Runs with large counts get one part in this many. Each count is tried with these chances that an argument has it.
const COUNTING_PARTS: u64 = 8;
const COUNT_CHANCES: [u8; 4] = [255, 128, 128, 64];
/// So many trials are of fresh inputs, before any is varied.
const FRESH_TRIALS: u64 = 12;
/// The children of one run.
const BROOD: usize = 8;
/// A feature is guessed at in so many rounds before the solver is asked.
const GUESSES: u32 = 2;

/// How much work a search may take, counted from its very start.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// It stops after this much, unless it is still reaching new features.
    pub least: u64,
    pub most: u64,
}

/// A search, which can be taken up again.
pub struct Finder {
    bench: Bench,
    codes: [Code; 2],
    coverage: Coverage,
    rng: Rng,
    deadline: Instant,
    trials: u64,
    /// How many trials could be compared, and how many came to a construct that the interpreter lacks.
    compared: u64,
    unsupported: u64,
    /// The work so far: in all, when the last new feature was reached, on long runs, and in the solver.
    spent: u64,
    last_news: u64,
    on_long_runs: u64,
    on_solving: u64,
    /// The styles with large counts that are still to be tried, last first, and the work on those that have been.
    counting: Vec<Style>,
    on_counting: u64,
}

/// An input that shows a difference ends a round.
type Round<T = ()> = Result<T, Box<(Input, Trial)>>;

impl Finder {
    /// `address_of` places the globals and functions, alike for both sides. `None` if a module cannot be linked.
    pub fn new(subjects: [Subject; 2], address_of: &dyn Fn(&str) -> Option<u64>) -> Option<Finder> {
        let mut bench = Bench::new(&subjects, address_of)?;
        let codes = [0, 1].map(|side| Code::new(&mut bench.sides[side].program, &subjects[side], &bench.space.layout));
        let (coverage, rng) = (Coverage::new(&codes), Rng::with_seed(1));
        let [trials, compared, unsupported, spent, last_news, on_long_runs, on_solving] = [0; 7];
        let counts = COUNT_CHANCES.into_iter().cartesian_product(bench.dictionary.long_counts()).zip(0..);
        let mut counting = counts.map(|((chance, count), seed)| Style::counting(seed, count, chance)).collect_vec();
        counting.reverse();
        Some(Finder {
            counting,
            // The first waits for a few short runs.
            on_counting: work::millis(1) / COUNTING_PARTS,
            bench,
            codes,
            coverage,
            rng,
            deadline: Instant::now(),
            trials,
            compared,
            unsupported,
            spent,
            last_news,
            on_long_runs,
            on_solving,
        })
    }

    /// The next input on which the two sides seem to differ, made small.
    pub fn search(&mut self, effort: Effort, deadline: Instant) -> Option<Finding> {
        self.deadline = deadline;
        let is_hopeless = |finder: &Finder| finder.compared == 0 && finder.unsupported > 4 * FRESH_TRIALS;
        while self.spent < effort.most.min(effort.least + 2 * self.last_news) && !is_hopeless(self) {
            work::check(self.deadline).ok()?;
            let before = work::done();
            let found = self.round().err().map(|found| shrink::shrunk(&self.bench, *found, self.deadline));
            self.spent += work::done() - before + 1;
            if let Some((input, trial)) = found {
                self.bench.heeds_endless &= trial.difference.is_none_or(|difference| difference.sign != Sign::Endless);
                return Some(Finding::new(&self.bench, &input, &trial));
            }
        }
        None
    }

    /// The work that the search has taken so far.
    pub fn spent(&self) -> u64 {
        self.spent
    }

    fn round(&mut self) -> Round {
        if let Some(style) = self.counting.pop_if(|_| self.on_counting * COUNTING_PARTS < self.spent) {
            return self.count_far(style);
        }
        let choice = if self.trials < FRESH_TRIALS { 0 } else { self.rng.u32(..10) };
        let feature = match choice {
            0 => None,
            1..=5 => self.coverage.pick_open(&mut self.rng),
            _ => self.coverage.pick_reached(&mut self.rng),
        };
        let Some((feature, parent)) = feature.and_then(|it| Some((it, self.coverage.parent(it, &mut self.rng)?)))
        else {
            return (0..4).try_for_each(|_| self.fresh());
        };
        self.coverage.features[feature].tries += 1;
        let mut input = Input { bounds: Vec::new(), ..parent.input.clone() };
        let trial = self.bench.trial(&input);
        input.patience =
            if trial.src.is_whole() { PATIENCE.max(2 * trial.src.steps).min(MOST_PATIENCE) } else { PATIENCE };
        let own = &self.coverage.features[feature];
        let needs_mending = !own.is_reached && own.holder.as_ref().is_some_and(|it| std::rc::Rc::ptr_eq(it, &parent));
        if needs_mending || trial.tgt.is_none() && self.rng.bool() {
            return self.mend(input, trial);
        }
        self.breed(&input, &trial, feature)
    }

    fn fresh(&mut self) -> Round {
        let input = Input::new(Style::random(&mut self.rng), &self.bench.space, PATIENCE);
        self.attempt(&input).map(drop)
    }

    /// Tries a run with very many trips. It is too long to be worth varying.
    fn count_far(&mut self, style: Style) -> Round {
        let (before, input) = (work::done(), Input::new(style, &self.bench.space, MOST_PATIENCE));
        let trial = self.bench.trial(&input);
        self.on_counting += work::done() - before;
        if trial.difference.is_some() { Err(Box::new((input, trial))) } else { Ok(()) }
    }

    fn mutator(&mut self) -> Mutator<'_> {
        Mutator { bench: &self.bench, rng: &mut self.rng }
    }

    fn attempt(&mut self, input: &Input) -> Round<Trial> {
        let trial = self.bench.trial(input);
        self.trials += 1;
        self.compared += u64::from(trial.tgt.as_ref().is_some_and(|tgt| tgt.end != End::Unsupported));
        self.unsupported += u64::from(trial.runs().any(|run| run.end == End::Unsupported));
        let is_new = self.coverage.note(&self.codes, input, &trial, &mut self.rng);
        if trial.difference.is_some() {
            return Err(Box::new((input.clone(), trial)));
        }
        if is_new {
            self.last_news = self.spent;
        }
        match trial.tightened(input) {
            Some(tight) => self.attempt(&tight).map(|_| trial),
            None if is_new && trial.src.end == End::Cut => Ok(self.wait_longer(input)?.unwrap_or(trial)),
            None => Ok(trial),
        }
    }

    /// Runs an input again that was cut, if long runs have not had their share.
    fn wait_longer(&mut self, input: &Input) -> Round<Option<Trial>> {
        if input.patience == MOST_PATIENCE || self.on_long_runs * PARTS > self.spent {
            return Ok(None);
        }
        let (before, is_early) = (work::done(), self.spent < work::millis(20));
        let patience =
            if is_early || self.rng.bool() { (8 * input.patience).min(MOST_PATIENCE) } else { MOST_PATIENCE };
        // What the longer run does is on this account too.
        let charged = std::mem::replace(&mut self.on_long_runs, u64::MAX / PARTS);
        let trial = self.attempt(&Input { patience, ..input.clone() });
        self.on_long_runs = charged + work::done() - before;
        trial.map(Some)
    }

    /// Changes an input until the source is defined on it and ends.
    fn mend(&mut self, mut input: Input, mut trial: Trial) -> Round {
        for _ in 0..BROOD {
            let is_cut = trial.src.end == End::Cut;
            if trial.src.is_whole() || is_cut && one_in(&mut self.rng, 4) && self.wait_longer(&input)?.is_some() {
                break;
            }
            let graph = Graph::new(&self.codes[0], &trial.src);
            let change = match is_cut {
                true => self.leave_loop(&graph),
                false => invert::cause(&graph, &graph.last, &mut self.rng)
                    .map(|(cell, bits)| (cell, self.mutator().tamed(cell, bits))),
            };
            match change {
                Some((cell, bits)) if !one_in(&mut self.rng, 8) => self.mutator().set(&mut input, cell, bits),
                _ => self.mutator().vary(&mut input, &trial.src),
            }
            trial = self.attempt(&input)?;
        }
        Ok(())
    }

    /// A change that turns, on one of its early trips, a branch which a run of the source was still coming to at its end.
    fn leave_loop(&mut self, graph: &Graph) -> Option<(Cell, u64)> {
        let is_branch = |place: u32| matches!(self.codes[0].insts[place as usize].meaning, Meaning::Branch);
        let late = graph.decisions.iter().rev().filter(|it| is_branch(it.place)).take(40).collect_vec();
        let last = *any_of(&mut self.rng, &late)?;
        let early = graph.decisions.iter().filter(|it| it.place == last.place).take(6).collect_vec();
        let condition = any_of(&mut self.rng, &early)?.operands[0];
        invert::value(graph, (condition, condition.bits ^ 1), &mut self.rng)
    }

    /// Tries the children of one run: first for the feature that it was picked for, then for others.
    fn breed(&mut self, input: &Input, trial: &Trial, picked: usize) -> Round {
        let side = self.coverage.features[picked].side;
        let run = trial.runs().nth(side).unwrap_or(&trial.src);
        let side = if std::ptr::eq(run, &trial.src) { 0 } else { 1 };
        let graph = Graph::new(&self.codes[side], run);
        let places = graph.decisions.iter().map(|decision| decision.place).unique();
        let features = places.flat_map(|place| self.coverage.at(side, place)).collect_vec();
        let is_open = !self.coverage.features[picked].is_reached;
        let count = if trial.steps() > 4 * PATIENCE { BROOD / 2 } else { BROOD };
        for number in 0..count {
            let goal = match (is_open, number) {
                (true, 0..3) if features.contains(&picked) => Some(picked),
                (true, _) if number % 4 != 3 => {
                    let promises = features.iter().map(|&feature| self.coverage.promise(feature));
                    let goal = weighted(&mut self.rng, promises).map(|index| features[index]);
                    goal.inspect(|&goal| self.coverage.features[goal].tries += 1)
                }
                _ => any_of(&mut self.rng, &features).copied().filter(|_| one_in(&mut self.rng, 3)),
            };
            let mut child = input.clone();
            let changes = goal.and_then(|goal| self.steer(&graph, goal, is_open && number == 0));
            match changes {
                Some(changes) => {
                    changes.into_iter().for_each(|(cell, bits)| self.mutator().set(&mut child, cell, bits))
                }
                None => self.mutator().vary(&mut child, run),
            }
            self.attempt(&child)?;
        }
        Ok(())
    }

    /// Changes that may give a feature to the run of a graph.
    fn steer(&mut self, graph: &Graph, goal: usize, may_solve: bool) -> Option<Vec<(Cell, u64)>> {
        let feature = &self.coverage.features[goal];
        let (code, outcome) = (&self.codes[feature.side], feature.outcome);
        let is_other = |bits: u64| match outcome {
            Outcome::Value(wanted) => bits != wanted,
            Outcome::Often(way) => bits != u64::from(way),
            _ => true,
        };
        let all = graph.decisions.iter().positions(|it| it.place == feature.place && is_other(it.operands[0].bits));
        let all = all.collect_vec();
        let decision = *match self.rng.u32(..3) {
            0 => all.first(),
            1 => all.last(),
            _ => any_of(&mut self.rng, &all),
        }?;
        if may_solve && feature.tries > GUESSES && self.on_solving * PARTS < self.spent {
            let (before, path) = (work::done(), Path { graph, code, decision, is_loose: self.rng.bool() });
            let solved = path.solve(outcome, self.deadline);
            self.on_solving += work::done() - before;
            if solved.is_some() {
                return solved;
            }
        }
        let width = code.insts[feature.place as usize].operand_width;
        invert::outcome(graph, &graph.decisions[decision], width, outcome, &mut self.rng).map(|change| vec![change])
    }
}
