//! Whole modules against the interpreter: no context may tell the sides of a `proved` pair apart, and no sequence of calls
//! may refute what `opt` has made.
//!
//! A pair is a generated module and the same after an interprocedural pass, with or without an edit planted in either.

mod context;
mod generate;

use std::io;
use std::ops::Range;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use tv_engine::{Config, Verdict};
use tv_modules::{Effort, Extent, Modules, Threads};
use tv_parser::ir::Module;
use tv_term::work;

use self::context::{Finding, search};
use crate::{Tally, output};

const PIPELINES: [&[&str]; 12] = [
    &["-passes=inline"],
    &["-passes=ipsccp"],
    &["-passes=cgscc(function-attrs),rpo-function-attrs"],
    &["-passes=globalopt"],
    &["-passes=deadargelim"],
    &["-passes=argpromotion"],
    &["-passes=mergefunc,globaldce"],
    &["-passes=attributor"],
    &["-passes=hotcoldsplit", "-hotcoldsplit-threshold=0"],
    &["-passes=ipsccp<func-spec>,deadargelim", "-force-specialization", "-funcspec-for-literal-constant"],
    &["-passes=partial-inliner,loop-extract"],
    &["-passes=function-attrs,inline"],
];
const CONTEXTS: u64 = 48;
/// So many are tried before a refutation is held to be wrong.
const MOST_CONTEXTS: u64 = 20_000;
/// How many edits are tried on one pair.
const EDITS: usize = 12;
/// The counted work for one pair, in milliseconds of an idle core.
const EFFORT: u64 = 150;

/// Has `opt` change the module of each seed. An edited pair is checked only if some context tells it apart.
pub fn run(seeds: Range<u64>) -> io::Result<Tally> {
    let mut tally = Tally::default();
    let parse = |text: &str| tv_parser::parse_module("module.ll", text).ok().map(Arc::new);
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let (original, file) = (generate::module(&mut rng), tempfile::NamedTempFile::new()?);
        std::fs::write(&file, &original)?;
        let passes = PIPELINES[seed as usize % PIPELINES.len()];
        let changed = output(Command::new("opt-22").arg("-S").args(passes).arg(file.path()))?;
        let [Some(src), Some(tgt)] = [&original, &changed].map(|text| parse(text)) else {
            return Err(io::Error::other(format!("the module of seed {seed} is ill-formed")));
        };
        let mut judge = |what: &str, [src, tgt]: [&Arc<Module>; 2], difference: Option<&str>| {
            let verdict = verdict(src, tgt);
            // The first contexts may have missed what the refutation has found.
            let is_open = difference.is_none() && verdict == "refuted";
            if is_open && matches!(search([src, tgt], MOST_CONTEXTS), Some(Finding::Apart(..))) {
                return tally.note("miscompiled refuted".to_owned());
            }
            if verdict == if difference.is_some() { "proved" } else { "refuted" } {
                let texts = [src, tgt].map(|module| &module.source.text);
                tally.disagreements.push(format!(
                    "; Seed {seed}, {passes:?}: {what}, {verdict}\n; {}\n{}\n; target\n{}",
                    difference.unwrap_or("No context tells them apart."),
                    texts[0],
                    texts[1]
                ));
            }
            tally.note(format!("{what} {verdict}"));
        };
        match search([&src, &tgt], CONTEXTS) {
            Some(Finding::Alike) => judge("as made", [&src, &tgt], None),
            Some(Finding::Apart(context, how)) => {
                eprintln!("seed {seed}: context {context} tells apart what opt has made with {passes:?}: {how}");
                judge("miscompiled", [&src, &tgt], Some(&how));
                continue;
            }
            _ => continue,
        }
        for attempt in 0..EDITS {
            let is_in_source = attempt % 3 == 0;
            let edited = generate::plant(if is_in_source { &original } else { &changed }, &mut rng);
            let Some(edited) = edited.as_deref().and_then(parse) else { continue };
            let pair = if is_in_source { [&edited, &tgt] } else { [&src, &edited] };
            if let Some(Finding::Apart(_, how)) = search(pair, CONTEXTS) {
                judge("planted", pair, Some(&how));
            }
        }
    }
    Ok(tally)
}

/// `proved` if every function is, by any of the ways of `tv-modules`.
fn verdict(src: &Module, tgt: &Module) -> &'static str {
    let (modules, mut config) = (Modules::new(src, tgt, Extent::Whole, Threads::default()), Config::default());
    config.timeout = Duration::from_secs(2);
    let is_defined =
        |module: &Module, name: &str| module.function(name).is_some_and(|function| !function.is_declaration());
    let holds = |name: &str| {
        let is_proved = |outcome: tv_engine::Outcome| matches!(outcome.verdict, Verdict::Proved);
        !modules.needs_proof(name)
            || [Effort::Local, Effort::Full].into_iter().any(|effort| is_proved(modules.prove(name, effort, &config)))
            || modules.prove_in_context(name, &config).is_some_and(is_proved)
    };
    let mut names = src
        .functions
        .iter()
        .map(|function| &*function.name)
        .filter(|name| is_defined(src, name) && is_defined(tgt, name));
    if modules.other_changes().is_empty() && work::within(work::millis(EFFORT), || names.all(holds)) {
        return "proved";
    }
    if modules.refute("", &config).is_some() { "refuted" } else { "undecided" }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_context_tells_proved_modules_apart() {
        let Some(tally) = crate::unless_tool_is_missing(super::run(0..24)) else { return };
        assert!(tally.disagreements.is_empty(), "{tally}");
        assert!(tally.count("as made proved") >= 12 && tally.count("planted refuted") >= 12, "{tally}");
    }
}
