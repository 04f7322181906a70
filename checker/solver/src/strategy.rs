//! The order of the stages, cheapest first, and how effort grows.
//!
//! Effort is counted in ticks, of which a machine does some tens of millions a second. No choice goes by the clock.

use rustc_hash::FxHashMap;
use tv_term::{Evaluator, Model, Op, Term, Terms, work};

use crate::budget::{Budget, Exhausted};
use crate::cases::{Case, branch, in_context, split, vanishes_in_branches};
use crate::program::Program;
use crate::propagate::{disjuncts, propagate};
use crate::sat::Outcome;
use crate::search::Blaster;
use crate::smtlib::Script;
use crate::sweep::sweep;
use crate::testing::{self, Roots, Sampler};
use crate::times::{Stage, timed};
use crate::{Answer, GaveUp, integers, polynomial, ranges, z3};

/// The steps of evaluation spent on testing at first, and again once a goal has proved hard.
const FIRST_TEST_STEPS: usize = 2_000;
const SECOND_TEST_STEPS: usize = 40_000;
/// The effort for each goal before it counts as hard.
const FIRST_EFFORT: u64 = 300_000;
const EFFORT_GROWTH: u64 = 5;
/// Z3 gets a turn before each round with this much effort. The turn is this many times as long as the round, but at
/// most one part in this many of the work that is left.
const Z3_AFTER_EFFORT: u64 = 30_000_000;
const Z3_TURN: u64 = 2;
const Z3_PARTS: u64 = 3;
/// Goals that are hard together usually are so for one reason, which sweeping removes. It starts after this many.
const HARD_BEFORE_SWEEP: usize = 2;

/// Why a stage ends the whole check.
enum Stop {
    Found(Model),
    GaveUp(GaveUp),
}

impl From<Exhausted> for Stop {
    fn from(exhausted: Exhausted) -> Stop {
        Stop::GaveUp(exhausted.into())
    }
}

pub struct Strategy<'a> {
    pub terms: &'a Terms,
    pub budget: &'a Budget,
}

