//! Writes the files that the user asked for, and replaces none without `--force`.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::error::{Error, Result};

/// Refuses a file that exists, unless `force`. Called before the work, so that none is wasted.
pub(super) fn claim_file(path: &Path, force: bool) -> Result<()> {
    if path.is_dir() {
        return Err(Error::new(format!("{} is a folder, where a file is to be written", path.display())));
    }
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
    Ok(())
}

pub(super) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    std::fs::write(path, contents).map_err(Error::cannot("write", path))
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
