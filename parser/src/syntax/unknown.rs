//! Attributes of later releases than any that `tv` knows.
//!
//! The grammar does not delimit a list of attributes, so a strange word is taken for one only where it can be nothing
//! else. It is kept with its arguments as text, and draws a warning, since it may as well be a slip of the hand.

use itertools::Itertools;

use super::Parser;
use super::token::Kind;
use crate::error::Res;
use crate::ir::{Attribute, AttributeArg, BinaryOp, CastOp, Flags, FloatType};

/// Where a list of attributes stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// Between the braces of a group.
    Group,
    /// After the parameters of a function or the arguments of a call.
    Function,
    /// Before a return type.
    Result,
    /// After the type of a parameter.
    Parameter,
    /// Between the type of an argument and its value.
    Argument,
}

/// Whether `word` begins something that may follow a list of attributes: a type, a constant, an instruction, a
/// property or a top-level item.
#[rustfmt::skip]
fn is_reserved(word: &str) -> bool {
    let is_sized_type = word.strip_prefix(['i', 'b']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    !word.starts_with(|c: char| c.is_ascii_lowercase())
        || is_sized_type
        || word.get(1..3) == Some("0x")
        || BinaryOp::from_keyword(word).is_some()
        || CastOp::from_keyword(word).is_some()
        || FloatType::from_keyword(word).is_some()
        || Flags::KEYWORDS.iter().any(|(flag, _)| *flag == word)
        || matches!(
            word,
            "ptr" | "void" | "label" | "token" | "metadata" | "x86_mmx" | "x86_amx" | "target" | "addrspace"
                | "true" | "false" | "null" | "undef" | "poison" | "none" | "zeroinitializer" | "c" | "splat" | "asm"
                | "blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth" | "distinct"
                | "getelementptr" | "fneg" | "icmp" | "fcmp" | "select" | "extractelement" | "insertelement"
                | "shufflevector" | "extractvalue" | "insertvalue" | "load" | "store" | "alloca" | "phi" | "landingpad"
                | "va_arg" | "indirectbr" | "callbr" | "catchswitch" | "catchret" | "cleanupret" | "catchpad"
                | "cleanuppad" | "br" | "call" | "tail" | "musttail" | "notail" | "ret" | "freeze" | "atomicrmw"
                | "cmpxchg" | "fence" | "switch" | "invoke" | "resume" | "unreachable" | "detach" | "reattach" | "sync"
                | "bitextract" | "bitinsert" | "to" | "unwind"
                | "comdat" | "section" | "partition" | "code_model" | "gc" | "prefalign" | "prefix" | "prologue"
                | "personality" | "unnamed_addr" | "local_unnamed_addr"
                | "define" | "declare" | "attributes" | "source_filename" | "module" | "uselistorder" | "uselistorder_bb"
        )
}

impl Parser<'_> {
    /// The attribute that begins with a word which no list has, if that is what stands here.
    pub(super) fn unknown_attribute(&mut self, place: Place) -> Res<Option<Attribute>> {
        if self.token.kind != Kind::Word || is_reserved(self.word()) || !self.fits_an_attribute(place) {
            return Ok(None);
        }
        let keyword = self.advance();
        let mut parts = Vec::new();
        let text = self.text;
        let arg = if place == Place::Group && self.eat('=') {
            AttributeArg::Other(self.take(Kind::Integer, "a number")?.text.into())
        } else if self.at('(') {
            self.skip_parenthesised(|parser, token| {
                parts.push(&text[token.span.range()]);
                parser.note_use(token)
            })?;
            AttributeArg::Other(parts[..parts.len() - 1].iter().join(" ").into())
        } else {
            AttributeArg::None
        };
        self.saw_newer_syntax();
        let name = self.intern(keyword.text);
        if place != Place::Group {
            self.unknown_attributes.push((keyword.span, name.clone()));
        }
        Ok(Some(Attribute { name, arg }))
    }

    fn fits_an_attribute(&self, place: Place) -> bool {
        match place {
            Place::Group | Place::Parameter => true,
            // A word on the next line is more likely a mistyped instruction.
            Place::Function => {
                !self.text[self.previous_end as usize..self.token.span.start as usize].contains(['\n', '\r'])
            }
            Place::Result => self.peek().kind != Kind::Global,
            Place::Argument => !matches!(self.peek().kind, Kind::Punctuation(b',' | b')')),
        }
    }
}
