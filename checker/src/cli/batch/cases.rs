//! Finds the files of a batch, and the pairs in each.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::lit;
use crate::cli::flags::Flags;
use crate::cli::input::{self, PairFiles};
use crate::cli::llvm::{Changes, Filter, OptFlags, is_interprocedural};
use crate::error::{Error, Result};
use crate::pair::{Pair, Pairing};

const EXTENSIONS: [&str; 3] = ["ll", "ir", "mir"];

/// One file, or a source with its target.
pub(super) struct Case {
    pub name: String,
    src: PathBuf,
    tgt: Option<PathBuf>,
}

pub(super) enum Item {
    /// With the pass that made its target, if one did.
    Pair(Pair, Option<String>),
    Skipped(String),
    Failed(Error),
}

type Items<'a> = Box<dyn Iterator<Item = Item> + Send + 'a>;

/// The cases in these files and folders, in an order that is the same on every machine.
pub(super) fn find(paths: &[PathBuf]) -> Result<Vec<Case>> {
    let mut files = Vec::new();
    for path in paths {
        match path.metadata().map_err(Error::cannot("read", path))?.is_dir() {
            true => walk(path, &mut files)?,
            false => files.push(path.clone()),
        }
    }
    let sources = files.into_iter().map(|file| counterpart(&file, "tgt", "src").unwrap_or(file));
    let case = |src: PathBuf| Case { name: src.display().to_string(), tgt: counterpart(&src, "src", "tgt"), src };
    let cases = sources.sorted().dedup().map(case).collect_vec();
    if cases.is_empty() {
        return Err(Error::new(format!(
            "no .ll, .ir or .mir file in {}",
            paths.iter().map(|path| path.display()).join(", ")
        )));
    }
    Ok(cases)
}

/// Links to folders are not followed, so there is no cycle.
fn walk(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in folder.read_dir().map_err(Error::cannot("read", folder))? {
        let entry = entry.map_err(Error::cannot("read", folder))?;
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            walk(&path, files)?;
        } else if path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known)) {
            files.push(path);
        }
    }
    Ok(())
}

/// `NAME.to.EXT` for `NAME.from.EXT`, and `to.EXT` for `from.EXT`.
fn counterpart(path: &Path, from: &str, to: &str) -> Option<PathBuf> {
    let (stem, extension) = path.file_name()?.to_str()?.rsplit_once('.')?;
    let name = stem.strip_suffix(from).filter(|name| name.is_empty() || name.ends_with('.'))?;
    Some(path.with_file_name(format!("{name}{to}.{extension}")))
}

impl Case {
    pub fn items<'a>(&self, opt: &'a OptFlags, flags: &'a Flags) -> Items<'a> {
        self.try_items(opt, flags).unwrap_or_else(|error| Box::new([Item::Failed(error)].into_iter()))
    }

    fn try_items<'a>(&self, opt: &'a OptFlags, flags: &'a Flags) -> Result<Items<'a>> {
        let pairs = |pairing: Pairing| {
            let pairs = pairing.pairs.into_iter().map(|pair| Item::Pair(pair, None));
            Box::new(pairs.chain(pairing.warnings.into_iter().map(Item::Skipped)))
        };
        let files = PairFiles { src: Some(self.src.clone()), tgt: self.tgt.clone() };
        if self.tgt.is_some() {
            return Ok(pairs(files.pairing(flags)?));
        }
        let bytes = input::read(&self.src)?;
        let text = String::from_utf8_lossy(&bytes);
        let runs = lit::opt_runs(&text);
        if runs.is_empty() {
            let is_pair = !text.contains("RUN:") || (text.contains("@src") && text.contains("@tgt"));
            return Ok(match is_pair {
                true => pairs(files.pairing(flags)?),
                false => Box::new([Item::Skipped("no RUN line runs opt on this file".into())].into_iter()),
            });
        }

        if flags.select.bidirectional {
            return Err(Error::new("--bidirectional does not apply to a lit test"));
        }
        let tool = opt.tool()?;
        let selection = flags.select.selection();
        let items_of = move |run: Result<Vec<String>, String>| -> Items {
            let filter =
                run.map(|args| Filter { opt: tool.clone(), passes: None, args: [args, opt.opt_arg.clone()].concat() });
            let changes = match filter.map(|filter| Changes::start(&filter, &bytes, &selection)) {
                Ok(Ok(changes)) => changes,
                Ok(Err(error)) => return Box::new([Item::Failed(error)].into_iter()),
                Err(reason) => return Box::new([Item::Skipped(reason)].into_iter()),
            };
            Box::new(changes.map(|change| match change {
                Ok(change) if is_interprocedural(&change.pass) => {
                    Item::Skipped(format!("{} is interprocedural", change.pass))
                }
                Ok(change) => Item::Pair(change.pair, Some(change.pass)),
                Err(error) => Item::Failed(error),
            }))
        };
        let items = runs.into_iter().flat_map(items_of);
        Ok(Box::new(items.pad_using(1, |_| Item::Skipped("no pass changes a function".into()))))
    }
}
