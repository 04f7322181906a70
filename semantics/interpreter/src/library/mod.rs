//! The common functions of the C library and of the C++ runtime, as on Linux.
//!
//! They access memory through the same checks as the program does. Poison or undef in an argument is undefined
//! behaviour only once the function depends on it: a pointer when it is followed, a character in its low byte.

mod containers;
mod cxx;
mod files;
mod format;
mod math;
mod numbers;
mod scan;
mod stdio;
mod stdlib;
mod strings;
mod system;

use std::io::{BufRead, Write};

use rustc_hash::FxHashMap;
use tv_parser::ir::{Function, Type};

use self::cxx::Exceptions;
use self::files::Files;
pub use self::files::ReadFile;
pub(crate) use self::stdlib::is_character_class;
use self::system::System;
use crate::machine::{Contents, Host, Invocation, Machine, Volatile};
use crate::memory::TypeTagId;
use crate::outcome::{Step, Stop, defined};
use crate::shape::Byte;
use crate::value::{Scalar, Value, mask, signed};

const POINTER: Type = Type::Ptr(0);

pub struct Streams<'a> {
    pub input: &'a mut dyn BufRead,
    pub output: &'a mut dyn Write,
    pub error: &'a mut dyn Write,
}

/// A host that has the library, and passes everything else on to another.
pub struct Library<'a> {
    streams: Streams<'a>,
    others: &'a mut dyn Host,
    /// By the numbers of the program's functions.
    found: FxHashMap<usize, Option<Builtin>>,
    /// The library's own objects, such as `errno`, which are made when first asked for.
    objects: FxHashMap<&'static str, Value>,
    /// Functions to call at the end, each with its argument.
    at_exit: Vec<[Value; 2]>,
    exceptions: Exceptions,
    files: Files,
    system: System,
}

/// The kinds of the fixed parameters, `p` for a pointer, `i` for an integer and `f` for a float, and the meaning.
type Builtin = (&'static str, fn(&mut Call) -> Step<Value>);

fn builtin(name: &str) -> Option<Builtin> {
    let of_c = [stdlib::builtin, strings::builtin, stdio::builtin, numbers::builtin, math::builtin, system::builtin];
    of_c.iter().find_map(|table| table(name)).or_else(|| cxx::builtin(name)).or_else(|| containers::builtin(name))
}

impl<'a> Library<'a> {
    pub fn new(streams: Streams<'a>, others: &'a mut dyn Host) -> Library<'a> {
        let (found, objects, at_exit, exceptions, files, system) = Default::default();
        Library { streams, others, found, objects, at_exit, exceptions, files, system }
    }

    /// Lets the program read files that it has not written. What it writes always stays in memory.
    pub fn reading(mut self, read: ReadFile) -> Library<'a> {
        self.files.outside = Some(read);
        self
    }

    /// For [`Program::link`](crate::Program::link): the library takes the place of its own headers' inline copies.
    pub fn provides(function: &Function) -> bool {
        function.keywords.iter().any(|word| &**word == "available_externally") && builtin(&function.name).is_some()
    }

    /// What `main` takes: `argc`, `argv` and an empty environment.
    pub fn command_line(machine: &mut Machine, words: &[&str]) -> Step<[Value; 3]> {
        let slot = machine.program.layout.alloc_size(&POINTER);
        let list = machine.allocate(&"argv".into(), (words.len() as u64 + 1) * slot, slot, Contents::Zero)?;
        for (index, word) in (0..).zip(words) {
            let text = machine.allocate(&format!("argv[{index}]").into(), word.len() as u64 + 1, 1, Contents::Zero)?;
            let bytes = word.bytes().map(|byte| Value::int(byte.into())).collect();
            machine.preset(&text, &Type::array(Type::Int(8), word.len() as u64), &bytes)?;
            machine.preset(&list.offset(index * slot as i64), &POINTER, &text)?;
        }
        Ok([Value::int(words.len() as u64), list.clone(), list.offset(words.len() as i64 * slot as i64)])
    }

    /// Runs the constructors, then `main`, then what was left for the end.
    pub fn run_program(&mut self, machine: &mut Machine, main: &Value, args: &[Value]) -> Step<Value> {
        let destructors = machine.program.listed_in("llvm.global_dtors");
        self.at_exit.extend(destructors.into_iter().map(|function| [function, Value::ZERO]));
        for constructor in machine.program.listed_in("llvm.global_ctors") {
            machine.call(&constructor, &[], self)?;
        }
        let status = machine.call(main, args, self)?;
        defined(&status, "of `main` exits with a status that is")?;
        self.finish(machine)?;
        Ok(status)
    }

    fn finish(&mut self, machine: &mut Machine) -> Step<()> {
        while let Some([function, argument]) = self.at_exit.pop() {
            machine.call(&function, &[argument], self)?;
        }
        Ok(())
    }

    fn object(&mut self, machine: &mut Machine, name: &'static str, size: u64) -> Step<Value> {
        if !self.objects.contains_key(name) {
            self.objects.insert(name, machine.allocate(&name.into(), size, 16, Contents::Zero)?);
        }
        Ok(self.objects[name].clone())
    }
}

