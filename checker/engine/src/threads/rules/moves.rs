//! The single steps: rewrites that take behaviours away from a source, or add them to a target.
//!
//! Either kind of step makes refinement harder to show, so a proof after any sequence of them is a proof of the pair.
//! Each step is sound under RC11 in every context.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::{
    Access, Atomic, Attributes, BinaryOp, BlockId, Flags, Function, Inst, IntPredicate, Op, Operand, Ordering, Type,
};
use tv_parser::{Builder, Cfg, Dominators, Position};

use super::effect::{Effect, Kind, Reader, join, strongest};
use crate::threads::paths::between;

/// How far apart in a block two instructions may be for a rule to bring them together.
const WINDOW: usize = 48;

pub(super) struct Moves<'a> {
    function: &'a Function,
    /// For each block, the effect of each instruction.
    effects: Vec<Vec<Effect>>,
    pub cfg: Cfg,
    dominators: Dominators,
    /// Whether an ordering may change. It may not if the function's attributes make some orderings undefined.
    may_reorder: bool,
}

impl<'a> Moves<'a> {
    pub fn new(reader: &Reader, function: &'a Function) -> Moves<'a> {
        let effects = function.blocks.iter().map(|block| block.insts.iter().map(|inst| reader.effect(inst)).collect());
        let cfg = Cfg::of(function);
        let may_reorder = !function.attrs.has("nosync");
        Moves { function, effects: effects.collect(), dominators: Dominators::of(&cfg), cfg, may_reorder }
    }

    pub fn effect(&self, at: Position) -> &Effect {
        &self.effects[at.block.0 as usize][at.index]
    }

    /// The atomic and volatile operations, in reverse postorder.
    pub fn events(&self) -> Vec<Position> {
        let blocks = self.cfg.reverse_postorder().iter();
        let all = blocks
            .flat_map(|&block| (0..self.function.block(block).insts.len()).map(move |index| Position { block, index }));
        all.filter(|at| self.effect(*at).atomic.is_some() || self.effect(*at).volatile).collect()
    }

    /// Functions that refine this one.
    pub fn refinements(&self) -> Vec<Function> {
        let events = self.events();
        let mut found = Vec::new();
        for (&first, &second) in events.iter().tuple_combinations() {
            found.extend(self.forward(first, second));
            if first.block == second.block && second.index - first.index <= WINDOW {
                found.extend(self.merge(first, second));
            }
        }
        for (&first, &second) in events.iter().tuple_windows().filter(|(first, second)| first.block == second.block) {
            found.extend(self.reorder(first, second, Goal::Swapped).map(|(function, _)| function));
        }
        found.extend(events.iter().filter_map(|at| self.hoist(*at)));
        found
    }

    /// This function with each of some operations made at least as strong as another.
    pub fn strengthened(&self, twins: &[(Position, &Op)]) -> Option<Function> {
        let mut function = self.function.clone();
        for &(at, twin) in twins.iter().filter(|_| self.may_reorder) {
            let op = &mut function.inst_mut(at).op;
            if let (Op::CmpXchg { failure, .. }, Op::CmpXchg { failure: other, .. }) = (&mut *op, twin) {
                *failure = strongest(*failure, *other);
            }
            let other = if let Op::Fence(atomic) = twin { Some(atomic) } else { twin.access()?.atomic.as_ref() };
            let own = match op {
                Op::Fence(atomic) => Some(atomic),
                Op::Load { access, .. } | Op::Store { access, .. } => access.atomic.as_mut(),
                Op::AtomicRmw { access, .. } | Op::CmpXchg { access, .. } => access.atomic.as_mut(),
                _ => None,
            };
            if let Some((own, other)) = own.zip(other) {
                *own = join(own, other)?;
            }
        }
        (function != *self.function).then_some(function)
    }

    /// Whether the function makes a promise that an ordering may break, so that its undefined behaviour depends on them.
    fn limits_orderings(&self) -> bool {
        let is_limited = |attrs: &Attributes| ["memory", "readonly", "readnone"].iter().any(|name| attrs.has(name));
        !self.may_reorder
            || is_limited(&self.function.attrs)
            || self.function.params.iter().any(|param| is_limited(&param.attrs))
    }

    /// This function with each plain access made atomic that is like one of some atomic accesses.
    pub fn made_atomic(&self, others: &[Effect]) -> Option<Function> {
        let mut function = self.function.clone();
        for (at, _) in self.function.positions().filter(|_| !self.limits_orderings()) {
            let own = self.effect(at);
            let is_like =
                |other: &&Effect| other.kind == own.kind && !other.volatile && other.is_at_same_named_place(own);
            let atomic = others.iter().filter(is_like).find_map(|other| other.atomic.clone());
            if let Some(atomic) = atomic.filter(|_| own.atomic.is_none() && !own.volatile) {
                set_atomic(function.inst_mut(at), atomic);
            }
        }
        (function != *self.function).then_some(function)
    }

    /// Functions that this one refines.
    pub fn relaxations(&self) -> Vec<Function> {
        if self.limits_orderings() {
            return Vec::new();
        }
        let events = self.events();
        let mut found = Vec::new();
        for (&first, &second) in events.iter().tuple_windows().filter(|(first, second)| first.block == second.block) {
            found.extend(self.fuse(first, second));
        }
        for at in events {
            let mut function = self.function.clone();
            match &mut function.inst_mut(at).op {
                Op::Fence(_) => drop(function.remove(at)),
                Op::Load { access, .. } | Op::Store { access, .. } if !access.volatile => access.atomic = None,
                _ => continue,
            }
            found.push(function);
        }
        found
    }

    /// Moves instructions of one block past each other, one legal swap at a time, until `first` and `second` are
    /// neighbours or have changed places. Gives the new place of the earlier one.
    fn reorder(&self, first: Position, second: Position, goal: Goal) -> Option<(Function, Position)> {
        let (insts, effects) = (&self.function.block(first.block).insts, &self.effects[first.block.0 as usize]);
        let is_ordered = |a: usize, b: usize| {
            let uses = insts[b].op.operands().into_iter().filter_map(|operand| operand.unwrapped().as_local());
            !effects[a].lets_pass(&effects[b]) || uses.into_iter().any(|value| insts[a].result == Some(value))
        };
        // What must stay after `first` goes down with it; the rest goes up.
        let (mut down, mut up) = (vec![first.index], Vec::new());
        for index in first.index + 1..second.index {
            if down.iter().any(|earlier| is_ordered(*earlier, index)) { down.push(index) } else { up.push(index) }
        }
        let passed = if goal == Goal::Swapped { &down[..] } else { &down[1..] };
        if passed.iter().any(|earlier| is_ordered(*earlier, second.index)) {
            return None;
        }
        let place = Position { index: first.index + up.len(), ..first };
        let pair = if goal == Goal::Swapped { [second.index, first.index] } else { [first.index, second.index] };
        let mut function = self.function.clone();
        for (to, from) in (first.index..).zip(up.iter().chain(&pair).chain(&down[1..])) {
            function.block_mut(first.block).insts.set(to, insts[*from].clone());
        }
        Some((function, place))
    }

    /// The ordering of one operation that stands for two.
    fn joined(&self, first: Position, second: Position) -> Option<Atomic> {
        let (a, b) = (self.effect(first), self.effect(second));
        let atomic = join(a.atomic.as_ref()?, b.atomic.as_ref()?)?;
        (!a.volatile && !b.volatile && (self.may_reorder || a.atomic == b.atomic)).then_some(atomic)
    }

    /// Makes one of two fences, of two stores, or of two like updates.
    fn merge(&self, first: Position, second: Position) -> Option<Function> {
        let (a, b) = (self.effect(first), self.effect(second));
        let atomic = self
            .joined(first, second)
            .filter(|_| a.kind == b.kind && (a.kind == Kind::Fence || a.has_same_address(b)))?;
        let (mut function, at) = self.reorder(first, second, Goal::Adjacent)?;
        let next = Position { index: at.index + 1, ..at };
        match (&self.function.inst(first).op, &self.function.inst(second).op) {
            (Op::Fence(_), _) | (Op::Store { .. }, _) => {
                function.remove(at);
            }
            (Op::AtomicRmw { op, value: x, .. }, Op::AtomicRmw { op: same, value: y, .. })
                if op == same && x.ty == y.ty && &**op != "nand" =>
            {
                let old = self.function.inst(first).as_operand().filter(|old| old != y)?;
                let between = written(&mut function, Position { index: next.index + 1, ..at }, op, old, x)?;
                function.replace(next, &between);
                let length = function.block(at.block).insts.len();
                let both = written(&mut function, at, if &**op == "sub" { "add" } else { op }, x.clone(), y)?;
                let at = Position { index: at.index + function.block(at.block).insts.len() - length, ..at };
                if let Op::AtomicRmw { value, access, .. } = &mut function.inst_mut(at).op {
                    (*value, access.atomic) = (both, Some(atomic));
                }
                return Some(function);
            }
            _ => return None,
        }
        set_atomic(function.inst_mut(at), atomic);
        Some(function)
    }

    /// Lets a load take the value that an earlier access to its address read or wrote.
    fn forward(&self, first: Position, load: Position) -> Option<Function> {
        let (a, b) = (self.effect(first), self.effect(load));
        if b.kind != Kind::Load || !a.has_same_address(b) || !self.dominators.precedes(first, load) {
            return None;
        }
        let mut atomic = self.joined(first, load)?;
        if !self.between(first, load)?.into_iter().all(|at| self.effect(at).lets_pass(b)) {
            return None;
        }
        let mut function = self.function.clone();
        let (earlier, mut load) = (self.function.inst(first), load);
        let value = match &earlier.op {
            Op::Load { .. } => earlier.as_operand()?,
            // A load of the thread's own store acquires nothing.
            Op::Store { value, .. } if !b.is_seq_cst() || a.is_seq_cst() => {
                atomic = a.atomic.clone()?;
                value.clone()
            }
            Op::AtomicRmw { op, value, .. } => {
                let length = function.block(load.block).insts.len();
                let value = written(&mut function, load, op, earlier.as_operand()?, value)?;
                load.index += function.block(load.block).insts.len() - length;
                value
            }
            _ => return None,
        };
        if value.ty != function.inst(load).ty {
            return None;
        }
        set_atomic(function.inst_mut(first), atomic);
        function.replace(load, &value);
        Some(function)
    }

    /// The instructions on the paths from `first` to `second`. `None` if `second` can repeat without `first`.
    fn between(&self, first: Position, second: Position) -> Option<Vec<Position>> {
        Some(between(self.function, &self.cfg, first, second)).filter(|found| !found.contains(&second))
    }

    /// The blocks of the innermost loop that holds `block`, with its header and its latches.
    pub fn loop_around(&self, block: BlockId) -> Option<(FxHashSet<BlockId>, BlockId, Vec<BlockId>)> {
        std::iter::successors(Some(block), |block| self.dominators.immediate(*block)).find_map(|header| {
            let latches = self.cfg.predecessors(header).iter().copied();
            let latches = latches
                .filter(|latch| self.cfg.is_reachable(*latch) && self.dominators.dominates(header, *latch))
                .collect_vec();
            let (mut blocks, mut work) = (FxHashSet::from_iter([header]), latches.clone());
            while let Some(member) = work.pop() {
                if blocks.insert(member) {
                    work.extend(self.cfg.predecessors(member));
                }
            }
            (!latches.is_empty() && blocks.contains(&block)).then_some((blocks, header, latches))
        })
    }

    /// Lets every trip of a loop that surely ends share one monotonic load.
    fn hoist(&self, load: Position) -> Option<Function> {
        let effect = self.effect(load);
        let address = effect.address.as_ref()?;
        let is_relaxed = effect.kind == Kind::Load && !effect.volatile && !effect.acquires();
        let (blocks, header, latches) = self.loop_around(load.block).filter(|_| is_relaxed)?;
        let entry = *self.cfg.predecessors(header).iter().filter(|block| !blocks.contains(block)).exactly_one().ok()?;
        let is_invariant = |operand: &Operand| {
            operand
                .as_local()
                .and_then(|value| self.function.definition(value))
                .is_none_or(|at| !blocks.contains(&at.block))
        };
        let members =
            self.function.positions().map(|(at, _)| at).filter(|at| blocks.contains(&at.block) && *at != load);
        let ends = self.function.before_terminator(entry);
        let is_free = members.chain([ends]).all(|at| self.effect(at).lets_pass(effect));
        let has_promises =
            self.function.attrs.has("memory") || self.function.params.iter().any(|param| param.attrs.has("noalias"));
        let is_certain =
            (address.is_safe && !has_promises) || (load.block == header && self.cfg.successors(entry).len() == 1);
        let [latch] = latches[..] else { return None };
        let counts = [header, latch].into_iter().any(|exit| self.counts(exit, header, latch, &blocks, &is_invariant));
        // Once a trip: in an irreducible cycle the load could still repeat for ever.
        let start = Position { block: header, index: 0 };
        if !(is_free && is_certain && counts && is_invariant(&address.pointer) && self.between(start, load).is_some()) {
            return None;
        }
        let mut function = self.function.clone();
        let mut inst = Arc::unwrap_or_clone(function.remove(load));
        inst.metadata.clear();
        function.insert(ends, inst);
        Some(function)
    }

    /// Whether `exit` leaves the loop once a counter that steps by one has reached a fixed bound.
    fn counts(
        &self,
        exit: BlockId,
        header: BlockId,
        latch: BlockId,
        blocks: &FxHashSet<BlockId>,
        is_invariant: &dyn Fn(&Operand) -> bool,
    ) -> bool {
        let definition = |operand: &Operand| Some(self.function.inst(self.function.definition(operand.as_local()?)?));
        let Some(Op::CondBr { condition, then, otherwise }) =
            self.function.block(exit).terminator().map(|inst| &inst.op)
        else {
            return false;
        };
        let Some(Op::ICmp { predicate, lhs, rhs, .. }) = definition(condition).map(|inst| &inst.op) else {
            return false;
        };
        let leaves_on_equality = match predicate {
            IntPredicate::Eq | IntPredicate::Uge | IntPredicate::Sge => !blocks.contains(then),
            IntPredicate::Ne | IntPredicate::Ult | IntPredicate::Slt => !blocks.contains(otherwise),
            _ => false,
        };
        let mut phis = self.function.block(header).insts.iter();
        let is_counter = phis.any(|phi| {
            let (Op::Phi { incoming, .. }, Type::Int(_), Some(counter)) = (&phi.op, &phi.ty, phi.as_operand()) else { return false };
            incoming.iter().filter(|(_, from)| *from == latch).any(|(next, _)| {
                let is_step = |step: &Operand| [1, -1].into_iter().any(|by| *step == Operand::int(phi.ty.clone(), by));
                let steps = matches!(definition(next).map(|inst| &inst.op),
                    Some(Op::Binary { op: BinaryOp::Add | BinaryOp::Sub, lhs, rhs, .. }) if *lhs == counter && is_step(rhs));
                steps && (lhs == next || *lhs == counter)
            })
        });
        leaves_on_equality && is_counter && is_invariant(rhs)
    }

    /// Folds a fence into the neighbour that it acquires or releases through.
    fn fuse(&self, first: Position, second: Position) -> Option<Function> {
        let (a, b) = (self.effect(first), self.effect(second));
        let (x, y) = (a.atomic.as_ref()?, b.atomic.as_ref()?);
        let (kept, fence, gained) = match (a.kind, b.kind) {
            (Kind::Fence, Kind::Store | Kind::Update) if a.releases() => (1, x, Ordering::Release),
            (Kind::Load | Kind::Update, Kind::Fence) if b.acquires() => (0, y, Ordering::Acquire),
            (Kind::Fence, Kind::Fence) if a.acquires() && b.releases() => (0, y, Ordering::Release),
            _ => return None,
        };
        let is_adjacent =
            (first.index + 1..second.index).all(|index| self.effect(Position { index, ..first }).kind == Kind::Pure);
        let own = [x, y][kept];
        let is_comparable = own.ordering != Ordering::Unordered && (fence.scope.is_none() || fence.scope == own.scope);
        let atomic = join(own, &Atomic { ordering: gained, scope: own.scope.clone() })
            .filter(|_| is_adjacent && is_comparable)?;
        let mut function = self.function.clone();
        let inst = function.inst_mut([first, second][kept]);
        match &mut inst.op {
            // Only the ordering on success is raised, from what it was.
            Op::CmpXchg { access: Access { atomic: Some(success), .. }, .. } => {
                *success = join(success, &Atomic { ordering: gained, scope: own.scope.clone() })?
            }
            Op::Load { access, .. } | Op::Store { access, .. } | Op::AtomicRmw { access, .. } => {
                access.atomic = Some(atomic)
            }
            op => *op = Op::Fence(atomic),
        }
        function.remove([second, first][kept]);
        Some(function)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Adjacent,
    Swapped,
}

/// Also drops the metadata, whose promises were about one of the two operations only.
fn set_atomic(inst: &mut Inst, atomic: Atomic) {
    inst.metadata.clear();
    match &mut inst.op {
        Op::Load { access, .. } | Op::Store { access, .. } | Op::AtomicRmw { access, .. } => {
            access.atomic = Some(atomic)
        }
        op => *op = Op::Fence(atomic),
    }
}

/// What `atomicrmw op` writes, computed before `at`.
pub(super) fn written(
    function: &mut Function,
    at: Position,
    op: &str,
    old: Operand,
    operand: &Operand,
) -> Option<Operand> {
    let op = match op {
        "xchg" => return Some(operand.clone()),
        "add" => BinaryOp::Add,
        "sub" => BinaryOp::Sub,
        "and" => BinaryOp::And,
        "or" => BinaryOp::Or,
        "xor" => BinaryOp::Xor,
        "nand" => {
            let both = written(function, at, "and", old, operand)?;
            let (after, ones) = (Position { index: at.index + 1, ..at }, Operand::int(both.ty.clone(), -1));
            return written(function, after, "xor", both, &ones);
        }
        "max" | "min" | "umax" | "umin" => {
            let name = format!("llvm.{}{op}", if op.starts_with('u') { "" } else { "s" });
            return Some(Builder::at(function, at).call(&name, operand.ty.clone(), vec![old, operand.clone()]));
        }
        _ => return None,
    };
    Some(Builder::at(function, at).binary(op, Flags::NONE, old, operand.clone()))
}
