//! What an unknown callee can reach of its caller's memory, and what it may do there.

use std::rc::Rc;

use itertools::Itertools;
use tv_parser::ir::{AttributeArg, Call, Type};
use tv_term::Term;

use super::{Callee, Calls};
use crate::annotations::attributes::united;
use crate::annotations::calls::argument_attributes;
use crate::annotations::effects::{Arg, Effects, May, holds_pointer};
use crate::assumption::Assumption;
use crate::behaviour::{CallWrite, Cause, Condition, ObjectKind};
use crate::calls::bound::MOOT;
use crate::memory::access::Pointer;
use crate::memory::objects::Place;
use crate::run::guide::Latitude;
use crate::step::Result;
use crate::value::{Scalar, Value};
use crate::world::history::Happening;
use crate::world::nodes::{Change, Content, Given, Node};
use crate::world::provenance;
use crate::world::view::Range;

/// A pointer that is passed to the callee.
#[derive(Clone, Copy)]
pub(super) struct Passed {
    pub index: usize,
    pub pointer: Scalar,
    pub allowed: Arg,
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
                self.run.capture(pointer.provenance, Arg::ADDRESS | Arg::KEEP, Term::TRUE);
                self.run.keep(pointer.provenance, Term::TRUE);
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
                // The callee is bound by what the function is known to do with its parameters.
                if let [(Term::TRUE, object)] = self.run.bases(pointer.provenance)[..]
                    && let ObjectKind::Parameter { index, .. } = self.run.out.objects[object].kind
                {
                    let bound = self.run.env.callee_bound.arg(index);
                    let handover = self.run.here(
                        t.bool((allowed - bound).intersects(Arg::KEEP)),
                        "a parameter that must not be captured, passed to a callee that may",
                    );
                    self.run.out.omissions.extend(handover.map(|one| Condition { cause: Cause::Handover, ..one }));
                    allowed &= bound | Arg::RETURN | Arg::ALIAS;
                }
                self.doubt_keeping(call, effects, pointer, &mut allowed)?;
                if allowed.intersects(Arg::KEEP) {
                    self.doubt_first_escape(effects, pointer, allowed)?;
                    self.memory.escape(self.run, pointer.provenance, Term::TRUE)?;
                    self.run.keep(pointer.provenance, t.bool(effects.allows(May::WRITE_OTHER | May::WRITE_HIDDEN)));
                }
                let gives_back = effects.writes() && allowed.intersects(Arg::KEEP)
                    || holds_pointer(&call.ty.ret) && allowed.intersects(Arg::RETURN_PROVENANCE);
                if gives_back {
                    self.run.lend(pointer.provenance);
                }
                if allowed.contains(Arg::ADDRESS) && !allowed.intersects(Arg::KEEP) {
                    self.memory.publish_address(self.run, pointer.provenance, Term::TRUE)?;
                }
                if allowed.intersects(Arg::READ) {
                    for (when, holder) in self.memory.referents(self.run, pointer.provenance)? {
                        self.memory.escape_contents(self.run, holder, when);
                    }
                }
                if allowed & Arg::KEEP == Arg::KEEP_TO_READ {
                    let local = t.any(
                        self.memory.referents(self.run, pointer.provenance)?.into_iter().map(|referent| referent.0),
                    );
                    let bounds = self.memory.bounds(self.run, pointer.provenance)?;
                    let is_written = t.and(local, self.run.w.callees_may_write(bounds));
                    self.run.approximate_if(is_written, "a pointer that is captured for reading only");
                }
                let attrs = united(&argument_attributes(call, callee.function, index));
                if let (Some(AttributeArg::Intervals(intervals)), Type::Ptr(space), false) =
                    (attrs.get("initializes"), &call.args[index].ty, attrs.has("byval"))
                {
                    self.about_to_initialise(effects, (Pointer::new(pointer, *space), allowed), intervals, args)?;
                }
                passed.push(Passed { index, pointer, allowed });
            }
        }
        Ok(passed)
    }

    /// A callee that writes no more than its arguments' memory can keep a pointer only there, in its result or in an
    /// exception. Its caller must then pass it on, and a pass may have seen that it does not.
    fn doubt_keeping(&mut self, call: &Call, effects: &Effects, pointer: Scalar, allowed: &mut Arg) -> Result<()> {
        let is_dropped = call.callee_name().is_some_and(|name| self.run.env.trend(name).is_lt());
        let is_confined = !effects.allows(May::WRITE_OTHER | May::WRITE_HIDDEN) && (is_dropped || !effects.writes());
        if !is_confined || !allowed.intersects(Arg::KEEP) {
            return Ok(());
        }
        if self.run.guide.takes(Latitude::LeaveInexact) && !effects.writes() {
            *allowed -= Arg::KEEP;
            return Ok(());
        }
        let referents = self.memory.referents(self.run, pointer.provenance)?;
        let is_tracked = self.run.t.any(referents.into_iter().map(|referent| referent.0));
        self.run
            .approximate_if(is_tracked, "a pointer that a callee may keep, but only in its arguments or its result");
        Ok(())
    }

    /// An object that escapes by this very argument is open to the callee here, although the argument's attributes bind
    /// every pointer that it can have to it.
    fn doubt_first_escape(&mut self, effects: &Effects, pointer: Scalar, allowed: Arg) -> Result<()> {
        let t = self.run.t;
        if allowed.contains(Arg::WRITE) {
            return Ok(());
        }
        let bounds = self.memory.bounds(self.run, pointer.provenance)?;
        let writes = t.bool(effects.allows(May::WRITE_OTHER));
        let reads = t.bool(!allowed.intersects(Arg::ACCESS) && effects.allows(May::READ_OTHER));
        let oversteps = t.or(reads, t.and(writes, self.run.w.callees_may_write(bounds)));
        for (when, object) in self.memory.referents(self.run, pointer.provenance)? {
            if self.run.out.objects[object].has_bytes() {
                let is_first = t.all([when, oversteps, t.not(self.run.region(object).escaped)]);
                self.run.approximate_if(is_first, "an object that first escapes by an argument that restricts its use");
            }
        }
        Ok(())
    }

    /// The callee cannot see the bytes that it `initializes`, unless it has another pointer to them.
    fn about_to_initialise(
        &mut self,
        effects: &Effects,
        (to, allowed): (Pointer, Arg),
        intervals: &[(i64, i64)],
        args: &[Value],
    ) -> Result<()> {
        if self.run.guide.takes(Latitude::PoisonInexact) {
            return intervals.iter().try_for_each(|&(low, high)| self.memory.poison_bytes(self.run, to, low..high));
        }
        let (t, width) = (self.run.t, self.run.env.address_bits());
        let mut hidden = t.bool(!effects.allows(May::READ_OTHER));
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
        hidden = t.and(hidden, t.bool(others == 1 && !effects.allows(May::UNWIND)));
        // Only the callee finds poison there. What it leaves alone is undef afterwards, which a replay must not overstate.
        let is_read = allowed.intersects(Arg::READ) && !self.run.guide.takes(Latitude::LeaveInexact);
        let content = match self.run.w.setup.pins.is_some() && !is_read {
            true => self.run.blank_content(Node::UNDEF),
            false => Content::Repeat(Scalar::new(t.zero(8)).poison_if(t, Term::TRUE)),
        };
        for &(low, high) in intervals {
            let start = Scalar { bits: t.add(to.value.bits, t.signed(t.width(to.value.bits), low)), ..to.value };
            let size = t.signed(width, high.wrapping_sub(low));
            self.memory.write_bytes(self.run, Pointer { value: start, ..to }, size, &content, hidden)?;
        }
        Ok(())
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
            let by = |wanted: Arg, other: May| {
                let arguments =
                    through.iter().filter(|one| one.0 == object && one.2.intersects(wanted)).map(|one| one.1);
                t.any(arguments.chain(effects.allows(other).then_some(escaped)))
            };
            let (read, mut write, holds) =
                (by(Arg::READ, May::READ_OTHER), by(Arg::WRITE, May::WRITE_OTHER), by(Arg::all(), May::all()));
            if matches!(info.kind, ObjectKind::Parameter { index, .. } if !self.run.env.bound.lets(index, Arg::WRITE))
                || self.run.env.spaces.is_constant(info.space)
            {
                write = Term::FALSE;
            }
            let on_stack = info.kind == ObjectKind::Stack && self.run.frame.stack.contains(&object);
            if holds != Term::FALSE && info.has_bytes() && (effects.reaches_stack() || !on_stack) {
                let is_doubtful = self.memory.shown.contains(&object) && through.iter().all(|one| one.0 != object);
                self.run.approximate_if(
                    t.and(t.bool(is_doubtful), t.or(read, write)),
                    "whether a callee can reach what a volatile access has shown",
                );
                reach.push(Reach { object, read, write, holds });
            } else if on_stack {
                self.run.omit_if(t.or(read, write), "a tail call that is given the caller's stack");
            }
        }
        through.into_iter().for_each(|(object, ..)| self.run.share(object));
        Ok(reach)
    }

    pub(super) fn footprint(
        &mut self,
        effects: &Effects,
        passed: &[Passed],
        other: May,
        through: Arg,
    ) -> Result<Footprint> {
        let bound = self.bound().effects();
        let mut pointers =
            passed.iter().filter(|one| one.allowed.intersects(through)).map(|one| one.pointer).collect_vec();
        if effects.allows(other) {
            if bound.allows(other) {
                return Ok(None);
            }
            // The function may access no other memory than its parameters'.
            for object in self.run.present() {
                let info = &self.run.out.objects[object];
                if matches!(info.kind, ObjectKind::Parameter { index, .. } if bound.lets(index, through)) {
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
        if other == May::READ_OTHER && effects.allows(May::READ_ERRNO) && bound.allows(May::READ_ERRNO) {
            ranges.push(self.errno());
        }
        Ok(Some(ranges))
    }

    /// Gives new contents to all that the callee may write.
    pub(super) fn write_back(
        &mut self,
        effects: &Effects,
        reach: &[Reach],
        (reads, writes): (&Footprint, Footprint),
        key: Term,
    ) {
        self.list_writes(reach, &writes);
        let (t, known) = (self.run.t, self.run.known_pointers());
        let given = |base| Given { key: Some(key), base, known: known.clone() };
        let (spares_all, is_sparing) = (self.run.w.spares_all(key), self.run.w.has_sparing_callees());
        for one in reach.iter().filter(|_| !spares_all) {
            self.memory.may_write_specially(self.run, one.object, one.write);
            let info = &self.run.out.objects[one.object];
            // Bytes that the callee cannot read, and leaves alone, keep what they had.
            let partly = t.and(one.write, one.read) != one.write || self.run.env.focus.has_invariants || is_sparing;
            let when = t.and(one.write, self.run.region(one.object).alive);
            self.run.change(
                one.object,
                when,
                Change::Havoc { given: given(info.is_local().then_some(info.base)), within: None, partly },
            );
        }
        let partly = match (reads, &writes) {
            _ if self.run.env.focus.has_invariants || is_sparing => true,
            (None, _) => false,
            (Some(_), None) => true,
            (Some(read), Some(written)) => !written.iter().all(|range| read.contains(range)),
        };
        if writes.is_some() && effects.allows(May::WRITE_ERRNO) && self.run.env.bound.allows(May::WRITE_ERRNO) {
            self.set_errno(key, Term::TRUE);
        }
        if !spares_all && writes.as_ref().is_none_or(|ranges| !ranges.is_empty()) {
            self.run.change(0, Term::TRUE, Change::Havoc { given: given(None), within: writes.map(Rc::from), partly });
        }
        if self.run.w.setup.threads && effects.synchronises() && self.run.env.bound.allows(May::SYNC) {
            self.run.state.sync = self.run.w.happened(self.run.state.sync, Term::TRUE, Happening::Synchronise(key));
        }
    }

    fn list_writes(&mut self, reach: &[Reach], external: &Footprint) {
        if !self.run.env.focus.has_exclusive_parameters {
            return;
        }
        let parameters = reach.iter().map(|one| (one.write, &self.run.out.objects[one.object]));
        let mut all = parameters
            .filter(|one| !one.1.is_local())
            .map(|(when, one)| (when, Some(one.pointer.provenance)))
            .collect_vec();
        match external {
            None => all.push((Term::TRUE, None)),
            Some(ranges) => all.extend(ranges.iter().map(|range| (range.when, range.provenance))),
        }
        let all = all
            .into_iter()
            .map(|(when, through)| CallWrite { guard: self.run.t.and(self.run.state.guard, when), through });
        self.run.out.call_writes.extend(all.filter(|write| write.guard != Term::FALSE));
    }

    fn errno(&self) -> Range {
        let (t, low) = (self.run.t, self.run.w.errno());
        Range { when: Term::TRUE, low, high: t.add(low, t.int(t.width(low), 4)), provenance: None }
    }

    /// Where `when` holds, `errno` may get the value that `key` selects.
    pub(super) fn set_errno(&mut self, key: Term, when: Term) {
        let (t, errno) = (self.run.t, self.errno());
        self.run.approximate_if(t.and(when, t.ne(errno.low, t.signed(t.width(errno.low), -8))), "where `errno` is");
        let given = Given { key: Some(key), base: None, known: self.run.known_pointers() };
        self.run.change(0, when, Change::Havoc { given, within: Some([errno].into()), partly: true });
    }

    pub(super) fn may_free(&mut self, effects: &Effects, passed: &[Passed], reach: &[Reach], key: Term) {
        let t = self.run.t;
        let bound = &self.run.env.bound;
        let frees =
            |bound: &Effects| bound.allows(May::FREE) && (bound.allows(May::WRITE_OTHER) || bound.any_arg(Arg::WRITE));
        if !effects.whole().contains(May::FREE | May::WRITE_OTHER) || !frees(bound) {
            // It may still have another thread free for it, unless it is `nofree` in LLVM 23.
            let is_older = self.run.module.release < tv_parser::ir::Release::LLVM_23;
            let hands_over = effects.synchronises() && bound.synchronises() && is_older;
            if hands_over && !self.run.w.assumes(Assumption::NoConcurrentFree) {
                self.memory.let_others_free(self.run, key, Term::TRUE);
                self.doubt_frees(effects, key);
            }
        }
        if !effects.allows(May::FREE) {
            return;
        }
        let external = frees(self.bound().effects());
        self.run.approximate_if(t.bool(external && !frees(bound)), MOOT);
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
        let freeable =
            passed.iter().filter(|one| one.allowed.intersects(Arg::FREE) && one.allowed.intersects(Arg::WRITE));
        let only: Option<Rc<[Term]>> = (!effects.allows(May::WRITE_OTHER | May::WRITE_HIDDEN))
            .then(|| freeable.map(|one| provenance::block(t, one.pointer.provenance)).collect());
        self.run.state.frees = self.run.w.happened(self.run.state.frees, Term::TRUE, Happening::MayFree(key, only));
        self.doubt_frees(effects, key);
    }

    /// LLVM takes some blocks to stay allocated over a call, although nothing in the LangRef says that they do.
    fn doubt_frees(&mut self, effects: &Effects, key: Term) {
        let t = self.run.t;
        let mut kept = self.memory.dereferenceable.clone();
        if !effects.allows(May::WRITE_OTHER) {
            kept.extend(self.run.out.touches.iter().map(|touch| provenance::block(t, touch.provenance)).unique());
        }
        for block in kept {
            self.run
                .approximate_if(self.run.w.frees(key, block), "a call that frees memory which LLVM assumes to stay");
        }
    }
}
