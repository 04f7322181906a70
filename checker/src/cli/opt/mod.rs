//! `tv opt`: checks each function after each pass that changed it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use serde_json::json;

use super::flags::Flags;
use super::llvm::{Change, Changes, Filter, OptFlags, Tool, is_interprocedural, isolate_pass};
use super::output::Output;
use super::parallel::map_in_order;
use super::{Status, console, input, interrupt, worker};
use crate::error::{Error, Result};
use crate::pair::{Selection, definitions};
use crate::report::{FunctionReport, counted, global_name};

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
    /// Also check passes that draw on other functions, such as the inliner; they may be right though refuted
    #[arg(long)]
    interprocedural: bool,
}

/// A verdict that is worked out once, however often its pair occurs.
type Shared = Arc<OnceLock<Option<worker::Answer>>>;

enum Step<T> {
    Check(T),
    Skipped(String),
    Failed(Error),
}

/// What a run has seen beside verdicts.
#[derive(Default)]
struct Findings {
    /// For each refuted function, in order: its file, its name, and the first pass that got it wrong.
    first_wrong: Vec<(String, String, String)>,
    skipped: BTreeMap<String, usize>,
    /// A pass may add functions, so these need not be in any input.
    checked: HashSet<String>,
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    let filter = args.opt.filter(&args.passes)?;
    let mut output = Output::new(flags)?.with_summary();
    interrupt::catch();

    let selection = flags.select.selection();
    let mut cache: HashMap<u64, Shared> = HashMap::new();
    let mut defined = HashSet::new();
    let steps = args.files.iter().enumerate().flat_map(|(file, path)| {
        let changes = start(args, &filter, path, &selection);
        let changes: Box<dyn Iterator<Item = Result<Change>> + Send> = match changes {
            Ok(mut changes) => {
                let first = changes.next();
                let functions = changes.module().into_iter().flat_map(|module| definitions(module));
                defined.extend(functions.map(|function| function.name.clone()));
                Box::new(first.into_iter().chain(changes))
            }
            Err(error) => Box::new([Err(error)].into_iter()),
        };
        changes.map(move |change| (file, change))
    });
    let steps = steps.take_while(|_| !interrupt::requested()).map(|(file, change)| match change {
        Ok(change) if !args.interprocedural && is_interprocedural(&change.pass) => (file, Step::Skipped(change.pass)),
        Ok(change) => (file, Step::Check((cache.entry(change.pair.digest()).or_default().clone(), change))),
        Err(error) => (file, Step::Failed(error)),
    });
    let check = |(file, step): (usize, Step<(Shared, Change)>)| match step {
        Step::Check((shared, Change { pass, pair })) => {
            let answer = shared.get_or_init(|| worker::answer(&pair, &flags.check)).clone();
            let file_name = Some(args.files[file].display().to_string());
            let report =
                answer.map(|answer| FunctionReport { pass: Some(pass), file: file_name, ..answer.report(pair) });
            (file, Step::Check(report))
        }
        Step::Skipped(pass) => (file, Step::Skipped(pass)),
        Step::Failed(error) => (file, Step::Failed(error)),
    };

    let mut findings = Findings::default();
    map_in_order(steps, flags.select.jobs(), check, |(file, step)| {
        let path = args.files[file].display().to_string();
        match step {
            Step::Check(Some(report)) => findings.add(&path, &report, &filter, flags, &mut output)?,
            Step::Check(None) => {}
            Step::Skipped(pass) => *findings.skipped.entry(pass).or_default() += 1,
            Step::Failed(error) => output.fail(&path, &error),
        }
        output.progress(file, args.files.len(), &path);
        Ok(())
    })?;

    let is_found = |name: &&String| defined.contains(name.as_str()) || findings.checked.contains(*name);
    if !interrupt::requested() && !output.has_failed() {
        for name in selection.functions.iter().filter(|name| !is_found(name)) {
            output.fail(&global_name(name), &Error::new(format!("no input defines {}", global_name(name))));
        }
    }
    findings.conclude(&mut output);
    output.finish()
}

fn start(args: &Args, filter: &Filter, path: &Path, selection: &Selection) -> Result<Changes> {
    let extension = path.extension().and_then(|extension| extension.to_str());
    let ir = match extension {
        Some("c" | "i" | "cc" | "cpp" | "cxx" | "C" | "ii" | "cl") => compile(args, &filter.opt, path)?,
        _ => input::read(path)?,
    };
    Changes::start(filter, &ir, selection)
}

/// The IR that clang would hand to its optimiser.
fn compile(args: &Args, opt: &Tool, path: &Path) -> Result<Vec<u8>> {
    let clang = match &args.clang {
        Some(chosen) => Tool::find("clang", Some(chosen))?,
        None => opt.sibling("clang")?,
    };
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
        if !self.first_wrong.iter().any(|(seen_in, name, _)| seen_in == file && *name == report.name) {
            self.first_wrong.push((file.into(), report.name.clone(), report.pass.clone().unwrap_or_default()));
        }
        output.print(report)?;
        console::status("looking for the single pass");
        let single = flags.output.report.as_ref().and_then(|_| isolate_pass(whole, report, &flags.check.config()));
        output.record(report, single.as_ref().map(|filter| filter as _))
    }

    fn conclude(self, output: &mut Output) {
        if !self.skipped.is_empty() {
            let (count, passes) = (counted(self.skipped.values().sum(), "change"), self.skipped.keys().join(", "));
            output.conclude(format!("Not checked: {count} by interprocedural passes ({passes})"));
        } else if output.tally.total() == 0 && !output.has_failed() {
            output.conclude("No pass changed a function".into());
        }
        for (file, name, pass) in &self.first_wrong {
            output.conclude(format!("First wrong pass for {} in {file}: {pass}", global_name(name)));
        }
        let first_wrong =
            self.first_wrong.iter().map(|(file, name, pass)| json!({ "file": file, "name": name, "pass": pass }));
        output.add_field("first_wrong", first_wrong.collect());
        output.add_field("skipped_passes", json!(self.skipped));
    }
}
