//! The normaliser: the table of rewrite rules, and the driver that applies them.
//!
//! A rule looks at one operation whose operands are already normal, and gives an equal term or declines. It must be
//! right for operands in any form, because the driver stops rewriting when it gets too deep or runs out of fuel.
//! `proofs/` matches exhaustively on [`Rule`], so a rule cannot be added without instances for Z3 to prove.
//!
//! Normal forms:
//! - A sum is a constant and then multiples of distinct atoms, in order. A left shift by a constant is a multiple.
//! - Zero extension, masks and right shifts by a constant are concatenations of slices and constants.
//! - A one-bit `Or` is the negation of an `And`.
//! - The comparisons are `Eq`, `Ult` and `Slt`, with any constant on the right.

mod bitwise;
mod boolean;
mod choice;
mod division;
mod equality;
mod float;
mod linear;
mod order;
mod product;
mod slices;

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

pub(crate) use self::linear::constant_part;
use crate::{Args, Bits, Op, Term, Terms};

/// How deep rules may call each other.
const MAX_DEPTH: u32 = 96;
/// Rules that push an operation into its operands stop at this depth.
const MAX_PUSH_DEPTH: u32 = 20;
/// How many operations may be rewritten on behalf of one call from outside.
const FUEL: u32 = 2000;

/// An operation that is about to be built.
#[derive(Clone, Copy)]
pub(crate) struct Operation<'a> {
    pub op: Op,
    pub width: u32,
    pub args: &'a [Term],
}

impl Operation<'_> {
    fn pair(self) -> (Term, Term) {
        (self.args[0], self.args[1])
    }
}

macro_rules! rules {
    ($($name:ident: $ops:pat => $function:path,)*) => {
        /// The rewrite rules, in the order in which they are tried.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Rule { $($name,)* }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$name,)*];
        }

        fn first_match(t: &Terms, operation: Operation) -> Option<(Rule, Term)> {
            $(if matches!(operation.op, $ops) && let Some(result) = $function(t, operation) {
                return Some((Rule::$name, result));
            })*
            None
        }
    };
}

rules! {
    DoubleNegation: Op::Not => bitwise::double_negation,
    Conjunction: Op::And => boolean::conjunction,
    Disjunction: Op::Or => boolean::disjunction,
    KnownValue: _ => known_value,
    OneBitArithmetic: Op::Add | Op::Mul | Op::Eq | Op::Ult | Op::Slt => boolean::one_bit_arithmetic,
    OneBitIte: Op::Ite => boolean::one_bit_ite,
    LiftChoice: _ => choice::lift,

    IteNegatedCondition: Op::Ite => choice::negated_condition,
    IteOfConstants: Op::Ite => choice::of_constants,
    IteDecidedArm: Op::Ite => choice::decided_arm,
    IteSharedArm: Op::Ite => choice::shared_arm,
    IteOfEquals: Op::Ite => choice::of_equals,
    IteMinMax: Op::Ite => choice::min_max,
    IteOfExtensions: Op::Ite => choice::of_extensions,

    NotInward: Op::Not => bitwise::not_inward,
    RedundantMask: Op::And | Op::Or => bitwise::redundant_mask,
    DisjointOr: Op::Or | Op::Xor => bitwise::disjoint_or,
    BitwiseBySlices: Op::And | Op::Or | Op::Xor => slices::bitwise,
    BitwiseOfExtensions: Op::And | Op::Or | Op::Xor => bitwise::of_extensions,
    BitwiseChain: Op::And | Op::Or => bitwise::chain,
    XorChain: Op::Xor => bitwise::xor_chain,

    Sum: Op::Add => linear::sum,
    Multiple: Op::Mul => linear::multiple,
    Product: Op::Mul => product::product,
    ShiftByConstant: Op::Shl | Op::LShr | Op::AShr => slices::shift_by_constant,
    DivideByConstant: Op::UDiv | Op::URem | Op::SDiv | Op::SRem => division::by_constant,
    DivideSmall: Op::UDiv | Op::URem | Op::SDiv | Op::SRem => division::of_small_or_equal,
    DivideNonNegative: Op::SDiv | Op::SRem | Op::AShr => division::of_non_negative,
    DivideNarrow: Op::UDiv | Op::URem => division::narrow,

    ExtractOfSlices: Op::Extract(_) => slices::extract_of_slices,
    ExtractOfExtension: Op::Extract(_) => slices::extract_of_extension,
    ExtractOfBitwise: Op::Extract(_) => slices::extract_of_bitwise,
    ExtractOfSum: Op::Extract(_) => linear::extract_of_sum,
    Concatenation: Op::Concat => slices::concatenation,
    SignExtension: Op::SExt => slices::sign_extension,

    CompareSame: Op::Eq | Op::Ult | Op::Slt | Op::SSubOverflows => order::same,
    CompareIte: Op::Eq | Op::Ult | Op::Slt => choice::compare,
    CompareExtensions: Op::Eq | Op::Ult | Op::Slt => order::of_extensions,
    EqualSlices: Op::Eq => equality::of_slices,
    EqualBitwise: Op::Eq => equality::of_bitwise,
    EqualSums: Op::Eq => equality::of_sums,
    EqualCount: Op::Eq => equality::of_count,
    LessConstant: Op::Ult | Op::Slt => order::with_constant,
    LessSameSign: Op::Slt => order::same_sign,
    LessSlices: Op::Ult => order::of_slices,
    LessComplements: Op::Ult | Op::Slt => order::of_complements,
    LessOffsets: Op::Ult => order::of_offsets,
    OverflowByConstant: Op::SAddOverflows | Op::SSubOverflows | Op::UMulOverflows | Op::SMulOverflows
        => order::overflow_by_constant,
    Commute: Op::Eq | Op::SAddOverflows | Op::UMulOverflows | Op::SMulOverflows => commute,

    FloatSubtraction: Op::Float(..) => float::subtraction,
    FloatCommute: Op::Float(..) => float::commute,
    FloatNeutral: Op::Float(..) => float::neutral,
}

