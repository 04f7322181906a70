//! What the environment can reach.
//!
//! An object escapes when a pointer to it, or an integer computed from its address, is passed to a callee that may keep
//! it, returned, or stored where the environment can read it. Learning an address through control flow alone does not
//! count.

use std::rc::Rc;

use itertools::Itertools;
use tv_term::Term;

use super::objects::Allocation;
use super::provenance::Known;
use crate::behaviour::{Extent, Object, ObjectKind, View};
use crate::exec::Executor;
use crate::step::Result;
use crate::value::Scalar;
use crate::world::mark;

impl Executor<'_, '_> {
    /// The locals and tracked parameters that a pointer may lead to, each with its condition.
    pub(crate) fn referents(&mut self, pointer: Term) -> Result<Vec<(Term, usize)>> {
        let mut referents = self.bases(pointer);
        for (when, allocation) in self.allocations(pointer)? {
            if let Allocation::Local(local) = allocation {
                referents.push((when, local));
            }
        }
        Ok(referents)
    }

    /// When a pointer leads into the stack of the function that is being executed.
    pub(crate) fn is_on_own_stack(&mut self, pointer: Term) -> Result<Term> {
        let referents = self.referents(pointer)?.into_iter();
        Ok(self.t.any(referents.filter(|(_, object)| self.frame.stack.contains(object)).map(|(when, _)| when)))
    }

    /// Hands a pointer to the environment, where `when` holds.
    pub(crate) fn escape(&mut self, pointer: Term, when: Term) -> Result<()> {
        for (here, object) in self.referents(pointer)? {
            self.escape_object(object, self.t.and(when, here), &mut Vec::new());
        }
        Ok(())
    }

    fn escape_object(&mut self, object: usize, when: Term, open: &mut Vec<usize>) {
        let t = self.t;
        if when == Term::FALSE || open.contains(&object) || self.region(object).escaped == Term::TRUE {
            return;
        }
        self.share(object);
        self.update(object, |region| region.escaped = t.or(region.escaped, when));
        self.escape_within(object, when, open);
    }

    /// Notes that the environment gets to see a pointer to the object.
    pub(crate) fn share(&mut self, object: usize) {
        if !self.out.objects[object].shared {
            let before = self.out.objects.iter().filter(|object| object.shared).count();
            (self.out.objects[object].shared, self.out.objects[object].first_shared) = (true, before);
        }
    }

    fn escape_within(&mut self, holder: usize, when: Term, open: &mut Vec<usize>) {
        open.push(holder);
        for (_, object, stored) in self.held.iter().copied().filter(|held| held.0 == holder).collect_vec() {
            // A store that every run to here has made needs no condition.
            let always = self.t.and(self.state.guard, stored) == self.state.guard;
            self.escape_object(object, if always { when } else { self.t.and(when, stored) }, open);
        }
        open.pop();
    }

    /// Lets the environment read the pointers that an object holds.
    pub(crate) fn escape_contents(&mut self, holder: usize, when: Term) {
        self.escape_within(holder, when, &mut Vec::new());
    }

    /// Notes that a pointer to `object` is put into `holder`, where `when` holds.
    pub(super) fn hold(&mut self, holder: usize, object: usize, when: Term) {
        self.check_stored_parameter(object, when);
        let escaped = self.region(holder).escaped;
        self.escape_object(object, self.t.and(when, escaped), &mut Vec::new());
        if escaped != Term::TRUE {
            let stored = self.t.and(self.state.guard, when);
            match self.held.iter_mut().find(|held| (held.0, held.1) == (holder, object)) {
                Some(held) => held.2 = self.t.or(held.2, stored),
                None => self.held.push((holder, object, stored)),
            }
        }
    }

    /// Hands a value to the environment: its pointers, and any local whose address its integers depend on.
    pub(crate) fn publish(&mut self, value: &[Scalar], when: Term) -> Result<()> {
        for scalar in value {
            if scalar.provenance != Term::FALSE {
                self.escape(scalar.provenance, when)?;
            }
            self.publish_offset(*scalar, when)?;
        }
        Ok(())
    }

