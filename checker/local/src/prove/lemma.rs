//! Lemmas: the part of a goal in which the two sides differ, with the facts that bear on it, for the solver.
//!
//! A lemma *opens* some terms and takes the rest for unknown values, so it proves more than is asked. It is tried small
//! first, then with facts, then wider.

use std::collections::VecDeque;
use std::time::Instant;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{BinaryOp, CastOp};
use tv_solver::{Answer, Solver};
use tv_term::work;

use super::encode::{self, Query, Region};
use super::{At, Doubt, Fact, GLANCE, Goal, JoinId, Outcome, Prover, Setting};
use crate::program::Use;
use crate::tag::{Object, Origin};
use crate::term::{Address, Args, Bounds, Kind, Term, Terms};

/// How many terms of one side are searched for what it shares with the other.
const SEARCHED: usize = 128;
const MOST_OPEN: usize = 160;
const MOST_BOUNDED: usize = 24;
/// For one query, if its goal is a guess and if it is needed.
const WORK: [u64; 2] = [work::millis(60), work::millis(400)];
/// How far back conditions and other facts are searched, and how many of each are used.
const CONDITIONS: (usize, usize) = (256, 20);
const ACCESSES: (usize, usize) = (96, 6);

/// The solver, with the answers that it has given. Lemmas name their unknowns in order, so like ones are one query.
pub(crate) struct Oracle {
    terms: tv_term::Terms,
    options: tv_solver::Options,
    /// Whether each query has no model, or the work that was too little to tell.
    answers: FxHashMap<Query, Result<bool, u64>>,
}

impl Oracle {
    pub fn new(options: tv_solver::Options) -> Oracle {
        Oracle { terms: tv_term::Terms::new(), options, answers: FxHashMap::default() }
    }

    /// Whether the query has no model.
    fn refutes(&mut self, query: Query, effort: u64, deadline: Instant) -> bool {
        let known = self.answers.get(&query).copied().filter(|known| known.err().is_none_or(|spent| spent >= effort));
        let answer = known.unwrap_or_else(|| {
            let check =
                || Solver::new(&self.terms, self.options.clone()).check(&query.facts, &[query.failure], deadline);
            match work::within(effort, check) {
                Answer::Unsat => Ok(true),
                Answer::Sat(_) => Ok(false),
                Answer::Unknown(_) => Err(effort),
            }
        });
        self.answers.insert(query, answer);
        answer == Ok(true)
    }
}

/// How much of a goal is opened.
#[derive(Clone, Copy)]
struct Width {
    /// How many operations deep into what both sides share.
    shared: u32,
    /// How many operations deep into a fact; 0 for no facts.
    facts: u32,
}

const WIDTHS: [Width; 3] =
    [Width { shared: 0, facts: 0 }, Width { shared: 1, facts: 4 }, Width { shared: 6, facts: 8 }];

/// The terms that the arithmetic of `roots` is made of, nearest first.
fn parts(terms: &Terms, roots: &[Term], most: usize) -> Vec<Term> {
    let mut all = roots.iter().copied().filter(|&root| !terms.is_literal(root)).unique().collect_vec();
    let mut next = 0;
    while next < all.len() && all.len() < most {
        for &input in terms.inputs(all[next]) {
            if !terms.is_literal(input) && !all.contains(&input) {
                all.push(input);
            }
        }
        next += 1;
    }
    all
}

