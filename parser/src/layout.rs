//! The data layout: sizes, alignments and byte order.
//!
//! <https://llvm.org/docs/LangRef.html#data-layout>. A scalable vector counts as its minimum size, and sizes saturate.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::ir::{Module, StructType, Type};

/// A parsed `target datalayout`. Two are equal if they lay everything out alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    big_endian: bool,
    pointers: BTreeMap<u32, PointerSpec>,
    ints: BTreeMap<u64, Alignment>,
    floats: BTreeMap<u64, Alignment>,
    vectors: BTreeMap<u64, Alignment>,
    aggregate: Alignment,
    element_aligned_vectors: bool,
    unstable: BTreeSet<u32>,
    external_state: BTreeSet<u32>,
    null_all_ones: BTreeSet<u32>,
    alloca_space: u32,
    program_space: u32,
    global_space: u32,
}

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Alignment {
    abi: u64,
    preferred: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct PointerSpec {
    bits: u32,
    index_bits: u32,
    align: Alignment,
}

impl Alignment {
    fn both(bytes: u64) -> Alignment {
        Alignment { abi: bytes, preferred: bytes }
    }

    /// From `abi[:preferred]`, in bits.
    fn parse(fields: &[u32]) -> Option<Alignment> {
        let bytes = |bits: u32| (bits == 0 || bits >= 8 && bits.is_power_of_two()).then(|| u64::from(bits / 8).max(1));
        let abi = bytes(*fields.first()?)?;
        let preferred = fields.get(1).map_or(Some(abi), |&bits| bytes(bits))?;
        (preferred >= abi).then_some(Alignment { abi, preferred })
    }
}

impl Default for DataLayout {
    fn default() -> DataLayout {
        let natural = |widths: &[u64]| widths.iter().map(|&bits| (bits, Alignment::both(bits / 8))).collect();
        let mut ints: BTreeMap<u64, Alignment> = natural(&[8, 16, 32]);
        ints.insert(64, Alignment { abi: 4, preferred: 8 });
        DataLayout {
            big_endian: false,
            pointers: [(0, PointerSpec { bits: 64, index_bits: 64, align: Alignment::both(8) })].into(),
            ints,
            floats: natural(&[16, 32, 64, 128]),
            vectors: natural(&[64, 128]),
            aggregate: Alignment { abi: 1, preferred: 8 },
            element_aligned_vectors: false,
            unstable: BTreeSet::new(),
            external_state: BTreeSet::new(),
            null_all_ones: BTreeSet::new(),
            alloca_space: 0,
            program_space: 0,
            global_space: 0,
        }
    }
}

impl DataLayout {
    /// The layout of a verified module.
    pub fn of(module: &Module) -> DataLayout {
        module.data_layout.as_deref().and_then(|text| DataLayout::parse(text).ok()).unwrap_or_default()
    }

    /// Reads the string of a `target datalayout`; the error names the part that is wrong.
    pub fn parse(text: &str) -> Result<DataLayout, String> {
        let mut layout = DataLayout::default();
        for spec in text.split('-').filter(|spec| !spec.is_empty()) {
            layout.apply(spec).ok_or_else(|| format!("`{spec}` is not a valid part of a data layout"))?;
        }
        Ok(layout)
    }

    /// Whether LLVM 22 would not read this string.
    pub(crate) fn is_newer(text: &str) -> bool {
        let kinds = text.split('-').filter_map(|spec| spec.split(|c: char| !c.is_ascii_alphabetic()).next());
        { kinds }.any(|kind| kind == "ve" || kind.starts_with('p') && kind.contains(['z', 'o']))
    }

    fn apply(&mut self, spec: &str) -> Option<()> {
        if spec.starts_with("m:") {
            return Some(());
        }
        // A pointer's address space may have a name: `p1(global):64:64`.
        let spec = match (spec.split_once('('), spec.split_once(')')) {
            (Some((before, _)), Some((_, after))) => format!("{before}{after}"),
            _ => spec.to_owned(),
        };
        let (kind, fields) = spec.split_at(spec.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(spec.len()));
        let number = |field: &str| if field.is_empty() { Some(0) } else { field.parse().ok().filter(|&n| n < 1 << 24) };
        let fields: Vec<u32> = fields.split(':').map(number).collect::<Option<_>>()?;
        let (&first, rest) = fields.split_first()?;
        match kind {
            "e" | "E" => self.big_endian = kind == "E",
            "A" => self.alloca_space = first,
            "P" => self.program_space = first,
            "G" => self.global_space = first,
            "ve" => self.element_aligned_vectors = true,
            _ if kind.starts_with('p') => {
                let flags = &kind[1..];
                if !flags.chars().all(|flag| "uezo".contains(flag)) || flags.contains('z') && flags.contains('o') {
                    return None;
                }
                let bits = *rest.first()?;
                let index_bits = rest.get(3).copied().unwrap_or(bits);
                if index_bits == 0 || index_bits > bits || bits > 1024 {
                    return None;
                }
                self.pointers.insert(first, PointerSpec { bits, index_bits, align: Alignment::parse(&rest[1..])? });
                self.unstable.extend(flags.contains('u').then_some(first));
                self.external_state.extend(flags.contains('e').then_some(first));
                if flags.contains('o') {
                    self.null_all_ones.insert(first);
                }
            }
            "i" if first == 1 => {}
            "i" => drop(self.ints.insert(first.into(), Alignment::parse(rest)?)),
            "f" => drop(self.floats.insert(first.into(), Alignment::parse(rest)?)),
            "v" => drop(self.vectors.insert(first.into(), Alignment::parse(rest)?)),
            "a" => self.aggregate = Alignment::parse(rest)?,
            "ni" => self.unstable.extend(rest),
            "n" | "S" | "s" | "Fi" | "Fn" => {}
            _ => return None,
        }
        Some(())
    }

    pub fn big_endian(&self) -> bool {
        self.big_endian
    }

    fn pointer(&self, space: u32) -> &PointerSpec {
        self.pointers.get(&space).unwrap_or_else(|| &self.pointers[&0])
    }

    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).bits
    }

    /// The width in which `getelementptr` computes.
    pub fn index_bits(&self, space: u32) -> u32 {
        self.pointer(space).index_bits
    }

    /// Whether pointers of this space are unstable or carry external state.
    pub fn non_integral(&self, space: u32) -> bool {
        self.is_unstable(space) || self.has_external_state(space)
    }

    /// Whether the bits of a pointer of this space may change at any time.
    pub fn is_unstable(&self, space: u32) -> bool {
        self.unstable.contains(&space)
    }

    /// Whether a pointer of this space has state that its bits do not show.
    pub fn has_external_state(&self, space: u32) -> bool {
        self.external_state.contains(&space)
    }

    /// Whether the null pointer of this space has every bit set.
    pub fn null_is_all_ones(&self, space: u32) -> bool {
        self.null_all_ones.contains(&space)
    }

    pub fn alloca_space(&self) -> u32 {
        self.alloca_space
    }

    pub fn program_space(&self) -> u32 {
        self.program_space
    }

    pub fn global_space(&self) -> u32 {
        self.global_space
    }

    /// The number of bits in a value; an aggregate's padding counts.
    pub fn bit_size(&self, ty: &Type) -> u64 {
        match ty {
            Type::Int(bits) | Type::Byte(bits) => u64::from(*bits),
            Type::Float(float) => float.bits().into(),
            Type::Ptr(space) => self.pointer_bits(*space).into(),
            Type::Vector(vector) => self.bit_size(&vector.element).saturating_mul(vector.len.into()),
            Type::Array(_) | Type::Struct(_) => self.store_size(ty).saturating_mul(8),
            _ => 0,
        }
    }

    /// The number of bytes that a store may write.
    pub fn store_size(&self, ty: &Type) -> u64 {
        self.measure(ty, &mut Measured::default()).size
    }

    /// The distance in bytes between neighbours in an array.
    pub fn alloc_size(&self, ty: &Type) -> u64 {
        self.measure(ty, &mut Measured::default()).stride()
    }

    pub fn abi_align(&self, ty: &Type) -> u64 {
        self.measure(ty, &mut Measured::default()).align.abi
    }

    pub fn preferred_align(&self, ty: &Type) -> u64 {
        self.measure(ty, &mut Measured::default()).align.preferred
    }

    /// The offset in bytes of field `index`; past the last field, where that one ends.
    pub fn field_offset(&self, structure: &StructType, index: usize) -> u64 {
        self.place_fields(structure, index, &mut Measured::default()).0
    }

    /// The offset of field `index`, and the greatest alignment up to it.
    fn place_fields(&self, structure: &StructType, index: usize, measured: &mut Measured) -> (u64, u64) {
        let (mut offset, mut greatest) = (0, 1);
        for (position, field) in structure.fields.iter().enumerate() {
            let field = self.measure(field, measured);
            let align = if structure.packed { 1 } else { field.align.abi };
            (offset, greatest) = (round_up(offset, align), greatest.max(align));
            if position == index {
                break;
            }
            offset = offset.saturating_add(field.stride());
        }
        (offset, greatest)
    }

    fn measure(&self, ty: &Type, measured: &mut Measured) -> Measure {
        match ty {
            Type::Array(array) => {
                let element = self.measure(&array.element, measured);
                Measure { size: element.stride().saturating_mul(array.len), align: element.align }
            }
            Type::Struct(structure) => {
                if let Some(&known) = measured.get(&Arc::as_ptr(structure)) {
                    return known;
                }
                let (end, fields) = self.place_fields(structure, usize::MAX, measured);
                let abi = if structure.packed { 1 } else { fields.max(self.aggregate.abi) };
                let align = Alignment { abi, preferred: fields.max(self.aggregate.preferred) };
                *measured.entry(Arc::as_ptr(structure)).or_insert(Measure { size: round_up(end, fields), align })
            }
            _ => self.measure_primitive(ty),
        }
    }

    fn measure_primitive(&self, ty: &Type) -> Measure {
        let bits = self.bit_size(ty);
        let size = bits.div_ceil(8);
        let specified = match ty {
            Type::Int(_) | Type::Byte(_) => {
                self.ints.range(bits..).next().or(self.ints.last_key_value()).map(|(_, align)| align)
            }
            Type::Float(_) => self.floats.get(&bits),
            Type::Vector(vector) if self.element_aligned_vectors && !self.vectors.contains_key(&bits) => {
                return Measure { size, align: self.measure_primitive(&vector.element).align };
            }
            Type::Vector(_) => self.vectors.get(&bits),
            Type::Ptr(space) => Some(&self.pointer(*space).align),
            _ => None,
        };
        Measure { size, align: specified.copied().unwrap_or(Alignment::both(size.next_power_of_two())) }
    }
}

/// A type's store size and alignment.
#[derive(Clone, Copy)]
struct Measure {
    size: u64,
    align: Alignment,
}

type Measured = FxHashMap<*const StructType, Measure>;

impl Measure {
    fn stride(self) -> u64 {
        round_up(self.size, self.align.abi)
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}
