//! The check of a function, or of a change that belongs to none, as a part of its module.

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use tv_engine::{Assumption, Assumptions, Config, ModuleChange, Note, Outcome, ReasonCode, Verdict};
use tv_modules::{Effort, Extent, Modules};

use crate::catalogue::Catalogue;
use crate::pair::Pair;
use crate::report::FunctionReport;
use crate::watchdog::{Stopped, guarded};

/// The time that the modules are given to be analysed where no check has begun.
const TIME_TO_PLAN: Duration = Duration::from_secs(60);

/// So much of the analysis of whole modules is charged to no function. All of them share it, and a worker that replaces
/// another must repeat it. It is less than the time that a worker has to start.
const SHARED_TIME: Duration = Duration::from_secs(8);

/// Asks a question of two modules that are compared as such, under the watchdog.
pub(crate) fn ask<T: Send + 'static>(
    sides: [&Arc<Catalogue>; 2],
    config: &Config,
    question: impl FnOnce(&Modules, &Config) -> T + Send + 'static,
) -> Result<T, Stopped> {
    let ([src, tgt], settings) = (sides.map(Arc::clone), config.clone());
    guarded(config, move || question(&src.compared_with(&tgt, &settings), &settings))
}

/// The changes between two modules that belong to no function, and those of `functions` that need a proof.
pub(crate) fn survey(sides: [&Arc<Catalogue>; 2], functions: Vec<String>) -> (Vec<ModuleChange>, Vec<String>) {
    let (mut config, asked) = (Config::default(), functions.clone());
    config.timeout = TIME_TO_PLAN;
    let question = move |modules: &Modules, _: &Config| {
        (modules.other_changes(), asked.into_iter().filter(|name| modules.needs_proof(name)).collect())
    };
    ask(sides, &config, question)
        .unwrap_or_else(|_| (tv_engine::module_changes(&sides[0].module, &sides[1].module), functions))
}

/// The stages of one check, which share its time.
struct Stages<'a> {
    pair: &'a Pair,
    config: &'a Config,
    start: Instant,
}

