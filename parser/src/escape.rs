//! Quoted strings and names, read and written.
//!
//! LLVM's names are bytes and ours are text. A byte that is not UTF-8 is held as a character of the last
//! private-use page, and so is each byte of a character that really lies on that page; no two names become one.

use std::borrow::Cow;
use std::fmt::Write;

const BYTE_PAGE: u32 = 0x10_FF00;

pub(crate) fn is_name_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}

/// The number that an unnamed value goes by.
pub(crate) fn as_number(name: &str) -> Option<u32> {
    let canonical = matches!(name.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
    canonical.then(|| name.parse().ok()).flatten()
}

/// The bytes that the inside of a quoted string stands for.
pub(crate) fn unescape_bytes(text: &str) -> Vec<u8> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let [first, tail @ ..] = rest {
        let (byte, length) = match (first, tail) {
            (b'\\', [b'\\', ..]) => (b'\\', 2),
            (b'\\', [high, low, ..]) => match (digit(high), digit(low)) {
                (Some(high), Some(low)) => ((high * 16 + low) as u8, 3),
                _ => (b'\\', 1),
            },
            _ => (*first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}

/// The same, as a name.
pub(crate) fn unescape(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte != b'\\' && byte.is_ascii()) {
        return Cow::Borrowed(text);
    }
    let held = |byte: &u8| char::from_u32(BYTE_PAGE + u32::from(*byte));
    let mut name = String::new();
    for chunk in unescape_bytes(text).utf8_chunks() {
        for character in chunk.valid().chars() {
            if u32::from(character) >= BYTE_PAGE {
                name.extend(character.encode_utf8(&mut [0; 4]).as_bytes().iter().filter_map(held));
            } else {
                name.push(character);
            }
        }
        name.extend(chunk.invalid().iter().filter_map(held));
    }
    Cow::Owned(name)
}

/// The bytes of a name.
pub(crate) fn name_bytes(name: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(name.len());
    for character in name.chars() {
        match u32::from(character).checked_sub(BYTE_PAGE) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

/// Appends `bytes`, with a `\XX` escape for each that is not `plain`.
pub(crate) fn push_escaped(out: &mut String, bytes: &[u8], plain: impl Fn(u8) -> bool) {
    for &byte in bytes {
        if plain(byte) {
            out.push(byte.into());
        } else {
            let _ = write!(out, "\\{byte:02X}");
        }
    }
}

pub(crate) fn push_quoted(out: &mut String, bytes: &[u8]) {
    out.push('"');
    push_escaped(out, bytes, |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\'));
    out.push('"');
}

/// Appends a name, in quotes if it needs them.
pub(crate) fn push_name(out: &mut String, name: &str) {
    let word = name.bytes().all(is_name_byte) && name.starts_with(|first: char| !first.is_ascii_digit());
    let unquoted = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(name);
    if word || as_number(unquoted).is_some() {
        out.push_str(name);
    } else {
        push_quoted(out, &name_bytes(name));
    }
}

/// A name as the text has it: `%x`, `@"a b"`.
pub fn spelled(sigil: char, name: &str) -> String {
    let mut out = String::from(sigil);
    push_name(&mut out, name);
    out
}
