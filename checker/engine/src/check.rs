//! The order of the checks that lead to a verdict.
//!
//! For each `vscale`, and for growing numbers of loop trips: first with no undef among the inputs, which finds the
//! simplest counterexamples, then with. A difference is replayed before it is reported.

use std::time::{Duration, Instant};

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::{AttributeArg, Op};
use tv_semantics::{Pair, Setup, Side, Stop, World};
use tv_solver::{Answer, Options, Solver};
use tv_term::{Model, Term, Terms};

use crate::compare::encoding::Encoding;
use crate::compare::obligations::Doubt;
use crate::compare::{align, bodies};
use crate::outcome::{Note, Outcome, Place, Stats, Verdict};
use crate::replay::Unconfirmed;
use crate::search::{Decision, Runs, Search};
use crate::{Config, explain, lanes, threads};

/// The values of `vscale` that are searched.
const VSCALES: [u32; 3] = [1, 2, 4];
/// Instructions to spend on trips that are not in doubt, for each trip of the unrolling bound.
const FUEL_PER_TRIP: u64 = 1_000;

pub(crate) struct Check<'a> {
    pub pair: &'a Pair<'a>,
    pub config: &'a Config,
    pub started: Instant,
    pub deadline: Instant,
    pub warnings: Vec<Note>,
    pub stats: Stats,
    /// The check is a step in another's proof, so a witness would be of no use.
    pub is_lemma: bool,
}

/// What one encoding shows, if it shows no difference.
pub(crate) struct Held {
    /// What is bounded, if some run goes past a bound.
    pub bounds: Vec<String>,
    /// Some defined run of the source stays within the bounds.
    pub meaningful: bool,
    pub uses_vscale: bool,
}

/// A stage either lets the check go on, or ends it with a verdict.
pub(crate) type Stage<T> = Result<T, Verdict>;

impl From<Stop> for Verdict {
    fn from(stop: Stop) -> Verdict {
        match stop {
            Stop::Unsupported { what, side, span } => {
                Verdict::Unsupported(Note { message: what, place: Some(Place::new(side.into(), span)) })
            }
            Stop::Exhausted("time") => Verdict::Unknown("timeout".into()),
            Stop::Exhausted(what) => Verdict::Unknown(format!("out of {what}")),
        }
    }
}

