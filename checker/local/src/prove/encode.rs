//! A lemma as bit-vectors.
//!
//! An unknown that may be undef has a *copy* for each of its uses in the target, so the target's value ranges over all
//! of its set. The source and the facts may use any copies; a few ways to pick them are tried.
//!
//! A pointer is an address, the identity of its object, its distance from the object's start and the object's size.
//! Values that are neither integers nor pointers are tokens, which are poison only if all of the value is.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tv_parser::ir::{BinaryOp, CastOp, Flags, IntPredicate};
use tv_term::{Bias, Term as Bits, Terms as Circuit};

use super::{Fact, Goal};
use crate::term::{Bounds, Head, Kind, Math, Term, Terms};

/// The target is written out as a tree, which may have this many nodes.
const LARGEST_TREE: u32 = 600;
/// For how many copies the facts are stated.
const MOST_COPIES: u32 = 4;
/// How many ways to pick copies are tried, if that is all of them.
const MOST_PICKS: usize = 64;
const TOKEN_BITS: u32 = 8;

/// The part of a goal that a lemma looks at.
#[derive(Default)]
pub(super) struct Region {
    pub terms: Vec<Term>,
    pub open: FxHashSet<Term>,
    /// The terms whose uses all agree.
    pub solid: FxHashSet<Term>,
    pub facts: Vec<Fact>,
    pub null_is_valid: bool,
    /// The source may step from address zero back into an object.
    pub may_leave_null: bool,
    pub sees_addresses: bool,
    /// The target's pointer must have the object of the source's, even where that is poison.
    pub keeps_object: bool,
    /// It is the last that will be tried.
    pub is_wide: bool,
}

/// The lemma holds if `failure` cannot hold together with the facts.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Query {
    pub facts: Vec<Bits>,
    pub failure: Bits,
}

#[derive(Clone, Copy)]
struct Extent {
    identity: Bits,
    distance: Bits,
    size: Bits,
}

#[derive(Clone, Copy)]
struct Value {
    bits: Bits,
    poison: Bits,
    extent: Option<Extent>,
}

/// How the source picks among the target's uses of a term.
#[derive(Clone, Copy, PartialEq)]
enum Picks {
    InOrder,
    Reversed,
    /// The digits of this number, from the lowest, say which.
    Coded(usize),
    /// The constant undef is the target's whole value.
    UndefIs(Bits),
}

struct Encoder<'e> {
    c: &'e Circuit,
    terms: &'e Terms,
    region: &'e Region,
    unknowns: u32,
    copies: FxHashMap<Term, SmallVec<[Value; 1]>>,
    /// The target's uses of each term that is not solid.
    uses: FxHashMap<Term, SmallVec<[Value; 1]>>,
    uniform: FxHashMap<(Term, u32), Value>,
    facts: Vec<Bits>,
    /// True of every layout, and of use only where addresses are looked at.
    layout: Vec<Bits>,
    sees_addresses: bool,
    nodes: u32,
}

