//! What `tv cc` leaves beside each object file: a line of JSON that describes a unit, and then its IR.
//!
//! A record needs nothing else of the build, so it can be checked on another machine, or after generated sources have
//! gone. The line is a comment to LLVM.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Input, Kind, Unit, short_name};
use crate::cli::files;
use crate::error::{Error, Result};

const SCHEMA: u32 = 1;
const EXTENSION: &str = "tv-unit";

#[derive(Serialize, Deserialize)]
struct Header {
    schema: u32,
    #[serde(flatten)]
    unit: Unit,
    /// Why there is no IR.
    error: Option<String>,
}

pub(super) fn is_record(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION)
}

/// Records the units of the command that writes `product`, or why they could not be had.
pub(in crate::cli) fn write(product: &Path, units: Result<Vec<Unit>>) -> Result<()> {
    let failure = |error: Error| vec![(Unit { file: product.into(), ..Unit::default() }, Some(error.message().into()))];
    let all = units.map_or_else(failure, |units| units.into_iter().map(|unit| (unit, None)).collect());
    let path = |index: usize| {
        let mut name = product.as_os_str().to_owned();
        name.push(if index == 0 { format!(".{EXTENSION}") } else { format!(".{index}.{EXTENSION}") });
        PathBuf::from(name)
    };
    for stale in (all.len()..).map(path).take_while(|path| !all.is_empty() && path.exists()) {
        std::fs::remove_file(&stale).map_err(Error::cannot("remove", &stale))?;
    }
    for (index, (mut unit, error)) in all.into_iter().enumerate() {
        let ir = std::mem::take(&mut unit.ir);
        unit.file = unit.file.to_string_lossy().into_owned().into();
        let header = serde_json::json!(Header { schema: SCHEMA, unit, error });
        let path = path(index);
        files::replace(&path, |file| writeln!(file, "; {header}").and_then(|()| file.write_all(&ir)))
            .map_err(Error::cannot("write", &path))?;
    }
    Ok(())
}

/// The records in a folder and below.
pub(super) fn find(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = files::walk(folder, &is_record)?;
    found.sort();
    Ok(found)
}

pub(super) fn input(path: PathBuf) -> Input {
    files::protect([&path]);
    // One that cannot be opened fails in its turn, and the others are still checked.
    let name = open(&path).map_or_else(|_| files::name(&path), |(header, _)| short_name(&header.unit.file));
    Input::new(name, &path, Kind::Record(path.clone()))
}

pub(super) fn read(path: &Path) -> Result<Unit> {
    let (Header { mut unit, error, .. }, mut rest) = open(path)?;
    if let Some(error) = error {
        return Err(Error::new(format!("`tv cc` could not record {}: {error}", unit.file.display())));
    }
    rest.read_to_end(&mut unit.ir).map_err(Error::cannot("read", path))?;
    Ok(unit)
}

fn open(path: &Path) -> Result<(Header, impl Read + use<>)> {
    let file = std::fs::File::open(path).map_err(Error::cannot("read", path))?;
    let (mut reader, mut line) = (BufReader::new(file), Vec::new());
    reader.read_until(b'\n', &mut line).map_err(Error::cannot("read", path))?;
    let header = line.strip_prefix(b"; ").and_then(|json| serde_json::from_slice::<Header>(json).ok());
    let foreign = || Error::new(format!("{} is no record of `tv cc` of schema {SCHEMA}", path.display()));
    Ok((header.filter(|header| header.schema == SCHEMA).ok_or_else(foreign)?, reader))
}
