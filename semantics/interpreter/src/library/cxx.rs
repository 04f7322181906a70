//! The Itanium C++ ABI's runtime: `new` and `delete`, exceptions, static guards and `dynamic_cast`. Of libstdc++ there
//! is only the plain printing of numbers and text to the standard streams.

use tv_parser::ir::{FloatType, Type};

use super::files::{emit, stream};
use super::stdio::emit_from;
use super::stdlib::{HEAP_ALIGNMENT, allocate, release};
use super::{Builtin, Call, POINTER, format, int};
use crate::machine::Machine;
use crate::memory::{Kind, TypeTagId};
use crate::ops::float;
use crate::outcome::{Cause, Resource, Step, Stop, defined};
use crate::value::{Value, signed};

const EXCEPTION: &str = "__cxa_allocate_exception";
/// How many classes of a hierarchy are looked at.
const MOST_BASES: usize = 1 << 12;

pub(super) fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        _ if ["_Znwm", "_Znwj"].iter().any(|stem| name.starts_with(stem)) && !name.ends_with("Pv") => {
            ("i", |c| new(c, "new"))
        }
        _ if ["_Znam", "_Znaj"].iter().any(|stem| name.starts_with(stem)) && !name.ends_with("Pv") => {
            ("i", |c| new(c, "new[]"))
        }
        _ if name.starts_with("_ZdlPv") && name != "_ZdlPvS_" => ("p", |c| delete(c, "new")),
        _ if name.starts_with("_ZdaPv") && name != "_ZdaPvS_" => ("p", |c| delete(c, "new[]")),

        EXCEPTION => ("i", |c| allocate(c, EXCEPTION, c.unsigned(0)?, HEAP_ALIGNMENT)),
        "__cxa_free_exception" => ("p", |c| release(c, EXCEPTION)),
        "__cxa_throw" => ("ppp", |c| {
            let [object, type_info, destructor] = [0, 1, 2].map(|index| c.arg(index));
            let exception =
                Exception { seen_as: object.clone(), object, type_info, destructor, handlers: 0, is_in_flight: true };
            c.library.exceptions.all.push(exception);
            Err(Stop::throw(c.arg(0)))
        }),
        "__cxa_get_exception_ptr" => ("p", |c| Ok(c.library.exceptions.find(&c.invocation.args[0])?.seen_as.clone())),
        "__cxa_begin_catch" => ("p", |c| {
            let exceptions = &mut c.library.exceptions;
            exceptions.caught.push(c.invocation.args[0].clone());
            let exception = exceptions.find(&c.invocation.args[0])?;
            (exception.handlers, exception.is_in_flight) = (exception.handlers + 1, false);
            Ok(exception.seen_as.clone())
        }),
        "__cxa_end_catch" => ("", end_catch),
        "__cxa_rethrow" => ("", |c| {
            let object = c.library.exceptions.caught.last().cloned().ok_or_else(terminate)?;
            c.library.exceptions.find(&object)?.is_in_flight = true;
            Err(Stop::throw(object))
        }),
        "_ZSt9terminatev" | "__cxa_call_unexpected" => ("", |_| Err(terminate())),
        "__cxa_pure_virtual" => ("", |_| Err(Stop::undefined("reaches a pure virtual function"))),
        "_ZSt21__glibcxx_assert_failPKciS0_S0_" => ("pipp", |c| {
            Err(Stop::undefined(format!(
                "finds the library's precondition `{}` broken",
                String::from_utf8_lossy(&c.string(3)?)
            )))
        }),
        "__cxa_guard_acquire" => ("p", |c| int(c.byte(c.scalar(0)?)? == 0)),
        "__cxa_guard_release" => ("p", |c| c.write(c.scalar(0)?, [1]).and(int(0))),
        "__dynamic_cast" => ("ppp", dynamic_cast),
        "__cxa_guard_abort"
        | "_ZNSt9exceptionD2Ev"
        | "_ZNSt9exceptionD1Ev"
        | "_ZNSt8ios_base4InitC1Ev"
        | "_ZNSt8ios_base4InitD1Ev" => ("", |_| int(0)),

        "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc" => {
            ("pp", |c| c.string(1).and_then(|text| insert(c, text)))
        }
        "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c" | "_ZNSo3putEc" => {
            ("pi", |c| insert(c, [c.character(1)?]))
        }
        "_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l" | "_ZNSo5writeEPKcl" => {
            ("ppi", |c| emit_from(c, stream(c, 0)?, 1, c.unsigned(2)?).map(|_| c.arg(0)))
        }
        "_ZNSolsEs" | "_ZNSolsEi" | "_ZNSolsEl" | "_ZNSolsEx" => ("pi", |c| insert(c, c.signed(1)?.to_string())),
        "_ZNSolsEb" | "_ZNSolsEt" | "_ZNSolsEj" | "_ZNSolsEm" | "_ZNSolsEy" => {
            ("pi", |c| insert(c, c.unsigned(1)?.to_string()))
        }
        "_ZNSolsEf" | "_ZNSolsEd" => ("pf", |c| {
            let format = if c.invocation.name.ends_with('f') { FloatType::Float } else { FloatType::Double };
            let number = float::to_host(format, c.unsigned(1)?.into()).unwrap_or(f64::NAN);
            let sign = if number.is_sign_negative() { "-" } else { "" };
            insert(c, format!("{sign}{}", format::real(number.abs(), b'g', 6, false)))
        }),
        "_ZNSolsEPFRSoS_E" => ("pp", |c| c.call_back(&c.arg(1), &[c.arg(0)])),
        "_ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_" => ("p", |c| insert(c, "\n")),
        "_ZSt5flushIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_" | "_ZNSo5flushEv" => ("p", |c| insert(c, "")),
        _ => return None,
    })
}

