//! Guesses facts that hold whenever loops are at their cut, and quantities that fall with every step.

use std::collections::BTreeMap;

use itertools::Itertools;
use tv_semantics::summary::{Carrier, Summary, Twin};
use tv_semantics::value::Scalar;
use tv_term::{Term, Terms};

use crate::joint::Joint;
use crate::joint::outline::Invariance;

/// How many of the values that a loop compares with are tried as bounds.
const MAX_BOUNDS: usize = 6;
/// How many scalars of a loop get facts.
const MAX_VARIABLES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Candidate {
    /// What it says of the state at the start of a step.
    pub assumed: Term,
    /// It is false on entry, or at the end of the step.
    pub broken: Term,
    /// If it is no fact but a falling quantity: the number of the loop that it shows to end.
    pub ranks: Option<usize>,
}

/// A scalar that goes round the loop.
#[derive(Clone, Copy)]
struct Variable {
    /// On entry, at the start of a step, and at its end.
    stages: [Scalar; 3],
    initial: Term,
    /// What each step adds, if that is always the same.
    stride: Option<Term>,
    undef: bool,
}

const START: usize = 1;
const END: usize = 2;

pub(super) struct Candidates<'c, 't> {
    w: &'c mut Joint<'t>,
    t: &'t Terms,
    /// When the loops are at each stage.
    guards: [Term; 3],
    variables: Vec<Variable>,
    bounds: Vec<Term>,
    pub found: Vec<Candidate>,
}

impl<'c, 't> Candidates<'c, 't> {
    /// `twins` are those of the second loop, which have no unknowns of their own.
    pub fn new(
        w: &'c mut Joint<'t>,
        mut invariance: Invariance,
        loops: &[&Summary],
        twins: Option<&BTreeMap<Carrier, Twin>>,
    ) -> Self {
        let t = w.t;
        let entered = t.all(loops.iter().map(|summary| summary.entry.guard));
        let again = t.all(loops.iter().map(|summary| summary.end.as_ref().map_or(Term::FALSE, |end| end.guard)));
        let mut variables = Vec::new();
        for (position, summary) in loops.iter().enumerate() {
            let shared = |carrier: &Carrier| {
                summary.start.mirrored.contains_key(carrier)
                    || position == 1 && twins.is_some_and(|twins| twins.contains_key(carrier))
            };
            for (carrier, start) in summary.start.values.iter().filter(|one| one.0.is_value() && !shared(one.0)) {
                let end = summary.end.as_ref().map_or(start, |end| &end.values[carrier]);
                for (&entry, &start, &end) in itertools::izip!(&summary.entry.values[carrier], start, end) {
                    let [initial, before, after] = [entry, start, end].map(|scalar| w.first_member(scalar).bits);
                    let stride = Some(t.sub(after, before)).filter(|&stride| invariance.holds(w, stride));
                    variables.push(Variable {
                        stages: [entry, start, end],
                        initial,
                        stride,
                        undef: w.has_undef(&[start]),
                    });
                }
            }
        }
        variables.truncate(MAX_VARIABLES);
        let compared = loops.iter().flat_map(|summary| &summary.compared).copied().unique();
        let bounds = compared.filter(|&term| invariance.holds(w, term)).take(MAX_BOUNDS).collect();
        let guards = [entered, t.and(entered, loops[0].proceeds), again];
        Candidates { w, t, guards, variables, bounds, found: Vec::new() }
    }

    /// Proposes a fact, given as a function of the stage.
    fn add(&mut self, mut fact: impl FnMut(&mut Joint, usize) -> Term) {
        let t = self.t;
        let [entry, start, end] = [0, START, END].map(|stage| fact(self.w, stage));
        // What is true of every use of undef is true of the first member too.
        let first = self.w.first_member(Scalar::new(start)).bits;
        if start != Term::TRUE && entry != Term::FALSE && end != Term::FALSE {
            let broken = t.or(t.and(self.guards[0], t.not(entry)), t.and(self.guards[END], t.not(end)));
            self.found.push(Candidate {
                assumed: t.implies(self.guards[START], t.and(start, first)),
                broken,
                ranks: None,
            });
        }
    }

    /// Proposes that a variable is poison, or still has its first value, or else has a property.
    fn add_once_moved(&mut self, x: Variable, property: impl Fn(Term) -> Term) {
        let t = self.t;
        self.add(|_, stage| {
            let Scalar { bits, poison, .. } = x.stages[stage];
            t.any([poison, t.eq(bits, x.initial), property(bits)])
        });
    }

    pub fn invariants(&mut self) {
        for x in self.variables.clone() {
            self.definedness(x);
            self.ranges(x);
        }
        let defined = self.variables.iter().copied().filter(|x| !x.undef).collect_vec();
        for (a, b) in defined.into_iter().tuple_combinations() {
            self.relations(a, b);
            self.relations(b, a);
        }
    }

