//! Watches `opt` work. With `-print-changed` it prints the module around each pass that changes it, so no plugin is
//! needed and the pipeline runs exactly as it otherwise would.
//!
//! The dumps are read as they are needed; `opt` waits while the checks catch up.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Instant;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tempfile::TempDir;
use tv_parser::ir::Module;

use super::{Filter, Tool};
use crate::cli::{files, interrupt, process};
use crate::error::{Error, Result};
use crate::pair::{Pair, Selection, Subject, definitions};

/// What one pass did to one function. Each side is a file of its own.
pub(in crate::cli) struct Change {
    /// The pass's class: `EarlyCSEPass`.
    pub pass: String,
    pub pair: Pair,
}

/// The changes that a run of `opt` makes, in order. An error ends them.
pub(in crate::cli) struct Changes {
    opt: Tool,
    child: Child,
    folder: TempDir,
    sections: Receiver<Section>,
    selection: Selection,
    /// The latest dump.
    current: Option<Arc<Module>>,
    /// Passes since then that deleted their loop or function. `opt` prints nothing after those.
    unprinted: Vec<String>,
    /// What `opt` said beside the dumps.
    messages: String,
    last_pass: Option<String>,
    ready: VecDeque<Change>,
    done: bool,
}

/// A banner, and the lines up to the next one.
#[derive(Default)]
struct Section {
    banner: String,
    ir: Vec<u8>,
    messages: String,
}

const OUTPUT: &str = "output.ll";
const LONGEST_MESSAGES: usize = 1 << 16;

impl Changes {
    /// Starts `filter` on `input`, which is text or bitcode.
    pub fn start(filter: &Filter, input: &[u8], selection: &Selection) -> Result<Changes> {
        let folder = tempfile::tempdir().map_err(Error::cannot("create a folder in", &std::env::temp_dir()))?;
        let input_path = folder.path().join("input.ll");
        files::write(&input_path, input)?;
        let mut command = filter.opt.command(filter.arguments());
        command.args(["-print-changed", "-print-before-changed", "-print-module-scope", "-S", "-o"]);
        command.arg(folder.path().join(OUTPUT));
        let stdin = std::fs::File::open(&input_path).map_err(Error::cannot("read", &input_path))?;
        command.stdin(stdin).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(Error::cannot("run", &filter.opt.path))?;

        let (sender, sections) = sync_channel(4);
        let stderr = child.stderr.take();
        std::thread::spawn(move || stderr.map(|stderr| split(stderr, |section| sender.send(section).is_ok())));
        Ok(Changes {
            opt: filter.opt.clone(),
            child,
            folder,
            sections,
            selection: selection.clone(),
            current: None,
            unprinted: Vec::new(),
            messages: String::new(),
            last_pass: None,
            ready: VecDeque::new(),
            done: false,
        })
    }

    /// The module as `opt` last printed it.
    pub fn module(&self) -> Option<&Arc<Module>> {
        self.current.as_ref()
    }

    fn advance(&mut self) -> Result<()> {
        let deadline = Instant::now() + self.opt.limit;
        if let Some(section) = process::receive(&self.sections, deadline) {
            return self.read(section);
        }
        self.done = true;
        let status = process::wait(&mut self.child, deadline).map_err(Error::cannot("wait for", &self.opt.path))?;
        let error = match status {
            _ if interrupt::requested() => return Ok(()),
            Some(status) if status.success() => {
                let output = std::fs::read(self.folder.path().join(OUTPUT)).unwrap_or_default();
                if self.current.is_none() {
                    return Err(Error::new(format!(
                        "{} printed no IR; is it opt, of LLVM 13 or later?",
                        self.opt.name()
                    )));
                }
                return self.catch_up(&output);
            }
            Some(status) => self.opt.failure(status, &self.messages),
            None => self.opt.hang(),
        };
        Err(match &self.last_pass {
            Some(pass) => Error::new(format!("{}\n  The last pass to finish was {pass}.", error.message())),
            None => error,
        })
    }

    fn read(&mut self, section: Section) -> Result<()> {
        if self.messages.len() < LONGEST_MESSAGES {
            self.messages += &section.messages;
        }
        let banner = section.banner.trim_end().trim_start_matches("*** IR ").trim_end_matches(" ***");
        if let Some(pass) = banner.strip_prefix("Pass ").and_then(|rest| rest.strip_suffix(" invalidated")) {
            if !pass.contains("PassManager") && !pass.contains("Adaptor") {
                self.unprinted.push(pass.into());
            }
        } else if let Some(rest) = banner.strip_prefix("Dump After ") {
            let (pass, unit) = rest.split_once(" on ").unwrap_or((rest, ""));
            self.last_pass = Some(pass.into());
            self.step(pass, unit, &section.ir)?;
        } else if banner.starts_with("Dump Before ") || banner.starts_with("Dump At Start") {
            self.catch_up(&section.ir)?;
        }
        Ok(())
    }

    /// Accounts for whatever has changed without a dump of its own.
    fn catch_up(&mut self, ir: &[u8]) -> Result<()> {
        let passes = std::mem::take(&mut self.unprinted).into_iter().unique().join(" or ");
        self.step(if passes.is_empty() { "an unnamed pass" } else { &passes }, "", ir)
    }

