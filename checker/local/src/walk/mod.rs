//! Walks both programs side by side, and so builds a simulation of the target by the source.
//!
//! A *path* holds a place and a state for each side, and the facts that hold there. Events are taken together. So are
//! branches whose conditions agree; otherwise one side forks, and the other follows once the facts decide its way.
//! Paths that reach the same two places are merged, and one that comes round a loop must be an instance of the state
//! that was assumed at the loop's head.
//!
//! The source's values may be replaced by ones that refine them at any time, and the target's by ones that they refine.
//! Every operation is monotone, so a proof about the replacements is one about the real runs.

mod branches;
mod events;
mod heads;
mod invariants;
mod merge;
mod run;

use std::rc::Rc;
use std::time::Instant;

use rustc_hash::FxHashMap;
use tv_term::work;

use self::heads::{Head, Lessons};
use self::run::{Machine, Ran, State};
use crate::program::ranges::Ranges;
use crate::program::{Access, MEMORY, Need, Piece, PieceId, Programs, Stop, Use};
use crate::prove::{At, Fact, Facts, Goal, Prover};
use crate::tag::Tags;
use crate::term::{Kind, Term, Terms};
use crate::{Gap, Result, Side};

/// The steps that the walk may take, for each piece and besides.
const STEPS_PER_PIECE: usize = 120;
const SPARE_STEPS: usize = 4_000;

/// The guesses that one walk makes throughout.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Strategy {
    /// The target may have dropped the first test of a loop.
    pub is_rotated: bool,
    /// Where the two do not branch together, the target forks first.
    pub target_leads: bool,
}

#[derive(Clone)]
struct Cursor {
    piece: PieceId,
    state: State,
    ran: Option<Rc<Ran>>,
    /// At least so many pieces have been left.
    steps: u32,
}

#[derive(Clone)]
struct Path {
    sides: [Cursor; 2],
    at: At,
    /// What the target has needed that is not yet shown.
    needs: Vec<(Need, Term)>,
    /// The latest selects of the pieces that the target has left.
    selections: Rc<[Term]>,
    /// The heads of the target's loops that it is in, outermost first.
    heads: Vec<usize>,
    /// The target has not moved since the last head.
    is_anchored: bool,
    /// Nor has the source.
    is_source_anchored: bool,
    /// The source has passed a header since the last head, and is still in that loop.
    has_entered: bool,
    /// How often each side has passed the header of a loop that may run for ever: the source at most, the target at least.
    free_trips: [u32; 2],
    /// How often the source has forked, and gone round a loop after that, since the target moved.
    lead: (u32, u32),
}

/// The target's piece and the source's.
type Key = (PieceId, PieceId);

impl Path {
    fn key(&self) -> Key {
        (self.sides[Side::Tgt].piece, self.sides[Side::Src].piece)
    }
}

/// The paths that wait at one key.
struct Waiting(Path, Option<Rc<Waiting>>);

enum Setback {
    /// Less is assumed at this head than before, so the walk goes back there.
    Learnt(usize),
    /// This could not be shown.
    Stuck(&'static str),
    Final(Gap),
}

type Step<T = ()> = std::result::Result<T, Setback>;

pub(crate) struct Walk<'w> {
    prover: Prover<'w>,
    machine: Machine<'w>,
    programs: &'w Programs,
    strategy: Strategy,
    queue: im::OrdMap<Key, Rc<Waiting>>,
    heads: Vec<Head>,
    lessons: FxHashMap<Key, Lessons>,
    /// Once a goal has failed on a loop's symbols: guesses at the bounds of each side's live variables, by piece.
    ranges: Option<[Ranges; 2]>,
    /// If control must be the same on both sides, each side's pieces with their counterparts.
    twins: Option<[FxHashMap<PieceId, PieceId>; 2]>,
    /// Both sides have as many branches, so a target that cannot follow the source probably lacks an invariant.
    branches_alike: bool,
    /// A walk with `is_rotated` would have gone another way.
    pub may_be_rotated: bool,
    /// Some run of the source gets to an end, or round a loop.
    pub is_meaningful: bool,
}

