//! Decides whether one module refines another, as its context sees them. The context runs the constructors, and then
//! calls the exported functions and those whose addresses escape, in any order and from within their calls.
//!
//! The proof is by assume and guarantee: each function is compared with its counterpart, and takes every other function
//! to be the same on both sides. Each folder uses only those above it:
//!
//! | Folder | Job |
//! |---|---|
//! | `facts` | What is true of one module: uses, effects, ranges |
//! | `rewrite` | Expands calls |
//! | `plan` | Rewrites both modules until their functions and variables correspond |
//! | `view` | Makes one function into a pair that `tv-engine` can prove |
//! | `calls` | Looks for a sequence of calls that tells the given modules apart |
//!
//! All but the last is in the trusted base. Call it on a thread with a large stack.

mod calls;
mod facts;
mod plan;
mod rewrite;
mod view;

use std::sync::{Mutex, Once};
use std::time::Instant;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tv_engine::{Calls, Config, Counterexample, ModuleChange, Outcome, ReasonCode, Stats, Verdict};
use tv_parser::ir::{Module, Name};

use crate::facts::summaries::Summaries;
use crate::plan::{Plan, SRC, TGT};
use crate::view::{Detail, View};

pub use crate::calls::{is_of_the_library, written_by_unknown};
pub use crate::facts::indexed::Threads;
pub use crate::view::Use;

/// How much of a module there is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extent {
    /// The same as `Callees`, for a change that draws only on who can reach the internal variables.
    Variables,
    /// Some functions with all that they lead to, and with a stand-in for each other [`Use`] of an internal variable.
    Callees,
    Whole,
}

/// How hard a proof is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effort {
    /// Only by following the change.
    Local,
    Full,
}

/// A source and a target.
pub struct Modules {
    given: [Module; 2],
    plan: Plan,
    is_prepared: Once,
    /// The functions that have been proved, with or without their changed helpers expanded, under some settings.
    proved: Mutex<FxHashMap<(Name, bool, String), Outcome>>,
}

impl Modules {
    pub fn new(src: &Module, tgt: &Module, extent: Extent, threads: Threads) -> Modules {
        Modules {
            given: [src.clone(), tgt.clone()],
            plan: Plan::new([src, tgt], extent, threads),
            is_prepared: Once::new(),
            proved: Mutex::default(),
        }
    }

    /// Works out what several functions may need, and would else be left to the first of them.
    pub fn prepare(&self) {
        self.is_prepared.call_once(|| {
            let (source, usages) = (&self.plan.sides[SRC], &self.plan.usages[SRC]);
            if self.plan.is_whole && source.definitions().any(|function| Summaries::concern(source, usages, function)) {
                self.plan.summaries();
            }
        });
    }

    /// The changes that belong to no function, and that nothing justifies.
    pub fn other_changes(&self) -> Vec<ModuleChange> {
        tv_engine::module_changes(&self.plan.sides[SRC].module, &self.plan.sides[TGT].module)
    }

    /// Whether a function needs a proof even if its text is the same on both sides.
    pub fn needs_proof(&self, function: &str) -> bool {
        !self.plan.is_unchanged(function)
            || self.plan.names_changed_symbol(function)
            || self.plan.has_clashing_call(function)
    }

    /// Whether a proof about one of the given functions, taken alone, is one about the modules too.
    pub fn admits_separate_proofs(&self) -> bool {
        !self.plan.is_reshaped
    }

    /// Whether the two modules differ only within the bodies of their functions, and others can call this one.
    pub fn is_ordinary(&self, function: &str) -> bool {
        !self.plan.is_changed && !self.plan.is_helper(SRC, function)
    }

    /// Whether [`Modules::prove`] knows anything of a function that its two texts do not say.
    pub fn knows_more_of(&self, function: &str) -> bool {
        self.plan.extent != Extent::Variables
            && (!self.is_ordinary(function)
                || View::of(&self.plan, &function.into(), &FxHashSet::default(), Detail::Summaries)
                    .is_some_and(|view| view.is_enriched))
    }