    fn definedness(&mut self, x: Variable) {
        let t = self.t;
        self.add(|_, stage| t.not(x.stages[stage].poison));
        let at_first = self.w.first_member(x.stages[0]).poison;
        if at_first != Term::FALSE {
            self.add(|_, stage| t.implies(x.stages[stage].poison, at_first));
            self.add(|_, stage| t.implies(at_first, x.stages[stage].poison));
        }
        if x.undef {
            self.add(|w, stage| {
                let scalar = x.stages[stage];
                t.or(scalar.poison, t.eq(scalar.bits, w.first_member(scalar).bits))
            });
        }
    }

    /// The loop's bounds at the width of a variable.
    fn bounds_for(&self, x: Variable) -> Vec<Term> {
        let (t, width) = (self.t, self.t.width(x.initial));
        let resized = |&bound: &Term| [t.sext_or_trunc(bound, width), t.zext_or_trunc(bound, width)];
        self.bounds.iter().flat_map(resized).unique().collect()
    }

    fn ranges(&mut self, x: Variable) {
        let t = self.t;
        self.add_once_moved(x, |_| Term::FALSE);
        if t.width(x.initial) == 1 {
            return;
        }
        let stride = x.stride.and_then(|stride| t.as_const(stride));
        let direction = stride.as_ref().and_then(|stride| stride.to_i64()).map(i64::signum);
        let bounds = if x.stride.is_some() || self.variables.len() <= 2 { self.bounds_for(x) } else { Vec::new() };
        for sign in [1, -1].into_iter().filter(|&sign| direction.is_none_or(|direction| direction == sign)) {
            for less in [Terms::slt, Terms::ult] {
                let before = |a, b| if sign > 0 { less(t, a, b) } else { less(t, b, a) };
                self.add_once_moved(x, |bits| before(x.initial, bits));
                for &bound in &bounds {
                    self.add_once_moved(x, |bits| before(bits, bound));
                    self.add_once_moved(x, |bits| t.not(before(bound, bits)));
                }
            }
        }
        if direction.is_none() && x.stages[0].provenance == Term::FALSE {
            self.add_once_moved(x, |bits| t.not(t.is_negative(bits)));
        }
        let zeros = stride.filter(|stride| !stride.is_zero()).map_or(0, |stride| stride.trailing_zeros());
        if zeros > 0 {
            self.add_once_moved(x, |bits| t.eq(t.trunc(bits, zeros), t.trunc(x.initial, zeros)));
        }
    }

    /// Proposes that `b` follows from `a`, and is poison only if `a` is.
    fn relations(&mut self, a: Variable, b: Variable) {
        let (t, width) = (self.t, self.t.width(b.initial));
        let mut follows = |value: &dyn Fn(Term) -> Term| {
            self.add(|_, stage| {
                let (a, b) = (a.stages[stage], b.stages[stage]);
                t.or(a.poison, t.eq(b.bits, value(a.bits)))
            });
        };
        let constant = |x: Variable| x.stride.and_then(|stride| t.as_const(stride)?.to_i64());
        let scale = match (constant(a), constant(b), b.stride) {
            _ if a.stride == b.stride && (a.initial == b.initial || a.stride.is_some()) => t.one(width),
            (Some(ours), Some(theirs), _) if theirs.checked_rem(ours) == Some(0) => t.signed(width, theirs / ours),
            (Some(unit @ (1 | -1)), _, Some(stride)) => t.mul(t.signed(width, unit), stride),
            _ => return,
        };
        for resize in [Terms::sext_or_trunc, Terms::zext_or_trunc] {
            let moved = |bits| t.sub(resize(t, bits, width), resize(t, a.initial, width));
            follows(&|bits| t.add(b.initial, t.mul(scale, moved(bits))));
        }
        self.add(|_, stage| t.implies(b.stages[stage].poison, a.stages[stage].poison));
    }

    /// Proposes quantities that fall in every step, as the reason why loop `number` ends.
    pub fn ranks(&mut self, number: usize) {
        for x in self.variables.clone() {
            // Of a set, the first member is what the next step starts from.
            let [before, after] = [START, END].map(|stage| self.w.first_member(x.stages[stage]).bits);
            self.rank(x, number, before, after);
        }
        self.found.push(Candidate { assumed: Term::TRUE, broken: self.guards[END], ranks: Some(number) });
    }

    fn rank(&mut self, x: Variable, number: usize, before: Term, after: Term) {
        let t = self.t;
        let mut falls = vec![t.ult(after, before), t.ult(before, after), t.slt(after, before), t.slt(before, after)];
        if let Some(stride) = x.stride {
            // A count that wraps still comes to a bound that it is tested against.
            for end in self.bounds_for(x).into_iter().flat_map(|bound| [bound, t.sub(bound, stride)]) {
                falls.push(t.ult(t.sub(end, after), t.sub(end, before)));
                falls.push(t.ult(t.sub(after, end), t.sub(before, end)));
            }
        }
        let broken = falls.into_iter().map(|falls| t.and(self.guards[END], t.not(falls)));
        self.found.extend(broken.map(|broken| Candidate { assumed: Term::TRUE, broken, ranks: Some(number) }));
    }
}
