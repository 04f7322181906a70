//! Plays a [`Script`] around one side of a pair, and records what can be seen of the run.
//!
//! A body acts only through the interpreter, which holds it to the attributes of its call. It uses state of its own only
//! after asking, so each is a function that someone could have written.

use std::sync::{Arc, LazyLock};

use tv_interpreter::{
    Choices, Contents, Doubts, Ending, Host, Invocation, Limits, Machine, Program, Step, Stop, TypeTagId, Value,
    Volatile,
};
use tv_parser::ir::{self, Function, Metadata, Module, Name};

use super::draft::TYPES;
use super::script::{AFTER, Action, BEFORE, Byte, CALLEES, Place, Script, Type, When};

const STEPS: u64 = 1000;
const BYTE: ir::Type = ir::Type::Int(8);
const POINTER: ir::Type = ir::Type::Ptr(0);

/// One side of a pair, ready to run.
pub struct Side {
    program: Program,
    f: Value,
    /// If the caller may call it.
    pub helper: Option<Value>,
    globals: [(&'static str, Value); 4],
    /// By [`Type`].
    tags: [TypeTagId; 3],
    names: [Name; 2],
}

/// Something that the context has printed.
#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    Word(&'static str),
    Value(Value),
    /// A pointer into a local or the heap, whose address is the program's own business.
    Private,
}

pub struct Run {
    pub seen: Vec<Seen>,
    pub ending: Ending,
    pub doubts: Doubts,
    /// The bodies and positions of the actions that were not allowed, and were passed over.
    pub refused: Vec<(usize, usize)>,
    pub choices: Choices,
}

impl Side {
    /// A `weak` helper is replaced by the context's, as a linker might.
    pub fn new(module: &Arc<Module>) -> Option<Side> {
        static TAGS: LazyLock<Module> =
            LazyLock::new(|| tv_parser::parse_module("types.ll", TYPES).expect("it is well formed"));
        let is_weak = |function: &Function| function.keywords.iter().any(|word| &**word == "weak");
        let mut program = Program::link(std::slice::from_ref(module), is_weak).ok()?;
        let [int, float] = [3, 5].map(|node| program.type_tag(&TAGS, &Metadata::Ref(node)));
        let global = |name| Some((name, program.symbol(name)?));
        let (f, globals) = (program.symbol("f")?, [global("s")?, global("g")?, global("k")?, global("w")?]);
        let helper = module.function("helper").filter(|helper| !is_weak(helper)).and_then(|_| program.symbol("helper"));
        Some(Side { helper, program, f, globals, tags: [TypeTagId::NONE, int, float], names: ["A".into(), "B".into()] })
    }

    /// In a `rehearsal`, an action that is not allowed is passed over. Otherwise it is undefined behaviour.
    pub fn run(&self, script: &Script, choices: Choices, rehearsal: bool) -> Run {
        let mut machine = Machine::new(&self.program, Limits { steps: STEPS, ..Limits::default() }, choices);
        let mut stage = Stage {
            side: self,
            script,
            rehearsal,
            objects: [Value::ZERO; 2],
            kept: Value::ZERO,
            counts: [0; AFTER + 1],
            has_called_back: false,
            seen: Vec::new(),
            refused: Vec::new(),
        };
        let ended = stage.play(&mut machine).map(|()| Value::ZERO);
        let (ending, doubts) = (machine.ending(ended), machine.doubts());
        Run { seen: stage.seen, refused: stage.refused, ending, doubts, choices: machine.into_choices() }
    }
}

struct Stage<'a> {
    side: &'a Side,
    script: &'a Script,
    rehearsal: bool,
    objects: [Value; 2],
    kept: Value,
    counts: [u8; AFTER + 1],
    has_called_back: bool,
    seen: Vec<Seen>,
    refused: Vec<(usize, usize)>,
}

/// One run of a body.
#[derive(Default)]
struct Frame {
    body: usize,
    pointers: Vec<Value>,
    byte: Option<Value>,
    result: Option<Value>,
    last_read: Option<Value>,
    read: Vec<Seen>,
}

fn look(machine: &Machine, value: &Value) -> Seen {
    if machine.locate(value).is_some_and(|location| location.is_placed_freely) {
        Seen::Private
    } else {
        Seen::Value(value.clone())
    }
}

