//! The pairs that one or two files ask to have checked.

use std::path::PathBuf;

use tv_parser::Document;

use super::flags::Flags;
use super::input::{self, is_stdin};
use super::llvm::{Coverage, Event, Interprocedural, SavedDump};
use crate::error::{Error, Result};
pub(super) use crate::request::task::{Task, Tasks};

#[derive(clap::Args)]
pub(super) struct PairFiles {
    /// The original (.ll, .ir, .mir or .bc; `-` is standard input). Alone: a file with @src and @tgt, a lit test, or a dump of opt
    #[arg(value_name = "SRC")]
    pub src: Option<PathBuf>,
    /// The rewritten version
    #[arg(value_name = "TGT")]
    pub tgt: Option<PathBuf>,
}

impl PairFiles {
    /// The pairs that `flags` select from the files.
    pub fn tasks(&self, flags: &Flags) -> Result<Tasks> {
        let selection = flags.select.selection();
        let all = match (&self.src, &self.tgt) {
            (None, _) => return Err(Error::new("no input file; see `tv --help`")),
            (Some(file), None) => match input::load_document(file)? {
                Document::Module(module) => Tasks::within(&module, &selection)?,
                Document::Several(modules) => Tasks::of_several(&modules, &selection)?,
                Document::Dump(text) => of_dump(SavedDump::read(&text, &selection)?)?,
            },
            (Some(src), Some(tgt)) if is_stdin(src) && is_stdin(tgt) => {
                return Err(Error::new("only one side can come from standard input"));
            }
            (Some(src), Some(tgt)) => {
                let src = input::load(src)?;
                // Standard input has no extension to tell its language by, so it shares the other side's.
                let stdin = if src.source.name.ends_with(".mir") { "<stdin>.mir" } else { "<stdin>" };
                Tasks::across(&src, &input::load_as(tgt, stdin)?, &selection)?
            }
        };
        Ok(if flags.select.bidirectional { all.both_ways() } else { all })
    }
}

fn of_dump(dump: SavedDump) -> Result<Tasks> {
    if dump.changes.is_empty() && dump.gaps.is_empty() {
        let advice = "-print-before-all shows the input of the first pass";
        return Err(Error::new(format!("no pair to compare: no function changes between the dumps; {advice}")));
    }
    let mut coverage = Coverage::new(Interprocedural::default());
    let changes = dump.changes.into_iter().filter_map(|change| coverage.admit(Event::Change(change)));
    let tasks = changes.map(|change| Task::new(change.pair, Some(change.pass))).collect();
    let mut gaps = dump.gaps;
    gaps.extend(coverage.skipped_in_words().map(|changes| format!("not checked: {changes}")));
    Ok(Tasks { tasks, warnings: Vec::new(), gaps })
}
