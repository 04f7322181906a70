//! `opt` as a filter from IR to IR, and the search for the one pass of a pipeline that repeats a wrong rewrite.

use std::path::PathBuf;

use itertools::Itertools;

use super::{Event, LOAD_PLUGIN, Tool, shell_words, watch};
use crate::cli::bundle::Producer;
use crate::cli::flags::CheckFlags;
use crate::cli::worker;
use crate::error::Result;
use crate::pair::Selection;
use crate::report::FunctionReport;

#[derive(Clone, Debug)]
pub(in crate::cli) struct Filter {
    pub opt: Tool,
    /// `None` if `args` choose the passes.
    pub passes: Option<String>,
    pub args: Vec<String>,
}

impl Filter {
    pub fn arguments(&self) -> Vec<String> {
        self.passes.iter().map(|passes| format!("-passes={passes}")).chain(self.args.iter().cloned()).collect()
    }

    /// The files that hold its code.
    pub fn programs(&self) -> Vec<PathBuf> {
        [self.opt.path.clone()].into_iter().chain(self.plugins().map(PathBuf::from)).collect()
    }

    fn plugins(&self) -> impl Iterator<Item = &str> {
        self.args.iter().filter_map(|arg| Some(arg.split_once(LOAD_PLUGIN)?.1))
    }

    /// The same `opt` with the same settings, to read and print IR.
    pub(super) fn without_passes(&self) -> Filter {
        let args = self.args.iter().filter(|arg| !chooses_passes(arg)).cloned().collect();
        Filter { opt: self.opt.clone(), passes: None, args }
    }

    /// The pipeline with aliases such as `default<O2>` expanded, where `opt` can do that.
    fn expanded(&self) -> String {
        // `opt` would try to read back what it prints, and a plugin's pass is printed by its class.
        let unverified = self.plugins().next().map(|_| "-disable-pipeline-verification".into());
        let asked = self.arguments().into_iter().chain(["-print-pipeline-passes".into(), "-disable-output".into()]);
        let printed = self.opt.run(asked.chain(unverified), Vec::new());
        let printed = printed.map(|text| String::from_utf8_lossy(&text).replace("(anonymous namespace)::", ""));
        printed.ok().or(self.passes.clone()).unwrap_or_default().trim().into()
    }

    /// The passes one by one, with their parameters.
    fn single_passes(&self) -> Vec<String> {
        leaves(&self.expanded()).into_iter().unique().collect()
    }

    pub(super) fn has_only_function_passes(&self) -> bool {
        let mut depth = 0;
        let is_top_level_comma = |c: char| {
            depth += i32::from(matches!(c, '(' | '<')) - i32::from(matches!(c, ')' | '>'));
            c == ',' && depth == 0
        };
        let expanded = self.expanded();
        let mut passes = expanded.split(is_top_level_comma).filter_map(|pass| pass.split(['(', '<']).next());
        passes.all(|name| matches!(name, "function" | "verify" | "print"))
    }
}

