//! Plays the context of one module, and notes what it sees.

use std::sync::Arc;

use itertools::Itertools;
use tv_engine::{Calls, ContextCall, Failure, Given};
use tv_interpreter::{
    Choices, Contents, Doubts, Ending, Host, Invocation, Library, Limits, Machine, Place, Program, Remark, Step, Stop,
    Streams, Traced, TypeTagId, Value, Volatile,
};
use tv_parser::ir::{Function, GlobalKind, Module, Name, Type};
use tv_parser::{DataLayout, spelled};
use tv_semantics::annotations::known::is_library_name;
use tv_semantics::{Arg, Effects, May, is_internal};

use crate::facts::indexed::Indexed;
use crate::plan::constructors::listed;

pub(super) const MOST_STEPS: u64 = 20_000;
/// So much of an exported variable is looked at.
const MOST_BYTES: u64 = 1024;

/// One module, ready to run.
pub(super) struct Stage {
    pub indexed: Indexed,
    program: Program,
}

/// One scalar, in a form that means the same in both modules.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Seen {
    /// It is poison or has undef bits.
    Undefined,
    /// It cannot be compared.
    Hidden,
    Byte(u8),
    Shown(String),
}

impl Seen {
    pub fn text(&self) -> Option<String> {
        match self {
            Seen::Undefined | Seen::Hidden => None,
            Seen::Byte(byte) => Some(format!("{byte:#04x}")),
            Seen::Shown(text) => Some(text.clone()),
        }
    }
}

/// Something that the context sees.
#[derive(Clone, Debug)]
pub(super) struct Sight {
    pub kind: Failure,
    /// `call 2, of @f, returns`.
    pub what: String,
    pub values: Vec<Seen>,
    pub place: Option<Place>,
}

pub(super) struct Outcome {
    pub sights: Vec<Sight>,
    pub ending: Ending,
    /// It depends on nothing that the interpreter is unsure of.
    pub is_sure: bool,
    pub is_exact: bool,
    /// It ends in a function without a body that does not return.
    pub is_abandoned: bool,
    pub trace: Vec<Traced>,
    pub steps: u64,
    pub choices: Choices,
}

/// Gives the memory that a run finds open its contents.
pub(super) type Filler<'a> = dyn FnMut(&mut Calls, &Type) -> Option<Given> + 'a;

impl Stage {
    pub fn new(module: Module) -> Option<Stage> {
        let program = Program::link(&[Arc::new(module.clone())], Library::provides).ok()?;
        let layout = DataLayout::of(&module);
        Some(Stage { indexed: Indexed::new(module, layout), program })
    }

    /// `shared` is the source, which says what is exported and what functions without bodies may do. With a `filler`,
    /// memory is made as it is read, and added to `calls`.
    pub fn run(
        &self,
        shared: &Indexed,
        calls: &mut Calls,
        choices: Choices,
        is_traced: bool,
        filler: Option<&mut Filler>,
    ) -> Outcome {
        let limits = Limits {
            steps: MOST_STEPS,
            trace: if is_traced { MOST_STEPS as usize + 1 } else { 0 },
            memory: 1 << 22,
            deadline: None,
        };
        let mut machine = Machine::new(&self.program, limits, choices);
        let mut printed = Vec::new();
        let (buffers, sights, kept, events, is_abandoned) = Default::default();
        let filler = filler.map(|filler| filler as &mut Filler);
        let cell = std::cell::RefCell::new(Context {
            stage: self,
            shared,
            calls,
            filler,
            buffers,
            sights,
            kept,
            events,
            is_abandoned,
        });
        let ended = {
            let (mut others, mut input, mut error) = (Shared(&cell), std::io::empty(), std::io::sink());
            let mut library =
                Library::new(Streams { input: &mut input, output: &mut printed, error: &mut error }, &mut others);
            play(&cell, &mut machine, &mut library)
        };
        let Context { mut sights, is_abandoned, .. } = cell.into_inner();
        if ended.is_ok() {
            let values = vec![Seen::Shown(format!("{:?}", String::from_utf8_lossy(&printed)))];
            sights.push(Sight { kind: Failure::Event, what: "the calls print".into(), values, place: None });
        }
        let (is_exact, doubts) = (machine.inexact().is_none(), machine.doubts());
        let (ending, trace, steps) = (machine.ending(ended), machine.trace().to_vec(), machine.steps());
        let is_exact = is_exact && !doubts.rough_undef;
        Outcome {
            sights,
            ending,
            is_sure: is_exact && doubts == Doubts::default() && !machine.rests_on_build(),
            is_exact,
            is_abandoned,
            trace,
            steps,
            choices: machine.into_choices(),
        }
    }
}

