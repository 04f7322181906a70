//! Makes a finding small, by taking the same thing out of both sides for as long as it remains one.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use itertools::Itertools;
use tv_parser::ir::Module;

use super::draft::{Draft, Part, Role};
use super::generate::PARAMETERS;
use super::vocabulary::{SLOTS, kind};
use super::{Change, Recipe};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cut {
    Helper,
    /// All of a function's branches.
    Control(&'static str),
    Statement(usize),
    /// Of a line, and of its part.
    Annotation(usize, usize, &'static str),
}

pub fn reduce(mut recipe: Recipe, holds: impl Fn(&Recipe) -> io::Result<bool>) -> io::Result<Recipe> {
    loop {
        let mut has_shrunk = false;
        for cut in drafts(&mut recipe).flat_map(|draft| cuts(draft)).unique().collect_vec() {
            let mut smaller = recipe.clone();
            let is_smaller = drafts(&mut smaller).fold(false, |changed, draft| apply(cut, draft) | changed);
            if is_smaller && super::parse(&smaller.original.to_string()).is_some() && holds(&smaller)? {
                (recipe, has_shrunk) = (smaller, true);
            }
        }
        if !has_shrunk {
            return Ok(recipe);
        }
    }
}

fn drafts(recipe: &mut Recipe) -> impl Iterator<Item = &mut Draft> {
    let edited = if let Change::Edited(draft) = &mut recipe.change { Some(draft) } else { None };
    std::iter::once(&mut recipe.original).chain(edited)
}

fn cuts(draft: &Draft) -> Vec<Cut> {
    let mut cuts = vec![Cut::Helper, Cut::Control("f"), Cut::Control("helper")];
    cuts.extend(
        draft.lines.iter().rev().filter(|line| line.role == Role::Statement).map(|line| Cut::Statement(line.id)),
    );
    for line in &draft.lines {
        for (index, part) in line.parts.iter().enumerate() {
            if let Part::Slot(_, chosen) = part {
                cuts.extend(chosen.iter().map(|annotation| Cut::Annotation(line.id, index, annotation)));
            }
        }
    }
    cuts
}

/// Whether it changed the draft.
fn apply(cut: Cut, draft: &mut Draft) -> bool {
    let before = draft.clone();
    for (at, line) in before.lines.iter().enumerate().rev() {
        let ends_function = || before.lines[at..].iter().take(2).any(|line| line.to_string() == "}\n");
        let goes = match cut {
            Cut::Helper => line.function == "helper",
            Cut::Control(name) => {
                line.function == name && matches!(line.role, Role::Terminator | Role::Fixed) && !ends_function()
            }
            Cut::Statement(id) => line.id == id,
            Cut::Annotation(id, index, annotation) => {
                if let (true, Some(Part::Slot(_, chosen))) = (line.id == id, draft.lines[at].parts.get_mut(index)) {
                    chosen.retain(|one| *one != annotation);
                }
                false
            }
        };
        if goes && let Some((ty, name)) = draft.lines.remove(at).result {
            let param = PARAMETERS.iter().find(|(own, _)| own.accepts(ty));
            param.into_iter().for_each(|(_, param)| draft.replace_uses(line.function, &name, param));
        }
    }
    *draft != before
}

/// The annotations and the rarer instructions of a pair. Findings with the same ones mostly have the same cause.
pub fn ingredients(modules: &[Arc<Module>; 2]) -> String {
    const WORDS: [&str; 14] = [
        "@helper",
        "@malloc",
        "@free",
        "alloca",
        "invoke",
        "atomic",
        "lifetime",
        "llvm.mem",
        "llvm.assume",
        "scope.decl",
        "ptrtoint",
        "load i1,",
        "load i64",
        "@use",
    ];
    let annotations = SLOTS.iter().flat_map(|(_, options)| options.iter().map(|option| kind(option)));
    let has = |word: &&str| *word != "align" && modules.iter().any(|module| module.source.text.contains(word));
    annotations.chain(WORDS).filter(has).collect::<BTreeSet<_>>().iter().join(" ")
}
