//! Finds the named types and attribute groups of a text, so that a use can be resolved before its definition is
//! reached. The search stops only at `=`, strings and comments.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::token::{Kind, Token, token_at, trivia};
use super::{Parser, defined_twice};
use crate::error::Res;
use crate::escape::is_name_byte;
use crate::ir::Span;

#[derive(Default)]
pub(super) struct Definitions<'a> {
    searched: bool,
    /// Keyed by whether it is a group, and its name.
    places: FxHashMap<(bool, Cow<'a, str>), Definition>,
}

#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub name: Span,
    /// Where the type or the list of attributes begins.
    pub body: u32,
}

impl<'a> Parser<'a> {
    /// Where the type or group `name` is defined.
    pub(super) fn definition(&mut self, name: Token<'a>) -> Option<Definition> {
        if !std::mem::replace(&mut self.forward.searched, true) {
            self.forward.search(self.text);
        }
        self.forward.places.get(&(name.kind == Kind::Group, name.name())).copied()
    }

    /// Checks that the definition of `name`, which is being read, is the one that its uses see.
    pub(super) fn check_sole_definition(&mut self, name: Token<'a>) -> Res<()> {
        let here = Definition { name: name.span, body: self.token.span.start };
        let first = self.definition(name).unwrap_or(here);
        if first.name.start != name.span.start {
            return Err(defined_twice(&self.text[name.span.range()], name.span, first.name));
        }
        self.forward.places.insert((name.kind == Kind::Group, name.name()), here);
        Ok(())
    }
}

impl<'a> Definitions<'a> {
    fn search(&mut self, text: &'a str) {
        let bytes = text.as_bytes();
        let has_block_comments = memchr::memmem::find(bytes, b"/*").is_some();
        let next = |from: usize| {
            let stops = |&byte: &u8| matches!(byte, b'=' | b'"' | b';' | b'/');
            let rest = &bytes[from..];
            if has_block_comments { rest.iter().position(stops) } else { memchr::memchr3(b'=', b'"', b';', rest) }
        };
        let (mut offset, mut last_string) = (0, 0);
        while let Some(found) = next(offset).map(|distance| offset + distance) {
            offset = found + 1;
            match bytes[found] {
                b'=' => self.note(text, found, last_string),
                b'"' => {
                    last_string = found;
                    offset += memchr::memchr(b'"', &bytes[offset..]).map_or(bytes.len() - offset, |length| length + 1);
                }
                _ => match bytes.len() - trivia(&bytes[found..]).len() {
                    end if end > found => offset = end,
                    _ if bytes[found..].starts_with(b"/*") => return,
                    _ => {}
                },
            }
        }
    }

    /// Notes the definition around the `=` at `equals`, if it is one.
    fn note(&mut self, text: &'a str, equals: usize, last_string: usize) {
        let after = trivia(&text.as_bytes()[equals + 1..]);
        let (kind, body) = match after {
            [b'{', ..] => (Kind::Group, text.len() - after.len()),
            [b't', b'y', b'p', b'e', rest @ ..] => (Kind::Local, text.len() - rest.len()),
            _ => return,
        };
        let before = text[..equals].trim_end_matches(|c: char| c.is_whitespace() || c == '\u{200b}').as_bytes();
        let sigil = match before.last() {
            Some(b'"') => last_string.checked_sub(1),
            _ => before.iter().rposition(|&byte| !is_name_byte(byte)),
        };
        let name = sigil.filter(|&sigil| matches!(before.get(sigil), Some(b'%' | b'#'))).map(|at| token_at(text, at));
        if let Some(name) = name.filter(|name| name.kind == kind) {
            let definition = Definition { name: name.span, body: body as u32 };
            self.places.entry((kind == Kind::Group, name.name())).or_insert(definition);
        }
    }
}
