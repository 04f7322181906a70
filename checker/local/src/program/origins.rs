//! Finds what each pointer is based on, which objects are private, and which calls cannot reach the stack.
//!
//! An object is *lost* if a pointer to it goes anywhere that is not followed here. One that neither side loses is
//! private: no pointer of unknown origin points into it. A local that is lost has not *leaked* until that happens.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Action, Arg, Need, Piece, Program, Role, Statement, Stop, Var};
use crate::Side;
use crate::context::Context;
use crate::tag::{Object, Origin, Tags};
use crate::term::{Address, Kind, Promise, Terms};

#[derive(Clone, Default, PartialEq)]
enum Base {
    /// Nothing that can be accessed.
    #[default]
    Nothing,
    One(Object),
    Unknown,
}

#[derive(Clone, Default, PartialEq)]
struct Pointer {
    base: Base,
    /// The [bits](Object::bit) of the parts of the stack that it may be based on, by ways that are followed.
    stack: u64,
    /// It may be based on a parameter with `captures`.
    is_uncaptured: bool,
}

/// Where the operands of a piece go.
enum Flow {
    Into(Var, Arg),
    /// The variable gets a value of unknown origin.
    Opaque(Var),
    Escapes(Arg),
    /// It escapes, but cannot be written through.
    Lent(Arg),
    /// The variable points into a new object.
    Allocated(Var),
}

fn flows_of(statement: &Statement, flows: &mut Vec<Flow>) {
    let args = &statement.args;
    match statement.action {
        Action::Copy(dest) => flows.push(Flow::Into(dest, args[0])),
        Action::Apply(dest, head) | Action::Choose(dest, head) => match head.kind {
            Kind::Offset(_) | Kind::Within(..) | Kind::Aligned(_) => flows.push(Flow::Into(dest, args[0])),
            Kind::Select => flows.extend(args[1..].iter().map(|&arg| Flow::Into(dest, arg))),
            Kind::Compare(_) | Kind::Promise(_) => flows.push(Flow::Opaque(dest)),
            _ => flows.extend(args.iter().map(|&arg| Flow::Escapes(arg)).chain([Flow::Opaque(dest)])),
        },
        Action::Load(dest, ..) => flows.push(Flow::Opaque(dest)),
        Action::Store(_) => flows.push(Flow::Escapes(args[2])),
        Action::Demand(_) => {}
    }
}

fn flows(piece: &Piece) -> Vec<Flow> {
    let mut flows = Vec::new();
    piece.statements.iter().for_each(|statement| flows_of(statement, &mut flows));
    if let Stop::Event(event) = &piece.stop {
        let captured = event.args.iter().zip(&event.reaches).filter(|(_, reach)| reach.captures);
        flows.extend(captured.map(|(&arg, reach)| if reach.lends { Flow::Lent(arg) } else { Flow::Escapes(arg) }));
        flows.extend(event.dest.map(if event.allocates { Flow::Allocated } else { Flow::Opaque }));
    }
    flows.extend(piece.exits.iter().flat_map(|exit| &exit.moves).map(|&(dest, from)| Flow::Into(dest, from)));
    flows
}

struct Analysis<'t> {
    terms: &'t Terms,
    /// The parameters that point at the caller's copy of something, on the stack.
    copied: Vec<bool>,
    /// Those with `captures`.
    uncaptured: Vec<bool>,
    null_is_valid: bool,
    variables: Vec<Pointer>,
    lost: FxHashSet<Object>,
    /// The locals that flow into a pointer which may also have another base.
    mixed: FxHashSet<u32>,
    /// One of the `uncaptured` may get out.
    has_uncaptured: bool,
}

