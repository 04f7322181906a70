//! The instructions that access memory: loads and stores here, atomics and transfers beside them.

pub(crate) mod atomic;
mod elementwise;
pub(crate) mod invariant;
mod lockstep;
pub(crate) mod metadata;
pub(crate) mod transfer;

use tv_parser::ir::{Access, Inst, Operand, Release, Type};
use tv_term::Term;

use crate::annotations::metadata::{attached, has_metadata};
use crate::assumption::Assumption;
use crate::event::{Direction, EventKind, EventOperand, OperandRole, Operation};
use crate::memory::Memory;
use crate::memory::access::{Pointer, Use};
use crate::memory::alias::is_immutable;
use crate::run::Run;
use crate::step::Result;
use crate::value::{Scalar, Value};
use crate::world::provenance;

/// Executes the instructions that access memory.
pub(crate) struct Accesses<'a, 'w, 't> {
    run: &'a mut Run<'w, 't>,
    memory: &'a mut Memory,
}

impl<'a, 'w, 't> Accesses<'a, 'w, 't> {
    pub fn new(run: &'a mut Run<'w, 't>, memory: &'a mut Memory) -> Self {
        Accesses { run, memory }
    }
}

impl Accesses<'_, '_, '_> {
    /// <https://llvm.org/docs/LangRef.html#load-instruction>
    pub(crate) fn load(&mut self, inst: &Inst, operand: &Operand, access: &Access) -> Result<Value> {
        let (pointer, size) =
            (self.memory.pointer(self.run, inst, operand, &inst.ty, access)?, self.run.size_term(&inst.ty));
        if access.elementwise {
            return self.load_elements(inst, pointer, access);
        }
        let pointer = self.memory.access(self.run, pointer, size, Use::Read, Term::TRUE)?;
        let mut value = self.memory.read_value(self.run, pointer, &inst.ty)?;
        let spaces = &self.run.env.spaces;
        if spaces.is_constant(pointer.space) && inst.ty == Type::Ptr(spaces.generic()) {
            self.run.approximate_if(Term::TRUE, "a generic pointer in constant memory, which LLVM takes to be global");
        }
        if access.volatile && !self.run.is_stepping() {
            let key =
                self.volatile_event(Direction::Load, pointer, &inst.ty, ("the memory that it reads", &value), access)?;
            let answer = self.run.answer("volatile", key, &inst.ty, &self.run.known_pointers())?;
            self.note_volatile_read(pointer, size, &value, &answer);
            self.let_volatile_load_write(pointer, &inst.ty, key)?;
            value = answer;
            if self.run.module.release >= Release::LLVM_23 {
                self.run.may_halt(key, Term::TRUE);
            }
        }
        if let Some(atomic) = &access.atomic {
            value = self.atomic_load(pointer, &inst.ty, atomic, value)?;
        }
        if has_metadata(inst, "invariant.load")
            || attached(inst, "tbaa").is_some_and(|tag| is_immutable(self.run.module, tag))
        {
            value = self.invariant_load(pointer, &inst.ty, value)?;
        }
        if has_metadata(inst, "invariant.group") && !access.volatile && access.atomic.is_none() {
            value = self.invariant_group(pointer, &inst.ty, value);
        }
        Ok(value)
    }

    /// A volatile operation may modify the memory at its address, wherever a plain store would be legal. Few targets'
    /// loads do, and LLVM moves other loads across them, so that refutes nothing.
    fn let_volatile_load_write(&mut self, pointer: Pointer, ty: &Type, key: Term) -> Result<()> {
        if self.run.w.assumes(Assumption::InertVolatileLoads) || self.run.env.spaces.is_constant(pointer.space) {
            return Ok(());
        }
        let (_, constant) = self.memory.mutability(self.run, pointer.value.provenance)?;
        let writes = self.run.t.and(self.run.w.flag("volatile.writes", &[key]), self.run.t.not(constant));
        self.run.approximate_if(writes, "whether a volatile load changes the bytes that it reads");
        let left = self.run.answer("volatile.leaves", key, ty, &self.run.known_pointers())?;
        self.memory.write_value(self.run, pointer, ty, &left, writes)
    }

    fn note_volatile_read(&mut self, pointer: Pointer, size: Term, there: &[Scalar], answer: &[Scalar]) {
        let t = self.run.t;
        let mut differs = Term::FALSE;
        for (&there, &answer) in there.iter().zip(answer) {
            // A number in place of undef is other bytes too, even if it is the first that undef may be.
            let [there, answer] = [there, answer]
                .map(|it| [self.run.w.first_member(it), self.run.w.last_member(it)].map(|it| it.terms()).concat());
            differs = t.any(there.into_iter().zip(answer).map(|(a, b)| t.ne(a, b)).chain([differs]));
        }
        let address = self.run.w.flat(pointer.space, pointer.value.bits);
        self.memory.volatile_reads.push((t.and(self.run.state.guard, differs), address, size));
    }

    /// <https://llvm.org/docs/LangRef.html#store-instruction>
    pub(crate) fn store(&mut self, inst: &Inst, stored: &Operand, operand: &Operand, access: &Access) -> Result<Value> {
        let value = self.memory.operand(self.run, stored)?;
        let (pointer, size) =
            (self.memory.pointer(self.run, inst, operand, &stored.ty, access)?, self.run.size_term(&stored.ty));
        if access.elementwise {
            return self.store_elements(inst, pointer, &stored.ty, &value, access);
        }
        let pointer = self.memory.access(self.run, pointer, size, Use::Write, Term::TRUE)?;
        self.memory.write_value(self.run, pointer, &stored.ty, &value, Term::TRUE)?;
        if has_metadata(inst, "invariant.group") {
            self.invariant_group(pointer, &stored.ty, value.clone());
        }
        if let Some(atomic) = &access.atomic {
            self.atomic_store(pointer, &stored.ty, atomic, &value)?;
        }
        if access.volatile {
            self.memory.publish(self.run, &value, Term::TRUE)?;
            let key = self.volatile_event(
                Direction::Store,
                pointer,
                &stored.ty,
                ("the value that it writes", &value),
                access,
            )?;
            self.run.may_halt(key, Term::TRUE);
        }
        Ok(Value::new())
    }

    fn address_operand(&self, name: &'static str, pointer: Pointer) -> EventOperand {
        // Only for a volatile access does it matter through which space the bytes are reached.
        let generic = self.run.env.spaces.generic();
        let (bits, space) = match !pointer.volatile && self.run.w.is_specific(pointer.space) {
            true => (self.run.w.address_in(generic, self.run.w.flat(pointer.space, pointer.value.bits)), generic),
            false => (pointer.value.bits, pointer.space),
        };
        let value = Scalar { bits, provenance: provenance::none(self.run.t), ..pointer.value };
        EventOperand { name: name.into(), ty: Type::Ptr(space), value, role: OperandRole::Plain }
    }

    fn volatile_event(
        &mut self,
        direction: Direction,
        pointer: Pointer,
        ty: &Type,
        (name, value): (&'static str, &[Scalar]),
        access: &Access,
    ) -> Result<Term> {
        let mut operands = vec![self.address_operand("its address", pointer)];
        operands.extend(self.run.value_operands(name, ty, value)?);
        let operation =
            Operation::Volatile { direction, ty: ty.clone(), space: pointer.space, is_atomic: access.atomic.is_some() };
        let key = self.run.emit(EventKind::Volatile, operation, operands, Vec::new(), Term::TRUE);
        self.run.state.hidden = self.run.state.clock;
        Ok(key)
    }
}
