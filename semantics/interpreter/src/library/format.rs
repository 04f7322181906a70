//! The conversions of `printf`.

use std::ops::Range;

use num_traits::ToPrimitive;
use tv_parser::ir::{FloatType, Type};

use super::{Call, POINTER, low_bits};
use crate::ops::float;
use crate::outcome::{Resource, Step, Stop, defined};
use crate::value::{Value, signed};

/// Of a field, and of its digits.
const WIDEST: usize = 1 << 15;

/// Where the values come from, by the number of an argument.
pub(super) enum Arguments {
    From(usize),
    /// A `va_list`.
    List(usize),
}

impl Arguments {
    pub fn next(&mut self, c: &mut Call, ty: &Type) -> Step<Value> {
        match self {
            Arguments::List(index) => c.machine.take_vararg(&c.arg(*index), ty),
            Arguments::From(index) => {
                let given = *c
                    .invocation
                    .types
                    .get(*index)
                    .ok_or_else(|| Stop::undefined("passes too few arguments for its format"))?;
                if matches!(given, Type::Float(_)) != matches!(ty, Type::Float(_))
                    || matches!(ty, Type::Float(_)) && given != ty
                    || matches!((given, ty), (Type::Int(32), Type::Int(64)))
                {
                    return Err(Stop::undefined(format!("passes `{given}` where its format asks for `{ty}`")));
                }
                *index += 1;
                Ok(c.arg(*index - 1))
            }
        }
    }

    /// The low `width` bits of an integer that has been promoted.
    fn integer(&mut self, c: &mut Call, width: u32) -> Step<u64> {
        low_bits(&self.next(c, &Type::Int(width.max(32)))?, width, "prints")
    }
}

/// What stands between `%` and the conversion.
#[derive(Default)]
struct Specification {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    length: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Printed {
    pub text: Vec<u8>,
    /// The addresses of the format, and of the strings that `%s` has read.
    pub strings: Vec<Range<u64>>,
}

/// `template` is the number of the argument that holds the format.
pub(super) fn format(c: &mut Call, template: usize, mut arguments: Arguments) -> Step<Printed> {
    let (start, template, mut out) = (c.pointer(template).bits, c.string(template)?, Printed::default());
    out.strings.push(start..start + template.len() as u64 + 1);
    let mut rest = &template[..];
    while let Some(&byte) = rest.split_off_first() {
        if byte != b'%' {
            out.text.push(byte);
            continue;
        }
        let specification = Specification::read(&mut rest, c, &mut arguments)?;
        let conversion = rest.split_off_first().copied().unwrap_or(0);
        out.text.extend(specification.convert(conversion, c, &mut arguments, &mut out.strings)?);
    }
    Ok(out)
}

pub(super) fn integer_width(c: &Call, length: &[u8]) -> u32 {
    match length {
        b"hh" => 8,
        b"h" => 16,
        b"" => 32,
        b"l" | b"z" | b"t" => c.long(),
        _ => 64,
    }
}

pub(super) fn long_double(c: &Call) -> FloatType {
    if c.machine.program.architecture() == "x86_64" { FloatType::X86Fp80 } else { FloatType::Fp128 }
}

pub(super) fn take<'a>(rest: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    rest.split_off(..rest.iter().take_while(|byte| set.contains(byte)).count()).unwrap_or_default()
}

