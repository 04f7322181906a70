//! Reads the modules that the command line names.

use std::io::Read;
use std::path::{Path, PathBuf};

use tv_parser::ir::Module;

use super::flags::Flags;
use super::llvm::{self, Tool};
use crate::error::{Error, Result};
use crate::pair::{Pair, Pairing};

/// Reading stops here, so that an endless input is refused instead of filling the memory.
const LARGEST_FILE: u64 = tv_parser::limits::FILE_BYTES as u64;

#[derive(clap::Args)]
pub(super) struct PairFiles {
    /// The original (.ll, .ir, .mir or .bc; `-` is standard input). Alone: a file with @src and @tgt
    #[arg(value_name = "SRC")]
    pub src: Option<PathBuf>,
    /// The rewritten version
    #[arg(value_name = "TGT")]
    pub tgt: Option<PathBuf>,
}

impl PairFiles {
    /// The pairs that `flags` select from the files.
    pub fn pairing(&self, flags: &Flags) -> Result<Pairing> {
        let selection = flags.select.selection();
        let mut pairing = match (&self.src, &self.tgt) {
            (None, _) => return Err(Error::new("no input file; see `tv --help`")),
            (Some(file), None) => Pairing::within(&load(file)?, &selection)?,
            (Some(src), Some(tgt)) if is_stdin(src) && is_stdin(tgt) => {
                return Err(Error::new("only one side can come from standard input"));
            }
            (Some(src), Some(tgt)) => {
                let src = load(src)?;
                // Standard input has no extension to tell its language by, so it shares the other side's.
                let stdin = if src.source.name.ends_with(".mir") { "<stdin>.mir" } else { "<stdin>" };
                Pairing::across(&src, &load_as(tgt, stdin)?, &selection)?
            }
        };
        if flags.select.bidirectional {
            let both_ways = |pair: &Pair| [pair.clone(), pair.reversed()];
            pairing.pairs = pairing.pairs.iter().flat_map(both_ways).collect();
        }
        Ok(pairing)
    }
}

pub(super) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether an argument looks more like a mistyped subcommand than like a missing file.
pub(super) fn is_stray_word(path: &Path) -> bool {
    path.to_str().is_some_and(|word| word.chars().all(char::is_alphabetic)) && !path.exists()
}

pub(super) fn load(path: &Path) -> Result<Module> {
    load_as(path, "<stdin>")
}

fn load_as(path: &Path, stdin: &str) -> Result<Module> {
    let name = if is_stdin(path) { stdin.into() } else { path.to_string_lossy() };
    let mut bytes = read(path)?;
    if llvm::is_bitcode(&bytes) {
        let text = Tool::find("opt", None).and_then(|opt| opt.run(["-S"], bytes));
        bytes = text.map_err(|error| Error::new(format!("cannot read the bitcode in {name}: {}", error.message())))?;
    }
    Ok(tv_parser::parse_bytes(&name, &bytes)?)
}

/// The bytes of a file, or of standard input for `-`.
pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    let too_large = || Error::new(format!("{} is larger than {} MiB", path.display(), LARGEST_FILE >> 20));
    let mut bytes = Vec::new();
    let read = if is_stdin(path) {
        std::io::stdin().take(LARGEST_FILE + 1).read_to_end(&mut bytes)
    } else {
        let file = std::fs::File::open(path).map_err(Error::cannot("read", path))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        if size > LARGEST_FILE {
            return Err(too_large());
        }
        bytes.reserve(size as usize + 1);
        file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)
    };
    match read.map_err(Error::cannot("read", path))? as u64 {
        0..=LARGEST_FILE => Ok(bytes),
        _ => Err(too_large()),
    }
}
