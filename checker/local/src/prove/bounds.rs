//! The [`Bounds`] of a term at a point, from its operands, from the ways into its join, and from the conditions that speak of it.

use smallvec::SmallVec;
use tv_parser::ir::{BinaryOp, Flags};
use tv_term::work;

use super::{At, Fact, Facts, Goal, Prover};
use crate::term::{Bounds, Head, Kind, Term};

/// How many terms one question looks at anew.
const LOOKED_AT: u32 = 400;
/// How many facts about one term are used, from the newest.
const USED: usize = 8;

impl Prover<'_> {
    /// `None` unless the term is an integer of at most 64 bits.
    pub fn bounds(&mut self, at: At, term: Term) -> Option<Bounds> {
        self.bounds_within(at, term, &mut { LOOKED_AT })
    }

    /// Whether the term is poison or has these bounds.
    pub fn is_bounded(&mut self, at: At, term: Term, wanted: Bounds) -> bool {
        self.bounds(at, term).is_some_and(|own| wanted.allows(own)) || self.checks(at, Goal::Bounded(term, wanted))
    }

    /// Whether `tgt` is the operation of `src` with more flags, none of which can fail on the source's operands.
    pub(super) fn keeps_flags(&mut self, at: At, src: Term, tgt: Head) -> bool {
        let (ours, args) = (self.terms.head(src), self.terms.args(src).clone());
        let new = Flags::KEYWORDS.iter().map(|one| one.1).filter(|&flag| tgt.flags.has(flag) && !ours.flags.has(flag));
        let new = new.fold(Flags::NONE, |all, flag| all | flag);
        if (ours.kind, ours.ty) != (tgt.kind, tgt.ty) || !self.terms.is_arithmetic(src) {
            return false;
        }
        if let Kind::Offset(_) = ours.kind {
            let is_forward = |index: Bounds| index.signed.0 >= 0;
            return new == Flags::NUW
                && ours.flags.has(Flags::NUSW)
                && self.bounds(at, args[1]).is_some_and(is_forward);
        }
        let args = args.into_iter().map(|arg| self.bounds(at, arg)).collect::<Option<SmallVec<[_; 3]>>>();
        let both = args.zip(self.terms.int_width(ours.ty));
        both.is_some_and(|(args, width)| !Bounds::forward(Head { flags: new, ..tgt }, width, &args).1)
    }

    fn bounds_within(&mut self, at: At, term: Term, left: &mut u32) -> Option<Bounds> {
        let (head, width) = (self.terms.head(term), self.terms.int_width(self.terms.ty_of(term))?);
        let at = self.facts.last_bound(at);
        let key = (at, term);
        match (head.kind, self.bounded.get(&key)) {
            (Kind::Int(value), _) => return Some(Bounds::exactly(width, value)),
            (_, Some(&known)) => return Some(known),
            _ if *left == 0 => return Some(Bounds::any(width)),
            _ => *left -= 1,
        }
        work::spend(40);
        let mut bounds = self.by_form(at, term, width, left).unwrap_or(Bounds::any(width));
        // Conditions may lead back here.
        self.bounded.insert(key, bounds);
        let facts: SmallVec<[Fact; USED]> = self.facts.on(at, term).take(USED).collect();
        for fact in facts.into_iter().rev() {
            let found = match fact {
                Fact::Bounded(_, own) => Some(own),
                Fact::True(condition) => self.implied(at, condition, Bounds::exactly(1, 1), term, left),
                Fact::TrueOrPoison(condition) if self.is_total(condition, term) => {
                    self.implied(at, condition, Bounds::exactly(1, 1), term, left)
                }
                Fact::Defined(filtered) => self.implied(at, filtered, Bounds::any(width), term, left),
                _ => None,
            };
            bounds = found.map_or(bounds, |found| bounds.and(found));
            self.bounded.insert(key, bounds);
        }
        Some(bounds)
    }

    fn by_form(&mut self, at: At, term: Term, width: u32, left: &mut u32) -> Option<Bounds> {
        if let Some((low, high)) = self.terms.known(term).and_then(|known| known.range) {
            return Some(Bounds::within(width, low, high));
        }
        let (head, args) = (self.terms.head(term), self.terms.args(term).clone());
        match head.kind {
            Kind::Symbol(_) => {
                let join = self.joins[*self.joined.get(&term)?].clone();
                if !self.joined_bounds.contains_key(&term) {
                    let index = join.symbols.iter().position(|&own| own == term)?;
                    let mut ways = join.ways.iter().map(|(way, values)| self.bounds_within(*way, values[index], left));
                    let first = ways.next()??;
                    let all = ways.try_fold(first, |all, own| Some(all.or(own?)))?;
                    self.joined_bounds.insert(term, all);
                }
                self.joined_bounds.get(&term).copied()
            }
            Kind::Frozen(_) if self.is_evidently_defined(at, args[0]) => self.bounds_within(at, args[0], left),
            Kind::Frozen(_) | Kind::Reload => None,
            // The condition and an arm agree only if they see one value.
            Kind::Select => {
                let condition = self.bounds_within(at, args[0], left)?;
                let mut arm = |arm: Term, bit| {
                    let own = self.bounds_within(at, arm, left)?;
                    let is_seen = self.is_solid(at, arm, 4) && Facts::operands(self.terms, args[0]).contains(&arm);
                    let chosen =
                        is_seen.then(|| self.implied(at, args[0], Bounds::exactly(1, bit), arm, left)).flatten();
                    Some(chosen.map_or(own, |chosen| own.and(chosen)))
                };
                Some(Bounds::forward(head, width, &[condition, arm(args[1], 1)?, arm(args[2], 0)?]).0)
            }
            _ if self.terms.is_arithmetic(term) => {
                let args = args.into_iter().map(|arg| self.bounds_within(at, arg, left));
                Some(Bounds::forward(head, width, &args.collect::<Option<SmallVec<[_; 3]>>>()?).0)
            }
            _ => None,
        }
    }

    /// The bounds of `part`, if `whole` is not poison and has these, whatever the undefs in it are.
    fn implied(&mut self, at: At, whole: Term, bounds: Bounds, part: Term, left: &mut u32) -> Option<Bounds> {
        if whole == part {
            return Some(bounds);
        }
        let (head, args) = (self.terms.head(whole), self.terms.args(whole).clone());
        let leads_there = |&arg: &Term| Facts::operands(self.terms, arg).contains(&part);
        let index = args.iter().position(leads_there).filter(|_| Facts::is_transparent(self.terms, whole))?;
        let args_bounds =
            args.iter().map(|&arg| self.bounds_within(at, arg, left)).collect::<Option<SmallVec<[_; 3]>>>()?;
        let own = Bounds::backward(head, bounds, &args_bounds, index)?;
        self.implied(at, args[index], own, part, left)
    }

    /// Whether `whole` is poison only if `part` is.
    fn is_total(&self, whole: Term, part: Term) -> bool {
        let head = self.terms.head(whole);
        let is_plain = head.flags == Flags::NONE
            && matches!(head.kind, Kind::Compare(_) | Kind::Binary(BinaryOp::And | BinaryOp::Add) | Kind::Cast(_));
        whole == part
            || self.terms.as_int(whole).is_some()
            || is_plain
                && Facts::is_transparent(self.terms, whole)
                && self.terms.args(whole).iter().all(|&arg| {
                    self.terms.as_int(arg).is_some()
                        || Facts::operands(self.terms, arg).contains(&part) && self.is_total(arg, part)
                })
    }
}
