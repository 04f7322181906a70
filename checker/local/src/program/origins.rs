//! Finds what each pointer is based on, which objects are private, and which calls cannot reach the stack.
//!
//! An object is *lost* if a pointer to it goes anywhere that is not followed here. One that neither side loses is
//! private: no pointer of unknown origin points into it.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::attributes::may_capture;
use super::{Action, Arg, Need, Piece, Program, Role, Stop, Var};
use crate::context::Context;
use crate::tag::{Object, Origin};
use crate::term::{Address, Kind, Terms};
use crate::{Gap, Result, Side};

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
    may_be_stack: bool,
}

/// Where the operands of a piece go.
enum Flow {
    Into(Var, Arg),
    /// The variable gets a value of unknown origin.
    Opaque(Var),
    Escapes(Arg),
}

fn flows(piece: &Piece) -> Vec<Flow> {
    let mut flows = Vec::new();
    for statement in &piece.statements {
        let args = &statement.args;
        match statement.action {
            Action::Copy(dest) => flows.push(Flow::Into(dest, args[0])),
            Action::Apply(dest, head) | Action::Choose(dest, head) => match head.kind {
                Kind::Offset(_) | Kind::Within(..) | Kind::Aligned(_) => flows.push(Flow::Into(dest, args[0])),
                Kind::Select => flows.extend(args[1..].iter().map(|&arg| Flow::Into(dest, arg))),
                Kind::Compare(_) => flows.push(Flow::Opaque(dest)),
                _ => flows.extend(args.iter().map(|&arg| Flow::Escapes(arg)).chain([Flow::Opaque(dest)])),
            },
            Action::Load(dest, ..) => flows.push(Flow::Opaque(dest)),
            Action::Store(_) => flows.push(Flow::Escapes(args[2])),
            Action::Demand(_) => {}
        }
    }
    if let Stop::Event(event) = &piece.stop {
        let captured = event.args.iter().zip(&event.reaches).filter(|(_, reach)| reach.captures);
        flows.extend(captured.map(|(&arg, _)| Flow::Escapes(arg)).chain(event.dest.map(Flow::Opaque)));
    }
    flows.extend(piece.exits.iter().flat_map(|exit| &exit.moves).map(|&(dest, from)| Flow::Into(dest, from)));
    flows
}

struct Analysis<'t> {
    terms: &'t Terms,
    /// The parameters that point at the caller's copy of something, on the stack.
    copied: Vec<bool>,
    null_is_valid: bool,
    variables: Vec<Pointer>,
    lost: FxHashSet<Object>,
    /// The objects that are handed to something else than a comparison, a load or a store.
    captured: FxHashSet<Object>,
}

impl<'t> Analysis<'t> {
    fn of(program: &Program, context: &Context, terms: &'t Terms) -> Self {
        let params = &context.units[Side::Src].function.params;
        let copied =
            params.iter().map(|param| ["byval", "inalloca", "preallocated"].iter().any(|name| param.attrs.has(name)));
        let mut this = Analysis {
            terms,
            copied: copied.collect(),
            null_is_valid: context.null_is_valid(),
            variables: vec![Pointer::default(); program.variables],
            lost: FxHashSet::default(),
            captured: FxHashSet::default(),
        };
        let flows: Vec<Flow> = program.pieces.iter().flat_map(flows).collect();
        let (mut readers, mut pending) = (vec![Vec::new(); program.variables], Vec::new());
        for flow in &flows {
            match *flow {
                Flow::Into(dest, Arg::Var(from)) => readers[from.0 as usize].push(dest),
                Flow::Into(dest, from) => pending.push((dest, this.pointer(from))),
                Flow::Opaque(dest) => pending.push((dest, Pointer { base: Base::Unknown, may_be_stack: false })),
                Flow::Escapes(_) => {}
            }
        }
        while let Some((Var(var), more)) = pending.pop() {
            let old = &this.variables[var as usize];
            let base = match (&old.base, more.base) {
                (old, Base::Nothing) => old.clone(),
                (old, new) if *old == Base::Nothing || *old == new => new,
                _ => Base::Unknown,
            };
            let new = Pointer { base, may_be_stack: old.may_be_stack || more.may_be_stack };
            if new != *old {
                pending.extend(readers[var as usize].iter().map(|&reader| (reader, new.clone())));
                this.variables[var as usize] = new;
            }
        }
        for flow in &flows {
            let from = match *flow {
                Flow::Into(dest, from) if this.variables[dest.0 as usize].base == Base::Unknown => from,
                Flow::Escapes(from) => from,
                _ => continue,
            };
            if let Base::One(object) = this.pointer(from).base {
                this.captured.extend(matches!(flow, Flow::Escapes(_)).then(|| object.clone()));
                this.lost.insert(object);
            }
        }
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
        let may_be_stack =
            matches!(kind, Kind::Local(_)) || matches!(kind, Kind::Param(number) if self.copied[number as usize]);
        Pointer { base, may_be_stack }
    }