fn new(c: &mut Call, family: &'static str) -> Step<Value> {
    let name = c.invocation.name;
    let align =
        if name.contains("align_val_t") && c.invocation.args.len() > 1 { c.unsigned(1)? } else { HEAP_ALIGNMENT };
    match allocate(c, family, c.unsigned(0)?, align)? {
        block if block == Value::ZERO && !name.contains("nothrow") => Err(Stop::exhausted(Resource::Memory)),
        block => Ok(block),
    }
}

fn delete(c: &mut Call, family: &str) -> Step<Value> {
    let is_sized = matches!(c.invocation.name.as_bytes().get(6), Some(b'm' | b'j'));
    let given = c.invocation.args.get(1).and_then(Value::as_u64).filter(|_| is_sized);
    let block = c.machine.memory.allocation(c.pointer(0)).filter(|block| matches!(block.kind, Kind::Heap(_)));
    let block = block.map(|block| (block.size, block.site));
    release(c, family)?;
    match given.zip(block) {
        Some((given, (size, site))) if given != size => {
            let clause = format!("deletes an object of {size} bytes as one of {given}");
            Err(Stop::undefined(clause).beside(site, "it is allocated here"))
        }
        _ => int(0),
    }
}

fn insert(c: &mut Call, text: impl AsRef<[u8]>) -> Step<Value> {
    emit(c, stream(c, 0)?, text.as_ref()).map(|_| c.arg(0))
}

fn terminate() -> Stop {
    Cause::Abort("calls `std::terminate`".into()).into()
}

struct Exception {
    object: Value,
    type_info: Value,
    destructor: Value,
    /// The base that the last matching `catch` named.
    seen_as: Value,
    handlers: u32,
    is_in_flight: bool,
}

#[derive(Default)]
pub(super) struct Exceptions {
    all: Vec<Exception>,
    /// The objects of those whose handlers are running.
    caught: Vec<Value>,
}

impl Exceptions {
    fn find(&mut self, object: &Value) -> Step<&mut Exception> {
        let found = self.all.iter_mut().rfind(|exception| exception.object.as_u64() == object.as_u64());
        found.ok_or_else(|| Stop::undefined("passes what is no exception"))
    }

