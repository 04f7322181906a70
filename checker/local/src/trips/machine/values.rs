//! The value of one lane.
//!
//! A *leaf* is a value from outside that may be undef: a set, of which each use takes any member. A value is a function
//! of one member of each of its leaves, and stands for all results of that function. This is exact as long as no
//! operation has one leaf in two operands. One that has gives a new leaf, of which nothing is known but how it was made.
//!
//! A value is *solid* if all its uses agree. That is learnt only from what the source needs in order to be defined, and
//! never from the facts, since those may rest on a branch of the target that is not yet known to be defined.

use std::ops::Index;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tv_integers::{Algebra, Cond, Range, Sum};
use tv_parser::ir::Flags;

use super::Known;
use super::choices::Place;
use crate::table::Table;
use crate::trips::text::Operation;

/// By how many factors an equation is split into cases.
const MOST_CASES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Val(u32);

/// The lanes of a vector, or the scalars of an aggregate.
pub(crate) type Lanes = Rc<[Val]>;

pub(crate) type Args = SmallVec<[Val; 3]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    /// An integer, or the bits of a float.
    Bits(u32),
    Pointer,
    /// One of so many bits that only its identity counts.
    Wide(u32),
}

impl Sort {
    pub const BOOL: Sort = Sort::Bits(1);

    pub fn of_width(width: u32) -> Sort {
        if width <= 72 { Sort::Bits(width) } else { Sort::Wide(width) }
    }

    /// Values are congruent modulo two to this power.
    pub fn width(self) -> u32 {
        match self {
            Sort::Bits(width) => width,
            Sort::Pointer | Sort::Wide(_) => 64,
        }
    }

    /// The range of an unknown. Any that has all residues will do; this one needs the least wrapping in most code.
    pub fn range(self) -> Range {
        match self.width() {
            width @ (16 | 32) => Range::new(-(1 << (width - 1)), (1 << (width - 1)) - 1),
            width => Range::new(0, (1 << width) - 1),
        }
    }
}

/// How a value's being solid is tied to that of its parents.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Descent {
    /// It is a leaf. If it has parents, it is solid where they all are.
    Leaf,
    /// It is solid where they all are.
    Plain,
    /// And where it is solid and not poison, so are they all.
    Injective,
    /// It is the last but one if the condition holds, and else the last. Any other parent gives the condition.
    Choice(Cond),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Value {
    pub sort: Sort,
    /// Reduced modulo the width.
    pub bits: Sum,
    /// The identity of what a pointer is based on. Zero for anything else.
    pub object: Sum,
    pub poison: Cond,
    pub descent: Descent,
    pub parents: Args,
    /// In order. Those of solid parts may be left out.
    pub leaves: Rc<[Val]>,
}

/// The names of unknowns that are the same for the same operands.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Name {
    /// The result of an operation on integers that arithmetic does not express.
    Result(Operation, u32),
    /// Whether such an operation breaks this flag.
    Breaks(Operation, u32),
    FloatBreaks(Flags),
    /// The bits, the object or the poison of a leaf.
    Part(u8, Box<Name>, Sort),
    Tangled(Operation),
    Load,
    /// A load of what this thread has just stored: that value, or undef if another thread's write races.
    Reload,
    Undef,
    Constant(usize),
    Start,
    End,
}

#[derive(Default)]
pub(crate) struct Values {
    pub algebra: Algebra,
    table: Table<Value>,
    names: Table<Name>,
    /// Bits that were made as a choice: its condition, and its two arms.
    choices: FxHashMap<(Sum, Sort), (Cond, Sum, Sum)>,
    /// For a choice of the source on which paths have parted, the one of the target that it foresees.
    pub(super) foreseen: FxHashMap<Val, Place>,
}

impl Index<Val> for Values {
    type Output = Value;

    fn index(&self, value: Val) -> &Value {
        &self.table[value.0]
    }
}

impl Values {
    pub fn add(&mut self, mut value: Value) -> Val {
        value.bits = self.algebra.reduce(value.bits, value.sort.width());
        Val(self.table.number(value))
    }

