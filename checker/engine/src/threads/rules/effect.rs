//! What an instruction does to memory, and which neighbours may change places.
//!
//! The orderings follow table 1 of Lahav et al., "Repairing Sequential Consistency in C/C++11" (PLDI 2017). Whatever
//! cannot be told from the text is assumed to overlap.

use tv_parser::ir::{Atomic, Function, GlobalKind, Inst, Module, Name, Op, Operand, Ordering, Type, Value, ValueId};
use tv_parser::{DataLayout, Uses};

/// Intrinsics that commonly stand between accesses, and only compute.
const PURE: [&str; 10] = ["dbg", "abs", "bswap", "ctpop", "fshl", "fshr", "smax", "smin", "umax", "umin"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Pure,
    Load,
    Store,
    Update,
    Fence,
    /// Nothing moves past it.
    Opaque,
}

#[derive(Clone, Debug)]
pub(super) struct Effect {
    pub kind: Kind,
    /// For a `cmpxchg`, its two orderings together.
    pub atomic: Option<Atomic>,
    pub volatile: bool,
    pub address: Option<Address>,
}

#[derive(Clone, Debug)]
pub(super) struct Address {
    pub pointer: Operand,
    pub base: Base,
    pub offset: Option<i64>,
    pub size: u64,
    /// The bytes lie in a global variable, so accessing them is defined everywhere.
    pub is_safe: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Base {
    Global(Name),
    Parameter { index: usize, noalias: bool },
    Stack(ValueId),
    Computed(ValueId),
    Unknown,
}

/// The weakest ordering that is as strong as both.
pub(super) fn strongest(a: Ordering, b: Ordering) -> Ordering {
    match (a, b) {
        (Ordering::SeqCst, _) | (_, Ordering::SeqCst) => Ordering::SeqCst,
        (Ordering::Unordered, other) | (other, Ordering::Unordered) => other,
        (Ordering::Monotonic, other) | (other, Ordering::Monotonic) => other,
        _ if a == b => a,
        _ => Ordering::AcqRel,
    }
}

/// An ordering and scope as strong as both, if the scopes can be compared.
pub(super) fn join(a: &Atomic, b: &Atomic) -> Option<Atomic> {
    let rank = |atomic: &Atomic| tv_semantics::scope_of(atomic.scope.as_deref());
    let scope = match rank(a).zip(rank(b)) {
        _ if a.scope.is_none() || b.scope.is_none() => None,
        _ if a.scope == b.scope => a.scope.clone(),
        Some((x, y)) if x != y => (if x > y { a } else { b }).scope.clone(),
        _ => return None,
    };
    Some(Atomic { ordering: strongest(a.ordering, b.ordering), scope })
}

impl Effect {
    fn has(&self, property: fn(Ordering) -> bool) -> bool {
        self.atomic.as_ref().is_some_and(|atomic| property(atomic.ordering))
    }

    pub fn is_seq_cst(&self) -> bool {
        self.has(|ordering| ordering == Ordering::SeqCst)
    }

    pub fn is_coherent(&self) -> bool {
        self.has(|ordering| ordering != Ordering::Unordered)
    }

    fn reads(&self) -> bool {
        matches!(self.kind, Kind::Load | Kind::Update)
    }

    fn writes(&self) -> bool {
        matches!(self.kind, Kind::Store | Kind::Update)
    }

    pub fn acquires(&self) -> bool {
        self.kind != Kind::Store && self.has(Ordering::acquires)
    }

    pub fn releases(&self) -> bool {
        self.kind != Kind::Load && self.has(Ordering::releases)
    }

    pub fn has_same_address(&self, other: &Effect) -> bool {
        let (Some(a), Some(b)) = (&self.address, &other.address) else { return false };
        let same_place = a.base == b.base && a.base != Base::Unknown && a.offset.is_some() && a.offset == b.offset;
        a.size == b.size && a.pointer.ty == b.pointer.ty && (same_place || a.pointer == b.pointer)
    }

