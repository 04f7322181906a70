//! Refinement by enumerating every input and every behaviour. It shares only the parser with the checker.
//!
//! A value is poison or a set of integers, from which each use picks anew; `undef` is the full set. If some pick
//! gives poison the result is poison, since the source may pick so at every use and the target might.

use itertools::Itertools;
use tv_parser::ir::{self, BlockId, Function, Inst, Metadata, Op, Operand, Type};

use super::arithmetic::{Undefined, compute, mask, width};

/// A function with more runs than this from one start is given up.
const MAX_RUNS: usize = 2000;
/// So is a run that executes more blocks than this.
const MAX_BLOCKS: usize = 400;

/// The caller's bytes, which pointer arguments point at. The two cells of the one `alloca` follow them.
const CALLER_CELLS: usize = 2;
const CELLS: usize = CALLER_CELLS + 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Truth {
    Right,
    Wrong,
    /// Right, because the source is undefined for every input.
    Vacuous,
}

/// Whether `tgt` refines `src`; `None` if there are too many behaviours to tell.
pub fn compare(src: &Function, tgt: &Function, width: u32) -> Option<Truth> {
    let [mut ours, mut theirs] = [src, tgt].map(|function| Machine::new(function, width));
    let (mut allowed, mut actual, mut truth) = (Vec::new(), Vec::new(), Truth::Vacuous);
    for start in starts(src, tgt, width) {
        ours.behaviours(&start, &mut allowed)?;
        if allowed.iter().any(|one| one.ending.is_none() && one.calls.is_empty()) {
            continue;
        }
        theirs.behaviours(&start, &mut actual)?;
        if !actual.iter().all(|actual| allowed.iter().any(|one| one.allows(actual))) {
            return Some(Truth::Wrong);
        }
        truth = Truth::Right;
    }
    Some(truth)
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Value {
    Poison,
    /// Bit `n` says that `n` is a member. Never empty.
    OneOf(u16),
    /// `through` is the index of the parameter that it is based on, if the cell is the caller's.
    Pointer {
        cell: u8,
        through: u8,
    },
}

impl Value {
    fn int(number: u8) -> Value {
        Value::OneOf(1 << number)
    }

    fn undef(width: u32) -> Value {
        Value::OneOf(u16::MAX >> (16 - (1 << width)))
    }

    fn local(index: u8) -> Value {
        Value::Pointer { cell: CALLER_CELLS as u8 + index, through: 0 }
    }

    /// Its possibilities, `None` being poison.
    fn picks(self) -> impl Iterator<Item = Option<u8>> {
        let members = if let Value::OneOf(members) = self { members } else { 0 };
        let rests = std::iter::successors(Some(members), |rest| Some(rest & rest.wrapping_sub(1)).filter(|&r| r != 0));
        rests.map(|rest| (rest != 0).then(|| rest.trailing_zeros() as u8))
    }

    fn certain(self) -> Result<u8, Undefined> {
        self.picks().exactly_one().ok().flatten().ok_or(Undefined)
    }

    fn allows(self, other: Value) -> bool {
        match (self, other) {
            (Value::OneOf(mine), Value::OneOf(theirs)) => theirs & !mine == 0,
            _ => self == Value::Poison,
        }
    }
}

#[derive(PartialEq)]
struct Behaviour {
    /// The argument of each call. Any of them may be the last thing that happens.
    calls: Vec<Value>,
    /// The result and then the caller's memory; `None` for undefined behaviour.
    ending: Option<[Value; 1 + CALLER_CELLS]>,
}

impl Behaviour {
    fn allows(&self, other: &Behaviour) -> bool {
        let all = |mine: &[Value], theirs: &[Value]| mine.iter().zip(theirs).all(|(a, b)| a.allows(*b));
        all(&self.calls, &other.calls)
            && match (&self.ending, &other.ending) {
                (None, _) => self.calls.len() <= other.calls.len(),
                (Some(mine), Some(theirs)) => self.calls.len() == other.calls.len() && all(mine, theirs),
                (Some(_), None) => false,
            }
    }
}

/// Every list of arguments, followed by the caller's bytes. What neither side mentions gets only one value.
fn starts(src: &Function, tgt: &Function, width: u32) -> impl Iterator<Item = Vec<Value>> {
    let operands = src.insts().chain(tgt.insts()).flat_map(|inst| inst.op.operands());
    let mentioned = operands.filter_map(Operand::as_local).map(|id| id.0 as usize).collect_vec();
    let mut pointers = 0;
    let mut options: Vec<Vec<Value>> = Vec::new();
    for (index, param) in src.params.iter().enumerate() {
        options.push(match param.ty {
            _ if !mentioned.contains(&index) => vec![Value::int(0)],
            Type::Int(width) => {
                let odd = [Value::undef(width), Value::Poison].into_iter().filter(|_| !param.attrs.has("noundef"));
                (0..=mask(width)).map(Value::int).chain(odd).collect()
            }
            _ => {
                pointers += 1;
                (0..pointers).map(|cell| Value::Pointer { cell, through: index as u8 }).collect()
            }
        });
    }
    // Programs read only the low bits of a byte, so one more bit stands for all the rest.
    let bytes = (0..=mask(width + 1)).map(Value::int).chain([Value::undef(width + 1), Value::Poison]).collect_vec();
    options
        .extend((0..CALLER_CELLS as u8).map(|cell| if cell < pointers { bytes.clone() } else { vec![Value::Poison] }));
    options.into_iter().multi_cartesian_product()
}

/// An access to one of the caller's bytes.
#[derive(Clone, Copy, PartialEq)]
struct Access {
    cell: u8,
    through: u8,
    /// The number of its `!tbaa` node. Different nodes never alias.
    tag: Option<u32>,
    writes: bool,
}

/// Runs one function, again and again.
struct Machine<'a> {
    blocks: Vec<Vec<&'a Inst>>,
    noalias: Vec<bool>,
    width: u32,
    values: Vec<Value>,
    on_entry: Vec<Value>,
    memory: [Value; CELLS],
    accesses: Vec<Access>,
    calls: Vec<Value>,
    /// Which option each `freeze` takes, counting down from the last.
    script: Vec<usize>,
    position: usize,
}

