//! Promises that memory does not change: `!invariant.load`, `llvm.invariant.start` and `!invariant.group`.
//!
//! A breach may lie outside the function, so each is a claim, which the target may keep but not add. The breaches that
//! can be seen are undefined behaviour, and that is what lets a rewrite rely on the promise.

use itertools::Itertools;
use tv_parser::ir::{Inst, Op, Operand, Type};
use tv_term::Term;

use super::{History, Node, Place, Pointer, provenance};
use crate::calls::intrinsics::is;
use crate::exec::Executor;
use crate::exec::state::select;
use crate::pair::Side;
use crate::step::Result;
use crate::value::{Scalar, Value};

/// How many bytes of an invariant range are checked against a call.
const MAX_BYTES: u64 = 64;

#[derive(Default)]
pub(crate) struct Invariants {
    ranges: Vec<Fixed>,
    groups: Vec<Group>,
    /// Some pointer has been laundered, so a pointer's terms no longer tell its group.
    pub laundered: bool,
}

/// Bytes that must not change.
#[derive(Clone, Copy)]
struct Fixed {
    when: Term,
    address: Term,
    size: Term,
    provenance: Term,
    /// It can be ended.
    is_scoped: bool,
}

/// The value that an access with `!invariant.group` found or left behind a pointer.
#[derive(Clone)]
struct Group {
    when: Term,
    pointer: Scalar,
    ty: Type,
    value: Value,
}

pub(crate) fn has_metadata(inst: &Inst, kind: &str) -> bool {
    inst.metadata.iter().any(|attachment| &*attachment.kind == kind)
}

pub(crate) fn launders(inst: &Inst) -> bool {
    let callee = inst.op.call().and_then(|call| call.callee_name());
    callee.is_some_and(|name| is(name, "launder.invariant.group") || is(name, "strip.invariant.group"))
}

impl Executor<'_, '_> {
    /// A laundered pointer has the terms of the original, so the target may use the original only as the source does.
    pub(crate) fn note_unlaundered(&mut self, inst: &Inst) -> Result<()> {
        let operands = match &inst.op {
            Op::Call(call) | Op::Invoke { call, .. } if !launders(inst) => call.args.iter().collect(),
            _ if has_metadata(inst, "invariant.group") => inst.op.operands().into_vec(),
            Op::Ret(value) => value.iter().collect(),
            Op::Store { value, .. } => vec![value],
            _ => Vec::new(),
        };
        let plan = self.frame.plan.clone();
        let definition = |operand: &Operand| Some(plan.definitions[operand.as_local()?.0 as usize]?.1);
        for operand in operands.into_iter().filter(|operand| matches!(operand.ty, Type::Ptr(_))) {
            let chain = std::iter::successors(definition(operand), |inst| match &inst.op {
                Op::GetElementPtr { base, .. } | Op::Cast { value: base, .. } => definition(base),
                _ => None,
            });
            if !chain.take(plan.definitions.len()).any(launders) {
                let pointer = self.operand(operand)?[0];
                let pointer = self.w.first_member(pointer);
                let matters = self.t.not(self.t.or(pointer.poison, self.t.is_zero(pointer.bits)));
                let kind = if inst.op.call().is_some() { "call" } else { inst.op.opcode() };
                self.promise(matters, format!("a `{kind}` of a pointer that is not laundered"), &[pointer.bits]);
            }
        }
        Ok(())
    }

    /// An invariant location has one value whenever it can be read.
    pub(super) fn invariant_load(&mut self, pointer: Pointer, ty: &Type, actual: Value) -> Result<Value> {
        let t = self.t;
        let address = self.w.flat(pointer.space, pointer.value.bits);
        self.claim(Term::TRUE, "`!invariant.load`", &[address]);
        if self.places(pointer.value.provenance)?.iter().any(|place| place.1 != Place::EXTERNAL) || pointer.volatile {
            return Ok(actual);
        }
        let value = if self.keeps_first_contents(pointer.value.provenance) {
            let at = pointer.location();
            self.decode(ty, 0, &mut |x, offset, size, want| {
                Ok(x.w.read(Node::INITIAL, x.w.advanced(at, offset), size, want))
            })?
        } else {
            actual.clone()
        };
        if self.side == Side::Src {
            let changed = self.first_members_differ(&actual, &value);
            self.undefined_if(changed, "reads an invariant location that has changed");
            let (size, provenance) = (self.size_term(ty), pointer.value.provenance);
            let when = t.and(self.state.guard, t.not(provenance::is_local(t, provenance)));
            self.invariants.ranges.push(Fixed { when, address, size, provenance, is_scoped: false });
        }
        Ok(self.independent(value))
    }

