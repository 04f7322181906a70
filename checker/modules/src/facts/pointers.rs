//! What each pointer of a function may be based on, and where pointers are captured.

use std::ops::{BitOr, BitOrAssign};

use rustc_hash::FxHashMap;
use tv_parser::ir::{CastOp, Function, GlobalKind, Inst, IntPredicate, Metadata, Op, Operand, Type, Value, ValueId};
use tv_parser::{Cfg, Position};
use tv_semantics::{Arg, May};

use super::indexed::{Indexed, calls, is_volatile, may_be_null};

/// A set of parameters, and of kinds of objects.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Origins(u128);

impl Origins {
    pub const NONE: Origins = Origins(0);
    pub const LOCAL: Origins = Origins(1);
    pub const CONSTANT: Origins = Origins(2);
    pub const VARIABLE: Origins = Origins(4);
    /// What a call with a `noalias` result has returned.
    pub const FRESH: Origins = Origins(8);
    /// Anything that others know, or that has been captured.
    pub const UNKNOWN: Origins = Origins(16);
    const KINDS: usize = 5;

    pub fn param(index: usize) -> Origins {
        Origins(1 << (index + Origins::KINDS))
    }

    pub fn meets(self, other: Origins) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_within(self, other: Origins) -> bool {
        self.0 & !other.0 == 0
    }
}

impl BitOr for Origins {
    type Output = Origins;

    fn bitor(self, other: Origins) -> Origins {
        Origins(self.0 | other.0)
    }
}

impl BitOrAssign for Origins {
    fn bitor_assign(&mut self, other: Origins) {
        self.0 |= other.0;
    }
}

pub(crate) struct Capture {
    pub at: Position,
    pub of: Origins,
    pub components: Arg,
}

pub(crate) struct Pointers<'a> {
    pub indexed: &'a Indexed,
    pub function: &'a Function,
    pub cfg: Cfg,
    /// The instructions that the entry leads to, each block after those that dominate it.
    pub insts: Vec<(Position, &'a Inst)>,
    pub captures: Vec<Capture>,
    origins: Vec<Origins>,
    /// The values that are a constant distance from a parameter.
    distances: FxHashMap<ValueId, (usize, i64)>,
}

