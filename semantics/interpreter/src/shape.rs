//! How a value lies in memory. A `bitcast` is a store and a load, so it is defined here too.

use num_bigint::{BigInt, Sign};
use num_traits::Zero;
use tv_parser::DataLayout;
use tv_parser::ir::Type;

use crate::outcome::{Step, Stop};
use crate::value::{Scalar, Site, Tag, Value, mask, ones};

/// One value may have at most so many parts, and so many bytes.
const LARGEST_VALUE: u64 = 1 << 22;

/// A byte of memory. Each bit is a number, undef or poison.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Byte {
    pub bits: u8,
    pub undef: u8,
    pub poison: u8,
    /// The provenance of the pointer that the byte is part of; for poison and undef, their origin.
    pub tag: Tag,
}

impl Byte {
    pub const UNDEF: Byte = Byte { undef: 0xff, ..Byte::of(0) };
    pub const POISON: Byte = Byte { poison: 0xff, ..Byte::of(0) };

    /// A byte whose content the host has yet to give.
    pub const OPEN: Byte = Byte { undef: 0xff, ..Byte::POISON };

    pub const fn of(bits: u8) -> Byte {
        Byte { bits, undef: 0, poison: 0, tag: Tag::NONE }
    }

    #[inline]
    pub fn provenance(self) -> Tag {
        if self.undef | self.poison == 0 { self.tag } else { Tag::NONE }
    }

    pub fn arising_at(self, site: Site) -> Byte {
        Byte { tag: Tag(site.0), ..self }
    }

    pub fn value(self) -> Value {
        decode_scalar(&[self], 8, false, false)
    }
}

/// A type under a data layout. A scalable vector has its least length: `vscale` is 1.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    /// The store size.
    pub size: u64,
    big_endian: bool,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    Number(u32),
    Pointer(u32),
    /// A vector whose elements are not whole bytes.
    Packed {
        width: u32,
        len: u32,
    },
    Sequence {
        element: Box<Shape>,
        stride: u64,
        len: u64,
    },
    Struct(Vec<(u64, Shape)>),
}

impl Shape {
    pub fn of(ty: &Type, layout: &DataLayout) -> Step<Shape> {
        Shape::within(ty, layout, 1, &mut { LARGEST_VALUE })
    }

    fn within(ty: &Type, layout: &DataLayout, copies: u64, budget: &mut u64) -> Step<Shape> {
        let size = layout.store_size(ty);
        let too_large = || Stop::unsupported("a value of so large a type");
        *budget = budget.checked_sub(copies.max(1)).filter(|_| size <= LARGEST_VALUE).ok_or_else(too_large)?;
        let mut sequence = |element: &Type, stride, len: u64| -> Step<Form> {
            let element = Box::new(Shape::within(element, layout, copies.saturating_mul(len), budget)?);
            Ok(Form::Sequence { element, stride, len })
        };
        let form = match ty {
            Type::Int(_) | Type::Float(_) => Form::Number(layout.bit_size(ty) as u32),
            Type::Ptr(space) => Form::Pointer(layout.pointer_bits(*space)),
            Type::Vector(vector) => match layout.bit_size(&vector.element) {
                width if width % 8 == 0 => sequence(&vector.element, width / 8, vector.len.into())?,
                width => Form::Packed { width: width as u32, len: vector.len },
            },
            Type::Array(array) => sequence(&array.element, layout.alloc_size(&array.element), array.len)?,
            Type::Struct(structure) => {
                let field = |(index, field)| {
                    Ok((layout.field_offset(structure, index), Shape::within(field, layout, copies, budget)?))
                };
                Form::Struct(structure.fields.iter().enumerate().map(field).collect::<Step<_>>()?)
            }
            Type::Void | Type::Token | Type::Metadata | Type::Label => Form::Number(1),
            _ => return Err(Stop::unsupported(format!("the type `{ty}`"))),
        };
        Ok(Shape { size, big_endian: layout.big_endian(), form })
    }

