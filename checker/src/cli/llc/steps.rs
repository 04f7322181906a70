//! Runs `llc` up to each pass of GlobalISel in turn, and pairs each function with itself one pass later.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use tv_parser::ir::{Module, Name};

use crate::catalogue::Catalogue;
use crate::cli::llvm::{Listing, Tool};
use crate::cli::{interrupt, process};
use crate::error::{Error, Result};
use crate::pair::{Pair, Selection, Subject, definitions};
use crate::report::global_name;

const FIRST: &str = "irtranslator";
pub(super) const LAST: &str = "instruction-select";

/// Parts of the names of passes that only analyse.
const ANALYSES: [&str; 9] =
    ["domtree", "known-bits", "value-tracking", "cseinfo", "lazy-", "-cycles", "uniformity", "machine-loops", "-freq"];

fn is_analysis(pass: &str) -> bool {
    pass.rsplit('-').next() == Some("aa") || ANALYSES.iter().any(|part| pass.contains(part))
}

pub(super) struct Llc {
    pub tool: Tool,
    pub args: Vec<String>,
}

/// What one pass did to one function. Each side is a file of its own.
pub(super) struct Change {
    pub pass: String,
    pub pair: Pair,
}

#[derive(Default)]
pub(super) struct Run {
    pub steps: Vec<Change>,
    /// What could not be checked, in words.
    pub gaps: Vec<String>,
}

impl Llc {
    pub fn run(&self, ir: &[u8], selection: &Selection) -> Result<Run> {
        let mut run = Run::default();
        let mut latest: BTreeMap<Name, Version> = BTreeMap::new();
        for (index, pass) in self.passes(ir)?.into_iter().enumerate().take_while(|_| !interrupt::requested()) {
            let module = match self.stop_after(&pass, ir) {
                Ok(module) => module,
                Err(error) if index == 0 => return Err(error),
                Err(error) => {
                    run.gaps.push(format!("nothing is checked from {pass} on: {}", error.message()));
                    break;
                }
            };
            if definitions(&module).next().is_none() {
                return Err(Error::new("the input defines no function"));
            }
            let (all, embedded) = (Catalogue::of(module.clone()), Arc::new(embedded_ir(&module)));
            for name in &selection.functions {
                Subject::look_up(&all, name)?;
            }
            for function in definitions(&module).filter(|function| selection.includes(&function.name)) {
                let name = &function.name;
                let before = latest.remove(name);
                if module.machine.as_ref().is_some_and(|machine| machine.functions[name].failed) {
                    let gap = format!("GlobalISel gives up on {} in {pass}", global_name(name));
                    run.gaps.extend((index == 0 || before.is_some()).then_some(gap));
                    continue;
                }
                let after = Version { subject: Subject::new(&all, function), ir: embedded.clone() };
                if let Some(before) =
                    before.filter(|before| instructions(&before.subject) != instructions(&after.subject))
                {
                    run.steps
                        .push(Change { pass: pass.clone(), pair: Pair { src: alone(&before)?, tgt: alone(&after)? } });
                }
                latest.insert(name.clone(), after);
            }
        }
        Ok(run)
    }

    fn arguments(&self, last: &[&str]) -> Vec<String> {
        let first = ["-global-isel", "-global-isel-abort=0", "-simplify-mir", "-o", "-"];
        first
            .into_iter()
            .chain(self.args.iter().map(String::as_str))
            .chain(last.iter().copied())
            .map(String::from)
            .collect()
    }

    /// The passes from the IR translator to instruction selection, as `-stop-after` names them.
    fn passes(&self, ir: &[u8]) -> Result<Vec<String>> {
        let stop = format!("-stop-after={FIRST}");
        // The pipeline is listed before it runs, so it counts even if a later pass crashes.
        let mut command = self.tool.command(self.arguments(&["-debug-pass=Arguments", &format!("-stop-after={LAST}")]));
        let finished =
            process::run(&mut command, ir.to_vec(), self.tool.limit).map_err(Error::cannot("run", &self.tool.path))?;
        let listing = String::from_utf8_lossy(&finished.stderr);
        let lines = listing.lines().filter(|line| line.starts_with("Pass Arguments:"));
        let names = lines.flat_map(str::split_whitespace).map(|name| name.trim_start_matches('-'));
        let passes = names.skip_while(|name| *name != FIRST).take_while_inclusive(|name| *name != LAST);
        let passes = passes.filter(|name| !is_analysis(name)).collect_vec();
        if passes.last() != Some(&LAST) {
            self.tool.run(self.arguments(&[&stop]), ir.to_vec())?;
            return Err(Error::new(format!("{} does not run GlobalISel for this target", self.tool.name())));
        }
        // A pass that runs again is told apart by the number of its earlier runs.
        let instance =
            |(index, name): (usize, &&str)| match passes[..index].iter().filter(|earlier| *earlier == name).count() {
                0 => name.to_string(),
                earlier => format!("{name},{earlier}"),
            };
        Ok(passes.iter().enumerate().map(instance).collect())
    }

    fn stop_after(&self, pass: &str, ir: &[u8]) -> Result<Arc<Module>> {
        let text = self.tool.run(self.arguments(&[&format!("-stop-after={pass}")]), ir.to_vec())?;
        Ok(Arc::new(tv_parser::parse_bytes(&format!("after-{pass}.mir"), &text)?))
    }
}

/// The text of a function's instructions.
fn instructions(subject: &Subject) -> Vec<&str> {
    let machine = subject.module.machine.iter().filter_map(|machine| machine.functions.get(subject.name()));
    machine.flat_map(|function| function.insts()).map(|inst| &subject.module.source.text[inst.span.range()]).collect()
}

/// A function after some pass, with the IR that its file embeds.
struct Version {
    subject: Subject,
    ir: Arc<Listing>,
}

/// How the YAML document of the IR begins, and how its lines are indented.
const IR_START: &str = "--- |\n";
const INDENT: &str = "  ";

fn embedded_ir(module: &Module) -> Listing {
    let lines = module.source.text.strip_prefix(IR_START).unwrap_or_default().split_inclusive('\n');
    Listing::new(lines.map_while(|line| line.strip_prefix(INDENT).or((line == "\n").then_some(line))).collect())
}

/// The function in a file that has no other machine function, and only the IR that it refers to.
fn alone(Version { subject, ir }: &Version) -> Result<Subject> {
    let source = &subject.module.source;
    let (text, at) = (&source.text, subject.function.span.start as usize);
    let (start, end) =
        (text[..at].rfind("\n---\n").unwrap_or(0), text[at..].find("\n---\n").map_or(text.len(), |end| at + end));
    let code = text[start..end].trim_end();
    let roots = ir.named_in(code).filter(|&id| !ir.is_definition(id)).chain(ir.find(&global_name(subject.name())));
    let callees = ir.named_in(code).filter(|&id| ir.is_definition(id));
    let kept = ir.cut_around(&roots.collect_vec(), &callees.collect_vec());
    let kept = kept.lines().map(|line| format!("{INDENT}{line}\n")).join("");
    Subject::parse(&source.name, &format!("{IR_START}{kept}...{code}\n"), subject.name())
}
