//! The methods for functions whose lanes communicate.
//!
//! [`proof`] covers any set of active lanes, by taking what one lane gets from the others as unknowns that are tied to a
//! second lane. It can only prove. [`search`] lists the lanes and gives each operation its real meaning. It can refute,
//! or else give a bounded answer. [`instances`] lets the local proof follow one lane, through loops of any length.

mod group;
pub(crate) mod instances;
mod proof;
mod search;
mod trace;

use tv_parser::ir::Op;
use tv_semantics::{communicates, is_barrier, names_lane};

use crate::compare::bodies;
use crate::outcome::Side;
use crate::pair::Pair;

pub(crate) use self::group::is_blind_to_order;
pub(crate) use self::proof::{Effort, Proof};
pub(crate) use self::search::{replay, search};

fn count_ops(pair: &Pair, side: Side, wanted: impl Fn(&Op) -> bool) -> usize {
    bodies::of(pair, side).iter().flat_map(|function| function.insts()).filter(|inst| wanted(&inst.op)).count()
}

/// Whether either side has an operation that depends on other lanes.
pub(crate) fn are_involved(pair: &Pair) -> bool {
    let among = |side| {
        count_ops(pair, side, |op| op.call().is_some_and(|call| communicates(&pair.env, pair.unit(side).module, call)))
    };
    among(Side::Src) + among(Side::Tgt) > 0
}

/// Whether either side has a shuffle, or another operation that picks lanes by their numbers.
fn names_lanes(pair: &Pair) -> bool {
    let names = |side, op: &Op| op.call().is_some_and(|call| names_lane(&pair.env, pair.unit(side).module, call));
    Side::BOTH.into_iter().any(|side| count_ops(pair, side, |op| names(side, op)) > 0)
}

fn has_atomic_accesses(pair: &Pair) -> bool {
    let atomic = |op: &Op| op.access().is_some_and(|access| access.atomic.is_some());
    [Side::Src, Side::Tgt].into_iter().any(|side| count_ops(pair, side, atomic) > 0)
}

/// Whether the only synchronisation is by barriers, with as many fences about them on each side.
pub(crate) fn only_barriers_synchronise(pair: &Pair) -> bool {
    let fences = [Side::Src, Side::Tgt].map(|side| count_ops(pair, side, |op| matches!(op, Op::Fence(_))));
    let barriers = count_ops(pair, Side::Src, |op| {
        op.call().is_some_and(|call| is_barrier(&pair.env, pair.unit(Side::Src).module, call))
    });
    barriers > 0 && fences[0] == fences[1] && !has_atomic_accesses(pair)
}
