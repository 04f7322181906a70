//! The work that one input asks for, as a stream: its units, and the steps of each.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::Args;
use super::cache::{Cache, UnitEntry};
use super::start::{self, Start};
use crate::catalogue::digest;
use crate::cli::flags::{CheckFlags, Flags};
use crate::cli::llvm::{self, Change, Coverage, Event, Filter, Tool};
use crate::cli::project::{Context, Input, Unit};
use crate::error::{Error, Result};
use crate::pair::Selection;

pub(super) enum Item {
    /// A unit begins, with about this many functions. `start` is how its `main` went.
    Begun {
        functions: usize,
        start: Option<Start>,
    },
    Step(Arc<Setting>, Change),
    /// A step by an interprocedural pass.
    Skipped(Change),
    /// A step from an earlier run, as `--json` gives it.
    Recalled(Value),
    /// A unit ends. If its steps are to be kept, it has a key and the digest of the output of `opt`.
    Ended {
        coverage: Coverage,
        kept_as: Option<(String, String)>,
    },
    /// The compiler would run no pass on it.
    Unoptimised,
    Warning(String),
    Failed(Error),
}

/// How a unit is optimised, and how its steps are checked.
pub(super) struct Setting {
    pub filter: Filter,
    pub check: CheckFlags,
}

pub(super) struct Planner<'a> {
    pub args: &'a Args,
    pub flags: &'a Flags,
    pub cache: &'a Cache,
    /// The one that the user chose, or else the newest.
    pub opt: &'a Tool,
    /// The flags for each `opt` that has been met.
    pub known: Mutex<HashMap<PathBuf, CheckFlags>>,
}

type Items<'a> = Box<dyn Iterator<Item = Item> + Send + 'a>;

