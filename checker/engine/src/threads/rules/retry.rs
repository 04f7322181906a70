//! A loop that retries a `cmpxchg` until it succeeds is one `atomicrmw`.
//!
//! The trips that fail only read, which takes no outcome away from other threads, and the last one is the update. That the
//! loop ends is taken from the LangRef's atomics guide, which gives it as the expansion of `atomicrmw`. The new function is
//! undefined unless the loop would write what the `atomicrmw` does, so a wrong guess at the operation proves nothing.

use itertools::Itertools;
use tv_parser::ir::{
    Access, BinaryOp, BlockId, CastOp, Flags, Function, Inst, IntPredicate, Name, Op, Operand, Ordering, Type,
};
use tv_parser::{Builder, Position, Uses};

use super::effect::{Kind, strongest};
use super::moves::{Moves, written};

/// A block that branches to itself until its one `cmpxchg` succeeds.
struct Retry<'a> {
    block: BlockId,
    entry: BlockId,
    exit: BlockId,
    /// The phi, which is the first instruction, and its value on entry.
    guess: Operand,
    first: &'a Operand,
    exchange: &'a Inst,
    pointer: &'a Operand,
    new: &'a Operand,
    access: &'a Access,
}

/// Functions that this one refines, each with one of its loops made one of the `operations`.
pub(super) fn as_updates(moves: &Moves, function: &Function, operations: &[Name]) -> Vec<Function> {
    let mut found = Vec::new();
    for retry in function.block_ids().filter_map(|block| Retry::of(moves, function, block)) {
        let operands = function.block(retry.block).insts.iter().skip(1).flat_map(|inst| inst.op.operands());
        let operands = operands.filter(|one| one.ty == retry.guess.ty && !retry.defines(function, one)).dedup();
        let guesses = operations.iter().cartesian_product(operands.collect_vec());
        found.extend(guesses.filter_map(|(op, operand)| retry.as_update(moves, function, op, operand)));
    }
    found
}

fn definition<'a>(function: &'a Function, operand: &Operand) -> Option<&'a Op> {
    Some(&function.inst(function.definition(operand.as_local()?)?).op)
}

fn uncast<'a>(function: &'a Function, operand: &'a Operand) -> &'a Operand {
    match definition(function, operand) {
        Some(Op::Cast { op: CastOp::BitCast, value, .. }) => value,
        _ => operand,
    }
}

