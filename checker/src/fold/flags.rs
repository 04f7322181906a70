//! The flags that a fold's target may have, and those that its source must.
//!
//! A flag on the target can only make a right fold wrong, and one on the source only a wrong fold right. So every
//! question here asks for the largest sets of changes that keep the proof, and their subsets need no check.

use std::sync::Arc;

use itertools::Itertools;
use tv_parser::Position;
use tv_parser::ir::{Flags, Function, Inst, Op, Operand, Release, Type};

use super::Prover;
use crate::pair::Pair;

/// The most alternatives that are looked for.
const MAX_SETS: usize = 8;
/// Attributes of a parameter that only rule out some arguments.
const ASSUMING: [&str; 6] = ["noundef", "range", "nonnull", "nofpclass", "align", "dereferenceable"];
#[rustfmt::skip]
const NAMES: [(Flags, &str); 15] = [
    (Flags::NUW, "nuw"), (Flags::NSW, "nsw"), (Flags::EXACT, "exact"), (Flags::DISJOINT, "disjoint"),
    (Flags::NNEG, "nneg"), (Flags::SAMESIGN, "samesign"), (Flags::NUSW, "nusw"),
    (Flags(Flags::INBOUNDS.0 | Flags::NUSW.0), "inbounds"), (Flags::NNAN, "nnan"), (Flags::NINF, "ninf"),
    (Flags::NSZ, "nsz"), (Flags::ARCP, "arcp"), (Flags::CONTRACT, "contract"), (Flags::AFN, "afn"),
    (Flags::REASSOC, "reassoc"),
];

/// What was found. Each list of alternatives is empty if there is nothing to say.
#[derive(Default)]
pub(crate) struct Findings {
    /// The fold is right at least once its target has no flags.
    pub holds: bool,
    /// Each strongest target, as the instructions that can have flags.
    pub strongest: Vec<Vec<Flagged>>,
    /// Each largest set of the source's flags and assumptions that the proof can do without.
    pub unneeded: Vec<Vec<String>>,
    /// For a fold that is wrong as it stands: each smallest set of flags that the source could gain to make it right.
    pub mending: Vec<Vec<String>>,
}

#[derive(serde::Serialize)]
pub(crate) struct Flagged {
    pub instruction: String,
    pub gains: Vec<&'static str>,
    pub loses: Vec<&'static str>,
}

