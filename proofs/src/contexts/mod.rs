//! The checker against the interpreter: no context may tell the sides of a `proved` pair apart.
//!
//! A pair is a generated module and the same after a few edits, or after some of `opt`'s passes; in either order. A
//! context is a caller, and a body for each unknown function.

mod compare;
mod draft;
mod edit;
mod generate;
mod judge;
mod passes;
mod reduce;
mod script;
mod stage;
mod vocabulary;

use std::collections::BTreeSet;
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
use tv_parser::ir::Module;

use self::compare::{Finding, search};
use self::draft::Draft;
use self::generate::Generator;
pub use self::judge::Judge;
use self::stage::Side;
use crate::Tally;

/// How many contexts a pair gets, and how many once it has been refuted.
const CONTEXTS: usize = 32;
const CONTEXTS_IF_REFUTED: usize = 1000;
/// How many pairs one process of `opt` makes.
const BATCH: usize = 100;

#[derive(Default)]
pub struct Oracle {
    pub judge: Judge,
    /// Ask only about the pairs that some context tells apart. That finds the same wrong proofs sooner.
    pub only_apart: bool,
    /// A folder for each kind of disagreement, reduced, and for the refutations that no context bears out.
    pub keep: Option<PathBuf>,
}

/// How a pair is made.
#[derive(Clone)]
struct Recipe {
    seed: u64,
    original: Draft,
    change: Change,
    /// The original is the target.
    is_reversed: bool,
}

#[derive(Clone)]
enum Change {
    Edited(Draft),
    Passes(&'static str),
}

/// A source and a target.
struct Pair {
    modules: [Arc<Module>; 2],
    sides: [Side; 2],
}

fn parse(text: &str) -> Option<Arc<Module>> {
    tv_parser::parse_module("pair.ll", text).ok().map(Arc::new)
}

impl Pair {
    /// `None` if it is ill-formed, or its sides are the same.
    fn new(original: &str, changed: &str, is_reversed: bool) -> Option<Pair> {
        let changed = parse(Some(changed).filter(|changed| *changed != original)?)?;
        let original = parse(original).filter(|original| original.functions != changed.functions)?;
        let modules = if is_reversed { [changed, original] } else { [original, changed] };
        Some(Pair { sides: [Side::new(&modules[0])?, Side::new(&modules[1])?], modules })
    }

    fn search(&self, seed: u64, contexts: usize) -> Finding {
        search(&self.sides[0], &self.sides[1], seed, contexts)
    }
}

impl Recipe {
    fn pair(&self) -> io::Result<Option<Pair>> {
        let changed = match &self.change {
            Change::Edited(draft) => Some(draft.to_string()),
            Change::Passes(passes) => passes::apply(passes, &[&self.original])?.remove(0),
        };
        Ok(changed.and_then(|changed| Pair::new(&self.original.to_string(), &changed, self.is_reversed)))
    }
}

fn edited(seed: u64, rng: &mut Rng) -> Option<Recipe> {
    let mut generator = Generator::new(rng.fork());
    generator.module();
    let original = generator.draft.clone();
    for _ in 0..[1, 1, 1, 2, 2, 3][rng.usize(..6)] {
        edit::edit(&mut generator)?;
    }
    Some(Recipe { seed, original, change: Change::Edited(generator.draft), is_reversed: rng.u8(..3) == 0 })
}

fn well_formed(seed: u64) -> Draft {
    let mut rng = Rng::with_seed(seed);
    loop {
        let mut generator = Generator::new(rng.fork());
        generator.module();
        let text = generator.draft.to_string();
        // LLVM's verifier rejects `writable` beside most kinds of `memory`.
        let clashes = text.lines().any(|line| line.contains("writable") && line.contains("memory("));
        if !clashes && parse(&text).is_some() {
            return generator.draft;
        }
    }
}

#[derive(Default)]
struct Score {
    tally: Tally,
    /// What the reduced disagreements are made of.
    kinds: BTreeSet<String>,
}

impl Oracle {
    /// Checks one edited pair for each seed. Its source is defined in some context.
    pub fn run_edits(&self, seeds: Range<u64>) -> io::Result<Tally> {
        let mut score = Score::default();
        for seed in seeds {
            let mut rng = Rng::with_seed(seed);
            loop {
                if let Some(recipe) = edited(seed, &mut rng)
                    && let Some(pair) = recipe.pair()?
                    && self.check(&recipe, &pair, &mut score)?
                {
                    break;
                }
            }
        }
        Ok(score.tally)
    }

