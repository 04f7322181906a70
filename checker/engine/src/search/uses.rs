//! Repairs a model by other picks at the source's uses of undef.

use itertools::Itertools;
use tv_semantics::mark;
use tv_term::{Evaluator, Model, Term};

use super::{Search, Solved, name_of, opened, pinned};
use crate::compare::encoding::Encoding;
use crate::compare::undef::{Guess, Uses};

/// How many single changes to a guess are tried before the solver is asked for one.
const MAX_TRIES: usize = 600;

impl Search<'_, '_> {
    /// Looks for uses of undef that make the source match the target, or undefined. Says whether the model is gone.
    pub(super) fn guess_undef(&mut self, view: &Model, goals: &[Term]) -> Solved<bool> {
        let t = self.encoding.w.t;
        let mut values = Evaluator::new(t, view);
        let holding = goals.iter().positions(|&goal| values.holds(goal)).collect_vec();
        let written = holding.iter().map(|&index| self.encoding.obligations.goals[index].holds).collect_vec();
        let placeholders = t.marked_vars(&written, mark::CHECKER);
        for index in 0..self.encoding.obligations.comparisons.len() {
            let Encoding { w, obligations, .. } = &mut *self.encoding;
            let comparison = &obligations.comparisons[index];
            if placeholders.contains(&comparison.placeholder) && values.holds(comparison.instances) {
                let uses = comparison.uses(w);
                let open = opened(t, &uses.ours, "");
                let matches = t.not(comparison.differs(w, &open));
                if let Some(guess) = self.guess(&uses, &open, pinned(t, &[matches], view, mark::CHECKER)[0], view)? {
                    let comparison = &mut self.encoding.obligations.comparisons[index];
                    comparison.instances = t.and(comparison.instances, comparison.differs(&self.encoding.w, &guess));
                }
            }
        }
        if !placeholders.is_empty() && !self.encoding.goals().into_iter().any(|goal| values.holds(goal)) {
            return Ok(true);
        }
        let (conditions, open) = self.open_conditions();
        let holding = holding.iter().map(|&index| goals[index]).collect_vec();
        let mut found = false;
        let residuals = pinned(t, &conditions.iter().map(|condition| condition.1).collect_vec(), view, mark::CHECKER);
        for (&(condition, _), residual) in
            conditions.iter().zip(residuals).filter(|(_, residual)| *residual != Term::FALSE)
        {
            let uses = Uses::of_condition(&mut self.encoding.w, condition, &holding);
            if let Some(guess) = self.guess(&uses, &open, residual, view)? {
                let mut instance = [condition];
                t.substitute(&mut instance, &guess);
                let excuse = self.encoding.excuses.of(t, condition, instance[0]);
                self.encoding.facts.push(t.not(excuse));
                found = true;
            }
        }
        Ok(found)
    }

    /// The source's conditions for undefined behaviour that involve undef, each also with its uses opened.
    pub(super) fn open_conditions(&mut self) -> (Vec<(Term, Term)>, Guess) {
        let Encoding { w, src, .. } = &mut *self.encoding;
        let t = w.t;
        let conditions =
            src.undefined.iter().map(|one| one.holds).filter(|&holds| t.marks(holds) & mark::UNDEF != 0).collect_vec();
        let open = opened(t, &w.undef_variables(conditions.iter().copied()), "");
        let mut copies = conditions.clone();
        t.substitute(&mut copies, &open);
        let excuses = conditions
            .into_iter()
            .zip(copies)
            .map(|(condition, copy)| (condition, self.encoding.excuses.of(t, condition, copy)));
        (excuses.collect(), open)
    }

    /// Terms for some uses of undef whose values in `view` make `wanted` true. `wanted` speaks of their `open` names.
    fn guess(&mut self, uses: &Uses, open: &Guess, wanted: Term, view: &Model) -> Solved<Option<Guess>> {
        let t = self.encoding.w.t;
        if wanted == Term::FALSE {
            return Ok(None);
        }
        let mut values = Evaluator::new(t, view);
        let mut works = |guess: &Guess| {
            let mut model = Model::default();
            guess.iter().for_each(|(variable, &term)| model.set(&name_of(t, open[variable]), &[], values.value(term)));
            Evaluator::new(t, &model).holds(wanted)
        };
        let policies = uses.policies(&self.encoding.w);
        if let Some(policy) = policies.iter().find(|policy| works(policy)) {
            return Ok(Some(policy.clone()));
        }
        let relevant = t.marked_vars(&[wanted], mark::CHECKER);
        let variables = uses.ours.iter().copied().filter(|variable| relevant.contains(&open[variable])).collect_vec();
        let candidates =
            variables.iter().map(|&variable| uses.candidates(&mut self.encoding.w, variable)).collect_vec();
        let ranks = 0..candidates.iter().map(Vec::len).max().unwrap_or(0);
        let changes = ranks
            .cartesian_product(variables.iter().zip(&candidates))
            .filter_map(|(rank, (&variable, terms))| Some((variable, *terms.get(rank)?)));
        for ((variable, term), base) in changes.cartesian_product([&policies[2], &policies[0]]).take(MAX_TRIES) {
            let mut guess = base.clone();
            guess.insert(variable, term);
            if works(&guess) {
                return Ok(Some(guess));
            }
            // Sets around one value, as a read that may race has, can cover its bytes between them.
            let around = |other: Term| self.encoding.w.undef_origin(other).1;
            let Some(centre) = around(variable) else { continue };
            let alike = variables.iter().filter(|&&other| other != variable && around(other) == Some(centre));
            let alike = alike.map(|&other| (other, term)).collect_vec();
            guess.extend(alike.iter().copied());
            if !alike.is_empty() && works(&guess) {
                return Ok(Some(guess));
            }
        }
        let mut values = Evaluator::new(t, view);
        let among = |values: &mut Evaluator, variable: &Term, terms: &[Term]| {
            t.any(terms.iter().map(|&term| t.eq(open[variable], t.constant(values.value(term)))).collect_vec())
        };
        let limits = variables
            .iter()
            .zip(&candidates)
            .map(|(variable, terms)| among(&mut values, variable, terms))
            .collect_vec();
        let opaque =
            variables.iter().zip(&limits).filter(|(variable, _)| self.encoding.w.undef_origin(**variable).1.is_none());
        let needed = opaque.map(|(_, &limit)| limit).collect_vec();
        let Some(any) = self.check(&needed, &[wanted])? else { return Ok(None) };
        let model = self.check(&limits, &[wanted])?.unwrap_or(any);
        let mut picked = Evaluator::new(t, &model);
        let mut guess = policies[2].clone();
        for (&variable, terms) in variables.iter().zip(&candidates) {
            let value = picked.value(open[&variable]);
            let term = terms.iter().copied().find(|&term| values.value(term) == value).unwrap_or_else(|| {
                // The same member, whatever the value that it stands in for.
                let base = self.encoding.w.undef_origin(variable).1.unwrap_or(t.zero(value.width()));
                t.xor(base, t.xor(t.constant(value.clone()), t.constant(values.value(base))))
            });
            guess.insert(variable, term);
        }
        Ok(Some(guess))
    }
}
