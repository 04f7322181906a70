//! The parser of textual LLVM IR: nom parsers for the tokens, and over them a method for each production, which
//! looks one token ahead.
//!
//! It reads LLVM 8 to 23 and yields the IR of LLVM 22, with what 23 adds to it. What has no bearing on behaviour is read and dropped: debug
//! records and the intrinsics that they replaced, comdats, use-list orders and module summaries.

mod attributes;
mod body;
mod call;
mod constants;
mod forward;
mod instructions;
mod metadata;
mod module;
pub(crate) mod numbers;
pub(crate) mod token;
mod types;
mod unknown;

use std::borrow::Cow;
use std::str::FromStr;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::token::{Kind, Token, token_at};
use crate::error::{Fault, Res};
use crate::escape::{as_number, unescape};
use crate::ir::{Module, Name, Operand, Piece, Release, Span, Type};
use crate::{DataLayout, limits};

/// Parses a module, without verifying it. Its `source` is left empty.
pub(crate) fn module(text: &str) -> Res<Module> {
    Parser::new(text).module()
}

/// Parses all of `text` as a constant of type `ty`, which may stand before it.
pub(crate) fn constant(text: &str, ty: &Type) -> Res<Operand> {
    let mut parser = Parser::new(text);
    parser.learn_types(ty);
    if parser.ty().ok().as_ref() != Some(ty) || parser.token.kind == Kind::End {
        parser.depth = 0;
        parser.seek(0);
    }
    let constant = parser.constant(ty.clone())?;
    parser.take(Kind::End, "nothing more")?;
    Ok(constant)
}

/// Parses all of `text` as a type and a constant.
pub(crate) fn typed_constant(text: &str) -> Res<Operand> {
    let mut parser = Parser::new(text);
    let constant = parser.typed_constant()?;
    parser.take(Kind::End, "nothing more").map(|_| constant)
}