impl Stage<'_> {
    fn play(&mut self, machine: &mut Machine) -> Step<()> {
        let (script, side, frame) = (self.script, self.side, &mut Frame { body: BEFORE, ..Frame::default() });
        for (index, size) in [script.size, 24].into_iter().enumerate() {
            self.objects[index] = machine.allocate(&side.names[index], size, 16, Contents::Zero)?;
        }
        let holders = [self.objects[0].clone(), self.objects[1].clone(), side.globals[1].1.clone()];
        for (holder, bytes) in holders.iter().zip(&script.bytes).chain([(&side.globals[3].1, &script.bytes[1])]) {
            for (offset, byte) in (0..).zip(bytes) {
                let value = self.byte(machine, frame, *byte)?;
                machine.preset(&holder.offset(offset), &BYTE, &value)?;
            }
        }
        for (slot, place) in
            [side.globals[0].1.clone()].into_iter().chain(holders.map(|one| one.offset(8))).zip(script.pointers)
        {
            let pointer = self.place(machine, frame, place)?;
            machine.preset(&slot, &POINTER, &pointer)?;
        }
        for (place, offset) in script.places {
            let pointer = self.place(machine, frame, place)?.offset(offset);
            frame.pointers.push(pointer);
        }
        self.perform(machine, frame, &ir::Type::Void)?;
        let args = [frame.pointers[0].clone(), frame.pointers[1].clone(), self.byte(machine, frame, script.byte)?];
        frame.result = self.call_f(machine, frame, args)?;
        frame.body = AFTER;
        self.perform(machine, frame, &ir::Type::Void).map(drop)
    }

    /// `None` if it unwinds.
    fn call_f(&mut self, machine: &mut Machine, frame: &mut Frame, [p, q, x]: [Value; 3]) -> Step<Option<Value>> {
        let truth = match self.script.truth {
            Byte::Number(number) => Value::int((number & 1).into()),
            Byte::Poison => Value::POISON,
            _ => Value::partly_undef(0, 1),
        };
        let entry = self.side.helper.as_ref().filter(|_| self.script.calls_helper).unwrap_or(&self.side.f);
        let result = match machine.call(entry, &[p, q, x, truth], self) {
            Err(stop) if stop.is_exception() => None,
            other => Some(other?),
        };
        frame.read.push(Seen::Word(if result.is_some() { "@f returns" } else { "@f unwinds" }));
        frame.read.extend(result.iter().map(|value| look(machine, value)));
        Ok(result)
    }

    fn perform(&mut self, machine: &mut Machine, frame: &mut Frame, result: &ir::Type) -> Step<Value> {
        for (index, &(when, action)) in self.script.bodies[frame.body].iter().enumerate() {
            let is_wanted = match action {
                Action::ReturnByte(_) => *result == BYTE,
                Action::ReturnPointer(_) => *result == POINTER,
                _ => when != When::Never,
            };
            if !is_wanted || when == When::Never {
                continue;
            }
            let (before, steps) = (machine.doubts(), machine.steps());
            let done = self
                .holds(machine, frame, when)
                .and_then(|holds| if holds { self.act(machine, frame, action) } else { Ok(None) });
            let is_refused = done.as_ref().map_or_else(Stop::is_undefined, |_| machine.doubts() != before);
            if is_refused && self.rehearsal {
                self.refused.push((frame.body, index));
                if machine.steps() == steps {
                    continue;
                }
            }
            if let Some(value) = done? {
                return Ok(value);
            }
        }
        Ok(Value::ZERO)
    }

    fn holds(&mut self, machine: &mut Machine, frame: &Frame, when: When) -> Step<bool> {
        let When::Is(byte, number) = when else { return Ok(true) };
        let value = self.byte(machine, frame, byte)?.as_u64();
        value.map(|value| value == u64::from(number)).ok_or_else(|| Stop::undefined("branches on undef or poison"))
    }

    /// The result, if the action returns.
    fn act(&mut self, machine: &mut Machine, frame: &mut Frame, action: Action) -> Step<Option<Value>> {
        match action {
            Action::Print => {
                machine.read_own_state().and(machine.write_own_state())?;
                self.seen.push(Seen::Word(CALLEES.get(frame.body).unwrap_or(&"the caller")));
                let args = frame.pointers.iter().chain(&frame.byte).filter(|_| frame.body < BEFORE);
                self.seen.extend(args.map(|arg| look(machine, arg)).chain(frame.read.drain(..)));
            }
            Action::Read(place, offset, ty) => {
                let pointer = self.place(machine, frame, place)?.offset(offset);
                let value = machine.load(&pointer, &BYTE, self.side.tags[ty as usize])?;
                frame.read.push(Seen::Value(frame.last_read.insert(value).clone()));
            }
            Action::Look(place) => {
                let pointer = self.place(machine, frame, place)?;
                frame.read.push(look(machine, &pointer));
            }
            Action::Write(place, offset, byte, ty) => {
                let (pointer, value) =
                    (self.place(machine, frame, place)?.offset(offset), self.byte(machine, frame, byte)?);
                machine.store(&pointer, &BYTE, &value, self.side.tags[ty as usize])?;
            }
            Action::Publish(place) => {
                let pointer = self.place(machine, frame, place)?;
                machine.store(&self.side.globals[0].1, &POINTER, &pointer, self.side.tags[Type::Untyped as usize])?;
            }
            Action::Keep(place) => {
                machine.write_own_state()?;
                self.kept = self.place(machine, frame, place)?;
            }
            Action::Free(place) => {
                let pointer = self.place(machine, frame, place)?;
                machine.read_own_state().and(machine.write_own_state())?;
                machine.free(&pointer)?;
            }
            Action::Synchronize(place) => {
                let pointer = self.place(machine, frame, place)?;
                let value = machine.load(&pointer, &BYTE, TypeTagId::NONE)?;
                machine.store(&pointer, &BYTE, &value, TypeTagId::NONE).and(machine.synchronize())?;
            }
            Action::CallBack(p, q, x) => {
                machine.read_own_state().and(machine.write_own_state())?;
                let args =
                    [self.place(machine, frame, p)?, self.place(machine, frame, q)?, self.byte(machine, frame, x)?];
                if !std::mem::replace(&mut self.has_called_back, true) {
                    self.call_f(machine, frame, args)?;
                }
            }
            Action::ReturnByte(byte) => return self.byte(machine, frame, byte).map(Some),
            Action::ReturnPointer(place) => return self.place(machine, frame, place).map(Some),
            Action::Throw => return Err(Stop::throw(Value::ZERO)),
            Action::Exit => return machine.write_own_state().and(Err(Stop::exit(0))),
            Action::Hang => return Err(Stop::hang()),
            Action::Trap => return Err(Stop::undefined("reaches a trap in its callee")),
        }
        Ok(None)
    }

    fn place(&mut self, machine: &mut Machine, frame: &Frame, place: Place) -> Step<Value> {
        let absent = || Stop::undefined("uses a pointer that it does not have");
        let argument = |index: usize| frame.pointers.get(index).or(frame.pointers.first()).cloned().ok_or_else(absent);
        // A callee knows the caller's objects only from state that the caller has left for it.
        if matches!(place, Place::A | Place::B | Place::InA | Place::Kept | Place::Fresh) {
            machine.read_own_state()?;
        }
        match place {
            Place::Argument(index) => argument(index),
            Place::A => Ok(self.objects[0].clone()),
            Place::B => Ok(self.objects[1].clone()),
            Place::Global(name) => {
                self.side.globals.iter().find(|(own, _)| *own == name).map(|(_, at)| at.clone()).ok_or_else(absent)
            }
            Place::Slot => machine.load(&self.side.globals[0].1, &POINTER, TypeTagId::NONE),
            Place::InA => machine.load(&self.objects[0].offset(8), &POINTER, TypeTagId::NONE),
            Place::InArgument => machine.load(&argument(0)?.offset(8), &POINTER, TypeTagId::NONE),
            Place::Kept => Ok(self.kept.clone()),
            Place::Result => frame.result.clone().ok_or_else(absent),
            Place::Fresh => machine.write_own_state().and_then(|()| machine.malloc(16)),
            Place::Null => Ok(Value::ZERO),
            Place::Poison => Ok(Value::POISON),
        }
    }

    fn byte(&mut self, machine: &mut Machine, frame: &Frame, byte: Byte) -> Step<Value> {
        Ok(match byte {
            Byte::Number(number) => Value::int(number.into()),
            Byte::Undef => Value::partly_undef(0, 0xff),
            Byte::PartlyUndef => Value::partly_undef(2, 1),
            Byte::Poison => Value::POISON,
            Byte::Argument => frame.byte.clone().unwrap_or(Value::ZERO),
            Byte::LastRead => frame.last_read.clone().or(frame.byte.clone()).unwrap_or(Value::ZERO),
            Byte::Frozen => Value::int(machine.choose(2)),
            Byte::Count => {
                machine.read_own_state().and(machine.write_own_state())?;
                self.counts[frame.body] = self.counts[frame.body].wrapping_add(1);
                Value::int(self.counts[frame.body].into())
            }
        })
    }
}

