//! A pipeline's steps by function: how much was proved, what was miscompiled, and what is left open and why.
//!
//! It reads steps in the form of `--json`, which is also how logs and the cache keep them.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::report::text::{self, Buffer};
use crate::report::{counted, global_name};

/// With more functions than this, those that are wholly proved are only counted.
const FEW_FUNCTIONS: usize = 40;
const LONGEST_NAME: usize = 56;
const LONGEST_REASON: usize = 90;
const LONGEST_LIST: usize = 60;

#[derive(Default)]
pub(super) struct Functions {
    all: Vec<Function>,
    by_name: FxHashMap<(String, String), usize>,
}

struct Function {
    file: String,
    name: String,
    demangled: Option<String>,
    source: Value,
    steps: usize,
    /// The steps that are not proved.
    rest: Vec<Step>,
    /// All its steps are proved, and so are those of all that it leads to. `None` if that is not known.
    is_end_to_end: Option<bool>,
}

#[derive(serde::Serialize)]
struct Step {
    pass: String,
    verdict: String,
    /// Its code, where it has one.
    reason: String,
    needs: Vec<String>,
    proved_assuming: Vec<String>,
    /// The line that a refutation blames.
    source: Value,
}

/// The parts of the table, in their order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Miscompiled,
    Needing(Vec<String>),
    Undecided,
    /// All that was checked is proved.
    Skipped,
    /// Its own steps are, but not those of a function that it leads to.
    Dependent,
    Proved,
    EndToEnd,
}

impl Functions {
    /// Takes no notice of a result that is not of a pass.
    pub fn add(&mut self, step: &Value) {
        let text = |field: &str| step[field].as_str().unwrap_or_default().to_string();
        let Some(pass) = step["pass"].as_str() else { return };
        let at = *self.by_name.entry((text("file"), text("name"))).or_insert_with(|| {
            let (demangled, source) = (step["demangled"].as_str().map(String::from), step["source"].clone());
            self.all.push(Function {
                file: text("file"),
                name: text("name"),
                demangled,
                source,
                steps: 0,
                rest: vec![],
                is_end_to_end: None,
            });
            self.all.len() - 1
        });
        let function = &mut self.all[at];
        function.steps += 1;
        if step["verdict"] != "proved" {
            let example = &step["counterexample"];
            let code = step["reason_code"].as_str().filter(|_| step["verdict"] == "unknown");
            function.rest.push(Step {
                pass: pass.into(),
                verdict: text("verdict"),
                reason: code.map_or_else(|| text("reason"), String::from),
                needs: serde_json::from_value(example["needs"].clone()).unwrap_or_default(),
                proved_assuming: serde_json::from_value(step["proved_assuming"].clone()).unwrap_or_default(),
                source: example["source"].clone(),
            });
        }
    }