    /// A value that has no leaves.
    pub fn solid(&mut self, sort: Sort, bits: Sum, object: Sum, poison: Cond) -> Val {
        self.add(Value {
            sort,
            bits,
            object,
            poison,
            descent: Descent::Plain,
            parents: Args::new(),
            leaves: Rc::new([]),
        })
    }

    pub fn int(&mut self, sort: Sort, value: i128) -> Val {
        let bits = self.algebra.constant(value);
        self.solid(sort, bits, Sum::ZERO, Cond::FALSE)
    }

    pub fn poison(&mut self, sort: Sort) -> Val {
        self.solid(sort, Sum::ZERO, Sum::ZERO, Cond::TRUE)
    }

    pub fn flag(&mut self) -> Cond {
        let bit = self.algebra.unknown(Range::new(0, 1));
        self.algebra.at_least(bit, 1)
    }

    /// A new value of which nothing is known but what is given.
    pub fn symbol(&mut self, sort: Sort, object: Option<Sum>, is_solid: bool, may_be_poison: bool) -> Val {
        let bits = self.algebra.unknown(sort.range());
        let object = if sort == Sort::Pointer {
            object.unwrap_or_else(|| self.algebra.unknown(sort.range()))
        } else {
            Sum::ZERO
        };
        let poison = if may_be_poison { self.flag() } else { Cond::FALSE };
        let descent = if is_solid { Descent::Plain } else { Descent::Leaf };
        self.add(Value { sort, bits, object, poison, descent, parents: Args::new(), leaves: Rc::new([]) })
    }

    pub fn name(&mut self, name: Name) -> u32 {
        self.names.number(name)
    }

    pub fn named(&mut self, name: Name, operands: &[Sum], range: Range) -> Sum {
        let name = self.name(name);
        self.algebra.named(name, operands, range)
    }

    pub fn named_flag(&mut self, name: Name, operands: &[Sum]) -> Cond {
        let bit = self.named(name, operands, Range::new(0, 1));
        self.algebra.at_least(bit, 1)
    }

    /// The leaf that is the same set for the same name, places and parents.
    pub fn leaf(&mut self, name: Name, sort: Sort, places: &[Sum], parents: &[Val]) -> Val {
        let mut operands = places.to_vec();
        operands.extend(self.identities(parents));
        let part = |number| Name::Part(number, Box::new(name.clone()), sort);
        let bits = self.named(part(0), &operands, sort.range());
        let object = if sort == Sort::Pointer { self.named(part(1), &operands, sort.range()) } else { Sum::ZERO };
        let poison = if name == Name::Undef { Cond::FALSE } else { self.named_flag(part(2), &operands) };
        let parents = if name == Name::Reload { Args::new() } else { parents.into() };
        self.add(Value { sort, bits, object, poison, descent: Descent::Leaf, parents, leaves: Rc::new([]) })
    }

    /// Sums that are the same only for values that are the same sets.
    pub fn identities(&mut self, values: &[Val]) -> Vec<Sum> {
        let mut sums = Vec::new();
        for &value in values {
            let Value { sort, bits, object, poison, .. } = self[value];
            sums.extend([self.algebra.constant(sort.width().into()), bits, object, self.algebra.bit(poison)]);
        }
        sums
    }

    pub fn leaves(&self, value: Val) -> Rc<[Val]> {
        if self[value].descent == Descent::Leaf { Rc::new([value]) } else { self[value].leaves.clone() }
    }

    pub fn has_leaves(&self, value: Val) -> bool {
        self[value].descent == Descent::Leaf || !self[value].leaves.is_empty()
    }

