//! <https://llvm.org/docs/LangRef.html#variable-argument-handling-intrinsics>
//!
//! A `va_list` is bytes in memory, which front ends read and pass on. `va_start` fills it with bytes of the
//! environment's. What `va_arg` gives, the bytes that it leaves, and whether an argument was left at all are functions of
//! the bytes that it finds.

use tv_parser::ir::{Call, Inst, Operand, Type};
use tv_term::{Bias, Term};

use super::intrinsics::is;
use crate::exec::{CLOCK_BITS, Executor};
use crate::memory::{Change, Content, Given, Location, Node, Pointer, Use, provenance};
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};

/// The largest `va_list` of any target, in bytes.
const LARGEST: u64 = 32;

impl Executor<'_, '_> {
    /// `llvm.va_start`, `llvm.va_copy` or `llvm.va_end`.
    pub(super) fn manage_va_list(&mut self, inst: &Inst, call: &Call, name: &str, args: &[Value]) -> Result<()> {
        let t = self.t;
        if args.len() != 1 + usize::from(is(name, "va_copy")) {
            return Err(Unsupported(format!("`{name}` with these arguments")));
        }
        let list = self.pointer_argument(inst, call, args, 0)?;
        let size = t.int(self.pair.address_bits(), self.va_list_size(list)?);
        self.shows_varargs |= provenance::is_local(t, list.value.provenance) != Term::TRUE;
        if is(name, "va_copy") {
            let from = self.pointer_argument(inst, call, args, 1)?;
            return self.copy(list, from, size, true);
        }
        if is(name, "va_end") {
            return self.fill(list, Scalar::new(t.zero(8)).poison_if(t, Term::TRUE), size);
        }
        let list = self.access(list, size, Use::Write, Term::TRUE)?;
        // The key of an event that no run reaches.
        let given = Given { key: Some(t.signed(CLOCK_BITS, -3)), base: None, known: [].into() };
        let bytes = self.w.changed(Node::POISON, Term::TRUE, Change::Havoc { given, within: None, partly: false });
        let content = Content::Copy([(Term::TRUE, bytes, Location::at(t.zero(t.width(size)), 1))].into());
        self.write_bytes(list, size, &content, Term::TRUE)
    }

    /// <https://llvm.org/docs/LangRef.html#va-arg-instruction>
    pub(crate) fn next_argument(&mut self, inst: &Inst, list: &Operand) -> Result<Value> {
        let t = self.t;
        let Type::Ptr(space) = list.ty else { return Err(Unsupported("`va_arg` on what is not a pointer".into())) };
        let list = Pointer::new(self.operand(list)?[0], space);
        let width = 8 * self.va_list_size(list)? as u32;
        let size = self.size_term(&Type::Int(width));
        let list = self.access(list, size, Use::Read, Term::TRUE)?;
        let list = self.access(list, size, Use::Write, Term::TRUE)?;
        let holders = self.referents(list.value.provenance)?;
        if self.held.iter().any(|held| holders.iter().any(|holder| holder.1 == held.0)) {
            return Err(Unsupported("`va_arg` on a list that points at local memory".into()));
        }
        let state = self.read_value(list, &Type::Int(width))?[0];
        let state = self.defined(state, Term::TRUE, "reads a `va_list` that is").bits;
        let name = format!("va_arg.{width}.{}", inst.ty);
        self.undefined_if(self.w.flag(&format!("{name}.absent"), &[state]), "reads an argument that was not passed");
        let next =
            t.add(state, t.xor(self.w.input(&format!("{name}.step"), &[state], width, Bias::Zero), t.int(width, 8)));
        self.write_value(list, &Type::Int(width), &[Scalar::new(next)], Term::TRUE)?;
        self.answer(&name, state, &inst.ty, &[])
    }

    /// By the target's ABI. Without a triple, by the room that the list has been given.
    fn va_list_size(&mut self, list: Pointer) -> Result<u64> {
        let pointer = u64::from(self.pair.layout.pointer_bits(0)).div_ceil(8);
        let triple = self.module.triple.as_deref().unwrap_or("");
        let is_plain = ["windows", "mingw", "cygwin", "uefi"].iter().any(|system| triple.contains(system));
        let by_abi = match triple.split('-').next().unwrap_or("") {
            "x86_64" | "amd64" if !is_plain => 8 + 2 * pointer,
            "aarch64" | "aarch64_be" if !is_plain && !triple.contains("apple") => 8 + 3 * pointer,
            "s390x" => 32,
            "powerpc" if !triple.contains("aix") => 12,
            "" => 0,
            _ => pointer,
        };
        let room = match self.allocations(list.value.provenance)?[..] {
            [(_, allocation)] => self.allocation_size(allocation)?.and_then(|size| self.t.as_u64(size)),
            _ => None,
        };
        Ok(match room.filter(|room| (1..=LARGEST).contains(room)) {
            Some(room) if by_abi == 0 || room < by_abi => room,
            _ => by_abi.max(pointer),
        })
    }
}
