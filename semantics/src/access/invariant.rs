//! Accesses and calls beside memory that is promised not to change: `!invariant.load`, an immutable `!tbaa` tag,
//! `!invariant.group`, and the ranges of `llvm.invariant.start`.

use itertools::Itertools;
use tv_parser::ir::{Inst, Op, Operand, Type};
use tv_term::Term;

use crate::access::Accesses;
use crate::annotations::calls::launders;
use crate::annotations::metadata::has_metadata;
use crate::memory::access::Pointer;
use crate::memory::invariant::{Fixed, Group};
use crate::memory::limits::Limits;
use crate::memory::objects::Place;
use crate::promise::{Invariant, Promise};
use crate::run::guide::Latitude;
use crate::run::paths::select;
use crate::step::Result;
use crate::value::{Scalar, Value};
use crate::world::history::History;
use crate::world::nodes::{Location, Node, overlap};
use crate::world::provenance;

/// How many bytes of an invariant range are looked at one by one.
const MAX_BYTES: u64 = 64;

impl Accesses<'_, '_, '_> {
    /// The bytes behind a pointer never change. The environment says whether anyone changes one of its own, and
    /// this gives when it says so.
    fn require_invariant(&mut self, pointer: Pointer, ty: &Type) -> Term {
        let (t, address) = (self.run.t, self.run.w.flat(pointer.space, pointer.value.bits));
        let (bytes, size) = (self.run.store_size(ty), self.run.size_term(ty));
        self.run.approximate_if(t.bool(self.run.is_stepping()), "whether another thread changes invariant memory");
        let block = provenance::block(t, pointer.value.provenance);
        let unseen = t.or(provenance::is_local(t, pointer.value.provenance), t.bool(bytes > MAX_BYTES));
        self.run.rely(unseen, Promise::Invariant(Invariant::Loaded), &[address, size]);
        let each = (0..bytes.min(MAX_BYTES)).map(|index| t.add(address, t.int(t.width(address), index)));
        let changes = t.any(each.map(|byte| self.run.w.flag("changes", &[byte])));
        let may_change = t.and(t.not(unseen), t.not(self.run.w.is_read_only(block)));
        let is_broken = t.and(may_change, changes);
        self.run.undefined_if(is_broken, "says that memory is invariant, but the caller changes it");
        is_broken
    }

    /// An invariant location has one value whenever it can be read.
    pub(super) fn invariant_load(&mut self, pointer: Pointer, ty: &Type, actual: Value) -> Result<Value> {
        let (t, provenance) = (self.run.t, pointer.value.provenance);
        let is_kept = t.not(self.require_invariant(pointer, ty));
        let (address, size) = (self.run.w.flat(pointer.space, pointer.value.bits), self.run.size_term(ty));
        if self.memory.places(self.run, provenance)?.iter().any(|place| place.1 != Place::EXTERNAL) || pointer.volatile
        {
            self.run.omit_if(Term::TRUE, "`!invariant.load`");
            return Ok(actual);
        }
        let value = if self.keeps_first_contents(provenance) {
            let at = Location { provenance: Some(self.run.rooted(provenance)), ..pointer.location() };
            self.memory.decode(self.run, ty, 0, &mut |memory, run, offset, size, want| {
                let first = run.w.read(Node::INITIAL, run.w.advanced(at, offset), size, want);
                let address = t.add(address, t.int(t.width(address), offset));
                Limits { memory }.poison_if_unwritten(run, first, provenance, address, size)
            })?
        } else {
            self.run.omit_if(Term::TRUE, "`!invariant.load`");
            actual.clone()
        };
        let writes = self.run.out.touches.iter().filter(|touch| touch.writes);
        let is_written =
            t.any(writes.map(|write| t.and(write.guard, overlap(t, (write.address, write.size), (address, size)))));
        self.run.approximate_if(t.and(is_kept, is_written), "an invariant location that has been written");
        let changed = self.first_members_differ(&actual, &value);
        if self.run.guide.takes(Latitude::TrustInvariants) {
            self.run.undefined_if(changed, "reads an invariant location that has changed");
            let when = t.and(self.run.state.guard, t.not(provenance::is_local(t, provenance)));
            self.memory.invariants.ranges.push(Fixed { when, address, size, provenance, is_scoped: false });
        } else {
            self.run.approximate_if(t.and(is_kept, changed), "an invariant location that has changed");
        }
        Ok(self.run.independent(value))
    }

    /// Whether an invariant location may be taken to have had its value from the start. That goes for memory that a
    /// callee allocates too, unless it may lie where something was freed.
    fn keeps_first_contents(&mut self, pointer: Term) -> bool {
        let block = provenance::block(self.run.t, pointer);
        let mut arguments = self.run.out.arguments.iter().flat_map(|argument| &argument.1);
        let is_argument = arguments
            .any(|given| given.provenance != Term::FALSE && provenance::block(self.run.t, given.provenance) == block);
        if is_argument || self.run.t.is_const(block) || self.run.state.frees == History::START {
            self.run.w.memory.first_blocks.insert(block);
        }
        self.run.w.memory.first_blocks.contains(&block)
    }

    fn first_members_differ(&mut self, ours: &[Scalar], theirs: &[Scalar]) -> Term {
        let t = self.run.t;
        let pairs = ours.iter().zip(theirs).map(|(&a, &b)| (self.run.w.first_member(a), self.run.w.first_member(b)));
        let differences = pairs.map(|(a, b)| {
            let in_value = t.or(t.ne(a.bits, b.bits), t.ne(a.provenance, b.provenance));
            t.or(t.ne(a.poison, b.poison), t.and(t.not(a.poison), in_value))
        });
        t.any(differences.collect_vec())
    }

    /// The call that `key` selects must leave invariant bytes alone, unless it frees them.
    pub(crate) fn call_near_invariants(&mut self, key: Term) -> Result<()> {
        let t = self.run.t;
        for range in self.memory.invariants.ranges.clone() {
            let size = t.as_u64(range.size).filter(|&size| size <= MAX_BYTES);
            let outside = t.not(provenance::is_local(t, range.provenance));
            let unchecked = t.or(t.not(outside), t.bool(size.is_none()));
            let subject = [range.address, range.size, self.run.state.clock];
            self.run.rely(t.and(range.when, unchecked), Promise::Invariant(Invariant::OverCall), &subject);
            let bytes = (0..size.unwrap_or(0)).map(|index| t.add(range.address, t.int(t.width(range.address), index)));
            let touched = t.not(t.all(bytes.map(|byte| self.run.w.untouched(key, byte)).collect_vec()));
            let alive = self.memory.is_alive(self.run, range.provenance, None)?;
            self.run.undefined_if(t.all([range.when, outside, alive, touched]), "writes to invariant memory");
        }
        Ok(())
    }

    /// <https://llvm.org/docs/LangRef.html#invariant-group-metadata>
    pub(crate) fn invariant_group(&mut self, pointer: Pointer, ty: &Type, mut value: Value) -> Value {
        let (t, pointer) = (self.run.t, pointer.value);
        if !self.run.guide.takes(Latitude::TrustInvariants) || self.memory.invariants.laundered {
            return value;
        }
        let own = Group { when: self.run.state.guard, pointer, ty: ty.clone(), value: value.clone() };
        let earlier = self.memory.invariants.groups.iter().filter(|group| group.pointer == pointer && group.ty == *ty);
        for group in earlier.cloned().collect_vec().into_iter().rev() {
            let mut differs = self.first_members_differ(&group.value, &own.value);
            if self.run.w.has_undef(&group.value) {
                // Each is the value, so the run may use either.
                let either = t.and(group.when, self.run.w.undef(1));
                value = select(t, either, &group.value, &value);
            } else {
                differs = t.any(
                    own.value
                        .iter()
                        .zip(&group.value)
                        .map(|(a, b)| t.and(t.not(a.poison), t.ne(a.bits, b.bits)))
                        .chain([differs]),
                );
            }
            self.run.undefined_if(t.and(group.when, differs), "breaks the promise of `!invariant.group`");
        }
        self.memory.invariants.groups.push(own);
        value
    }

    /// A laundered pointer has the terms of the original, so a run notes where it uses the original.
    pub(crate) fn note_unlaundered(&mut self, inst: &Inst) -> Result<()> {
        let operands = match &inst.op {
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } if !launders(inst) => {
                call.args.iter().collect()
            }
            _ if has_metadata(inst, "invariant.group") => inst.op.operands().into_vec(),
            Op::Ret(value) => value.iter().collect(),
            Op::Store { value, .. } => vec![value],
            _ => Vec::new(),
        };
        let plan = self.run.frame.plan.clone();
        let definition = |operand: &Operand| Some(plan.definitions[operand.as_local()?.0 as usize]?.1);
        for operand in operands.into_iter().filter(|operand| matches!(operand.ty, Type::Ptr(_))) {
            let chain = std::iter::successors(definition(operand), |inst| match &inst.op {
                Op::GetElementPtr { base, .. } | Op::Cast { value: base, .. } => definition(base),
                _ => None,
            });
            if !chain.take(plan.definitions.len()).any(launders) {
                let pointer = self.memory.operand(self.run, operand)?[0];
                let pointer = self.run.w.first_member(pointer);
                let matters = self.run.t.not(self.run.t.or(pointer.poison, self.run.t.is_zero(pointer.bits)));
                let kind = if inst.op.call().is_some() { "call" } else { inst.op.opcode() };
                self.run.rely(
                    matters,
                    Promise::Unlaundered { opcode: kind.into() },
                    &[pointer.bits, self.run.state.clock],
                );
            }
        }
        Ok(())
    }
}