impl Prover<'_> {
    pub(super) fn lemma(&mut self, at: At, goal: Goal) -> Outcome {
        let (src, tgt) = match goal {
            Goal::Refines(src, tgt) => (Some(src).filter(|&src| src != Terms::TRUE), tgt),
            Goal::Defined(tgt) | Goal::TrueOrPoison(tgt) | Goal::Bounded(tgt, _) => (None, tgt),
            Goal::Memory(..) | Goal::Access(..) | Goal::Made(_) => return Err(Doubt(None)),
        };
        let conditions = self.facts.conditions(at).take(4).filter_map(|point| self.facts.fact(point).subject());
        let roots = src.map_or_else(|| conditions.collect(), |src| vec![src]);
        let ours = parts(self.terms, &roots, SEARCHED);
        // What holds of a term unless it is poison need not hold of one that refines it.
        let may_align = matches!(goal, Goal::Refines(..) | Goal::Defined(_));
        let aligned = if may_align { self.align(at, &ours, src, tgt, true) } else { tgt };
        if Some(aligned) == src {
            return Ok(());
        }
        let (mut last, mut opened) = (None, Vec::new());
        for (stage, width) in
            WIDTHS.into_iter().enumerate().skip(usize::from(src.is_none_or(|src| !self.terms.look_alike(src, aligned))))
        {
            // A term of the source may be poison where the one that it stands for is not.
            let tgt = if stage == 2 && aligned != tgt { self.align(at, &ours, src, tgt, false) } else { aligned };
            let goal = match goal {
                Goal::Refines(src, _) => Goal::Refines(src, tgt),
                Goal::Defined(_) => Goal::Defined(tgt),
                Goal::Bounded(_, bounds) => Goal::Bounded(tgt, bounds),
                _ => Goal::TrueOrPoison(tgt),
            };
            let mut region = self.region(at, src, tgt, &ours, width);
            work::spend(1_000 + 100 * region.terms.len() as u64);
            region.is_wide = stage + 1 == WIDTHS.len() && self.patience > 3 * GLANCE;
            if stage > 0 {
                self.add_bounds(at, &mut region);
            }
            let query = encode::query(&self.oracle.terms, self.terms, &region, goal);
            opened = region.terms;
            if let Some(query) = query.filter(|query| Some(query) != last.as_ref()) {
                last = Some(query.clone());
                let (effort, before) = (WORK[usize::from(self.patience > 3 * GLANCE)], work::done());
                let holds = self.oracle.refutes(query, effort, self.setting.deadline);
                log::trace!("lemma {stage} {holds} in {} ticks: {}", work::done() - before, goal.show(self.terms));
                if holds {
                    return Ok(());
                }
            }
        }
        self.patience = self.patience.saturating_sub(1);

        let theirs = parts(self.terms, &[aligned], SEARCHED);
        self.doubted.extend(
            theirs
                .iter()
                .chain(ours.iter().filter(|_| src.is_some()))
                .filter(|term| self.carried.contains(term))
                .take(6),
        );
        let [only_ours, only_theirs] = [(&ours, &theirs), (&theirs, &ours)]
            .map(|(own, other)| own.iter().copied().filter(|one| !other.contains(one)).collect_vec());
        self.wish(&only_theirs, &only_ours);
        self.wish(&only_ours, &only_theirs);
        let differing = if src.is_some() { [only_ours, only_theirs].concat() } else { only_theirs };
        let join = self.latest_join(differing, |term| ours.contains(&term) && theirs.contains(&term));
        if join.is_some() || !self.is_thorough && src.is_some() {
            return Err(Doubt(join));
        }
        let support = theirs.iter().chain(&src).fold(0, |all, &term| all | self.terms.support(term));
        let knows = |point| match self.facts.fact(point) {
            Fact::Join(join) if self.joins[join].support & support != 0 => Some(join),
            _ => None,
        };
        let informed = self.facts.conditions(at).take(if self.is_thorough { 32 } else { 6 }).find_map(knows);
        let shared = opened.iter().filter(|_| self.is_thorough).filter_map(|term| self.joined.get(term).copied()).max();
        Err(Doubt(informed.max(shared)))
    }

    /// The latest join whose symbols are in the terms, or in the loads among them.
    pub(super) fn latest_join(&self, mut pending: Vec<Term>, is_shared: impl Fn(Term) -> bool) -> Option<JoinId> {
        let (mut latest, mut next) = (None, 0);
        while next < pending.len().min(SEARCHED) {
            let term = pending[next];
            latest = latest.max(self.joined.get(&term).copied());
            for &arg in self.terms.args(term) {
                let arg = self.under_stores(arg);
                if !is_shared(arg) && !pending.contains(&arg) {
                    pending.push(arg);
                }
            }
            next += 1;
        }
        latest
    }

    /// Notes that the loops' symbols among `own` might be equal to some of `other`.
    fn wish(&mut self, own: &[Term], other: &[Term]) {
        for &symbol in own.iter().filter(|term| self.carried.contains(term)).take(3) {
            let fitting = other.iter().filter(|&&term| self.terms.ty_of(term) == self.terms.ty_of(symbol));
            self.wishes.extend(fitting.take(4).map(|&term| (symbol, term)));
        }
    }

    /// `tgt` with parts of it replaced by terms among `ours` that they refine: its loads and the like, and its
    /// `arithmetic` too if that is asked for.
    fn align(&mut self, at: At, ours: &[Term], src: Option<Term>, tgt: Term, arithmetic: bool) -> Term {
        let theirs = parts(self.terms, &[tgt], SEARCHED);
        let (mut map, mut pending, mut order) = (FxHashMap::default(), VecDeque::from([tgt]), Vec::new());
        while let Some(term) = pending.pop_front().filter(|_| order.len() < SEARCHED) {
            if self.terms.is_literal(term) || ours.contains(&term) || map.contains_key(&term) || order.contains(&term) {
                continue;
            }
            let kind = self.terms.kind(term);
            let is_opaque = !self.terms.is_arithmetic(term) || kind == Kind::Reload;
            let is_load = |kind| matches!(kind, Kind::Load | Kind::Reload);
            let fits = |&&own: &&Term| {
                let is_root = term == tgt && (Some(own) == src || !is_opaque);
                !is_root && self.terms.ty_of(own) == self.terms.ty_of(term)
            };
            let is_telling = self.terms.ty_of(term) != Terms::BOOL;
            let alike = ours.iter().filter(fits).filter(|&&own| {
                self.terms.look_alike(own, term)
                    && (is_opaque || arithmetic && (is_telling || self.terms.kind(own) == kind))
            });
            let others = ours.iter().filter(fits).filter(|&&own| {
                let other = self.terms.kind(own);
                is_opaque
                    && !self.terms.look_alike(own, term)
                    && !theirs.contains(&own)
                    && (other == kind || is_load(other) && is_load(kind))
            });
            let candidates = alike
                .sorted_by_key(|&&own| self.terms.age_gap(own, term))
                .take(2)
                .chain(others.take(2))
                .copied()
                .collect_vec();
            if let Some(own) = candidates.into_iter().find(|&own| self.prove(at, Goal::Refines(own, term))) {
                map.insert(term, own);
            } else if is_opaque {
                let same = self.forward_again(at, term, true);
                map.insert(term, self.in_terms_of(at, ours, same).unwrap_or(same));
            } else if !matches!(kind, Kind::Frozen(_)) {
                order.push(term);
                pending.extend(self.terms.inputs(term));
            }
        }
        for term in order.into_iter().sorted() {
            let args: Args = self.terms.args(term).iter().map(|arg| *map.get(arg).unwrap_or(arg)).collect();
            map.insert(term, self.terms.apply(self.terms.head(term), args));
        }
        *map.get(&tgt).unwrap_or(&tgt)
    }

    fn region(&self, at: At, src: Option<Term>, tgt: Term, ours: &[Term], width: Width) -> Region {
        let theirs = parts(self.terms, &[tgt], SEARCHED);
        let Setting { null_is_valid, may_leave_null, .. } = *self.setting;
        let keeps_object = self.may_be_uncaptured(tgt);
        let mut region = Region { null_is_valid, may_leave_null, keeps_object, ..Region::default() };
        // Each term comes with how much further it may be opened, and whether it is only compared or subtracted.
        let unshared = if src.is_some() { 4 * width.shared + 24 } else { 2 * width.shared + 4 };
        let mut pending: VecDeque<_> = [tgt].into_iter().chain(src).map(|root| (root, unshared, false)).collect();
        let mut seen = FxHashSet::default();
        while let Some((term, mut depth, is_relative)) = pending.pop_front() {
            if self.terms.is_literal(term) || !seen.insert(term) {
                continue;
            }
            region.terms.push(term);
            if ours.contains(&term) && theirs.contains(&term) {
                depth = depth.min(width.shared);
            }
            let is_racy = self.terms.kind(term) == Kind::Reload && theirs.contains(&term);
            if depth > 0 && region.open.len() < MOST_OPEN && !is_racy && self.may_open(term, is_relative) {
                region.open.insert(term);
                pending.extend(self.terms.inputs(term).iter().map(|&input| (input, depth - 1, self.relates(term))));
            }
        }
        if width.facts > 0 {
            self.add_facts(at, &mut region, &mut seen, width.facts);
        }
        for &term in region.terms.iter().sorted() {
            let by_parts = || {
                let is_solid = |input: &Term| region.solid.contains(input) || self.terms.is_solid(*input);
                self.terms.kind(term) != Kind::Reload && self.terms.inputs(term).iter().all(is_solid)
            };
            let is_open = region.open.contains(&term);
            if is_open && by_parts() || self.is_solid(at, term, if is_open { 0 } else { 4 }) {
                region.solid.insert(term);
            }
        }
        region
    }

    /// Adds the bounds of the unknowns that have operands, a join or an invariant behind them.
    fn add_bounds(&mut self, at: At, region: &mut Region) {
        for &term in region.terms.iter().filter(|term| !region.open.contains(term)).take(MOST_BOUNDED) {
            let has_past =
                self.terms.is_arithmetic(term) || self.joined.contains_key(&term) || self.carried.contains(&term);
            let bounds = has_past.then(|| self.bounds(at, term)).flatten().filter(|own| *own != Bounds::any(own.width));
            region.facts.extend(bounds.map(|bounds| Fact::Bounded(term, bounds)));
        }
    }

    /// Whether the source is undefined on each way here, by what the latest facts say.
    pub fn is_doomed(&mut self, at: At) -> bool {
        let mut region = Region {
            null_is_valid: self.setting.null_is_valid,
            may_leave_null: self.setting.may_leave_null,
            sees_addresses: true,
            ..Region::default()
        };
        let history = self.facts.history(at).take(SEARCHED).map(|point| self.facts.fact(point)).collect_vec();
        region.facts = history.iter().copied().filter(|fact| fact.says_defined()).collect();
        let is_impossible = |fact: &Fact| match *fact {
            Fact::Access(_, access)
                if access.how == Use::Write && *self.tags.origin(access.tag) == Origin::Shared(Object::Constant) =>
            {
                true
            }
            _ => fact.subject().is_some_and(|term| self.terms.kind(term) == Kind::Undef),
        };
        if region.facts.iter().any(is_impossible) {
            return true;
        }
        region.terms =
            parts(self.terms, &region.facts.iter().filter_map(|fact| fact.subject()).collect_vec(), SEARCHED);
        let is_plain = |term: &Term| self.terms.is_arithmetic(*term) && self.terms.kind(*term) != Kind::Reload;
        region.open = region.terms.iter().copied().filter(is_plain).collect();
        let is_open = |fact: &Fact| {
            fact.subject().is_some_and(|term| {
                region.open.contains(&term)
                    || self.terms.level(term) == 0 && !matches!(self.terms.kind(term), Kind::Param(_))
            })
        };
        let query = region
            .facts
            .iter()
            .any(is_open)
            .then(|| encode::query(&self.oracle.terms, self.terms, &region, Goal::TrueOrPoison(Terms::FALSE)));
        query.flatten().is_some_and(|query| self.oracle.refutes(query, work::millis(1), self.setting.deadline))
            || history
                .iter()
                .find_map(|fact| if let Fact::Join(join) = fact { Some(self.joins[*join].clone()) } else { None })
                .is_some_and(|join| join.ways.iter().all(|way| self.is_doomed(way.0)))
    }

    fn relates(&self, term: Term) -> bool {
        matches!(self.terms.kind(term), Kind::Compare(_) | Kind::Binary(BinaryOp::Sub))
    }

    /// An integer that is made from a pointer to a local or `noalias` object exposes it, and so is more than a number.
    fn may_open(&self, term: Term, is_relative: bool) -> bool {
        let exposes = || {
            let root = Address::of(self.terms, self.terms.args(term)[0]).root;
            match self.terms.known(root).and_then(|known| known.object.as_ref()) {
                Some(object) => matches!(object, Object::Local(_) | Object::NoAlias(_)),
                None => self.setting.has_locals && self.terms.kind(root) != Kind::Load,
            }
        };
        self.terms.is_arithmetic(term)
            && (self.terms.kind(term) != Kind::Cast(CastOp::PtrToInt) || is_relative || !exposes())
    }

    /// Adds the facts that share a term with the region, and then the conditions that share one with those.
    fn add_facts(&self, at: At, region: &mut Region, seen: &mut FxHashSet<Term>, depth: u32) {
        let fact = |point| self.facts.fact(point);
        let conditions = self.facts.conditions(at).take(CONDITIONS.0).map(fact).collect_vec();
        let is_access = |fact: &Fact| matches!(fact, Fact::Access(..));
        let accesses = self.facts.history(at).take(ACCESSES.0).map(fact).filter(is_access).collect_vec();
        let direct = region.terms.iter().flat_map(|&term| {
            self.facts.about(at, term).filter(|one| !matches!(one, Fact::Solid(_) | Fact::Bounded(..))).take(2)
        });
        region.facts = direct.unique().collect();
        for (candidates, mut room) in
            [(&conditions, CONDITIONS.1), (&accesses, ACCESSES.1), (&conditions, CONDITIONS.1 / 3)]
        {
            let known: FxHashSet<Term> = seen.clone();
            let support = known.iter().fold(0, |all, &term| all | self.terms.support(term));
            for &fact in candidates {
                let is_near =
                    |&term: &Term| room > 0 && (self.terms.support(term) & support != 0 || self.terms.is_literal(term));
                let Some(root) = fact.subject().filter(is_near).filter(|_| !region.facts.contains(&fact)) else {
                    continue;
                };
                let (mut new, mut open, mut is_related) =
                    (vec![(root, depth, false)], Vec::new(), self.terms.is_literal(root));
                let mut next = 0;
                while let Some(&(term, depth, is_relative)) = new.get(next) {
                    next += 1;
                    is_related |= known.contains(&term);
                    if !known.contains(&term) && depth > 0 && new.len() < 32 && self.may_open(term, is_relative) {
                        open.push(term);
                        let inputs = self.terms.inputs(term).iter().filter(|&&input| !self.terms.is_literal(input));
                        new.extend(inputs.map(|&input| (input, depth - 1, self.relates(term))));
                    }
                }
                if is_related {
                    room -= 1;
                    region.facts.push(fact);
                    region.open.extend(open);
                    region.terms.extend(new.into_iter().map(|one| one.0).filter(|&term| seen.insert(term)));
                }
            }
        }
    }
}
