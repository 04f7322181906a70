//! Hash-consed conditions: bounds on sums, conjunctions, and their negations.

use std::ops::Not;

use num_integer::Integer;

use crate::algebra::{Algebra, Form, Rewrite, Sum};

/// The number of a shape, and below it a bit for negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cond(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    /// The sum has no constant, coprime coefficients, and a first one that is positive.
    AtLeast(Sum, i128),
    /// In order, and none of them a conjunction.
    All(Vec<Cond>),
}

impl Cond {
    pub const TRUE: Cond = Cond(0);
    pub const FALSE: Cond = Cond(1);

    /// The number of its shape.
    pub(crate) fn index(self) -> usize {
        self.0 as usize / 2
    }

    pub(crate) fn is_negation(self) -> bool {
        self.0 & 1 == 1
    }

    pub(crate) fn negated_if(self, negates: bool) -> Cond {
        Cond(self.0 ^ u32::from(negates))
    }
}

impl From<bool> for Cond {
    fn from(value: bool) -> Cond {
        Cond::FALSE.negated_if(value)
    }
}

impl Not for Cond {
    type Output = Cond;

    fn not(self) -> Cond {
        self.negated_if(true)
    }
}

impl Algebra {
    pub fn at_least(&mut self, sum: Sum, bound: i128) -> Cond {
        if let Some(answer) = self.range(sum).reaches(bound) {
            return answer.into();
        }
        let Form { constant, mut terms } = self.form(sum).clone();
        let common = terms.iter().fold(0, |common, term| term.1.gcd(&common));
        let (bound, is_negated) = (Integer::div_ceil(&(bound - constant), &common), terms[0].1 < 0);
        terms.iter_mut().for_each(|term| term.1 /= if is_negated { -common } else { common });
        let (part, bound) = (self.sum(Form { constant: 0, terms }), if is_negated { 1 - bound } else { bound });
        let known = self.range(part).reaches(bound).map(Cond::from);
        known.unwrap_or_else(|| self.condition(Shape::AtLeast(part, bound))).negated_if(is_negated)
    }

    pub fn less(&mut self, a: Sum, b: Sum) -> Cond {
        let difference = self.sub(b, a);
        self.at_least(difference, 1)
    }

    pub fn at_most(&mut self, a: Sum, b: Sum) -> Cond {
        !self.less(b, a)
    }

    /// Both ends are included.
    pub fn within(&mut self, sum: Sum, low: i128, high: i128) -> Cond {
        let both = [self.at_least(sum, low), !self.at_least(sum, high + 1)];
        self.all(both)
    }

    pub fn equal(&mut self, a: Sum, b: Sum) -> Cond {
        let difference = self.sub(a, b);
        self.within(difference, 0, 0)
    }

    pub fn and(&mut self, a: Cond, b: Cond) -> Cond {
        self.all([a, b])
    }

    pub fn or(&mut self, a: Cond, b: Cond) -> Cond {
        !self.all([!a, !b])
    }

    pub fn any(&mut self, conditions: impl IntoIterator<Item = Cond>) -> Cond {
        !self.all(conditions.into_iter().map(Cond::not))
    }

    /// `then` if the condition holds, and else `otherwise`.
    pub fn either(&mut self, condition: Cond, then: Cond, otherwise: Cond) -> Cond {
        let mut ways = [then, otherwise].map(|way| self.conjuncts(!way));
        let mut common: Vec<Cond> = ways[0].iter().copied().filter(|one| ways[1].contains(one)).collect();
        ways.iter_mut().for_each(|way| way.retain(|one| !common.contains(one)));
        let [then, otherwise] = ways.map(|way| !self.all(way));
        common.extend([!self.and(condition, then), !self.and(!condition, otherwise)]);
        !self.all(common)
    }

    pub fn all(&mut self, conditions: impl IntoIterator<Item = Cond>) -> Cond {
        let mut parts = Vec::new();
        for condition in conditions {
            match self.shape(condition) {
                Shape::All(inner) if !condition.is_negation() => parts.extend(inner),
                _ => parts.push(condition),
            }
        }
        self.work += 2 + parts.len() as u64;
        parts.sort();
        parts.dedup();
        if parts.first() == Some(&Cond::FALSE) || parts.windows(2).any(|pair| pair[0] == !pair[1]) {
            return Cond::FALSE;
        }
        // A disjunction is simplified by the parts beside it.
        let has = |one: &Cond| parts.binary_search(one).is_ok();
        for (index, &part) in parts.iter().enumerate().filter(|one| one.1.is_negation()) {
            let Shape::All(inner) = self.shape(part) else { continue };
            if inner.iter().any(|one| has(one) || has(&!*one)) {
                let rest: Vec<Cond> = inner
                    .iter()
                    .filter(|one| !has(one))
                    .map(|&one| if has(&!one) { Cond::FALSE } else { one })
                    .collect();
                parts[index] = !self.all(rest);
                return self.all(parts);
            }
        }
        if let [only] = parts[..] { only } else { self.condition(Shape::All(parts)) }
    }

