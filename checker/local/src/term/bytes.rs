//! Raw bytes as values: what `memcpy` and `memset` move.
//!
//! Bytes keep all that memory does: poison and undef byte by byte, and the provenance of pointers. A *dense* type has no
//! padding, so a store of one of its values is a store of that value's bytes.

use tv_parser::ir::{BinaryOp, CastOp, Flags, Operand, Type, Value};

use super::{Head, Kind, Term, Terms, Ty};

/// The size of a dense type, given that pointers have 64 bits.
pub(crate) fn dense_size(ty: &Type) -> Option<u64> {
    match ty {
        Type::Int(width) if width % 8 == 0 => Some((width / 8).into()),
        Type::Float(float) if float.bits() <= 64 => Some((float.bits() / 8).into()),
        Type::Ptr(0) => Some(8),
        Type::Vector(vector) if !vector.scalable => Some(dense_size(&vector.element)? * u64::from(vector.len)),
        Type::Array(array) if array.element == Type::Void => Some(array.len),
        _ => None,
    }
}

impl Terms {
    /// The type of so many raw bytes.
    pub fn bytes(&mut self, size: u64) -> Ty {
        self.ty(&Type::array(Type::Void, size))
    }

    pub fn is_bytes(&self, ty: Ty) -> bool {
        matches!(self.spelled(ty), Type::Array(array) if array.element == Type::Void)
    }

    pub fn dense_size(&self, ty: Ty) -> Option<u64> {
        dense_size(self.spelled(ty)).filter(|_| self.has_plain_pointers)
    }

    /// The head of the step from a pointer to a later byte of the same access.
    pub fn step_within() -> Head {
        Head { kind: Kind::Offset(1), flags: Flags::INBOUNDS | Flags::NUSW, ty: Terms::POINTER }
    }

    /// The pointer to a later byte of an access at `pointer`.
    pub fn later(&mut self, pointer: Term, bytes: u64) -> Term {
        let bytes = self.int(Terms::INDEX, bytes);
        self.apply(Terms::step_within(), [pointer, bytes][..].into())
    }

    /// The value of a dense type of which each byte is `byte`.
    pub fn filled(&mut self, ty: Ty, byte: Term) -> Option<Term> {
        self.dense_size(ty)?;
        match (self.kind(byte), self.spelled(ty)) {
            (kind @ (Kind::Undef | Kind::Poison), _) => Some(self.leaf(kind, ty)),
            (Kind::Int(_), _) if self.is_bytes(ty) => Some(self.make(Kind::Fill, ty, &[byte])),
            (Kind::Int(byte), Type::Int(..=64)) => Some(self.int(ty, u64::from_le_bytes([byte as u8; 8]))),
            (Kind::Int(0), spelled) => {
                let value = if let Type::Float(_) = spelled { Value::Bits(0) } else { Value::Zero };
                Some(self.constant(&Operand { ty: spelled.clone(), value }))
            }
            _ => None,
        }
    }

    /// The bytes that a store of the value leaves, if its type is dense.
    pub fn bytes_of(&mut self, value: Term) -> Option<Term> {
        let ty = self.dense_size(self.ty_of(value)).map(|size| self.bytes(size))?;
        Some(match self.kind(value) {
            _ if self.ty_of(value) == ty => value,
            kind @ (Kind::Undef | Kind::Poison) => self.leaf(kind, ty),
            _ => self.make(Kind::Bytes, ty, &[value]),
        })
    }

    /// A load of what this thread has stored since `epoch`, with which another thread's write may race.
    pub fn reload(&mut self, value: Term, pointer: Term, epoch: Term) -> Term {
        if self.kind(value) == Kind::Bytes {
            let typed = self.reload(self.args(value)[0], pointer, epoch);
            return self.make(Kind::Bytes, self.ty_of(value), &[typed]);
        }
        self.make(Kind::Reload, self.ty_of(value), &[value, pointer, epoch])
    }

    /// What a load of `ty` gives at `offset` in a stored value, on a little-endian machine, if no memory is needed to say so.
    pub fn part(&mut self, value: Term, offset: u64, ty: Ty) -> Option<Term> {
        let own = self.ty_of(value);
        let (whole, size) = (self.dense_size(own)?, self.dense_size(ty)?);
        let is_data = |ty| !matches!(self.spelled(ty).scalar(), Type::Ptr(_));
        match (self.kind(value), self.spelled(own)) {
            _ if own == ty => Some(value),
            (kind @ (Kind::Undef | Kind::Poison), _) => Some(self.leaf(kind, ty)),
            (Kind::Fill, _) => self.filled(ty, self.args(value)[0]),
            (Kind::Bytes, _) => self.part(self.args(value)[0], offset, ty),
            _ if self.is_bytes(own) => None,
            _ if whole == size && self.is_bytes(ty) => self.bytes_of(value),
            (Kind::Int(0), _) => {
                let zero = self.ty(&Type::Int(8));
                let zero = self.int(zero, 0);
                self.filled(ty, zero)
            }
            _ if whole == size => {
                (is_data(own) && is_data(ty)).then(|| self.make(Kind::Cast(CastOp::BitCast), ty, &[value]))
            }
            (_, Type::Vector(vector)) => {
                let stride = whole / u64::from(vector.len);
                let element = self.ty(&vector.element.clone());
                let lane = self.make(Kind::Extract((offset / stride) as u32), element, &[value]);
                (offset % stride + size <= stride).then(|| self.part(lane, offset % stride, ty))?
            }
            // Bytes that are stored apart could each take another value of an undef.
            (_, Type::Int(..=64)) if !self.is_bytes(ty) || self.is_solid(value) => {
                let (by, narrow) = (self.int(own, 8 * offset), self.ty(&Type::Int(8 * size as u32)));
                let low = if offset == 0 { value } else { self.make(Kind::Binary(BinaryOp::LShr), own, &[value, by]) };
                let bits = self.make(Kind::Cast(CastOp::Trunc), narrow, &[low]);
                self.part(bits, 0, ty)
            }
            _ => None,
        }
    }

    /// The integer whose bytes are those of `low` and then those of `high`.
    pub fn joined(&mut self, ty: Ty, low: Term, high: Term) -> Term {
        let by = self.int_width(self.ty_of(low)).unwrap_or(0);
        let [low, high] = [low, high].map(|half| self.make(Kind::Cast(CastOp::ZExt), ty, &[half]));
        let by = self.int(ty, by.into());
        let high = self.make(Kind::Binary(BinaryOp::Shl), ty, &[high, by]);
        self.make(Kind::Binary(BinaryOp::Or), ty, &[high, low])
    }
}
