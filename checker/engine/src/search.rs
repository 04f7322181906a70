//! Decides an encoding: are there inputs for which no choice of the source's matches the target?
//!
//! The quantifiers, outermost first: some inputs and choices of the target; all choices of the source; some probes and
//! uses of undef in the target; all uses of undef in the source. The solver sees only the existential ones. A universal
//! variable is given terms, and gets more whenever a model can be repaired by choosing otherwise (counterexample-guided
//! instantiation). Each instance of the source's choices has probes and undefs of its own.

use std::time::Instant;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_semantics::mark;
use tv_semantics::value::Scalar;
use tv_solver::{Answer, Solver};
use tv_term::{Bias, Evaluator, Model, Term, Terms};

use crate::consistency;
use crate::encoding::Encoding;
use crate::obligations::Why;
use crate::undef::{Guess, Uses, nan_in_width};

/// How many single changes to a guess are tried before the solver is asked for one.
const MAX_TRIES: usize = 600;
/// How many terms are tried for one choice of the source.
const MAX_CANDIDATES: usize = 64;

pub(crate) enum Decision {
    Holds,
    Fails(Model),
    Unknown(String),
}

/// Which runs count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Runs {
    All,
    /// Those on which the model is exact, so that a difference is a counterexample. The encoding loses the goals that no
    /// run can show, and can prove nothing afterwards.
    Exact,
}

pub(crate) struct Search<'s, 't> {
    pub encoding: &'s mut Encoding<'t>,
    pub solver: &'s mut Solver<'t>,
    pub deadline: Instant,
    pub runs: Runs,
}

/// Terms for the source's choices, and new names for the variables that are chosen after them.
#[derive(Default)]
struct Instance {
    choices: Guess,
    renamed: Guess,
}

type Step<T> = Result<T, String>;

impl Search<'_, '_> {
    pub fn decide(&mut self) -> Decision {
        self.run().unwrap_or_else(Decision::Unknown)
    }

    fn run(&mut self) -> Step<Decision> {
        let t = self.encoding.w.t;
        let mut first =
            Instance { choices: self.encoding.w.source_choices.iter().copied().collect(), ..Instance::default() };
        for address in t.marked_vars(&self.encoding.w.placements, mark::SOURCE) {
            first.choices.entry(address).or_insert(t.zero(t.width(address)));
        }
        let mut instances = vec![first];
        let mut exact: Vec<Term> = Vec::new();
        if self.runs == Runs::Exact {
            self.encoding.obligations.drop_unconfirmable();
        }
        loop {
            let goals = self.encoding.goals();
            if goals.iter().all(|&goal| goal == Term::FALSE) {
                return Ok(Decision::Holds);
            }
            let mut assumptions = self.encoding.assumptions();
            assumptions.extend(self.encoding.within_bounds().chain(exact.iter().copied()));
            if self.runs == Runs::Exact {
                assumptions.extend(
                    self.encoding
                        .obligations
                        .doubts
                        .iter()
                        .filter(|doubt| !doubt.is_own_goal)
                        .map(|doubt| t.not(doubt.holds)),
                );
            }
            let Some(model) = self.solve(&mut instances, &assumptions, &goals)? else { return Ok(Decision::Holds) };
            let views = instances.iter().map(|instance| instance.view(t, &model)).collect_vec();
            let mut repaired = false;
            for view in &views {
                repaired = repaired
                    || self.add_broken_facts(view, &mut exact)
                    || self.expand_goals(view, &goals)
                    || self.guess_undef(view, &goals)?;
            }
            self.encoding.w.finished().map_err(|_| "timeout".to_owned())?;
            if repaired {
                continue;
            }
            let latest = &instances[instances.len() - 1].choices;
            match self.other_choices(&assumptions, &views, latest)? {
                Some(choices) => instances.push(Instance { choices, ..Instance::default() }),
                None => return Ok(Decision::Fails(views.into_iter().next().expect("there is a first instance"))),
            }
        }
    }

