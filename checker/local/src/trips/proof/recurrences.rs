//! Guesses about one loop: its phis as formulas of the number of trips so far, and the trip at which it ends.
//!
//! Nothing here is trusted, but that a formula is one function of that number. Whoever uses a guess proves it by induction.

use itertools::Itertools;
use tv_integers::{Algebra, Cond, Range, Sum};
use tv_parser::ir::{BinaryOp, IntPredicate, Op, Operand, ValueId};

use crate::Side;
use crate::trips::machine::{Calculator, Cursor, Descent, Known, Lanes, Machine, Peek, Sort, Val, Value, View};
use crate::trips::text::{Loop, Phi};

/// The number of trips is below this, or else counts only modulo it: formulas have at most 64 bits.
pub(super) const MOST: i128 = 1 << 66;

/// The first value, and multiples of `n` and of `n` choose 2.
#[derive(Clone)]
struct Formula {
    /// The values of the first trips.
    samples: [Val; 3],
    differences: [Sum; 2],
}

/// A loop as it is entered.
#[derive(Clone)]
pub(super) struct Recurrences<'r> {
    pub side: Side,
    pub cycle: &'r Loop,
    pub cursor: Cursor,
    /// For the phis that have them, one for each lane.
    formulas: Vec<(ValueId, Vec<Formula>)>,
}

/// `base - step * n >= 0`, with a positive step.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Bound {
    pub base: Sum,
    pub step: i128,
}

impl Bound {
    pub fn at(self, c: &mut Calculator, trips: Sum) -> Cond {
        let left = c.algebra().add_scaled(self.base, -self.step, trips);
        c.algebra().at_least(left, 0)
    }
}

/// A test that may end the loop.
pub(super) struct Exit {
    /// The number of the trip in which it does.
    pub last: Sum,
    /// The test comes out even there, rather than being stepped over.
    pub is_hit: Cond,
    /// What it compares in the first trip, if `last` and that tell the difference of the two.
    pub compared: Option<[Val; 2]>,
}

pub(super) fn any_trips(machine: &mut Machine) -> Sum {
    machine.values.algebra.unknown(Range::new(0, MOST))
}

impl Formula {
    fn through(c: &mut Calculator, samples: [Val; 3]) -> Option<Formula> {
        let Value { sort: sort @ (Sort::Bits(2..=64) | Sort::Pointer), object, .. } = c.values[samples[0]] else {
            return None;
        };
        let mut row = samples.map(|value| c.values[value].bits).to_vec();
        let differences = [(); 2].map(|()| {
            row = row.iter().tuple_windows().map(|(&a, &b)| c.algebra().sub(b, a)).collect();
            c.algebra().reduce(row[0], sort.width())
        });
        let own = c.values.leaves(samples[0]);
        let fits =
            |&one: &Val| c.values[one].object == object && c.values.leaves(one).iter().all(|leaf| own.contains(leaf));
        samples.iter().all(fits).then_some(Formula { samples, differences })
    }

    /// What each trip adds, if that is a constant.
    fn step(&self, algebra: &Algebra) -> Option<i128> {
        algebra.as_constant(self.differences[0]).filter(|_| self.differences[1] == Sum::ZERO)
    }

    fn at(&self, c: &mut Calculator, trips: Sum) -> Val {
        let first = c.values[self.samples[0]].clone();
        let (algebra, width) = (c.algebra(), first.sort.width());
        let linear = algebra.mul_modulo(self.differences[0], trips, width);
        let mut bits = algebra.add(first.bits, linear);
        if self.differences[1] != Sum::ZERO {
            let before = algebra.offset(trips, -1);
            let twice = algebra.mul_modulo(trips, before, width + 1);
            let pairs = algebra.quotient(twice, 2);
            let quadratic = algebra.mul_modulo(self.differences[1], pairs, width);
            bits = algebra.add(bits, quadratic);
        }
        let (descent, parents) =
            if self.step(algebra).is_some() { (Descent::Injective, 1) } else { (Descent::Plain, 3) };
        let leaves = c.values.leaves(self.samples[0]);
        c.values.add(Value { bits, descent, parents: self.samples[..parents].into(), leaves, ..first })
    }
}

