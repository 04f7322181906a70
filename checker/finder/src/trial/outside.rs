//! The caller and the callees of one run, which give what an [`Input`] says.

use std::io;

use tv_interpreter::{Host, Invocation, Library, Machine, Resource, Step, Stop, Streams, TypeTagId, Value};
use tv_parser::ir::Type;

use super::record::{Called, End, Event, Read, Run, Used};
use super::{Bench, STAND_IN, Side};
use crate::input::{Bytes, CallId, Cell, Input, Kind, Space, mask, mix};

const MOST_EVENTS: usize = 256;
/// So many bytes of a local are compared when a callee is given it.
const LENT_BYTES: u64 = 256;
/// So many bytes are made ready behind each pointer that a function of the library is given.
const STRING_BYTES: u64 = 48;
/// The size of a `noalias` result.
const FRESH_BYTES: u64 = 1 << 16;
/// Stands for any pointer to a local, whose address means nothing.
const LOCAL: Value = Value::int(1);

/// The functions whose meaning the engine knows as well.
#[rustfmt::skip]
const LIBRARY: [&str; 27] = [
    "abs", "bcmp", "calloc", "free", "labs", "llabs", "malloc", "memchr", "memcmp", "memcpy", "memmove", "memset",
    "stpcpy", "strcat", "strchr", "strcmp", "strcpy", "strcspn", "strlen", "strncat", "strncmp", "strncpy", "strnlen",
    "strpbrk", "strrchr", "strspn", "strstr",
];

/// A local that a callee has been given to write.
struct Lent {
    addresses: std::ops::Range<u64>,
    pointer: u64,
    call: usize,
    argument: usize,
}

pub(super) struct Outside<'a> {
    bench: &'a Bench,
    side: &'a Side,
    input: &'a Input,
    bytes: &'a mut Bytes,
    most_reads: usize,
    halt: Option<usize>,
    run: Run,
    lent: Vec<Lent>,
    /// The pointer of the call that is about to be made, if it came from outside.
    callee: Option<Value>,
}

