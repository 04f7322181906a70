//! The operations of a concrete run that no fast-math rewrite can have touched, and that so give their IEEE results.
//!
//! By the LangRef a rewrite takes in only instructions that have its flag. So in the source an operation without flags is
//! *strict*, and so is one with flags that stands alone: it shares no value with another that has them. The target's
//! flags say nothing, since a pass may drop them. There an operation is strict if it has an operand that the source gave
//! to a rounding operation without flags, and that no rewrite of those with flags could have come by.
//!
//! Numbers are known by their significands, so that signs, powers of two and wider formats hide nothing. Two that agree by
//! chance make an operation less strict, which can only lose a counterexample.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::{BinaryOp, Flags, Op, Operand, Type};
use tv_semantics::ops::Format;
use tv_semantics::value::Value;
use tv_semantics::{Computed, Here};
use tv_term::{Term, Terms};

use crate::outcome::Side;

/// The sites of each side's strict operations.
#[derive(Debug, Default)]
pub(crate) struct Strict([FxHashSet<String>; 2]);

impl Strict {
    pub fn has(&self, side: Side, site: &str) -> bool {
        self.0[side as usize].contains(site)
    }
}

/// The floating-point operations of both runs, in order.
#[derive(Default)]
pub(super) struct Survey {
    operations: [Vec<Operation>; 2],
    /// Some number is not known.
    is_unclear: bool,
    /// The source has a comparison with flags, which a rewrite may merge with the operation before it.
    compares: bool,
}

struct Operation {
    site: String,
    has_flags: bool,
    /// It is a sum, product or quotient that only a rewrite could make inexact.
    is_basic: bool,
    may_round: bool,
    /// The significands of the lanes: of each operand that is no constant, and of the result.
    operands: Vec<Vec<u64>>,
    result: Vec<u64>,
}

impl Survey {
    pub fn note(&mut self, t: &Terms, side: Side, here: &Here, computed: &Computed, value: &Value) {
        let inst = computed.inst;
        let has_flags = inst.op.flags().0 & Flags::REWRITING.0 != 0;
        self.compares |= side == Side::Src && has_flags && matches!(inst.op, Op::FCmp { .. });
        let written: Vec<&Operand> = match &inst.op {
            _ if !matches!(inst.ty.scalar(), Type::Float(_)) => return,
            Op::Call(call) => call.args.iter().collect(),
            Op::Binary { .. } | Op::Cast { .. } => inst.op.operands().into_vec(),
            _ => return,
        };
        let floats = written.into_iter().zip(&computed.operands);
        let floats = floats.filter(|(operand, _)| matches!(operand.ty.scalar(), Type::Float(_))).collect_vec();
        let variables = floats.iter().filter(|(operand, _)| operand.as_local().is_some());
        let operands = variables.map(|(operand, value)| significands(t, &operand.ty, value)).collect::<Option<_>>();
        let Some((operands, result)) = operands.zip(significands(t, &inst.ty, value)) else {
            self.is_unclear = true;
            return;
        };
        let is_basic = matches!(inst.op, Op::Binary { op, .. } if op != BinaryOp::FRem)
            && inst.metadata.iter().all(|attachment| &*attachment.kind != "fpmath")
            && floats.iter().all(|(operand, value)| is_ordinary(t, &operand.ty, value));
        let (site, may_round) = (here.site.to_string(), computed.inexact != Term::FALSE);
        self.operations[side as usize].push(Operation { site, has_flags, is_basic, may_round, operands, result });
    }

    /// `None` unless the source rounds in an operation without flags.
    pub fn strict(&self) -> Option<Strict> {
        let (flagged, unflagged): (Vec<_>, Vec<_>) =
            self.operations[Side::Src as usize].iter().partition(|one| one.has_flags);
        let taken: FxHashSet<u64> = flagged.iter().flat_map(|one| one.operands.concat()).collect();
        let given: FxHashSet<u64> = flagged.iter().flat_map(|one| one.result.clone()).collect();
        let rounding = unflagged.iter().filter(|one| one.is_basic && one.may_round);
        let guarded: FxHashSet<u64> = rounding.flat_map(|one| one.operands.concat()).collect();
        if self.is_unclear || guarded.is_empty() {
            return None;
        }
        let is_alone = |one: &&Operation| {
            !self.compares
                && !one.operands.iter().flatten().any(|number| given.contains(number))
                && !one.result.iter().any(|number| taken.contains(number))
        };
        let source = unflagged.into_iter().chain(flagged.into_iter().filter(is_alone));
        let source = source.filter(|one| one.is_basic).map(|one| one.site.clone()).collect();

        let (mut reached, mut target) = (&taken | &given, FxHashSet::default());
        for one in &self.operations[Side::Tgt as usize] {
            let is_guarded = |number: &u64| guarded.contains(number) && !reached.contains(number);
            let has_guarded = |lane| one.operands.iter().any(|operand| operand.get(lane).is_some_and(is_guarded));
            if one.is_basic && (0..one.result.len()).all(has_guarded) {
                target.insert(one.site.clone());
            } else {
                reached.extend(&one.result);
            }
        }
        Some(Strict([source, target]))
    }
}

fn significands(t: &Terms, ty: &Type, value: &Value) -> Option<Vec<u64>> {
    let format = Format::of(t, ty).ok()?;
    let unused = u64::BITS.checked_sub(format.fraction_bits())?;
    value.iter().map(|lane| Some(t.as_u64(format.fraction(lane.bits))? << unused)).collect()
}

/// Whether the format is modelled, and no lane could be read as zero.
fn is_ordinary(t: &Terms, ty: &Type, value: &Value) -> bool {
    Format::of(t, ty).is_ok_and(|format| {
        format.ieee().is_some() && value.iter().all(|lane| format.is_subnormal(lane.bits) == Term::FALSE)
    })
}
