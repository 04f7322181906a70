//! The outside pass under test: `opt` with a pipeline, or any filter from IR to IR.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tv_parser::ir::Module;

use super::batch::{Batch, Member, batches};
use crate::cli::bundle::Producer;
use crate::cli::llvm::{Filter, Listing, OptFlags, Tool};
use crate::error::{Error, Result};
use crate::fuzz::{Dialect, Input};
use crate::pair::{Pair, Subject, may_be_discarded};

/// What it costs to start `opt` twice: to read a module, and to run the pass on it.
const START: Duration = Duration::from_millis(40);

pub(super) enum Pass {
    Opt(Filter),
    Command { shell: Tool, line: String },
}

/// What became of one function.
pub(super) enum Fate {
    /// The program cannot read it, even with no pass to run.
    Rejected(Error),
    /// The pass crashed, hung, or wrote something that is no version of the function.
    Broke(Error),
    Unchanged,
    Changed(Pair),
}

impl Pass {
    pub fn command(line: &str, opt: &OptFlags) -> Result<Pass> {
        let shell = Tool { limit: Duration::from_secs_f64(opt.opt_timeout), ..Tool::find("sh", Some("sh".as_ref()))? };
        Ok(Pass::Command { shell, line: line.into() })
    }

    /// The pipeline or the command.
    pub fn name(&self) -> &str {
        match self {
            Pass::Opt(filter) => filter.passes.as_deref().unwrap_or("opt"),
            Pass::Command { line, .. } => line,
        }
    }

    /// The syntax that the pass reads. It is an error if it cannot handle the simplest function.
    pub fn dialect(&self) -> Result<Dialect> {
        let output = self.transform("define void @f() {\n  ret void\n}\n")?;
        Subject::find(&Arc::new(parse_output(&output)?), "f")?;
        let latest = Dialect::PROBES.into_iter().find(|(_, probe)| self.accepts(probe));
        Ok(latest.map_or(Dialect::Llvm16, |(dialect, _)| dialect))
    }

    /// Whether the program can read this text. A command can only be tried.
    pub fn accepts(&self, text: &str) -> bool {
        match self {
            Pass::Opt(_) => self.reread(text).is_ok(),
            Pass::Command { .. } => self.transform(text).is_ok_and(|output| parse_output(&output).is_ok()),
        }
    }

    /// The fate of each input, worked out as it is asked for, and no longer once `is_over`.
    pub fn try_all<'a, F: Fn() -> bool>(&'a self, inputs: &'a [Input], is_over: F) -> Trials<'a, F> {
        Trials { pass: self, inputs, is_over, ready: VecDeque::new(), size: inputs.len(), starts: 0 }
    }

    /// The fate of an input in a module of its own.
    pub fn run(&self, input: &Input) -> Fate {
        let read = self.reread(&input.text).and_then(|text| Ok(tv_parser::parse_bytes("src.ll", &text)?));
        match read.map(|src| (src, self.transform(&input.text).and_then(|text| parse_output(&text)))) {
            Err(error) => Fate::Rejected(error),
            Ok((_, Err(error))) => Fate::Broke(error),
            Ok((src, Ok(tgt))) => self.fate(src, tgt, &input.name),
        }
    }

    /// The batch as the program reads it, and as the pass leaves it.
    fn run_batch(&self, batch: &Batch) -> Option<[Listing; 2]> {
        let tgt = self.transform(&batch.text).ok()?;
        let [src, tgt] = [self.reread(&batch.text).ok()?, tgt].map(|text| String::from_utf8(text).ok());
        Some([src?, tgt?].map(Listing::new))
    }

    /// The fate of one input of a batch; `None` if it must be run alone to tell.
    fn fate_in(&self, [src, tgt]: &[Listing; 2], name: &str, tag: &str) -> Option<Fate> {
        let (src, tgt) = (Member::find(src, name, tag)?, Member::find(tgt, name, tag)?);
        if src.is_same_as(&tgt) {
            return Some(Fate::Unchanged);
        }
        let src = tv_parser::parse_module("src.ll", &src.text()).ok()?;
        Some(self.fate(src, tv_parser::parse_module("tgt.ll", &tgt.text()).ok()?, name))
    }

