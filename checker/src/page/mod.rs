//! What the page in the browser asks of `tv`: one request in, and a stream of [`Event`]s out.
//!
//! The page may end a check from outside, and then asks again for the pairs after it. `checker/web/page/protocol.ts` has
//! the same types.

mod finding;
mod marks;

use std::time::Duration;

use clap::Parser;
use serde::{Deserialize, Serialize};
use tv_engine::Config;
use tv_parser::Document;

use crate::error::{Cause, Error, Result};
use crate::report::FunctionReport;
use crate::request::flags::{CheckFlags, SelectFlags, with_two_dashes};
use crate::request::infer;
use crate::request::link::Request;
use crate::request::task::{Task, Tasks};
use crate::request::widths::{self, Sweep, Widths};
use crate::watchdog::hard_limit;
pub use finding::Finding;
pub use marks::Mark;
use marks::Panes;

#[derive(Deserialize)]
struct Job {
    request: Request,
    /// The first pair to check.
    from: usize,
}

#[derive(Parser)]
#[command(name = "tv", no_binary_name = true, disable_help_flag = true)]
struct Flags {
    #[command(flatten)]
    select: SelectFlags,
    #[command(flatten)]
    check: CheckFlags,
    #[arg(long, value_name = "LIST")]
    widths: Option<Widths>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Event {
    /// Nothing can be checked. `text` is the diagnostic as the command prints it.
    Error {
        message: String,
        text: String,
        marks: Vec<Mark>,
    },
    /// The pairs, and what the input holds that is not checked.
    Pairs {
        titles: Vec<String>,
        warnings: Vec<String>,
        gaps: Vec<String>,
    },
    /// A check begins, which is to be ended if it takes more time or memory than this.
    Checking {
        index: usize,
        width: Option<u32>,
        milliseconds: u128,
        bytes: Option<u64>,
    },
    Checked {
        index: usize,
        finding: Box<Finding>,
    },
}

/// Does the job that is given as JSON.
pub fn serve(job: &str, emit: &mut dyn FnMut(Event)) {
    let Job { request, from } = match serde_json::from_str(job) {
        Ok(job) => job,
        Err(error) => return emit(failure(&Error::new(format!("unreadable request: {error}")), &Panes::of(&[]))),
    };
    let panes = Panes::of(&request.texts);
    let (flags, Tasks { tasks, warnings, gaps }) = match read(&request, &panes) {
        Ok(work) => work,
        Err(error) => return emit(failure(&error, &panes)),
    };
    emit(Event::Pairs { titles: tasks.iter().map(Task::title).collect(), warnings, gaps });

    let config = flags.check.config();
    for (index, task) in tasks.into_iter().enumerate().skip(from) {
        let mut begin = |width, time: Duration| {
            emit(Event::Checking { index, width, milliseconds: hard_limit(time).as_millis(), bytes: config.max_memory })
        };
        let finding = if let Some(what) = request.infer {
            // The last variant may begin just before the time is over.
            begin(None, config.timeout * 3 / 2);
            let (report, answer) = infer::answer(task, what, &config);
            Finding::of(&report, answer.lines, &panes)
        } else if let Some(widths) = &flags.widths {
            match at_widths(&task, widths, &config, |width| begin(Some(width), config.timeout)) {
                Ok(sweep) => Finding::of(&sweep.worst, vec![sweep.summary], &panes),
                Err(error) => Finding::failed(task.title(), &error),
            }
        } else {
            // The other release and the narrower widths take a little more.
            begin(None, config.timeout * 6 / 5);
            let report = task.pair.check(&config);
            Finding::of(&task.completed(report, &config), Vec::new(), &panes)
        };
        emit(Event::Checked { index, finding: Box::new(finding) });
    }
}

fn read(request: &Request, panes: &Panes) -> Result<(Flags, Tasks)> {
    let flags = Flags::try_parse_from(request.flags.iter().map(|word| with_two_dashes(word.into()))).map_err(misuse)?;
    let selection = flags.select.selection();
    let all = match panes.files() {
        [(name, text)] => match tv_parser::parse_document(name, text)? {
            Document::Module(module) => Tasks::within(&module, &selection)?,
            Document::Several(modules) => Tasks::of_several(&modules, &selection)?,
            Document::Dump(_) => return Err(Error::new("this is a dump of opt, which only the command reads")),
        },
        [src, tgt] => {
            let [src, tgt] = [src, tgt].map(|(name, text)| tv_parser::parse_module(name, text));
            Tasks::across(&src?, &tgt?, &selection)?
        }
        _ => return Err(Error::new("a request holds one text or two")),
    };
    if request.infer.is_some() {
        if flags.widths.is_some() || flags.select.bidirectional {
            return Err(Error::new("flags and preconditions are found at one width, and in one direction"));
        }
        infer::require_editable(&all.tasks)?;
    }
    let all = if flags.select.bidirectional { all.both_ways() } else { all };
    Ok((flags, all))
}

/// The first paragraph of what the command would say, since the page has no `--help`.
fn misuse(error: clap::Error) -> Error {
    let text = error.to_string();
    Error::new(text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().trim_end())
}

fn at_widths(task: &Task, widths: &Widths, config: &Config, mut begin: impl FnMut(u32)) -> Result<Sweep> {
    let fold = widths::fold_of(task)?;
    let mut check = |width| -> Result<FunctionReport, String> {
        begin(width);
        Ok(fold.at(width)?.check(config))
    };
    Sweep::of(task, widths.0.iter().map(|&width| (width, check(width))).collect())
}

fn failure(error: &Error, panes: &Panes) -> Event {
    let marks = match &error.0 {
        Cause::IllFormed(error) => panes.of_error(error),
        _ => Vec::new(),
    };
    Event::Error { message: error.message().into(), text: error.to_string(), marks }
}
