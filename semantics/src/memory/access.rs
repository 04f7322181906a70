//! Loads and stores, plain and volatile.

use std::rc::Rc;

use itertools::Itertools;
use tv_parser::ir::{Access, Inst, Operand, Type};
use tv_term::{Bias, Term, Terms};

use super::Memory;
use super::objects::{Allocation, Place};
use super::parameters::HiddenCopy;
use super::permissions::MAX_BYTEWISE;
use crate::annotations::effects::{Arg, May};
use crate::behaviour::ObjectKind;
use crate::event::{EventOperand, OperandRole};
use crate::memory::limits::Limits;
use crate::promise::{Breach, Promise};
use crate::run::Run;
use crate::run::activation::Write;
use crate::run::guide::Latitude;
use crate::step::Result;
use crate::value::{Scalar, Value};
use crate::world::nodes::{Change, Content, Location, Node, Racing, overlap};
use crate::world::provenance;
use crate::world::read::Want;
use crate::world::tags::AliasId;
use crate::world::touch::Touch;
use crate::world::view::Range;

impl Memory {
    /// Writes `size` bytes through a pointer that has been checked.
    pub(crate) fn write_bytes(
        &mut self,
        run: &mut Run,
        to: Pointer,
        size: Term,
        content: &Content,
        when: Term,
    ) -> Result<()> {
        if run.t.as_u64(size) == Some(0) {
            return Ok(());
        }
        for (here, place) in self.places(run, to.value.provenance)? {
            if let Place::Region(object) = place {
                let (_, at) = self.locate(run, place, to.location())?;
                run.change(object, run.t.and(when, here), Change::Write { at, size, content: content.clone() });
            }
        }
        Ok(())
    }

    /// Writes poison to the bytes at these offsets from a pointer, which is undefined if they may not be written.
    pub(crate) fn poison_bytes(&mut self, run: &mut Run, to: Pointer, offsets: std::ops::Range<i64>) -> Result<()> {
        let t = run.t;
        let start = Scalar { bits: t.add(to.value.bits, t.signed(t.width(to.value.bits), offsets.start)), ..to.value };
        let size = t.signed(run.env.address_bits(), offsets.end.saturating_sub(offsets.start).max(0));
        let poison = Content::Repeat(Scalar::new(t.zero(8)).poison_if(t, Term::TRUE));
        let to = self.access(run, Pointer::new(start, to.space), size, Use::Write, t.not(t.is_zero(size)))?;
        self.write_bytes(run, to, size, &poison, Term::TRUE)
    }

    pub(crate) fn pointer(
        &mut self,
        run: &mut Run,
        inst: &Inst,
        operand: &Operand,
        ty: &Type,
        access: &Access,
    ) -> Result<Pointer> {
        let Type::Ptr(space) = operand.ty else { unreachable!("a verified access has a pointer") };
        let pointer = Pointer {
            value: self.operand(run, operand)?[0],
            space,
            align: access.align.unwrap_or_else(|| run.env.layout.abi_align(ty)),
            alias: self.alias_of(run, inst)?,
            volatile: access.volatile,
            atomic: access.atomic.is_some(),
            piece: 0,
        };
        Ok(if run.store_size(ty) > 0 { self.in_own_space(run, pointer) } else { pointer })
    }

    /// What an instruction's alias metadata says.
    pub(crate) fn alias_of(&mut self, run: &mut Run, inst: &Inst) -> Result<AliasId> {
        let (id, unclear) = self.alias.tags_of(run, inst);
        for promise in unclear {
            let subject = self.subject(run, inst)?;
            run.omit_if(Term::TRUE, promise.to_string());
            run.rely(Term::TRUE, promise, &subject);
        }
        Ok(id)
    }

