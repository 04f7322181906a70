//! Steps at which the source is at an event.

use super::{Path, Setback, Step, Walk};
use crate::Side;
use crate::program::{Access, Event, Role, Stop, Use};
use crate::prove::{Change, Fact, Goal, Past, Scope};
use crate::tag::{Object, Origin, Tags};
use crate::term::{Kind, Known, Term, Terms};

impl<'w> Walk<'w> {
    fn event_of(&self, path: &Path, side: Side) -> Option<&'w Event> {
        if let Stop::Event(event) = &self.piece(path, side).stop { Some(event) } else { None }
    }

    pub(super) fn event(&mut self, mut path: Path) -> Step {
        match self.match_events(&mut path) {
            Err(Setback::Stuck(..)) if self.is_skippable(&path) => self.skip_event(path),
            Err(setback) => Err(setback),
            Ok(event) => {
                let exits = self.piece(&path, Side::Src).exits.len();
                self.is_meaningful |= event.role == Role::Return || event.writes_shared;
                let given = self.outcome(&mut path, event);
                self.prover.doubted.clear();
                (0..exits).try_for_each(|exit| {
                    let mut path = path.clone();
                    self.leave(&mut path, Side::Tgt, exit, Some(given));
                    self.leave(&mut path, Side::Src, exit, Some(given));
                    self.arrive(path)
                })
            }
        }
    }

    /// Shows that the target makes the source's event, which it gives.
    fn match_events(&mut self, path: &mut Path) -> Step<&'w Event> {
        let [exits, others] = Side::BOTH.map(|side| self.piece(path, side).exits.len());
        let events = self.event_of(path, Side::Src).zip(self.event_of(path, Side::Tgt));
        let Some((event, _)) = events.filter(|(src, tgt)| {
            (exits == others || exits == 1 && tgt.may_unwind_unseen) && src.allows(tgt, self.prover.tags)
        }) else {
            self.prover.culprit = None;
            return Err(Setback::Stuck("the events differ"));
        };
        let [src, tgt] = Side::BOTH.map(|side| self.run(path, side));
        if !src.args.iter().zip(&tgt.args).rev().all(|(&src, &tgt)| self.prover.shows(path.at, Goal::Refines(src, tgt)))
        {
            return Err(Setback::Stuck("an operand differs"));
        }
        let scope = match (event.role, src.args.first().map(|&arg| self.prover.terms.kind(arg))) {
            (Role::Return, _) => Scope::ButLocals,
            (Role::Lifetime, Some(Kind::Local(local))) => Scope::ButLocal(local),
            _ => Scope::All,
        };
        if !self.prover.shows(path.at, Goal::Memory(src.memory, tgt.memory, scope)) {
            return Err(Setback::Stuck("memory differs"));
        }
        self.commit(path).map(|()| event)
    }

    /// Whether the target may leave out the event that the source is at.
    pub(super) fn is_skippable(&self, path: &Path) -> bool {
        let Some(event) = self.event_of(path, Side::Src) else { return false };
        let is_unseen = event.reaches.iter().all(|reach| !reach.writes || self.prover.is_only_in_source(reach.tag));
        !event.is_rigid && (event.is_idle || event.ends_life || event.is_transfer && is_unseen)
    }

    pub(super) fn skip_event(&mut self, mut path: Path) -> Step {
        let event = self.event_of(&path, Side::Src).ok_or(Setback::Stuck("the events differ"))?;
        let (at, before) = (path.at, self.run(&mut path, Side::Src).memory);
        let [result, after] = self.outcome(&mut path, event);
        path.at = at;
        self.leave(
            &mut path,
            Side::Src,
            0,
            Some([result, if event.is_idle || event.ends_life { before } else { after }]),
        );
        self.arrive(path)
    }

    /// The result and the memory after the source's event.
    fn outcome(&mut self, path: &mut Path, event: &Event) -> [Term; 2] {
        let ran = self.run(path, Side::Src);
        let written = event.reaches.iter().zip(&ran.args).filter(|(reach, _)| reach.writes);
        let changes =
            written.map(|(reach, &pointer)| Change::Write(reach.tag, Some((pointer, reach.size.unwrap_or(0)))));
        let shared = event.writes_shared.then_some(Change::Write(Tags::NONE, None));
        let declared = if let Role::DeclaresScope(scope) = event.role { Some(Change::Declares(scope)) } else { None };
        let after = self.prover.terms.symbol(Terms::MEMORY);
        self.prover.pasts.insert(after, Past::Changed(ran.memory, changes.chain(shared).chain(declared).collect()));
        if let (Role::Fills, Some(length)) = (event.role, event.reaches.first().and_then(|reach| reach.size)) {
            self.prover
                .fills
                .extend(self.prover.terms.as_int(ran.args[1]).map(|byte| (after, (ran.args[0], length, byte as u8))));
        }
        if !event.is_transfer || event.ends_life {
            path.at = self.prover.assume(path.at, Fact::Barrier { frees: event.frees });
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
        let (result, terms) = (self.prover.terms.symbol(event.ty), &mut *self.prover.terms);
        if event.allocates {
            terms.describe(result, Known { object: Some(Object::Fresh(terms.level(result))), ..Known::default() });
        }
        [result, after]
    }
}
