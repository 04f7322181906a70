//! `<string.h>`.

use super::stdlib::{HEAP_ALIGNMENT, allocate};
use super::{Builtin, Call, POINTER, int};
use crate::memory::TypeTagId;
use crate::outcome::{Cause, Step, Stop};
use crate::value::{Scalar, Value};

pub(super) fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        "memcpy" => ("ppi", |c| copy(c, false)),
        "memmove" => ("ppi", |c| copy(c, true)),
        "memset" => ("pii", fill),
        "__memcpy_chk" => ("ppii", |c| check_room(c).and_then(|()| copy(c, false))),
        "__memmove_chk" => ("ppii", |c| check_room(c).and_then(|()| copy(c, true))),
        "__memset_chk" => ("piii", |c| check_room(c).and_then(|()| fill(c))),
        "memcmp" | "bcmp" => ("ppi", compare_bytes),
        "memchr" => ("pii", |c| find(c, c.unsigned(2)?, false)),
        "strchr" => ("pi", |c| find(c, u64::MAX, true)),
        "strrchr" => ("pi", |c| {
            let (mut text, wanted) = (c.string(0)?, c.character(1)?);
            text.push(0);
            Ok(within(c, text.iter().rposition(|&byte| byte == wanted)))
        }),
        "strstr" => ("pp", |c| {
            let (text, wanted) = (c.string(0)?, c.string(1)?);
            Ok(within(c, (0..=text.len()).find(|&at| text[at..].starts_with(&wanted))))
        }),
        "strspn" => ("pp", |c| int(span(c, true)?.0)),
        "strcspn" => ("pp", |c| int(span(c, false)?.0)),
        "strpbrk" => ("pp", |c| span(c, false).map(|(length, is_whole)| within(c, (!is_whole).then_some(length)))),
        "strtok" => ("pp", |c| {
            c.machine.write_own_state()?;
            let rest = c.library.object(c.machine, "the state of `strtok`", 16)?;
            token(c, &rest)
        }),
        "strtok_r" => ("ppp", |c| token(c, &c.arg(2))),
        "strlen" => ("p", |c| int(c.string(0)?.len())),
        "strnlen" => ("pi", |c| int(c.string_at(c.pointer(0), c.unsigned(1)?)?.len())),
        "strcmp" | "strcoll" => ("pp", |c| compare(c, u64::MAX, |byte| *byte)),
        "strncmp" => ("ppi", |c| compare(c, c.unsigned(2)?, |byte| *byte)),
        "strcasecmp" => ("pp", |c| compare(c, u64::MAX, u8::to_ascii_lowercase)),
        "strncasecmp" => ("ppi", |c| compare(c, c.unsigned(2)?, u8::to_ascii_lowercase)),
        "strcpy" => ("pp", |c| append(c, 0, u64::MAX).map(|_| c.arg(0))),
        "stpcpy" => ("pp", |c| append(c, 0, u64::MAX).map(Value::from)),
        "strcat" => ("pp", |c| c.string(0).and_then(|old| append(c, old.len(), u64::MAX)).map(|_| c.arg(0))),
        "strncat" => ("ppi", |c| c.string(0).and_then(|old| append(c, old.len(), c.unsigned(2)?)).map(|_| c.arg(0))),
        "strncpy" => ("ppi", |c| {
            let text = c.string_at(c.pointer(1), c.unsigned(2)?)?;
            keep_apart((c.pointer(0), c.unsigned(2)?), (c.pointer(1), c.unsigned(2)?.min(text.len() as u64 + 1)))?;
            c.machine.set(&[c.arg(0), Value::ZERO, c.arg(2)], &c.machine.plain(), c.library)?;
            c.write(c.pointer(0), text).map(|()| c.arg(0))
        }),
        "strdup" => ("p", |c| duplicate(c, u64::MAX)),
        "strndup" => ("pi", |c| duplicate(c, c.unsigned(1)?)),
        _ => return None,
    })
}

fn copy(c: &mut Call, may_overlap: bool) -> Step<Value> {
    c.machine.copy(c.invocation.args, &c.machine.plain(), may_overlap, c.library)?;
    // C forbids a copy onto itself, but compilers make such calls.
    c.machine.memory.doubts.lenient |= !may_overlap && c.pointer(0).bits == c.pointer(1).bits;
    Ok(c.arg(0))
}

