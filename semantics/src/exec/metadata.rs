//! Metadata on instructions. A kind that is not listed here makes its function unsupported.

use itertools::Itertools;
use tv_parser::ir::{Attribute, AttributeArg, Attributes, Inst, Metadata, Module, Op, Operand, Value as Written};
use tv_term::Term;

use super::Executor;
use crate::pair::Side;
use crate::step::{Choice, Result, Step, Unsupported};
use crate::value::Value;

/// Kinds that only guide heuristics, or describe the program to people and tools.
const HINTS: &[&str] = &[
    "dbg",
    "DIAssignID",
    "prof",
    "unpredictable",
    "annotation",
    "srcloc",
    "nontemporal",
    "nosanitize",
    "irr_loop",
    "make.implicit",
    "heapallocsite",
    "memprof",
    "callsite",
    "pcsections",
    "callee_type",
    "alloc_token",
    "amdgpu.last.use",
    "clang.imprecise_release",
    "clang.arc.no_objc_arc_exceptions",
    "inline_history",
];

/// Kinds whose meaning is given where they apply.
const MODELLED: &[&str] = &[
    "range",
    "nonnull",
    "noundef",
    "align",
    "dereferenceable",
    "dereferenceable_or_null",
    "nofpclass",
    "tbaa",
    "alias.scope",
    "noalias",
    "invariant.load",
    "callees",
];

/// Promises that are not checked: the target may keep them, but not add them.
const CLAIMED: &[&str] = &[
    "invariant.group",
    "llvm.access.group",
    "llvm.mem.parallel_loop_access",
    "fpmath",
    "tbaa.struct",
    "nofree",
    "captures",
    "noalias.addrspace",
    "mmra",
    "amdgpu.no.fine.grained.memory",
    "amdgpu.no.remote.memory",
    "amdgpu.ignore.denormal.mode",
    "amdgpu.uniform",
    "amdgpu.noclobber",
];

impl Executor<'_, '_> {
    pub(super) fn check_metadata(&mut self, inst: &Inst) -> Result<()> {
        for attachment in &inst.metadata {
            let kind = &*attachment.kind;
            if kind == "llvm.loop" {
                self.check_loop_properties(inst);
            } else if CLAIMED.contains(&kind) {
                // The promise is about this operation on these operands, whatever their types have become.
                let mut about = Vec::new();
                for operand in inst.op.operands() {
                    if !matches!(operand.value, Written::Asm(_)) {
                        about.extend(self.claim_subject(operand)?);
                    }
                }
                about.extend(matches!(inst.op, Op::Fence(_)).then_some(self.state.clock));
                let node = self.describe(&attachment.node, 3);
                self.claim(Term::TRUE, format!("`!{kind} {node}`"), &about);
            } else if !HINTS.contains(&kind) && !MODELLED.contains(&kind) {
                return Err(Unsupported(format!("the metadata kind `!{kind}`")));
            }
        }
        Ok(())
    }

    fn claim_subject(&mut self, operand: &Operand) -> Result<Vec<Term>> {
        let mut terms = Vec::new();
        for scalar in self.operand(operand)? {
            let bits = self.w.first_member(scalar).bits;
            terms.push(match operand.ty.scalar() {
                tv_parser::ir::Type::Ptr(space) => self.w.flat(*space, bits),
                _ => bits,
            });
        }
        Ok(terms)
    }

    /// A node's content, without the numbers that differ between modules.
    pub(crate) fn describe(&self, node: &Metadata, depth: u32) -> String {
        match (node, self.module.tuple(node)) {
            (_, Some(items)) if depth > 0 => {
                format!("!{{{}}}", items.iter().map(|item| self.describe(item, depth - 1)).join(", "))
            }
            (Metadata::String(text), _) => format!("!{text:?}"),
            (Metadata::Value(operand), _) => self.frame.plan.function.display_operand(operand).to_string(),
            _ => "...".into(),
        }
    }

    /// The constants in an instruction's node of this kind.
    pub(crate) fn metadata_operands(&self, inst: &Inst, kind: &str) -> Option<Vec<Operand>> {
        let attachment = inst.metadata.iter().find(|attachment| &*attachment.kind == kind)?;
        let items = self.module.tuple(&attachment.node).unwrap_or_default().iter();
        Some(
            items
                .filter_map(|item| if let Metadata::Value(operand) = item { Some(operand.clone()) } else { None })
                .collect(),
        )
    }

    /// The bits of the error that `!fpmath` allows. The source is as exact as the nearest bound that the target uses.
    fn accuracy(&self, inst: &Inst) -> Option<u64> {
        let bound = |module: &Module, inst: &Inst| {
            let attachment = inst.metadata.iter().find(|attachment| &*attachment.kind == "fpmath")?;
            let [Metadata::Value(Operand { value: Written::Bits(bits), .. })] = module.tuple(&attachment.node)? else {
                return None;
            };
            Some(*bits)
        };
        let (own, target) = (bound(self.module, inst)?, self.pair.unit(Side::Tgt));
        if self.side == Side::Tgt {
            return Some(own);
        }
        // Positive floats are ordered as their bits are.
        target.function.insts().filter_map(|inst| bound(target.module, inst)).filter(|&other| other <= own).max()
    }

    /// Applies what the metadata says of the instruction's result.
    pub(crate) fn apply_metadata(&mut self, inst: &Inst, mut value: Value) -> Result<Value> {
        let t = self.t;
        if inst.metadata.is_empty() {
            return Ok(value);
        }
        if let Some(bounds) = self.metadata_operands(inst, "range") {
            let bounds = bounds.iter().map(|bound| Ok(self.operand(bound)?[0].bits)).collect::<Result<Vec<_>>>()?;
            for scalar in &mut value {
                let ranges = bounds.iter().tuples();
                let inside = t.any(ranges.map(|(&low, &high)| t.ult(t.sub(scalar.bits, low), t.sub(high, low))));
                *scalar = scalar.poison_if(t, self.poison_when(t.not(inside), "gives a value outside its `!range`"));
            }
        }
        if let Some(accuracy) = self.accuracy(inst) {
            // As with `afn`, the results that are close enough are those that an unknown predicate accepts.
            for scalar in &mut value {
                let wish = self.choice(Choice::Other, t.width(scalar.bits), scalar.bits);
                let is_close = crate::ops::uninterpreted(t, &format!("fpmath.{accuracy}"), 1, &[scalar.bits, wish]);
                scalar.bits = t.ite(t.and(is_close, t.not(t.is_zero(wish))), wish, scalar.bits);
            }
        }
        // The other kinds mean what the attributes of the same names do.
        let kinds = ["nonnull", "noundef", "align", "dereferenceable", "dereferenceable_or_null", "nofpclass"];
        let attributes = kinds.into_iter().filter_map(|kind| {
            let numbers = self.metadata_operands(inst, kind)?.iter().filter_map(Operand::as_u64).collect_vec();
            let arg = if numbers.is_empty() { AttributeArg::None } else { AttributeArg::Ints(numbers) };
            Some(Attribute { name: kind.into(), arg })
        });
        let attributes = Attributes(attributes.collect());
        self.apply_attributes(value, &inst.ty, &[&attributes])
    }
}
