//! The SSE, AVX and BMI intrinsics that LLVM folds, after Intel's Software Developer's Manual.
//!
//! The name gives the operation and the types give the sizes. An element of a result is poison if an element that it
//! is computed from is.

use tv_parser::ir::{BinaryOp, Flags, Type};
use tv_term::{Rounding, Term, Terms};

use super::bits::{self, Sign, total};
use super::float::{self, Format, Math};
use super::intrinsic::{Entry, Site};
use super::vector::element_at;
use super::{derived, element_width, elementwise, scalar_count};
use crate::step::{Result, Step};
use crate::value::{Scalar, Value};

/// Most operations work on each group of this many bits by itself.
const LANE_BITS: u32 = 128;

pub fn lookup(name: &str) -> Option<Entry> {
    let (extension, op) = name.strip_prefix("x86.").map(|rest| rest.split_once('.').unwrap_or((rest, "")))?;
    if extension == "pclmulqdq" {
        return Some(("I:IIi", carryless));
    }
    if matches!(extension, "addcarry" | "subborrow") {
        return Some(("ij:ijj", with_carry));
    }
    // The forms of SSSE3 without a size work on MMX registers.
    if extension == "mmx" || (extension == "ssse3" && !op.ends_with(".128")) {
        return None;
    }
    let pieces: Vec<&str> = op.split('.').filter(|piece| piece.parse::<u32>().is_err()).collect();
    Some(match pieces[..] {
        ["psll" | "psrl" | "psra", "w" | "d" | "q"] => ("I:IV", shift_by_quadword),
        ["pslli" | "psrli" | "psrai", "w" | "d" | "q"] => ("I:Ii", shift_each),
        ["psllv" | "psrlv" | "psrav", "w" | "d" | "q"] => ("I:II", shift_each),
        ["pavg", "b" | "w"] => ("I:II", |cx, site| total(cx, site, average)),
        ["psign", "b" | "w" | "d"] => ("I:II", |cx, site| total(cx, site, apply_sign)),
        ["pmulh", "w"] => ("I:II", |cx, site| total(cx, site, |t, x| high_product(t, Sign::Signed, x))),
        ["pmulhu", "w"] => ("I:II", |cx, site| total(cx, site, |t, x| high_product(t, Sign::Unsigned, x))),
        ["pmul", "hr", "sw"] => ("I:II", |cx, site| total(cx, site, rounded_product)),
        ["pternlog", "d" | "q"] => ("I:IIIi", ternary_logic),
        ["phadd" | "phsub", "w" | "d" | "sw"] => ("I:II", horizontal),
        ["pmadd", "wd"] | ["pmaddw", "d"] | ["pmadd", "ub", "sw"] | ["pmaddubs", "w"] => ("I:VV", multiply_add),
        ["psad", "bw"] => ("I:VV", sum_of_differences),
        ["packsswb" | "packssdw" | "packuswb" | "packusdw"] => ("I:VV", pack),
        ["pshuf", "b"] => ("I:II", shuffle_bytes),
        ["vpermilvar", "ps" | "pd"] => ("F:FI", permute_lanes),
        ["permd" | "permps"] | ["permvar", _] => ("V:VI", permute),
        ["vpermi2var", _] => ("V:VIV", permute),
        ["pblendvb" | "blendvps" | "blendvpd"] | ["blendv", "ps" | "pd"] => ("V:VVV", blend),
        ["movmsk", "ps" | "pd"] | ["pmovmskb"] => ("i:V", sign_mask),
        ["bextr" | "bextri"] => ("i:ii", |cx, site| word(cx, site, extract_field)),
        ["bzhi"] => ("i:ii", |cx, site| word(cx, site, |t, x| low_bits(t, x[0], control_byte(t, x[1], 0)))),
        ["pdep"] => ("i:ii", |cx, site| word(cx, site, deposit)),
        ["pext"] => ("i:ii", |cx, site| word(cx, site, gather_bits)),
        ["add" | "sub" | "mul" | "div", "ps" | "pd"] => ("F:FFi", packed_arithmetic),
        ["mask", "add" | "sub" | "mul" | "div", "ss" | "sd", "round"] => ("F:FFFij", masked_arithmetic),
        _ => return None,
    })
}

/// The operation's name, from its first letter.
fn operation<'a>(site: &Site<'a>) -> &'a str {
    site.name.splitn(3, '.').last().unwrap_or_default()
}

