//! From the bytes of a file to text that the parsers can read.
//!
//! Lines keep their numbers throughout, so that a message points at the line that the user sees.

use std::fmt::Write;

use crate::error::{Fault, Res};
use crate::limits;

pub(crate) fn check_size(bytes: usize) -> Res<()> {
    if bytes > limits::FILE_BYTES {
        return Err(Fault::new(format!("this file is larger than the limit of {} MiB", limits::FILE_BYTES >> 20)));
    }
    Ok(())
}

/// Decodes by the byte-order mark, else as UTF-8. A byte that is not UTF-8 becomes its `\XX` escape, which in a
/// string is that byte, and in a comment is nothing.
pub(crate) fn decode(bytes: &[u8]) -> Res<String> {
    check_size(bytes.len())?;
    if bytes.starts_with(b"BC\xc0\xde") || bytes.starts_with(b"\xde\xc0\x17\x0b") {
        return Err(Fault::new("this is LLVM bitcode, not text").note("`llvm-dis` turns it into text"));
    }
    let (encoding, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let bytes = &bytes[mark..];
    let mut text = String::with_capacity(bytes.len());
    if encoding != encoding_rs::UTF_8 {
        text = encoding.decode_without_bom_handling(bytes).0.into_owned();
    } else if let Ok(valid) = std::str::from_utf8(bytes) {
        text.push_str(valid);
    } else {
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\{byte:02X}"));
            check_size(text.len())?;
        }
    }
    if text.as_bytes()[..text.len().min(2)].contains(&0) {
        return Err(Fault::new("this is not UTF-8 text, nor UTF-16 with a byte-order mark").note("save it as UTF-8"));
    }
    Ok(with_newlines(text))
}

/// Text that has been decoded elsewhere, as [`decode`] would give it.
pub(crate) fn accept(text: &str) -> Res<String> {
    check_size(text.len())?;
    Ok(with_newlines(text.strip_prefix('\u{feff}').unwrap_or(text).to_owned()))
}

/// Where most lines end in a carriage return, that becomes a newline.
fn with_newlines(text: String) -> String {
    let count = |byte| memchr::memchr_iter(byte, text.as_bytes()).count();
    if count(b'\r') > count(b'\n') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// `text` with spaces for its non-breaking spaces, and for the tabs that indent it. YAML counts no others.
pub(crate) fn with_plain_indentation(text: &str) -> Res<String> {
    const TAB_STOP: usize = 8;
    let mut plain = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start_matches([' ', '\u{a0}', '\t']);
        let advance = |column: usize, c| if c == '\t' { (column + 1).next_multiple_of(TAB_STOP) } else { column + 1 };
        let indentation = line[..line.len() - rest.len()].chars().fold(0, advance);
        check_size(plain.len() + indentation)?;
        plain.extend(std::iter::repeat_n(' ', indentation));
        plain.push_str(&rest.replace('\u{a0}', " "));
    }
    Ok(plain)
}

/// `text` with spaces for the non-breaking spaces outside its strings.
pub(crate) fn with_plain_spaces(text: &str) -> String {
    let plain = |c: char, in_string: &mut bool| {
        *in_string = c != '\n' && (*in_string ^ (c == '"'));
        if c == '\u{a0}' && !*in_string { ' ' } else { c }
    };
    text.chars().scan(false, |in_string, c| Some(plain(c, in_string))).collect()
}
