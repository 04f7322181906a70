//! The source's uses of undef. Each may be given any value, so the checker tries terms for them.
//!
//! Giving a use a term is sound whatever the term, and a proof needs only one good guess for each execution. Guesses
//! are made when a model shows that those so far are not enough.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_semantics::value::Scalar;
use tv_semantics::{World, mark};
use tv_term::{Bias, FloatFormat, Term, Terms};

/// A term for each of some variables.
pub(crate) type Guess = FxHashMap<Term, Term>;

/// How many of the terms in a formula are tried as values for an undef in it.
const MAX_SUBTERMS: usize = 8;

/// The comparison of a source scalar that holds undef with one of the target.
pub(crate) struct Comparison {
    pub placeholder: Term,
    /// They differ under every guess so far.
    pub instances: Term,
    src: Scalar,
    tgt: Scalar,
    is_byte: bool,
}

impl Comparison {
    pub fn new(w: &mut World, src: Scalar, tgt: Scalar, is_byte: bool) -> Comparison {
        let t = w.t;
        let placeholder = t.var(&format!("checker.differs.{}", t.len()), 1, Bias::Zero, mark::CHECKER);
        let mut this = Comparison { placeholder, instances: Term::TRUE, src, tgt, is_byte };
        let uses = this.uses(w);
        let [in_order, all_first, ..] = uses.policies(w);
        this.instances = this.differs(w, &in_order);
        if this.instances != Term::FALSE && all_first != in_order {
            this.instances = t.and(this.instances, this.differs(w, &all_first));
        }
        // What a race gives may be the value that was there.
        if this.instances != Term::FALSE && uses.ours.iter().any(|&variable| w.is_raced(variable)) {
            let is_own = |variable: &Term| w.is_raced(*variable) && !uses.theirs.contains(variable);
            let mut guess = in_order.clone();
            guess
                .extend(uses.ours.iter().copied().filter(is_own).map(|variable| (variable, t.zero(t.width(variable)))));
            this.instances = t.and(this.instances, this.differs(w, &guess));
        }
        // A read that races is undef in some bytes, and may find undef in the others: all its uses change together.
        if this.instances != Term::FALSE && w.setup.threads && w.has_atomics {
            let wanted = t.xor(tgt.bits, w.first_member(src).bits);
            let fitting = |&variable: &Term| match t.width(variable) {
                width if width == t.width(wanted) => (variable, wanted),
                1 => (variable, tgt.poison),
                _ => (variable, in_order[&variable]),
            };
            let is_transparent = |variable: &Term| w.undef_origin(*variable).1.is_some();
            let mut guess = in_order.clone();
            guess.extend(uses.ours.iter().filter(|variable| is_transparent(variable)).map(fitting));
            this.instances = t.and(this.instances, this.differs(w, &guess));
        }
        this
    }

    /// Whether they differ when the source's undefs are as guessed.
    pub fn differs(&self, w: &World, guess: &Guess) -> Term {
        let t = w.t;
        let mut terms = self.src.terms();
        t.substitute(&mut terms, guess);
        let [bits, poison, provenance] = terms;
        let src = Scalar { bits, poison, provenance };
        if src == self.tgt { Term::FALSE } else { w.differs(src, self.tgt, self.is_byte) }
    }

    pub fn uses(&self, w: &mut World) -> Uses {
        Uses {
            ours: w.undef_variables(self.src.terms()),
            theirs: w.undef_variables(self.tgt.terms()),
            within: self.src.bits,
            wanted: Some(self.tgt),
        }
    }
}

/// The uses of undef in one formula about the source.
pub(crate) struct Uses {
    pub ours: Vec<Term>,
    /// The target's uses that they may copy.
    pub theirs: Vec<Term>,
    pub within: Term,
    /// What `within` should come out as.
    pub wanted: Option<Scalar>,
}

impl Uses {
    /// The uses in a condition for undefined behaviour. They may copy any of the target's in `goals`.
    pub fn of_condition(w: &mut World, condition: Term, goals: &[Term]) -> Uses {
        Uses {
            ours: w.undef_variables([condition]),
            theirs: w.undef_variables(goals.iter().copied()),
            within: condition,
            wanted: None,
        }
    }