impl Producer for Filter {
    fn print(&self, input: &str) -> Result<String> {
        let output = self.opt.run(self.arguments().into_iter().chain(["-S".into()]), input.into())?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    fn command(&self) -> String {
        shell_words([self.opt.spelled(), "-S".into()].into_iter().chain(self.arguments()))
    }

    fn lit_command(&self) -> String {
        format!("opt -S {}", shell_words(self.arguments()))
    }

    fn version(&self) -> String {
        format!("{}: {}", self.opt.name(), self.opt.version())
    }
}

/// The filter with just the pass of `report`, if that pass by itself gets the same source wrong.
///
/// Dumps name a pass by its class and pipelines by another name, and `opt` does not print the table between them. So
/// the passes of the pipeline are tried, the likeliest names first. A plugin's pass is not even listed by its name, so
/// that is guessed from its class; failing that, `default<O0>` runs little but what plugins add.
pub(in crate::cli) fn isolate_pass(whole: &Filter, report: &FunctionReport, flags: &CheckFlags) -> Option<Filter> {
    const TRIED: usize = 8;
    let class = report.pass.as_deref()?;
    let text = report.text_of(tv_engine::Side::Src);
    let selection = match report.calls() {
        Some(_) => Selection::default(),
        None => Selection { functions: vec![report.name.clone()], is_exact: true, ..Selection::default() },
    };
    let is_repeated = |event: Event| match event {
        Event::Change(change) if class.split(" or ").contains(&&*change.pass) => {
            worker::check(&change.pair, flags).is_some_and(|report| report.counterexample().is_some())
        }
        _ => false,
    };
    let likeliest = whole.single_passes().into_iter().sorted_by_key(|pass| std::cmp::Reverse(likeness(pass, class)));
    let has_plugin = whole.plugins().next().is_some();
    let guesses = if has_plugin { usual_names(class) } else { Vec::new() };
    let candidates = guesses.into_iter().chain(likeliest.take(TRIED)).chain(has_plugin.then(|| "default<O0>".into()));
    let mut filters = candidates.unique().map(|pass| Filter { passes: Some(pass), ..whole.without_passes() });
    filters.find(|filter| watch(filter, text.clone().into_bytes(), &selection).flatten().any(is_repeated))
}

/// The names that the author of a class such as `ns::MyFoldPass` is likely to have given its pass.
fn usual_names(class: &str) -> Vec<String> {
    let name = class.rsplit("::").next().unwrap_or(class);
    let hyphenated = |name: &str| {
        let letters = name.chars().collect_vec();
        let is_lower = |at: usize| letters.get(at).is_some_and(|c| c.is_lowercase());
        let begins_word = |at: usize| at > 0 && letters[at].is_uppercase() && (is_lower(at - 1) || is_lower(at + 1));
        (0..letters.len())
            .flat_map(|at| begins_word(at).then_some('-').into_iter().chain(letters[at].to_lowercase()))
            .collect::<String>()
    };
    let stems = [name.strip_suffix("Pass").unwrap_or(name), name].into_iter().dedup();
    stems.flat_map(|stem| [hyphenated(stem), stem.to_lowercase(), hyphenated(stem).replace('-', "_")]).collect()
}

fn chooses_passes(argument: &str) -> bool {
    let name = argument.trim_start_matches('-').split('=').next();
    matches!(name, Some("passes" | "p" | "O0" | "O1" | "O2" | "O3" | "Os" | "Oz"))
}

/// The passes in a pipeline. Only a loop pass keeps its adaptor, which says whether it gets MemorySSA.
fn leaves(pipeline: &str) -> Vec<String> {
    let (mut passes, mut adaptors, mut word, mut in_parameters) = (Vec::new(), Vec::new(), String::new(), 0);
    for c in pipeline.chars().chain([',']) {
        in_parameters += i32::from(c == '<') - i32::from(c == '>');
        match c {
            '(' if in_parameters == 0 => adaptors.push(std::mem::take(&mut word)),
            ',' | ')' if in_parameters == 0 => {
                let pass = std::mem::take(&mut word).replace("<>", "");
                match adaptors.last().map(String::as_str) {
                    _ if pass.is_empty() => {}
                    Some(adaptor @ ("loop" | "loop-mssa")) => passes.push(format!("{adaptor}({pass})")),
                    _ => passes.push(pass),
                }
                if c == ')' {
                    adaptors.pop();
                }
            }
            _ => word.push(c),
        }
    }
    passes
}

/// The share, in percent, of the pairs of adjacent letters that a pass's two names have in common.
fn likeness(pass: &str, class: &str) -> usize {
    let letter_pairs = |name: &str| -> Vec<(char, char)> {
        name.to_lowercase().chars().filter(char::is_ascii_alphanumeric).tuple_windows().unique().collect()
    };
    let name = pass.split('<').next().and_then(|name| name.rsplit('(').next()).unwrap_or(pass);
    let (name, class) = (letter_pairs(name), letter_pairs(&class.replace("Pass", "")));
    200 * name.iter().filter(|pair| class.contains(pair)).count() / (name.len() + class.len()).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipeline_falls_into_its_passes() {
        let pipeline = "function<eager-inv>(early-cse<>,loop-mssa(licm<a;b>,loop-rotate),gvn),require<x(y,z)>";
        let passes = ["early-cse", "loop-mssa(licm<a;b>)", "loop-mssa(loop-rotate)", "gvn", "require<x(y,z)>"];
        assert_eq!(leaves(pipeline), passes);
    }

    #[test]
    fn a_plugin_names_its_pass_after_its_class() {
        assert_eq!(
            usual_names("ns::MyGVNFoldPass")[..4],
            ["my-gvn-fold", "mygvnfold", "my_gvn_fold", "my-gvn-fold-pass"]
        );
    }

    #[test]
    fn a_class_is_likest_its_own_pass() {
        let passes =
            ["early-cse<memssa>", "loop(indvars)", "instsimplify", "loop(loop-unroll-full)", "loop-unroll<O2>"];
        let classes = ["EarlyCSEPass", "IndVarSimplifyPass", "LoopFullUnrollPass"];
        let best = classes.map(|class| passes.into_iter().max_by_key(|pass| likeness(pass, class)).unwrap());
        assert_eq!((best[0], best[2]), (passes[0], passes[3]));
        assert!(likeness(passes[1], classes[1]) > likeness(passes[0], classes[1]));
    }
}