    /// The leaves of an operation on all these, unless two have one in common. Of the last `exclusive`, only one is used.
    pub fn combine(&mut self, known: &mut Known, parents: &[Val], exclusive: usize) -> Option<Rc<[Val]>> {
        let mut gather = |this: &mut Values, is_thorough: bool| {
            let mut is_loose = |this: &mut Values, value| match is_thorough {
                true => !this.is_solid(known, Cond::TRUE, value),
                false => known.solid.get(&value) != Some(&Cond::TRUE),
            };
            let (mut all, mut arms) = (Vec::new(), Vec::new());
            for (index, &parent) in parents.iter().enumerate() {
                if this.has_leaves(parent) && is_loose(this, parent) {
                    let own = if index + exclusive >= parents.len() { &mut arms } else { &mut all };
                    own.extend(this.leaves(parent).iter().filter(|&&leaf| is_loose(this, leaf)));
                }
            }
            // Leaves that were made in different ways are the same set if they have the same bits.
            let bits = |&leaf: &Val| this[leaf].bits;
            all.extend(arms.into_iter().sorted_by_key(bits).dedup_by(|a, b| bits(a) == bits(b)));
            all.sort_by_key(bits);
            all.windows(2).all(|pair| bits(&pair[0]) != bits(&pair[1])).then(|| all.into())
        };
        gather(self, false).or_else(|| gather(self, true))
    }

    pub fn is_solid(&mut self, known: &mut Known, guard: Cond, value: Val) -> bool {
        let solid = self.solidity(known, value);
        let follows = self.algebra.or(!guard, solid);
        follows == Cond::TRUE || solid != Cond::FALSE && known.facts.glance(&mut self.algebra, follows)
    }

    /// A condition under which the value is solid.
    pub fn solidity(&mut self, known: &Known, value: Val) -> Cond {
        self.solidity_within(known, value, &mut FxHashMap::default())
    }

    fn solidity_within(&mut self, known: &Known, value: Val, seen: &mut FxHashMap<Val, Cond>) -> Cond {
        let given = known.solid.get(&value).copied().unwrap_or(Cond::FALSE);
        if !self.has_leaves(value) || given == Cond::TRUE {
            return Cond::TRUE;
        }
        if let Some(&found) = seen.get(&value) {
            return found;
        }
        let Value { descent, parents, .. } = self[value].clone();
        let mut parts = parents.iter().map(|&parent| self.solidity_within(known, parent, seen)).collect_vec();
        if let (Descent::Choice(condition), &[.., then, otherwise]) = (descent, &parts[..]) {
            parts.truncate(parts.len() - 2);
            parts.push(self.algebra.either(condition, then, otherwise));
        }
        let derived = if parents.is_empty() { Cond::FALSE } else { self.algebra.all(parts) };
        let found = self.algebra.or(given, derived);
        seen.insert(value, found);
        found
    }

