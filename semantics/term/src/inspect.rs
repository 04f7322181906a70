//! Looking into terms, walking them and substituting in them.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Args, Bits, Facts, Op, Symbol, Term, Terms, rules};

const DISPLAY_DEPTH: u32 = 6;

impl Terms {
    pub fn op(&self, term: Term) -> Op {
        self.arena.borrow().nodes[term.index()].op
    }

    pub fn width(&self, term: Term) -> u32 {
        self.arena.borrow().nodes[term.index()].width
    }

    /// The union of the marks of the symbols in a term.
    pub fn marks(&self, term: Term) -> u8 {
        self.arena.borrow().nodes[term.index()].marks
    }

    pub fn children(&self, term: Term) -> Args {
        Args::from_slice(self.arena.borrow().args(term))
    }

    pub fn is_const(&self, term: Term) -> bool {
        self.op(term) == Op::Const
    }

    pub fn as_const(&self, term: Term) -> Option<Bits> {
        self.arena.borrow().value(term).cloned()
    }

    pub fn as_u64(&self, term: Term) -> Option<u64> {
        self.arena.borrow().value(term)?.to_u64()
    }

    /// The operands, if the term has this operator and exactly `N` of them.
    pub fn as_op<const N: usize>(&self, op: Op, term: Term) -> Option<[Term; N]> {
        let arena = self.arena.borrow();
        if arena.nodes[term.index()].op == op { arena.args(term).try_into().ok() } else { None }
    }

    pub fn as_ite(&self, term: Term) -> Option<(Term, Term, Term)> {
        self.as_op(Op::Ite, term).map(Into::into)
    }

    pub fn as_apply(&self, term: Term) -> Option<(Symbol, Args)> {
        if let Op::Apply(symbol) = self.op(term) { Some((symbol, self.children(term))) } else { None }
    }

    /// A base and a constant whose sum is the term. A constant has no base.
    pub fn split_offset(&self, term: Term) -> (Option<Term>, Bits) {
        if let Some(value) = self.as_const(term) {
            return (None, value);
        }
        let offset = if self.normalises() { rules::constant_part(self, term) } else { Bits::zero(self.width(term)) };
        (Some(if offset.is_zero() { term } else { self.add(term, self.constant(offset.neg())) }), offset)
    }

    /// Known bits and ranges, for a term of at most 64 bits.
    pub fn facts(&self, term: Term) -> Option<Facts> {
        (self.width(term) <= Facts::MAX_WIDTH).then(|| self.arena.borrow().facts[term.index()])
    }

    /// The bits that are always zero, and those that are always one.
    pub fn known_bits(&self, term: Term) -> (Bits, Bits) {
        let of_part = |part: Term| {
            let width = self.width(part);
            match (self.facts(part), self.as_const(part)) {
                (Some(facts), _) => (Bits::new(width, facts.zeros), Bits::new(width, facts.ones)),
                (None, Some(value)) => (value.not(), value),
                (None, None) => (Bits::zero(width), Bits::zero(width)),
            }
        };
        if self.width(term) > Facts::MAX_WIDTH && self.op(term) == Op::Concat && self.normalises() {
            let parts = self.children(term).into_iter().map(of_part);
            return parts.reduce(|high, low| (high.0.concat(&low.0), high.1.concat(&low.1))).expect("there are parts");
        }
        of_part(term)
    }

    /// Inclusive bounds.
    pub fn unsigned_range(&self, term: Term) -> (Bits, Bits) {
        if let Some(facts) = self.facts(term) {
            return (Bits::new(self.width(term), facts.umin), Bits::new(self.width(term), facts.umax));
        }
        let (zeros, ones) = self.known_bits(term);
        (ones, zeros.not())
    }

    /// The terms under the roots that `enter` accepts, children first. It does not look under a term that it rejects.
    pub fn reachable(&self, roots: &[Term], mut enter: impl FnMut(Term) -> bool) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        let mut stack = roots.to_vec();
        while let Some(term) = stack.pop() {
            if seen.insert(term) && enter(term) {
                found.push(term);
                stack.extend_from_slice(self.arena.borrow().args(term));
            }
        }
        crate::work::spend(2 * seen.len() as u64);
        found.sort_unstable();
        found
    }

    /// The variables under the roots that have one of these marks, oldest first.
    pub fn marked_vars(&self, roots: &[Term], marks: u8) -> Vec<Term> {
        if roots.iter().all(|&root| self.marks(root) & marks == 0) {
            return Vec::new();
        }
        let mut found = self.reachable(roots, |term| self.marks(term) & marks != 0);
        found.retain(|&term| self.arena.borrow().args(term).is_empty());
        found
    }

    /// Replaces every key of the map by its value, all at once.
    pub fn substitute(&self, roots: &mut [Term], map: &FxHashMap<Term, Term>) {
        let Some(&oldest) = map.keys().min() else { return };
        let all_marked = map.keys().all(|&key| self.marks(key) != 0);
        let marks = map.keys().fold(0, |marks, &key| marks | self.marks(key));
        let may_change = |term| term > oldest && (!all_marked || self.marks(term) & marks != 0);
        let mut rebuilt = FxHashMap::default();
        let image = |rebuilt: &FxHashMap<Term, Term>, term| *map.get(&term).or(rebuilt.get(&term)).unwrap_or(&term);
        for term in self.reachable(roots, |term| may_change(term) && !map.contains_key(&term)) {
            let old = self.children(term);
            let new: Args = old.iter().map(|&child| image(&rebuilt, child)).collect();
            if new != old {
                rebuilt.insert(term, self.build(self.op(term), self.width(term), &new));
            }
        }
        for root in roots {
            *root = image(&rebuilt, *root);
        }
    }

    /// Builds here the same terms as in another arena.
    pub fn import(&self, from: &Terms, roots: &[Term]) -> Vec<Term> {
        let mut images = FxHashMap::default();
        for term in from.reachable(roots, |_| true) {
            let args: Args = from.children(term).iter().map(|child| images[child]).collect();
            let image = match (from.as_const(term), from.op(term)) {
                (Some(value), _) => self.constant(value),
                (_, Op::Apply(symbol)) => {
                    let info = from.symbol_info(symbol);
                    self.apply(self.symbol(&info.name, info.width, info.bias, info.marks), &args)
                }
                (_, op) => self.build(op, from.width(term), &args),
            };
            images.insert(term, image);
        }
        roots.iter().map(|root| images[root]).collect()
    }

    /// The top few levels of a term, for debugging.
    pub fn display(&self, term: Term) -> String {
        self.display_to_depth(term, DISPLAY_DEPTH)
    }

    pub fn display_to_depth(&self, term: Term, depth: u32) -> String {
        if let Some(value) = self.as_const(term) {
            return value.to_string();
        }
        let head = match self.op(term) {
            Op::Apply(symbol) => self.symbol_info(symbol).name.to_string(),
            Op::Extract(low) => format!("bits[{low}+{}]", self.width(term)),
            Op::SExt => format!("sext{}", self.width(term)),
            op => format!("{op:?}").to_lowercase(),
        };
        let children = self.children(term);
        if children.is_empty() {
            return head;
        }
        if depth == 0 {
            return format!("#{}", term.index());
        }
        let mut text = format!("({head}");
        for child in children {
            let _ = write!(text, " {}", self.display_to_depth(child, depth - 1));
        }
        text + ")"
    }
}