/// One thing that a function promises.
#[derive(Clone, Copy, PartialEq)]
enum Promise {
    Flag(Position, Flags, &'static str),
    /// The last argument of `abs`, `ctlz` or `cttz`.
    PoisonArgument(Position),
    Assume(Position),
    Attribute(usize, &'static str),
}

pub(crate) fn infer(pair: &Pair, prover: &Prover) -> Findings {
    let (src, tgt) = (&*pair.src.function, &*pair.tgt.function);
    let release = pair.release(&prover.config);
    let rewriting = Flags(src.insts().chain(tgt.insts()).fold(0, |all, inst| all | inst.op.flags().0));
    let (of_src, of_tgt) = (possible(src, release, rewriting), possible(tgt, release, rewriting));
    let (made, lacking): (Vec<Promise>, Vec<Promise>) = of_src.iter().partition(|promise| promise.is_in(src));
    let with = |src: Function, tgt: Function| Pair { src: pair.src.with(src), tgt: pair.tgt.with(tgt) };
    let names = |promises: &[Promise]| promises.iter().map(|promise| promise.in_words(src)).collect_vec();
    let mut findings = Findings::default();

    let bare = without(tgt, &of_tgt);
    let strongest = largest_sets(&of_tgt, |set| prover.proves(&with(src.clone(), adding(&bare, set))));
    findings.holds = !strongest.is_empty();
    findings.strongest = strongest.iter().map(|set| flagged(tgt, &adding(&bare, set), &of_tgt)).collect();

    if prover.proves(pair) {
        let assumed = [made, assumptions(src)].concat();
        // An attribute that only the target keeps would be a new promise.
        let attributes =
            |set: &[Promise]| set.iter().copied().filter(|one| matches!(one, Promise::Attribute(..))).collect_vec();
        let sets =
            largest_sets(&assumed, |set| prover.proves(&with(without(src, set), without(tgt, &attributes(set)))));
        findings.unneeded = sets.iter().filter(|set| !set.is_empty()).map(|set| names(set)).collect();
    } else {
        let rest = |set: &[Promise]| lacking.iter().copied().filter(|one| !set.contains(one)).collect_vec();
        let mended = |set: &[Promise]| with(adding(src, &rest(set)), tgt.clone());
        let sets = largest_sets(&lacking, |set| prover.proves(&mended(set)));
        findings.mending =
            sets.iter().filter(|set| prover.is_satisfiable(&mended(set))).map(|set| names(&rest(set))).collect();
    }
    findings
}

/// The largest subsets of `items` of which `holds` is true, given that it is then true of their subsets too.
fn largest_sets<T: Copy + PartialEq>(items: &[T], holds: impl Fn(&[T]) -> bool) -> Vec<Vec<T>> {
    if !holds(&[]) {
        return Vec::new();
    }
    let less = |set: &[T], item: T| set.iter().copied().filter(|&other| other != item).collect_vec();
    let is_within = |small: &[T], large: &[T]| small.iter().all(|item| large.contains(item));
    let mut pending =
        std::collections::VecDeque::from([items.iter().copied().filter(|&item| holds(&[item])).collect_vec()]);
    let (mut found, mut conflicts): (Vec<Vec<T>>, Vec<Vec<T>>) = Default::default();
    // Sets come in order of size, so one that holds and lies within no earlier one is largest.
    while let Some(set) = pending.pop_front().filter(|_| found.len() < MAX_SETS) {
        if found.iter().any(|larger| is_within(&set, larger)) || pending.contains(&set) {
            continue;
        }
        let conflict = match conflicts.iter().find(|conflict| is_within(conflict, &set)) {
            Some(known) => known.clone(),
            None if set.len() <= 1 || holds(&set) => {
                found.push(set);
                continue;
            }
            None => {
                let shrink =
                    |kept: Vec<T>, &item: &T| Some(less(&kept, item)).filter(|rest| !holds(rest)).unwrap_or(kept);
                conflicts.push(set.iter().fold(set.clone(), shrink));
                conflicts[conflicts.len() - 1].clone()
            }
        };
        pending.extend(conflict.into_iter().map(|item| less(&set, item)));
    }
    found
}

fn positions(function: &Function) -> impl Iterator<Item = (Position, &Arc<Inst>)> {
    let of_block = move |block| {
        (function.block(block).insts.iter().enumerate()).map(move |(index, inst)| (Position { block, index }, inst))
    };
    function.block_ids().flat_map(of_block)
}

fn calls(inst: &Inst, prefixes: &[&str]) -> bool {
    inst.op
        .call()
        .and_then(|call| call.callee_name())
        .is_some_and(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
}

/// Every flag that an instruction of the function could have. Of those that permit rewrites, only the ones in `rewriting`.
fn possible(function: &Function, release: Release, rewriting: Flags) -> Vec<Promise> {
    let on_values = Flags::NNAN | Flags::NINF;
    let wanted = Flags(!Flags::FAST.0) | on_values | Flags::NSZ | rewriting;
    let of_inst = |(at, inst): (Position, &Arc<Inst>)| {
        let allowed = match &inst.op {
            Op::Binary { op, .. } => op.allowed_flags(),
            Op::Cast { op, .. } => op.flags_in(release),
            Op::ICmp { .. } => Flags::SAMESIGN,
            Op::FCmp { .. } => on_values,
            Op::GetElementPtr { .. } => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            Op::FNeg { .. } | Op::Select { .. } | Op::Phi { .. } | Op::Call(_)
                if matches!(inst.ty.scalar(), Type::Float(_)) =>
            {
                Flags::FAST
            }
            _ => Flags::NONE,
        };
        let allowed = Flags(allowed.0 & wanted.0) | inst.op.flags();
        let flags = NAMES
            .into_iter()
            .filter(move |(flag, _)| allowed.has(*flag))
            .map(move |(flag, name)| Promise::Flag(at, flag, name));
        flags.chain(calls(inst, &["llvm.abs.", "llvm.ctlz.", "llvm.cttz."]).then_some(Promise::PoisonArgument(at)))
    };
    positions(function).flat_map(of_inst).collect()
}

fn assumptions(function: &Function) -> Vec<Promise> {
    let assumes =
        positions(function).filter(|(_, inst)| calls(inst, &["llvm.assume"])).map(|(at, _)| Promise::Assume(at));
    let attributes =
        (0..function.params.len()).cartesian_product(ASSUMING).map(|(index, name)| Promise::Attribute(index, name));
    assumes.chain(attributes).filter(|promise| promise.is_in(function)).collect()
}

fn adding(function: &Function, promises: &[Promise]) -> Function {
    let mut function = function.clone();
    promises.iter().for_each(|promise| promise.set(&mut function, true));
    function
}

fn without(function: &Function, promises: &[Promise]) -> Function {
    let mut function = function.clone();
    promises.iter().for_each(|promise| promise.set(&mut function, false));
    function.retain_insts(|at, _| !promises.contains(&Promise::Assume(at)));
    function
}

/// The instructions of `after` that can have flags, and how they differ from those of `before`.
fn flagged(before: &Function, after: &Function, promises: &[Promise]) -> Vec<Flagged> {
    let of_inst = |(at, inst): (Position, &Arc<Inst>)| {
        let own = promises
            .iter()
            .filter(
                |promise| matches!(promise, Promise::Flag(place, ..) | Promise::PoisonArgument(place) if *place == at),
            )
            .collect_vec();
        let only = |one: &Function, other: &Function| {
            own.iter()
                .filter(|promise| promise.is_in(one) && !promise.is_in(other))
                .map(|promise| promise.name())
                .collect()
        };
        (!own.is_empty()).then(|| Flagged {
            instruction: after.display_inst(inst),
            gains: only(after, before),
            loses: only(before, after),
        })
    };
    positions(after).filter_map(of_inst).collect()
}

impl Promise {
    fn is_in(self, function: &Function) -> bool {
        match self {
            Promise::Flag(at, flag, _) => function.inst(at).op.flags().has(flag),
            Promise::PoisonArgument(at) => function.inst(at).op.operands()[1].as_u64() == Some(1),
            Promise::Assume(_) => true,
            Promise::Attribute(index, name) => function.params[index].attrs.get(name).is_some(),
        }
    }

    fn set(self, function: &mut Function, on: bool) {
        match self {
            Promise::Flag(at, flag, _) => {
                let Some(flags) = function.inst_mut(at).op.flags_mut() else { return };
                // `inbounds` implies `nusw`, so it goes when that does, and may go alone.
                let off = if flag == Flags::NUSW { flag | Flags::INBOUNDS } else { Flags(flag.0 & !Flags::NUSW.0) };
                *flags = if on { *flags | flag } else { Flags(flags.0 & !off.0) };
            }
            Promise::PoisonArgument(at) => {
                *function.inst_mut(at).op.operands_mut()[1] = Operand::int(Type::Int(1), on.into())
            }
            Promise::Attribute(index, name) if !on => {
                function.params[index].attrs = function.params[index].attrs.without(name)
            }
            Promise::Assume(_) | Promise::Attribute(..) => {}
        }
    }

    fn name(self) -> &'static str {
        match self {
            Promise::Flag(_, _, name) | Promise::Attribute(_, name) => name,
            Promise::PoisonArgument(_) => "i1 true",
            Promise::Assume(_) => "assume",
        }
    }

    /// `nsw on %sum`.
    fn in_words(self, function: &Function) -> String {
        let value = match self {
            Promise::Assume(at) => return function.display_inst(function.inst(at)),
            Promise::Flag(at, ..) | Promise::PoisonArgument(at) => function.inst(at).as_operand(),
            Promise::Attribute(index, _) => Some(function.param(index)),
        };
        format!("{} on {}", self.name(), value.map(|value| function.display_operand(&value)).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::largest_sets;

    #[test]
    fn every_largest_set_is_found_once() {
        let has = |set: &[u8], items: &[u8]| items.iter().all(|item| set.contains(item));
        let mut sets =
            largest_sets(&[1, 2, 3, 4, 5], |set| !has(set, &[5]) && !has(set, &[1, 2]) && !has(set, &[2, 3]));
        sets.sort();
        assert_eq!(sets, [vec![1, 3, 4], vec![2, 4]]);
    }
}
