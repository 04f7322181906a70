//! How the values of one run follow from the cells of its input, rebuilt from the tape.
//!
//! Only values that depend on a cell have nodes. Each access is taken to be at the address that it had.

use rustc_hash::FxHashMap;
use tv_interpreter::{Happened, Taped};
use tv_parser::ir::{BinaryOp, IntPredicate};
use tv_term::work;

use super::code::{Code, Inst, Meaning, Operand};
use crate::input::{CallId, Cell, Kind, Space, mask, signed};
use crate::trial::{Read, Run};

/// A value of the run, with its node if it depends on the input.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Use {
    pub bits: u64,
    pub node: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Cell(Cell),
    Binary(BinaryOp),
    /// These two have the width of their operands.
    Compare(IntPredicate, u32),
    Resize {
        from: u32,
        is_signed: bool,
    },
    Select,
    /// Takes the data, the address, and the cell that the latest callee could have written there.
    Load,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub op: Op,
    pub width: u32,
    pub bits: u64,
    pub args: [Use; 3],
}

/// One execution of a branch, a switch or a comparison, with an operand that depends on the input.
#[derive(Clone, Copy)]
pub(crate) struct Decision {
    pub place: u32,
    pub operands: [Use; 2],
}

#[derive(Default)]
pub(crate) struct Graph {
    /// Each comes after those that it uses.
    pub nodes: Vec<Node>,
    pub decisions: Vec<Decision>,
    /// The operands of the instruction at which the run stopped.
    pub last: Vec<Use>,
}

struct Builder<'a> {
    graph: Graph,
    code: &'a Code,
    slots: Vec<Use>,
    /// The latest value at each address, with the position at which it came there.
    memory: FxHashMap<u64, (Use, usize)>,
    /// The latest call that may write, with its position.
    writer: Option<(CallId, usize)>,
    /// The result of the body that has just returned.
    returned: Option<Use>,
}

impl Graph {
    pub fn new(code: &Code, run: &Run) -> Graph {
        work::spend(2 * run.tape.len() as u64 + 50);
        let (slots, memory) = (vec![Use::default(); code.slots], FxHashMap::default());
        let mut builder = Builder { graph: Graph::default(), code, slots, memory, writer: None, returned: None };
        let count = run.reads.iter().take_while(|read| Space::is_argument(read.cell.address)).count();
        let (arguments, mut reads) = run.reads.split_at(count);
        for read in arguments {
            builder.slots[code.params as usize + Space::argument_index(read.cell.address)] = builder.cell(read);
        }
        let mut calls = run.calls.iter().peekable();
        for (position, step) in run.tape.iter().enumerate() {
            let own;
            (own, reads) = reads.split_at(reads.iter().take_while(|read| read.position <= position).count());
            while let Some(call) = calls.next_if(|call| call.position <= position) {
                builder.writer = if call.may_write { Some((call.id, position)) } else { builder.writer };
                for &(cell, bits) in &call.writes {
                    let value = builder.cell(&Read { cell, bits, position });
                    builder.memory.insert(cell.address, (value, position + 1));
                }
            }
            builder.step(step, run.tape.get(position + 1), own, position);
        }
        let operands = code.insts.get(run.stopped_at as usize).into_iter().flat_map(|inst| &inst.operands);
        let mut last: Vec<Use> = operands.map(|&operand| builder.operand(operand)).collect();
        last.extend(reads.last().map(|read| builder.cell(read)));
        Graph { last, ..builder.graph }
    }
}

