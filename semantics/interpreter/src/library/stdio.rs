//! `<stdio.h>`, on the standard streams.

use std::io::{BufRead, Read};

use super::format::{Arguments, format};
use super::{Builtin, Call, int};
use crate::outcome::{Resource, Step, Stop};
use crate::value::Value;

/// The size of glibc's `FILE`.
pub(super) const FILE_SIZE: u64 = 216;

#[derive(Clone, Copy)]
pub(super) enum Stream {
    Output,
    Error,
}

pub(super) fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        "printf" => ("p", |c| print(c, Stream::Output, 0, Arguments::From(1))),
        "vprintf" => ("pp", |c| print(c, Stream::Output, 0, Arguments::List(1))),
        "fprintf" => ("pp", |c| print(c, stream(c, 0)?, 1, Arguments::From(2))),
        "vfprintf" => ("ppp", |c| print(c, stream(c, 0)?, 1, Arguments::List(2))),
        "__printf_chk" => ("ip", |c| print(c, Stream::Output, 1, Arguments::From(2))),
        "__fprintf_chk" => ("pip", |c| print(c, stream(c, 0)?, 2, Arguments::From(3))),
        "sprintf" => ("pp", |c| print_into(c, u64::MAX, 1, Arguments::From(2))),
        "vsprintf" => ("ppp", |c| print_into(c, u64::MAX, 1, Arguments::List(2))),
        "snprintf" => ("pip", |c| print_into(c, c.unsigned(1)?, 2, Arguments::From(3))),
        "vsnprintf" => ("pipp", |c| print_into(c, c.unsigned(1)?, 2, Arguments::List(3))),
        "puts" => ("p", |c| c.string(0).and_then(|text| emit(c, Stream::Output, &[&text[..], b"\n"].concat()))),
        "fputs" => ("pp", |c| c.string(0).and_then(|text| emit(c, stream(c, 1)?, &text))),
        "putchar" => ("i", |c| put(c, Stream::Output)),
        "putc" | "fputc" => ("ip", |c| put(c, stream(c, 1)?)),
        "fwrite" => ("piip", |c| {
            emit_from(c, stream(c, 3)?, 0, c.unsigned(1)?.saturating_mul(c.unsigned(2)?))?;
            Ok(c.arg(2))
        }),
        "write" => ("ipi", |c| match c.unsigned(0)? {
            1 => emit_from(c, Stream::Output, 1, c.unsigned(2)?),
            2 => emit_from(c, Stream::Error, 1, c.unsigned(2)?),
            _ => Err(c.unsupported("to a file")),
        }),
        "fflush" | "setbuf" | "setvbuf" | "ferror" => ("p", |_| int(0)),

        "getchar" => ("", |c| int(take(c, None, 1, None)?.first().map_or(-1, |&byte| i64::from(byte)))),
        "getc" | "fgetc" => ("p", |c| int(take(c, Some(0), 1, None)?.first().map_or(-1, |&byte| i64::from(byte)))),
        "fgets" => ("pip", |c| match take(c, Some(2), c.unsigned(1)?.saturating_sub(1), Some(b'\n'))? {
            line if line.is_empty() => int(0),
            line => c.write_string(c.scalar(0)?, &line).map(|()| c.arg(0)),
        }),
        "fread" => ("piip", |c| {
            let size = c.unsigned(1)?;
            let bytes = take(c, Some(3), size.saturating_mul(c.unsigned(2)?), None)?;
            let count = bytes.len() as u64 / size.max(1);
            c.write(c.scalar(0)?, bytes).and(int(count))
        }),
        _ => return None,
    })
}

fn name_of(c: &Call, index: usize) -> Step<tv_parser::ir::Name> {
    c.scalar(index)?;
    let location = c.machine.locate(&c.arg(index));
    location.map(|location| location.name).ok_or_else(|| Stop::undefined("passes what is no stream"))
}

/// The `FILE` or `std::ostream` that an argument points at.
pub(super) fn stream(c: &Call, index: usize) -> Step<Stream> {
    match &*name_of(c, index)? {
        "stdout" | "@_ZSt4cout" => Ok(Stream::Output),
        "stderr" | "@_ZSt4cerr" | "@_ZSt4clog" => Ok(Stream::Error),
        _ => Err(c.unsupported("on a stream that is not a standard one")),
    }
}

pub(super) fn emit(c: &mut Call, stream: Stream, bytes: &[u8]) -> Step<Value> {
    c.machine.write_own_state()?;
    let streams = &mut c.library.streams;
    let written = match stream {
        Stream::Output => streams.output.write_all(bytes),
        Stream::Error => streams.output.flush().and_then(|()| streams.error.write_all(bytes)),
    };
    written.map_err(|error| Stop::exhausted(Resource::Output(error.kind())))?;
    int(bytes.len())
}

/// Bytes that are not defined, such as padding, go out as zeros.
pub(super) fn emit_from(c: &mut Call, stream: Stream, index: usize, size: u64) -> Step<Value> {
    let bytes: Vec<u8> = c.read(c.scalar(index)?, size)?.iter().map(|byte| byte.bits).collect();
    emit(c, stream, &bytes)
}

fn put(c: &mut Call, stream: Stream) -> Step<Value> {
    let byte = c.unsigned(0)? as u8;
    emit(c, stream, &[byte]).and(int(byte))
}

fn print(c: &mut Call, stream: Stream, template: usize, arguments: Arguments) -> Step<Value> {
    let text = format(c, template, arguments)?;
    emit(c, stream, &text)
}

fn print_into(c: &mut Call, room: u64, template: usize, arguments: Arguments) -> Step<Value> {
    let text = format(c, template, arguments)?;
    if room > 0 {
        c.write_string(c.scalar(0)?, &text[..(room - 1).min(text.len() as u64) as usize])?;
    }
    int(text.len())
}

/// At most `limit` bytes of standard input, which argument `file` must name. A failure reads as the end.
fn take(c: &mut Call, file: Option<usize>, limit: u64, delimiter: Option<u8>) -> Step<Vec<u8>> {
    if file.map(|index| name_of(c, index)).transpose()?.is_some_and(|name| &*name != "stdin") {
        return Err(c.unsupported("on a stream that is not a standard one"));
    }
    c.machine.write_own_state()?;
    let _ = c.library.streams.output.flush();
    let (mut input, mut bytes) = ((&mut *c.library.streams.input).take(limit.min(c.machine.memory.limit)), Vec::new());
    let _ = match delimiter {
        Some(delimiter) => input.read_until(delimiter, &mut bytes),
        None => input.read_to_end(&mut bytes),
    };
    Ok(bytes)
}
