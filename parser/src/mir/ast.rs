//! Machine functions, as the text has them.

use std::collections::BTreeMap;

use crate::ir::{Attachment, Flags, Name, Operand, Ordering, Span, Type};

#[derive(Clone, Debug, Default)]
pub struct MachineFunction {
    pub name: Name,
    pub span: Span,
    /// GlobalISel gave up on this function, and the body is whatever it had then.
    pub failed: bool,
    /// In the order of the text; the first is the entry.
    pub blocks: Vec<MachineBlock>,
    pub stack: BTreeMap<u32, StackObject>,
    /// Objects in the caller's frame.
    pub fixed_stack: BTreeMap<u32, StackObject>,
    /// The constant pool, with each entry's alignment.
    pub constants: BTreeMap<u32, (Operand, u64)>,
    /// The numbers of each table's blocks.
    pub jump_tables: BTreeMap<u32, Vec<u32>>,
    pub launch: Launch,
}

/// What an AMDGPU function is told of the kernel's launch.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// By their keys under `argumentInfo`: a register, and the bits of it if not all.
    pub registers: BTreeMap<Name, (Name, Option<u32>)>,
    /// The size of a kernel's own arguments, after which the implicit ones lie.
    pub argument_bytes: u64,
    /// How many work-items a group has at most, on each axis.
    pub group_size: [u32; 3],
}

#[derive(Clone, Debug)]
pub struct StackObject {
    pub name: Name,
    pub size: u64,
    pub align: u64,
    pub offset: i64,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct MachineBlock {
    pub number: u32,
    /// The name or number of the IR block that this came from; may be empty.
    pub origin: Name,
    /// `None` if the text leaves them to be worked out.
    pub successors: Option<Vec<u32>>,
    pub live_ins: Vec<Name>,
    pub insts: Vec<MachineInst>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct MachineInst {
    /// The registers before the `=`.
    pub defs: Vec<Register>,
    pub flags: Flags,
    pub opcode: Name,
    pub operands: Vec<MachineOperand>,
    pub memory: Vec<MemoryOperand>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Register {
    /// Without its sigil.
    pub name: Name,
    pub physical: bool,
    /// The low-level type, with `sN` as `iN`.
    pub ty: Option<Type>,
    pub implicit: bool,
    /// An operand that is written, not read.
    pub written: bool,
    /// Has a subregister index, or is marked `undef`.
    pub partial: bool,
}

#[derive(Clone, Debug)]
pub enum MachineOperand {
    Register(Register),
    Immediate(i64),
    /// `i32 7`, `float 1.0`.
    Constant(Operand),
    Block(u32),
    /// `@g + 8`.
    Global(Name, i64),
    /// `&memcpy`.
    Symbol(Name),
    Stack(u32),
    FixedStack(u32),
    Pool(u32),
    JumpTable(u32),
    Predicate(Name),
    Intrinsic(Name),
    /// `None` is `undef`.
    ShuffleMask(Vec<Option<u32>>),
    /// Register masks, subregister indices, metadata and the rest, as written.
    Other(Name),
}

/// What an instruction says about one of its accesses.
#[derive(Clone, Debug, Default)]
pub struct MemoryOperand {
    pub loads: bool,
    pub stores: bool,
    pub volatile: bool,
    pub invariant: bool,
    pub ordering: Option<Ordering>,
    /// Of a `cmpxchg` that fails.
    pub failure: Option<Ordering>,
    pub scope: Option<Name>,
    /// `None` if the size is unknown.
    pub ty: Option<Type>,
    /// What is accessed, as written: `%ir.p + 4`.
    pub location: Option<Name>,
    pub align: Option<u64>,
    pub address_space: u32,
    pub metadata: Vec<Attachment>,
}

impl MachineInst {
    /// The registers among the operands.
    pub fn registers(&self) -> impl Iterator<Item = &Register> {
        self.operands.iter().filter_map(|operand| match operand {
            MachineOperand::Register(register) => Some(register),
            _ => None,
        })
    }

    /// What a `G_INTRINSIC` or one of its kin calls.
    pub fn intrinsic(&self) -> Option<&str> {
        if let MachineOperand::Intrinsic(name) = self.operands.first()? { Some(name) } else { None }
    }

    /// Whether it is one of AMDGPU's marks of divergent control flow.
    pub fn marks_divergence(&self) -> bool {
        let name = self.intrinsic().and_then(|name| name.strip_prefix("llvm.amdgcn."));
        matches!(name, Some("if" | "else" | "loop" | "end.cf")) || super::target::is_divergent_branch(&self.opcode)
    }

    pub fn immediate(&self, index: usize) -> Option<i64> {
        match self.operands.get(index)? {
            MachineOperand::Immediate(number) => Some(*number),
            _ => None,
        }
    }
}

impl MachineFunction {
    pub fn insts(&self) -> impl Iterator<Item = &MachineInst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    /// For each block, the indices in `blocks` of its successors. Where the text lists none, they are the blocks that
    /// it mentions, and the next one if control can fall through.
    pub fn successors(&self) -> Vec<Vec<usize>> {
        let indices: BTreeMap<u32, usize> = self.blocks.iter().map(|block| block.number).zip(0..).collect();
        let of_block = |(index, block): (usize, &MachineBlock)| {
            let numbers = block.successors.clone().unwrap_or_else(|| {
                let branches = block.insts.iter().filter(|inst| !inst.opcode.ends_with("PHI"));
                let mentioned = branches.flat_map(|inst| &inst.operands).flat_map(|operand| match operand {
                    MachineOperand::Block(number) => std::slice::from_ref(number),
                    MachineOperand::JumpTable(table) => self.jump_tables.get(table).map_or(&[][..], Vec::as_slice),
                    _ => &[],
                });
                let falls = block.insts.last().is_none_or(|last| !super::target::is_barrier(&last.opcode));
                mentioned.copied().chain(self.blocks.get(index + 1).filter(|_| falls).map(|next| next.number)).collect()
            });
            itertools::Itertools::unique(numbers.iter()).filter_map(|number| indices.get(number).copied()).collect()
        };
        self.blocks.iter().enumerate().map(of_block).collect()
    }
}
