//! Repairs a model by other choices of the source.

use itertools::Itertools;
use tv_semantics::mark;
use tv_semantics::value::Scalar;
use tv_term::{Evaluator, Model, Term};

use super::{Search, Solved, name_of, opened, pinned};
use crate::compare::encoding::Encoding;
use crate::compare::undef::{Guess, nan_in_width};

/// How many terms are tried for one choice of the source.
const MAX_CANDIDATES: usize = 64;

impl Search<'_, '_> {
    /// Terms for the source's choices under which the target fails in none of the views.
    pub(super) fn other_choices(
        &mut self,
        assumptions: &[Term],
        views: &[Model],
        latest: &Guess,
    ) -> Solved<Option<Guess>> {
        let t = self.encoding.w.t;
        if latest.is_empty() {
            return Ok(None);
        }
        let keep = mark::CHOSEN | mark::CHECKER;
        let mut wanted = pinned(t, &self.encoding.w.placements, &views[0], keep);
        let undefined = t.any(self.open_conditions().0.into_iter().map(|condition| condition.1));
        let mut repairs = Vec::new();
        for (number, view) in views.iter().enumerate() {
            let Encoding { w, obligations, .. } = &mut *self.encoding;
            let mut goals = obligations.goals.iter().map(|goal| goal.holds).collect_vec();
            let open = obligations.comparisons.iter().enumerate().map(|(index, comparison)| {
                let open = opened(t, &comparison.uses(w).ours, &format!("{number}.{index}"));
                (comparison.placeholder, comparison.differs(w, &open))
            });
            t.substitute(&mut goals, &open.collect());
            let fails = t.and(t.all(assumptions.iter().copied()), t.any(goals));
            repairs.push(pinned(t, &[t.or(undefined, t.not(fails))], view, keep)[0]);
        }
        wanted.extend(repairs);
        let wanted = t.all(wanted);
        let Some(any) = self.check(&[], &[wanted])? else { return Ok(None) };
        let mut values = Evaluator::new(t, &views[0]);
        let choices = t
            .marked_vars(&[wanted], mark::CHOSEN)
            .into_iter()
            .filter(|choice| latest.contains_key(choice))
            .collect_vec();
        let candidates = choices.iter().map(|choice| self.choice_candidates(latest[choice])).collect_vec();
        let limits = choices.iter().zip(&candidates).map(|(&choice, terms)| {
            t.any(terms.iter().map(|&term| t.eq(choice, t.constant(values.value(term)))).collect_vec())
        });
        let limits = limits.collect_vec();
        let mut model = self.check(&limits, &[wanted])?.unwrap_or(any);
        let mut guess = latest.clone();
        for (&choice, terms) in choices.iter().zip(&candidates) {
            // The earliest candidate that will do, so that what was right before stays.
            let (name, found) = (name_of(t, choice), Evaluator::new(t, &model).value(choice));
            let works = |term: &Term| {
                model.set(&name, &[], values.value(*term));
                Evaluator::new(t, &model).holds(wanted)
            };
            let term = terms.iter().copied().find(works).unwrap_or_else(|| t.constant(found));
            model.set(&name, &[], values.value(term));
            guess.insert(choice, term);
        }
        Ok(Some(guess))
    }

    /// What a choice of the source may be, given what it is now.
    fn choice_candidates(&mut self, current: Term) -> Vec<Term> {
        let Encoding { w, src, tgt, .. } = &mut *self.encoding;
        let (t, width) = (w.t, w.t.width(current));
        let results = tgt.returns.iter().flat_map(|exit| &exit.value).map(|scalar| scalar.bits);
        let operands = tgt.events.iter().flat_map(|event| &event.operands).map(|operand| operand.value.bits);
        let shown = results.chain(operands).collect_vec();
        let arguments = tgt.arguments.iter().flat_map(|argument| &argument.1).map(|scalar| scalar.bits);
        let computed = tgt.computed.iter().rev().chain(&src.computed).copied();
        let exact = shown
            .iter()
            .chain(&w.choices.target)
            .copied()
            .chain(arguments.clone())
            .chain(computed)
            .filter(|&term| t.width(term) == width);
        let constants = [t.zero(width), t.ones(width), t.one(width), t.signed_min(width), t.signed_max(width)];
        let nans = shown.iter().copied().chain(arguments).filter_map(|term| nan_in_width(t, term, width));
        let resized = shown.iter().map(|&term| t.zext_or_trunc(term, width)).chain(nans.take(MAX_CANDIDATES));
        let terms = exact
            .filter(|&term| t.marks(term) & (mark::CHOSEN | mark::PROBE) == 0)
            .unique()
            .take(MAX_CANDIDATES)
            .chain(resized)
            .collect_vec();
        let terms = terms.into_iter().map(|term| w.first_member(Scalar::new(term)).bits);
        [current].into_iter().chain(terms).chain(constants).unique().collect()
    }
}
