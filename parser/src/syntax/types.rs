//! Types.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::token::{Kind, Token};
use super::{Parser, too_deep};
use crate::error::{Fault, Res};
use crate::ir::{FloatType, FunctionType, Piece, Span, StructType, Type, VectorType};
use crate::limits;

#[derive(Default)]
pub(super) struct Types<'a> {
    /// Each type with its depth; `None` while the definition is being read.
    named: FxHashMap<Cow<'a, str>, Option<(Type, u32)>>,
    mode: Mode,
    /// The greatest `Parser::depth` within the definition that is being read, were its names written out.
    deepest: u32,
    /// What the last type pointed to, if it was a typed pointer.
    pub pointee: Option<Type>,
}

/// A named type may mention itself behind a typed pointer. So within a definition each type is skimmed first, and
/// its names are looked up only if it proves not to be a pointer.
#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Use,
    Definition,
    Skim,
}

impl<'a> Parser<'a> {
    pub(super) fn ty(&mut self) -> Res<Type> {
        let start = self.token.span;
        if self.types.mode == Mode::Definition {
            self.types.mode = Mode::Skim;
            let skimmed = self.nested(Self::type_with_suffixes);
            self.types.mode = Mode::Definition;
            self.deepen(1, start)?;
            if let pointer @ Type::Ptr(_) = skimmed? {
                return Ok(pointer);
            }
            self.seek(start.start as usize);
        }
        let ty = self.nested(Self::type_with_suffixes)?;
        self.record(start, || Piece::Type(ty.clone()));
        Ok(ty)
    }

    /// `%name = type ...`, at the top level.
    pub(super) fn type_definition(&mut self) -> Res<()> {
        let name = self.advance();
        self.expect('=')?;
        if !self.eat_word("type") {
            return Err(self.expected("`type`").note("an instruction must stand inside a `define`"));
        }
        self.check_sole_definition(name)?;
        self.named_type(name)?;
        self.types.mode = Mode::Skim;
        let skimmed = self.type_body(name);
        self.types.mode = Mode::Use;
        skimmed.map(drop)
    }

    /// Makes the named structs within `ty` known, for a text that does not define them.
    pub(super) fn learn_types(&mut self, ty: &Type) {
        match ty {
            Type::Array(array) => self.learn_types(&array.element),
            Type::Struct(structure) => {
                let name = structure.name.as_ref().map(|name| name.to_string().into());
                if name.is_none_or(|name| self.types.named.insert(name, Some((ty.clone(), 0))).is_none()) {
                    structure.fields.iter().for_each(|field| self.learn_types(field));
                }
            }
            _ => {}
        }
    }

    fn type_with_suffixes(&mut self) -> Res<Type> {
        let start = self.token.span;
        let mut ty = self.base_type()?;
        self.types.pointee = None;
        loop {
            if self.at('*') || self.word() == "addrspace" {
                let space = self.address_space()?.unwrap_or(0);
                self.expect('*')?;
                self.types.pointee = Some(std::mem::replace(&mut ty, Type::Ptr(space)));
            } else if self.at('(') {
                ty = self.function_type(ty, start)?;
                self.types.pointee = None;
            } else {
                return Ok(ty);
            }
        }
    }

    fn function_type(&mut self, ret: Type, start: Span) -> Res<Type> {
        if matches!(ret, Type::Function(_) | Type::Label | Type::Metadata) {
            return Err(Fault::at(self.since(start), format!("a function cannot return `{ret}`")));
        }
        let (params, varargs) = self.parameter_list(Self::value_type)?;
        Ok(Type::Function(Arc::new(FunctionType { ret, params, varargs })))
    }

