//! Fourier–Motzkin elimination, with each row tightened by the common divisor of its coefficients (Pugh, CACM 1992).
//!
//! Every row that is derived follows from the given ones over the integers, and only that is trusted. A point is a guess.

use num_integer::Integer;
use rustc_hash::FxHashMap;

use crate::Range;
use crate::algebra::{About, Atom, Terms, combine};

const MOST_ROWS: usize = 400;

/// A bit for each case split that something rests on.
pub(crate) type Reasons = u128;

/// The terms and the constant add up to at least zero.
#[derive(Clone)]
pub(crate) struct Row {
    pub terms: Terms,
    pub constant: i128,
    pub reasons: Reasons,
    /// Of the terms. Opposite terms have opposite digests.
    digest: u64,
}

pub(crate) enum Answer {
    Contradiction(Reasons),
    Point(FxHashMap<Atom, i128>),
    /// The search for a point put this atom strictly between the number and the next.
    Between(Atom, i128),
    TooLarge,
}

impl Row {
    pub fn new(terms: Terms, constant: i128, reasons: Reasons) -> Row {
        let digest = |&(atom, coefficient): &(Atom, i128)| {
            let weight = (u64::from(atom.0) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29) | 1;
            weight.wrapping_mul(coefficient as u64)
        };
        Row { digest: terms.iter().map(digest).fold(0, u64::wrapping_add), terms, constant, reasons }
    }

    fn coefficient(&self, atom: Atom) -> i128 {
        self.terms.iter().find(|term| term.0 == atom).map_or(0, |term| term.1)
    }

    fn opposes(&self, other: &Row) -> bool {
        self.digest == other.digest.wrapping_neg()
            && self.terms.len() == other.terms.len()
            && self.terms.iter().zip(&other.terms).all(|(a, b)| *a == (b.0, -b.1))
    }

    /// What this lower bound on `atom` and an upper one say without it, unless that overflows.
    fn against(&self, upper: &Row, atom: Atom) -> Option<Row> {
        let (a, b) = (self.coefficient(atom), -upper.coefficient(atom));
        let common = if a == 1 || b == 1 { 1 } else { a.gcd(&b) };
        let (first, second) = if common == 1 { (b, a) } else { (b / common, a / common) };
        let mut terms = combine(first, &self.terms, second, &upper.terms)?;
        let mut constant = self.constant.checked_mul(first)?.checked_add(upper.constant.checked_mul(second)?)?;
        if terms.iter().all(|term| term.1.abs() != 1) && !terms.is_empty() {
            let common = terms.iter().fold(0, |common, term| term.1.gcd(&common));
            terms.iter_mut().for_each(|term| term.1 /= common);
            constant = constant.div_euclid(common);
        }
        Some(Row::new(terms, constant, self.reasons | upper.reasons))
    }
}

/// Adds a row unless a stronger one is there. Fails if it contradicts one.
fn insert(rows: &mut Vec<Row>, row: Row) -> Result<(), Reasons> {
    if row.terms.is_empty() {
        return if row.constant < 0 { Err(row.reasons) } else { Ok(()) };
    }
    let mut same = None;
    for (index, other) in rows.iter().enumerate() {
        if other.digest == row.digest && other.terms == row.terms {
            same = Some(index);
        } else if other.opposes(&row) && other.constant.saturating_add(row.constant) < 0 {
            return Err(other.reasons | row.reasons);
        }
    }
    match same {
        Some(index) if (row.constant, row.reasons) < (rows[index].constant, rows[index].reasons) => rows[index] = row,
        Some(_) => {}
        None => rows.push(row),
    }
    Ok(())
}

/// The atom whose elimination loses no integer solution, if there is one, and that makes the fewest rows.
fn cheapest(rows: &[Row]) -> Option<Atom> {
    /// For each side, how many rows bound it, and how many of those have a coefficient other than one.
    type Sides = [(i64, i64); 2];
    let mut counts: Vec<(Atom, Sides, i128)> = Vec::new();
    for &(atom, coefficient) in rows.iter().flat_map(|row| &row.terms) {
        let index = counts.iter().position(|one| one.0 == atom).unwrap_or_else(|| {
            counts.push((atom, [(0, 0); 2], 0));
            counts.len() - 1
        });
        let side = &mut counts[index].1[usize::from(coefficient < 0)];
        *side = (side.0 + 1, side.1 + i64::from(coefficient.abs() != 1));
        counts[index].2 = counts[index].2.max(coefficient.abs());
    }
    let cost = |&&(_, [lower, upper], largest): &&(Atom, Sides, i128)| {
        (if lower.1 > 0 && upper.1 > 0 { largest } else { 0 }, lower.0 * upper.0 - lower.0 - upper.0)
    };
    counts.iter().min_by_key(cost).map(|one| one.0)
}

pub(crate) fn solve(given: &[Row], about: &[About], work: &mut u64, limit: u64) -> Answer {
    let (mut rows, mut stages) = (Vec::new(), Vec::new());
    if let Err(reasons) = given.iter().try_for_each(|row| insert(&mut rows, row.clone())) {
        return Answer::Contradiction(reasons);
    }
    while let Some(atom) = cheapest(&rows) {
        *work += 2 * rows.len() as u64;
        let bounding = rows.extract_if(.., |row| row.coefficient(atom) != 0);
        let (lower, upper): (Vec<Row>, Vec<Row>) = bounding.partition(|row| row.coefficient(atom) > 0);
        let pairs = || (0..lower.len()).flat_map(|low| (0..upper.len()).map(move |high| (low, high)));
        // An equation is substituted, and the other pairs then say nothing new.
        let is_equation = |&(low, high): &(usize, usize)| {
            Some(lower[low].constant) == upper[high].constant.checked_neg() && lower[low].opposes(&upper[high])
        };
        let equation = pairs().find(is_equation);
        for (low, high) in pairs().filter(|pair| equation.is_none_or(|own| own.0 == pair.0 || own.1 == pair.1)) {
            *work += 4 + rows.len() as u64 / 8;
            if let Some(Err(reasons)) = lower[low].against(&upper[high], atom).map(|row| insert(&mut rows, row)) {
                return Answer::Contradiction(reasons);
            }
            if rows.len() > MOST_ROWS || *work > limit {
                return Answer::TooLarge;
            }
        }
        stages.push((atom, lower, upper));
    }
    let mut point = FxHashMap::default();
    for (atom, lower, upper) in stages.into_iter().rev() {
        // An atom whose rows all went with others is free.
        let mut limit = |row: &Row| {
            let others = row.terms.iter().filter(|term| term.0 != atom);
            let rest = others.fold(row.constant, |sum, &(other, coefficient)| {
                let value: i128 = *point.entry(other).or_insert(about[other.0 as usize].hint);
                sum.saturating_add(value.saturating_mul(coefficient))
            });
            rest.div_euclid(row.coefficient(atom).abs())
        };
        let low = lower.iter().map(|row| limit(row).saturating_neg()).max();
        let high = upper.iter().map(limit).min();
        match high {
            Some(high) if low > Some(high) => return Answer::Between(atom, high),
            _ => point.insert(atom, Range { low, high }.nearest(about[atom.0 as usize].hint)),
        };
    }
    Answer::Point(point)
}
