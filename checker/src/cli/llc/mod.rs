//! `tv llc`: checks each function after each step of GlobalISel that changed it.

mod steps;

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use self::steps::{Change, Llc};
use super::flags::{CheckFlags, Flags};
use super::llvm::Tool;
use super::output::Output;
use super::parallel::map_in_order;
use super::{Status, files, input, interrupt, worker};
use crate::error::Result;
use crate::report::{FunctionReport, global_name};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tv llc f.ll
  tv llc f.ll --triple aarch64 --llc-arg=-O0
  tv llc f.ll --llc build/bin/llc --function f")]
pub(super) struct Args {
    /// LLVM IR as text or bitcode; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The llc to run [default: the newest on PATH]
    #[arg(long, value_name = "BINARY")]
    llc: Option<PathBuf>,
    /// The target, in place of the file's own
    #[arg(long, value_name = "TRIPLE", alias = "mtriple")]
    triple: Option<String>,
    /// A further argument for llc; repeatable
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    llc_arg: Vec<String>,
    /// Treat llc as hanging when one run takes this long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = super::flags::seconds)]
    llc_timeout: f64,
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    let tool = Tool { limit: Duration::from_secs_f64(args.llc_timeout), ..Tool::find("llc", args.llc.as_deref())? };
    let flags = &flags.for_output_of(&tool);
    let triple = args.triple.iter().map(|triple| format!("-mtriple={triple}"));
    let llc = Llc { tool, args: triple.chain(args.llc_arg.iter().cloned()).collect() };
    files::protect(&args.files);
    let mut output = Output::new(flags)?.with_summary();
    interrupt::catch();

    let mut first_wrong: Vec<(String, String, String)> = Vec::new();
    for (done, path) in args.files.iter().enumerate().take_while(|_| !interrupt::requested()) {
        let file = files::name(path);
        output.progress(done as f64 / args.files.len() as f64, &file);
        let run = match input::read_for_llvm(path).and_then(|ir| llc.run(&ir, &flags.select.selection())) {
            Ok(run) => run,
            Err(error) => {
                output.fail(&file, &error);
                continue;
            }
        };
        run.gaps.into_iter().for_each(|gap| output.incomplete(format!("{file}: {gap}")));
        let check = |Change { pass, pair }: Change| {
            let effects_only = flags.check.effects_only || pass == steps::LAST;
            let answer = worker::answer(&pair, &CheckFlags { effects_only, ..flags.check.clone() })?;
            Some(FunctionReport { pass: Some(pass), file: Some(file.clone()), ..answer.report(pair) })
        };
        let steps = run.steps.into_iter().take_while(|_| !interrupt::requested());
        map_in_order(steps, flags.select.jobs(), check, |report| match report {
            Some(report) if report.counterexample().is_some() => {
                if !first_wrong.iter().any(|(seen_in, name, _)| *seen_in == file && *name == report.name) {
                    first_wrong.push((file.clone(), report.name.clone(), report.pass.clone().unwrap_or_default()));
                }
                output.show(&report)
            }
            Some(report) => output.record(&report, None),
            None => Ok(()),
        })?;
    }

    for (file, name, pass) in &first_wrong {
        let step = if pass == steps::LAST { format!("instruction selection ({pass})") } else { pass.clone() };
        output.conclude(format!("First wrong step for {} in {file}: {step}", global_name(name)));
    }
    let first_wrong = first_wrong.iter().map(|(file, name, pass)| json!({ "file": file, "name": name, "pass": pass }));
    output.add_field("first_wrong", first_wrong.collect());
    output.finish()
}
