//! Variations of a function: one of the user's own tests, or one that the pass has changed.
//!
//! A mutation need not keep the meaning: its result is a new source.

mod context;
mod edits;
mod retype;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
use proptest::strategy::{NewTree, Strategy};
use proptest::test_runner::TestRunner;
use tv_parser::Position;
use tv_parser::ir::{Flags, Function, Module};

use super::{Dialect, Sample, Shrinker, chance, draw_seed, pick};
use crate::error::{Error, Result};
use crate::pair::definitions;

/// Mutations that do not fit, or that give ill-formed IR, are drawn again up to this many times in all.
const ATTEMPTS: usize = 40;

/// Changes the instruction at a place, or what is around it; `None` if it does not fit there.
type Mutation = fn(&mut Function, Position, &mut Rng) -> Option<()>;

/// Each with its weight.
const MUTATIONS: [(usize, Mutation); 24] = [
    (8, edits::change_constant),
    (3, edits::change_operand),
    (2, edits::swap_operands),
    (2, edits::swap_many),
    (2, edits::set_flags),
    (4, edits::change_operator),
    (6, edits::toggle_flag),
    (4, edits::change_access),
    (2, edits::change_atomic),
    (2, edits::change_lane),
    (1, edits::repeat),
    (1, edits::sink),
    (1, edits::delete),
    (2, context::add_use),
    (4, context::add_effect),
    (2, context::add_overlap),
    (2, context::add_operation),
    (2, context::free_operand),
    (2, context::toggle_parameter_attribute),
    (1, context::toggle_result_attribute),
    (1, context::toggle_function_attribute),
    (3, context::toggle_call_attribute),
    (3, context::toggle_metadata),
    (1, context::add_assumption),
];

/// The mutations that have few outcomes at one place, each with how many draws show nearly all of them.
const NEAR: [(usize, Mutation); 12] = [
    (48, edits::change_operator),
    (8, edits::toggle_flag),
    (24, edits::redraw_flags),
    (1, edits::swap_operands),
    (12, edits::change_constant),
    (16, edits::change_access),
    (16, edits::change_atomic),
    (1, context::add_use),
    (12, context::add_overlap),
    (8, context::add_effect),
    (8, context::toggle_metadata),
    (8, context::toggle_call_attribute),
];

/// The draws of a parameter's attributes in [`with_other_signatures`].
const PROMISES: usize = 12;

/// `original` with each small change to the instruction at `at`. One of them is often all that a fold forgot to rule out.
pub(super) fn neighbours(original: &Sample, at: Position, dialect: Dialect, rng: &mut Rng) -> Vec<Sample> {
    let mutations = NEAR.iter().flat_map(|&(draws, mutation)| std::iter::repeat_n(mutation, draws));
    versions(original, dialect, mutations, |function, mutation| mutation(function, at, rng))
}

/// `original` with one flag wherever it may stand, for each flag, and with all at once. A fold mostly keeps a flag only
/// if all that it matched have it.
pub(super) fn with_each_flag(original: &Sample, dialect: Dialect) -> Vec<Sample> {
    let wraps = Flags::NUW | Flags::NSW | Flags::EXACT;
    let flags = Flags::KEYWORDS.iter().map(|&(_, flag)| flag).chain([wraps, Flags(u16::MAX).without(Flags::REWRITING)]);
    versions(original, dialect, flags, |function, flags| {
        edits::set_everywhere(function, flags);
        Some(())
    })
}

/// `original` at the types where a fold is most often wrong, and with other attributes on its parameters.
pub(super) fn with_other_signatures(original: &Sample, dialect: Dialect, rng: &mut Rng) -> Vec<Sample> {
    let promised = versions(original, dialect, 0..PROMISES, |function, _| context::redraw_parameter(function, rng));
    retype::at_edge_types(original).into_iter().chain(promised).collect()
}

/// The distinct, well-formed results of one `edit` for each of the `ways`.
fn versions<T>(
    original: &Sample,
    dialect: Dialect,
    ways: impl Iterator<Item = T>,
    mut edit: impl FnMut(&mut Function, T) -> Option<()>,
) -> Vec<Sample> {
    let mut functions = vec![(**original.subject()).clone()];
    for way in ways {
        let mut function = functions[0].clone();
        if edit(&mut function, way).is_some() && !functions.contains(&function) && dialect.has(&function) {
            functions.push(function);
        }
    }
    let parsed = |function| Sample::parse(&original.text_with(function), &original.subject().name).ok();
    functions.into_iter().skip(1).filter_map(parsed).collect()
}

