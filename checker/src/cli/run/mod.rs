//! `tv run`: the reference interpreter by itself.

use std::path::PathBuf;
use std::sync::Arc;

use codespan_reporting::diagnostic::Diagnostic;
use itertools::Itertools;
use serde_json::json;
use tv_engine::{Execution, Note};
use tv_parser::ir::{Module, Operand, Type};

use super::flags::Flags;
use super::{Status, console, input};
use crate::error::{Error, Result};
use crate::pair::{Subject, contents, definitions};
use crate::report::{Sources, counted, global_name, json, text};
use crate::watchdog::guarded;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tv run f.ll --function f -1 poison '<i8 1, i8 2>'")]
pub(super) struct Args {
    /// The module; `-` is standard input
    file: PathBuf,
    /// An LLVM constant for each parameter, with or without its type
    #[arg(allow_negative_numbers = true)]
    args: Vec<String>,
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    let module = Arc::new(input::load(&args.file)?);
    let subject = choose(&module, &flags.select.function)?;
    let arguments = arguments(&subject, &args.args)?;

    let config = flags.check.config();
    let result = guarded(&config, {
        let config = config.clone();
        move || tv_engine::run(subject.unit(), &arguments, &config)
    });
    let sources = Sources::new(&module.source, &module.source);
    match result.unwrap_or_else(|stopped| Err(Note { message: stopped.message, place: None })) {
        Ok(execution) => {
            show(&execution, &sources, flags)?;
            Ok(if execution.undefined.is_some() { Status::Refuted } else { Status::Success })
        }
        Err(note) if flags.output.json => {
            console::print_json(&json!({ "schema": json::SCHEMA, "stopped": json::note(&sources, &note) }))?;
            Ok(Status::Undecided)
        }
        Err(note) => {
            let note = Note { message: format!("cannot run the function: {}", note.message), ..note };
            console::print(|out| text::located(out, &sources, Diagnostic::note(), &note))?;
            Ok(Status::Undecided)
        }
    }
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

fn arguments(subject: &Subject, texts: &[String]) -> Result<Vec<Operand>> {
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

fn show(execution: &Execution, sources: &Sources, flags: &Flags) -> Result<()> {
    if flags.output.json {
        let mut object = json::run(sources, &execution.run);
        object["schema"] = json::SCHEMA.into();
        object["events"] = json!(execution.output);
        object["undefined"] = json!(execution.undefined.as_ref().map(|note| json::note(sources, note)));
        object["inexact"] = json!(execution.inexact.as_ref().map(|note| json::note(sources, note)));
        return console::print_json(&object);
    }
    if let Some(note) = &execution.inexact {
        console::eprint(|out| text::located(out, sources, Diagnostic::warning(), note));
    }
    console::print(|out| {
        if flags.output.quiet {
            return text::line(out, &execution.run.ending);
        }
        text::heading(out, "Path");
        text::path(out, sources, &execution.run, execution.undefined.as_slice());
        if !execution.output.is_empty() {
            text::heading(out, "\nEvents");
            execution.output.iter().for_each(|event| text::line(out, &format!("  {event}")));
        }
        if let Some(note) = &execution.undefined {
            let note = Note { message: format!("undefined behaviour: {}", note.message), ..note.clone() };
            text::line(out, "");
            text::located(out, sources, Diagnostic::error(), &note);
        }
    })
}