    /// Takes what each function of a file leads to, once all steps of the file are in.
    pub fn connect(&mut self, file: &str, leads_to: &BTreeMap<String, BTreeSet<String>>) {
        let callers =
            leads_to.iter().flat_map(|(caller, all)| all.iter().map(move |callee| (callee, caller))).into_group_map();
        let own = self.all.iter().filter(|function| function.file == file);
        let mut pending =
            own.filter(|function| !function.rest.is_empty()).map(|function| function.name.clone()).collect_vec();
        let mut open = BTreeSet::new();
        while let Some(name) = pending.pop() {
            pending.extend(
                callers.get(&name).filter(|_| !open.contains(&name)).into_iter().flatten().map(|&it| it.clone()),
            );
            open.insert(name);
        }
        for function in self.all.iter_mut().filter(|function| function.file == file) {
            function.is_end_to_end = Some(!open.contains(&function.name));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn render(&self, out: &mut Buffer) {
        let sum = |count: fn(&Function) -> usize| self.all.iter().map(count).sum::<usize>();
        let (steps, proved) = (sum(|function| function.steps), sum(Function::proved));
        let whole = sum(|function| function.rest.is_empty().into());
        let (share, functions) = (100 * proved / steps.max(1), counted(self.all.len(), "changed function"));
        let line =
            format!("Proved {proved} of {} ({share}%), and {whole} of {functions} in full", counted(steps, "step"));
        text::heading(out, &line);

        let mut groups: BTreeMap<Group, Vec<&Function>> = BTreeMap::new();
        self.all.iter().for_each(|function| groups.entry(function.group()).or_default().push(function));
        for (group, functions) in groups {
            let title = match &group {
                Group::Miscompiled => "Miscompiled".into(),
                Group::Needing(needs) => {
                    format!("Wrong only without {0}; `--assume {0}` clears these", needs.join(","))
                }
                Group::Undecided => "Undecided".into(),
                Group::Skipped => "Proved, but for steps that are not checked".into(),
                Group::Dependent => "Proved, but for steps of functions that they call".into(),
                Group::Proved => "Proved".into(),
                Group::EndToEnd => "Proved from the front end's output to the pipeline's".into(),
            };
            text::line(out, "");
            if group >= Group::Skipped && self.all.len() > FEW_FUNCTIONS {
                text::heading(out, &format!("{title}: {} (--json lists them)", counted(functions.len(), "function")));
                continue;
            }
            text::heading(out, &title);
            let rows =
                functions.iter().sorted_by_key(|it| (&it.file, it.source["line"].as_u64())).flat_map(|it| it.rows());
            let titles = ["function", "source", "proved", if group >= Group::Dependent { "" } else { "other steps" }];
            text::table(out, &titles, &rows.collect_vec(), "  ");
        }
        text::line(out, "");
    }

    pub fn to_json(&self) -> Value {
        let entry = |function: &Function| {
            let Function { file, name, demangled, source, steps, rest, is_end_to_end } = function;
            json!({
                "file": file, "name": name, "demangled": demangled, "source": source,
                "steps": steps, "proved": function.proved(), "rest": rest, "end_to_end": is_end_to_end,
            })
        };
        self.all.iter().sorted_by_key(|function| function.group()).map(entry).collect()
    }
}

impl Function {
    fn proved(&self) -> usize {
        self.steps - self.rest.len()
    }

    fn group(&self) -> Group {
        let refuted = || self.rest.iter().filter(|step| step.verdict == "refuted");
        if refuted().any(|step| step.needs.is_empty()) {
            Group::Miscompiled
        } else if refuted().next().is_some() {
            Group::Needing(refuted().flat_map(|step| step.needs.clone()).sorted().dedup().collect())
        } else if self.rest.iter().any(|step| step.verdict != "skipped") {
            Group::Undecided
        } else if self.rest.is_empty() {
            self.is_end_to_end.map_or(Group::Proved, |is_so| if is_so { Group::EndToEnd } else { Group::Dependent })
        } else {
            Group::Skipped
        }
    }

    /// One row for each reason, the gravest first, and more where its passes are many.
    fn rows(&self) -> Vec<Vec<String>> {
        let (skipped, checked): (Vec<&Step>, Vec<&Step>) = self.rest.iter().partition(|step| step.verdict == "skipped");
        let steps = checked.iter().sorted_by_key(|step| (step.verdict != "refuted", !step.needs.is_empty()));
        let steps = steps.map(|step| (step.outcome(), step.pass.as_str())).collect_vec();
        let lines = steps.iter().map(|(outcome, _)| outcome).unique().flat_map(|outcome| {
            let passes = || steps.iter().filter(|(other, _)| other == outcome).map(|(_, pass)| *pass);
            let times = |pass: &str| match passes().filter(|other| *other == pass).count() {
                1 => pass.to_string(),
                count => format!("{pass} ({count})"),
            };
            wrapped(format!("{outcome}:"), passes().unique().map(times))
        });
        let skipped = (!skipped.is_empty()).then(|| format!("not checked: {} interprocedural", skipped.len()));
        let name = ends_of(&self.demangled.clone().unwrap_or_else(|| global_name(&self.name)));
        let source = line_of(&self.source).unwrap_or_else(|| self.file.clone());
        let mut first = [name, source, format!("{}/{}", self.proved(), self.steps)];
        let row = |line: String| std::mem::take(&mut first).into_iter().chain([line]).collect();
        lines.chain(skipped).pad_using(1, |_| String::new()).map(row).collect()
    }
}

/// A heading and a list, as lines of about [`LONGEST_LIST`] characters.
fn wrapped(heading: String, items: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines = vec![heading];
    for (index, item) in items.enumerate() {
        let last = lines.len() - 1;
        lines[last] += if index > 0 { "," } else { "" };
        match index > 0 && lines[last].len() + item.len() > LONGEST_LIST {
            true => lines.push(format!("  {item}")),
            false => lines[last] += &format!(" {item}"),
        }
    }
    lines
}

/// A long name without its middle, since both its type and its method tell it from others.
fn ends_of(name: &str) -> String {
    let letters = name.chars().collect_vec();
    match letters.len() > LONGEST_NAME + 3 {
        true => format!(
            "{}...{}",
            String::from_iter(&letters[..LONGEST_NAME / 2]),
            String::from_iter(&letters[letters.len() - LONGEST_NAME / 2..])
        ),
        false => name.into(),
    }
}

impl Step {
    fn outcome(&self) -> String {
        match (&*self.verdict, line_of(&self.source)) {
            ("refuted", Some(line)) => format!("refuted at {line}"),
            ("refuted" | "bounded", _) => self.verdict.clone(),
            _ if !self.proved_assuming.is_empty() => {
                format!("proved only with `--assume {}`", self.proved_assuming.join(","))
            }
            (verdict, _) => format!("{verdict} ({})", text::shortened(&self.reason, LONGEST_REASON)),
        }
    }
}

/// `app.c:8`.
pub(super) fn line_of(source: &Value) -> Option<String> {
    Some(format!("{}:{}", source["file"].as_str()?, source["line"]))
}
