//! `llvm.memcpy`, `llvm.memmove` and `llvm.memset`.

use itertools::Itertools;
use tv_parser::ir::Type;
use tv_term::{Bias, Term};

use super::Accesses;
use crate::event::{EventKind, Operation};
use crate::memory::access::{Pointer, Use};
use crate::memory::objects::Place;
use crate::memory::permissions::MAX_BYTEWISE;
use crate::promise::Breach;
use crate::step::Result;
use crate::value::Scalar;
use crate::world::STALLS;
use crate::world::nodes::{Change, Content, Given, Location, Node, overlap};

impl Accesses<'_, '_, '_> {
    /// <https://llvm.org/docs/LangRef.html#llvm-memset-intrinsics>
    pub(crate) fn fill(&mut self, to: Pointer, byte: Scalar, size: Term) -> Result<()> {
        let t = self.run.t;
        let any = t.not(t.is_zero(size));
        let to = self.memory.access(self.run, to, size, Use::Write, any)?;
        self.memory.write_bytes(self.run, to, size, &Content::Repeat(byte), Term::TRUE)?;
        if to.atomic {
            self.unordered_write(to, size)?;
        }
        if to.volatile {
            self.doubt_pieces(any);
            let mut operands = vec![self.address_operand("its destination", to)];
            operands.extend(self.run.value_operands("its length", &Type::Int(t.width(size)), &[Scalar::new(size)])?);
            operands.extend(self.run.value_operands("the byte that it writes", &Type::Int(8), &[byte])?);
            let key = self.run.emit(
                EventKind::Volatile,
                Operation::VolatileFill { space: to.space },
                operands,
                Vec::new(),
                any,
            );
            self.run.state.hidden = self.run.state.clock;
            self.may_halt(key, any);
        }
        Ok(())
    }

    /// A volatile transfer is one event here, while the LangRef leaves open which accesses it makes.
    fn doubt_pieces(&mut self, any: Term) {
        let is_expanded = self.run.t.and(any, self.run.t.bool(self.run.env.focus.expands_volatile));
        self.run.omit_if(is_expanded, "the accesses that a volatile copy or fill is made of");
    }

    /// <https://llvm.org/docs/LangRef.html#llvm-memcpy-intrinsic>
    pub(crate) fn copy(&mut self, to: Pointer, from: Pointer, size: Term, may_overlap: bool) -> Result<()> {
        let t = self.run.t;
        let any = t.not(t.is_zero(size));
        let from = self.memory.access(self.run, from, size, Use::Read, any)?;
        let source = self.run.w.flat(from.space, from.value.bits);
        for basis in self.run.all_bases(from.value.provenance) {
            if self.run.parameter(basis).attrs.has("initializes") {
                let probe = self.run.w.probe("initialised", t.width(source), Bias::Address);
                let early = t.all([
                    basis.when,
                    t.ult(t.sub(probe, source), size),
                    self.run.awaits_write(self.run.parameter(basis), probe),
                ]);
                let promise = self.run.attributes_hold(basis.level, Breach::Access);
                // Whatever the probe, the copy may give poison, which the run does not show.
                let is_early = match t.as_u64(size).filter(|&size| size <= MAX_BYTEWISE) {
                    Some(size) => self.run.uninitialised(from.value.provenance, source, size as u32),
                    None => t.and(any, basis.when),
                };
                self.run.omit_if(is_early, promise.to_string());
                self.run.rely(t.and(is_early, early), promise, &[probe, self.run.state.clock]);
            }
        }
        let to = self.memory.access(self.run, to, size, Use::Write, any)?;
        let target = self.run.w.flat(to.space, to.value.bits);
        let (sources, targets) =
            (self.memory.places(self.run, from.value.provenance)?, self.memory.places(self.run, to.value.provenance)?);
        if !may_overlap && !self.run.w.other_blocks(Some(from.value.provenance), Some(to.value.provenance)) {
            let is_local = |place| matches!(place, Place::Region(object) if self.run.out.objects[object].is_local());
            let together = sources.iter().cartesian_product(&targets);
            let together = together.filter(|(a, b)| a.1 == b.1 || !(is_local(a.1) || is_local(b.1)));
            let together = t.any(together.map(|(a, b)| t.and(a.0, b.0)));
            let near = overlap(t, (source, size), (target, size));
            if to.volatile {
                let (_, constant) = self.memory.mutability(self.run, from.value.provenance)?;
                self.run.approximate_if(t.all([together, near, constant]), "a volatile write to a constant");
            }
            self.run.undefined_if(t.all([together, near, t.ne(source, target)]), "copies between bytes that overlap");
        }
        let mut content = Content::Copy(self.memory.sources(self.run, from)?);
        let mut halts = None;
        if to.volatile && !self.run.is_stepping() {
            self.doubt_pieces(any);
            let mut operands =
                vec![self.address_operand("its destination", to), self.address_operand("its source", from)];
            operands.extend(self.run.value_operands("its length", &Type::Int(t.width(size)), &[Scalar::new(size)])?);
            operands.push(self.memory.bytes_operand(self.run, "the memory that it reads".into(), from, size)?);
            let shape = Operation::VolatileCopy { from: from.space, to: to.space };
            let key = self.run.emit(EventKind::Volatile, shape, operands, Vec::new(), any);
            self.run.state.hidden = self.run.state.clock;
            let given = Given { key: Some(key), base: None, known: self.run.known_pointers() };
            let answer =
                self.run.w.changed(Node::POISON, Term::TRUE, Change::Havoc { given, within: None, partly: false });
            content = Content::Copy([(Term::TRUE, answer, Location::at(source, 1))].into());
            halts = Some(key);
        }
        self.memory.write_bytes(self.run, to, size, &content, Term::TRUE)?;
        if to.atomic {
            self.unordered_write(to, size)?;
        }
        for (&(read, source), &(written, target)) in sources.iter().cartesian_product(&targets) {
            if let (Place::Region(source), Place::Region(target)) = (source, target) {
                for (_, object, stored) in
                    self.memory.held.iter().copied().filter(|held| held.0 == source).collect_vec()
                {
                    self.memory.hold(self.run, target, object, t.all([any, read, written, stored]));
                }
            }
        }
        halts.into_iter().for_each(|key| self.may_halt(key, any));
        Ok(())
    }

    /// A volatile store need not return, but LLVM takes these intrinsics for `willreturn`.
    fn may_halt(&mut self, key: Term, when: Term) {
        let halts = self.run.t.and(when, self.run.w.flag(STALLS, &[key]));
        self.run.approximate_if(halts, "a volatile copy or fill that does not return");
        self.run.may_halt(key, when);
    }
}
