//! Proves goals about terms at a point of the walk.
//!
//! Equal terms need no proof. Others are taken apart for as long as they have the same form, and what is left is a
//! small lemma for the solver. If that fails and paths have met, the goal is tried on each way into the join.

mod bounds;
mod encode;
mod facts;
mod forward;
mod leaks;
mod lemma;
mod memory;
mod needs;
mod parts;
mod values;

use std::rc::Rc;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tv_parser::ir::{BinaryOp, CastOp, Flags, IntPredicate};
use tv_term::work;

pub(crate) use self::facts::{At, Barrier, Fact, Facts, JoinId};
pub(crate) use self::forward::{Change, Past};
pub(crate) use self::lemma::Oracle;
pub(crate) use self::memory::Scope;
use crate::program::{Access, Need};
use crate::tag::{Object, Tags};
use crate::term::{Bounds, Kind, Term, Terms, Ty};

/// Goals within goals, beyond which the stack is at risk.
const DEEPEST: u32 = 60_000;
/// How many of the facts after a join are carried to the ways into it.
const CARRIED: usize = 128;
/// The failures that a goal may meet if it is a guess, and if it is needed.
const GLANCE: u32 = 6;
const EFFORT: u32 = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Goal {
    /// The second value refines the first.
    Refines(Term, Term),
    /// The second memory refines the first.
    Memory(Term, Term, Scope),
    Defined(Term),
    TrueOrPoison(Term),
    /// It has these bounds, or is poison.
    Bounded(Term, Bounds),
    /// The source makes a call that this one refines.
    Made(Term),
    /// The target may make this access.
    Access(Term, Access),
}

impl Goal {
    pub fn of(need: Need, term: Term) -> Goal {
        match need {
            Need::Access(access) => Goal::Access(term, access),
            Need::Defined => Goal::Defined(term),
            Need::True => Goal::holds(term),
            Need::Made => Goal::Made(term),
        }
    }

    pub fn holds(condition: Term) -> Goal {
        Goal::Refines(Terms::TRUE, condition)
    }

    pub fn show(self, terms: &Terms) -> String {
        let show = |term| terms.show(term, 4);
        match self {
            Goal::Refines(src, tgt) | Goal::Memory(src, tgt, _) => format!("{} => {}", show(src), show(tgt)),
            Goal::Defined(term) | Goal::Made(term) => format!("defined {}", show(term)),
            Goal::Bounded(term, bounds) => format!("{} has {bounds:?}", show(term)),
            Goal::TrueOrPoison(term) => format!("true or poison {}", show(term)),
            Goal::Access(term, access) => format!("{:?} {} at {}", access.how, access.size, show(term)),
        }
    }

    /// That `tgt` refines `src`, be they values or memories.
    pub fn refines(terms: &Terms, src: Term, tgt: Term) -> Goal {
        if terms.ty_of(src) == Terms::MEMORY { Goal::Memory(src, tgt, Scope::All) } else { Goal::Refines(src, tgt) }
    }

    pub fn map(self, mut change: impl FnMut(Term) -> Term) -> Goal {
        match self {
            Goal::Refines(src, tgt) => Goal::Refines(change(src), change(tgt)),
            Goal::Memory(src, tgt, Scope::Only(pointer, size, tag)) => {
                Goal::Memory(change(src), change(tgt), Scope::Only(change(pointer), size, tag))
            }
            Goal::Memory(src, tgt, scope) => Goal::Memory(change(src), change(tgt), scope),
            Goal::Defined(term) => Goal::Defined(change(term)),
            Goal::Made(term) => Goal::Made(change(term)),
            Goal::Bounded(term, bounds) => Goal::Bounded(change(term), bounds),
            Goal::TrueOrPoison(term) => Goal::TrueOrPoison(change(term)),
            Goal::Access(term, access) => Goal::Access(change(term), access),
        }
    }
}