    /// Whether a local proof may gain from knowing who can reach the internal variables.
    pub fn names_internal_variable(&self, function: &str) -> bool {
        let source = &self.plan.sides[SRC];
        source
            .definition(function)
            .is_some_and(|function| !view::apart::internal_variables(source, function).is_empty())
    }

    /// Whether more would be known of some variable if no load could race with a store.
    pub fn suffers_from_races(&self) -> bool {
        self.plan.is_whole && self.plan.summaries().has_racy_variable()
    }

    /// Does one function's part of the proof. The verdict is never `refuted`: a difference that is found here may need a
    /// state that the module cannot be in.
    pub fn prove(&self, function: &str, effort: Effort, config: &Config) -> Outcome {
        let name = Name::from(function);
        if self.plan.never_runs(&name) {
            return decided(Verdict::Proved, None, config);
        }
        if !self.plan.has_no_counterpart(&name) {
            return self.pair(&name, &FxHashSet::default(), effort, config);
        }
        // Each caller has it expanded.
        self.in_callers(&name, |caller| self.plan.has_no_counterpart(caller), &FxHashSet::default(), effort, config)
    }

    /// The same for a helper that is right only for what its callers do with it: every function from which helpers lead
    /// to it is proved with all changed helpers expanded. `None` for any other function.
    pub fn prove_in_context(&self, function: &str, config: &Config) -> Option<Outcome> {
        let plan = &self.plan;
        let is_helper = |name: &Name| (0..2).all(|side| plan.is_helper(side, name) || !plan.sides[side].has(name));
        let names = plan.sides.iter().flat_map(|side| side.definitions()).map(|function| &function.name);
        let mut pending = names.filter(|name| is_helper(name) && self.needs_proof(name)).cloned().collect_vec();
        let mut hidden = FxHashSet::default();
        while let Some(name) = pending.pop() {
            if hidden.insert(name.clone()) {
                pending.extend(self.callers(&name).into_iter().filter(is_helper));
            }
        }
        hidden
            .contains(function)
            .then(|| self.in_callers(&function.into(), |caller| hidden.contains(caller), &hidden, Effort::Full, config))
    }

    /// Looks for calls that tell the modules apart, in which this function runs. Any will do for another name.
    pub fn refute(&self, function: &str, config: &Config) -> Option<Outcome> {
        let has_parts =
            |side: &facts::indexed::Indexed| side.names().any(|name| tv_engine::is_internal(side.keywords(name)));
        let is_worthwhile = self.plan.is_changed
            || self.plan.sides.iter().any(has_parts)
            || self.plan.sides[SRC].definition(function).is_none();
        let example =
            (self.plan.is_whole && is_worthwhile).then(|| calls::search(self.given.each_ref(), function, config))??;
        let mut outcome = decided(Verdict::Refuted(Box::new(example)), None, config);
        outcome.stats.decided_by = "calls".into();
        Some(outcome)
    }

    /// Makes some calls of both modules again.
    pub fn replay(&self, calls: &Calls) -> Result<Counterexample, String> {
        calls::replay(self.given.each_ref(), calls)
    }

    fn callers(&self, name: &Name) -> Vec<Name> {
        self.plan.usages.iter().flat_map(|usages| &usages.get(name).users).sorted().dedup().cloned().collect()
    }

    /// The worst verdict on the nearest callers of a helper that are not expanded themselves.
    fn in_callers(
        &self,
        helper: &Name,
        is_expanded: impl Fn(&Name) -> bool,
        hidden: &FxHashSet<Name>,
        effort: Effort,
        config: &Config,
    ) -> Outcome {
        let (mut seen, mut pending) = (FxHashSet::from_iter([helper.clone()]), vec![helper.clone()]);
        let mut worst = decided(Verdict::Proved, None, config);
        while let Some(name) = pending.pop() {
            let is_known = |side: usize| {
                let indexed = &self.plan.sides[side];
                let is_unused = self.plan.is_whole
                    && self.plan.usages[side].get(&name).users.is_empty()
                    && !self.plan.usages[side].pinned.contains(&name);
                !indexed.has(&name)
                    || self.plan.is_helper(side, &name)
                    || is_unused && name != *helper && tv_engine::is_internal(indexed.keywords(&name))
            };
            if !is_known(SRC) || !is_known(TGT) {
                return unknown(
                    format!("`@{name}` is not called in the same way on both sides, and not all its callers are known"),
                    config,
                );
            }
            for caller in self.callers(&name).into_iter().filter(|caller| seen.insert(caller.clone())).collect_vec() {
                if is_expanded(&caller) {
                    pending.push(caller);
                    continue;
                }
                let mut rest = config.clone();
                rest.timeout = config.timeout.saturating_sub(worst.stats.total);
                let mut outcome = self.pair(&caller, hidden, effort, &rest);
                outcome.stats.total += worst.stats.total;
                outcome.warnings.clear();
                match outcome.verdict {
                    Verdict::Proved => worst.stats = outcome.stats,
                    Verdict::Bounded(_) => worst = outcome,
                    _ => return outcome,
                }
            }
        }
        worst
    }