    /// The disjunction of the conditions under which paths meet. Two that differ in one test become one without it.
    pub fn join(&mut self, conditions: &[Cond]) -> Cond {
        let mut ways: Vec<Vec<Cond>> = conditions.iter().map(|&one| self.conjuncts(one)).collect();
        let Some(first) = ways.first() else { return Cond::FALSE };
        let mut common: Vec<Cond> =
            first.iter().copied().filter(|one| ways.iter().all(|way| way.contains(one))).collect();
        ways.iter_mut().for_each(|way| way.retain(|one| !common.contains(one)));
        let rest: Vec<Cond> = ways.into_iter().map(|way| self.all(way)).collect();
        common.push(self.any(rest));
        self.all(common)
    }

    /// Conditions whose conjunction this is. A disjunction is distributed over its one conjunction, if it has just one.
    pub(crate) fn clauses(&mut self, condition: Cond) -> Vec<Cond> {
        let mut clauses = Vec::new();
        for part in self.conjuncts(condition) {
            let cases = if part.is_negation() { self.conjuncts(!part) } else { Vec::new() };
            let is_nested = |case: &Cond| case.is_negation() && matches!(self.shape(*case), Shape::All(_));
            let (nested, others): (Vec<Cond>, Vec<Cond>) = cases.into_iter().partition(is_nested);
            match nested[..] {
                [only] if others.len() <= 2 && self.conjuncts(!only).len() > 2 => {
                    for inner in self.conjuncts(!only) {
                        let clause = !self.all(others.iter().copied().chain([!inner]));
                        clauses.extend(self.conjuncts(clause));
                    }
                }
                _ => clauses.push(part),
            }
        }
        clauses
    }

    pub(crate) fn conjuncts(&self, condition: Cond) -> Vec<Cond> {
        match self.shape(condition) {
            Shape::All(parts) if !condition.is_negation() => parts.clone(),
            _ => vec![condition],
        }
    }

    /// The shape of the condition, or of its negation if it is one.
    pub(crate) fn shape(&self, condition: Cond) -> &Shape {
        &self.shapes[condition.index()]
    }

    fn condition(&mut self, shape: Shape) -> Cond {
        let (index, is_new) = self.shapes.insert_full(shape);
        if is_new {
            self.summaries.push(match &self.shapes[index] {
                Shape::AtLeast(sum, _) => (self.age(*sum), self.support(*sum)),
                Shape::All(parts) => parts
                    .iter()
                    .fold((0, 0), |all, &part| (all.0.max(self.age_of(part)), all.1 | self.support_of(part))),
            });
        }
        Cond(2 * index as u32)
    }

    pub fn age_of(&self, condition: Cond) -> u32 {
        self.summaries[condition.index()].0
    }

    pub(crate) fn support_of(&self, condition: Cond) -> u128 {
        self.summaries[condition.index()].1
    }

    pub(crate) fn rewrite_condition(&mut self, condition: Cond, how: &mut Rewrite) -> Cond {
        if self.age_of(condition) < how.since {
            return condition;
        }
        self.work += 1;
        let plain = match self.shape(condition).clone() {
            Shape::AtLeast(sum, bound) => {
                let sum = self.rewrite(sum, how);
                self.at_least(sum, bound)
            }
            Shape::All(parts) => {
                let parts: Vec<Cond> = parts.into_iter().map(|part| self.rewrite_condition(part, how)).collect();
                self.all(parts)
            }
        };
        plain.negated_if(condition.is_negation())
    }

    /// The condition as text, to say where a proof stopped.
    pub fn show_condition(&self, condition: Cond, depth: u32) -> String {
        let is_negation = condition.is_negation();
        match self.shape(condition) {
            Shape::AtLeast(sum, bound) => {
                format!("{} {} {bound}", self.show(*sum, depth), if is_negation { "<" } else { ">=" })
            }
            Shape::All(parts) => {
                let parts = parts.iter().take(if depth == 0 { 0 } else { 8 });
                let parts: Vec<_> =
                    parts.map(|part| self.show_condition(part.negated_if(is_negation), depth - 1)).collect();
                format!("{}({})", if is_negation { "any" } else { "all" }, parts.join(", "))
            }
        }
    }
}
