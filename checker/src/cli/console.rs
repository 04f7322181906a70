//! Standard output and standard error: colour, and writes that fail without a panic.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;

use clap::ColorChoice;

use crate::error::{Cause, Error, Result};
use crate::report::text::{self, Buffer};

static COLOR: OnceLock<ColorChoice> = OnceLock::new();

pub(super) fn set_color(choice: ColorChoice) {
    COLOR.get_or_init(|| choice);
}

pub(super) fn print(render: impl FnOnce(&mut Buffer)) -> Result<()> {
    write(io::stdout(), render).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Error(Cause::ClosedPipe),
        _ => Error::new(format!("cannot write to standard output: {error}")),
    })
}

pub(super) fn print_json(value: &serde_json::Value) -> Result<()> {
    print(|out| drop(writeln!(out, "{value}")))
}

/// There is nowhere to report a failure to write to standard error.
pub(super) fn eprint(render: impl FnOnce(&mut Buffer)) {
    let _ = write(io::stderr(), render);
}

pub(super) fn warn(message: &str) {
    eprint(|out| text::warning(out, message));
}

fn write(mut stream: impl Write + IsTerminal, render: impl FnOnce(&mut Buffer)) -> io::Result<()> {
    let mut buffer = if wants_color(&stream) { Buffer::ansi() } else { Buffer::no_color() };
    render(&mut buffer);
    stream.write_all(buffer.as_slice())?;
    stream.flush()
}

fn wants_color(stream: &impl IsTerminal) -> bool {
    match COLOR.get().copied().unwrap_or_default() {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto => {
            stream.is_terminal()
                && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
        }
    }
}
