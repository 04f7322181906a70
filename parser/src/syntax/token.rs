//! The tokens of LLVM IR, as nom parsers over bytes.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while, take_while1};
use nom::character::complete::{char, digit0, digit1, hex_digit0, hex_digit1, one_of};
use nom::combinator::{opt, recognize};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use crate::escape::is_name_byte;
use crate::ir::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A keyword, a primitive type or `...`.
    Word,
    /// `name:`.
    Label,
    /// `%name`.
    Local,
    /// `@name`.
    Global,
    /// `$name`.
    Comdat,
    /// `!name`.
    MetadataName,
    /// `!7`.
    MetadataId,
    /// `#7`.
    Group,
    /// `#dbg_value` and kin.
    DebugRecord,
    Integer,
    /// A number with a point: `1.5e3`, or `0x1.8p1`.
    Decimal,
    /// `+inf`, `-qnan`, `+nan(0x1)`, `-snan(0x1)`.
    NonFinite,
    /// `0x...`, without that prefix.
    Hexadecimal,
    String,
    Punctuation(u8),
    /// Text that begins no token.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub quoted: bool,
    /// Without sigil, quotes or colon; escapes are left as they are.
    pub text: &'a str,
    pub span: Span,
}

/// A token's kind, whether it is quoted, and its text.
type Lexeme<'a> = (Kind, bool, &'a [u8]);
type Lexed<'a, T> = IResult<&'a [u8], T, ()>;

/// The first token at or after `offset`.
pub(crate) fn token_at(text: &str, offset: usize) -> Token<'_> {
    let input = trivia(&text.as_bytes()[offset..]);
    let start = text.len() - input.len();
    match lexeme(input) {
        Ok((rest, (kind, quoted, inner))) => {
            let inner_start = inner.as_ptr().addr() - text.as_ptr().addr();
            let span = Span::new(start, text.len() - rest.len());
            Token { kind, quoted, text: &text[inner_start..inner_start + inner.len()], span }
        }
        Err(_) => {
            let length = text[start..].chars().next().map_or(0, char::len_utf8);
            let kind = if length == 0 { Kind::End } else { Kind::Invalid };
            Token { kind, quoted: false, text: &text[start..start + length], span: Span::new(start, start + length) }
        }
    }
}

/// Every token of `text`.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::successors(Some(token_at(text, 0)), move |token| Some(token_at(text, token.span.end as usize)))
        .take_while(|token| token.kind != Kind::End)
}

/// Skips comments and white space, including the kinds that web pages and editors put in.
pub(crate) fn trivia(mut input: &[u8]) -> &[u8] {
    loop {
        input = match input {
            [b' ' | b'\n' | b'\t' | b'\r' | b'\x0c', rest @ ..] => rest,
            [b';', ..] => &input[memchr::memchr2(b'\n', b'\r', input).unwrap_or(input.len())..],
            [b'/' | 0x80.., ..] => match alt((block_comment, unicode_space)).parse(input) {
                Ok((rest, _)) => rest,
                Err(_) => return input,
            },
            _ => return input,
        };
    }
}

fn block_comment(input: &[u8]) -> Lexed<'_, &[u8]> {
    delimited(tag("/*"), take_until("*/"), tag("*/")).parse(input)
}

fn unicode_space(input: &[u8]) -> Lexed<'_, &[u8]> {
    alt((tag("\u{a0}"), tag("\u{202f}"), tag("\u{2009}"), tag("\u{200b}"), tag("\u{3000}"), tag("\u{feff}")))
        .parse(input)
}

fn lexeme(input: &[u8]) -> Lexed<'_, Lexeme<'_>> {
    let plain = |kind| move |text| (kind, false, text);
    let (&first, rest) = input.split_first().ok_or(nom::Err::Error(()))?;
    match first {
        b'%' => name(Kind::Local, rest),
        b'@' => name(Kind::Global, rest),
        b'=' | b',' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'*' | b'|' | b'^' | b':' => {
            Ok((rest, (Kind::Punctuation(first), false, &input[..1])))
        }
        b'!' => alt((digit1.map(plain(Kind::MetadataId)), metadata_name.map(plain(Kind::MetadataName))))
            .parse(rest)
            .or(Ok((rest, (Kind::Punctuation(first), false, &input[..1])))),
        b'#' => alt((digit1.map(plain(Kind::Group)), word.map(plain(Kind::DebugRecord)))).parse(rest),
        b'"' => (string, opt(char(':')))
            .map(|(text, colon)| (if colon.is_some() { Kind::Label } else { Kind::String }, true, text))
            .parse(input),
        b'$' => alt((label, preceded(char('$'), |rest| name(Kind::Comdat, rest)))).parse(input),
        b'0'..=b'9' | b'-' | b'+' => alt((label, number, non_finite)).parse(input),
        _ => word(input).map(|(rest, text)| match rest {
            [b':', rest @ ..] => (rest, (Kind::Label, false, text)),
            _ => (rest, (Kind::Word, false, text)),
        }),
    }
}

#[inline]
fn word(input: &[u8]) -> Lexed<'_, &[u8]> {
    take_while1(is_name_byte)(input)
}

fn label(input: &[u8]) -> Lexed<'_, Lexeme<'_>> {
    terminated(word, char(':')).map(|text| (Kind::Label, false, text)).parse(input)
}

fn metadata_name(input: &[u8]) -> Lexed<'_, &[u8]> {
    take_while1(|byte| is_name_byte(byte) || byte == b'\\')(input)
}

fn string(input: &[u8]) -> Lexed<'_, &[u8]> {
    delimited(char('"'), take_till(|byte| byte == b'"'), char('"')).parse(input)
}

#[inline]
fn name(kind: Kind, input: &[u8]) -> Lexed<'_, Lexeme<'_>> {
    alt((word.map(|text| (kind, false, text)), string.map(|text| (kind, true, text)))).parse(input)
}

fn number(input: &[u8]) -> Lexed<'_, Lexeme<'_>> {
    if let [b'0', b'x', ..] | [b'+' | b'-', b'0', b'x', ..] = input
        && let Ok((rest, text)) = hexadecimal_fraction(input)
    {
        return Ok((rest, (Kind::Decimal, false, text)));
    }
    if let [b'0', b'x', rest @ ..] = input {
        let format = take_while(|byte| matches!(byte, b'K' | b'L' | b'M' | b'H' | b'R'));
        return recognize((format, hex_digit1)).map(|text| (Kind::Hexadecimal, false, text)).parse(rest);
    }
    let exponent = (one_of("eE"), opt(one_of("+-")), digit1);
    let (rest, (_, _, fraction)) = (opt(one_of("+-")), digit1, opt((char('.'), digit0, opt(exponent)))).parse(input)?;
    let kind = if fraction.is_some() { Kind::Decimal } else { Kind::Integer };
    Ok((rest, (kind, false, &input[..input.len() - rest.len()])))
}

fn hexadecimal_fraction(input: &[u8]) -> Lexed<'_, &[u8]> {
    let exponent = (one_of("pP"), opt(one_of("+-")), digit1);
    recognize((opt(one_of("+-")), tag("0x"), hex_digit1, char('.'), hex_digit0, exponent)).parse(input)
}

fn non_finite(input: &[u8]) -> Lexed<'_, Lexeme<'_>> {
    let with_payload = recognize((alt((tag("nan"), tag("snan"))), tag("(0x"), hex_digit1, char(')')));
    let literal = recognize((one_of("+-"), alt((tag("inf"), tag("qnan"), with_payload))));
    literal.map(|text| (Kind::NonFinite, false, text)).parse(input)
}
