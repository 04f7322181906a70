//! Both sides executed in one world, with what must be shown of them.

use rustc_hash::FxHashSet;
use tv_semantics::{Behaviour, Setup, Stop, mark};
use tv_term::{Term, Terms};

use crate::compare::consistency;
use crate::compare::excuses::Excuses;
use crate::compare::obligations::{Builder, Obligations};
use crate::joint::{Joint, Matching};
use crate::outcome::Side;
use crate::pair::Pair;

pub(crate) struct Encoding<'t> {
    pub w: Joint<'t>,
    pub src: Behaviour,
    pub tgt: Behaviour,
    pub obligations: Obligations,
    /// What is assumed beside the world's axioms: that the source is defined, and the facts that models have called for.
    pub facts: Vec<Term>,
    pub excuses: Excuses,
}

impl<'t> Encoding<'t> {
    pub fn new(t: &'t Terms, pair: &'t Pair<'t>, setup: Setup) -> Result<Encoding<'t>, Stop> {
        Encoding::matched(t, pair, setup, Matching::default())
    }

    pub fn matched(t: &'t Terms, pair: &'t Pair<'t>, setup: Setup, matching: Matching) -> Result<Encoding<'t>, Stop> {
        let mut w = Joint::matched(t, pair, setup, matching);
        let tgt = w.execute(Side::Tgt);
        // Of two unsupported constructs, the source's is the one to name.
        let src = w.execute(Side::Src)?;
        Encoding::of(w, src, tgt?)
    }

    pub fn of(mut w: Joint<'t>, src: Behaviour, tgt: Behaviour) -> Result<Encoding<'t>, Stop> {
        let t = w.t;
        let excuses = Excuses::new(&mut w, &src, &tgt);
        let facts = src.undefined.iter().map(|one| t.not(excuses.of(t, one.holds, one.holds))).collect();
        let mut encoding = Encoding { w, src, tgt, obligations: Obligations::default(), facts, excuses };
        encoding.builder().build();
        match consistency::chosen_promises(&mut encoding.w, &encoding.src, &encoding.excuses) {
            Ok(facts) => encoding.facts.extend(facts),
            Err(at) => {
                encoding.builder().doubt(Term::TRUE, Side::Src, at, "whether a choice breaks a promise about aliasing")
            }
        }
        encoding.place_source_locals();
        encoding.w.finished().map(|()| encoding)
    }

    pub fn builder(&mut self) -> Builder<'_, 't> {
        Builder { w: &mut self.w, src: &self.src, tgt: &self.tgt, out: &mut self.obligations }
    }

    fn place_source_locals(&mut self) {
        let t = self.w.t;
        if !self.w.matching.free_addresses.is_empty() {
            let is_free = |bounds: [Term; 4], _| bounds.iter().any(|&bound| t.marks(bound) & mark::CHOSEN != 0);
            let facts = consistency::disjointness(&mut self.w, [&self.src, &self.tgt], is_free);
            self.w.placements.extend(facts);
        }
        // The source may put a local that nothing else observes anywhere, so away from what it is compared with.
        let tgt = self.tgt.objects.iter().filter(|object| consistency::is_observed(object));
        let src = self.src.objects.iter().filter(|object| object.shared || object.exposed);
        let fixed: FxHashSet<_> = tgt.chain(src).map(|object| object.id).collect();
        if self.w.setup.pins.is_none() {
            self.facts
                .extend(self.src.unequal.iter().filter(|(object, _)| !fixed.contains(object)).map(|unequal| unequal.1));
        }
    }

    /// What holds of every run that matters, bounds aside.
    pub fn assumptions(&self) -> Vec<Term> {
        self.w.axioms.iter().chain(&self.facts).copied().collect()
    }

    /// That the source stays within the bounds.
    pub fn within_bounds(&self) -> impl Iterator<Item = Term> {
        self.src.cuts.iter().map(|cut| self.w.t.not(cut.holds))
    }

    /// The goals, with each comparison that involves undef replaced by what is known of it.
    pub fn goals(&self) -> Vec<Term> {
        let mut goals: Vec<Term> = self.obligations.goals.iter().map(|goal| goal.holds).collect();
        let known =
            self.obligations.comparisons.iter().map(|comparison| (comparison.placeholder, comparison.instances));
        self.w.t.substitute(&mut goals, &known.collect());
        goals
    }
}
