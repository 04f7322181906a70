//! Loads and stores, plain and volatile.

use std::rc::Rc;

use tv_parser::ir::{Access, Inst, Operand, Type};
use tv_term::Term;

use super::permissions::MAX_BYTEWISE;
use super::{AliasId, Allocation, Location, Node, Place, Want, has_metadata, provenance};
use crate::behaviour::{EventKind, EventOperand, ObjectKind, Touch};
use crate::calls::effects::arg;
use crate::exec::Executor;
use crate::step::Result;
use crate::value::{Scalar, Value};

/// A pointer operand, with what its instruction says of it.
#[derive(Clone, Copy)]
pub(crate) struct Pointer {
    pub value: Scalar,
    pub space: u32,
    pub align: u64,
    pub alias: AliasId,
    pub volatile: bool,
    pub atomic: bool,
    /// The size of each element of an element-wise atomic transfer; 0 for any other access.
    pub piece: u64,
}

impl Pointer {
    pub fn new(value: Scalar, space: u32) -> Pointer {
        Pointer { value, space, align: 1, alias: AliasId::NONE, volatile: false, atomic: false, piece: 0 }
    }

    pub fn location(self) -> Location {
        let (address, provenance) = (self.value.bits, Some(self.value.provenance));
        Location { space: Some(self.space), address, align: self.align, provenance, alias: self.alias }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    Write,
}

impl Executor<'_, '_> {
    pub(crate) fn pointer(&mut self, inst: &Inst, operand: &Operand, ty: &Type, access: &Access) -> Result<Pointer> {
        let Type::Ptr(space) = operand.ty else { unreachable!("a verified access has a pointer") };
        let pointer = Pointer {
            value: self.operand(operand)?[0],
            space,
            align: access.align.unwrap_or_else(|| self.pair.layout.abi_align(ty)),
            alias: self.alias_of(inst)?,
            volatile: access.volatile,
            atomic: access.atomic.is_some(),
            piece: 0,
        };
        Ok(if self.store_size(ty) > 0 { self.in_own_space(pointer) } else { pointer })
    }

    pub(crate) fn misaligned(&self, address: Term, align: u64) -> Term {
        let t = self.t;
        match align.trailing_zeros().min(t.width(address)) {
            0 => Term::FALSE,
            zeros => t.not(t.is_zero(t.trunc(address, zeros))),
        }
    }

    /// Whether the allocation behind a pointer is alive. A dead stack object may still be read.
    pub(crate) fn is_alive(&mut self, pointer: Term, usage: Option<Use>) -> Result<Term> {
        let t = self.t;
        let mut alive = Term::FALSE;
        for (when, allocation) in self.allocations(pointer)? {
            let here = match allocation {
                Allocation::Local(local)
                    if usage == Some(Use::Read) && self.out.objects[local].kind == ObjectKind::Stack =>
                {
                    Term::TRUE
                }
                Allocation::Local(local) => self.region(local).alive,
                Allocation::Outside => self.w.alive(self.state.frees, provenance::block(t, pointer)),
                Allocation::Global(_) | Allocation::None => Term::TRUE,
            };
            alive = t.or(alive, t.and(when, here));
        }
        for (based, object) in self.bases(pointer) {
            if self.out.objects[object].has_bytes() {
                alive = t.ite(based, self.region(object).alive, alive);
            }
        }
        Ok(alive)
    }

