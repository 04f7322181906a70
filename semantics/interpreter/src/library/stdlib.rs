//! `<stdlib.h>`, `<ctype.h>`, `<setjmp.h>` and `<assert.h>`. An allocation fails only if it is absurdly large.

use std::cmp::Ordering;

use tv_parser::ir::Type;

use super::{Builtin, Call, POINTER, int, low_bits};
use crate::memory::Allocation;
use crate::outcome::{Cause, Step, Stop, defined};
use crate::shape::Byte;
use crate::value::{Scalar, Value, signed};

pub(super) const HEAP_ALIGNMENT: u64 = 16;
const LARGEST_BLOCK: u64 = 1 << 40;

pub(super) fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        "malloc" => ("i", |c| allocate(c, "malloc", c.unsigned(0)?, HEAP_ALIGNMENT)),
        "calloc" => ("ii", |c| {
            let block = allocate(c, "malloc", c.product(0)?, HEAP_ALIGNMENT)?;
            c.machine.memory.allocation_mut(block.scalar()).into_iter().for_each(|block| block.fill = Byte::of(0));
            Ok(block)
        }),
        "aligned_alloc" | "memalign" => ("ii", |c| allocate(c, "malloc", c.unsigned(1)?, c.unsigned(0)?)),
        "posix_memalign" => ("pii", |c| match allocate(c, "malloc", c.unsigned(2)?, c.unsigned(1)?)? {
            block if block == Value::ZERO => int(12),
            block => c.store_pointer(0, &block).and(int(0)),
        }),
        "realloc" => ("pi", reallocate),
        "free" => ("p", |c| release(c, "malloc")),

        "exit" => ("i", |c| c.library.finish(c.machine).and_then(|()| Err(Stop::exit(c.signed(0)? as i32)))),
        "_exit" | "_Exit" => ("i", |c| Err(Stop::exit(c.signed(0)? as i32))),
        "abort" => ("", |_| Err(Cause::Abort("aborts".into()).into())),
        "__assert_fail" => ("p", |c| {
            Err(Cause::Abort(format!("fails the assertion `{}`", String::from_utf8_lossy(&c.string(0)?))).into())
        }),
        "atexit" => ("p", |c| at_exit(c, Value::ZERO)),
        "__cxa_atexit" | "__cxa_thread_atexit" => ("pp", |c| at_exit(c, c.arg(1))),
        "setjmp" | "_setjmp" | "sigsetjmp" | "__sigsetjmp" => ("p", |c| c.machine.set_jump(&c.arg(0)).and(int(0))),
        "longjmp" | "_longjmp" | "siglongjmp" | "__longjmp_chk" => {
            ("pi", |c| c.machine.long_jump(&c.arg(0), low_bits(&c.arg(1), 32, "passes")?.max(1)))
        }

        "abs" | "labs" | "llabs" => ("i", |c| {
            let (number, width) = (c.signed(0)?, c.machine.program.layout.bit_size(c.invocation.types[0]));
            if number == i64::MIN >> (64 - width) { Err(Stop::undefined("overflows")) } else { int(number.abs()) }
        }),
        "qsort" => ("piip", sort),
        "bsearch" => ("ppiip", search),

        "toupper" => {
            ("i", |c| c.signed(0).and_then(|x| int(u8::try_from(x).map_or(x, |x| x.to_ascii_uppercase().into()))))
        }
        "tolower" => {
            ("i", |c| c.signed(0).and_then(|x| int(u8::try_from(x).map_or(x, |x| x.to_ascii_lowercase().into()))))
        }
        "__ctype_b_loc" => ("", |c| table(c, "the classes of characters", 16, class_bits)),
        "__ctype_toupper_loc" => ("", |c| table(c, "the upper cases", 32, |byte| byte.to_ascii_uppercase().into())),
        "__ctype_tolower_loc" => ("", |c| table(c, "the lower cases", 32, |byte| byte.to_ascii_lowercase().into())),
        _ if is_character_class(name) => ("i", |c| {
            let (character, name) = (u8::try_from(c.signed(0)?), &**c.invocation.name);
            int(CLASSES.iter().any(|(class, holds)| *class == name && character.is_ok_and(|x| holds(&x))))
        }),
        _ => return None,
    })
}

/// Null if it fails.
pub(super) fn allocate(c: &mut Call, family: &'static str, size: u64, align: u64) -> Step<Value> {
    if size > LARGEST_BLOCK || !align.is_power_of_two() {
        c.machine.memory.rests_on_build = true;
        return Ok(Value::ZERO);
    }
    Ok(c.machine.memory.allocate(Allocation::on_heap(family, size, align, c.machine.site))?.into())
}

pub(super) fn release(c: &mut Call, family: &str) -> Step<Value> {
    match c.scalar(0)? {
        Scalar { bits: 0, .. } => int(0),
        block => c.machine.memory.free(block, family, c.machine.site).and(int(0)),
    }
}