impl Strategy<'_> {
    pub fn decide(&self, assumptions: &[Term], goals: &[Term]) -> Answer {
        match self.refute(assumptions, goals) {
            Ok(()) => Answer::Unsat,
            Err(Stop::Found(model)) => Answer::Sat(model),
            Err(Stop::GaveUp(reason)) => Answer::Unknown(reason),
        }
    }

    /// Succeeds if no goal can hold.
    fn refute(&self, assumptions: &[Term], goals: &[Term]) -> Result<(), Stop> {
        let (t, budget) = (self.terms, self.budget);
        let mut facts = assumptions.to_vec();
        let goals = timed(Stage::Rewriting, || {
            let mut goals = goals.to_vec();
            propagate(t, &mut facts, &mut goals);
            disjuncts(t, &goals)
        });
        if goals.is_empty() || facts.contains(&Term::FALSE) {
            return Ok(());
        }
        let mut program = Program::new(t, &[&facts[..], &goals].concat());
        let roots = Roots::new(&program, &facts, &goals);
        if roots.hold(&program) {
            return Err(Stop::Found(program.model()));
        }
        let mut sampler = Sampler::new(&program, 0);
        let mut test = |program: &mut Program, steps: usize| {
            let runs = (steps / program.len()).clamp(2, steps / 40);
            if sampler.find_model(program, &roots, runs, budget)? { Err(found(program, &roots)) } else { Ok(()) }
        };
        timed(Stage::Testing, || test(&mut program, FIRST_TEST_STEPS))?;

        let goals = timed(Stage::Rewriting, || apply_identities(&program, goals));
        let (hard, mut hard_cases) = self.first_try(&mut program, &roots, &facts, goals, HARD_BEFORE_SWEEP)?;
        if hard.is_empty() && hard_cases.is_empty() {
            return Ok(());
        }
        timed(Stage::Testing, || test(&mut program, SECOND_TEST_STEPS))?;

        let mut whole = Case { facts, goal: t.any(hard.iter().copied()) };
        if hard.len() >= HARD_BEFORE_SWEEP {
            let Case { mut facts, goal } = timed(Stage::Sweeping, || sweep(t, &whole, 2 * FIRST_EFFORT, budget))?;
            let mut goals = [goal];
            propagate(t, &mut facts, &mut goals);
            let goals = disjuncts(t, &goals);
            let (hard, more_cases) = self.first_try(&mut program, &roots, &facts, goals, usize::MAX)?;
            hard_cases.extend(more_cases);
            whole = Case { facts, goal: t.any(hard) };
        }
        let mut cases = Vec::new();
        for case in hard_cases.iter().chain([&whole]) {
            cases.extend(timed(Stage::Rewriting, || split(t, case, budget))?);
        }
        self.persevere(cases)
    }

    /// Gives each goal a little effort, until too many have been hard. Returns the goals that are left, and the parts
    /// that are left of those that were split by ranges.
    fn first_try(
        &self,
        program: &mut Program,
        roots: &Roots,
        facts: &[Term],
        goals: Vec<Term>,
        most_hard: usize,
    ) -> Result<(Vec<Term>, Vec<Case>), Stop> {
        let (t, effort) = (self.terms, FIRST_EFFORT + 100 * program.len() as u64);
        let mut search = Blaster::new(program, self.budget);
        let mut is_hard = |facts: &[Term], goal, seen: usize| {
            let mut outcome = search.solve(facts, goal, effort / 8)?;
            if outcome == Outcome::Undecided && seen < 3 {
                if vanishes_in_branches(t, goal) {
                    return Ok(false);
                }
                outcome = search.run(effort >> seen)?;
            }
            if outcome == Outcome::Sat { Err(found(search.program, roots)) } else { Ok(outcome == Outcome::Undecided) }
        };
        timed(Stage::Sat, || {
            let (mut hard, mut hard_cases) = (Vec::new(), Vec::new());
            for goal in goals {
                if hard.len() >= most_hard {
                    hard.push(goal);
                } else if let Some(cases) = ranges::split(t, facts, goal) {
                    for case in cases {
                        hard_cases.extend(is_hard(&case.facts, case.goal, hard_cases.len())?.then_some(case));
                    }
                } else {
                    hard.extend(is_hard(facts, goal, hard.len())?.then_some(goal));
                }
            }
            Ok((hard, hard_cases))
        })
    }

    /// Attempts the cases in turn, with ever more effort.
    fn persevere(&self, mut cases: Vec<Case>) -> Result<(), Stop> {
        let (t, budget) = (self.terms, self.budget);
        let mut effort = FIRST_EFFORT;
        while !cases.is_empty() {
            effort = effort.saturating_mul(EFFORT_GROWTH);
            if effort >= Z3_AFTER_EFFORT {
                let turn = effort.saturating_mul(Z3_TURN).min(work::left().map_or(u64::MAX, |left| left / Z3_PARTS));
                cases = work::within(turn, || self.try_z3(cases, budget))?;
            }
            let mut undecided = Vec::new();
            for case in cases {
                if !self.by_arithmetic(&case, effort)? {
                    undecided.extend(self.attempt(case, effort)?);
                }
            }
            cases = undecided;
            // Effort that grows this far was never spent: the cases are beyond circuits.
            if effort == u64::MAX && !cases.is_empty() {
                return cases.iter().try_for_each(|case| {
                    match timed(Stage::Z3, || z3::check(t, &case.facts, &[case.goal], budget)) {
                        Answer::Unsat => Ok(()),
                        Answer::Sat(model) => Err(Stop::Found(model)),
                        Answer::Unknown(reason) => Err(Stop::GaveUp(reason)),
                    }
                });
            }
        }
        Ok(())
    }

    /// Tries to refute a case with wide products or quotients by their laws, which circuits do not know.
    fn by_arithmetic(&self, case: &Case, effort: u64) -> Result<bool, Stop> {
        let (t, budget) = (self.terms, self.budget);
        if let Some(factored) = timed(Stage::Rewriting, || polynomial::factor_equations(t, case))
            && self.attempt(factored, effort / 4)?.is_none()
        {
            return Ok(true);
        }
        let Some(encoding) = integers::encode(t, &case.facts, case.goal) else { return Ok(false) };
        let goals = [case.goal];
        let script = Script::new(t, &case.facts, &goals);
        let turn = effort.min(work::left().map_or(u64::MAX, |left| left / (2 * Z3_PARTS)));
        for assertions in [encoding.linear.clone(), encoding.linear + &encoding.exact] {
            let ask = || work::within(turn, || z3::ask(&assertions, &encoding.value_request, &script, budget));
            match timed(Stage::Z3, ask) {
                Answer::Unsat => return Ok(true),
                Answer::Sat(model) => {
                    let mut values = Evaluator::new(t, &model);
                    if case.facts.iter().chain(&goals).all(|&term| values.holds(term)) {
                        return Err(Stop::Found(model));
                    }
                }
                Answer::Unknown(_) => {}
            }
        }
        Ok(false)
    }

    /// Gives the case back, perhaps simpler, if it is still undecided.
    fn attempt(&self, case: Case, effort: u64) -> Result<Option<Case>, Stop> {
        let (t, budget) = (self.terms, self.budget);
        let case = timed(Stage::Sweeping, || sweep(t, &case, effort / 2, budget))?;
        let Some(case) = timed(Stage::Rewriting, || in_context(t, case)) else { return Ok(None) };
        let mut program = Program::new(t, &[&case.facts[..], &[case.goal]].concat());
        let roots = Roots::new(&program, &case.facts, &[case.goal]);
        let runs = (effort.min(1 << 26) as usize / 100 / program.len()).max(2);
        if timed(Stage::Testing, || Sampler::new(&program, effort).find_model(&mut program, &roots, runs, budget))? {
            return Err(found(&mut program, &roots));
        }
        if self.by_branching(&mut program, &roots, &case, effort)? {
            return Ok(None);
        }
        let outcome = timed(Stage::Sat, || {
            let mut search = Blaster::new(&mut program, budget);
            match search.solve(&case.facts, case.goal, effort / 8)? {
                Outcome::Undecided => search.persist(effort),
                decided => Ok(decided),
            }
        })?;
        match outcome {
            Outcome::Sat => Err(found(&mut program, &roots)),
            Outcome::Unsat => Ok(None),
            Outcome::Undecided => Ok(Some(case)),
        }
    }

    /// Tries to refute a case by fixing the conditions of its choices one by one, which lets the normaliser match
    /// arithmetic that the two sides have placed on different sides of a branch.
    fn by_branching(&self, program: &mut Program, roots: &Roots, case: &Case, effort: u64) -> Result<bool, Stop> {
        let (t, budget, size) = (self.terms, self.budget, program.len() as u64);
        let mut search = Blaster::new(program, self.budget);
        timed(Stage::Sat, || {
            let Some(halves) = branch(t, case) else { return Ok(false) };
            let (mut pending, mut rewriting) = (Vec::from(halves), 0);
            while let Some(case) = pending.pop() {
                rewriting += 40 * size;
                if rewriting + search.ticks() > effort {
                    return Ok(false);
                }
                budget.check()?;
                let Some(case) = in_context(t, case) else { continue };
                let halves = branch(t, &case);
                match search.solve(&case.facts, case.goal, effort / if halves.is_some() { 64 } else { 4 })? {
                    Outcome::Sat => return Err(found(search.program, roots)),
                    Outcome::Unsat => {}
                    Outcome::Undecided if halves.is_none() => return Ok(false),
                    Outcome::Undecided => pending.extend(halves.into_iter().flatten()),
                }
            }
            Ok(true)
        })
    }

    fn try_z3(&self, cases: Vec<Case>, budget: &Budget) -> Result<Vec<Case>, Stop> {
        let (t, mut undecided) = (self.terms, Vec::new());
        for case in cases {
            let ask = || budget.check().map(|()| z3::check(t, &case.facts, &[case.goal], budget));
            match timed(Stage::Z3, ask) {
                Ok(Answer::Unsat) => {}
                Ok(Answer::Sat(model)) => return Err(Stop::Found(model)),
                Ok(Answer::Unknown(_)) | Err(_) => undecided.push(case),
            }
        }
        Ok(undecided)
    }
}

fn found(program: &mut Program, roots: &Roots) -> Stop {
    // Nobody reads the model of a query that only asks whether the assumptions are consistent.
    if roots.goals.iter().any(|&goal| program.steps[goal].term != Term::TRUE) {
        testing::shrink(program, roots);
    }
    Stop::Found(program.model())
}

/// Replaces by true the equations in the goals that are identities of polynomials.
fn apply_identities(program: &Program, mut goals: Vec<Term>) -> Vec<Term> {
    let t = program.terms;
    if !program.steps.iter().any(|step| polynomial::is_expandable(t, step.term)) {
        return goals;
    }
    let equations = (0..program.len()).filter(|&slot| program.steps[slot].op == Op::Eq && program.holds(slot));
    let identities: FxHashMap<Term, Term> = equations
        .map(|slot| (program.steps[slot].term, Term::TRUE))
        .filter(|&(equation, _)| t.as_op(Op::Eq, equation).is_some_and(|[a, b]| polynomial::identical(t, a, b)))
        .collect();
    t.substitute(&mut goals, &identities);
    disjuncts(t, &goals)
}