fn fill(c: &mut Call) -> Step<Value> {
    c.machine.set(c.invocation.args, &c.machine.plain(), c.library)?;
    Ok(c.arg(0))
}

/// A fortified function is also told the size of its destination.
fn check_room(c: &Call) -> Step<()> {
    if c.unsigned(2)? > c.unsigned(3)? { Err(Cause::Abort("detects a buffer overflow".into()).into()) } else { Ok(()) }
}

/// Each is a start and a size.
fn keep_apart((to, written): (Scalar, u64), (from, read): (Scalar, u64)) -> Step<()> {
    let (distance, lower) = (to.bits.abs_diff(from.bits), if to.bits < from.bits { written } else { read });
    if distance < lower { Err(Stop::undefined("copies between strings that overlap")) } else { Ok(()) }
}

/// The first argument moved by `offset`, or null.
fn within(c: &Call, offset: Option<usize>) -> Value {
    offset.map_or(Value::ZERO, |offset| c.arg(0).offset(offset as i64))
}

fn find(c: &mut Call, limit: u64, stops_at_zero: bool) -> Step<Value> {
    let start = c.pointer(0);
    for pointer in (0..limit).map(|offset| start.plus(offset)) {
        match c.byte(pointer)? {
            byte if byte == c.character(1)? => return Ok(pointer.into()),
            0 if stops_at_zero => break,
            _ => {}
        }
    }
    int(0)
}

/// How many characters are in the set, or not in it, and whether that is all of them.
fn span(c: &mut Call, are_members: bool) -> Step<(usize, bool)> {
    let (text, set) = (c.string(0)?, c.string(1)?);
    let length = text.iter().take_while(|byte| set.contains(byte) == are_members).count();
    Ok((length, length == text.len()))
}

/// `rest` points at where the search goes on.
fn token(c: &mut Call, rest: &Value) -> Step<Value> {
    let separators = c.string(1)?;
    let mut start =
        if c.unsigned(0)? == 0 { c.machine.load(rest, &POINTER, TypeTagId::NONE)? } else { c.arg(0) }.scalar();
    while separators.contains(&c.byte(start)?) {
        start = start.plus(1);
    }
    let mut end = start;
    while c.byte(end).map(|byte| byte != 0 && !separators.contains(&byte))? {
        end = end.plus(1);
    }
    if c.byte(end)? != 0 {
        c.write(end, [0])?;
        end = end.plus(1);
    }
    c.store(rest, &POINTER, &end.into())?;
    Ok(if end == start { Value::ZERO } else { start.into() })
}

fn compare(c: &mut Call, limit: u64, fold: fn(&u8) -> u8) -> Step<Value> {
    let (a, b) = (c.pointer(0), c.pointer(1));
    for offset in 0..limit {
        let (x, y) = (fold(&c.byte(a.plus(offset))?), fold(&c.byte(b.plus(offset))?));
        if x != y || x == 0 {
            return int(i64::from(x) - i64::from(y));
        }
    }
    int(0)
}

/// Padding may be compared, and then the result is undef.
fn compare_bytes(c: &mut Call) -> Step<Value> {
    let size = c.unsigned(2)?;
    let first = c.read(c.pointer(0), size)?.to_vec();
    for (x, y) in first.iter().zip(c.read(c.pointer(1), size)?) {
        match (x.value().as_u64(), y.value().as_u64()) {
            (Some(x), Some(y)) if x == y => {}
            (Some(x), Some(y)) => return int(x as i64 - y as i64),
            _ if x.poison | y.poison != 0 => return Ok(Value::POISON),
            _ => return Ok(Value::partly_undef(0, u64::MAX)),
        }
    }
    int(0)
}

/// Copies the second string to `offset` in the first, and gives where it ends.
fn append(c: &mut Call, offset: usize, limit: u64) -> Step<Scalar> {
    let (to, from) = (c.pointer(0).plus(offset as u64), c.pointer(1));
    let text = c.string_at(from, limit)?;
    c.write_string(to, &text)?;
    let size = text.len() as u64 + 1;
    keep_apart((to, size), (from, size.min(limit)))?;
    Ok(to.plus(text.len() as u64))
}

fn duplicate(c: &mut Call, limit: u64) -> Step<Value> {
    let text = c.string_at(c.pointer(0), limit)?;
    let block = allocate(c, "malloc", text.len() as u64 + 1, HEAP_ALIGNMENT)?;
    c.write_string(block.scalar(), &text).and(Ok(block))
}