    fn check(&mut self, assumptions: &[Term], goals: &[Term]) -> Step<Option<Model>> {
        if assumptions.contains(&Term::FALSE) || goals.iter().all(|&goal| goal == Term::FALSE) {
            return Ok(None);
        }
        if assumptions.iter().all(|&fact| fact == Term::TRUE) && goals.contains(&Term::TRUE) {
            return Ok(Some(Model::default()));
        }
        if Instant::now() > self.deadline {
            return Err("timeout".into());
        }
        match self.solver.check(assumptions, goals, self.deadline) {
            Answer::Unsat => Ok(None),
            Answer::Sat(model) => Ok(Some(model)),
            Answer::Unknown(why) => Err(why),
        }
    }

    /// A model in which the target fails under every instance.
    fn solve(&mut self, instances: &mut [Instance], assumptions: &[Term], goals: &[Term]) -> Step<Option<Model>> {
        let t = self.encoding.w.t;
        let formula = assumptions.iter().chain(goals).copied().collect_vec();
        let (mut facts, mut last_goals) = (Vec::new(), Vec::new());
        for (number, instance) in instances.iter_mut().enumerate() {
            if number > 0 {
                facts.push(t.any(last_goals));
                for variable in t.marked_vars(&formula, mark::PROBE | mark::UNDEF) {
                    let info = t.symbol_info(t.as_apply(variable).expect("a variable").0);
                    let name = format!("checker.{number}.{}", info.name);
                    instance
                        .renamed
                        .entry(variable)
                        .or_insert_with(|| t.var(&name, info.width, info.bias, mark::CHECKER));
                }
            }
            let mut copy = formula.clone();
            t.substitute(
                &mut copy,
                &instance.choices.iter().chain(&instance.renamed).map(|(&from, &to)| (from, to)).collect(),
            );
            last_goals = copy.split_off(assumptions.len());
            facts.extend(copy);
        }
        self.check(&facts, &last_goals)
    }

    fn add_broken_facts(&mut self, view: &Model, exact: &mut Vec<Term>) -> bool {
        let Encoding { w, src, tgt, facts, excuses, .. } = &mut *self.encoding;
        let before = facts.len() + exact.len();
        facts.extend(consistency::broken_promises(w, src, excuses, view));
        let t = w.t;
        let fixed = |fact: &Term| t.marks(*fact) & (mark::SOURCE | mark::ADDRESS) != mark::SOURCE | mark::ADDRESS;
        let broken = consistency::broken_disjointness(w, [src, tgt], view).into_iter().filter(fixed).collect_vec();
        let mut values = Evaluator::new(t, view);
        if !broken.iter().all(|&fact| values.holds(fact)) {
            facts.extend(broken);
        }
        if self.runs == Runs::Exact {
            exact.extend(consistency::mixed_regions(w, [src, tgt], view));
        }
        facts.len() + exact.len() > before
    }

    /// Makes the goals that hold precise. Says whether that leaves none holding.
    fn expand_goals(&mut self, view: &Model, goals: &[Term]) -> bool {
        let mut values = Evaluator::new(self.encoding.w.t, view);
        let holding = goals.iter().positions(|&goal| values.holds(goal)).collect_vec();
        let provisional = |index: &usize| {
            matches!(self.encoding.obligations.goals[*index].why, Why::Conflict { expanded: false, .. })
        };
        let expanded = holding.into_iter().filter(provisional).collect_vec();
        expanded.iter().for_each(|&index| self.encoding.builder().expand(index));
        !expanded.is_empty() && !self.encoding.goals().into_iter().any(|goal| values.holds(goal))
    }