impl Stages<'_> {
    fn rest(&self) -> Config {
        let mut rest = self.config.clone();
        rest.timeout = self.config.timeout.saturating_sub(self.start.elapsed());
        rest
    }

    fn has_time(&self) -> bool {
        self.start.elapsed() < self.config.timeout
    }

    fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Modules, &str, &Config) -> T + Send + 'static,
    ) -> Result<T, Stopped> {
        let name = self.pair.src.name().to_owned();
        let sides = [&self.pair.src.catalogue, &self.pair.tgt.catalogue];
        ask(sides, &self.rest(), move |modules, config| question(modules, &name, config))
    }

    fn report(
        &self,
        stage: impl FnOnce(&Modules, &str, &Config) -> Option<Outcome> + Send + 'static,
    ) -> Option<FunctionReport> {
        match self.ask(stage) {
            Ok(outcome) => Some(FunctionReport::of(self.pair.clone(), outcome?)),
            Err(why) => Some(FunctionReport::gave_up(self.pair.clone(), why, self.start.elapsed())),
        }
    }

    fn prove(&self, effort: Effort) -> Option<FunctionReport> {
        self.report(move |modules, name, config| Some(modules.prove(name, effort, config)))
    }

    fn refute(&self) -> Option<FunctionReport> {
        self.has_time()
            .then(|| self.report(Modules::refute))
            .flatten()
            .filter(|report| report.counterexample().is_some())
    }

    /// The cheap stages come first. The check of the two functions *alone* can always refute, but can prove only where
    /// nothing has been reshaped; the *planned* one can only prove.
    fn function(&self) -> FunctionReport {
        let about = |modules: &Modules, name: &str, _: &Config| {
            let knows_more = modules.knows_more_of(name);
            let may_gain = knows_more || modules.names_internal_variable(name);
            (modules.is_ordinary(name), knows_more, may_gain, modules.admits_separate_proofs())
        };
        let (is_ordinary, knows_more, may_gain, admits_proof) = match self.ask(about) {
            Ok(answers) => answers,
            Err(why) => return FunctionReport::gave_up(self.pair.clone(), why, self.start.elapsed()),
        };
        let holds = |report: &FunctionReport| matches!(report.verdict, Verdict::Proved | Verdict::Bounded(_));
        let is_final = |report: &FunctionReport| report.counterexample().is_some() || admits_proof && holds(report);
        if let Some(report) = may_gain.then(|| self.prove(Effort::Local)).flatten().filter(holds) {
            return report;
        }
        let is_alone_first = is_ordinary && (!knows_more || self.pair.extent() == Some(Extent::Whole));
        let mut alone = is_alone_first.then(|| self.pair.check_alone(&self.rest()));
        if let Some(report) = alone.take_if(|report| is_final(report) && !matches!(report.verdict, Verdict::Bounded(_)))
        {
            return report;
        }
        if let Some(report) = self.refute() {
            return report;
        }
        let mut planned =
            (knows_more && (self.has_time() || alone.is_none())).then(|| self.prove(Effort::Full)).flatten();
        if let Some(report) = planned.take_if(|report| matches!(report.verdict, Verdict::Proved)) {
            return report;
        }
        if alone.is_none() && self.has_time() && !planned.as_ref().is_some_and(holds) {
            alone = Some(self.pair.check_alone(&self.rest()));
        }
        if let Some(report) = alone.take_if(|report| is_final(report)) {
            return report;
        }
        let in_context = self.has_time().then(|| self.report(Modules::prove_in_context)).flatten();
        let alone = alone.filter(|report| !holds(report));
        let best = match in_context.filter(holds) {
            Some(report) => Some(report),
            None if is_ordinary && !planned.as_ref().is_some_and(holds) => alone.or(planned),
            None => planned.or(alone),
        };
        best.unwrap_or_else(|| FunctionReport::unknown(self.pair.clone(), ReasonCode::Timeout, "timeout".into()))
    }

    /// Adds to an `unknown` that only a race stands in the way of a proof, if that is so.
    fn blame_races(&self, report: &mut FunctionReport) {
        let Verdict::Unknown(reason) = &mut report.verdict else { return };
        let orderly = Assumptions::NONE.with(Assumption::NoRacingWrites);
        let is_open = report.proved_assuming == Assumptions::NONE && self.has_time();
        if !is_open || !self.ask(|modules, _, _| modules.suffers_from_races()).unwrap_or(false) {
            return;
        }
        let mut config = self.config.clone();
        config.assume = config.assume.with(Assumption::NoRacingWrites);
        if (Stages { config: &config, ..*self })
            .prove(Effort::Local)
            .is_some_and(|it| matches!(it.verdict, Verdict::Proved))
        {
            *reason = "a load of an internal variable may race with a store; the pair is right with `--assume no-racing-writes`".into();
            report.proved_assuming = orderly;
        }
    }

    fn other_change(&self) -> FunctionReport {
        self.refute().unwrap_or_else(|| {
            let (changes, _) = survey([&self.pair.src.catalogue, &self.pair.tgt.catalogue], Vec::new());
            let mut own =
                changes.into_iter().filter(|change| *change.name == *self.pair.src.name()).map(|it| it.message);
            FunctionReport::new(self.pair.clone(), Verdict::Unsupported(Note { message: own.join("; "), place: None }))
        })
    }
}

/// Checks a pair that has an [`extent`](Pair::extent), and a body on both sides or on neither.
pub(crate) fn check(pair: &Pair, config: &Config) -> FunctionReport {
    let mut rest = config.clone();
    if pair.extent() == Some(Extent::Whole) {
        let start = Instant::now();
        rest.timeout = config.timeout.saturating_add(SHARED_TIME);
        if let Err(why) = ask([&pair.src.catalogue, &pair.tgt.catalogue], &rest, |modules, _| modules.prepare()) {
            return FunctionReport::gave_up(pair.clone(), why, start.elapsed());
        }
        rest.timeout = config.timeout.saturating_sub(start.elapsed().saturating_sub(SHARED_TIME));
    }
    let stages = Stages { pair, config: &rest, start: Instant::now() };
    let mut report = if pair.lacking().is_some() { stages.other_change() } else { stages.function() };
    stages.blame_races(&mut report);
    report.stats.total = report.stats.total.max(stages.start.elapsed());
    report
}