impl<'t> Analysis<'t> {
    fn of(program: &Program, context: &Context, terms: &'t Terms) -> Self {
        let params = &context.units[Side::Src].function.params;
        let copied =
            params.iter().map(|param| ["byval", "inalloca", "preallocated"].iter().any(|name| param.attrs.has(name)));
        let mut this = Analysis {
            terms,
            copied: copied.collect(),
            uncaptured: params.iter().map(|param| param.attrs.has("captures")).collect(),
            null_is_valid: context.null_is_valid(),
            variables: vec![Pointer::default(); program.variables],
            lost: FxHashSet::default(),
            mixed: FxHashSet::default(),
            has_uncaptured: false,
        };
        let flows: Vec<Flow> = program.pieces.iter().flat_map(flows).collect();
        let (mut readers, mut pending) = (vec![Vec::new(); program.variables], Vec::new());
        for flow in &flows {
            match *flow {
                Flow::Into(dest, Arg::Var(from)) => readers[from.0 as usize].push(dest),
                Flow::Into(dest, from) => pending.push((dest, this.pointer(from))),
                Flow::Opaque(dest) => pending.push((dest, Pointer { base: Base::Unknown, ..Pointer::default() })),
                Flow::Allocated(dest) => {
                    pending.push((dest, Pointer { base: Base::One(Object::Heap), ..Pointer::default() }))
                }
                Flow::Escapes(_) | Flow::Lent(_) => {}
            }
        }
        while let Some((Var(var), more)) = pending.pop() {
            let old = &this.variables[var as usize];
            let base = match (&old.base, more.base) {
                (old, Base::Nothing) => old.clone(),
                (old, new) if *old == Base::Nothing || *old == new => new,
                _ => Base::Unknown,
            };
            let new =
                Pointer { base, stack: old.stack | more.stack, is_uncaptured: old.is_uncaptured || more.is_uncaptured };
            if new != *old {
                pending.extend(readers[var as usize].iter().map(|&reader| (reader, new.clone())));
                this.variables[var as usize] = new;
            }
        }
        let mut mixed_and_lost = 0;
        for flow in &flows {
            let from = match *flow {
                Flow::Into(dest, from) if this.variables[dest.0 as usize].base == Base::Unknown => from,
                Flow::Escapes(from) | Flow::Lent(from) => from,
                _ => continue,
            };
            let (pointer, escapes) = (this.pointer(from), matches!(flow, Flow::Escapes(_) | Flow::Lent(_)));
            this.has_uncaptured |= escapes && pointer.is_uncaptured;
            match pointer.base {
                Base::One(Object::Local(local)) if !escapes => drop(this.mixed.insert(local)),
                Base::One(object) => drop(this.lost.insert(object)),
                _ if escapes => mixed_and_lost |= pointer.stack,
                _ => {}
            }
        }
        let lost = this.mixed.iter().filter(|&&local| Object::bit(local) & mixed_and_lost != 0);
        this.lost.extend(lost.map(|&local| Object::Local(local)));
        this
    }

    fn pointer(&self, arg: Arg) -> Pointer {
        let root = match arg {
            Arg::Var(var) => return self.variables[var.0 as usize].clone(),
            Arg::Term(term) => Address::of(self.terms, term).root,
        };
        let kind = self.terms.kind(root);
        let base = match self.terms.known(root).and_then(|known| known.object.clone()) {
            Some(object) => Base::One(object),
            None if matches!(kind, Kind::Poison | Kind::Undef) || kind == Kind::Int(0) && !self.null_is_valid => {
                Base::Nothing
            }
            None => Base::Unknown,
        };
        let stack = match kind {
            Kind::Local(local) => Object::bit(local),
            Kind::Param(number) if self.copied[number as usize] => Object::FRAME,
            _ => 0,
        };
        let is_uncaptured = matches!(kind, Kind::Param(number) if self.uncaptured[number as usize]);
        Pointer { base, stack, is_uncaptured }
    }

    /// The parts of the stack that get out by these flows: for any access, or else for writes.
    fn leaked_by(&self, flows: &[Flow], for_writes: bool) -> u64 {
        flows.iter().fold(0, |all, flow| match *flow {
            Flow::Lent(_) if for_writes => all,
            Flow::Escapes(arg) | Flow::Lent(arg) => all | self.pointer(arg).stack,
            _ => all,
        })
    }

    /// For each piece, the parts of the stack that may have got out by its start, and by the time that its event is over.
    fn leaks(&self, program: &Program, for_writes: bool) -> Vec<[u64; 2]> {
        let own = |piece: &Piece| match &piece.stop {
            Stop::Event(event) if event.role == Role::Allocates => [0, u64::MAX],
            _ => [0, self.leaked_by(&flows(piece), for_writes)],
        };
        let mut leaks: Vec<[u64; 2]> = program.pieces.iter().map(own).collect();
        let mut pending: BTreeSet<usize> = (0..leaks.len()).filter(|&piece| leaks[piece][1] != 0).collect();
        while let Some(piece) = pending.pop_first() {
            let out = leaks[piece][1];
            for exit in &program.pieces[piece].exits {
                if out & !leaks[exit.to][0] != 0 {
                    leaks[exit.to] = leaks[exit.to].map(|bits| bits | out);
                    pending.insert(exit.to);
                }
            }
        }
        leaks
    }
}