pub(super) fn query(c: &Circuit, terms: &Terms, region: &Region, goal: Goal) -> Option<Query> {
    let (copies, uses, uniform, facts, layout) = Default::default();
    let mut e = Encoder {
        c,
        terms,
        region,
        unknowns: 0,
        copies,
        uses,
        uniform,
        facts,
        layout,
        sees_addresses: region.sees_addresses,
        nodes: 0,
    };
    let failure = match goal {
        Goal::Refines(src, tgt) => {
            let tgt = e.target(tgt)?;
            let mut sources = (0..e.most_copies()).map(|copy| e.uniform(src, copy)).collect::<Option<Vec<_>>>()?;
            let orders = [Picks::InOrder, Picks::Reversed].into_iter().filter(|_| sources.len() > 1);
            let has_undef =
                region.open.iter().any(|&term| terms.inputs(term).iter().any(|&one| terms.kind(one) == Kind::Undef));
            let has_undef =
                (has_undef || terms.kind(src) == Kind::Undef) && terms.int_width(terms.ty_of(src)).is_some();
            let choices = if region.is_wide { e.choices(src, &mut 64) } else { 1 };
            let orders =
                orders.chain((0..if (3..=MOST_PICKS).contains(&choices) { choices } else { 0 }).map(Picks::Coded));
            for picks in orders.chain(has_undef.then_some(Picks::UndefIs(tgt.bits))).collect::<Vec<_>>() {
                sources.extend(e.source(src, &mut { picks }, &mut FxHashMap::default()));
            }
            if terms.kind(src) == Kind::Undef && tgt.extent.is_some() {
                sources.push(Value { poison: Bits::FALSE, ..tgt });
            }
            c.not(c.any(sources.into_iter().map(|src| e.refines(src, tgt))))
        }
        Goal::Defined(term) => {
            let (one, other) = (e.target(term)?, e.target(term)?);
            c.any([one.poison, other.poison, c.not(e.same(one, other))])
        }
        Goal::TrueOrPoison(term) => e.target(term).map(|value| c.not(c.or(value.poison, value.bits)))?,
        Goal::Bounded(term, bounds) => e.target(term).map(|value| c.not(is_bounded(c, value, bounds)))?,
        Goal::Memory(..) | Goal::Access(..) | Goal::Made(_) => return None,
    };
    for &fact in &region.facts {
        (0..e.most_copies()).try_for_each(|copy| e.state(fact, copy))?;
    }
    if e.sees_addresses {
        e.facts.append(&mut e.layout);
    }
    let mut seen = FxHashSet::from_iter([Bits::TRUE]);
    e.facts.retain(|&fact| seen.insert(fact));
    Some(Query { facts: e.facts, failure })
}

