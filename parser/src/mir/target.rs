//! What must be known of each target: its registers, its calls and returns, and its fences.

use itertools::Itertools;

use super::ast::{MachineFunction, MachineInst};
use crate::ir::{Atomic, Module, Name, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    AArch64,
    AmdGpu,
    RiscV { bits: u32 },
    X86,
}

/// The low `bits` of a register that shares no bit with a register of another name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Unit {
    pub name: Name,
    pub bits: u32,
    /// What these bits are called.
    pub spelling: Name,
}

pub(super) fn is_return(opcode: &str) -> bool {
    matches!(opcode, "RET_ReallyLR" | "RET" | "RET64" | "PseudoRET" | "SI_RETURN" | "SI_RETURN_TO_EPILOG" | "S_ENDPGM")
}

pub(super) fn is_call(opcode: &str) -> bool {
    matches!(opcode, "BL" | "BLR" | "BLRNoIP" | "CALL64pcrel32" | "CALL64r" | "PseudoCALL" | "PseudoCALLIndirect")
}

pub(super) fn is_tail_call(opcode: &str) -> bool {
    opcode.starts_with("TCRETURN") || opcode.starts_with("PseudoTAIL") || opcode.starts_with("SI_TCRETURN")
}

pub(super) fn is_divergent_branch(opcode: &str) -> bool {
    matches!(opcode, "SI_IF" | "SI_ELSE" | "SI_LOOP")
}

/// Whether control never goes on to the next instruction.
pub(super) fn is_barrier(opcode: &str) -> bool {
    let branches =
        ["G_BR", "G_BRJT", "G_BRINDIRECT", "B", "BR", "JMP_1", "JMP64r", "PseudoBR", "PseudoBRIND", "S_BRANCH"];
    branches.contains(&opcode) || is_return(opcode) || is_tail_call(opcode)
}

impl Target {
    /// By the triple, or without one by the way that the function returns.
    pub fn of(module: &Module, function: &MachineFunction) -> Option<Target> {
        let Some(triple) = module.triple.as_deref().filter(|triple| !triple.is_empty()) else {
            return function.insts().find_map(|inst| match &*inst.opcode {
                "RET_ReallyLR" => Some(Target::AArch64),
                "SI_RETURN" | "SI_RETURN_TO_EPILOG" | "S_ENDPGM" => Some(Target::AmdGpu),
                "RET" | "RET64" if inst.immediate(0).is_some() => Some(Target::X86),
                _ => None,
            });
        };
        match triple.split('-').next()? {
            "aarch64" | "arm64" => Some(Target::AArch64),
            "amdgcn" => Some(Target::AmdGpu),
            "riscv32" => Some(Target::RiscV { bits: 32 }),
            "riscv64" => Some(Target::RiscV { bits: 64 }),
            "x86_64" | "amd64" => Some(Target::X86),
            _ => None,
        }
    }

    pub fn stack_pointer(self) -> &'static str {
        match self {
            Target::AArch64 => "sp",
            Target::AmdGpu => "sgpr32",
            Target::RiscV { .. } => "x2",
            Target::X86 => "rsp",
        }
    }

    pub fn is_zero(self, register: &str) -> bool {
        matches!((self, register), (Target::AArch64, "wzr" | "xzr") | (Target::RiscV { .. }, "x0"))
    }

    /// Whether a call or return mentions the register for its own workings, and passes nothing in it.
    pub fn is_bookkeeping(self, register: &str) -> bool {
        let others: &[&str] = match self {
            Target::AArch64 => &["lr"],
            Target::AmdGpu => &["exec", "exec_lo"],
            Target::RiscV { .. } => &["x1"],
            Target::X86 => &["ssp"],
        };
        register == self.stack_pointer() || register == "noreg" || others.contains(&register)
    }

    /// Whether a vector comparison yields all ones for true, and not 1.
    pub fn has_vector_masks(self) -> bool {
        matches!(self, Target::AArch64 | Target::X86)
    }

    /// The units of a physical register, low bits first.
    pub fn units(self, register: &str) -> Option<Vec<Unit>> {
        let unit = |name: String, bits| Unit { name: name.into(), bits, spelling: register.into() };
        let (bank, rest) = register.split_at(register.find(|c: char| c.is_ascii_digit()).unwrap_or(register.len()));
        let (number, suffix) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        let (root, bits) = match (self, bank, suffix) {
            (Target::AmdGpu, "sgpr" | "vgpr" | "agpr", _) => {
                let part = |part: &str| {
                    let whole = ["sgpr", "vgpr", "agpr"].iter().any(|bank| part.starts_with(bank));
                    whole.then(|| Unit { name: part.into(), bits: 32, spelling: part.into() })
                };
                return register.split('_').map(part).collect();
            }
            (Target::X86, ..) if number.is_empty() => {
                return legacy_x86(register).map(|(root, bits)| vec![unit(root.into(), bits)]);
            }
            _ if number.is_empty() => return None,
            (Target::AArch64, "x" | "w", "") => ("x", if bank == "x" { 64 } else { 32 }),
            (Target::AArch64, _, "") => ("q", 8 << ["b", "h", "s", "d", "q"].iter().position(|&size| size == bank)?),
            (Target::RiscV { bits }, "x", "") => ("x", bits),
            (Target::RiscV { .. }, "f", _) => ("f", 16 << ["_h", "_f", "_d"].iter().position(|&size| size == suffix)?),
            (Target::X86, "r", _) => ("r", 8 << ["b", "w", "d", ""].iter().position(|&size| size == suffix)?),
            (Target::X86, _, "") => ("zmm", 128 << ["xmm", "ymm", "zmm"].iter().position(|&size| size == bank)?),
            _ => return None,
        };
        Some(vec![unit(format!("{root}{number}"), bits)])
    }
}

