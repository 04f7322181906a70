//! The functions that are running, and what their attributes forbid until they end.
//!
//! The function being checked is at level 0, and each callee whose body is executed is one level further up. Whatever
//! happens is checked against every level. A pointer parameter that attributes speak of gets a *tag* in its provenance,
//! which all pointers based on it inherit. A callee's tag stands in front of the provenance of its argument, which may
//! have a caller's tag in turn.

use itertools::Itertools;
use tv_parser::ir::{Attributes, Function};
use tv_term::Term;

use crate::annotations::effects::{Arg, Effects, May};
use crate::promise::{Breach, Promise};
use crate::run::Run;
use crate::value::Scalar;
use crate::world::provenance;
use crate::world::provenance::Origin;

/// One running function.
pub(crate) struct Activation<'t> {
    pub function: &'t Function,
    /// What its attributes, and those of its call, let it do.
    pub effects: Effects,
    /// What it keeps to without being checked, since its callers know it so.
    known: Effects,
    pub params: Vec<Parameter>,
    /// How many objects, accesses and tags there were before it began.
    pub objects: usize,
    pub touches: usize,
    pub tags: u32,
    /// It has written memory otherwise than by the accesses that are listed.
    pub has_unseen_writes: bool,
    /// One of its parameters may come back to it without its tag.
    pub has_lost_tags: bool,
}

/// A parameter with a tag.
pub(crate) struct Parameter {
    pub index: usize,
    pub tag: u32,
    pub pointer: Scalar,
    pub space: u32,
    pub attrs: Attributes,
    /// The attributes that need no check.
    pub known: Attributes,
    /// The writes through it, if an attribute depends on them.
    pub writes: Vec<Write>,
    /// What `writable` stores back through it, which initialises nothing.
    pub stored_back: Vec<Write>,
}

#[derive(Clone, Copy)]
pub(crate) struct Write {
    pub when: Term,
    pub provenance: Term,
    /// A flat address.
    pub address: Term,
    pub size: Term,
    /// The key of the call that may write some of the bytes, with the argument's position, unless all are written.
    pub by_call: Option<Term>,
}

/// A pointer is based on a parameter, where `when` holds.
#[derive(Clone, Copy)]
pub(crate) struct Basis {
    pub when: Term,
    pub level: usize,
    /// Its place among the activation's tagged parameters, and among all of them.
    pub position: usize,
    pub index: usize,
}

impl<'t> Activation<'t> {
    pub fn new(function: &'t Function, effects: Effects, known: Effects) -> Activation<'t> {
        Activation {
            function,
            effects,
            known,
            params: Vec::new(),
            objects: 0,
            touches: 0,
            tags: 0,
            has_unseen_writes: false,
            has_lost_tags: false,
        }
    }

    /// What its attributes rule out, and only a check can show that it does not do.
    pub fn limits(&self) -> May {
        self.known.whole() - self.effects.whole()
    }

    pub fn limits_on(&self, index: usize) -> Arg {
        self.known.arg(index) - self.effects.arg(index)
    }

    pub fn limits_argument_writes(&self) -> bool {
        self.known.writes_argument_memory() && !self.effects.writes_argument_memory()
    }
}

impl Parameter {
    pub fn new(index: usize, tag: u32, pointer: Scalar, space: u32, attrs: Attributes, known: Attributes) -> Parameter {
        Parameter { index, tag, pointer, space, attrs, known, writes: Vec::new(), stored_back: Vec::new() }
    }

    /// Whether it has an attribute that needs a check.
    pub fn has_new(&self, name: &str) -> bool {
        self.attrs.get(name).is_some_and(|arg| self.known.get(name) != Some(arg))
    }

    pub fn depends_on_writes(&self) -> bool {
        ABOUT_WRITES.iter().any(|name| self.attrs.has(name))
    }
}

/// The attributes whose meaning depends on what is written through the parameter.
pub(crate) const ABOUT_WRITES: [&str; 3] = ["initializes", "dead_on_return", "dead_on_unwind"];

impl Run<'_, '_> {
    pub fn level(&self) -> usize {
        self.activations.len() - 1
    }

    pub fn parameter(&self, basis: Basis) -> &Parameter {
        &self.activations[basis.level].params[basis.position]
    }

    /// The highest tag so far.
    pub fn tags(&self) -> u32 {
        (self.subject.unit.function.params.len() + self.tagged.len()) as u32
    }

    /// Gives an argument of an executed callee a new tag. `None` once there are no more.
    pub fn tag_argument(&mut self, provenance: Term) -> Option<(u32, Term)> {
        let tag = Some(self.tags() + 1).filter(|&tag| tag < provenance::TAGS)?;
        self.tagged.push(provenance);
        Some((tag, self.w.retagged(provenance, tag)))
    }

    /// A provenance as it was before the tags above `limit` were put in front of it.
    pub fn stripped(&mut self, provenance: Term, limit: u32) -> Term {
        self.stripped_up_to(provenance, (limit, self.tags()), &mut rustc_hash::FxHashMap::default())
    }