/// A place where paths meet, with the symbols that stand for what differs among them.
pub(crate) struct Join {
    pub at: At,
    pub symbols: Vec<Term>,
    /// How many of them, from the first, the source has.
    pub shared: usize,
    /// For each way in, its last point and the value of each symbol.
    pub ways: Vec<(At, Vec<Term>)>,
    /// Of the conditions on the ways in.
    pub support: u64,
}

/// What the rules may take for granted.
pub(crate) struct Setting {
    pub layout: tv_parser::DataLayout,
    pub null_is_valid: bool,
    /// The source may step from address zero back into an object.
    pub may_leave_null: bool,
    /// The source exposes some object, and stores a number that may be its address.
    pub may_store_addresses: bool,
    pub has_racing_writes: bool,
    pub has_locals: bool,
    /// The bits of the locals whose addresses become numbers, or parts of other values.
    pub exposed: u64,
    pub may_read_ahead: bool,
    /// A parameter `initializes` bytes, or some may be read only once they are written, so even a store that changes nothing counts.
    pub must_write: bool,
    /// The private locals that only the source has in memory.
    pub only_in_source: FxHashSet<u32>,
    pub private: FxHashSet<u32>,
    /// The locals that are alive throughout.
    pub unmarked: FxHashSet<u32>,
    pub deadline: Instant,
}

/// A goal was not proved. Trying each way into this join, if there is one, may help.
struct Doubt(Option<JoinId>);

type Outcome = Result<(), Doubt>;

fn outcome(is_proved: bool) -> Outcome {
    if is_proved { Ok(()) } else { Err(Doubt(None)) }
}

pub(crate) struct Prover<'p> {
    pub terms: &'p mut Terms,
    pub tags: &'p mut Tags,
    pub facts: Facts,
    /// How each memory that is a symbol came about.
    pub pasts: FxHashMap<Term, Past>,
    /// For the memory in which an object has just come to life: its address, and what each of its bytes is.
    pub births: FxHashMap<Term, (Term, Term)>,
    /// For symbols, the [locals that they may be based on](Prover::pointees).
    pub leaked: FxHashMap<Term, u64>,
    /// The source's symbols whose values may depend on terms that they do not mention.
    pub veiled: FxHashSet<Term>,
    /// The parameters that must not be captured, if the target may let one get out.
    pub uncaptured: Vec<Term>,
    /// Reads through symbols of loops, which could not be allowed.
    pub unallowed: Vec<(Term, Access)>,
    /// The symbols of loops.
    pub carried: FxHashSet<Term>,
    /// Pairs of a loop's symbol and a term, which would have helped a failed goal if they were known to be equal.
    pub wishes: Vec<(Term, Term)>,
    /// The symbols of loops that failed goals have spoken of, the latest last.
    pub doubted: Vec<Term>,
    /// Those that only failed guesses have spoken of.
    pub asides: Vec<Term>,
    /// Joins are also split for what they know of values that both sides share.
    is_thorough: bool,
    /// The innermost goal that failed first.
    pub culprit: Option<Goal>,
    pub first_memory: Term,
    setting: &'p Setting,
    oracle: &'p mut Oracle,
    /// The size in memory of each type that has been loaded.
    sizes: FxHashMap<Ty, u64>,
    /// The symbol under each chain of stores.
    roots: FxHashMap<Term, Term>,
    /// The memory under each run of stores to named objects, and the age of the first store to each of those.
    floors: FxHashMap<Term, Term>,
    first_writes: FxHashMap<Object, u64>,
    joins: Vec<Rc<Join>>,
    joined: FxHashMap<Term, JoinId>,
    /// The bounds of terms after a fact, and of the symbols of joins.
    bounded: FxHashMap<(At, Term), Bounds>,
    joined_bounds: FxHashMap<Term, Bounds>,
    proved: FxHashMap<Goal, SmallVec<[At; 1]>>,
    failed: FxHashSet<(Goal, At)>,
    /// How many more failures the outermost goal may meet.
    patience: u32,
    depth: u32,
}

