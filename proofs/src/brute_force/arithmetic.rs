//! The enumerator's pure instructions, on one pick of each operand. `None` is poison.

use tv_parser::ir::{BinaryOp, CastOp, Flags, Inst, IntPredicate, Op, Type};

pub struct Undefined;

pub fn width(ty: &Type) -> u32 {
    if let Type::Int(width) = ty { *width } else { unreachable!("programs compute only with integers") }
}

pub fn mask(width: u32) -> u8 {
    u8::MAX >> (8 - width)
}

fn signed(number: u8, width: u32) -> i32 {
    i32::from(number) << (32 - width) >> (32 - width)
}

/// One pure instruction on one pick of each operand, the first of which is `from` bits wide.
pub fn compute(inst: &Inst, from: u32, picks: &[Option<u8>]) -> Result<Option<u8>, Undefined> {
    if let Op::Select { .. } = inst.op {
        return Ok(picks[0].and_then(|condition| if condition == 1 { picks[1] } else { picks[2] }));
    }
    if let Op::Binary { op: op @ (BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem), .. } = inst.op {
        let may_be_least = picks[0].is_none_or(|a| a == 1 << (from - 1));
        let overflows = matches!(op, BinaryOp::SDiv | BinaryOp::SRem) && may_be_least && picks[1] == Some(mask(from));
        if overflows || picks[1].is_none_or(|b| b == 0) {
            return Err(Undefined);
        }
    }
    let (operands, to) = (picks[0].zip(picks[picks.len() - 1]), width(&inst.ty));
    Ok(operands.and_then(|operands| arithmetic(&inst.op, from, to, operands)).map(|result| result as u8 & mask(to)))
}

/// The mathematical result, or `None` for poison.
fn arithmetic(op: &Op, from: u32, to: u32, (first, last): (u8, u8)) -> Option<i32> {
    let (a, b, sa, sb) = (i32::from(first), i32::from(last), signed(first, from), signed(last, from));
    let wrapping = |flags: Flags, as_unsigned: i32, as_signed: i32| {
        let fits_unsigned = (0..1 << to).contains(&as_unsigned);
        let fits_signed = (-(1 << (to - 1))..1 << (to - 1)).contains(&as_signed);
        ((fits_unsigned || !flags.has(Flags::NUW)) && (fits_signed || !flags.has(Flags::NSW))).then_some(as_unsigned)
    };
    match *op {
        Op::Binary { op, flags, .. } => {
            let exact = |result: i32, lost: i32| (lost == 0 || !flags.has(Flags::EXACT)).then_some(result);
            match op {
                BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr if b >= from as i32 => None,
                BinaryOp::Add => wrapping(flags, a + b, sa + sb),
                BinaryOp::Sub => wrapping(flags, a - b, sa - sb),
                BinaryOp::Mul => wrapping(flags, a * b, sa * sb),
                BinaryOp::Shl => wrapping(flags, a << b, sa << b),
                BinaryOp::LShr => exact(a >> b, a % (1 << b)),
                BinaryOp::AShr => exact(sa >> b, a % (1 << b)),
                BinaryOp::UDiv => exact(a / b, a % b),
                BinaryOp::SDiv => exact(sa / sb, sa % sb),
                BinaryOp::URem => Some(a % b),
                BinaryOp::SRem => Some(sa % sb),
                BinaryOp::And => Some(a & b),
                BinaryOp::Or => (a & b == 0 || !flags.has(Flags::DISJOINT)).then_some(a | b),
                _ => Some(a ^ b),
            }
        }
        Op::ICmp { flags, .. } if flags.has(Flags::SAMESIGN) && (sa < 0) != (sb < 0) => None,
        Op::ICmp { predicate, .. } => Some(i32::from(match predicate {
            IntPredicate::Eq => a == b,
            IntPredicate::Ne => a != b,
            IntPredicate::Ugt => a > b,
            IntPredicate::Uge => a >= b,
            IntPredicate::Ult => a < b,
            IntPredicate::Ule => a <= b,
            IntPredicate::Sgt => sa > sb,
            IntPredicate::Sge => sa >= sb,
            IntPredicate::Slt => sa < sb,
            IntPredicate::Sle => sa <= sb,
        })),
        Op::Cast { op: CastOp::Trunc, flags, .. } => wrapping(flags, a, sa),
        Op::Cast { op: CastOp::ZExt, flags, .. } => (sa >= 0 || !flags.has(Flags::NNEG)).then_some(a),
        Op::Cast { .. } => Some(sa),
        _ => Some(match op.call().and_then(|call| call.callee_name()?.rsplit_once('.')).unwrap_or_default().0 {
            "llvm.smin" => sa.min(sb),
            "llvm.smax" => sa.max(sb),
            "llvm.umin" => a.min(b),
            "llvm.umax" => a.max(b),
            "llvm.uadd.sat" => (a + b).min(mask(to).into()),
            "llvm.ssub.sat" => (sa - sb).clamp(-(1 << (to - 1)), (1 << (to - 1)) - 1),
            other => unreachable!("programs do not use `{} {other}`", op.opcode()),
        }),
    }
}