impl Encoder<'_> {
    fn most_copies(&self) -> u32 {
        self.copies.values().map(|all| all.len() as u32).max().unwrap_or(1).clamp(1, MOST_COPIES)
    }

    /// In how many ways the source can pick a copy for each of its uses of an unknown, or else a huge number.
    fn choices(&self, term: Term, steps: &mut u32) -> usize {
        *steps = steps.saturating_sub(1);
        match self.terms.inputs(term) {
            _ if *steps == 0 => usize::MAX,
            _ if !self.is_open(term) => self.copies.get(&term).map_or(1, SmallVec::len),
            _ if self.is_solid(term) => 1,
            inputs => inputs.iter().fold(1, |all, &input| self.choices(input, steps).saturating_mul(all)),
        }
    }

    fn is_solid(&self, term: Term) -> bool {
        self.terms.is_solid(term) || self.region.solid.contains(&term)
    }

    fn is_open(&self, term: Term) -> bool {
        self.region.open.contains(&term)
    }

    /// Any value that the term may have, whatever its other uses have.
    fn target(&mut self, term: Term) -> Option<Value> {
        if self.is_solid(term) {
            return self.uniform(term, 0);
        }
        self.nodes += 1;
        let value = if self.nodes > LARGEST_TREE {
            return None;
        } else if self.is_open(term) && self.terms.kind(term) != Kind::Reload {
            let inputs = self
                .terms
                .inputs(term)
                .iter()
                .map(|&input| self.target(input))
                .collect::<Option<SmallVec<[_; 3]>>>()?;
            self.operation(self.terms.head(term), &inputs)?
        } else if self.is_open(term) {
            return None;
        } else {
            self.copy(term, self.uses.get(&term).map_or(0, SmallVec::len))
        };
        self.uses.entry(term).or_default().push(value);
        Some(value)
    }

    /// The value that the term has if every unknown is used as its `copy`, or its last.
    fn uniform(&mut self, term: Term, copy: u32) -> Option<Value> {
        let head = self.terms.head(term);
        let copy = if matches!(head.kind, Kind::Frozen(_)) { 0 } else { copy };
        if let Some(&known) = self.uniform.get(&(term, copy)) {
            return Some(known);
        }
        let value = match head.kind {
            _ if !self.is_open(term) => {
                let last = self.copies.get(&term).map_or(0, |all| all.len() - 1);
                self.copy(term, last.min(copy as usize))
            }
            Kind::Frozen(_) => {
                let (input, mut arbitrary) = (self.target(self.terms.args(term)[0])?, self.unknown(term));
                arbitrary.poison = Bits::FALSE;
                match self.terms.width(head.ty) {
                    Some(_) => Value { poison: Bits::FALSE, ..self.choose(input.poison, arbitrary, input) },
                    None => arbitrary,
                }
            }
            _ => {
                let inputs = self
                    .terms
                    .inputs(term)
                    .iter()
                    .map(|&input| self.uniform(input, copy))
                    .collect::<Option<SmallVec<[_; 3]>>>()?;
                self.operation(head, &inputs)?
            }
        };
        self.uniform.insert((term, copy), value);
        Some(value)
    }

    /// A value that the term may have, made of the target's uses.
    fn source(&mut self, term: Term, picks: &mut Picks, counts: &mut FxHashMap<Term, usize>) -> Option<Value> {
        if let (Picks::UndefIs(bits), Kind::Undef) = (*picks, self.terms.kind(term))
            && self.terms.int_width(self.terms.ty_of(term)) == Some(self.c.width(bits))
        {
            return Some(Value { bits, poison: Bits::FALSE, extent: None });
        }
        if let Picks::Coded(code) = picks {
            if let Some(uses) = self.copies.get(&term).filter(|_| !self.is_open(term)) {
                let picked = uses[*code % uses.len()];
                *code /= uses.len();
                return Some(picked);
            }
        } else if let Some(uses) = self.uses.get(&term) {
            let count = *counts.entry(term).and_modify(|count| *count += 1).or_default() % uses.len();
            return Some(uses[if *picks == Picks::Reversed { uses.len() - 1 - count } else { count }]);
        }
        self.nodes += u32::from(!matches!(picks, Picks::Coded(_)));
        if self.is_solid(term) || !self.is_open(term) || self.nodes > 2 * LARGEST_TREE {
            return self.uniform(term, 0);
        }
        let inputs = self
            .terms
            .inputs(term)
            .iter()
            .map(|&input| self.source(input, picks, counts))
            .collect::<Option<SmallVec<[_; 3]>>>()?;
        self.operation(self.terms.head(term), &inputs)
    }

    fn state(&mut self, fact: Fact, copy: u32) -> Option<()> {
        let (c, term) = (self.c, fact.subject()?);
        let (value, first) = (self.uniform(term, copy)?, self.uniform(term, 0)?);
        if fact.says_defined() {
            self.facts.extend([c.not(value.poison), c.eq(value.bits, first.bits)]);
        }
        match (fact, value.extent) {
            (Fact::True(_), _) => self.facts.push(value.bits),
            (Fact::TrueOrPoison(_), _) => self.facts.push(c.or(value.poison, value.bits)),
            (Fact::Bounded(_, bounds), _) => self.facts.push(is_bounded(c, value, bounds)),
            (Fact::Access(_, access), Some(extent)) => {
                let end = c.add(extent.distance, c.int(64, access.size));
                self.facts.extend([c.ule(extent.distance, extent.size), c.ule(end, extent.size)]);
                self.layout.push(self.is_aligned(value.bits, access.align));
                self.layout.extend((!self.region.null_is_valid).then(|| c.not(c.is_zero(value.bits))));
            }
            _ => {}
        }
        Some(())
    }

    fn same(&self, a: Value, b: Value) -> Bits {
        let objects = a.extent.zip(b.extent).map_or(Bits::TRUE, |(a, b)| self.c.eq(a.identity, b.identity));
        self.c.and(self.c.eq(a.bits, b.bits), objects)
    }

    fn refines(&self, src: Value, tgt: Value) -> Bits {
        let c = self.c;
        // A null pointer allows no access, so its object does not matter.
        let is_null = match src.extent.filter(|_| !self.region.null_is_valid) {
            Some(extent) if self.region.may_leave_null => c.and(c.is_zero(src.bits), c.is_zero(extent.identity)),
            Some(_) => c.is_zero(src.bits),
            None => Bits::FALSE,
        };
        let agrees = c.or(self.same(src, tgt), c.and(is_null, c.eq(src.bits, tgt.bits)));
        let objects = src.extent.zip(tgt.extent).filter(|_| self.region.keeps_object);
        let keeps_object = objects.map_or(Bits::TRUE, |(src, tgt)| c.eq(src.identity, tgt.identity));
        c.and(keeps_object, c.or(src.poison, c.and(c.not(tgt.poison), agrees)))
    }

    fn variable(&mut self, width: u32, bias: Bias) -> Bits {
        self.unknowns += 1;
        self.c.var(&format!("v{}.{width}.{}", self.unknowns, bias as u8), width, bias, 0)
    }

    /// The copies of an unknown are poison together.
    fn copy(&mut self, term: Term, index: usize) -> Value {
        if let Some(&known) = self.copies.get(&term).and_then(|all| all.get(index)) {
            return known;
        }
        let mut value = self.unknown(term);
        if let Some(all) = self.copies.get(&term) {
            value.poison = all[0].poison;
        }
        if let (Some(known), Some(width)) = (self.terms.known(term), self.terms.width(self.terms.ty_of(term))) {
            let c = self.c;
            let range = known.range.map(|(low, high)| self.is_within(value.bits, width, low, high));
            let aligned = known.align.map(|align| self.is_aligned(value.bits, align));
            let facts = if value.extent.is_some() { &mut self.layout } else { &mut self.facts };
            facts.extend(range.into_iter().chain(aligned).map(|fact| c.or(value.poison, fact)));
            if let (Some(size), Some(extent)) = (known.size, &mut value.extent) {
                extent.distance = c.zero(64);
                match self.terms.kind(term) {
                    Kind::Local(_) => extent.size = c.int(64, size),
                    _ => self.facts.push(c.uge(extent.size, c.int(64, size))),
                }
            }
        }
        self.copies.entry(term).or_default().push(value);
        value
    }

    fn unknown(&mut self, term: Term) -> Value {
        let (c, head) = (self.c, self.terms.head(term));
        let (width, is_pointer) = (self.terms.width(head.ty).unwrap_or(TOKEN_BITS), self.terms.is_pointer(head.ty));
        let bits = match head.kind {
            Kind::Int(value) => c.int(width, value),
            Kind::Poison => c.zero(width),
            _ => self.variable(width, if is_pointer { Bias::Address } else { Bias::Edge }),
        };
        let poison = match head.kind {
            Kind::Poison => Bits::TRUE,
            Kind::Int(_) | Kind::Undef | Kind::Frozen(_) => Bits::FALSE,
            _ if self.terms.known(term).is_some_and(|known| known.is_defined) => Bits::FALSE,
            _ => self.variable(1, Bias::Zero),
        };
        let extent = is_pointer.then(|| match head.kind {
            Kind::Int(_) | Kind::Poison if !self.region.null_is_valid => {
                Extent { identity: c.zero(TOKEN_BITS), distance: c.zero(64), size: c.zero(64) }
            }
            _ => self.any_extent(),
        });
        Value { bits, poison, extent }
    }

    fn any_extent(&mut self) -> Extent {
        let (identity, distance) = (self.variable(TOKEN_BITS, Bias::Edge), self.variable(64, Bias::Edge));
        Extent { identity, distance, size: self.c.zext(self.variable(63, Bias::Ones), 64) }
    }

    fn is_within(&self, bits: Bits, width: u32, low: u64, high: u64) -> Bits {
        self.c.ult(self.c.sub(bits, self.c.int(width, low)), self.c.int(width, high.wrapping_sub(low)))
    }

    fn is_aligned(&self, address: Bits, align: u64) -> Bits {
        self.c.is_zero(self.c.urem(address, self.c.int(64, align)))
    }

    fn choose(&self, condition: Bits, a: Value, b: Value) -> Value {
        let pick = |a, b| self.c.ite(condition, a, b);
        let extent = a.extent.zip(b.extent).map(|(a, b)| Extent {
            identity: pick(a.identity, b.identity),
            distance: pick(a.distance, b.distance),
            size: pick(a.size, b.size),
        });
        Value { bits: pick(a.bits, b.bits), poison: pick(a.poison, b.poison), extent }
    }

    fn operation(&mut self, head: Head, inputs: &[Value]) -> Option<Value> {
        let c = self.c;
        let (first, last) = (inputs[0], inputs[inputs.len() - 1]);
        let (a, b) = (first.bits, last.bits);
        self.sees_addresses |= first.extent.is_some() && !matches!(head.kind, Kind::Offset(_) | Kind::Reload);
        let (bits, broken) = match head.kind {
            Kind::Reload => return Some(first),
            Kind::Cast(CastOp::IntToPtr) => {
                return Some(Value {
                    bits: c.zext_or_trunc(a, 64),
                    poison: first.poison,
                    extent: Some(self.any_extent()),
                });
            }
            Kind::Select => {
                let chosen = self.choose(a, inputs[1], last);
                return Some(Value { poison: c.or(first.poison, chosen.poison), ..chosen });
            }
            Kind::Offset(stride) => return self.offset(head.flags, first, last, stride),
            Kind::Within(low, high) => (a, c.not(self.is_within(a, c.width(a), low, high))),
            Kind::Aligned(align) => (a, c.not(self.is_aligned(a, align))),
            Kind::Binary(op) => binary(c, op, head.flags, a, b)?,
            Kind::Compare(predicate) => {
                let signs_differ = c.xor(c.is_negative(a), c.is_negative(b));
                (compare(c, predicate, a, b), c.and(c.bool(head.flags.has(Flags::SAMESIGN)), signs_differ))
            }
            Kind::Cast(op) => cast(c, op, head.flags, a, self.terms.width(head.ty)?)?,
            Kind::Math(math) => intrinsic(c, math, &inputs.iter().map(|input| input.bits).collect::<Vec<_>>())?,
            _ => return None,
        };
        let extent = first.extent.filter(|_| self.terms.is_pointer(head.ty));
        Some(Value { bits, poison: c.any(inputs.iter().map(|input| input.poison).chain([broken])), extent })
    }

    fn offset(&mut self, flags: Flags, base: Value, index: Value, stride: u64) -> Option<Value> {
        let (c, extent) = (self.c, base.extent?);
        let (bytes, wraps) = scaled(c, index.bits, stride);
        let (address, distance) = (c.add(base.bits, bytes), c.add(extent.distance, bytes));
        let is_backward = c.is_negative(bytes);
        let address_wraps = c.ite(is_backward, c.ugt(address, base.bits), c.ult(address, base.bits));
        let mut poison = c.or(base.poison, index.poison);
        if flags.has(Flags::INBOUNDS) {
            // No object is larger than half the address space, or wraps around it.
            let is_inside = c.and(c.ule(extent.distance, extent.size), c.ule(distance, extent.size));
            poison = c.any([poison, wraps, c.not(c.or(c.is_zero(index.bits), is_inside))]);
            let is_null = c.and(c.bool(!self.region.null_is_valid), c.or(c.is_zero(base.bits), c.is_zero(address)));
            self.layout.push(c.any([poison, c.is_zero(index.bits), c.not(c.or(address_wraps, is_null))]));
        } else if flags != Flags::NONE {
            self.sees_addresses = true;
        }
        if flags.has(Flags::NUSW) && !flags.has(Flags::INBOUNDS) {
            poison = c.any([poison, wraps, address_wraps]);
        }
        if flags.has(Flags::NUW) && flags.has(Flags::INBOUNDS) {
            // A negative offset is a huge unsigned one, and wraps any address from which it stays in bounds.
            poison = c.or(poison, c.is_negative(index.bits));
        } else if flags.has(Flags::NUW) {
            poison = c.any([poison, c.umul_overflows(index.bits, c.int(64, stride)), c.ult(address, base.bits)]);
        }
        Some(Value { bits: address, poison, extent: Some(Extent { distance, ..extent }) })
    }
}