    /// Whether this and an effect of another function are at the same bytes of a global or a parameter.
    pub fn is_at_same_named_place(&self, other: &Effect) -> bool {
        let (Some(a), Some(b)) = (&self.address, &other.address) else { return false };
        let is_named = matches!(a.base, Base::Global(_) | Base::Parameter { .. }) && a.offset.is_some();
        is_named && (&a.base, a.offset, a.size) == (&b.base, b.offset, b.size)
    }

    fn may_overlap(&self, other: &Effect) -> bool {
        let (Some(a), Some(b)) = (&self.address, &other.address) else { return false };
        // A volatile access may stray from the object that its pointer is based on.
        if (self.volatile && !a.is_safe) || (other.volatile && !b.is_safe) {
            return true;
        }
        let ends_before = |a: &Address, b: &Address| {
            a.offset.zip(b.offset).is_some_and(|(start, other)| i128::from(start) + i128::from(a.size) <= other.into())
        };
        match (&a.base, &b.base) {
            (Base::Unknown, _) | (_, Base::Unknown) => true,
            (x, y) if x == y => !ends_before(a, b) && !ends_before(b, a),
            (Base::Computed(_), _) | (_, Base::Computed(_)) => true,
            (Base::Parameter { noalias: true, .. } | Base::Stack(_), _) => false,
            (_, Base::Parameter { noalias: true, .. } | Base::Stack(_)) => false,
            (x, y) => !matches!((x, y), (Base::Global(_), Base::Global(_))),
        }
    }

    /// Whether `self; later` may become `later; self`, if neither uses the other's result.
    pub fn lets_pass(&self, later: &Effect) -> bool {
        if self.kind == Kind::Opaque || later.kind == Kind::Opaque || (self.volatile && later.volatile) {
            return false;
        }
        // A volatile store may not return, so what passes it must be defined.
        if self.volatile && self.writes() && !later.address.as_ref().is_some_and(|address| address.is_safe) {
            return false;
        }
        if self.kind == Kind::Pure || later.kind == Kind::Pure {
            return true;
        }
        let both_coherent = self.is_coherent() && later.is_coherent();
        let conflicts = self.may_overlap(later) && (self.writes() || later.writes() || both_coherent);
        // A fence acquires through the reads before it, and releases through the writes after it.
        let feeds_fence = both_coherent
            && ((self.reads() && later.kind == Kind::Fence) || (self.kind == Kind::Fence && later.writes()));
        let buffers_load = both_coherent && self.reads() && later.writes();
        let is_ordered = self.acquires() || later.releases() || (self.is_seq_cst() && later.is_seq_cst());
        !(conflicts || feeds_fence || buffers_load || is_ordered)
    }
}

/// Reads effects off a function.
pub(super) struct Reader<'a> {
    module: &'a Module,
    layout: &'a DataLayout,
    function: &'a Function,
    uses: Uses,
}

