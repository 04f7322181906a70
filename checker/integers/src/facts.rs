//! What is known on one path, and what follows from it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Range;
use crate::algebra::{Algebra, Atom, Definition, Rewrite, Sum};
use crate::conditions::{Cond, Shape};
use crate::search::Search;

/// The work for a question that only simplifies, and for one that a proof needs.
const GLANCE: u64 = 25_000;
const EFFORT: u64 = 600_000;

#[derive(Clone, Default)]
pub struct Facts {
    /// Of sums as conditions have them.
    bounds: Vec<(Sum, Range)>,
    /// Disjunctions.
    clauses: Vec<Cond>,
    /// What has been derived. It answers questions, and takes no part in the search.
    derived: FxHashMap<Sum, Range>,
    proved: FxHashSet<Cond>,
    /// What could not be shown since the last assumption.
    open: FxHashSet<Cond>,
    is_contradictory: bool,
    /// The number of the model that was last sought for these facts.
    model: Option<u64>,
    /// That search gave up.
    lacks_model: bool,
    /// What has been assumed since.
    news: Vec<Cond>,
}

impl Facts {
    pub fn assume(&mut self, algebra: &mut Algebra, condition: Cond) {
        for part in algebra.clauses(condition) {
            match (self.evident(algebra, part), algebra.shape(part).clone()) {
                (Some(true), _) => continue,
                (Some(false), _) => self.is_contradictory = true,
                (None, Shape::AtLeast(sum, bound)) => {
                    let range = half_line(part, bound);
                    match self.bounds.iter_mut().find(|one| one.0 == sum) {
                        Some(known) => known.1 = known.1.and(range),
                        None => self.bounds.push((sum, range)),
                    }
                    mention(algebra, sum);
                    self.note(algebra, part);
                }
                (None, Shape::All(cases)) => {
                    let open: Vec<Cond> =
                        cases.into_iter().filter(|&case| self.evident(algebra, case) != Some(true)).collect();
                    if let [only] = open[..] {
                        self.assume(algebra, !only);
                    } else {
                        self.clauses.push(part);
                    }
                    self.note(algebra, part);
                }
            }
            self.open.clear();
            self.news.push(part);
        }
    }

    fn note(&mut self, algebra: &Algebra, condition: Cond) {
        match *algebra.shape(condition) {
            Shape::AtLeast(sum, bound) => {
                let known = self.derived.entry(sum).or_default();
                *known = known.and(half_line(condition, bound));
            }
            Shape::All(_) => _ = self.proved.insert(condition),
        }
    }

    /// The condition's value, if that is known without a search.
    pub fn evident(&self, algebra: &Algebra, condition: Cond) -> Option<bool> {
        self.evident_within(algebra, condition, 4)
    }

    fn evident_within(&self, algebra: &Algebra, condition: Cond, depth: u32) -> Option<bool> {
        let plain = condition.negated_if(condition.is_negation());
        let truth = match algebra.shape(plain) {
            Shape::AtLeast(sum, bound) => self.derived.get(sum)?.reaches(*bound)?,
            Shape::All(_) if self.proved.contains(&!plain) => false,
            Shape::All(parts) => {
                let (depth, mut truth) = (depth.checked_sub(1)?, Some(true));
                for &part in parts {
                    match self.evident_within(algebra, part, depth) {
                        Some(false) => return Some(condition.is_negation()),
                        known => truth = truth.and(known),
                    }
                }
                truth?
            }
        };
        Some(truth != condition.is_negation())
    }

    /// Whether the condition follows.
    pub fn prove(&mut self, algebra: &mut Algebra, condition: Cond) -> bool {
        self.follows(algebra, condition, EFFORT)
    }

    /// Whether the condition follows with little work.
    pub fn glance(&mut self, algebra: &mut Algebra, condition: Cond) -> bool {
        !self.open.contains(&condition) && (self.follows(algebra, condition, GLANCE) || !self.open.insert(condition))
    }

    fn follows(&mut self, algebra: &mut Algebra, condition: Cond, effort: u64) -> bool {
        algebra.clauses(condition).into_iter().all(|part| {
            if self.is_contradictory || self.evident(algebra, part) == Some(true) {
                return true;
            }
            self.mend(algebra);
            let follows = self.is_contradictory
                || Search::new(algebra, &self.bounds, &self.clauses, effort).doubting(self.lacks_model).refutes(!part);
            if follows && part != Cond::FALSE {
                self.note(algebra, part);
            }
            follows
        })
    }

    /// Finds a model of the facts alone, so that the next search has only its question to mend.
    fn mend(&mut self, algebra: &mut Algebra) {
        let (news, is_latest) = (std::mem::take(&mut self.news), self.model == Some(algebra.models));
        if !is_latest || !news.is_empty() {
            let doubts = !is_latest || self.lacks_model;
            let search = Search::new(algebra, &self.bounds, &self.clauses, 4 * GLANCE).doubting(doubts);
            let has_model = search.mend(&news);
            self.is_contradictory |= has_model == Some(false);
            self.lacks_model = has_model.is_none();
            algebra.models += 1;
            self.model = Some(algebra.models);
        }
    }

    /// The condition, or its value if a glance gives that.
    pub fn simplify(&mut self, algebra: &mut Algebra, condition: Cond) -> Cond {
        match self.evident(algebra, condition) {
            Some(known) => known.into(),
            None if !is_worth_asking(algebra, condition, 2) => condition,
            None if self.glance(algebra, !condition) => Cond::FALSE,
            None if self.glance(algebra, condition) => Cond::TRUE,
            None => condition,
        }
    }

