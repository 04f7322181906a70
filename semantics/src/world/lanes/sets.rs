//! Sets of lanes, and values that come from other lanes.
//!
//! Lanes that can be listed are spelt out. Among [`Lanes::Any`], the mask of the lanes in which a condition holds is
//! built from one variable for each of its atoms, and whatever else a lane set feeds is a *digest*: a variable for the
//! members and their values. Equal conditions get the same variables, so an operation that a pass left alone is the
//! same term in every run. The variables are tied to their meaning only at the lanes that the checker asks about
//! ([`World::lane_facts`]), which leaves out facts and so may lose a proof.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_term::{Bias, Op, Term};

use super::Lanes;
use crate::value::Scalar;
use crate::world::{World, provenance};

const DIGEST_BITS: u32 = 32;

/// The lanes that execute an operation together with the running one.
#[derive(Clone, Copy)]
pub(crate) struct LaneSet {
    pub(crate) subject: usize,
    /// The running lane gets here.
    pub(crate) guard: Term,
    /// The part of that which may differ between lanes.
    condition: Term,
    token: Term,
}

/// A term that is made of one share from each lane. Two are equal if every lane's shares are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Gathering {
    pub subject: usize,
    /// The running lane uses it.
    pub guard: Term,
    pub whole: Term,
    /// The share of [`World::other_lane`].
    pub share: Term,
    /// The share is that lane's bit of the whole.
    pub is_mask: bool,
}

#[derive(Default)]
pub(crate) struct Sets {
    masks: FxHashMap<Term, Term>,
    /// Each condition that is no combination of others, with its mask.
    atoms: Vec<(Term, Term)>,
    /// Each token that differs between lanes, with the mask of the lanes that share the running one's.
    tokens: Vec<(Term, Term)>,
    gatherings: Vec<Gathering>,
    known: FxHashSet<Gathering>,
    /// The lanes whose values are spelt out.
    read: Vec<Term>,
    /// How many reads are of a lane that differs for each reader.
    varying_reads: usize,
}

