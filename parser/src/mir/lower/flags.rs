//! Which of an instruction's flags count.
//!
//! The legalizer keeps flags such as `nsw` when it widens an operation, although they no longer hold of the high bits.
//! The machine computes the right low bits all the same. So such code has two readings: the literal one, and a lenient
//! one that leaves out each flag which widening may have falsified.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lowering, Role};
use crate::ir::{Flags, Span, Type};
use crate::mir::{MachineFunction, MachineInst};

/// How the flags of widened operations are taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// Every flag counts.
    Literal,
    /// A flag does not count where an operand may have unspecified high bits, nor on an operation of the target that
    /// may be a wider form of one in the source.
    Lenient,
}

/// A flag that the lenient reading has left out.
#[derive(Clone, Copy, Debug)]
pub struct IgnoredFlag {
    pub keyword: &'static str,
    pub span: Span,
}

#[derive(Default)]
pub(super) struct Widening<'a> {
    /// Virtual registers whose high bits may be unspecified.
    widened: FxHashSet<&'a str>,
    /// The source's instructions that have flags, by opcode, if this is the target.
    flagged: FxHashMap<&'a str, Vec<&'a MachineInst>>,
    pub first_ignored: Option<IgnoredFlag>,
}

impl<'a> Widening<'a> {
    pub fn new(role: Role<'a>) -> Widening<'a> {
        let source = if let Role::Target(source) = role { Some(source) } else { None };
        let mut widening = Widening::default();
        for inst in source.into_iter().flat_map(MachineFunction::insts).filter(|inst| inst.flags != Flags::NONE) {
            widening.flagged.entry(&inst.opcode).or_default().push(inst);
        }
        widening
    }

    fn reads_widened(&self, inst: &MachineInst) -> bool {
        inst.registers().any(|register| self.widened.contains(&*register.name))
    }

    /// Notes that the results of `inst` have unspecified high bits.
    pub fn begin_at(&mut self, inst: &'a MachineInst) {
        self.widened.extend(inst.defs.iter().map(|def| &*def.name));
    }

    /// Notes that the results of `inst` have unspecified high bits if an operand has.
    pub fn pass_through(&mut self, inst: &'a MachineInst) {
        if self.reads_widened(inst) {
            self.begin_at(inst);
        }
    }
}

impl Lowering<'_> {
    /// The flags of `inst` that count in this reading.
    pub(super) fn flags(&mut self, inst: &MachineInst) -> Flags {
        if self.reading == Reading::Literal {
            return inst.flags;
        }
        let doubtful = if self.widening.reads_widened(inst) { inst.flags } else { self.flags_when_narrower(inst) };
        // Floating-point arithmetic is widened by conversion, which leaves no bit unspecified.
        let sure = if &*inst.opcode == "G_SELECT" { Flags::NONE } else { Flags::FAST };
        let ignored = Flags(inst.flags.0 & doubtful.0 & !sure.0);
        if let Some((keyword, _)) = Flags::KEYWORDS.iter().find(|(_, flag)| ignored.has(*flag)) {
            self.widening.first_ignored.get_or_insert(IgnoredFlag { keyword, span: inst.span });
        }
        Flags(inst.flags.0 & !ignored.0)
    }

    /// The flags of the source's operations that `inst` may be a wider form of. Widening gives a result a new register.
    fn flags_when_narrower(&self, inst: &MachineInst) -> Flags {
        let originals = self.widening.flagged.get(&*inst.opcode).map_or(&[][..], Vec::as_slice);
        let (Some(def), Some(ty)) = (inst.defs.first(), self.operated_type(self.subject.function, inst)) else {
            return Flags::NONE;
        };
        let Role::Target(source) = self.role else { return Flags::NONE };
        let typed = || originals.iter().filter_map(|original| Some((original, self.operated_type(source, original)?)));
        if typed().any(|(original, own)| own == ty && original.defs.iter().any(|its| its.name == def.name)) {
            return Flags::NONE;
        }
        let narrower = typed().filter(|(_, own)| self.lane(own) < self.lane(ty));
        narrower.fold(Flags::NONE, |all, (original, _)| all | original.flags)
    }

    /// The type that the flags of `inst` speak of: that of its result, or of what it compares or truncates.
    fn operated_type<'f>(&self, function: &'f MachineFunction, inst: &'f MachineInst) -> Option<&'f Type> {
        if !matches!(&*inst.opcode, "G_ICMP" | "G_TRUNC" | "G_UITOFP") {
            return inst.defs.first()?.ty.as_ref();
        }
        let operand = inst.registers().next()?;
        let definition = || function.insts().flat_map(|inst| &inst.defs).find(|def| def.name == operand.name);
        operand.ty.as_ref().or_else(|| definition()?.ty.as_ref())
    }
}