    pub fn catches(&mut self, machine: &mut Machine, object: &Value, wanted: &Value) -> Step<bool> {
        let Ok(exception) = self.find(object) else { return Ok(false) };
        let Some(base) = base(machine, &exception.object, &exception.type_info, wanted)? else { return Ok(false) };
        let is_pointer = machine.locate(wanted).is_some_and(|location| location.name.starts_with("@_ZTIP"));
        exception.seen_as = if is_pointer { machine.load(&base, &POINTER, TypeTagId::NONE)? } else { base };
        Ok(true)
    }

    pub fn pointers(&self) -> impl Iterator<Item = &Value> {
        self.all.iter().flat_map(|exception| [&exception.object, &exception.seen_as]).chain(&self.caught)
    }
}

fn end_catch(c: &mut Call) -> Step<Value> {
    let object =
        c.library.exceptions.caught.pop().ok_or_else(|| Stop::undefined("ends a `catch` that has not begun"))?;
    let exception = c.library.exceptions.find(&object)?;
    exception.handlers -= 1;
    if exception.handlers == 0 && !exception.is_in_flight {
        let destructor = exception.destructor.clone();
        c.library.exceptions.all.retain(|other| other.object.as_u64() != object.as_u64());
        if destructor != Value::ZERO {
            c.call_back(&destructor, std::slice::from_ref(&object))?;
        }
        c.machine.memory.free(object.scalar(), EXCEPTION, c.machine.site)?;
    }
    int(0)
}

/// Word number `index` from `pointer`.
fn word(machine: &mut Machine, pointer: &Value, index: i64) -> Step<Value> {
    let size = machine.program.layout.alloc_size(&POINTER) as i64;
    machine.load(&pointer.offset(index * size), &POINTER, TypeTagId::NONE)
}

fn number(machine: &mut Machine, pointer: &Value, index: i64) -> Step<i64> {
    let bits = defined(&word(machine, pointer, index)?, "reads type information that is")?.bits;
    Ok(signed(bits, machine.program.layout.pointer_bits(0)))
}

/// The part of `object` that has the type `wanted`, if that is its own or a public base.
fn base(machine: &mut Machine, object: &Value, type_info: &Value, wanted: &Value) -> Step<Option<Value>> {
    let mut pending = vec![(object.clone(), type_info.clone())];
    for _ in 0..MOST_BASES {
        let Some((object, type_info)) = pending.pop() else { break };
        if type_info.as_u64() == wanted.as_u64() {
            return Ok(Some(object));
        }
        let table = word(machine, &type_info, 0)?;
        let kind = machine.locate(&table).map(|location| location.name).unwrap_or_default();
        if kind.contains("__si_class_type_info") {
            pending.push((object, word(machine, &type_info, 2)?));
        } else if kind.contains("__vmi_class_type_info") {
            let header = type_info.offset(2 * machine.program.layout.alloc_size(&POINTER) as i64);
            let count = machine.load(&header.offset(4), &Type::Int(32), TypeTagId::NONE)?.scalar().bits as i64;
            for index in (0..count).rev() {
                let [class, place] = [2 * index, 2 * index + 1];
                let (class, place) =
                    (word(machine, &header.offset(8), class)?, number(machine, &header.offset(8), place)?);
                let (is_virtual, is_public, mut offset) = (place & 1 != 0, place & 2 != 0, place >> 8);
                if is_virtual {
                    let table = word(machine, &object, 0)?;
                    offset = number(machine, &table.offset(offset), 0)?;
                }
                pending.extend(is_public.then(|| (object.offset(offset), class)));
            }
        }
    }
    Ok(None)
}

fn dynamic_cast(c: &mut Call) -> Step<Value> {
    let (object, wanted) = (c.arg(0), c.arg(2));
    let table = word(c.machine, &object, 0)?;
    let (whole, type_info) = (object.offset(number(c.machine, &table, -2)?), word(c.machine, &table, -1)?);
    Ok(base(c.machine, &whole, &type_info, &wanted)?.unwrap_or(Value::ZERO))
}
