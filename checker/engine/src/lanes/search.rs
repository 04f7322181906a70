//! The search among lanes that can be listed, in which every operation has its real meaning.
//!
//! It tries two lanes and more, of any numbers, and then a whole wave. A difference counts only in a run in which the
//! source's lanes do not race. But a search of no runs shows nothing, so where all of them race, those are searched too.

use itertools::Itertools;
use tv_parser::ir::BlockId;
use tv_semantics::{Lanes, Role, Setup, mark};
use tv_term::work::Exhausted;
use tv_term::{Bits, Evaluator, Model, Term, Terms};

use super::group::{self, Races};
use super::{names_lanes, trace};
use crate::check::Check;
use crate::compare::encoding::Encoding;
use crate::compare::obligations::Why;
use crate::compare::{bodies, consistency};
use crate::extent::{Held, forget_unreachable, partial_extent};
use crate::outcome::{Bound, Conclusion, Counterexample, Gap, Note, Obstacle, Place, Replay, Side, Staged};
use crate::search::Runs;

/// Models are simplified only in encodings with fewer terms than this.
const SMALL_ENCODING: usize = 20_000;
/// As a count of lanes, this is a whole wave of any size.
const WHOLE_WAVE: u32 = 64;
/// A group of more than two lanes gets one part in this many of the work.
const GROUP_PARTS: u64 = 8;
/// A whole wave that is not required gets one part in this many of the work.
const WAVE_PARTS: u64 = 16;

/// What the groups that have been searched have covered.
pub(crate) struct Covered {
    /// The most lanes that were searched in full, short of a whole wave.
    pub count: u32,
    pub whole_wave: bool,
    pub trips: Vec<Bound>,
    /// The changed blocks that no lane has entered; `None` before the first group.
    missed: Option<Vec<BlockId>>,
}

impl Covered {
    /// Says whether the group had a run.
    fn add(&mut self, held: Held) -> bool {
        let missed = self.missed.get_or_insert_with(|| held.missed.clone());
        missed.retain(|block| held.missed.contains(block));
        self.trips = self.trips.iter().chain(&held.bounds).unique().cloned().collect();
        held.no_run.is_none()
    }

    fn misses(&self) -> bool {
        self.missed.as_ref().is_some_and(|missed| !missed.is_empty())
    }
}

/// Searches groups of each size. `one_holds` says that a lane on its own finds no difference, so that any comes from the
/// other lanes.
pub(crate) fn search(check: &mut Check, setup: &Setup, one_holds: bool) -> Staged<Covered> {
    let setup = Setup { threads: false, inline: bodies::reachable(check.pair), ..setup.clone() };
    let of = |count| Setup { lanes: Lanes::Few { count, opaque_intrinsics: one_holds }, ..setup.clone() };
    let most = check.config.lanes.clamp(1, WHOLE_WAVE);
    let mut covered = Covered { count: 0, whole_wave: false, trips: Vec::new(), missed: None };
    // A doubt in one group does not keep another from refuting.
    let mut doubt = None;
    let mut searched = |check: &mut Check, covered: &mut Covered, setup, share: Option<u64>| {
        let group = |check: &mut Check| with_races_if_need_be(check, setup, one_holds);
        match if let Some(share) = share { check.within(share, group) } else { group(check) } {
            Ok(held) => Ok(covered.add(held)),
            Err(Conclusion::Unknown(reason)) => {
                if share.is_none() || reason.exhausted() != Some(Exhausted::Work) {
                    doubt.get_or_insert(reason);
                }
                Ok(false)
            }
            Err(decided) => Err(decided),
        }
    };
    // Two lanes get all the work that they need. More get a share, and the bound says how many it was enough for.
    let share = |check: &Check, count| (count > 2).then(|| check.work_left() / GROUP_PARTS);
    for count in most.min(2)..=most {
        if searched(check, &mut covered, of(count), share(check, count))? {
            covered.count = count;
        }
    }
    if covered.misses() {
        searched(check, &mut covered, of(1), None)?;
    }
    if let Some(missed) = covered.missed.as_mut().filter(|missed| !missed.is_empty()) {
        forget_unreachable_in_any_group(check, &setup, missed);
    }
    let needs_wave = names_lanes(check.pair) || covered.misses();
    if needs_wave {
        covered.whole_wave = check.timed("whole wave", |check| searched(check, &mut covered, of(WHOLE_WAVE), None))?;
    } else if let Err(refuted @ Conclusion::Refuted(_)) =
        check.within(check.work_left() / WAVE_PARTS, |check| among(check, of(WHOLE_WAVE), one_holds, Races::Excluded))
    {
        return Err(refuted);
    }
    while check.allows_undef() && covered.count > 0 {
        let (with_undef, share) = (check.with_undef(of(covered.count)), share(check, covered.count));
        if searched(check, &mut covered, with_undef, share)? || share.is_none() {
            break;
        }
        covered.count = 2;
    }
    let name = |block: &BlockId| check.pair.unit(Side::Tgt).function.block(*block).name.to_string();
    let gap = match covered.missed.iter().flatten().next() {
        _ if covered.count < most.min(2) => Some(Gap::NoGroup),
        _ if needs_wave && !covered.whole_wave => Some(Gap::NoWave),
        missed => missed.map(name).map(Gap::NotEntered),
    };
    match (doubt, gap) {
        (Some(reason), _) => Err(reason.into()),
        (None, Some(gap)) => {
            let lanes = Bound::Lanes { count: most, beside_threads: true };
            Err(Obstacle::Gap(gap, [lanes].into_iter().chain(covered.trips).collect()).into())
        }
        (None, None) => Ok(covered),
    }
}

