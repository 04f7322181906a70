//! Refinement of values by their form.

use rustc_hash::FxHashSet;
use tv_parser::ir::{CastOp, Type};

use super::{At, Doubt, Fact, Goal, Outcome, Prover, Scope, outcome};
use crate::term::{Kind, Term, Terms};

/// Aggregates with more members are not compared one member at a time.
const MOST_MEMBERS: usize = 64;

/// How many operations on vectors are taken lane by lane in one goal.
const LANEWISE_DEPTH: u32 = 4;

impl Prover<'_> {
    fn refines(&mut self, at: At, src: Term, tgt: Term) -> bool {
        self.prove(at, Goal::refines(self.terms, src, tgt))
    }

    pub(super) fn refine_values(&mut self, at: At, src: Term, tgt: Term) -> Outcome {
        let (ours, theirs) = (self.terms.head(src), self.terms.head(tgt));
        outcome(ours.ty == theirs.ty)?;
        if matches!(ours.kind, Kind::Poison | Kind::Undef) && self.may_be_uncaptured(tgt) {
            return Err(Doubt(self.joined.get(&tgt).copied()));
        }
        if ours.kind == Kind::Poison || src == Terms::TRUE && self.follows_from_a_fact(at, tgt) {
            return Ok(());
        }
        let first = |terms: &Terms, term| terms.args(term)[0];
        match (ours.kind, theirs.kind) {
            (Kind::Int(_), Kind::Int(_)) => return Err(Doubt(None)),
            (Kind::Undef, Kind::Fill) if self.terms.as_int(first(self.terms, tgt)).is_some() => return Ok(()),
            (Kind::Undef, _)
                if theirs.kind != Kind::Bytes
                    && self.terms.width(ours.ty).is_none()
                    && self.prove(at, Goal::Defined(tgt)) =>
            {
                return Ok(());
            }
            (Kind::Within(..) | Kind::Aligned(_), _)
                if !self.terms.is_arithmetic(tgt) || first(self.terms, src) == tgt =>
            {
                return outcome(self.refines(at, first(self.terms, src), tgt))
                    .or_else(|_| self.lemma(at, Goal::Refines(src, tgt)));
            }
            (_, Kind::Frozen(_)) if self.refines(at, src, first(self.terms, tgt)) => return Ok(()),
            _ => {}
        }
        let later = (self.simplified(at, src, false), self.simplified(at, tgt, true));
        if later != (src, tgt) && self.refines(at, later.0, later.1) {
            return Ok(());
        }
        if let Some((src, tgt)) = self.typed_alike(src, tgt) {
            return outcome(self.refines(at, src, tgt));
        }
        if theirs.kind != Kind::Load
            && let Some(either) = self.load_either(at, src)
            && self.refines(at, either, tgt)
        {
            return Ok(());
        }
        match (ours.kind, theirs.kind) {
            (Kind::Load, Kind::Load) if self.refine_loads(at, src, tgt) => return Ok(()),
            (Kind::Load, Kind::Load) | (Kind::Frozen(_), _) => {}
            (Kind::Reload, Kind::Reload) => {
                let (before, after) = (self.terms.args(src).clone(), self.terms.args(tgt).clone());
                if before[2] == after[2]
                    && self.refines(at, before[1], after[1])
                    && self.refines(at, before[0], after[0])
                {
                    return Ok(());
                }
            }
            (Kind::Reload, _) if self.refines(at, first(self.terms, src), tgt) => return Ok(()),
            _ if (ours.allows(theirs) || self.keeps_flags(at, src, theirs)) && self.refine_operands(at, src, tgt) => {
                return Ok(());
            }
            (Kind::Binary(_) | Kind::Compare(_) | Kind::Cast(_), _)
                if matches!(self.terms.spelled(ours.ty), Type::Vector(_)) =>
            {
                let [src, tgt] = [src, tgt].map(|vector| self.terms.lane(vector, LANEWISE_DEPTH));
                return outcome(self.picks_alike(at, src, tgt) && self.refines(at, src, tgt));
            }
            (Kind::Insert(_), _) | (_, Kind::Insert(_)) if self.has_free_members(at, src, tgt) => {
                return outcome(self.refine_members(at, src, tgt));
            }
            _ => {}
        }
        // Operands that look different may still be equal here, and a lemma does not always pair the uses of undef rightly.
        let (before, after) = (self.terms.inputs(src).to_vec(), self.terms.inputs(tgt).to_vec());
        let is_near = !matches!(ours.kind, Kind::Reload | Kind::Frozen(_))
            && (before.len() > 1 || ours.kind == Kind::Cast(CastOp::IntToPtr))
            && before.iter().zip(&after).filter(|(a, b)| a != b).count() == 1
            && (ours.allows(theirs) || self.keeps_flags(at, src, theirs));
        let by_operands =
            |this: &mut Self| is_near && before.iter().zip(&after).all(|(&src, &tgt)| this.refines(at, src, tgt));
        // A lemma on pointers is much the larger.
        if matches!(ours.kind, Kind::Offset(_)) && by_operands(self) {
            return Ok(());
        }
        self.lemma(at, Goal::Refines(src, tgt)).or_else(|doubt| outcome(by_operands(self)).or(Err(doubt)))
    }

    /// The arm of a select whose condition is evident, or a load with what is known by now. The result refines the term, and is the very
    /// same value if it `must_be_same`.
    pub(super) fn simplified(&mut self, at: At, term: Term, must_be_same: bool) -> Term {
        match (self.terms.kind(term), &self.terms.args(term)[..]) {
            (Kind::Select, &[condition, then, otherwise]) => {
                self.evident(at, condition).map_or(term, |holds| if holds { then } else { otherwise })
            }
            _ => self.forward_again(at, term, must_be_same),
        }
    }

    /// Whether the condition is a fact, or refines one of the latest.
    fn follows_from_a_fact(&mut self, at: At, condition: Term) -> bool {
        let alike = |point| match self.facts.fact(point) {
            Fact::True(fact)
                if self.terms.look_alike(fact, condition) && self.terms.kind(fact) == self.terms.kind(condition) =>
            {
                Some(fact)
            }
            _ => None,
        };
        let fact = self.facts.conditions(at).take(3).find_map(alike);
        self.evident(at, condition) == Some(true)
            || fact.is_some_and(|fact| {
                self.terms.head(fact).allows(self.terms.head(condition)) && self.refine_operands(at, fact, condition)
            })
    }

    /// For the same operation: whether the operands refine. Arithmetic on operands that look different is left to a lemma.
    pub fn refine_operands(&mut self, at: At, src: Term, tgt: Term) -> bool {
        let (ours, mut theirs) = (self.terms.args(src).clone(), self.terms.args(tgt).clone());
        let alike = |terms: &Terms, theirs: &[Term]| {
            ours.iter().zip(theirs).filter(|(a, b)| terms.look_alike(**a, **b)).count()
        };
        if self.terms.head(src).commutes() && alike(self.terms, &[theirs[1], theirs[0]]) > alike(self.terms, &theirs) {
            theirs.swap(0, 1);
        }
        !ours.is_empty()
            && (alike(self.terms, &theirs) == ours.len() || !self.terms.is_arithmetic(src))
            && ours.into_iter().zip(theirs).all(|(src, tgt)| self.refines(at, src, tgt))
    }

    fn refine_loads(&mut self, at: At, src: Term, tgt: Term) -> bool {
        let (ours, theirs) = (self.terms.args(src).clone(), self.terms.args(tgt).clone());
        self.refines(at, ours[1], theirs[1])
            && (ours[0] == theirs[0] || {
                let tag = self.tag_at(at, src);
                !self.may_be_only_in_source(ours[1], tag) && self.refines(at, ours[0], theirs[0])
                    || self.prove(at, Goal::Memory(ours[0], theirs[0], Scope::Only(ours[1], self.size_of(src), tag)))
            })
    }

    /// Whether, in a proof about one lane, the source would pick the same use of each vector in all lanes. It must, if one use
    /// of undef may decide several of them. It has no other choice if the target has at most one use that may be of that vector.
    fn picks_alike(&self, at: At, src: Term, tgt: Term) -> bool {
        let [ours, theirs] = [src, tgt].map(|lane| {
            let (mut vectors, mut pending) = (Vec::new(), vec![lane]);
            while let Some(term) = pending.pop() {
                let list = if self.terms.kind(term) == Kind::Lane { &mut vectors } else { &mut pending };
                list.extend(self.terms.args(term));
            }
            vectors
        });
        let is_constant = |vector| matches!(self.terms.kind(vector), Kind::Poison | Kind::Undef | Kind::Constant(_));
        ours.iter().all(|&own| {
            let may_be_own = |&&other: &&Term| other == own || !ours.contains(&other) && !is_constant(other);
            is_constant(own)
                || matches!(self.terms.kind(own), Kind::Param(_) | Kind::Load)
                || self.is_solid(at, own, 2)
                || theirs.iter().filter(may_be_own).count() <= 1
        })
    }

    /// Whether the members of `src` vary apart from each other wherever those of `tgt` do. One use of undef may decide several.
    fn has_free_members(&self, at: At, src: Term, tgt: Term) -> bool {
        let [(base, ours), (other, theirs)] = [src, tgt].map(|mut whole| {
            let mut inserted: FxHashSet<u32> = FxHashSet::default();
            while let Kind::Insert(index) = self.terms.kind(whole) {
                inserted.insert(index);
                whole = self.terms.args(whole)[0];
            }
            (whole, inserted)
        });
        let count = match self.terms.spelled(self.terms.ty_of(src)) {
            Type::Struct(record) => record.fields.len() as u64,
            Type::Array(array) => array.len,
            Type::Vector(vector) => u64::from(vector.len),
            _ => return false,
        };
        count <= ours.len() as u64 + 1
            || matches!(self.terms.kind(base), Kind::Poison | Kind::Undef | Kind::Constant(_) | Kind::Param(_))
            || base == other && theirs.is_subset(&ours)
            || self.is_solid(at, base, 2)
    }

    fn refine_members(&mut self, at: At, src: Term, tgt: Term) -> bool {
        let members = match self.terms.spelled(self.terms.ty_of(src)) {
            Type::Struct(record) if record.fields.len() <= MOST_MEMBERS => record.fields.clone(),
            Type::Array(array) if array.len <= MOST_MEMBERS as u64 => vec![array.element.clone(); array.len as usize],
            Type::Vector(vector) if !vector.scalable && vector.len as usize <= MOST_MEMBERS => {
                vec![vector.element.clone(); vector.len as usize]
            }
            _ => return false,
        };
        (0..).zip(members).all(|(index, ty)| {
            let ty = self.terms.ty(&ty);
            let [src, tgt] = [src, tgt].map(|whole| self.terms.make(Kind::Extract(index), ty, &[whole]));
            self.refines(at, src, tgt)
        })
    }

    /// Whether the operation `tgt`, which makes a choice, has no choices that `src` lacks.
    pub fn has_choices_of(&mut self, at: At, src: Term, tgt: Term) -> bool {
        self.patience = 8;
        src == tgt || self.terms.head(src).allows(self.terms.head(tgt)) && self.refine_operands(at, src, tgt)
    }
}
