//! The unit of a command for rustc: the same command, with the crate as one module of IR that no pass has touched.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Context, Invocation, Unit, is_rust, release_after, scratch, words_of};
use crate::cli::llvm::Tool;
use crate::error::{Error, Result};

/// The flags with a value that choose what is written, or how it is reported.
const OUTPUT: [&str; 5] = ["--emit", "--out-dir", "-o", "--error-format", "--json"];
/// Likewise, the settings of `-C`.
const OUTPUT_SETTINGS: [&str; 7] =
    ["incremental", "codegen-units", "debuginfo", "split-debuginfo", "strip", "lto", "linker-plugin-lto"];

/// A file that comes with no command is compiled at level 3, as `cargo --release` does.
pub(super) fn units_of_file(path: &Path, context: &Context) -> Result<Vec<Unit>> {
    let text = std::fs::read(path).map_err(Error::cannot("read", path))?;
    let program = context.frontends.rustc.clone().unwrap_or_else(|| "rustc".into());
    let args = words_of("--rustflags", &context.frontends.rustflags)?;
    let mut invocation = Invocation { folder: ".".into(), program, args };
    let kind = if String::from_utf8_lossy(&text).contains("fn main(") { "bin" } else { "lib" };
    for (flag, usual) in [("--edition", "2021"), ("--crate-type", kind), ("--crate-name", "checked")] {
        let is_spelled_well = path
            .file_stem()
            .and_then(|stem| stem.to_str())
            .is_some_and(|stem| stem.chars().all(|c| c.is_alphanumeric() || c == '_'));
        if value(&invocation, flag).is_none() && !(flag == "--crate-name" && is_spelled_well) {
            invocation.args.push(format!("{flag}={usual}").into());
        }
    }
    invocation.args.splice(0..0, ["-Copt-level=3".into(), path.into()]);
    units(&invocation, context)
}

pub(super) fn units(invocation: &Invocation, context: &Context) -> Result<Vec<Unit>> {
    let flags = flags(&invocation.args);
    let level = flags.iter().rev().find_map(|(flag, value)| match flag.to_str()? {
        "-O" => Some("3"),
        "-C" => value.as_ref()?.to_str()?.strip_prefix("opt-level="),
        _ => None,
    });
    let level = level.filter(|level| *level != "0");
    let settings = flags.iter().filter(|(flag, _)| flag == "-C").filter_map(|(_, value)| value.as_ref()?.to_str());
    let for_llvm = settings.filter_map(|setting| setting.strip_prefix("llvm-args=")).flat_map(str::split_whitespace);
    let mut unit = Unit {
        file: invocation.folder.join(source(invocation).unwrap_or(Path::new("-"))),
        passes: level.map(|level| format!("default<O{level}>")),
        opt_args: for_llvm.map(String::from).collect(),
        is_left_out: level.is_none() && !context.has_passes,
        ..Unit::default()
    };
    if unit.is_left_out {
        return Ok(vec![unit]);
    }

    let (rustc, scratch) =
        (Tool { limit: context.limit, ..Tool::find("rustc", Some(&invocation.program))? }, scratch()?);
    let is_output = |(flag, value): &&(OsString, Option<OsString>)| {
        let setting = value.as_ref().and_then(|value| value.to_str()?.split('=').next()).unwrap_or_default();
        flag == "-g" || OUTPUT.iter().any(|it| flag == it) || flag == "-C" && OUTPUT_SETTINGS.contains(&setting)
    };
    let kept = flags.iter().filter(|flag| !is_output(flag)).flat_map(|(flag, value)| [flag].into_iter().chain(value));
    let own = ["--emit=llvm-ir=-", "-Cno-prepopulate-passes", "-Ccodegen-units=1", "-Cdebuginfo=line-tables-only"];
    let own = own.into_iter().chain(level.is_none().then_some("-O")).map_into();
    let mut args = kept.cloned().chain(own).chain(["--out-dir".into(), scratch.path().into()]).collect_vec();
    // A library leaves its small functions to the crates that call them, except in an incremental build.
    let mut incremental = OsString::from("-Cincremental=");
    incremental.push(scratch.path());
    args.push(incremental);
    unit.ir = invocation.run(&rustc, &args, scratch.path())?.stdout;
    unit.llvm = release_after("LLVM version:", &invocation.run(&rustc, &["-vV".into()], scratch.path())?.stdout);
    Ok(vec![unit])
}

pub(super) fn product(invocation: &Invocation) -> Option<PathBuf> {
    let text = |flag| value(invocation, flag).map(|value| value.to_string_lossy().into_owned());
    let makes_code = text("--emit")
        .is_none_or(|kinds| kinds.split(',').any(|kind| kind.starts_with("link") || kind.starts_with("obj")));
    let source = source(invocation).filter(|_| makes_code && text("--print").is_none())?;
    let settings = flags(&invocation.args).into_iter().filter_map(|(_, value)| value?.into_string().ok());
    let suffix: String = settings.filter_map(|it| it.strip_prefix("extra-filename=").map(String::from)).collect();
    let name = text("--crate-name").or_else(|| Some(source.file_stem()?.to_string_lossy().into_owned()))?;
    let in_folder = || PathBuf::from(value(invocation, "--out-dir").unwrap_or_default()).join(name + &suffix);
    Some(value(invocation, "-o").map_or_else(in_folder, PathBuf::from))
}

fn source(invocation: &Invocation) -> Option<&Path> {
    invocation.args.iter().map(Path::new).find(|arg| is_rust(arg))
}

fn value(invocation: &Invocation, flag: &str) -> Option<OsString> {
    flags(&invocation.args).into_iter().rfind(|(name, _)| name == flag)?.1
}

/// The arguments, with each flag that matters here apart from its value, however it was spelled.
fn flags(args: &[OsString]) -> Vec<(OsString, Option<OsString>)> {
    let known =
        || OUTPUT.into_iter().chain(["-C", "--codegen", "--edition", "--crate-type", "--crate-name", "--print"]);
    let (mut flags, mut args) = (Vec::new(), args.iter());
    while let Some(arg) = args.next() {
        let split = known().find_map(|flag| {
            let value = match arg.to_str()?.strip_prefix(flag)? {
                "" => args.next().cloned(),
                rest if flag.starts_with("--") => Some(rest.strip_prefix('=')?.into()),
                rest => Some(rest.into()),
            };
            Some((if flag == "--codegen" { "-C" } else { flag }.into(), value))
        });
        flags.push(split.unwrap_or_else(|| (arg.clone(), None)));
    }
    flags
}