impl Host for Library<'_> {
    fn call(&mut self, machine: &mut Machine, call: &Invocation) -> Step<Value> {
        let fits = |(kind, ty): (char, &&Type)| {
            matches!((kind, ty), ('p', Type::Ptr(_)) | ('i', Type::Int(..=64)) | ('f', Type::Float(_)))
        };
        match *self.found.entry(call.number).or_insert_with(|| builtin(call.name)) {
            Some((kinds, meaning)) if kinds.len() <= call.types.len() && kinds.chars().zip(call.types).all(fits) => {
                doubt_undefined_arguments(machine, call);
                let result = meaning(&mut Call { library: self, machine, invocation: call })?;
                match (call.result, result) {
                    (Type::Int(width), Value::Narrow(Scalar { bits, undef, poison: false, .. })) => {
                        Ok(Value::partly_undef(bits & mask(*width), undef & mask(*width)))
                    }
                    (Type::Int(_) | Type::Ptr(_) | Type::Float(_), result @ Value::Narrow(_))
                    | (Type::Float(_), result @ Value::Wide(_)) => Ok(result),
                    (Type::Struct(own), Value::Many(fields)) if own.fields.len() == fields.len() => {
                        Ok(Value::Many(fields))
                    }
                    (other, _) => machine.zero(other),
                }
            }
            _ => math::compute(machine, call)
                .inspect(|_| doubt_undefined_arguments(machine, call))
                .unwrap_or_else(|| self.others.call(machine, call)),
        }
    }

    fn before_call(&mut self, machine: &Machine, call: &Invocation) {
        self.others.before_call(machine, call);
    }

    fn volatile(&mut self, machine: &mut Machine, access: &Volatile) -> Step<()> {
        self.others.volatile(machine, access)
    }

    fn first_read(&mut self, machine: &mut Machine, pointer: &Value, ty: &Type) -> Step<Value> {
        let name = machine.locate(pointer).map(|location| location.name);
        match ["stdin", "stdout", "stderr"]
            .into_iter()
            .find(|stream| *ty == POINTER && name.as_ref().is_some_and(|name| name.get(1..) == Some(stream)))
        {
            Some(stream) => self.object(machine, stream, files::FILE_SIZE),
            None if name.as_deref() == Some("@__libc_single_threaded") => Ok(Value::ZERO),
            None => self.others.first_read(machine, pointer, ty),
        }
    }

    fn catches(&mut self, machine: &mut Machine, exception: &Value, type_info: &Value) -> Step<bool> {
        self.exceptions.catches(machine, exception, type_info)
    }

    fn kept_pointers(&self) -> Option<Vec<Value>> {
        let own = self.objects.values().chain(self.at_exit.iter().flatten()).chain(self.exceptions.pointers());
        Some(own.cloned().chain(self.others.kept_pointers()?).collect())
    }
}

/// LLVM infers `noundef` for most of the library.
fn doubt_undefined_arguments(machine: &mut Machine, call: &Invocation) {
    machine.memory.doubts.lenient |= !call.args.iter().all(Value::is_defined);
}

/// One call of a library function, whose fixed arguments are of the right kinds.
struct Call<'c, 'a, 'p> {
    library: &'c mut Library<'a>,
    machine: &'c mut Machine<'p>,
    invocation: &'c Invocation<'c>,
}