    /// Whether the allocation behind a pointer is alive. A dead stack object may still be read.
    pub(crate) fn is_alive(&mut self, run: &mut Run, pointer: Term, usage: Option<Use>) -> Result<Term> {
        let t = run.t;
        let mut alive = Term::FALSE;
        for (when, allocation) in self.allocations(run, pointer)? {
            let here = match allocation {
                Allocation::Local(local)
                    if usage == Some(Use::Read) && run.out.objects[local].kind == ObjectKind::Stack =>
                {
                    Term::TRUE
                }
                Allocation::Local(local) => run.region(local).alive,
                Allocation::Outside => run.w.alive(run.state.frees, provenance::block(t, pointer)),
                Allocation::Global(_) | Allocation::None => Term::TRUE,
            };
            alive = t.or(alive, t.and(when, here));
        }
        for (based, object) in run.bases(pointer) {
            if run.out.objects[object].has_bytes() {
                alive = t.ite(based, run.region(object).alive, alive);
            }
        }
        Ok(alive)
    }

    /// Checks an access of `size` bytes, which happens where `when` holds. Gives the pointer without undef.
    pub(crate) fn access(
        &mut self,
        run: &mut Run,
        mut pointer: Pointer,
        size: Term,
        usage: Use,
        when: Term,
    ) -> Result<Pointer> {
        let t = run.t;
        run.check_space(pointer.space)?;
        pointer.value = run.defined(pointer.value, when, "has an address that is");
        let Scalar { bits, provenance, .. } = pointer.value;
        let (address, when) = (run.w.flat(pointer.space, bits), t.and(when, t.not(t.is_zero(size))));
        run.undefined_if(t.and(when, run.misaligned(bits, pointer.align)), "is misaligned");
        for (here, allocation) in self.allocations(run, provenance)? {
            let Allocation::Local(local) = allocation else { continue };
            // Whether the access is aligned then depends on where the local happens to be.
            run.out.objects[local].compared |= pointer.align > run.out.objects[local].align;
            let Some(&HiddenCopy { level, allowed, .. }) = self.copies.get(&local) else { continue };
            if usage == Use::Write && (pointer.volatile || pointer.atomic) {
                self.may_write_specially(run, local, t.and(when, here));
            }
            let (when, is_running) = (t.and(when, here), level < run.activations.len());
            match usage {
                Use::Write if !allowed.contains(Arg::WRITE) => {
                    run.undefined_if(when, "writes to a `byval` copy in spite of its attributes")
                }
                Use::Read if !allowed.contains(Arg::READ) && is_running => {
                    run.breach(level, Breach::Access, when, Some(address))
                }
                _ => {}
            }
        }
        let (mutable, constant) = self.mutability(run, provenance)?;
        Limits { memory: self }.check_allowed(run, provenance, (address, size), mutable, usage, when)?;
        if pointer.volatile {
            run.capture(provenance, Arg::ADDRESS, when);
            self.expose(run, provenance)?;
            self.publish_volatile(run, pointer.value, when)?;
            let is_dead = t.and(when, t.not(self.is_alive(run, provenance, Some(usage))?));
            run.rely(is_dead, Promise::DeadVolatile, &[address, run.state.clock]);
            // It may access state that the module cannot, and up to LLVM 22 it may synchronise.
            let mut effects = May::READ_INACCESSIBLE | May::WRITE_INACCESSIBLE;
            effects.set(May::SYNC, run.module.release < tv_parser::ir::Release::LLVM_23);
            run.breach_limits(effects, Breach::Volatile, t.and(when, t.not(provenance::is_local(t, provenance))), None);
            let reshaped = t.and(provenance::is_local(t, provenance), t.bool(run.env.focus.locals_differ));
            run.approximate_if(
                t.and(when, reshaped),
                "where the parts of a split local are, which a volatile access shows",
            );
            // The LangRef says that the bytes stay as they are, and not whether the store is defined.
            let is_futile = t.all([when, constant, t.bool(usage == Use::Write)]);
            run.approximate_if(is_futile, "what a volatile store to a constant does");
        } else {
            self.check_allocated(run, pointer, size, usage, when)?;
            self.after_volatile_reads(run, address, size, when);
            if usage == Use::Write {
                let constant = t.or(constant, t.bool(run.env.spaces.is_constant(pointer.space)));
                run.undefined_if(t.and(when, constant), "writes to constant memory");
                let was_constant = t.and(when, t.bool(self.was_constant(run, pointer)));
                run.approximate_if(was_constant, "a write through a pointer that was cast out of constant memory");
                if !pointer.atomic {
                    let shared = self.is_shared(run, provenance)?;
                    let history = self.permissions_of(run, provenance);
                    self.require_permission(run, history, address, size, t.and(when, shared));
                }
            }
        }
        if usage == Use::Write {
            if pointer.volatile || pointer.atomic {
                let early =
                    run.uninitialised(provenance, address, t.as_u64(size).unwrap_or(1).clamp(1, MAX_BYTEWISE) as u32);
                run.undefined_if(t.and(when, early), "is volatile or atomic, and so cannot initialise a parameter");
            }
            run.note_write(Write { when, provenance, address, size, by_call: None });
            self.invariants.write(run, address, size, when);
        } else if pointer.piece > 0 {
            self.note_unordered_copy(run, pointer, address, size, when)?;
        }
        let (guard, writes, frees) = (t.and(run.state.guard, when), usage == Use::Write, run.state.frees);
        let Pointer { volatile, alias, align, .. } = pointer;
        let atomic = pointer.atomic && pointer.piece == 0;
        let touch =
            Touch { guard, atomic, at: run.at, address, size, align, provenance, writes, volatile, alias, frees };
        self.exclusion.check(run, touch);
        let touch = Touch { provenance: run.rooted(provenance), ..touch };
        run.out.touches.push(touch);
        if let Some(watcher) = self.watcher.clone() {
            watcher.borrow_mut().access(run, self, pointer, touch)?;
        }
        Ok(pointer)
    }

