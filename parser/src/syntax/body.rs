//! Function bodies: blocks, and the names of values and blocks.
//!
//! A value gets its id where it is first mentioned, a block where it is defined.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::token::{Kind, Token};
use super::{Parser, defined_twice};
use crate::error::{Fault, Res};
use crate::escape::{as_number, spelled};
use crate::ir::{Block, BlockId, Inst, Name, Piece, Span, Type, ValueId};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key<'a> {
    Number(u32),
    Name(Cow<'a, str>),
}

/// A value or a block, which has type `label`.
struct Local {
    name: Name,
    ty: Type,
    /// The definition, or else the first use.
    span: Span,
    defined: bool,
    /// A `ValueId`, or a `BlockId` once the block is defined.
    id: u32,
}

#[derive(Default)]
pub(super) struct Locals<'a> {
    by_name: FxHashMap<Key<'a>, u32>,
    all: Vec<Local>,
    values: u32,
    next_number: u32,
}

impl<'a> Key<'a> {
    fn of(token: Token<'a>) -> Key<'a> {
        match as_number(token.text) {
            Some(number) if !token.quoted => Key::Number(number),
            _ => Key::Name(token.name()),
        }
    }
}

impl<'a> Locals<'a> {
    /// The index of the local `key`, which is made if it is new.
    #[inline]
    fn mention(&mut self, key: Key<'a>, ty: &Type, span: Span) -> usize {
        let index = self.by_name.entry(key).or_insert_with_key(|key| {
            let name = match key {
                Key::Number(number) => itoa::Buffer::new().format(*number).into(),
                Key::Name(name) => Name::from(&**name),
            };
            self.all.push(Local { name, ty: ty.clone(), span, defined: false, id: self.values });
            self.values += u32::from(!matches!(ty, Type::Label));
            self.all.len() as u32 - 1
        });
        *index as usize
    }

    fn refer(&mut self, name: Token<'a>, ty: &Type) -> Res<usize> {
        let index = self.mention(Key::of(name), ty, name.span);
        let local = &self.all[index];
        if local.ty != *ty {
            let how = if local.defined { "defined" } else { "used" };
            let message = format!("`{}` has type `{}`, but is used as `{ty}`", spelled('%', &local.name), local.ty);
            return Err(Fault::at(name.span, message).label(local.span, format!("{how} here as `{}`", local.ty)));
        }
        Ok(index)
    }

    /// Defines `name`, or the next number if there is none.
    fn define(&mut self, name: Option<Token<'a>>, ty: &Type, span: Span) -> Res<&mut Local> {
        let key = name.filter(|name| !name.text.is_empty()).map_or(Key::Number(self.next_number), Key::of);
        if let Key::Number(number) = key {
            self.next_number = self.next_number.max(number.saturating_add(1));
        }
        let span = name.map_or(span, |name| name.span);
        let index = self.mention(key, ty, span);
        let local = &mut self.all[index];
        if local.defined {
            let fault = defined_twice(&spelled('%', &local.name), span, local.span);
            return Err(match as_number(&local.name) {
                Some(_) => fault.note("a parameter, block or result that has no name takes the next number"),
                None => fault,
            });
        }
        if local.ty != *ty {
            let message = format!("`{}` has type `{ty}`, but is used as `{}`", spelled('%', &local.name), local.ty);
            return Err(Fault::at(local.span, message).label(span, format!("defined here as `{ty}`")));
        }
        (local.defined, local.span) = (true, span);
        Ok(local)
    }

    pub fn define_value(&mut self, name: Option<Token<'a>>, ty: &Type, span: Span) -> Res<ValueId> {
        if matches!(ty, Type::Label) {
            return Err(Fault::at(span, "only a block has type `label`"));
        }
        Ok(ValueId(self.define(name, ty, span)?.id))
    }

    /// Ends the function, and gives the names of its values.
    pub fn finish(&mut self) -> im::Vector<Name> {
        self.by_name.clear();
        self.by_name.shrink_to(1024);
        (self.values, self.next_number) = (0, 0);
        self.all.drain(..).filter(|local| !matches!(local.ty, Type::Label)).map(|local| local.name).collect()
    }
}

impl<'a> Parser<'a> {
    pub(super) fn use_value(&mut self, ty: &Type) -> Res<ValueId> {
        let name = self.advance();
        if matches!(ty, Type::Label) {
            return Err(Fault::at(name.span, "a block cannot be used as a value"));
        }
        let index = self.locals.refer(name, ty)?;
        Ok(ValueId(self.locals.all[index].id))
    }

