//! Addresses, the stack frame, loads, stores and atomics.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Generic, Held, Lowered, Lowering, Results, Role, Target, malformed};
use crate::Position;
use crate::ir::{
    Access, Atomic, Attachment, AttributeArg, Call, CastOp, Flags, Global, GlobalKind, Metadata, Module, Op, Operand,
    Ordering, Type, Value,
};
use crate::mir::{MachineInst, MachineOperand, MemoryOperand};

#[derive(Default)]
pub(super) struct Frame {
    objects: BTreeMap<u32, Operand>,
    /// Where the arguments lie that no register holds.
    incoming: Option<Operand>,
    /// Where arguments go that no register holds.
    pub outgoing: Option<Operand>,
    /// The call that is being prepared has such arguments.
    pub passes_on_stack: bool,
    /// The constants that are used.
    pub pool: BTreeMap<u32, Arc<Global>>,
}

impl Lowering<'_> {
    pub(super) fn allocate_frame(&mut self) {
        let function = self.subject.function;
        for (id, object) in &function.stack {
            self.b.span = object.span;
            let name = format!("stack.{id}.{}", object.name);
            let pointer = self.allocate(name.trim_end_matches('.'), object.size, object.align);
            self.frame.objects.insert(*id, pointer);
        }
        if !function.fixed_stack.is_empty() {
            self.b.span = function.span;
            let stack = self.b.function.param(self.b.function.params.len() - 1);
            self.frame.incoming = Some(self.b.cast(CastOp::IntToPtr, stack, Type::Ptr(self.layout.alloca_space())));
        }
        let adjustments = function.insts().filter(|inst| inst.opcode.starts_with("ADJCALLSTACKDOWN"));
        if let Some(size @ 1..) = adjustments.filter_map(|inst| inst.immediate(0)).max() {
            self.b.span = function.span;
            self.frame.outgoing = Some(self.allocate("stack", size as u64, 16));
        }
    }

    fn allocate(&mut self, name: &str, size: u64, align: u64) -> Operand {
        let op =
            Op::Alloca { ty: Type::array(Type::Int(8), size), count: None, align: Some(align), keywords: Vec::new() };
        self.b.named(name).typed(op, Type::Ptr(self.layout.alloca_space()))
    }

    pub(super) fn lifetime(&mut self, inst: &MachineInst) -> Lowered<()> {
        let [object @ MachineOperand::Stack(_)] = &inst.operands[..] else { return malformed(inst) };
        let args = vec![self.address(inst, object, &Type::Void)?];
        self.intrinsic(&inst.opcode.to_lowercase().replace('_', "."), &Type::Void, args);
        Ok(())
    }

    pub(super) fn memory(&mut self, step: Generic) -> Results {
        let inst = step.inst;
        Ok(Some(match (step.opcode, step.types, step.args, &inst.memory[..]) {
            ("FRAME_INDEX" | "GLOBAL_VALUE" | "CONSTANT_POOL", [ty], [], _) if inst.operands.len() == 1 => {
                vec![self.address(inst, &inst.operands[0], ty)?]
            }
            ("ADD_LOW", [ty], ..) => vec![self.page_and_offset(inst, ty)?],
            ("PTR_ADD", [_], [base, offset], _) => {
                let flags = step.flags_among(Flags::INBOUNDS | Flags::NUSW | Flags::NUW);
                let flags = if flags.has(Flags::INBOUNDS) { flags | Flags::NUSW } else { flags };
                vec![self.b.getelementptr(flags, Type::Int(8), base.clone(), vec![offset.clone()])]
            }
            ("PTRMASK", [ty], [_, _], _) => vec![self.intrinsic("ptrmask", ty, step.args.to_vec())],
            ("LOAD" | "ZEXTLOAD" | "SEXTLOAD", [ty], [pointer], [memory]) => {
                vec![self.load(step.opcode, ty, pointer, memory)?]
            }
            ("STORE", [], [value, pointer], [memory]) => self.store(value, pointer, memory).map(|()| Vec::new())?,
            ("INDEXED_LOAD" | "INDEXED_ZEXTLOAD" | "INDEXED_SEXTLOAD", [ty, _], [base, offset], [memory]) => {
                let (accessed, moved) = self.indexed(step, base, offset)?;
                vec![self.load(&step.opcode["INDEXED_".len()..], ty, &accessed, memory)?, moved]
            }
            ("INDEXED_STORE", [_], [value, base, offset], [memory]) => {
                let (accessed, moved) = self.indexed(step, base, offset)?;
                self.store(value, &accessed, memory).map(|()| vec![moved])?
            }
            ("FENCE", [], [], _) => {
                let Some(atomic) = self.subject.machine.scopes.fence(inst) else { return malformed(inst) };
                self.b.push(Op::Fence(atomic));
                Vec::new()
            }
            (
                "ATOMIC_CMPXCHG" | "ATOMIC_CMPXCHG_WITH_SUCCESS",
                [ty, success @ ..],
                [pointer, expected, new],
                [memory],
            ) => {
                let (stored, access) = self.access(memory)?;
                let [expected, new] = [expected, new].map(|value| self.narrowed(value, &stored));
                let failure = memory.failure.unwrap_or(Ordering::Monotonic);
                let pair =
                    self.b.push(Op::CmpXchg { pointer: pointer.clone(), expected, new, weak: false, access, failure });
                let (old, swapped) = (self.member(&pair, 0), self.member(&pair, 1));
                let success = success.first().map(|ty| self.boolean(swapped, ty));
                [self.extended("LOAD", old, ty)?].into_iter().chain(success).collect()
            }
            (opcode, [ty], [pointer, value], [memory]) if opcode.starts_with("ATOMICRMW_") => {
                let (op, (stored, access)) = (opcode["ATOMICRMW_".len()..].to_lowercase(), self.access(memory)?);
                let value = if op.starts_with('f') { self.floats(value)? } else { self.narrowed(value, &stored) };
                let old = self.b.push(Op::AtomicRmw { op: op.into(), pointer: pointer.clone(), value, access });
                let old = self.flatten(&old);
                vec![self.extended("LOAD", old, ty)?]
            }
            ("MEMCPY" | "MEMCPY_INLINE" | "MEMMOVE" | "MEMSET" | "BZERO", [], args, memory) => {
                if memory.iter().any(|memory| memory.volatile) {
                    return Err(format!("a volatile `{}`, whose accesses are unspecified,", inst.opcode));
                }
                let aligns: Vec<u64> = memory.iter().map(|memory| memory.align.unwrap_or(1)).collect();
                self.block_operation(&step.opcode.to_lowercase().replace("_inline", ""), args, &aligns)?;
                Vec::new()
            }
            ("TRAP" | "DEBUGTRAP", [], [], _) => {
                self.intrinsic(&step.opcode.to_lowercase(), &Type::Void, Vec::new());
                Vec::new()
            }
            _ => return Ok(None),
        }))
    }

    /// The address of a symbol or stack object, as a `ty`.
    fn address(&mut self, inst: &MachineInst, place: &MachineOperand, ty: &Type) -> Lowered<Operand> {
        let function = self.subject.function;
        let global = |name| Operand { ty: ty.clone(), value: Value::Global(name) };
        let (base, offset) = match place {
            MachineOperand::Stack(id) => (self.frame.objects[id].clone(), 0),
            MachineOperand::FixedStack(id) => {
                let Some(incoming) = self.frame.incoming.clone() else { return malformed(inst) };
                (incoming, function.fixed_stack[id].offset)
            }
            MachineOperand::Global(name, offset) => match absolute_address(&self.subject.machine.ir, name) {
                Some(address) => (self.reinterpret(Operand::int(self.integer_type(ty), address as i64), ty)?, *offset),
                None => (global(name.clone()), *offset),
            },
            MachineOperand::Pool(id) => {
                let (Some((constant, align)), Type::Ptr(space)) = (function.constants.get(id), ty) else {
                    return malformed(inst);
                };
                let entry = Global {
                    attrs: Default::default(),
                    name: format!("{}.const.{id}", function.name).into(),
                    kind: GlobalKind::Constant,
                    keywords: vec!["private".into(), "unnamed_addr".into()],
                    address_space: *space,
                    ty: constant.ty.clone(),
                    init: Some(constant.clone()),
                    align: Some(*align),
                    properties: Vec::new(),
                    metadata: Vec::new(),
                    span: inst.span,
                };
                (global(self.frame.pool.entry(*id).or_insert(Arc::new(entry)).name.clone()), 0)
            }
            _ => return malformed(inst),
        };
        if offset == 0 {
            return Ok(base);
        }
        Ok(self.b.getelementptr(Flags::NONE, Type::Int(8), base, vec![Operand::int(Type::Int(64), offset)]))
    }

    /// AArch64's `G_ADD_LOW`, which completes the address whose page an `ADRP` gave.
    fn page_and_offset(&mut self, inst: &MachineInst, ty: &Type) -> Lowered<Operand> {
        let [MachineOperand::Register(page), low] = &inst.operands[..] else { return malformed(inst) };
        match (self.virtuals.get(&*page.name), low) {
            (Some(Held::Symbolic(MachineOperand::Global(a, x))), MachineOperand::Global(b, y)) if (a, x) == (b, y) => {}
            (Some(Held::Symbolic(MachineOperand::Pool(a))), MachineOperand::Pool(b)) if a == b => {}
            _ => return malformed(inst),
        }
        self.address(inst, low, ty)
    }

    /// The address that an indexed access uses, and the one that it yields.
    fn indexed(&mut self, step: Generic, base: &Operand, offset: &Operand) -> Lowered<(Operand, Operand)> {
        let moved = self.b.getelementptr(Flags::NONE, Type::Int(8), base.clone(), vec![offset.clone()]);
        let before = step.immediate(step.args.len(), 0..=1)? == 1;
        Ok((if before { moved.clone() } else { base.clone() }, moved))
    }

    /// The type in memory, and the manner of access. A volatile or atomic access has only a width.
    fn access(&self, memory: &MemoryOperand) -> Lowered<(Type, Access)> {
        let ty = memory.ty.as_ref().filter(|ty| (1..=crate::limits::INTEGER_BITS).contains(&self.size(ty)));
        let ty = ty
            .filter(|ty| !matches!(ty, Type::Vector(vector) if vector.scalable))
            .ok_or("an access of unknown size")?;
        let bytes = self.layout.store_size(ty);
        let in_lanes = matches!(ty, Type::Vector(_))
            && self.lane(ty).is_multiple_of(8)
            && !memory.volatile
            && memory.ordering.is_none();
        let stored = if in_lanes { self.integer_type(ty) } else { Type::Int(bytes as u32 * 8) };
        // The alignment is left out of the text when it equals the size.
        let align = Some(memory.align.unwrap_or(1 << bytes.trailing_zeros()));
        let atomic = memory.ordering.map(|ordering| Atomic { ordering, scope: memory.scope.clone() });
        Ok((stored, Access { align, volatile: memory.volatile, atomic, elementwise: false }))
    }

    fn load(&mut self, opcode: &str, ty: &Type, pointer: &Operand, memory: &MemoryOperand) -> Lowered<Operand> {
        let (stored, access) = self.access(memory)?;
        self.assume_padding(pointer, &stored, &access);
        let position = self.b.position;
        let mut value = self.b.load(stored, pointer.clone(), access);
        self.annotate(position, memory);
        let written = self.integer_type(memory.ty.as_ref().unwrap_or(ty));
        if self.size(&written) < self.size(&value.ty) {
            // What is not a whole number of bytes was stored with zeros above it.
            value = self.b.push(Op::Cast {
                op: CastOp::Trunc,
                flags: Flags::NUW,
                value,
                to: Type::Int(self.size(&written)),
            });
        }
        let value = self.reinterpret(value, &written)?;
        self.extended(opcode, value, ty)
    }

    /// AMDGPU's legalizer widens a load up to its alignment, which no page boundary can lie within. The source is
    /// taken to show that those bytes can be read.
    fn assume_padding(&mut self, pointer: &Operand, stored: &Type, access: &Access) {
        let (bytes, align) = (self.layout.store_size(stored), access.align.unwrap_or(1));
        let padded = bytes.next_power_of_two().max(4);
        let applies = self.subject.target == Target::AmdGpu && matches!(self.role, Role::Source) && !access.volatile;
        let has_objects = || !self.subject.function.stack.is_empty() || !self.subject.machine.ir.globals.is_empty();
        if applies && bytes < padded && padded <= align && !has_objects() {
            self.b.load(Type::Int(padded as u32 * 8), pointer.clone(), Access { atomic: None, ..access.clone() });
        }
    }

    /// What a load of kind `opcode` yields as `ty`, given what it read.
    fn extended(&mut self, opcode: &str, value: Operand, ty: &Type) -> Lowered<Operand> {
        if self.size(&value.ty) >= self.size(ty) {
            return self.reinterpret(value, ty);
        }
        let by_lane = value.ty.with_scalar(ty.scalar().clone()) == *ty;
        let (value, wide) =
            if by_lane { (value, self.integer_type(ty)) } else { (self.flatten(&value), Type::Int(self.size(ty))) };
        let value = match opcode {
            "ZEXTLOAD" => self.b.cast(CastOp::ZExt, value, wide),
            "SEXTLOAD" => self.b.cast(CastOp::SExt, value, wide),
            _ => self.any_extend(&value, &wide),
        };
        self.reinterpret(value, ty)
    }

    /// The low bits of `value`, or of each of its elements if `ty` has as many.
    fn narrowed(&mut self, value: &Operand, ty: &Type) -> Operand {
        if value.ty.with_scalar(ty.scalar().clone()) == *ty {
            let integers = self.integers(value);
            return self.b.cast(CastOp::Trunc, integers, ty.clone());
        }
        let bits = self.flatten(value);
        let bits = self.b.cast(CastOp::Trunc, bits, Type::Int(self.size(ty)));
        self.b.cast(CastOp::BitCast, bits, ty.clone())
    }

    fn store(&mut self, value: &Operand, pointer: &Operand, memory: &MemoryOperand) -> Lowered<()> {
        let (stored, access) = self.access(memory)?;
        let mut value = self.narrowed(value, &self.integer_type(memory.ty.as_ref().unwrap_or(&stored)));
        if value.ty != stored {
            let bits = self.flatten(&value);
            value = self.b.cast(CastOp::ZExt, bits, stored);
        }
        let position = self.b.position;
        self.b.store(value, pointer.clone(), access);
        self.annotate(position, memory);
        Ok(())
    }

    /// Gives the access at `position` the promises of its memory operand.
    fn annotate(&mut self, position: Position, memory: &MemoryOperand) {
        let ir = &self.subject.machine.ir;
        let inst = self.b.function.inst_mut(position);
        let fits = |Attachment { kind, node }: &&Attachment| match (&**kind, ir.tuple(node)) {
            ("range", Some([Metadata::Value(bound), ..])) => bound.ty == *inst.ty.scalar(),
            (kind, items) => kind != "range" && items.is_some(),
        };
        inst.metadata = memory.metadata.iter().filter(fits).cloned().collect();
        if memory.invariant && inst.result.is_some() && !memory.volatile {
            let node = Metadata::Tuple { distinct: false, items: Arc::default() };
            inst.metadata.push(Attachment { kind: "invariant.load".into(), node });
        }
    }

    /// The pointer that was copied to a register, so that a call of `memcpy` reaches what the `G_MEMCPY` did.
    fn pointer_in(&mut self, register: &Operand) -> Operand {
        let copy = register.as_local().and_then(|id| self.b.function.definition(id));
        match copy.map(|at| &self.b.function.inst(at).op) {
            Some(Op::Cast { op: CastOp::PtrToInt, value, .. }) if value.ty == Type::Ptr(0) => value.clone(),
            _ => self.b.cast(CastOp::IntToPtr, register.clone(), Type::Ptr(0)),
        }
    }

    /// `memcpy`, `memmove`, `memset` or `bzero`; `aligns` belong to its pointers.
    pub(super) fn block_operation(&mut self, name: &str, args: &[Operand], aligns: &[u64]) -> Lowered<()> {
        let (name, mut args) = match (name, args) {
            ("bzero", [to, size]) => ("memset", vec![to.clone(), Operand::int(Type::Int(8), 0), size.clone()]),
            ("memset", [to, byte, size]) => (name, vec![to.clone(), self.narrowed(byte, &Type::Int(8)), size.clone()]),
            ("memcpy" | "memmove", [_, _, _]) => (name, args.to_vec()),
            _ => return Err(format!("`{name}` with these operands")),
        };
        let pointers = if name == "memset" { 1 } else { 2 };
        for pointer in args.iter_mut().take(pointers).filter(|pointer| matches!(pointer.ty, Type::Int(_))) {
            *pointer = self.pointer_in(pointer);
        }
        args.push(Operand::int(Type::Int(1), 0));
        let mut call = Call::direct(&format!("llvm.{name}"), Type::Void, args);
        for (attributes, align) in call.arg_attrs.iter_mut().zip(aligns).take(pointers) {
            *attributes = attributes.with("align", AttributeArg::Ints(vec![*align]));
        }
        self.b.push(Op::Call(Arc::new(call)));
        Ok(())
    }
}

/// The one address that a global's `!absolute_symbol` allows.
fn absolute_address(module: &Module, name: &str) -> Option<u64> {
    let attachment = module.global(name)?.metadata.iter().find(|attachment| &*attachment.kind == "absolute_symbol")?;
    let [Metadata::Value(low), Metadata::Value(high)] = module.tuple(&attachment.node)? else { return None };
    low.as_u64().filter(|low| low.checked_add(1) == high.as_u64())
}
