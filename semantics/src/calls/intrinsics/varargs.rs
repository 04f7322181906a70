//! <https://llvm.org/docs/LangRef.html#variable-argument-handling-intrinsics>
//!
//! A `va_list` is bytes in memory, which front ends read and pass on. `va_start` fills it with bytes of the
//! environment's. What `va_arg` gives, the bytes that it leaves, and whether an argument was left at all are functions of
//! the bytes that it finds.

use tv_parser::ir::{Call, Inst, Operand, Type};
use tv_term::{Bias, Term};

use super::Intrinsics;
use crate::access::Accesses;
use crate::annotations::calls::is;
use crate::memory::access::{Pointer, Use};
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::nodes::{Change, Content, Given, Location, Node};
use crate::world::{CLOCK_BITS, provenance};

/// The largest `va_list` of any target, in bytes.
const LARGEST: u64 = 32;

impl Intrinsics<'_, '_, '_> {
    /// `llvm.va_start`, `llvm.va_copy` or `llvm.va_end`.
    pub(super) fn manage_va_list(&mut self, inst: &Inst, call: &Call, name: &str, args: &[Value]) -> Result<()> {
        let t = self.run.t;
        if args.len() != 1 + usize::from(is(name, "va_copy")) {
            return Err(Unsupported(format!("`{name}` with these arguments")));
        }
        let list = self.pointer_argument(inst, call, args, 0)?;
        let size = t.int(self.run.env.address_bits(), self.va_list_size(list)?);
        self.memory.shows_varargs |= provenance::is_local(t, list.value.provenance) != Term::TRUE;
        if is(name, "va_copy") {
            let from = self.pointer_argument(inst, call, args, 1)?;
            return Accesses::new(self.run, self.memory).copy(list, from, size, true);
        }
        if is(name, "va_end") {
            return Accesses::new(self.run, self.memory).fill(
                list,
                Scalar::new(t.zero(8)).poison_if(t, Term::TRUE),
                size,
            );
        }
        let list = self.memory.access(self.run, list, size, Use::Write, Term::TRUE)?;
        // The key of an event that no run reaches.
        let given = Given { key: Some(t.signed(CLOCK_BITS, -3)), base: None, known: [].into() };
        let bytes = self.run.w.changed(Node::POISON, Term::TRUE, Change::Havoc { given, within: None, partly: false });
        let content = Content::Copy([(Term::TRUE, bytes, Location::at(t.zero(t.width(size)), 1))].into());
        self.memory.write_bytes(self.run, list, size, &content, Term::TRUE)
    }

    /// <https://llvm.org/docs/LangRef.html#va-arg-instruction>
    pub(crate) fn next_argument(&mut self, inst: &Inst, list: &Operand) -> Result<Value> {
        let t = self.run.t;
        let Type::Ptr(space) = list.ty else { return Err(Unsupported("`va_arg` on what is not a pointer".into())) };
        let list = Pointer::new(self.memory.operand(self.run, list)?[0], space);
        let width = 8 * self.va_list_size(list)? as u32;
        let size = self.run.size_term(&Type::Int(width));
        let list = self.memory.access(self.run, list, size, Use::Read, Term::TRUE)?;
        let list = self.memory.access(self.run, list, size, Use::Write, Term::TRUE)?;
        let holders = self.memory.referents(self.run, list.value.provenance)?;
        if self.memory.held.iter().any(|held| holders.iter().any(|holder| holder.1 == held.0)) {
            return Err(Unsupported("`va_arg` on a list that points at local memory".into()));
        }
        let state = self.memory.read_value(self.run, list, &Type::Int(width))?[0];
        let state = self.run.defined(state, Term::TRUE, "reads a `va_list` that is").bits;
        let name = format!("va_arg.{width}.{}", inst.ty);
        self.run.undefined_if(
            self.run.w.flag(&format!("{name}.absent"), &[state]),
            "reads an argument that was not passed",
        );
        let next = t
            .add(state, t.xor(self.run.w.input(&format!("{name}.step"), &[state], width, Bias::Zero), t.int(width, 8)));
        self.memory.write_value(self.run, list, &Type::Int(width), &[Scalar::new(next)], Term::TRUE)?;
        self.run.answer(&name, state, &inst.ty, &[])
    }

    /// By the target's ABI. Without a triple, by the room that the list has been given.
    fn va_list_size(&mut self, list: Pointer) -> Result<u64> {
        let pointer = u64::from(self.run.env.layout.pointer_bits(0)).div_ceil(8);
        let triple = self.run.module.triple.as_deref().unwrap_or("");
        let is_plain = ["windows", "mingw", "cygwin", "uefi"].iter().any(|system| triple.contains(system));
        let by_abi = match triple.split('-').next().unwrap_or("") {
            "x86_64" | "amd64" if !is_plain => 8 + 2 * pointer,
            "aarch64" | "aarch64_be" if !is_plain && !triple.contains("apple") => 8 + 3 * pointer,
            "s390x" => 32,
            "powerpc" if !triple.contains("aix") => 12,
            "" => 0,
            _ => pointer,
        };
        let room = match self.memory.allocations(self.run, list.value.provenance)?[..] {
            [(_, allocation)] => {
                self.memory.allocation_size(self.run, allocation)?.and_then(|size| self.run.t.as_u64(size))
            }
            _ => None,
        };
        Ok(match room.filter(|room| (1..=LARGEST).contains(room)) {
            Some(room) if by_abi == 0 || room < by_abi => room,
            _ => by_abi.max(pointer),
        })
    }
}