impl<'a> Outside<'a> {
    pub fn new(
        bench: &'a Bench,
        side: &'a Side,
        input: &'a Input,
        bytes: &'a mut Bytes,
        (steps, halt): (u64, Option<usize>),
    ) -> Outside<'a> {
        let (most_reads, run) = (steps as usize / 2, Run::default());
        Outside { bench, side, input, bytes, most_reads, halt, run, lent: Vec::new(), callee: None }
    }

    pub fn arguments(&mut self, machine: &mut Machine) -> Step<Vec<Value>> {
        let params = self.side.function.params.iter().enumerate();
        params.map(|(index, param)| self.value(machine, Space::argument(index), &param.ty)).collect()
    }

    pub fn finish(mut self, machine: &mut Machine, ended: Step<Value>) -> Run {
        self.run.end = match ended {
            Ok(value) => End::Returned(if machine.placed_freely(&value).is_some() { LOCAL } else { value }),
            Err(_) if self.run.end == End::Halted => End::Halted,
            Err(stop) if stop.is_undefined() => End::Undefined,
            Err(stop) if stop.is_exhaustion() => End::Cut,
            Err(stop) => match machine.ending(Err(stop)) {
                tv_interpreter::Ending::Endless(_) => End::Endless,
                tv_interpreter::Ending::Aborts(_) => End::Trapped,
                _ => End::Unsupported,
            },
        };
        if matches!(self.run.end, End::Returned(_)) {
            machine.take_writes(&mut self.run.written);
        }
        self.run.zones.iter_mut().for_each(|used| used.touched = machine.touched(&used.start));
        Run { tape: machine.take_tape(), steps: machine.steps(), stopped_at: machine.place_index(), ..self.run }
    }

    /// The value of this type that lies at an address of the input.
    fn value(&mut self, machine: &mut Machine, address: u64, ty: &Type) -> Step<Value> {
        let layout = &self.bench.space.layout;
        let mut members = |offset: &dyn Fn(u64) -> u64, count: u64| {
            let member = |index| self.value(machine, address + offset(index), ty.member(index).unwrap_or(ty.scalar()));
            (0..count).map(member).collect()
        };
        let (kind, size) = match ty {
            Type::Vector(vector) => return members(&|at| at * layout.store_size(&vector.element), vector.len.into()),
            Type::Array(array) => return members(&|at| at * layout.alloc_size(&array.element), array.len),
            Type::Struct(record) => {
                return members(&|at| layout.field_offset(record, at as usize), record.fields.len() as u64);
            }
            Type::Ptr(_) => (Kind::Pointer, layout.store_size(ty)),
            Type::Int(width) => (Kind::Int(*width), layout.store_size(ty)),
            Type::Float(format) => (Kind::Float(*format), layout.store_size(ty)),
            _ => return machine.zero(ty),
        };
        if size > 8 {
            return Err(Stop::unsupported("an input of more than 64 bits"));
        }
        if self.run.reads.len() > self.most_reads {
            return Err(Stop::exhausted(Resource::Memory));
        }
        let cell = Cell { address, size: size as u32, kind, writer: None };
        let guess = self.input.style.value(cell, &self.bench.space, &self.bench.dictionary);
        let bits = self.bytes.settle(address, cell.size, guess) & mask(cell.width());
        self.run.reads.push(Read { cell, bits, position: machine.position() });
        self.scalar(machine, cell, bits)
    }

    fn scalar(&mut self, machine: &mut Machine, cell: Cell, bits: u64) -> Step<Value> {
        if cell.kind == Kind::Pointer { self.pointer(machine, bits) } else { Ok(Value::int(bits)) }
    }

    /// The pointer with this address. Its allocation is made when the first such is asked for.
    fn pointer(&mut self, machine: &mut Machine, address: u64) -> Step<Value> {
        let Some(zone) = self.bench.space.zone_of(address) else { return Ok(Value::int(address)) };
        let index = self.run.zones.iter().position(|used| used.zone == zone).unwrap_or(self.run.zones.len());
        if index == self.run.zones.len() {
            let bounds = self.input.bounds.iter().find(|bounds| bounds.0 == zone);
            let bounds = bounds.map_or_else(|| self.bench.space.extent(zone), |bounds| bounds.1.clone());
            let start = machine.allocate_sparse(&self.side.function.name, bounds.clone())?;
            self.run.zones.push(Used { zone, bounds, start, first: address, touched: None, freed: None });
        }
        let used = &self.run.zones[index];
        Ok(used.start.offset(address.wrapping_sub(used.bounds.start) as i64))
    }

    /// The result of a function of the library, if this is one.
    fn library(&mut self, machine: &mut Machine, call: &Invocation) -> Option<Step<Value>> {
        let is_math = call.types.first().is_some_and(|ty| matches!(ty, Type::Float(_)));
        if !is_math && LIBRARY.binary_search(&&**call.name).is_err() {
            return None;
        }
        let address = call.args.first().and_then(Value::as_u64).filter(|_| &**call.name == "free");
        if let Some(used) = self.run.zones.iter_mut().find(|used| address.is_some_and(|at| used.bounds.contains(&at))) {
            used.freed = address;
            return Some(Ok(Value::ZERO));
        }
        for (pointer, _) in call.args.iter().zip(call.types).filter(|(_, ty)| matches!(ty, Type::Ptr(_))) {
            if let Err(stop) = machine.fill_open(pointer, STRING_BYTES, self) {
                return Some(Err(stop));
            }
        }
        let streams = Streams { input: &mut io::empty(), output: &mut io::sink(), error: &mut io::sink() };
        let result = Library::new(streams, &mut tv_interpreter::Closed).call(machine, call);
        (!result.as_ref().is_err_and(Stop::is_unsupported)).then_some(result)
    }

    /// Notes what the callee of an event sees.
    fn show(&mut self, machine: &mut Machine, call: &Invocation) {
        let (mut operands, mut lent, mut reads) = (Vec::from_iter(self.callee.take()), Vec::new(), Vec::new());
        for (index, (arg, ty)) in call.args.iter().zip(call.types).enumerate() {
            let is_read = matches!(ty, Type::Ptr(_)) && call.allowed_through(index).read;
            let (local, address) = (machine.placed_freely(arg), arg.as_u64().unwrap_or(0));
            match &local {
                Some(local) if is_read => {
                    machine.peek(arg, local.end.saturating_sub(address).min(LENT_BYTES), |_, byte| lent.push(byte));
                }
                _ => reads.extend(is_read.then_some(address)),
            }
            operands.push(if local.is_some() { LOCAL } else { arg.clone() });
        }
        machine.take_writes(&mut self.run.written);
        self.run.events.push(Event {
            call: self.run.calls.len() - 1,
            operands,
            lent,
            reads: (!call.allowed_elsewhere().read).then_some(reads),
            written: self.run.written.len(),
            may_stall: !call.must_return(),
        });
    }

    /// Makes the writes of a callee. One that its attributes rule out is left out.
    fn write(&mut self, machine: &mut Machine, call: &Invocation, id: CallId) -> Step<()> {
        let (index, space) = (self.run.calls.len() - 1, &self.bench.space);
        let writable = || call.args.iter().enumerate().filter(|(argument, _)| call.allowed_through(*argument).write);
        for (argument, arg) in writable() {
            for &(start, end) in call.initialized_through(argument) {
                for offset in (start..end).step_by(4).take(LENT_BYTES as usize) {
                    let ty = Type::Int(8 * end.abs_diff(offset).min(4) as u32);
                    let value = self.value(machine, Space::output(id, argument).wrapping_add_signed(offset), &ty)?;
                    machine.store(&arg.offset(offset), &ty, &value, TypeTagId::NONE)?;
                    self.run.calls[index].outputs.extend(self.run.reads.last().map(|&read| (argument, offset, read)));
                }
            }
            if let (Some(addresses), Some(pointer)) = (machine.placed_freely(arg), arg.as_u64()) {
                machine.reopen(arg);
                self.lent.push(Lent { addresses, pointer, call: index, argument });
            }
        }
        for &(cell, bits) in self.input.writes.iter().filter(|(cell, _)| cell.writer == Some(id)) {
            let is_near = |at: u64| space.zone_of(at).is_some() && space.zone_of(at) == space.zone_of(cell.address);
            let near = writable().find_map(|(_, arg)| Some((arg, arg.as_u64().filter(|&at| is_near(at))?)));
            let pointer = match near {
                Some((arg, at)) => arg.offset(cell.address.wrapping_sub(at) as i64),
                None if !call.allowed_elsewhere().write => continue,
                None if is_near(cell.address) => self.pointer(machine, cell.address)?,
                None => Value::address(cell.address),
            };
            let ty = if cell.kind == Kind::Pointer { Type::Ptr(0) } else { Type::Int(8 * cell.size) };
            let value = self.scalar(machine, cell, bits)?;
            if machine.store(&pointer, &ty, &value, TypeTagId::NONE).is_ok() {
                self.run.calls[index].writes.push((cell, bits));
            }
        }
        Ok(())
    }
}