/// How many elements of the argument at `index` make a lane. It must be a whole number of lanes.
fn lane_len(site: &Site, index: usize) -> Result<usize> {
    let width = element_width(site.arg_type(index))?;
    let len = (LANE_BITS / width) as usize;
    let whole = matches!(width, 8 | 16 | 32 | 64) && site.args[index].len().is_multiple_of(len);
    if whole { Ok(len) } else { Err(site.malformed()) }
}

/// The width of the result's elements, once it is checked that the result is as large as the first argument.
fn regrouped_width(cx: &mut dyn Step<'_>, site: &Site) -> Result<u32> {
    let width = element_width(site.result_type())?;
    let size = site.args[0].len() / lane_len(site, 0)? * LANE_BITS as usize;
    if scalar_count(cx, site.result_type())? * width as usize == size { Ok(width) } else { Err(site.malformed()) }
}

/// An amount of the width or more shifts every bit out.
fn shift(t: &Terms, site: &Site, x: Term, amount: Term) -> Term {
    let width = t.width(x);
    let amount = t.zext(amount, t.width(amount).max(width));
    let too_far = t.uge(amount, t.int(t.width(amount), width.into()));
    let amount = t.trunc(amount, width);
    match &operation(site)[..4] {
        "psll" => t.ite(too_far, t.zero(width), t.shl(x, amount)),
        "psrl" => t.ite(too_far, t.zero(width), t.lshr(x, amount)),
        _ => t.ashr(x, t.ite(too_far, t.int(width, (width - 1).into()), amount)),
    }
}

fn shift_each(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    total(cx, site, |t, x| shift(t, site, x[0], x[1]))
}

fn shift_by_quadword(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let low = &site.args[1][..lane_len(site, 1)? / 2];
    let amount = derived(t, low[1..].iter().fold(low[0].bits, |low, high| t.concat(high.bits, low)), low);
    Ok(site.args[0].iter().map(|&x| derived(t, shift(t, site, x.bits, amount.bits), &[x, amount])).collect())
}

fn average(t: &Terms, x: &[Term]) -> Term {
    let width = t.width(x[0]);
    t.extract(t.add(t.add(t.zext(x[0], width + 1), t.zext(x[1], width + 1)), t.one(width + 1)), 1, width)
}

fn apply_sign(t: &Terms, x: &[Term]) -> Term {
    t.ite(t.is_negative(x[1]), t.neg(x[0]), t.ite(t.is_zero(x[1]), x[1], x[0]))
}

fn full_product(t: &Terms, sign: Sign, x: &[Term]) -> Term {
    let wide = 2 * t.width(x[0]);
    t.mul(sign.extend(t, x[0], wide), sign.extend(t, x[1], wide))
}

fn high_product(t: &Terms, sign: Sign, x: &[Term]) -> Term {
    t.extract(full_product(t, sign, x), t.width(x[0]), t.width(x[0]))
}

fn rounded_product(t: &Terms, x: &[Term]) -> Term {
    let width = t.width(x[0]);
    let scaled = t.ashr(full_product(t, Sign::Signed, x), t.int(2 * width, 14));
    t.extract(t.add(scaled, t.one(2 * width)), 1, width)
}

fn ternary_logic(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let table = site.immediate(3)?;
    total(cx, site, |t, x| {
        let literal = |row: u64, i: usize| if row >> (2 - i) & 1 == 1 { x[i] } else { t.not(x[i]) };
        let minterm = |row| t.and(literal(row, 0), t.and(literal(row, 1), literal(row, 2)));
        (0..8).filter(|row| table >> row & 1 == 1).fold(t.zero(t.width(x[0])), |sum, row| t.or(sum, minterm(row)))
    })
}

/// The elements of the first lane of both arguments, then of the second lane of both, and so on.
fn alternate_lanes(site: &Site) -> Result<Value> {
    let len = lane_len(site, 0)?;
    Ok(site.args[0].chunks(len).zip(site.args[1].chunks(len)).flat_map(|(a, b)| a.iter().chain(b)).copied().collect())
}

fn horizontal(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let combine = |a, b| match (site.name.contains("phadd"), site.name.contains(".sw")) {
        (true, false) => t.add(a, b),
        (false, false) => t.sub(a, b),
        (true, true) => bits::saturating(t, "sadd", a, b),
        (false, true) => bits::saturating(t, "ssub", a, b),
    };
    Ok(alternate_lanes(site)?.chunks(2).map(|pair| derived(t, combine(pair[0].bits, pair[1].bits), pair)).collect())
}

