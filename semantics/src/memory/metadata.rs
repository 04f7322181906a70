//! Metadata on instructions. A kind that is not listed here makes its function unsupported.

use itertools::Itertools;
use tv_parser::ir::{Attribute, AttributeArg, Attributes, Inst, Metadata, Module, Op, Operand, Value as Written};
use tv_term::Term;

use super::Memory;
use crate::ops;
use crate::run::Run;
use crate::step::{Choice, Result, Step, Unsupported};
use crate::value::Value;
use crate::world::pair::Side;

/// Kinds that only guide heuristics, or describe the program to people and tools.
const HINTS: &[&str] = &[
    "dbg",
    "DIAssignID",
    "prof",
    "unpredictable",
    "annotation",
    "srcloc",
    "nontemporal",
    "mem.cache_hint",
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

impl Memory {
    pub(crate) fn check_metadata(&mut self, run: &mut Run, inst: &Inst) -> Result<()> {
        for attachment in &inst.metadata {
            let kind = &*attachment.kind;
            if kind == "llvm.loop" {
                run.check_loop_properties(inst);
            } else if CLAIMED.contains(&kind) {
                // The promise is about this operation on these operands, whatever their types have become.
                let mut about = Vec::new();
                for operand in inst.op.operands() {
                    if !matches!(operand.value, Written::Asm(_)) {
                        about.extend(self.claim_subject(run, operand)?);
                    }
                }
                about.extend(matches!(inst.op, Op::Fence(_)).then_some(run.state.clock));
                let node = run.describe(&attachment.node, 3);
                run.claim(Term::TRUE, format!("`!{kind} {node}`"), &about);
            } else if !HINTS.contains(&kind) && !MODELLED.contains(&kind) {
                return Err(Unsupported(format!("the metadata kind `!{kind}`")));
            }
        }
        Ok(())
    }

    fn claim_subject(&mut self, run: &mut Run, operand: &Operand) -> Result<Vec<Term>> {
        let mut terms = Vec::new();
        for scalar in self.operand(run, operand)? {
            let bits = run.w.first_member(scalar).bits;
            terms.push(match operand.ty.scalar() {
                tv_parser::ir::Type::Ptr(space) => run.w.flat(*space, bits),
                _ => bits,
            });
        }
        Ok(terms)
    }

    /// The bits of the error that `!fpmath` allows. The source is as exact as the nearest bound that the target uses.
    fn accuracy(&self, run: &Run, inst: &Inst) -> Option<u64> {
        let bound = |module: &Module, inst: &Inst| {
            let attachment = inst.metadata.iter().find(|attachment| &*attachment.kind == "fpmath")?;
            let [Metadata::Value(Operand { value: Written::Bits(bits), .. })] = module.tuple(&attachment.node)? else {
                return None;
            };
            Some(*bits)
        };
        let (own, target) = (bound(run.module, inst)?, run.pair.unit(Side::Tgt));
        if run.side == Side::Tgt {
            return Some(own);
        }
        // Positive floats are ordered as their bits are.
        target.function.insts().filter_map(|inst| bound(target.module, inst)).filter(|&other| other <= own).max()
    }

    /// Applies what the metadata says of the instruction's result.
    pub(crate) fn apply_metadata(&mut self, run: &mut Run, inst: &Inst, mut value: Value) -> Result<Value> {
        let t = run.t;
        if inst.metadata.is_empty() {
            return Ok(value);
        }
        if let Some(bounds) = run.metadata_operands(inst, "range") {
            let bounds =
                bounds.iter().map(|bound| Ok(self.operand(run, bound)?[0].bits)).collect::<Result<Vec<_>>>()?;
            for scalar in &mut value {
                let ranges = bounds.iter().tuples();
                let inside = t.any(ranges.map(|(&low, &high)| t.ult(t.sub(scalar.bits, low), t.sub(high, low))));
                *scalar = scalar.poison_if(t, run.poison_when(t.not(inside), "gives a value outside its `!range`"));
            }
        }
        if let Some(accuracy) = self.accuracy(run, inst) {
            // As with `afn`, the results that are close enough are those that an unknown predicate accepts.
            for scalar in &mut value {
                let wish = run.choice(Choice::Other, t.width(scalar.bits), scalar.bits);
                let is_close = ops::uninterpreted(t, &format!("fpmath.{accuracy}"), 1, &[scalar.bits, wish]);
                scalar.bits = t.ite(t.and(is_close, t.not(t.is_zero(wish))), wish, scalar.bits);
            }
        }
        // The other kinds mean what the attributes of the same names do.
        let kinds = ["nonnull", "noundef", "align", "dereferenceable", "dereferenceable_or_null", "nofpclass"];
        let attributes = kinds.into_iter().filter_map(|kind| {
            let numbers = run.metadata_operands(inst, kind)?.iter().filter_map(Operand::as_u64).collect_vec();
            let arg = if numbers.is_empty() { AttributeArg::None } else { AttributeArg::Ints(numbers) };
            Some(Attribute { name: kind.into(), arg })
        });
        let attributes = Attributes(attributes.collect());
        self.apply_attributes(run, value, &inst.ty, &[&attributes])
    }
}
