//! What the environment can reach.
//!
//! An object escapes when a pointer to it is passed to a callee that may keep it, returned, or stored where the
//! environment can read it. It also escapes once `ptrtoint` has exposed its provenance and the environment has learnt
//! anything of its address, from a value or from a branch.

use itertools::Itertools;
use tv_term::Term;

use super::Memory;
use super::objects::Allocation;
use crate::behaviour::{Object, ObjectKind};
use crate::run::Run;
use crate::step::Result;
use crate::value::Scalar;
use crate::world::mark;
use crate::world::view::{Extent, View};

impl Memory {
    /// The locals and tracked parameters that a pointer may lead to, each with its condition.
    pub(crate) fn referents(&mut self, run: &mut Run, pointer: Term) -> Result<Vec<(Term, usize)>> {
        let mut referents = run.bases(pointer);
        for (when, allocation) in self.allocations(run, pointer)? {
            if let Allocation::Local(local) = allocation {
                referents.push((when, local));
            }
        }
        Ok(referents)
    }

    /// When a pointer leads into the stack of the function that is being executed.
    pub(crate) fn is_on_own_stack(&mut self, run: &mut Run, pointer: Term) -> Result<Term> {
        let referents = self.referents(run, pointer)?.into_iter();
        Ok(run.t.any(referents.filter(|(_, object)| run.frame.stack.contains(object)).map(|(when, _)| when)))
    }

    /// Hands a pointer to the environment, where `when` holds.
    pub(crate) fn escape(&mut self, run: &mut Run, pointer: Term, when: Term) -> Result<()> {
        for (here, object) in self.referents(run, pointer)? {
            self.escape_object(run, object, run.t.and(when, here), &mut Vec::new());
        }
        Ok(())
    }

    fn escape_object(&mut self, run: &mut Run, object: usize, when: Term, open: &mut Vec<usize>) {
        let t = run.t;
        if when == Term::FALSE || open.contains(&object) || run.region(object).escaped == Term::TRUE {
            return;
        }
        run.share(object);
        run.update(object, |region| region.escaped = t.or(region.escaped, when));
        self.escape_within(run, object, when, open);
    }

    fn escape_within(&mut self, run: &mut Run, holder: usize, when: Term, open: &mut Vec<usize>) {
        open.push(holder);
        for (_, object, stored) in self.held.iter().copied().filter(|held| held.0 == holder).collect_vec() {
            // A store that every run to here has made needs no condition.
            let always = run.t.and(run.state.guard, stored) == run.state.guard;
            self.escape_object(run, object, if always { when } else { run.t.and(when, stored) }, open);
        }
        open.pop();
    }

    /// Lets the environment read the pointers that an object holds.
    pub(crate) fn escape_contents(&mut self, run: &mut Run, holder: usize, when: Term) {
        self.escape_within(run, holder, when, &mut Vec::new());
    }

    /// Notes that a pointer to `object` is put into `holder`, where `when` holds.
    pub(crate) fn hold(&mut self, run: &mut Run, holder: usize, object: usize, when: Term) {
        let escaped = run.region(holder).escaped;
        self.escape_object(run, object, run.t.and(when, escaped), &mut Vec::new());
        if escaped != Term::TRUE {
            let stored = run.t.and(run.state.guard, when);
            match self.held.iter_mut().find(|held| (held.0, held.1) == (holder, object)) {
                Some(held) => held.2 = run.t.or(held.2, stored),
                None => self.held.push((holder, object, stored)),
            }
        }
    }

    /// Hands a value to the environment: its pointers, and any local whose address its integers depend on.
    pub(crate) fn publish(&mut self, run: &mut Run, value: &[Scalar], when: Term) -> Result<()> {
        for scalar in value {
            if scalar.provenance != Term::FALSE {
                self.escape(run, scalar.provenance, when)?;
            }
            self.publish_offset(run, *scalar, when)?;
        }
        Ok(())
    }

    /// The same, but for the object that a pointer leads to.
    pub(crate) fn publish_offset(&mut self, run: &mut Run, scalar: Scalar, when: Term) -> Result<()> {
        for local in self.addressed_by(run, scalar)? {
            let reachable = self.reveal(run, local, when);
            self.escape_object(run, local, run.t.and(when, reachable), &mut Vec::new());
        }
        Ok(())
    }

    /// Lets the environment learn a pointer's address, and no more.
    pub(crate) fn publish_address(&mut self, run: &mut Run, pointer: Term, when: Term) -> Result<()> {
        for (here, object) in self.referents(run, pointer)? {
            let when = run.t.and(when, here);
            if run.out.objects[object].is_local() && run.env.focus.all_expose {
                let info = &mut run.out.objects[object];
                info.address_known = run.t.or(info.address_known, run.t.and(run.state.guard, when));
                let reachable = run.given_guard(run.out.objects[object].reachable_by_address);
                self.escape_object(run, object, run.t.and(when, reachable), &mut Vec::new());
            }
        }
        Ok(())
    }

    /// A volatile access captures its pointer. LLVM has since come to say that it captures the address only, so no
    /// counterexample may rest on more.
    pub(super) fn publish_volatile(&mut self, run: &mut Run, pointer: Scalar, when: Term) -> Result<()> {
        for (_, object) in self.referents(run, pointer.provenance)? {
            if run.region(object).escaped != Term::TRUE {
                self.shown.push(object);
            }
        }
        self.publish(run, &[pointer], when)
    }