impl Builder<'_> {
    fn operand(&self, operand: Operand) -> Use {
        match operand {
            Operand::Constant(bits) => Use { bits, node: None },
            Operand::Slot(slot) => self.slots[slot as usize],
        }
    }

    fn node(&mut self, op: Op, width: u32, bits: u64, args: &[Use]) -> Use {
        if !matches!(op, Op::Cell(_)) && args.iter().all(|arg| arg.node.is_none()) {
            return Use { bits, node: None };
        }
        let args = [0, 1, 2].map(|index| args.get(index).copied().unwrap_or_default());
        self.graph.nodes.push(Node { op, width, bits, args });
        Use { bits, node: Some(self.graph.nodes.len() as u32 - 1) }
    }

    fn cell(&mut self, read: &Read) -> Use {
        self.node(Op::Cell(read.cell), read.cell.width(), read.bits, &[])
    }

    fn decide(&mut self, place: u32, operands: [Use; 2]) {
        if operands.iter().any(|operand| operand.node.is_some()) {
            self.graph.decisions.push(Decision { place, operands });
        }
    }

    /// `reads` are the cells that the step is the first to read.
    fn step(&mut self, step: &Taped, next: Option<&Taped>, reads: &[Read], position: usize) {
        let inst = &self.code.insts[step.place as usize];
        let args = [0, 1, 2].map(|index| inst.operands.get(index).map(|&it| self.operand(it)).unwrap_or_default());
        let (width, bits) = (inst.width, step.bits);
        let value = match (&inst.meaning, step.what) {
            (meaning, Happened::Jumped) => {
                if matches!(meaning, Meaning::Branch | Meaning::Switch(_)) {
                    self.decide(step.place, [args[0], Use::default()]);
                }
                return self.enter_block(inst.block, bits as usize);
            }
            (_, Happened::Entered) => {
                let params = next.map_or(0..0, |next| self.code.insts[next.place as usize].params.clone());
                return params
                    .zip(&inst.operands)
                    .for_each(|(param, &arg)| self.slots[param as usize] = self.operand(arg));
            }
            (_, Happened::Returned) => return self.returned = Some(args[0]),
            (Meaning::Phi(_), _) => Use { bits, ..self.slots[step.place as usize] },
            (Meaning::Store, _) => {
                self.memory.insert(args[0].bits, (args[1], position + 1));
                return;
            }
            (Meaning::Load(kind), _) => self.load(*kind, inst, bits, (args[0], reads, position)),
            (Meaning::Binary(op), Happened::Gave) => self.node(Op::Binary(*op), width, bits, &args),
            (Meaning::Compare(predicate), Happened::Gave) => {
                self.decide(step.place, [args[0], args[1]]);
                self.node(Op::Compare(*predicate, inst.operand_width), 1, bits, &args)
            }
            (&Meaning::Resize { is_signed }, Happened::Gave) => {
                self.node(Op::Resize { from: inst.operand_width, is_signed }, width, bits, &args)
            }
            (Meaning::Select, Happened::Gave) => self.node(Op::Select, width, bits, &args),
            (Meaning::Pick(predicate), Happened::Gave) => {
                self.decide(step.place, [args[0], args[1]]);
                let is_first = u64::from(bits == args[0].bits && bits != args[1].bits);
                let is_first = self.node(Op::Compare(*predicate, width), 1, is_first, &args[..2]);
                self.node(Op::Select, width, bits, &[is_first, args[0], args[1]])
            }
            (Meaning::Offset(strides), Happened::Gave) => self.offset(inst, strides, bits),
            _ => match (self.returned.take(), reads) {
                (Some(result), _) => Use { bits, ..result },
                (None, [result]) if width > 0 => self.cell(result),
                (None, [first, .., last]) => {
                    let args = [self.cell(first), self.cell(last), args[0]];
                    self.node(Op::Other, width, bits, &args)
                }
                (None, _) => self.node(Op::Other, width, bits, &args),
            },
        };
        self.slots[step.place as usize] = value;
    }

    /// Gives the phis at `start` their values, all at once.
    fn enter_block(&mut self, from: u32, start: usize) {
        let incoming = |inst: &Inst| {
            let Meaning::Phi(blocks) = &inst.meaning else { return None };
            Some(self.operand(inst.operands[blocks.iter().position(|&block| block == from)?]))
        };
        let values: smallvec::SmallVec<[Use; 8]> = self.code.insts[start..].iter().map_while(incoming).collect();
        self.slots[start..start + values.len()].copy_from_slice(&values);
    }

    fn load(&mut self, kind: Kind, inst: &Inst, bits: u64, (address, reads, position): (Use, &[Read], usize)) -> Use {
        let (data, since) = match (reads, self.memory.get(&address.bits)) {
            ([read], _) => {
                let data = self.cell(read);
                self.memory.insert(address.bits, (data, 0));
                (data, if Space::is_memory(read.cell.address) { 0 } else { position })
            }
            (_, Some(&(data, since))) if data.bits == bits => (data, since),
            (_, Some(&(data, since))) => (self.node(Op::Other, inst.width, bits, &[data]), since),
            (_, None) => (Use { bits, node: None }, position),
        };
        let writer = self.writer.filter(|&(_, at)| since <= at && at < position).map(|(call, _)| call);
        let cell = Cell { address: address.bits, size: inst.width.div_ceil(8), kind, writer };
        let written = if writer.is_some() { self.cell(&Read { cell, bits, position }) } else { Use::default() };
        if address.node.is_none() && written.node.is_none() {
            return data;
        }
        self.node(Op::Load, inst.width, bits, &[data, address, written])
    }

    /// The base plus each index that depends on the input, plus a constant for the rest.
    fn offset(&mut self, inst: &Inst, strides: &[(u64, u32)], bits: u64) -> Use {
        let (mut sum, width) = (self.operand(inst.operands[0]), inst.width);
        let wrapped = |bits: u64| bits & mask(width);
        for (&index, &(stride, from)) in inst.operands[1..].iter().zip(strides) {
            let index = self.operand(index);
            if index.node.is_some() {
                let count = wrapped(signed(index.bits, from) as u64);
                let count = self.node(Op::Resize { from, is_signed: true }, width, count, &[index]);
                let stride = Use { bits: wrapped(stride), node: None };
                let step = wrapped(count.bits.wrapping_mul(stride.bits));
                let step = self.node(Op::Binary(BinaryOp::Mul), width, step, &[count, stride]);
                sum = self.node(
                    Op::Binary(BinaryOp::Add),
                    width,
                    wrapped(sum.bits.wrapping_add(step.bits)),
                    &[sum, step],
                );
            }
        }
        let rest = Use { bits: wrapped(bits.wrapping_sub(sum.bits)), node: None };
        if rest.bits == 0 { sum } else { self.node(Op::Binary(BinaryOp::Add), width, bits, &[sum, rest]) }
    }
}