/// Combines each group of `len` neighbouring elements of both arguments into one of `width` bits.
fn grouped(
    cx: &mut dyn Step<'_>,
    site: &Site,
    len: u32,
    f: impl Fn(u32, &[Scalar], &[Scalar]) -> Term,
) -> Result<Value> {
    let (t, width) = (cx.terms(), regrouped_width(cx, site)?);
    if width != len * element_width(site.arg_type(0))? || width > LANE_BITS {
        return Err(site.malformed());
    }
    let groups = site.args[0].chunks(len as usize).zip(site.args[1].chunks(len as usize));
    Ok(groups.map(|(a, b)| derived(t, f(width, a, b), &[a, b].concat())).collect())
}

fn multiply_add(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let first_sign = if site.name.contains("ub") { Sign::Unsigned } else { Sign::Signed };
    grouped(cx, site, 2, |width, a, b| {
        let product = |i: usize| t.mul(first_sign.extend(t, a[i].bits, width), t.sext(b[i].bits, width));
        match first_sign {
            Sign::Unsigned => bits::saturating(t, "sadd", product(0), product(1)),
            Sign::Signed => t.add(product(0), product(1)),
        }
    })
}

fn sum_of_differences(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let distance = |a, b| t.ite(t.ult(a, b), t.sub(b, a), t.sub(a, b));
    grouped(cx, site, 8, |width, a, b| {
        a.iter().zip(b).fold(t.zero(width), |sum, (a, b)| t.add(sum, t.zext(distance(a.bits, b.bits), width)))
    })
}

fn pack(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (t, width) = (cx.terms(), regrouped_width(cx, site)?);
    if 2 * width != element_width(site.arg_type(0))? {
        return Err(site.malformed());
    }
    let sign = Sign::of(&operation(site)["pack".len()..]);
    Ok(alternate_lanes(site)?.iter().map(|&x| Scalar { bits: sign.clamp(t, x.bits, width), ..x }).collect())
}

/// The element of `table` that the bits of `index` from bit `low` on select. The table's length is a power of two.
fn look_up(t: &Terms, table: &[Scalar], index: Scalar, low: u32) -> Scalar {
    let width = t.width(index.bits);
    let position = t.and(t.lshr(index.bits, t.int(width, low.into())), t.int(width, table.len() as u64 - 1));
    element_at(t, table, position).poison_if(t, index.poison)
}

/// Applies `f` to each element of the second argument and the lane of the first that it lies in.
fn within_lanes(site: &Site, f: impl Fn(&[Scalar], Scalar) -> Scalar) -> Result<Value> {
    let len = lane_len(site, 0)?;
    Ok(site.args[1].iter().enumerate().map(|(i, &index)| f(&site.args[0][i / len * len..][..len], index)).collect())
}

fn shuffle_bytes(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    within_lanes(site, |lane, index| {
        let zero = Scalar { bits: t.zero(t.width(index.bits)), ..index };
        Scalar::select(t, t.is_negative(index.bits), zero, look_up(t, lane, index, 0))
    })
}

fn permute_lanes(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    within_lanes(site, |lane, index| look_up(cx.terms(), lane, index, u32::from(lane.len() == 2)))
}

fn permute(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let table: Value = site.args.iter().step_by(2).flatten().copied().collect();
    if site.args[1].len() != site.args[0].len() || !table.len().is_power_of_two() {
        return Err(site.malformed());
    }
    Ok(site.args[1].iter().map(|&index| look_up(cx.terms(), &table, index, 0)).collect())
}

fn blend(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    Ok(elementwise(site.args, |x| Scalar::select(t, t.is_negative(x[2].bits), x[1], x[0]).poison_if(t, x[2].poison)))
}

fn sign_mask(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (t, vector) = (cx.terms(), &site.args[0]);
    let signs = vector[1..].iter().fold(t.is_negative(vector[0].bits), |low, x| t.concat(t.is_negative(x.bits), low));
    Ok(Value::from_elem(derived(t, t.zext_or_trunc(signs, element_width(site.result_type())?), vector), 1))
}