    /// The same for one that has no tag above `highest`, as an argument has none that was made after it.
    fn stripped_up_to(
        &mut self,
        provenance: Term,
        (limit, highest): (u32, u32),
        known: &mut rustc_hash::FxHashMap<u32, Term>,
    ) -> Term {
        let (t, own) = (self.t, self.subject.unit.function.params.len() as u32);
        if limit >= highest || provenance == Term::FALSE {
            return provenance;
        }
        let origins = self.w.origins(provenance);
        let is_open = origins.contains(&Origin::ANY);
        let is_used = |tag: &u32| is_open || origins.iter().any(|origin| origin.tag == *tag);
        let mut arguments = Vec::new();
        for tag in (limit + 1..=highest).filter(is_used) {
            let argument = known
                .get(&tag)
                .copied()
                .unwrap_or_else(|| self.stripped_up_to(self.tagged[(tag - own - 1) as usize], (limit, tag - 1), known));
            known.insert(tag, argument);
            arguments.push((tag, argument));
        }
        if arguments.is_empty() {
            return provenance;
        }
        self.w.map_choices(provenance, &mut |_, leaf| {
            let own = provenance::tag(t, leaf);
            arguments
                .iter()
                .fold(leaf, |rest, &(tag, argument)| t.ite(t.eq(own, t.int(t.width(own), tag.into())), argument, rest))
        })
    }

    /// A provenance without the tags of callees.
    pub fn rooted(&mut self, provenance: Term) -> Term {
        self.stripped(provenance, self.subject.unit.function.params.len() as u32)
    }

    /// The parameters of one level that a pointer may be based on.
    pub fn bases_at(&mut self, level: usize, pointer: Term) -> Vec<Basis> {
        let (t, Some(last)) = (self.t, self.activations[level].params.last()) else { return Vec::new() };
        let pointer = if level == 0 { self.rooted(pointer) } else { self.stripped(pointer, last.tag) };
        let (origins, tag) = (self.w.origins(pointer), provenance::tag(t, pointer));
        let based = self.activations[level].params.iter().enumerate().filter_map(|(position, param)| {
            let when = match origins.iter().any(|origin| origin.tag == param.tag || *origin == Origin::ANY) {
                false => return None,
                _ if origins.iter().all(|origin| origin.tag == param.tag) => Term::TRUE,
                _ => t.eq(tag, t.int(t.width(tag), param.tag.into())),
            };
            Some(Basis { when, level, position, index: param.index })
        });
        based.collect()
    }

    pub fn all_bases(&mut self, pointer: Term) -> Vec<Basis> {
        (0..self.activations.len()).flat_map(|level| self.bases_at(level, pointer)).collect()
    }

    /// Where `when` holds, the attributes of a level may be broken in a way that the run cannot show.
    pub fn breach(&mut self, level: usize, against: Breach, when: Term, pointer: Option<Term>) {
        if when != Term::FALSE {
            let subject = [self.state.clock].into_iter().chain(pointer).collect_vec();
            self.rely(when, self.attributes_hold(level, against), &subject);
        }
    }

    pub fn attributes_hold(&self, level: usize, against: Breach) -> Promise {
        let activation = &self.activations[level];
        let callee = (level > 0).then(|| (activation.function.name.clone(), activation.effects.clone()));
        Promise::Attributes { callee, against }
    }

    /// The same, for each level that needs a check of one of some effects.
    pub fn breach_limits(&mut self, effects: May, against: Breach, when: Term, pointer: Option<Term>) {
        for level in 0..self.activations.len() {
            if self.activations[level].limits().intersects(effects) {
                self.breach(level, against, when, pointer);
            }
        }
    }

    /// Whether every running function may do all of these.
    pub fn all_allow(&self, effects: May) -> bool {
        self.activations.iter().all(|activation| activation.effects.whole().contains(effects))
    }

    /// Notes a write through a pointer, for the parameters that it may be based on.
    pub fn note_write(&mut self, write: Write) {
        self.record(write, |param| &mut param.writes);
    }

    pub fn note_stored_back(&mut self, write: Write) {
        self.record(write, |param| &mut param.stored_back);
    }

    fn record(&mut self, write: Write, list: fn(&mut Parameter) -> &mut Vec<Write>) {
        for basis in self.all_bases(write.provenance) {
            let when = self.t.all([self.state.guard, basis.when, write.when]);
            let param = &mut self.activations[basis.level].params[basis.position];
            if param.depends_on_writes() && when != Term::FALSE {
                list(param).push(Write { when, ..write });
            }
        }
    }

    pub fn note_unseen_writes(&mut self) {
        self.activations.iter_mut().for_each(|activation| activation.has_unseen_writes = true);
    }

    /// A condition that includes a guard, given that the run is here.
    pub fn given_guard(&self, condition: Term) -> Term {
        let is_sure = self.t.and(self.state.guard, condition) == self.state.guard
            || self.paths.implies(self.state.path, condition);
        if is_sure { Term::TRUE } else { condition }
    }
}
