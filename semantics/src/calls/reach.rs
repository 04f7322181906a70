//! What an unknown callee can reach of its caller's memory, and what it may do there.

use std::rc::Rc;

use itertools::Itertools;
use tv_parser::ir::{AttributeArg, Call, Type};
use tv_term::{Bias, Term};

use super::{Callee, Calls};
use crate::annotations::calls::{argument_attribute, keeps_for_reading};
use crate::annotations::effects::{Effects, arg, may};
use crate::behaviour::ObjectKind;
use crate::memory::access::Pointer;
use crate::memory::objects::Place;
use crate::step::Result;
use crate::value::{Scalar, Value};
use crate::world::history::Happening;
use crate::world::nodes::{Change, Content, Given, Node};
use crate::world::pair::Side;
use crate::world::provenance;
use crate::world::view::Range;

/// A pointer that is passed to the callee.
#[derive(Clone, Copy)]
pub(super) struct Passed {
    pub pointer: Scalar,
    pub allowed: u8,
}

/// When the callee may read and write one object.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub object: usize,
    pub read: Term,
    write: Term,
    /// It has a pointer to the object during the call.
    holds: Term,
}

/// What the callee may read, or write, of external memory: all of it, or some ranges.
pub(super) type Footprint = Option<Vec<Range>>;