    /// Whether an invariant location may be taken to have had its value from the start. That goes for memory that a
    /// callee allocates too, unless it may lie where something was freed.
    fn keeps_first_contents(&mut self, pointer: Term) -> bool {
        let block = provenance::block(self.t, pointer);
        let mut arguments = self.out.arguments.iter().flat_map(|argument| &argument.1);
        let is_argument = arguments
            .any(|given| given.provenance != Term::FALSE && provenance::block(self.t, given.provenance) == block);
        if is_argument || self.t.is_const(block) || self.state.frees == History::START {
            self.w.memory.first_blocks.insert(block);
        }
        self.w.memory.first_blocks.contains(&block)
    }

    fn first_members_differ(&mut self, ours: &[Scalar], theirs: &[Scalar]) -> Term {
        let t = self.t;
        let pairs = ours.iter().zip(theirs).map(|(&a, &b)| (self.w.first_member(a), self.w.first_member(b)));
        let differences = pairs.map(|(a, b)| {
            let in_value = t.or(t.ne(a.bits, b.bits), t.ne(a.provenance, b.provenance));
            t.or(t.ne(a.poison, b.poison), t.and(t.not(a.poison), in_value))
        });
        t.any(differences.collect_vec())
    }

    /// `llvm.invariant.start` or `llvm.invariant.end`. Ending a range ends all that begin at its address.
    pub(crate) fn invariant_scope(&mut self, starts: bool, size: Scalar, pointer: Scalar, space: u32) {
        let t = self.t;
        let pointer = self.w.first_member(pointer);
        let (address, size) = (self.w.flat(space, pointer.bits), self.length(size));
        if !starts {
            // The source ends as much as it may, and the target as little.
            let (guard, is_source) = (self.state.guard, self.side == Side::Src);
            for range in self.invariants.ranges.iter_mut().filter(|range| range.is_scoped) {
                let same = t.and(t.eq(range.address, address), t.or(t.bool(is_source), t.eq(range.size, size)));
                range.when = t.and(range.when, t.not(t.and(guard, same)));
            }
            return;
        }
        self.claim(Term::TRUE, "`llvm.invariant.start`", &[address, size]);
        let when = t.and(self.state.guard, t.not(pointer.poison));
        self.invariants.ranges.push(Fixed { when, address, size, provenance: pointer.provenance, is_scoped: true });
    }

    /// A write of the function's own may leave the bytes as they are, so the target may make one where the source does.
    pub(super) fn write_near_invariants(&mut self, address: Term, size: Term, when: Term) {
        let t = self.t;
        let scoped = self.invariants.ranges.iter().filter(|range| range.is_scoped);
        let hit = t.any(
            scoped.map(|range| t.and(range.when, super::overlap(t, (address, size), (range.address, range.size)))),
        );
        self.claim(t.and(when, hit), "a write to invariant memory", &[address]);
    }

    /// The call that `key` selects must leave invariant bytes alone, unless it frees them.
    pub(crate) fn call_near_invariants(&mut self, key: Term) -> Result<()> {
        let t = self.t;
        for range in self.invariants.ranges.clone() {
            let size = t.as_u64(range.size).filter(|&size| size <= MAX_BYTES);
            let outside = t.not(provenance::is_local(t, range.provenance));
            let unchecked = t.or(t.not(outside), t.bool(size.is_none()));
            self.claim(
                t.and(range.when, unchecked),
                "a call while memory is invariant",
                &[range.address, self.state.clock],
            );
            let bytes = (0..size.unwrap_or(0)).map(|index| t.add(range.address, t.int(t.width(range.address), index)));
            let touched = t.not(t.all(bytes.map(|byte| self.w.untouched(key, byte)).collect_vec()));
            let alive = self.is_alive(range.provenance, None)?;
            self.undefined_if(t.all([range.when, outside, alive, touched]), "writes to invariant memory");
        }
        Ok(())
    }

    /// What is still invariant when the function ends stays so for its caller.
    pub(crate) fn leave_invariants(&mut self) {
        for range in self.invariants.ranges.clone().into_iter().filter(|range| range.is_scoped) {
            self.claim(range.when, "memory that is left invariant", &[range.address, range.size]);
        }
    }

    /// <https://llvm.org/docs/LangRef.html#invariant-group-metadata>
    pub(super) fn invariant_group(&mut self, pointer: Pointer, ty: &Type, mut value: Value) -> Value {
        let (t, pointer) = (self.t, pointer.value);
        if self.side == Side::Tgt || self.invariants.laundered {
            return value;
        }
        let own = Group { when: self.state.guard, pointer, ty: ty.clone(), value: value.clone() };
        let earlier = self.invariants.groups.iter().filter(|group| group.pointer == pointer && group.ty == *ty);
        for group in earlier.cloned().collect_vec().into_iter().rev() {
            let mut differs = self.first_members_differ(&group.value, &own.value);
            if self.w.has_undef(&group.value) {
                // Each is the value, so the source may use either.
                let either = t.and(group.when, self.w.undef(1));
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
            self.undefined_if(t.and(group.when, differs), "breaks the promise of `!invariant.group`");
        }
        self.invariants.groups.push(own);
        value
    }
}
