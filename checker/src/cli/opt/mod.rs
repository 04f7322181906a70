//! `tv opt`: checks each function after each pass that changed it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde_json::json;

use super::flags::Flags;
use super::llvm::{self, Change, Coverage, Events, Filter, Interprocedural, OptFlags, Tool, isolate_pass};
use super::output::Output;
use super::parallel::map_in_order;
use super::{Status, console, files, input, interrupt, worker};
use crate::error::{Error, Result};
use crate::report::{FunctionReport, global_name};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tv opt f.ll --passes instcombine
  tv opt src/*.c --passes 'default<O2>' --cflags=-Iinclude --timeout 2
  tv opt f.bc --passes gvn --opt build/bin/opt --report bug")]
pub(super) struct Args {
    /// LLVM IR as text or bitcode, or C or C++; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The pipeline, as opt's -passes takes it
    #[arg(short, long, value_name = "PIPELINE")]
    passes: String,
    #[command(flatten)]
    opt: OptFlags,
    /// The clang for C and C++ [default: the one that belongs to opt]
    #[arg(long, value_name = "BINARY")]
    clang: Option<PathBuf>,
    /// Further arguments for clang, as one string
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, default_value = "", hide_default_value = true)]
    cflags: String,
    #[command(flatten)]
    interprocedural: Interprocedural,
}

/// A verdict that is worked out once, however often its pair occurs.
type Shared = Arc<OnceLock<Option<worker::Answer>>>;

/// What a run has seen beside verdicts.
#[derive(Default)]
struct Findings {
    /// For each refuted function, in order: its file, its name, and the first pass that got it wrong.
    first_wrong: Vec<(String, String, String)>,
    refuted: HashSet<(String, String)>,
    /// A pass may add functions, so these need not be in any input.
    checked: HashSet<String>,
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    let filter = args.opt.filter(&args.passes)?;
    files::protect(&args.files);
    let flags = &flags.for_output_of(&filter.opt);
    let mut output = Output::new(flags)?.with_summary();
    interrupt::catch();

    let selection = flags.select.selection();
    let mut cache: HashMap<String, Shared> = HashMap::new();
    let mut coverage: Vec<_> = args.files.iter().map(|_| Coverage::new(args.interprocedural)).collect();
    let events = args.files.iter().enumerate().flat_map(|(file, path)| {
        let events: Events = match read(args, &filter, path) {
            Ok(ir) => llvm::watch(&filter, ir, &selection),
            Err(error) => Box::new([Err(error)].into_iter()),
        };
        events.map(move |event| (file, event))
    });
    let steps = events.take_while(|_| !interrupt::requested()).filter_map(|(file, event)| {
        let change = event.map(|event| coverage[file].admit(event)).transpose()?;
        Some((file, change.map(|change| (cache.entry(change.pair.digest()).or_default().clone(), change))))
    });
    let check = |(file, step): (usize, Result<(Shared, Change)>)| {
        let report = step.map(|(shared, Change { pass, pair })| {
            let answer = shared.get_or_init(|| worker::answer(&pair, &flags.check)).clone();
            let file = Some(files::name(&args.files[file]));
            answer.map(|answer| FunctionReport { pass: Some(pass), file, ..answer.report(pair) })
        });
        (file, report)
    };

    let (mut findings, mut failed) = (Findings::default(), HashSet::new());
    map_in_order(steps, flags.select.jobs(), check, |(file, step)| {
        let path = files::name(&args.files[file]);
        match step {
            Ok(Some(report)) => findings.add(&path, &report, &filter, flags, &mut output)?,
            Ok(None) => {}
            Err(error) if failed.insert(file) => output.fail(&path, &error),
            Err(_) => {}
        }
        output.progress(file, args.files.len(), &path);
        Ok(())
    })?;

    let mut whole = Coverage::new(args.interprocedural);
    let is_any_defined = coverage.iter().any(|coverage| !coverage.functions.is_empty());
    for (file, (path, coverage)) in args.files.iter().zip(coverage).enumerate() {
        // A program may well have a source file with only data.
        let is_empty = coverage.functions.is_empty() && !(is_source(path) && is_any_defined);
        if is_empty && selection.functions.is_empty() && !failed.contains(&file) && !interrupt::requested() {
            output.fail(&files::name(path), &Error::new(format!("{} defines no function", files::name(path))));
        }
        whole.absorb(coverage);
    }
    let is_found = |name: &&String| whole.functions.contains(name) || findings.checked.contains(*name);
    if !interrupt::requested() && !output.has_failed() {
        for name in selection.functions.iter().filter(|name| !is_found(name)) {
            output.fail(&global_name(name), &Error::new(format!("no input defines {}", global_name(name))));
        }
    }
    whole.gaps().into_iter().for_each(|gap| output.incomplete(gap));
    findings.conclude(&whole, &mut output);
    output.finish()
}

fn is_source(path: &Path) -> bool {
    let extension = path.extension().and_then(|extension| extension.to_str());
    matches!(extension, Some("c" | "i" | "cc" | "cpp" | "cxx" | "C" | "ii" | "cl"))
}

fn read(args: &Args, filter: &Filter, path: &Path) -> Result<Vec<u8>> {
    if is_source(path) { compile(args, &filter.opt, path) } else { input::read_for_llvm(path) }
}

/// The IR that clang would hand to its optimiser.
fn compile(args: &Args, opt: &Tool, path: &Path) -> Result<Vec<u8>> {
    let clang = match &args.clang {
        Some(chosen) => Tool::find("clang", Some(chosen))?,
        None => opt.sibling("clang")?,
    };
    let clang = Tool { limit: opt.limit, ..clang };
    let extra = shlex::split(&args.cflags).ok_or_else(|| Error::new("--cflags has an unclosed quote"))?;
    let before = ["-O2", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names"].map(String::from);
    let after = ["-S", "-emit-llvm", "-o", "-", "--"].map(String::from);
    let words = before.into_iter().chain(extra).chain(after).map(std::ffi::OsString::from);
    clang.run(words.chain([path.into()]), Vec::new())
}

impl Findings {
    fn add(
        &mut self,
        file: &str,
        report: &FunctionReport,
        whole: &Filter,
        flags: &Flags,
        output: &mut Output,
    ) -> Result<()> {
        self.checked.insert(report.name.clone());
        if report.counterexample().is_none() {
            return output.record(report, None);
        }
        if self.refuted.insert((file.into(), report.name.clone())) {
            self.first_wrong.push((file.into(), report.name.clone(), report.pass.clone().unwrap_or_default()));
        }
        output.print(report)?;
        console::status("looking for the single pass");
        let single = flags.output.report.as_ref().and_then(|_| isolate_pass(whole, report, &flags.check));
        output.record(report, single.as_ref().map(|filter| filter as _))
    }

    fn conclude(self, coverage: &Coverage, output: &mut Output) {
        if let Some(changes) = coverage.skipped_in_words() {
            output.conclude(format!("Not checked: {changes}"));
        } else if output.tally.total() == 0 && !output.has_failed() {
            output.conclude("No pass changed a function".into());
        }
        for (file, name, pass) in &self.first_wrong {
            output.conclude(format!("First wrong pass for {} in {file}: {pass}", global_name(name)));
        }
        let first_wrong =
            self.first_wrong.iter().map(|(file, name, pass)| json!({ "file": file, "name": name, "pass": pass }));
        output.add_field("first_wrong", first_wrong.collect());
        output.add_field("skipped_passes", json!(coverage.skipped));
    }
}