    /// A list in parentheses, and whether it ends with `...`.
    pub(super) fn parameter_list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Res<T>) -> Res<(Vec<T>, bool)> {
        let (mut items, mut varargs) = (Vec::new(), false);
        self.list('(', ')', |parser| {
            if parser.eat_word("...") {
                varargs = true;
                return if parser.at(')') { Ok(()) } else { Err(parser.expected("`)`")) };
            }
            items.push(item(parser)?);
            Ok(())
        })?;
        Ok((items, varargs))
    }

    /// A type that a value can have.
    pub(super) fn value_type(&mut self) -> Res<Type> {
        let start = self.token.span;
        match self.ty()? {
            ty @ (Type::Void | Type::Function(_)) => {
                Err(Fault::at(self.since(start), format!("no value has type `{ty}`")))
            }
            ty => Ok(ty),
        }
    }

    fn base_type(&mut self) -> Res<Type> {
        let token = self.token;
        match token.kind {
            Kind::Word => self.primitive_type(),
            Kind::Local => {
                self.advance();
                self.named_type(token)
            }
            Kind::Punctuation(b'[') => self.array_type(),
            Kind::Punctuation(b'<') if !self.at_struct() => self.vector_type(),
            Kind::Punctuation(b'{' | b'<') => Ok(Type::Struct(Arc::new(self.struct_type()?))),
            _ => Err(self.expected("a type")),
        }
    }

    fn primitive_type(&mut self) -> Res<Type> {
        let token = self.token;
        let ty = match token.text.as_bytes() {
            [kind @ (b'i' | b'b'), digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
                let width = token.text[1..].parse().ok().filter(|width| (1..=limits::INTEGER_BITS).contains(width));
                let message = || format!("an integer type has from 1 bit to the limit of {}", limits::INTEGER_BITS);
                let width = width.ok_or_else(|| Fault::at(token.span, message()))?;
                if *kind == b'i' { Type::Int(width) } else { self.newer(Type::Byte(width)) }
            }
            b"ptr" => {
                self.advance();
                return Ok(Type::Ptr(self.address_space()?.unwrap_or(0)));
            }
            b"void" => Type::Void,
            b"label" => Type::Label,
            b"token" => Type::Token,
            b"metadata" => Type::Metadata,
            b"x86_mmx" => Type::vector(Type::Int(64), 1),
            b"x86_amx" => Type::Other(token.text.into()),
            b"target" => return self.target_type(),
            _ => Type::Float(FloatType::from_keyword(token.text).ok_or_else(|| self.expected("a type"))?),
        };
        self.advance();
        Ok(ty)
    }

    fn target_type(&mut self) -> Res<Type> {
        self.advance();
        let parts = self.list('(', ')', |parser| match parser.token.kind {
            Kind::String => Ok(format!("\"{}\"", parser.advance().text)),
            Kind::Integer => Ok(parser.advance().text.to_owned()),
            _ => Ok(parser.ty()?.to_string()),
        })?;
        Ok(Type::Other(format!("target({})", parts.join(", ")).into()))
    }

    fn at_struct(&self) -> bool {
        self.at('{') || self.at('<') && self.peek().kind == Kind::Punctuation(b'{')
    }

    fn struct_type(&mut self) -> Res<StructType> {
        let packed = self.eat('<');
        let fields = self.list('{', '}', Self::member_type)?;
        if packed {
            self.expect('>')?;
        }
        Ok(StructType { name: None, fields, packed, opaque: false })
    }

    fn member_type(&mut self) -> Res<Type> {
        let start = self.token.span;
        match self.value_type()? {
            ty @ (Type::Label | Type::Metadata | Type::Token) => {
                Err(Fault::at(self.since(start), format!("an aggregate cannot hold `{ty}`")))
            }
            ty => Ok(ty),
        }
    }

    /// `N x`.
    fn length(&mut self, what: &str, limit: u64) -> Res<u64> {
        let token = self.take(Kind::Integer, "a length")?;
        let length = token.text.parse().ok().filter(|&length| length <= limit);
        let length =
            length.ok_or_else(|| Fault::at(token.span, format!("the length of {what} has a limit of {limit}")))?;
        self.expect_word("x")?;
        Ok(length)
    }

    fn array_type(&mut self) -> Res<Type> {
        self.advance();
        let len = self.length("an array", limits::ARRAY_LENGTH)?;
        let element = self.member_type()?;
        self.expect(']')?;
        Ok(Type::array(element, len))
    }

    fn vector_type(&mut self) -> Res<Type> {
        let start = self.advance().span;
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let len = self.length("a vector", limits::VECTOR_LENGTH.into())? as u32;
        let element = self.ty()?;
        self.expect('>')?;
        let scalar = matches!(element, Type::Int(_) | Type::Byte(_) | Type::Float(_) | Type::Ptr(_) | Type::Other(_));
        if len == 0 || !scalar && self.types.mode != Mode::Skim {
            return Err(Fault::at(self.since(start), "a vector holds one or more integers, floats or pointers"));
        }
        Ok(Type::Vector(Arc::new(VectorType { element, len, scalable })))
    }

    fn named_type(&mut self, name: Token<'a>) -> Res<Type> {
        if self.types.mode == Mode::Skim {
            return Ok(Type::Int(1));
        }
        let spelled = &self.text[name.span.range()];
        let (ty, depth) = match self.types.named.get(&name.name()) {
            Some(Some(known)) => known.clone(),
            Some(None) => return Err(Fault::at(name.span, format!("the type `{spelled}` contains itself"))),
            None => {
                let Some(definition) = self.definition(name) else {
                    return Err(Fault::at(name.span, format!("expected a type, but no type `{spelled}` is defined"))
                        .note(format!("a value needs its type before it; a named type needs `{spelled} = type ...`")));
                };
                self.types.named.insert(name.name(), None);
                let outer = (self.types.mode, std::mem::take(&mut self.types.deepest));
                self.types.mode = Mode::Definition;
                let ty = self.elsewhere(definition.body, |parser| parser.type_body(name))?;
                let depth = self.types.deepest.saturating_sub(self.depth);
                (self.types.mode, self.types.deepest) = outer;
                self.types.named.insert(name.name(), Some((ty.clone(), depth)));
                (ty, depth)
            }
        };
        if self.types.mode == Mode::Definition {
            self.deepen(depth, name.span)?;
        }
        Ok(ty)
    }

    /// Notes that the type being defined goes `levels` deeper here.
    fn deepen(&mut self, levels: u32, span: Span) -> Res<()> {
        self.types.deepest = self.types.deepest.max(self.depth + levels);
        if self.types.deepest > limits::NESTING { Err(too_deep(span)) } else { Ok(()) }
    }

    fn type_body(&mut self, name: Token<'a>) -> Res<Type> {
        let structure = if self.eat_word("opaque") {
            StructType { name: None, fields: Vec::new(), packed: false, opaque: true }
        } else if self.at_struct() {
            self.struct_type()?
        } else {
            return self.ty();
        };
        Ok(Type::Struct(Arc::new(StructType { name: Some(name.name().into()), ..structure })))
    }
}
