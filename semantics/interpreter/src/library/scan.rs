//! The conversions of `scanf`.

use tv_parser::ir::{FloatType, Type};

use super::files::{self, Stream};
use super::format::{Arguments, integer_width, long_double, take};
use super::stdlib::is_space;
use super::{Call, POINTER, int, numbers};
use crate::outcome::{Resource, Step, Stop};
use crate::value::{Scalar, Value, mask};

/// Of the text of a number.
const LONGEST_NUMBER: u64 = 1 << 10;

/// A stream or a string that is being read.
pub(super) struct Source {
    stream: Option<Stream>,
    text: Scalar,
    pub taken: u64,
}

impl Source {
    pub fn stream(stream: Stream) -> Source {
        Source { stream: Some(stream), text: Scalar::default(), taken: 0 }
    }

    pub fn text(text: Scalar) -> Source {
        Source { stream: None, text, taken: 0 }
    }

    fn next(&mut self, c: &mut Call) -> Step<Option<u8>> {
        let byte = match self.stream {
            Some(stream) => files::take(c, stream)?,
            None => Some(c.byte(self.text.plus(self.taken))?).filter(|&byte| byte != 0),
        };
        self.taken += u64::from(byte.is_some());
        if self.taken > c.machine.memory.limit { Err(Stop::exhausted(Resource::Memory)) } else { Ok(byte) }
    }

    pub fn give_back(&mut self, c: &mut Call, bytes: &[u8]) {
        self.taken -= bytes.len() as u64;
        self.stream.into_iter().for_each(|stream| c.library.files.get(stream).give_back(bytes));
    }

    fn has_ended(&mut self, c: &mut Call) -> Step<bool> {
        Ok(self.next(c)?.inspect(|&byte| self.give_back(c, &[byte])).is_none())
    }

    fn take_while(&mut self, c: &mut Call, limit: u64, accepts: impl Fn(&u8) -> bool) -> Step<Vec<u8>> {
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < limit
            && let Some(byte) = self.next(c)?
        {
            if !accepts(&byte) {
                self.give_back(c, &[byte]);
                break;
            }
            bytes.push(byte);
        }
        Ok(bytes)
    }

    pub fn skip_space(&mut self, c: &mut Call) -> Step<()> {
        self.take_while(c, u64::MAX, is_space).map(drop)
    }

    /// All that might belong to a number.
    pub fn number(&mut self, c: &mut Call, limit: u64) -> Step<Vec<u8>> {
        self.take_while(c, limit.min(LONGEST_NUMBER), |byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
    }
}

/// `template` is the number of the argument that holds the format.
pub(super) fn scan(c: &mut Call, mut source: Source, template: usize, mut arguments: Arguments) -> Step<Value> {
    let (template, mut assigned) = (c.string(template)?, 0);
    let mut rest = &template[..];
    while let Some(&byte) = rest.split_off_first() {
        if is_space(&byte) {
            source.skip_space(c)?;
            continue;
        }
        let field = (byte == b'%').then(|| Field::read(&mut rest));
        let conversion = field.as_ref().map(|field| field.conversion);
        if !matches!(conversion, None | Some(b'c' | b'[' | b'n')) {
            source.skip_space(c)?;
        }
        if conversion != Some(b'n') && source.has_ended(c)? {
            return int(if assigned == 0 { -1 } else { assigned });
        }
        let Some(field) = field.filter(|field| field.conversion != b'%') else {
            if source.take_while(c, 1, |&next| next == byte)?.is_empty() {
                break;
            }
            continue;
        };
        let Some(item) = field.convert(c, &mut source)? else { break };
        if field.is_assigned {
            let to = arguments.next(c, &POINTER)?;
            match item {
                Item::Number(ty, value) => c.store(&to, &ty, &value)?,
                Item::Text(bytes) => c.write(to.scalar(), bytes)?,
            }
            assigned += i64::from(field.conversion != b'n');
        }
    }
    int(assigned)
}

/// What follows a `%`.
struct Field<'a> {
    is_assigned: bool,
    width: Option<u64>,
    length: &'a [u8],
    conversion: u8,
    /// What stands between the brackets of `%[`.
    set: &'a [u8],
}

enum Item {
    Number(Type, Value),
    Text(Vec<u8>),
}

impl<'a> Field<'a> {
    fn read(rest: &mut &'a [u8]) -> Field<'a> {
        let is_assigned = take(rest, b"*").is_empty();
        let width = u64::try_from(numbers::integer(take(rest, b"0123456789"), 10).0).ok().filter(|&width| width > 0);
        let (length, conversion) = (take(rest, b"hlLqjzt"), rest.split_off_first().copied().unwrap_or(0));
        let mut set = &[][..];
        if conversion == b'[' {
            let first = 1 + usize::from(rest.starts_with(b"^"));
            let end = (first..rest.len()).find(|&at| rest[at] == b']').unwrap_or(rest.len());
            (set, *rest) = (&rest[..end], rest.get(end + 1..).unwrap_or_default());
        }
        Field { is_assigned, width, length, conversion, set }
    }

    fn accepts(&self, byte: &u8) -> bool {
        let members = self.set.strip_prefix(b"^").unwrap_or(self.set);
        let is_member = (0..members.len()).any(|at| match members[at.saturating_sub(1)..] {
            [low, b'-', high, ..] if at > 0 => (low..=high).contains(byte),
            _ => members[at] == *byte,
        });
        match self.conversion {
            b'c' => true,
            b's' => !is_space(byte),
            _ => is_member != self.set.starts_with(b"^"),
        }
    }

    /// `None` if the input does not match.
    fn convert(&self, c: &mut Call, source: &mut Source) -> Step<Option<Item>> {
        let (limit, width) = (self.width.unwrap_or(u64::MAX), integer_width(c, self.length));
        let integer = |number: u64| Item::Number(Type::Int(width), Value::int(number & mask(width)));
        let base = match self.conversion.to_ascii_lowercase() {
            b'n' => return Ok(Some(integer(source.taken))),
            b'c' | b's' | b'[' if self.length.is_empty() && !self.conversion.is_ascii_uppercase() => {
                let is_string = self.conversion != b'c';
                let limit = if is_string { limit } else { self.width.unwrap_or(1) };
                let text = source.take_while(c, limit, |byte| self.accepts(byte))?;
                return Ok(
                    (!text.is_empty()).then(|| Item::Text(text.into_iter().chain(is_string.then_some(0)).collect()))
                );
            }
            b'd' | b'u' => Some(10),
            b'i' => Some(0),
            b'o' => Some(8),
            b'x' => Some(16),
            b'a' | b'e' | b'f' | b'g' => None,
            _ => return Err(c.unsupported(&format!("with the conversion `%{}`", self.conversion.escape_ascii()))),
        };
        let text = source.number(c, limit)?;
        let (item, length) = if let Some(base) = base {
            let (number, length) = numbers::integer(&text, base);
            (integer(number as u64), length)
        } else {
            let format = match self.length {
                b"" => FloatType::Float,
                b"l" => FloatType::Double,
                _ => long_double(c),
            };
            let ((number, _), length) = numbers::real(&text, format);
            (Item::Number(Type::Float(format), number), length)
        };
        source.give_back(c, &text[length..]);
        Ok((length > 0).then_some(item))
    }
}
