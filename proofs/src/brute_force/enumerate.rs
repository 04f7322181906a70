//! Refinement by enumerating every input and every behaviour. It shares only the parser with the checker.
//!
//! A value is poison or a set of integers, from which each use picks anew; `undef` is the full set. If some pick
//! gives poison the result is poison, since the source may pick so at every use and the target might.

use std::collections::BTreeSet;

use itertools::Itertools;
use tv_parser::ir::{self, BinaryOp, BlockId, CastOp, Flags, Function, Inst, IntPredicate, Op, Operand, Type};

/// A run that executes more blocks than this, or a function with more runs than this, is given up.
const MAX_BLOCKS: usize = 200;
const MAX_RUNS: usize = 5000;

/// The caller's bytes, which pointer arguments point at. The two cells of the one `alloca` follow them.
const CALLER_CELLS: usize = 2;

/// Whether `tgt` refines `src`; `None` if there are too many behaviours to tell.
pub fn refines(src: &Function, tgt: &Function, width: u32) -> Option<bool> {
    for start in starts(src, width) {
        let allowed = behaviours(src, &start)?;
        if !behaviours(tgt, &start)?.iter().all(|actual| allowed.iter().any(|one| one.allows(actual))) {
            return Some(false);
        }
    }
    Some(true)
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    Poison,
    /// Sorted, and never empty.
    OneOf(Vec<u8>),
    Pointer(usize),
}

impl Value {
    fn int(number: u8) -> Value {
        Value::OneOf(vec![number])
    }

    fn undef(width: u32) -> Value {
        Value::OneOf((0..=mask(width)).collect())
    }

    /// The value with these possibilities, `None` being poison.
    fn of(outcomes: impl Iterator<Item = Option<u8>>) -> Value {
        outcomes.collect::<Option<BTreeSet<u8>>>().map_or(Value::Poison, |set| Value::OneOf(set.into_iter().collect()))
    }

    fn picks(&self) -> Vec<Option<u8>> {
        match self {
            Value::OneOf(numbers) => numbers.iter().copied().map(Some).collect(),
            _ => vec![None],
        }
    }

    fn certain(&self) -> Result<u8, Undefined> {
        if let [Some(number)] = self.picks()[..] { Ok(number) } else { Err(Undefined) }
    }

    fn allows(&self, other: &Value) -> bool {
        *self == Value::Poison || other.picks().iter().all(|pick| self.picks().contains(pick))
    }
}

struct Undefined;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Behaviour {
    /// The argument of each call. Any of them may be the last thing that happens.
    calls: Vec<Value>,
    /// The result and then the caller's memory; `None` for undefined behaviour.
    ending: Option<Vec<Value>>,
}

impl Behaviour {
    fn allows(&self, other: &Behaviour) -> bool {
        let all = |mine: &[Value], theirs: &[Value]| mine.iter().zip(theirs).all(|(a, b)| a.allows(b));
        all(&self.calls, &other.calls)
            && match (&self.ending, &other.ending) {
                (None, _) => self.calls.len() <= other.calls.len(),
                (Some(mine), Some(theirs)) => self.calls.len() == other.calls.len() && all(mine, theirs),
                (Some(_), None) => false,
            }
    }
}

struct Start {
    args: Vec<Value>,
    memory: Vec<Value>,
}

fn starts(function: &Function, width: u32) -> impl Iterator<Item = Start> {
    let mut pointers = 0;
    let mut options: Vec<Vec<Value>> = Vec::new();
    for param in &function.params {
        options.push(match param.ty {
            Type::Int(width) => {
                let odd = [Value::undef(width), Value::Poison].into_iter().filter(|_| !param.attrs.has("noundef"));
                (0..=mask(width)).map(Value::int).chain(odd).collect()
            }
            _ => {
                pointers += 1;
                (0..pointers).map(Value::Pointer).collect()
            }
        });
    }
    // Programs read only the low bits of a byte, so one high bit stands for all the rest.
    let bytes = (0..=mask(width)).flat_map(|low| [low, low | 128]).map(Value::int).chain([Value::Poison]).collect_vec();
    options.extend((0..CALLER_CELLS).map(|cell| if cell < pointers { bytes.clone() } else { vec![Value::Poison] }));
    let params = function.params.len();
    options.into_iter().multi_cartesian_product().map(move |mut args| {
        let mut memory = args.split_off(params);
        memory.extend([Value::undef(width), Value::undef(width)]);
        Start { args, memory }
    })
}

