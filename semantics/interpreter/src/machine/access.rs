//! The instructions that access memory. There is one thread, so an atomic access is a plain one.

use tv_parser::ir::{Ordering, Type};

use super::{Host, Machine, Volatile};
use crate::memory::TypeTagId;
use crate::ops::Lanewise;
use crate::outcome::{Step, Stop, defined};
use crate::program::code::Access;
use crate::shape::{Byte, Shape};
use crate::value::{Scalar, Tag, Value};

impl Machine<'_> {
    #[inline]
    pub(super) fn load_as(&mut self, access: &Access, pointer: Scalar, host: &mut dyn Host) -> Step<Value> {
        if access.is_special && !self.announce(access, pointer, None, host)? {
            return Ok(access.shape.zero());
        }
        let mut value = self.memory.load(pointer, &access.shape, &access.manner)?;
        if !value.is_defined() && self.settle_as(pointer, access.shape.size, (&access.ty, &access.shape), host)? {
            value = self.memory.load(pointer, &access.shape, &access.manner)?;
        }
        if self.limits.trace > 0 {
            self.trace_access("reads", pointer, access.shape.size);
        }
        Ok(value)
    }

    #[inline]
    pub(super) fn store_as(
        &mut self,
        access: &Access,
        pointer: Scalar,
        value: &Value,
        host: &mut dyn Host,
    ) -> Step<()> {
        if access.is_special && !self.announce(access, pointer, Some(value), host)? {
            return Ok(());
        }
        self.memory.store(pointer, &access.shape, &access.manner, value)?;
        if self.limits.trace > 0 {
            self.trace_access("writes", pointer, access.shape.size);
        }
        Ok(())
    }

    /// Deals with what is special about an access. False if it is to a device, which takes anything and gives zero.
    fn announce(
        &mut self,
        access: &Access,
        pointer: Scalar,
        stored: Option<&Value>,
        host: &mut dyn Host,
    ) -> Step<bool> {
        match access.ordering {
            None | Some(Ordering::Unordered) => {}
            Some(_) => self.note_synchronization(),
        }
        if let Some(space) = self.memory.allocation(pointer).and_then(|object| object.address_space).map(u64::from) {
            let holds = |&(low, high): &(u64, u64)| space.wrapping_sub(low) < high.wrapping_sub(low);
            if access.excluded_spaces.iter().any(holds) {
                return Err(Stop::undefined(format!("accesses `addrspace({space})`, against `!noalias.addrspace`")));
            }
        }
        let is_outside = matches!(pointer.tag, Tag::NONE | Tag::WILD) && self.memory.allocation(pointer).is_none();
        if is_outside && access.is_volatile {
            if pointer.bits & access.manner.align.saturating_sub(1) != 0 {
                return Err(Stop::undefined(format!("is misaligned for `align {}`", access.manner.align)));
            }
            // No history is kept of a device's bytes, by which to check alias metadata.
            self.memory.doubts.lenient |= !self.memory.scopes.is_empty() || access.manner.type_tag != TypeTagId::NONE;
        }
        if access.is_volatile {
            self.note_volatile(
                &Volatile { pointer: &pointer.into(), ty: Some(&access.ty), size: access.shape.size, stored },
                host,
            )?;
        } else if is_outside && access.allows_null {
            return Err(Stop::unsupported("an access to memory that the program did not allocate"));
        }
        Ok(!(is_outside && access.is_volatile))
    }

    pub(super) fn note_volatile(&mut self, access: &Volatile, host: &mut dyn Host) -> Step<()> {
        self.cycle.forget();
        self.note_synchronization();
        self.memory.doubts.lenient |= self.memory.is_lent(access.pointer.scalar());
        host.volatile(self, access)
    }

    /// With one thread nothing is ever synchronised, so this breaks no promise for certain.
    pub(super) fn note_synchronization(&mut self) {
        self.cycle.note_atomic();
        self.memory.doubts.lenient |= !self.memory.promises.is_empty();
    }

    /// Has the host fill any open bytes, as values of `ty`. False if there were none.
    pub(crate) fn settle(&mut self, pointer: Scalar, size: u64, ty: &Type, host: &mut dyn Host) -> Step<bool> {
        self.settle_as(pointer, size, (ty, &Shape::of(ty, &self.program.layout)?), host)
    }

    fn settle_as(
        &mut self,
        pointer: Scalar,
        size: u64,
        (ty, shape): (&Type, &Shape),
        host: &mut dyn Host,
    ) -> Step<bool> {
        if self
            .memory
            .allocation(pointer)
            .is_none_or(|allocation| allocation.fill != Byte::OPEN && !allocation.is_reopened)
        {
            return Ok(false);
        }
        let mut were_open = false;
        for part in (0..size).step_by(shape.size.max(1) as usize).map(|offset| pointer.plus(offset)) {
            let Some(old) = self.memory.raw(part, shape.size)? else { break };
            if old.contains(&Byte::OPEN) {
                let mut given = smallvec::SmallVec::<[_; 8]>::from_elem(Byte::of(0), old.len());
                shape.encode(&host.first_read(self, &part.into(), ty)?, &mut given);
                let bytes = self.memory.raw(part, shape.size)?.into_iter().flatten().zip(given);
                bytes.filter(|(old, _)| **old == Byte::OPEN).for_each(|(old, new)| *old = new);
                were_open = true;
            }
        }
        Ok(were_open)
    }

    pub(super) fn update(
        &mut self,
        access: &Access,
        op: Option<&Lanewise>,
        args: &[Value],
        host: &mut dyn Host,
    ) -> Step<Value> {
        let pointer = defined(&args[0], "writes through")?;
        let old = self.load_as(access, pointer, host)?;
        let new = op.map_or_else(|| Ok(args[1].clone()), |op| op.apply(&[&old, &args[1]], &mut self.env))?;
        self.store_as(access, pointer, &new, host)?;
        Ok(old)
    }

    pub(super) fn compare_exchange(
        &mut self,
        access: &Access,
        is_weak: bool,
        args: &[Value],
        host: &mut dyn Host,
    ) -> Step<Value> {
        let (pointer, expected) = (defined(&args[0], "writes through")?, &args[1]);
        let old = self.load_as(access, pointer, host)?;
        let is_certain = old.is_defined() && expected.is_defined();
        self.memory.doubts.lenient |= !is_certain;
        let may_match = old.refines(expected) || expected.refines(&old);
        let succeeds = may_match && !((is_weak || !is_certain) && self.env.choices.flip());
        if succeeds {
            self.store_as(access, pointer, &args[2], host)?;
        }
        let is_poison = old.is_poison() || expected.is_poison();
        Ok([old, if is_poison { Value::POISON } else { Value::int(succeeds.into()) }].into_iter().collect())
    }

    pub(super) fn vararg_slot(&self) -> u64 {
        u64::from(self.program.layout.pointer_bits(0)).div_ceil(8)
    }

    /// The size of a `va_list`; where it points at the next argument on the stack; and the fields, with their values,
    /// which say that none is left in a register.
    pub(super) fn va_list(&self) -> (u64, i64, &'static [(i64, u64)]) {
        let is_windows_or_apple = |triple: &str| triple.contains("windows") || triple.contains("arm64-apple");
        match self.program.architecture() {
            _ if self.program.modules[0].triple.as_deref().is_some_and(is_windows_or_apple) => {
                (self.vararg_slot(), 0, &[])
            }
            "x86_64" => (24, 8, &[(0, 48), (4, 304)]),
            "aarch64" => (32, 0, &[(24, 0), (28, 0)]),
            _ => (self.vararg_slot(), 0, &[]),
        }
    }

    /// The next argument of the `va_list` that `list` points at.
    pub(crate) fn take_vararg(&mut self, list: &Value, ty: &Type) -> Step<Value> {
        let (field, layout) = (list.offset(self.va_list().1), &self.program.layout);
        let next = defined(&self.load(&field, &Type::Ptr(0), TypeTagId::NONE)?, "uses a `va_list` that is")?;
        let next = Value::from(next.plus(next.bits.wrapping_neg() % layout.abi_align(ty)));
        let after = next.offset(layout.alloc_size(ty).next_multiple_of(self.vararg_slot()) as i64);
        self.store(&field, &Type::Ptr(0), &after, TypeTagId::NONE)?;
        self.load(&next, ty, TypeTagId::NONE)
    }
}