impl<'w> Walk<'w> {
    pub fn new(mut prover: Prover<'w>, programs: &'w Programs, strategy: Strategy) -> Self {
        prover.uncaptured.clone_from(&programs.uncaptured);
        let is_rigid =
            programs.is_convergent || programs.sides.iter().flat_map(|side| side.events()).any(|event| event.is_rigid);
        Walk {
            machine: Machine::new(&programs.sides, prover.terms),
            prover,
            programs,
            strategy,
            queue: im::OrdMap::new(),
            heads: Vec::new(),
            lessons: FxHashMap::default(),
            ranges: None,
            twins: is_rigid.then(Default::default),
            branches_alike: programs.sides[0].branches() == programs.sides[1].branches(),
            may_be_rotated: false,
            is_meaningful: false,
        }
    }

    pub fn finish(&mut self, deadline: Instant) -> Result<()> {
        let pieces: usize =
            self.programs.sides.iter().flat_map(|side| &side.pieces).map(|piece| 1 + piece.exits.len()).sum();
        let (mut step, mut key) = (self.start(), (0, 0));
        for _ in 0..SPARE_STEPS + STEPS_PER_PIECE * pieces {
            step = match step {
                _ if work::check(deadline).is_err() => break,
                Ok(()) => {
                    let Some(&(next, _)) = self.queue.get_min() else { return Ok(()) };
                    key = next;
                    let waiting = self.queue.remove(&key);
                    let path = self.merge(waiting);
                    self.step(path)
                }
                Err(Setback::Learnt(head)) => {
                    log::debug!("back to loop {head}");
                    self.go_back(head)
                }
                Err(Setback::Stuck(what)) => {
                    let gap = self.gap(key, what);
                    log::debug!("stuck: {gap:?}");
                    Err(Setback::Learnt(self.reconsider().ok_or(gap)?))
                }
                Err(Setback::Final(gap)) => return Err(gap),
            };
        }
        Err(Gap::Exhausted)
    }

    /// A head at which another guess might prove the goals that have failed.
    fn reconsider(&mut self) -> Option<usize> {
        let asides = std::mem::take(&mut self.prover.asides);
        let head = self
            .loosen()
            .or_else(|| self.grant_a_wish())
            .or_else(|| self.claim_a_read())
            .or_else(|| self.guess_ranges(&asides))
            .or_else(|| self.study_doubts());
        head.or_else(|| {
            self.prover.doubted = asides;
            self.study_doubts()
        })
    }

    fn start(&mut self) -> Step {
        let mut at = Facts::START;
        for &(pointer, size) in &self.programs.dereferenceable {
            let access = Access { how: Use::Dereferenceable, size, align: 1, tag: Tags::NONE };
            at = self.prover.assume(at, Fact::Access(pointer, access));
        }
        let sides = self.programs.sides.each_ref().map(|program| {
            let state = program.pieces[0].live.iter().map(|_| self.prover.first_memory).collect();
            Cursor { piece: 0, state, ran: None, steps: 0 }
        });
        if self.programs.sides.iter().any(|program| program.pieces[0].live.iter().any(|&var| var != MEMORY)) {
            return Err(Setback::Final(Gap::Construct("a value that is used before it is made")));
        }
        let (needs, selections, heads) = Default::default();
        let mut path = Path {
            sides,
            at,
            needs,
            selections,
            heads,
            is_anchored: false,
            is_source_anchored: false,
            has_entered: false,
            free_trips: [0; 2],
            lead: (0, 0),
        };
        self.pass_through(&mut path, Side::Tgt);
        self.arrive(path)
    }

    fn step(&mut self, mut path: Path) -> Step {
        log::debug!("at {} within {:?}", self.whereabouts(path.key()), path.heads);
        if let Some(twins) = &mut self.twins {
            let (tgt, src) = path.key();
            if *twins[Side::Src].entry(src).or_insert(tgt) != tgt || *twins[Side::Tgt].entry(tgt).or_insert(src) != src
            {
                return Err(Setback::Final(Gap::Construct("a change of control around a convergent operation")));
            }
        }
        if self.awaits_head(&path) {
            return self.reach_head(path);
        }
        if let Stop::Jump = self.piece(&path, Side::Src).stop {
            return self.arrive(path);
        }
        if self.may_leave_out_loop(&path) {
            return self.reach_source_head(path);
        }
        self.run(&mut path, Side::Tgt);
        self.run(&mut path, Side::Src);
        let at = path.at;
        let step = match Side::BOTH.map(|side| &self.piece(&path, side).stop) {
            [Stop::Unreachable, _] => Ok(()),
            [Stop::Branch { .. }, _] | [_, Stop::Branch { .. }] => self.branch(path),
            [Stop::Event(_), _] => self.event(path),
            [Stop::Jump, _] => unreachable!("no side rests at a jump"),
        };
        self.unless_unreachable(at, step)
    }