    /// Checks an access of `size` bytes, which happens where `when` holds. Gives the pointer without undef.
    pub(crate) fn access(&mut self, mut pointer: Pointer, size: Term, usage: Use, when: Term) -> Result<Pointer> {
        let t = self.t;
        self.check_space(pointer.space)?;
        pointer.value = self.defined(pointer.value, when, "has an address that is");
        let Scalar { bits, provenance, .. } = pointer.value;
        let (address, when) = (self.w.flat(pointer.space, bits), t.and(when, t.not(t.is_zero(size))));
        self.undefined_if(t.and(when, self.misaligned(bits, pointer.align)), "is misaligned");
        let (mut mutable, mut constant) = (Term::FALSE, Term::FALSE);
        for (here, allocation) in self.allocations(provenance)? {
            match allocation {
                Allocation::Local(local) => {
                    // Whether the access is aligned then depends on where the local happens to be.
                    self.out.objects[local].compared |= pointer.align > self.out.objects[local].align;
                    let forbidden = usage == Use::Write && self.read_only_copies.contains(&local);
                    self.undefined_if(
                        t.all([when, here, t.bool(forbidden)]),
                        "writes to a `byval` copy in spite of its attributes",
                    );
                }
                Allocation::Global(index) if self.place_global(index)?.constant => constant = t.or(constant, here),
                Allocation::Outside => {
                    let read_only = self.w.is_read_only(provenance::block(t, provenance));
                    constant = t.or(constant, t.and(here, read_only));
                    mutable = t.or(mutable, here);
                }
                Allocation::Global(_) | Allocation::None => mutable = t.or(mutable, here),
            }
        }
        self.check_allowed(provenance, mutable, usage, when);
        if pointer.volatile {
            self.capture(provenance, arg::ADDRESS, when);
            self.expose(provenance)?;
            self.check_volatile_allowed(t.and(when, t.not(provenance::is_local(t, provenance))));
            let reshaped = t.and(provenance::is_local(t, provenance), t.bool(self.pair.locals_differ));
            self.approximate_if(
                t.and(when, reshaped),
                "where the parts of a split local are, which a volatile access shows",
            );
        } else {
            self.check_allocated(pointer, size, usage, when)?;
            self.after_volatile_reads(address, size, when);
            if usage == Use::Write {
                let constant = t.or(constant, t.bool(self.pair.spaces.is_constant(pointer.space)));
                self.undefined_if(t.and(when, constant), "writes to constant memory");
                if !pointer.atomic {
                    let shared = self.is_shared(provenance)?;
                    let history = self.permissions_of(provenance);
                    self.require_permission(history, address, size, t.and(when, shared));
                }
            }
        }
        if usage == Use::Write {
            if pointer.volatile || pointer.atomic {
                let early =
                    self.uninitialised(provenance, address, t.as_u64(size).unwrap_or(1).clamp(1, MAX_BYTEWISE) as u32);
                self.undefined_if(t.and(when, early), "is volatile or atomic, and so cannot initialise a parameter");
            } else {
                self.initialise(provenance, address, size, when);
            }
            self.write_near_invariants(address, size, when);
        } else {
            self.note_read(pointer, address, size, when)?;
        }
        let (guard, writes, frees) = (t.and(self.state.guard, when), usage == Use::Write, self.state.frees);
        let Pointer { volatile, alias, align, .. } = pointer;
        let touch = Touch { guard, at: self.at, address, size, align, provenance, writes, volatile, alias, frees };
        self.out.touches.push(touch);
        if self.is_stepping() {
            self.step_access(pointer, touch)?;
        }
        Ok(pointer)
    }

    fn check_allocated(&mut self, pointer: Pointer, size: Term, usage: Use, when: Term) -> Result<()> {
        let t = self.t;
        let Scalar { bits, provenance, .. } = pointer.value;
        let outside = t.and(when, t.not(self.in_bounds(pointer.value, pointer.space, Some(size))?));
        self.undefined_if(outside, "is outside the bounds of its allocation");
        let made = provenance::is_from_integer(t, provenance);
        self.approximate_if(t.and(outside, made), "the bounds of a pointer that is made from an integer");
        let alive = self.is_alive(provenance, Some(usage))?;
        self.undefined_if(t.and(when, t.not(alive)), "accesses an allocation that is dead");
        self.approximate_if(t.all([when, made, t.not(alive)]), "the life of a pointer that is made from an integer");
        let elsewhere = t.not(self.w.lies_in(pointer.space, self.w.flat(pointer.space, bits)));
        self.undefined_if(t.and(when, elsewhere), "accesses memory of another address space");
        if pointer.space == 0 && self.w.null_is_valid() && !self.frame.plan.function.attrs.has("null_pointer_is_valid")
        {
            self.undefined_if(t.and(when, t.is_zero(bits)), "accesses the null address");
        }
        if self.pair.spaces.is_constant(pointer.space) && self.bases(provenance).is_empty() {
            let unnamed = self.allocations(provenance)?.iter().any(|case| case.1 == Allocation::Outside);
            self.claim(t.and(when, t.bool(unnamed)), "constant memory that is not a parameter's", &[bits]);
        }
        Ok(())
    }

    /// The nodes that a read through a pointer may come from.
    pub(crate) fn sources(&mut self, pointer: Pointer) -> Result<Rc<[(Term, Node, Location)]>> {
        let places = self.places(pointer.value.provenance)?.into_iter();
        places.map(|(when, place)| self.locate(place, pointer.location()).map(|(node, at)| (when, node, at))).collect()
    }

    /// The value behind a pointer that [`Self::access`] has checked.
    pub(crate) fn read_value(&mut self, pointer: Pointer, ty: &Type) -> Result<Value> {
        let t = self.t;
        let sources = self.sources(pointer)?;
        let (address, provenance) = (self.w.flat(pointer.space, pointer.value.bits), pointer.value.provenance);
        let racy = if self.w.has_atomics && !pointer.atomic && !pointer.volatile {
            self.is_shared(provenance)?
        } else {
            Term::FALSE
        };
        let value = self.decode(ty, 0, &mut |x, offset, size, want| {
            let mut value = None;
            for &(when, node, at) in sources.iter().rev() {
                let here = x.w.read(node, x.w.advanced(at, offset), size, want);
                value = Some(value.map_or(here, |rest| Scalar::select(t, when, here, rest)));
            }
            let address = t.add(address, t.int(t.width(address), offset));
            let value = value.unwrap_or_else(|| x.w.read(Node::POISON, Location::at(address, 1), size, want));
            let value = if racy == Term::FALSE { value } else { x.racing(value, provenance, address, racy) };
            Ok(x.poison_if_uninitialised(value, provenance, address, size))
        })?;
        Ok(self.independent(value))
    }