/// Whether the value is poison or has these bounds. Those that follow from the others are left out.
fn is_bounded(c: &Circuit, value: Value, bounds: Bounds) -> Bits {
    let (Bounds { width, unsigned, signed, .. }, bits) = (bounds, value.bits);
    let any = Bounds::any(width);
    let mut all = vec![c.ule(c.int(width, unsigned.0), bits), c.ule(bits, c.int(width, unsigned.1))];
    let mut stated = any.and(Bounds { unsigned, ..any });
    if stated.signed != signed {
        all.extend([c.sle(c.signed(width, signed.0), bits), c.sle(bits, c.signed(width, signed.1))]);
        stated = stated.and(Bounds { signed, ..any });
    }
    let known = (bounds.zeros | bounds.ones) & !(stated.zeros & bounds.zeros | stated.ones & bounds.ones);
    all.push(c.eq(c.and(bits, c.int(width, known)), c.int(width, bounds.ones & known)));
    c.or(value.poison, c.all(all))
}

/// A signed index times a stride, and whether that overflows.
fn scaled(c: &Circuit, index: Bits, stride: u64) -> (Bits, Bits) {
    let stride = stride as i64;
    let fits = c.and(c.sge(index, c.signed(64, i64::MIN / stride)), c.sle(index, c.signed(64, i64::MAX / stride)));
    (c.mul(index, c.signed(64, stride)), c.not(fits))
}

