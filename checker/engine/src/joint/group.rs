//! From the behaviour of the running lane to that of all the lanes that can be listed.

use itertools::Itertools;
use tv_semantics::{Behaviour, Condition, Touch};
use tv_term::Term;

use crate::joint::Joint;
use crate::outcome::Side;

impl Joint<'_> {
    /// A condition as it holds in some lane.
    pub fn in_some_lane(&mut self, condition: Term) -> Term {
        let each = self.listed_lanes().into_iter().map(|lane| self.in_lane(condition, lane)).collect_vec();
        self.t.any(each)
    }

    /// The accesses of every lane.
    pub fn touches_of_all(&mut self, touches: &[Touch]) -> Vec<Touch> {
        let pairs = self.listed_lanes().into_iter().cartesian_product(touches);
        pairs.map(|(lane, touch)| self.touch_in_lane(touch, lane)).collect()
    }

    fn touch_in_lane(&mut self, touch: &Touch, lane: Term) -> Touch {
        let [guard, address, size, provenance] =
            [touch.guard, touch.address, touch.size, touch.provenance].map(|term| self.in_lane(term, lane));
        Touch { guard, address, size, provenance, ..*touch }
    }

    /// The axioms in every lane; that the lanes are distinct; and that no other lane than the running one stalls.
    pub fn group_axioms(&mut self, sides: [&Behaviour; 2]) -> Vec<Term> {
        let (t, own, lanes) = (self.t, self.own_lane(), self.listed_lanes());
        let numbers = lanes.iter().map(|&lane| self.lane_number(lane));
        let mut axioms = numbers.tuple_combinations().map(|(a, b)| t.ne(a, b)).collect_vec();
        // The lanes are alike, so any one will do unless the source's choices tell them apart.
        let eligible = if self.setup.free_choices { &lanes[..] } else { &lanes[..1] };
        axioms.push(t.any(eligible.iter().map(|&lane| t.eq(own, lane))));
        let stalls = sides.iter().flat_map(|side| &side.stalls).map(|stall| stall.stalls.holds).collect_vec();
        let mut answers = t.reachable(&stalls, |term| self.varies(term));
        answers.retain(|&term| self.is_stall(term));
        for &lane in &lanes {
            axioms.extend(self.axioms.clone().into_iter().map(|axiom| self.in_lane(axiom, lane)));
            axioms.extend(answers.iter().map(|&stalls| t.implies(self.in_lane(stalls, lane), t.eq(own, lane))));
        }
        axioms
    }

    /// When an access of the running lane overlaps another lane's with no barrier between them. One of the two writes;
    /// with `writes_only`, both do.
    pub fn lane_races(&mut self, side: Side, touches: &[Touch], writes_only: bool) -> Vec<Condition> {
        let (t, own) = (self.t, self.own_lane());
        let counts = |touch: &&Touch| !writes_only || touch.writes && !touch.volatile;
        let touches = touches.iter().filter(counts).map(|touch| Touch { guard: self.is_common(touch), ..*touch });
        let touches = touches.filter(|touch| touch.guard != Term::FALSE).collect_vec();
        let mut races = Vec::new();
        for (position, later) in touches.iter().enumerate() {
            let mut ways = Vec::new();
            let earlier = touches[..=position].iter().filter(|earlier| earlier.writes || later.writes);
            for (earlier, (index, lane)) in earlier.cartesian_product(self.listed_lanes().into_iter().enumerate()) {
                let ordered = self.barrier_between(side as usize, (earlier.at.step, later.at.step), index);
                if ordered == Term::TRUE || self.tick() {
                    continue;
                }
                let other = self.touch_in_lane(earlier, lane);
                let starts_in =
                    |a: &Touch, b: &Touch| t.and(t.ult(t.sub(a.address, b.address), b.size), t.not(t.is_zero(a.size)));
                let overlap = t.or(starts_in(later, &other), starts_in(&other, later));
                ways.push(t.all([t.ne(own, lane), other.guard, overlap, t.not(ordered)]));
            }
            let holds = t.and(later.guard, t.any(ways));
            let reason = "races with another lane".into();
            races.extend((holds != Term::FALSE).then_some(Condition {
                holds,
                at: later.at,
                reason,
                needs_undef: false,
            }));
        }
        races
    }
}
