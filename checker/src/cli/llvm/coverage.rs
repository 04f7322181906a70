//! What keeps a run of `opt` from being checked in full, though nothing has failed.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::history::{Change, Event};
use crate::report::{counted, global_name};

/// What to do with a change by a pass that draws on other functions.
#[derive(clap::Args, Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::cli) struct Interprocedural {
    /// Also check passes that draw on other functions, such as the inliner; they may be right though refuted
    #[arg(long)]
    pub interprocedural: bool,
    /// Leave those passes unchecked, and still exit 0 if all else holds
    #[arg(long, conflicts_with = "interprocedural")]
    pub skip_interprocedural: bool,
}

/// Follows the events of one input.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cli) struct Coverage {
    choice: Interprocedural,
    /// The selected functions of the input.
    pub functions: Vec<String>,
    optnone: Vec<String>,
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
            Event::Function { name, is_optnone } => {
                self.optnone.extend(is_optnone.then(|| name.clone()));
                self.functions.push(name);
            }
            Event::Change(change) if self.skips(&change) => {
                *self.skipped.entry(change.pass).or_default() += 1;
            }
            Event::Change(change) => return Some(change),
        }
        None
    }

    pub fn skips(&self, change: &Change) -> bool {
        !self.choice.interprocedural && is_interprocedural(&change.pass)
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

    /// What the user has asked for and does not get, in words.
    pub fn gaps(&self, choice: Interprocedural) -> Vec<String> {
        let skipped = self.skipped_in_words().filter(|_| !choice.skip_interprocedural);
        let skipped = skipped.map(|changes| format!("not checked: {changes}; --skip-interprocedural accepts that"));
        self.optnone_in_words().into_iter().chain(skipped).collect()
    }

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