    fn fate(&self, mut src: Module, tgt: Module, name: &str) -> Fate {
        // A command that wraps `opt` upgrades the data layout as it reads.
        let is_upgraded = matches!(self, Pass::Command { .. }) && src.data_layout != tgt.data_layout;
        if is_upgraded {
            src.data_layout.clone_from(&tgt.data_layout);
        }
        let needs_printing = is_upgraded || tgt.source.name != "tgt.ll";
        let internals = |side: &Subject| {
            let functions = crate::pair::definitions(&side.module).map(|function| function.display());
            let globals = side.module.globals.iter().filter(|global| tv_engine::is_internal(&global.keywords));
            functions.chain(globals.map(|global| global.to_string())).collect::<Vec<_>>()
        };
        match [src, tgt].map(|module| Subject::find(&Arc::new(module), name)) {
            [Err(error), _] => Fate::Rejected(error),
            // A function that no other module can call may go, since nothing here calls it.
            [Ok(src), Err(_)] if src.function.keywords.iter().any(|word| may_be_discarded(word)) => Fate::Unchanged,
            [_, Err(_)] => Fate::Broke(Error::new("the output does not define the function")),
            [Ok(src), Ok(tgt)] if internals(&src) == internals(&tgt) => Fate::Unchanged,
            [Ok(src), Ok(tgt)] if needs_printing => {
                Pair { src, tgt }.reprinted().map_or_else(Fate::Broke, Fate::Changed)
            }
            [Ok(src), Ok(tgt)] => Fate::Changed(Pair { src, tgt }),
        }
    }

    /// Reading alone upgrades a data layout and respells constants and intrinsics, none of which is the pass's doing.
    fn reread(&self, text: &str) -> Result<Vec<u8>> {
        match self {
            Pass::Opt(filter) => filter.opt.run(["-S"], text.into()),
            Pass::Command { .. } => Ok(text.into()),
        }
    }

    fn transform(&self, text: &str) -> Result<Vec<u8>> {
        match self {
            Pass::Opt(filter) => filter.opt.run(filter.arguments().into_iter().chain(["-S".into()]), text.into()),
            Pass::Command { shell, line } => shell.run(["-c", line], text.into()).map_err(|error| {
                Error::new(format!("the command{}", error.message().strip_prefix("sh").unwrap_or(error.message())))
            }),
        }
    }
}

impl Producer for Pass {
    fn print(&self, input: &str) -> Result<String> {
        match self {
            Pass::Opt(filter) => filter.print(input),
            Pass::Command { shell, line } => {
                Ok(String::from_utf8_lossy(&shell.run(["-c", line], input.into())?).into())
            }
        }
    }

    fn lit_command(&self) -> String {
        if let Pass::Opt(filter) = self { filter.lit_command() } else { self.command() }
    }

    fn command(&self) -> String {
        match self {
            Pass::Opt(filter) => filter.command(),
            Pass::Command { line, .. } => format!("sh -c {}", crate::cli::llvm::shell_words([line])),
        }
    }

    fn version(&self) -> String {
        match self {
            Pass::Opt(filter) => filter.version(),
            Pass::Command { line, .. } => format!("command: {line}"),
        }
    }
}

fn parse_output(text: &[u8]) -> Result<Module> {
    Ok(tv_parser::parse_bytes("<output of the pass>", text)?)
}

/// Runs the pass on as many inputs at a time as it will take. After a failure it takes fewer, down to one alone.
pub(super) struct Trials<'a, F> {
    pass: &'a Pass,
    /// Those whose fates have not been given.
    inputs: &'a [Input],
    is_over: F,
    /// For each of the first inputs, the two versions of its batch and its tag in that; nothing if it goes alone.
    ready: VecDeque<Option<(Arc<[Listing; 2]>, String)>>,
    size: usize,
    starts: u32,
}

impl<F: Fn() -> bool> Trials<'_, F> {
    /// What starting the program has cost so far.
    pub fn overhead(&self) -> Duration {
        START * self.starts
    }

    fn prepare(&mut self) {
        let inputs = &self.inputs[..self.size.min(self.inputs.len())];
        let (mut ready, mut first_failure) = (vec![None; inputs.len()], inputs.len());
        for batch in batches(inputs).into_iter().filter(|batch| batch.members.len() > 1) {
            if batch.members[0].0 > first_failure || (self.is_over)() {
                first_failure = first_failure.min(batch.members[0].0);
                break;
            }
            self.starts += 1;
            match self.pass.run_batch(&batch).map(Arc::new) {
                Some(sides) => batch.members.into_iter().for_each(|(nth, tag)| ready[nth] = Some((sides.clone(), tag))),
                None => first_failure = batch.members[0].0,
            }
        }
        self.size = if first_failure < inputs.len() { inputs.len().div_ceil(4) } else { 2 * inputs.len() };
        self.ready.extend(ready.into_iter().take(first_failure));
    }
}

impl<F: Fn() -> bool> Iterator for Trials<'_, F> {
    type Item = Fate;

    fn next(&mut self) -> Option<Fate> {
        let (input, rest) = self.inputs.split_first()?;
        while self.ready.is_empty() && !(self.is_over)() {
            self.prepare();
        }
        let batched = self.ready.pop_front()?.and_then(|(sides, tag)| self.pass.fate_in(&sides, &input.name, &tag));
        self.inputs = rest;
        self.starts += u32::from(batched.is_none());
        Some(batched.unwrap_or_else(|| self.pass.run(input)))
    }
}
