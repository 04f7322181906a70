//! Hash-consed terms for the values and memory states of both sides.
//!
//! A term denotes what an SSA value does: poison, or a set of values of which each use takes any. Every operation is a
//! function of those sets, and is *monotone*: operands that refine give a result that refines. What would be undefined
//! behaviour in an instruction is poison in its term, and is accounted for apart. What makes a choice, such as a NaN's
//! payload, is no operation but a symbol.
//!
//! The builder's rewrites are exact: they order operands, negate comparisons and fold constants.

mod address;
mod bounds;
mod build;
mod bytes;
pub(crate) mod concrete;
mod content;
pub(crate) mod sample;
mod show;

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use tv_parser::ir::{BinaryOp, CastOp, Flags, IntPredicate, Op, Operand, Type, Value};

pub(crate) use self::address::Address;
pub(crate) use self::bounds::Bounds;
pub(crate) use self::bytes::dense_size;
use self::concrete::mask;
use self::sample::Sample;
use crate::table::Table;
use crate::tag::{Object, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty(u32);

const MOST_PARTS: usize = 200;

pub(crate) type Args = SmallVec<[Term; 3]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// An integer of at most 64 bits, or the null pointer.
    Int(u64),
    Poison,
    Undef,
    /// Any other constant.
    Constant(u32),
    /// Metadata as an operand.
    Note(u32),
    Param(u32),
    /// The address of an `alloca` that stays in memory.
    Local(u32),
    /// Symbols are numbered in the order of their making, and none is ever given a second meaning.
    Symbol(u32),
    /// A gap in a pattern.
    Hole(u32),
    /// The result of one run of a `freeze` of its operand, numbered as a symbol is.
    Frozen(u32),
    Binary(BinaryOp),
    Compare(IntPredicate),
    Cast(CastOp),
    Math(Math),
    /// With a condition that is no vector.
    Select,
    /// A `getelementptr` with one index of 64 bits, and this stride.
    Offset(u64),
    Extract(u32),
    Insert(u32),
    /// One lane of a vector, the same throughout a goal, of which nothing else is known.
    Lane,
    /// Any other operation without effects, by the number of the instruction with blanks for its operands.
    Template(u32),
    /// The operand if it is in this wrapping, half-open range; else poison.
    Within(u64, u64),
    /// The operand if it has this alignment; else poison.
    Aligned(u64),
    /// Raw bytes, each of which is the operand.
    Fill,
    /// The raw bytes of a value whose type has no padding.
    Bytes,
    /// What a transfer says of its pointers. It is no value.
    Promise(Promise),
    /// Of a memory and a pointer.
    Load,
    /// A load of what this thread has just stored: the first operand, or undef if another thread's write races. The
    /// others are the pointer, and the memory after the last event.
    Reload,
    /// Of a memory, a pointer and a value; the number is its size. The tag is that of a store which the source makes.
    Store(Tag, u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Promise {
    /// So many bytes at the two are the same bytes, or none of them is.
    Apart(u64),
    /// It points outside this function's frame.
    OffStack,
    /// So many bytes at it have the fields of a `!tbaa.struct`.
    Fields { note: u32, size: u64, are_written: bool },
}

/// The intrinsics on integers that have a meaning here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Math {
    UMin,
    UMax,
    SMin,
    SMax,
    Abs,
    UAddSat,
    USubSat,
    Fshl,
    Fshr,
    Ctpop,
    Ctlz,
    Cttz,
    Bswap,
    /// Whether the operation with these flags is poison. As a pair, its result without them comes first.
    Overflows(BinaryOp, Flags),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Head {
    pub kind: Kind,
    pub flags: Flags,
    pub ty: Ty,
}

impl Head {
    pub fn plain(kind: Kind, ty: Ty) -> Head {
        Head { kind, flags: Flags::NONE, ty }
    }

    /// Whether `other` is this operation with no more flags.
    pub fn allows(self, other: Head) -> bool {
        (self.kind, self.ty) == (other.kind, other.ty) && self.flags.has(other.flags)
    }

    pub fn commutes(self) -> bool {
        use BinaryOp::{Add, And, FAdd, FMul, Mul, Or, Xor};
        matches!(
            self.kind,
            Kind::Binary(Add | Mul | And | Or | Xor | FAdd | FMul)
                | Kind::Compare(IntPredicate::Eq | IntPredicate::Ne)
                | Kind::Math(Math::UMin | Math::UMax | Math::SMin | Math::SMax)
        )
    }
}

/// What holds everywhere of a parameter, local or global that is not poison.
#[derive(Clone, Debug, Default)]
pub(crate) struct Known {
    /// It is neither undef nor poison.
    pub is_defined: bool,
    /// Wrapping and half-open.
    pub range: Option<(u64, u64)>,
    pub align: Option<u64>,
    /// It points at an object of at least this size, which can be read for as long as the function runs.
    pub size: Option<u64>,
    pub object: Option<Object>,
    /// What the object holds for good.
    pub content: Option<Operand>,
}

/// Items that have no hash of their own, found by a digest.
struct Buckets<T> {
    items: Vec<T>,
    by_digest: FxHashMap<u64, SmallVec<[u32; 1]>>,
}

impl<T: PartialEq> Buckets<T> {
    fn new() -> Self {
        Buckets { items: Vec::new(), by_digest: FxHashMap::default() }
    }

    fn number(&mut self, digest: u64, item: T) -> u32 {
        let bucket = self.by_digest.entry(digest).or_default();
        bucket.iter().copied().find(|&number| self.items[number as usize] == item).unwrap_or_else(|| {
            bucket.push(self.items.len() as u32);
            self.items.push(item);
            self.items.len() as u32 - 1
        })
    }
}

struct Summary {
    level: u32,
    is_solid: bool,
    support: u64,
    age: u64,
    sample: Sample,
}

pub(crate) struct Terms {
    nodes: Table<(Head, Args)>,
    summaries: Vec<Summary>,
    types: Table<Type>,
    constants: Buckets<Operand>,
    templates: Buckets<Op>,
    known: FxHashMap<Term, Known>,
    symbols: u32,
    /// Pointers of address space 0 and their indices have 64 bits. No other pointer is looked into.
    pub has_plain_pointers: bool,
}

pub(crate) fn digest(value: impl Hash) -> u64 {
    sample::mix(FxBuildHasher.hash_one(value))
}

impl Terms {
    pub const MEMORY: Ty = Ty(0);
    pub const BOOL: Ty = Ty(1);
    pub const INDEX: Ty = Ty(2);
    pub const POINTER: Ty = Ty(3);
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);

    pub fn new(has_plain_pointers: bool) -> Terms {
        let mut terms = Terms {
            nodes: Table::default(),
            summaries: Vec::new(),
            types: Table::default(),
            constants: Buckets::new(),
            templates: Buckets::new(),
            known: FxHashMap::default(),
            symbols: 0,
            has_plain_pointers,
        };
        for ty in [Type::Void, Type::Int(1), Type::Int(64), Type::Ptr(0)] {
            terms.ty(&ty);
        }
        terms.int(Terms::BOOL, 0);
        terms.int(Terms::BOOL, 1);
        terms
    }

    pub fn ty(&mut self, ty: &Type) -> Ty {
        Ty(self.types.number(ty.clone()))
    }

    pub fn spelled(&self, ty: Ty) -> &Type {
        &self.types[ty.0]
    }

    /// The width of an integer type, if it is at most 64.
    pub fn int_width(&self, ty: Ty) -> Option<u32> {
        if let Type::Int(width @ ..=64) = *self.spelled(ty) { Some(width) } else { None }
    }

    pub fn is_pointer(&self, ty: Ty) -> bool {
        ty == Terms::POINTER && self.has_plain_pointers
    }

    /// The width of a type whose values are single numbers or addresses.
    pub fn width(&self, ty: Ty) -> Option<u32> {
        self.int_width(ty).or(self.is_pointer(ty).then_some(64))
    }

    pub fn head(&self, term: Term) -> Head {
        self.nodes[term.0].0
    }

    pub fn kind(&self, term: Term) -> Kind {
        self.head(term).kind
    }

    pub fn ty_of(&self, term: Term) -> Ty {
        self.head(term).ty
    }

    pub fn args(&self, term: Term) -> &Args {
        &self.nodes[term.0].1
    }

    /// The number of the term's last symbol, or the greatest of all if it has a hole.
    pub fn level(&self, term: Term) -> u32 {
        self.summaries[term.0 as usize].level
    }

    /// The number that the next symbol will have.
    pub fn next_level(&self) -> u32 {
        self.symbols + 1
    }

    /// Whether the term is one value or poison by its form alone, so that all its uses agree.
    pub fn is_solid(&self, term: Term) -> bool {
        self.summaries[term.0 as usize].is_solid
    }

    /// Terms whose arithmetic has a common leaf have a common bit here.
    pub fn support(&self, term: Term) -> u64 {
        self.summaries[term.0 as usize].support
    }

    /// When the latest memory that the term depends on came about. Equal values are mostly of about the same age.
    pub fn age(&self, term: Term) -> u64 {
        self.summaries[term.0 as usize].age
    }

    pub fn sample(&self, term: Term) -> &Sample {
        &self.summaries[term.0 as usize].sample
    }

    /// A number that terms with equal values probably share.
    pub fn key(&self, term: Term) -> u64 {
        digest((self.ty_of(term), self.sample(term)))
    }

    pub fn look_alike(&self, a: Term, b: Term) -> bool {
        a == b || self.ty_of(a) == self.ty_of(b) && self.sample(a) == self.sample(b)
    }

    pub fn age_gap(&self, a: Term, b: Term) -> u64 {
        self.age(a).abs_diff(self.age(b))
    }

    pub fn known(&self, term: Term) -> Option<&Known> {
        self.known.get(&term)
    }

    /// To be called before the leaf is used.
    pub fn describe(&mut self, leaf: Term, known: Known) {
        self.summaries[leaf.0 as usize].is_solid |= known.is_defined;
        self.known.insert(leaf, known);
    }

    pub fn as_int(&self, term: Term) -> Option<u64> {
        if let Kind::Int(value) = self.kind(term) { Some(value) } else { None }
    }

    pub fn is_literal(&self, term: Term) -> bool {
        matches!(self.kind(term), Kind::Int(_) | Kind::Poison | Kind::Undef)
    }

    /// Whether the term is an operation that a lemma can look into.
    pub fn is_arithmetic(&self, term: Term) -> bool {
        let is_number = |term| self.width(self.ty_of(term)).is_some();
        match self.kind(term) {
            Kind::Select | Kind::Reload | Kind::Frozen(_) => true,
            Kind::Binary(_) | Kind::Math(_) | Kind::Offset(_) | Kind::Within(..) | Kind::Aligned(_) => is_number(term),
            Kind::Compare(_) => is_number(self.args(term)[0]),
            Kind::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr) => {
                is_number(term) && is_number(self.args(term)[0])
            }
            _ => false,
        }
    }

    /// The operands that a lemma looks into.
    pub fn inputs(&self, term: Term) -> &[Term] {
        match self.kind(term) {
            Kind::Reload => &self.args(term)[..1],
            _ if self.is_arithmetic(term) => self.args(term),
            _ => &[],
        }
    }

    /// Whether `part`, which has a symbol of its own, may be in the term.
    pub fn mentions(&self, term: Term, part: Term) -> bool {
        self.mentions_any(term, self.level(part), |one| one == part)
    }

    /// Whether some part of at least this level may pass the test.
    pub fn mentions_any(&self, term: Term, level: u32, test: impl Fn(Term) -> bool) -> bool {
        let parts = self.parts_from(term, level);
        parts.len() > MOST_PARTS || parts.into_iter().any(test)
    }

    /// The holes of a pattern, with their numbers.
    pub fn holes(&self, pattern: Term) -> Vec<(Term, usize)> {
        let hole = |part| if let Kind::Hole(number) = self.kind(part) { Some((part, number as usize)) } else { None };
        self.parts_from(pattern, u32::MAX).into_iter().filter_map(hole).collect()
    }

    /// The parts of at least this level, or more than [`MOST_PARTS`] of them if the level is a symbol's.
    fn parts_from(&self, term: Term, level: u32) -> Vec<Term> {
        let (mut parts, mut next) = (vec![term], 0);
        while next < parts.len() && (parts.len() <= MOST_PARTS || level == u32::MAX) {
            for &arg in self.args(parts[next]) {
                if self.level(arg) >= level && !parts.contains(&arg) {
                    parts.push(arg);
                }
            }
            next += 1;
        }
        parts
    }

    pub fn operand(&self, number: u32) -> &Operand {
        &self.constants.items[number as usize]
    }

    pub fn template(&mut self, blank: Op) -> Kind {
        let callee = blank.call().and_then(|call| call.callee_name());
        Kind::Template(self.templates.number(digest((blank.opcode(), callee)), blank))
    }

    pub fn leaf(&mut self, kind: Kind, ty: Ty) -> Term {
        self.node(Head::plain(kind, ty), Args::new())
    }

    pub fn int(&mut self, ty: Ty, value: u64) -> Term {
        self.leaf(Kind::Int(value & mask(self.int_width(ty).unwrap_or(64))), ty)
    }

    pub fn constant(&mut self, operand: &Operand) -> Term {
        let ty = self.ty(&operand.ty);
        match (&operand.value, &operand.ty) {
            (Value::Poison, _) => self.leaf(Kind::Poison, ty),
            (Value::Undef, _) => self.leaf(Kind::Undef, ty),
            (Value::Bits(bits), Type::Int(..=64)) => self.int(ty, *bits),
            (Value::Zero | Value::Null, _) if self.width(ty).is_some() => self.int(ty, 0),
            _ => {
                let number = self.constants.number(digest((ty, constant_digest(operand))), operand.clone());
                let term = self.leaf(Kind::Constant(number), ty);
                if is_defined(operand) && self.known(term).is_none() {
                    self.describe(term, Known { is_defined: true, ..Known::default() });
                }
                term
            }
        }
    }

    pub fn symbol(&mut self, ty: Ty) -> Term {
        self.symbols += 1;
        self.leaf(Kind::Symbol(self.symbols), ty)
    }

    /// A new symbol of which more is known than its type.
    pub fn symbol_like(&mut self, ty: Ty, sample: Sample, is_solid: bool) -> Term {
        let term = self.symbol(ty);
        let summary = &mut self.summaries[term.0 as usize];
        (summary.sample, summary.is_solid) = (sample, is_solid);
        term
    }

    pub fn freeze(&mut self, value: Term) -> Term {
        self.symbols += 1;
        self.node(Head::plain(Kind::Frozen(self.symbols), self.ty_of(value)), [value][..].into())
    }

    fn node(&mut self, head: Head, args: Args) -> Term {
        let term = Term(self.nodes.number((head, args)));
        if term.0 as usize == self.summaries.len() {
            tv_term::work::spend(20);
            let args = self.args(term);
            let own = match head.kind {
                Kind::Symbol(number) | Kind::Frozen(number) => number,
                Kind::Hole(_) => u32::MAX,
                _ => 0,
            };
            let is_solid = match head.kind {
                Kind::Int(_) | Kind::Poison | Kind::Frozen(_) => true,
                Kind::Reload => false,
                _ => self.is_arithmetic(term) && args.iter().all(|&arg| self.is_solid(arg)),
            };
            let support = match (head.kind, self.inputs(term)) {
                (Kind::Int(_) | Kind::Poison | Kind::Undef, _) => 0,
                (_, []) => 1 << (digest(term) % 64),
                (kind, inputs) => {
                    let own = u64::from(matches!(kind, Kind::Frozen(_) | Kind::Reload)) << (digest(term) % 64);
                    inputs.iter().fold(own, |all, &input| all | self.support(input))
                }
            };
            let level = args.iter().map(|&arg| self.level(arg)).fold(own, u32::max);
            let age = match head.kind {
                Kind::Symbol(number) if head.ty == Terms::MEMORY => u64::from(number) << 20,
                Kind::Store(..) => self.age(args[0]) + 1,
                Kind::Reload => self.age(args[0]),
                _ => args.iter().map(|&arg| self.age(arg)).max().unwrap_or(0),
            };
            self.summaries.push(Summary { level, is_solid, support, age, sample: sample::of(self, head, args) });
        }
        term
    }
}

fn is_defined(operand: &Operand) -> bool {
    match &operand.value {
        Value::Bits(_) | Value::WideBits(_) | Value::Null | Value::Zero | Value::Bytes(_) | Value::Global(_) => true,
        Value::Aggregate(elements) => elements.iter().all(is_defined),
        Value::Splat(element) => is_defined(element),
        _ => false,
    }
}

fn constant_digest(operand: &Operand) -> u64 {
    let all =
        |operands: &mut dyn Iterator<Item = &Operand>| operands.fold(0, |sum, one| digest((sum, constant_digest(one))));
    match &operand.value {
        Value::Global(name) => digest(name),
        Value::Bits(bits) => *bits,
        Value::WideBits(bits) => digest(bits),
        Value::Aggregate(elements) => all(&mut elements.iter()),
        Value::Splat(element) => constant_digest(element),
        Value::Expr(op) => all(&mut op.operands().into_iter()),
        _ => 0,
    }
}
