//! Whether a body keeps `initializes`: on every path it writes those bytes through the parameter, before anything may
//! read them through it, and before it returns.

use tv_parser::ir::{AttributeArg, Call, Inst, Op, Operand};
use tv_semantics::{Arg, May};

use super::indexed::{Indexed, calls, is_copied, is_plain, is_transfer, is_volatile};
use super::pointers::{Origins, Pointers};

/// So many calls deep, callees are looked into.
const DEPTH: u32 = 2;

/// Half-open ranges of bytes that may not have been written yet. They may overlap.
type Open = Vec<(i64, i64)>;

pub(super) fn initialises(pointers: &Pointers, param: usize, bytes: &[(i64, i64)]) -> bool {
    let function = pointers.function;
    let mut at_entry: Vec<Option<Open>> = vec![None; function.blocks.len()];
    at_entry[0] = Some(bytes.to_vec());
    let mut pending = vec![tv_parser::ir::BlockId(0)];
    while let Some(block) = pending.pop() {
        let mut walk = Walk { pointers, param, open: at_entry[block.0 as usize].clone().unwrap_or_default() };
        for (index, inst) in function.block(block).insts.iter().enumerate() {
            let is_lost = |capture: &super::pointers::Capture| {
                (capture.at.block, capture.at.index) == (block, index)
                    && capture.of.meets(Origins::param(param))
                    && capture.components.intersects(Arg::KEEP)
            };
            if !walk.open.is_empty()
                && (!walk.step(inst) || pointers.captures.iter().any(is_lost) && !walk.open.is_empty())
            {
                return false;
            }
        }
        for &next in pointers.cfg.successors(block).iter().filter(|_| !walk.open.is_empty()) {
            let known = at_entry[next.0 as usize].get_or_insert_default();
            let is_new = |new: &&(i64, i64)| !known.iter().any(|old| old.0 <= new.0 && new.1 <= old.1);
            let more: Open = walk.open.iter().filter(is_new).copied().collect();
            pending.extend((!more.is_empty()).then_some(next));
            known.extend(more);
        }
    }
    true
}

/// Whether a call surely makes no atomic or volatile write.
fn writes_plainly(indexed: &Indexed, call: &Call, depth: u32) -> bool {
    let is_harmless = |inst: &Inst| match inst.op.call() {
        Some(inner) if is_transfer(inner) => !is_volatile(inst),
        Some(inner) if calls(inner, "lifetime") || !indexed.effects(inner).any_arg(Arg::WRITE) => true,
        Some(inner) => depth > 0 && writes_plainly(indexed, inner, depth - 1),
        None => inst.op.access().is_none() || is_plain(&inst.op),
    };
    indexed.callee(call).is_some_and(|callee| {
        indexed.is_binding(callee)
            && callee.insts().all(|inst| is_harmless(inst))
            && Pointers::of(indexed, callee).is_some_and(|pointers| {
                (0..callee.params.len()).all(|index| !pointers.captured(Origins::param(index)).intersects(Arg::KEEP))
            })
    })
}

struct Walk<'a> {
    pointers: &'a Pointers<'a>,
    param: usize,
    open: Open,
}

impl Walk<'_> {
    /// False if the instruction may see a byte that is open.
    fn step(&mut self, inst: &Inst) -> bool {
        let size = |ty| self.pointers.indexed.stored_size(ty);
        match &inst.op {
            Op::Ret(_) => false,
            Op::Load { pointer, .. } => self.may_read(pointer, size(&inst.ty)),
            Op::Store { pointer, value, .. } if is_plain(&inst.op) => {
                self.write(pointer, size(&value.ty).map(|size| (0, size as i64)));
                true
            }
            Op::Store { pointer, .. } | Op::AtomicRmw { pointer, .. } | Op::CmpXchg { pointer, .. } => {
                self.may_read(pointer, None)
            }
            Op::Call(call) if is_transfer(call) && !is_volatile(inst) => {
                let length = call.args[2].as_u64().filter(|&length| length < 1 << 40);
                let may_read = self.may_read(&call.args[1], length);
                self.write(&call.args[0], length.map(|length| (0, length as i64)));
                may_read
            }
            op => op.call().is_none_or(|call| self.call(inst, call)),
        }
    }

    fn call(&mut self, inst: &Inst, call: &Call) -> bool {
        let (indexed, effects) = (self.pointers.indexed, self.pointers.indexed.effects(call));
        let is_copy = |index: usize| indexed.argument_attributes(call, index).any(is_copied);
        let is_used = |&index: &usize| {
            self.is_ours(&call.args[index]) && (effects.lets(index, Arg::ACCESS | Arg::KEEP) || is_copy(index))
        };
        match (0..call.args.len()).filter(is_used).collect::<Vec<_>>()[..] {
            [] => true,
            [index] if !is_copy(index) && (matches!(inst.op, Op::Call(_)) || !effects.allows(May::UNWIND)) => {
                for attributes in indexed.argument_attributes(call, index) {
                    if let Some(AttributeArg::Intervals(written)) = attributes.get("initializes") {
                        written.iter().for_each(|&bytes| self.write(&call.args[index], Some(bytes)));
                    }
                }
                // Even a callee that only writes may do so atomically, which is undefined for an open byte.
                self.open.is_empty()
                    || !effects.lets(index, Arg::READ | Arg::KEEP)
                        && !effects.allows(May::SYNC)
                        && writes_plainly(indexed, call, DEPTH)
            }
            _ => false,
        }
    }

    fn is_ours(&self, pointer: &Operand) -> bool {
        self.pointers.origins(pointer).meets(Origins::param(self.param))
    }

    fn may_read(&self, pointer: &Operand, size: Option<u64>) -> bool {
        let is_written = |((_, start), size): ((usize, i64), u64)| {
            self.open.iter().all(|&(low, high)| high <= start || start + size as i64 <= low)
        };
        !self.is_ours(pointer) || self.pointers.distance(pointer).zip(size).is_some_and(is_written)
    }

    fn write(&mut self, pointer: &Operand, bytes: Option<(i64, i64)>) {
        let place = self.pointers.distance(pointer).filter(|place| place.0 == self.param);
        let Some(((_, start), (from, to))) = place.zip(bytes) else { return };
        let (from, to) = (start.saturating_add(from), start.saturating_add(to));
        let left = self.open.iter().flat_map(|&(low, high)| [(low, high.min(from)), (low.max(to), high)]);
        self.open = left.filter(|(low, high)| low < high).collect();
    }
}