impl Specification {
    fn read(rest: &mut &[u8], c: &mut Call, arguments: &mut Arguments) -> Step<Specification> {
        let mut number = |rest: &mut &[u8]| -> Step<i64> {
            let number = match take(rest, b"*") {
                [] => take(rest, b"0123456789")
                    .iter()
                    .fold(0, |n: i64, digit| (n * 10 + i64::from(digit - b'0')).min(1 << 32)),
                _ => signed(arguments.integer(c, 32)?, 32),
            };
            Ok(number)
        };
        let mut flags = take(rest, b"-+ #0'").to_vec();
        let width = number(rest)?;
        flags.extend((width < 0).then_some(b'-'));
        let precision = if take(rest, b".").is_empty() { None } else { usize::try_from(number(rest)?).ok() };
        Ok(Specification {
            flags,
            width: width.unsigned_abs() as usize,
            precision,
            length: take(rest, b"hlLqjzt").to_vec(),
        })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        let signs = [(is_negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")];
        signs.into_iter().find(|(applies, _)| *applies).map_or("", |(_, sign)| sign)
    }

    fn convert(
        &self,
        conversion: u8,
        c: &mut Call,
        arguments: &mut Arguments,
        strings: &mut Vec<Range<u64>>,
    ) -> Step<Vec<u8>> {
        if self.width > WIDEST || conversion != b's' && self.precision > Some(WIDEST) {
            return Err(Stop::exhausted(Resource::Memory));
        }
        let (prefix, body, takes_zeros) = match conversion {
            b'%' => return Ok(vec![b'%']),
            b'c' if self.length.is_empty() => ("", vec![arguments.integer(c, 8)? as u8], false),
            b's' if self.length.is_empty() => {
                let start = arguments.next(c, &POINTER)?.scalar();
                let limit = self.precision.map_or(u64::MAX, |limit| limit as u64);
                let text = c.string_at(start, limit)?;
                strings.push(start.bits..start.bits + limit.min(text.len() as u64 + 1));
                ("", text, false)
            }
            b'p' => match defined(&arguments.next(c, &POINTER)?, "prints")?.bits {
                0 => ("", b"(nil)".to_vec(), false),
                address => ("0x", format!("{address:x}").into_bytes(), true),
            },
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                let width = integer_width(c, &self.length);
                let bits = arguments.integer(c, width)?;
                let (prefix, digits) = self.integer(conversion, bits, width);
                (prefix, digits.into_bytes(), self.precision.is_none())
            }
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' => {
                let format = if self.length == b"L" { long_double(c) } else { FloatType::Double };
                let value = arguments.next(c, &Type::Float(format))?;
                let bits = defined(&value, "prints").map(|_| value.masks().0.to_u128())?;
                let number = bits.and_then(|bits| float::to_host(format, bits)).unwrap_or(f64::NAN);
                let text =
                    real(number.abs(), conversion.to_ascii_lowercase(), self.precision.unwrap_or(6), self.has(b'#'));
                let text = if conversion.is_ascii_uppercase() { text.to_uppercase() } else { text };
                (self.sign(number.is_sign_negative()), text.into_bytes(), number.is_finite())
            }
            other => return Err(c.unsupported(&format!("with the conversion `%{}`", other.escape_ascii()))),
        };
        let (prefix, missing) = (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        Ok(match (self.has(b'-'), takes_zeros && self.has(b'0')) {
            (true, _) => [prefix, &body, &vec![b' '; missing]].concat(),
            (false, true) => [prefix, &vec![b'0'; missing], &body].concat(),
            (false, false) => [&vec![b' '; missing], prefix, &body].concat(),
        })
    }

    fn integer(&self, conversion: u8, bits: u64, width: u32) -> (&'static str, String) {
        let marked = |prefix| if self.has(b'#') && bits != 0 { prefix } else { "" };
        let (prefix, digits) = match conversion {
            b'u' => ("", bits.to_string()),
            b'o' => ("", format!("{}{bits:o}", marked("0"))),
            b'x' => (marked("0x"), format!("{bits:x}")),
            b'X' => (marked("0X"), format!("{bits:X}")),
            _ => (self.sign(signed(bits, width) < 0), signed(bits, width).unsigned_abs().to_string()),
        };
        let digits = if bits == 0 && self.precision == Some(0) { "" } else { &digits };
        (prefix, format!("{digits:0>0$}", self.precision.unwrap_or(0)))
    }
}

/// A number that is not negative, under `%f`, `%e` or `%g`.
pub(super) fn real(number: f64, conversion: u8, precision: usize, keeps_zeros: bool) -> String {
    let scientific = |precision: usize| {
        let text = format!("{number:.precision$e}");
        let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        (digits.to_owned(), exponent.parse::<i64>().unwrap_or(0))
    };
    let (digits, exponent) = match conversion {
        _ if !number.is_finite() => return number.to_string().to_lowercase(),
        b'f' => (format!("{number:.precision$}"), None),
        b'e' => (scientific(precision).0, Some(scientific(precision).1)),
        _ => match scientific(precision.max(1) - 1) {
            (_, exponent) if (-4..precision.max(1) as i64).contains(&exponent) => {
                (format!("{number:.*}", (precision.max(1) as i64 - 1 - exponent) as usize), None)
            }
            (digits, exponent) => (digits, Some(exponent)),
        },
    };
    let is_trimmed = conversion == b'g' && !keeps_zeros && digits.contains('.');
    let digits = if is_trimmed { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    let digits = format!("{digits}{}", if keeps_zeros && !digits.contains('.') { "." } else { "" });
    exponent.map(|exponent| format!("{digits}e{exponent:+03}")).unwrap_or(digits)
}
