//! Numbers from text: `strtol`, `strtod` and their kin.

use tv_parser::ir::{FloatType, Type};

use super::scan::Source;
use super::system::{OUT_OF_RANGE, set_errno};
use super::{Builtin, Call};
use crate::ops::float;
use crate::outcome::Step;
use crate::value::{Value, mask};

pub(super) fn builtin(name: &str) -> Option<Builtin> {
    Some(match name.strip_prefix("__isoc23_").unwrap_or(name) {
        "atoi" | "atol" | "atoll" => {
            ("p", |c| convert(c, false, |text| integer(text, 10)).map(|n| Value::int(n as u64)))
        }
        "strtol" | "strtoll" | "strtoimax" => ("ppi", |c| to_integer(c, true)),
        "strtoul" | "strtoull" | "strtoumax" => ("ppi", |c| to_integer(c, false)),
        "atof" => ("p", |c| to_real(c, false)),
        "strtod" | "strtof" | "strtold" => ("pp", |c| to_real(c, true)),
        _ => return None,
    })
}

/// Parses the start of the first argument. The second may ask where the number ends.
fn convert<T>(c: &mut Call, has_end: bool, parse: impl Fn(&[u8]) -> (T, usize)) -> Step<T> {
    let mut source = Source::text(c.pointer(0));
    source.skip_space(c)?;
    let text = source.number(c, u64::MAX)?;
    let (number, length) = parse(&text);
    if has_end && c.unsigned(1)? != 0 {
        source.give_back(c, &text[length..]);
        c.store_pointer(1, &c.arg(0).offset(if length == 0 { 0 } else { source.taken as i64 }))?;
    }
    Ok(number)
}

fn to_integer(c: &mut Call, is_signed: bool) -> Step<Value> {
    let base = c.unsigned(2)? as u32;
    let number = convert(c, true, |text| integer(text, base))?;
    let all = i128::from(if let Type::Int(width) = c.invocation.result { mask(*width) } else { u64::MAX });
    let fitted = match is_signed {
        true => number.clamp(-all / 2 - 1, all / 2),
        false if number.abs() > all => all,
        false => number,
    };
    if fitted != number {
        set_errno(c, OUT_OF_RANGE)?;
    }
    Ok(Value::int(fitted as u64))
}

fn to_real(c: &mut Call, has_end: bool) -> Step<Value> {
    let format = if let Type::Float(format) = c.invocation.result { *format } else { FloatType::Double };
    let (number, is_in_range) = convert(c, has_end, |text| real(text, format))?;
    if !is_in_range {
        set_errno(c, OUT_OF_RANGE)?;
    }
    Ok(number)
}

/// The number at the start of `text`, and how many characters it takes.
pub(super) fn integer(text: &[u8], base: u32) -> (i128, usize) {
    let (sign, mut at) = (if text.first() == Some(&b'-') { -1 } else { 1 }, sign_length(text));
    let base = match (base, &text[at..]) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => {
            at += 2;
            16
        }
        (0, [b'0', ..]) => 8,
        (2..=36, _) => base,
        _ => 10,
    };
    let digits: Vec<u32> = text[at..].iter().map_while(|&byte| char::from(byte).to_digit(base)).collect();
    let number =
        digits.iter().fold(0i128, |number, &digit| (number * i128::from(base) + i128::from(digit)).min(1 << 70));
    (sign * number, if digits.is_empty() { 0 } else { at + digits.len() })
}

fn sign_length(text: &[u8]) -> usize {
    usize::from(matches!(text.first(), Some(b'-' | b'+')))
}

/// The same for a float, with whether it is in the range of its format.
pub(super) fn real(text: &[u8], format: FloatType) -> ((Value, bool), usize) {
    let text = text.to_ascii_lowercase();
    let (sign, rest) = text.split_at(sign_length(&text));
    let digits =
        |from: usize, base| rest.iter().skip(from).take_while(|&&byte| char::from(byte).is_digit(base)).count();
    let mantissa = |from: usize, base| {
        let point = from + digits(from, base);
        let fraction = (rest.get(point) == Some(&b'.')).then(|| digits(point + 1, base));
        (point > from || fraction > Some(0)).then(|| point + fraction.map_or(0, |length| length + 1))
    };
    let with_exponent = |end: usize, letter: char| {
        let (exponent, length) = match rest[end..].split_first() {
            Some((&first, exponent)) if char::from(first) == letter => integer(exponent, 10),
            _ => (0, 0),
        };
        let number = format!("{}{letter}{}", rest[..end].escape_ascii(), exponent.clamp(-30_000, 30_000));
        (number, end + length + usize::from(length > 0))
    };
    let word = ["infinity", "inf", "nan"].into_iter().find(|word| rest.starts_with(word.as_bytes()));
    let found = (word.map(|word| (word[..3].to_owned(), word.len())))
        .or_else(|| mantissa(2, 16).filter(|_| rest.starts_with(b"0x")).map(|end| with_exponent(end, 'p')))
        .or_else(|| mantissa(0, 10).map(|end| with_exponent(end, 'e')));
    let parsed = found.and_then(|(number, length)| {
        let (bits, is_in_range) = float::parse(format, &number, sign == b"-")?;
        Some(((Value::from_masks(bits.into(), 0.into()), is_in_range), sign.len() + length))
    });
    parsed.unwrap_or(((Value::ZERO, true), 0))
}
