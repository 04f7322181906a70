//! Promises that memory does not change: `!invariant.load`, `llvm.invariant.start` and `!invariant.group`.
//!
//! A breach may lie outside the function, so each is a claim, which the target may keep but not add. The breaches that
//! can be seen are undefined behaviour, and that is what lets a rewrite rely on the promise.

use itertools::Itertools;
use tv_parser::ir::{Inst, Op, Operand, Type};
use tv_term::Term;

use super::Memory;
use super::access::Pointer;
use super::objects::Place;
use crate::annotations::calls::{has_metadata, launders};
use crate::run::Run;
use crate::run::paths::select;
use crate::step::Result;
use crate::value::{Scalar, Value};
use crate::world::history::History;
use crate::world::nodes::{Node, overlap};
use crate::world::pair::Side;
use crate::world::provenance;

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

impl Memory {
    /// A laundered pointer has the terms of the original, so the target may use the original only as the source does.
    pub(crate) fn note_unlaundered(&mut self, run: &mut Run, inst: &Inst) -> Result<()> {
        let operands = match &inst.op {
            Op::Call(call) | Op::Invoke { call, .. } if !launders(inst) => call.args.iter().collect(),
            _ if has_metadata(inst, "invariant.group") => inst.op.operands().into_vec(),
            Op::Ret(value) => value.iter().collect(),
            Op::Store { value, .. } => vec![value],
            _ => Vec::new(),
        };
        let plan = run.frame.plan.clone();
        let definition = |operand: &Operand| Some(plan.definitions[operand.as_local()?.0 as usize]?.1);
        for operand in operands.into_iter().filter(|operand| matches!(operand.ty, Type::Ptr(_))) {
            let chain = std::iter::successors(definition(operand), |inst| match &inst.op {
                Op::GetElementPtr { base, .. } | Op::Cast { value: base, .. } => definition(base),
                _ => None,
            });
            if !chain.take(plan.definitions.len()).any(launders) {
                let pointer = self.operand(run, operand)?[0];
                let pointer = run.w.first_member(pointer);
                let matters = run.t.not(run.t.or(pointer.poison, run.t.is_zero(pointer.bits)));
                let kind = if inst.op.call().is_some() { "call" } else { inst.op.opcode() };
                run.promise(matters, format!("a `{kind}` of a pointer that is not laundered"), &[pointer.bits]);
            }
        }
        Ok(())
    }

    /// An invariant location has one value whenever it can be read.
    pub(crate) fn invariant_load(
        &mut self,
        run: &mut Run,
        pointer: Pointer,
        ty: &Type,
        actual: Value,
    ) -> Result<Value> {
        let t = run.t;
        let address = run.w.flat(pointer.space, pointer.value.bits);
        run.claim(Term::TRUE, "`!invariant.load`", &[address]);
        if self.places(run, pointer.value.provenance)?.iter().any(|place| place.1 != Place::EXTERNAL)
            || pointer.volatile
        {
            return Ok(actual);
        }
        let value = if self.keeps_first_contents(run, pointer.value.provenance) {
            let at = pointer.location();
            self.decode(run, ty, 0, &mut |_, run, offset, size, want| {
                Ok(run.w.read(Node::INITIAL, run.w.advanced(at, offset), size, want))
            })?
        } else {
            actual.clone()
        };
        if run.side == Side::Src {
            let changed = self.first_members_differ(run, &actual, &value);
            run.undefined_if(changed, "reads an invariant location that has changed");
            let (size, provenance) = (run.size_term(ty), pointer.value.provenance);
            let when = t.and(run.state.guard, t.not(provenance::is_local(t, provenance)));
            self.invariants.ranges.push(Fixed { when, address, size, provenance, is_scoped: false });
        }
        Ok(run.independent(value))
    }

    /// Whether an invariant location may be taken to have had its value from the start. That goes for memory that a
    /// callee allocates too, unless it may lie where something was freed.
    fn keeps_first_contents(&mut self, run: &mut Run, pointer: Term) -> bool {
        let block = provenance::block(run.t, pointer);
        let mut arguments = run.out.arguments.iter().flat_map(|argument| &argument.1);
        let is_argument = arguments
            .any(|given| given.provenance != Term::FALSE && provenance::block(run.t, given.provenance) == block);
        if is_argument || run.t.is_const(block) || run.state.frees == History::START {
            run.w.memory.first_blocks.insert(block);
        }
        run.w.memory.first_blocks.contains(&block)
    }

