//! Steps at which the source is at an event.

use tv_parser::ir::{Op, Tail, Type};

use super::{Path, Setback, Step, Walk};
use crate::Side;
use crate::program::{Access, Event, Need, Role, Stop, Use};
use crate::prove::{Barrier, Change, Fact, Goal, Past, Prover, Scope};
use crate::tag::{Object, Origin, Tag, Tags};
use crate::term::{Kind, Known, Promise, Term, Terms};

/// An event that both sides make.
struct Matched<'w> {
    event: &'w Event,
    /// The source's memory, without the stores that are made after the event instead.
    memory: Term,
    /// Those stores on each side. The event cannot tell.
    lifted: [Vec<Term>; 2],
}

impl<'w> Walk<'w> {
    fn event_of(&self, path: &Path, side: Side) -> Option<&'w Event> {
        if let Stop::Event(event) = &self.piece(path, side).stop { Some(event) } else { None }
    }

    pub(super) fn event(&mut self, mut path: Path) -> Step {
        match self.match_events(&mut path) {
            Err(Setback::Stuck(..)) if self.is_skippable(&mut path) => self.skip_event(path),
            Err(setback) => Err(setback),
            Ok(Matched { event, memory, lifted }) => {
                let exits = self.piece(&path, Side::Src).exits.len();
                if !self.is_meaningful && !event.returns {
                    self.is_meaningful = !self.programs.is_small || !self.prover.is_doomed(path.at);
                }
                let [result, after] = self.outcome(&mut path, event, memory);
                // The source's memory has locals that the two sides were not compared in.
                self.prover.veiled.extend((!self.programs.only_in_source.is_empty()).then_some(after));
                let given = lifted.map(|stores| [result, self.prover.replay(after, &stores)]);
                self.prover.doubted.clear();
                (0..exits).try_for_each(|exit| {
                    let mut path = path.clone();
                    self.leave(&mut path, Side::Tgt, exit, Some(given[Side::Tgt]));
                    self.leave(&mut path, Side::Src, exit, Some(given[Side::Src]));
                    self.arrive(path)
                })
            }
        }
    }

    /// Shows that the target makes the source's event, which it gives.
    fn match_events(&mut self, path: &mut Path) -> Step<Matched<'w>> {
        let [exits, others] = Side::BOTH.map(|side| self.piece(path, side).exits.len());
        let events = self.event_of(path, Side::Src).zip(self.event_of(path, Side::Tgt));
        let Some((event, other)) = events.filter(|(src, tgt)| {
            (exits == others || exits == 1 && tgt.may_unwind_unseen) && src.allows(tgt, self.prover.tags)
        }) else {
            self.prover.culprit = None;
            return Err(Setback::Stuck("the events differ"));
        };
        let [src, tgt] = Side::BOTH.map(|side| self.run(path, side));
        let mut attributes = event.attributes.iter().zip(&other.attributes);
        if self.prover.must_write() && attributes.any(|(a, b)| a.has("initializes") && !b.has("initializes")) {
            return Err(Setback::Stuck("a call no longer writes what it initializes"));
        }
        // The callee may reach a local that only the source has exposed by now.
        if event.tail != other.tail
            && other.tail.is_some()
            && self.piece(path, Side::Src).leaked & self.programs.exposed != 0
        {
            return Err(Setback::Stuck("a tail call may reach a local"));
        }
        let is_move = event.is_move_for(other);
        if is_move
            && !self
                .prover
                .keeps_off((event.reaches[0].tag, Some((src.args[0], 0))), (src.args[1], 1 << 62, event.reaches[1].tag))
        {
            return Err(Setback::Stuck("a copy may overlap"));
        }
        if !self.run(path, Side::Tgt).needs.is_empty() || src.args != tgt.args {
            self.touch(path, event);
        }
        if !src
            .args
            .iter()
            .zip(&tgt.args)
            .rev()
            .skip(usize::from(is_move))
            .all(|(&src, &tgt)| self.prover.shows(path.at, Goal::Refines(src, tgt)))
        {
            return Err(Setback::Stuck("an operand differs"));
        }
        let mut changed = other.marked.iter().filter(|&&index| src.args[index] != tgt.args[index]);
        if !changed.all(|&index| self.prover.shows(path.at, Goal::Defined(src.args[index]))) {
            return Err(Setback::Stuck("an operand may be poison in the source alone"));
        }
        // Poison may be returned in place of a parameter, but not whatever refines poison.
        if let (Some(param), Op::Ret(Some(_))) = (self.programs.returned, &event.shape)
            && !self.prover.suspects(path.at, Goal::Refines(param, tgt.args[0]))
            && !self.prover.shows(path.at, Goal::Defined(src.args[0]))
        {
            return Err(Setback::Stuck("the result may not be the `returned` parameter"));
        }
        let scope = match (event.role, src.args.first().map(|&arg| self.prover.terms.kind(arg))) {
            (Role::Return, _) => Scope::ButLocals,
            (Role::Lifetime, Some(Kind::Local(local))) => Scope::ButLocal(local),
            _ => Scope::All,
        };
        let mut matched = Matched { event, memory: src.memory, lifted: Default::default() };
        if !self.prover.shows(path.at, Goal::Memory(src.memory, tgt.memory, scope)) {
            let [(ours, our_stores), (theirs, their_stores)] = [src.memory, tgt.memory].map(|memory| {
                self.prover.lift(memory, |prover, pointer, size, tag| {
                    is_hidden(prover, event, &src.args, (pointer, size, tag))
                })
            });
            let is_other = event.role != Role::Return && our_stores.len() + their_stores.len() > 0;
            if !is_other || !self.prover.shows(path.at, Goal::Memory(ours, theirs, scope)) {
                return Err(Setback::Stuck("memory differs"));
            }
            (matched.memory, matched.lifted) = (ours, [our_stores, their_stores]);
        }
        self.commit(path).map(|()| matched)
    }

    /// Takes in the accesses that the source's event is sure to make.
    pub(super) fn touch(&mut self, path: &mut Path, event: &Event) {
        let (ran, prover) = (self.run(path, Side::Src), &mut self.prover);
        for touch in &event.touches {
            let size = match touch.length.map(|index| ran.args[index]) {
                None => 1,
                Some(length) if !event.is_transfer && !prover.is_evidently_defined(path.at, length) => 0,
                Some(length) => match prover.bounds(path.at, length).map_or(0, |bounds| bounds.unsigned.0) {
                    0 => {
                        let is_empty = prover.terms.is(length, 0);
                        let has_bytes = prover.terms.not(is_empty);
                        prover.guesses(path.at, Goal::TrueOrPoison(has_bytes)).into()
                    }
                    least => least.min(if touch.is_whole { 1 << 31 } else { 1 }),
                },
            };
            let access = Access { how: Use::Dereferenceable, size, align: 1, tag: Tags::NONE };
            if size > 0 {
                path.at = prover.assume(path.at, Fact::Access(ran.args[touch.pointer], access));
            }
        }
    }

    /// Takes the source past its event, if that is sure to return and cannot be what makes the target's `needs` hold.
    pub(super) fn look_past_event(&mut self, path: &mut Path, needs: &[(Need, Term)]) -> bool {
        let Some(event) = self.event_of(path, Side::Src).filter(|event| event.returns) else { return false };
        if let Some(size) = self.length(path, event) {
            let after = self.transfer(path, event, size);
            self.leave(path, Side::Src, 0, Some([after; 2]));
            return true;
        }
        let is_unseen = event.is_transfer && self.is_unseen(event);
        let is_unaffected = |&(need, _): &(Need, Term)| match need {
            _ if is_unseen => true,
            Need::Access(access) => {
                let is_scoped = matches!(event.role, Role::DeclaresScope(_)) && self.prover.tags.has_scopes(access.tag);
                access.how == Use::Read
                    && (event.is_transfer || event.is_idle || matches!(event.role, Role::DeclaresScope(_)))
                    && !is_scoped
            }
            Need::Defined | Need::True | Need::Made => true,
        };
        if !needs.iter().all(is_unaffected) {
            return false;
        }
        let memory = self.run(path, Side::Src).memory;
        let (at, given) = (path.at, self.outcome(path, event, memory));
        path.at = if is_unseen { at } else { path.at };
        self.leave(path, Side::Src, 0, Some(given));
        true
    }

    /// Whether the target may leave out the event that the source is at, or make it without an event.
    pub(super) fn is_skippable(&mut self, path: &mut Path) -> bool {
        let Some(event) = self.event_of(path, Side::Src) else { return false };
        let is_unseen = self.is_unseen(event);
        !event.is_rigid
            && (event.is_idle
                || event.ends_life
                || event.is_transfer && is_unseen
                || self.length(path, event).is_some())
    }

    /// Whether the event writes through its operands only to locals that the target lacks.
    fn is_unseen(&self, event: &Event) -> bool {
        event.reaches.iter().all(|reach| !reach.writes || self.prover.is_only_in_source(reach.tag))
    }

    /// The length of the source's transfer, if that has turned out to be constant.
    fn length(&mut self, path: &mut Path, event: &Event) -> Option<u64> {
        let args = &self.run(path, Side::Src).args;
        let is_plain = |&arg| self.prover.terms.is_pointer(self.prover.terms.ty_of(arg));
        match event.role {
            Role::Fills if is_plain(&args[0]) => {}
            Role::Copies { .. } if args[..2].iter().all(is_plain) => {}
            _ => return None,
        }
        self.prover.constant(path.at, args[2]).filter(|&size| size < 1 << 31)
    }

    /// The memory after the source's transfer, as a load and a store of `size` bytes.
    fn transfer(&mut self, path: &mut Path, event: &Event, size: u64) -> Term {
        let (ran, prover) = (self.run(path, Side::Src), &mut self.prover);
        let (ty, to, from) = (prover.terms.bytes(size), ran.args[0], ran.args[1]);
        let access =
            |end: usize, how| Fact::Access(ran.args[end], Access { how, size, align: 1, tag: event.reaches[end].tag });
        if size == 0 {
            return ran.memory;
        }
        path.at = prover.assume(path.at, access(0, Use::Write));
        let bytes = match event.role {
            Role::Copies { may_overlap } => {
                path.at = prover.assume(path.at, access(1, Use::Read));
                if !may_overlap {
                    let apart = prover.terms.make(Kind::Promise(Promise::Apart(size)), Terms::BOOL, &[to, from]);
                    path.at = prover.assume(path.at, Fact::Made(apart));
                }
                prover.load(ran.memory, from, ty, size, Some(event.reaches[1].tag))
            }
            _ => prover.terms.filled(ty, from).unwrap_or_else(|| prover.terms.make(Kind::Fill, ty, &[from])),
        };
        for &pointer in ran
            .args
            .iter()
            .take(if event.role == Role::Fills { 1 } else { 2 })
            .filter(|_| event.tail == Some(Tail::Tail))
        {
            let promise = prover.terms.make(Kind::Promise(Promise::OffStack), Terms::BOOL, &[pointer]);
            path.at = prover.assume(path.at, Fact::Made(promise));
        }
        prover.store(ran.memory, to, bytes, size, event.reaches[0].tag)
    }

    pub(super) fn skip_event(&mut self, mut path: Path) -> Step {
        let event = self.event_of(&path, Side::Src).ok_or(Setback::Stuck("the events differ"))?;
        if let Some(size) = self.length(&mut path, event) {
            let after = self.transfer(&mut path, event, size);
            self.leave(&mut path, Side::Src, 0, Some([after; 2]));
            return self.arrive(path);
        }
        let (at, before) = (path.at, self.run(&mut path, Side::Src).memory);
        let [result, after] = self.outcome(&mut path, event, before);
        path.at = at;
        self.prover.veiled.extend([result, after]);
        self.leave(
            &mut path,
            Side::Src,
            0,
            Some([result, if event.is_idle || event.ends_life { before } else { after }]),
        );
        self.arrive(path)
    }

    /// The result and the memory after the source's event, if it is made on `memory`.
    fn outcome(&mut self, path: &mut Path, event: &Event, memory: Term) -> [Term; 2] {
        let ran = self.run(path, Side::Src);
        let written = event.reaches.iter().zip(&ran.args).filter(|(reach, _)| reach.writes);
        let changes =
            written.map(|(reach, &pointer)| Change::Write(reach.tag, Some((pointer, reach.size.unwrap_or(0)))));
        let shared = event.writes_shared.then_some(Change::Write(event.shared, None));
        let declared = if let Role::DeclaresScope(scope) = event.role { Some(Change::Declares(scope)) } else { None };
        let after = self.prover.terms.symbol(Terms::MEMORY);
        self.prover.pasts.insert(after, Past::Changed(memory, changes.chain(shared).chain(declared).collect()));
        let byte = self.prover.terms.ty(&Type::Int(8));
        if event.role == Role::Lifetime
            && !event.ends_life
            && matches!(self.prover.terms.kind(ran.args[0]), Kind::Local(_))
        {
            self.prover.births.insert(after, (ran.args[0], self.prover.terms.leaf(Kind::Undef, byte)));
        }
        if !event.is_transfer || event.ends_life {
            let barrier = match event.role {
                _ if event.frees => Barrier::Frees,
                Role::DeclaresScope(_) => Barrier::Declares,
                _ => Barrier::Plain,
            };
            path.at = self.prover.assume(path.at, Fact::Barrier(barrier));
        }
        if event.role == Role::Lifetime
            && !event.ends_life
            && matches!(self.prover.tags.origin(event.reaches[0].tag), Origin::Private(_))
        {
            let size = self.prover.terms.known(ran.args[0]).and_then(|known| known.size).unwrap_or(0);
            path.at = self.prover.assume(
                path.at,
                Fact::Access(ran.args[0], Access { how: Use::Write, size, align: 1, tag: event.reaches[0].tag }),
            );
        }
        let (result, leaked) = (self.prover.terms.symbol(event.ty), self.piece(path, Side::Src).leaked);
        if self.programs.has_locals {
            self.prover.leaked.extend([(result, leaked), (after, leaked)]);
        }
        let terms = &mut *self.prover.terms;
        if event.allocates {
            terms.describe(result, Known { object: Some(Object::Fresh(terms.level(result))), ..Known::default() });
        }
        if event.zeroes {
            self.prover.births.insert(after, (result, terms.int(byte, 0)));
        }
        [result, after]
    }
}