    /// Notes that the source is undefined unless the value is solid and not poison where the guard holds.
    pub fn define(&mut self, known: &mut Known, guard: Cond, value: Val) {
        let is_defined = self.algebra.or(!guard, !self[value].poison);
        known.facts.assume(&mut self.algebra, is_defined);
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            let before = known.solid.get(&value).copied().unwrap_or(Cond::FALSE);
            let after = self.algebra.or(before, guard);
            if self.has_leaves(value) && after != before {
                known.solid.insert(value, after);
                known.steady.insert((self[value].bits, self[value].sort), after);
                pending.extend(self[value].parents.iter().filter(|_| self[value].descent == Descent::Injective));
            }
        }
    }

    /// If the bits are a choice with this arm: when that is taken, and the other arm.
    pub fn besides(&self, bits: Sum, arm: Sum, sort: Sort) -> Option<(Cond, Sum)> {
        let &(condition, then, otherwise) = self.choices.get(&(bits, sort))?;
        [(then, (condition, otherwise)), (otherwise, (!condition, then))]
            .into_iter()
            .find(|one| one.0 == arm)
            .map(|one| one.1)
    }

    /// A choice between bits. A chain of choices of one value is a single choice.
    pub fn choose_bits(&mut self, condition: Cond, then: Sum, otherwise: Sum, sort: Sort) -> Sum {
        let choice = match (self.besides(otherwise, then, sort), self.besides(then, otherwise, sort)) {
            (Some((inner, rest)), _) => (self.algebra.or(condition, inner), then, rest),
            (_, Some((inner, rest))) => (self.algebra.or(!condition, inner), otherwise, rest),
            _ => (condition, then, otherwise),
        };
        let bits = self.algebra.choose(choice.0, choice.1, choice.2);
        let bits = self.algebra.reduce(bits, sort.width());
        if bits != choice.1 && bits != choice.2 {
            self.choices.insert((bits, sort), choice);
        }
        bits
    }

    /// That the two are the same number.
    pub fn congruent(&mut self, known: &mut Known, a: Sum, b: Sum, width: u32) -> Cond {
        let difference = self.algebra.sub(a, b);
        self.vanishes(known, difference, width, MOST_CASES)
    }

    fn vanishes(&mut self, known: &mut Known, difference: Sum, width: u32, cases: u32) -> Cond {
        let mut difference = self.algebra.reduce(difference, width);
        if let Some(constant) = self.algebra.as_constant(difference) {
            return (constant == 0).into();
        }
        // Products of numbers that may have wrapped cancel only once it is said whether they have.
        if let Some((factor, low, high)) = self.algebra.narrow_factor(difference).filter(|_| cases > 0) {
            let case = |value| {
                let (is_case, value) = (self.algebra.within(factor, value, value), self.algebra.constant(value));
                if known.facts.glance(&mut self.algebra, !is_case) {
                    return Cond::TRUE;
                }
                let difference = self.algebra.substitute(difference, factor, value);
                let vanishes = self.vanishes(known, difference, width, cases - 1);
                self.algebra.or(!is_case, vanishes)
            };
            let cases = (low..=high).map(case).collect_vec();
            return self.algebra.all(cases);
        }
        // Either order gives the same condition.
        if !self.algebra.leads_with_a_positive(difference) {
            let negated = self.algebra.scale(difference, -1);
            difference = self.algebra.reduce(negated, width);
        }
        let is_small = self.algebra.within(difference, 1 - (1 << width), (1 << width) - 1);
        if known.facts.simplify(&mut self.algebra, is_small) != Cond::TRUE {
            difference = self.algebra.residue(difference, 0, 1 << width);
        }
        self.algebra.equal(difference, Sum::ZERO)
    }

    /// That `tgt` refines `src`. A pointer keeps its object even in place of poison, since another might be captured.
    pub fn refinement(&mut self, known: &mut Known, src: Val, tgt: Val) -> Cond {
        let [ours, theirs] = [src, tgt].map(|value| self[value].clone());
        if src == tgt || ours.sort != theirs.sort {
            return (src == tgt).into();
        }
        let is_undef = ours.sort != Sort::Pointer && src == self.leaf(Name::Undef, ours.sort, &[], &[]);
        let is_same =
            if is_undef { Cond::TRUE } else { self.congruent(known, ours.bits, theirs.bits, ours.sort.width()) };
        let parts = [!theirs.poison, is_same].map(|part| self.algebra.or(ours.poison, part));
        let keeps_object = self.algebra.equal(ours.object, theirs.object);
        self.algebra.all(parts.into_iter().chain([keeps_object]))
    }

    pub fn refines(&mut self, known: &mut Known, src: Val, tgt: Val) -> bool {
        let refinement = self.refinement(known, src, tgt);
        refinement != Cond::FALSE && known.facts.prove(&mut self.algebra, refinement)
    }

    /// The first and the last address that is in bounds of an object.
    pub fn extent(&mut self, object: Sum) -> [Sum; 2] {
        let [start, end] = [Name::Start, Name::End].map(|name| self.named(name, &[object], Sort::Pointer.range()));
        self.algebra.legislate(end, |algebra| {
            let size = algebra.sub(end, start);
            algebra.within(size, 0, i64::MAX.into())
        });
        [start, end]
    }

    /// The value with other bits, which differ from its own by something solid.
    pub fn respell(&mut self, value: Val, bits: Sum) -> Val {
        let (descent, parents, leaves) = (Descent::Injective, [value][..].into(), self.leaves(value));
        if bits == self[value].bits {
            value
        } else {
            self.add(Value { bits, descent, parents, leaves, ..self[value].clone() })
        }
    }

    pub fn show(&self, value: Val) -> String {
        format!(
            "{} or poison if {}",
            self.algebra.show(self[value].bits, 3),
            self.algebra.show_condition(self[value].poison, 3)
        )
    }
}