    /// For each piece, whether a pointer to the stack may have got out by the time that its event is over.
    fn leaks(&self, program: &Program) -> Vec<bool> {
        let leaks = |piece: &Piece| {
            matches!(&piece.stop, Stop::Event(event) if event.role == Role::Allocates)
                || flows(piece).iter().any(|flow| matches!(*flow, Flow::Escapes(arg) if self.pointer(arg).may_be_stack))
        };
        let mut pending: Vec<usize> =
            (0..program.pieces.len()).filter(|&piece| leaks(&program.pieces[piece])).collect();
        let mut has_leaked = vec![false; program.pieces.len()];
        while let Some(piece) = pending.pop() {
            if !std::mem::replace(&mut has_leaked[piece], true) {
                pending.extend(program.pieces[piece].exits.iter().map(|exit| exit.to));
            }
        }
        has_leaked
    }
}

/// Gives every tag its origin. Without `may_be_private`, no object is.
pub(super) fn assign(
    programs: &mut [Program; 2],
    context: &mut Context,
    terms: &Terms,
    may_be_private: bool,
) -> Result<()> {
    let analyses = programs.each_ref().map(|program| Analysis::of(program, context, terms));
    // The source may give poison where the target gives a pointer that it has promised not to keep.
    let params = &context.units[Side::Src].function.params;
    let is_promised = |object: &&Object| matches!(object, Object::Param(number) | Object::NoAlias(number) if params[*number as usize].attrs.has("captures"));
    let is_kept = |object: &Object| matches!(object, Object::Param(number) | Object::NoAlias(number) if may_capture(&params[*number as usize].attrs));
    if analyses[Side::Tgt]
        .captured
        .iter()
        .filter(is_promised)
        .any(|object| !is_kept(object) && !analyses[Side::Src].lost.contains(object))
    {
        return Err(Gap::Construct("a parameter that only the target captures"));
    }
    for (program, analysis) in programs.iter_mut().zip(&analyses) {
        let mut with_origin = |tag, pointer| {
            let origin = match analysis.pointer(pointer).base {
                Base::One(object @ (Object::Local(_) | Object::NoAlias(_)))
                    if may_be_private && !analyses.iter().any(|one| one.lost.contains(&object)) =>
                {
                    Origin::Private(object)
                }
                Base::One(object) => Origin::Shared(object),
                Base::Nothing | Base::Unknown => Origin::Unknown,
            };
            context.tags.with_origin(tag, origin)
        };
        let has_leaked = analysis.leaks(program);
        for (piece, has_leaked) in program.pieces.iter_mut().zip(has_leaked) {
            for statement in &mut piece.statements {
                match &mut statement.action {
                    Action::Load(.., access) | Action::Store(access) => {
                        access.tag = with_origin(access.tag, statement.args[1])
                    }
                    Action::Demand(Need::Access(access)) => access.tag = with_origin(access.tag, statement.args[0]),
                    _ => {}
                }
            }
            let Stop::Event(event) = &mut piece.stop else { continue };
            let event = Rc::make_mut(event);
            for (reach, &arg) in event.reaches.iter_mut().zip(&event.args) {
                reach.tag = with_origin(reach.tag, arg);
            }
            let gets_stack = event.args.iter().any(|&arg| analysis.pointer(arg).may_be_stack);
            event.may_be_tail = may_be_private && !gets_stack && (event.may_be_tail || !has_leaked);
        }
    }
    Ok(())
}
