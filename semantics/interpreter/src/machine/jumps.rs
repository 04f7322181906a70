//! `setjmp` and `longjmp`.
//!
//! A local that the optimiser would keep in a register is poison after the jump if it has changed since the `setjmp`,
//! as it is indeterminate in C.

use tv_parser::ir::Type;

use super::Machine;
use crate::memory::TypeTagId;
use crate::outcome::{Cause, Step, Stop, defined};
use crate::shape::Byte;
use crate::value::Value;

/// A `setjmp` that a frame has made.
pub(super) struct Mark {
    at: usize,
    stack_height: usize,
    /// By their registers, with what they held.
    locals: Vec<(usize, Vec<Byte>)>,
}

impl Machine<'_> {
    /// The buffer gets the frame's time and the index of the call.
    pub(crate) fn set_jump(&mut self, buffer: &Value) -> Step<()> {
        let frame = self.frames.last_mut().ok_or_else(|| Stop::unsupported("`setjmp` without a caller"))?;
        let (began, at, mut locals) = (frame.began, frame.at, Vec::new());
        for &register in &frame.code.promotable {
            let register = frame.base + register as usize;
            let local = self.registers[register].scalar();
            let size = self.memory.allocation(local).map_or(0, |local| local.size);
            locals.extend(self.memory.raw(local, size)?.map(|bytes| (register, bytes.to_vec())));
        }
        let marks = &mut frame.notes.get_or_insert_default().marks;
        marks.retain(|mark| mark.at != at);
        marks.push(Mark { at, stack_height: self.memory.stack_height(), locals });
        self.store(buffer, &Type::Int(64), &Value::int(began), TypeTagId::NONE)?;
        self.store(&buffer.offset(8), &Type::Int(64), &Value::int(at as u64), TypeTagId::NONE)
    }

    pub(crate) fn long_jump(&mut self, buffer: &Value, value: u64) -> Step<Value> {
        let mut word = |offset| {
            defined(&self.load(&buffer.offset(offset), &Type::Int(64), TypeTagId::NONE)?, "jumps to a place that is")
        };
        let (frame, at) = (word(0)?.bits, word(8)?.bits as usize);
        let notes = self.frames.iter().find(|one| one.began == frame).and_then(|frame| frame.notes.as_ref());
        let mark = notes.and_then(|notes| notes.marks.iter().find(|mark| mark.at == at));
        let mark = mark.ok_or_else(|| Stop::undefined("jumps to no `setjmp` of a function that is still running"))?;
        for (register, before) in &mark.locals {
            let local = self.registers[*register].scalar();
            if let Some(bytes) = self.memory.raw(local, before.len() as u64)?.filter(|bytes| *bytes != &before[..]) {
                bytes.fill(Byte::POISON.arising_at(self.site));
            }
        }
        self.memory.poison_causes.insert(self.site, "a local that is not `volatile` has changed since the `setjmp`");
        // Which locals become registers is for the optimiser to say.
        self.memory.doubts.lenient = true;
        self.cycle.forget();
        Err(Cause::Jump { frame, at, value }.into())
    }

    /// Drops what the innermost frame has put on the stack since its `setjmp` at this index.
    pub(super) fn arrive(&mut self, at: usize) {
        let notes = self.frames.last().and_then(|frame| frame.notes.as_ref());
        if let Some(mark) = notes.and_then(|notes| notes.marks.iter().find(|mark| mark.at == at)) {
            self.memory.cut_stack(mark.stack_height, self.site);
        }
    }
}
