//! The state that is assumed at the head of a loop.
//!
//! The live variables of both sides are the head's *slots*. At first each is assumed to keep the value that it comes in
//! with. One that does not gets a symbol, or is assumed to be a *pattern* over other slots, most often just one of them.
//! Whatever fails when the loop comes round is never assumed again, and the walk goes back to the head.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{BinaryOp, CastOp};

use super::invariants::{Claim, Invariant};
use super::{Key, Path, Setback, Step, Waiting, Walk, is_symbol};
use crate::program::{Access, Action, Arg, MEMORY, Piece, PieceId, Stop, Var, ranges};
use crate::prove::{At, Barrier, Change, Fact, Goal, Past};
use crate::term::{Kind, Term, Terms, digest};
use crate::{Gap, Side};

/// How many patterns one head may be asked to try.
const MOST_WISHES: usize = 24;
/// After so many lessons about what a loop writes, the places of its writes are no longer kept.
const MOST_WRITE_LESSONS: u32 = 12;

/// What has been learnt of one head.
#[derive(Default)]
pub(super) struct Lessons {
    varying: FxHashSet<usize>,
    /// For each slot, a number that slots share if they looked equal after a trip.
    colours: Vec<u64>,
    wished: Vec<(usize, Term)>,
    refuted: FxHashSet<(usize, Term)>,
    /// The slots that the target reads through, where the source may have done so before the head.
    pub read: Vec<(usize, Access)>,
    /// The slots that get invariants.
    pub studied: FxHashSet<usize>,
    pub false_claims: FxHashSet<Claim>,
    /// The slots of other heads that failed invariants of this one have spoken of.
    pub leads: Vec<(Key, usize)>,
    changes: [Vec<Change>; 2],
    write_lessons: u32,
    /// Its slots that keep their values have been seen to, or have been given up.
    is_tried: bool,
    /// The strongest among the loop's events.
    barrier: Option<Barrier>,
}

#[derive(Clone, Copy, PartialEq)]
enum Guess {
    Pending,
    /// It is being worked out, so no pattern may use it.
    Busy,
    Kept,
    Own,
    Like(Term),
}

pub(super) struct Head {
    /// The side whose loop it is. If that is the source, the target stands still.
    pub side: Side,
    pub pieces: Range<PieceId>,
    /// The path as it came in, and the others that were waiting then.
    entry: Path,
    queue: im::OrdMap<Key, Rc<Waiting>>,
    at: At,
    /// The numbers of its symbols.
    levels: Range<u32>,
    /// The writes and events that it allows for. Another head at the same place may since have learnt of more.
    changes: [Vec<Change>; 2],
    barrier: Option<Barrier>,
    guesses: Vec<Guess>,
    values: Vec<Term>,
    invariants: Vec<Invariant>,
}

impl Head {
    /// Whether a slot that is assumed to keep its value seems not to.
    fn varies(&self, real: &[Term]) -> bool {
        (0..real.len()).any(|slot| self.guesses[slot] == Guess::Kept && self.values[slot] != real[slot])
    }
}

fn slots(path: &Path) -> Vec<Term> {
    path.sides.iter().flat_map(|side| side.state.iter().copied()).collect()
}

/// A head in the making.
struct Draft<'d> {
    at: At,
    entry: Vec<Term>,
    /// The first slot of the target.
    middle: usize,
    lessons: &'d Lessons,
    guesses: Vec<Guess>,
    values: Vec<Term>,
}

