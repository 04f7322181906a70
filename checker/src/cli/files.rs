//! Writes the files that the user asked for. It replaces none without `--force`, and an input never.

use std::collections::BTreeSet;
use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use itertools::Itertools;

use crate::error::{Error, Result};

/// The inputs by device and inode, which sees through links and other spellings.
static INPUTS: Mutex<BTreeSet<(u64, u64)>> = Mutex::new(BTreeSet::new());

fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| (metadata.dev(), metadata.ino()))
}

/// Notes files that are, or are going to be, read.
pub(super) fn protect<T: AsRef<Path>>(inputs: impl IntoIterator<Item = T>) {
    let of = |path: &Path| identity(if super::input::is_stdin(path) { "/dev/stdin".as_ref() } else { path });
    if let Ok(mut known) = INPUTS.lock() {
        known.extend(inputs.into_iter().filter_map(|path| of(path.as_ref())));
    }
}

pub(super) fn refuse_input(path: &Path) -> Result<()> {
    match identity(path).is_some_and(|file| INPUTS.lock().is_ok_and(|inputs| inputs.contains(&file))) {
        true => Err(Error::new(format!("{} is an input of this run, and is not replaced", path.display()))),
        false => Ok(()),
    }
}

/// A path as text. No two paths have the same: a byte that is not UTF-8 is `\xe9`, and a backslash is doubled.
pub(super) fn name(path: &Path) -> String {
    let chunks = path.as_os_str().as_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid().replace('\\', r"\\"), chunk.invalid().escape_ascii())).collect()
}

/// Refuses a file that exists, unless `force`. Called before the work, so that none is wasted.
pub(super) fn claim_file(path: &Path, force: bool) -> Result<()> {
    if path.is_dir() {
        return Err(Error::new(format!("{} is a folder, where a file is to be written", path.display())));
    }
    refuse_input(path)?;
    if !force && path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0) {
        return Err(Error::new(format!("{} exists; --force replaces it", path.display())));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    folder.map_or(Ok(()), |folder| std::fs::create_dir_all(folder).map_err(Error::cannot("create", folder)))
}

/// Refuses one file for two purposes.
pub(super) fn require_distinct<'a>(paths: impl IntoIterator<Item = &'a Option<PathBuf>>) -> Result<()> {
    let resolved = |path: &&PathBuf| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    match paths.into_iter().flatten().duplicates_by(resolved).next() {
        Some(path) => Err(Error::new(format!("{} is named for two outputs", path.display()))),
        None => Ok(()),
    }
}

/// Creates a folder. Refuses one that has contents, unless `force`.
pub(super) fn claim_folder(path: &Path, force: bool) -> Result<()> {
    std::fs::create_dir_all(path).map_err(Error::cannot("create", path))?;
    if !force && path.read_dir().map_err(Error::cannot("read", path))?.next().is_some() {
        return Err(Error::new(format!("{} is not empty; --force writes into it anyway", path.display())));
    }
    require_writable(path)
}

pub(super) fn require_writable(folder: &Path) -> Result<()> {
    let probe = tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(b"\n"));
    probe.map_err(Error::cannot("write into", folder))
}

pub(super) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    refuse_input(path)?;
    std::fs::write(path, contents).map_err(Error::cannot("write", path))
}

/// Writes a file under another name and then moves it into place, so that no reader sees a part of it.
pub(super) fn replace(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    let mut writer = BufWriter::new(file.as_file());
    fill(&mut writer).and_then(|()| writer.flush())?;
    drop(writer);
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// The wanted files in a folder and below. Links to folders are not followed, so there is no cycle.
pub(super) fn walk(folder: &Path, is_wanted: &impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in folder.read_dir().map_err(Error::cannot("read", folder))? {
        let entry = entry.map_err(Error::cannot("read", folder))?;
        match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            true => found.extend(walk(&entry.path(), is_wanted)?),
            false => found.extend(Some(entry.path()).filter(|path| is_wanted(path))),
        }
    }
    Ok(found)
}

/// A name from the IR, made safe as one component of a path.
pub(super) fn safe_name(name: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || "-_.".contains(c) { c } else { '_' };
    let name: String = name.trim_start_matches(['.', '-']).chars().take(100).map(safe).collect();
    if name.is_empty() { "_".into() } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_in_its_folder() {
        assert_eq!(["../../x", "..", "a b/c", "f.1"].map(safe_name), ["_.._x", "_", "a_b_c", "f.1"]);
    }
}