impl<'a> Retry<'a> {
    fn of(moves: &Moves, function: &'a Function, block: BlockId) -> Option<Retry<'a>> {
        let insts = &function.block(block).insts;
        let (Op::Phi { incoming, .. }, Op::CondBr { condition, then, otherwise }) =
            (&insts.front()?.op, &insts.back()?.op)
        else {
            return None;
        };
        let ((first, entry), (again, _)) = incoming.iter().sorted_by_key(|(_, from)| *from == block).collect_tuple()?;
        let is_harmless = |index: usize| match &insts[index].op {
            Op::Binary { op, .. } => !matches!(op, BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem),
            Op::Call(call) => {
                let has_promises = call.arg_attrs.iter().chain([&call.ret_attrs]).any(|attrs| !attrs.0.is_empty());
                !has_promises && moves.effect(Position { block, index }).kind == Kind::Pure
            }
            op => matches!(op, Op::ICmp { .. } | Op::Select { .. } | Op::Cast { .. } | Op::ExtractValue { .. }),
        };
        let exchange = &insts[(1..insts.len() - 1).filter(|&index| !is_harmless(index)).exactly_one().ok()?];
        let Op::CmpXchg { pointer, expected, new, access, failure, .. } = &exchange.op else { return None };
        let (guess, pair, success) = (insts[0].as_operand()?, exchange.as_operand()?, access.atomic.as_ref()?.ordering);
        let is_member = |operand: &Operand, index: u32| matches!(definition(function, operand), Some(Op::ExtractValue { aggregate, indices }) if *aggregate == pair && indices[..] == [index]);
        let retry = Retry { block, entry: *entry, exit: *then, guess, first, exchange, pointer, new, access };
        let is_retry = *otherwise == block
            && *then != block
            && is_member(condition, 1)
            && is_member(uncast(function, again), 0)
            && *uncast(function, expected) == retry.guess
            && matches!(retry.guess.ty, Type::Int(_) | Type::Float(_))
            && !retry.defines(function, pointer);
        (is_retry && !access.volatile && strongest(success, *failure) == success).then_some(retry)
    }

    fn defines(&self, function: &Function, operand: &Operand) -> bool {
        operand.as_local().and_then(|value| function.definition(value)).is_some_and(|at| at.block == self.block)
    }

    /// The atomic load that only seeds the loop, just before it.
    fn seed(&self, moves: &Moves, function: &Function) -> Option<Position> {
        let at = function.definition(self.first.as_local()?).filter(|at| at.block == self.entry)?;
        let (load, last) = (function.inst(at), function.before_terminator(self.entry));
        let Op::Load { pointer, access, .. } = &load.op else { return None };
        let (own, theirs) = (access.atomic.as_ref()?, self.access.atomic.as_ref()?);
        let is_seed = pointer == self.pointer
            && !access.volatile
            && access.align <= self.access.align
            && own.scope == theirs.scope
            && strongest(own.ordering, Ordering::Monotonic) == Ordering::Monotonic
            && load.metadata.iter().all(|one| &*one.kind == "dbg")
            && Uses::of(function).users(load.result?).len() == 1
            && matches!(function.inst(last).op, Op::Br(_))
            && (at.index + 1..last.index).all(|index| moves.effect(Position { index, ..at }).kind == Kind::Pure);
        is_seed.then_some(at)
    }

    fn as_update(&self, moves: &Moves, old: &Function, op: &Name, operand: &Operand) -> Option<Function> {
        let mut function = old.clone();
        let start = Position { block: self.block, index: 0 };
        function.set_terminator(self.block, Op::Br(self.exit));
        let update = Op::AtomicRmw {
            op: op.clone(),
            pointer: self.pointer.clone(),
            value: operand.clone(),
            access: self.access.clone(),
        };
        *function.inst_mut(start) =
            Inst { op: update, result: self.guess.as_local(), ty: self.guess.ty.clone(), ..self.exchange.clone() };

        let place = |function: &Function| function.definition(self.exchange.result?);
        let mut equal = vec![(self.guess.clone(), self.guess.clone())];
        if let Type::Float(_) = self.guess.ty {
            // Two sums may be different NaNs, so it has to be the very instruction.
            let Op::Binary { op: own, flags: Flags::NONE, lhs, rhs } = definition(old, uncast(old, self.new))? else {
                return None;
            };
            let is_same = matches!((own, &**op), (BinaryOp::FAdd, "fadd") | (BinaryOp::FSub, "fsub"));
            (is_same && *lhs == self.guess && rhs == operand && !old.attrs.has("strictfp")).then_some(())?;
        } else {
            let at = place(&function)?;
            equal.push((self.new.clone(), written(&mut function, at, op, self.guess.clone(), operand)?));
        }
        let seed = self.seed(moves, old);
        equal.extend(seed.is_none().then(|| (self.first.clone(), self.first.clone())));

        let at = place(&function)?;
        let mut b = Builder::at(&mut function, at);
        b.span = self.exchange.span;
        let bits = |b: &mut Builder, value: Operand| b.cast(CastOp::BitCast, value, self.new.ty.clone());
        for (one, other) in equal {
            // It is undefined for poison and undef too, as the loop's branch is.
            let [one, other] = [one, other].map(|value| bits(&mut b, value));
            let holds = b.icmp(IntPredicate::Eq, one, other);
            b.call("llvm.assume", Type::Void, vec![holds]);
        }
        let members = [bits(&mut b, self.guess.clone()), Operand::int(Type::Int(1), 1)];
        let pair = members
            .into_iter()
            .zip(0..)
            .fold(Operand::poison(self.exchange.ty.clone()), |aggregate, (element, index)| {
                b.push(Op::InsertValue { aggregate, element, indices: vec![index] })
            });
        function.replace(place(&function)?, &pair);
        if let Some(at) = seed {
            function.remove(at);
        }
        Some(function)
    }
}
