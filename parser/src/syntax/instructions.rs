//! Instructions, apart from calls.

use std::sync::Arc;

use super::Parser;
use super::token::{Kind, trivia};
use crate::error::{Fault, Res};
use crate::ir::{
    Access, Atomic, BinaryOp, BlockId, CastOp, Clause, Flags, FloatPredicate, IntPredicate, Name, Op, Operand,
    Ordering, OtherOp, Piece, Release, Tail, Type,
};

impl Parser<'_> {
    /// An operation, and the type of its result.
    pub(super) fn instruction(&mut self) -> Res<(Op, Type)> {
        let start = self.token;
        if start.kind != Kind::Word {
            return Err(self.expected("an instruction"));
        }
        self.advance();
        let op = match start.text {
            "load" => return self.load(),
            "alloca" => return self.alloca(),
            "phi" => return self.phi(),
            "landingpad" => return self.landing_pad(),
            "va_arg" => {
                let list = self.typed_operand()?;
                self.expect(',')?;
                return Ok((Op::VaArg { list }, self.value_type()?));
            }
            "indirectbr" | "catchswitch" | "catchret" | "cleanupret" | "catchpad" | "cleanuppad" => {
                return self.other_instruction(start.text);
            }
            "bitextract" | "bitinsert" => {
                self.saw_newer_syntax();
                return self.other_instruction(start.text);
            }
            "store" => self.store()?,
            "getelementptr" => self.address()?,
            "br" => self.branch()?,
            "call" => Op::Call(self.call(None)?),
            "tail" | "musttail" | "notail" => {
                self.expect_word("call")?;
                Op::Call(self.call(Tail::from_keyword(start.text))?)
            }
            "ret" if self.word() == "void" && self.peek().kind != Kind::Punctuation(b'(') => {
                self.advance();
                Op::Ret(None)
            }
            "ret" => Op::Ret(Some(self.typed_operand()?)),
            "icmp" => {
                let flags = self.flags(Flags::SAMESIGN);
                let predicate = self.keyword(IntPredicate::from_keyword, "a predicate such as `eq` or `ult`")?;
                self.operand_pair().map(|(lhs, rhs)| Op::ICmp { predicate, flags, lhs, rhs })?
            }
            "fcmp" => {
                let flags = self.flags(Flags::FAST);
                let predicate = self.keyword(FloatPredicate::from_keyword, "a predicate such as `oeq` or `ult`")?;
                self.operand_pair().map(|(lhs, rhs)| Op::FCmp { predicate, flags, lhs, rhs })?
            }
            "select" => {
                let flags = self.flags(Flags::FAST);
                let [condition, then, otherwise] = self.operands()?;
                Op::Select { flags, condition, then, otherwise }
            }
            "fneg" => Op::FNeg { flags: self.flags(Flags::FAST), value: self.typed_operand()? },
            "freeze" => Op::Freeze(self.typed_operand()?),
            "extractelement" => self.operands().map(|[vector, index]| Op::ExtractElement { vector, index })?,
            "insertelement" => {
                self.operands().map(|[vector, element, index]| Op::InsertElement { vector, element, index })?
            }
            "shufflevector" => self.operands().map(|[lhs, rhs, mask]| Op::ShuffleVector { lhs, rhs, mask })?,
            "extractvalue" => Op::ExtractValue { aggregate: self.typed_operand()?, indices: self.member_indices()? },
            "insertvalue" => {
                let [aggregate, element] = self.operands()?;
                Op::InsertValue { aggregate, element, indices: self.member_indices()? }
            }
            "atomicrmw" => self.read_modify_write()?,
            "cmpxchg" => self.compare_exchange()?,
            "fence" => Op::Fence(self.atomic()?),
            "switch" => self.switch()?,
            "invoke" => {
                let call = self.call(None)?;
                self.expect_word("to")?;
                let normal = self.label()?;
                self.expect_word("unwind")?;
                Op::Invoke { call, normal, unwind: self.label()? }
            }
            "callbr" => {
                let call = self.call(None)?;
                self.expect_word("to")?;
                Op::CallBr { call, fallthrough: self.label()?, indirect: self.list('[', ']', Self::label)? }
            }
            "resume" => Op::Resume(self.typed_operand()?),
            "unreachable" => Op::Unreachable,
            "detach" => {
                let (region, child) = self.region_and_label()?;
                self.expect(',')?;
                let continuation = self.label()?;
                let unwind = if self.eat_word("unwind") { Some(self.label()?) } else { None };
                Op::Detach { region, child, continuation, unwind }
            }
            "reattach" => {
                self.region_and_label().map(|(region, continuation)| Op::Reattach { region, continuation })?
            }
            "sync" => self.region_and_label().map(|(region, continuation)| Op::Sync { region, continuation })?,
            opcode => {
                if let Some(op) = BinaryOp::from_keyword(opcode) {
                    let flags = self.flags(op.allowed_flags());
                    self.reject_flag(opcode)?;
                    self.operand_pair().map(|(lhs, rhs)| Op::Binary { op, flags, lhs, rhs })?
                } else if let Some(op) = CastOp::from_keyword(opcode) {
                    let flags = self.cast_flags(op);
                    self.reject_flag(opcode)?;
                    let value = self.typed_operand()?;
                    self.expect_word("to")?;
                    Op::Cast { op, flags, value, to: self.value_type()? }
                } else {
                    self.token = start;
                    return Err(self.expected("an instruction"));
                }
            }
        };
        let ty = op.result_type().ok_or_else(|| Fault::at(self.since(start.span), "these indices name no member"))?;
        Ok((op, ty))
    }

    fn flag(&self) -> Option<Flags> {
        let word = self.word();
        Flags::KEYWORDS.iter().find(|(keyword, _)| *keyword == word).map(|(_, flag)| *flag)
    }

    /// As many of the `allowed` flags as stand here.
    pub(super) fn flags(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::NONE;
        while let Some(flag) = self.flag().filter(|&flag| allowed.has(flag)) {
            flags = flags | flag;
            self.advance();
        }
        flags
    }

    pub(super) fn cast_flags(&mut self, op: CastOp) -> Flags {
        let flags = self.flags(op.flags_in(Release::LLVM_23));
        if op.allowed_flags().has(flags) { flags } else { self.newer(flags) }
    }

    fn reject_flag(&self, opcode: &str) -> Res<()> {
        match self.flag() {
            Some(_) => Err(Fault::at(self.token.span, format!("`{opcode}` cannot be `{}`", self.token.text))),
            None => Ok(()),
        }
    }

    fn operands<const N: usize>(&mut self) -> Res<[Operand; N]> {
        self.several(Self::typed_operand)
    }

    /// `T a, b`.
    fn operand_pair(&mut self) -> Res<(Operand, Operand)> {
        let lhs = self.typed_operand()?;
        self.expect(',')?;
        let rhs = self.operand(lhs.ty.clone())?;
        Ok((lhs, rhs))
    }

    /// Reads a comma, unless it begins the instruction's metadata.
    fn more(&mut self) -> bool {
        self.at(',')
            && !trivia(&self.text.as_bytes()[self.token.span.end as usize..]).starts_with(b"!")
            && self.eat(',')
    }

    /// `, 0, 1`.
    pub(super) fn member_indices(&mut self) -> Res<Vec<u32>> {
        self.expect(',')?;
        let mut indices = vec![self.number()?];
        while self.more() {
            indices.push(self.number()?);
        }
        Ok(indices)
    }

    fn phi(&mut self) -> Res<(Op, Type)> {
        let flags = self.flags(Flags::FAST);
        let ty = self.value_type()?;
        let mut incoming = Vec::new();
        while if incoming.is_empty() { self.at('[') } else { self.more() } {
            self.expect('[')?;
            let value = self.operand(ty.clone())?;
            self.expect(',')?;
            incoming.push((value, self.block_name()?));
            self.expect(']')?;
        }
        Ok((Op::Phi { flags, incoming }, ty))
    }

    fn alloca(&mut self) -> Res<(Op, Type)> {
        let keywords =
            ["inalloca", "swifterror"].into_iter().filter(|word| self.eat_word(word)).map(Into::into).collect();
        let ty = self.ty()?;
        let (mut count, mut align, mut space) = (None, None, None);
        while self.more() {
            match self.word() {
                "addrspace" => space = self.address_space()?,
                _ if self.eat_word("align") => align = Some(self.alignment()?),
                _ if count.is_none() => count = Some(self.typed_operand()?),
                _ => return Err(self.expected("`align` or `addrspace`")),
            }
        }
        Ok((Op::Alloca { ty, count, align, keywords }, Type::Ptr(space.unwrap_or(0))))
    }

    fn address(&mut self) -> Res<Op> {
        let flags = self.flags(Flags::INBOUNDS | Flags::NUSW | Flags::NUW);
        let source = self.ty()?;
        self.expect(',')?;
        let base = self.typed_operand()?;
        let mut indices = Vec::new();
        while self.more() {
            indices.push(self.typed_operand()?);
        }
        Ok(Op::GetElementPtr { flags, source, base, indices, inrange: None })
    }

    fn load(&mut self) -> Res<(Op, Type)> {
        let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let elementwise = atomic && self.elementwise();
        let ty = self.value_type()?;
        self.expect(',')?;
        let pointer = self.typed_operand()?;
        let atomic = if atomic { Some(self.atomic()?) } else { None };
        Ok((
            Op::Load { pointer, access: Access { align: self.access_alignment()?, volatile, atomic, elementwise } },
            ty,
        ))
    }

    fn store(&mut self) -> Res<Op> {
        let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let elementwise = atomic && self.elementwise();
        let [value, pointer] = self.operands()?;
        let atomic = if atomic { Some(self.atomic()?) } else { None };
        Ok(Op::Store {
            value,
            pointer,
            access: Access { align: self.access_alignment()?, volatile, atomic, elementwise },
        })
    }

    fn read_modify_write(&mut self) -> Res<Op> {
        let (volatile, elementwise) = (self.eat_word("volatile"), self.elementwise());
        let op: Name = self.take(Kind::Word, "an operation such as `add` or `xchg`")?.text.into();
        let [pointer, value] = self.operands()?;
        if op.ends_with("mumnum") || matches!(value.ty, Type::Vector(_)) && !op.starts_with('f') {
            self.saw_newer_syntax();
        }
        let atomic = Some(self.atomic()?);
        Ok(Op::AtomicRmw {
            op,
            pointer,
            value,
            access: Access { align: self.access_alignment()?, volatile, atomic, elementwise },
        })
    }

    fn compare_exchange(&mut self) -> Res<Op> {
        let (weak, volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        let [pointer, expected, new] = self.operands()?;
        let (atomic, failure) = (Some(self.atomic()?), self.ordering()?);
        let access = Access { align: self.access_alignment()?, volatile, atomic, elementwise: false };
        Ok(Op::CmpXchg { pointer, expected, new, weak, access, failure })
    }

    fn elementwise(&mut self) -> bool {
        self.eat_word("elementwise") && self.newer(true)
    }

    fn atomic(&mut self) -> Res<Atomic> {
        let scope = if self.eat_word("syncscope") { Some(self.parenthesised(Self::string)?) } else { None };
        Ok(Atomic { scope: scope.filter(|scope| !scope.is_empty()), ordering: self.ordering()? })
    }

    fn ordering(&mut self) -> Res<Ordering> {
        self.keyword(Ordering::from_keyword, "an ordering such as `monotonic` or `seq_cst`")
    }

    fn access_alignment(&mut self) -> Res<Option<u64>> {
        if !self.more() {
            return Ok(None);
        }
        self.expect_word("align")?;
        self.alignment().map(Some)
    }

    fn branch(&mut self) -> Res<Op> {
        if self.word() == "label" {
            return Ok(Op::Br(self.label()?));
        }
        let condition = self.typed_operand()?;
        self.expect(',')?;
        let then = self.label()?;
        self.expect(',')?;
        Ok(Op::CondBr { condition, then, otherwise: self.label()? })
    }

    fn switch(&mut self) -> Res<Op> {
        let value = self.typed_operand()?;
        self.expect(',')?;
        let default = self.label()?;
        self.expect('[')?;
        let mut cases = Vec::new();
        while !self.eat(']') {
            let case = self.typed_constant()?;
            self.expect(',')?;
            cases.push((case, self.label()?));
        }
        Ok(Op::Switch { value, default, cases })
    }

    fn landing_pad(&mut self) -> Res<(Op, Type)> {
        let ty = self.value_type()?;
        let cleanup = self.eat_word("cleanup");
        let mut clauses = Vec::new();
        loop {
            if self.eat_word("catch") {
                clauses.push(Clause::Catch(self.typed_constant()?));
            } else if self.eat_word("filter") {
                clauses.push(Clause::Filter(self.typed_constant()?));
            } else {
                return Ok((Op::LandingPad { cleanup, clauses }, ty));
            }
        }
    }

    /// `within %region, label %block`.
    fn region_and_label(&mut self) -> Res<(Operand, BlockId)> {
        let region = self.token_after("within")?;
        self.expect(',')?;
        Ok((region, self.label()?))
    }

    fn token_after(&mut self, keyword: &str) -> Res<Operand> {
        self.expect_word(keyword)?;
        self.operand(Type::Token)
    }

    /// An instruction that is kept as its text, with the types, operands and blocks picked out.
    fn other_instruction(&mut self, opcode: &str) -> Res<(Op, Type)> {
        let mut offset = self.token.span.start as usize;
        self.pieces = Some(Vec::new());
        let ty = self.other_syntax(opcode)?;
        let mut pieces = Vec::new();
        for (span, piece) in self.pieces.take().unwrap_or_default() {
            let before = &self.text[offset..span.start as usize];
            offset = span.end as usize;
            match piece {
                Piece::Text(text) => push_text(&mut pieces, &format!("{before}{text}")),
                piece => {
                    push_text(&mut pieces, before);
                    pieces.push(piece);
                }
            }
        }
        push_text(&mut pieces, &self.text[offset..self.previous_end as usize]);
        let terminator = !matches!(opcode, "catchpad" | "cleanuppad" | "bitextract" | "bitinsert");
        Ok((Op::Other(Arc::new(OtherOp { opcode: opcode.into(), terminator, pieces })), ty))
    }

    fn other_syntax(&mut self, opcode: &str) -> Res<Type> {
        match opcode {
            "bitextract" => {
                let ty = self.value_type()?;
                self.expect(',')?;
                return self.operands::<2>().map(|_| ty);
            }
            "bitinsert" => return self.operands().map(|[whole, _, _]| whole.ty),
            "indirectbr" => {
                self.typed_operand()?;
                self.expect(',')?;
                self.list('[', ']', Self::label)?;
            }

            "catchswitch" => {
                self.token_after("within")?;
                self.list('[', ']', Self::label)?;
                self.unwind_destination()?;
                return Ok(Type::Token);
            }
            "catchret" => {
                self.token_after("from")?;
                self.expect_word("to")?;
                self.label()?;
            }
            "cleanupret" => {
                self.token_after("from")?;
                self.unwind_destination()?;
            }
            _ => {
                self.token_after("within")?;
                self.list('[', ']', Self::typed_operand)?;
                return Ok(Type::Token);
            }
        }
        Ok(Type::Void)
    }

    fn unwind_destination(&mut self) -> Res<()> {
        self.expect_word("unwind")?;
        if self.eat_word("to") { self.expect_word("caller") } else { self.label().map(drop) }
    }
}

/// Adds `text`, joined to any text before it.
fn push_text(pieces: &mut Vec<Piece>, text: &str) {
    match pieces.last_mut() {
        _ if text.is_empty() => {}
        Some(Piece::Text(last)) => *last = format!("{last}{text}").into(),
        _ => pieces.push(Piece::Text(text.into())),
    }
}
