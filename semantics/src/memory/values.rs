//! How typed values lie in memory.

use itertools::Itertools;
use tv_parser::ir::{FloatType, Operand, Type, Value as Written};
use tv_term::Term;

use super::{Change, Content, Location, Node, Want, provenance};
use crate::exec::Executor;
use crate::ops;
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};

/// Reads some bytes at an offset.
pub(super) type Reader<'r, X> = dyn FnMut(&mut X, u64, u32, Want) -> Result<Scalar> + 'r;

/// Bytes to write at an offset.
pub(super) enum Part {
    Value(Scalar),
    /// This many bytes of undef.
    Padding(u64),
}

impl Executor<'_, '_> {
    pub(crate) fn store_size(&mut self, ty: &Type) -> u64 {
        self.pair.layout.store_size(ty).saturating_mul(self.scale_of(ty))
    }

    /// The members of an array or struct, each with its offset.
    fn members<'a>(&mut self, ty: &'a Type) -> Vec<(u64, &'a Type)> {
        match ty {
            Type::Array(array) if self.alloc_size(&array.element) > 0 => {
                let stride = self.alloc_size(&array.element);
                (0..array.len).map(|index| (index * stride, &array.element)).collect()
            }
            Type::Struct(record) => {
                let (scale, layout) = (self.scale_of(ty), &self.pair.layout);
                record
                    .fields
                    .iter()
                    .enumerate()
                    .map(|(index, field)| (layout.field_offset(record, index) * scale, field))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn width_in_memory(&mut self, leaf: &Type) -> Result<u32> {
        if *leaf == Type::Float(FloatType::PpcFp128) && self.pair.layout.big_endian() {
            return Err(Unsupported("`ppc_fp128` in big-endian memory".into()));
        }
        self.width_of(leaf)
    }

    /// The bit at which each element of a packed vector starts.
    fn lane_starts(&self, count: usize, width: u32) -> Vec<u32> {
        let starts = (0..count as u32).map(|lane| lane * width);
        if self.pair.layout.big_endian() { starts.rev().collect() } else { starts.collect() }
    }

    /// The offset of the byte that holds a bit of a value of `bytes` bytes.
    fn byte_of(&self, bit: u32, bytes: u32) -> u32 {
        if self.pair.layout.big_endian() { bytes - 1 - bit / 8 } else { bit / 8 }
    }

    pub(super) fn decode(&mut self, ty: &Type, offset: u64, read: &mut Reader<Self>) -> Result<Value> {
        let t = self.t;
        let count = ops::scalar_count(self, ty)?;
        let mut value = Value::new();
        match ty {
            _ if count == 0 => {}
            Type::Array(_) | Type::Struct(_) => {
                for (start, member) in self.members(ty) {
                    value.extend(self.decode(member, offset + start, read)?);
                }
            }
            Type::Token => return Err(Unsupported("a token in memory".into())),
            _ => {
                let width = self.width_in_memory(ty.scalar())?;
                if width % 8 == 0 || count == 1 {
                    for lane in 0..count as u64 {
                        value.push(self.decode_scalar(ty.scalar(), offset + lane * u64::from(width / 8), read)?);
                    }
                } else {
                    let size = (count as u32 * width).div_ceil(8);
                    let bytes = (0..size).map(|index| read(self, offset + u64::from(index), 1, Want::Bits));
                    let bytes = bytes.collect::<Result<Vec<_>>>()?;
                    let whole = self.w.join_bytes(bytes.iter().map(|byte| byte.bits));
                    for start in self.lane_starts(count, width) {
                        let covering = (start..start + width).map(|bit| self.byte_of(bit, size)).dedup();
                        let poison = t.any(covering.map(|byte| bytes[byte as usize].poison));
                        value.push(Scalar::new(t.extract(whole, start, width)).poison_if(t, poison));
                    }
                }
                if !(count as u32 * width).is_multiple_of(8) {
                    let first = read(self, offset, 1, Want::Provenance)?.provenance;
                    let mut mixed = t.eq(first, provenance::data(t));
                    if count == 1 && width > 8 {
                        // Only a vector marks the bytes after its first.
                        mixed = t.or(
                            mixed,
                            t.eq(read(self, offset + 1, 1, Want::Provenance)?.provenance, provenance::padded(t)),
                        );
                    }
                    let bits = t.int(u32::BITS, (count as u32 * width).into());
                    self.claim(mixed, "a load of a fraction of a byte that was stored with another type", &[bits]);
                }
            }
        }
        Ok(value)
    }

    fn decode_scalar(&mut self, leaf: &Type, offset: u64, read: &mut Reader<Self>) -> Result<Scalar> {
        let (t, width) = (self.t, self.width_of(leaf)?);
        let want = if matches!(leaf, Type::Ptr(_)) { Want::Provenance } else { Want::Bits };
        self.w.memory.punned = false;
        let mut scalar = read(self, offset, width.div_ceil(8), want)?;
        scalar.bits = t.trunc(scalar.bits, width);
        if self.w.memory.punned && self.w.setup.trace && self.side == crate::Side::Src && !self.w.has_atomics {
            self.approximate_if(Term::TRUE, "a load of part of a pointer, or of a pointer from parts");
        }
        if let Type::Ptr(space) = leaf
            && self
                .w
                .origins(scalar.provenance)
                .iter()
                .any(|origin| origin.is_data() || *origin == provenance::Origin::ANY)
        {
            let made = self.provenance_at(scalar.bits, *space);
            scalar.provenance = self.replace_data(scalar.provenance, made);
        }
        Ok(scalar)
    }

    /// `made` where the bytes are data. Keeps the term a tree of choices between pointers.
    fn replace_data(&mut self, read: Term, made: Term) -> Term {
        let t = self.t;
        let tree = t.reachable(&[read], |term| t.width(term) == provenance::BITS && t.as_ite(term).is_some());
        let mut replaced = rustc_hash::FxHashMap::default();
        let image = |x: &mut Self, replaced: &rustc_hash::FxHashMap<Term, Term>, term: Term| match replaced.get(&term) {
            Some(&image) => image,
            None if x.w.origins(term).iter().any(|origin| origin.is_data() || *origin == provenance::Origin::ANY) => {
                t.ite(provenance::is_data(t, term), made, term)
            }
            None => term,
        };
        for node in tree {
            let (pick, then, otherwise) = t.as_ite(node).expect("only these were collected");
            let rebuilt = t.ite(pick, image(self, &replaced, then), image(self, &replaced, otherwise));
            replaced.insert(node, rebuilt);
        }
        image(self, &replaced, read)
    }

    /// Lays a value out as writes. Takes its scalars from the front of `value`.
    pub(super) fn encode(
        &mut self,
        ty: &Type,
        offset: u64,
        value: &mut &[Scalar],
        parts: &mut Vec<(u64, Part)>,
    ) -> Result<()> {
        let t = self.t;
        if matches!(ty, Type::Array(_) | Type::Struct(_)) {
            let mut end = 0;
            for (start, member) in self.members(ty) {
                parts.extend((start > end).then(|| (offset + end, Part::Padding(start - end))));
                self.encode(member, offset + start, value, parts)?;
                end = start + self.store_size(member);
            }
            let size = self.store_size(ty);
            parts.extend((size > end).then(|| (offset + end, Part::Padding(size - end))));
            return Ok(());
        }
        let (count, width) = (ops::scalar_count(self, ty)?, self.width_in_memory(ty.scalar())?);
        let lanes;
        (lanes, *value) = value.split_at(count);
        if width % 8 == 0 {
            for (lane, scalar) in (0..).zip(lanes) {
                let provenance = if scalar.provenance == Term::FALSE { provenance::data(t) } else { scalar.provenance };
                parts.push((offset + lane * u64::from(width / 8), Part::Value(Scalar { provenance, ..*scalar })));
            }
            return Ok(());
        }
        let placed = self.lane_starts(count, width).into_iter().zip(lanes).sorted_by_key(|lane| lane.0).collect_vec();
        let mut whole =
            placed.iter().map(|lane| lane.1.bits).reduce(|low, high| t.concat(high, low)).expect("has lanes");
        let (used, size) = (t.width(whole), t.width(whole).div_ceil(8));
        if used % 8 != 0 {
            let mut halves =
                [Scalar::new(whole), Scalar::new(self.w.undef(8 * size - used))].map(|half| Value::from_elem(half, 1));
            self.w.separate(&mut halves);
            whole = t.concat(halves[1][0].bits, halves[0][0].bits);
        }
        let mark = if used % 8 == 0 { provenance::data(t) } else { provenance::padded(t) };
        if let [only] = lanes {
            parts.push((offset, Part::Value(Scalar { bits: whole, poison: only.poison, provenance: mark })));
            return Ok(());
        }
        for low in (0..size).map(|byte| 8 * byte) {
            let touching = placed.iter().filter(|lane| lane.0 < low + 8 && low < lane.0 + width);
            let byte = Scalar {
                bits: t.extract(whole, low, 8),
                poison: t.any(touching.map(|lane| lane.1.poison)),
                provenance: mark,
            };
            parts.push((offset + u64::from(self.byte_of(low, size)), Part::Value(byte)));
        }
        Ok(())
    }

    pub(super) fn write_part(&self, at: Location, part: &Part) -> Change {
        let (t, width) = (self.t, self.pair.address_bits());
        let (size, content) = match *part {
            Part::Value(value) => (u64::from(t.width(value.bits) / 8), Content::Value(value)),
            // The LangRef fills padding with undef, but LLVM copies poison over it. A counterexample must not need either.
            Part::Padding(size)
                if self.side == crate::Side::Src && self.w.setup.trace && self.w.setup.arguments.is_none() =>
            {
                (size, self.blank_content(Node::POISON))
            }
            Part::Padding(size) => (size, self.blank_content(Node::UNDEF)),
        };
        let at = Location { align: at.align.min(size.next_power_of_two()), ..at };
        Change::Write { at, size: t.int(width, size), content }
    }

    pub(crate) fn blank_content(&self, blank: Node) -> Content {
        Content::Copy([(Term::TRUE, blank, Location::at(self.t.zero(self.pair.address_bits()), 1))].into())
    }

    /// Writes an initialiser at an offset into a node that is otherwise zero.
    pub(super) fn write_constant(&mut self, mut node: Node, offset: u64, constant: &Operand) -> Result<Node> {
        let (t, width) = (self.t, self.pair.address_bits());
        let at = |offset: u64| Location::at(t.int(width, offset), 1 << (offset | 1 << 16).trailing_zeros());
        match (&constant.value, &constant.ty) {
            (Written::Zero, _) => {}
            (Written::Undef | Written::Poison, ty) => {
                let blank = if constant.value == Written::Undef { Node::UNDEF } else { Node::POISON };
                let (size, content) = (t.int(width, self.store_size(ty)), self.blank_content(blank));
                node = self.w.changed(node, Term::TRUE, Change::Write { at: at(offset), size, content });
            }
            (Written::Aggregate(elements), ty @ (Type::Array(_) | Type::Struct(_))) => {
                for ((start, _), element) in self.members(ty).into_iter().zip(elements.iter()) {
                    node = self.write_constant(node, offset + start, element)?;
                }
            }
            (_, ty) => {
                let (value, mut parts) = (self.operand(constant)?, Vec::new());
                self.encode(ty, offset, &mut &value[..], &mut parts)?;
                for (offset, part) in parts {
                    node = self.w.changed(node, Term::TRUE, self.write_part(at(offset), &part));
                }
            }
        }
        Ok(node)
    }
}