impl<'p> Prover<'p> {
    pub fn new(terms: &'p mut Terms, tags: &'p mut Tags, oracle: &'p mut Oracle, setting: &'p Setting) -> Self {
        Prover {
            first_memory: terms.symbol(Terms::MEMORY),
            terms,
            tags,
            facts: Facts::new(),
            pasts: FxHashMap::default(),
            births: FxHashMap::default(),
            leaked: FxHashMap::default(),
            veiled: FxHashSet::default(),
            uncaptured: Vec::new(),
            unallowed: Vec::new(),
            carried: FxHashSet::default(),
            wishes: Vec::new(),
            doubted: Vec::new(),
            asides: Vec::new(),
            is_thorough: false,
            culprit: None,
            setting,
            oracle,
            sizes: FxHashMap::default(),
            roots: FxHashMap::default(),
            floors: FxHashMap::default(),
            first_writes: FxHashMap::default(),
            joins: Vec::new(),
            joined: FxHashMap::default(),
            bounded: FxHashMap::default(),
            joined_bounds: FxHashMap::default(),
            proved: FxHashMap::default(),
            failed: FxHashSet::default(),
            patience: 0,
            depth: 0,
        }
    }

    pub fn must_write(&self) -> bool {
        self.setting.must_write
    }

    /// Tries a goal that may well be false.
    pub fn suspects(&mut self, at: At, goal: Goal) -> bool {
        self.attempt(at, goal, GLANCE, false)
    }

    /// The same, for a goal whose failure is no reason to look for invariants.
    pub fn guesses(&mut self, at: At, goal: Goal) -> bool {
        let (doubted, wishes) = (self.doubted.len(), self.wishes.len());
        let holds = self.suspects(at, goal);
        self.asides.extend(self.doubted.drain(doubted..));
        self.wishes.truncate(wishes);
        holds
    }

    /// Tries a goal that may well be false, but that there is no second chance for.
    pub fn checks(&mut self, at: At, goal: Goal) -> bool {
        self.attempt(at, goal, 2 * GLANCE, true)
    }

    /// Tries a goal that the proof needs.
    pub fn shows(&mut self, at: At, goal: Goal) -> bool {
        self.attempt(at, goal, EFFORT, true)
    }

    /// Whether no run gets here, because one of the last conditions contradicts what came before it.
    pub fn is_unreachable(&mut self, at: At) -> bool {
        let (culprit, doubted, wishes) = (self.culprit, self.doubted.len(), self.wishes.len());
        (self.patience, self.is_thorough) = (3 * GLANCE, true);
        let is_unreachable = self.contradicts(at, 4);
        self.asides.extend(self.doubted.drain(doubted..));
        self.wishes.truncate(wishes);
        self.culprit = culprit;
        is_unreachable
    }

    fn contradicts(&mut self, at: At, count: usize) -> bool {
        let last: SmallVec<[At; 4]> = self.facts.conditions(at).take(count).collect();
        last.into_iter().any(|point| match self.facts.fact(point) {
            Fact::True(condition) => {
                let contrary = self.terms.not(condition);
                self.prove(at, Goal::holds(contrary))
            }
            _ => false,
        })
    }

    fn attempt(&mut self, at: At, goal: Goal, patience: u32, is_thorough: bool) -> bool {
        (self.patience, self.is_thorough, self.culprit) = (patience, is_thorough, None);
        if !self.failed.is_empty() {
            self.failed = FxHashSet::default();
        }
        self.prove(at, goal)
    }

    fn has_proved(&self, at: At, goal: Goal) -> bool {
        // An event may take away the right to an access.
        let stands = |&earlier: &At| {
            self.facts.precedes(earlier, at)
                && (!matches!(goal, Goal::Access(..)) || self.facts.barrier_since(earlier, at).is_none())
        };
        matches!(goal, Goal::Refines(src, tgt) | Goal::Memory(src, tgt, _) if src == tgt)
            || self.proved.get(&goal).is_some_and(|all| all.iter().rev().take(8).any(stands))
    }

