//! The world around a program, and what it can do to a run.
//!
//! Whatever the host does inside a call is held to that call's attributes, just as a body would be.

use tv_parser::ir::{Name, Type};

use super::Machine;
use crate::memory::{Allocation, Kind, Manner, Rights, TypeTagId};
use crate::outcome::{Step, Stop, defined};
use crate::program::contract::Contract;
use crate::shape::{Byte, Shape};
use crate::value::{Tag, Value};

/// Runs the functions that have no body, and gives the content of memory that the program leaves open.
pub trait Host {
    /// An exception is [`Stop::throw`].
    fn call(&mut self, machine: &mut Machine, call: &Invocation) -> Step<Value>;

    /// Tells of each such call, even one that a host in front of this one answers.
    fn before_call(&mut self, _machine: &Machine, _call: &Invocation) {}

    /// A volatile access is about to be made.
    fn volatile(&mut self, _machine: &mut Machine, _access: &Volatile) -> Step<()> {
        Ok(())
    }

    /// What a load finds in open bytes: those of a global that is only declared, or of [`Contents::Open`].
    fn first_read(&mut self, machine: &mut Machine, _pointer: &Value, ty: &Type) -> Step<Value> {
        machine.zero(ty)
    }

    /// The function that stands for whatever a call goes to, if its pointer leads to none of the program's.
    fn callee_at(&mut self, _pointer: &Value) -> Option<Value> {
        None
    }

    /// Whether a `catch` of this type, which is not null, takes the exception.
    fn catches(&mut self, _machine: &mut Machine, _exception: &Value, _type_info: &Value) -> Step<bool> {
        Ok(false)
    }

    /// Every pointer that the host will use again, if it can tell. Only then does a long run stay small.
    fn kept_pointers(&self) -> Option<Vec<Value>> {
        None
    }
}

/// A host that knows no function.
pub struct Closed;

impl Host for Closed {
    fn call(&mut self, _: &mut Machine, call: &Invocation) -> Step<Value> {
        Err(Stop::unsupported(format!("a call of `{}`, which has no body", tv_parser::spelled('@', call.name))))
    }

    fn kept_pointers(&self) -> Option<Vec<Value>> {
        Some(Vec::new())
    }
}

/// A call of a function without a body.
pub struct Invocation<'a> {
    pub name: &'a Name,
    /// It tells the functions of a program apart, and is small.
    pub number: usize,
    pub args: &'a [Value],
    pub types: &'a [&'a Type],
    pub result: &'a Type,
    pub is_noreturn: bool,
    /// If the result may not be null, the size and alignment of an object that it could point at.
    pub result_object: Option<(u64, u64)>,
    pub(crate) contract: &'a Contract,
}

/// What the attributes of a call let its callee do with some memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowed {
    pub read: bool,
    pub write: bool,
}

impl Invocation<'_> {
    /// With the memory that an argument points to.
    pub fn allowed_through(&self, index: usize) -> Allowed {
        let terms = self.contract.params.get(index).and_then(|param| param.terms.as_ref());
        let Rights { read, write } = self.contract.effects.arguments.and(terms.map_or(Rights::ALL, |one| one.during));
        Allowed { read, write }
    }

    /// With the program's memory, through other pointers.
    pub fn allowed_elsewhere(&self) -> Allowed {
        let Rights { read, write } = self.contract.effects.other;
        Allowed { read, write }
    }

    /// The ranges behind an argument that the callee `initializes`.
    pub fn initialized_through(&self, index: usize) -> &[(i64, i64)] {
        self.contract.params.get(index).and_then(|param| param.terms.as_ref()).map_or(&[], |terms| &terms.initializes)
    }

    /// Whether the callee may learn the address in an argument.
    pub fn may_see_address(&self, index: usize) -> bool {
        self.contract
            .params
            .get(index)
            .and_then(|param| param.terms.as_ref())
            .is_none_or(|terms| terms.may_learn_address)
    }

    pub fn may_write_own_state(&self) -> bool {
        self.contract.effects.inaccessible.write
    }

    pub fn must_return(&self) -> bool {
        self.contract.willreturn
    }

    /// Whether the result is `noalias`.
    pub fn allocates(&self) -> bool {
        self.contract.allocates
    }
}

pub struct Volatile<'a> {
    pub pointer: &'a Value,
    /// `None` for a `memcpy` or `memset`.
    pub ty: Option<&'a Type>,
    pub size: u64,
    /// `None` for a load.
    pub stored: Option<&'a Value>,
}

/// What new memory holds.
#[derive(Clone, Copy, Debug)]
pub enum Contents {
    Zero,
    Undef,
    /// Whatever [`Host::first_read`] gives.
    Open,
}

