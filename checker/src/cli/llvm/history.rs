//! From a sequence of dumps of the whole module to the changes between them.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::dumps::{Banner, Section};
use super::listing::{Id, Listing};
use crate::catalogue::Catalogue;
use crate::error::Result;
use crate::pair::{Pair, Selection};

/// What one pass did to one function. Each side is a file of its own.
#[derive(Clone)]
pub(in crate::cli) struct Change {
    /// The pass's class: `EarlyCSEPass`.
    pub pass: String,
    pub pair: Pair,
}

pub(in crate::cli) enum Event {
    /// A function of the input, before any pass has run.
    Function {
        name: String,
        is_optnone: bool,
    },
    Change(Change),
}

/// The functions whose changes are wanted.
#[derive(Clone)]
pub(super) enum Watched {
    Selected(Selection),
    /// By their names in the listing.
    Spelled(FxHashSet<String>),
}

pub(super) struct History {
    watched: Watched,
    /// The latest dump.
    current: Option<Listing>,
    /// Passes since then that deleted their loop or function. `opt` prints nothing after those.
    unprinted: Vec<String>,
    pub events: VecDeque<Event>,
}

impl Watched {
    pub fn includes(&self, listing: &Listing, id: Id) -> bool {
        match self {
            Watched::Selected(selection) => selection.functions.is_empty() || selection.includes(&listing.name(id)),
            Watched::Spelled(names) => names.contains(listing.spelled(id)),
        }
    }
}

impl History {
    pub fn new(watched: Watched) -> History {
        History { watched, current: None, unprinted: Vec::new(), events: VecDeque::new() }
    }

    pub fn has_begun(&self) -> bool {
        self.current.is_some()
    }

    pub fn read(&mut self, mut section: Section) -> Result<()> {
        let ir = std::mem::take(&mut section.ir);
        match section.banner() {
            Banner::Deleted { pass } => self.unprinted.push(pass.into()),
            Banner::After { pass, unit } if self.unprinted.is_empty() || ir.trim().is_empty() => {
                self.step(pass, unit, ir)?
            }
            // With no dump before the pass, the change may as well be of those that went unprinted.
            Banner::After { pass, .. } => {
                self.unprinted.push(pass.into());
                self.catch_up(ir)?;
            }
            Banner::Before => self.catch_up(ir)?,
            Banner::Other => {}
        }
        Ok(())
    }

    /// Accounts for whatever has changed without a dump of its own.
    pub fn catch_up(&mut self, ir: String) -> Result<()> {
        let passes = std::mem::take(&mut self.unprinted).into_iter().unique().join(" or ");
        self.step(if passes.is_empty() { "an unnamed pass" } else { &passes }, "", ir)
    }

    /// Takes `ir` as the module after `pass` ran on `unit`.
    fn step(&mut self, pass: &str, unit: &str, ir: String) -> Result<()> {
        if ir.trim().is_empty() || self.current.as_ref().is_some_and(|listing| listing.text.trim() == ir.trim()) {
            return Ok(());
        }
        let before = self.current.replace(Listing::new(ir));
        let after = self.current.as_ref().expect("it has just been set");
        let Some(before) = before else {
            let function = |id| {
                let is_optnone = after.attributes(id).split(' ').contains(&"optnone");
                Event::Function { name: after.name(id), is_optnone }
            };
            self.events.extend(after.definitions().filter(|&id| self.watched.includes(after, id)).map(function));
            return Ok(());
        };

        // A pass on one function may change what it refers to, and so may count though its own text stays.
        let function = unit.rsplit(" in function ").next().unwrap_or(unit);
        let named = [format!("@{function}"), format!("@\"{function}\"")].iter().find_map(|name| before.find(name));
        let candidates = named.map_or_else(|| before.definitions().collect(), |id| vec![id]);
        for old in candidates.into_iter().filter(|&id| before.is_definition(id) && self.watched.includes(&before, id)) {
            let pair = match after.find(before.spelled(old)).filter(|&id| after.is_definition(id)) {
                Some(new) if named.is_none() && before.canonical(old, |_| false) == after.canonical(new, |_| false) => {
                    continue;
                }
                Some(new) => Pair { src: before.subject(old, "src")?, tgt: after.subject(new, "tgt")? },
                None if before.may_be_discarded(old) => continue,
                None => {
                    let nothing = Catalogue::of(tv_parser::parse_module("tgt.ll", "")?);
                    Pair::lost(before.subject(old, "src")?, &nothing, &before.name(old))
                }
            };
            self.events.push_back(Event::Change(Change { pass: pass.into(), pair }));
        }
        Ok(())
    }
}