    fn prove(&mut self, at: At, goal: Goal) -> bool {
        if self.has_proved(at, goal) {
            return true;
        }
        // A goal counts as failed while it is being tried, so none is tried within itself.
        work::spend(100);
        if self.patience == 0 || self.depth > DEEPEST || work::is_spent() || !self.failed.insert((goal, at)) {
            return false;
        }
        let (culprit, doubted, wishes) = (self.culprit, self.doubted.len(), self.wishes.len());
        self.depth += 1;
        let outcome = match goal {
            Goal::Refines(src, tgt) => self.refine_values(at, src, tgt),
            Goal::Memory(src, tgt, scope) => self.refine_memories(at, src, tgt, scope),
            Goal::Defined(term) => self.define(at, term),
            Goal::Made(call) => self.find_call(at, call),
            Goal::TrueOrPoison(term) if self.bounds(at, term).and_then(Bounds::constant) == Some(1) => Ok(()),
            Goal::TrueOrPoison(_) | Goal::Bounded(..) => self.lemma(at, goal),
            Goal::Access(pointer, access) => self.allow(at, pointer, access),
        };
        let is_proved =
            outcome.or_else(|Doubt(join)| join.map_or(Err(Doubt(None)), |join| self.split(at, goal, join))).is_ok();
        self.depth -= 1;
        log::trace!(
            "{:1$}{2} {3}",
            "",
            self.depth as usize,
            if is_proved { "yes" } else { "no" },
            goal.show(self.terms)
        );
        if is_proved {
            self.failed.remove(&(goal, at));
            self.proved.entry(goal).or_default().push(at);
            self.doubted.truncate(doubted);
            self.wishes.truncate(wishes);
            self.culprit = culprit;
        } else {
            self.culprit = self.culprit.or(Some(goal));
        }
        is_proved
    }

    /// Proves the goal on each way into a join, with what has been learnt since.
    fn split(&mut self, at: At, goal: Goal, join: JoinId) -> Outcome {
        let join = self.joins[join].clone();
        if self.patience == 0
            || !self.facts.precedes(join.at, at)
            || tv_term::work::check(self.setting.deadline).is_err()
        {
            return Err(Doubt(None));
        }
        let since: Vec<At> = self.facts.history(at).take_while(|&point| point != join.at).take(CARRIED).collect();
        let skipped = since.last().and_then(|&first| self.facts.barrier_since(join.at, self.facts.parent(first)));
        let later = since.iter().rev().map(|&point| self.facts.fact(point));
        let later = later.filter(|fact| fact.subject().is_some() || matches!(fact, Fact::Barrier(_) | Fact::Made(_)));
        let later: Vec<Fact> = skipped.map(Fact::Barrier).into_iter().chain(later).collect();
        let least = join.symbols.first().map_or(u32::MAX, |&symbol| self.terms.level(symbol));
        self.patience -= 1;
        for (way, values) in &join.ways {
            let mut map = join.symbols.iter().copied().zip(values.iter().copied()).collect();
            let (mut point, mut is_impossible) = (*way, false);
            for fact in &later {
                let fact = fact.map(|term| self.terms.substitute(term, &mut map, least));
                is_impossible |= matches!(fact, Fact::True(condition) if self.evident(point, condition) == Some(false));
                point = self.assume(point, fact);
            }
            let goal = goal.map(|term| self.terms.substitute(term, &mut map, least));

            outcome(is_impossible || self.prove(point, goal) || self.is_thorough && self.contradicts(point, 2))?;
        }
        self.patience += 1;
        Ok(())
    }

