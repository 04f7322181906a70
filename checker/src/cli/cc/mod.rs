//! `tv cc`: stands in for a compiler. It records what the command optimises, and then becomes the compiler, so the
//! build sees the compiler's own output, status and signals.

use std::ffi::OsString;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use super::project::{self, Context, Frontends, Invocation, record};
use super::{Status, console, interrupt, process};
use crate::error::{Error, Result};

/// For the front end alone.
const LIMIT: Duration = Duration::from_secs(3600);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  make CC='tv cc clang' && tv opt .
  cmake -B build -DCMAKE_CXX_COMPILER_LAUNCHER='tv;cc' && cmake --build build && tv opt build
  RUSTC_WRAPPER=tv cargo build --release && tv opt target")]
pub(super) struct Args {
    /// clang or rustc, with its arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true, value_name = "COMPILER")]
    pub command: Vec<OsString>,
}

/// The compiler's command, if these arguments of `tv` are one. Cargo names a wrapper by one word, so `cc` may be absent.
pub(super) fn command_in(arguments: &[OsString]) -> Option<&[OsString]> {
    match arguments {
        [cc, compiler, ..] if cc == "cc" && !compiler.to_string_lossy().starts_with('-') => Some(&arguments[1..]),
        [compiler, ..] if project::is_rustc(Path::new(compiler)) => Some(arguments),
        _ => None,
    }
}

pub(super) fn main(command: &[OsString]) -> Result<Status> {
    let here = std::env::current_dir().map_err(Error::cannot("find", Path::new("the current folder")))?;
    let mut compiler = Command::new(&command[0]);
    compiler.args(&command[1..]);
    let cannot_run = || Error::cannot("run", Path::new(&command[0]));
    if let Some((product, invocation)) =
        Invocation::new(here, command.to_vec()).and_then(|it| Some((it.product()?, it)))
    {
        interrupt::catch();
        let keep = |units| record::write(&product, units).unwrap_or_else(|error| console::warn(error.message()));
        match invocation.units(&Context {
            frontends: &Frontends::default(),
            opt: None,
            limit: LIMIT,
            has_passes: false,
        }) {
            _ if interrupt::requested() => return Err(Error::new("interrupted")),
            Ok(units) => keep(Ok(units)),
            // The failure is worth a record only if the compiler itself succeeds. A configure script has many that do not.
            Err(error) => {
                let ended = process::spawn(&mut compiler).and_then(|mut it| it.wait(Instant::now() + LIMIT * 24));
                let status = ended.map_err(cannot_run())?.ok_or_else(|| Error::new("interrupted"))?;
                if status.success() {
                    keep(Err(error));
                }
                std::process::exit(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()));
            }
        }
    }
    Err(cannot_run()(compiler.exec()))
}
