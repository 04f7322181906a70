//! Merges the paths that have reached the same two places.
//!
//! Variables whose values differ among the paths become symbols. A variable of the target shares the symbol of one of
//! the source's if it refines that on every path. A variable of the source that the target has made a select is
//! replaced by that select.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cursor, Path, Waiting, Walk};
use crate::Side;
use crate::prove::{Goal, Scope};
use crate::tag::Tag;
use crate::term::{Kind, Known, Term, Terms};

/// How many candidates are tried for one variable.
const TRIED: usize = 3;
/// How many of the target's selects are looked at for one variable.
const SELECTS: usize = 32;
/// How many stores the target may have moved below one join.
const MOST_SUNK: usize = 4;
/// How many dead stores the target may lack at one join.
const MOST_LAGGING: usize = 6;

/// A variable's value on each path.
type Column = Rc<[Term]>;

fn varies(column: &&Column) -> bool {
    !column.iter().all_equal()
}

impl Walk<'_> {
    pub(super) fn merge(&mut self, waiting: Option<Rc<Waiting>>) -> Path {
        let all = std::iter::successors(waiting.as_deref(), |waiting| waiting.1.as_deref());
        let paths = all.map(|waiting| &waiting.0).collect_vec();
        let mut merged = paths[0].clone();
        if paths.len() == 1 {
            return merged;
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
        for side in Side::BOTH {
            let run = |path: &&Path| path.sides[side].ran.as_ref().map(Rc::as_ptr);
            let cursor = &mut merged.sides[side];
            cursor.ran = cursor.ran.take().filter(|_| paths.iter().map(run).all_equal());
            cursor.steps = paths.iter().map(|path| path.sides[side].steps).min().unwrap_or(0);
        }
        let mut columns = Side::BOTH.map(|side| {
            let column = |index| paths.iter().map(|path| path.sides[side].state[index]).collect::<Column>();
            (0..merged.sides[side].state.len()).map(column).collect_vec()
        });
        let sunk = self.take_off_sunk_stores(&mut columns);
        let lagging = if sunk.is_empty() { self.let_target_lag(&paths, &mut columns) } else { Vec::new() };
        let values = self.generalise(&paths, &columns, &mut merged);
        let [mut ours, mut theirs] =
            columns.map(|all| all.iter().map(|column| *values.get(column).unwrap_or(&column[0])).collect_vec());
        if !lagging.is_empty() {
            theirs[0] = self.prover.defer_all(theirs[0], &lagging);
        }
        for store in sunk.into_iter().rev() {
            let (Kind::Store(tag, size), Some(value)) = (self.prover.terms.kind(store), ours.pop()) else {
                unreachable!("it was taken off")
            };
            ours[0] = self.prover.store(ours[0], self.prover.terms.args(store)[1], value, size, tag);
        }
        for (Cursor { state, ran, .. }, values) in merged.sides.iter_mut().zip([ours, theirs]) {
            if **state != *values {
                (*state, *ran) = (values.into(), None);
            }
        }
        merged
    }

    /// Takes off the source's memory the last stores that it makes on every path and the target on none. Their values
    /// become further columns. Gives one path's instance of each.
    fn take_off_sunk_stores(&self, [ours, theirs]: &mut [Vec<Column>; 2]) -> Vec<Term> {
        let (terms, mut sunk) = (&*self.prover.terms, Vec::new());
        let place = |&memory: &Term| match (terms.kind(memory), &terms.args(memory)[..]) {
            (kind @ Kind::Store(..), &[_, pointer, value]) if terms.ty_of(value) != Terms::MEMORY => {
                Some((kind, pointer, terms.ty_of(value)))
            }
            _ => None,
        };
        while sunk.len() < MOST_SUNK
            && let (Some(memory), Some(other)) = (ours.first().filter(varies).cloned(), theirs.first())
            && let Ok(Some((_, pointer, _))) = memory.iter().map(place).all_equal_value()
            && terms.ty_of(other[0]) == Terms::MEMORY
            && !other.iter().any(|own| place(own).is_some_and(|own| terms.look_alike(own.1, pointer)))
        {
            let part = |index: usize| memory.iter().map(|&store| terms.args(store)[index]).collect::<Column>();
            ours[0] = part(0);
            ours.push(part(2));
            sunk.push(memory[0]);
        }
        sunk
    }

    /// If the target's memory is on each path the source's without some stores, takes it for the source's, and gives those.
    /// They are dead, or else the proof fails later.
    fn let_target_lag(&mut self, paths: &[&Path], [ours, theirs]: &mut [Vec<Column>; 2]) -> Vec<(Tag, Term, u64)> {
        let is_memory = |column: &&Column| self.prover.terms.ty_of(column[0]) == Terms::MEMORY;
        let (Some(src), Some(tgt)) = (ours.first().filter(is_memory).filter(varies), theirs.first().filter(is_memory))
        else {
            return Vec::new();
        };
        let ways = || paths.iter().map(|path| path.at).zip(src.iter().copied().zip(tgt.iter().copied()));
        let differing = ways().filter(|(_, (src, tgt))| src != tgt);
        let lagging = differing
            .flat_map(|(_, (src, tgt))| self.prover.lagging(src, tgt))
            .unique()
            .take(MOST_LAGGING + 1)
            .collect_vec();
        let mut refines = |places: &[(Tag, Term, u64)]| {
            ways().all(|(at, (src, tgt))| {
                let src = self.prover.defer_all(src, places);
                self.prover.guesses(at, Goal::Memory(src, tgt, Scope::All))
            })
        };
        if !(1..=MOST_LAGGING).contains(&lagging.len()) || !refines(&lagging) || refines(&[]) {
            return Vec::new();
        }
        // A store that only looks different must not count, or its bytes would be lost.
        let mut needed = lagging.clone();
        for place in lagging.iter().filter(|_| lagging.len() > 1) {
            let fewer = needed.iter().copied().filter(|other| other != place).collect_vec();
            if refines(&fewer) {
                needed = fewer;
            }
        }
        theirs[0] = src.clone();
        needed
    }

    /// A term for each column that varies. Sets the point of the `merged` path to the join that defines their symbols.
    fn generalise(
        &mut self,
        paths: &[&Path],
        [ours, theirs]: &[Vec<Column>; 2],
        merged: &mut Path,
    ) -> FxHashMap<Column, Term> {
        let [ours, theirs] = [ours, theirs].map(|all| all.iter().filter(varies).unique().cloned().collect_vec());
        let mut matched: FxHashSet<Column> = theirs.iter().cloned().collect();
        // Each column's class, and the column that defines each class.
        let mut classes: FxHashMap<Column, usize> = ours.iter().cloned().zip(0..).collect();
        let mut witnesses = ours.clone();
        for column in &theirs {
            if classes.contains_key(column) {
                continue;
            }
            let found = self.counterpart(paths, column, &witnesses[..ours.len()], &matched);
            classes.insert(column.clone(), found.map_or(witnesses.len(), |(class, _)| class));
            match found {
                // The source's values may be undef where the target relies on its own.
                Some((class, false)) => witnesses[class] = column.clone(),
                Some((class, true)) => drop(matched.insert(witnesses[class].clone())),
                None => witnesses.push(column.clone()),
            }
        }
        let ran = merged.sides[Side::Tgt].ran.iter().flat_map(|ran| &ran.selections);
        let selects = ran.chain(merged.selections.iter()).copied().collect_vec();
        let mut values = vec![None; witnesses.len()];
        for class in (0..ours.len()).filter(|&class| !matched.contains(&witnesses[class])) {
            values[class] = self.selection(paths, &witnesses[class], &selects);
        }
        let defined = (0..witnesses.len()).filter(|&class| values[class].is_none()).collect_vec();
        let symbols =
            defined.iter().map(|&class| *values[class].insert(self.symbol_for(paths, &witnesses[class]))).collect();
        let way =
            |(index, path): (usize, &&Path)| (path.at, defined.iter().map(|&class| witnesses[class][index]).collect());
        let shared = defined.partition_point(|&class| class < ours.len());
        merged.at = self.prover.join(symbols, shared, paths.iter().enumerate().map(way).collect());
        classes.into_iter().filter_map(|(column, class)| Some((column, values[class]?))).collect()
    }

    /// One of the source's `classes` that the target's `column` refines, and whether the two look the same.
    fn counterpart(
        &mut self,
        paths: &[&Path],
        column: &[Term],
        classes: &[Column],
        matched: &FxHashSet<Column>,
    ) -> Option<(usize, bool)> {
        let terms = &*self.prover.terms;
        let unlike = |own: &[Term]| own.iter().zip(column).filter(|(a, b)| !terms.look_alike(**a, **b)).count();
        let fits = |(_, own): &(usize, &Column)| {
            terms.ty_of(own[0]) == terms.ty_of(column[0]) && (unlike(own) == 0 || !matched.contains(*own))
        };
        let candidates = classes
            .iter()
            .enumerate()
            .filter(fits)
            .map(|(class, own)| (unlike(own), class))
            .sorted()
            .take(TRIED)
            .collect_vec();
        let found = candidates.into_iter().find(|&(unlike, class)| {
            paths.iter().zip(classes[class].iter().zip(column)).all(|(path, (&src, &tgt))| {
                let goal = Goal::refines(self.prover.terms, src, tgt);
                if unlike == 0 { self.prover.shows(path.at, goal) } else { self.prover.suspects(path.at, goal) }
            })
        });
        found.map(|(unlike, class)| (class, unlike == 0))
    }

    /// One of the `selects` that refines the source's `column` on every path.
    fn selection(&mut self, paths: &[&Path], column: &[Term], selects: &[Term]) -> Option<Term> {
        let terms = &*self.prover.terms;
        let has_arm = |&&select: &&Term| {
            terms.args(select)[1..].iter().any(|&arm| column.iter().take(8).any(|&own| terms.look_alike(own, arm)))
        };
        let (near, far) = selects.split_at(selects.len().saturating_sub(SELECTS));
        let candidates =
            near.iter().take(SELECTS).chain(far).filter(has_arm).copied().unique().take(TRIED).collect_vec();
        let refines = |&select: &Term| {
            paths.iter().zip(column).all(|(path, &own)| self.prover.suspects(path.at, Goal::Refines(own, select)))
        };
        candidates.into_iter().find(refines)
    }

    fn symbol_for(&mut self, paths: &[&Path], column: &[Term]) -> Term {
        let values = || paths.iter().map(|path| path.at).zip(column.iter().copied());
        let is_solid = values().all(|(at, value)| self.prover.is_solid(at, value, 3));
        let is_defined = values().all(|(at, value)| self.prover.is_evidently_defined(at, value));
        let terms = &mut *self.prover.terms;
        let sample = std::array::from_fn(|lane| terms.sample(column[lane % column.len()])[lane]);
        let symbol = terms.symbol_like(terms.ty_of(column[0]), sample, is_solid);
        if is_defined {
            terms.describe(symbol, Known { is_defined, ..Known::default() });
        }
        symbol
    }
}