    /// The point at which `ways` meet, where `symbols` have the values that each gives.
    pub fn join(&mut self, symbols: Vec<Term>, shared: usize, ways: Vec<(At, Vec<Term>)>) -> At {
        let fork = ways.iter().map(|way| way.0).reduce(|a, b| self.facts.common(a, b)).unwrap_or(Facts::START);
        let mut at = fork;
        if let Some(barrier) = ways.iter().filter_map(|way| self.facts.barrier_since(fork, way.0)).max() {
            at = self.assume(at, Fact::Barrier(barrier));
        }
        let id = self.joins.len();
        let at = self.assume(at, Fact::Join(id));
        let mut after = at;
        for fact in self.common_facts(fork, &ways) {
            after = self.assume(after, fact);
        }
        let own =
            |way: &(At, _)| self.facts.conditions(way.0).take(8).take_while(|&one| !self.facts.precedes(one, fork));
        let support = ways.iter().flat_map(own).fold(0, |all, point| match self.facts.fact(point) {
            Fact::Join(inner) => all | self.joins[inner].support,
            fact => all | fact.subject().map_or(0, |term| self.terms.support(term)),
        });
        for (index, &symbol) in symbols.iter().enumerate() {
            self.joined.insert(symbol, id);
            if self.setting.has_locals && [Terms::MEMORY, Terms::POINTER].contains(&self.terms.ty_of(symbol)) {
                self.leaked.insert(symbol, ways.iter().fold(0, |all, way| all | self.pointees(way.1[index])));
            }
            if self.terms.ty_of(symbol) == Terms::MEMORY {
                self.pasts.insert(symbol, Past::Joined(ways.iter().map(|way| way.1[index]).collect()));
            }
        }
        self.joins.push(Rc::new(Join { at, symbols, shared, ways, support }));
        after
    }

    /// The join of a symbol that only the target has.
    fn only_in_target(&self, symbol: Term) -> Option<JoinId> {
        self.joined
            .get(&symbol)
            .copied()
            .filter(|&id| self.joins[id].symbols[self.joins[id].shared..].contains(&symbol))
    }

    /// Some of what holds on every way since the `fork`: conditions, or that a condition is defined.
    fn common_facts(&mut self, fork: At, ways: &[(At, Vec<Term>)]) -> Vec<Fact> {
        let own = self.facts.conditions(ways[0].0).take(8).take_while(|&one| !self.facts.precedes(one, fork));
        let own: Vec<Fact> = own.map(|point| self.facts.fact(point)).collect();
        let mut common = Vec::new();
        for fact in own.into_iter().rev() {
            let Fact::True(condition) = fact else { continue };
            match ways.iter().try_fold(true, |all, way| Some(self.evident(way.0, condition)? && all)) {
                Some(true) => common.push(fact),
                Some(false) => common.extend([Fact::Defined(condition), Fact::Solid(self.terms.not(condition))]),
                None => {}
            }
        }
        common
    }

    /// The point after `at` where the fact holds too, with what follows from it at a glance.
    pub fn assume(&mut self, mut at: At, fact: Fact) -> At {
        let Some(term) = fact.subject() else { return self.facts.push(self.terms, at, fact) };
        let is_idle = match fact {
            Fact::Access(..) | Fact::Bounded(..) => false,
            Fact::True(_) | Fact::TrueOrPoison(_) => self.evident(at, term) == Some(true),
            _ => self.is_evidently_defined(at, term) || self.facts.about(at, term).any(|known| known == fact),
        };
        if is_idle {
            return at;
        }
        at = self.facts.push(self.terms, at, fact);
        if let Fact::True(_) = fact {
            let contrary = self.terms.not(term);
            let is_equation = self.terms.kind(term) == Kind::Compare(IntPredicate::Eq)
                && self.terms.int_width(self.terms.ty_of(self.terms.args(term)[0])).is_some();
            for solid in self.terms.inputs(term).iter().filter(|_| is_equation).chain([&contrary]) {
                if !self.terms.is_solid(*solid) {
                    at = self.facts.push(self.terms, at, Fact::Solid(*solid));
                }
            }
            for part in self.conjuncts(term).into_iter().flatten() {
                at = self.assume(at, Fact::True(part));
            }
        }
        let mut pending: SmallVec<[Term; 8]> = fact.says_defined().then_some(term).into_iter().collect();
        for _ in 0..16 {
            let Some(whole) = pending.pop() else { break };
            for part in self.determined_by(whole) {
                if !self.terms.is_solid(part) && !self.is_said_solid(at, part) {
                    at = self.facts.push(self.terms, at, Fact::Solid(part));
                    pending.push(part);
                }
            }
        }
        at
    }