    /// For `noalias`, to free an allocation is to write all of it. `outside` says when it is not a local.
    pub(crate) fn note_free(
        &mut self,
        run: &mut Run,
        provenance: Term,
        (address, size): (Term, Term),
        (when, outside): (Term, Term),
    ) {
        let touch = Touch {
            guard: run.t.and(run.state.guard, when),
            at: run.at,
            address,
            size,
            align: 1,
            provenance,
            writes: true,
            volatile: false,
            atomic: false,
            alias: AliasId::NONE,
            frees: run.state.frees,
        };
        self.exclusion.check(run, touch);
        if run.env.focus.has_exclusive_parameters && outside != Term::FALSE {
            let touch = Touch { guard: run.t.and(touch.guard, outside), provenance: run.rooted(provenance), ..touch };
            run.out.touches.push(touch);
        }
    }

    /// When a pointer leads to mutable memory that is not a local, and when to constant memory.
    pub(crate) fn mutability(&mut self, run: &mut Run, pointer: Term) -> Result<(Term, Term)> {
        let (t, mut mutable, mut constant) = (run.t, Term::FALSE, Term::FALSE);
        for (here, allocation) in self.allocations(run, pointer)? {
            match allocation {
                Allocation::Local(_) => {}
                Allocation::Global(index) if self.place_global(run, index)?.constant => constant = t.or(constant, here),
                Allocation::Outside => {
                    let is_read_only = run.w.is_read_only(provenance::block(t, pointer));
                    constant = t.or(constant, t.and(here, is_read_only));
                    mutable = t.or(mutable, t.and(here, t.not(is_read_only)));
                }
                Allocation::Global(_) | Allocation::None => mutable = t.or(mutable, here),
            }
        }
        Ok((mutable, constant))
    }

