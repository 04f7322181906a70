//! What every stage of one check shares: the pair, the settings, the limits, and the notes made on the way.
//!
//! A check has two limits. The *deadline* is the user's timeout: once it has passed, every stage gives up. The *plan* is
//! an amount of counted work (see [`tv_term::work`]) that the stages share out, so that one that cannot succeed does not
//! starve the others. The plan depends neither on the timeout nor on the machine. So the same pair goes through the
//! same stages every time, and the clock decides only how far it gets.

use std::time::{Duration, Instant};

use tv_parser::ir::BlockId;
use tv_semantics::{Assumption, Setup};
use tv_solver::{Options, Solver, Stopwatch};
use tv_term::work::Exhausted;
use tv_term::{Model, Terms, work};

use crate::compare::bodies;
use crate::compare::encoding::Encoding;
use crate::compare::obligations::Doubt;
use crate::config::Config;
use crate::outcome::{Note, Place, Reason, Side, Stats};
use crate::pair::Pair;
use crate::search::{Decision, Runs, Search};

/// Instructions to spend on trips that are not in doubt, for each trip of the unrolling bound.
const FUEL_PER_TRIP: u64 = 1_000;
/// The first plan.
const PLAN: u64 = work::millis(8_000);

pub(crate) struct Check<'a> {
    pub pair: &'a Pair<'a>,
    pub config: &'a Config,
    pub deadline: Instant,
    /// The work that the stages share out.
    pub plan: u64,
    /// The thread's count of work when the plan began.
    planned_at: u64,
    pub warnings: Vec<Note>,
    pub stats: Stats,
    /// The check is a step in another's proof, so a counterexample would be of no use.
    pub is_lemma: bool,
    /// See [`Setup::allocator_effects`].
    pub allocator_effects: bool,
    /// The blocks of the source and of the target at which the local proof failed.
    pub suspects: Option<[BlockId; 2]>,
    pub hunt: Hunt,
}

/// How far the directed search has come.
#[derive(Default)]
pub(crate) enum Hunt {
    #[default]
    NotBegun,
    /// With the findings that replay did not confirm.
    Paused(Box<tv_finder::Finder>, Vec<tv_finder::Finding>),
    GivenUp,
}

impl<'a> Check<'a> {
    pub fn new(pair: &'a Pair<'a>, config: &'a Config) -> Check<'a> {
        let now = Instant::now();
        Check {
            pair,
            config,
            deadline: now.checked_add(config.timeout).unwrap_or(now + Duration::from_secs(1 << 30)),
            plan: PLAN,
            planned_at: work::done(),
            warnings: Vec::new(),
            stats: Stats::default(),
            is_lemma: false,
            allocator_effects: false,
            suspects: None,
            hunt: Hunt::NotBegun,
        }
    }

    /// A check of another pair, or with other settings, within this one's limits.
    pub fn nested<'b>(&self, pair: &'b Pair<'b>, config: &'b Config) -> Check<'b> {
        Check {
            deadline: self.deadline,
            plan: self.work_left(),
            is_lemma: self.is_lemma,
            allocator_effects: self.allocator_effects,
            ..Check::new(pair, config)
        }
    }

    /// Starts a plan of this size.
    pub fn replan(&mut self, plan: u64) {
        (self.plan, self.planned_at) = (plan, work::done());
    }

    pub fn work_done(&self) -> u64 {
        work::done() - self.planned_at
    }

    /// What is left of the current stage's share, or else of the plan.
    pub fn work_left(&self) -> u64 {
        work::left().unwrap_or(self.plan.saturating_sub(self.work_done()))
    }

    /// Runs a stage that gives up after this much work.
    pub fn within<T>(&mut self, ticks: u64, stage: impl FnOnce(&mut Self) -> T) -> T {
        work::within(ticks, || stage(self))
    }

    /// The limit that the current stage has reached, if any.
    pub fn exhausted(&self) -> Option<Exhausted> {
        work::check(self.deadline).err()
    }

    pub fn terms(&self) -> Terms {
        if self.config.shortcuts { Terms::new() } else { Terms::unsimplified() }
    }

    pub fn solver<'t>(&self, t: &'t Terms) -> Solver<'t> {
        let name = &self.pair.unit(Side::Src).function.name;
        let stem = format!("{}-{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"), self.stats.stages.len());
        let emit_smt = self.config.emit_smt.clone().map(|folder| (folder, stem));
        Solver::new(
            t,
            Options {
                shortcuts: self.config.shortcuts,
                confirm: self.config.confirm,
                emit_smt,
                max_memory: self.config.max_memory,
            },
        )
    }

    pub fn setup(&self) -> Setup {
        let unroll = self.config.unroll.max(1);
        Setup {
            assumed: if self.config.single_threaded {
                self.config.assume.with(Assumption::NoConcurrentFree)
            } else {
                self.config.assume
            },
            poison_input: self.config.poison_input,
            threads: !self.config.single_threaded,
            allocator_effects: self.allocator_effects,
            sync_fns: self.config.sync_fns.clone(),
            unroll,
            fuel: FUEL_PER_TRIP * u64::from(unroll),
            inline: bodies::differing(self.pair),
            ..Setup::new(self.deadline)
        }
    }

    /// Whether anything that comes from outside may be undef.
    pub fn allows_undef(&self) -> bool {
        !self.config.assume.has(Assumption::NoUndef)
    }

    /// The same setup, with undef wherever the settings allow it.
    pub fn with_undef(&self, setup: Setup) -> Setup {
        let allowed = self.allows_undef();
        Setup { undef_input: allowed && self.config.undef_input, undef_answers: allowed, ..setup }
    }

    /// A model in which the two sides of an encoding differ, if there is one among these runs.
    pub fn difference<'t>(
        &self,
        encoding: &mut Encoding<'t>,
        solver: &mut Solver<'t>,
        runs: Runs,
    ) -> Result<Option<Model>, Reason> {
        match (Search { encoding, solver, deadline: self.deadline, runs }).decide() {
            Decision::Holds => Ok(None),
            Decision::Fails(model) => Ok(Some(model)),
            Decision::Unknown(why) => Err(why.into()),
        }
    }

    /// Runs all the stages, and notes their time and work, with the solver's part of the time.
    pub fn measured<T>(&mut self, stages: impl FnOnce(&mut Self) -> T) -> T {
        let (start, work_before, solver) = (Instant::now(), work::done(), Stopwatch::start());
        let result = stages(self);
        (self.stats.total, self.stats.work) = (start.elapsed(), work::done() - work_before);
        self.stats.stages.extend(solver.stages().map(|(name, time)| (format!("solver: {name}"), time)));
        result
    }

    /// Runs a stage and notes its time.
    pub fn timed<T>(&mut self, name: &str, stage: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        self.stats.decided_by = name.into();
        let result = stage(self);
        self.stats.stages.push((name.into(), start.elapsed()));
        result
    }

    /// Runs stages that do not count as having decided the pair.
    pub fn aside<T>(&mut self, stages: impl FnOnce(&mut Self) -> T) -> T {
        let decided_by = self.stats.decided_by.clone();
        let result = stages(self);
        self.stats.decided_by = decided_by;
        result
    }

    pub fn warn_always_undefined(&mut self) {
        let place = Some(Place::new(Side::Src, self.pair.unit(Side::Src).function.span));
        let warning = Note { message: "the source is undefined for every input, so anything refines it".into(), place };
        self.stats.always_undefined = true;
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