struct Context<'a> {
    stage: &'a Stage,
    shared: &'a Indexed,
    calls: &'a mut Calls,
    filler: Option<&'a mut Filler<'a>>,
    buffers: Vec<Value>,
    sights: Vec<Sight>,
    /// The pointers that functions without bodies have been given, and may keep.
    kept: Vec<Value>,
    events: usize,
    is_abandoned: bool,
}

/// The context as a host. It is not borrowed while the module runs, since that may call it again.
struct Shared<'a, 'c>(&'a std::cell::RefCell<Context<'c>>);

fn play(cell: &std::cell::RefCell<Context>, machine: &mut Machine, host: &mut dyn Host) -> Step<Value> {
    let (stage, calls) = (cell.borrow().stage, cell.borrow().calls.calls.clone());
    cell.borrow_mut().prepare(machine)?;
    let mut waiting = listed(&stage.indexed).ok_or_else(|| Stop::unsupported("a list of constructors"))?;
    waiting.sort_by_key(|entry| entry.0);
    while let Some(first) = waiting.first() {
        // Those of one priority run in any order.
        let alike = waiting.iter().filter(|entry| entry.0 == first.0).count();
        let (_, name, _) = waiting.remove(machine.choose(alike as u64) as usize);
        machine.call(&symbol(stage, &name)?, &[], host)?;
    }
    for (number, call) in (1..).zip(&calls) {
        let title = format!("call {number}, of `{}`,", spelled('@', &call.function));
        invoke(cell, machine, host, call, &title)?;
        cell.borrow_mut().look_at_memory(machine, &title);
    }
    Ok(Value::ZERO)
}

fn symbol(stage: &Stage, name: &str) -> Step<Value> {
    stage.program.symbol(name).ok_or_else(|| Stop::unsupported(format!("`{}`, which is missing", spelled('@', name))))
}

fn invoke(
    cell: &std::cell::RefCell<Context>,
    machine: &mut Machine,
    host: &mut dyn Host,
    call: &ContextCall,
    title: &str,
) -> Step<()> {
    let (stage, shared) = (cell.borrow().stage, cell.borrow().shared);
    let address = symbol(stage, &call.function)?;
    let is_callable = |function: &&Arc<Function>| {
        let own = stage.indexed.definition(&function.name);
        own.is_some_and(|own| (own.ty(), &own.convention) == (function.ty(), &function.convention))
            && function.params.len() == call.args.len()
            && (!is_internal(&function.keywords)
                || cell.borrow().kept.iter().any(|kept| kept.as_u64() == address.as_u64()))
    };
    let function = shared
        .definition(&call.function)
        .filter(is_callable)
        .ok_or_else(|| Stop::unsupported("a call that cannot be made"))?;
    let args =
        call.args.iter().zip(&function.params).map(|(arg, param)| cell.borrow_mut().value(machine, arg, &param.ty));
    let args = args.collect::<Step<Vec<_>>>()?;
    let result = machine.call(&address, &args, host)?;
    let mut context = cell.borrow_mut();
    let values = if function.ret == Type::Void { Vec::new() } else { context.seen(machine, &result, &function.ret) };
    let place = machine.trace().last().map(|step| step.place.clone());
    context.sights.push(Sight { kind: Failure::Value, what: format!("{title} returns"), values, place });
    Ok(())
}

/// Whether the context of a counterexample leaves the function of this name to the C or C++ library.
pub fn is_of_the_library(name: &str) -> bool {
    let mut probe = Function::new(name, Type::Void, []);
    probe.keywords.push("available_externally".into());
    is_library_name(name) || Library::provides(&probe)
}

