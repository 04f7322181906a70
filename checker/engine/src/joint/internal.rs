//! Internal variables, of which the whole module says more than one function shows.
//!
//! What holds in every run of the module is assumed: no one has a pointer to a variable that is never captured, and one
//! that is given only a few constants holds one of them. A state that the module may be unable to produce never refutes.

use itertools::Itertools;
use tv_parser::ir::Op;
use tv_semantics::annotations::calls::attribute;
use tv_semantics::{At, Behaviour, Block, Cause, Condition, Node, ObjectId, Touch, World, mark, provenance};
use tv_term::Term;

use crate::outcome::Side;
use crate::pair::Pair;
use crate::pair::internals::Internal;
use crate::pair::uses::Reach;

/// The most bytes of one variable that are looked at. Beyond that, every read of it is in doubt.
const MAX_BYTES: u64 = 512;
/// The largest variable of which the content is assumed.
const MAX_CLOSED_BYTES: u64 = 16;

/// The states of external memory that the environment sees in a run, in order.
pub(super) fn seen(behaviour: &Behaviour) -> Vec<Node> {
    let exits = behaviour.returns.iter().chain(&behaviour.unwinds).flat_map(|exit| &exit.sees);
    let views = behaviour.events.iter().flat_map(|event| &event.sees).chain(exits);
    views.filter(|view| view.object == ObjectId::EXTERNAL).map(|view| view.node).collect()
}

/// Called when both sides have run, with the accesses of each and what is [`seen`] of it. Gives the runs that are in doubt.
pub(super) fn constrain(w: &mut World, pair: &Pair, touches: [&[Touch]; 2], seen: [&[Node]; 2]) -> Vec<Condition> {
    let (t, src) = (w.t, pair.unit(Side::Src));
    let mut doubts = Vec::new();
    // With constant arguments the run starts with the program.
    let blocks = if w.setup.arguments.is_some() { Vec::new() } else { w.global_blocks() };
    for block in blocks {
        let Some(internal) = pair.internals.get(src.module, &block.name) else { continue };
        let mut variable = Variable { w, pair, block: &block, internal: &internal };
        let (reads, writes) = variable.accesses(touches);
        if !reads.is_empty() {
            variable.assume_content();
        }
        let holds = t.any([
            t.bool(variable.is_dropped()),
            variable.differs_unseen(&writes, seen),
            variable.is_unattainable(&reads),
            variable.keep_apart(),
        ]);
        let reason = format!("what the rest of the module does with the internal `@{}`", block.name).into();
        let at = At { span: src.function.span, step: 0 };
        doubts.extend((holds != Term::FALSE).then_some(Condition { holds, at, reason, cause: Cause::Other }));
    }
    doubts
}

/// When a variable is accessed, at which flat address, and how many bytes.
type Access = (Term, Term, Term);

struct Variable<'a, 't> {
    w: &'a mut World<'t>,
    pair: &'a Pair<'a>,
    block: &'a Block,
    internal: &'a Internal,
}

impl Variable<'_, '_> {
    fn id(&self) -> Term {
        self.w.t.int(provenance::BLOCK_BITS, self.block.id.into())
    }

    /// Its reads and its writes, other than through the environment's pointers.
    fn accesses(&mut self, touches: [&[Touch]; 2]) -> (Vec<Access>, Vec<Access>) {
        let (t, id) = (self.w.t, self.id());
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for touch in touches.into_iter().flatten() {
            if self
                .w
                .origins(touch.provenance)
                .iter()
                .any(|origin| origin.block.is_some_and(|one| one == self.block.id || one == u32::MAX))
            {
                let when = t.and(touch.guard, t.eq(provenance::block(t, touch.provenance), id));
                if touch.writes { &mut writes } else { &mut reads }.push((when, touch.address, touch.size));
            }
        }
        let is_updated = |op: &Op| matches!(op, Op::AtomicRmw { .. } | Op::CmpXchg { .. });
        if Side::BOTH.iter().any(|&side| self.pair.unit(side).function.insts().any(|inst| is_updated(&inst.op))) {
            reads.extend(&writes);
        }
        (reads.into_iter().unique().collect(), writes)
    }

    /// When a pointer from the environment points into it, although perhaps none can. Where none can, none does.
    fn keep_apart(&mut self) -> Term {
        let (t, id) = (self.w.t, self.id());
        let is_given = t.any(self.w.given_blocks().map(|other| t.eq(other, id)).sorted());
        match self.internal.reach {
            Reach::Private => self.w.assume(t.not(is_given)),
            Reach::Unsure => return is_given,
            Reach::Anyone => {}
        }
        Term::FALSE
    }

    fn assume_content(&mut self) {
        let (t, Block { low, high, contents, .. }) = (self.w.t, self.block);
        let size = t.as_u64(t.sub(*high, *low)).filter(|&size| size <= MAX_CLOSED_BYTES);
        if let (Some(size), true) = (size, self.internal.is_closed && !contents.is_empty()) {
            let holds = contents.iter().map(|&image| self.holds(Node::INITIAL, image, *low, size)).collect_vec();
            self.w.assume(t.any(holds));
        }
    }

