//! `tv run`: the interpreter by itself, on one function or on a whole program.

mod execute;
mod support;
mod world;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use codespan_reporting::diagnostic::Diagnostic;
use itertools::Itertools;
use serde_json::json;
use tv_interpreter::Remark;
use tv_parser::ir::{Module, Operand, Type};

use self::execute::{Arguments, Job};
use self::world::Unknown;
use super::flags::Flags;
use super::project::{self, Context, Frontends, Input};
use super::{Status, console, input};
use crate::error::{Error, Result};
use crate::pair::{Subject, contents, definitions};
use crate::report::run::{self, RunReport};
use crate::report::{counted, global_name, json, text};
use crate::watchdog::guarded;

const COMPILE_LIMIT: Duration = Duration::from_secs(300);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tv run f.ll --function f -1 poison '<i8 1, i8 2>'
  tv run main.c util.c --cflags=-Iinclude -- --verbose input")]
pub(super) struct Args {
    /// LLVM IR as text or bitcode, C or C++, or a compile_commands.json; `-` is standard input
    file: PathBuf,
    /// Further files to link; then an LLVM constant for each parameter, with or without its type
    #[arg(allow_negative_numbers = true)]
    args: Vec<String>,
    /// More arguments. For a `main` that takes `argv`, the command line
    #[arg(last = true, value_name = "WORDS")]
    words: Vec<String>,
    #[command(flatten)]
    frontends: Frontends,
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    let (files, constants) = args.args.split_at(args.args.iter().take_while(|arg| names_a_file(arg)).count());
    let files = std::iter::once(args.file.clone()).chain(files.iter().map(PathBuf::from)).collect_vec();
    let (inputs, mut modules) = (project::find(&files)?, Vec::new());
    match &inputs[..] {
        [only] if only.is_ir() => modules.push(Arc::new(input::load(&args.file)?)),
        _ => inputs.iter().try_for_each(|input| load(input, &args.frontends).map(|more| modules.extend(more)))?,
    }
    if modules.is_empty() {
        return Err(Error::new(format!("{} holds nothing to run", args.file.display())));
    }
    let wanted = flags.select.function.first().map_or("main", String::as_str);
    let owner = modules.iter().position(|module| definitions(module).any(|function| &*function.name == wanted));
    modules.swap(0, owner.unwrap_or(0));
    let subject = choose(&modules[0], &flags.select.function)?;

    let is_compiled = !inputs.iter().all(Input::is_ir);
    if is_compiled && support::add(&mut modules, &args.frontends).is_err() {
        let message =
            "the streams and standard exceptions of C++ do not compile with these flags, and are left out".into();
        console::eprint(|out| run::remark(out, Diagnostic::warning(), &Remark { message, place: None }));
    }
    let is_program = is_compiled || files.len() > 1;
    let job = Job {
        arguments: arguments(&subject, &[constants, &args.words].concat(), &args.file)?,
        function: subject.function.clone(),
        unknown: if is_compiled { Unknown::Stops } else { Unknown::ReturnsZero },
        traces: !is_program && (flags.output.json || !flags.output.quiet),
        captures: flags.output.json,
        modules,
    };
    let config = flags.check.config();
    let outcome = guarded(&config, {
        let config = config.clone();
        move || job.execute(&config)
    });
    match outcome.unwrap_or_else(|why| Ok(Err(Remark { message: why.message, place: None })))? {
        Ok(report) => {
            show(&report, is_program && subject.name() == "main", flags)?;
            Ok(if report.undefined.is_some() { Status::Refuted } else { Status::Success })
        }
        Err(why) if flags.output.json => {
            console::print_json(&json!({ "schema": json::SCHEMA, "stopped": run::remark_json(&why) }))?;
            Ok(Status::Undecided)
        }
        Err(why) => {
            let why = Remark { message: format!("cannot run the function: {}", why.message), ..why };
            console::print(|out| run::remark(out, Diagnostic::note(), &why))?;
            Ok(Status::Undecided)
        }
    }
}