impl Planner<'_> {
    pub fn items(&self, input: &Input) -> Items<'_> {
        let (frontends, has_passes) = (&self.args.frontends, self.args.passes.is_some());
        match input.units(&Context { frontends, opt: Some(self.opt), limit: self.opt.limit, has_passes }) {
            Ok(units) => {
                let name = input.name.clone();
                Box::new(units.into_iter().flat_map(move |unit| self.of_unit(&name, unit).unwrap_or_else(failed)))
            }
            Err(error) => failed(error),
        }
    }

    fn of_unit(&self, name: &str, unit: Unit) -> Result<Items<'_>> {
        let passes = self.args.passes.clone().or(unit.passes.clone());
        if passes.is_none() || unit.is_left_out {
            return Ok(Box::new([Item::Unoptimised].into_iter()));
        }
        let (opt, mismatch) = self.opt_for(&unit);
        let filter = Filter { opt, passes, args: self.args.opt.arguments(&unit.opt_args)? };
        let setting = Arc::new(Setting { check: self.check_flags(&filter.opt), filter });
        let mut selection = self.flags.select.selection();
        let choices = json!([name, selection.functions, self.args.interprocedural, self.args.no_run]);
        let key = self.cache.unit_key(&setting.filter, &setting.check, &choices, &unit.ir);
        // A page shows the text of every step, which an entry does not hold.
        let entry = self.flags.output.html.is_none().then(|| self.cache.unit(&key)).flatten();
        let entry = entry.filter(|entry| output_of(&setting.filter, &unit.ir).as_ref() == Some(&entry.output));

        let mut items = Vec::from_iter(mismatch.map(Item::Warning));
        let Some(UnitEntry { budget, output, coverage, start, steps }) = entry else {
            let start = (!self.args.no_run).then(|| start::run_main(&unit.ir, &setting.check)).flatten();
            items.push(Item::Begun { functions: functions_in(&unit.ir), start });
            return Ok(Box::new(items.into_iter().chain(self.watched(setting, unit.ir, &selection, key, None))));
        };
        // A refutation is shown in full each time, and may be reduced.
        let is_open = |step: &&Value| match step["verdict"].as_str().unwrap_or_default() {
            "skipped" => false,
            verdict => verdict == "refuted" || !self.cache.still_holds(verdict, budget, &setting.check),
        };
        let open: HashSet<String> =
            steps.iter().filter(is_open).filter_map(|step| Some(step["name"].as_str()?.into())).collect();
        items.push(Item::Begun { functions: open.len(), start });
        let is_closed = |step: &Value| step["name"].as_str().is_some_and(|name| !open.contains(name));
        items.extend(steps.into_iter().filter(is_closed).map(Item::Recalled));
        if open.is_empty() {
            items.push(Item::Ended { coverage, kept_as: None });
            return Ok(Box::new(items.into_iter()));
        }
        selection = Selection { functions: open.into_iter().collect(), is_exact: true, ..selection };
        Ok(Box::new(items.into_iter().chain(self.watched(setting, unit.ir, &selection, key, Some((coverage, output))))))
    }

    /// The steps of the selected functions. `known` is what an earlier run found of the whole unit.
    fn watched(
        &self,
        setting: Arc<Setting>,
        ir: Vec<u8>,
        selection: &Selection,
        key: String,
        mut known: Option<(Coverage, String)>,
    ) -> Items<'_> {
        let mut events = llvm::watch(&setting.filter, ir.clone(), selection);
        let (mut coverage, mut has_failed) = (Some(Coverage::new(self.args.interprocedural)), false);
        let items = std::iter::from_fn(move || {
            Some(match events.next() {
                Some(Ok(Event::Change(change))) if coverage.as_ref()?.skips(&change) => {
                    coverage.as_mut()?.admit(Event::Change(change.clone()));
                    Some(Item::Skipped(change))
                }
                Some(Ok(event)) => coverage.as_mut()?.admit(event).map(|change| Item::Step(setting.clone(), change)),
                Some(Err(error)) => {
                    has_failed = true;
                    Some(Item::Failed(error))
                }
                None => {
                    let coverage = coverage.take()?;
                    let fresh =
                        || (self.cache.is_on() && !has_failed).then(|| output_of(&setting.filter, &ir)).flatten();
                    let (coverage, output) =
                        known.take().map_or_else(|| (coverage, fresh()), |(all, output)| (all, Some(output)));
                    Some(Item::Ended { coverage, kept_as: output.map(|output| (key.clone(), output)) })
                }
            })
        });
        Box::new(items.flatten())
    }

    /// The `opt` of the unit's compiler, unless the user has chosen one; and a warning if there is none of its release.
    fn opt_for(&self, unit: &Unit) -> (Tool, Option<String>) {
        let (Some(release), None) = (unit.llvm, &self.args.opt.opt) else { return (self.opt.clone(), None) };
        let real = |tool: &Tool| tool.path.canonicalize().ok();
        let candidates = unit.opt.iter().cloned().chain([format!("opt-{release}").into()]);
        match candidates.filter_map(|path| Tool::find("opt", Some(&path)).ok()).next() {
            Some(own) if real(&own) != real(self.opt) => (Tool { limit: self.opt.limit, ..own }, None),
            Some(_) => (self.opt.clone(), None),
            None => {
                let warning = format!(
                    "the compiler has LLVM {release}, but the passes that are checked are those of {}; --opt chooses another",
                    self.opt.name()
                );
                (self.opt.clone(), (self.opt.release() != Some(release)).then_some(warning))
            }
        }
    }

    fn check_flags(&self, opt: &Tool) -> CheckFlags {
        let mut known = self.known.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        known.entry(opt.path.clone()).or_insert_with(|| self.flags.for_output_of(opt).check).clone()
    }
}

fn failed<'a>(error: Error) -> Items<'a> {
    Box::new([Item::Failed(error)].into_iter())
}

/// A digest of what the filter makes of a module.
fn output_of(filter: &Filter, ir: &[u8]) -> Option<String> {
    let output = filter.opt.run(filter.arguments().into_iter().chain(["-S".into()]), ir.to_vec()).ok()?;
    (!output.is_empty()).then(|| digest([output]))
}

/// For bitcode it is a guess.
fn functions_in(ir: &[u8]) -> usize {
    const BYTES_EACH: usize = 1000;
    match llvm::is_bitcode(ir) {
        true => ir.len() / BYTES_EACH,
        false => ir.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"define")).count(),
    }
}
