//! How typed values lie in memory.

use crate::step::Step;
use itertools::Itertools;
use tv_parser::ir::{FloatType, Operand, Release, Type, Value as Written};
use tv_term::Term;

use super::Memory;
use crate::assumption::Assumption;
use crate::behaviour::Way;
use crate::ops;
use crate::run::Run;
use crate::run::guide::Latitude;
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::nodes::{Change, Content, Location, Node};
use crate::world::provenance;
use crate::world::read::Want;

/// Reads some bytes at an offset.
pub(crate) type Reader<'r> = dyn FnMut(&mut Memory, &mut Run, u64, u32, Want) -> Result<Scalar> + 'r;

/// Bytes to write at an offset.
pub(super) enum Part {
    Value(Scalar),
    /// This many bytes of undef.
    Padding(u64),
}

impl Memory {
    /// The members of an array or struct, each with its offset.
    fn members<'a>(&mut self, run: &mut Run, ty: &'a Type) -> Vec<(u64, &'a Type)> {
        match ty {
            Type::Array(array) if run.alloc_size(&array.element) > 0 => {
                let stride = run.alloc_size(&array.element);
                (0..array.len).map(|index| (index * stride, &array.element)).collect()
            }
            Type::Struct(record) => {
                let (scale, layout) = (run.scale_of(ty), &run.env.layout);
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

    fn width_in_memory(&mut self, run: &mut Run, leaf: &Type) -> Result<u32> {
        if *leaf == Type::Float(FloatType::PpcFp128) && run.env.layout.big_endian() {
            return Err(Unsupported("`ppc_fp128` in big-endian memory".into()));
        }
        run.width_of(leaf)
    }

    /// The bit at which each element of a packed vector starts.
    fn lane_starts(&self, run: &Run, count: usize, width: u32) -> Vec<u32> {
        let starts = (0..count as u32).map(|lane| lane * width);
        if run.env.layout.big_endian() { starts.rev().collect() } else { starts.collect() }
    }

    /// The offset of the byte that holds a bit of a value of `bytes` bytes.
    fn byte_of(&self, run: &Run, bit: u32, bytes: u32) -> u32 {
        if run.env.layout.big_endian() { bytes - 1 - bit / 8 } else { bit / 8 }
    }

    pub(crate) fn decode(&mut self, run: &mut Run, ty: &Type, offset: u64, read: &mut Reader) -> Result<Value> {
        let t = run.t;
        let count = ops::scalar_count(run, ty)?;
        let mut value = Value::new();
        match ty {
            _ if count == 0 => {}
            Type::Array(_) | Type::Struct(_) => {
                for (start, member) in self.members(run, ty) {
                    value.extend(self.decode(run, member, offset + start, read)?);
                }
            }
            Type::Token => return Err(Unsupported("a token in memory".into())),
            _ if matches!(ty.scalar(), Type::Byte(_)) => {
                for index in 0..count as u64 {
                    value.push(read(self, run, offset + index, 1, Want::Provenance)?);
                }
            }
            &Type::Int(width) if width % 8 != 0 && run.module.release >= Release::LLVM_23 => {
                let whole = self.decode_scalar(run, &Type::Int(width.next_multiple_of(8)), offset, read)?;
                let padding = t.extract(whole.bits, width, t.width(whole.bits) - width);
                let is_set = run.poison_when(t.not(t.is_zero(padding)), "reads bytes with a bit set beyond its type");
                value.push(Scalar { bits: t.trunc(whole.bits, width), ..whole }.poison_if(t, is_set));
            }
            _ => {
                let width = self.width_in_memory(run, ty.scalar())?;
                if width % 8 == 0 || count == 1 {
                    for lane in 0..count as u64 {
                        value.push(self.decode_scalar(run, ty.scalar(), offset + lane * u64::from(width / 8), read)?);
                    }
                } else {
                    let size = (count as u32 * width).div_ceil(8);
                    let bytes = (0..size).map(|index| read(self, run, offset + u64::from(index), 1, Want::Bits));
                    let bytes = bytes.collect::<Result<Vec<_>>>()?;
                    let whole = run.w.join_bytes(bytes.iter().map(|byte| byte.bits));
                    for start in self.lane_starts(run, count, width) {
                        let covering = (start..start + width).map(|bit| self.byte_of(run, bit, size)).dedup();
                        let poison = t.any(covering.map(|byte| bytes[byte as usize].poison));
                        value.push(Scalar::new(t.extract(whole, start, width)).poison_if(t, poison));
                    }
                }
                if !(count as u32 * width).is_multiple_of(8) {
                    let first = read(self, run, offset, 1, Want::Provenance)?.provenance;
                    let mut mixed = t.eq(first, provenance::data(t));
                    if count == 1 && width > 8 {
                        // Only a vector marks the bytes after its first.
                        mixed = t.or(
                            mixed,
                            t.eq(read(self, run, offset + 1, 1, Want::Provenance)?.provenance, provenance::padded(t)),
                        );
                    }
                    run.approximate_if(mixed, "a load of a fraction of a byte that was stored with another type");
                    // The result is undefined then. Whether that is so of the environment's bytes is for it to say.
                    let is_foreign = t.and(t.ne(first, provenance::padded(t)), t.not(t.is_zero(first)));
                    let mistyped = run.w.poison_flag(&format!("mistyped.{}", count as u32 * width), &[first]);
                    let mistyped = run.poison_when(
                        t.and(t.or(mixed, is_foreign), mistyped),
                        "reads bytes that were stored with another type",
                    );
                    value.iter_mut().for_each(|scalar| *scalar = scalar.poison_if(t, mistyped));
                }
            }
        }
        Ok(value)
    }

    fn decode_scalar(&mut self, run: &mut Run, leaf: &Type, offset: u64, read: &mut Reader) -> Result<Scalar> {
        let (t, width) = (run.t, run.width_of(leaf)?);
        let want = if matches!(leaf, Type::Ptr(_)) { Want::Provenance } else { Want::Bits };
        run.w.memory.punned = false;
        let mut scalar = read(self, run, offset, width.div_ceil(8), want)?;
        scalar.bits = t.trunc(scalar.bits, width);
        if run.w.memory.punned && run.w.setup.trace && !run.w.has_atomics {
            run.omit_if(Term::TRUE, "a load of part of a pointer, or of a pointer from parts");
        }
        match leaf {
            Type::Ptr(space) => {
                run.sight(Way::Loaded, scalar);
                return Ok(self.as_pointer(run, scalar, *space));
            }
            Type::Int(32 | 64) if run.w.setup.trace => {
                let provenance = read(self, run, offset, 1, Want::Provenance)?.provenance;
                run.sight(Way::LoadedAsInteger, Scalar { provenance, ..scalar });
            }
            _ => {}
        }
        Ok(scalar)
    }

    /// The pointer that some bytes are. Data is read as by `inttoptr`, but since LLVM 23 without provenance.
    pub(super) fn as_pointer(&mut self, run: &mut Run, bytes: Scalar, space: u32) -> Scalar {
        let t = run.t;
        let may_be_data = |origin: &provenance::Origin| origin.is_data() || *origin == provenance::Origin::ANY;
        if !run.w.origins(bytes.provenance).iter().any(may_be_data) {
            return bytes;
        }
        let made = if run.module.release < Release::LLVM_23 || run.w.assumes(Assumption::IntegerProvenance) {
            self.provenance_at(run, bytes.bits, space)
        } else {
            let is_null = t.is_zero(run.w.first_member(bytes).bits);
            t.ite(is_null, run.null_provenance(space), provenance::none(t))
        };
        let provenance = run.w.map_choices(bytes.provenance, &mut |w, read| {
            if w.origins(read).iter().any(may_be_data) { t.ite(provenance::is_data(t, read), made, read) } else { read }
        });
        Scalar { provenance, ..bytes }
    }

    /// Lays a value out as writes. Takes its scalars from the front of `value`.
    pub(super) fn encode(
        &mut self,
        run: &mut Run,
        ty: &Type,
        offset: u64,
        value: &mut &[Scalar],
        parts: &mut Vec<(u64, Part)>,
    ) -> Result<()> {
        let t = run.t;
        if matches!(ty, Type::Array(_) | Type::Struct(_)) {
            let mut end = 0;
            for (start, member) in self.members(run, ty) {
                parts.extend((start > end).then(|| (offset + end, Part::Padding(start - end))));
                self.encode(run, member, offset + start, value, parts)?;
                end = start + run.store_size(member);
            }
            let size = run.store_size(ty);
            parts.extend((size > end).then(|| (offset + end, Part::Padding(size - end))));
            return Ok(());
        }
        let leaf = if let Type::Byte(_) = ty.scalar() { &Type::Byte(8) } else { ty.scalar() };
        let (count, width) = (ops::scalar_count(run, ty)?, self.width_in_memory(run, leaf)?);
        let lanes;
        (lanes, *value) = value.split_at(count);
        if width % 8 == 0 {
            for (lane, scalar) in (0..).zip(lanes) {
                let provenance = if scalar.provenance == Term::FALSE { provenance::data(t) } else { scalar.provenance };
                parts.push((offset + lane * u64::from(width / 8), Part::Value(Scalar { provenance, ..*scalar })));
            }
            return Ok(());
        }
        if matches!(ty, Type::Int(_)) && run.module.release >= Release::LLVM_23 {
            let bits = t.zext(lanes[0].bits, width.next_multiple_of(8));
            parts
                .push((offset, Part::Value(Scalar { bits, poison: lanes[0].poison, provenance: provenance::data(t) })));
            return Ok(());
        }
        let placed =
            self.lane_starts(run, count, width).into_iter().zip(lanes).sorted_by_key(|lane| lane.0).collect_vec();
        let mut whole =
            placed.iter().map(|lane| lane.1.bits).reduce(|low, high| t.concat(high, low)).expect("has lanes");
        let (used, size) = (t.width(whole), t.width(whole).div_ceil(8));
        if used % 8 != 0 {
            let mut halves =
                [Scalar::new(whole), Scalar::new(run.w.undef(8 * size - used))].map(|half| Value::from_elem(half, 1));
            run.w.separate(&mut halves);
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
            parts.push((offset + u64::from(self.byte_of(run, low, size)), Part::Value(byte)));
        }
        Ok(())
    }

    pub(super) fn write_part(&self, run: &Run, at: Location, part: &Part) -> Change {
        let (t, width) = (run.t, run.env.address_bits());
        let (size, content) = match *part {
            Part::Value(value) => (u64::from(t.width(value.bits) / 8), Content::Value(value)),
            // The LangRef fills padding with undef, but LLVM copies poison over it. A counterexample must not need either.
            Part::Padding(size) if run.guide.takes(Latitude::MorePoison) => (size, run.blank_content(Node::POISON)),
            Part::Padding(size) => (size, run.blank_content(Node::UNDEF)),
        };
        let at = Location { align: at.align.min(size.next_power_of_two()), ..at };
        Change::Write { at, size: t.int(width, size), content }
    }

    /// Writes an initialiser at an offset into a node that is otherwise zero.
    pub(super) fn write_constant(
        &mut self,
        run: &mut Run,
        mut node: Node,
        offset: u64,
        constant: &Operand,
    ) -> Result<Node> {
        let (t, width) = (run.t, run.env.address_bits());
        let at = |offset: u64| Location::at(t.int(width, offset), 1 << (offset | 1 << 16).trailing_zeros());
        if let Some(table) = self.table(run, constant) {
            let (size, content) = (t.int(width, table.len() as u64), Content::Table(table.into()));
            return Ok(run.w.changed(node, Term::TRUE, Change::Write { at: at(offset), size, content }));
        }
        match (&constant.value, &constant.ty) {
            (Written::Zero, _) => {}
            (Written::Undef | Written::Poison, ty) => {
                let blank = if constant.value == Written::Undef { Node::UNDEF } else { Node::POISON };
                let (size, content) = (t.int(width, run.store_size(ty)), run.blank_content(blank));
                node = run.w.changed(node, Term::TRUE, Change::Write { at: at(offset), size, content });
            }
            (Written::Aggregate(elements), ty @ (Type::Array(_) | Type::Struct(_))) => {
                for ((start, _), element) in self.members(run, ty).into_iter().zip(elements.iter()) {
                    node = self.write_constant(run, node, offset + start, element)?;
                }
            }
            (_, ty) => {
                let (value, mut parts) = (self.operand(run, constant)?, Vec::new());
                self.encode(run, ty, offset, &mut &value[..], &mut parts)?;
                for (offset, part) in parts {
                    node = run.w.changed(node, Term::TRUE, self.write_part(run, at(offset), &part));
                }
            }
        }
        Ok(node)
    }

    /// The bytes of a constant, if it is large and holds only numbers.
    fn table(&mut self, run: &mut Run, constant: &Operand) -> Option<Vec<u8>> {
        const SIZES: std::ops::Range<u64> = 4096..1 << 28;
        let is_listed = matches!(constant.value, Written::Bytes(_) | Written::Aggregate(_));
        let size = is_listed.then(|| run.alloc_size(&constant.ty)).filter(|size| SIZES.contains(size))?;
        let mut table = vec![0; size as usize];
        self.fill(run, constant, &mut table).map(|()| table)
    }

    fn fill(&mut self, run: &mut Run, constant: &Operand, table: &mut [u8]) -> Option<()> {
        match (&constant.value, &constant.ty) {
            // A long run of zeros costs nothing where it is left unwritten.
            (Written::Zero, ty) if run.alloc_size(ty) < 4096 => {}
            (Written::Bytes(bytes), ty) if run.alloc_size(ty) == bytes.len() as u64 => {
                table[..bytes.len()].copy_from_slice(bytes);
            }
            (Written::Bits(bits), ty @ (Type::Int(8 | 16 | 32 | 64) | Type::Float(_))) => {
                let bytes = &mut table[..run.store_size(ty) as usize];
                bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
                if run.env.layout.big_endian() {
                    bytes.reverse();
                }
            }
            (Written::Aggregate(elements), ty @ (Type::Array(_) | Type::Struct(_))) => {
                for ((start, _), element) in self.members(run, ty).into_iter().zip(elements.iter()) {
                    self.fill(run, element, &mut table[start as usize..])?;
                }
            }
            _ => return None,
        }
        Some(())
    }
}
