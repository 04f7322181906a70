//! The instructions of one side, as far as they pass numbers on, each with how near it is to the change.

use std::collections::VecDeque;
use std::sync::Arc;

use itertools::Itertools;
use smallvec::SmallVec;
use tv_interpreter::Program;
use tv_parser::ir::{self, BinaryOp, BlockId, CastOp, Function, IntPredicate, Op, Type};
use tv_parser::{Cfg, DataLayout};

use crate::Subject;
use crate::input::Kind;

/// The nearness of a block from which no changed one can be reached, of any in a callee, and of one where a proof failed.
const FAR: f32 = 0.04;
const IN_CALLEE: f32 = 0.2;
const SUSPECT: f32 = 4.0;

pub(crate) struct Code {
    /// By the interpreter's places.
    pub insts: Vec<Inst>,
    /// A *slot* holds the latest value of an instruction, or of a parameter. The parameters' come after the places.
    pub slots: usize,
    /// The slot of the first parameter of the function that is checked.
    pub params: u32,
}

#[derive(Default)]
pub(crate) struct Inst {
    pub meaning: Meaning,
    pub operands: SmallVec<[Operand; 3]>,
    /// Of the result, and of the first operand. Zero if that is no scalar of at most 64 bits.
    pub width: u32,
    pub operand_width: u32,
    /// The place at which its block begins, and the slots of its function's parameters.
    pub block: u32,
    pub params: std::ops::Range<u32>,
    pub nearness: f32,
}

#[derive(Clone, Copy)]
pub(crate) enum Operand {
    Constant(u64),
    Slot(u32),
}

#[derive(Default)]
pub(crate) enum Meaning {
    Binary(BinaryOp),
    Compare(IntPredicate),
    Resize {
        is_signed: bool,
    },
    Select,
    /// The first operand if the comparison of the two holds, and else the second.
    Pick(IntPredicate),
    /// With the stride and the width of each index.
    Offset(Vec<(u64, u32)>),
    Load(Kind),
    /// Takes the pointer, then the value.
    Store,
    /// With the block of each operand.
    Phi(Vec<u32>),
    Branch,
    Switch(Vec<u64>),
    Call,
    #[default]
    Other,
}

impl Operand {
    pub fn value(self, slots: &[u64]) -> u64 {
        match self {
            Operand::Constant(bits) => bits,
            Operand::Slot(slot) => slots[slot as usize],
        }
    }
}

impl Code {
    pub fn new(program: &mut Program, subject: &Subject, layout: &DataLayout) -> Code {
        let places = program.places();
        let mut code = Code { insts: Vec::new(), slots: places.len(), params: 0 };
        code.insts.resize_with(places.iter().take_while(|place| place.inst.is_none()).count(), Inst::default);
        let bodies = places[code.insts.len()..].iter().map(|place| place.function.clone()).dedup_by(Arc::ptr_eq);
        for function in bodies.collect_vec() {
            let is_checked = function.name == subject.function.name;
            if is_checked {
                code.params = code.slots as u32;
            }
            let nearness = if is_checked { nearness(subject) } else { vec![IN_CALLEE; function.blocks.len()] };
            code.add(&function, &nearness, program, layout);
        }
        code
    }

    fn add(&mut self, function: &Function, nearness: &[f32], program: &mut Program, layout: &DataLayout) {
        let params = self.slots as u32..(self.slots + function.params.len()) as u32;
        self.slots += function.params.len();
        let mut slots = params.clone().collect_vec();
        slots.resize(function.values.len(), 0);
        let (mut starts, mut place) = (Vec::new(), self.insts.len() as u32);
        for block in &function.blocks {
            starts.push(place);
            for inst in &block.insts {
                inst.result.into_iter().for_each(|result| slots[result.0 as usize] = place);
                place += 1;
            }
        }
        for ((block, &start), &nearness) in function.blocks.iter().zip(&starts).zip(nearness) {
            for inst in &block.insts {
                let (meaning, operands) = meaning(inst, &starts, layout);
                let operand_width = operands.first().map_or(0, |operand| width(&operand.ty, layout));
                let operands = operands.into_iter().map(|operand| match operand.as_local() {
                    Some(local) => Operand::Slot(slots[local.0 as usize]),
                    None => {
                        Operand::Constant(program.constant(0, operand).ok().and_then(|it| it.as_u64()).unwrap_or(0))
                    }
                });
                let (operands, width, params) = (operands.collect(), width(&inst.ty, layout), params.clone());
                self.insts.push(Inst { meaning, operands, width, operand_width, block: start, params, nearness });
            }
        }
    }
}