/// The result, and when it is poison although the operands are not.
fn binary(c: &Circuit, op: BinaryOp, flags: Flags, a: Bits, b: Bits) -> Option<(Bits, Bits)> {
    let width = c.width(a);
    let when = |flag, broken: &dyn Fn() -> Bits| if flags.has(flag) { broken() } else { Bits::FALSE };
    let wrapping = |unsigned: &dyn Fn() -> Bits, signed: &dyn Fn() -> Bits| {
        c.or(when(Flags::NUW, unsigned), when(Flags::NSW, signed))
    };
    let too_far = || c.ugt(b, c.int(width, u64::from(width - 1)));
    let traps = || c.or(c.is_zero(b), c.and(c.eq(a, c.signed_min(width)), c.eq(b, c.ones(width))));
    let shifted_right = |result| (result, c.or(too_far(), when(Flags::EXACT, &|| c.ne(c.shl(result, b), a))));
    Some(match op {
        BinaryOp::Add => (c.add(a, b), wrapping(&|| c.uadd_overflows(a, b), &|| c.sadd_overflows(a, b))),
        BinaryOp::Sub => (c.sub(a, b), wrapping(&|| c.usub_overflows(a, b), &|| c.ssub_overflows(a, b))),
        BinaryOp::Mul => (c.mul(a, b), wrapping(&|| c.umul_overflows(a, b), &|| c.smul_overflows(a, b))),
        BinaryOp::Shl => {
            let result = c.shl(a, b);
            (result, c.or(too_far(), wrapping(&|| c.ne(c.lshr(result, b), a), &|| c.ne(c.ashr(result, b), a))))
        }
        BinaryOp::LShr => shifted_right(c.lshr(a, b)),
        BinaryOp::AShr => shifted_right(c.ashr(a, b)),
        BinaryOp::UDiv => (c.udiv(a, b), c.or(c.is_zero(b), when(Flags::EXACT, &|| c.not(c.is_zero(c.urem(a, b)))))),
        BinaryOp::SDiv => (c.sdiv(a, b), c.or(traps(), when(Flags::EXACT, &|| c.not(c.is_zero(c.srem(a, b)))))),
        BinaryOp::URem => (c.urem(a, b), c.is_zero(b)),
        BinaryOp::SRem => (c.srem(a, b), traps()),
        BinaryOp::And => (c.and(a, b), Bits::FALSE),
        BinaryOp::Or => (c.or(a, b), when(Flags::DISJOINT, &|| c.not(c.is_zero(c.and(a, b))))),
        BinaryOp::Xor => (c.xor(a, b), Bits::FALSE),
        _ => return None,
    })
}

