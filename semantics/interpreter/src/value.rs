//! Values. They do not carry their type: a scalar is its bits, and a vector, array or struct is a list.
//!
//! Undef is tracked by bit. A scalar with undef bits stands for the set of all numbers that agree with it on the other
//! bits, and each use may see another member.

use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};

/// The provenance of a pointer: an allocation, or a loan of one to a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Tag(pub u32);

impl Tag {
    /// Of a number, and of a pointer that may access nothing.
    pub const NONE: Tag = Tag(0);
    /// Of a pointer made from a number. It may access whatever exposed allocation lies at its address.
    pub const WILD: Tag = Tag(1);
}

/// An instruction or a function's header, by its number in the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Site(pub u32);

impl Site {
    /// Of what the host does.
    pub const NONE: Site = Site(0);
}

/// A value in a run.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Poison, or a scalar of any type whose bits above the first 64 are all zero.
    Narrow(Scalar),
    /// Any other scalar.
    Wide(Rc<Wide>),
    /// The members of a vector, array or struct.
    Many(Rc<[Value]>),
}

/// An integer, float or pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scalar {
    /// Zero where `undef` is set.
    pub(crate) bits: u64,
    pub(crate) undef: u64,
    /// Poison and undef have no provenance, so for them this holds the [`Site`] at which they arose.
    pub(crate) tag: Tag,
    pub(crate) poison: bool,
}

/// A scalar that needs more than 64 bits.
#[derive(Clone, Debug, PartialEq)]
pub struct Wide {
    bits: BigInt,
    undef: BigInt,
}

impl Scalar {
    #[inline]
    pub(crate) fn pointer(address: u64, tag: Tag) -> Scalar {
        Scalar { bits: address, tag, ..Scalar::default() }
    }

    #[inline]
    pub(crate) fn is_defined(&self) -> bool {
        !self.poison && self.undef == 0
    }

    #[inline]
    pub(crate) fn provenance(&self) -> Tag {
        if self.is_defined() { self.tag } else { Tag::NONE }
    }

    #[inline]
    pub(crate) fn origin(&self) -> Site {
        if self.is_defined() { Site::NONE } else { Site(self.tag.0) }
    }

    #[inline]
    pub(crate) fn plus(self, offset: u64) -> Scalar {
        Scalar { bits: self.bits.wrapping_add(offset), ..self }
    }
}

impl From<Scalar> for Value {
    #[inline]
    fn from(scalar: Scalar) -> Value {
        Value::Narrow(scalar)
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(members: I) -> Value {
        Value::Many(members.into_iter().collect())
    }
}

impl Value {
    /// Also the result of what has none.
    pub const ZERO: Value = Value::int(0);
    /// Of a scalar type.
    pub const POISON: Value = Value::Narrow(Scalar { bits: 0, undef: 0, tag: Tag::NONE, poison: true });

    /// An integer, or the bits of a float. They must fit its type.
    pub const fn int(bits: u64) -> Value {
        Value::Narrow(Scalar { bits, undef: 0, tag: Tag::NONE, poison: false })
    }

    /// A scalar of at most 64 bits, of which those in `undef` are undef.
    pub fn partly_undef(bits: u64, undef: u64) -> Value {
        Scalar { bits: bits & !undef, undef, ..Scalar::default() }.into()
    }

    /// A pointer that is made from a number.
    pub fn address(bits: u64) -> Value {
        Scalar::pointer(bits, if bits == 0 { Tag::NONE } else { Tag::WILD }).into()
    }

    /// This pointer, moved by so many bytes.
    pub fn offset(&self, bytes: i64) -> Value {
        if self.is_defined() { self.scalar().plus(bytes as u64).into() } else { self.clone() }
    }

    /// Names `site` as the origin of any poison or undef that has none yet.
    pub(crate) fn arising_at(&self, site: Site) -> Value {
        self.map(&mut |one| match one {
            Value::Narrow(scalar) if !scalar.is_defined() && scalar.origin() == Site::NONE => {
                Scalar { tag: Tag(site.0), ..*scalar }.into()
            }
            other => other.clone(),
        })
    }