impl<'a> Machine<'a> {
    fn new(function: &'a Function, width: u32) -> Machine<'a> {
        Machine {
            blocks: function
                .blocks
                .iter()
                .map(|block| block.insts.iter().map(|inst| -> &Inst { inst }).collect())
                .collect(),
            noalias: function.params.iter().map(|param| param.attrs.has("noalias")).collect(),
            width,
            values: vec![Value::Poison; function.values.len()],
            on_entry: Vec::new(),
            memory: [Value::Poison; CELLS],
            accesses: Vec::new(),
            calls: Vec::new(),
            script: Vec::new(),
            position: 0,
        }
    }

    /// Runs the function once for every sequence of answers to its `freeze`s.
    fn behaviours(&mut self, start: &[Value], found: &mut Vec<Behaviour>) -> Option<()> {
        let (args, bytes) = start.split_at(start.len() - CALLER_CELLS);
        found.clear();
        for _ in 0..MAX_RUNS {
            self.values[..args.len()].copy_from_slice(args);
            self.memory = [bytes[0], bytes[1], Value::undef(self.width), Value::undef(self.width)];
            self.accesses.clear();
            self.position = 0;
            let ending = match self.run() {
                Ok(result) => Some([result?, self.memory[0], self.memory[1]]),
                Err(Undefined) => None,
            };
            let behaviour = Behaviour { calls: std::mem::take(&mut self.calls), ending };
            if !found.contains(&behaviour) {
                found.push(behaviour);
            }
            while self.script.pop_if(|left| *left == 0).is_some() {}
            let Some(left) = self.script.last_mut() else { return Some(()) };
            *left -= 1;
        }
        None
    }

    fn run(&mut self) -> Result<Option<Value>, Undefined> {
        let (mut previous, mut current) = (BlockId(0), BlockId(0));
        for _ in 0..MAX_BLOCKS {
            let block = current.0 as usize;
            self.on_entry.clone_from(&self.values);
            for index in 0..self.blocks[block].len() {
                let inst = self.blocks[block][index];
                let value = match &inst.op {
                    Op::Ret(result) => return Ok(result.as_ref().map(|result| self.read(result))),
                    Op::Br(next) => {
                        (previous, current) = (current, *next);
                        break;
                    }
                    Op::CondBr { condition, then, otherwise } => {
                        let next = if self.read(condition).certain()? == 1 { then } else { otherwise };
                        (previous, current) = (current, *next);
                        break;
                    }
                    Op::Phi { incoming, .. } => {
                        let (operand, _) = incoming.iter().find(|(_, from)| *from == previous).expect("verified");
                        read(&self.on_entry, operand)
                    }
                    _ => self.instruction(inst)?,
                };
                if let Some(result) = inst.result {
                    self.values[result.0 as usize] = value;
                }
            }
        }
        Ok(None)
    }

    fn read(&self, operand: &Operand) -> Value {
        read(&self.values, operand)
    }

    fn instruction(&mut self, inst: &Inst) -> Result<Value, Undefined> {
        Ok(match &inst.op {
            Op::Freeze(operand) => {
                let value = self.read(operand);
                let options = if value == Value::Poison { Value::undef(width(&inst.ty)) } else { value };
                if self.position == self.script.len() {
                    self.script.push(options.picks().count() - 1);
                }
                self.position += 1;
                Value::int(options.picks().nth(self.script[self.position - 1]).flatten().expect("a member"))
            }
            Op::Alloca { .. } => Value::local(0),
            Op::GetElementPtr { indices, .. } => self.read(&indices[0]).certain().map_or(Value::Poison, Value::local),
            Op::Load { pointer, .. } => *self.cell(inst, pointer)?,
            Op::Store { value, pointer, .. } => {
                *self.cell(inst, pointer)? = self.read(value);
                Value::Poison
            }
            Op::Call(call) if call.callee_name() == Some("use") => {
                self.calls.push(self.read(&call.args[0]));
                Value::Poison
            }
            Op::Call(call) if call.callee_name() == Some("llvm.assume") => match self.read(&call.args[0]).certain()? {
                1 => Value::Poison,
                _ => return Err(Undefined),
            },
            Op::Call(call) => self.pure(inst, &[&call.args[0], &call.args[1]])?,
            op => self.pure(inst, &op.operands())?,
        })
    }

    /// The cell that a load or store uses, unless that breaks a promise.
    fn cell(&mut self, inst: &Inst, pointer: &Operand) -> Result<&mut Value, Undefined> {
        let Value::Pointer { cell, through } = self.read(pointer) else { return Err(Undefined) };
        let tag =
            inst.metadata.first().and_then(|tbaa| if let Metadata::Ref(tag) = tbaa.node { Some(tag) } else { None });
        let access = Access { cell, through, tag, writes: matches!(inst.op, Op::Store { .. }) };
        if usize::from(cell) < CALLER_CELLS && !self.accesses.contains(&access) {
            let exclusive = |through: u8| self.noalias[usize::from(through)];
            let apart = |other: &Access| {
                other.tag.zip(tag).is_some_and(|(a, b)| a != b)
                    || other.through != through && (exclusive(through) || exclusive(other.through))
            };
            if self.accesses.iter().any(|other| other.cell == cell && (other.writes || access.writes) && apart(other)) {
                return Err(Undefined);
            }
            self.accesses.push(access);
        }
        self.memory.get_mut(usize::from(cell)).ok_or(Undefined)
    }

    /// All that an instruction gives for some pick of each of its operands, of which there are at most three.
    fn pure(&self, inst: &Inst, operands: &[&Operand]) -> Result<Value, Undefined> {
        let value = |index: usize| operands.get(index).map_or(Value::Poison, |operand| self.read(operand));
        let (from, first, second, third) = (width(&operands[0].ty), value(0), value(1), value(2));
        let mut members = Some(0);
        for a in first.picks() {
            for b in second.picks() {
                for c in third.picks() {
                    let result = compute(inst, from, &[a, b, c][..operands.len()])?;
                    members = members.zip(result).map(|(members, result)| members | 1 << result);
                }
            }
        }
        Ok(members.map_or(Value::Poison, Value::OneOf))
    }
}

fn read(values: &[Value], operand: &Operand) -> Value {
    match operand.value {
        ir::Value::Local(id) => values[id.0 as usize],
        ir::Value::Bits(bits) => Value::int(bits as u8),
        ir::Value::Zero => Value::int(0),
        ir::Value::Undef => Value::undef(width(&operand.ty)),
        _ => Value::Poison,
    }
}