impl Calls<'_, '_, '_> {
    /// Hands the arguments over, and gives the pointers among them.
    pub(super) fn pass(
        &mut self,
        call: &Call,
        callee: Callee,
        effects: &Effects,
        args: &[Value],
    ) -> Result<Vec<Passed>> {
        let t = self.run.t;
        let mut passed = Vec::new();
        for operand in call.bundles.iter().flat_map(|bundle| &bundle.operands) {
            let value = self.memory.operand(self.run, operand)?;
            self.memory.publish(self.run, &value, Term::TRUE)?;
            for pointer in value.iter().filter(|scalar| scalar.provenance != Term::FALSE) {
                let tracked =
                    t.any(self.memory.referents(self.run, pointer.provenance)?.into_iter().map(|referent| referent.0));
                self.run.approximate_if(tracked, "what an operand bundle lets a callee do with a pointer");
            }
        }
        for (index, value) in args.iter().enumerate() {
            for &scalar in value {
                let (pointer, mut allowed) = (self.run.w.first_member(scalar), effects.arg(index));
                if scalar.provenance == Term::FALSE {
                    self.memory.publish(self.run, &[pointer], Term::TRUE)?;
                    continue;
                }
                self.memory.publish_offset(self.run, pointer, Term::TRUE)?;
                // The callee is bound by what the source promises of its own parameters.
                if let [(Term::TRUE, object)] = self.run.bases(pointer.provenance)[..]
                    && let ObjectKind::Parameter { index, .. } = self.run.out.objects[object].kind
                {
                    let bound = self.run.pair.source_bound.arg(index);
                    let may_capture = allowed & !bound & arg::KEEP != 0 && self.run.side == Side::Src;
                    self.run.approximate_if(
                        t.bool(may_capture),
                        "a parameter that must not be captured, passed to a callee that may",
                    );
                    allowed &= bound | arg::RETURN | arg::ALIAS;
                }
                if allowed & arg::KEEP != 0 {
                    self.memory.escape(self.run, pointer.provenance, Term::TRUE)?;
                    let is_lent = allowed & (arg::READ | arg::WRITE) != arg::READ | arg::WRITE
                        && effects.allows(may::WRITE_OTHER | may::WRITE_HIDDEN);
                    for (based, object) in self.run.bases(pointer.provenance).into_iter().filter(|_| is_lent) {
                        self.memory.check_stored_parameter(self.run, object, based);
                    }
                }
                if allowed & arg::READ != 0 {
                    for (when, holder) in self.memory.referents(self.run, pointer.provenance)? {
                        self.memory.escape_contents(self.run, holder, when);
                    }
                }
                if keeps_for_reading(argument_attribute(call, callee.function, index, "captures")) {
                    let local = t.any(
                        self.memory.referents(self.run, pointer.provenance)?.into_iter().map(|referent| referent.0),
                    );
                    self.run.approximate_if(local, "a pointer that is captured for reading only");
                }
                if let (Some(AttributeArg::Intervals(intervals)), Type::Ptr(space)) =
                    (argument_attribute(call, callee.function, index, "initializes"), &call.args[index].ty)
                {
                    self.about_to_initialise(effects, Pointer::new(pointer, *space), intervals, args)?;
                } else if allowed & (arg::READ | arg::WRITE) != 0 {
                    self.callee_may_initialise(pointer.provenance);
                }
                if let (arg::WRITE, &Type::Ptr(space)) = (allowed & (arg::READ | arg::WRITE), &call.args[index].ty) {
                    self.note_room(effects, callee, pointer, space)?;
                }
                passed.push(Passed { pointer, allowed });
            }
        }
        Ok(passed)
    }

    /// A callee that only writes through a pointer sees no bytes there, and so not that some are missing. The target
    /// must leave it as much room as the source does.
    fn note_room(&mut self, effects: &Effects, callee: Callee, pointer: Scalar, space: u32) -> Result<()> {
        let (t, size) = (self.run.t, self.run.w.distance_probe(".written"));
        let mut room = t.and(
            self.memory.in_bounds(self.run, pointer, space, Some(size))?,
            self.memory.is_alive(self.run, pointer.provenance, None)?,
        );
        if !effects.reaches_stack() {
            room = t.and(room, t.not(self.memory.is_on_own_stack(self.run, pointer.provenance)?));
        }
        let about = callee.address.iter().chain([&pointer]).map(|address| address.bits).collect_vec();
        self.run.promise(t.or(pointer.poison, t.not(room)), "how much a callee writes through a pointer", &about);
        Ok(())
    }

    /// The callee cannot see the bytes that it `initializes`, unless it has another pointer to them.
    fn about_to_initialise(
        &mut self,
        effects: &Effects,
        to: Pointer,
        intervals: &[(i64, i64)],
        args: &[Value],
    ) -> Result<()> {
        let (t, width) = (self.run.t, self.run.pair.address_bits());
        let mut hidden = t.bool(!effects.allows(may::READ_OTHER));
        for (when, object) in self.memory.referents(self.run, to.value.provenance)? {
            hidden = t.or(
                hidden,
                t.all([when, t.bool(self.run.out.objects[object].has_bytes()), t.not(self.run.region(object).escaped)]),
            );
        }
        let pointers = args.iter().flatten().filter(|scalar| scalar.provenance != Term::FALSE).collect_vec();
        let mut others = 0;
        for other in pointers {
            let (ours, theirs) =
                (self.memory.places(self.run, to.value.provenance)?, self.memory.places(self.run, other.provenance)?);
            others += usize::from(ours.iter().any(|a| theirs.iter().any(|b| a.1 == b.1)));
        }
        hidden = t.and(hidden, t.bool(others == 1 && !effects.allows(may::UNWIND)));
        self.run.claim(Term::TRUE, format!("`initializes{intervals:?}` on an argument"), &[to.value.bits]);
        for &(low, high) in intervals {
            let start = Scalar { bits: t.add(to.value.bits, t.signed(t.width(to.value.bits), low)), ..to.value };
            let size = t.signed(width, high.wrapping_sub(low));
            let poison = Content::Repeat(Scalar::new(t.zero(8)).poison_if(t, Term::TRUE));
            self.memory.write_bytes(self.run, Pointer { value: start, ..to }, size, &poison, hidden)?;
            self.memory.initialise(self.run, start.provenance, self.run.w.flat(to.space, start.bits), size, Term::TRUE);
        }
        Ok(())
    }

    fn callee_may_initialise(&mut self, pointer: Term) {
        for (when, object) in self.run.bases(pointer) {
            if self.run.region(object).shadow != Node::ZERO {
                if self.run.parameter_attrs(Side::Src, object).get("initializes").is_none() {
                    self.run.claim(when, "`initializes` on a parameter that is passed on", &[]);
                }
                self.run.update(object, |region| region.shadow = Node::ZERO);
            }
        }
    }

    /// The objects with bytes of their own that the callee can reach.
    pub(super) fn reach(&mut self, effects: &Effects, passed: &[Passed]) -> Result<Vec<Reach>> {
        let t = self.run.t;
        let mut through = Vec::new();
        for one in passed {
            through.extend(
                self.memory
                    .referents(self.run, one.pointer.provenance)?
                    .into_iter()
                    .map(|(when, object)| (object, when, one.allowed)),
            );
        }
        let mut reach = Vec::new();
        for object in self.run.present().into_iter().skip(1) {
            let (info, escaped) = (&self.run.out.objects[object], self.run.region(object).escaped);
            let by = |wanted: u8, other: u16| {
                let arguments = through.iter().filter(|one| one.0 == object && one.2 & wanted != 0).map(|one| one.1);
                t.any(arguments.chain(effects.allows(other).then_some(escaped)))
            };
            let (read, mut write, holds) =
                (by(arg::READ, may::READ_OTHER), by(arg::WRITE, may::WRITE_OTHER), by(arg::ALL, may::ALL));
            if matches!(info.kind, ObjectKind::Parameter { index, .. } if self.run.pair.source_bound.arg(index) & arg::WRITE == 0)
                || self.run.pair.spaces.is_constant(info.space)
            {
                write = Term::FALSE;
            }
            let on_stack = info.kind == ObjectKind::Stack && self.run.frame.stack.contains(&object);
            if holds != Term::FALSE && info.has_bytes() && (effects.reaches_stack() || !on_stack) {
                reach.push(Reach { object, read, write, holds });
            } else if on_stack {
                self.run.approximate_if(
                    t.and(t.or(read, write), t.bool(self.run.side == Side::Src)),
                    "a tail call that is given the caller's stack",
                );
            }
        }
        through.into_iter().for_each(|(object, ..)| self.run.share(object));
        Ok(reach)
    }

    pub(super) fn footprint(
        &mut self,
        effects: &Effects,
        passed: &[Passed],
        other: u16,
        through: u8,
    ) -> Result<Footprint> {
        let bound = &self.run.pair.source_bound;
        let mut pointers = passed.iter().filter(|one| one.allowed & through != 0).map(|one| one.pointer).collect_vec();
        if effects.allows(other) {
            if bound.allows(other) {
                return Ok(None);
            }
            // The source may access no other memory than its parameters'.
            for object in self.run.present() {
                let info = &self.run.out.objects[object];
                if matches!(info.kind, ObjectKind::Parameter { index, .. } if bound.arg(index) & through != 0) {
                    pointers.push(info.pointer);
                }
            }
        }
        let mut ranges = Vec::new();
        for pointer in pointers {
            let external =
                self.memory.places(self.run, pointer.provenance)?.into_iter().find(|place| place.1 == Place::EXTERNAL);
            let (low, high) = self.memory.bounds(self.run, pointer.provenance)?;
            if let Some((when, _)) = external.filter(|_| low != high) {
                ranges.push(Range { when, low, high, provenance: Some(pointer.provenance) });
            }
        }
        Ok(Some(ranges))
    }

    /// Attributes that only the target gives itself are broken by a callee that may do more.
    pub(super) fn check_own_promises(
        &mut self,
        effects: &Effects,
        passed: &[Passed],
        writes: &Footprint,
        key: Term,
        is_event: bool,
    ) -> Result<()> {
        let t = self.run.t;
        let (own, source) = (self.run.own_effects.clone(), &self.run.pair.source_bound);
        let added = |effect: u16| effects.allows(effect) && source.allows(effect) && !own.allows(effect);
        let whole = [
            may::READ_OTHER,
            may::WRITE_OTHER,
            may::READ_HIDDEN,
            may::WRITE_HIDDEN,
            may::WRITE_ERRNO,
            may::SYNC,
            may::CALL_BACK,
        ];
        let mut broken = t.bool(whole.into_iter().any(added));
        if added(may::FREE) {
            // What it cannot write it cannot free, and the caller may free its own locals.
            let given = passed.iter().map(|one| t.not(provenance::is_local(t, one.pointer.provenance)));
            broken = t.any(given.chain([broken, t.bool(effects.allows(may::WRITE_OTHER | may::WRITE_HIDDEN))]));
        }
        for one in passed {
            let bases = self.run.bases(one.pointer.provenance);
            let external = t.any(
                self.memory
                    .places(self.run, one.pointer.provenance)?
                    .iter()
                    .filter(|place| place.1 == Place::EXTERNAL)
                    .map(|place| place.0),
            );
            let unbased =
                t.all([external, t.not(t.any(bases.iter().map(|base| base.0))), t.not(t.is_zero(one.pointer.bits))]);
            for (through, other) in [(arg::READ, may::READ_OTHER), (arg::WRITE, may::WRITE_OTHER)] {
                let adds = one.allowed & through != 0 && source.allows(other) && !own.allows(other);
                broken = t.or(broken, t.and(unbased, t.bool(adds)));
            }
            for (when, object) in bases {
                let ObjectKind::Parameter { index, .. } = self.run.out.objects[object].kind else { continue };
                let added = one.allowed & source.arg(index) & !own.arg(index) & !arg::RETURN & !arg::ALIAS;
                broken = t.or(broken, t.and(when, t.bool(added != 0)));
            }
        }
        let misbehaves = self.run.w.flag("misbehaves", &[key]);
        self.run.undefined_if(
            t.and(broken, misbehaves),
            "calls a function that may do what the caller's attributes rule out",
        );
        let pointers = self.run.pair.unit(Side::Tgt).function.params.iter().enumerate();
        let exclusive =
            pointers.filter(|(index, _)| source.arg(*index) & !own.arg(*index) & arg::ALIAS != 0).count() > 0;
        let touches =
            is_event || effects.allows(may::READ_OTHER) || writes.as_ref().is_none_or(|ranges| !ranges.is_empty());
        self.run.claim(
            t.bool(exclusive && (touches || effects.any_arg(arg::READ))),
            "a new `noalias` parameter in a function with calls",
            &[],
        );
        Ok(())
    }

    /// Gives new contents to all that the callee may write.
    pub(super) fn write_back(
        &mut self,
        effects: &Effects,
        reach: &[Reach],
        (reads, writes): (&Footprint, Footprint),
        key: Term,
    ) {
        let (t, known) = (self.run.t, self.run.known_pointers());
        let given = |base| Given { key: Some(key), base, known: known.clone() };
        for one in reach {
            let info = &self.run.out.objects[one.object];
            // Bytes that the callee cannot read, and leaves alone, keep what they had.
            let partly = t.and(one.write, one.read) != one.write || self.run.pair.has_invariants;
            let when = t.and(one.write, self.run.region(one.object).alive);
            self.run.change(
                one.object,
                when,
                Change::Havoc { given: given(info.is_local().then_some(info.base)), within: None, partly },
            );
        }
        let partly = match (reads, &writes) {
            _ if self.run.pair.has_invariants => true,
            (None, _) => false,
            (Some(_), None) => true,
            (Some(read), Some(written)) => !written.iter().all(|range| read.contains(range)),
        };
        if writes.is_some() && effects.allows(may::WRITE_ERRNO) && self.run.pair.source_bound.allows(may::WRITE_ERRNO) {
            self.set_errno(key, Term::TRUE);
        }
        if writes.as_ref().is_none_or(|ranges| !ranges.is_empty()) {
            self.run.change(0, Term::TRUE, Change::Havoc { given: given(None), within: writes.map(Rc::from), partly });
        }
        if self.run.w.setup.threads && effects.allows(may::SYNC) && self.run.pair.source_bound.allows(may::SYNC) {
            self.run.state.sync = self.run.w.happened(self.run.state.sync, Term::TRUE, Happening::Synchronise(key));
        }
    }

    /// Where `when` holds, `errno` may get the value that `key` selects.
    pub(super) fn set_errno(&mut self, key: Term, when: Term) {
        let (t, width) = (self.run.t, self.run.pair.address_bits());
        let low = t.and(t.not(self.run.w.input("errno", &[], width, Bias::Zero)), t.signed(width, -8));
        let errno = Range { when: Term::TRUE, low, high: t.add(low, t.int(width, 4)), provenance: None };
        self.run.approximate_if(t.and(when, t.ne(low, t.signed(width, -8))), "where `errno` is");
        let given = Given { key: Some(key), base: None, known: self.run.known_pointers() };
        self.run.change(0, when, Change::Havoc { given, within: Some([errno].into()), partly: true });
    }

    pub(super) fn may_free(&mut self, effects: &Effects, passed: &[Passed], reach: &[Reach], key: Term) {
        let t = self.run.t;
        if !effects.allows(may::FREE) {
            return;
        }
        let bound = &self.run.pair.source_bound;
        let writes = bound.allows(may::WRITE_OTHER) || bound.any_arg(arg::WRITE);
        let external = bound.allows(may::FREE) && writes;
        for one in reach {
            let info = &self.run.out.objects[one.object];
            if info.kind == ObjectKind::Heap || external && !info.is_local() {
                let freed =
                    t.all([one.holds, one.write, self.run.w.frees(key, provenance::block(t, info.pointer.provenance))]);
                self.run.update(one.object, |region| region.alive = t.and(region.alive, t.not(freed)));
            }
        }
        if !external {
            return;
        }
        let freeable = passed.iter().filter(|one| one.allowed & arg::FREE != 0 && one.allowed & arg::WRITE != 0);
        let only: Option<Rc<[Term]>> = (!effects.allows(may::WRITE_OTHER | may::WRITE_HIDDEN))
            .then(|| freeable.map(|one| provenance::block(t, one.pointer.provenance)).collect());
        self.run.state.frees = self.run.w.happened(self.run.state.frees, Term::TRUE, Happening::MayFree(key, only));
        // LLVM takes these to stay allocated, although nothing in the LangRef says that they do.
        let mut kept = self.memory.dereferenceable.clone();
        if !effects.allows(may::WRITE_OTHER) {
            kept.extend(self.run.out.touches.iter().map(|touch| provenance::block(t, touch.provenance)).unique());
        }
        for block in kept {
            self.run
                .approximate_if(self.run.w.frees(key, block), "a call that frees memory which LLVM assumes to stay");
        }
    }
}