    pub(crate) fn from_masks(bits: BigInt, undef: BigInt) -> Value {
        let bits = if undef.is_zero() { bits } else { bits & !&undef };
        match (bits.to_u64(), undef.to_u64()) {
            (Some(bits), Some(undef)) => Scalar { bits, undef, ..Scalar::default() }.into(),
            _ => Value::Wide(Rc::new(Wide { bits, undef })),
        }
    }

    /// A scalar's bits, and which of them are undef.
    pub(crate) fn masks(&self) -> (BigInt, BigInt) {
        match self {
            Value::Wide(wide) => (wide.bits.clone(), wide.undef.clone()),
            _ => (self.scalar().bits.into(), self.scalar().undef.into()),
        }
    }

    /// The value as an index, size or pointer. One that is too wide saturates.
    #[inline]
    pub(crate) fn scalar(&self) -> Scalar {
        match self {
            Value::Narrow(scalar) => *scalar,
            _ => Scalar { bits: u64::MAX, undef: u64::from(!self.is_defined()), ..Scalar::default() },
        }
    }

    /// A scalar is its own only member.
    #[inline]
    pub fn members(&self) -> &[Value] {
        match self {
            Value::Many(members) => members,
            scalar => std::slice::from_ref(scalar),
        }
    }

    /// Element `index` of a vector. A scalar stands for itself in every lane.
    pub(crate) fn lane(&self, index: usize) -> &Value {
        match self {
            Value::Many(members) => &members[index],
            scalar => scalar,
        }
    }

    #[inline]
    pub fn is_poison(&self) -> bool {
        matches!(self, Value::Narrow(Scalar { poison: true, .. }))
    }

    /// Whether no bit is undef or poison.
    #[inline]
    pub fn is_defined(&self) -> bool {
        match self {
            Value::Narrow(scalar) => scalar.is_defined(),
            Value::Wide(wide) => wide.undef.is_zero(),
            Value::Many(members) => members.iter().all(Value::is_defined),
        }
    }

    /// The number, if the value is a well-defined scalar that fits.
    #[inline]
    pub fn as_u64(&self) -> Option<u64> {
        matches!(self, Value::Narrow(scalar) if scalar.is_defined()).then(|| self.scalar().bits)
    }

    /// Whether this value may stand for `source`, which has the same type. Pointers count as their addresses.
    pub fn refines(&self, source: &Value) -> bool {
        match (self, source) {
            (Value::Many(own), Value::Many(others)) => own.iter().zip(&**others).all(|(a, b)| a.refines(b)),
            _ if source.is_poison() || self.is_poison() => source.is_poison(),
            _ => {
                let ((bits, undef), (fixed, free)) = (self.masks(), source.masks());
                (((bits ^ fixed) | undef) & !free).is_zero()
            }
        }
    }

    pub(crate) fn map(&self, change: &mut impl FnMut(&Value) -> Value) -> Value {
        match self {
            Value::Many(members) => members.iter().map(|member| member.map(change)).collect(),
            scalar => change(scalar),
        }
    }

    pub(crate) fn each_scalar(&self, visit: &mut impl FnMut(Scalar)) {
        match self {
            Value::Many(members) => members.iter().for_each(|member| member.each_scalar(visit)),
            scalar => visit(scalar.scalar()),
        }
    }
}

/// The low `width` bits, of at most 64.
#[inline]
pub(crate) fn mask(width: u32) -> u64 {
    u64::MAX >> 64u32.saturating_sub(width)
}

#[inline]
pub(crate) fn signed(bits: u64, width: u32) -> i64 {
    let unused = 64u32.saturating_sub(width);
    ((bits << unused) as i64) >> unused
}

pub(crate) fn ones(width: u32) -> BigInt {
    (BigInt::from(1) << width) - 1
}