impl Host for Outside<'_> {
    fn call(&mut self, machine: &mut Machine, call: &Invocation) -> Step<Value> {
        if let Some(result) = self.library(machine, call) {
            return result;
        }
        let is_written = |(index, ty): (usize, &&Type)| matches!(ty, Type::Ptr(_)) && call.allowed_through(index).write;
        let (writes_through, writes_elsewhere) =
            (call.types.iter().enumerate().any(is_written), call.allowed_elsewhere().write);
        let is_event = writes_elsewhere || call.may_write_own_state() || writes_through && !call.must_return();
        let callee = (&**call.name != STAND_IN).then(|| call.name.clone());
        // An event is known by how many of its kind came before, and any other call by its arguments.
        let name = call.name.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(131).wrapping_add(byte.into()));
        let id = CallId(if is_event {
            mix(name, self.run.events.iter().filter(|event| self.run.calls[event.call].callee == callee).count() as u64)
        } else {
            let numbers = call.args.iter().filter(|arg| machine.placed_freely(arg).is_none());
            numbers.flat_map(Value::members).fold(name, |hash, arg| mix(hash, arg.as_u64().unwrap_or(0)))
        });
        let (position, may_write) = (machine.position(), writes_elsewhere || writes_through);
        let (result, writes, outputs) = Default::default();
        self.run.calls.push(Called { id, callee, position, may_write, result, writes, outputs });
        if is_event {
            self.show(machine, call);
            let is_last = self.halt == Some(self.run.events.len() - 1) || call.is_noreturn;
            if is_last && !call.must_return() {
                self.run.end = End::Halted;
            }
            if self.run.end == End::Halted || self.run.events.len() > MOST_EVENTS {
                return Err(Stop::exhausted(Resource::Steps));
            }
            machine.write_own_state().ok();
        }
        self.write(machine, call, id)?;
        if call.allocates() && matches!(call.result, Type::Ptr(_)) {
            return machine.allocate_fresh(FRESH_BYTES);
        }
        let before = self.run.reads.len();
        let result = self.value(machine, Space::result(id), call.result)?;
        let index = self.run.calls.len() - 1;
        self.run.calls[index].result = self.run.reads[before..].to_vec();
        Ok(result)
    }

    fn first_read(&mut self, machine: &mut Machine, pointer: &Value, ty: &Type) -> Step<Value> {
        let address = pointer.as_u64().unwrap_or(0);
        let lent = self.lent.iter().rfind(|lent| lent.addresses.contains(&address));
        let Some(&Lent { pointer, call, argument, .. }) = lent.filter(|_| machine.placed_freely(pointer).is_some())
        else {
            return self.value(machine, address, ty);
        };
        let (origin, before) = (Space::output(self.run.calls[call].id, argument), self.run.reads.len());
        let value = self.value(machine, origin.wrapping_add(address.wrapping_sub(pointer)), ty)?;
        let output = |read: &Read| (argument, read.cell.address.wrapping_sub(origin) as i64, *read);
        self.run.calls[call].outputs.extend(self.run.reads[before..].iter().map(output));
        Ok(value)
    }

    fn callee_at(&mut self, pointer: &Value) -> Option<Value> {
        self.bench.space.zone_of(pointer.as_u64()?)?;
        self.callee = Some(pointer.clone());
        self.side.stand_in.clone()
    }
}
