//! Tapir's `detach`, `reattach` and `sync` (Schardl et al., "Tapir: Embedding Fork-Join Parallelism into LLVM's
//! Intermediate Representation", PPoPP 2017).
//!
//! They run in serial order, the child first, and each step is labelled with its strand. That is one schedule only:
//! [`races`] says when it stands for all. A `sync` waits for the children that its own strand has detached
//! within its region. Nothing else waits, not even `ret`.

use rustc_hash::FxHashMap;
use tv_parser::ir::{BlockId, Function, Inst, Name, Op};
use tv_term::Term;

use crate::annotations::effects::{Arg, Effects};
use crate::step::At;
use crate::value::Scalar;

/// Which task each block of a function is in.
#[derive(Default)]
pub struct Tasks {
    /// The block whose `detach` starts the innermost task around each reachable block; `None` outside all.
    pub within: FxHashMap<BlockId, Option<BlockId>>,
}

impl Tasks {
    /// Fails with the instruction at which the tasks do not nest, and why.
    pub fn of(function: &Function) -> std::result::Result<Tasks, (&Inst, &'static str)> {
        let mut within = FxHashMap::from_iter([(BlockId(0), None)]);
        let mut work = vec![BlockId(0)];
        while let Some(block) = work.pop() {
            let (task, Some(last)) = (within[&block], function.block(block).terminator()) else { continue };
            let starter = task.and_then(|task| Some((task, &function.block(task).terminator()?.op)));
            let next = match (&last.op, starter) {
                (Op::Detach { unwind: Some(_), .. }, _) => return Err((last, "a `detach` that may unwind")),
                (Op::Detach { child, continuation, .. }, _) => vec![(*child, Some(block)), (*continuation, task)],
                (
                    Op::Reattach { region, continuation },
                    Some((from, Op::Detach { region: same, continuation: to, .. })),
                ) if region == same && continuation == to => {
                    let differs = function.block(*to).insts.iter().any(|inst| {
                        let Op::Phi { incoming, .. } = &inst.op else { return false };
                        let value =
                            |edge: BlockId| incoming.iter().find(|(_, other)| *other == edge).map(|(value, _)| value);
                        value(from) != value(block)
                    });
                    if differs {
                        return Err((last, "a `reattach` that hands a value to a phi"));
                    }
                    Vec::new()
                }
                (Op::Reattach { .. }, _) => return Err((last, "a `reattach` that matches no `detach`")),
                (Op::Ret(_) | Op::Resume(_), Some(_)) => {
                    return Err((last, "leaving the function from a detached task"));
                }
                (op, _) => op.successors().into_iter().map(|to| (to, task)).collect(),
            };
            for (to, task) in next {
                match within.insert(to, task) {
                    None => work.push(to),
                    Some(other) if other != task => return Err((last, "a branch from one task into another")),
                    Some(_) => {}
                }
            }
        }
        Ok(Tasks { within })
    }
}

/// The strands of one run. Strand 0 is the function's own, and strand `n` is the child of detach `n - 1`.
#[derive(Default)]
pub struct Strands {
    pub(crate) tasks: Tasks,
    /// The latest strand of each task.
    pub(crate) latest: FxHashMap<BlockId, usize>,
    /// From each of these steps on, the run is in this strand.
    pub(crate) changes: Vec<(u32, usize)>,
    pub(crate) detaches: Vec<Marker>,
    pub(crate) syncs: Vec<Marker>,
    pub(crate) calls: Vec<CallRecord>,
    /// Where the life of an allocation begins or ends, with its provenance.
    pub(crate) lives: Vec<(Term, At, Term)>,
}

/// An executed `detach` or `sync`.
pub(crate) struct Marker {
    pub guard: Term,
    pub step: u32,
    pub strand: usize,
    pub region: u32,
}

/// A call to an unknown function.
pub(crate) struct CallRecord {
    pub guard: Term,
    pub at: At,
    pub callee: Option<Name>,
    pub effects: Effects,
    pub operands: Vec<Scalar>,
    pub is_event: bool,
    /// Each pointer that it is given, with what it may do there.
    pub passed: Vec<(Scalar, Arg)>,
}

impl Strands {
    pub fn has_forked(&self) -> bool {
        !self.detaches.is_empty()
    }

    pub(crate) fn strand_at(&self, step: u32) -> usize {
        self.changes[..self.changes.partition_point(|(first, _)| *first <= step)]
            .last()
            .map_or(0, |(_, strand)| *strand)
    }
}