impl<'r> Recurrences<'r> {
    pub fn guess(machine: &mut Machine, known: &mut Known, side: Side, cycle: &'r Loop, cursor: &Cursor) -> Self {
        let mut this = Recurrences { side, cycle, cursor: cursor.clone(), formulas: Vec::new() };
        let phis = machine.texts[side].phis(cycle.header).collect_vec();
        let mut trips = vec![phis.iter().map(|phi| cursor.registers.get(&phi.value).cloned()).collect_vec()];
        for trip in 0..2 {
            let mut peek = this.peek(phis.iter().map(|phi| phi.value).zip(trips[trip].clone()));
            trips.push(phis.iter().map(|&phi| machine.peek(known, &mut peek, this.next(phi)?)).collect());
        }
        for (index, phi) in phis.iter().enumerate() {
            let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(|trip| trips[trip][index].clone()) else {
                continue;
            };
            let lanes =
                (0..a.len()).map(|lane| Formula::through(&mut machine.with(known), [a[lane], b[lane], c[lane]]));
            this.formulas.extend(lanes.collect::<Option<_>>().map(|lanes| (phi.value, lanes)));
        }
        // Any three values lie on some formula.
        let trips = any_trips(machine);
        let later = machine.values.algebra.offset(trips, 1);
        loop {
            let (mut peek, expected) = (this.at(machine, known, trips), this.values(machine, known, later));
            let is_wrong = |(value, expected): &(ValueId, Lanes)| {
                let next = phis.iter().find(|phi| phi.value == *value).and_then(|&phi| this.next(phi));
                let found = next.and_then(|next| machine.peek(known, &mut peek, next));
                found.is_none_or(|found| {
                    found.iter().zip(expected.iter()).any(|(&a, &b)| machine.values[a].bits != machine.values[b].bits)
                })
            };
            let wrong = expected.into_iter().filter(is_wrong).map(|one| one.0).collect_vec();
            if wrong.is_empty() {
                return this;
            }
            wrong.into_iter().for_each(|value| this.forget(value));
        }
    }

