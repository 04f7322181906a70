//! Watches one run of `opt`. With `-print-changed` it prints the module around each pass that changes it, so no plugin is
//! needed and the pipeline runs exactly as it otherwise would.
//!
//! The dumps are read as they are needed; `opt` waits while the checks catch up.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::fd::AsRawFd;
use std::process::Stdio;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Instant;

use tempfile::TempDir;

use super::dumps::{Banner, LONGEST_MESSAGES, Section, split};
use super::history::{Event, History, Watched};
use super::{Filter, Tool, spool, survey};
use crate::cli::{interrupt, process};
use crate::error::{Error, Result};

/// What a run of `opt` does, in order. An error ends it.
pub(super) struct Changes {
    opt: Tool,
    process: process::Running,
    /// Holds the dumps that are not yet read.
    _folder: Option<TempDir>,
    output: File,
    sections: Receiver<Section>,
    history: History,
    /// What `opt` said beside the dumps.
    messages: String,
    last_pass: Option<String>,
    done: bool,
}

impl Changes {
    /// Starts `filter` on `input`, which is text or bitcode.
    pub fn start(filter: &Filter, input: &[u8], watched: Watched) -> Result<Changes> {
        // Files without a name are not left behind, however the run ends.
        let file_with = |bytes: &[u8]| {
            let file =
                tempfile::tempfile().and_then(|mut file| file.write_all(bytes).and(file.rewind()).map(|()| file));
            file.map_err(Error::cannot("write a file in", &std::env::temp_dir()))
        };
        let every_change =
            || [filter.arguments(), vec!["-print-changed".into(), "-print-before-changed".into()]].concat();
        let (arguments, numbers) = survey::arguments(filter, input).unzip();
        let arguments = arguments.unwrap_or_else(every_change);
        // A choice of functions cuts the output down to those too, so that then comes from a run of its own.
        let (chosen, common): (Vec<_>, Vec<_>) =
            filter.arguments().into_iter().partition(|it| it.starts_with(survey::ONLY_FUNCTIONS));
        let is_cut = chosen.iter().any(|choice| arguments.contains(choice));
        let whole = is_cut.then(|| filter.opt.run(common.into_iter().chain(["-S".into()]), input.to_vec()).ok());
        let (stdin, output) = (file_with(input)?, file_with(&whole.flatten().unwrap_or_default())?);
        let mut command = filter.opt.command(arguments);
        let folder = numbers.as_ref().map(|_| tempfile::tempdir()).transpose();
        let folder = folder.map_err(Error::cannot("make a folder in", &std::env::temp_dir()))?;
        command.args(folder.iter().flat_map(|folder| spool::arguments(folder.path())));
        command.args(["-print-module-scope", "-S", "-o"]);
        command.arg(if is_cut {
            "/dev/null".into()
        } else {
            format!("/proc/{}/fd/{}", std::process::id(), output.as_raw_fd())
        });
        command.stdin(stdin).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut process = process::spawn(&mut command).map_err(Error::cannot("run", &filter.opt.path))?;

        let (sender, sections) = sync_channel(4);
        let (_, _, stderr) = process.pipes();
        let spooled = folder.as_ref().map(|folder| folder.path().to_owned()).zip(numbers);
        let deliver = move |section| sender.send(section).is_ok();
        std::thread::spawn(move || {
            stderr.map(|stderr| match spooled {
                Some((folder, numbers)) => spool::follow(stderr, &folder, numbers, deliver),
                None => split(stderr, deliver),
            })
        });
        Ok(Changes {
            opt: filter.opt.clone(),
            process,
            _folder: folder,
            output,
            sections,
            history: History::new(watched),
            messages: String::new(),
            last_pass: None,
            done: false,
        })
    }

    fn advance(&mut self) -> Result<()> {
        let deadline = Instant::now() + self.opt.limit;
        if let Some(section) = process::receive(&self.sections, deadline) {
            if self.messages.len() < LONGEST_MESSAGES {
                self.messages += &section.messages;
            }
            if let Banner::After { pass, .. } = section.banner() {
                self.last_pass = Some(pass.into());
            }
            return self.history.read(section);
        }
        self.done = true;
        let error = match self.process.wait(deadline).map_err(Error::cannot("wait for", &self.opt.path))? {
            _ if interrupt::requested() => return Ok(()),
            Some(status) if status.success() && self.history.has_begun() => {
                let mut output = Vec::new();
                self.output.read_to_end(&mut output).map_err(Error::cannot("read the output of", &self.opt.path))?;
                return self.history.finish(String::from_utf8_lossy(&output).into_owned());
            }
            Some(status) if status.success() => {
                return Err(Error::new(format!("{} printed no IR; is it opt, of LLVM 13 or later?", self.opt.name())));
            }
            Some(status) => self.opt.failure(status, &self.messages),
            None => self.opt.hang(),
        };
        Err(match &self.last_pass {
            Some(pass) => Error::new(format!("{}\n  The last pass to finish was {pass}.", error.message())),
            None => error,
        })
    }
}

impl Iterator for Changes {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Result<Event>> {
        while self.history.events.is_empty() && !self.done {
            if let Err(error) = self.advance() {
                self.done = true;
                return Some(Err(error));
            }
        }
        self.history.events.pop_front().map(Ok)
    }
}