    /// `%name`, a block. The id is provisional until the body ends.
    pub(super) fn block_name(&mut self) -> Res<BlockId> {
        let name = self.take(Kind::Local, "the name of a block")?;
        let block = BlockId(self.locals.refer(name, &Type::Label)? as u32);
        self.record(name.span, || Piece::Block(block));
        Ok(block)
    }

    /// `label %name`.
    pub(super) fn label(&mut self) -> Res<BlockId> {
        self.expect_word("label")?;
        self.block_name()
    }

    pub(super) fn body(&mut self) -> Res<im::Vector<Block>> {
        self.expect('{')?;
        let mut blocks = Vec::new();
        while blocks.is_empty() || !self.eat('}') {
            if matches!(self.word(), "uselistorder") {
                self.use_list_order()?;
            } else {
                blocks.push(self.block(blocks.len() as u32)?);
            }
        }
        if let Some(local) = self.locals.all.iter().find(|local| !local.defined) {
            let what = if local.ty == Type::Label { "block" } else { "value" };
            let name = spelled('%', &local.name);
            return Err(Fault::at(local.span, format!("this function defines no {what} `{name}`")));
        }
        for (_, insts) in &mut blocks {
            for inst in insts.iter_mut().filter(|inst| inst.op.is_terminator() || inst.op.is_phi()) {
                Arc::make_mut(inst).op.map_blocks(|block| BlockId(self.locals.all[block.0 as usize].id));
            }
        }
        Ok(blocks.into_iter().map(|(block, insts)| Block { insts: insts.into(), ..block }).collect())
    }

    fn block(&mut self, id: u32) -> Res<(Block, Vec<Arc<Inst>>)> {
        let span = self.token.span;
        let label = (self.token.kind == Kind::Label).then(|| self.advance());
        let local = self.locals.define(label, &Type::Label, span)?;
        local.id = id;
        let block = Block { name: local.name.clone(), insts: im::Vector::new(), span };
        let mut insts = Vec::new();
        loop {
            if self.token.kind == Kind::Label || self.at('}') {
                let name = spelled('%', &block.name);
                return Err(Fault::at(self.token.span, format!("block `{name}` ends without a terminator"))
                    .note("a block ends with an instruction such as `br`, `ret` or `unreachable`"));
            }
            if self.skip_debug_record()? {
                continue;
            }
            let inst = self.statement()?;
            let last = inst.op.is_terminator();
            insts.push(Arc::new(inst));
            if last {
                return Ok((block, insts));
            }
        }
    }

    /// An instruction with its result and metadata.
    fn statement(&mut self) -> Res<Inst> {
        let start = self.token.span;
        let name = (self.token.kind == Kind::Local).then(|| self.advance());
        if name.is_some() {
            self.expect('=')?;
        }
        let (op, ty) = self.instruction()?;
        let mut metadata: Vec<crate::ir::Attachment> = Vec::new();
        while self.eat(',') {
            let attachment = self.attachment()?;
            metadata.retain(|earlier| earlier.kind != attachment.kind);
            metadata.push(attachment);
        }
        let span = self.since(start);
        let result = match (&ty, name) {
            (Type::Void, None) => None,
            (Type::Void, Some(name)) => return Err(Fault::at(name.span, "this instruction has no result to name")),
            _ => Some(self.locals.define_value(name, &ty, span)?),
        };
        Ok(Inst { result, ty, op, metadata, span })
    }

    /// Skips `#dbg_value(...)`, or a call of the intrinsic that it replaced.
    fn skip_debug_record(&mut self) -> Res<bool> {
        if self.token.kind == Kind::DebugRecord && self.token.text.starts_with("dbg_") {
            self.advance();
            self.skip_parenthesised(|_, _| Ok(()))?;
            return Ok(true);
        }
        if !matches!(self.word(), "call" | "tail") {
            return Ok(false);
        }
        let rest = &self.text[self.token.span.start as usize..];
        if !rest.strip_prefix("tail ").unwrap_or(rest).starts_with("call void @llvm.dbg.") {
            return Ok(false);
        }
        while self.advance().kind != Kind::Global {}
        self.skip_parenthesised(|_, _| Ok(()))?;
        self.function_attributes()?;
        while self.eat(',') {
            self.attachment()?;
        }
        Ok(true)
    }

    /// Skips `uselistorder ..., { 1, 0 }`.
    pub(super) fn use_list_order(&mut self) -> Res<()> {
        while !(self.at('{') && self.peek().kind == Kind::Integer) {
            if matches!(self.token.kind, Kind::End | Kind::Invalid) {
                return Err(self.expected("a list of indices"));
            }
            self.advance();
        }
        self.list('{', '}', Self::number::<u32>).map(drop)
    }
}
