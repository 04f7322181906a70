//! `tv opt`: checks each function after each pass that changed it.
//!
//! `steps` turns inputs into a stream of work, several threads check it, and `tracker` takes the results in order.

mod cache;
mod start;
mod steps;
mod tracker;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::batch::log::{Log, Record};
use super::flags::Flags;
use super::llvm::{Change, Interprocedural, OptFlags};
use super::output::Output;
use super::parallel::map_in_order;
use super::project::{self, Frontends, Input};
use super::shard::Shard;
use super::worker::Answer;
use super::{Status, files, interrupt};
use crate::catalogue::digest;
use crate::error::{Error, Result};
use crate::report::FunctionReport;
use cache::{Cache, CacheFlags};
use steps::{Item, Planner, Setting};
use tracker::{Checked, Tracker};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tv opt f.ll --passes instcombine
  tv opt src/*.c --cflags='-O3 -Iinclude' --timeout 2
  tv opt build/compile_commands.json --file 'src/*.cpp' --function ns::parse
  tv opt f.bc --passes gvn --opt build/bin/opt --report bug")]
pub(super) struct Args {
    /// LLVM IR; C, C++, Rust, OpenCL, CUDA or HIP; a compile_commands.json; or a folder built with `tv cc`
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The pipeline, as opt's -passes takes it [default: the compiler's own; IR has none]
    #[arg(short, long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// Only the files whose path holds this text or pattern; repeatable
    #[arg(long, value_name = "PATTERN")]
    file: Vec<String>,
    #[command(flatten)]
    opt: OptFlags,
    #[command(flatten)]
    frontends: Frontends,
    #[command(flatten)]
    interprocedural: Interprocedural,
    /// Do not interpret `main` first
    #[arg(long)]
    no_run: bool,
    #[command(flatten)]
    cache: CacheFlags,
    /// Append a line of JSON for each step to FILE, and skip what FILE already has
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Check only the Ith of N parts of the files, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
}

/// An answer that is worked out once, however often its pair occurs.
type Shared = Arc<OnceLock<Option<(Answer, bool)>>>;

enum Done {
    Checked(Arc<Setting>, Box<Checked>),
    /// From the log that is being resumed.
    Logged(Record),
    /// It needed no check, or the user has interrupted that.
    Other(Item),
}

pub(super) fn main(args: &Args, flags: &Flags) -> Result<Status> {
    let opt = args.opt.filter(args.passes.as_deref().unwrap_or("verify"))?.opt;
    files::require_distinct([&args.output, &flags.output.html])?;
    let all = chosen(args)?;
    let inputs: Vec<&Input> = args.shard.select(&all).collect();
    let (cache, own_flags) = (Cache::open(&args.cache, flags)?, flags.for_output_of(&opt));
    let output = Output::new(&own_flags)?.with_summary();
    let (log, earlier) = Log::resume(args.output.as_deref(), args.shard)?;
    let is_reusable = |record: &&Record| {
        record.field("verdict") == "proved" || record.field("verdict") != "refuted" && !args.cache.retry
    };
    let logged: HashMap<&str, &Record> = earlier.values().filter(is_reusable).map(|it| (&*it.digest, it)).collect();
    interrupt::catch();

    let known = HashMap::from([(opt.path.clone(), own_flags.check.clone())]).into();
    let planner = Planner { args, flags, cache: &cache, opt: &opt, known };
    let mut shared: HashMap<String, Shared> = HashMap::new();
    let items = inputs.iter().enumerate().take_while(|_| !interrupt::requested());
    let items = items.flat_map(|(at, input)| planner.items(input).map(move |item| (at, item)));
    let items = items.take_while(|_| !interrupt::requested()).map(|(input, item)| {
        let Item::Step(setting, change) = &item else { return (input, item, None) };
        let digest = setting.check.digest(&change.pair);
        let answer = shared.entry(digest.clone()).or_default().clone();
        (input, item, Some((digest, answer)))
    });
    let work = |(input, item, slot): (usize, Item, Option<(String, Shared)>)| {
        let (Item::Step(setting, Change { pass, pair }), Some((of_pair, answer))) = (&item, slot) else {
            return (input, Done::Other(item));
        };
        let file = &inputs[input].name;
        let digest = digest([&of_pair, file, pass]);
        if let Some(record) = logged.get(&*digest).filter(|_| flags.output.html.is_none()) {
            return (input, Done::Logged((*record).clone()));
        }
        let Some((answer, is_recalled)) = answer.get_or_init(|| cache.answer(pair, &setting.check)).clone() else {
            return (input, Done::Other(item));
        };
        let digest = if answer.is_lost { String::new() } else { digest };
        let report =
            FunctionReport { pass: Some(pass.clone()), file: Some(file.clone()), ..answer.report(pair.clone()) };
        (input, Done::Checked(setting.clone(), Box::new(Checked { report, digest, is_recalled })))
    };

    let state = Default::default();
    let mut tracker = Tracker { args, flags, cache: &cache, output, inputs: &inputs, log, earlier: &earlier, state };
    map_in_order(items, flags.select.jobs(), work, |(input, done)| {
        tracker.advance_to(input);
        match done {
            Done::Checked(setting, checked) => tracker.checked(&setting, *checked),
            Done::Logged(record) => tracker.recalled(record.result, record.digest),
            Done::Other(item) => tracker.item(input, item),
        }
    })?;
    tracker.check_the_whole()?;
    tracker.conclude();
    if let Some(log) = tracker.log.filter(|_| !interrupt::requested()) {
        let names: Vec<&str> = all.iter().map(|input| &*input.name).collect();
        log.finish_over(&names, tracker.state.records, &earlier)?;
    }
    tracker.output.finish()
}

/// The inputs that `--file` leaves.
fn chosen(args: &Args) -> Result<Vec<Input>> {
    let mut inputs = project::find(&args.inputs)?;
    let matches = |pattern: &String, input: &Input| {
        input.name.contains(pattern)
            || glob::Pattern::new(&format!("*{}", pattern.trim_start_matches('*')))
                .is_ok_and(|it| it.matches(&input.name))
    };
    if let Some(idle) = args.file.iter().find(|pattern| !inputs.iter().any(|input| matches(pattern, input))) {
        return Err(Error::new(format!("--file {idle} matches no file; one of them is {}", inputs[0].name)));
    }
    inputs.retain(|input| args.file.is_empty() || args.file.iter().any(|pattern| matches(pattern, input)));
    match inputs.iter().find(|input| input.is_ir() && args.passes.is_none()) {
        Some(ir) => Err(Error::new(format!(
            "{} is taken for IR, which needs --passes, such as --passes 'default<O2>'",
            ir.name
        ))),
        None => Ok(inputs),
    }
}