    fn check_allocated(&mut self, run: &mut Run, pointer: Pointer, size: Term, usage: Use, when: Term) -> Result<()> {
        let t = run.t;
        let Scalar { bits, provenance, .. } = pointer.value;
        let outside = t.and(when, t.not(self.in_bounds(run, pointer.value, pointer.space, Some(size))?));
        run.undefined_if(outside, "is outside the bounds of its allocation");
        let made = provenance::is_from_integer(t, provenance);
        run.approximate_if(t.and(outside, made), "the bounds of a pointer that is made from an integer");
        let alive = self.is_alive(run, provenance, Some(usage))?;
        run.undefined_if(t.and(when, t.not(alive)), "accesses an allocation that is dead");
        run.approximate_if(t.all([when, made, t.not(alive)]), "the life of a pointer that is made from an integer");
        let elsewhere = t.not(run.w.lies_in(pointer.space, run.w.flat(pointer.space, bits)));
        run.undefined_if(t.and(when, elsewhere), "accesses memory of another address space");
        if pointer.space == 0 && run.w.null_is_valid() && !run.frame.plan.function.attrs.has("null_pointer_is_valid") {
            run.undefined_if(t.and(when, t.is_zero(bits)), "accesses the null address");
        }
        if run.env.spaces.is_constant(pointer.space) && run.bases(provenance).is_empty() {
            let unnamed = self.allocations(run, provenance)?.iter().any(|case| case.1 == Allocation::Outside);
            if unnamed {
                let probe = run.w.probe("constant", t.width(size), Bias::Address);
                let inside = t.ult(t.sub(probe, run.w.flat(pointer.space, bits)), size);
                run.rely(t.and(when, inside), Promise::ConstantMemory, &[probe]);
            }
        }
        Ok(())
    }

    /// The nodes that a read through a pointer may come from.
    pub(crate) fn sources(&mut self, run: &mut Run, pointer: Pointer) -> Result<Rc<[(Term, Node, Location)]>> {
        let mut sources = Vec::new();
        for (when, place) in self.places(run, pointer.value.provenance)? {
            let (node, at) = self.locate(run, place, pointer.location())?;
            let race = match place {
                Place::Region(object) if !pointer.volatile => {
                    self.racing(run, object).map(|race| Racing { is_atomic: pointer.atomic, ..race })
                }
                _ => None,
            };
            sources.push((when, node, Location { race, ..at }));
        }
        Ok(sources.into())
    }

    /// The value behind a pointer that [`Self::access`] has checked.
    pub(crate) fn read_value(&mut self, run: &mut Run, pointer: Pointer, ty: &Type) -> Result<Value> {
        let t = run.t;
        let sources = self.sources(run, pointer)?;
        let (address, provenance) = (run.w.flat(pointer.space, pointer.value.bits), pointer.value.provenance);

        let value = self.decode(run, ty, 0, &mut |x, run, offset, size, want| {
            let mut value = None;
            for &(when, node, at) in sources.iter().rev() {
                let here = run.w.plain_read(node, run.w.advanced(at, offset), size, want);
                value = Some(value.map_or(here, |rest| Scalar::select(t, when, here, rest)));
            }
            let address = t.add(address, t.int(t.width(address), offset));
            let value = value.unwrap_or_else(|| run.w.read(Node::POISON, Location::at(address, 1), size, want));
            Limits { memory: x }.poison_if_unwritten(run, value, provenance, address, size)
        })?;
        Ok(run.independent(value))
    }

    /// Writes a value through a pointer that [`Self::access`] has checked.
    pub(crate) fn write_value(
        &mut self,
        run: &mut Run,
        pointer: Pointer,
        ty: &Type,
        value: &[Scalar],
        when: Term,
    ) -> Result<()> {
        let t = run.t;
        let mut parts = Vec::new();
        self.encode(run, ty, 0, &mut &*value, &mut parts)?;
        for (here, place) in self.places(run, pointer.value.provenance)? {
            let (when, Place::Region(object)) = (t.and(when, here), place) else { continue };
            let (before, at) = self.locate(run, place, pointer.location())?;
            let mut node = before;
            for (offset, part) in &parts {
                node = run.w.changed(node, Term::TRUE, self.write_part(run, run.w.advanced(at, *offset), part));
            }
            let node = run.w.merge_memories(when, node, before);
            run.update(object, |region| region.node = node);
            for scalar in value {
                let addressed = self.addressed_by(run, *scalar)?.into_iter();
                let mut held = addressed.map(|local| (self.reveal(run, local, when), local)).collect_vec();
                if scalar.provenance != Term::FALSE {
                    let lasting =
                        if run.out.objects[object].is_local() { run.region(object).escaped } else { Term::TRUE };
                    run.capture(scalar.provenance, Arg::ADDRESS | Arg::KEEP, t.and(when, lasting));
                    run.keep(scalar.provenance, when);
                    held.extend(self.referents(run, scalar.provenance)?);
                }
                held.into_iter().for_each(|(points, referent)| self.hold(run, object, referent, t.and(when, points)));
            }
        }
        Ok(())
    }

