//! Metadata.

use super::Parser;
use super::token::{Kind, Token};
use crate::error::Res;
use crate::ir::{Attachment, Metadata};

impl<'a> Parser<'a> {
    /// Metadata as an argument of a call, where it may wrap a local value.
    pub(super) fn metadata_operand(&mut self) -> Res<Metadata> {
        if self.at_metadata() {
            return self.metadata();
        }
        self.nested(|parser| Ok(Metadata::Value(parser.typed_operand()?)))
    }

    fn at_metadata(&self) -> bool {
        matches!(self.token.kind, Kind::MetadataId | Kind::MetadataName | Kind::Punctuation(b'!'))
            || self.word() == "distinct"
    }

    fn metadata(&mut self) -> Res<Metadata> {
        if self.eat_word("null") {
            Ok(Metadata::Null)
        } else if self.at('!') && self.peek().kind == Kind::String {
            self.advance();
            Ok(Metadata::String(self.advance().name().into()))
        } else if self.at_metadata() {
            self.node()
        } else {
            Ok(Metadata::Value(self.typed_constant()?))
        }
    }

    /// A tuple, a specialised node, or a reference to either.
    pub(super) fn node(&mut self) -> Res<Metadata> {
        let start = self.token.span;
        if self.token.kind == Kind::MetadataId {
            let token = self.advance();
            return Ok(Metadata::Ref(self.use_metadata(token)?));
        }
        let distinct = self.eat_word("distinct");
        if self.eat('!') {
            let items = self.nested(|parser| parser.list('{', '}', Self::metadata))?;
            return Ok(Metadata::Tuple { distinct, items: items.into() });
        }
        self.take(Kind::MetadataName, "a metadata node")?;
        self.skip_parenthesised(Self::note_use)?;
        Ok(Metadata::Specialised(self.text_since(start)))
    }

    fn use_metadata(&mut self, token: Token<'a>) -> Res<u32> {
        let id = token.parsed()?;
        self.metadata_uses.entry(id).or_insert(token.span);
        Ok(id)
    }

    /// Notes what a token refers to, within something that is kept as text.
    pub(super) fn note_use(&mut self, token: Token<'a>) -> Res<()> {
        match token.kind {
            Kind::MetadataId => drop(self.use_metadata(token)?),
            Kind::Global => drop(self.use_global(token)),
            _ => {}
        }
        Ok(())
    }

    /// `!kind !7`.
    pub(super) fn attachment(&mut self) -> Res<Attachment> {
        let kind = self.take(Kind::MetadataName, "a metadata attachment")?.name();
        let node = self.node()?;
        if let ("tbaa", Metadata::Ref(id)) = (&*kind, &node) {
            self.alias_tags.insert(*id);
        }
        if matches!(&*kind, "nofpclass" | "mem.cache_hint" | "nofreeobj") {
            self.saw_newer_syntax();
        }
        Ok(Attachment { kind: self.intern(if kind == "nofreeobj" { "nofree" } else { &kind }), node })
    }
}
