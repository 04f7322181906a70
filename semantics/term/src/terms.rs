//! The arena: interning of symbols, constants and operations.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::rules::{Normaliser, Operation};
use crate::{Bits, Facts, Op, work};

/// A term of some [`Terms`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The operands of a term.
pub type Args = SmallVec<[Term; 3]>;

/// A variable or an uninterpreted function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

/// Which values a symbol is likely to have in a counterexample. It guides testing, and never restricts a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bias {
    /// Edge cases.
    Edge,
    /// Nearly always zero.
    Zero,
    /// Nearly always all ones.
    Ones,
    /// In mid range and well aligned, and sometimes equal to another address.
    Address,
    Small,
}

#[derive(Debug)]
pub struct SymbolInfo {
    pub name: Arc<str>,
    pub width: u32,
    pub bias: Bias,
    /// A set of bits whose meaning the caller defines.
    pub marks: u8,
}

impl SymbolInfo {
    /// The value wherever a model gives none.
    pub fn default_value(&self) -> Bits {
        if self.bias == Bias::Ones { Bits::ones(self.width) } else { Bits::zero(self.width) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub op: Op,
    pub width: u32,
    /// Where the operands start in `Arena::operands`; for a constant, its place in `Arena::constants`.
    start: u32,
    arity: u32,
    hash: u32,
    pub marks: u8,
}

#[derive(Default)]
pub(crate) struct Arena {
    pub nodes: Vec<Node>,
    pub facts: Vec<Facts>,
    operands: Vec<Term>,
    constants: Vec<Bits>,
    table: HashTable<Term>,
    symbols: Vec<Arc<SymbolInfo>>,
    symbols_by_name: FxHashMap<Arc<str>, Symbol>,
}

/// Spreads a stored hash over the 64 bits that the table reads.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Arena {
    pub fn args(&self, term: Term) -> &[Term] {
        let node = &self.nodes[term.index()];
        if node.arity == 0 { &[] } else { &self.operands[node.start as usize..][..node.arity as usize] }
    }

    pub fn value(&self, term: Term) -> Option<&Bits> {
        let node = &self.nodes[term.index()];
        (node.op == Op::Const).then(|| &self.constants[node.start as usize])
    }

    fn push(&mut self, node: Node, facts: Facts) -> Term {
        let term = Term(u32::try_from(self.nodes.len()).expect("fewer than 2^32 terms fit in memory"));
        self.nodes.push(node);
        self.facts.push(facts);
        self.table.insert_unique(spread(node.hash), term, |term| spread(self.nodes[term.index()].hash));
        term
    }

    fn constant(&mut self, value: Bits) -> Term {
        let hash = FxBuildHasher.hash_one(&value) as u32;
        if let Some(&term) = self.table.find(spread(hash), |&term| self.value(term) == Some(&value)) {
            return term;
        }
        let start = self.constants.len() as u32;
        let node = Node { op: Op::Const, width: value.width(), start, arity: 0, hash, marks: 0 };
        let facts = Facts::of_constant(&value);
        self.constants.push(value);
        self.push(node, facts)
    }

    /// Whether the term is exactly this operation.
    pub fn is(&self, term: Term, op: Op, args: &[Term]) -> bool {
        self.nodes[term.index()].op == op && self.args(term) == args
    }

    pub fn find(&self, op: Op, width: u32, args: &[Term]) -> Option<Term> {
        self.find_hashed(FxBuildHasher.hash_one((op, width, args)) as u32, op, width, args)
    }

    fn find_hashed(&self, hash: u32, op: Op, width: u32, args: &[Term]) -> Option<Term> {
        let same = |&term: &Term| {
            let node = &self.nodes[term.index()];
            node.hash == hash && node.width == width && self.is(term, op, args)
        };
        self.table.find(spread(hash), same).copied()
    }

    pub fn facts_of(&self, op: Op, width: u32, args: &[Term]) -> Facts {
        let operand = |arg: &Term| (self.nodes[arg.index()].width, self.facts[arg.index()]);
        Facts::of(op, width, &args.iter().map(operand).collect::<SmallVec<[_; 4]>>())
    }

    fn intern(&mut self, op: Op, width: u32, args: &[Term], with_facts: bool) -> Term {
        let hash = FxBuildHasher.hash_one((op, width, args)) as u32;
        if let Some(term) = self.find_hashed(hash, op, width, args) {
            return term;
        }
        let facts = if with_facts { self.facts_of(op, width, args) } else { Facts::unknown(width) };
        let own_marks = if let Op::Apply(symbol) = op { self.symbols[symbol.0 as usize].marks } else { 0 };
        let marks = args.iter().fold(own_marks, |marks, arg| marks | self.nodes[arg.index()].marks);
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(args);
        self.push(Node { op, width, start, arity: args.len() as u32, hash, marks }, facts)
    }
}

/// An arena of terms, and the only way to build them.
pub struct Terms {
    pub(crate) arena: RefCell<Arena>,
    pub(crate) normaliser: Normaliser,
    normalises: bool,
}

impl Default for Terms {
    fn default() -> Terms {
        Terms::new()
    }
}

impl Terms {
    pub fn new() -> Terms {
        Terms { normalises: true, ..Terms::unsimplified() }
    }