    /// Forgives a step that got stuck before it had led anywhere, if no run gets there.
    fn unless_unreachable(&mut self, at: At, step: Step) -> Step {
        match step {
            Err(Setback::Stuck(..)) if self.prover.is_unreachable(at) => Ok(()),
            other => other,
        }
    }

    fn piece(&self, path: &Path, side: Side) -> &'w Piece {
        &self.programs.sides[side].pieces[path.sides[side].piece]
    }

    fn awaits_head(&self, path: &Path) -> bool {
        !path.is_anchored && self.piece(path, Side::Tgt).nesting.cuts.is_some()
    }

    fn run(&mut self, path: &mut Path, side: Side) -> Rc<Ran> {
        let (piece, cursor) = (self.piece(path, side), &mut path.sides[side]);
        let run = || Rc::new(self.machine.run(&mut self.prover, side, piece, &cursor.state, &mut path.at));
        cursor.ran.get_or_insert_with(run).clone()
    }

    /// Takes one side through an exit, and the target on to its next stop. `given` is what an event gives: its result and memory.
    fn leave(&mut self, path: &mut Path, side: Side, exit: usize, given: Option<[Term; 2]>) {
        self.take_exit(path, side, exit, given);
        if side == Side::Tgt {
            self.pass_through(path, side);
        }
    }

    fn pass_through(&mut self, path: &mut Path, side: Side) {
        while let Stop::Jump = self.piece(path, side).stop {
            self.take_exit(path, side, 0, None);
        }
    }

    fn take_exit(&mut self, path: &mut Path, side: Side, exit: usize, given: Option<[Term; 2]>) {
        let (ran, piece, from) = (self.run(path, side), self.piece(path, side), path.sides[side].piece);
        let (to, mut state) = (piece.exits[exit].to, ran.exits[exit].clone());
        if let Some([result, after]) = given {
            let fill = |&value: &Term| match value {
                _ if value == self.machine.result => result,
                _ if value == self.machine.after => after,
                _ => value,
            };
            state = state.iter().map(fill).collect();
        }
        path.sides[side] = Cursor { piece: to, state, ran: None, steps: path.sides[side].steps + 1 };
        let nesting = &self.piece(path, side).nesting;
        path.free_trips[side] += u32::from(nesting.is_header && !nesting.must_progress);
        if side == Side::Tgt {
            if !ran.selections.is_empty() {
                path.selections = ran.selections.iter().rev().chain(path.selections.iter()).copied().take(8).collect();
            }
            if matches!(piece.stop, Stop::Jump) {
                path.needs.extend(&ran.needs);
            }
            while path
                .heads
                .last()
                .is_some_and(|&head| self.heads[head].side == Side::Src || !self.heads[head].pieces.contains(&to))
            {
                path.heads.pop();
            }
            (path.is_anchored, path.lead) = (false, (0, 0));
            return;
        }
        path.is_source_anchored = false;
        while path
            .heads
            .last()
            .is_some_and(|&head| self.heads[head].side == Side::Src && !self.heads[head].pieces.contains(&to))
        {
            path.heads.pop();
            path.lead.1 = 0;
        }
        if nesting.is_header {
            path.has_entered = true;

            path.lead.1 += u32::from(to <= from && path.lead.0 > 0);
        } else if !piece.nesting.innermost.contains(&to) {
            path.has_entered = false;
        }
    }

    /// Shows what the target needs on the way to its stop, which it is about to pass.
    fn commit(&mut self, path: &mut Path) -> Step {
        let ran = self.run(path, Side::Tgt);
        path.needs.extend(&ran.needs);
        self.settle(path)
    }

    /// Shows what the target has needed, if need be by what the source is sure to do before its next event.
    fn settle(&mut self, path: &mut Path) -> Step {
        let needs = std::mem::take(&mut path.needs);
        let left = needs.into_iter().filter(|&(need, term)| !self.prover.is_evident(path.at, Goal::of(need, term)));
        let left: Vec<_> = left.collect();
        if left.is_empty() || self.look_ahead(Path { lead: (1, 0), ..path.clone() }, left, &mut 48, true) {
            return Ok(());
        }
        Err(Setback::Stuck("the target may be undefined"))
    }

    fn look_ahead(&mut self, mut path: Path, mut needs: Vec<(Need, Term)>, pieces: &mut u32, is_first: bool) -> bool {
        self.pass_through(&mut path, Side::Src);
        let (piece, ran) = (self.piece(&path, Side::Src), self.run(&mut path, Side::Src));
        if let Stop::Unreachable = piece.stop {
            return true;
        }
        // One trip of a loop is as far as it is worth going.
        let is_spent = *pieces == 0 || path.lead.1 > 0;
        let mut is_last = is_spent || !matches!(piece.stop, Stop::Branch { .. });
        let mut is_hopeless = false;
        needs.retain(|&(need, term)| {
            let goal = Goal::of(need, term);
            let is_likely = self.prover.has_counterpart(path.at, goal);
            let is_shown = !is_hopeless && (is_first || is_last || is_likely) && self.prover.shows(path.at, goal);
            is_hopeless |= !is_shown && (is_last || is_likely);
            !is_shown
        });
        is_last |= is_hopeless;
        if needs.is_empty() || is_last {
            let at = path.at;
            *pieces = pieces.saturating_sub(u32::from(!needs.is_empty()) * 4);
            return needs.is_empty()
                || !is_spent && self.look_past_event(&mut path, &needs) && self.look_ahead(path, needs, pieces, false)
                || self.prover.is_unreachable(at);
        }
        *pieces -= 1;
        self.ways(&path, Side::Src, ran.args[0]).into_iter().all(|(exit, at)| {
            let mut path = Path { at, ..path.clone() };
            self.leave(&mut path, Side::Src, exit, None);
            self.look_ahead(path, needs.clone(), pieces, false)
        })
    }

    /// Whether the source is about to finish a trip of a loop that the target is about to start. The target has then
    /// rotated the loop, and the source waits for it.
    fn is_about_to_lap(&self, path: &Path) -> bool {
        let pieces = &self.programs.sides[Side::Src].pieces;
        let next = |&from: &PieceId| matches!(pieces[from].stop, Stop::Jump).then(|| pieces[from].exits[0].to);
        let mut chain = std::iter::successors(Some(path.sides[Side::Src].piece), next);
        path.has_entered && self.awaits_head(path) && chain.any(|from| next(&from).is_some_and(|to| to <= from))
    }

    /// Takes the source on to its next stop, and queues the path.
    fn arrive(&mut self, mut path: Path) -> Step {
        if !self.is_about_to_lap(&path) {
            self.pass_through(&mut path, Side::Src);
        }
        if let Err(setback) = self.settle(&mut path) {
            return self.unless_unreachable(path.at, Err(setback));
        }
        let key = path.key();
        let others = self.queue.remove(&key);
        self.queue.insert(key, Rc::new(Waiting(path, others)));
        Ok(())
    }

    fn gap(&self, (tgt, src): Key, what: &'static str) -> Gap {
        let goal = self.prover.culprit.map(|goal| goal.show(self.prover.terms)).unwrap_or_default();
        let blocks = [(Side::Src, src), (Side::Tgt, tgt)]
            .map(|(side, piece)| tv_parser::ir::BlockId(self.programs.sides[side].pieces[piece].block));
        Gap::Unproved { what, blocks, goal }
    }

    fn whereabouts(&self, (tgt, src): Key) -> String {
        let place = |side: Side, piece: PieceId| {
            format!("piece {piece} (block {})", self.programs.sides[side].pieces[piece].block)
        };
        format!("{} and {}", place(Side::Src, src), place(Side::Tgt, tgt))
    }
}

/// Whether the term is an ordinary symbol.
fn is_symbol(terms: &Terms, term: Term) -> bool {
    matches!(terms.kind(term), Kind::Symbol(_))
}

impl Drop for Waiting {
    /// A long list is not dropped by recursion.
    fn drop(&mut self) {
        let mut next = self.1.take();
        while let Some(mut waiting) = next.and_then(Rc::into_inner) {
            next = waiting.1.take();
        }
    }
}