/// The parameters that the context's stand-in for a declared function may write through. `None` if it only returns.
pub fn written_by_unknown(function: &Function) -> Option<Vec<usize>> {
    let effects = Effects::of_function(function);
    let is_written = |&index: &usize| {
        let param = &function.params[index];
        param.ty == Type::Ptr(0) && !param.attrs.has("byval") && effects.lets(index, Arg::WRITE)
    };
    // Only one that can read back what it has written can tell how often it is called.
    let has_state = effects.allows(May::READ_INACCESSIBLE) && effects.allows(May::WRITE_INACCESSIBLE);
    has_state.then(|| (0..function.params.len()).filter(is_written).collect())
}

pub(super) fn buffer_name(index: usize) -> String {
    format!("B{index}")
}

impl Context<'_> {
    /// The buffers are made first, and so have the same addresses for both modules.
    fn prepare(&mut self, machine: &mut Machine) -> Step<()> {
        (0..self.calls.buffers).try_for_each(|index| self.buffer(machine, index).map(drop))?;
        for content in self.calls.contents.clone() {
            let text = format!("@content = external global {}", content.ty);
            let ty =
                tv_parser::parse_module("", &text).ok().and_then(|module| Some(module.globals.front()?.ty.clone()));
            let ty = ty.ok_or_else(|| Stop::unsupported("a type of the context's memory"))?;
            let (at, value) = (self.buffer(machine, content.buffer)?, self.value(machine, &content.value, &ty)?);
            machine.preset(&at.offset(content.offset.into()), &ty, &value)?;
        }
        Ok(())
    }

    fn buffer(&mut self, machine: &mut Machine, index: usize) -> Step<Value> {
        const MOST_BUFFERS: usize = 64;
        while self.buffers.len() <= index && index < self.calls.buffers.min(MOST_BUFFERS) {
            let contents = if self.filler.is_some() { Contents::Open } else { Contents::Zero };
            let name = buffer_name(self.buffers.len()).into();
            self.buffers.push(machine.allocate(&name, Calls::BUFFER_BYTES, Calls::BUFFER_ALIGNMENT, contents)?);
        }
        self.buffers.get(index).cloned().ok_or_else(|| Stop::unsupported("a buffer that is not there"))
    }

    fn value(&mut self, machine: &mut Machine, given: &Given, ty: &Type) -> Step<Value> {
        fn of(constant: &tv_parser::ir::Operand, machine: &Machine) -> Step<Value> {
            match &constant.value {
                tv_parser::ir::Value::Bits(bits) => Ok(Value::int(*bits)),
                tv_parser::ir::Value::Aggregate(members) => members.iter().map(|member| of(member, machine)).collect(),
                tv_parser::ir::Value::Zero | tv_parser::ir::Value::Null => machine.zero(&constant.ty),
                _ => Err(Stop::unsupported("a constant of the context")),
            }
        }
        match given {
            Given::Buffer(index) if *ty == Type::Ptr(0) => self.buffer(machine, *index),
            Given::Constant(text) => match tv_parser::parse_constant(text, ty, &Module::default()) {
                Ok(constant) => of(&constant, machine),
                Err(_) => Err(Stop::unsupported("a constant of the context")),
            },
            Given::Buffer(_) => Err(Stop::unsupported("a buffer that is no pointer")),
        }
    }

    fn seen(&self, machine: &Machine, value: &Value, ty: &Type) -> Vec<Seen> {
        if let Value::Many(members) = value {
            let member = |(index, member)| self.seen(machine, member, ty.member(index).unwrap_or(ty.scalar()));
            return (0..).zip(members.iter()).flat_map(member).collect();
        }
        let is_shared = |name: &str| {
            let is_exported =
                |global: &Name| *spelled('@', global) == *name && !is_internal(self.shared.keywords(global));
            let is_distinct =
                |global: &Name| !self.shared.keywords(global).iter().any(|word| &**word == "unnamed_addr");
            (0..self.buffers.len()).any(|index| buffer_name(index) == name)
                || self.shared.names().any(|it| is_exported(it) && is_distinct(it))
        };
        vec![match ty {
            _ if !value.is_defined() => Seen::Undefined,
            Type::Ptr(_) if value.as_u64() == Some(0) => Seen::Shown("null".into()),
            Type::Ptr(_) => match machine.locate(value).filter(|place| is_shared(&place.name)) {
                Some(place) => Seen::Shown(format!("{} + {}", place.name, place.offset)),
                None => Seen::Hidden,
            },
            _ => Seen::Shown(machine.show(value, ty)),
        }]
    }

    fn look_at_memory(&mut self, machine: &mut Machine, title: &str) {
        if self.filler.is_some() {
            return;
        }
        let is_exported = |global: &&Arc<tv_parser::ir::Global>| {
            global.kind == GlobalKind::Variable && !is_internal(&global.keywords) && !global.name.starts_with("llvm.")
        };
        let variables = self.shared.module.globals.iter().filter(is_exported).filter_map(|global| {
            let size = self.shared.size(&global.ty)?.min(MOST_BYTES);
            Some((spelled('@', &global.name), self.stage.program.symbol(&global.name), size))
        });
        let buffers = self
            .buffers
            .iter()
            .enumerate()
            .map(|(index, at)| (buffer_name(index), Some(at.clone()), Calls::BUFFER_BYTES));
        for (name, start, size) in buffers.chain(variables).collect_vec() {
            let (step, mut values) = (u64::from(self.shared.layout.pointer_bits(0) / 8).max(1), Vec::new());
            for offset in (0..size).step_by(step as usize) {
                let load = |machine: &mut Machine, at: u64, ty: &Type| {
                    let at = start.as_ref()?.offset(at as i64);
                    // What another module defines is zero, whether or not a run has read it.
                    let is_zero = *ty == Type::Int(8) && machine.is_open(&at);
                    if is_zero { Some(Value::ZERO) } else { machine.load(&at, ty, TypeTagId::NONE).ok() }
                };
                let bytes = offset..size.min(offset + step);
                // To read a pointer as a number would make the run depend on its address.
                let pointer = load(machine, offset, &Type::Ptr(0));
                if pointer.as_ref().is_some_and(|word| word.is_defined() && word.as_u64() == Some(0)) {
                    values.extend([Seen::Hidden].into_iter().chain(bytes.map(|_| Seen::Byte(0))));
                    continue;
                }
                match pointer.filter(|pointer| pointer.is_defined() && machine.locate(pointer).is_some()) {
                    // A pointer may be copied as a number, so only where the other side has one too is it compared.
                    Some(pointer) => values.extend(
                        self.seen(machine, &pointer, &Type::Ptr(0))
                            .into_iter()
                            .pad_using(bytes.count() + 1, |_| Seen::Hidden),
                    ),
                    None => {
                        let byte =
                            |byte: Option<Value>| match byte.map(|byte| byte.as_u64().filter(|_| byte.is_defined())) {
                                Some(Some(bits)) => Seen::Byte(bits as u8),
                                Some(None) => Seen::Undefined,
                                None => Seen::Hidden,
                            };
                        values.extend(
                            [Seen::Hidden].into_iter().chain(bytes.map(|at| byte(load(machine, at, &Type::Int(8))))),
                        );
                    }
                }
            }
            let what = format!("{title} leaves in {name}");
            self.sights.push(Sight { kind: Failure::Memory, what, values, place: None });
        }
    }

    /// Does all that a function without a body does but call back. Says whether that is an event.
    fn answer(&mut self, machine: &mut Machine, call: &Invocation) -> Step<(Value, bool)> {
        let declared = self.shared.function(call.name).or(self.stage.indexed.function(call.name));
        let is_special = |it: &Function| {
            it.ret_attrs.has("noalias")
                || ["allockind", "returns_twice", "convergent"].iter().any(|name| it.attrs.has(name))
        };
        let is_plain =
            |it: &&Arc<Function>| !is_special(it) && !is_of_the_library(&it.name) && !it.name.starts_with("llvm.");
        let declared =
            declared.filter(is_plain).ok_or_else(|| Stop::unsupported("a function with a meaning of its own"))?;
        if self.shared.definition(call.name).is_some_and(|function| !is_internal(&function.keywords)) {
            return Err(Stop::unsupported("a function whose body only the source shows"));
        }
        let effects = Effects::of_function(declared);
        let written = written_by_unknown(declared);
        if let Some(written) = &written {
            machine.read_own_state()?;
            machine.write_own_state()?;
            let seen = |(index, (arg, ty)): (usize, (&Value, &&Type))| match ty {
                Type::Ptr(_) if !call.may_see_address(index) => vec![Seen::Hidden],
                _ => self.seen(machine, arg, ty),
            };
            let values = call.args.iter().zip(call.types).enumerate().flat_map(seen).collect();
            let Remark { place, .. } = machine.here(String::new());
            self.sights.push(Sight {
                kind: Failure::Event,
                what: format!("`{}` is called with", spelled('@', call.name)),
                values,
                place,
            });
            for (index, arg) in call.args.iter().enumerate().filter(|(index, _)| *call.types[*index] == Type::Ptr(0)) {
                if arg.is_defined() && (index >= declared.params.len() || effects.lets(index, Arg::KEEP_TO_WRITE)) {
                    self.kept.push(arg.clone());
                }
                // The other side may have any pointer in its place.
                if !arg.is_defined() && self.calls.stored.is_some() && written.contains(&index) {
                    return Err(Stop::unsupported("a store through a pointer that is not defined"));
                }
                let is_data = |name: &Name| {
                    !self.stage.indexed.module.functions.iter().any(|it| *spelled('@', &it.name) == **name)
                };
                if let Some(byte) = self.calls.stored.filter(|_| written.contains(&index))
                    && machine.locate(arg).is_some_and(|place| is_data(&place.name))
                {
                    machine.store(arg, &Type::Int(8), &Value::int(byte.into()), TypeTagId::NONE)?;
                }
            }
        }
        let returned = declared.params.iter().zip(call.args).find(|(param, _)| param.attrs.has("returned"));
        let result = match (call.result, returned) {
            _ if call.is_noreturn => {
                self.is_abandoned = true;
                return Err(Stop::exit(0));
            }
            (_, Some((_, argument))) => argument.clone(),
            (Type::Int(width @ ..=64), _) => Value::int(self.calls.answer as u64 & (u64::MAX >> (64 - width))),
            (Type::Ptr(0), _) => self.buffer(machine, 0)?,
            (Type::Void, _) => Value::ZERO,
            (ty, _) => machine.zero(ty)?,
        };
        Ok((result, written.is_some()))
    }
}