    /// An arena that keeps a log of the rules that it applies, for [`Terms::take_firings`].
    pub fn recording() -> Terms {
        Terms { normaliser: Normaliser::recording(), ..Terms::new() }
    }

    /// An arena that only folds constants and short-circuits on them.
    pub fn unsimplified() -> Terms {
        let mut arena = Arena::default();
        arena.constant(Bits::from_bool(false));
        arena.constant(Bits::from_bool(true));
        Terms { arena: RefCell::new(arena), normaliser: Normaliser::default(), normalises: false }
    }

    pub fn normalises(&self) -> bool {
        self.normalises
    }

    #[expect(clippy::len_without_is_empty, reason = "an arena always holds true and false")]
    pub fn len(&self) -> usize {
        self.arena.borrow().nodes.len()
    }

    pub fn constant(&self, value: Bits) -> Term {
        debug_assert!(value.width() > 0);
        work::spend(1);
        self.arena.borrow_mut().constant(value)
    }

    /// The symbol of this name, which must always be asked for with the same signature.
    pub fn symbol(&self, name: &str, width: u32, bias: Bias, marks: u8) -> Symbol {
        let mut arena = self.arena.borrow_mut();
        if let Some(&symbol) = arena.symbols_by_name.get(name) {
            assert_eq!(arena.symbols[symbol.0 as usize].width, width, "symbol {name} has two widths");
            return symbol;
        }
        let (name, symbol) = (Arc::<str>::from(name), Symbol(arena.symbols.len() as u32));
        arena.symbols.push(Arc::new(SymbolInfo { name: name.clone(), width, bias, marks }));
        arena.symbols_by_name.insert(name, symbol);
        symbol
    }

    pub fn symbol_named(&self, name: &str) -> Option<Symbol> {
        self.arena.borrow().symbols_by_name.get(name).copied()
    }

    pub fn symbol_info(&self, symbol: Symbol) -> Arc<SymbolInfo> {
        self.arena.borrow().symbols[symbol.0 as usize].clone()
    }

    pub fn var(&self, name: &str, width: u32, bias: Bias, marks: u8) -> Term {
        self.apply(self.symbol(name, width, bias, marks), &[])
    }

    pub fn apply(&self, symbol: Symbol, args: &[Term]) -> Term {
        let width = self.arena.borrow().symbols[symbol.0 as usize].width;
        self.raw(Op::Apply(symbol), width, args)
    }

    /// Applies any operator but `Const`, giving a term of this width.
    pub fn build(&self, op: Op, width: u32, args: &[Term]) -> Term {
        work::spend(2 + args.len() as u64);
        if matches!(op, Op::Apply(_)) {
            return self.raw(op, width, args);
        }
        if args.iter().all(|&arg| self.is_const(arg)) {
            let values: SmallVec<[Bits; 3]> = args.iter().filter_map(|&arg| self.as_const(arg)).collect();
            return self.constant(op.fold(width, &values));
        }
        match (op, args) {
            (Op::Ite, &[Term::TRUE, chosen, _] | &[Term::FALSE, _, chosen]) => chosen,
            (Op::Ite, &[_, then, otherwise]) if then == otherwise => then,
            (Op::And, &[Term::TRUE, other] | &[other, Term::TRUE]) => other,
            (Op::Or, &[Term::FALSE, other] | &[other, Term::FALSE]) => other,
            (Op::And, _) if args.contains(&Term::FALSE) => Term::FALSE,
            (Op::Or, _) if args.contains(&Term::TRUE) => Term::TRUE,
            _ if self.normalises => self.normalise(Operation { op, width, args }),
            _ => self.raw(op, width, args),
        }
    }

    /// The operation exactly as given, with no folding and no rule.
    pub fn raw(&self, op: Op, width: u32, args: &[Term]) -> Term {
        self.arena.borrow_mut().intern(op, width, args, self.normalises)
    }
}