    /// The sum with a number for each quotient that has a single value here, from minus one to one.
    pub fn settle(&mut self, algebra: &mut Algebra, mut sum: Sum) -> Sum {
        for (atom, coefficient) in algebra.form(sum).terms.clone() {
            let Definition::Quotient(dividend, divisor) = *algebra.definition(atom) else { continue };
            if divisor < 1 << 8 || !is_mentioned(algebra, dividend) {
                continue;
            }
            let mut is_value = |&value: &i128| {
                let is_value = algebra.within(dividend, value * divisor, (value + 1) * divisor - 1);
                is_value != Cond::FALSE && self.glance(algebra, is_value)
            };
            if let Some(value) = [0, -1, 1].into_iter().find(&mut is_value) {
                let atom = algebra.alone(atom);
                sum = algebra.add_scaled(sum, -coefficient, atom);
                sum = algebra.offset(sum, coefficient * value);
            }
        }
        sum
    }

    /// The sum, or its value if that is known without a search.
    pub fn pin(&self, algebra: &mut Algebra, sum: Sum) -> Sum {
        let (part, constant) = algebra.split(sum);
        self.derived.get(&part).and_then(|range| range.single()).map_or(sum, |value| algebra.constant(value + constant))
    }

    /// The value of the sum, if a glance shows that it has only one.
    pub fn value(&mut self, algebra: &mut Algebra, sum: Sum) -> Option<i128> {
        self.mend(algebra);
        let value = Search::new(algebra, &self.bounds, &self.clauses, GLANCE).sample(sum)?;
        let is_value = algebra.within(sum, value, value);
        self.glance(algebra, is_value).then_some(value)
    }

    /// Keeps what `other` knows too.
    pub fn meet(&mut self, other: &Facts) {
        let weaken = |sum: &Sum, range: &mut Range| {
            *range = range.hull(other.derived.get(sum).copied().unwrap_or_default());
            *range != Range::default()
        };
        self.derived.retain(weaken);
        self.bounds = self.derived.iter().map(|(&sum, &range)| (sum, range)).collect();
        self.bounds.sort_by_key(|one| one.0);
        self.clauses.retain(|clause| other.proved.contains(clause));
        self.proved = self.clauses.iter().copied().collect();
        self.is_contradictory &= other.is_contradictory;
        self.model = None;
        self.news.clear();
        self.open.clear();
    }

    /// Assumes what `other` does, of a new copy of each unknown from the age `since` on. Gives the copies of `sums`.
    pub fn assume_copy(&mut self, algebra: &mut Algebra, other: &Facts, since: u32, sums: &[Sum]) -> Vec<Sum> {
        let how = &mut Rewrite { since, map: &mut FxHashMap::default(), renames: true };
        for &(part, range) in &other.bounds {
            let part = algebra.rewrite(part, how);
            let low = range.low.map_or(Cond::TRUE, |low| algebra.at_least(part, low));
            let high = range.high.map_or(Cond::TRUE, |high| !algebra.at_least(part, high + 1));
            self.assume(algebra, low);
            self.assume(algebra, high);
        }
        for &clause in &other.clauses {
            let clause = algebra.rewrite_condition(clause, how);
            self.assume(algebra, clause);
        }
        sums.iter().map(|&sum| algebra.rewrite(sum, how)).collect()
    }
}

/// What a bound, or its negation, leaves of the line.
fn half_line(condition: Cond, bound: i128) -> Range {
    if condition.is_negation() {
        Range { low: None, high: Some(bound - 1) }
    } else {
        Range { low: Some(bound), high: None }
    }
}

fn mention(algebra: &mut Algebra, sum: Sum) {
    for (atom, _) in algebra.form(sum).terms.clone() {
        if !std::mem::replace(&mut algebra.about[atom.0 as usize].is_mentioned, true) {
            operands(algebra, atom).into_iter().for_each(|operand| mention(algebra, operand));
        }
    }
}

fn operands(algebra: &Algebra, atom: Atom) -> Vec<Sum> {
    match algebra.definition(atom) {
        Definition::Quotient(sum, _) | Definition::Gated(_, sum) => vec![*sum],
        Definition::Named(_, sums, _) if algebra.about[atom.0 as usize].law.is_some() => sums.clone(),
        Definition::Product(sums) => sums.clone(),
        Definition::Unknown(_) | Definition::Named(..) => Vec::new(),
    }
}

/// Whether facts might bound the sum: it is short, and they have spoken of all that it is made of.
fn is_mentioned(algebra: &Algebra, sum: Sum) -> bool {
    fn within(algebra: &Algebra, sum: Sum, depth: u32) -> bool {
        let terms = &algebra.form(sum).terms;
        terms.len() <= 8
            && terms.iter().all(|&(atom, _)| {
                let about = &algebra.about[atom.0 as usize];
                let by_parts = || {
                    let operands = operands(algebra, atom);
                    (1..4).contains(&operands.len()) && operands.into_iter().all(|one| within(algebra, one, depth - 1))
                };
                about.is_mentioned || depth > 0 && by_parts()
            })
    }
    within(algebra, sum, 3)
}

fn is_worth_asking(algebra: &Algebra, condition: Cond, depth: u32) -> bool {
    match algebra.shape(condition) {
        Shape::AtLeast(sum, _) => is_mentioned(algebra, *sum),
        Shape::All(parts) => {
            depth > 0 && parts.len() <= 8 && parts.iter().all(|&part| is_worth_asking(algebra, part, depth - 1))
        }
    }
}
