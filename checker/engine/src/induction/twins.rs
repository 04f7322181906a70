//! Guesses which of the source's carriers each of the target's is made from.

use std::hash::{Hash, Hasher};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use tv_parser::ir::{Inst, Op, Type};
use tv_semantics::summary::{Carrier, Outline, Shape, Summary, Twin};
use tv_semantics::value::Value;
use tv_semantics::{Behaviour, Pair, Side, World};
use tv_term::{Term, Terms};

use super::goals::Guess;
use super::pairing::is_telling;

/// What each likeness of two carriers counts for.
const SAME_NAME: u32 = 100;
const SAME_START: u32 = 50;
const SAME_UPDATE: u32 = 15;
const SAME_WIDTH: u32 = 4;
const UNCLAIMED: u32 = 2;

pub(super) struct Matcher<'m, 't> {
    pair: &'m Pair<'t>,
    shapes: &'m [Vec<Shape<'t>>; 2],
    /// Carriers with nothing in common but their type may be tried.
    thorough: bool,
    banned: FxHashSet<(usize, Carrier, Twin)>,
    scores: FxHashMap<(usize, Carrier), u32>,
}

impl<'m, 't> Matcher<'m, 't> {
    /// Starts with the phis that the text alone pairs off: by name, or else by position.
    pub fn new(pair: &'m Pair<'t>, shapes: &'m [Vec<Shape<'t>>; 2], outline: &mut Outline, thorough: bool) -> Self {
        let mut matcher =
            Matcher { pair, shapes, thorough, banned: FxHashSet::default(), scores: FxHashMap::default() };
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
                    Type::Ptr(space) => pair.layout.pointer_bits(space),
                    _ => continue,
                };
                if let Some(&(twin, _)) = found {
                    let score = if name.is_some() { SAME_NAME } else { SAME_WIDTH };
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
        outline.add(Side::Tgt, index, Some(outline.schedule(Side::Tgt, index).class)).twins.insert(carrier, twin);
        self.scores.insert((index, carrier), score);
    }

    pub fn ban(&mut self, outline: &mut Outline, index: usize, carrier: Carrier) {
        let twin = outline.loops[1].get_mut(&index).and_then(|schedule| schedule.twins.remove(&carrier));
        self.banned.extend(twin.map(|twin| (index, carrier, twin)));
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
        w: &mut World,
        outline: &mut Outline,
        [src, tgt]: [&Behaviour; 2],
        settled: bool,
    ) -> bool {
        let mut changed = false;
        for theirs in &tgt.summaries {
            let Some(ours) = src.summaries.iter().find(|ours| ours.class == theirs.class) else { continue };
            for (&carrier, value) in theirs.entry.values.iter().filter(|(carrier, _)| carrier.is_value()) {
                let twins = &outline.schedule(Side::Tgt, theirs.index).twins;
                if let Some(twin) = twins.get(&carrier) {
                    if ours.entry.values.get(&twin.carrier).is_some_and(|other| fits(w.t, other, value, twin.width)) {
                        continue;
                    }
                    self.ban(outline, theirs.index, carrier);
                    changed = true;
                }
                let claimed = outline.schedule(Side::Tgt, theirs.index).twins.values().map(|twin| twin.carrier);
                let least = if settled && self.thorough { SAME_WIDTH + UNCLAIMED } else { SAME_START };
                let best = self.candidates(w, [ours, theirs], carrier, &claimed.collect_vec());
                if let Some((score, twin)) = best.into_iter().rev().max_by_key(|one| one.0).filter(|one| one.0 >= least)
                {
                    self.adopt(outline, (theirs.index, carrier), twin, score);
                    changed = true;
                }
            }
        }
        changed
    }

    fn candidates(
        &self,
        w: &mut World,
        [ours, theirs]: [&Summary; 2],
        carrier: Carrier,
        claimed: &[Carrier],
    ) -> Vec<(u32, Twin)> {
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
                    (made == start, SAME_START),
                    (self.inputs(Side::Src, ours.index, other).iter().any(|input| inputs.contains(input)), SAME_UPDATE),
                    (strides.is_some(), SAME_UPDATE),
                    (
                        update(ours, other).map(|a| form(t, a, 3)) == update(theirs, carrier).map(|b| form(t, b, 3)),
                        SAME_UPDATE,
                    ),
                    (width == t.width(start), SAME_WIDTH),
                    (!claimed.contains(&other), UNCLAIMED),
                ];
                found.push((likenesses.iter().filter(|one| one.0).map(|one| one.1).sum(), twin));
            }
        }
        found
    }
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