    /// Looks for uses of undef that make the source match the target, or undefined. Says whether the model is gone.
    fn guess_undef(&mut self, view: &Model, goals: &[Term]) -> Step<bool> {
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
                let matches = t.not(comparison.differs(t, &open));
                if let Some(guess) = self.guess(&uses, &open, pinned(t, &[matches], view, mark::CHECKER)[0], view)? {
                    let comparison = &mut self.encoding.obligations.comparisons[index];
                    comparison.instances = t.and(comparison.instances, comparison.differs(t, &guess));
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
    fn open_conditions(&mut self) -> (Vec<(Term, Term)>, Guess) {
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
    fn guess(&mut self, uses: &Uses, open: &Guess, wanted: Term, view: &Model) -> Step<Option<Guess>> {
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

    /// Terms for the source's choices under which the target fails in none of the views.
    fn other_choices(&mut self, assumptions: &[Term], views: &[Model], latest: &Guess) -> Step<Option<Guess>> {
        let t = self.encoding.w.t;
        if latest.is_empty() {
            return Ok(None);
        }
        let keep = mark::SOURCE | mark::CHECKER;
        let mut wanted = pinned(t, &self.encoding.w.placements, &views[0], keep);
        let undefined = t.any(self.open_conditions().0.into_iter().map(|condition| condition.1));
        let mut repairs = Vec::new();
        for (number, view) in views.iter().enumerate() {
            let Encoding { w, obligations, .. } = &mut *self.encoding;
            let mut goals = obligations.goals.iter().map(|goal| goal.holds).collect_vec();
            let open = obligations.comparisons.iter().enumerate().map(|(index, comparison)| {
                (
                    comparison.placeholder,
                    comparison.differs(t, &opened(t, &comparison.uses(w).ours, &format!("{number}.{index}"))),
                )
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
            .marked_vars(&[wanted], mark::SOURCE)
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
            .chain(&w.target_choices)
            .copied()
            .chain(arguments.clone())
            .chain(computed)
            .filter(|&term| t.width(term) == width);
        let constants = [t.zero(width), t.ones(width), t.one(width), t.signed_min(width), t.signed_max(width)];
        let nans = shown.iter().copied().chain(arguments).filter_map(|term| nan_in_width(t, term, width));
        let resized = shown.iter().map(|&term| t.zext_or_trunc(term, width)).chain(nans.take(MAX_CANDIDATES));
        let terms = exact
            .filter(|&term| t.marks(term) & (mark::SOURCE | mark::PROBE) == 0)
            .unique()
            .take(MAX_CANDIDATES)
            .chain(resized)
            .collect_vec();
        let terms = terms.into_iter().map(|term| w.first_member(Scalar::new(term)).bits);
        [current].into_iter().chain(terms).chain(constants).unique().collect()
    }
}

impl Instance {
    /// The model as this instance sees it, in the encoding's own names.
    fn view(&self, t: &Terms, model: &Model) -> Model {
        let (mut view, mut values) = (model.clone(), Evaluator::new(t, model));
        for (&variable, &term) in self.choices.iter().chain(&self.renamed) {
            view.set(&name_of(t, variable), &[], values.value(term));
        }
        view
    }
}

fn name_of(t: &Terms, variable: Term) -> std::sync::Arc<str> {
    t.symbol_info(t.as_apply(variable).expect("a variable").0).name.clone()
}

/// A new variable for each of some uses of undef.
fn opened(t: &Terms, variables: &[Term], family: &str) -> Guess {
    let open = |&variable: &Term| {
        t.var(&format!("checker.use{family}.{}", name_of(t, variable)), t.width(variable), Bias::Edge, mark::CHECKER)
    };
    variables.iter().map(|variable| (*variable, open(variable))).collect()
}

/// The terms with every symbol but the variables marked `keep` replaced by what the model says of it.
fn pinned(t: &Terms, terms: &[Term], model: &Model, keep: u8) -> Vec<Term> {
    let mut values = Evaluator::new(t, model);
    let mut images: FxHashMap<Term, Term> = FxHashMap::default();
    let mut image = |images: &FxHashMap<Term, Term>, term| {
        images.get(&term).copied().unwrap_or_else(|| t.constant(values.value(term)))
    };
    for term in t.reachable(terms, |term| t.marks(term) & keep != 0) {
        let children = t.children(term).into_iter().map(|child| image(&images, child)).collect_vec();
        let rebuilt = match t.as_apply(term) {
            _ if children.is_empty() => term,
            None => t.build(t.op(term), t.width(term), &children),
            Some((symbol, _)) => {
                let info = t.symbol_info(symbol);
                model.apply(t, &info.name, &children, info.width, info.bias)
            }
        };
        images.insert(term, rebuilt);
    }
    terms.iter().map(|&term| image(&images, term)).collect()
}
