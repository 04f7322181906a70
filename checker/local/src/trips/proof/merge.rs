//! Makes one path of several that have come to the same stops.
//!
//! A value that differs between them becomes an unknown, which stands for the target's. The source's gets the same one if
//! the target's refines it on each way in. What is computed from such values is computed again, and so keeps its meaning.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_integers::Cond;
use tv_parser::ir::{Op, ValueId};

use super::{Merging, Path, Paths, Proof, Setback, Step};
use crate::Side;
use crate::trips::machine::{Lanes, Sort, Val};
use crate::trips::text::{Role, Site};

/// So many paths are merged whatever the strategy.
const CROWD: usize = 12;

/// One lane on each way in.
type Column = Vec<Val>;

/// What the target's lanes have become.
#[derive(Default)]
struct Merged {
    all: FxHashMap<Column, Val>,
    phis: Vec<(Column, Val)>,
}

impl<'m> Proof<'m, '_> {
    pub(super) fn merge(&mut self, paths: Paths<'m>) -> Step<Paths<'m>> {
        let is_at_loop = self.cycle(&paths[0], Side::Src).is_some();
        // How far the source has come in its loop is worth more than the paths that a merge would save.
        let is_precious = is_at_loop && paths[0].sides[Side::Src].is_back || self.merging == Merging::InCrowds;
        let is_end = !is_at_loop && matches!(self.instruction(&paths[0], Side::Src).op, Op::Ret(_));
        if paths.len() == 1
            || is_end
            || self.machine.is_paused(&paths[0].sides[Side::Tgt])
            || is_precious && paths.len() < CROWD
        {
            return Ok(paths);
        }
        let (mut ready, mut others) = (Vec::new(), Vec::new());
        for mut path in paths {
            match self.settle(&mut path) {
                _ if self.machine.with(&mut path.known).glance(Cond::FALSE) => {}
                Ok(()) => ready.push(path),
                Err(Setback::Stuck(_)) => others.push(path),
                Err(other) => return Err(other),
            }
        }
        if ready.len() > 1 {
            self.has_merged = true;
            ready = vec![self.unite(ready)?];
        }
        Ok(ready.into_iter().chain(others).collect())
    }

    fn unite(&mut self, mut ways: Paths<'m>) -> Step<Path<'m>> {
        let mut path =
            Path { count: None, lead: ways.iter().map(|way| way.lead).max().unwrap_or(0), ..ways[0].clone() };
        ways[1..].iter().for_each(|way| path.known.meet(&way.known));
        let memory = ways
            .iter()
            .map(|way| way.sides[Side::Src].memory)
            .all_equal_value()
            .unwrap_or_else(|_| self.machine.any_memory());
        let mut merged = Merged::default();
        for side in [Side::Tgt, Side::Src] {
            let (text, cursor) = (&self.machine.texts[side], &mut path.sides[side]);
            cursor.from = ways.iter().map(|way| way.sides[side].from).all_equal_value().ok().flatten();
            cursor.memory = memory;
            let (here, event) = (cursor.block, cursor.event);
            for block in text.flow.chain(here) {
                for (index, (inst, role)) in text.block(block).iter().enumerate() {
                    if block == here && event.map_or(!matches!(role, Role::Phi), |event| index == event) {
                        break;
                    }
                    if let Some(value) = inst.result {
                        self.machine.poll()?;
                        self.unite_value(&mut path, &mut ways, &mut merged, side, (value, (block, index)));
                    }
                }
            }
        }
        Ok(path)
    }

    fn unite_value(
        &mut self,
        path: &mut Path<'m>,
        ways: &mut [Path<'m>],
        merged: &mut Merged,
        side: Side,
        (value, site): (ValueId, Site),
    ) {
        let Some(all) =
            ways.iter().map(|way| way.sides[side].registers.get(&value).cloned()).collect::<Option<Vec<Lanes>>>()
        else {
            path.sides[side].registers.remove(&value);
            return;
        };
        if all.iter().all_equal() {
            return;
        }
        let (text, cursor) = (&self.machine.texts[side], &path.sides[side]);
        let is_phi = matches!(text.at(site).1, Role::Phi);
        let entry = cursor
            .from
            .filter(|_| site.0 == cursor.block && !cursor.is_back && ways.iter().all(|way| !way.sides[side].is_back));
        let incoming = entry.and_then(|from| text.phis(site.0).find(|phi| phi.value == value)?.from(from));
        // Only the values of the blocks that dominate this one have been merged.
        let made = incoming.and_then(|operand| text.site(operand.as_local()?));
        let recomputed = match incoming.filter(|_| made.is_none_or(|own| text.flow.dominates(own.0, site.0))) {
            Some(operand) => self.machine.operand(side, cursor, operand).ok(),
            None => self
                .machine
                .recompute(&mut path.known, side, site, |machine, _, one| machine.operand(side, cursor, one).ok()),
        };
        let mut lanes = Vec::new();
        for lane in 0..all[0].len() {
            let column: Column = all.iter().map(|lanes| lanes[lane]).collect();
            let mut found = column.iter().copied().all_equal_value().ok().or(merged.all.get(&column).copied());
            if found.is_none() && side == Side::Src && is_phi {
                found = self.partner(ways, merged, &column);
            }
            let own =
                found.or(recomputed.as_ref().map(|lanes| lanes[lane])).unwrap_or_else(|| self.symbol(ways, &column));
            self.carry_over(path, ways, &column, own);
            if side == Side::Tgt && is_phi {
                merged.phis.push((column.clone(), own));
            }
            merged.all.insert(column, own);
            lanes.push(own);
        }
        path.sides[side].registers.insert(value, lanes.into());
    }

    /// What a phi of the target has become that refines the source's value on each way in.
    fn partner(&mut self, ways: &mut [Path<'m>], merged: &Merged, column: &Column) -> Option<Val> {
        let mut refines = |theirs: &Column| {
            let mut all = ways.iter_mut().zip(column.iter().zip(theirs));
            all.all(|(way, (&src, &tgt))| {
                let refinement = self.machine.values.refinement(&mut way.known, src, tgt);
                refinement != Cond::FALSE && self.machine.with(&mut way.known).glance(refinement)
            })
        };
        merged.phis.iter().rev().take(24).find(|one| refines(&one.0)).map(|one| one.1)
    }

    fn symbol(&mut self, ways: &mut [Path<'m>], column: &Column) -> Val {
        let values = &mut self.machine.values;
        let object = column.iter().map(|&value| values[value].object).all_equal_value().ok();
        let is_solid =
            ways.iter_mut().zip(column).all(|(way, &value)| values.is_solid(&mut way.known, Cond::TRUE, value));
        let may_be_poison = !ways
            .iter_mut()
            .zip(column)
            .all(|(way, &value)| self.machine.with(&mut way.known).glance_not_poison(value));
        self.machine.values.symbol(self.machine.values[column[0]].sort, object, is_solid, may_be_poison)
    }

    /// Keeps that a value is defined on each way in, and that it is the same truth.
    fn carry_over(&mut self, path: &mut Path<'m>, ways: &mut [Path<'m>], column: &Column, own: Val) {
        let mut truths = Vec::new();
        for (way, &value) in ways.iter_mut().zip(column) {
            let mut c = self.machine.with(&mut way.known);
            if c.known.facts.evident(&c.values.algebra, c.values[value].poison) != Some(false) || !c.is_defined(value) {
                return;
            }
            let truth = (c.values[value].sort == Sort::BOOL).then(|| c.truth(value));
            truths.push(truth.and_then(|truth| c.known.facts.evident(&c.values.algebra, truth)));
        }
        let mut c = self.machine.with(&mut path.known);
        c.values.define(c.known, Cond::TRUE, own);
        if let Ok(Some(is_true)) = truths.into_iter().all_equal_value() {
            let truth = c.truth(own);
            c.assume(if is_true { truth } else { !truth });
        }
    }
}
