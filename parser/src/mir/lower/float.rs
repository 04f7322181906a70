//! Floating point. A low-level type has only a size, which is taken for the IEEE format of that size.

use std::sync::Arc;

use super::{Generic, Lowered, Lowering, Results};
use crate::ir::{BinaryOp, Call, CastOp, Flags, FloatPredicate, FloatType, Op, Operand, Type};

/// The intrinsic for an opcode whose operands and result are all floats of one type.
fn intrinsic_of(opcode: &str) -> Option<String> {
    const SAME_NAME: [&str; 29] = [
        "FSQRT",
        "FCEIL",
        "FFLOOR",
        "FRINT",
        "FNEARBYINT",
        "FCANONICALIZE",
        "FMINNUM",
        "FMAXNUM",
        "FMINIMUM",
        "FMAXIMUM",
        "FMINIMUMNUM",
        "FMAXIMUMNUM",
        "FPOW",
        "FEXP",
        "FEXP2",
        "FEXP10",
        "FLOG",
        "FLOG2",
        "FLOG10",
        "FSIN",
        "FCOS",
        "FTAN",
        "FASIN",
        "FACOS",
        "FATAN",
        "FATAN2",
        "FSINH",
        "FCOSH",
        "FTANH",
    ];
    let name = match opcode {
        "FABS" | "FMA" => opcode,
        "INTRINSIC_TRUNC" | "INTRINSIC_ROUND" | "INTRINSIC_ROUNDEVEN" => &opcode["INTRINSIC_".len()..],
        _ if SAME_NAME.contains(&opcode) => &opcode[1..],
        _ => return None,
    };
    Some(name.to_lowercase())
}

impl Lowering<'_> {
    pub(super) fn float(&mut self, step: Generic) -> Results {
        let (name, flags) = (step.opcode.to_lowercase(), step.flags_among(Flags::FAST));
        let [ty] = step.types else { return Ok(None) };
        let result = match (step.opcode, step.args) {
            ("FADD" | "FSUB" | "FMUL" | "FDIV" | "FREM", [lhs, rhs]) => {
                let (lhs, rhs) = (self.floats(lhs)?, self.floats(rhs)?);
                self.b.binary(BinaryOp::from_keyword(&name).unwrap_or(BinaryOp::FAdd), flags, lhs, rhs)
            }
            ("FMAD", [a, b, c]) => {
                let (a, b, c) = (self.floats(a)?, self.floats(b)?, self.floats(c)?);
                let product = self.b.binary(BinaryOp::FMul, flags, a, b);
                self.b.binary(BinaryOp::FAdd, flags, product, c)
            }
            ("FNEG", [value]) => self.floats(value).map(|value| self.b.push(Op::FNeg { flags, value }))?,
            ("FCMP", [lhs, rhs]) => {
                let predicate = step.predicate(FloatPredicate::from_keyword)?;
                let (lhs, rhs) = (self.floats(lhs)?, self.floats(rhs)?);
                let truth = self.b.push(Op::FCmp { predicate, flags, lhs, rhs });
                self.boolean(truth, ty)
            }
            ("IS_FPCLASS", [value]) => {
                let args = vec![self.floats(value)?, Operand::int(Type::Int(32), step.immediate(1, 0..=1023)?.into())];
                let truth = self.intrinsic("is.fpclass", &ty.with_scalar(Type::Int(1)), args);
                self.boolean(truth, ty)
            }
            ("FPEXT" | "FPTRUNC" | "FPTOSI" | "FPTOUI" | "SITOFP" | "UITOFP", [value]) => {
                let op = CastOp::from_keyword(&name).unwrap_or(CastOp::FpExt);
                let value = if name.starts_with("fp") { self.floats(value)? } else { value.clone() };
                let to = if name.ends_with('i') { ty.clone() } else { self.float_type(ty)? };
                self.b.push(Op::Cast { op, flags: step.flags_among(op.allowed_flags()), value, to })
            }
            ("FPTOSI_SAT" | "FPTOUI_SAT" | "LROUND" | "LLROUND" | "INTRINSIC_LRINT" | "INTRINSIC_LLRINT", [value]) => {
                let args = vec![self.floats(value)?];
                self.intrinsic(&name.trim_start_matches("intrinsic_").replace('_', "."), ty, args)
            }
            ("FCOPYSIGN", [magnitude, sign]) => {
                let negative = self.with_number(BinaryOp::AShr, sign.clone(), i64::from(self.lane(&sign.ty)) - 1);
                let sign = self.resize(CastOp::SExt, negative, ty);
                let args = vec![self.floats(magnitude)?, self.floats(&sign)?];
                self.float_call("copysign", flags, ty, args)?
            }
            ("FLDEXP" | "FPOWI", [value, exponent]) => {
                let args = vec![self.floats(value)?, exponent.clone()];
                self.float_call(&name[1..], flags, ty, args)?
            }
            ("VECREDUCE_FMAX" | "VECREDUCE_FMIN" | "VECREDUCE_FMAXIMUM" | "VECREDUCE_FMINIMUM", [_])
            | ("VECREDUCE_SEQ_FADD" | "VECREDUCE_SEQ_FMUL", [_, _]) => {
                let args = step.args.iter().map(|arg| self.floats(arg)).collect::<Lowered<_>>()?;
                self.float_call(&format!("vector.reduce.{}", name.rsplit('_').next().unwrap_or("")), flags, ty, args)?
            }
            (opcode, args) => {
                let Some(base) = intrinsic_of(opcode) else { return Ok(None) };
                let args = args.iter().map(|arg| self.floats(arg)).collect::<Lowered<_>>()?;
                self.float_call(&base, flags, ty, args)?
            }
        };
        Ok(Some(vec![self.integers(&result)]))
    }

    fn float_type(&self, ty: &Type) -> Lowered<Type> {
        let formats = [FloatType::Half, FloatType::Float, FloatType::Double, FloatType::X86Fp80, FloatType::Fp128];
        let format = formats.into_iter().find(|format| *ty.scalar() == Type::Int(format.bits()));
        Ok(ty.with_scalar(Type::Float(format.ok_or_else(|| format!("floating point on `{ty}`"))?)))
    }

    pub(super) fn floats(&mut self, value: &Operand) -> Lowered<Operand> {
        let ty = self.float_type(&value.ty)?;
        Ok(self.b.cast(CastOp::BitCast, value.clone(), ty))
    }

    fn float_call(&mut self, base: &str, flags: Flags, ty: &Type, args: Vec<Operand>) -> Lowered<Operand> {
        let call = Call::direct(&format!("llvm.{base}"), self.float_type(ty)?, args);
        Ok(self.b.push(Op::Call(Arc::new(Call { flags, ..call }))))
    }
}