impl Host for Shared<'_, '_> {
    fn call(&mut self, machine: &mut Machine, call: &Invocation) -> Step<Value> {
        let (result, is_event) = self.0.borrow_mut().answer(machine, call)?;
        if is_event {
            self.0.borrow_mut().events += 1;
            let (number, callback) = (self.0.borrow().events, self.0.borrow().calls.callback.clone());
            if let Some((_, callback)) = callback.filter(|callback| callback.0 == number) {
                let title = format!("the call back, of `{}`,", spelled('@', &callback.function));
                invoke(self.0, machine, &mut Shared(self.0), &callback, &title)?;
            }
        }
        Ok(result)
    }

    fn volatile(&mut self, _: &mut Machine, _: &Volatile) -> Step<()> {
        Err(Stop::unsupported("a volatile access"))
    }

    fn first_read(&mut self, machine: &mut Machine, pointer: &Value, ty: &Type) -> Step<Value> {
        let context = &mut *self.0.borrow_mut();
        let place = machine.locate(pointer).and_then(|place| {
            Some((
                (0..context.buffers.len()).find(|&index| *buffer_name(index) == *place.name)?,
                u32::try_from(place.offset).ok()?,
            ))
        });
        let Some(((buffer, offset), filler)) = place.zip(context.filler.as_mut()) else { return machine.zero(ty) };
        let Some(given) = filler(context.calls, ty) else { return machine.zero(ty) };
        let value = context.value(machine, &given, ty)?;
        context.calls.contents.push(tv_engine::Content { buffer, offset, ty: ty.to_string(), value: given });
        Ok(value)
    }
}
