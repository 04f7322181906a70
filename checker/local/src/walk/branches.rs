//! Steps at which at least one side is at a branch.

use itertools::Itertools;

use super::{Path, Setback, Step, Walk};
use crate::Side;
use crate::program::{Need, Stop};
use crate::prove::{At, Fact, Goal};
use crate::term::{Kind, Term, Terms};

/// How often the source may fork while the target stands still.
const LONGEST_LEAD: u32 = 10_000;
/// A switch with more cases is decided only by what is evident.
const FEW_CASES: usize = 16;

impl<'w> Walk<'w> {
    fn cases(&self, path: &Path, side: Side) -> Option<&'w [u64]> {
        if let Stop::Branch { cases, .. } = &self.piece(path, side).stop { Some(cases) } else { None }
    }

    pub(super) fn branch(&mut self, mut path: Path) -> Step {
        if let Some(is_flipped) = self.agree(&mut path) {
            return self.fork_both(path, is_flipped);
        }
        if self.seem_to_agree(&mut path) {
            return Err(Setback::Stuck("the conditions differ"));
        }
        if self.twins.is_some() {
            return Err(Setback::Stuck("the branches differ around a convergent operation"));
        }
        let [src_branches, tgt_branches] = Side::BOTH.map(|side| self.cases(&path, side).is_some());
        let src_way = self.decide(&mut path, Side::Src);
        // The source does not run ahead into a loop while the target can follow.
        if (src_way.is_none() || path.has_entered)
            && let Some(exit) = self.decide(&mut path, Side::Tgt)
        {
            return self.follow(path, exit);
        }
        if let Some(exit) = src_way {
            self.leave(&mut path, Side::Src, exit, None);
            return self.arrive(path);
        }
        let condition = self.run(&mut path, Side::Tgt).args.first().copied().filter(|_| tgt_branches);
        let target_leads = self.strategy.target_leads
            && condition.is_some_and(|condition| self.prover.suspects(path.at, Goal::Defined(condition)));
        if src_branches && !target_leads && path.lead.0 < LONGEST_LEAD && path.lead.1 < 2 {
            return self.fork_source(path);
        }
        match condition {
            _ if self.is_skippable(&mut path) => self.skip_event(path),
            Some(condition) => self.fork_target(path, condition),
            None => Err(Setback::Stuck("the source has a loop that the target lacks")),
        }
    }

    /// If both sides are at branches that go the same way, whether the target's has its two exits swapped.
    fn agree(&mut self, path: &mut Path) -> Option<bool> {
        let (ours, theirs) = self.cases(path, Side::Src).zip(self.cases(path, Side::Tgt))?;
        let [src, tgt] = Side::BOTH.map(|side| self.run(path, side));
        let (before, after, is_rigid) = (src.args[0], tgt.args[0], self.twins.is_some());
        let is_constant = self.prover.terms.as_int(before).is_some();
        if ours != theirs || is_constant && src.signature != tgt.signature && !is_rigid {
            return None;
        }
        let may_flip =
            self.prover.terms.ty_of(before) == Terms::BOOL && ours.len() == 1 && !self.programs.is_convergent;
        let contrary = may_flip.then(|| self.prover.terms.not(before));
        let mut options = [(false, before)].into_iter().chain(contrary.map(|term| (true, term))).collect_vec();
        options.sort_by_key(|&(_, term)| term != after);
        let found = options.into_iter().find(|&(_, term)| match is_rigid {
            true => self.prover.shows(path.at, Goal::Refines(term, after)),
            false if self.prover.terms.look_alike(term, after) => {
                self.prover.shows(path.at, Goal::Refines(term, after))
            }
            // Values that one side keeps in memory, or in another form, do not look alike until a loop's head says so.
            false => {
                let is_like = [term, after].iter().all(|&one| matches!(self.prover.terms.kind(one), Kind::Compare(_)))
                    || self.prover.carried.contains(&after);
                self.branches_alike
                    && is_like
                    && !path.heads.is_empty()
                    && self.prover.suspects(path.at, Goal::Refines(term, after))
            }
        });
        found.map(|(is_flipped, _)| is_flipped)
    }

    /// Whether both sides compare operands that look the same, so that nothing but a proof of that will do.
    fn seem_to_agree(&mut self, path: &mut Path) -> bool {
        let both = Side::BOTH.map(|side| self.cases(path, side).and(self.run(path, side).args.first().copied()));
        let ([Some(src), Some(tgt)], terms) = (both, &*self.prover.terms) else { return false };
        let are_alike = |(&a, &b)| terms.look_alike(a, b) && (a == b || !terms.sample(a).iter().all_equal());
        matches!(terms.kind(src), Kind::Compare(_))
            && terms.kind(src) == terms.kind(tgt)
            && terms.args(src).iter().zip(terms.args(tgt)).all(are_alike)
    }

    /// The exit that a side's branch is sure to take.
    pub(super) fn decide(&mut self, path: &mut Path, side: Side) -> Option<usize> {
        let (cases, value) = (self.cases(path, side)?, self.run(path, side).args[0]);
        if let Some(number) = self.prover.terms.as_int(value) {
            return Some(cases.binary_search(&number).unwrap_or(cases.len()));
        }
        let tests = cases.iter().map(|&case| self.prover.terms.is(value, case)).collect_vec();
        let evident = tests.iter().map(|&test| self.prover.evident(path.at, test)).collect_vec();
        if let Some(exit) = evident.iter().position(|&known| known == Some(true)) {
            return Some(exit);
        }
        let open = tests.iter().copied().enumerate().filter(|&(exit, _)| evident[exit].is_none()).collect_vec();
        if open.len() > FEW_CASES || cases.is_empty() {
            return None;
        }
        // A condition that is a phi is decided only way by way.
        let is_phi = matches!(self.prover.terms.kind(value), Kind::Symbol(_));
        let holds = |this: &mut Self, test| {
            if is_phi {
                this.prover.checks(path.at, Goal::holds(test))
            } else {
                this.prover.suspects(path.at, Goal::holds(test))
            }
        };
        let is_default = |this: &mut Self| {
            open.iter().all(|&(_, test)| {
                let contrary = this.prover.terms.not(test);
                holds(this, contrary)
            })
        };
        let exit = open.iter().find(|&&(_, test)| holds(self, test)).map(|&(exit, _)| exit);
        exit.or_else(|| is_default(self).then_some(cases.len()))
    }

    /// The exits that a branch on `value` may take, each with what is then known.
    pub(super) fn ways(&mut self, path: &Path, side: Side, value: Term) -> Vec<(usize, At)> {
        let cases = self.cases(path, side).unwrap_or_default();
        let is_bool = self.prover.terms.ty_of(value) == Terms::BOOL && cases.len() == 1;
        let start = if is_bool { path.at } else { self.prover.assume(path.at, Fact::Defined(value)) };
        let (mut ways, mut default) = (Vec::new(), start);
        for (exit, &case) in cases.iter().enumerate() {
            let test = self.prover.terms.is(value, case);
            match self.prover.evident(start, test) {
                Some(true) => return vec![(exit, start)],
                Some(false) => {}
                None => {
                    let contrary = self.prover.terms.not(test);
                    ways.push((exit, self.prover.assume(start, Fact::True(test))));
                    default = self.prover.assume(default, Fact::True(contrary));
                }
            }
        }
        ways.push((cases.len(), default));
        ways
    }

    fn fork_both(&mut self, mut path: Path, is_flipped: bool) -> Step {
        self.commit(&mut path)?;
        self.prover.doubted.clear();
        let [ours, theirs] = Side::BOTH.map(|side| self.run(&mut path, side).args[0]);
        let cases = self.cases(&path, Side::Tgt).unwrap_or_default();
        for (exit, at) in self.ways(&path, Side::Src, ours) {
            let (mut path, other) = (Path { at, ..path.clone() }, if is_flipped { 1 - exit } else { exit });
            if ours != theirs && cases == [1] && self.prover.terms.ty_of(theirs) == Terms::BOOL {
                let taken = self.prover.terms.is(theirs, 1 - other as u64);
                path.at = self.prover.assume(at, Fact::True(taken));
            }
            self.leave(&mut path, Side::Tgt, other, None);
            self.leave(&mut path, Side::Src, exit, None);
            self.arrive(path)?;
        }
        Ok(())
    }

    pub(super) fn fork_source(&mut self, mut path: Path) -> Step {
        let value = self.run(&mut path, Side::Src).args[0];
        let ways = self.ways(&path, Side::Src, value);
        path.lead.0 += u32::from(ways.len() > 1);
        for (exit, at) in ways {
            let mut path = Path { at, ..path.clone() };
            // The target follows before this path is merged with others, which would blur what decides its way.
            let way = if self.awaits_head(&path) { None } else { self.decide(&mut path, Side::Tgt) };
            if way.is_none()
                && self.branches_alike
                && !self.awaits_head(&path)
                && self.cases(&path, Side::Tgt).is_some()
                && let Some(head) = self.reconsider()
            {
                return Err(Setback::Learnt(head));
            }
            self.leave(&mut path, Side::Src, exit, None);
            let step = match way {
                Some(exit) => self.follow(path, exit),
                None => self.arrive(path),
            };
            self.unless_unreachable(at, step)?;
        }
        Ok(())
    }

    /// Takes the target through the exit that its branch is sure to take.
    fn follow(&mut self, mut path: Path, exit: usize) -> Step {
        // A value that is undef in some bits may miss every case, and yet must not be switched on.
        let value = self.run(&mut path, Side::Tgt).args[0];
        if self.prover.terms.ty_of(value) != Terms::BOOL && exit == self.cases(&path, Side::Tgt).map_or(0, <[_]>::len) {
            path.needs.push((Need::Defined, value));
        }
        self.commit(&mut path)?;
        self.leave(&mut path, Side::Tgt, exit, None);
        self.arrive(path)
    }

    fn fork_target(&mut self, mut path: Path, value: Term) -> Step {
        path.needs.push((Need::Defined, value));
        self.commit(&mut path)?;
        for (exit, at) in self.ways(&path, Side::Tgt, value) {
            let mut path = Path { at, ..path.clone() };
            self.leave(&mut path, Side::Tgt, exit, None);
            self.arrive(path)?;
        }
        Ok(())
    }
}
