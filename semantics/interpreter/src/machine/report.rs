//! A run in words: values, the trace, and how it ended.

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};
use tv_parser::ir::{self, Flags, FloatType, Op, Operand, Type};
use tv_parser::spelled;

use super::Machine;
use crate::ops::float;
use crate::outcome::{Cause, Ending, Fault, Place, Remark, Step};
use crate::program::code::{Instr, InstrKind};
use crate::value::{Scalar, Site, Value, ones};

/// A longer list of members is cut short.
const SHOWN_MEMBERS: usize = 64;

/// An instruction that ran.
#[derive(Clone, Debug)]
pub struct Traced {
    pub place: Place,
    pub value: Option<String>,
    /// `writes 4 bytes at %x + 4`.
    pub effects: Vec<String>,
    step: u64,
}

impl Machine<'_> {
    /// Explains what [`Machine::call`] has just given.
    pub fn ending(&self, ended: Step<Value>) -> Ending {
        match ended.map_err(|stop| *stop.0) {
            Ok(value) => Ending::Returns(value),
            Err(Cause::Throw(_) | Cause::Jump { .. }) => Ending::Unwinds,
            Err(Cause::Exit(status)) => Ending::Exits(status),
            Err(Cause::Abort(how)) => Ending::Aborts(self.remark(self.site, how)),
            Err(Cause::Endless | Cause::Hang) => Ending::Endless(self.remark(self.site, "loops for ever".into())),
            Err(Cause::Unsupported(what)) => Ending::Unsupported(self.remark(self.site, what)),
            Err(Cause::Exhausted(resource)) => Ending::Exhausted(resource),
            Err(Cause::Undefined { clause, mut related, culprit }) => {
                if let Some(culprit) = culprit {
                    let what = if culprit.poison { "poison" } else { "undef" };
                    let why = self.memory.poison_causes.get(&culprit.origin()).filter(|_| culprit.poison);
                    let why = why.map_or_else(|| self.why_undef(culprit.origin()), |why| format!(": {why}"));
                    related.push((culprit.origin(), format!("the {what} arises here{why}")));
                    let source = self.memory.poison_sources.get(&culprit.origin()).filter(|_| culprit.poison);
                    related
                        .extend(source.map(|&site| (site, format!("the undef arises here{}", self.why_undef(site)))));
                }
                let subject = match self.program.place(self.site).map(|place| &place.inst) {
                    Some(Some((inst, _))) => format!("this `{}`", inst.op.opcode()),
                    _ => "the caller".into(),
                };
                let related = related.into_iter().map(|(site, message)| self.remark(site, message));
                let callers = self.frames.iter().rev().filter_map(|frame| self.program.place(frame.pledge.site));
                Ending::Undefined(Fault {
                    what: self.remark(self.site, format!("{subject} {clause}")),
                    related: related.filter(|remark| remark.place.is_some()).collect(),
                    callers: callers.filter(|place| place.inst.is_some()).cloned().collect(),
                })
            }
        }
    }

    fn why_undef(&self, origin: Site) -> String {
        let Some(Place { function, inst: Some((inst, _)), .. }) = self.program.place(origin) else {
            return String::new();
        };
        match inst.result.filter(|_| matches!(inst.op, Op::Alloca { .. })).map(|id| &*function.values[id.0 as usize]) {
            // That is Clang's name for the result.
            Some("retval") => format!(": `{}` may have ended without a `return`", spelled('@', &function.name)),
            Some(name) => format!(": `{}` is not initialised", spelled('%', name)),
            None => String::new(),
        }
    }

    /// Marks the result of `instr`, which is not defined, with where and why it has arisen.
    #[inline(never)]
    pub(super) fn arise(&mut self, base: usize, instr: &Instr, value: &Value) -> Value {
        let is_new_poison = value.is_poison() && value.scalar().origin() == Site::NONE;
        if is_new_poison
            && let (InstrKind::Compute(_), Some(frame)) = (&instr.kind, self.frames.last())
            && let Some(Place { inst: Some((inst, _)), .. }) = self.program.place(instr.site)
        {
            let mut operands = instr.args.iter().map(|&slot| frame.code.value(slot, &self.registers[base..]).scalar());
            let cause = match operands.find(|operand| !operand.is_defined()) {
                Some(operand) if operand.poison => None,
                Some(undef) => {
                    self.memory.poison_sources.insert(instr.site, undef.origin());
                    Some("an operand is undef")
                }
                None => {
                    self.memory.poison_sources.remove(&instr.site);
                    self.memory.poison_causes.remove(&instr.site);
                    why_poison(&inst.op)
                }
            };
            self.memory.poison_causes.extend(cause.map(|cause| (instr.site, cause)));
        }
        value.arising_at(instr.site)
    }

    /// The instruction that is running, with a sentence about it.
    pub fn here(&self, message: String) -> Remark {
        self.remark(self.site, message)
    }

    pub(super) fn remark(&self, site: Site, message: String) -> Remark {
        Remark { message, place: self.program.place(site).cloned() }
    }

    /// A value for people.
    pub fn show(&self, value: &Value, ty: &Type) -> String {
        if let Value::Many(members) = value {
            let member = |(index, member)| self.show(member, ty.member(index).unwrap_or(ty.scalar()));
            let more = if members.len() > SHOWN_MEMBERS { ", ..." } else { "" };
            return bracketed(ty, (0..).zip(members.iter()).take(SHOWN_MEMBERS).map(member).join(", ") + more);
        }
        let ((bits, undef), width) = (value.masks(), self.width(ty));
        match ty {
            _ if value.is_poison() => "poison".into(),
            _ if undef == ones(width) => "undef".into(),
            _ if !undef.is_zero() => format!("{bits:#x} with the bits {undef:#x} undef"),
            Type::Int(1) => (!bits.is_zero()).to_string(),
            Type::Ptr(_) => match self.memory.allocation(value.scalar()) {
                Some(allocation) => allocation.describe(value.scalar().bits),
                None if bits.is_zero() => "null".into(),
                None => format!("address {bits:#x}"),
            },
            Type::Float(FloatType::Float) => format!("{:?}", f32::from_bits(value.scalar().bits as u32)),
            Type::Float(format) => match bits.to_u128().and_then(|bits| float::to_host(*format, bits)) {
                Some(number) => format!("{number:?}"),
                None => format!("{bits:#x}"),
            },
            _ => match with_sign(&bits, width) {
                number if number.bits() > 16 => format!("{number} ({bits:#x})"),
                number => number.to_string(),
            },
        }
    }

    /// The value as an LLVM constant without its type, unless it is partly undef or holds a pointer other than null.
    pub fn constant(&self, value: &Value, ty: &Type) -> Option<String> {
        let text = self.operand(value, ty)?.to_string();
        Some(text.strip_prefix(&format!("{ty} ")).unwrap_or(&text).to_owned())
    }

    fn operand(&self, value: &Value, ty: &Type) -> Option<Operand> {
        let (bits, undef) = value.masks();
        let value = match (value, ty) {
            (Value::Many(members), _) => {
                let member = |(index, member)| self.operand(member, ty.member(index).unwrap_or(ty.scalar()));
                ir::Value::Aggregate((0..).zip(members.iter()).map(member).collect::<Option<_>>()?)
            }
            _ if value.is_poison() => ir::Value::Poison,
            _ if undef == ones(self.width(ty)) => ir::Value::Undef,
            (_, Type::Ptr(_)) if *value == Value::ZERO => ir::Value::Null,
            (_, Type::Int(_) | Type::Float(_)) if undef.is_zero() => ir::Value::wrapped(self.width(ty), &bits),
            _ => return None,
        };
        Some(Operand { ty: ty.clone(), value })
    }

    fn width(&self, ty: &Type) -> u32 {
        if matches!(ty, Type::Int(_) | Type::Float(_) | Type::Ptr(_)) {
            self.program.layout.bit_size(ty) as u32
        } else {
            1
        }
    }

    #[cold]
    pub(super) fn trace_step(&mut self, instr: &Instr) {
        if let (Some(place), Some(frame)) = (self.program.place(instr.site), self.frames.last_mut()) {
            frame.traced_at = self.trace.len();
            self.trace.push(Traced { place: place.clone(), value: None, effects: Vec::new(), step: self.steps });
        }
    }

    #[cold]
    pub(super) fn trace_value(&mut self, instr: &Instr, value: &Value) {
        let Some(at) = self.frames.last().map(|frame| frame.traced_at) else { return };
        let Some(Traced { place: Place { inst: Some((inst, _)), .. }, value: None, step, .. }) = self.trace.get(at)
        else {
            return;
        };
        let is_own = self.program.place(instr.site).and_then(|place| place.inst.as_ref());
        let is_own = is_own.is_some_and(|(own, _)| std::sync::Arc::ptr_eq(own, inst));
        if is_own && inst.result.is_some() && (*step == self.steps || matches!(instr.kind, InstrKind::Call(_))) {
            self.trace[at].value = Some(self.show(value, &inst.ty));
        }
    }

    pub(super) fn trace_access(&mut self, verb: &str, pointer: Scalar, size: u64) {
        if self.trace.last().is_some_and(|last| last.step == self.steps) {
            let (plural, place) = (if size == 1 { "" } else { "s" }, self.show(&pointer.into(), &Type::Ptr(0)));
            let last = self.trace.len() - 1;
            self.trace[last].effects.push(format!("{verb} {size} byte{plural} at {place}"));
        }
    }
}

/// For defined operands.
fn why_poison(op: &Op) -> Option<&'static str> {
    let flags = op.flags();
    Some(match op.opcode() {
        "add" | "sub" | "mul" if !flags.has(Flags::NUW) => "a signed overflow",
        "add" | "sub" | "mul" => "an overflow",
        "shl" | "lshr" | "ashr" if flags == Flags::NONE => "the shift is negative, or by the width or more",
        "getelementptr" if flags.has(Flags::INBOUNDS) => "the pointer leaves the bounds of its object",
        "fptosi" | "fptoui" => "the number does not fit the integer",
        _ => return None,
    })
}

fn with_sign(bits: &BigInt, width: u32) -> BigInt {
    if bits.bit(u64::from(width) - 1) { bits - (BigInt::from(1) << width) } else { bits.clone() }
}

fn bracketed(ty: &Type, members: String) -> String {
    match ty {
        Type::Vector(_) => format!("<{members}>"),
        Type::Array(_) => format!("[{members}]"),
        _ => format!("{{ {members} }}"),
    }
}
