//! Finds the files of a batch, and the pairs in each.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Args, lit};
use crate::cli::flags::Flags;
use crate::cli::llvm::{self, Coverage, Events, Filter, Interprocedural};
use crate::cli::task::{PairFiles, Task, Tasks};
use crate::cli::{files, input};
use crate::error::{Error, Result};

const EXTENSIONS: [&str; 3] = ["ll", "ir", "mir"];

/// One file, or a source with its target.
pub(super) struct Case {
    pub name: String,
    src: PathBuf,
    tgt: Option<PathBuf>,
}

pub(super) enum Item {
    Task(Task),
    /// Why something that should have been checked is not.
    Skipped(String),
    /// Why there is nothing to check.
    Excused(String),
    Failed(Error),
}

type Items<'a> = Box<dyn Iterator<Item = Item> + Send + 'a>;

/// The cases in these files and folders, in an order that is the same on every machine.
pub(super) fn find(paths: &[PathBuf]) -> Result<Vec<Case>> {
    let mut files = Vec::new();
    for path in paths {
        match path.metadata().map_err(Error::cannot("read", path))?.is_dir() {
            true => files.extend(files::walk(path, &is_ir)?),
            false => files.push(path.clone()),
        }
    }
    let sources = files.into_iter().map(|file| counterpart(&file, "tgt", "src").unwrap_or(file));
    let case = |src: PathBuf| Case { name: files::name(&src), tgt: counterpart(&src, "src", "tgt"), src };
    let cases = sources.sorted().dedup().map(case).collect_vec();
    files::protect(cases.iter().flat_map(|case| case.tgt.iter().chain([&case.src])));
    if cases.is_empty() {
        return Err(Error::new(format!(
            "no .ll, .ir or .mir file in {}",
            paths.iter().map(|path| path.display()).join(", ")
        )));
    }
    Ok(cases)
}

fn is_ir(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
}

/// `NAME.to.EXT` for `NAME.from.EXT`, and `to.EXT` for `from.EXT`.
fn counterpart(path: &Path, from: &str, to: &str) -> Option<PathBuf> {
    let (stem, extension) = (path.file_stem()?.as_bytes(), path.extension()?.as_bytes());
    let name = stem.strip_suffix(from.as_bytes()).filter(|name| name.is_empty() || name.ends_with(b"."))?;
    Some(path.with_file_name(OsStr::from_bytes(&[name, to.as_bytes(), b".", extension].concat())))
}

impl Case {
    pub fn items<'a>(&self, args: &'a Args, flags: &'a Flags) -> Items<'a> {
        self.try_items(args, flags).unwrap_or_else(|error| Box::new([Item::Failed(error)].into_iter()))
    }

    fn try_items<'a>(&self, args: &'a Args, flags: &'a Flags) -> Result<Items<'a>> {
        let pairs = || -> Result<Items> {
            let Tasks { tasks, warnings, gaps } =
                PairFiles { src: Some(self.src.clone()), tgt: self.tgt.clone() }.tasks(flags)?;
            let notes = gaps.into_iter().map(Item::Skipped).chain(warnings.into_iter().map(Item::Excused));
            Ok(Box::new(tasks.into_iter().map(Item::Task).chain(notes)))
        };
        if self.tgt.is_some() {
            return pairs();
        }
        let bytes = input::read_for_llvm(&self.src)?;
        let text = String::from_utf8_lossy(&bytes);
        let runs = lit::opt_runs(&text);
        if runs.is_empty() {
            let is_pair = !lit::is_test(&text) || (text.contains("@src") && text.contains("@tgt"));
            let skipped = || Item::Skipped("no RUN line runs opt on this file".into());
            return if is_pair { pairs() } else { Ok(Box::new([skipped()].into_iter())) };
        }

        if flags.select.bidirectional {
            return Err(Error::new("--bidirectional does not apply to a lit test"));
        }
        let (tool, selection) = (args.opt.tool()?, flags.select.selection());
        let extra = args.opt.arguments(&[])?;
        let items_of = move |run: Result<Vec<String>, String>| -> Items {
            let filter = match run {
                Ok(run) => Filter { opt: tool.clone(), passes: None, args: [run, extra.clone()].concat() },
                Err(reason) => return Box::new([Item::Skipped(reason)].into_iter()),
            };
            let events = llvm::watch(&filter, bytes.clone(), &selection);
            items_of_run(events, args.interprocedural, selection.functions.is_empty())
        };
        let items = runs.into_iter().flat_map(items_of);
        Ok(Box::new(items.pad_using(1, |_| Item::Excused("no pass changes a function".into()))))
    }
}

/// The changes of one run of `opt`, and then what was left out.
fn items_of_run<'a>(mut events: Events, choice: Interprocedural, needs_a_function: bool) -> Items<'a> {
    let (mut coverage, mut has_failed) = (Some(Coverage::new(choice)), false);
    let batches = std::iter::from_fn(move || match events.next() {
        Some(Ok(event)) => {
            let task = coverage.as_mut()?.admit(event).map(|it| Task::new(it.pair, Some(it.pass)));
            Some(Vec::from_iter(task.map(Item::Task)))
        }
        Some(Err(error)) => {
            has_failed = true;
            Some(vec![Item::Failed(error)])
        }
        None => {
            let coverage = coverage.take()?;
            let mut last = coverage.optnone_in_words().into_iter().map(Item::Skipped).collect_vec();
            if coverage.functions.is_empty() && needs_a_function && !has_failed {
                last.push(Item::Skipped("the file defines no function".into()));
            }
            last.extend(coverage.skipped_in_words().filter(|_| last.is_empty()).map(Item::Excused));
            Some(last)
        }
    });
    Box::new(batches.flatten())
}
