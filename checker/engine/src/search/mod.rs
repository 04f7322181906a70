//! Decides an encoding: are there inputs for which no choice of the source's matches the target?
//!
//! The quantifiers, outermost first: some inputs and choices of the target; all choices of the source; some probes and
//! uses of undef in the target; all uses of undef in the source. The solver sees only the existential ones. A universal
//! variable is given terms, and gets more whenever a model can be repaired by choosing otherwise (counterexample-guided
//! instantiation). Each instance of the source's choices has probes and undefs of its own.

mod choices;
mod uses;

use std::time::Instant;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_semantics::mark;
use tv_solver::{Answer, GaveUp, Solver};
use tv_term::{Bias, Evaluator, Model, Term, Terms, work};

use crate::compare::encoding::Encoding;
use crate::compare::obligations::Why;
use crate::compare::undef::Guess;
use crate::compare::{conflicts, consistency};

pub(crate) enum Decision {
    Holds,
    Fails(Model),
    Unknown(GaveUp),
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

type Solved<T> = Result<T, GaveUp>;

impl Search<'_, '_> {
    pub fn decide(&mut self) -> Decision {
        self.run().unwrap_or_else(Decision::Unknown)
    }

    fn run(&mut self) -> Solved<Decision> {
        let t = self.encoding.w.t;
        let mut first =
            Instance { choices: self.encoding.w.choices.source.iter().copied().collect(), ..Instance::default() };
        for address in t.marked_vars(&self.encoding.w.placements, mark::CHOSEN) {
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
            if let Err(tv_semantics::Stop::Exhausted(what)) = self.encoding.w.finished() {
                return Err(what.into());
            }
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

    fn check(&mut self, assumptions: &[Term], goals: &[Term]) -> Solved<Option<Model>> {
        if assumptions.contains(&Term::FALSE) || goals.iter().all(|&goal| goal == Term::FALSE) {
            return Ok(None);
        }
        if assumptions.iter().all(|&fact| fact == Term::TRUE) && goals.contains(&Term::TRUE) {
            return Ok(Some(Model::default()));
        }
        work::check(self.deadline)?;
        match self.solver.check(assumptions, goals, self.deadline) {
            Answer::Unsat => Ok(None),
            Answer::Sat(model) => Ok(Some(model)),
            Answer::Unknown(why) => Err(why),
        }
    }

    /// A model in which the target fails under every instance.
    fn solve(&mut self, instances: &mut [Instance], assumptions: &[Term], goals: &[Term]) -> Solved<Option<Model>> {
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
        let fixed = |fact: &Term| t.marks(*fact) & (mark::CHOSEN | mark::ADDRESS) != mark::CHOSEN | mark::ADDRESS;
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

    /// Makes the goals that hold precise. Says whether the model may no longer do.
    fn expand_goals(&mut self, view: &Model, goals: &[Term]) -> bool {
        let mut values = Evaluator::new(self.encoding.w.t, view);
        let holding = goals.iter().positions(|&goal| values.holds(goal)).collect_vec();
        let provisional = |index: &usize| {
            matches!(self.encoding.obligations.goals[*index].why, Why::Conflict { expanded: false, .. })
        };
        let expanded = holding.into_iter().filter(provisional).collect_vec();
        expanded.iter().for_each(|&index| conflicts::expand(&mut self.encoding.builder(), index));
        // The doubts that come with them may hold too.
        !expanded.is_empty()
            && (self.runs == Runs::Exact || !self.encoding.goals().into_iter().any(|goal| values.holds(goal)))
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
