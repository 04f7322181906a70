//! Brings two modules close enough to be compared function by function.
//!
//! The *planned* source refines the given one, and the given target refines the planned one. So if the planned target
//! refines the planned source, the same holds of the given modules. Each rewrite is *guessed* from how the two differ,
//! and is made only where the facts of its own module justify it. A wrong guess can cost a proof, but cannot give one.

mod constants;
pub(crate) mod constructors;
pub(crate) mod headers;
mod initialisers;
mod merged;
mod promoted;
mod signatures;
mod variables;

use std::sync::OnceLock;

use rustc_hash::FxHashSet;
use tv_parser::DataLayout;
use tv_parser::ir::{Function, Global, Module, Name};
use tv_semantics::annotations::attributes::Passing;
use tv_semantics::annotations::known::as_known;
use tv_semantics::is_internal;

use crate::Extent;
use crate::facts::claims::Place;
use crate::facts::conditions::clashes;
use crate::facts::indexed::{Indexed, Threads, each_symbol, has_word, named_by};
use crate::facts::likeness::{have_one_body, have_one_header};
use crate::facts::summaries::Summaries;
use crate::facts::usage::Usages;

pub(crate) const SRC: usize = 0;
pub(crate) const TGT: usize = 1;

pub(crate) struct Plan {
    pub sides: [Indexed; 2],
    pub usages: [Usages; 2],
    pub extent: Extent,
    /// The modules hold every user of their internal symbols.
    pub is_whole: bool,
    /// Something is passed, stored or named otherwise than in the given modules, so a proof about those does not fit in.
    pub is_reshaped: bool,
    /// There has been a rewrite of any kind.
    pub is_changed: bool,
    summaries: OnceLock<Summaries>,
}

impl Plan {
    pub fn new(given: [&Module; 2], extent: Extent, threads: Threads) -> Plan {
        let ([src, tgt], is_whole) = (given, extent == Extent::Whole);
        let triple = src.triple.as_ref().or(tgt.triple.as_ref()).map_or("", |triple| triple);
        let layout = DataLayout::of(if src.data_layout.is_some() { src } else { tgt });
        let mut sides = given.map(|module| Indexed::new(as_known(module, triple).into_owned(), layout.clone()));
        sides.iter_mut().for_each(|side| side.threads = threads);
        let usages = sides.each_ref().map(|side| if is_whole { Usages::of(side, true) } else { Usages::default() });
        let mut plan =
            Plan { sides, usages, extent, is_whole, is_reshaped: false, is_changed: false, summaries: OnceLock::new() };
        if is_whole {
            constructors::evaluate(&mut plan);
            merged::empty_unused(&mut plan);
            merged::drop_unused(&mut plan);
            merged::constants(&mut plan);
            merged::functions(&mut plan);
            variables::split(&mut plan);
            // A load that may race says little of what is computed from it, until it has been replaced.
            if constants::propagate(&mut plan) {
                constants::propagate(&mut plan);
            }
            variables::simplify(&mut plan);
            signatures::map(&mut plan);
            headers::conventions(&mut plan);
            headers::addresses(&mut plan);
        }
        if extent != Extent::Variables {
            headers::attributes(&mut plan);
        }
        plan
    }

    /// Takes note that one side's code or symbols have been rewritten.
    fn rewritten(&mut self, side: usize) {
        self.usages[side] = Usages::of(&self.sides[side], self.is_whole);
        self.is_changed = true;
        if side == SRC {
            self.summaries = OnceLock::new();
        }
    }

    fn reshaped(&mut self, side: usize) {
        self.is_reshaped = true;
        self.rewritten(side);
    }

    /// Those of the planned source.
    pub fn summaries(&self) -> &Summaries {
        self.summaries.get_or_init(|| Summaries::of(&self.sides[SRC], &self.usages[SRC]))
    }

    pub fn is_helper(&self, side: usize, name: &str) -> bool {
        self.usages[side].is_helper(&self.sides[side], name)
    }

    fn is_private(&self, side: usize, name: &str) -> bool {
        self.usages[side].is_private(&self.sides[side], name)
    }