    /// Makes poison of what has been written through a pointer.
    pub(crate) fn spoil(&mut self, run: &mut Run, write: Write) -> Result<()> {
        let (t, provenance) = (run.t, run.rooted(write.provenance));
        for (here, place) in self.places(run, provenance)? {
            let Place::Region(index) = place else { continue };
            let (object, when) = (&run.out.objects[index], t.and(here, run.given_guard(write.when)));
            let low = if object.is_local() { t.sub(write.address, object.base) } else { write.address };
            let range = Range { when: Term::TRUE, low, high: t.add(low, write.size), provenance: Some(provenance) };
            let poison = Content::Repeat(Scalar::new(t.zero(8)).poison_if(t, Term::TRUE));
            run.change(
                index,
                when,
                match write.by_call.filter(|_| !run.guide.takes(Latitude::MorePoison)) {
                    Some(key) => Change::Spoil(range, key),
                    None => Change::Write { at: Location::at(low, 1), size: write.size, content: poison },
                },
            );
        }
        Ok(())
    }

    /// LLVM takes a volatile load of ordinary memory to give the bytes that later accesses find, and the LangRef does
    /// not say. So a run in which it gave others is no counterexample.
    fn after_volatile_reads(&mut self, run: &mut Run, address: Term, size: Term, when: Term) {
        let t = run.t;
        let overlapping = self
            .volatile_reads
            .iter()
            .map(|&(differed, start, length)| t.and(differed, overlap(t, (address, size), (start, length))));
        let stale = t.and(when, t.any(overlapping));
        run.approximate_if(stale, "whether a volatile load gives the bytes that later accesses find");
    }

    /// One byte behind a pointer, at any distance.
    pub(crate) fn read_byte(&mut self, run: &mut Run, pointer: Pointer, distance: Term, want: Want) -> Result<Scalar> {
        let t = run.t;
        let mut value = None;
        for &(when, node, at) in self.sources(run, pointer)?.iter().rev() {
            let address = t.add(at.address, t.zext_or_trunc(distance, t.width(at.address)));
            let here = run.w.plain_read(node, Location { address, align: 1, ..at }, 1, want);
            value = Some(value.map_or(here, |rest| Scalar::select(t, when, here, rest)));
        }
        let value = value.unwrap_or_else(|| run.w.read(Node::POISON, Location::at(distance, 1), 1, want));
        let start = run.w.flat(pointer.space, pointer.value.bits);
        let address = t.add(start, t.zext_or_trunc(distance, t.width(start)));
        Limits { memory: self }.poison_if_unwritten(run, value, pointer.value.provenance, address, 1)
    }

    /// Stands for all of the `size` bytes behind a pointer in an event: the one at a probe.
    pub(crate) fn bytes_operand(
        &mut self,
        run: &mut Run,
        name: String,
        pointer: Pointer,
        size: Term,
    ) -> Result<EventOperand> {
        let distance = run.w.distance_probe("");
        let value =
            self.read_byte(run, pointer, distance, Want::Provenance)?.poison_if(run.t, run.t.uge(distance, size));
        Ok(EventOperand { name: name.into(), ty: Type::Int(8), value, role: OperandRole::Plain })
    }
}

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
        Location { space: Some(self.space), address, align: self.align, provenance, alias: self.alias, race: None }
    }

    /// The pointer some bytes further on.
    pub fn past(self, t: &Terms, distance: Term) -> Pointer {
        let bits = t.add(self.value.bits, t.zext_or_trunc(distance, t.width(self.value.bits)));
        Pointer { value: Scalar { bits, ..self.value }, align: 1, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    Write,
}