    /// Whether some bytes of memory are those of an image of the variable. Undef is taken for one of its values.
    fn holds(&mut self, memory: Node, image: Node, address: Term, size: u64) -> Term {
        let t = self.w.t;
        let bytes = (0..size).map(|index| {
            let at = t.add(address, t.int(t.width(address), index));
            let (found, wanted) = (self.w.byte_at(memory, at), self.w.byte_at(image, t.sub(at, self.block.low)));
            let (found, is_open) = (self.w.first_member(found), t.marks(wanted.bits) & mark::UNDEF != 0);
            let (is_pointer, block) =
                (t.not(t.is_zero(provenance::block(t, wanted.provenance))), |one| provenance::block(t, one));
            let is_same = t.all([
                t.not(found.poison),
                t.eq(found.bits, self.w.first_member(wanted).bits),
                t.implies(is_pointer, t.eq(block(found.provenance), block(wanted.provenance))),
            ]);
            t.any([t.bool(is_open), wanted.poison, is_same])
        });
        t.all(bytes.collect_vec())
    }

    /// When the two sides leave other bytes in it, although perhaps no one can tell.
    fn differs_unseen(&mut self, writes: &[Access], [ours, theirs]: [&[Node]; 2]) -> Term {
        let t = self.w.t;
        if self.internal.is_shown || ours == theirs {
            return Term::FALSE;
        }
        let size = |write: &Access| t.as_u64(write.2).unwrap_or(u64::MAX);
        let cost = writes.iter().map(size).fold(0, u64::saturating_add).saturating_mul(ours.len() as u64);
        if ours.len() != theirs.len() || cost > MAX_BYTES {
            return t.any(writes.iter().map(|write| write.0));
        }
        let mut differs = Term::FALSE;
        for (write, (&ours, &theirs)) in writes.iter().cartesian_product(ours.iter().zip(theirs)) {
            for index in 0..size(write) {
                let at = t.add(write.1, t.int(t.width(write.1), index));
                let [a, b] = [ours, theirs].map(|node| {
                    let byte = self.w.byte_at(node, at);
                    self.w.first_member(byte)
                });
                differs = t.or(differs, t.and(write.0, provenance::difference(t, a, b, true).any));
            }
        }
        differs
    }

    /// Whether the target has lost it, or may count on a callee's not reaching it.
    fn is_dropped(&self) -> bool {
        let (name, [src, tgt]) = (&self.block.name, Side::BOTH.map(|side| self.pair.unit(side)));
        let stays_outside = src.function.insts().filter_map(|inst| inst.op.call()).any(|call| {
            let callee = call.callee_name().filter(|name| !name.starts_with("llvm."));
            let callee = callee.and_then(|name| self.pair.function(Side::Src, name));
            callee.is_some() && attribute(call, callee, "nocallback").is_some()
        });
        tgt.module.global(name).is_none() || self.internal.reach != Reach::Anyone && stays_outside
    }

    /// When a read finds what the module may be unable to leave there: at the entry, or over a call.
    fn is_unattainable(&mut self, reads: &[Access]) -> Term {
        let t = self.w.t;
        if self.internal.is_free {
            return Term::FALSE;
        }
        let attainable =
            self.block.contents.iter().zip(&self.internal.is_attainable).filter(|one| *one.1).map(|one| *one.0);
        let (images, changes) = (attainable.collect_vec(), self.w.foreign_writes().clone());
        let cost =
            |read: &Access| t.as_u64(read.2).unwrap_or(u64::MAX).saturating_mul((images.len() + changes.len()) as u64);
        let is_read = t.any(reads.iter().map(|read| read.0));
        if self.w.setup.undef_answers || reads.iter().map(cost).fold(0, u64::saturating_add) > MAX_BYTES {
            return is_read;
        }
        let (mut fits, mut stays) = (vec![Term::TRUE; images.len()], Term::TRUE);
        for &(when, address, size) in reads {
            let size = t.as_u64(size).unwrap_or(0);
            for (fits, &image) in fits.iter_mut().zip(&images) {
                *fits = t.and(*fits, t.implies(when, self.holds(Node::INITIAL, image, address, size)));
            }
            for ((&after, before), index) in changes.iter().cartesian_product(0..size) {
                let at = t.add(address, t.int(t.width(address), index));
                let mut byte = |node| {
                    let byte = self.w.byte_at(node, at);
                    self.w.first_member(byte)
                };
                let new = byte(after);
                // Both sides get one answer, so it leaves the byte alone only if that is the same before it on both.
                let changed = before.iter().map(|&node| {
                    let old = byte(node);
                    t.or(provenance::difference(t, old, new, true).any, t.ne(old.poison, new.poison))
                });
                stays = t.and(stays, t.implies(when, t.not(t.any(changed.collect_vec()))));
            }
        }
        t.and(is_read, t.not(t.and(t.any(fits), stays)))
    }
}
