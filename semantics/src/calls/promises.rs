//! What a call's arguments and metadata promise of an unknown callee, beyond what it may do.

use tv_parser::ir::{AttributeArg, Call, Inst, Type, Value as Written};
use tv_term::Term;

use crate::annotations::attributes::united;
use crate::annotations::calls::{argument_attribute, argument_attributes, is_tail};
use crate::annotations::effects::{Arg, Effects, May};
use crate::calls::reach::Passed;
use crate::calls::{Callee, Calls};
use crate::ops;
use crate::promise::{Breach, Promise, Standing};
use crate::run::activation::Write;
use crate::run::guide::Latitude;
use crate::step::Result;
use crate::world::THROWS;
use crate::world::tags::AliasId;

impl Calls<'_, '_, '_> {
    /// Makes the promises of the call whose answers `key` selects.
    pub(super) fn make_promises(&mut self, inst: &Inst, call: &Call, callee: Callee, key: Term) -> Result<()> {
        let t = self.run.t;
        if let Some(address) = callee.address {
            let standing = if callee.function.is_some() { Standing::Granted } else { Standing::Relied };
            let arity = Promise::Arity(call.ty.varargs.then_some(call.ty.params.len()));
            self.run.promise(standing, Term::TRUE, arity, &[address.bits]);
        }
        // What such a flag lets a later pass do with the call is not known, so it may be kept or dropped but not added.
        for flag in ops::rewrite_flags(call.flags) {
            self.run.rely(Term::TRUE, Promise::Annotation { opcode: "call".into(), text: flag.into() }, &[key]);
        }
        if self.memory.shows_varargs && is_tail(call) {
            self.run.rely(Term::TRUE, Promise::OffStack, &[key]);
        }
        if let Written::Asm(asm) = &call.callee.value
            && asm.constraints.split(|&byte| byte == b',').any(|constraint| matches!(constraint, b"i" | b"n"))
        {
            for index in (0..call.args.len()).filter(|&index| call.args[index].as_local().is_some()) {
                self.run.rely(Term::TRUE, Promise::VariableOperand, &[key, t.int(u16::BITS, index as u64)]);
            }
        }
        for index in
            (0..call.args.len()).filter(|&index| argument_attribute(call, callee.function, index, "byval").is_some())
        {
            let ours = united(&argument_attributes(call, callee.function, index));
            let declared = callee.known.and_then(|known| known.params.get(index));
            for name in ["readnone", "readonly", "writeonly"] {
                let is_new = ours.has(name) && declared.is_none_or(|param| !param.attrs.has(name));
                self.run.rely(t.bool(is_new), Promise::CopyUse(name), &[key, t.int(u16::BITS, index as u64)]);
            }
        }
        self.promise_tags(inst, key)
    }

    /// The alias metadata of a call speaks of accesses that the run does not see.
    pub(crate) fn promise_tags(&mut self, inst: &Inst, key: Term) -> Result<()> {
        let tags = self.memory.alias_of(self.run, inst)?;
        self.memory.alias.of_calls.extend(Some(tags).filter(|&tags| tags != AliasId::NONE));
        for tag in self.run.w.memory.tags.parts(tags) {
            self.run.rely(Term::TRUE, Promise::CallTag(tag), &[key]);
        }
        Ok(())
    }

    /// Notes what the callee may write through each pointer, and what the pointer's attributes say of that.
    pub(super) fn note_writes(
        &mut self,
        call: &Call,
        callee: Callee,
        effects: &Effects,
        passed: &[Passed],
        key: Term,
    ) -> Result<()> {
        let (t, width) = (self.run.t, self.run.env.address_bits());
        if effects.allows(May::WRITE_OTHER) || effects.any_arg(Arg::WRITE) {
            self.run.note_unseen_writes();
        }
        for one in passed {
            let (Type::Ptr(space), provenance) = (&call.args[one.index].ty, one.pointer.provenance) else { continue };
            let start = self.run.w.flat(*space, one.pointer.bits);
            let attrs = united(&argument_attributes(call, callee.function, one.index));
            let initialised = attrs.get("initializes");
            if let Some(AttributeArg::Intervals(intervals)) = initialised {
                let known = callee.known.and_then(|known| known.params.get(one.index)?.attrs.get("initializes"));
                for &(low, high) in intervals {
                    let (address, size) = (t.add(start, t.signed(width, low)), t.signed(width, high.wrapping_sub(low)));
                    let is_known =
                        matches!(known, Some(AttributeArg::Intervals(known)) if known.contains(&(low, high)));
                    let is_left = self.run.guide.takes(Latitude::LeaveInexact);
                    let subject = [key, t.int(u16::BITS, one.index as u64), address, size];
                    self.run.rely(t.bool(!is_known && !is_left), Promise::Initialises, &subject);
                    if !attrs.has("byval") {
                        let when = t.not(self.is_caught(effects, key));
                        self.run.note_write(Write { when, provenance, address, size, by_call: None });
                    }
                }
                self.run
                    .omit_if(t.bool(!self.run.guide.takes(Latitude::LeaveInexact)), Promise::Initialises.to_string());
            }
            for basis in self.run.all_bases(provenance).into_iter().filter(|_| initialised.is_none()) {
                let is_unsure = self.run.parameter(basis).has_new("initializes") && one.allowed.intersects(Arg::ACCESS);
                let is_early = self.run.is_left_uninitialised(basis.level, basis.position);
                let when = t.all([basis.when, t.bool(is_unsure), is_early]);
                self.run.breach(basis.level, Breach::Kept(basis.index), when, None);
            }

            if one.allowed & Arg::ACCESS == Arg::WRITE {
                self.note_room(effects, one, *space, key)?;
            }
        }
        for one in passed
            .iter()
            .filter(|one| one.allowed.contains(Arg::WRITE) && matches!(call.args[one.index].ty, Type::Ptr(_)))
        {
            let initializes = call.arg_attrs[one.index].has("initializes");
            self.run.leave_to_callee(one.pointer.provenance, key, effects, initializes);
            let write = self.write_by(one, key)?;
            self.run.note_write(write);
        }
        Ok(())
    }

    /// Whether the callee unwinds, so that it need not have initialised anything, and the function may yet return.
    fn is_caught(&self, effects: &Effects, key: Term) -> Term {
        let may_catch = self.run.frame.depth > 0 || self.run.inst().is_some_and(|inst| inst.op.is_terminator());
        self.run.t.and(self.run.t.bool(may_catch && effects.allows(May::UNWIND)), self.run.w.flag(THROWS, &[key]))
    }

    /// What the callee may write through a pointer.
    fn write_by(&mut self, one: &Passed, key: Term) -> Result<Write> {
        let (provenance, (low, high)) = (one.pointer.provenance, self.memory.bounds(self.run, one.pointer.provenance)?);
        let (t, position) = (self.run.t, self.run.t.int(u16::BITS, one.index as u64));
        Ok(Write {
            when: Term::TRUE,
            provenance,
            address: low,
            size: t.sub(high, low),
            by_call: Some(t.concat(key, position)),
        })
    }

    /// A callee that only writes through a pointer sees no bytes there, and so not that some are missing.
    fn note_room(&mut self, effects: &Effects, one: &Passed, space: u32, key: Term) -> Result<()> {
        let (t, size, pointer) = (self.run.t, self.run.w.distance_probe(".written"), one.pointer);
        let mut room = t.and(
            self.memory.in_bounds(self.run, pointer, space, Some(size))?,
            self.memory.is_alive(self.run, pointer.provenance, None)?,
        );
        if !effects.reaches_stack() {
            room = t.and(room, t.not(self.memory.is_on_own_stack(self.run, pointer.provenance)?));
        }
        self.run.rely(t.or(pointer.poison, t.not(room)), Promise::Room, &[key, t.int(u16::BITS, one.index as u64)]);
        Ok(())
    }

    /// Makes poison of what the callee has written through the arguments that have the attribute `dead`.
    pub(super) fn kill_pointees(
        &mut self,
        call: &Call,
        callee: Callee,
        passed: &[Passed],
        dead: &str,
        key: Term,
    ) -> Result<()> {
        for one in passed.iter().filter(|one| argument_attribute(call, callee.function, one.index, dead).is_some()) {
            self.run.approximate_if(self.run.t.bool(self.run.is_stepping()), format!("`{dead}` on an argument"));
            let mut write = self.write_by(one, key)?;
            if let (Some(AttributeArg::Ints(bytes)), &Type::Ptr(space)) =
                (argument_attribute(call, callee.function, one.index, dead), &call.args[one.index].ty)
            {
                let address = self.run.w.flat(space, one.pointer.bits);
                write = Write {
                    address,
                    size: self.run.t.int(self.run.t.width(address), bytes[0]),
                    by_call: None,
                    ..write
                };
            }
            self.memory.spoil(self.run, write)?;
        }
        Ok(())
    }
}