/// Runs the function once for every sequence of answers to its `freeze`s.
fn behaviours(function: &Function, start: &Start) -> Option<BTreeSet<Behaviour>> {
    let mut found = BTreeSet::new();
    let mut script = Vec::new();
    for _ in 0..MAX_RUNS {
        let mut values = start.args.clone();
        values.resize(function.values.len(), Value::Poison);
        let mut run = Run { values, memory: start.memory.clone(), calls: Vec::new(), script, position: 0 };
        let ending = match run.function(function) {
            Ok(result) => Some([&[result?], &run.memory[..CALLER_CELLS]].concat()),
            Err(Undefined) => None,
        };
        found.insert(Behaviour { calls: run.calls, ending });
        script = run.script;
        while script.pop_if(|left| *left == 0).is_some() {}
        let Some(left) = script.last_mut() else { return Some(found) };
        *left -= 1;
    }
    None
}

struct Run {
    values: Vec<Value>,
    memory: Vec<Value>,
    calls: Vec<Value>,
    /// Which option each `freeze` takes, counting down from the last.
    script: Vec<usize>,
    position: usize,
}

impl Run {
    fn function(&mut self, function: &Function) -> Result<Option<Value>, Undefined> {
        let (mut previous, mut current) = (BlockId(0), BlockId(0));
        for _ in 0..MAX_BLOCKS {
            let block = &function.blocks[current.0 as usize];
            let on_entry = self.values.clone();
            for inst in &block.insts {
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
                        read(&on_entry, operand)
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

    fn cell(&self, pointer: &Operand) -> Result<usize, Undefined> {
        match self.read(pointer) {
            Value::Pointer(cell) if cell < self.memory.len() => Ok(cell),
            _ => Err(Undefined),
        }
    }

    fn instruction(&mut self, inst: &Inst) -> Result<Value, Undefined> {
        Ok(match &inst.op {
            Op::Freeze(operand) => {
                let value = self.read(operand);
                let options = if value == Value::Poison { Value::undef(width(&inst.ty)) } else { value }.picks();
                if self.position == self.script.len() {
                    self.script.push(options.len() - 1);
                }
                self.position += 1;
                Value::of([options[self.script[self.position - 1]]].into_iter())
            }
            Op::Alloca { .. } => Value::Pointer(CALLER_CELLS),
            Op::GetElementPtr { indices, .. } => self
                .read(&indices[0])
                .certain()
                .map_or(Value::Poison, |i| Value::Pointer(CALLER_CELLS + usize::from(i))),
            Op::Load { pointer, .. } => self.memory[self.cell(pointer)?].clone(),
            Op::Store { value, pointer, .. } => {
                let cell = self.cell(pointer)?;
                self.memory[cell] = self.read(value);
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
            op => {
                let operands = op.call().map_or_else(|| op.operands().to_vec(), |call| call.args.iter().collect());
                let picks = operands.iter().map(|operand| self.read(operand).picks()).multi_cartesian_product();
                let outcomes = picks.map(|picks| compute(inst, width(&operands[0].ty), &picks));
                Value::of(outcomes.collect::<Result<Vec<_>, _>>()?.into_iter())
            }
        })
    }
}

fn read(values: &[Value], operand: &Operand) -> Value {
    match operand.value {
        ir::Value::Local(id) => values[id.0 as usize].clone(),
        ir::Value::Bits(bits) => Value::int(bits as u8),
        ir::Value::Zero => Value::int(0),
        ir::Value::Undef => Value::undef(width(&operand.ty)),
        _ => Value::Poison,
    }
}

fn width(ty: &Type) -> u32 {
    if let Type::Int(width) = ty { *width } else { unreachable!("programs compute only with integers") }
}

fn mask(width: u32) -> u8 {
    u8::MAX >> (8 - width)
}

fn signed(number: u8, width: u32) -> i32 {
    i32::from(number) << (32 - width) >> (32 - width)
}

/// One pure instruction on one pick of each operand, the first of which is `from` bits wide.
fn compute(inst: &Inst, from: u32, picks: &[Option<u8>]) -> Result<Option<u8>, Undefined> {
    if let Op::Select { .. } = inst.op {
        return Ok(picks[0].and_then(|condition| if condition == 1 { picks[1] } else { picks[2] }));
    }
    if let Op::Binary { op: op @ (BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem), .. } = inst.op {
        let may_be_least = picks[0].is_none_or(|a| a == 1 << (from - 1));
        let overflows = matches!(op, BinaryOp::SDiv | BinaryOp::SRem) && may_be_least && picks[1] == Some(mask(from));
        if overflows || picks[1].is_none_or(|b| b == 0) {
            return Err(Undefined);
        }
    }
    let numbers: Option<Vec<u8>> = picks.iter().copied().collect();
    let to = width(&inst.ty);
    Ok(numbers.and_then(|numbers| arithmetic(&inst.op, from, to, &numbers)).map(|result| result as u8 & mask(to)))
}

/// The mathematical result, or `None` for poison.
fn arithmetic(op: &Op, from: u32, to: u32, numbers: &[u8]) -> Option<i32> {
    let (first, last) = (numbers[0], numbers[numbers.len() - 1]);
    let (a, b, sa, sb) = (i32::from(first), i32::from(last), signed(first, from), signed(last, from));
    let wrapping = |flags: Flags, as_unsigned: i32, as_signed: i32| {
        let fits_unsigned = (0..1 << to).contains(&as_unsigned);
        let fits_signed = (-(1 << (to - 1))..1 << (to - 1)).contains(&as_signed);
        ((fits_unsigned || !flags.has(Flags::NUW)) && (fits_signed || !flags.has(Flags::NSW))).then_some(as_unsigned)
    };
    match *op {
        Op::Binary { op, flags, .. } => {
            let exact = |result: i32, lost: i32| (lost == 0 || !flags.has(Flags::EXACT)).then_some(result);
            match op {
                BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr if b >= from as i32 => None,
                BinaryOp::Add => wrapping(flags, a + b, sa + sb),
                BinaryOp::Sub => wrapping(flags, a - b, sa - sb),
                BinaryOp::Mul => wrapping(flags, a * b, sa * sb),
                BinaryOp::Shl => wrapping(flags, a << b, sa << b),
                BinaryOp::LShr => exact(a >> b, a % (1 << b)),
                BinaryOp::AShr => exact(sa >> b, a % (1 << b)),
                BinaryOp::UDiv => exact(a / b, a % b),
                BinaryOp::SDiv => exact(sa / sb, sa % sb),
                BinaryOp::URem => Some(a % b),
                BinaryOp::SRem => Some(sa % sb),
                BinaryOp::And => Some(a & b),
                BinaryOp::Or => (a & b == 0 || !flags.has(Flags::DISJOINT)).then_some(a | b),
                _ => Some(a ^ b),
            }
        }
        Op::ICmp { flags, .. } if flags.has(Flags::SAMESIGN) && (sa < 0) != (sb < 0) => None,
        Op::ICmp { predicate, .. } => Some(i32::from(match predicate {
            IntPredicate::Eq => a == b,
            IntPredicate::Ne => a != b,
            IntPredicate::Ugt => a > b,
            IntPredicate::Uge => a >= b,
            IntPredicate::Ult => a < b,
            IntPredicate::Ule => a <= b,
            IntPredicate::Sgt => sa > sb,
            IntPredicate::Sge => sa >= sb,
            IntPredicate::Slt => sa < sb,
            IntPredicate::Sle => sa <= sb,
        })),
        Op::Cast { op: CastOp::Trunc, flags, .. } => wrapping(flags, a, sa),
        Op::Cast { op: CastOp::ZExt, flags, .. } => (sa >= 0 || !flags.has(Flags::NNEG)).then_some(a),
        Op::Cast { .. } => Some(sa),
        _ => Some(match op.call().and_then(|call| call.callee_name()?.rsplit_once('.')).unwrap_or_default().0 {
            "llvm.smin" => sa.min(sb),
            "llvm.smax" => sa.max(sb),
            "llvm.umin" => a.min(b),
            "llvm.umax" => a.max(b),
            "llvm.uadd.sat" => (a + b).min(mask(to).into()),
            "llvm.ssub.sat" => (sa - sb).clamp(-(1 << (to - 1)), (1 << (to - 1)) - 1),
            other => unreachable!("programs do not use `{} {other}`", op.opcode()),
        }),
    }
}