    fn pair(&self, name: &Name, hidden: &FxHashSet<Name>, effort: Effort, config: &Config) -> Outcome {
        let (start, mut settings) = (Instant::now(), config.clone());
        settings.timeout = Default::default();
        let key = (name.clone(), hidden.is_empty(), format!("{settings:?}"));
        if let Some(known) = self.proved.lock().ok().and_then(|proved| proved.get(&key).cloned()) {
            return known;
        }
        let view = View::of(&self.plan, name, hidden, Detail::Summaries);
        let Some([src, tgt]) = view.as_ref().and_then(View::units) else {
            return unknown(format!("a call in `@{name}` cannot be expanded"), config);
        };
        let left = [src, tgt].into_iter().flat_map(|unit| &unit.module.functions).map(|function| &function.name);
        let has_changed = |callee: &&Name| {
            self.plan.sides.iter().all(|side| side.has(callee)) && self.plan.has_no_counterpart(callee)
        };
        if let Some(callee) = left.into_iter().find(has_changed) {
            return unknown(format!("`@{callee}` has another signature or definition, and is not expanded"), config);
        }
        let outcome = match effort {
            Effort::Local => tv_engine::check_locally(src, tgt, config).or_else(|| {
                let details = [
                    (Detail::Variables, self.names_internal_variable(name)),
                    (Detail::Instructions, self.plan.is_whole),
                ];
                details.into_iter().filter(|(_, may_help)| *may_help).find_map(|(detail, _)| {
                    let view = View::of(&self.plan, name, hidden, detail)?;
                    let ([src, tgt], mut rest) = (view.units()?, config.clone());
                    rest.timeout = config.timeout.saturating_sub(start.elapsed());
                    tv_engine::check_locally(src, tgt, &rest)
                })
            }),
            Effort::Full => Some(tv_engine::check(src, tgt, config)),
        };
        match outcome {
            None => unknown("no local proof was found".into(), config),
            Some(Outcome { verdict: Verdict::Refuted(example), stats, .. }) => {
                let reason = format!(
                    "{}, but perhaps only in a state or for a call that the module never produces",
                    example.cause
                );
                Outcome { stats, ..unknown(reason, config) }
            }
            Some(outcome) => {
                if let (Verdict::Proved, Ok(mut proved)) = (&outcome.verdict, self.proved.lock()) {
                    proved.insert(key, outcome.clone());
                }
                outcome
            }
        }
    }

    /// The two sides as [`Modules::prove`] compares them.
    #[doc(hidden)]
    pub fn view(&self, function: &str) -> Option<[Module; 2]> {
        View::of(&self.plan, &function.into(), &FxHashSet::default(), Detail::Summaries).map(|view| view.modules)
    }
}

fn decided(verdict: Verdict, reason_code: Option<ReasonCode>, config: &Config) -> Outcome {
    let mut stats = Stats::default();
    stats.decided_by = "modules".into();
    Outcome {
        verdict,
        reason_code,
        assumes: config.assume,
        proved_assuming: tv_engine::Assumptions::NONE,
        warnings: Vec::new(),
        stats,
    }
}

fn unknown(reason: String, config: &Config) -> Outcome {
    decided(Verdict::Unknown(reason), Some(ReasonCode::InternalFunction), config)
}