impl World<'_> {
    /// An arbitrary lane of the wave. It may be the running one, and need not be active.
    pub fn other_lane(&self) -> Term {
        self.t.var("wave.other", self.lane_bits(), Bias::Small, 0)
    }

    fn active(&self) -> Term {
        self.t.var("wave.active", self.wave_size(), Bias::Ones, 0)
    }

    /// The bit of a mask at a lane's number.
    pub(crate) fn has_lane(&self, mask: Term, number: Term) -> Term {
        let t = self.t;
        t.bit(t.lshr(mask, t.zext_or_trunc(number, t.width(mask))), 0)
    }

    /// Whether a barrier between two steps joins the running lane and the one with this index.
    pub fn barrier_between(&self, subject: usize, steps: (u32, u32), index: usize) -> Term {
        let barriers = self.wave.meetings.iter().filter(|meeting| meeting.is_barrier && meeting.subject == subject);
        let between = barriers.filter(|barrier| steps.0 < barrier.at.step && barrier.at.step < steps.1);
        self.t.any(between.map(|barrier| self.t.and(barrier.guard, barrier.members[index])))
    }

    /// Whether an access at a flat address is to memory that all lanes share.
    pub fn is_shared_by_lanes(&self, provenance: Term, address: Term) -> Term {
        let t = self.t;
        t.not(t.or(provenance::is_local(t, provenance), self.is_private(address)))
    }

    pub(crate) fn lane_set(&mut self, subject: usize, guard: Term, token: Term) -> LaneSet {
        let (t, guard) = (self.t, self.unstalled(guard));
        let token = if self.varies(token) { self.unstalled(token) } else { Term::TRUE };
        // What is the same for all lanes holds for them all if it does for the running one.
        let conjuncts = if t.op(guard) == Op::And { t.children(guard).to_vec() } else { vec![guard] };
        let condition = t.all(conjuncts.into_iter().filter(|&conjunct| self.varies(conjunct)));
        LaneSet { subject, guard, condition, token }
    }

    pub(crate) fn is_member(&mut self, set: LaneSet, lane: Term) -> Term {
        let t = self.t;
        t.and(self.in_lane(set.condition, lane), t.eq(self.in_lane(set.token, lane), set.token))
    }

    /// The mask of the members in which a condition holds.
    pub(crate) fn mask_where(&mut self, set: LaneSet, condition: Term) -> Term {
        let (t, size, condition) = (self.t, self.wave_size(), self.unstalled(condition));
        if condition == Term::FALSE {
            return t.zero(size);
        }
        if !matches!(self.setup.lanes, Lanes::Any { .. }) {
            return self.listed_lanes().into_iter().fold(t.zero(size), |mask, lane| {
                let holds = t.and(self.is_member(set, lane), self.in_lane(condition, lane));
                t.or(mask, t.shl(t.zext(holds, size), t.zext(self.lane_number(lane), size)))
            });
        }
        let mut mask = t.and(self.active(), t.and(self.mask_of(set.condition), self.mask_of(condition)));
        if set.token != Term::TRUE {
            let symbol = t.symbol(&format!("wave.token.{}", set.token.index()), size, Bias::Ones, 0);
            let sharing = (set.token, t.apply(symbol, &[set.token]));
            if !self.wave.sets.tokens.contains(&sharing) {
                self.wave.sets.tokens.push(sharing);
            }
            mask = t.and(mask, sharing.1);
        }
        self.gather(set, mask, self.has_lane(mask, self.other_lane()), true);
        mask
    }

    /// The mask of all lanes, active or not, in which a condition holds.
    fn mask_of(&mut self, condition: Term) -> Term {
        let (t, size) = (self.t, self.wave_size());
        let connects = |term| matches!(t.op(term), Op::Not | Op::And | Op::Or | Op::Xor | Op::Ite);
        let open = |term| self.varies(term) && connects(term) && !self.wave.sets.masks.contains_key(&term);
        for term in t.reachable(&[condition], open) {
            let parts = t.children(term).into_iter().map(|part| self.mask_of_part(part)).collect_vec();
            let mask = match (t.op(term), &parts[..]) {
                (Op::Ite, &[pick, then, otherwise]) => t.or(t.and(pick, then), t.and(t.not(pick), otherwise)),
                (op, _) => t.build(op, size, &parts),
            };
            self.wave.sets.masks.insert(term, mask);
        }
        self.mask_of_part(condition)
    }

    fn mask_of_part(&mut self, part: Term) -> Term {
        let (t, size) = (self.t, self.wave_size());
        if !self.varies(part) {
            return t.ite(part, t.ones(size), t.zero(size));
        }
        let Sets { masks, atoms, .. } = &mut self.wave.sets;
        *masks.entry(part).or_insert_with(|| {
            let mask = t.var(&format!("wave.mask.{}", part.index()), size, Bias::Edge, 0);
            atoms.push((part, mask));
            mask
        })
    }

    fn gather(&mut self, set: LaneSet, whole: Term, share: Term, is_mask: bool) {
        let gathering = Gathering { subject: set.subject, guard: set.guard, whole, share, is_mask };
        if self.wave.sets.known.insert(gathering) {
            self.wave.sets.gatherings.push(gathering);
        }
    }

    /// A term that tells which lanes are members, and what `value` is in each.
    pub(crate) fn digest(&mut self, set: LaneSet, value: Term) -> Term {
        let (t, value) = (self.t, self.unstalled(value));
        let share = |w: &mut World, lane| {
            let member = w.is_member(set, lane);
            t.concat(member, t.ite(member, w.in_lane(value, lane), t.zero(t.width(value))))
        };
        let listed = self.listed_lanes().into_iter().map(|lane| share(self, lane));
        if let Some(spelt_out) = listed.reduce(|low, high| t.concat(high, low)) {
            return spelt_out;
        }
        let name = format!("wave.digest.{}.{}.{}", set.condition.index(), set.token.index(), value.index());
        let digest = t.apply(t.symbol(&name, DIGEST_BITS, Bias::Edge, 0), &[set.token]);
        let share = share(self, self.other_lane());
        let active = self.has_lane(self.active(), self.other_lane());
        self.gather(set, digest, t.ite(active, share, t.zero(t.width(share))), false);
        digest
    }

    /// Whether a read of the lane with this number is a function of a digest, rather than spelt out.
    pub(crate) fn digests_read(&self, number: Term) -> bool {
        self.setup.lanes == Lanes::Any { follow_reads: false } && self.varies(number) && number != self.own_lane()
    }

    /// A member's scalar, by that lane's number. Meaningless for any other lane.
    pub(crate) fn read_lane(&mut self, set: LaneSet, scalar: Scalar, number: Term) -> Scalar {
        let t = self.t;
        if !scalar.terms().iter().any(|&term| self.varies(term)) || number == self.own_lane() && self.varies(number) {
            return scalar;
        }
        let scalar = scalar.map(|term| self.unstalled(term));
        if let Some((&first, others)) = self.listed_lanes().split_first() {
            let first = self.scalar_in_lane(scalar, first);
            return others.iter().fold(first, |rest, &lane| {
                Scalar::select(t, t.eq(self.lane_number(lane), number), self.scalar_in_lane(scalar, lane), rest)
            });
        }
        self.wave.sets.varying_reads += usize::from(self.varies(number));
        if !self.digests_read(number) {
            if !self.wave.sets.read.contains(&number) {
                self.wave.sets.read.push(number);
            }
            return self.scalar_in_lane(scalar, number);
        }
        let bits = t.ite(scalar.poison, t.zero(t.width(scalar.bits)), scalar.bits);
        let digest = self.digest(set, t.concat(scalar.poison, t.concat(bits, scalar.provenance)));
        let width = t.width(bits);
        let poison = self.flag(&format!("wave.read.poison:{width}"), &[digest, number]);
        Scalar {
            bits: self.input(&format!("wave.read:{width}"), &[digest, number], width, Bias::Edge),
            poison: if scalar.poison == Term::FALSE { Term::FALSE } else { poison },
            provenance: Term::FALSE,
        }
    }

    /// The masks and digests that the runs use, each run's in the order of execution.
    pub fn gatherings(&self) -> &[Gathering] {
        &self.wave.sets.gatherings
    }

    /// The lanes whose values the running one reads.
    pub fn lanes_read(&self) -> &[Term] {
        &self.wave.sets.read
    }

    /// How many reads are of a lane that differs for each reader.
    pub fn varying_reads(&self) -> usize {
        self.wave.sets.varying_reads
    }

    /// What every wave satisfies at the running lane and these others, given `truths` about each active lane.
    pub fn lane_facts(&mut self, others: &[Term], truths: &[Term]) -> Vec<Term> {
        let (t, own) = (self.t, self.own_lane());
        let mut facts = vec![self.has_lane(self.active(), own)];
        let lanes = [own].into_iter().chain(others.iter().copied()).unique().collect_vec();
        let truths = t.all(truths.iter().copied().filter(|&truth| self.varies(truth)));
        for &lane in &lanes {
            for (atom, mask) in self.wave.sets.atoms.clone() {
                facts.push(t.eq(self.has_lane(mask, lane), self.in_lane(atom, lane)));
            }
            for ((token, sharing), &observer) in self.wave.sets.tokens.clone().into_iter().cartesian_product(&lanes) {
                let same = t.eq(self.in_lane(token, lane), self.in_lane(token, observer));
                let sharing = self.in_lane(sharing, observer);
                facts.push(t.eq(self.has_lane(sharing, lane), same));
            }
            if lane != own {
                facts.push(t.implies(self.has_lane(self.active(), lane), self.in_lane(truths, lane)));
            }
        }
        facts
    }
}
