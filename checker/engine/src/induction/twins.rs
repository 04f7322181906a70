//! Guesses what each of the target's carriers is made from: one of the source's, or a place in memory.

use std::hash::{Hash, Hasher};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use tv_parser::ir::{CastOp, Flags, Inst, Op, Type, ValueId};
use tv_semantics::Behaviour;
use tv_semantics::summary::{Carrier, Schedule, Shape, Summary, Twin};
use tv_semantics::value::Value;
use tv_term::{Term, Terms};

use super::goals::Guess;
use super::pairing::is_telling;
use crate::joint::Joint;
use crate::joint::outline::Outline;
use crate::outcome::Side;
use crate::pair::Pair;

/// What each likeness of two carriers counts for.
const SAME_NAME: u32 = 100;
const SAME_START: u32 = 50;
const SAME_UPDATE: u32 = 15;
const SAME_WIDTH: u32 = 4;
const UNCLAIMED: u32 = 20;
const LIKELY_EXTENSION: u32 = 1;

/// How many phis and their inputs are looked through for a load.
const MAX_LOAD_SEARCH: usize = 8;

pub(super) struct Matcher<'m, 't> {
    pair: &'m Pair<'t>,
    shapes: &'m [Vec<Shape<'t>>; 2],
    /// Carriers with nothing in common but their type may be tried.
    thorough: bool,
    banned: FxHashSet<(usize, Carrier, Twin)>,
    /// The loads that have been tried as what a phi mirrors.
    mirrored: FxHashSet<(Carrier, ValueId)>,
    scores: FxHashMap<(usize, Carrier), u32>,
}