/// One application of a rule. The two terms must be equal in every model.
#[derive(Clone, Copy, Debug)]
pub struct Firing {
    pub rule: Rule,
    pub before: Term,
    pub after: Term,
}

type Key = (Op, u32, Args);

#[derive(Default)]
pub(crate) struct Normaliser {
    depth: Cell<u32>,
    fuel: Cell<u32>,
    /// Operations that some rule changed. Remembering them gives both sides of a pair the same answer.
    rewritten: RefCell<FxHashMap<Key, Term>>,
    /// For a slice that no longer looks like one: the whole, and the slice's lowest bit in it.
    origins: RefCell<FxHashMap<Term, (Term, u32)>>,
    extracting: Cell<bool>,
    log: Option<RefCell<Vec<(Rule, Key, Term)>>>,
}

impl Normaliser {
    pub fn recording() -> Normaliser {
        Normaliser { log: Some(RefCell::default()), ..Normaliser::default() }
    }
}

impl Terms {
    /// The rules applied since the last call, in an arena made by [`Terms::recording`].
    pub fn take_firings(&self) -> Vec<Firing> {
        let log = self.normaliser.log.as_ref().map(RefCell::take).unwrap_or_default();
        let firing =
            |(rule, (op, width, args), after): (_, Key, _)| Firing { rule, before: self.raw(op, width, &args), after };
        log.into_iter().map(firing).collect()
    }

    pub(crate) fn normalise(&self, operation: Operation) -> Term {
        let (Operation { op, width, args }, state) = (operation, &self.normaliser);
        let key = (op, width, Args::from_slice(args));
        let known = state.rewritten.borrow().get(&key).copied().or_else(|| self.arena.borrow().find(op, width, args));
        let result = known.unwrap_or_else(|| self.rewrite(operation, key));
        if let Op::Extract(low) = op {
            slices::note_origin(self, result, args[0], low);
        }
        result
    }

    fn rewrite(&self, operation: Operation, key: Key) -> Term {
        let (Operation { op, width, args }, state) = (operation, &self.normaliser);
        let depth = state.depth.get();
        if depth == 0 {
            state.fuel.set(FUEL);
        }
        if depth >= MAX_DEPTH || state.fuel.get() == 0 {
            return self.raw(op, width, args);
        }
        state.fuel.set(state.fuel.get() - 1);
        state.depth.set(depth + 1);
        let was_extracting = state.extracting.get();
        state.extracting.set(was_extracting || matches!(op, Op::Extract(_)));
        let outcome = first_match(self, operation);
        state.extracting.set(was_extracting);
        state.depth.set(depth);
        let Some((rule, result)) = outcome else { return self.raw(op, width, args) };
        debug_assert_eq!(self.width(result), width, "{rule:?}");
        if !self.arena.borrow().is(result, op, args) {
            if let Some(log) = &state.log {
                log.borrow_mut().push((rule, key.clone(), result));
            }
            state.rewritten.borrow_mut().insert(key, result);
        }
        result
    }

    fn may_push(&self) -> bool {
        self.normaliser.depth.get() < MAX_PUSH_DEPTH && self.normaliser.fuel.get() > FUEL / 2
    }

    /// Builds an associative operation whose operands a rule has put in normal form. There is at least one.
    fn finish(&self, op: Op, width: u32, args: &[Term]) -> Term {
        if let [only] = args {
            return *only;
        }
        let term = self.raw(op, width, args);
        self.facts(term).and_then(|facts| facts.as_constant()).map_or(term, |value| self.int(width, value))
    }

    /// The operand of a negation.
    fn as_not(&self, term: Term) -> Option<Term> {
        self.as_op(Op::Not, term).map(|[inner]| inner)
    }

    /// The operands if the term has this operator, and otherwise the term alone.
    fn operands_of(&self, op: Op, term: Term) -> Args {
        if self.op(term) == op { self.children(term) } else { Args::from_slice(&[term]) }
    }

    fn is_value(&self, term: Term, test: fn(&Bits) -> bool) -> bool {
        self.arena.borrow().value(term).is_some_and(test)
    }

    /// Whether the sign bit is set, if that is known.
    fn known_sign(&self, term: Term) -> Option<bool> {
        let (zeros, ones) = self.known_bits(term);
        (zeros.is_negative() || ones.is_negative()).then(|| ones.is_negative())
    }
}

/// Known bits and ranges leave only one value.
fn known_value(t: &Terms, operation: Operation) -> Option<Term> {
    let facts = t.arena.borrow().facts_of(operation.op, operation.width, operation.args);
    facts.as_constant().map(|value| t.int(operation.width, value))
}

/// The older operand comes first, and a constant last.
fn commute(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    ((t.is_const(a), a) > (t.is_const(b), b)).then(|| t.build(operation.op, operation.width, &[b, a]))
}