/// No constant looks like `name.c`.
fn names_a_file(argument: &str) -> bool {
    let extension = Path::new(argument).extension().and_then(|extension| extension.to_str());
    let is_known = matches!(extension, Some("ll" | "bc" | "ir" | "c" | "i" | "cc" | "cpp" | "cxx" | "C" | "ii"));
    is_known && !argument.starts_with('@') && !argument.contains(" @")
}

fn load(input: &Input, frontends: &Frontends) -> Result<Vec<Arc<Module>>> {
    // With its assertions on, libstdc++ also gives the bodies of `std::string`.
    let frontends = &frontends.with_cflag("-D_GLIBCXX_ASSERTIONS");
    let name = if input.is_ir() { input.name.clone() } else { format!("the IR of {}", input.name) };
    let units = input.units(&Context { frontends, opt: None, limit: COMPILE_LIMIT, has_passes: true })?;
    units
        .into_iter()
        .map(|unit| Ok(Arc::new(tv_parser::parse_bytes(&name, &input::as_text(&name, unit.ir)?)?)))
        .collect()
}

/// The function that is named, else the only one, else `main`.
fn choose(module: &Arc<Module>, names: &[String]) -> Result<Subject> {
    match (names, definitions(module).exactly_one()) {
        ([name], _) => Subject::find(module, name),
        ([], Ok(only)) => Subject::find(module, &only.name),
        ([], Err(_)) => Subject::find(module, "main")
            .map_err(|_| Error::new(format!("choose a function with --function: {}", contents(module)))),
        _ => Err(Error::new("`tv run` takes one --function")),
    }
}

/// A `main` that takes `argv` gets a command line, unless the texts are constants for its parameters.
fn arguments(subject: &Subject, texts: &[String], file: &Path) -> Result<Arguments> {
    let types = subject.function.params.iter().map(|param| &param.ty).collect_vec();
    match (constants(subject, texts), subject.name(), &types[..]) {
        (Err(_), "main", [Type::Int(_), Type::Ptr(_)] | [Type::Int(_), Type::Ptr(_), Type::Ptr(_)]) => {
            Ok(Arguments::CommandLine([&[file.display().to_string()], texts].concat()))
        }
        (constants, ..) => constants.map(Arguments::Constants),
    }
}

fn constants(subject: &Subject, texts: &[String]) -> Result<Vec<Operand>> {
    let (name, params) = (global_name(subject.name()), &subject.function.params);
    if params.len() != texts.len() {
        let (expected, types) = (counted(params.len(), "argument"), params.iter().map(|param| &param.ty).join(", "));
        return Err(Error::new(format!("{name}({types}) takes {expected}, not {}", texts.len())));
    }
    let parse = |(param, text): (&tv_parser::ir::Param, &String)| {
        let constant = text.strip_prefix(&format!("{} ", param.ty)).unwrap_or(text);
        if let (&Type::Int(width @ ..127), Ok(number)) = (&param.ty, constant.parse::<i128>())
            && !(-1 << (width - 1)..1 << width).contains(&number)
        {
            return Err(Error::new(format!("`{text}` does not fit in {}", param.ty)));
        }
        tv_parser::parse_constant(constant, &param.ty, &subject.module)
            .map_err(|error| Error::new(format!("`{text}` is no constant of type {}: {}", param.ty, error.message)))
    };
    params.iter().zip(texts).map(parse).collect()
}

/// Standard output is a whole program's own, unless it has undefined behaviour.
fn show(report: &RunReport, is_whole_program: bool, flags: &Flags) -> Result<()> {
    if flags.output.json {
        return console::print_json(&report.json());
    }
    for warning in report.inexact.iter().chain(&report.guess) {
        console::eprint(|out| run::remark(out, Diagnostic::warning(), warning));
    }
    if is_whole_program && report.undefined.is_none() {
        console::eprint(|out| text::line(out, &format!("@main {}", report.ending)));
        return Ok(());
    }
    console::print(|out| match &report.undefined {
        _ if flags.output.quiet => text::line(out, &report.ending),
        None if report.trace.is_empty() => text::line(out, &report.ending),
        None => report.path(out),
        Some(fault) => {
            if !report.trace.is_empty() {
                report.path(out);
                text::line(out, "");
            }
            run::fault(out, fault);
        }
    })
}