    /// Writes a value through a pointer that [`Self::access`] has checked.
    pub(crate) fn write_value(&mut self, pointer: Pointer, ty: &Type, value: &[Scalar], when: Term) -> Result<()> {
        let t = self.t;
        let mut parts = Vec::new();
        self.encode(ty, 0, &mut &*value, &mut parts)?;
        for (here, place) in self.places(pointer.value.provenance)? {
            let (when, Place::Region(object)) = (t.and(when, here), place) else { continue };
            let (before, at) = self.locate(place, pointer.location())?;
            let mut node = before;
            for (offset, part) in &parts {
                node = self.w.changed(node, Term::TRUE, self.write_part(self.w.advanced(at, *offset), part));
            }
            let node = self.w.merge_memories(when, node, before);
            self.update(object, |region| region.node = node);
            for scalar in value {
                let mut held: Vec<_> =
                    self.addressed_by(*scalar)?.into_iter().map(|local| (Term::TRUE, local)).collect();
                if scalar.provenance != Term::FALSE {
                    let lasting =
                        if self.out.objects[object].is_local() { self.region(object).escaped } else { Term::TRUE };
                    self.capture(scalar.provenance, arg::ADDRESS | arg::KEEP, t.and(when, lasting));
                    held.extend(self.referents(scalar.provenance)?);
                }
                held.into_iter().for_each(|(points, referent)| self.hold(object, referent, t.and(when, points)));
            }
        }
        Ok(())
    }

    pub(crate) fn size_term(&mut self, ty: &Type) -> Term {
        self.t.int(self.pair.address_bits(), self.store_size(ty))
    }

    /// <https://llvm.org/docs/LangRef.html#load-instruction>
    pub(crate) fn load(&mut self, inst: &Inst, operand: &Operand, access: &Access) -> Result<Value> {
        let (pointer, size) = (self.pointer(inst, operand, &inst.ty, access)?, self.size_term(&inst.ty));
        let pointer = self.access(pointer, size, Use::Read, Term::TRUE)?;
        let mut value = self.read_value(pointer, &inst.ty)?;
        let spaces = &self.pair.spaces;
        if spaces.is_constant(pointer.space) && inst.ty == Type::Ptr(spaces.generic()) {
            self.approximate_if(Term::TRUE, "a generic pointer in constant memory, which LLVM takes to be global");
        }
        if access.volatile && !self.is_stepping() {
            let key = self.volatile_event("load", pointer, &inst.ty, ("the memory that it reads", &value), access)?;
            let answer = self.answer("volatile", key, &inst.ty, &self.known_pointers())?;
            self.note_volatile_read(pointer, size, &value, &answer);
            value = answer;
        }
        if let Some(atomic) = &access.atomic {
            value = self.atomic_load(pointer, &inst.ty, atomic, value)?;
        }
        if has_metadata(inst, "invariant.load") {
            value = self.invariant_load(pointer, &inst.ty, value)?;
        }
        if has_metadata(inst, "invariant.group") && !access.volatile && access.atomic.is_none() {
            value = self.invariant_group(pointer, &inst.ty, value);
        }
        Ok(value)
    }

    fn note_volatile_read(&mut self, pointer: Pointer, size: Term, there: &[Scalar], answer: &[Scalar]) {
        let t = self.t;
        let mut differs = Term::FALSE;
        for (&there, &answer) in there.iter().zip(answer) {
            let (there, answer) = (self.w.first_member(there), self.w.first_member(answer));
            differs = t.any(there.terms().into_iter().zip(answer.terms()).map(|(a, b)| t.ne(a, b)).chain([differs]));
        }
        let address = self.w.flat(pointer.space, pointer.value.bits);
        self.volatile_reads.push((t.and(self.state.guard, differs), address, size));
    }

    /// LLVM takes a volatile load of ordinary memory to give the bytes that later accesses find, and the LangRef does
    /// not say. So a run in which it gave others is no counterexample.
    fn after_volatile_reads(&mut self, address: Term, size: Term, when: Term) {
        let t = self.t;
        let overlapping = self
            .volatile_reads
            .iter()
            .map(|&(differed, start, length)| t.and(differed, super::overlap(t, (address, size), (start, length))));
        let stale = t.and(when, t.any(overlapping));
        self.approximate_if(stale, "whether a volatile load gives the bytes that later accesses find");
    }