    fn first_members_differ(&mut self, run: &mut Run, ours: &[Scalar], theirs: &[Scalar]) -> Term {
        let t = run.t;
        let pairs = ours.iter().zip(theirs).map(|(&a, &b)| (run.w.first_member(a), run.w.first_member(b)));
        let differences = pairs.map(|(a, b)| {
            let in_value = t.or(t.ne(a.bits, b.bits), t.ne(a.provenance, b.provenance));
            t.or(t.ne(a.poison, b.poison), t.and(t.not(a.poison), in_value))
        });
        t.any(differences.collect_vec())
    }

    /// `llvm.invariant.start` or `llvm.invariant.end`. Ending a range ends all that begin at its address.
    pub(crate) fn invariant_scope(&mut self, run: &mut Run, starts: bool, size: Scalar, pointer: Scalar, space: u32) {
        let t = run.t;
        let pointer = run.w.first_member(pointer);
        let (address, size) = (run.w.flat(space, pointer.bits), run.length(size));
        if !starts {
            // The source ends as much as it may, and the target as little.
            let (guard, is_source) = (run.state.guard, run.side == Side::Src);
            for range in self.invariants.ranges.iter_mut().filter(|range| range.is_scoped) {
                let same = t.and(t.eq(range.address, address), t.or(t.bool(is_source), t.eq(range.size, size)));
                range.when = t.and(range.when, t.not(t.and(guard, same)));
            }
            return;
        }
        run.claim(Term::TRUE, "`llvm.invariant.start`", &[address, size]);
        let when = t.and(run.state.guard, t.not(pointer.poison));
        self.invariants.ranges.push(Fixed { when, address, size, provenance: pointer.provenance, is_scoped: true });
    }

    /// A write of the function's own may leave the bytes as they are, so the target may make one where the source does.
    pub(super) fn write_near_invariants(&mut self, run: &mut Run, address: Term, size: Term, when: Term) {
        let t = run.t;
        let scoped = self.invariants.ranges.iter().filter(|range| range.is_scoped);
        let hit =
            t.any(scoped.map(|range| t.and(range.when, overlap(t, (address, size), (range.address, range.size)))));
        run.claim(t.and(when, hit), "a write to invariant memory", &[address]);
    }

    /// The call that `key` selects must leave invariant bytes alone, unless it frees them.
    pub(crate) fn call_near_invariants(&mut self, run: &mut Run, key: Term) -> Result<()> {
        let t = run.t;
        for range in self.invariants.ranges.clone() {
            let size = t.as_u64(range.size).filter(|&size| size <= MAX_BYTES);
            let outside = t.not(provenance::is_local(t, range.provenance));
            let unchecked = t.or(t.not(outside), t.bool(size.is_none()));
            run.claim(
                t.and(range.when, unchecked),
                "a call while memory is invariant",
                &[range.address, run.state.clock],
            );
            let bytes = (0..size.unwrap_or(0)).map(|index| t.add(range.address, t.int(t.width(range.address), index)));
            let touched = t.not(t.all(bytes.map(|byte| run.w.untouched(key, byte)).collect_vec()));
            let alive = self.is_alive(run, range.provenance, None)?;
            run.undefined_if(t.all([range.when, outside, alive, touched]), "writes to invariant memory");
        }
        Ok(())
    }

    /// What is still invariant when the function ends stays so for its caller.
    pub(crate) fn leave_invariants(&mut self, run: &mut Run) {
        for range in self.invariants.ranges.clone().into_iter().filter(|range| range.is_scoped) {
            run.claim(range.when, "memory that is left invariant", &[range.address, range.size]);
        }
    }

    /// <https://llvm.org/docs/LangRef.html#invariant-group-metadata>
    pub(crate) fn invariant_group(&mut self, run: &mut Run, pointer: Pointer, ty: &Type, mut value: Value) -> Value {
        let (t, pointer) = (run.t, pointer.value);
        if run.side == Side::Tgt || self.invariants.laundered {
            return value;
        }
        let own = Group { when: run.state.guard, pointer, ty: ty.clone(), value: value.clone() };
        let earlier = self.invariants.groups.iter().filter(|group| group.pointer == pointer && group.ty == *ty);
        for group in earlier.cloned().collect_vec().into_iter().rev() {
            let mut differs = self.first_members_differ(run, &group.value, &own.value);
            if run.w.has_undef(&group.value) {
                // Each is the value, so the source may use either.
                let either = t.and(group.when, run.w.undef(1));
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
            run.undefined_if(t.and(group.when, differs), "breaks the promise of `!invariant.group`");
        }
        self.invariants.groups.push(own);
        value
    }
}