fn carryless(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (t, halves) = (cx.terms(), site.immediate(2)? as usize);
    if lane_len(site, 0)? != 2 {
        return Err(site.malformed());
    }
    let lane = |(a, b): (&[Scalar], &[Scalar])| {
        let factors = [a[halves & 1], b[halves >> 4 & 1]];
        let product = bits::carryless_product(t, t.zext(factors[0].bits, 128), t.zext(factors[1].bits, 128));
        [0, 64].map(|low| derived(t, t.extract(product, low, 64), &factors))
    };
    Ok(site.args[0].chunks(2).zip(site.args[1].chunks(2)).flat_map(lane).collect())
}

/// An operation on general-purpose registers.
fn word(cx: &mut dyn Step<'_>, site: &Site, f: impl Fn(&Terms, &[Term]) -> Term) -> Result<Value> {
    let Type::Int(32 | 64) = site.result_type() else { return Err(site.malformed()) };
    total(cx, site, f)
}

fn control_byte(t: &Terms, control: Term, index: u32) -> Term {
    t.zext(t.extract(control, 8 * index, 8), t.width(control))
}

fn low_bits(t: &Terms, x: Term, count: Term) -> Term {
    t.and(x, t.not(t.shl(t.ones(t.width(x)), count)))
}

fn extract_field(t: &Terms, x: &[Term]) -> Term {
    low_bits(t, t.lshr(x[0], control_byte(t, x[1], 0)), control_byte(t, x[1], 1))
}

fn deposit(t: &Terms, x: &[Term]) -> Term {
    let (width, mask) = (t.width(x[0]), x[1]);
    let (mut result, mut rest) = (t.zero(width), x[0]);
    for i in 0..width {
        let bit = t.zext(t.and(t.bit(mask, i), t.bit(rest, 0)), width);
        result = t.or(result, t.shl(bit, t.int(width, i.into())));
        rest = t.ite(t.bit(mask, i), t.lshr(rest, t.one(width)), rest);
    }
    result
}

fn gather_bits(t: &Terms, x: &[Term]) -> Term {
    let width = t.width(x[0]);
    (0..width)
        .rfold(t.zero(width), |high, i| t.ite(t.bit(x[1], i), t.concat(t.trunc(high, width - 1), t.bit(x[0], i)), high))
}

fn with_carry(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let x = [site.args[0][0], site.args[1][0], site.args[2][0]];
    let width = t.width(x[1].bits);
    let [carry, a, b] = [t.not(t.is_zero(x[0].bits)), x[1].bits, x[2].bits].map(|term| t.zext(term, width + 1));
    let wide = if site.name.contains("addcarry") { t.add(t.add(a, b), carry) } else { t.sub(t.sub(a, b), carry) };
    let fields = [t.zext(t.bit(wide, width), t.width(x[0].bits)), t.trunc(wide, width)];
    Ok(fields.iter().map(|&bits| derived(t, bits, &x)).collect())
}

/// The operation that the name gives, and the rounding that the last argument asks for.
fn arithmetic(cx: &dyn Step<'_>, site: &Site) -> Result<(BinaryOp, Rounding)> {
    let rounding = match site.immediate(site.args.len() - 1)? {
        // 4 is the current mode; from 8 on the mode is static.
        4 if cx.function_attrs().has("strictfp") => return Err(site.malformed()),
        4 | 8 => Rounding::NearestEven,
        9 => Rounding::Down,
        10 => Rounding::Up,
        11 => Rounding::TowardZero,
        _ => return Err(site.malformed()),
    };
    let op = match &operation(site).trim_start_matches("mask.")[..3] {
        "add" => BinaryOp::FAdd,
        "sub" => BinaryOp::FSub,
        "mul" => BinaryOp::FMul,
        _ => BinaryOp::FDiv,
    };
    Ok((op, rounding))
}

fn packed_arithmetic(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let ((op, rounding), format) = (arithmetic(cx, site)?, Format::of(cx.terms(), site.result_type())?);
    Ok(elementwise(site.args, |x| float::binary(Math::new(cx, site.flags).rounded(rounding), op, format, x[0], x[1])))
}

fn masked_arithmetic(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let ((op, rounding), format) = (arithmetic(cx, site)?, Format::of(t, site.result_type())?);
    let [a, b, kept, mask] = [0, 1, 2, 3].map(|index| site.args[index][0]);
    let computed = float::binary(Math::new(cx, Flags::NONE).rounded(rounding), op, format, a, b);
    let mut result = site.args[0].clone();
    result[0] = Scalar::select(t, t.bit(mask.bits, 0), computed, kept).poison_if(t, mask.poison);
    Ok(result)
}
