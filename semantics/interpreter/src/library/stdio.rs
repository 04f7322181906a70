//! `<stdio.h>`.

use tv_parser::ir::Type;

use super::files::{self, File, Stream, emit, stream, take};
use super::format::{Arguments, format};
use super::scan::{Source, scan};
use super::stdlib::{HEAP_ALIGNMENT, allocate};
use super::{Builtin, Call, POINTER, int};
use crate::memory::TypeTagId;
use crate::outcome::{Resource, Step, Stop, defined};
use crate::value::Value;

pub(super) fn builtin(name: &str) -> Option<Builtin> {
    Some(match name.strip_prefix("__isoc99_").or(name.strip_prefix("__isoc23_")).unwrap_or(name) {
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
        "fwrite" => ("piip", |c| match c.product(1)? {
            0 => int(0),
            size => Ok(if emit_from(c, stream(c, 3)?, 0, size)? == Value::int(size) { c.arg(2) } else { Value::ZERO }),
        }),
        "write" => ("ipi", |c| match c.unsigned(0)? {
            1 => emit_from(c, Stream::Output, 1, c.unsigned(2)?),
            2 => emit_from(c, Stream::Error, 1, c.unsigned(2)?),
            _ => Err(c.unsupported("to a file")),
        }),
        "fflush" | "setbuf" | "setvbuf" | "ferror" => ("p", |_| int(0)),

        "scanf" => ("p", |c| scan(c, Source::stream(Stream::Input), 0, Arguments::From(1))),
        "vscanf" => ("pp", |c| scan(c, Source::stream(Stream::Input), 0, Arguments::List(1))),
        "fscanf" => ("pp", |c| scan(c, Source::stream(stream(c, 0)?), 1, Arguments::From(2))),
        "vfscanf" => ("ppp", |c| scan(c, Source::stream(stream(c, 0)?), 1, Arguments::List(2))),
        "sscanf" => ("pp", |c| scan(c, Source::text(c.pointer(0)), 1, Arguments::From(2))),
        "vsscanf" => ("ppp", |c| scan(c, Source::text(c.pointer(0)), 1, Arguments::List(2))),
        "getchar" => ("", |c| int(take(c, Stream::Input)?.map_or(-1, i64::from))),
        "getc" | "fgetc" => ("p", |c| int(take(c, stream(c, 0)?)?.map_or(-1, i64::from))),
        "ungetc" => ("ip", |c| {
            if c.signed(0)? == -1 {
                return int(-1);
            }
            let byte = c.character(0)?;
            file(c, 1)?.give_back(&[byte]);
            int(byte)
        }),
        "fgets" => ("pip", |c| {
            let Ok(room) = u64::try_from(c.signed(1)?.saturating_sub(1)) else { return int(0) };
            match take_until(c, stream(c, 2)?, room, Some(b'\n'))? {
                line if line.is_empty() && room > 0 => int(0),
                line => c.write_string(c.pointer(0), &line).map(|()| c.arg(0)),
            }
        }),
        "getline" => ("ppp", |c| get_line(c, stream(c, 2)?, b'\n')),
        "getdelim" | "__getdelim" => ("ppip", |c| get_line(c, stream(c, 3)?, c.character(2)?)),
        "fread" => ("piip", |c| {
            let size @ 1.. = c.product(1)? else { return int(0) };
            let bytes = take_until(c, stream(c, 3)?, size, None)?;
            let count = bytes.len() as u64 / c.unsigned(1)?;
            c.write(c.pointer(0), bytes).and(int(count))
        }),

        "fopen" | "fopen64" => ("pp", |c| {
            let (name, mode) = (c.string(0)?, c.string(1)?);
            files::open(c, Some(name), &mode)
        }),
        "tmpfile" => ("", |c| files::open(c, None, b"w+")),
        "fclose" => ("p", files::close),
        "remove" => ("p", files::remove),
        "feof" => ("p", |c| stream(c, 0).and_then(|stream| int(c.library.files.get(stream).has_ended))),
        "clearerr" => ("p", |c| file(c, 0).map(|file| file.has_ended = false).and(int(0))),
        "ftell" | "ftello" | "ftello64" => ("p", |c| match stream(c, 0)? {
            stream @ Stream::File(_) => int(c.library.files.get(stream).tell()),
            _ => int(-1),
        }),
        "fseek" | "fseeko" | "fseeko64" => ("pii", |c| {
            let (offset, origin) = (c.signed(1)?, c.unsigned(2)?);
            int(i64::from(file(c, 0)?.seek(offset, origin)) - 1)
        }),
        "rewind" => ("p", |c| int(file(c, 0)?.seek(0, 0))),
        _ => return None,
    })
}