/// What gets out, and what does not.
pub(super) struct Escapes {
    /// The numbers of the private locals.
    pub private: FxHashSet<u32>,
    /// The bits of the locals that are operands of anything but accesses and calls.
    pub exposed: u64,
    /// The target may let a parameter with `captures` get out.
    pub has_uncaptured: bool,
}

/// Gives every tag its origin. Without `may_be_private`, no object is.
pub(super) fn assign(
    programs: &mut [Program; 2],
    context: &mut Context,
    terms: &Terms,
    may_be_private: bool,
) -> Escapes {
    let analyses = programs.each_ref().map(|program| Analysis::of(program, context, terms));
    let is_private = |object: &Object| may_be_private && !analyses.iter().any(|one| one.lost.contains(object));
    let (mut private, mut exposed) = (FxHashSet::default(), if may_be_private { 0 } else { u64::MAX });
    for ((program, analysis), side) in programs.iter_mut().zip(&analyses).zip(Side::BOTH) {
        let mixed = analysis.mixed.iter().copied().filter(|&local| is_private(&Object::Local(local)));
        private.extend(mixed.clone());
        let mixed = mixed.fold(0, |all, local| all | Object::bit(local));
        let mut origin = |pointer| match analysis.pointer(pointer) {
            Pointer { base: Base::One(object @ (Object::Local(_) | Object::NoAlias(_))), .. }
                if is_private(&object) =>
            {
                private.extend(if let Object::Local(local) = object { Some(local) } else { None });
                Origin::Private(object)
            }
            Pointer { base: Base::One(object), .. } => Origin::Shared(object),
            Pointer { stack, .. } if stack & mixed != 0 => Origin::Mixed,
            _ => Origin::Unknown,
        };
        let leaks = analysis.leaks(program, false).into_iter().zip(analysis.leaks(program, true));
        for (piece, ([before, after], [_, writable])) in program.pieces.iter_mut().zip(leaks) {
            let [mut leaked, in_the_end, writable] =
                if may_be_private { [before, after, writable] } else { [u64::MAX; 3] };
            let (mut kept, mut flows) = (Vec::new(), Vec::new());
            for statement in &mut piece.statements {
                let args = &statement.args;
                match &mut statement.action {
                    Action::Load(.., access) | Action::Store(access) => {
                        access.tag = context.tags.with_origin(access.tag, origin(args[1]))
                    }
                    Action::Demand(Need::Access(access)) => {
                        access.tag = context.tags.with_origin(access.tag, origin(args[0]))
                    }
                    Action::Apply(dest, head) if side == Side::Tgt => kept.extend(
                        match head.kind {
                            Kind::Promise(Promise::Apart(_)) => origin(args[0]).is_apart_from(&origin(args[1])),
                            Kind::Promise(Promise::OffStack) => {
                                let pointer = analysis.pointer(args[0]);
                                pointer.stack == 0 && (leaked == 0 || pointer.base != Base::Unknown)
                            }
                            _ => false,
                        }
                        .then_some(Arg::Var(*dest)),
                    ),
                    _ => {}
                }
                flows_of(statement, &mut flows);
                leaked |= analysis.leaked_by(&flows, false);
                if !matches!(statement.action, Action::Store(_)) {
                    exposed |= analysis.leaked_by(&flows, false);
                }
                flows.clear();
            }
            // The target need not find in the source a promise that it is sure to keep.
            piece.statements.retain(|one| one.action != Action::Demand(Need::Made) || !kept.contains(&one.args[0]));
            piece.leaked = in_the_end;
            let Stop::Event(event) = &mut piece.stop else { continue };
            let event = Rc::make_mut(event);
            let among = |locals| if locals == u64::MAX { Origin::Unknown } else { Origin::Leaked(locals) };
            for (reach, &arg) in event.reaches.iter_mut().zip(&event.args) {
                let known = Some(origin(arg)).filter(|origin| *origin != Origin::Unknown);
                let locals = if reach.writes { writable } else { in_the_end } | analysis.pointer(arg).stack;
                reach.tag = context.tags.with_origin(reach.tag, known.unwrap_or(among(locals)));
            }
            [event.shared, event.seen] =
                [writable, in_the_end].map(|locals| context.tags.with_origin(Tags::NONE, among(locals)));
            let gets_stack = event.args.iter().any(|&arg| analysis.pointer(arg).stack != 0);
            event.may_be_tail = may_be_private && !gets_stack && (event.may_be_tail || in_the_end == 0);
        }
    }
    Escapes { private, exposed, has_uncaptured: analyses[Side::Tgt].has_uncaptured }
}
