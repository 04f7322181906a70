//! What keeps a run of `opt` from being checked in full, though nothing has failed.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tv_modules::Extent;

use super::history::{Change, Event};
use crate::report::{counted, global_name};

/// What to do with a change by a pass that draws on other functions.
#[derive(clap::Args, Clone, Copy, Serialize, Deserialize)]
pub(in crate::cli) struct Interprocedural {
    /// Check passes that draw on other functions, such as the inliner; with `=false` they are only counted
    #[arg(long, value_name = "BOOL", action = clap::ArgAction::Set, num_args = 0..=1, require_equals = true)]
    #[arg(default_value_t = true, default_missing_value = "true")]
    interprocedural: bool,
    /// The same as --interprocedural=false
    #[arg(long, conflicts_with = "interprocedural")]
    skip_interprocedural: bool,
}

impl Default for Interprocedural {
    fn default() -> Self {
        Interprocedural { interprocedural: true, skip_interprocedural: false }
    }
}

/// Follows the events of one input.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cli) struct Coverage {
    choice: Interprocedural,
    /// The selected functions of the input.
    pub functions: Vec<String>,
    optnone: Vec<String>,
    /// The functions that each has led to at some time.
    pub leads_to: BTreeMap<String, BTreeSet<String>>,
    /// How many changes of each interprocedural pass are left unchecked.
    pub skipped: BTreeMap<String, usize>,
}

impl Coverage {
    pub fn new(choice: Interprocedural) -> Coverage {
        Coverage { choice, ..Coverage::default() }
    }

    /// The change in this event, if there is one to check.
    pub fn admit(&mut self, event: Event) -> Option<Change> {
        match event {
            Event::Function { name, is_optnone, leads_to } => {
                self.leads_to.entry(name.clone()).or_default().extend(leads_to);
                self.optnone.extend(is_optnone.then(|| name.clone()));
                self.functions.push(name);
            }
            Event::Change(change) if self.skips(&change) => {
                *self.skipped.entry(change.pass).or_default() += 1;
            }
            Event::Change(change) => {
                let calls = change.pair.tgt.function.insts().filter_map(|inst| inst.op.call()?.callee_name());
                let known = self.leads_to.entry(change.pair.src.name().into()).or_default();
                known.extend(calls.filter(|name| !name.starts_with("llvm.")).map(String::from));
                return Some(change);
            }
        }
        None
    }

    pub fn skips(&self, change: &Change) -> bool {
        (self.choice.skip_interprocedural || !self.choice.interprocedural) && is_interprocedural(&change.pass)
    }

    pub fn absorb(&mut self, other: Coverage) {
        self.functions.extend(other.functions);
        self.optnone.extend(other.optnone);
        other.skipped.into_iter().for_each(|(pass, count)| *self.skipped.entry(pass).or_default() += count);
    }

    /// `3 changes by interprocedural passes (InlinerPass)`, if there were any.
    pub fn skipped_in_words(&self) -> Option<String> {
        let (count, passes) = (counted(self.skipped.values().sum(), "change"), self.skipped.keys().join(", "));
        (!self.skipped.is_empty()).then(|| format!("{count} by interprocedural passes ({passes})"))
    }

    /// What the user has asked for and does not get.
    pub fn optnone_in_words(&self) -> Option<String> {
        self.optnone.first().map(|first| {
            let others = match self.optnone.len() - 1 {
                0 => String::new(),
                others => format!(" and {}", counted(others, "other function")),
            };
            format!(
                "opt runs no pass on {}{others}, because of the attribute `optnone`, which clang adds at -O0; compile with \
                 `-O2 -Xclang -disable-llvm-passes` or `-O0 -Xclang -disable-O0-optnone`",
                global_name(first)
            )
        })
    }
}

/// Whether the pass draws on other functions or on all callers, so that a function taken alone need not refine.
fn is_interprocedural(pass: &str) -> bool {
    const PASSES: [&str; 22] = [
        "ArgumentPromotion",
        "Attributor",
        "BlockExtractor",
        "CalledValuePropagation",
        "ConstantMerge",
        "Coro",
        "DeadArgumentElimination",
        "ExpandVariadics",
        "FunctionAttrs",
        "GlobalDCE",
        "GlobalOpt",
        "GlobalSplit",
        "HotColdSplitting",
        "IPSCCP",
        "IROutliner",
        "Inliner",
        "LoopExtractor",
        "LowerTypeTests",
        "MergeFunctions",
        "OpenMPOpt",
        "RelLookupTableConverter",
        "WholeProgramDevirt",
    ];
    PASSES.iter().any(|name| pass.contains(name))
}

/// How much of its module a pass draws on, if that is more than the function that it changes.
pub(super) fn extent(pass: &str) -> Option<Extent> {
    let looks_down =
        ["InlinerPass", "AlwaysInlinerPass", "ModuleInlinerPass", "PostOrderFunctionAttrsPass"].contains(&pass);
    is_interprocedural(pass).then_some(if looks_down { Extent::Callees } else { Extent::Whole })
}