/// The state of the stream in an argument, which is about to change.
fn file<'c>(c: &'c mut Call, index: usize) -> Step<&'c mut File> {
    let stream = stream(c, index)?;
    c.machine.write_own_state().map(|()| c.library.files.get(stream))
}

/// Bytes that are not defined, such as padding, go out as zeros.
pub(super) fn emit_from(c: &mut Call, stream: Stream, index: usize, size: u64) -> Step<Value> {
    let bytes: Vec<u8> = c.read(c.pointer(index), size)?.iter().map(|byte| byte.bits).collect();
    emit(c, stream, &bytes)
}

fn put(c: &mut Call, stream: Stream) -> Step<Value> {
    let byte = c.character(0)?;
    if emit(c, stream, &[byte])? == Value::int(1) { int(byte) } else { int(-1) }
}

fn print(c: &mut Call, stream: Stream, template: usize, arguments: Arguments) -> Step<Value> {
    let text = format(c, template, arguments)?.text;
    emit(c, stream, &text)
}

fn print_into(c: &mut Call, room: u64, template: usize, arguments: Arguments) -> Step<Value> {
    let (printed, to) = (format(c, template, arguments)?, c.pointer(0));
    if room > 0 {
        let length = (room - 1).min(printed.text.len() as u64);
        c.write_string(to, &printed.text[..length as usize])?;
        if printed.strings.iter().any(|from| from.start.max(to.bits) < from.end.min(to.bits + length + 1)) {
            return Err(Stop::undefined("prints a string over itself"));
        }
    }
    int(printed.text.len())
}

/// At most `limit` bytes, up to and with the delimiter.
fn take_until(c: &mut Call, stream: Stream, limit: u64, delimiter: Option<u8>) -> Step<Vec<u8>> {
    let mut bytes = Vec::new();
    while (bytes.len() as u64) < limit
        && (delimiter.is_none() || bytes.last().copied() != delimiter)
        && let Some(byte) = take(c, stream)?
    {
        if bytes.len() as u64 > c.machine.memory.limit {
            return Err(Stop::exhausted(Resource::Memory));
        }
        bytes.push(byte);
    }
    Ok(bytes)
}

fn get_line(c: &mut Call, stream: Stream, delimiter: u8) -> Step<Value> {
    let (line, long) = (take_until(c, stream, u64::MAX, Some(delimiter))?, Type::Int(c.long()));
    let mut load =
        |index, ty| defined(&c.machine.load(&c.arg(index), ty, TypeTagId::NONE)?, "is given a buffer that is");
    let (mut buffer, size) = (load(0, &POINTER)?, line.len() as u64 + 1);
    if buffer.bits == 0 || load(1, &long)?.bits < size {
        if buffer.bits != 0 {
            c.machine.free(&buffer.into())?;
        }
        buffer = allocate(c, "malloc", size, HEAP_ALIGNMENT)?.scalar();
        c.store_pointer(0, &buffer.into())?;
        c.store(&c.arg(1), &long, &Value::int(size))?;
    }
    if line.is_empty() { int(-1) } else { c.write_string(buffer, &line).and(int(line.len())) }
}