impl<'m, 't> Matcher<'m, 't> {
    /// Starts with the phis that the text alone pairs off: by name, or else by position.
    pub fn new(pair: &'m Pair<'t>, shapes: &'m [Vec<Shape<'t>>; 2], outline: &mut Outline, thorough: bool) -> Self {
        let mut matcher = Matcher {
            pair,
            shapes,
            thorough,
            banned: FxHashSet::default(),
            mirrored: FxHashSet::default(),
            scores: FxHashMap::default(),
        };
        for index in outline.loops[1].keys().copied().collect_vec() {
            let Some(source) = outline.source(outline.schedule(Side::Tgt, index).class) else { continue };
            let (ours, theirs) = (matcher.phis(Side::Src, source), matcher.phis(Side::Tgt, index));
            let aligned = ours.iter().map(|phi| &phi.1.ty).eq(theirs.iter().map(|phi| &phi.1.ty))
                && outline.schedule(Side::Src, source).rotate == 0;
            for (position, &(carrier, phi)) in theirs.iter().enumerate() {
                let name = matcher.name(Side::Tgt, carrier);
                let found = match name {
                    Some(_) => {
                        ours.iter().find(|other| matcher.name(Side::Src, other.0) == name && other.1.ty == phi.ty)
                    }
                    None => ours.get(position).filter(|other| aligned && matcher.name(Side::Src, other.0).is_none()),
                };
                let width = match phi.ty {
                    Type::Int(width) => width,
                    Type::Ptr(space) => pair.env.layout.pointer_bits(space),
                    _ => continue,
                };
                if let Some(&(twin, _)) = found {
                    let score = if name.is_some() {
                        2 * SAME_NAME
                    } else {
                        SAME_START + 3 * SAME_UPDATE + UNCLAIMED + SAME_WIDTH
                    };
                    matcher.adopt(outline, (index, carrier), Twin { carrier: twin, width, signed: true }, score);
                }
            }
        }
        matcher
    }

    fn phis(&self, side: Side, index: usize) -> Vec<(Carrier, &'t Inst)> {
        let header = self.pair.unit(side).function.block(self.shapes[side as usize][index].header);
        let phis = header.insts.iter().filter(|inst| inst.op.is_phi());
        phis.filter_map(|phi| Some((Carrier::Register(phi.result?), &**phi))).collect()
    }

    fn name(&self, side: Side, carrier: Carrier) -> Option<&'t str> {
        let Carrier::Register(value) = carrier else { return None };
        Some(&*self.pair.unit(side).function.values[value.0 as usize]).filter(|name| is_telling(name))
    }

    /// The names of the registers that a phi takes.
    fn inputs(&self, side: Side, index: usize, carrier: Carrier) -> Vec<&'t str> {
        let phi = self.phis(side, index).into_iter().find(|phi| phi.0 == carrier);
        let Some(Op::Phi { incoming, .. }) = phi.map(|phi| &phi.1.op) else { return Vec::new() };
        incoming.iter().filter_map(|(operand, _)| self.name(side, Carrier::Register(operand.as_local()?))).collect()
    }

    fn adopt(&mut self, outline: &mut Outline, (index, carrier): (usize, Carrier), twin: Twin, score: u32) {
        schedule(outline, index).twins.insert(carrier, twin);
        self.scores.insert((index, carrier), score);
    }

    pub fn ban(&mut self, outline: &mut Outline, index: usize, carrier: Carrier) {
        let schedule = schedule(outline, index);
        schedule.mirrors.remove(&carrier);
        self.banned.extend(schedule.twins.remove(&carrier).map(|twin| (index, carrier, twin)));
        self.scores.remove(&(index, carrier));
    }

    /// Of the guesses that a model breaks, the lowest is given up. One that fails on entry can blame no other.
    pub fn confidence(&self, guess: &Guess) -> (bool, u32) {
        match *guess {
            Guess::Twin { index, carrier, on_entry } => (!on_entry, self.scores[&(index, carrier)]),
            Guess::Object { .. } => (true, SAME_START),
        }
    }

    /// Drops the twins that do not fit an encoding, and finds new ones. Says whether anything changed.
    pub fn improve(
        &mut self,
        w: &mut Joint,
        outline: &mut Outline,
        [src, tgt]: [&Behaviour; 2],
        settled: bool,
    ) -> bool {
        let mut changed = false;
        for theirs in &tgt.summaries {
            let Some(ours) = src.summaries.iter().find(|ours| ours.class == theirs.class) else { continue };
            for &carrier in theirs.entry.values.keys().filter(|carrier| carrier.is_value()) {
                changed |= self.improve_one(w, outline, [ours, theirs], carrier, settled);
            }
        }
        changed
    }

    fn improve_one(
        &mut self,
        w: &mut Joint,
        outline: &mut Outline,
        [ours, theirs]: [&Summary; 2],
        carrier: Carrier,
        settled: bool,
    ) -> bool {
        let (index, value) = (theirs.index, &theirs.entry.values[&carrier]);
        let Schedule { twins, mirrors, .. } = outline.schedule(Side::Tgt, index);
        let current = twins.get(&carrier).copied();
        let fitting =
            |twin: Twin| ours.entry.values.get(&twin.carrier).is_some_and(|one| fits(w.t, one, value, twin.width));
        if mirrors.contains_key(&carrier) {
            return false;
        }
        if current.is_some_and(|twin| !fitting(twin)) {
            self.ban(outline, index, carrier);
            return true;
        }
        let claimed = twins.iter().filter(|one| *one.0 != carrier).map(|one| one.1.carrier).collect_vec();
        let ranked = self.candidates(w, [ours, theirs], carrier, &claimed);
        let ranked = ranked.into_iter().sorted_by_key(|one| u32::MAX - one.0).collect_vec();
        // A twin gives way only to one with a higher score than any before, so this ends.
        let least = self.scores.get(&(index, carrier)).map_or(0, |score| score + 1);
        if let Some(&(score, twin, _)) = ranked.iter().find(|one| one.0 >= least && one.2) {
            self.adopt(outline, (index, carrier), twin, score);
            return current != Some(twin);
        }
        if current.is_some() || !settled {
            return false;
        }
        if let Some(load) = self.loads(index, carrier).into_iter().find(|&load| self.mirrored.insert((carrier, load))) {
            schedule(outline, index).mirrors.insert(carrier, load);
            self.scores.insert((index, carrier), SAME_WIDTH);
            return true;
        }
        let spare = |twin: &Twin| !claimed.contains(&twin.carrier) && twin.width == w.t.width(value[0].bits);
        let Some(&(score, twin, _)) = ranked.iter().find(|one| self.thorough && spare(&one.1)) else { return false };
        self.adopt(outline, (index, carrier), twin, score);
        true
    }

    /// The plain loads whose results a phi of the target takes, directly or through other phis.
    fn loads(&self, index: usize, carrier: Carrier) -> Vec<ValueId> {
        let function = self.pair.unit(Side::Tgt).function;
        let definition = |value: ValueId| function.insts().find(|inst| inst.result == Some(value));
        let mut values = self
            .phis(Side::Tgt, index)
            .iter()
            .filter(|phi| phi.0 == carrier)
            .filter_map(|phi| phi.1.result)
            .collect_vec();
        let (mut loads, mut next) = (Vec::new(), 0);
        while let Some(&value) = values.get(next).filter(|_| next < MAX_LOAD_SEARCH) {
            next += 1;
            match definition(value).map(|inst| &inst.op) {
                Some(Op::Load { access, .. }) if !access.volatile && access.atomic.is_none() => loads.push(value),
                Some(Op::Phi { incoming, .. }) => {
                    let inputs = incoming.iter().filter_map(|(operand, _)| operand.as_local());
                    values.extend(inputs.filter(|input| !values.contains(input)).collect_vec());
                }
                _ => {}
            }
        }
        // One before the loop is the likeliest.
        let inside = &self.shapes[1][index].insts;
        loads.sort_by_key(|&load| inside.iter().any(|inst| inst.result == Some(load)));
        loads
    }

    /// Whether the source's loop treats a register as signed.
    fn is_signed(&self, index: usize, carrier: Carrier) -> bool {
        let uses =
            |inst: &&&Inst| inst.op.operands().iter().any(|one| one.as_local().map(Carrier::Register) == Some(carrier));
        let users = self.shapes[0][index].insts.iter().filter(uses).collect_vec();
        users.iter().any(|inst| matches!(inst.op, Op::Cast { op: CastOp::SExt, .. }))
            || users.iter().all(|inst| !matches!(inst.op, Op::Cast { op: CastOp::ZExt, .. }))
                && users.iter().any(|inst| inst.op.flags().has(Flags::NSW))
    }

    /// Each possible twin with its score, and whether its name or its first value speaks for it.
    fn candidates(
        &self,
        w: &mut Joint,
        [ours, theirs]: [&Summary; 2],
        carrier: Carrier,
        claimed: &[Carrier],
    ) -> Vec<(u32, Twin, bool)> {
        let (t, value) = (w.t, &theirs.entry.values[&carrier]);
        let Some(&first) = value.first() else { return Vec::new() };
        let (start, name) = (w.first_member(first).bits, self.name(Side::Tgt, carrier));
        let inputs = self.inputs(Side::Tgt, theirs.index, carrier);
        let update = |summary: &Summary, carrier| summary.end.as_ref().map(|end| end.values[&carrier][0].bits);
        let stride = |summary: &Summary, carrier| {
            t.as_const(t.sub(update(summary, carrier)?, summary.start.values[&carrier][0].bits))?.to_i64()
        };
        let mut found = Vec::new();
        for (&other, entry) in ours.entry.values.iter().filter(|(other, entry)| other.is_value() && !entry.is_empty()) {
            let width = t.width(entry[0].bits);
            let strides = stride(ours, other).zip(stride(theirs, carrier));
            if !fits(t, entry, value, width) || strides.is_some_and(|(a, b)| a != b) {
                continue;
            }
            for signed in [true, false].into_iter().take(if width < t.width(start) { 2 } else { 1 }) {
                let twin = Twin { carrier: other, width, signed };
                let made = twin.resize(t, w.first_member(entry[0]).bits, t.width(start));
                if self.banned.contains(&(theirs.index, carrier, twin)) || t.eq(made, start) == Term::FALSE {
                    continue;
                }
                let likenesses = [
                    (name.is_some() && self.name(Side::Src, other) == name, SAME_NAME),
                    (made == start && w.has_undef(entry) == w.has_undef(value), SAME_START),
                    (self.inputs(Side::Src, ours.index, other).iter().any(|input| inputs.contains(input)), SAME_UPDATE),
                    (stride(ours, other) == stride(theirs, carrier), SAME_UPDATE),
                    (width < t.width(start) && signed == self.is_signed(ours.index, other), LIKELY_EXTENSION),
                    (
                        update(ours, other).map(|a| form(t, a, 3)) == update(theirs, carrier).map(|b| form(t, b, 3)),
                        SAME_UPDATE,
                    ),
                    (width == t.width(start), SAME_WIDTH),
                    (!claimed.contains(&other), UNCLAIMED),
                ];
                found.push((
                    likenesses.iter().filter(|one| one.0).map(|one| one.1).sum(),
                    twin,
                    likenesses[0].0 || likenesses[1].0,
                ));
            }
        }
        found
    }
}

fn schedule(outline: &mut Outline, index: usize) -> &mut Schedule {
    outline.loops[1].get_mut(&index).expect("only summarised loops have twins")
}

/// Whether a value of the target can be made by resizing each scalar of the source's from `width`.
fn fits(t: &Terms, ours: &Value, theirs: &Value, width: u32) -> bool {
    let alike = |(a, b): (&tv_semantics::value::Scalar, &tv_semantics::value::Scalar)| {
        let pointers = [a, b].map(|scalar| scalar.provenance != Term::FALSE);
        t.width(a.bits) == width && (pointers == [false; 2] || pointers == [true; 2] && t.width(b.bits) == width)
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(alike)
}

/// A hash of the top of a term that ignores which unknowns it has.
fn form(t: &Terms, term: Term, depth: u32) -> u64 {
    if t.is_const(term) {
        return term.index() as u64;
    }
    let mut hasher = FxHasher::default();
    std::mem::discriminant(&t.op(term)).hash(&mut hasher);
    let children = t.children(term).into_iter().filter(|_| depth > 0);
    children.fold(0u64, |sum, child| sum.wrapping_add(form(t, child, depth - 1))).hash(&mut hasher);
    hasher.finish()
}