fn compare(c: &Circuit, predicate: IntPredicate, a: Bits, b: Bits) -> Bits {
    match predicate {
        IntPredicate::Eq => c.eq(a, b),
        IntPredicate::Ne => c.ne(a, b),
        IntPredicate::Ugt => c.ugt(a, b),
        IntPredicate::Uge => c.uge(a, b),
        IntPredicate::Ult => c.ult(a, b),
        IntPredicate::Ule => c.ule(a, b),
        IntPredicate::Sgt => c.sgt(a, b),
        IntPredicate::Sge => c.sge(a, b),
        IntPredicate::Slt => c.slt(a, b),
        IntPredicate::Sle => c.sle(a, b),
    }
}

fn cast(c: &Circuit, op: CastOp, flags: Flags, a: Bits, to: u32) -> Option<(Bits, Bits)> {
    let when = |flag, broken| c.and(c.bool(flags.has(flag)), broken);
    Some(match op {
        CastOp::ZExt => (c.zext(a, to), when(Flags::NNEG, c.is_negative(a))),
        CastOp::SExt => (c.sext(a, to), Bits::FALSE),
        CastOp::Trunc => {
            let (result, from) = (c.trunc(a, to), c.width(a));
            (
                result,
                c.or(when(Flags::NUW, c.ne(c.zext(result, from), a)), when(Flags::NSW, c.ne(c.sext(result, from), a))),
            )
        }
        CastOp::PtrToInt => (c.zext_or_trunc(a, to), Bits::FALSE),
        _ => return None,
    })
}

