//! Merges the paths that have reached the same two places.
//!
//! Variables whose values differ among the paths become symbols. A variable of the target shares the symbol of one of
//! the source's if it refines that on every path.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Cursor, Path, Waiting, Walk};
use crate::Side;
use crate::prove::Goal;
use crate::term::{Term, Terms};

/// How many of the source's symbols are tried for one variable of the target.
const TRIED: usize = 3;

/// For each symbol, its value on each path.
#[derive(Default)]
struct Classes {
    all: Vec<(Term, Rc<[Term]>)>,
    by_values: FxHashMap<Rc<[Term]>, Term>,
}

impl Walk<'_> {
    pub(super) fn merge(&mut self, waiting: Option<Rc<Waiting>>) -> Path {
        let all = std::iter::successors(waiting.as_deref(), |waiting| waiting.1.as_deref());
        let paths = all.map(|waiting| &waiting.0).collect_vec();
        let mut merged = paths[0].clone();
        if paths.len() == 1 {
            return merged;
        }
        let columns = Side::BOTH.map(|side| {
            let column = |index| paths.iter().map(|path| path.sides[side].state[index]).collect::<Rc<[Term]>>();
            (0..merged.sides[side].state.len()).map(column).collect_vec()
        });
        let (mut classes, mut known) = (Classes::default(), 0);
        for side in Side::BOTH {
            known = classes.all.len();
            let value = |values: &Rc<[Term]>| match classes.by_values.get(values) {
                _ if values.iter().all_equal() => values[0],
                Some(&symbol) => symbol,
                None => {
                    let shared = self.counterpart(&paths, values, &classes.all[..known], &columns[Side::Tgt]);
                    shared.unwrap_or_else(|| self.new_class(&paths, values, &mut classes))
                }
            };
            let state = columns[side].iter().map(value).collect();
            let first = &paths[0].sides[side];
            let is_same_run =
                |path: &&Path| path.sides[side].ran.as_ref().map(Rc::as_ptr) == first.ran.as_ref().map(Rc::as_ptr);
            let ran = first.ran.clone().filter(|_| paths.iter().all(is_same_run));
            let steps = paths.iter().map(|path| path.sides[side].steps).min().unwrap_or(0);
            merged.sides[side] = Cursor { piece: first.piece, state, ran, steps };
        }
        for path in &paths {
            merged.heads.truncate(merged.heads.iter().zip(&path.heads).take_while(|(a, b)| a == b).count());
            merged.is_anchored &= path.is_anchored;
            merged.has_entered |= path.has_entered;
            merged.is_source_anchored &= path.is_source_anchored;
            merged.free_trips =
                [merged.free_trips[0].max(path.free_trips[0]), merged.free_trips[1].min(path.free_trips[1])];
            merged.lead = (merged.lead.0.max(path.lead.0), merged.lead.1.max(path.lead.1));
        }
        let way = |(index, path): (usize, &&Path)| (path.at, classes.all.iter().map(|class| class.1[index]).collect());
        merged.at = self.prover.join(
            classes.all.iter().map(|class| class.0).collect(),
            known,
            paths.iter().enumerate().map(way).collect(),
        );
        merged
    }

    /// A symbol among the source's `classes` that the target's `values` refine. `others` are all of the target's.
    fn counterpart(
        &mut self,
        paths: &[&Path],
        values: &[Term],
        classes: &[(Term, Rc<[Term]>)],
        others: &[Rc<[Term]>],
    ) -> Option<Term> {
        let terms = &*self.prover.terms;
        let unlike = |own: &[Term]| own.iter().zip(values).filter(|(a, b)| !terms.look_alike(**a, **b)).count();
        let candidates = classes.iter().filter(|(symbol, own)| {
            terms.ty_of(*symbol) == terms.ty_of(values[0]) && (unlike(own) == 0 || !others.contains(own))
        });
        let candidates =
            candidates.map(|class| (unlike(&class.1), class)).sorted_by_key(|one| one.0).take(TRIED).collect_vec();
        let found = candidates.into_iter().find(|(unlike, (symbol, own))| {
            let is_likely = *unlike == 0 || self.prover.terms.ty_of(*symbol) == Terms::MEMORY;
            paths.iter().zip(own.iter().zip(values)).all(|(path, (&src, &tgt))| {
                let goal = Goal::refines(self.prover.terms, src, tgt);
                if is_likely { self.prover.shows(path.at, goal) } else { self.prover.suspects(path.at, goal) }
            })
        });
        found.map(|(_, class)| class.0)
    }

    fn new_class(&mut self, paths: &[&Path], values: &Rc<[Term]>, classes: &mut Classes) -> Term {
        let is_solid = paths.iter().zip(values.iter()).all(|(path, &value)| self.prover.is_solid(path.at, value, 3));
        let terms = &mut *self.prover.terms;
        let sample = std::array::from_fn(|lane| terms.sample(values[lane % values.len()])[lane]);
        let symbol = terms.symbol_like(terms.ty_of(values[0]), sample, is_solid);
        classes.all.push((symbol, values.clone()));
        classes.by_values.insert(values.clone(), symbol);
        symbol
    }
}