/// Every real run is a run of the model for any lanes, so what that never enters is unreachable.
fn forget_unreachable_in_any_group(check: &Check, setup: &Setup, missed: &mut Vec<BlockId>) {
    let t = check.terms();
    let setup = check.with_undef(Setup { lanes: Lanes::Any { follow_reads: false }, threads: true, ..setup.clone() });
    if let Ok(mut encoding) = Encoding::new(&t, check.pair, setup) {
        let facts = encoding.w.lane_facts(&[], &[]);
        encoding.facts.extend(facts);
        forget_unreachable(check, &mut check.solver(&t), &encoding, missed);
    }
}

fn with_races_if_need_be(check: &mut Check, setup: Setup, one_holds: bool) -> Staged<Held> {
    let race_free = among(check, setup.clone(), one_holds, Races::Excluded)?;
    if race_free.is_meaningful() {
        return Ok(race_free);
    }
    match among(check, setup, one_holds, Races::Doubted) {
        Err(Conclusion::Unknown(_)) if race_free.no_run.is_none() => Ok(race_free),
        racy => racy,
    }
}

fn among(check: &mut Check, mut setup: Setup, one_holds: bool, races: Races) -> Staged<Held> {
    loop {
        let t = check.terms();
        let mut solver = check.solver(&t);
        let mut encoding = group::encode(&t, check.pair, setup.clone(), races)?;
        group::prepare_for_search(&mut encoding);
        let Some(mut model) = check.difference(&mut encoding, &mut solver, Runs::All)? else {
            if encoding.w.uses_vscale {
                let place = Some(Place::new(Side::Src, check.pair.unit(Side::Src).function.span));
                let message = "`vscale` in a function whose lanes communicate".into();
                return Err(Conclusion::Unsupported(Note { message, place }));
            }
            return Ok(partial_extent(check, &mut solver, &encoding));
        };
        if encoding.w.choices.source_chooses && !setup.free_choices {
            setup.free_choices = true;
            continue;
        }
        let mut values = Evaluator::new(&t, &model);
        if let Some(doubt) = encoding.obligations.doubts.iter().find(|doubt| values.holds(doubt.holds)) {
            let why = Obstacle::Approximation(check.describe_doubt(doubt));
            model = check.difference(&mut encoding, &mut solver, Runs::Exact)?.ok_or(why)?;
        }
        if setup.undef_answers {
            return Err(Obstacle::Undef.into());
        }
        if !one_holds && encoding.src.objects.iter().any(consistency::is_observed) {
            return Err(Obstacle::SourceChoices.into());
        }
        let simple = replay(check, &setup, &simplified(&encoding, &model));
        return Err(simple.or_else(|_| replay(check, &setup, &model))?.into());
    }
}

/// Runs the lanes once more without the normaliser, and shows the difference that a model makes.
pub(crate) fn replay(check: &mut Check, setup: &Setup, model: &Model) -> Staged<Counterexample> {
    let t = Terms::unsimplified();
    let mut encoding = group::encode(&t, check.pair, Setup { trace: true, ..setup.clone() }, Races::Excluded)?;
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
        let mut solver = check.solver(&t);
        model = match check.difference(&mut encoding, &mut solver, Runs::Exact)? {
            Some(model) if encoding.w.choices.source_chooses <= setup.free_choices => model,
            _ => {
                return Err(Obstacle::NotReplayed("a difference between lanes does not show in replay".into()).into());
            }
        };
    }
    let mut example = trace::counterexample(&mut encoding, &model);
    example.replay = Replay::of_lanes(setup, model);
    Ok(example)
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
        fixed && name.is_some_and(|name| Role::of(&name).intersects(Role::ARGUMENT | Role::LANES | Role::MEMORY))
    };
    let inputs = t.reachable(roots, |_| true).into_iter().filter(is_input);
    inputs.map(|input| t.eq(input, t.constant(values.value(input)))).collect()
}

/// A model with low lane numbers and small arguments, as far as it still shows a difference.
fn simplified(encoding: &Encoding, model: &Model) -> Model {
    let mut best = model.clone();
    let inputs = model.names().filter(|name| Role::of(name).intersects(Role::ARGUMENT | Role::LANES)).sorted().rev();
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
