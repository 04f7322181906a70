//! Operands, constants and constant expressions.

use std::sync::Arc;

use super::token::Kind;
use super::{Parser, numbers};
use crate::error::{Fault, Res};
use crate::escape::unescape_bytes;
use crate::ir::{
    BinaryOp, CastOp, Flags, FloatPredicate, FloatType, InlineAsm, IntPredicate, Op, Operand, Piece, Type, Value,
};

impl Parser<'_> {
    pub(super) fn typed_operand(&mut self) -> Res<Operand> {
        let ty = self.value_type()?;
        self.operand(ty)
    }

    pub(super) fn operand(&mut self, ty: Type) -> Res<Operand> {
        let start = self.token.span;
        let operand = match (&ty, self.token.kind) {
            (Type::Metadata, _) => Operand { ty, value: Value::Metadata(Arc::new(self.metadata_operand()?)) },
            (_, Kind::Local) => Operand { value: Value::Local(self.use_value(&ty)?), ty },
            _ => self.constant(ty)?,
        };
        self.record(start, || Piece::Operand(operand.clone()));
        Ok(operand)
    }

    pub(super) fn typed_constant(&mut self) -> Res<Operand> {
        let ty = self.value_type()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Res<Operand> {
        let start = self.token.span;
        let value = match (self.token.kind, &ty) {
            (Kind::Integer, Type::Int(width) | Type::Byte(width)) => self.integer(*width)?,
            (Kind::Decimal | Kind::Hexadecimal | Kind::NonFinite, Type::Float(float)) => self.float(*float)?,
            (Kind::Global, Type::Ptr(_)) => {
                let name = self.advance();
                Value::Global(self.use_global(name))
            }
            (Kind::Word, _) => self.nested(|parser| parser.keyword_constant(&ty))?,
            (Kind::Punctuation(b'['), Type::Array(_)) => self.elements('[', ']')?,
            (Kind::Punctuation(b'<'), Type::Vector(_)) => self.elements('<', '>')?,
            (Kind::Punctuation(b'{'), Type::Struct(structure)) if !structure.packed => self.elements('{', '}')?,
            (Kind::Punctuation(b'<'), Type::Struct(structure)) if structure.packed => {
                self.advance();
                let fields = self.elements('{', '}')?;
                self.expect('>')?;
                fields
            }
            (Kind::Integer, Type::Float(_)) => {
                return Err(self.not_a_value(&ty).note("a floating-point constant needs a decimal point"));
            }
            (Kind::Local, _) => return Err(self.expected("a constant")),
            _ => return Err(self.not_a_value(&ty)),
        };
        let constant = Operand { ty, value };
        if !matches!(constant.value, Value::Bits(_) | Value::Global(_)) {
            crate::verify::constant_shape(&constant).map_err(|message| Fault::at(self.since(start), message))?;
        }
        // Casts between typed pointers have become casts of a type to itself.
        if let Value::Expr(op) = &constant.value
            && let Op::Cast { op: CastOp::BitCast, value, to, .. } = &**op
            && value.ty == *to
        {
            return Ok(value.clone());
        }
        Ok(constant)
    }

    fn not_a_value(&self, ty: &Type) -> Fault {
        self.expected(&format!("a value of type `{ty}`"))
    }

    fn integer(&mut self, width: u32) -> Res<Value> {
        let token = self.advance();
        numbers::integer(token.text, width).ok_or_else(|| Fault::at(token.span, "this number is malformed or too long"))
    }

    fn float(&mut self, ty: FloatType) -> Res<Value> {
        let token = self.advance();
        let value = match token.kind {
            Kind::Hexadecimal => numbers::hexadecimal(token.text, ty)
                .ok_or_else(|| format!("this constant is not exactly a `{}`", ty.keyword())),
            Kind::Decimal => match token.text.parse().ok().and_then(|x: f64| numbers::from_double(x.to_bits(), ty)) {
                Some(exact) => Ok(exact),
                None => self.newer(numbers::rounded(token.text, ty)),
            },
            Kind::NonFinite => self.newer(numbers::rounded(token.text, ty)),
            _ => self.newer(numbers::bit_pattern(&token.text["f0x".len()..], ty)),
        };
        value.map_err(|message| Fault::at(token.span, message))
    }

    fn elements(&mut self, open: char, close: char) -> Res<Value> {
        Ok(Value::Aggregate(self.nested(|parser| parser.list(open, close, Self::typed_constant))?.into()))
    }

    fn keyword_constant(&mut self, ty: &Type) -> Res<Value> {
        let token = self.token;
        let value = match (token.text, ty) {
            ("true", Type::Int(1)) => Value::Bits(1),
            ("false", Type::Int(1)) => Value::Bits(0),
            ("zeroinitializer", Type::Ptr(space)) if self.layout.null_is_all_ones(*space) => Value::Zero,
            ("null" | "zeroinitializer", Type::Ptr(_)) => Value::Null,
            ("undef", _) => Value::Undef,
            ("poison", _) => Value::Poison,
            ("none", Type::Token) => Value::None,
            ("zeroinitializer", Type::Int(width) | Type::Byte(width)) => Value::wrapped(*width, &0.into()),
            ("zeroinitializer", Type::Float(float)) => Value::wrapped(float.bits(), &0.into()),
            ("zeroinitializer", _) => Value::Zero,
            ("c", _) => {
                self.advance();
                return Ok(Value::Bytes(self.bytes()?.into()));
            }
            ("splat", _) => {
                self.advance();
                return Ok(Value::Splat(Arc::new(self.parenthesised(Self::typed_constant)?)));
            }
            ("asm", Type::Ptr(_)) => return self.inline_asm(),
            ("blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth", Type::Ptr(_)) => {
                return self.other_constant();
            }
            (text, Type::Float(float)) if text.starts_with("f0x") => return self.float(*float),
            (text, Type::Int(width) | Type::Byte(width)) if text.starts_with("u0x") || text.starts_with("s0x") => {
                return self.integer(*width);
            }
            _ => return Ok(Value::Expr(Arc::new(self.constant_expression(ty)?))),
        };
        self.advance();
        Ok(value)
    }

    fn bytes(&mut self) -> Res<Vec<u8>> {
        Ok(unescape_bytes(self.take(Kind::String, "a string")?.text))
    }

    fn inline_asm(&mut self) -> Res<Value> {
        self.advance();
        let mut keywords = Vec::new();
        while matches!(self.word(), "sideeffect" | "alignstack" | "inteldialect" | "unwind") {
            keywords.push(self.advance().text.into());
        }
        let text = self.bytes()?;
        self.expect(',')?;
        Ok(Value::Asm(Arc::new(InlineAsm { text, constraints: self.bytes()?, keywords })))
    }

    fn other_constant(&mut self) -> Res<Value> {
        let start = self.advance().span;
        if self.at('(') {
            self.skip_parenthesised(Self::note_use)?;
        } else {
            let name = self.take(Kind::Global, "the name of a function")?;
            self.use_global(name);
        }
        Ok(Value::Other(self.text_since(start)))
    }

    /// Every expression that some version of LLVM since 8 has had.
    pub(super) fn constant_expression(&mut self, ty: &Type) -> Res<Op> {
        let opcode = self.word();
        if let Some(op) = CastOp::from_keyword(opcode) {
            self.advance();
            let flags = self.cast_flags(op);
            return self.parenthesised(|parser| {
                let value = parser.typed_constant()?;
                parser.expect_word("to")?;
                Ok(Op::Cast { op, flags, value, to: parser.value_type()? })
            });
        }
        if let Some(op) = BinaryOp::from_keyword(opcode) {
            self.advance();
            let flags = self.flags(op.allowed_flags());
            let [lhs, rhs] = self.constant_arguments()?;
            return Ok(Op::Binary { op, flags, lhs, rhs });
        }
        let not_a_value = self.token;
        self.advance();
        let flags = Flags::NONE;
        Ok(match opcode {
            "getelementptr" => self.constant_address()?,
            "fneg" => self.constant_arguments().map(|[value]| Op::FNeg { flags, value })?,
            "icmp" => {
                let predicate = self.keyword(IntPredicate::from_keyword, "a predicate")?;
                self.constant_arguments().map(|[lhs, rhs]| Op::ICmp { predicate, flags, lhs, rhs })?
            }
            "fcmp" => {
                let predicate = self.keyword(FloatPredicate::from_keyword, "a predicate")?;
                self.constant_arguments().map(|[lhs, rhs]| Op::FCmp { predicate, flags, lhs, rhs })?
            }
            "select" => {
                let [condition, then, otherwise] = self.constant_arguments()?;
                Op::Select { flags, condition, then, otherwise }
            }
            "extractelement" => {
                self.constant_arguments().map(|[vector, index]| Op::ExtractElement { vector, index })?
            }
            "insertelement" => {
                let [vector, element, index] = self.constant_arguments()?;
                Op::InsertElement { vector, element, index }
            }
            "shufflevector" => {
                self.constant_arguments().map(|[lhs, rhs, mask]| Op::ShuffleVector { lhs, rhs, mask })?
            }
            "extractvalue" => self.parenthesised(|parser| {
                Ok(Op::ExtractValue { aggregate: parser.typed_constant()?, indices: parser.member_indices()? })
            })?,
            "insertvalue" => self.parenthesised(|parser| {
                let [aggregate, element] = parser.several(Self::typed_constant)?;
                Ok(Op::InsertValue { aggregate, element, indices: parser.member_indices()? })
            })?,
            _ => {
                self.token = not_a_value;
                return Err(self.not_a_value(ty));
            }
        })
    }

    fn constant_arguments<const N: usize>(&mut self) -> Res<[Operand; N]> {
        self.parenthesised(|parser| parser.several(Self::typed_constant))
    }

    /// `N` operands with commas between them.
    pub(super) fn several<const N: usize>(&mut self, item: impl Fn(&mut Self) -> Res<Operand>) -> Res<[Operand; N]> {
        let mut operands = [const { Operand { ty: Type::Void, value: Value::None } }; N];
        for (index, operand) in operands.iter_mut().enumerate() {
            if index > 0 {
                self.expect(',')?;
            }
            *operand = item(self)?;
        }
        Ok(operands)
    }

    fn constant_address(&mut self) -> Res<Op> {
        let flags = self.flags(Flags::INBOUNDS | Flags::NUSW | Flags::NUW);
        let inrange = if self.eat_word("inrange") { Some(self.interval()?) } else { None };
        self.parenthesised(|parser| {
            let source = parser.ty()?;
            parser.expect(',')?;
            let base = parser.typed_constant()?;
            let mut indices = Vec::new();
            while parser.eat(',') {
                // The old `inrange` on an index; LLVM drops it too.
                parser.eat_word("inrange");
                indices.push(parser.typed_constant()?);
            }
            Ok(Op::GetElementPtr { flags, source, base, indices, inrange })
        })
    }

    /// `(low, high)`.
    pub(super) fn interval(&mut self) -> Res<(i64, i64)> {
        self.parenthesised(|parser| {
            let low = parser.number()?;
            parser.expect(',')?;
            Ok((low, parser.number()?))
        })
    }
}
