//! Values as bits: extension, truncation, merging and splitting, and the helpers that the other groups share.

use super::{Generic, Lowered, Lowering, Results, malformed};
use crate::ir::{BinaryOp, CastOp, Flags, IntPredicate, Op, Operand, Type, Value};
use crate::mir::MachineOperand;

impl Lowering<'_> {
    pub(super) fn bits(&mut self, step: Generic) -> Results {
        let result = match (step.opcode, step.types, step.args) {
            ("CONSTANT" | "FCONSTANT", [ty], []) => match &step.inst.operands[..] {
                [
                    MachineOperand::Constant(Operand { ty: own, value: bits @ (Value::Bits(_) | Value::WideBits(_)) }),
                ] => self.reinterpret(Operand { ty: Type::Int(self.size(own)), value: bits.clone() }, ty)?,
                _ => return malformed(step.inst),
            },
            ("TRUNC" | "ZEXT" | "SEXT", [ty], [value]) => {
                let op = CastOp::from_keyword(&step.opcode.to_lowercase()).unwrap_or(CastOp::Trunc);
                let (value, flags) = (self.integers(value), step.flags_among(op.allowed_flags()));
                self.b.push(Op::Cast { op, flags, value, to: ty.clone() })
            }
            ("ANYEXT", [ty], [value]) => self.any_extend(value, ty),
            ("SEXT_INREG", [ty], [value]) => {
                let narrow = ty.with_scalar(Type::Int(step.immediate(1, 1..=self.lane(ty))?));
                let low = self.b.cast(CastOp::Trunc, value.clone(), narrow);
                self.b.cast(CastOp::SExt, low, ty.clone())
            }
            ("ASSERT_ZEXT" | "ASSERT_SEXT", [ty], [value]) => {
                let to = ty.with_scalar(Type::Int(step.immediate(1, 1..=self.lane(ty) - 1)?));
                let (flags, back) =
                    if step.opcode == "ASSERT_ZEXT" { (Flags::NUW, CastOp::ZExt) } else { (Flags::NSW, CastOp::SExt) };
                let low = self.b.push(Op::Cast { op: CastOp::Trunc, flags, value: value.clone(), to });
                self.b.cast(back, low, ty.clone())
            }
            ("ASSERT_ALIGN", [ty], [pointer]) => {
                let address = self.integers(pointer);
                let low = self.with_number(BinaryOp::And, address, i64::from(step.immediate(1, 1..=u32::MAX)?) - 1);
                let misaligned = self.is_true(&low);
                self.b.select(misaligned, Operand::poison(ty.clone()), pointer.clone())
            }
            ("FREEZE", [_], [value]) => self.b.freeze(value.clone()),
            ("CONSTANT_FOLD_BARRIER", [_], [value]) => value.clone(),
            ("BITCAST", [ty], [value]) => self.reinterpret(value.clone(), ty)?,
            ("INTTOPTR", [ty], [value]) => self.b.cast(CastOp::IntToPtr, value.clone(), ty.clone()),
            ("PTRTOINT", [ty], [value]) => self.b.cast(CastOp::PtrToInt, value.clone(), ty.clone()),
            ("ADDRSPACE_CAST", [ty], [value]) => self.b.cast(CastOp::AddrSpaceCast, value.clone(), ty.clone()),
            ("MERGE_VALUES", [ty], parts) => self.merge(parts, ty)?,
            ("UNMERGE_VALUES", [ty, ..], [whole]) => {
                let size = self.size(ty);
                if u64::from(size) * step.types.len() as u64 != self.size(&whole.ty).into() {
                    return malformed(step.inst);
                }
                return (0..step.types.len() as u32)
                    .map(|index| self.part(whole, index * size, ty))
                    .collect::<Lowered<_>>()
                    .map(Some);
            }
            ("EXTRACT", [ty], [whole]) => {
                let offset = step.immediate(1, 0..=self.size(&whole.ty).saturating_sub(self.size(ty)))?;
                self.part(whole, offset, ty)?
            }
            ("INSERT", [ty], [whole, part]) => {
                let (size, part_size) = (self.size(ty), self.size(&part.ty));
                let offset = step.immediate(2, 0..=size.saturating_sub(part_size))?;
                let above = size.saturating_sub(offset + part_size);
                let low = (offset > 0).then(|| self.part(whole, 0, &Type::Int(offset))).transpose()?;
                let high = (above > 0).then(|| self.part(whole, size - above, &Type::Int(above))).transpose()?;
                self.merge(&low.into_iter().chain([part.clone()]).chain(high).collect::<Vec<_>>(), ty)?
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![result]))
    }

    /// In bits.
    pub(super) fn size(&self, ty: &Type) -> u32 {
        self.layout.bit_size(ty).try_into().unwrap_or(u32::MAX)
    }

    /// The size of one element.
    pub(super) fn lane(&self, ty: &Type) -> u32 {
        self.size(ty.scalar())
    }

    /// `ty` with integers in place of pointers and floats.
    pub(super) fn integer_type(&self, ty: &Type) -> Type {
        ty.with_scalar(Type::Int(self.lane(ty)))
    }

    pub(super) fn integers(&mut self, value: &Operand) -> Operand {
        let op = if matches!(value.ty.scalar(), Type::Ptr(_)) { CastOp::PtrToInt } else { CastOp::BitCast };
        self.b.cast(op, value.clone(), self.integer_type(&value.ty))
    }

    /// All of `value` as one integer.
    pub(super) fn flatten(&mut self, value: &Operand) -> Operand {
        let integers = self.integers(value);
        self.b.cast(CastOp::BitCast, integers, Type::Int(self.size(&value.ty)))
    }

    /// The same bits as another type.
    pub(super) fn reinterpret(&mut self, value: Operand, ty: &Type) -> Lowered<Operand> {
        if self.size(&value.ty) != self.size(ty) {
            return Err(format!("a move of {} bits into {}", self.size(&value.ty), self.size(ty)));
        }
        if value.ty == *ty {
            return Ok(value);
        }
        let integers = self.integers(&value);
        let integers = self.b.cast(CastOp::BitCast, integers, self.integer_type(ty));
        let op = if matches!(ty.scalar(), Type::Ptr(_)) { CastOp::IntToPtr } else { CastOp::BitCast };
        Ok(self.b.cast(op, integers, ty.clone()))
    }

    /// Truncates each element, or extends it by `extend`.
    pub(super) fn resize(&mut self, extend: CastOp, value: Operand, ty: &Type) -> Operand {
        let op = if self.lane(&value.ty) > self.lane(ty) { CastOp::Trunc } else { extend };
        self.b.cast(op, value, ty.clone())
    }

    pub(super) fn unspecified(&mut self, ty: Type) -> Operand {
        let integers = self.b.freeze(Operand::poison(self.integer_type(&ty)));
        self.b.cast(CastOp::IntToPtr, integers, ty)
    }

    /// Truncates each element, or extends it by unspecified bits.
    pub(super) fn any_extend(&mut self, value: &Operand, ty: &Type) -> Operand {
        let (value, width) = (self.integers(value), self.lane(&value.ty));
        let low = self.resize(CastOp::ZExt, value, ty);
        if width >= self.lane(ty) {
            return low;
        }
        let mask = Value::wrapped(self.lane(ty), &(num_bigint::BigInt::from(-1) << width));
        let mask = Operand { ty: ty.scalar().clone(), value: mask };
        let mask = if matches!(ty, Type::Vector(_)) {
            Operand { ty: ty.clone(), value: Value::Splat(mask.into()) }
        } else {
            mask
        };
        let any = self.unspecified(ty.clone());
        let high = self.binary(BinaryOp::And, any, mask);
        self.binary(BinaryOp::Or, high, low)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, lhs: Operand, rhs: Operand) -> Operand {
        self.b.binary(op, Flags::NONE, lhs, rhs)
    }

    pub(super) fn with_number(&mut self, op: BinaryOp, lhs: Operand, number: i64) -> Operand {
        let rhs = Operand::int(lhs.ty.clone(), number);
        self.binary(op, lhs, rhs)
    }

    /// A condition of any width as `i1`.
    pub(super) fn is_true(&mut self, condition: &Operand) -> Operand {
        if self.lane(&condition.ty) == 1 {
            return condition.clone();
        }
        self.b.icmp(IntPredicate::Ne, condition.clone(), Operand::int(condition.ty.clone(), 0))
    }

    /// An `i1` as the target's boolean of type `ty`.
    pub(super) fn boolean(&mut self, truth: Operand, ty: &Type) -> Operand {
        let masks = matches!(ty, Type::Vector(_)) && self.subject.target.has_vector_masks();
        self.b.cast(if masks { CastOp::SExt } else { CastOp::ZExt }, truth, ty.clone())
    }

    /// The `parts` side by side, the first lowest.
    pub(super) fn merge(&mut self, parts: &[Operand], ty: &Type) -> Lowered<Operand> {
        if parts.iter().map(|part| u64::from(self.size(&part.ty))).sum::<u64>() != self.size(ty).into() {
            return Err(format!("a `{ty}` made of parts of another size"));
        }
        let (wide, mut offset) = (Type::Int(self.size(ty)), 0);
        let mut whole = Operand::int(wide.clone(), 0);
        for part in parts {
            let bits = self.flatten(part);
            let bits = self.b.cast(CastOp::ZExt, bits, wide.clone());
            whole = if offset == 0 {
                bits
            } else {
                let shifted = self.with_number(BinaryOp::Shl, bits, offset);
                self.binary(BinaryOp::Or, whole, shifted)
            };
            offset += i64::from(self.size(&part.ty));
        }
        self.reinterpret(whole, ty)
    }

    /// The `ty` that lies `offset` bits into `whole`.
    pub(super) fn part(&mut self, whole: &Operand, offset: u32, ty: &Type) -> Lowered<Operand> {
        let (size, lane) = (self.size(ty), self.lane(&whole.ty));
        if offset + size > self.size(&whole.ty) {
            return Err(format!("a `{ty}` that reaches past the end of a `{}`", whole.ty));
        }
        // Whole elements are taken as such, so that poison in the others stays there.
        let part = if matches!(whole.ty, Type::Vector(_)) && offset.is_multiple_of(lane) && size.is_multiple_of(lane) {
            self.lanes(whole, offset / lane..(offset + size) / lane)
        } else {
            let bits = self.flatten(whole);
            let bits = if offset == 0 { bits } else { self.with_number(BinaryOp::LShr, bits, offset.into()) };
            self.b.cast(CastOp::Trunc, bits, Type::Int(size))
        };
        self.reinterpret(part, ty)
    }
}