impl Host for Stage<'_> {
    fn call(&mut self, machine: &mut Machine, call: &Invocation) -> Step<Value> {
        let unsure = |_: Stop| Stop::unsupported("the heap under `memory(...)`");
        let body = match (&**call.name, CALLEES.iter().position(|name| **name == **call.name)) {
            (_, Some(body)) => body,
            ("free", _) if call.args[0] == Value::ZERO => return Ok(Value::ZERO),
            (name @ ("malloc" | "free"), _) => {
                machine.read_own_state().and(machine.write_own_state()).map_err(unsure)?;
                return if name == "free" {
                    machine.free(&call.args[0]).and(Ok(Value::ZERO))
                } else {
                    machine.malloc(16)
                };
            }
            (name, _) => return Err(Stop::unsupported(name)),
        };
        let of = |ty| call.args.iter().zip(call.types).filter(move |(_, own)| ***own == ty).map(|(arg, _)| arg.clone());
        self.perform(
            machine,
            &mut Frame { body, pointers: of(POINTER).collect(), byte: of(BYTE).next(), ..Frame::default() },
            call.result,
        )
    }

    fn volatile(&mut self, machine: &mut Machine, access: &Volatile) -> Step<()> {
        self.seen.push(Seen::Word(if access.stored.is_some() { "volatile store" } else { "volatile load" }));
        self.seen.extend([access.pointer].into_iter().chain(access.stored).map(|value| look(machine, value)));
        Ok(())
    }
}