impl<'a> Check<'a> {
    pub fn new(pair: &'a Pair<'a>, config: &'a Config, started: Instant) -> Check<'a> {
        let deadline = started.checked_add(config.timeout).unwrap_or(started + Duration::from_secs(1 << 30));
        Check { pair, config, started, deadline, warnings: Vec::new(), stats: Stats::default(), is_lemma: false }
    }

    pub fn outcome(mut self) -> Outcome {
        let mut verdict = match crate::induction::local::holds(&mut self) {
            true => Verdict::Proved,
            false => threads::verdict(&mut self, lanes::verdict),
        };
        if matches!(verdict, Verdict::Refuted(_)) && bodies::has_only_known_callers(self.pair) {
            verdict = Verdict::Unknown(
                "the function differs for some inputs, but it is internal and its callers may never pass them".into(),
            );
        }
        self.stats.total = self.started.elapsed();
        Outcome { verdict, warnings: self.warnings, stats: self.stats }
    }

    pub fn terms(&self) -> Terms {
        if self.config.shortcuts { Terms::new() } else { Terms::unsimplified() }
    }

    pub fn solver<'t>(&self, t: &'t Terms) -> Solver<'t> {
        let name = &self.pair.unit(Side::Src).function.name;
        let stem = format!("{}-{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"), self.stats.stages.len());
        let emit_smt = self.config.emit_smt.clone().map(|folder| (folder, stem));
        Solver::new(t, Options { shortcuts: self.config.shortcuts, emit_smt, max_memory: self.config.max_memory })
    }

    pub fn setup(&self) -> Setup {
        let unroll = self.config.unroll.max(1);
        Setup {
            poison_input: self.config.poison_input,
            threads: !self.config.single_threaded,
            sync_fns: self.config.sync_fns.clone(),
            unroll,
            fuel: FUEL_PER_TRIP * u64::from(unroll),
            inline: bodies::differing(self.pair),
            ..Setup::new(self.deadline)
        }
    }

    /// Runs a stage and notes its time.
    pub fn timed<T>(&mut self, name: &str, stage: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        self.stats.decided_by = name.into();
        let result = stage(self);
        self.stats.stages.push((name.into(), start.elapsed()));
        result
    }

    pub fn verdict(&mut self) -> Stage<Verdict> {
        self.or_weaker_result(Check::all_vscales)
    }

    fn all_vscales(&mut self) -> Stage<Verdict> {
        let (least, most) = match self.pair.unit(Side::Src).function.attrs.get("vscale_range") {
            Some(AttributeArg::Ints(range)) => {
                (range[0].clamp(1, 1024) as u32, range.get(1).unwrap_or(&range[0]).wrapping_sub(1).saturating_add(1))
            }
            _ => (1, u64::MAX),
        };
        let vscales =
            VSCALES.map(|factor| factor * least).into_iter().filter(|&vscale| u64::from(vscale) <= most).collect_vec();
        let mut bounds = Vec::new();
        for &vscale in &vscales {
            let held = self.all_trips(Setup { vscale, ..self.setup() })?;
            bounds.extend(held.bounds);
            if !held.uses_vscale {
                break;
            }
            if most > u64::from(least * VSCALES[VSCALES.len() - 1]) {
                bounds.push(format!("vscale in {{{}}}", vscales.iter().join(", ")));
            }
        }
        let bounds = bounds.into_iter().unique().collect_vec();
        Ok(if bounds.is_empty() { Verdict::Proved } else { Verdict::Bounded(bounds) })
    }

    /// Checks one depth of unrolling, for all inputs.
    pub fn refines(&mut self, setup: &Setup) -> Stage<Held> {
        let t = self.terms();
        let mut solver = self.solver(&t);
        let result = self.refines_with(&t, &mut solver, setup);
        self.stats.stages.extend(solver.stats().into_iter().map(|(name, time)| (format!("solver: {name}"), time)));
        result
    }

    fn refines_with<'t>(&mut self, t: &'t Terms, solver: &mut Solver<'t>, setup: &Setup) -> Stage<Held>
    where
        'a: 't,
    {
        let encoding = self.timed("defined inputs", |this| {
            let branched_on = this.branches_made_selects(t, setup);
            let aligned = this.config.shortcuts && align::is_worthwhile(this.pair.unit(Side::Src).function);
            this.settle(t, solver, Setup { branched_on, aligned, ..setup.clone() })
        })?;
        let setup = encoding.w.setup.clone();
        let reads = |side| {
            self.pair.unit(side).function.insts().any(|inst| inst.op.access().is_some() || inst.op.call().is_some())
        };
        let undef_input = self.config.undef_input
            && self.pair.unit(Side::Src).function.params.iter().any(|param| !param.attrs.has("noundef"));
        let undef_answers = !self.pair.is_machine_code() && (reads(Side::Src) || reads(Side::Tgt));
        if (undef_input || undef_answers) && setup.argument_bits.is_none() {
            let with_undef =
                Setup { undef_input, undef_answers, holds_without_undef: true, free_choices: false, ..setup };
            let result = self.timed("undef inputs", |this| this.settle(t, solver, with_undef));
            result.map_err(|verdict| match verdict {
                Verdict::Unknown(why) => Verdict::Unknown(format!(
                    "{why}; there is no counterexample without undef in the inputs or in memory"
                )),
                other => other,
            })?;
        }
        let decided_by = self.stats.decided_by.clone();
        let held = self.timed("bounds", |this| this.extent(solver, &encoding));
        self.stats.decided_by = decided_by;
        Ok(held)
    }

    /// The conditions that the source only ever branches on, if the target seems to have turned branches into selects.
    fn branches_made_selects(&self, t: &Terms, setup: &Setup) -> FxHashSet<Term> {
        if !makes_selects(self.pair) {
            return FxHashSet::default();
        }
        only_branched_on(t, &World::new(t, self.pair, setup.clone()).execute(Side::Src).unwrap_or_default())
    }

    /// Shows that an encoding has no difference, or ends the check. Gives the encoding that was shown to hold.
    fn settle<'t>(&mut self, t: &'t Terms, solver: &mut Solver<'t>, mut setup: Setup) -> Stage<Encoding<'t>>
    where
        'a: 't,
    {
        let (mut rematched, mut untrusted) = (0, None);
        loop {
            let mut encoding = match setup.aligned {
                true => align::encode(t, self.pair, solver, setup.clone())?,
                false => Encoding::new(t, self.pair, setup.clone())?,
            };
            let mut model = match (self.search(&mut encoding, solver, Runs::All)?, &untrusted) {
                (Some(model), _) => model,
                (None, None) => return Ok(encoding),
                (None, Some(name)) => {
                    return Err(Verdict::Unknown(format!(
                        "the rewrite relies on a body, such as that of `@{name}`, which a linker may replace"
                    )));
                }
            };
            if setup.aligned || !setup.branched_on.is_empty() {
                setup = Setup { aligned: false, branched_on: FxHashSet::default(), ..setup };
                continue;
            }
            // What an unknown function could do, these may not.
            let (trusted, all) = (bodies::trusted(self.pair), bodies::reachable(self.pair));
            if !trusted.is_subset(&setup.inline) {
                setup.inline.extend(trusted);
                continue;
            }
            if !all.is_subset(&setup.inline) {
                untrusted = all.difference(&trusted).min().cloned();
                setup.inline = all;
                continue;
            }
            if setup.undef_answers || setup.threads && encoding.w.has_atomics {
                if encoding.w.source_chooses && !setup.free_choices {
                    setup.free_choices = true;
                    continue;
                }
                return Err(self.beyond_replay(t, solver, &mut encoding, &model));
            }
            let mut runs = Runs::All;
            let why = loop {
                let sequential = Setup { threads: false, ..setup.clone() };
                let pins = encoding.w.pins_from(&model);
                let simpler = explain::simpler(&encoding, &model).map(|simpler| encoding.w.pins_from(&simpler));
                let replay = |this: &mut Self, pins| this.timed("replay", |this| this.confirm(&sequential, pins));
                let result = simpler.and_then(|pins| replay(self, pins).ok()).map_or_else(|| replay(self, pins), Ok);
                match result {
                    Ok(counterexample) => return Err(Verdict::Refuted(Box::new(counterexample))),
                    Err(Unconfirmed::Stopped(why)) => return Err(Verdict::Unknown(why)),
                    Err(Unconfirmed::Matching(slots)) if rematched < 4 => {
                        (setup.slots, rematched) = (slots, rematched + 1);
                        break None;
                    }
                    Err(_) if encoding.w.source_chooses && !setup.free_choices => {
                        setup.free_choices = true;
                        break None;
                    }
                    Err(Unconfirmed::Inexact(why)) if runs == Runs::All => {
                        runs = Runs::Exact;
                        match self.search(&mut encoding, solver, runs)? {
                            Some(exact) => model = exact,
                            None => break Some(format!("the result depends on {why}")),
                        }
                    }
                    Err(Unconfirmed::Inexact(_)) if setup.threads => {
                        return Err(self.beyond_replay(t, solver, &mut encoding, &model));
                    }
                    Err(Unconfirmed::Inexact(why)) => {
                        break Some(format!("a difference could not be confirmed: {why}"));
                    }
                    Err(_) => {
                        break Some("a difference was found, but the source's choices, such as where it puts its locals, may hide it".into());
                    }
                }
            };
            if let Some(why) = why {
                return Err(Verdict::Unknown(why));
            }
        }
    }

    /// The verdict for a difference that may need undef in memory, or other threads. Looks for one that needs neither.
    fn beyond_replay<'t>(
        &mut self,
        t: &'t Terms,
        solver: &mut Solver<'t>,
        encoding: &mut Encoding<'t>,
        model: &Model,
    ) -> Verdict
    where
        'a: 't,
    {
        let setup = encoding.w.setup.clone();
        let plainer = match setup.undef_answers {
            true => Setup { undef_answers: false, free_choices: false, ..setup.clone() },
            false => Setup { threads: false, free_choices: false, ..setup.clone() },
        };
        let found =
            if plainer.undef_input || !setup.undef_answers { self.settle(t, solver, plainer).err() } else { None };
        match found {
            Some(refuted @ Verdict::Refuted(_)) => refuted,
            _ if !setup.undef_answers => match (threads::beside_others(self, model), found) {
                // One thread alone leaves a doubt already.
                (Verdict::Unknown(_), Some(alone @ Verdict::Unknown(_))) => alone,
                (verdict, _) => verdict,
            },
            Some(other) => other,
            None => Verdict::Unknown("the two differ if memory or a call gives undef".into()),
        }
    }

    fn search<'t>(&mut self, encoding: &mut Encoding<'t>, solver: &mut Solver<'t>, runs: Runs) -> Stage<Option<Model>> {
        match (Search { encoding, solver, deadline: self.deadline, runs }).decide() {
            Decision::Holds => Ok(None),
            Decision::Fails(model) => Ok(Some(model)),
            Decision::Unknown(why) => Err(Verdict::Unknown(why)),
        }
    }

    /// How much an encoding that holds covers.
    pub fn extent<'t>(&mut self, solver: &mut Solver<'t>, encoding: &Encoding<'t>) -> Held {
        let mut assumptions = encoding.assumptions();
        let cuts = encoding.src.cuts.iter().chain(&encoding.tgt.cuts).collect_vec();
        // Neither question is worth much more time than the proof took.
        let soon = |this: &Self| {
            let taken = this.started.elapsed();
            let spare =
                if cuts.is_empty() { taken / 4 + Duration::from_millis(1) } else { taken + Duration::from_millis(200) };
            this.deadline.min(Instant::now() + spare)
        };
        let goals = cuts.iter().map(|cut| cut.holds).collect_vec();
        let mut bounds = Vec::new();
        if !cuts.is_empty() && !matches!(solver.check(&assumptions, &goals, soon(self)), Answer::Unsat) {
            let unroll = encoding.w.setup.unroll;
            let describe = |kind: &str| match kind {
                "loop" => format!("{unroll} trips of each loop"),
                "recursion" => format!("{unroll} recursive calls"),
                other => other.to_owned(),
            };
            bounds = cuts.iter().map(|cut| describe(&cut.reason)).unique().collect();
        }
        assumptions.extend(encoding.within_bounds());
        let meaningful = match bounds.is_empty() {
            true => {
                encoding.src.undefined.is_empty()
                    || !assumptions.contains(&Term::FALSE)
                        && !matches!(solver.check(&assumptions, &[Term::TRUE], soon(self)), Answer::Unsat)
            }
            false => matches!(solver.check(&assumptions, &[Term::TRUE], self.deadline), Answer::Sat(_)),
        };
        if !meaningful && bounds.is_empty() && encoding.w.setup.argument_bits.is_none() {
            self.warn_always_undefined();
        }
        Held { bounds, meaningful, uses_vscale: encoding.w.uses_vscale }
    }

    pub fn warn_always_undefined(&mut self) {
        let place = Some(Place::new(Side::Src.into(), self.pair.unit(Side::Src).function.span));
        let warning = Note { message: "the source is undefined for every input, so anything refines it".into(), place };
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn describe_doubt(&self, doubt: &Doubt) -> String {
        let source = &self.pair.unit(doubt.side).module.source;
        let line = source.text.get(..doubt.at.span.start as usize).map_or(0, |before| before.matches('\n').count() + 1);
        format!("{} (line {line} of the {})", doubt.what, if doubt.side == Side::Src { "source" } else { "target" })
    }
}

/// Whether the target seems to have turned branches into selects.
pub(crate) fn makes_selects(pair: &Pair) -> bool {
    let count =
        |side, wanted: fn(&Op) -> bool| pair.unit(side).function.insts().filter(|inst| wanted(&inst.op)).count();
    let select: fn(&Op) -> bool = |op| matches!(op, Op::Select { .. });
    let branch: fn(&Op) -> bool = |op| matches!(op, Op::CondBr { .. });
    count(Side::Tgt, select) > count(Side::Src, select) && count(Side::Tgt, branch) < count(Side::Src, branch)
}

pub(crate) fn only_branched_on(t: &Terms, src: &tv_semantics::Behaviour) -> FxHashSet<Term> {
    let both_ways = |&condition: &Term| [condition, t.not(condition)];
    let selects: FxHashSet<Term> = src.selects.iter().flat_map(both_ways).collect();
    src.branches.iter().flat_map(both_ways).filter(|one| !selects.contains(one)).collect()
}