    /// Has `opt` change the module of each seed.
    pub fn run_passes(&self, seeds: Range<u64>) -> io::Result<Tally> {
        let mut score = Score::default();
        for batch in &seeds.chunks(BATCH) {
            let drafts = batch.map(|seed| (seed, well_formed(seed))).collect_vec();
            let passes = passes::PIPELINES[drafts[0].0 as usize / BATCH % passes::PIPELINES.len()];
            let changed = passes::apply(passes, &drafts.iter().map(|(_, draft)| draft).collect_vec())?;
            for ((seed, original), changed) in drafts.into_iter().zip(changed) {
                let Some(changed) = changed else {
                    score.tally.note("on which opt crashes");
                    continue;
                };
                let pair = Pair::new(&original.to_string(), &changed, seed % 2 == 1);
                let recipe = Recipe { seed, original, change: Change::Passes(passes), is_reversed: seed % 2 == 1 };
                if !pair.map_or(Ok(false), |pair| self.check(&recipe, &pair, &mut score))? {
                    score.tally.note("unchanged or always undefined");
                }
            }
        }
        Ok(score.tally)
    }

    /// False if the pair is of no use, since its source is never defined.
    fn check(&self, recipe: &Recipe, pair: &Pair, score: &mut Score) -> io::Result<bool> {
        let is_apart = match pair.search(recipe.seed, CONTEXTS) {
            Finding::Vacuous => return Ok(false),
            finding => matches!(finding, Finding::Apart(_)),
        };
        let verdict =
            if is_apart || !self.only_apart { self.judge.verdict(&pair.modules)? } else { "not asked".into() };
        match (&*verdict, is_apart) {
            ("proved", true) => {
                score.tally.note("wrongly proved");
                self.report(recipe, score)?;
            }
            (judge::PANIC, _) => {
                score.tally.disagreements.push(format!("; seed {} panics\n{}", recipe.seed, listing(pair)));
                self.save(&format!("panic-{}", recipe.seed), "", pair)?;
            }
            ("refuted", false) if !matches!(pair.search(recipe.seed, CONTEXTS_IF_REFUTED), Finding::Apart(_)) => {
                score.tally.note("refuted without a context");
                self.save(&format!("unconfirmed-{}", recipe.seed), "", pair)?;
            }
            ("refuted", _) => score.tally.note("refuted with a context"),
            (_, true) => score.tally.note(format!("{verdict} though wrong")),
            (_, false) => score.tally.note(verdict),
        }
        Ok(true)
    }

    /// Reduces a wrong proof, and records it if it is of a new kind.
    fn report(&self, recipe: &Recipe, score: &mut Score) -> io::Result<()> {
        let witnessed = |recipe: &Recipe| -> io::Result<_> {
            let Some(pair) = recipe.pair()? else { return Ok(None) };
            let Finding::Apart(witness) = pair.search(recipe.seed, 4 * CONTEXTS) else { return Ok(None) };
            Ok(Some((pair, witness)))
        };
        let is_wrongly_proved = |recipe: &Recipe| match witnessed(recipe)? {
            Some((pair, _)) => Ok(self.judge.verdict(&pair.modules)? == "proved"),
            None => Ok(false),
        };
        let reduced = reduce::reduce(recipe.clone(), is_wrongly_proved)?;
        let (pair, witness) = witnessed(&reduced)?.ok_or_else(|| io::Error::other("a finding does not repeat"))?;
        let kind = reduce::ingredients(&pair.modules);
        if score.kinds.insert(kind.clone()) {
            let comment = format!("; Seed {} is wrongly proved: {kind}\n{witness}", recipe.seed);
            self.save(&format!("proved-{}", recipe.seed), &comment, &pair)?;
            score.tally.disagreements.push(comment + &listing(&pair));
        }
        Ok(())
    }

