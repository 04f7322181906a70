//! Dumps that `opt` writes to files. On standard error it would make a system call for each word, which takes many times
//! as long as the passes do.
//!
//! `opt` still announces each pass there. That says which files are whole, and holds `opt` back while the checks catch up.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::dumps::{Section, split};
use super::survey::announced;

/// The arguments that send the dumps to `folder`.
pub(super) fn arguments(folder: &Path) -> [std::ffi::OsString; 3] {
    ["-print-pass-numbers".into(), "-ir-dump-directory".into(), folder.into()]
}

/// Gives the dumps of the passes with these `numbers`, and all else that `opt` says, until `deliver` declines.
pub(super) fn follow(stderr: impl Read, folder: &Path, numbers: Vec<u32>, mut deliver: impl FnMut(Section) -> bool) {
    let mut awaited = numbers.into_iter().sorted().peekable();
    for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        let goes_on = match announced(&line) {
            Some((running, _)) => {
                awaited.peeking_take_while(|&number| number < running).count() == 0
                    || drain(folder, running, &mut deliver)
            }
            None => deliver(Section::of_message(format!("{line}\n"))),
        };
        if !goes_on {
            return;
        }
    }
    drain(folder, u32::MAX, &mut deliver);
}

/// Gives and removes the dumps of the passes before the one that is `running`.
fn drain(folder: &Path, running: u32, deliver: &mut impl FnMut(Section) -> bool) -> bool {
    let place = |path: PathBuf| {
        let name = path.file_name()?.to_str()?;
        let number: u32 = name.split_once('-')?.0.parse().ok()?;
        (number < running).then(|| (number, !name.ends_with("-before.ll"), path.clone()))
    };
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|file| place(file.path()));
    files.sorted().all(|(_, _, path)| {
        let mut goes_on = true;
        if let Ok(file) = std::fs::File::open(&path) {
            split(file, |section| {
                goes_on = deliver(section);
                goes_on
            });
        }
        std::fs::remove_file(path).is_ok() && goes_on
    })
}