fn legacy_x86(register: &str) -> Option<(&'static str, u32)> {
    const FAMILIES: [[&str; 4]; 7] = [
        ["al", "ax", "eax", "rax"],
        ["bl", "bx", "ebx", "rbx"],
        ["cl", "cx", "ecx", "rcx"],
        ["dl", "dx", "edx", "rdx"],
        ["sil", "si", "esi", "rsi"],
        ["dil", "di", "edi", "rdi"],
        ["bpl", "bp", "ebp", "rbp"],
    ];
    FAMILIES.iter().find_map(|family| Some((family[3], 8 << family.iter().position(|&name| name == register)?)))
}

/// The scopes of a module by number, as `G_FENCE` gives them. LLVM numbers them as it meets them: first its own two,
/// then those in the IR, then the target's.
#[derive(Clone, Debug)]
pub struct Scopes {
    names: Vec<Option<Name>>,
    /// The hardware orders everything but a store before a load.
    total_store_order: bool,
}

impl Scopes {
    pub(super) fn of(ir: &Module) -> Scopes {
        let insts = ir.functions.iter().flat_map(|function| function.insts());
        let written = insts.filter_map(|inst| match &inst.op {
            crate::ir::Op::Fence(atomic) => atomic.scope.clone(),
            op => op.access()?.atomic.as_ref()?.scope.clone(),
        });
        let amdgpu = ["agent", "workgroup", "wavefront", "cluster", "one-as", "agent-one-as", "workgroup-one-as"];
        let known =
            amdgpu.map(Name::from).into_iter().filter(|_| ir.triple.as_ref().is_some_and(|t| t.starts_with("amdgcn")));
        let names = [Some("singlethread".into()), None].into_iter().chain(written.chain(known).map(Some));
        let total_store_order =
            ir.triple.as_ref().is_some_and(|triple| triple.starts_with("x86_64") || triple.starts_with("amd64"));
        Scopes { names: names.unique().collect(), total_store_order }
    }

    /// What `inst` orders, if it is a generic fence or a target's.
    pub fn fence(&self, inst: &MachineInst) -> Option<Atomic> {
        let system = |ordering| Some(Atomic { ordering, scope: None });
        match (&*inst.opcode, inst.immediate(0), inst.immediate(1)) {
            ("G_FENCE" | "ATOMIC_FENCE", Some(ordering), Some(scope)) => {
                let orderings = [Ordering::Acquire, Ordering::Release, Ordering::AcqRel, Ordering::SeqCst];
                let ordering = *orderings.get(usize::try_from(ordering.checked_sub(4)?).ok()?)?;
                let named = usize::try_from(scope).ok().and_then(|scope| self.names.get(scope)).cloned();
                Some(Atomic { ordering, scope: named.unwrap_or_else(|| Some(format!("scope-{scope}").into())) })
            }
            ("DMB" | "DSB", Some(11 | 15), _) | ("FENCE", Some(3 | 15), Some(3 | 15)) => system(Ordering::SeqCst),
            ("MFENCE" | "OR32mi8Locked", ..) => system(Ordering::SeqCst),
            ("DMB" | "DSB", Some(9 | 13), _) | ("FENCE", Some(2), Some(3)) => system(Ordering::Acquire),
            ("FENCE", Some(3), Some(1)) => system(Ordering::Release),
            ("FENCE_TSO", ..) => system(Ordering::AcqRel),
            ("MEMBARRIER", ..) if self.total_store_order => system(Ordering::AcqRel),
            ("MEMBARRIER" | "CompilerBarrier", ..) => {
                Some(Atomic { ordering: Ordering::SeqCst, scope: Some("singlethread".into()) })
            }
            _ => None,
        }
    }
}