impl<'a> Reader<'a> {
    pub fn new(module: &'a Module, layout: &'a DataLayout, function: &'a Function) -> Reader<'a> {
        Reader { module, layout, function, uses: Uses::of(function) }
    }

    pub fn effect(&self, inst: &Inst) -> Effect {
        let simple = |kind, atomic| Effect { kind, atomic, volatile: false, address: None };
        let (kind, pointer, ty, access) = match &inst.op {
            Op::Load { pointer, access } => (Kind::Load, pointer, &inst.ty, access),
            Op::Store { pointer, value, access } => (Kind::Store, pointer, &value.ty, access),
            Op::AtomicRmw { pointer, value, access, .. } => (Kind::Update, pointer, &value.ty, access),
            Op::CmpXchg { pointer, new, access, .. } => (Kind::Update, pointer, &new.ty, access),
            Op::Fence(atomic) => return simple(Kind::Fence, Some(atomic.clone())),
            Op::Call(call) => {
                let family = call.callee_name().and_then(|name| name.strip_prefix("llvm.")?.split('.').next());
                let is_pure = call.bundles.is_empty() && family.is_some_and(|family| PURE.contains(&family));
                return simple(if is_pure { Kind::Pure } else { Kind::Opaque }, None);
            }
            Op::Br(_) | Op::CondBr { .. } | Op::Switch { .. } => return simple(Kind::Pure, None),
            Op::Alloca { .. } | Op::VaArg { .. } | Op::LandingPad { .. } | Op::Other(_) => {
                return simple(Kind::Opaque, None);
            }
            op => return simple(if op.is_terminator() { Kind::Opaque } else { Kind::Pure }, None),
        };
        if !matches!(ty, Type::Int(_) | Type::Ptr(_) | Type::Float(_)) {
            return simple(Kind::Opaque, None);
        }
        let mut atomic = access.atomic.clone();
        if let (Some(atomic), Op::CmpXchg { failure, .. }) = (&mut atomic, &inst.op) {
            atomic.ordering = strongest(atomic.ordering, *failure);
        }
        let size = self.layout.store_size(ty);
        let (base, offset) = self.origin(pointer);
        let is_safe = match (&base, offset.and_then(|offset| u64::try_from(offset).ok())) {
            (Base::Global(name), Some(offset)) => self.module.global(name).is_some_and(|global| {
                let align = access.align.unwrap_or(u64::MAX);
                let is_there = !global.keywords.iter().any(|keyword| &**keyword == "extern_weak");
                let is_aligned = global.align.is_some_and(|has| has >= align) && offset.is_multiple_of(align);
                let fits = global.ty.is_sized() && offset.saturating_add(size) <= self.layout.store_size(&global.ty);
                global.kind == GlobalKind::Variable && is_there && is_aligned && fits
            }),
            _ => false,
        };
        let address = Address { pointer: pointer.clone(), base, offset, size, is_safe };
        Effect { kind, atomic, volatile: access.volatile, address: Some(address) }
    }

    /// The object that a pointer is based on, and its offset if that is one small constant step.
    fn origin(&self, pointer: &Operand) -> (Base, Option<i64>) {
        let (mut pointer, mut offset) = (pointer, Some(0i64));
        for step in 0..16 {
            let op = match &pointer.value {
                Value::Global(name) => {
                    let is_object = self.module.global(name).is_some_and(|global| global.kind == GlobalKind::Variable);
                    return (if is_object { Base::Global(name.clone()) } else { Base::Unknown }, offset);
                }
                Value::Expr(op) => &**op,
                Value::Local(value) => match self.uses.definition(*value) {
                    Some(at) => &self.function.inst(at).op,
                    None => {
                        let index = value.0 as usize;
                        return (
                            Base::Parameter { index, noalias: self.function.params[index].attrs.has("noalias") },
                            offset,
                        );
                    }
                },
                _ => break,
            };
            match (op, pointer.as_local()) {
                (Op::GetElementPtr { source, base, indices, .. }, _) => {
                    offset = self.constant_offset(source, indices).filter(|_| step == 0);
                    pointer = base;
                }
                (Op::Alloca { .. }, Some(value)) => return (Base::Stack(value), offset),
                (_, Some(value)) => return (Base::Computed(value), offset),
                _ => break,
            }
        }
        (Base::Unknown, None)
    }

    /// Only offsets that no index width wraps.
    fn constant_offset(&self, source: &Type, indices: &[Operand]) -> Option<i64> {
        let (mut ty, mut offset) = (source, 0u64);
        for (position, index) in indices.iter().enumerate() {
            let Type::Int(width @ 16..) = index.ty else { return None };
            let index = index.as_u64().filter(|index| *index < 1 << (width.min(32) - 1))?;
            let field = if let (Type::Struct(fields), 1..) = (ty, position) { Some(fields) } else { None };
            ty = if position == 0 { ty } else { ty.member(index)? };
            if matches!(ty, Type::Vector(_)) {
                return None;
            }
            let step = match field {
                Some(fields) => self.layout.field_offset(fields, index as usize),
                None => self.layout.alloc_size(ty).checked_mul(index)?,
            };
            offset = offset.checked_add(step)?;
        }
        i64::try_from(offset).ok().filter(|offset| *offset < 1 << 14)
    }
}