    /// Takes `ir` as the module after `pass` ran on `unit`.
    fn step(&mut self, pass: &str, unit: &str, ir: &[u8]) -> Result<()> {
        let ir = ir.trim_ascii();
        if ir.is_empty() || self.current.as_ref().is_some_and(|module| module.source.text.as_bytes() == ir) {
            return Ok(());
        }
        let name = if self.current.is_some() { format!("<after {pass}>") } else { format!("<{}>", self.opt.name()) };
        let after = Arc::new(tv_parser::parse_bytes(&name, ir)?);
        let Some(before) = self.current.replace(after.clone()) else { return Ok(()) };

        let old: FxHashMap<_, _> = definitions(&before).map(|function| (&*function.name, function)).collect();
        // Any change renumbers the metadata of other functions, so go by the banner where it names a function.
        let named = unit.rsplit(" in function ").next().filter(|name| old.contains_key(name));
        let same_metadata = named.is_some() || before.metadata == after.metadata;
        for function in definitions(&after) {
            let name = &*function.name;
            let Some(&original) = old.get(name).filter(|_| self.selection.includes(name)) else { continue };
            if named.map_or(same_metadata && original == function, |named| named != name) {
                continue;
            }
            let pair = Pair { src: Subject::new(&before, original), tgt: Subject::new(&after, function) };
            if named.is_some() || !differ_only_in_numbering(&pair) {
                self.ready.push_back(Change { pass: pass.into(), pair: pair.reprinted()? });
            }
        }
        Ok(())
    }
}

impl Iterator for Changes {
    type Item = Result<Change>;

    fn next(&mut self) -> Option<Result<Change>> {
        while self.ready.is_empty() && !self.done {
            if let Err(error) = self.advance() {
                self.done = true;
                return Some(Err(error));
            }
        }
        self.ready.pop_front().map(Ok)
    }
}

impl Drop for Changes {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Whether the two functions are the same but for the numbers of their metadata nodes.
fn differ_only_in_numbering(pair: &Pair) -> bool {
    fn canonical(subject: &Subject) -> String {
        let standalone = subject.standalone_text();
        let nodes: FxHashMap<_, _> =
            standalone.lines().filter_map(|line| line.strip_prefix('!')?.split_once(" = ")).collect();
        let function = subject.function.display().to_string();
        let (mut pending, mut numbers, mut text) = (vec![function.as_str()], FxHashMap::default(), String::new());
        while let Some(part) = pending.pop() {
            for piece in part.split('!') {
                let (id, rest) = piece.split_at(piece.find(|c: char| !c.is_ascii_digit()).unwrap_or(piece.len()));
                let fresh = numbers.len();
                let number = numbers.entry(id).or_insert_with(|| {
                    pending.extend(nodes.get(id));
                    fresh
                });
                text += &format!("!{number}{rest}");
            }
        }
        text
    }
    canonical(&pair.src) == canonical(&pair.tgt)
}

/// Cuts `opt`'s standard error at its banners, until `deliver` declines.
fn split(stream: impl Read, mut deliver: impl FnMut(Section) -> bool) {
    const TOP_LEVEL: [&str; 12] = [
        ";",
        "@",
        "%",
        "!",
        "$",
        "^",
        "define ",
        "declare ",
        "attributes ",
        "target ",
        "source_filename",
        "module asm",
    ];
    let mut stream = BufReader::with_capacity(1 << 16, stream);
    let (mut section, mut line, mut in_body) = (Section::default(), Vec::new(), false);
    while stream.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        let is_ir = in_body || line == b"\n" || TOP_LEVEL.iter().any(|start| line.starts_with(start.as_bytes()));
        if line.starts_with(b"*** IR ") {
            let next = Section { banner: String::from_utf8_lossy(&line).into_owned(), ..Section::default() };
            if !deliver(std::mem::replace(&mut section, next)) {
                return;
            }
            in_body = false;
        } else if is_ir && section.messages.is_empty() && !section.banner.is_empty() {
            in_body = line.starts_with(b"define ") || (in_body && !line.starts_with(b"}"));
            section.ir.extend(&line);
        } else if section.messages.len() < LONGEST_MESSAGES {
            section.messages += &String::from_utf8_lossy(&line);
        }
        line.clear();
    }
    deliver(section);
}

/// Whether the pass draws on other functions or on all callers, so that a function taken alone need not refine.
pub(in crate::cli) fn is_interprocedural(pass: &str) -> bool {
    const PASSES: [&str; 22] = [
        "ArgumentPromotion",
        "Attributor",
        "BlockExtractor",
        "CalledValuePropagation",
        "ConstantMerge",
        "Coro",
        "DeadArgumentElimination",
        "ExpandVariadics",
        "FunctionAttrs",
        "GlobalDCE",
        "GlobalOpt",
        "GlobalSplit",
        "HotColdSplitting",
        "IPSCCP",
        "IROutliner",
        "Inliner",
        "LoopExtractor",
        "LowerTypeTests",
        "MergeFunctions",
        "OpenMPOpt",
        "RelLookupTableConverter",
        "WholeProgramDevirt",
    ];
    PASSES.iter().any(|name| pass.contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_report_is_not_taken_for_ir() {
        let ir = "define void @f() {\nwarning:\n  ret void\n}\n";
        let stderr = format!("*** IR Dump After P on f ***\n{ir}Stack dump:\n%x = broken\n");
        let mut sections = Vec::new();
        split(stderr.as_bytes(), |section| {
            sections.push(section);
            true
        });
        assert_eq!((&*sections[1].ir, &*sections[1].messages), (ir.as_bytes(), "Stack dump:\n%x = broken\n"));
    }
}