    /// The value whose scalars are `scalar` of their widths.
    pub fn filled(&self, scalar: &impl Fn(u32) -> Value) -> Value {
        match &self.form {
            Form::Number(width) | Form::Pointer(width) => scalar(*width),
            Form::Packed { width, len } => (0..*len).map(|_| scalar(*width)).collect(),
            Form::Sequence { element, len, .. } => std::iter::repeat_n(element.filled(scalar), *len as usize).collect(),
            Form::Struct(fields) => fields.iter().map(|(_, field)| field.filled(scalar)).collect(),
        }
    }

    pub fn zero(&self) -> Value {
        self.filled(&|_| Value::ZERO)
    }

    pub fn undef(&self) -> Value {
        self.filled(&|width| Value::from_masks(BigInt::ZERO, ones(width)))
    }

    /// Whether this is a number of no whole bytes, and `bytes` were not stored as one.
    #[inline]
    pub fn has_foreign_padding(&self, bytes: &[Byte]) -> bool {
        let Form::Number(width) = self.form else { return false };
        let last = if self.big_endian { bytes.first() } else { bytes.last() };
        width % 8 != 0 && last.is_some_and(|byte| (byte.undef | byte.poison) >> (width % 8) != 0xff >> (width % 8))
    }

    /// Writes `value` over the start of `bytes`. Padding bytes stay as they are.
    pub fn encode(&self, value: &Value, bytes: &mut [Byte]) {
        let bytes = &mut bytes[..self.size as usize];
        match &self.form {
            Form::Number(width) | Form::Pointer(width) => encode_scalar(value, *width, self.big_endian, bytes),
            Form::Packed { width, len } => {
                let mut planes = [BigInt::ZERO, BigInt::ZERO, BigInt::ZERO];
                for (index, element) in (0..).zip(value.members()) {
                    let shift = width * if self.big_endian { len - 1 - index } else { index };
                    let (bits, undef) = element.masks();
                    let poison = if element.is_poison() { ones(*width) } else { BigInt::ZERO };
                    planes.iter_mut().zip([bits, undef, poison]).for_each(|(plane, part)| *plane |= part << shift);
                }
                scatter(planes, width * len, self.big_endian, bytes);
            }
            Form::Sequence { element, stride, .. } => (0..)
                .zip(value.members())
                .for_each(|(index, member)| element.encode(member, &mut bytes[(index * stride) as usize..])),
            Form::Struct(fields) => (fields.iter().zip(value.members()))
                .for_each(|((offset, field), member)| field.encode(member, &mut bytes[*offset as usize..])),
        }
    }

    /// The value at the start of `bytes`.
    pub fn decode(&self, bytes: &[Byte]) -> Value {
        let bytes = &bytes[..self.size as usize];
        match &self.form {
            Form::Number(width) => decode_scalar(bytes, *width, self.big_endian, false),
            Form::Pointer(width) => decode_scalar(bytes, *width, self.big_endian, true),
            Form::Packed { width, len } => {
                let planes = gather(bytes, self.big_endian);
                let element =
                    |index| slice(&planes, width * if self.big_endian { len - 1 - index } else { index }, *width);
                (0..*len).map(element).collect()
            }
            Form::Sequence { element, stride, len } => {
                (0..*len).map(|index| element.decode(&bytes[(index * stride) as usize..])).collect()
            }
            Form::Struct(fields) => {
                fields.iter().map(|(offset, field)| field.decode(&bytes[*offset as usize..])).collect()
            }
        }
    }

    pub fn number(width: u32, layout: &DataLayout) -> Shape {
        Shape { size: width.div_ceil(8).into(), big_endian: layout.big_endian(), form: Form::Number(width) }
    }

    pub fn reinterpret(&self, value: &Value, to: &Shape) -> Value {
        let mut bytes = vec![Byte::UNDEF; self.size as usize];
        self.encode(value, &mut bytes);
        to.decode(&bytes)
    }
}