    /// The same, but for the object that a pointer leads to.
    pub(crate) fn publish_offset(&mut self, scalar: Scalar, when: Term) -> Result<()> {
        for local in self.addressed_by(scalar)? {
            self.escape_object(local, when, &mut Vec::new());
        }
        Ok(())
    }

    /// The locals whose addresses an integer is computed from, or the offset of a pointer.
    pub(crate) fn addressed_by(&mut self, scalar: Scalar) -> Result<Vec<usize>> {
        let (t, is_pointer) = (self.t, scalar.provenance != Term::FALSE);
        // A pointer in memory may be loaded as an integer.
        let is_held = |index: usize| !is_pointer && self.held.iter().any(|held| held.1 == index);
        let may_show = |&(index, object): &(usize, &Object)| object.is_local() && (object.exposed || is_held(index));
        if t.width(scalar.bits) == 1 || t.is_const(scalar.bits) {
            return Ok(Vec::new());
        }
        let candidates = self.out.objects.iter().enumerate().filter(may_show).collect_vec();
        if candidates.is_empty() {
            return Ok(Vec::new());
        }
        // What a summarised loop computes is unknown, and so is what it is computed from.
        let is_opaque = !self.out.summaries.is_empty() || !self.w.progress.open.is_empty();
        let variables = t.marked_vars(&[scalar.bits], mark::ADDRESS);
        let used = |object: &Object| {
            is_opaque && object.exposed
                || t.marked_vars(&[object.pointer.bits], mark::ADDRESS).iter().any(|v| variables.contains(v))
        };
        let mut found = candidates.into_iter().filter(|(_, object)| used(object)).map(|(index, _)| index).collect_vec();
        if is_pointer && !found.is_empty() {
            let own = self.referents(scalar.provenance)?;
            found.retain(|&local| own.iter().all(|referent| referent.1 != local));
        }
        let is_punned = found.iter().any(|&local| !self.out.objects[local].exposed);
        self.approximate_if(t.bool(is_punned), "a pointer to a local that may be loaded as an integer");
        Ok(found)
    }

    /// The pointers that the environment holds.
    pub(crate) fn known_pointers(&self) -> Rc<[Known]> {
        let known = self.present().into_iter().skip(1).map(|index| self.known(index, self.region(index).escaped));
        known.filter(|known| known.when != Term::FALSE).sorted_by_key(|known| known.id).collect()
    }

    pub(crate) fn known(&self, object: usize, when: Term) -> Known {
        let object = &self.out.objects[object];
        Known { when, id: object.id.0, provenance: object.pointer.provenance }
    }

    pub(crate) fn view(&self, index: usize, when: Term, extent: Extent) -> Option<View> {
        let (object, region) = (&self.out.objects[index], self.region(index));
        let when = self.t.and(when, region.alive);
        let local = object.is_local().then_some((object.base, object.size));
        (when != Term::FALSE && object.has_bytes()).then_some(View {
            object: object.id,
            when,
            node: region.node,
            extent,
            local,
        })
    }

    /// Lets the caller read the pointers in the memory that it gave.
    pub(super) fn escape_given(&mut self) {
        for index in self.present() {
            if !self.out.objects[index].is_local() {
                self.escape_contents(index, Term::TRUE);
            }
        }
    }

    /// The memory that the caller can read once the function has ended.
    pub(crate) fn seen_by_caller(&mut self) -> Vec<View> {
        self.escape_given();
        let lasting = self.present().into_iter().filter(|&index| self.out.objects[index].kind != ObjectKind::Stack);
        let seen =
            |index: usize| if self.out.objects[index].is_local() { self.region(index).escaped } else { Term::TRUE };
        lasting.filter_map(|index| self.view(index, seen(index), Extent::All)).collect()
    }
}
