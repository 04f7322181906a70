//! The search among a few lanes, in which every operation has its real meaning.

use itertools::Itertools;
use tv_semantics::{Lanes, Setup, mark};
use tv_term::{Bits, Evaluator, Model, Term, Terms};

use super::{has_atomic_accesses, trace};
use crate::check::Check;
use crate::compare::encoding::Encoding;
use crate::compare::obligations::{Goal, Why};
use crate::compare::{bodies, consistency};
use crate::extent::extent;
use crate::outcome::{Bound, Conclusion, Counterexample, Note, Obstacle, Place, Replay, Side, Staged};
use crate::search::Runs;

/// Models are simplified only in encodings with fewer terms than this.
const SMALL_ENCODING: usize = 20_000;

impl<'a> Check<'a> {
    /// Searches with two lanes and more. Gives the bounds on loops if there is no difference.
    ///
    /// `one_holds` says that a lane on its own finds none, so that any difference comes from the other lanes.
    pub(crate) fn search_lanes(&mut self, setup: &Setup, one_holds: bool) -> Staged<Vec<Bound>> {
        let inline = bodies::reachable(self.pair);
        let setup = Setup { threads: false, inline, ..setup.clone() };
        let (mut bounds, mut doubt) = (Ok(Vec::new()), None);
        let most = self.config.lanes.min(64);
        // The most lanes are searched once more, with undef.
        for (count, undef) in
            (2..=most).map(|count| (count, false)).chain((most > 1 && self.allows_undef()).then_some((most, true)))
        {
            let lanes = Lanes::Few { count, opaque_intrinsics: one_holds };
            let undef_input = undef && self.config.undef_input;
            bounds = self.among(Setup { lanes, undef_input, undef_answers: undef, ..setup.clone() }, one_holds);
            match &bounds {
                Err(Conclusion::Unknown(why)) if doubt.is_none() => doubt = Some(why.clone()),
                Err(Conclusion::Unknown(_)) | Ok(_) => {}
                Err(_) => return bounds,
            }
        }
        doubt.map_or(bounds, |why| Err(Conclusion::Unknown(why)))
    }

    fn among(&mut self, mut setup: Setup, one_holds: bool) -> Staged<Vec<Bound>> {
        loop {
            let t = self.terms();
            let mut solver = self.solver(&t);
            let mut encoding = self.group(&t, setup.clone())?;
            let Some(mut model) = self.difference(&mut encoding, &mut solver, Runs::All)? else {
                let held = extent(self, &mut solver, &encoding);
                return match held.uses_vscale {
                    true => Err(Conclusion::Unsupported(Note {
                        message: "`vscale` in a function whose lanes communicate".into(),
                        place: Some(Place::new(Side::Src, self.pair.unit(Side::Src).function.span)),
                    })),
                    false => match held.gap(self) {
                        Some(gap) => Err(Obstacle::Gap(gap, held.bounds).into()),
                        None => Ok(held.bounds),
                    },
                };
            };
            if encoding.w.choices.source_chooses && !setup.free_choices {
                setup.free_choices = true;
                continue;
            }
            let mut values = Evaluator::new(&t, &model);
            if let Some(doubt) = encoding.obligations.doubts.iter().find(|doubt| values.holds(doubt.holds)) {
                let why = Obstacle::Approximation(self.describe_doubt(doubt));
                model = self.difference(&mut encoding, &mut solver, Runs::Exact)?.ok_or(why)?;
            }
            if setup.undef_answers {
                return Err(Obstacle::Undef.into());
            }
            if !one_holds && encoding.src.objects.iter().any(consistency::is_observed) {
                return Err(Obstacle::SourceChoices.into());
            }
            let simple = self.replay_lanes(&setup, &simplified(&encoding, &model));
            let replayed = simple.or_else(|_| self.replay_lanes(&setup, &model));
            return Err(replayed?.into());
        }
    }