fn reallocate(c: &mut Call) -> Step<Value> {
    let (old, size) = (c.scalar(0)?, c.unsigned(1)?);
    let new = allocate(c, "malloc", size, HEAP_ALIGNMENT)?;
    if new != Value::ZERO {
        let kept = c
            .machine
            .memory
            .allocation(old)
            .filter(|block| block.base == old.bits)
            .map_or(0, |block| block.size.min(size));
        let bytes = c.machine.memory.raw(old, kept)?.map(|bytes| bytes.to_vec()).unwrap_or_default();
        release(c, "malloc")?;
        c.machine.memory.write(new.scalar(), &c.machine.plain(), &bytes)?;
    }
    Ok(new)
}

fn at_exit(c: &mut Call, argument: Value) -> Step<Value> {
    c.library.at_exit.push([c.arg(0), argument]);
    int(0)
}

fn order(c: &mut Call, function: usize, a: Scalar, b: Scalar) -> Step<Ordering> {
    let answer = c.call_back(&c.arg(function), &[a.into(), b.into()])?;
    Ok(signed(defined(&answer, "has a comparison that gives")?.bits, 32).cmp(&0))
}

/// A stable merge sort, as glibc's is. The elements move only at the end.
fn sort(c: &mut Call) -> Step<Value> {
    fn sorted(c: &mut Call, elements: &[Scalar]) -> Step<Vec<Scalar>> {
        if elements.len() < 2 {
            return Ok(elements.to_vec());
        }
        let (left, right) = elements.split_at(elements.len() / 2);
        let (left, right, mut merged) = (sorted(c, left)?, sorted(c, right)?, Vec::new());
        let (mut left, mut right) = (&left[..], &right[..]);
        while let ([a, ..], [b, ..]) = (left, right) {
            let side = if order(c, 3, *a, *b)?.is_le() { &mut left } else { &mut right };
            merged.extend(side.split_off_first());
        }
        Ok([&merged, left, right].concat())
    }
    let (base, count) = (c.pointer(0), c.unsigned(1)?);
    if count < 2 || c.read(base, c.product(1)?)?.is_empty() {
        return int(0);
    }
    let size = c.unsigned(2)?;
    let mut bytes = Vec::new();
    for element in sorted(c, &(0..count).map(|index| base.plus(index * size)).collect::<Vec<_>>())? {
        bytes.extend_from_slice(c.read(element, size)?);
    }
    c.machine.memory.write(base, &c.machine.plain(), &bytes).and(int(0))
}

fn search(c: &mut Call) -> Step<Value> {
    let (key, mut left) = (c.pointer(0), 0..c.unsigned(2)?);
    while !left.is_empty() {
        let middle = left.start.midpoint(left.end);
        let element = c.scalar(1)?.plus(middle.wrapping_mul(c.unsigned(3)?));
        match order(c, 4, key, element)? {
            Ordering::Less => left.end = middle,
            Ordering::Equal => return Ok(element.into()),
            Ordering::Greater => left.start = middle + 1,
        }
    }
    int(0)
}

pub(super) fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub(crate) fn is_character_class(name: &str) -> bool {
    CLASSES.iter().any(|(class, _)| *class == name)
}

type Class = (&'static str, fn(&u8) -> bool);

/// In the order of glibc's bits.
const CLASSES: [Class; 12] = [
    ("isupper", u8::is_ascii_uppercase),
    ("islower", u8::is_ascii_lowercase),
    ("isalpha", u8::is_ascii_alphabetic),
    ("isdigit", u8::is_ascii_digit),
    ("isxdigit", u8::is_ascii_hexdigit),
    ("isspace", is_space),
    ("isprint", |byte| matches!(byte, b' '..=b'~')),
    ("isgraph", u8::is_ascii_graphic),
    ("isblank", |byte| matches!(byte, b' ' | b'\t')),
    ("iscntrl", u8::is_ascii_control),
    ("ispunct", u8::is_ascii_punctuation),
    ("isalnum", u8::is_ascii_alphanumeric),
];

/// As on a little-endian machine.
fn class_bits(byte: u8) -> u64 {
    (0..).zip(CLASSES).fold(0u16, |bits, (bit, (_, holds))| bits | u16::from(holds(&byte)) << bit).swap_bytes().into()
}

/// A pointer to a pointer into a table that glibc's macros index, from -128 to 255.
fn table(c: &mut Call, name: &'static str, width: u32, entry: fn(u8) -> u64) -> Step<Value> {
    let (is_new, size) = (!c.library.objects.contains_key(name), i64::from(width / 8));
    let holder = c.library.object(c.machine, name, 16 + 384 * size as u64)?;
    if is_new {
        let value =
            |index: i64| Value::int(if index == -1 && width == 32 { u32::MAX.into() } else { entry(index as u8) });
        c.machine.preset(&holder.offset(16), &Type::array(Type::Int(width), 384), &(-128..256).map(value).collect())?;
        c.machine.preset(&holder, &POINTER, &holder.offset(16 + 128 * size))?;
    }
    Ok(holder)
}