/// The bits of the last byte that lie beyond `width` become undef.
fn encode_scalar(value: &Value, width: u32, big_endian: bool, bytes: &mut [Byte]) {
    match value {
        Value::Narrow(scalar) if scalar.poison => bytes.fill(Byte::POISON.arising_at(scalar.origin())),
        Value::Narrow(scalar) if width <= 64 || scalar.provenance() != Tag::NONE => {
            let (mut bits, mut undef) = (scalar.bits, scalar.undef | !mask(width));
            for byte in bytes.iter_mut() {
                let tag = if (undef as u8 == 0) == (scalar.undef == 0) { scalar.tag } else { Tag::NONE };
                *byte = Byte { bits: bits as u8, undef: undef as u8, poison: 0, tag };
                (bits, undef) = (bits >> 8, undef >> 8);
            }
            if big_endian {
                bytes.reverse();
            }
        }
        _ => {
            let (bits, undef) = value.masks();
            scatter([bits, undef, BigInt::ZERO], width, big_endian, bytes);
        }
    }
}

/// A pointer keeps its provenance if all its bytes agree on it. Any other but null counts as made from a number.
fn decode_scalar(bytes: &[Byte], width: u32, big_endian: bool, is_pointer: bool) -> Value {
    let mut scalar = Scalar::default();
    if width > 64 {
        match slice(&gather(bytes, big_endian), 0, width) {
            Value::Narrow(narrow) => scalar = narrow,
            wide => return wide,
        }
    } else {
        let mut poison = 0;
        let mut take = |byte: &Byte| {
            scalar.bits = scalar.bits << 8 | u64::from(byte.bits);
            scalar.undef = scalar.undef << 8 | u64::from(byte.undef);
            poison = poison << 8 | u64::from(byte.poison);
        };
        if big_endian {
            bytes.iter().for_each(&mut take)
        } else {
            bytes.iter().rev().for_each(&mut take)
        }
        (scalar.bits, scalar.undef) = (scalar.bits & mask(width), scalar.undef & mask(width));
        if poison & mask(width) != 0 {
            scalar = Value::POISON.scalar();
        }
    }
    if !scalar.is_defined() {
        let is_cause = |byte: &&Byte| if scalar.poison { byte.poison != 0 } else { byte.undef != 0 };
        scalar.tag = bytes.iter().find(is_cause).map_or(Tag::NONE, |byte| byte.tag);
    } else if is_pointer {
        let tag = bytes[0].provenance();
        let is_whole = tag != Tag::NONE && bytes.iter().all(|byte| byte.tag == tag);
        scalar.tag = if is_whole || scalar.bits == 0 { tag } else { Tag::WILD };
    }
    scalar.into()
}

/// The bits of some bytes as one number, then which are undef, then which are poison.
type Planes = [BigInt; 3];

fn scatter(mut planes: Planes, width: u32, big_endian: bool, bytes: &mut [Byte]) {
    planes[1] |= ones(bytes.len() as u32 * 8) ^ ones(width);
    let planes = planes.map(|plane| plane.to_bytes_le().1);
    for (index, byte) in bytes.iter_mut().enumerate() {
        let [bits, undef, poison] = planes.each_ref().map(|plane| plane.get(index).copied().unwrap_or(0));
        *byte = Byte { undef, poison, ..Byte::of(bits) };
    }
    if big_endian {
        bytes.reverse();
    }
}

fn gather(bytes: &[Byte], big_endian: bool) -> Planes {
    let number = if big_endian { BigInt::from_bytes_be } else { BigInt::from_bytes_le };
    let plane = |part: fn(&Byte) -> u8| number(Sign::Plus, &bytes.iter().map(part).collect::<Vec<_>>());
    [plane(|byte| byte.bits), plane(|byte| byte.undef), plane(|byte| byte.poison)]
}

fn slice(planes: &Planes, shift: u32, width: u32) -> Value {
    let [bits, undef, poison] = planes.each_ref().map(|plane| (plane >> shift) & ones(width));
    if poison.is_zero() { Value::from_masks(bits, undef) } else { Value::POISON }
}