    /// <https://llvm.org/docs/LangRef.html#store-instruction>
    pub(crate) fn store(&mut self, inst: &Inst, stored: &Operand, operand: &Operand, access: &Access) -> Result<Value> {
        let value = self.operand(stored)?;
        let (pointer, size) = (self.pointer(inst, operand, &stored.ty, access)?, self.size_term(&stored.ty));
        let pointer = self.access(pointer, size, Use::Write, Term::TRUE)?;
        self.write_value(pointer, &stored.ty, &value, Term::TRUE)?;
        if has_metadata(inst, "invariant.group") {
            self.invariant_group(pointer, &stored.ty, value.clone());
        }
        if let Some(atomic) = &access.atomic {
            self.atomic_store(pointer, &stored.ty, atomic, &value)?;
        }
        if access.volatile {
            self.publish(&value, Term::TRUE)?;
            let key =
                self.volatile_event("store", pointer, &stored.ty, ("the value that it writes", &value), access)?;
            self.may_halt(key, Term::TRUE);
        }
        Ok(Value::new())
    }

    /// A volatile store need not return.
    pub(super) fn may_halt(&mut self, key: Term, when: Term) {
        let halts = self.t.and(when, self.w.flag("stalls", &[key]));
        self.stall(halts, "is a volatile store, after which execution need not go on", true);
        self.narrow(self.t.not(halts));
    }

    pub(super) fn address_operand(&self, name: &'static str, pointer: Pointer) -> EventOperand {
        // Only for a volatile access does it matter through which space the bytes are reached.
        let generic = self.pair.spaces.generic();
        let (bits, space) = match !pointer.volatile && self.w.is_specific(pointer.space) {
            true => (self.w.address_in(generic, self.w.flat(pointer.space, pointer.value.bits)), generic),
            false => (pointer.value.bits, pointer.space),
        };
        let value = Scalar { bits, provenance: provenance::none(self.t), ..pointer.value };
        EventOperand { name: name.into(), ty: Type::Ptr(space), value, uncaptured: false }
    }

    pub(crate) fn value_operands(
        &mut self,
        name: &'static str,
        ty: &Type,
        value: &[Scalar],
    ) -> Result<Vec<EventOperand>> {
        let leaves = self.leaf_types(ty)?.into_iter().zip(value);
        Ok(leaves.map(|(ty, &value)| EventOperand { name: name.into(), ty, value, uncaptured: false }).collect())
    }

    pub(super) fn volatile_event(
        &mut self,
        what: &str,
        pointer: Pointer,
        ty: &Type,
        (name, value): (&'static str, &[Scalar]),
        access: &Access,
    ) -> Result<Term> {
        let mut operands = vec![self.address_operand("its address", pointer)];
        operands.extend(self.value_operands(name, ty, value)?);
        let space = if pointer.space == 0 { String::new() } else { format!(" in address space {}", pointer.space) };
        let atomic = if access.atomic.is_some() { "atomic " } else { "" };
        let key = self.emit(
            EventKind::Volatile,
            format!("volatile {atomic}{what} of {ty}{space}"),
            operands,
            Vec::new(),
            Term::TRUE,
        );
        self.state.hidden = self.state.clock;
        Ok(key)
    }

    /// One byte behind a pointer, at any distance.
    pub(crate) fn read_byte(&mut self, pointer: Pointer, distance: Term, want: Want) -> Result<Scalar> {
        let t = self.t;
        let mut value = None;
        for &(when, node, at) in self.sources(pointer)?.iter().rev() {
            let address = t.add(at.address, t.zext_or_trunc(distance, t.width(at.address)));
            let here = self.w.read(node, Location { address, align: 1, ..at }, 1, want);
            value = Some(value.map_or(here, |rest| Scalar::select(t, when, here, rest)));
        }
        let value = value.unwrap_or_else(|| self.w.read(Node::POISON, Location::at(distance, 1), 1, want));
        let start = self.w.flat(pointer.space, pointer.value.bits);
        let address = t.add(start, t.zext_or_trunc(distance, t.width(start)));
        Ok(self.poison_if_uninitialised(value, pointer.value.provenance, address, 1))
    }

    /// Stands for all of the `size` bytes behind a pointer in an event: the one at a probe.
    pub(crate) fn bytes_operand(&mut self, name: String, pointer: Pointer, size: Term) -> Result<EventOperand> {
        let distance = self.w.distance_probe("");
        let value = self.read_byte(pointer, distance, Want::Provenance)?.poison_if(self.t, self.t.uge(distance, size));
        Ok(EventOperand { name: name.into(), ty: Type::Int(8), value, uncaptured: false })
    }
}