impl<'a> Pointers<'a> {
    /// `None` if the function has more parameters than are told apart, or control that its edges do not show.
    pub fn of(indexed: &'a Indexed, function: &'a Function) -> Option<Pointers<'a>> {
        let is_odd = |inst: &Inst| matches!(inst.op, Op::Other(_) | Op::Detach { .. });
        if function.params.len() + Origins::KINDS > 128 || function.insts().any(|inst| is_odd(inst)) {
            return None;
        }
        let cfg = Cfg::of(function);
        let of_block = |&block| {
            let insts = function.block(block).insts.iter().enumerate();
            insts.map(move |(index, inst)| (Position { block, index }, &**inst))
        };
        let insts = cfg.reverse_postorder().iter().flat_map(of_block).collect();
        let mut origins = vec![Origins::NONE; function.values.len()];
        let mut distances = FxHashMap::default();
        for index in (0..function.params.len()).filter(|&index| holds_pointer(&function.params[index].ty)) {
            origins[index] = Origins::param(index);
            distances.insert(ValueId(index as u32), (index, 0));
        }
        let mut this = Pointers { indexed, function, cfg, insts, captures: Vec::new(), origins, distances };
        this.propagate();
        this.captures = this.insts.iter().flat_map(|&(at, inst)| this.captured_by(at, inst)).collect();
        Some(this)
    }

    pub fn origins(&self, operand: &Operand) -> Origins {
        match &operand.value {
            Value::Local(value) => self.origins[value.0 as usize],
            _ if !holds_pointer(&operand.ty) => Origins::NONE,
            Value::Poison | Value::Undef => Origins::NONE,
            Value::Null if !may_be_null(self.function, &operand.ty) => Origins::NONE,
            Value::Global(name) => match self.indexed.global(name).map(|global| global.kind) {
                Some(GlobalKind::Constant) => Origins::CONSTANT,
                _ => Origins::VARIABLE,
            },
            Value::Expr(op) => match &**op {
                Op::GetElementPtr { base, .. } => self.origins(base),
                Op::Cast { op: CastOp::AddrSpaceCast, value, .. } if value.value != Value::Null => self.origins(value),
                _ => Origins::UNKNOWN,
            },
            _ => Origins::UNKNOWN,
        }
    }

    /// The parameter that a pointer is a constant distance from, and the distance.
    pub fn distance(&self, pointer: &Operand) -> Option<(usize, i64)> {
        self.distances.get(&pointer.as_local()?).copied()
    }

    /// All that is captured of some pointers, anywhere.
    pub fn captured(&self, origins: Origins) -> Arg {
        self.captures.iter().filter(|capture| capture.of.meets(origins)).map(|capture| capture.components).collect()
    }

    /// For each block, the first instruction before which the provenance of some pointers may have been captured.
    pub fn loose_from(&self, origins: Origins) -> Vec<usize> {
        let (mut from, mut pending) = (vec![usize::MAX; self.function.blocks.len()], Vec::new());
        for capture in self.captures.iter().filter(|one| one.of.meets(origins) && one.components.intersects(Arg::KEEP))
        {
            let first = &mut from[capture.at.block.0 as usize];
            *first = (*first).min(capture.at.index + 1);
            pending.extend(self.cfg.successors(capture.at.block));
        }
        while let Some(&block) = pending.pop() {
            if std::mem::replace(&mut from[block.0 as usize], 0) != 0 {
                pending.extend(self.cfg.successors(block));
            }
        }
        from
    }

    pub fn has_cycle(&self) -> bool {
        let mut is_seen = vec![false; self.function.blocks.len()];
        self.cfg.reverse_postorder().iter().any(|&block| {
            is_seen[block.0 as usize] = true;
            self.cfg.successors(block).iter().any(|next| is_seen[next.0 as usize])
        })
    }

    fn propagate(&mut self) {
        let makers = self.insts.iter().filter(|(_, inst)| holds_pointer(&inst.ty));
        let rules: Vec<_> = makers.filter_map(|&(_, inst)| Some((inst.result?, self.rule(inst), inst))).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (value, (own, operands), _) in &rules {
                let all = operands.iter().fold(*own, |all, operand| all | self.origins(operand));
                has_changed |= std::mem::replace(&mut self.origins[value.0 as usize], all) != all;
            }
        }
        for (value, _, inst) in rules {
            if let Op::GetElementPtr { base, .. } = &inst.op
                && let (Some((param, start)), Some(step)) = (self.distance(base), self.indexed.offset(&inst.op))
            {
                self.distances.insert(value, (param, start + step));
            }
        }
    }

    /// What a result is based on by itself, and the operands that it is based on.
    fn rule(&self, inst: &'a Inst) -> (Origins, Vec<&'a Operand>) {
        let Some(call) = inst.op.call() else {
            return match &inst.op {
                Op::Alloca { .. } => (Origins::LOCAL, Vec::new()),
                Op::Cast { op: CastOp::AddrSpaceCast, value, .. } if value.value == Value::Null => {
                    (Origins::UNKNOWN, Vec::new())
                }
                op if carries(op) => (Origins::NONE, op.operands().to_vec()),
                _ => (Origins::UNKNOWN, Vec::new()),
            };
        };
        let is_view = ["ptrmask", "launder.invariant.group", "strip.invariant.group", "threadlocal.address"];
        let returned = (0..call.args.len()).find(|&index| self.indexed.argument_has(call, index, "returned"));
        if let Some(index) = returned.or(is_view.iter().any(|name| calls(call, name)).then_some(0)) {
            return (Origins::NONE, call.args.get(index).into_iter().collect());
        }
        let effects = self.indexed.effects(call);
        let given = (0..call.args.len()).filter(|&index| effects.lets(index, Arg::RETURN));
        match effects.allows(May::ALIAS) {
            true => (Origins::UNKNOWN, given.map(|index| &call.args[index]).collect()),
            false => (Origins::FRESH, Vec::new()),
        }
    }

    fn captured_by(&self, at: Position, inst: &Inst) -> Vec<Capture> {
        let whole = Arg::ADDRESS | Arg::KEEP;
        let of_access = if is_volatile(inst) { Arg::ADDRESS } else { Arg::empty() };
        let operands = inst.op.operands();
        let effects = inst.op.call().map(|call| (call, self.indexed.effects(call)));
        let components = |index: usize, operand: &Operand| match (&inst.op, &effects) {
            (op, _) if carries(op) => Arg::empty(),
            (Op::Ret(_), _) => Arg::RETURN,
            (Op::Load { .. }, _) => of_access,
            (Op::Store { .. }, _) if index == 0 => self.stored_components(inst).unwrap_or(whole),
            (Op::Store { .. }, _) => of_access,
            (Op::AtomicRmw { .. } | Op::CmpXchg { .. }, _) if index == 0 => of_access,
            (Op::Cast { op: CastOp::PtrToAddr, .. }, _) => Arg::ADDRESS,
            (Op::ICmp { predicate: IntPredicate::Eq | IntPredicate::Ne, .. }, _)
                if operands[1 - index].value == Value::Null && self.distance(operand).is_some_and(|it| it.1 == 0) =>
            {
                Arg::IS_NULL
            }
            (Op::ICmp { .. }, _) => Arg::ADDRESS,
            (_, Some(_)) if index + 1 == operands.len() => Arg::empty(),
            (_, Some((call, _))) if index >= call.args.len() => {
                if calls(call, "assume") {
                    Arg::empty()
                } else {
                    whole
                }
            }
            (_, Some((call, effects))) => {
                let is_mute = !effects.allows(May::WRITES | May::UNWIND | May::STALL) && !effects.any_arg(Arg::WRITE);
                let lets = |one: &Arg| effects.lets(index, *one) && !(is_mute && call.ty.ret == Type::Void);
                let mut all: Arg = whole.iter().filter(lets).collect();
                // A result that is no pointer is not followed, and a new allocation is not taken for the argument.
                if !matches!(call.ty.ret, Type::Ptr(_)) || !effects.allows(May::ALIAS) {
                    let is_returned = |one: &Arg| effects.lets(index, Arg::from_bits_truncate(one.bits() << 4));
                    all |= whole.iter().filter(is_returned).collect();
                }
                all | of_access
            }
            _ => whole,
        };
        let capture = |(index, operand): (usize, &&Operand)| {
            let of = Some(self.origins(operand)).filter(|&of| of != Origins::NONE)?;
            Some(Capture { at, of, components: components(index, operand) }).filter(|one| !one.components.is_empty())
        };
        operands.iter().enumerate().filter_map(capture).collect()
    }

    /// What `!captures` lets a store capture.
    fn stored_components(&self, inst: &Inst) -> Option<Arg> {
        let attachment = inst.metadata.iter().find(|one| &*one.kind == "captures")?;
        let component = |item: &Metadata| match item {
            Metadata::String(name) if &**name == "address" => Some(Arg::ADDRESS),
            Metadata::String(name) if &**name == "address_is_null" => Some(Arg::IS_NULL),
            Metadata::String(name) if &**name == "read_provenance" => Some(Arg::KEEP_TO_READ),
            _ => None,
        };
        self.indexed.module.tuple(&attachment.node)?.iter().map(component).collect()
    }
}

/// Whether the pointers among the operands go into the result, and nowhere else.
fn carries(op: &Op) -> bool {
    matches!(
        op,
        Op::GetElementPtr { .. }
            | Op::Phi { .. }
            | Op::Select { .. }
            | Op::Freeze(_)
            | Op::InsertValue { .. }
            | Op::ExtractValue { .. }
            | Op::InsertElement { .. }
            | Op::ExtractElement { .. }
            | Op::ShuffleVector { .. }
            | Op::Cast { op: CastOp::AddrSpaceCast, .. }
    )
}

/// It errs towards yes.
pub(crate) fn holds_pointer(ty: &Type) -> bool {
    match ty {
        Type::Struct(record) => {
            record.fields.iter().any(|field| !matches!(field.scalar(), Type::Int(_) | Type::Float(_)))
        }
        Type::Array(array) => holds_pointer(&array.element),
        _ => matches!(ty.scalar(), Type::Ptr(_) | Type::Byte(_) | Type::Other(_)),
    }
}
