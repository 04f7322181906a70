//! Converts between terms and the bytes of steps.

use rustc_hash::FxHashMap;
use tv_rc11::{Byte, Value};
use tv_term::{Evaluator, Model, Term};

use super::stepping::Thread;
use crate::memory::access::Pointer;
use crate::step::Result;
use crate::threads::stepping::Coverage;
use crate::value::Scalar;
use crate::world::nodes::{Content, Location, Node};
use crate::world::read::Want;
use crate::world::{mark, provenance};

impl Thread<'_, '_, '_> {
    /// One value of a term: the one with every bit of undef set.
    fn settled(&self, term: Term) -> u64 {
        let t = self.run.t;
        let undefs: FxHashMap<Term, Term> =
            t.marked_vars(&[term], mark::UNDEF).into_iter().map(|one| (one, t.ones(t.width(one)))).collect();
        let mut roots = [term];
        t.substitute(&mut roots, &undefs);
        Evaluator::new(t, &Model::default()).value(roots[0]).to_u64().unwrap_or(0)
    }

    /// Whether the thread can make a condition hold. May say no although it can.
    pub(super) fn may_hold(&self, condition: Term) -> bool {
        let t = self.run.t;
        let variables = t.marked_vars(&[condition], mark::UNDEF);
        // A comparison with a small number is the usual way to branch on undef.
        let holds_with = |number: u64| {
            let mut roots = [condition];
            t.substitute(&mut roots, &variables.iter().map(|&one| (one, t.int(t.width(one), number))).collect());
            roots[0] == Term::TRUE
        };
        self.settled(condition) == 1 || (0..=8).any(holds_with)
    }

    /// A byte of a scalar whose provenance is in the scalar's first byte.
    fn byte(&mut self, bits: Term, poison: Term, origin: Term) -> Byte {
        let t = self.run.t;
        let is_whole_undef = || {
            let variables = t.marked_vars(&[bits], mark::UNDEF);
            variables.iter().any(|&one| (0..t.width(one) / 8).any(|index| t.extract(one, 8 * index, 8) == bits))
        };
        let is_open = !t.is_const(bits) || poison != Term::FALSE || !t.is_const(origin);
        if poison == Term::TRUE || (self.stepper.coverage == Coverage::Certain && self.settled(poison) == 1) {
            return Byte::Poison;
        } else if is_open && (self.stepper.coverage == Coverage::Possible || is_whole_undef()) {
            return Byte::Undef;
        }
        let (bits, origin) = match t.as_u64(bits).zip(t.as_u64(origin)) {
            Some((bits, origin)) => (bits as u8, origin as u32),
            None => (self.settled(bits) as u8, self.settled(origin) as u32),
        };
        if origin.is_multiple_of(1 << provenance::BLOCK_BITS) {
            return Byte::Data(bits);
        }
        let known = &mut self.stepper.notebook.provenances;
        let number = known.iter().position(|other| *other == origin).unwrap_or_else(|| {
            known.push(origin);
            known.len() - 1
        });
        if origin & provenance::LOCAL == 0 {
            Byte::Pointer(bits, number as u16)
        } else {
            Byte::Local(bits, number as u16)
        }
    }

    /// The bytes of some scalars, as if each were stored after the last.
    pub(super) fn bytes_of_all(&mut self, scalars: impl IntoIterator<Item = Scalar>) -> Value {
        let t = self.run.t;
        let mut all = Value::default();
        for scalar in scalars {
            let size = t.width(scalar.bits).div_ceil(8);
            let bits = t.zext(scalar.bits, 8 * size);
            let bytes: Value = (0..size)
                .map(|index| self.byte(t.extract(bits, 8 * index, 8), scalar.poison, scalar.provenance))
                .collect();
            all.0.extend(if self.run.env.layout.big_endian() { bytes.reversed().0 } else { bytes.0 });
        }
        all
    }

    /// Gives each byte of a pointer the provenance that only the first has in memory.
    fn bytes_in_memory(&mut self, bytes: Vec<Scalar>) -> Value {
        let (mut origin, mut left) = (Term::FALSE, 0);
        let marked = bytes.into_iter().map(|byte| {
            if self.run.t.as_u64(provenance::block(self.run.t, byte.provenance)) != Some(0) {
                (origin, left) = (byte.provenance, self.run.env.layout.pointer_bits(0) / 8);
            }
            let own = if left > 0 { origin } else { Term::FALSE };
            left = left.saturating_sub(1);
            self.byte(byte.bits, byte.poison, own)
        });
        marked.collect()
    }

    pub(super) fn local_bytes(&mut self, node: Node, size: u64) -> Value {
        let (t, width) = (self.run.t, self.run.env.address_bits());
        let bytes = (0..size)
            .map(|offset| self.run.w.read(node, Location::at(t.int(width, offset), 1), 1, Want::Provenance))
            .collect();
        self.bytes_in_memory(bytes)
    }

    pub(super) fn get_bytes(&mut self, pointer: Pointer, size: u64) -> Result<Value> {
        let bytes = (0..size)
            .map(|offset| self.memory.read_byte(self.run, pointer, self.run.t.int(64, offset), Want::Provenance))
            .collect::<Result<_>>()?;
        Ok(self.bytes_in_memory(bytes))
    }

    /// Writes the bytes in as few pieces as they allow, so that a pointer stays whole.
    pub(super) fn put_bytes(&mut self, pointer: Pointer, value: &Value) -> Result<()> {
        let t = self.run.t;
        let kind = |byte: &Byte| match byte {
            Byte::Data(_) => Byte::Data(0),
            Byte::Pointer(_, number) | Byte::Local(_, number) => Byte::Pointer(0, *number),
            other => *other,
        };
        let runs = value.0.chunk_by(|a, b| kind(a) == kind(b));
        let mut offset = 0;
        for piece in runs.flat_map(|run| run.chunks(self.run.env.layout.pointer_bits(0) as usize / 8)) {
            let width = 8 * piece.len() as u32;
            let bits = match piece[0] {
                Byte::Undef => self.run.w.undef(width),
                _ => self.run.w.join_bytes(piece.iter().map(|byte| t.int(8, byte.bits().unwrap_or(0).into()))),
            };
            let origin = match kind(&piece[0]) {
                Byte::Pointer(_, number) => self.stepper.notebook.provenances.get(usize::from(number)).copied(),
                _ => None,
            };
            let provenance = origin.map_or(provenance::data(t), |origin| t.int(provenance::BITS, origin.into()));
            let content = Content::Value(Scalar { bits, poison: t.bool(piece[0] == Byte::Poison), provenance });
            let address = t.add(pointer.value.bits, t.int(t.width(pointer.value.bits), offset));
            let at = Pointer { value: Scalar { bits: address, ..pointer.value }, align: 1, ..pointer };
            self.memory.write_bytes(
                self.run,
                at,
                t.int(self.run.env.address_bits(), piece.len() as u64),
                &content,
                Term::TRUE,
            )?;
            offset += piece.len() as u64;
        }
        Ok(())
    }
}
