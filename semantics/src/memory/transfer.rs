//! `llvm.memcpy`, `llvm.memmove` and `llvm.memset`.

use itertools::Itertools;
use tv_parser::ir::Type;
use tv_term::Term;

use super::access::{Pointer, Use};
use super::{Change, Content, Given, Location, Node, Place};
use crate::behaviour::EventKind;
use crate::exec::Executor;
use crate::step::Result;
use crate::value::Scalar;

impl Executor<'_, '_> {
    /// A count of bytes, as wide as a flat address.
    pub(crate) fn length(&mut self, length: Scalar) -> Term {
        let (t, width) = (self.t, self.pair.address_bits());
        let length = self.defined(length, Term::TRUE, "has a length that is").bits;
        let narrowed = t.zext_or_trunc(length, width);
        if t.width(length) > width {
            self.undefined_if(t.ne(t.zext(narrowed, t.width(length)), length), "is longer than any allocation");
        }
        narrowed
    }

    /// Writes `size` bytes through a pointer that has been checked.
    pub(crate) fn write_bytes(&mut self, to: Pointer, size: Term, content: &Content, when: Term) -> Result<()> {
        if self.t.as_u64(size) == Some(0) {
            return Ok(());
        }
        for (here, place) in self.places(to.value.provenance)? {
            if let Place::Region(object) = place {
                let (_, at) = self.locate(place, to.location())?;
                self.change(object, self.t.and(when, here), Change::Write { at, size, content: content.clone() });
            }
        }
        Ok(())
    }

    /// <https://llvm.org/docs/LangRef.html#llvm-memset-intrinsics>
    pub(crate) fn fill(&mut self, to: Pointer, byte: Scalar, size: Term) -> Result<()> {
        let t = self.t;
        let any = t.not(t.is_zero(size));
        let to = self.access(to, size, Use::Write, any)?;
        self.write_bytes(to, size, &Content::Repeat(byte), Term::TRUE)?;
        if to.atomic {
            self.unordered_write(to, size)?;
        }
        if to.volatile {
            let mut operands = vec![self.address_operand("its destination", to)];
            operands.extend(self.value_operands("its length", &Type::Int(t.width(size)), &[Scalar::new(size)])?);
            operands.extend(self.value_operands("the byte that it writes", &Type::Int(8), &[byte])?);
            let key = self.emit(
                EventKind::Volatile,
                format!("volatile fill in address space {}", to.space),
                operands,
                Vec::new(),
                any,
            );
            self.state.hidden = self.state.clock;
            self.may_halt(key, any);
        }
        Ok(())
    }

    /// <https://llvm.org/docs/LangRef.html#llvm-memcpy-intrinsic>
    pub(crate) fn copy(&mut self, to: Pointer, from: Pointer, size: Term, may_overlap: bool) -> Result<()> {
        let t = self.t;
        let any = t.not(t.is_zero(size));
        let (from, to) = (self.access(from, size, Use::Read, any)?, self.access(to, size, Use::Write, any)?);
        let (source, target) = (self.w.flat(from.space, from.value.bits), self.w.flat(to.space, to.value.bits));
        let (sources, targets) = (self.places(from.value.provenance)?, self.places(to.value.provenance)?);
        if !may_overlap && !self.w.other_blocks(Some(from.value.provenance), Some(to.value.provenance)) {
            let is_local = |place| matches!(place, Place::Region(object) if self.out.objects[object].is_local());
            let together = sources.iter().cartesian_product(&targets);
            let together = together.filter(|(a, b)| a.1 == b.1 || !(is_local(a.1) || is_local(b.1)));
            let together = t.any(together.map(|(a, b)| t.and(a.0, b.0)));
            let near = super::overlap(t, (source, size), (target, size));
            self.undefined_if(t.all([together, near, t.ne(source, target)]), "copies between bytes that overlap");
        }
        if self.bases(from.value.provenance).iter().any(|&(_, object)| self.region(object).shadow != Node::ZERO) {
            self.claim(any, "a copy from a parameter that `initializes`", &[source, size]);
        }
        let mut content = Content::Copy(self.sources(from)?);
        let mut halts = None;
        if to.volatile && !self.is_stepping() {
            let mut operands =
                vec![self.address_operand("its destination", to), self.address_operand("its source", from)];
            operands.extend(self.value_operands("its length", &Type::Int(t.width(size)), &[Scalar::new(size)])?);
            operands.push(self.bytes_operand("the memory that it reads".into(), from, size)?);
            let shape = format!("volatile copy from address space {} to {}", from.space, to.space);
            let key = self.emit(EventKind::Volatile, shape, operands, Vec::new(), any);
            self.state.hidden = self.state.clock;
            let given = Given { key: Some(key), base: None, known: self.known_pointers() };
            let answer = self.w.changed(Node::POISON, Term::TRUE, Change::Havoc { given, within: None, partly: false });
            content = Content::Copy([(Term::TRUE, answer, Location::at(source, 1))].into());
            halts = Some(key);
        }
        self.write_bytes(to, size, &content, Term::TRUE)?;
        if to.atomic {
            self.unordered_write(to, size)?;
        }
        for (&(read, source), &(written, target)) in sources.iter().cartesian_product(&targets) {
            if let (Place::Region(source), Place::Region(target)) = (source, target) {
                for (_, object, stored) in self.held.iter().copied().filter(|held| held.0 == source).collect_vec() {
                    self.hold(target, object, t.all([any, read, written, stored]));
                }
            }
        }
        halts.into_iter().for_each(|key| self.may_halt(key, any));
        Ok(())
    }
}
