//! Standard output and standard error: colour, and writes that fail without a panic.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::ColorChoice;

use crate::error::{Cause, Error, Result};
use crate::report::text::{self, Buffer};

static COLOR: OnceLock<ColorChoice> = OnceLock::new();

static QUIET: AtomicBool = AtomicBool::new(false);
static STATUS_SHOWN: AtomicBool = AtomicBool::new(false);

pub(super) fn configure(choice: ColorChoice, quiet: bool) {
    QUIET.store(quiet, Ordering::Relaxed);
    COLOR.get_or_init(|| choice);
}

pub(super) fn print(render: impl FnOnce(&mut Buffer)) -> Result<()> {
    write(io::stdout(), render).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Error(Cause::ClosedPipe),
        _ => Error::new(format!("cannot write to standard output: {error}")),
    })
}

pub(super) fn print_json(value: &serde_json::Value) -> Result<()> {
    // JSON itself escapes only the controls below the space.
    let mut text = value.to_string();
    if text.contains(char::is_control) {
        text =
            text.chars().map(|c| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect();
    }
    print(|out| drop(writeln!(out, "{text}")))
}

/// There is nowhere to report a failure to write to standard error.
pub(super) fn eprint(render: impl FnOnce(&mut Buffer)) {
    let _ = write(io::stderr(), render);
}

pub(super) fn warn(message: &str) {
    eprint(|out| text::warning(out, message));
}

/// Shows a line of progress on a terminal, until the next line or any other output replaces it.
pub(super) fn status(line: &str) {
    if !QUIET.load(Ordering::Relaxed) && is_smart_terminal(&io::stderr()) {
        STATUS_SHOWN.store(true, Ordering::Relaxed);
        // With wrapping off, a line that is too long is cut instead of leaving a trail.
        let _ = write!(io::stderr(), "\r\x1b[?7l{}\x1b[K\x1b[?7h", line.replace(char::is_control, " "));
    }
}

pub(super) fn clear_status() {
    if STATUS_SHOWN.swap(false, Ordering::Relaxed) {
        let _ = write!(io::stderr(), "\r\x1b[K");
    }
}

fn is_smart_terminal(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

fn write(mut stream: impl Write + IsTerminal, render: impl FnOnce(&mut Buffer)) -> io::Result<()> {
    let mut buffer = if wants_color(&stream) { Buffer::ansi() } else { Buffer::no_color() };
    render(&mut buffer);
    clear_status();
    stream.write_all(buffer.as_slice())?;
    stream.flush()
}

fn wants_color(stream: &impl IsTerminal) -> bool {
    match COLOR.get().copied().unwrap_or_default() {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto => {
            is_smart_terminal(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        }
    }
}
