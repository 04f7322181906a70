//! From a sequence of dumps of the whole module to the changes between them.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_modules::Extent;

use super::coverage::extent;
use super::dumps::{Banner, Section};
use super::listing::{Id, Listing};
use crate::catalogue::Catalogue;
use crate::error::Result;
use crate::modules;
use crate::pair::{Pair, Selection, Subject};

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
        /// The definitions that it names, itself or through variables.
        leads_to: Vec<String>,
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
    /// Functions that a linker could use, which have been emptied to be deleted, each with that change.
    husks: Vec<(String, Change)>,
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
        History { watched, current: None, unprinted: Vec::new(), husks: Vec::new(), events: VecDeque::new() }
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

    /// Takes the output of the run. An emptied function that is still there is a change like any other.
    pub fn finish(&mut self, output: String) -> Result<()> {
        self.catch_up(output)?;
        let is_left =
            |name: &str| self.current.iter().any(|last| last.find(name).is_some_and(|id| last.is_definition(id)));
        self.events.extend(self.husks.drain(..).filter(|husk| is_left(&husk.0)).map(|husk| Event::Change(husk.1)));
        Ok(())
    }

    /// Accounts for whatever has changed without a dump of its own.
    fn catch_up(&mut self, ir: String) -> Result<()> {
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
                let leads_to = after.definitions_near(id).into_iter().map(|other| after.name(other)).collect();
                Event::Function { name: after.name(id), is_optnone, leads_to }
            };
            self.events.extend(after.definitions().filter(|&id| self.watched.includes(after, id)).map(function));
            return Ok(());
        };

        // A pass on one function may change what it refers to, and so may count though its own text stays.
        let function = unit.rsplit(" in function ").next().unwrap_or(unit);
        let named = [format!("@{function}"), format!("@\"{function}\"")].iter().find_map(|name| before.find(name));
        let candidates = named.map_or_else(|| before.definitions().collect(), |id| vec![id]);
        let (mut changed, mut others) = (Vec::new(), Vec::new());
        for old in candidates.into_iter().filter(|&id| before.is_definition(id) && self.watched.includes(&before, id)) {
            match after.find(before.spelled(old)).filter(|&id| after.is_definition(id)) {
                Some(new) if named.is_none() && before.canonical(old, |_| false) == after.canonical(new, |_| false) => {
                    others.push(before.name(old))
                }
                // The inliner empties a function that it will delete later.
                Some(new) if extent(pass) == Some(Extent::Callees) && after.is_husk(new) => {
                    let (src, tgt) = (before.alone(old, "src")?, after.alone(new, "tgt")?);
                    let nothing = Catalogue::with_extent(tv_parser::parse_module("tgt.ll", "")?, Some(Extent::Whole));
                    let deletion = Change { pass: pass.into(), pair: Pair::lost(src.clone(), &nothing, src.name()) };
                    self.events.push_back(Event::Change(deletion));
                    let is_exported = !after.is_internal(new);
                    self.husks.extend(
                        is_exported.then(|| {
                            (after.spelled(new).into(), Change { pass: pass.into(), pair: Pair { src, tgt } })
                        }),
                    );
                }
                Some(new) => changed.push((old, new)),
                None if before.may_be_discarded(old) => {}
                None => {
                    let nothing = Catalogue::of(tv_parser::parse_module("tgt.ll", "")?);
                    let pair = Pair::lost(before.subject(old, "src")?, &nothing, &before.name(old));
                    self.events.push_back(Event::Change(Change { pass: pass.into(), pair }));
                }
            }
        }
        let pairs = match extent(pass).or((unit == "[module]" && !changed.is_empty()).then_some(Extent::Whole)) {
            Some(Extent::Whole) => {
                let is_all = !matches!(&self.watched, Watched::Selected(selection) if !selection.functions.is_empty());
                of_whole_modules(
                    [&before, after],
                    changed.iter().map(|ids| before.name(ids.0)).collect(),
                    others,
                    is_all,
                )?
            }
            extent => {
                changed.iter().map(|&(old, new)| of_functions([&before, after], [old, new], extent)).try_collect()?
            }
        };
        self.events.extend(pairs.into_iter().map(|pair| Event::Change(Change { pass: pass.into(), pair })));
        Ok(())
    }
}

/// One function in two listings, each side with only what it refers to.
fn of_functions([before, after]: [&Listing; 2], [old, new]: [Id; 2], extent: Option<Extent>) -> Result<Pair> {
    let elsewhere = before.other_uses(old)?;
    let names_variable = || before.references(old).any(|other| before.is_internal_variable(other));
    let extent = extent.or_else(|| names_variable().then_some(Extent::Variables));
    let side = |listing: &Listing, id: Id, stem: &str| {
        let module = listing.module(id, stem, &elsewhere)?;
        Subject::look_up(&Catalogue::with_extent(module, extent), &listing.name(id))
    };
    Ok(Pair { src: side(before, old, "src")?, tgt: side(after, new, "tgt")? })
}

/// The functions that have changed, those `others` that the change bears on, and perhaps what belongs to no function.
fn of_whole_modules(
    listings: [&Listing; 2],
    changed: Vec<String>,
    others: Vec<String>,
    is_all: bool,
) -> Result<Vec<Pair>> {
    let whole = |listing: &Listing, file| {
        tv_parser::parse_module(file, &listing.text).map(|it| Catalogue::with_extent(it, Some(Extent::Whole)))
    };
    let (src, tgt) = (whole(listings[0], "src.ll")?, whole(listings[1], "tgt.ll")?);
    let (outside, affected) = modules::survey([&src, &tgt], others);
    let pair = |name: &String| Ok(Pair { src: Subject::look_up(&src, name)?, tgt: Subject::look_up(&tgt, name)? });
    let outside = Pair::outside_functions([&src, &tgt], outside).filter(|_| is_all).map(Ok);
    changed.iter().chain(&affected).map(pair).chain(outside).collect()
}
