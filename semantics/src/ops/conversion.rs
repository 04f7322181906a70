//! Casts: <https://llvm.org/docs/LangRef.html#conversion-operations>.

use tv_parser::ir::{CastOp, Flags, Type};

use super::bits::Sign;
use super::float::{self, Format, Math};
use super::{derived, element_width, scalar_count};
use crate::step::{Result, Step, Unsupported};
use crate::value::{Scalar, Value};

pub fn cast(
    cx: &mut dyn Step<'_>,
    op: CastOp,
    flags: Flags,
    from: &Type,
    to: &Type,
    value: &[Scalar],
) -> Result<Value> {
    if op == CastOp::BitCast {
        return bitcast(cx, to, value);
    }
    let t = cx.terms();
    let width = element_width(to)?;
    let element = |&x: &Scalar| {
        let mut x = x;
        if flags.has(Flags::NNEG) {
            x = x.poison_if(t, cx.poison_when(t.is_negative(x.bits), "has a negative operand"));
        }
        let sign = if matches!(op, CastOp::FpToSi | CastOp::SiToFp) { Sign::Signed } else { Sign::Unsigned };
        Ok(match op {
            CastOp::Trunc => truncate(cx, flags, x, width),
            CastOp::ZExt => Scalar { bits: t.zext(x.bits, width), ..x },
            CastOp::SExt => Scalar { bits: t.sext(x.bits, width), ..x },
            CastOp::FpTrunc | CastOp::FpExt => {
                float::convert(Math::new(cx, flags), Format::of(t, from)?, Format::of(t, to)?, x)
            }
            CastOp::FpToUi | CastOp::FpToSi => float::to_integer(cx, sign, Format::of(t, from)?, width, x),
            CastOp::UiToFp | CastOp::SiToFp => float::from_integer(Math::new(cx, flags), sign, Format::of(t, to)?, x),
            _ => return Err(Unsupported("a pointer cast as a pure operation".into())),
        })
    };
    value.iter().map(element).collect()
}

fn truncate(cx: &mut dyn Step<'_>, flags: Flags, x: Scalar, width: u32) -> Scalar {
    let t = cx.terms();
    let mut result = Scalar { bits: t.trunc(x.bits, width), ..x };
    for (flag, sign, reason) in [
        (Flags::NUW, Sign::Unsigned, "drops a bit that is set"),
        (Flags::NSW, Sign::Signed, "changes the signed value"),
    ] {
        if flags.has(flag) {
            let restored = sign.extend(t, result.bits, t.width(x.bits));
            result = result.poison_if(t, cx.poison_when(t.ne(restored, x.bits), reason));
        }
    }
    result
}

/// An element of the result is poison if any element that it takes bits from is.
fn bitcast(cx: &mut dyn Step<'_>, to: &Type, value: &[Scalar]) -> Result<Value> {
    if scalar_count(cx, to)? == value.len() {
        return Ok(value.into());
    }
    let t = cx.terms();
    let (from_width, to_width) = (t.width(value[0].bits) as usize, element_width(to)? as usize);
    let big_endian = cx.layout().big_endian();
    let mut low_first = Value::from(value);
    if big_endian {
        low_first.reverse();
    }
    let element = |start: usize| {
        let end = start + to_width;
        let sources = start / from_width..end.div_ceil(from_width);
        let pieces = sources.clone().map(|index| {
            let base = index * from_width;
            let (low, high) = (start.max(base), end.min(base + from_width));
            t.extract(low_first[index].bits, (low - base) as u32, (high - low) as u32)
        });
        let bits = pieces.reduce(|low, high| t.concat(high, low)).expect("an element has at least one bit");
        derived(t, bits, &low_first[sources])
    };
    let mut result: Value = (0..value.len() * from_width).step_by(to_width).map(element).collect();
    if big_endian {
        result.reverse();
    }
    Ok(result)
}
