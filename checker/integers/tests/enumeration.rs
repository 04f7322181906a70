//! Whatever is proved of random sums and conditions holds at every point of a small space.

use fastrand::Rng;
use tv_integers::{Algebra, Cond, Facts, Range, Sum};

/// Each of three unknowns lies between minus this and this.
const REACH: i128 = 4;
const SIDE: usize = 2 * REACH as usize + 1;

/// A sum or a condition, with its value at each point.
type Known<T, V> = (T, Vec<V>);

struct Maker {
    rng: Rng,
    algebra: Algebra,
    unknowns: Vec<Known<Sum, i128>>,
}

fn zip<A: Copy, B>(a: &[A], b: &[A], both: impl Fn(A, A) -> B) -> Vec<B> {
    a.iter().zip(b).map(|(&a, &b)| both(a, b)).collect()
}

impl Maker {
    fn new(seed: u64) -> Maker {
        let mut algebra = Algebra::default();
        let values = |axis| (0..SIDE.pow(3)).map(|point| (point / SIDE.pow(axis) % SIDE) as i128 - REACH).collect();
        let unknowns = (0..3).map(|axis| (algebra.unknown(Range::new(-REACH, REACH)), values(axis))).collect();
        Maker { rng: Rng::with_seed(seed), algebra, unknowns }
    }

    fn sum(&mut self, depth: u32) -> Known<Sum, i128> {
        if depth == 0 {
            return self.unknowns[self.rng.usize(..3)].clone();
        }
        let ((a, xs), (b, ys)) = (self.sum(depth - 1), {
            let less = self.rng.u32(..depth);
            self.sum(less)
        });
        let (small, divisor) = (self.rng.i128(-5..=5), [2, 3, 4, 8, 256][self.rng.usize(..5)]);
        let (sum, values) = match self.rng.u32(..8) {
            0 => (self.algebra.offset(a, 100 * small), zip(&xs, &ys, |x, _| x + 100 * small)),
            1 => (self.algebra.quotient(a, divisor), zip(&xs, &ys, |x, _| x.div_euclid(divisor))),
            2 => {
                (self.algebra.residue(a, small, divisor), zip(&xs, &ys, |x, _| (x - small).rem_euclid(divisor) + small))
            }
            3 => (self.algebra.mul(a, b).unwrap(), zip(&xs, &ys, |x, y| x * y)),
            4 => {
                let (condition, truths) = self.condition(depth - 1);
                (
                    self.algebra.choose(condition, a, b),
                    (0..xs.len()).map(|at| if truths[at] { xs[at] } else { ys[at] }).collect(),
                )
            }
            _ => (self.algebra.add_scaled(a, small, b), zip(&xs, &ys, |x, y| x + small * y)),
        };
        let range = self.algebra.range(sum);
        assert!(values.iter().all(|&value| range.low <= Some(value) && range.high.is_none_or(|high| value <= high)));
        (sum, values)
    }

    fn condition(&mut self, depth: u32) -> Known<Cond, bool> {
        let kind = self.rng.u32(..if depth == 0 { 4 } else { 8 });
        if kind < 4 {
            let ((a, xs), (b, ys)) = (self.sum(depth), self.sum(depth / 2));
            return match kind {
                0 => (self.algebra.equal(a, b), zip(&xs, &ys, |x, y| x == y)),
                1 => (self.algebra.is_odd(a), zip(&xs, &ys, |x, _| x % 2 != 0)),
                _ => (self.algebra.less(a, b), zip(&xs, &ys, |x, y| x < y)),
            };
        }
        let [(a, xs), (b, ys), (c, zs)] = [(); 3].map(|()| self.condition(depth - 1));
        match kind {
            4 => (self.algebra.and(a, !b), zip(&xs, &ys, |x, y| x && !y)),
            5 => (self.algebra.join(&[a, b]), zip(&xs, &ys, |x, y| x || y)),
            6 => (!self.algebra.all([a, b, c]), (0..xs.len()).map(|at| !(xs[at] && ys[at] && zs[at])).collect()),
            _ => (self.algebra.either(a, b, c), (0..xs.len()).map(|at| if xs[at] { ys[at] } else { zs[at] }).collect()),
        }
    }
}

#[test]
fn what_is_proved_is_true_and_most_of_what_is_true_is_proved() {
    let (mut truths, mut proofs) = (0, 0);
    for seed in 0..1500 {
        let (mut maker, mut facts, mut points) = (Maker::new(seed), Facts::default(), vec![true; SIDE.pow(3)]);
        for round in 0..8 {
            let (condition, values) = maker.condition(1 + round % 3);
            let is_true = points.iter().zip(&values).all(|(&is_allowed, &holds)| !is_allowed || holds);
            let is_proved = facts.prove(&mut maker.algebra, condition);
            assert!(is_true || !is_proved, "seed {seed}, round {round}");
            (truths, proofs) = (truths + u32::from(is_true), proofs + u32::from(is_proved));
            let (sum, numbers) = maker.sum(2);
            let settled = facts.settle(&mut maker.algebra, sum);
            if let Some(value) = facts.value(&mut maker.algebra, settled) {
                assert!(
                    points.iter().zip(numbers).all(|(&is_allowed, number)| !is_allowed || number == value),
                    "seed {seed}"
                );
            }
            if round % 2 == 0 {
                facts.assume(&mut maker.algebra, condition);
                points = zip(&points, &values, |is_allowed, holds| is_allowed && holds);
            }
        }
    }
    assert!(truths > 1500 && 10 * proofs > 7 * truths, "{proofs} of {truths}");
}

#[test]
fn a_disjunction_that_holds_for_a_deep_reason_says_nothing_of_its_other_case() {
    let (mut algebra, mut facts) = (Algebra::default(), Facts::default());
    let [other, innermost, flags @ ..] = [(); 6].map(|()| {
        let bit = algebra.unknown(Range::new(0, 1));
        algebra.at_least(bit, 1)
    });
    flags.into_iter().chain([innermost]).for_each(|flag| facts.assume(&mut algebra, flag));
    let deep = flags.into_iter().fold(innermost, |inner, flag| algebra.and(flag, !inner));
    let either = algebra.or(deep, other);
    facts.assume(&mut algebra, either);
    assert!(facts.prove(&mut algebra, deep) && !facts.prove(&mut algebra, other));
}

#[test]
fn a_refutation_counts_only_if_the_referee_agrees() {
    for agrees in [false, true] {
        let (mut algebra, mut facts) = (Algebra::default(), Facts::default());
        algebra.referee = Some(Box::new(move |script| agrees && script.matches("declare-const").count() == 3));
        let [x, y, z, unrelated] = [(); 4].map(|()| algebra.unknown(Range::new(0, 100)));
        for (a, b) in [(x, y), (y, z), (Sum::ONE, unrelated)] {
            let fact = algebra.less(a, b);
            facts.assume(&mut algebra, fact);
        }
        let goal = algebra.less(x, z);
        assert_eq!(facts.prove(&mut algebra, goal), agrees);
    }
}