/// `original` after one to three edits, or at another type, in the syntax of `dialect`.
pub(super) fn mutant(original: &Sample, dialect: Dialect, rng: &mut Rng) -> Sample {
    let mutations =
        MUTATIONS.iter().flat_map(|&(weight, mutation)| std::iter::repeat_n(mutation, weight)).collect_vec();
    let (mut sample, mut wanted) = (original.clone(), pick(rng, &[1, 1, 2, 2, 3]));
    if chance(rng, 25)
        && let Some(retyped) = retype::retyped(original, rng)
    {
        (sample, wanted) = (retyped, wanted - 1);
    }
    for _ in 0..ATTEMPTS {
        if wanted == 0 {
            break;
        }
        let mut function = (**sample.subject()).clone();
        let at = pick(rng, &function.positions().map(|(at, _)| at).collect_vec());
        if pick(rng, &mutations)(&mut function, at, rng).is_some()
            && function != **sample.subject()
            && dialect.has(&function)
            && let Ok(mutant) = Sample::parse(&sample.text_with(function), &sample.subject().name)
        {
            (sample, wanted) = (mutant, wanted - 1);
        }
    }
    sample
}

/// A `proptest` strategy for functions that are one to three small edits away from a function of your own.
#[derive(Clone, Debug)]
pub struct Mutants {
    originals: Arc<[Sample]>,
    skipped: Vec<String>,
}

impl Mutants {
    /// Mutants of each function that `modules` define. It is an error if they define none.
    pub fn of<'a>(modules: impl IntoIterator<Item = &'a Module>) -> Result<Mutants> {
        let functions = |module| definitions(module).map(move |function| Sample::extract(module, &function.name));
        let originals: Arc<[Sample]> = modules.into_iter().flat_map(functions).collect();
        if originals.is_empty() {
            return Err(Error::new("there is no function to mutate"));
        }
        Ok(Mutants { originals, skipped: Vec::new() })
    }

    /// Mutants of the functions in a file, or in all `.ll` and `.ir` files under a folder.
    ///
    /// A file in a folder that does not parse is [skipped](Self::skipped), as test suites hold such files on purpose.
    pub fn load(path: impl AsRef<Path>) -> Result<Mutants> {
        let path = path.as_ref();
        let (mut modules, mut skipped) = (Vec::new(), Vec::new());
        if path.is_dir() {
            for file in files_under(path)?.into_iter().sorted() {
                match crate::load(&file) {
                    Ok(module) => modules.push(module),
                    Err(error) => skipped.push(format!("{}: {}", file.display(), error.message())),
                }
            }
        } else {
            modules.push(crate::load(path)?);
        }
        let Ok(mutants) = Mutants::of(modules.iter().filter(|module| module.machine.is_none())) else {
            let cause = skipped.first().map(|first| format!(" ({first})")).unwrap_or_default();
            return Err(Error::new(format!("{} has no function of LLVM IR to mutate{cause}", path.display())));
        };
        Ok(Mutants { skipped, ..mutants })
    }

    /// The files that could not be read, each with the reason.
    pub fn skipped(&self) -> &[String] {
        &self.skipped
    }

    /// The mutant for this seed.
    pub(crate) fn sample(&self, dialect: Dialect, seed: u64) -> Sample {
        let rng = &mut Rng::with_seed(seed);
        mutant(&pick(rng, &self.originals), dialect, rng)
    }
}

impl Strategy for Mutants {
    type Tree = Shrinker;
    type Value = Sample;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        Ok(Shrinker::new(self.sample(Dialect::Current, draw_seed(runner)?)))
    }
}

/// Links to folders are not followed, so there is no cycle.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir().map_err(Error::cannot("read", folder))? {
        let entry = entry.map_err(Error::cannot("read", folder))?;
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_under(&entry.path())?);
        } else if entry.path().extension().is_some_and(|extension| extension == "ll" || extension == "ir") {
            files.push(entry.path());
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has(samples: &[Sample], words: &[&str]) -> bool {
        samples.iter().map(Sample::to_string).any(|text| words.iter().all(|word| text.contains(word)))
    }

    #[test]
    fn a_fold_is_tried_with_each_flag_and_at_edge_types() {
        let text = "define i16 @f(i16 %x) {\n %a = trunc i16 %x to i8\n %b = add i8 %a, 1\n %c = add i8 %b, 2
 %r = zext i8 %c to i16\n ret i16 %r\n}";
        let sample = Sample::parse(text, "f").unwrap();
        let flagged = with_each_flag(&sample, Dialect::Current);
        assert!(has(&flagged, &["add nsw i8 %a", "add nsw i8 %b"]) && has(&flagged, &["add nuw nsw i8 %b", "nneg"]));
        let retyped = with_other_signatures(&sample, Dialect::Current, &mut Rng::with_seed(1));
        for cast in ["i128 %x to i64", "i33 %x to i8", "i16 %x to i1\n", "<2 x i16> %x to <2 x i8>"] {
            assert!(has(&retyped, &[cast]), "{cast}");
        }
    }

    #[test]
    fn an_access_gets_a_neighbour_that_overlaps_it() {
        let sample = Sample::parse("define i32 @f(ptr %p) {\n %r = load i32, ptr %p\n ret i32 %r\n}", "f").unwrap();
        let (at, _) = sample.subject().positions().next().unwrap();
        let near = neighbours(&sample, at, Dialect::Current, &mut Rng::with_seed(1));
        assert!(has(&near, &["getelementptr i8, ptr %p, i64 1", "store i8"]) && has(&near, &["!range"]));
    }
}