impl Walk<'_> {
    /// The target is at the first stop of a loop.
    pub(super) fn reach_head(&mut self, mut path: Path) -> Step {
        if let Some(&head) = path
            .heads
            .iter()
            .rfind(|&&head| self.heads[head].entry.key() == path.key() && self.heads[head].side == Side::Tgt)
        {
            let step = self.come_round(head, &path);
            return self.unless_unreachable(path.at, step);
        }
        if matches!(self.piece(&path, Side::Src).stop, Stop::Branch { .. }) && self.twins.is_none() {
            let is_again = path.heads.last().is_some_and(|&head| self.heads[head].entry.key().0 == path.key().0);
            let mut ahead = path.clone();
            let [tgt, src] = [Side::Tgt, Side::Src].map(|side| self.run(&mut ahead, side));
            let is_paired = src.signature == tgt.signature && src.args == tgt.args;
            if !path.has_entered && !is_paired && path.lead.1 < 2 {
                return self.fork_source(path);
            }
            if !is_paired && (self.strategy.is_rotated || is_again || !self.may_be_rotated) {
                let way = self.decide(&mut ahead, Side::Src);
                self.may_be_rotated |= way.is_some() && !is_again;
                if let Some(exit) = way.filter(|_| self.strategy.is_rotated || is_again) {
                    self.leave(&mut path, Side::Src, exit, None);
                    return self.arrive(path);
                }
            }
        }
        let tgt = path.key().0;
        if path.heads.iter().filter(|&&head| self.heads[head].entry.key().0 == tgt).count() > 3 {
            return Err(Setback::Stuck("the loops do not keep in step"));
        }
        self.open(path, Side::Tgt)
    }

    /// Whether the source has gone round a loop that must end, and the target has not moved.
    pub(super) fn may_leave_out_loop(&self, path: &Path) -> bool {
        let nesting = &self.piece(path, Side::Src).nesting;
        let must_end = nesting.cuts.is_some() && nesting.must_progress;
        let is_inside = path.heads.last().is_some_and(|&head| self.heads[head].side == Side::Src);
        must_end
            && !path.is_source_anchored
            && (path.lead.1 > 0 || is_inside)
            && !self.strategy.target_leads
            && self.twins.is_none()
    }

    pub(super) fn reach_source_head(&mut self, path: Path) -> Step {
        match path
            .heads
            .iter()
            .rfind(|&&head| self.heads[head].entry.key() == path.key() && self.heads[head].side == Side::Src)
        {
            Some(&head) => {
                let step = self.come_round(head, &path);
                self.unless_unreachable(path.at, step)
            }
            None => self.open(path, Side::Src),
        }
    }

    pub(super) fn go_back(&mut self, head: usize) -> Step {
        self.heads.truncate(head + 1);
        let Some(Head { side, entry, queue, .. }) = self.heads.pop() else {
            return Err(Setback::Final(Gap::Exhausted));
        };
        self.queue = queue;
        self.prover.wishes.clear();
        self.prover.doubted.clear();
        self.open(entry, side)
    }

    /// Gives up that slots keep their values if their loop writes them, at the last head that also has symbols and has not come
    /// round. A goal may have failed just because one side was on its first trip, and the other on any.
    pub(super) fn loosen(&mut self) -> Option<usize> {
        let id =
            self.heads.iter().rposition(|head| self.lessons.get(&head.entry.key()).is_some_and(|own| !own.is_tried))?;
        let (head, mut written) = (&self.heads[id], Vec::new());
        for side in Side::BOTH {
            let piece = self.piece(&head.entry, side);
            let inside = &self.programs.sides[side].pieces
                [piece.nesting.cuts.clone().unwrap_or(piece.nesting.innermost.clone())];
            let inside = if side == Side::Tgt && head.side == Side::Src { &[] } else { inside };
            let moved = inside.iter().flat_map(|piece| &piece.exits).flat_map(|exit| &exit.moves).map(|one| one.0);
            let dests: FxHashSet<Var> =
                inside.iter().flat_map(|piece| &piece.statements).filter_map(|one| one.dest()).chain(moved).collect();
            written.extend(piece.live.iter().map(|var| dests.contains(var)));
        }
        let kept = (0..written.len()).filter(|&slot| written[slot] && head.guesses[slot] == Guess::Kept).collect_vec();
        let lessons = self.lessons.get_mut(&head.entry.key())?;
        (!kept.is_empty() && head.guesses.contains(&Guess::Own)).then(|| {
            lessons.is_tried = true;
            lessons.varying.extend(kept);
            id
        })
    }

    /// Has a head claim that a read through one of its slots is allowed, if that could not be shown after it.
    pub(super) fn claim_a_read(&mut self) -> Option<usize> {
        std::mem::take(&mut self.prover.unallowed).into_iter().find_map(|(symbol, access)| {
            let (id, slot) = self.slot_of(symbol)?;
            let is_targets = slot >= self.heads[id].entry.sides[Side::Src].state.len();
            let read = &mut self.lessons.entry(self.heads[id].entry.key()).or_default().read;
            (is_targets && !read.contains(&(slot, access))).then(|| {
                read.push((slot, access));
                id
            })
        })
    }

    /// Has every head claim bounds for its slots, if a goal has failed on some loop's symbol. Gives the first head.
    pub(super) fn guess_ranges(&mut self, asides: &[Term]) -> Option<usize> {
        let is_number = |&symbol: &Term| self.prover.terms.int_width(self.prover.terms.ty_of(symbol)).is_some();
        if self.ranges.is_some() || self.heads.is_empty() || !self.prover.doubted.iter().chain(asides).any(is_number) {
            return None;
        }
        self.ranges = Some(self.programs.sides.each_ref().map(|program| ranges::guess(program, self.prover.terms)));
        Some(0)
    }

    fn open(&mut self, entry: Path, side: Side) -> Step {
        let (key, first, values) = (entry.key(), self.prover.terms.next_level(), slots(&entry));
        let lessons = self.lessons.remove(&key).unwrap_or_else(|| self.first_lessons(&entry, side));
        let guess = |slot| if lessons.varying.contains(&slot) { Guess::Pending } else { Guess::Kept };
        let (guesses, middle) = ((0..values.len()).map(guess).collect(), entry.sides[Side::Src].state.len());
        let wishes = self.prover.wishes.len();
        let mut draft = Draft { at: entry.at, entry: values.clone(), middle, lessons: &lessons, guesses, values };
        (0..draft.values.len()).for_each(|slot| self.settle_slot(&mut draft, slot));
        let Draft { guesses, values, entry: before, .. } = draft;

        let memories = (0..values.len())
            .filter(|&slot| guesses[slot] == Guess::Own && self.prover.terms.ty_of(values[slot]) == Terms::MEMORY);
        for slot in memories.collect_vec() {
            let leaked = Side::BOTH.iter().fold(0, |all, &side| all | self.piece(&entry, side).leaked);
            self.prover.leaked.insert(values[slot], leaked);
        }
        let mut path = entry.clone();
        if let Some(barrier) = lessons.barrier {
            path.at = self.prover.assume(path.at, Fact::Barrier(barrier));
        }
        path.at = self.prover.assume(path.at, Fact::Loop);
        let studied = (0..values.len())
            .map(|slot| {
                guesses[slot] != Guess::Kept
                    && lessons
                        .studied
                        .iter()
                        .any(|&one| self.prover.terms.mentions(values[slot], values[one]) && guesses[one] == Guess::Own)
            })
            .collect_vec();
        let mut invariants =
            self.bounded_slots(&entry, &values, &guesses.iter().map(|&one| one == Guess::Own).collect_vec(), &lessons);
        invariants.extend(Self::read_slots(&values, &lessons));
        if studied.contains(&true) {
            invariants.extend(self.invariants(&entry, &values, &studied, &lessons));
        }
        self.prover.wishes.truncate(wishes);
        let (changes, barrier) = (lessons.changes.clone(), lessons.barrier);
        self.lessons.insert(key, lessons);
        let levels = first..self.prover.terms.next_level();
        let pieces = self.piece(&path, side).nesting.cuts.clone().unwrap_or_default();
        let id = self.heads.len();
        self.heads.push(Head {
            side,
            pieces,
            entry,
            queue: self.queue.clone(),
            at: path.at,
            levels,
            changes,
            barrier,
            guesses,
            values: values.clone(),
            invariants,
        });

        // What fails on the way in is not assumed this time, but says nothing of the loop.
        let (at, mut witness) = (self.heads[id].entry.at, self.witness(id, &before));
        self.check_slots(id, at, &before, &mut witness)?;
        let mut invariants = std::mem::take(&mut self.heads[id].invariants);
        let doubted = std::mem::take(&mut self.prover.doubted);
        invariants.retain(|invariant| self.holds_for(invariant.fact, at, &mut witness, first));
        self.note_leads(key, doubted);
        path.at = invariants.iter().fold(path.at, |at, invariant| self.prover.assume(at, invariant.fact));
        self.heads[id].invariants = invariants;
        self.prover.wishes.truncate(wishes);

        for (cursor, state) in path.sides.iter_mut().zip([&values[..middle], &values[middle..]]) {
            (cursor.state, cursor.ran) = (state.into(), None);
        }
        if side == Side::Src {
            path.sides[Side::Tgt].ran.clone_from(&self.heads[id].entry.sides[Side::Tgt].ran);
        }
        path.heads.push(id);
        (path.is_anchored, path.is_source_anchored, path.has_entered, path.lead) = (true, true, false, (0, 0));
        self.step(path)
    }

    /// What is plain from the text of the loops: counters vary, and so does memory if there is a store. To know that at once
    /// spares each loop of a nest a walk through those inside it.
    fn first_lessons(&self, entry: &Path, looping: Side) -> Lessons {
        let mut lessons = Lessons::default();
        for side in Side::BOTH {
            let piece = self.piece(entry, side);
            let range = if side == Side::Tgt && looping == Side::Src {
                0..0
            } else {
                piece.nesting.cuts.clone().unwrap_or(piece.nesting.innermost.clone())
            };
            let (pieces, first) = (&self.programs.sides[side].pieces[range.clone()], lessons.colours.len());
            lessons.colours.resize(first + piece.live.len(), 0);
            let slot = |var| piece.live.binary_search(&var).ok().map(|index| first + index);
            let headers = range.clone().filter(|&number| pieces[number - range.start].nesting.is_header).collect_vec();
            for (number, latch) in range.zip(pieces) {
                for statement in &latch.statements {
                    let Action::Store(access) = statement.action else { continue };
                    lessons.varying.extend(slot(MEMORY));
                    let Arg::Term(pointer) = statement.args[1] else { continue };
                    let change = Change::Write(access.tag, Some((pointer, access.size)));
                    if lessons.changes[side].len() < MOST_WISHES && !lessons.changes[side].contains(&change) {
                        lessons.changes[side].push(change);
                    }
                }
                for exit in latch.exits.iter().filter(|exit| exit.to <= number) {
                    let Ok(header) = headers.binary_search(&exit.to) else { continue };
                    for (slot, step) in
                        exit.moves.iter().filter_map(|&(var, from)| slot(var).zip(self.step_of(latch, var, from)))
                    {
                        lessons.varying.insert(slot);
                        lessons.colours[slot] = digest((header, step));
                    }
                }
            }
        }
        // A slot that varies on one side only would have no counterpart.
        let middle = entry.sides[Side::Src].state.len();
        let [ours, theirs] = [true, false].map(|is_source| {
            let own = lessons.varying.iter().filter(|&&slot| (slot < middle) == is_source);
            own.map(|&slot| lessons.colours[slot]).sorted().collect_vec()
        });
        if ours == theirs { lessons } else { Lessons::default() }
    }

    /// The constant, if the piece makes `next` by adding one to `counter`.
    fn step_of(&self, piece: &Piece, counter: Var, mut next: Arg) -> Option<u64> {
        for statement in piece.statements.iter().rev() {
            match (statement.action, &statement.args[..]) {
                (Action::Copy(dest), &[from]) if next == Arg::Var(dest) => next = from,
                (Action::Apply(dest, head), &[from, Arg::Term(step)])
                    if next == Arg::Var(dest) && from == Arg::Var(counter) =>
                {
                    let adds = matches!(head.kind, Kind::Binary(BinaryOp::Add) | Kind::Offset(_));
                    return self.prover.terms.as_int(step).filter(|&step| adds && step != 0);
                }
                _ => {}
            }
        }
        None
    }

    fn hole(&mut self, draft: &Draft, slot: usize) -> Term {
        self.prover.terms.leaf(Kind::Hole(slot as u32), self.prover.terms.ty_of(draft.entry[slot]))
    }

    fn fill(&mut self, pattern: Term, values: &[Term]) -> Term {
        let terms = &mut *self.prover.terms;
        let mut map = terms.holes(pattern).into_iter().map(|(hole, slot)| (hole, values[slot])).collect();
        terms.substitute(pattern, &mut map, u32::MAX)
    }

    /// That the real value of a slot may be replaced by the `assumed` one.
    fn goal(&self, is_source: bool, real: Term, assumed: Term) -> Goal {
        let (src, tgt) = if is_source { (real, assumed) } else { (assumed, real) };
        Goal::refines(self.prover.terms, src, tgt)
    }

    fn settle_slot(&mut self, draft: &mut Draft, slot: usize) {
        if draft.guesses[slot] != Guess::Pending {
            return;
        }
        draft.guesses[slot] = Guess::Busy;
        for pattern in self.patterns(draft, slot) {
            let holes = self.prover.terms.holes(pattern);
            if draft.lessons.refuted.contains(&(slot, pattern))
                || holes.iter().any(|hole| draft.guesses[hole.1] == Guess::Busy)
            {
                continue;
            }
            let assumed = self.fill(pattern, &draft.entry);
            let goal = self.goal(slot < draft.middle, draft.entry[slot], assumed);
            let is_likely = self.prover.terms.look_alike(assumed, draft.entry[slot]);
            if if is_likely { self.prover.shows(draft.at, goal) } else { self.prover.suspects(draft.at, goal) } {
                holes.iter().for_each(|hole| self.settle_slot(draft, hole.1));
                (draft.guesses[slot], draft.values[slot]) = (Guess::Like(pattern), self.fill(pattern, &draft.values));
                return;
            }
        }
        let (before, side) = (draft.entry[slot], if slot < draft.middle { Side::Src } else { Side::Tgt });
        let symbol = self.prover.terms.symbol(self.prover.terms.ty_of(before));
        if self.prover.terms.ty_of(before) == Terms::MEMORY {
            self.prover.pasts.insert(symbol, Past::Changed(before, draft.lessons.changes[side][..].into()));
        }
        self.prover.carried.insert(symbol);
        (draft.guesses[slot], draft.values[slot]) = (Guess::Own, symbol);
    }

    /// What a slot may be like, the likeliest first.
    fn patterns(&mut self, draft: &Draft, slot: usize) -> Vec<Term> {
        let (entry, colours) = (&draft.entry, &draft.lessons.colours);
        let ty = self.prover.terms.ty_of(entry[slot]);
        let is_wished = |other: usize| draft.lessons.wished.iter().any(|wish| wish.0 == other);
        let is_leader = |&other: &usize| {
            draft.guesses[other] == Guess::Own || is_wished(other) && matches!(draft.guesses[other], Guess::Like(_))
        };
        let mut ranked = Vec::new();
        for other in (0..slot).filter(is_leader) {
            let (terms, is_across) = (&*self.prover.terms, other < draft.middle && slot >= draft.middle);
            let (starts_alike, goes_alike) =
                (terms.sample(entry[other]) == terms.sample(entry[slot]), colours[other] == colours[slot]);
            let rank = (!starts_alike, !goes_alike, !is_across, entry[other] != entry[slot]);
            let widths = terms.int_width(terms.ty_of(entry[other])).zip(terms.int_width(ty));
            if terms.ty_of(entry[other]) == ty && (is_across || entry[other] == entry[slot] && goes_alike) {
                ranked.push((rank, self.hole(draft, other)));
            } else if let Some((from, to)) = widths.filter(|&(from, to)| is_across && starts_alike && from != to) {
                let hole = self.hole(draft, other);
                let casts = if from < to { &[CastOp::SExt, CastOp::ZExt][..] } else { &[CastOp::Trunc] };
                ranked.extend(casts.iter().map(|&cast| (rank, self.prover.terms.make(Kind::Cast(cast), ty, &[hole]))));
            }
        }
        if let Some(other) = (0..draft.middle)
            .find(|&other| ty == Terms::MEMORY && slot >= draft.middle && self.prover.terms.ty_of(entry[other]) == ty)
            && draft.guesses[other] == Guess::Own
        {
            let (lagging, hole) = (self.prover.lagging(entry[other], entry[slot]), self.hole(draft, other));
            ranked.extend(
                (!lagging.is_empty()).then(|| ((false, true, true, true), self.prover.defer_all(hole, &lagging))),
            );
        }
        ranked.retain(|&(_, pattern)| !draft.lessons.refuted.contains(&(slot, pattern)));
        ranked.sort_by_key(|one| one.0);
        let likely = ranked.iter().filter(|one| !one.0.0).count();
        let wished = draft.lessons.wished.iter().rev().filter(|wish| wish.0 == slot).map(|wish| wish.1);
        wished.chain(ranked.into_iter().take(likely + 4).map(|one| one.1)).collect()
    }

    /// The value of each of the head's symbols, if its slots are `real`.
    fn witness(&self, head: usize, real: &[Term]) -> FxHashMap<Term, Term> {
        let head = &self.heads[head];
        (0..real.len())
            .filter(|&slot| head.guesses[slot] == Guess::Own)
            .map(|slot| (head.values[slot], real[slot]))
            .collect()
    }

    /// Checks what is assumed of each slot against its `real` value.
    fn check_slots(&mut self, id: usize, at: At, real: &[Term], witness: &mut FxHashMap<Term, Term>) -> Step {
        let head = &self.heads[id];
        let (key, middle, first) = (head.entry.key(), head.entry.sides[Side::Src].state.len(), head.levels.start);
        let assumed =
            head.values.iter().map(|&value| self.prover.terms.substitute(value, witness, first)).collect_vec();
        let differing = (0..real.len())
            .filter(|&slot| real[slot] != assumed[slot])
            .map(|slot| (slot, head.guesses[slot]))
            .collect_vec();
        let (mut varying, mut refuted, mut is_surprising) = (Vec::new(), Vec::new(), false);
        for &(slot, _) in differing.iter().filter(|one| one.1 == Guess::Kept) {
            let terms = &self.prover.terms;
            let may_be_kept = terms.look_alike(real[slot], assumed[slot]) && terms.ty_of(real[slot]) != Terms::MEMORY;
            let goal = self.goal(slot < middle, real[slot], assumed[slot]);
            varying.extend((!may_be_kept || !self.prover.suspects(at, goal)).then_some(slot));
        }
        self.prover.doubted.clear();
        for (slot, guess) in differing.into_iter().filter(|_| varying.is_empty()) {
            let Guess::Like(pattern) = guess else { continue };
            let (goal, doubted) = (self.goal(slot < middle, real[slot], assumed[slot]), self.prover.doubted.len());
            let is_likely = self.prover.terms.look_alike(real[slot], assumed[slot]);
            if !(if is_likely { self.prover.shows(at, goal) } else { self.prover.checks(at, goal) }) {
                refuted.push((slot, pattern));
                is_surprising |= is_likely;
                self.prover.doubted.truncate(if is_likely { usize::MAX } else { doubted });
            }
        }
        if varying.is_empty() && refuted.is_empty() {
            return Ok(());
        }
        let is_wished =
            |one: &(usize, Term)| self.lessons.get(&key).is_some_and(|lessons| lessons.wished.contains(one));
        // A pattern that was only wished for, and is false, makes true ones fail with it.
        let (wished, others): (Vec<_>, Vec<_>) = refuted.iter().copied().partition(is_wished);
        let memory = refuted.iter().find(|one| self.prover.terms.ty_of(one.1) == Terms::MEMORY);
        let is_deferred = memory.is_some_and(|&(slot, _)| self.wish_deferred_stores(id, slot, real));
        if varying.is_empty() && (is_deferred || wished.is_empty() && self.grant_wish_of(id)) {
            return Err(Setback::Learnt(id));
        }
        if let Some(head) = is_surprising.then(|| self.guess_ranges(&[]).or_else(|| self.study_doubts())).flatten() {
            return Err(Setback::Learnt(head.min(id)));
        }
        let lessons = self.lessons.entry(key).or_default();
        lessons.refuted.extend(if wished.is_empty() { others } else { wished });
        lessons.varying.extend(varying);
        lessons.colours = real.iter().map(|&value| digest(self.prover.terms.sample(value))).collect();
        Err(Setback::Learnt(id))
    }

    /// Has the head try that the target's memory, in `slot`, lags behind the source's at the fixed places that only the source's
    /// loop stores to. The target keeps those values in variables, and stores them after the loop.
    fn wish_deferred_stores(&mut self, id: usize, slot: usize, real: &[Term]) -> bool {
        let (head, prover) = (&self.heads[id], &mut self.prover);
        let [ours, theirs] = [0, slot].map(|own| prover.changes(head.values[0], real[own], head.levels.start, false));
        let place = |change: &Change| {
            if let Change::Write(tag, Some((pointer, size @ 1..))) = *change {
                Some((tag, pointer, size))
            } else {
                None
            }
        };
        let is_made = |&(_, pointer, _): &(_, Term, _)| {
            theirs.iter().filter_map(place).any(|other| prover.terms.look_alike(other.1, pointer))
        };
        let deferred = ours.iter().filter_map(place).filter(|one| !is_made(one)).unique().collect_vec();
        let blanked = prover.defer_all(head.values[0], &deferred);
        !deferred.is_empty() && head.guesses[0] == Guess::Own && self.grant_slot(id, slot, blanked)
    }

    /// The head and slot of a loop's symbol.
    fn slot_of(&self, symbol: Term) -> Option<(usize, usize)> {
        let level = self.prover.terms.level(symbol);
        let id = self.heads.partition_point(|head| head.levels.end <= level);
        let head = self.heads.get(id)?;
        (0..head.values.len())
            .find(|&slot| head.values[slot] == symbol && head.guesses[slot] == Guess::Own)
            .map(|slot| (id, slot))
    }

    /// Keeps what the invariants of a head have failed on, and puts back what was `doubted` before.
    fn note_leads(&mut self, key: Key, doubted: Vec<Term>) {
        let symbols = std::mem::replace(&mut self.prover.doubted, doubted);
        let leads = symbols.into_iter().unique().filter_map(|symbol| self.slot_of(symbol));
        let leads = leads.map(|(id, slot)| (self.heads[id].entry.key(), slot)).collect_vec();
        let known = &mut self.lessons.entry(key).or_default().leads;
        *known = known.iter().copied().chain(leads).unique().collect();
    }

    /// Asks for invariants of the slots that failed goals have spoken of, or else of those that their invariants have failed
    /// on. Gives the first head that has more to do.
    pub(super) fn study_doubts(&mut self) -> Option<usize> {
        let doubted = std::mem::take(&mut self.prover.doubted);
        let slots = doubted.into_iter().unique().filter_map(|symbol| self.slot_of(symbol));
        let mut seen = slots.map(|(id, slot)| (self.heads[id].entry.key(), slot)).collect_vec();
        let mut next = 0;
        while next < seen.len() {
            let (round, mut is_new) = (seen[next..].to_vec(), false);
            next = seen.len();
            round.iter().for_each(|&(key, slot)| is_new |= self.lessons.entry(key).or_default().studied.insert(slot));
            if is_new {
                seen.iter().for_each(|(key, _)| self.lessons.entry(*key).or_default().false_claims.clear());
                return self.heads.iter().position(|head| seen.iter().any(|one| one.0 == head.entry.key()));
            }
            let leads = round
                .iter()
                .flat_map(|(key, _)| &self.lessons[key].leads)
                .copied()
                .filter(|lead| !seen.contains(lead))
                .unique()
                .collect_vec();
            seen.extend(leads);
        }
        None
    }

    fn holds_for(&mut self, fact: Fact, at: At, witness: &mut FxHashMap<Term, Term>, first: u32) -> bool {
        match fact.map(|term| self.prover.terms.substitute(term, witness, first)) {
            Fact::True(condition) => self.prover.checks(at, Goal::holds(condition)),
            Fact::TrueOrPoison(condition) => {
                condition == Terms::TRUE || self.prover.checks(at, Goal::TrueOrPoison(condition))
            }
            Fact::Defined(term) => self.prover.checks(at, Goal::Defined(term)),
            Fact::Solid(term) => self.prover.is_solid(at, term, 8),
            Fact::Access(pointer, access) => self.prover.checks(at, Goal::Access(pointer, access)),
            Fact::Bounded(term, bounds) => self.prover.is_bounded(at, term, bounds),
            _ => false,
        }
    }

    /// Shows that the path is an instance of what the head assumes, or learns what it is not.
    fn come_round(&mut self, id: usize, path: &Path) -> Step {
        let head = &self.heads[id];
        let moves = Side::BOTH.map(|side| path.sides[side].steps > head.entry.sides[side].steps);
        let is_free = Side::BOTH.map(|side| path.free_trips[side] > head.entry.free_trips[side]);
        // An endless run of the target must be one of the source, and be defined if that is. If only the source goes on for
        // ever, it must be undefined. It makes no event then, or the target would have moved.
        match (head.side, moves) {
            (Side::Tgt, [true, true]) if !is_free[Side::Src] || is_free[Side::Tgt] => {}
            (Side::Src, [true, _])
                if !is_free[Side::Src] && self.prover.facts.barrier_since(head.at, path.at).is_none() => {}
            _ => return Err(Setback::Stuck("one side's loop may run for ever, and the other's may not")),
        }
        let (real, first, key) = (slots(path), head.levels.start, path.key());
        self.lessons.entry(key).or_default().is_tried |= !self.heads[id].varies(&real);
        let mut witness = self.witness(id, &real);
        let has_new_effects = self.learn_effects(id, path, &real);
        if !has_new_effects || self.heads[id].varies(&real) {
            self.check_slots(id, path.at, &real, &mut witness)?;
        }
        if has_new_effects {
            return Err(Setback::Learnt(id));
        }
        let wishes = self.prover.wishes.len();
        let invariants = self.heads[id].invariants.clone();
        let doubted = std::mem::take(&mut self.prover.doubted);
        let broken =
            invariants.into_iter().filter(|one| !self.holds_for(one.fact, path.at, &mut witness, first)).collect_vec();
        self.note_leads(key, doubted);
        self.prover.wishes.truncate(wishes);
        self.lessons.entry(key).or_default().false_claims.extend(broken.iter().map(|one| one.claim));
        self.is_meaningful = true;
        if broken.is_empty() { Ok(()) } else { Err(Setback::Learnt(id)) }
    }

    /// Notes the events and writes of a trip. True if the head did not allow for them.
    fn learn_effects(&mut self, id: usize, path: &Path, real: &[Term]) -> bool {
        let (head, lessons) = (&self.heads[id], self.lessons.entry(path.key()).or_default());
        let barrier = self.prover.facts.barrier_since(head.at, path.at);
        let mut is_new = barrier > head.barrier;
        lessons.barrier = lessons.barrier.max(barrier);
        for slot in (0..real.len()).filter(|&slot| self.prover.terms.ty_of(real[slot]) == Terms::MEMORY) {
            let side = usize::from(slot >= head.entry.sides[Side::Src].state.len());
            let known = &head.changes[side];
            let level = if lessons.write_lessons < MOST_WRITE_LESSONS { head.levels.start } else { 0 };
            // The first trip starts from known values, so its pointers say little of later trips.
            let level = if head.guesses[slot] == Guess::Kept { 0 } else { level };
            let changes = self.prover.changes(head.values[slot], real[slot], level, true);
            let is_covered = |change: &Change| match *change {
                Change::Write(tag, _) if known.contains(&Change::Write(tag, None)) => true,
                _ => known.contains(change),
            };
            let more = changes.into_iter().filter(|change| !is_covered(change)).unique().collect_vec();
            if head.guesses[slot] == Guess::Own && !more.is_empty() {
                let learnt = &mut lessons.changes[side];
                *learnt = learnt.iter().copied().chain(more).unique().collect();
                // What was wished for rested on loads that looked past these writes.
                lessons.wished.retain(|wish| self.prover.terms.ty_of(wish.1) == Terms::MEMORY);
                (is_new, lessons.write_lessons) = (true, lessons.write_lessons + 1);
            }
        }
        is_new
    }

    /// Has some head try a pattern that would have helped a failed goal, and gives that head.
    pub(super) fn grant_a_wish(&mut self) -> Option<usize> {
        let wishes = std::mem::take(&mut self.prover.wishes);
        wishes.into_iter().rev().unique().take(256).find_map(|(symbol, term)| {
            let (id, slot) = self.slot_of(symbol)?;
            self.grant_slot(id, slot, term).then_some(id)
        })
    }

    fn grant_wish_of(&mut self, id: usize) -> bool {
        let wishes = std::mem::take(&mut self.prover.wishes);
        wishes.into_iter().rev().unique().take(64).any(|(symbol, term)| {
            self.slot_of(symbol).is_some_and(|(head, slot)| head == id && self.grant_slot(id, slot, term))
        })
    }

    fn grant_slot(&mut self, id: usize, slot: usize, term: Term) -> bool {
        let (head, terms) = (&self.heads[id], &mut *self.prover.terms);
        if terms.level(term) >= head.levels.end
            || head.guesses[slot] == Guess::Own && terms.mentions(term, head.values[slot])
        {
            return false;
        }
        let mut holes = FxHashMap::default();
        for (other, &value) in head.values.iter().enumerate() {
            let is_own = head.guesses[other] == Guess::Own && is_symbol(terms, value);
            if is_own || head.guesses[other] == Guess::Kept && terms.level(value) > 0 {
                holes.entry(value).or_insert_with(|| terms.leaf(Kind::Hole(other as u32), terms.ty_of(value)));
            }
        }
        let pattern = terms.substitute(term, &mut holes, 1);
        let (at, entry, is_source) =
            (head.entry.at, slots(&head.entry), slot < head.entry.sides[Side::Src].state.len());
        let (key, wish) = (head.entry.key(), (slot, pattern));
        let lessons = self.lessons.entry(key).or_default();
        if lessons.wished.len() >= MOST_WISHES || lessons.wished.contains(&wish) || lessons.refuted.contains(&wish) {
            return false;
        }
        let (assumed, doubted) = (self.fill(pattern, &entry), self.prover.doubted.len());
        let is_granted = self.prover.suspects(at, self.goal(is_source, entry[slot], assumed));
        self.prover.doubted.truncate(doubted);
        self.lessons.entry(key).or_default().wished.extend(is_granted.then_some(wish));
        is_granted
    }
}