    /// Two conditions that are both true if this is.
    fn conjuncts(&mut self, condition: Term) -> Option<[Term; 2]> {
        let parts = |terms: &Terms, term| match (terms.kind(term), &terms.args(term)[..]) {
            (Kind::Binary(BinaryOp::And), &[a, b]) | (Kind::Select, &[a, b, Terms::FALSE]) => Some((true, [a, b])),
            (Kind::Binary(BinaryOp::Or), &[a, b]) | (Kind::Select, &[a, Terms::TRUE, b]) => Some((false, [a, b])),
            _ => None,
        };
        match (self.terms.kind(condition), &self.terms.args(condition)[..]) {
            (Kind::Binary(BinaryOp::Xor), &[inner, Terms::TRUE]) => parts(self.terms, inner)
                .filter(|(is_and, _)| !is_and)
                .map(|(_, both)| both.map(|part| self.terms.not(part))),
            _ => parts(self.terms, condition).filter(|(is_and, _)| *is_and).map(|(_, both)| both),
        }
    }

    /// The operands that can be only one value if the term is one value, and not poison.
    fn determined_by(&self, term: Term) -> SmallVec<[Term; 2]> {
        let (head, inputs) = (self.terms.head(term), self.terms.inputs(term));
        let count = match head.kind {
            Kind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor) => 2,
            Kind::Compare(_)
                if inputs.len() == 2
                    && inputs[0] == inputs[1]
                    && !self.terms.is_pointer(self.terms.ty_of(inputs[0])) =>
            {
                1
            }
            Kind::Offset(stride) if stride == 1 || head.flags.has(Flags::NUSW) || head.flags.has(Flags::NUW) => 2,
            Kind::Offset(_) | Kind::Within(..) | Kind::Aligned(_) | Kind::Cast(CastOp::ZExt | CastOp::SExt) => 1,
            _ => 0,
        };
        inputs.iter().take(count).copied().collect()
    }

    /// The value of a condition, if it is a constant or a fact.
    pub fn evident(&mut self, at: At, condition: Term) -> Option<bool> {
        if let Some(bit) = self.terms.as_int(condition) {
            return Some(bit == 1);
        }
        let contrary = self.terms.not(condition);
        let is_fact = |term| self.facts.about(at, term).any(|fact| matches!(fact, Fact::True(_)));
        is_fact(condition).then_some(true).or_else(|| is_fact(contrary).then_some(false))
    }

    /// A constant that refines the integer, if its form or one of the latest conditions shows one.
    pub fn constant(&self, at: At, term: Term) -> Option<u64> {
        let equated = |point| match self.facts.fact(point) {
            Fact::True(test)
                if self.terms.kind(test) == Kind::Compare(IntPredicate::Eq) && self.terms.args(test)[0] == term =>
            {
                self.terms.as_int(self.terms.args(test)[1])
            }
            _ => None,
        };
        match self.terms.kind(term) {
            Kind::Int(value) => Some(value),
            Kind::Reload => self.constant(at, self.terms.args(term)[0]),
            _ => self.facts.conditions(at).take(16).find_map(equated),
        }
    }

    pub fn is_evidently_defined(&self, at: At, term: Term) -> bool {
        matches!(self.terms.kind(term), Kind::Int(_) | Kind::Frozen(_))
            || self.terms.known(term).is_some_and(|known| known.is_defined)
            || self.facts.about(at, term).any(Fact::says_defined)
    }

    fn is_said_solid(&self, at: At, term: Term) -> bool {
        self.facts.about(at, term).any(|fact| !matches!(fact, Fact::TrueOrPoison(_) | Fact::Bounded(..)))
    }

    /// Whether the term is one value or poison, looking no more than `depth` operations into it.
    pub fn is_solid(&self, at: At, term: Term, depth: u32) -> bool {
        let by_parts = || {
            let inputs = self.terms.inputs(term);
            self.terms.kind(term) != Kind::Reload
                && !inputs.is_empty()
                && inputs.iter().all(|&input| self.is_solid(at, input, depth - 1))
        };
        self.terms.is_solid(term) || self.is_said_solid(at, term) || depth > 0 && by_parts()
    }
}
