//! Branches that the target has turned into selects, for [`Matching::branched_on`](crate::joint::Matching::branched_on).

use rustc_hash::FxHashSet;
use tv_parser::ir::Op;
use tv_semantics::Behaviour;
use tv_term::{Term, Terms};

use crate::outcome::Side;
use crate::pair::Pair;

/// Whether the target seems to have turned branches into selects.
pub(crate) fn makes_selects(pair: &Pair) -> bool {
    let count =
        |side, wanted: fn(&Op) -> bool| pair.unit(side).function.insts().filter(|inst| wanted(&inst.op)).count();
    let select: fn(&Op) -> bool = |op| matches!(op, Op::Select { .. });
    let branch: fn(&Op) -> bool = |op| matches!(op, Op::CondBr { .. });
    count(Side::Tgt, select) > count(Side::Src, select) && count(Side::Tgt, branch) < count(Side::Src, branch)
}

/// The conditions that the source branches on and never selects by.
pub(crate) fn only_branched_on(t: &Terms, src: &Behaviour) -> FxHashSet<Term> {
    let both_ways = |&condition: &Term| [condition, t.not(condition)];
    let selects: FxHashSet<Term> = src.selects.iter().flat_map(both_ways).collect();
    src.branches.iter().flat_map(both_ways).filter(|one| !selects.contains(one)).collect()
}