fn width(ty: &Type, layout: &DataLayout) -> u32 {
    match ty {
        Type::Int(_) | Type::Ptr(_) | Type::Float(_) if layout.bit_size(ty) <= 64 => layout.bit_size(ty) as u32,
        _ => 0,
    }
}

fn meaning<'a>(inst: &'a ir::Inst, starts: &[u32], layout: &DataLayout) -> (Meaning, Vec<&'a ir::Operand>) {
    let operands = inst.op.call().map_or_else(|| inst.op.operands().to_vec(), |call| call.args.iter().collect());
    let is_scalar = |ty: &Type| width(ty, layout) > 0;
    let all_scalar = is_scalar(&inst.ty) && operands.iter().all(|operand| is_scalar(&operand.ty));
    let meaning = match &inst.op {
        Op::Phi { incoming, .. } => Meaning::Phi(incoming.iter().map(|(_, from)| starts[from.0 as usize]).collect()),
        Op::Store { pointer, value, .. } => return (Meaning::Store, vec![pointer, value]),
        Op::CondBr { .. } => Meaning::Branch,
        Op::Switch { value, cases, .. } if is_scalar(&value.ty) => {
            return (Meaning::Switch(cases.iter().filter_map(|(label, _)| label.as_u64()).collect()), vec![value]);
        }
        Op::Call(call) | Op::Invoke { call, .. } => match call.callee_name().and_then(|name| name.get(..10)) {
            Some("llvm.umin.") if all_scalar => Meaning::Pick(IntPredicate::Ult),
            Some("llvm.umax.") if all_scalar => Meaning::Pick(IntPredicate::Ugt),
            Some("llvm.smin.") if all_scalar => Meaning::Pick(IntPredicate::Slt),
            Some("llvm.smax.") if all_scalar => Meaning::Pick(IntPredicate::Sgt),
            _ => Meaning::Call,
        },
        _ if !all_scalar => Meaning::Other,
        Op::Binary { op, .. } if !op.is_float() => Meaning::Binary(*op),
        Op::ICmp { predicate, .. } => Meaning::Compare(*predicate),
        Op::Cast { op, value, to, .. } if ![&value.ty, to].iter().any(|ty| matches!(ty, Type::Float(_))) => {
            Meaning::Resize { is_signed: *op == CastOp::SExt }
        }
        Op::Freeze(_) => Meaning::Resize { is_signed: false },
        Op::Select { .. } => Meaning::Select,
        Op::GetElementPtr { source, indices, .. } => Meaning::Offset(strides(source, indices, layout)),
        Op::Load { .. } => Meaning::Load(match inst.ty {
            Type::Int(width) => Kind::Int(width),
            Type::Float(format) => Kind::Float(format),
            _ => Kind::Pointer,
        }),
        _ => Meaning::Other,
    };
    (meaning, operands)
}

/// A field of a struct has no stride, since its index is a constant.
fn strides(source: &Type, indices: &[ir::Operand], layout: &DataLayout) -> Vec<(u64, u32)> {
    let mut within: Option<&Type> = None;
    let stride = |index: &ir::Operand| {
        let is_field = matches!(within, Some(Type::Struct(_)));
        let position = if is_field { index.as_u64().unwrap_or(0) } else { 0 };
        let element = within.map_or(source, |outer| outer.member(position).unwrap_or(outer));
        within = Some(element);
        (if is_field { 0 } else { layout.alloc_size(element) }, width(&index.ty, layout))
    };
    indices.iter().map(stride).collect()
}

/// For each block, a weight that falls with the number of edges from it to the nearest changed block.
fn nearness(subject: &Subject) -> Vec<f32> {
    let cfg = Cfg::of(subject.function);
    let mut weights = vec![FAR; subject.function.blocks.len()];
    let mut spread = |goals: &[BlockId], weight: f32| {
        let mut is_seen = vec![false; weights.len()];
        let mut open: VecDeque<_> = goals.iter().map(|&block| (block, 1.0)).collect();
        while let Some((block, distance)) = open.pop_front() {
            if is_seen.get_mut(block.0 as usize).is_some_and(|is_seen| !std::mem::replace(is_seen, true)) {
                weights[block.0 as usize] += weight / distance;
                open.extend(cfg.predecessors(block).iter().map(|&earlier| (earlier, distance + 0.5)));
            }
        }
    };
    spread(&subject.changed, 1.0);
    spread(subject.suspect.as_slice(), SUSPECT);
    weights
}
