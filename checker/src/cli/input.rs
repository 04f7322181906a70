//! Reads the modules that the command line names.

use std::io::Read;
use std::path::Path;

use tv_parser::Document;
use tv_parser::ir::{Module, Release};

use super::files;
use super::llvm::{self, Tool};
use crate::error::{Error, Result};

/// Reading stops here, so that an endless input is refused instead of filling the memory.
const LARGEST_FILE: u64 = tv_parser::limits::FILE_BYTES as u64;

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

/// `stdin` is what messages call standard input.
pub(super) fn load_as(path: &Path, stdin: &str) -> Result<Module> {
    let (name, bytes) = disassembled(path, stdin)?;
    Ok(tv_parser::parse_bytes(&name, &bytes)?)
}

pub(super) fn load_document(path: &Path) -> Result<Document> {
    let (name, bytes) = disassembled(path, "<stdin>")?;
    Ok(tv_parser::parse_document(&name, &tv_parser::decode(&name, &bytes)?)?)
}

/// The IR in a file, in a form that LLVM's programs read.
pub(super) fn read_for_llvm(path: &Path) -> Result<Vec<u8>> {
    let bytes = read(path)?;
    Ok(if llvm::is_bitcode(&bytes) { bytes } else { tv_parser::plain_text(&files::name(path), &bytes)?.into_bytes() })
}

/// What messages call a file, and its text.
fn disassembled(path: &Path, stdin: &str) -> Result<(String, Vec<u8>)> {
    let name = if is_stdin(path) { stdin.into() } else { files::name(path) };
    Ok((name.clone(), as_text(&name, read(path)?)?))
}

/// Text as it is, and bitcode disassembled.
pub(super) fn as_text(name: &str, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    if llvm::is_bitcode(&bytes) {
        let text = Tool::find("opt", None).and_then(|opt| {
            let release = opt.newer_release().map(|major| format!("{}{major}\n", Release::COMMENT));
            Ok([opt.run(["-S"], bytes)?, release.unwrap_or_default().into_bytes()].concat())
        });
        bytes = text.map_err(|error| Error::new(format!("cannot read the bitcode in {name}: {}", error.message())))?;
    }
    Ok(bytes)
}

/// The bytes of a file, or of standard input for `-`.
pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    let too_large = || Error::new(format!("{} is larger than {} MiB", path.display(), LARGEST_FILE >> 20));
    files::protect([path]);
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