    /// Whether it is a changed helper of which the source makes no call, or the target has none. Its two versions are
    /// not compared, so nothing that the target says of it is to be believed.
    pub fn never_runs(&self, name: &Name) -> bool {
        let usages = &self.usages[TGT];
        self.is_helper(SRC, name)
            && !self.is_unchanged(name)
            && is_internal(self.sides[TGT].keywords(name))
            && (usages.get(name).users.is_empty() && !usages.pinned.contains(name) || !self.summaries().may_run(name))
    }

    /// Whether one side defines a function that the other lacks, or calls in another way.
    pub fn has_no_counterpart(&self, name: &str) -> bool {
        let passing = |function| Passing::of_function(&self.sides[SRC].layout, function);
        match self.sides.each_ref().map(|side| side.function(name)) {
            // One of the two is then another module's.
            [Some(ours), Some(theirs)] if ours.is_declaration() && !theirs.is_declaration() => true,
            [Some(ours), Some(theirs)] if is_internal(&ours.keywords) && theirs.is_declaration() => true,
            [Some(ours), Some(theirs)] if !ours.is_declaration() && has_word(&theirs.keywords, "extern_weak") => true,
            [Some(ours), Some(theirs)] => {
                !(ours.is_declaration() && theirs.is_declaration())
                    && (ours.ty(), &ours.convention, passing(ours))
                        != (theirs.ty(), &theirs.convention, passing(theirs))
            }
            [Some(only), None] | [None, Some(only)] => !only.is_declaration(),
            [None, None] => false,
        }
    }

    pub fn has_one_body(&self, name: &str) -> bool {
        let [Some(ours), Some(theirs)] = self.sides.each_ref().map(|side| side.definition(name)) else { return false };
        have_one_body(self.sides.each_ref().map(|side| &side.module), [ours, theirs])
    }

    /// Whether both sides define the same function by this name.
    pub fn is_unchanged(&self, name: &str) -> bool {
        let [Some(ours), Some(theirs)] = self.sides.each_ref().map(|side| side.definition(name)) else { return false };
        have_one_header(ours, theirs) && self.has_one_body(name)
    }

    /// Whether a function leads to a symbol that is not to be used in the same way on both sides.
    pub fn names_changed_symbol(&self, name: &str) -> bool {
        let mut pending = self.sides[TGT].definition(name).map(|function| named_by(function)).unwrap_or_default();
        let mut seen: FxHashSet<&Name> = FxHashSet::default();
        while let Some(name) = pending.pop() {
            if !seen.insert(name) {
                continue;
            }
            let bare = |global: &Global| {
                let mut bare = global.clone();
                bare.metadata.clear();
                bare
            };
            let is_same = match self.sides.each_ref().map(|side| side.global(name)) {
                [Some(ours), Some(theirs)] => {
                    theirs.init.iter().for_each(|init| each_symbol(init, |name| pending.push(name)));
                    bare(ours) == bare(theirs)
                }
                [None, None] => {
                    let [ours, theirs] = self.sides.each_ref().map(|side| side.keywords(name));
                    !self.has_no_counterpart(name)
                        && (ours == theirs || self.sides[TGT].definition(name).is_none() && !is_internal(ours))
                }
                _ => false,
            };
            if !is_same {
                return true;
            }
        }
        false
    }

    /// Both versions of a function, if they have one type.
    pub fn versions(&self, name: &str) -> Option<[&Function; 2]> {
        let [ours, theirs] = self.sides.each_ref().map(|side| side.definition(name));
        Some([&**ours?, &**theirs?]).filter(|[ours, theirs]| ours.ty() == theirs.ty())
    }

    /// Whether a call in a function [`clashes`] with what its callee has come to say.
    pub fn has_clashing_call(&self, name: &str) -> bool {
        let target = &self.sides[TGT];
        target.definition(name).into_iter().flat_map(|function| function.insts()).any(|inst| {
            let callee = inst.op.call().and_then(|call| self.versions(&target.callee(call)?.name));
            callee.is_some_and(|callee| Place::all(callee[0]).skip(1).any(|place| clashes(inst, callee, place)))
        })
    }

    /// The functions that both sides define, in the source's order.
    fn shared(&self) -> Vec<Name> {
        let names = self.sides[SRC].definitions().map(|function| &function.name);
        names.filter(|name| self.sides[TGT].definition(name).is_some()).cloned().collect()
    }
}