struct Parser<'a> {
    text: &'a str,
    token: Token<'a>,
    previous_end: u32,
    depth: u32,
    layout: DataLayout,
    /// The earliest release that reads all that has been read.
    release: Release,
    /// Each where it, or its group, is used.
    unknown_attributes: Vec<(Span, Name)>,
    keywords: FxHashSet<Name>,
    forward: forward::Definitions<'a>,
    types: types::Types<'a>,
    groups: attributes::Groups,
    globals: FxHashMap<Cow<'a, str>, module::GlobalName>,
    intrinsics: call::Intrinsics,
    /// The first use of each numbered metadata node.
    metadata_uses: FxHashMap<u32, Span>,
    /// The nodes that are used as `!tbaa` tags.
    alias_tags: FxHashSet<u32>,
    /// What was used and turned out to have no definition.
    missing: Vec<(Span, String)>,
    locals: body::Locals<'a>,
    /// While an instruction is read that is kept as text: its parts that are not plain text.
    pieces: Option<Vec<(Span, Piece)>>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Parser<'a> {
        Parser {
            text,
            token: token_at(text, 0),
            previous_end: 0,
            depth: 0,
            layout: DataLayout::default(),
            release: Release::default(),
            unknown_attributes: Vec::new(),
            keywords: FxHashSet::default(),
            forward: forward::Definitions::default(),
            types: types::Types::default(),
            groups: attributes::Groups::default(),
            globals: FxHashMap::default(),
            intrinsics: call::Intrinsics::default(),
            metadata_uses: FxHashMap::default(),
            alias_tags: FxHashSet::default(),
            missing: Vec::new(),
            locals: body::Locals::default(),
            pieces: None,
        }
    }

    /// Notes that LLVM 22 would not have read this.
    fn saw_newer_syntax(&mut self) {
        self.release = Release::LLVM_23;
    }

    /// The same, of what `read` came from.
    fn newer<T>(&mut self, read: T) -> T {
        self.saw_newer_syntax();
        read
    }

    fn seek(&mut self, offset: usize) {
        self.previous_end = offset as u32;
        self.token = token_at(self.text, offset);
    }

    /// Runs `parse` at another place in the text, and comes back.
    fn elsewhere<T>(&mut self, offset: u32, parse: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let (token, previous_end) = (self.token, self.previous_end);
        self.seek(offset as usize);
        let result = self.nested(parse);
        (self.token, self.previous_end) = (token, previous_end);
        result
    }

    #[inline]
    fn advance(&mut self) -> Token<'a> {
        let token = self.token;
        self.seek(token.span.end as usize);
        token
    }

    /// The token after the current one.
    fn peek(&self) -> Token<'a> {
        token_at(self.text, self.token.span.end as usize)
    }

    /// From the start of `start` to the end of what has been read.
    fn since(&self, start: Span) -> Span {
        Span { start: start.start, end: self.previous_end.max(start.start) }
    }

    fn text_since(&self, start: Span) -> Name {
        self.text[self.since(start).range()].into()
    }

    /// The current token, if it is a word; else the empty string.
    #[inline]
    fn word(&self) -> &'a str {
        if self.token.kind == Kind::Word { self.token.text } else { "" }
    }

    #[inline]
    fn at(&self, punctuation: char) -> bool {
        self.token.kind == Kind::Punctuation(punctuation as u8)
    }

    #[inline]
    fn eat(&mut self, punctuation: char) -> bool {
        let found = self.at(punctuation);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.word() == word;
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn expect(&mut self, punctuation: char) -> Res<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(&format!("`{punctuation}`"))) }
    }

    fn expect_word(&mut self, word: &str) -> Res<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    fn take(&mut self, kind: Kind, what: &str) -> Res<Token<'a>> {
        if self.token.kind == kind { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    /// Reads the word that `lookup` knows.
    fn keyword<T>(&mut self, lookup: impl FnOnce(&str) -> Option<T>, what: &str) -> Res<T> {
        let found = lookup(self.word()).ok_or_else(|| self.expected(what))?;
        self.advance();
        Ok(found)
    }

    #[cold]
    fn expected(&self, what: &str) -> Fault {
        let Token { kind, span, text, .. } = self.token;
        match (kind, text) {
            (Kind::End, _) => {
                let last = self.text[..self.previous_end as usize].char_indices().next_back().map_or(0, |(at, _)| at);
                Fault::at(
                    Span::new(last, self.previous_end as usize),
                    format!("expected {what}, but the text ends here"),
                )
            }
            (Kind::Invalid, "\"") => Fault::at(span, "this string has no closing quote"),
            (Kind::Invalid, "“" | "”") => Fault::at(span, format!("expected {what}, found a typographic quote"))
                .note("strings are written with plain quotes: \""),
            _ => {
                let shown = self.text[span.range()].chars().take(40);
                let shown: String =
                    shown.map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect();
                Fault::at(span, format!("expected {what}, found `{shown}`"))
            }
        }
    }

    fn number<T: FromStr>(&mut self) -> Res<T> {
        let token = self.take(Kind::Integer, "a number")?;
        token.parsed()
    }

    fn string(&mut self) -> Res<Name> {
        let text = self.take(Kind::String, "a string")?.name();
        Ok(self.intern(&text))
    }

    fn intern(&mut self, keyword: &str) -> Name {
        if let Some(name) = self.keywords.get(keyword) {
            return name.clone();
        }
        let name: Name = Arc::from(keyword);
        self.keywords.insert(name.clone());
        name
    }

    fn parenthesised<T>(&mut self, parse: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        self.expect('(')?;
        let inner = parse(self)?;
        self.expect(')')?;
        Ok(inner)
    }

    /// Items separated by commas, between `open` and `close`.
    fn list<T>(&mut self, open: char, close: char, mut item: impl FnMut(&mut Self) -> Res<T>) -> Res<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(',') {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Skips from an opening parenthesis past its partner, showing each token to `visit`.
    fn skip_parenthesised(&mut self, mut visit: impl FnMut(&mut Self, Token<'a>) -> Res<()>) -> Res<()> {
        self.expect('(')?;
        let mut open = 1usize;
        while open > 0 {
            match self.token.kind {
                Kind::Punctuation(b'(') => open += 1,
                Kind::Punctuation(b')') => open -= 1,
                Kind::End | Kind::Invalid => return Err(self.expected("`)`")),
                _ => {}
            }
            let token = self.advance();
            visit(self, token)?;
        }
        Ok(())
    }

    /// Runs a production that may contain itself.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        if self.depth >= limits::NESTING {
            return Err(too_deep(self.token.span));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Notes that what was read since `start` is `piece`, if an instruction is being kept as text.
    #[inline]
    fn record(&mut self, start: Span, piece: impl FnOnce() -> Piece) {
        if self.depth == 0 {
            let span = self.since(start);
            if let Some(pieces) = &mut self.pieces {
                pieces.push((span, piece()));
            }
        }
    }

    /// `addrspace(N)`, if it is there.
    fn address_space(&mut self) -> Res<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesised(|parser| {
            let token = parser.token;
            let space = match (token.kind, token.text) {
                (Kind::String, "A") => parser.layout.alloca_space(),
                (Kind::String, "G") => parser.layout.global_space(),
                (Kind::String, "P") => parser.layout.program_space(),
                (Kind::Integer, _) => token.parsed()?,
                _ => return Err(parser.expected("an address space")),
            };
            parser.advance();
            if space < 1 << 24 { Ok(Some(space)) } else { Err(Fault::at(token.span, "an address space has 24 bits")) }
        })
    }

    /// The number after `align`.
    fn alignment(&mut self) -> Res<u64> {
        let span = self.token.span;
        let align = self.number()?;
        crate::verify::alignment(align).map_err(|message| Fault::at(span, message))?;
        Ok(align)
    }
}

impl<'a> Token<'a> {
    /// The text, with escapes replaced.
    pub fn name(&self) -> Cow<'a, str> {
        // `%"3"` is not `%3`, so it keeps its quotes.
        if self.quoted && self.kind != Kind::String && as_number(self.text).is_some() {
            return format!("\"{}\"", self.text).into();
        }
        if self.quoted || self.kind == Kind::MetadataName { unescape(self.text) } else { Cow::Borrowed(self.text) }
    }

    fn parsed<T: FromStr>(&self) -> Res<T> {
        self.text.parse().map_err(|_| Fault::at(self.span, "this number is out of range"))
    }
}

pub(crate) fn too_deep(span: Span) -> Fault {
    Fault::at(span, format!("this is nested more deeply than the limit of {} levels", limits::NESTING))
}

fn defined_twice(name: &str, second: Span, first: Span) -> Fault {
    Fault::at(second, format!("`{name}` is defined twice")).label(first, "first defined here")
}
