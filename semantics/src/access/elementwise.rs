//! `elementwise` loads and stores, in which each element of a vector is an atomic access of its own.
//!
//! The LangRef leaves the elements unordered. Here they come one after the other, which no thread can tell for relaxed
//! accesses to different addresses. Stronger orderings are unsupported.

use tv_parser::ir::{Access, Atomic, Inst, Ordering, Type};
use tv_term::Term;

use super::Accesses;
use crate::annotations::metadata::has_metadata;
use crate::memory::access::{Pointer, Use};
use crate::ops;
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};

impl Accesses<'_, '_, '_> {
    pub(super) fn load_elements(&mut self, inst: &Inst, pointer: Pointer, access: &Access) -> Result<Value> {
        let (ty, atomic, mut value) = (inst.ty.scalar(), relaxed(inst, &inst.ty, access)?, Value::new());
        for index in 0..ops::scalar_count(self.run, &inst.ty)? {
            let element = self.element(pointer, ty, index, Use::Read)?;
            let there = self.memory.read_value(self.run, element, ty)?;
            value.extend(self.atomic_load(element, ty, atomic, there)?);
        }
        Ok(self.run.independent(value))
    }

    pub(super) fn store_elements(
        &mut self,
        inst: &Inst,
        pointer: Pointer,
        ty: &Type,
        value: &[Scalar],
        access: &Access,
    ) -> Result<Value> {
        let (ty, atomic) = (ty.scalar(), relaxed(inst, ty, access)?);
        for (index, one) in value.chunks(1).enumerate() {
            let element = self.element(pointer, ty, index, Use::Write)?;
            self.memory.write_value(self.run, element, ty, one, Term::TRUE)?;
            self.atomic_store(element, ty, atomic, one)?;
        }
        Ok(Value::new())
    }

    /// Checks the access of one element.
    fn element(&mut self, whole: Pointer, ty: &Type, index: usize, usage: Use) -> Result<Pointer> {
        let (t, offset, size) = (self.run.t, index as u64 * self.run.store_size(ty), self.run.size_term(ty));
        let element =
            Pointer { align: 1 << (whole.align | offset).trailing_zeros(), ..whole.past(t, t.int(64, offset)) };
        self.memory.access(self.run, element, size, usage, Term::TRUE)
    }
}

fn relaxed<'a>(inst: &Inst, ty: &Type, access: &'a Access) -> Result<&'a Atomic> {
    let is_invariant = ["invariant.load", "invariant.group"].iter().any(|kind| has_metadata(inst, kind));
    let is_plain = !access.volatile && !is_invariant && !matches!(ty.scalar(), Type::Byte(_));
    let atomic = access
        .atomic
        .as_ref()
        .filter(|atomic| is_plain && matches!(atomic.ordering, Ordering::Unordered | Ordering::Monotonic));
    atomic.ok_or_else(|| {
        Unsupported("an `elementwise` access that is more than a relaxed one of numbers or pointers".into())
    })
}