fn intrinsic(c: &Circuit, math: Math, args: &[Bits]) -> Option<(Bits, Bits)> {
    let width = c.width(args[0]);
    let funnel = |a, b, by| (c.concat(a, b), c.zext(c.urem(by, c.int(width, width.into())), 2 * width));
    let bits = match (math, args) {
        (Math::UMin, &[a, b]) => c.ite(c.ult(a, b), a, b),
        (Math::UMax, &[a, b]) => c.ite(c.ult(a, b), b, a),
        (Math::SMin, &[a, b]) => c.ite(c.slt(a, b), a, b),
        (Math::SMax, &[a, b]) => c.ite(c.slt(a, b), b, a),
        (Math::Abs, &[a, strict]) => {
            return Some((c.ite(c.is_negative(a), c.neg(a), a), c.and(strict, c.eq(a, c.signed_min(width)))));
        }
        (Math::UAddSat, &[a, b]) => c.ite(c.uadd_overflows(a, b), c.ones(width), c.add(a, b)),
        (Math::USubSat, &[a, b]) => c.ite(c.ult(a, b), c.zero(width), c.sub(a, b)),
        (Math::Fshl, &[a, b, by]) => {
            let (both, by) = funnel(a, b, by);
            c.extract(c.shl(both, by), width, width)
        }
        (Math::Fshr, &[a, b, by]) => {
            let (both, by) = funnel(a, b, by);
            c.trunc(c.lshr(both, by), width)
        }
        (Math::Ctpop, &[a]) => c.ctpop(a),
        (Math::Ctlz, &[a, strict]) => return Some((c.ctlz(a), c.and(strict, c.is_zero(a)))),
        (Math::Cttz, &[a, strict]) => return Some((c.cttz(a), c.and(strict, c.is_zero(a)))),
        (Math::Bswap, &[a]) => {
            (0..width / 8).map(|byte| c.extract(a, 8 * byte, 8)).reduce(|high, low| c.concat(high, low))?
        }
        (Math::Overflows(op, flags), &[a, b]) => binary(c, op, flags, a, b)?.1,
        _ => return None,
    };
    Some((bits, Bits::FALSE))
}