    /// What the phi is after a trip.
    pub fn next<'a>(&self, phi: Phi<'a>) -> Option<&'a Operand> {
        self.cycle.latches.iter().map(|&latch| phi.from(latch)).all_equal_value().ok()?
    }

    /// How many phis have formulas.
    pub fn count(&self) -> usize {
        self.formulas.len()
    }

    pub fn without_formulas(self) -> Self {
        Recurrences { formulas: Vec::new(), ..self }
    }

    pub fn forget(&mut self, phi: ValueId) {
        self.formulas.retain(|one| one.0 != phi);
    }

    /// The constant steps of the scalar phis, with their first values.
    pub fn steps(&self, machine: &Machine) -> Vec<(Val, i128)> {
        let step = |lanes: &[Formula]| match lanes {
            [only] => Some((only.samples[0], only.step(&machine.values.algebra).filter(|&step| step != 0)?)),
            _ => None,
        };
        self.formulas.iter().filter_map(|one| step(&one.1)).collect()
    }

    /// The phis that have formulas, after so many trips. That number must be solid.
    pub fn values(&self, machine: &mut Machine, known: &mut Known, trips: Sum) -> Vec<(ValueId, Lanes)> {
        let mut c = machine.with(known);
        self.formulas
            .iter()
            .map(|(phi, lanes)| (*phi, lanes.iter().map(|lane| lane.at(&mut c, trips)).collect()))
            .collect()
    }

    fn peek(&self, phis: impl IntoIterator<Item = (ValueId, Option<Lanes>)>) -> Peek<'_> {
        Peek { side: self.side, cycle: self.cycle, cursor: &self.cursor, values: phis.into_iter().collect() }
    }

    pub fn at(&self, machine: &mut Machine, known: &mut Known, trips: Sum) -> Peek<'_> {
        self.peek(self.values(machine, known, trips).into_iter().map(|(phi, lanes)| (phi, Some(lanes))))
    }

    /// A scalar in the first trip, and the constant that the second adds to it.
    pub fn motion(&self, machine: &mut Machine, known: &mut Known, operand: &Operand) -> Option<(Val, i128)> {
        let [first, second] = [Sum::ZERO, Sum::ONE].map(|trips| {
            let mut peek = self.at(machine, known, trips);
            machine.peek(known, &mut peek, operand).filter(|lanes| lanes.len() == 1).map(|lanes| lanes[0])
        });
        let [a, b] = [first?, second?].map(|value| machine.values[value].clone());
        let algebra = &mut machine.values.algebra;
        let step = algebra.sub(b.bits, a.bits);
        let step = algebra.reduce(step, a.sort.width());
        // An index that is narrower than an address is taken not to wrap.
        let step = algebra.reduce(step, a.sort.width().min(32));
        Some((first?, algebra.as_constant(step)?))
    }

    pub fn exits(&self, machine: &mut Machine, known: &mut Known) -> Vec<Exit> {
        let (text, mut exits) = (&machine.texts[self.side], Vec::new());
        let mut pending = Vec::new();
        for &(from, to) in &self.cycle.exits {
            if let Some(Op::CondBr { condition, then, .. }) = text.block(from).last().map(|one| &one.0.op) {
                pending.push((condition, *then != to));
            }
        }
        // Each test comes with the value that it must have for the loop to go on.
        for _ in 0..64 {
            let Some((test, stays)) = pending.pop() else { break };
            let Some(site) = test.as_local().and_then(|value| text.site(value)) else { continue };
            match &text.at(site).0.op {
                Op::ICmp { predicate, lhs, rhs, .. } => {
                    exits.extend(self.exit(machine, known, *predicate, stays, [lhs, rhs]))
                }
                Op::Binary { op: BinaryOp::Xor, lhs, .. } => pending.push((lhs, !stays)),
                op @ (Op::Binary { .. } | Op::Select { .. }) => {
                    pending.extend(op.operands().into_iter().map(|one| (one, stays)))
                }
                _ => {}
            }
        }
        exits
    }

    fn exit(
        &self,
        machine: &mut Machine,
        known: &mut Known,
        predicate: IntPredicate,
        stays: bool,
        operands: [&Operand; 2],
    ) -> Option<Exit> {
        use IntPredicate::*;
        let [mut a, mut b] = [self.motion(machine, known, operands[0])?, self.motion(machine, known, operands[1])?];
        let mut c = machine.with(known);
        let (width, is_equality) = (c.values[a.0].sort.width(), matches!(predicate, Eq | Ne));
        // The loop goes on while `a` is below `b`, or is not `b`.
        if if is_equality { a.1 < b.1 } else { matches!(predicate, Ugt | Uge | Sgt | Sge) == stays } {
            std::mem::swap(&mut a, &mut b);
        }
        let speed = Some(a.1 - b.1).filter(|&speed| speed > 0 && (!is_equality || (predicate == Ne) == stays))?;
        let (gap, is_exact) = if is_equality {
            let gap = c.values.algebra.sub(c.values[b.0].bits, c.values[a.0].bits);
            (c.read(View::Unsigned, gap, width), true)
        } else {
            let view = if matches!(predicate, Slt | Sle | Sgt | Sge) { View::Signed } else { View::Unsigned };
            let [low, high] = [a.0, b.0].map(|value| c.number(view, value));
            let gap = c.algebra().sub(high, low);
            let gap = c.algebra().offset(gap, speed - i128::from(matches!(predicate, Ult | Slt | Ugt | Sgt) == stays));
            let goes_on = c.algebra().at_least(gap, 0);
            let goes_on = c.simplify(goes_on);
            (c.algebra().choose(goes_on, gap, Sum::ZERO), goes_on == Cond::TRUE)
        };
        let rest = c.algebra().residue(gap, 0, speed);
        let (last, is_hit) =
            (c.algebra().quotient(gap, speed), if is_equality { !c.algebra().at_least(rest, 1) } else { Cond::TRUE });
        Some(Exit { last, is_hit, compared: (is_exact && (speed == 1 || is_equality)).then_some([a.0, b.0]) })
    }
}