    /// Both sides in a group of lanes. The running lane fails; the source is defined, and free of races, in all.
    fn group<'t>(&self, t: &'t Terms, setup: Setup) -> Staged<Encoding<'t>>
    where
        'a: 't,
    {
        let mut encoding = Encoding::new(t, self.pair, setup)?;
        let Encoding { w, src, tgt, obligations, facts, .. } = &mut encoding;
        if !has_atomic_accesses(self.pair) {
            for race in w.lane_races(Side::Tgt, &tgt.touches, true) {
                obligations.goals.push(Goal { holds: race.holds, why: Why::Undefined(tgt.undefined.len()) });
                tgt.undefined.push(race);
            }
        }
        src.undefined.extend(w.lane_races(Side::Src, &src.touches, false));
        for condition in src.undefined.iter_mut().chain(&mut src.cuts) {
            condition.holds = w.in_some_lane(condition.holds);
        }
        facts.extend(src.undefined.iter().map(|undefined| t.not(undefined.holds)));
        for doubt in &mut obligations.doubts {
            doubt.holds = w.in_some_lane(doubt.holds);
        }
        // A lane of the target that is cut short is missing from later lane sets.
        for cut in &tgt.cuts {
            src.cuts.push(tv_semantics::Condition { holds: w.in_some_lane(cut.holds), ..cut.clone() });
        }
        let touches = w.touches_of_all(&src.touches);
        src.touches.extend(touches.into_iter().map(|touch| tv_semantics::Touch { at: Default::default(), ..touch }));
        facts.extend(w.group_axioms([src, tgt]));
        w.finished()?;
        Ok(encoding)
    }

    /// Runs the lanes once more without the normaliser, and shows the difference that a model makes.
    pub(crate) fn replay_lanes(&mut self, setup: &Setup, model: &Model) -> Staged<Counterexample> {
        let t = Terms::unsimplified();
        let mut encoding = self.group(&t, Setup { trace: true, ..setup.clone() })?;
        let mut model = model.clone();
        let quantified = |term| t.marks(term) & (mark::CHOSEN | mark::UNDEF) != 0;
        let formula = encoding.assumptions().into_iter().chain(encoding.goals()).collect_vec();
        let direct = encoding.obligations.comparisons.is_empty()
            && !formula.iter().copied().any(quantified)
            && encoding.w.choices.source_chooses <= setup.free_choices
            && shows_difference(&encoding, &model)
            && is_consistent(&mut encoding, &model);
        if !direct {
            encoding.facts.extend(pins(&t, &formula, &model));
            let mut solver = self.solver(&t);
            model = match self.difference(&mut encoding, &mut solver, Runs::Exact)? {
                Some(model) if encoding.w.choices.source_chooses <= setup.free_choices => model,
                _ => {
                    return Err(
                        Obstacle::NotReplayed("a difference between lanes does not show in replay".into()).into()
                    );
                }
            };
        }
        let mut example = trace::counterexample(&mut encoding, &model);
        example.replay = Replay::of_lanes(setup, model);
        Ok(example)
    }
}

/// Whether a model is an exact run in which the target fails.
fn shows_difference(encoding: &Encoding, model: &Model) -> bool {
    let mut values = Evaluator::new(encoding.w.t, model);
    let mut goals = encoding.goals().into_iter().zip(&encoding.obligations.goals);
    goals.any(|(holds, goal)| !matches!(goal.why, Why::Conflict { expanded: false, .. }) && values.holds(holds))
        && encoding.assumptions().into_iter().chain(encoding.within_bounds()).all(|fact| values.holds(fact))
        && !encoding.obligations.doubts.iter().any(|doubt| values.holds(doubt.holds))
}

fn is_consistent(Encoding { w, src, tgt, excuses, .. }: &mut Encoding, model: &Model) -> bool {
    consistency::broken_promises(w, src, excuses, model).is_empty()
        && consistency::broken_disjointness(w, [src, tgt], model).is_empty()
        && consistency::mixed_regions(w, [src, tgt], model).is_empty()
}

/// That the arguments, the lanes and the memory under some terms are as a model has them.
fn pins(t: &Terms, roots: &[Term], model: &Model) -> Vec<Term> {
    let mut values = Evaluator::new(t, model);
    let is_input = |term: &Term| {
        let name = t.as_apply(*term).map(|(symbol, _)| t.symbol_info(symbol).name.clone());
        let fixed = t.marks(*term) & (mark::CHOSEN | mark::PROBE | mark::UNDEF | mark::CHECKER) == 0;
        fixed && name.is_some_and(|name| ["arg.", "wave.", "memory"].iter().any(|prefix| name.starts_with(prefix)))
    };
    let inputs = t.reachable(roots, |_| true).into_iter().filter(is_input);
    inputs.map(|input| t.eq(input, t.constant(values.value(input)))).collect()
}

/// A model with low lane numbers and small arguments, as far as it still shows a difference.
fn simplified(encoding: &Encoding, model: &Model) -> Model {
    let mut best = model.clone();
    let inputs = model.names().filter(|name| name.starts_with("arg.") || name.starts_with("wave.")).sorted().rev();
    for name in inputs.take_while(|_| encoding.w.t.len() < SMALL_ENCODING).take(16) {
        let mut without = best.clone();
        without.remove(name);
        if shows_difference(encoding, &without) {
            best = without;
            continue;
        }
        for (key, value) in model.entries(name) {
            let small = [0, 1, 2, -1].map(|small| Bits::from_i64(value.width(), small));
            let mut others = small.into_iter().take_while(|small| small != value).map(|small| {
                let mut other = best.clone();
                other.set(name, key, small);
                other
            });
            if let Some(other) = others.find(|other| shows_difference(encoding, other)) {
                best = other;
            }
        }
    }
    best
}