/// Where a pointer points.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// With its sigil, for a global or a local.
    pub name: Name,
    /// It differs between any two allocations of a run.
    pub identity: u64,
    pub offset: i64,
    /// Whether the run chose the address, as it does for locals and the heap.
    pub is_placed_freely: bool,
}

impl Machine<'_> {
    /// New memory that any function may free. Its address is not aligned to more than `align`.
    pub fn allocate(&mut self, name: &Name, size: u64, align: u64, contents: Contents) -> Step<Value> {
        let mut allocation = Allocation::new(Kind::Foreign, name.clone(), size, align, self.site);
        match contents {
            Contents::Zero => allocation.fill = Byte::of(0),
            Contents::Undef => {}
            Contents::Open => allocation.fill = Byte::OPEN,
        }
        Ok(self.memory.allocate(allocation)?.into())
    }

    /// Sets memory as if it had always held `value`. False if it does not lie in a living allocation.
    pub fn preset(&mut self, pointer: &Value, ty: &Type, value: &Value) -> Step<bool> {
        let shape = Shape::of(ty, &self.program.layout)?;
        Ok(self.memory.raw(pointer.scalar(), shape.size)?.map(|bytes| shape.encode(value, bytes)).is_some())
    }

    /// Takes every undef bit in the allocation of `pointer` to be zero, as any of them may be.
    pub fn zero_undef(&mut self, pointer: &Value) {
        self.memory.allocation_mut(pointer.scalar()).into_iter().for_each(Allocation::zero_undef);
    }

    /// A plain load with an alignment of 1.
    pub fn load(&mut self, pointer: &Value, ty: &Type, type_tag: TypeTagId) -> Step<Value> {
        let (shape, manner) = (Shape::of(ty, &self.program.layout)?, Manner { type_tag, ..self.plain() });
        self.memory.load(defined(pointer, "reads through")?, &shape, &manner)
    }

    /// Whether the byte there still waits for [`Host::first_read`] to give it a value.
    pub fn is_open(&mut self, pointer: &Value) -> bool {
        matches!(self.memory.raw(pointer.scalar(), 1), Ok(Some([byte])) if *byte == Byte::OPEN)
    }

    pub fn store(&mut self, pointer: &Value, ty: &Type, value: &Value, type_tag: TypeTagId) -> Step<()> {
        let (shape, manner) = (Shape::of(ty, &self.program.layout)?, Manner { type_tag, ..self.plain() });
        self.memory.store(defined(pointer, "writes through")?, &shape, &manner, value)
    }

    /// As `malloc` does when it succeeds.
    pub fn malloc(&mut self, size: u64) -> Step<Value> {
        Ok(self.memory.allocate(Allocation::on_heap("malloc", size, 1, self.site))?.into())
    }

    /// As `free` does.
    pub fn free(&mut self, pointer: &Value) -> Step<()> {
        self.memory.free(defined(pointer, "frees")?, "malloc", self.site)
    }

    /// The host reads state of its own, which the program cannot reach.
    pub fn read_own_state(&mut self) -> Step<()> {
        self.memory.promises.use_inaccessible(Rights { read: true, write: false })
    }

    /// The host changes state of its own, or does input or output.
    pub fn write_own_state(&mut self) -> Step<()> {
        self.cycle.forget();
        self.memory.promises.use_inaccessible(Rights { read: false, write: true })
    }

    /// A number below `options`, from the run's [`Choices`](crate::Choices).
    pub fn choose(&mut self, options: u64) -> u64 {
        self.env.choices.choose(options.max(1))
    }

    /// The host synchronises with another thread.
    pub fn synchronize(&mut self) -> Step<()> {
        self.memory.promises.synchronize()
    }

    /// `None` if the value is not a pointer with the provenance of one allocation.
    pub fn locate(&self, pointer: &Value) -> Option<Location> {
        let pointer = Some(pointer.scalar()).filter(|pointer| pointer.provenance() != Tag::WILD)?;
        let allocation = self.memory.allocation(pointer)?;
        Some(Location {
            name: allocation.name.clone(),
            identity: self.memory.birth(pointer)?,
            offset: pointer.bits.wrapping_sub(allocation.base) as i64,
            is_placed_freely: allocation.is_placed_freely(),
        })
    }

    pub fn zero(&self, ty: &Type) -> Step<Value> {
        Ok(Shape::of(ty, &self.program.layout)?.zero())
    }

    /// The manner of an access by the running instruction that promises nothing.
    pub(crate) fn plain(&self) -> Manner {
        Manner { site: self.site, ..Manner::default() }
    }
}