    fn save(&self, name: &str, comment: &str, pair: &Pair) -> io::Result<()> {
        let Some(folder) = &self.keep else { return Ok(()) };
        std::fs::create_dir_all(folder)?;
        std::fs::write(folder.join(format!("{name}.src.ll")), format!("{comment}{}", pair.modules[0].source.text))?;
        std::fs::write(folder.join(format!("{name}.tgt.ll")), &pair.modules[1].source.text)
    }
}

fn listing(pair: &Pair) -> String {
    format!("; source\n{}; target\n{}", pair.modules[0].source.text, pair.modules[1].source.text)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[test]
    fn no_context_tells_a_proved_pair_apart() {
        let tally = Oracle::default().run_edits(0..200).unwrap();
        assert!(tally.disagreements.is_empty(), "{tally}");
        assert!(tally.count("proved") > 50 && tally.count("refuted with a context") > 30, "{tally}");
    }

    /// These pass a pointer of unknown origin to a callee whose body is executed.
    #[rstest::rstest]
    fn the_check_of_a_pair_ends(#[values(16963, 43523)] seed: u64) {
        let tally = Oracle::default().run_edits(seed..seed + 1).unwrap();
        assert!(tally.disagreements.is_empty(), "{tally}");
    }

    /// Its target stores back what `writable` says is stored back anyway, below a caller's `dead_on_return`.
    #[test]
    fn a_store_that_writable_implies_tells_nothing_apart() {
        let tally = Oracle::default().run_edits(2_007_638..2_007_639).unwrap();
        assert!(tally.disagreements.is_empty() && tally.count("proved") == 1, "{tally}");
    }

    /// In these a callee keeps a pointer against its `captures`.
    #[rstest]
    fn a_kept_pointer_is_told_apart_only_if_the_pair_is_wrong(#[values(116_318, 314_548)] seed: u64) {
        let tally = Oracle::default().run_edits(seed..seed + 1).unwrap();
        assert!(tally.disagreements.is_empty(), "{tally}");
    }

    #[test]
    fn nor_one_that_opt_has_made() {
        let Some(tally) = crate::unless_tool_is_missing(Oracle::default().run_passes(0..100)) else { return };
        assert!(tally.disagreements.is_empty() && tally.count("proved") > 10, "{tally}");
    }

    #[rstest]
    #[case("call void @use(ptr %p)", "call void @use(ptr readonly %p)")]
    #[case("call void @use(ptr %p)", "call void @use(ptr captures(none) %p)")]
    #[case("call void @use(ptr %p)", "call void @use(ptr %p) nounwind")]
    #[case("call void @use(ptr %p)", "call void @use(ptr %p) nofree")]
    #[case("store i8 1, ptr %p", "store i8 1, ptr %p, !tbaa !3")]
    #[case("store i8 1, ptr %p", "store i8 1, ptr %p, align 2")]
    #[case("store i8 undef, ptr %p", "store i8 poison, ptr %p")]
    fn a_stronger_promise_is_told_apart_and_a_weaker_is_not(#[case] weak: &str, #[case] strong: &str) {
        let module = |body| {
            let define = "define void @f(ptr %p, ptr %q, i8 %x, i1 %c)";
            format!("{}declare void @use(ptr)\n{define} {{\n{body}\nret void\n}}\n{}", Draft::default(), draft::TYPES)
        };
        let search = |is_reversed| Pair::new(&module(weak), &module(strong), is_reversed).unwrap().search(0, 1000);
        assert!(matches!(search(false), Finding::Apart(_)));
        assert!(matches!(search(true), Finding::Alike));
    }
}