    /// Lets the environment see which way a branch goes.
    pub(crate) fn publish_branch(&mut self, run: &mut Run, condition: Term) -> Result<()> {
        let is_exposed = |object: &Object| object.reachable_by_address != Term::FALSE;
        if run.env.focus.all_expose && run.out.objects.iter().any(is_exposed) {
            self.publish_offset(run, Scalar::new(condition), Term::TRUE)?;
        }
        Ok(())
    }

    /// Notes that something of a local's address gets known, and says when that is enough to access it.
    pub(super) fn reveal(&self, run: &mut Run, local: usize, when: Term) -> Term {
        let (t, object) = (run.t, &mut run.out.objects[local]);
        object.address_known = t.or(object.address_known, t.and(run.state.guard, when));
        let reachable = object.reachable_by_address;
        if self.held.iter().any(|held| held.1 == local) { Term::TRUE } else { run.given_guard(reachable) }
    }

    /// Takes an object's address and provenance to be exposed, on whichever path.
    pub(crate) fn expose_for_good(&self, run: &mut Run, object: usize) {
        (run.out.objects[object].exposed, run.out.objects[object].reachable_by_address) = (true, Term::TRUE);
    }

    /// `ptrtoint` lets whoever knows the address access the object.
    pub(super) fn expose_provenance(&mut self, run: &mut Run, pointer: Term) -> Result<()> {
        let t = run.t;
        for (when, index) in self.referents(run, pointer)? {
            let object = &mut run.out.objects[index];
            object.reachable_by_address = t.or(object.reachable_by_address, t.and(run.state.guard, when));
            // The caller knows the address of what it has passed.
            if !object.is_local() && run.env.focus.all_expose && run.guide.exposes(object.id) {
                object.address_known = Term::TRUE;
            }
            let known = object.address_known;
            if known != Term::FALSE {
                self.escape_object(run, index, t.and(when, run.given_guard(known)), &mut Vec::new());
            }
        }
        Ok(())
    }

    /// The locals whose addresses an integer is computed from, or the offset of a pointer.
    pub(crate) fn addressed_by(&mut self, run: &mut Run, scalar: Scalar) -> Result<Vec<usize>> {
        let (t, is_pointer) = (run.t, scalar.provenance != Term::FALSE);
        // A pointer in memory may be loaded as an integer.
        let is_held =
            |index: usize| !is_pointer && t.width(scalar.bits) > 1 && self.held.iter().any(|held| held.1 == index);
        let may_show = |&(index, object): &(usize, &Object)| object.is_local() && (object.exposed || is_held(index));
        let is_test = t.width(scalar.bits) == 1;
        if t.is_const(scalar.bits) && run.w.setup.pins.is_none() || is_test && !run.env.focus.all_expose {
            return Ok(Vec::new());
        }
        let candidates = run.out.objects.iter().enumerate().filter(may_show).collect_vec();
        if candidates.is_empty() {
            return Ok(Vec::new());
        }
        // What a summarised loop computes is unknown, and so is what it is computed from.
        let is_opaque = !run.out.summaries.is_empty() || !run.progress.open.is_empty();
        let variables = t.marked_vars(&[scalar.bits], mark::ADDRESS);
        // A pinned address is a constant, so a replay goes by what the search found.
        let site = format!("leak.{}.{}", run.subject.id, run.site());
        let name = |object: &Object| format!("{site}.{}", object.slot);
        let used = |object: &Object| {
            run.w.setup.pins.as_ref().is_some_and(|pins| pins.get(&name(object), &[]).is_some())
                || is_opaque && object.exposed
                || t.marked_vars(&[object.pointer.bits], mark::ADDRESS).iter().any(|v| variables.contains(v))
        };
        let mut found = candidates.into_iter().filter(|(_, object)| used(object)).map(|(index, _)| index).collect_vec();
        if is_pointer && !found.is_empty() {
            let own = self.referents(run, scalar.provenance)?;
            found.retain(|&local| own.iter().all(|referent| referent.1 != local));
        }
        let exposed = found.iter().map(|&local| &run.out.objects[local]).filter(|object| object.exposed);
        let leaks = exposed.map(|object| (name(object), Term::TRUE));
        run.w.symbols.aliases.extend(leaks.collect_vec());
        let is_punned = found.iter().any(|&local| !run.out.objects[local].exposed);
        run.approximate_if(t.bool(is_punned), "a pointer to a local that may be loaded as an integer");
        Ok(found)
    }

    /// Lets the caller read the pointers in the memory that it gave.
    pub(super) fn escape_given(&mut self, run: &mut Run) {
        for index in run.present() {
            if !run.out.objects[index].is_local() {
                self.escape_contents(run, index, Term::TRUE);
            }
        }
    }

    /// The memory that the caller can read once the function has ended.
    pub(crate) fn seen_by_caller(&mut self, run: &mut Run) -> Vec<View> {
        self.escape_given(run);
        let lasting = run.present().into_iter().filter(|&index| run.out.objects[index].kind != ObjectKind::Stack);
        let seen =
            |index: usize| if run.out.objects[index].is_local() { run.region(index).escaped } else { Term::TRUE };
        lasting.filter_map(|index| run.view(index, seen(index), Extent::All)).collect()
    }
}