/// Whether the event can neither read nor write the bytes of a store, given its pointer, size and tag.
fn is_hidden(prover: &Prover, event: &Event, args: &[Term], store: (Term, u64, Tag)) -> bool {
    let is_local =
        matches!(prover.tags.origin(store.2), Origin::Private(Object::Local(_)) | Origin::Shared(Object::Local(_)));
    let may_point = |arg: &Term| {
        !matches!(prover.terms.spelled(prover.terms.ty_of(*arg)), Type::Int(_) | Type::Float(_) | Type::Metadata)
    };
    let mut operands = event
        .reaches
        .iter()
        .zip(args)
        .take(args.len() - usize::from(event.shape.call().is_some()))
        .filter(|one| may_point(one.1));
    event.shape.call().is_none_or(|call| call.bundles.is_empty())
        && !event.is_rigid
        && event.role != Role::Allocates
        && (!event.sees_shared || is_local && prover.keeps_off((event.seen, None), store))
        && operands.all(|(reach, &arg)| {
            let is_unknown = matches!(prover.tags.origin(reach.tag), Origin::Leaked(_));
            let bytes = Some((arg, reach.size.unwrap_or(0)));
            prover.keeps_off((reach.tag, bytes), store) && (!is_unknown || prover.keeps_off((event.seen, bytes), store))
        })
}
