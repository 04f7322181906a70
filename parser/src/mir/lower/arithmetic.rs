//! Integer arithmetic, comparisons and `G_SELECT`.

use super::{Generic, Lowering, Results};
use crate::ir::{BinaryOp, CastOp, Flags, IntPredicate, Op, Operand, Type};

impl Lowering<'_> {
    pub(super) fn integer(&mut self, step: Generic) -> Results {
        let name = step.opcode.to_lowercase();
        let signed = name.starts_with('s');
        let flag = |set: bool| Operand::int(Type::Int(1), set.into());
        let result = match (step.opcode, step.types, step.args) {
            ("SHL" | "LSHR" | "ASHR", [ty], [value, amount]) => {
                let op = BinaryOp::from_keyword(&name).unwrap_or(BinaryOp::Shl);
                let amount = self.shift_amount(amount, ty);
                self.b.binary(op, step.flags_among(op.allowed_flags()), value.clone(), amount)
            }
            ("ADD" | "SUB" | "MUL" | "UDIV" | "SDIV" | "UREM" | "SREM" | "AND" | "OR" | "XOR", [_], [lhs, rhs]) => {
                let op = BinaryOp::from_keyword(&name).unwrap_or(BinaryOp::Add);
                self.b.binary(op, step.flags_among(op.allowed_flags()), lhs.clone(), rhs.clone())
            }
            ("SDIVREM" | "UDIVREM", [_, _], [lhs, rhs]) => {
                let ops = if signed { [BinaryOp::SDiv, BinaryOp::SRem] } else { [BinaryOp::UDiv, BinaryOp::URem] };
                return Ok(Some(ops.map(|op| self.binary(op, lhs.clone(), rhs.clone())).into()));
            }
            ("ICMP", [ty], [lhs, rhs]) => {
                let (predicate, flags) =
                    (step.predicate(IntPredicate::from_keyword)?, step.flags_among(Flags::SAMESIGN));
                let truth = self.b.push(Op::ICmp { predicate, flags, lhs: lhs.clone(), rhs: rhs.clone() });
                self.boolean(truth, ty)
            }
            ("SELECT", [_], [condition, then, otherwise]) => {
                let condition = self.is_true(condition);
                match step.flags_among(Flags::NNAN | Flags::NINF | Flags::NSZ) {
                    Flags::NONE => self.b.select(condition, then.clone(), otherwise.clone()),
                    flags => {
                        let (then, otherwise) = (self.floats(then)?, self.floats(otherwise)?);
                        let chosen = self.b.push(Op::Select { flags, condition, then, otherwise });
                        self.integers(&chosen)
                    }
                }
            }
            ("SMIN" | "SMAX" | "UMIN" | "UMAX" | "SCMP" | "UCMP", [ty], [_, _])
            | ("BSWAP" | "BITREVERSE", [ty], [_]) => self.intrinsic(&name, ty, step.args.to_vec()),
            ("UADDSAT" | "SADDSAT" | "USUBSAT" | "SSUBSAT", [ty], [_, _]) => {
                self.intrinsic(&name.replace("sat", ".sat"), ty, step.args.to_vec())
            }
            ("USHLSAT" | "SSHLSAT", [ty], [value, amount]) => {
                let args = vec![value.clone(), self.shift_amount(amount, ty)];
                self.intrinsic(&name.replace("sat", ".sat"), ty, args)
            }
            ("ABS", [ty], [value]) => self.intrinsic("abs", ty, vec![value.clone(), flag(false)]),
            ("CTPOP" | "CTLZ" | "CTTZ" | "CTLZ_ZERO_UNDEF" | "CTTZ_ZERO_UNDEF", [ty], [value]) => {
                let base = name.trim_end_matches("_zero_undef");
                let args = [value.clone()].into_iter().chain((base != "ctpop").then(|| flag(false))).collect();
                let count = self.intrinsic(base, &value.ty, args);
                let count = self.resize(CastOp::ZExt, count, ty);
                if base == name {
                    count
                } else {
                    let (nonzero, any) = (self.is_true(value), self.unspecified(ty.clone()));
                    self.b.select(nonzero, count, any)
                }
            }
            ("FSHL" | "FSHR", [ty], [high, low, amount]) => self.funnel(&name, ty, high, low, amount),
            ("ROTL" | "ROTR", [ty], [value, amount]) => {
                self.funnel(&name.replace("rot", "fsh"), ty, value, value, amount)
            }
            ("UBFX" | "SBFX", [ty], [value, low, width]) => {
                let (low, width) = (self.shift_amount(low, ty), self.shift_amount(width, ty));
                let spare = self.binary(BinaryOp::Sub, Operand::int(ty.clone(), self.lane(ty).into()), width);
                let above = self.b.binary(BinaryOp::Sub, Flags::NUW, spare.clone(), low);
                let raised = self.binary(BinaryOp::Shl, value.clone(), above);
                self.binary(if signed { BinaryOp::AShr } else { BinaryOp::LShr }, raised, spare)
            }
            ("UMULH" | "SMULH", [ty], [lhs, rhs]) => {
                let [lhs, rhs] = self.widen([lhs, rhs], signed, self.lane(ty));
                let product = self.binary(BinaryOp::Mul, lhs, rhs);
                let high = self.with_number(BinaryOp::LShr, product, self.lane(ty).into());
                self.b.cast(CastOp::Trunc, high, ty.clone())
            }
            ("ABDS" | "ABDU", [ty], [_, _]) => {
                let names = if name == "abds" { ["smax", "smin"] } else { ["umax", "umin"] };
                let [greater, less] = names.map(|name| self.intrinsic(name, ty, step.args.to_vec()));
                self.binary(BinaryOp::Sub, greater, less)
            }
            ("UAVGFLOOR" | "UAVGCEIL" | "SAVGFLOOR" | "SAVGCEIL", [ty], [lhs, rhs]) => {
                let [lhs, rhs] = self.widen([lhs, rhs], signed, 1);
                let sum = self.binary(BinaryOp::Add, lhs, rhs);
                let sum = self.with_number(BinaryOp::Add, sum, name.ends_with("ceil").into());
                let half = self.with_number(BinaryOp::LShr, sum, 1);
                self.b.cast(CastOp::Trunc, half, ty.clone())
            }
            ("UADDO" | "SADDO" | "USUBO" | "SSUBO" | "UMULO" | "SMULO", [ty, carry], [_, _]) => {
                let (value, overflows) = self.with_overflow(&name[..4], ty, step.args.to_vec());
                return Ok(Some(vec![value, self.boolean(overflows, carry)]));
            }
            ("UADDE" | "SADDE" | "USUBE" | "SSUBE", [ty, carry], [lhs, rhs, carry_in]) => {
                let op = if name.contains("add") { BinaryOp::Add } else { BinaryOp::Sub };
                let ([lhs, rhs], carry_in) = (self.widen([lhs, rhs], signed, 1), self.is_true(carry_in));
                let carry_in = self.b.cast(CastOp::ZExt, carry_in, lhs.ty.clone());
                let partial = self.binary(op, lhs, rhs);
                let exact = self.binary(op, partial, carry_in);
                let value = self.b.cast(CastOp::Trunc, exact.clone(), ty.clone());
                let [back] = self.widen([&value], signed, 1);
                let overflows = self.b.icmp(IntPredicate::Ne, back, exact);
                return Ok(Some(vec![value, self.boolean(overflows, carry)]));
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![result]))
    }

    pub(super) fn intrinsic(&mut self, base: &str, ty: &Type, args: Vec<Operand>) -> Operand {
        self.b.call(&format!("llvm.{base}"), ty.clone(), args)
    }

    /// Member `index` of a pair.
    pub(super) fn member(&mut self, pair: &Operand, index: u32) -> Operand {
        self.b.push(Op::ExtractValue { aggregate: pair.clone(), indices: vec![index] })
    }

    fn with_overflow(&mut self, operation: &str, ty: &Type, args: Vec<Operand>) -> (Operand, Operand) {
        let pair = Type::structure(vec![ty.clone(), ty.with_scalar(Type::Int(1))]);
        let pair = self.intrinsic(&format!("{operation}.with.overflow"), &pair, args);
        (self.member(&pair, 0), self.member(&pair, 1))
    }

    fn widen<const N: usize>(&mut self, values: [&Operand; N], signed: bool, extra: u32) -> [Operand; N] {
        values.map(|value| {
            let wide = value.ty.with_scalar(Type::Int(self.lane(&value.ty) + extra));
            self.b.cast(if signed { CastOp::SExt } else { CastOp::ZExt }, value.clone(), wide)
        })
    }

    /// An amount in the type of what is shifted; poison if it does not fit there.
    fn shift_amount(&mut self, amount: &Operand, ty: &Type) -> Operand {
        match amount.as_u64() {
            Some(number) if number < self.lane(ty).into() => Operand::int(ty.clone(), number as i64),
            _ if self.lane(&amount.ty) <= self.lane(ty) => self.b.cast(CastOp::ZExt, amount.clone(), ty.clone()),
            _ => self.b.push(Op::Cast { op: CastOp::Trunc, flags: Flags::NUW, value: amount.clone(), to: ty.clone() }),
        }
    }

    fn funnel(&mut self, name: &str, ty: &Type, high: &Operand, low: &Operand, amount: &Operand) -> Operand {
        let mut amount = amount.clone();
        if self.lane(&amount.ty) > self.lane(ty) && !self.lane(ty).is_power_of_two() {
            amount = self.with_number(BinaryOp::URem, amount, self.lane(ty).into());
        }
        let args = vec![high.clone(), low.clone(), self.resize(CastOp::ZExt, amount, ty)];
        self.intrinsic(name, ty, args)
    }
}