impl Call<'_, '_, '_> {
    fn arg(&self, index: usize) -> Value {
        self.invocation.args[index].clone()
    }

    fn scalar(&self, index: usize) -> Step<Scalar> {
        defined(&self.invocation.args[index], "passes")
    }

    /// It need not be defined until it is followed.
    fn pointer(&self, index: usize) -> Scalar {
        self.invocation.args[index].scalar()
    }

    /// An `int` that is converted to `unsigned char`.
    fn character(&self, index: usize) -> Step<u8> {
        Ok(low_bits(&self.invocation.args[index], 8, "passes")? as u8)
    }

    /// A size times a count. If one is zero, the other may be anything.
    fn product(&self, first: usize) -> Step<u64> {
        if self.invocation.args[first..first + 2].contains(&Value::ZERO) {
            return Ok(0);
        }
        Ok(self.unsigned(first)?.saturating_mul(self.unsigned(first + 1)?))
    }

    fn unsigned(&self, index: usize) -> Step<u64> {
        Ok(self.scalar(index)?.bits)
    }

    fn signed(&self, index: usize) -> Step<i64> {
        Ok(signed(self.unsigned(index)?, self.machine.program.layout.bit_size(self.invocation.types[index]) as u32))
    }

    fn read(&mut self, pointer: Scalar, size: u64) -> Step<&[Byte]> {
        if size == 0 {
            return Ok(&[]);
        }
        defined(&pointer.into(), "reads through")?;
        self.machine.settle(pointer, size, &Type::Int(8), self.library)?;
        self.machine.memory.read(pointer, size, &self.machine.plain())
    }

    fn byte(&mut self, pointer: Scalar) -> Step<u8> {
        Ok(defined(&self.read(pointer, 1)?[0].value(), "reads a character that is")?.bits as u8)
    }

    /// The characters before the first zero, but at most `limit`.
    fn string_at(&mut self, pointer: Scalar, limit: u64) -> Step<Vec<u8>> {
        let bytes = (0..limit).map(|offset| self.byte(pointer.plus(offset)));
        bytes.take_while(|byte| !matches!(byte, Ok(0))).collect()
    }

    fn string(&mut self, index: usize) -> Step<Vec<u8>> {
        self.string_at(self.pointer(index), u64::MAX)
    }

    fn write(&mut self, pointer: Scalar, bytes: impl IntoIterator<Item = u8>) -> Step<()> {
        let bytes: Vec<Byte> = bytes.into_iter().map(Byte::of).collect();
        if bytes.is_empty() {
            return Ok(());
        }
        self.machine.memory.write(defined(&pointer.into(), "writes through")?, &self.machine.plain(), &bytes)
    }

    /// With its terminating zero.
    fn write_string(&mut self, pointer: Scalar, text: &[u8]) -> Step<()> {
        self.write(pointer, text.iter().copied().chain([0]))
    }

    fn store_pointer(&mut self, index: usize, value: &Value) -> Step<()> {
        self.store(&self.arg(index), &POINTER, value)
    }

    fn store(&mut self, pointer: &Value, ty: &Type, value: &Value) -> Step<()> {
        self.machine.store(pointer, ty, value, TypeTagId::NONE)
    }

    /// The width of `long` and `size_t`.
    fn long(&self) -> u32 {
        self.machine.program.layout.pointer_bits(0).min(64)
    }

    fn call_back(&mut self, function: &Value, args: &[Value]) -> Step<Value> {
        self.machine.call(function, args, self.library)
    }

    fn unsupported(&self, what: &str) -> Stop {
        Stop::unsupported(format!("`{}` {what}", self.invocation.name))
    }
}

/// Requires only the low `width` bits to be defined.
fn low_bits(value: &Value, width: u32, role: &str) -> Step<u64> {
    let whole = value.scalar();
    Ok(defined(&Scalar { undef: whole.undef & mask(width), ..whole }.into(), role)?.bits & mask(width))
}

fn int(number: impl TryInto<i64>) -> Step<Value> {
    Ok(Value::int(number.try_into().unwrap_or(-1) as u64))
}