    /// The target's uses of the same set as `variable`; failing that, those of the same width.
    fn counterparts(&self, w: &World, variable: Term) -> Vec<Term> {
        let origin = w.undef_origin(variable).0;
        let same = self.theirs.iter().copied().filter(|&other| w.undef_origin(other).0 == origin).collect_vec();
        if !same.is_empty() || !w.has_synonyms(variable) {
            return same;
        }
        let unshared = |&other: &Term| self.ours.iter().all(|&ours| w.undef_origin(ours).0 != w.undef_origin(other).0);
        self.theirs.iter().copied().filter(|&other| w.t.width(other) == w.t.width(variable)).filter(unshared).collect()
    }

    /// Guesses for all uses at once: the target's in order, its first, none, and its last.
    pub fn policies(&self, w: &World) -> [Guess; 4] {
        let t = w.t;
        let mut policies: [Guess; 4] = Default::default();
        let mut taken: FxHashMap<Option<Term>, usize> = FxHashMap::default();
        for &variable in &self.ours {
            let (zero, counterparts) = (t.zero(t.width(variable)), self.counterparts(w, variable));
            let rank = taken.entry(counterparts.first().copied()).or_default();
            let picks =
                [counterparts.get(*rank).or(counterparts.last()), counterparts.first(), None, counterparts.last()];
            *rank += 1;
            for (policy, pick) in policies.iter_mut().zip(picks) {
                policy.insert(variable, pick.copied().unwrap_or(zero));
            }
        }
        policies
    }

    /// Terms worth trying for one use, the likeliest first.
    pub fn candidates(&self, w: &mut World, variable: Term) -> Vec<Term> {
        let t = w.t;
        let width = t.width(variable);
        let mut terms = self.counterparts(w, variable);
        terms.push(t.zero(width));
        // Nothing else is known to be in an opaque set.
        let Some(base) = w.undef_origin(variable).1 else { return terms };
        let mut members = Vec::new();
        if let Some(wanted) = self.wanted {
            let first = w.first_member(Scalar::new(self.within)).bits;
            let results = [t.xor(wanted.bits, first), t.sub(wanted.bits, first), t.sub(first, wanted.bits)];
            terms.extend(resized(t, results[0], width));
            members.extend(resized(t, wanted.bits, width));
            members.extend(nan_in_width(t, wanted.bits, width));
            members.extend(results[1..].iter().map(|&distance| t.add(base, t.zext_or_trunc(distance, width))));
            members.extend((width == 1).then_some(wanted.poison));
        }
        for &other in &self.theirs {
            terms.extend(resized(t, other, width));
        }
        members.extend([
            t.zero(width),
            t.ones(width),
            t.one(width),
            t.signed_min(width),
            t.signed_max(width),
            t.not(base),
        ]);
        let marked = t.reachable(&[self.within], |term| t.marks(term) & mark::UNDEF != 0);
        let beside = marked.into_iter().rev().flat_map(|term| t.children(term));
        members.extend(
            beside
                .filter(|&term| t.width(term) == width && t.marks(term) & mark::UNDEF == 0)
                .unique()
                .take(MAX_SUBTERMS),
        );
        terms.extend(members.into_iter().map(|member| t.xor(base, member)));
        terms.into_iter().unique().collect()
    }
}

/// The NaN that `fpext` or `fptrunc` may make of a NaN, if both widths are those of floats.
pub(crate) fn nan_in_width(t: &Terms, nan: Term, width: u32) -> Option<Term> {
    use FloatFormat::{Double, Half, Quad, Single};
    let format = |width| [Half, Single, Double, Quad].into_iter().find(|format| format.bits() == width);
    let (from, to) = (format(t.width(nan)).filter(|from| from.bits() != width)?, format(width)?);
    let padded = t.concat(t.trunc(nan, from.fraction_bits()), t.zero(to.fraction_bits()));
    let payload = t.extract(padded, from.fraction_bits(), to.fraction_bits());
    Some(t.concat_all(&[t.is_negative(nan), t.ones(to.exponent_bits()), payload]))
}

/// Ways to make a term of another width out of one: its slices, or itself at each place.
fn resized(t: &Terms, term: Term, width: u32) -> Vec<Term> {
    let own = t.width(term);
    if own >= width {
        return (0..own / width).take(16).map(|index| t.extract(term, index * width, width)).collect();
    }
    let repeated = (1..width.div_ceil(own)).fold(term, |all, _| t.concat(term, all));
    vec![t.trunc(repeated, width), t.zext(term, width), t.sext(term, width)]
}
