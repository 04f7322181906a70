//! Extraction, concatenation and extension, and the operations that only move bits.

use smallvec::SmallVec;

use super::Operation;
use crate::{Args, Bits, Op, Term, Terms};

/// A mask with more runs of equal bits than this stays a mask.
const MAX_RUNS: usize = 5;

pub(super) type Parts = SmallVec<[Term; 8]>;
type Cuts = SmallVec<[u32; 16]>;

impl Terms {
    /// A term shifted left by a constant, and the distance.
    fn as_shifted(&self, term: Term) -> Option<(Term, u32)> {
        let (coefficient, inner) = self.as_multiple(term)?;
        Some((inner, coefficient.exact_log2().filter(|&shift| shift > 0)?))
    }

    /// The width of each part of a term, lowest first, and whether the part is constant.
    fn layout(&self, term: Term) -> SmallVec<[(u32, bool); 8]> {
        match self.as_shifted(term) {
            Some((_, shift)) => SmallVec::from_slice(&[(shift, true), (self.width(term) - shift, false)]),
            None => {
                self.operands_of(Op::Concat, term).iter().rev().map(|&p| (self.width(p), self.is_const(p))).collect()
            }
        }
    }

    /// Both terms without the zeros that extend them, if each is a zero extension or a small enough constant.
    pub(super) fn narrow_unsigned(&self, a: Term, b: Term) -> Option<(Term, Term)> {
        self.narrow(a, b, Bits::leading_zeros, |term| {
            let top = (self.op(term) == Op::Concat).then(|| self.children(term)[0])?;
            Some(self.as_const(top)?.leading_zeros())
        })
    }

    /// Both terms without the copies of the sign bit that extend them.
    pub(super) fn narrow_signed(&self, a: Term, b: Term) -> Option<(Term, Term)> {
        let sign_copies = |value: &Bits| value.xor(&value.ashr(value.width())).leading_zeros() - 1;
        self.narrow(a, b, sign_copies, |term| {
            self.as_op(Op::SExt, term).map(|[inner]| self.width(term) - self.width(inner))
        })
    }

    fn narrow(
        &self,
        a: Term,
        b: Term,
        spare_in_constant: impl Fn(&Bits) -> u32,
        spare_in_term: impl Fn(Term) -> Option<u32>,
    ) -> Option<(Term, Term)> {
        let spare = match (spare_in_term(a), spare_in_term(b)) {
            (Some(in_a), Some(in_b)) => in_a.min(in_b),
            (Some(spare), None) => (spare_in_constant(&self.as_const(b)?) >= spare).then_some(spare)?,
            (None, Some(spare)) => (spare_in_constant(&self.as_const(a)?) >= spare).then_some(spare)?,
            (None, None) => return None,
        };
        let width = self.width(a) - spare;
        (spare > 0 && width > 0).then(|| (self.trunc(a, width), self.trunc(b, width)))
    }
}

/// Where the parts of any of the terms begin and end.
pub(super) fn cuts(t: &Terms, terms: &[Term]) -> Cuts {
    let mut cuts = Cuts::from_slice(&[0]);
    for &term in terms {
        cuts.extend(t.layout(term).iter().scan(0, |end, &(width, _)| {
            *end += width;
            Some(*end)
        }));
    }
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

/// How many of the terms are not constant at a bit.
fn variable_at(t: &Terms, terms: &[Term], bit: u32) -> usize {
    let is_variable = |term: Term| {
        let mut end = 0;
        let holds_bit = |&(width, _): &(u32, bool)| {
            end += width;
            end > bit
        };
        t.layout(term).into_iter().find(holds_bit).is_some_and(|(_, is_constant)| !is_constant)
    };
    terms.iter().filter(|&&term| is_variable(term)).count()
}

fn by_slices(t: &Terms, op: Op, args: &[Term], cuts: &[u32]) -> Term {
    let slice = |range: &[u32]| {
        let width = range[1] - range[0];
        t.build(op, width, &args.iter().map(|&arg| t.extract(arg, range[0], width)).collect::<Args>())
    };
    t.concat_all(&cuts.windows(2).rev().map(slice).collect::<Parts>())
}

/// Where operands line up so that at most one slice needs a real operation, the result is made slice by slice.
pub fn bitwise(t: &Terms, operation: Operation) -> Option<Term> {
    let Operation { op, width, args } = operation;
    let &[a, b] = args else { return None };
    let is_whole = |term| !t.is_const(term) && t.op(term) != Op::Concat && t.as_shifted(term).is_none();
    let mask = t.as_const(a).or_else(|| t.as_const(b));
    let allowed = match op {
        Op::And => true,
        Op::Or => mask.is_some() || !(is_whole(a) || is_whole(b)),
        _ => !(is_whole(a) || is_whole(b)),
    };
    if !allowed || (is_whole(a) && is_whole(b)) || !t.may_push() {
        return None;
    }
    let mut cuts = cuts(t, args);
    if let Some(mask) = mask.filter(|_| op != Op::Xor) {
        let mut edges = mask.xor(&mask.shl(1)).and(&Bits::new(width, 1).not());
        if (edges.count_ones() as usize) < MAX_RUNS {
            while !edges.is_zero() {
                cuts.push(edges.trailing_zeros());
                edges = edges.and(&edges.decrement());
            }
            cuts.sort_unstable();
            cuts.dedup();
        }
    }
    let contested = cuts.windows(2).filter(|range| variable_at(t, args, range[0]) > 1).count();
    let has_constant_part = |term| t.layout(term).iter().any(|part| part.1);
    let gains = if t.is_const(a) || t.is_const(b) {
        op != Op::Xor || (has_constant_part(a) && has_constant_part(b))
    } else {
        contested <= 1 || cuts.windows(2).last().is_some_and(|top| variable_at(t, args, top[0]) == 0)
    };
    if !gains || cuts.len() <= 2 {
        return None;
    }
    if contested > 1 {
        // Only the common extension comes off.
        cuts.drain(1..cuts.len() - 2);
    }
    Some(by_slices(t, op, args, &cuts))
}

/// Summands that are slices with no bit in common make one concatenation.
pub(super) fn disjoint_sum(t: &Terms, summands: &[Term]) -> Option<Term> {
    let is_sliced = |&term: &Term| matches!(t.op(term), Op::Const | Op::Concat) || t.as_shifted(term).is_some();
    if summands.len() < 2 || !summands.iter().all(is_sliced) || !summands.iter().any(|&term| t.op(term) == Op::Concat) {
        return None;
    }
    let cuts = cuts(t, summands);
    if cuts.windows(2).any(|range| variable_at(t, summands, range[0]) > 1) {
        return None;
    }
    let mut parts = Parts::new();
    for range in cuts.windows(2).rev() {
        let slices = summands.iter().map(|&term| t.extract(term, range[0], range[1] - range[0]));
        let mut used = slices.filter(|&slice| !t.is_value(slice, Bits::is_zero));
        parts.push(used.next().unwrap_or_else(|| t.zero(range[1] - range[0])));
        if used.next().is_some() {
            return None;
        }
    }
    Some(t.concat_all(&parts))
}

pub fn shift_by_constant(t: &Terms, operation: Operation) -> Option<Term> {
    let ((a, b), width) = (operation.pair(), operation.width);
    let amount = t.as_const(b)?.shift_amount();
    Some(match operation.op {
        Op::Shl => t.mul(t.constant(Bits::power_of_two(width, amount)), a),
        Op::LShr if amount == width => t.zero(width),
        Op::LShr => t.zext(t.extract(a, amount, width - amount), width),
        _ => t.sext(t.extract(a, amount.min(width - 1), (width - amount).max(1)), width),
    })
}

fn extraction(operation: Operation) -> (Term, u32, u32) {
    let Op::Extract(low) = operation.op else { unreachable!("the table gives these rules only extractions") };
    (operation.args[0], low, operation.width)
}

pub fn extract_of_slices(t: &Terms, operation: Operation) -> Option<Term> {
    let (whole, low, width) = extraction(operation);
    match t.op(whole) {
        Op::Extract(offset) => Some(t.extract(t.children(whole)[0], offset + low, width)),
        Op::Concat => {
            let mut end = t.width(whole);
            let overlap = |&part: &Term| {
                let (start, top) = (end - t.width(part), end);
                end = start;
                let (from, to) = (start.max(low), top.min(low + width));
                (from < to).then(|| t.extract(part, from - start, to - from))
            };
            Some(t.concat_all(&t.children(whole).iter().filter_map(overlap).collect::<Parts>()))
        }
        _ => None,
    }
}

pub fn extract_of_extension(t: &Terms, operation: Operation) -> Option<Term> {
    let (whole, low, width) = extraction(operation);
    let [inner] = t.as_op(Op::SExt, whole)?;
    let low = low.min(t.width(inner) - 1);
    Some(t.sext(t.extract(inner, low, width.min(t.width(inner) - low)), width))
}

/// An extraction moves into the operands, if that makes no more extractions than there were.
pub fn extract_of_bitwise(t: &Terms, operation: Operation) -> Option<Term> {
    let (whole, low, width) = extraction(operation);
    let (op, mut args) = (t.op(whole), t.children(whole));
    let data = &mut args[usize::from(op == Op::Ite)..];
    let costly = data.iter().filter(|&&arg| !matches!(t.op(arg), Op::Const | Op::Concat | Op::SExt)).count();
    if !matches!(op, Op::Not | Op::And | Op::Or | Op::Xor | Op::Ite) || costly > 1 || !t.may_push() {
        return None;
    }
    for arg in data {
        *arg = t.extract(*arg, low, width);
    }
    Some(t.build(op, width, &args))
}

pub(super) fn note_origin(t: &Terms, slice: Term, whole: Term, low: u32) {
    let disguised = !matches!(t.op(slice), Op::Const | Op::Extract(_) | Op::Concat | Op::Apply(_));
    if disguised && !matches!(t.op(whole), Op::Concat | Op::SExt | Op::Extract(_)) {
        t.normaliser.origins.borrow_mut().insert(slice, (whole, low));
    }
}

/// A concatenation is flat, and no two neighbours in it can be fused.
pub fn concatenation(t: &Terms, operation: Operation) -> Option<Term> {
    let width = operation.width;
    if let Some(hoisted) = hoist_ite(t, operation.args) {
        return Some(hoisted);
    }
    // Lowest first.
    let mut parts = Parts::new();
    for part in operation.args.iter().flat_map(|&arg| t.operands_of(Op::Concat, arg)).rev() {
        let pieces = match t.as_shifted(part) {
            Some((inner, shift)) => Args::from_slice(&[t.zero(shift), t.trunc(inner, t.width(part) - shift)]),
            None => Args::from_slice(&[part]),
        };
        for mut high in pieces.iter().flat_map(|&piece| t.operands_of(Op::Concat, piece).into_iter().rev()) {
            while let Some(fused) = parts.last().and_then(|&low| fuse(t, high, low)) {
                parts.pop();
                high = fused;
            }
            parts.push(high);
        }
    }
    if let [low, high] = parts[..]
        && t.is_const(low)
        && let Some([inner]) = t.as_op(Op::Extract(0), high)
        && t.width(inner) >= width
    {
        let shifted = t.mul(t.constant(Bits::power_of_two(width, t.width(low))), t.trunc(inner, width));
        return Some(t.add(shifted, t.zext(low, width)));
    }
    let parts: Parts = parts.iter().rev().flat_map(|&part| t.operands_of(Op::Concat, part)).collect();
    Some(t.finish(Op::Concat, width, &parts))
}

/// Parts that all choose by one condition, as the bytes of a load do where paths have met.
fn hoist_ite(t: &Terms, parts: &[Term]) -> Option<Term> {
    let condition = t.as_ite(parts[0])?.0;
    let arms = parts.iter().map(|&part| t.as_ite(part).filter(|ite| ite.0 == condition).map(|ite| (ite.1, ite.2)));
    let (then, otherwise): (Parts, Parts) = arms.collect::<Option<_>>()?;
    Some(t.ite(condition, t.concat_all(&then), t.concat_all(&otherwise)))
}

fn fuse(t: &Terms, high: Term, low: Term) -> Option<Term> {
    let (high_width, low_width) = (t.width(high), t.width(low));
    let width = high_width + low_width;
    if let (Some(high), Some(low)) = (t.as_const(high), t.as_const(low)) {
        return Some(t.constant(high.concat(&low)));
    }
    if let (Op::Extract(high_at), Op::Extract(low_at)) = (t.op(high), t.op(low))
        && t.children(high) == t.children(low)
        && high_at == low_at + low_width
    {
        return Some(t.extract(t.children(low)[0], low_at, width));
    }
    if let Some(hoisted) = hoist_ite(t, &[high, low]) {
        return Some(hoisted);
    }
    if let (Some(high), Some(low)) = (t.as_not(high), t.as_not(low)) {
        return fuse(t, high, low).map(|inner| t.not(inner));
    }
    if let Some(inner) = t.as_op(Op::SExt, high).and_then(|[high]| fuse(t, high, low)) {
        return Some(t.sext(inner, width));
    }
    if let Some(sign) = as_repeated_bit(t, high)
        && low_width > 1
        && t.is_negative(low) == sign
    {
        return Some(t.sext(low, width));
    }
    fuse_by_origin(t, high, low)
}

fn as_repeated_bit(t: &Terms, term: Term) -> Option<Term> {
    let choice = t.as_choice(term).filter(|choice| choice.then == choice.otherwise.not())?;
    (choice.then.is_ones() || choice.then.is_zero())
        .then(|| if choice.then.is_ones() { choice.condition } else { t.not(choice.condition) })
}

/// If one part is known to be a slice of some whole, the other may be the slice next to it.
fn fuse_by_origin(t: &Terms, high: Term, low: Term) -> Option<Term> {
    if t.normaliser.extracting.get() || !t.may_push() {
        return None;
    }
    let origin = |part: Term| match t.op(part) {
        Op::Extract(at) => Some((t.children(part)[0], at)),
        _ => t.normaliser.origins.borrow().get(&part).copied(),
    };
    let (high_width, low_width) = (t.width(high), t.width(low));
    let below_high = origin(high).and_then(|(whole, at)| Some((whole, at.checked_sub(low_width)?)));
    [below_high, origin(low)].into_iter().flatten().find_map(|(whole, at)| {
        let matches = at + low_width + high_width <= t.width(whole)
            && !matches!(t.op(whole), Op::Apply(_))
            && t.extract(whole, at, low_width) == low
            && t.extract(whole, at + low_width, high_width) == high;
        matches.then(|| t.extract(whole, at, low_width + high_width))
    })
}

pub fn sign_extension(t: &Terms, operation: Operation) -> Option<Term> {
    let (inner, width) = (operation.args[0], operation.width);
    let added = width - t.width(inner);
    if t.width(inner) == 1 {
        return Some(t.ite(inner, t.ones(width), t.zero(width)));
    }
    if let Some(negative) = t.known_sign(inner) {
        return Some(t.concat(if negative { t.ones(added) } else { t.zero(added) }, inner));
    }
    if let Some([narrower]) = t.as_op(Op::SExt, inner) {
        return Some(t.sext(narrower, width));
    }
    t.as_not(inner).map(|positive| t.not(t.sext(positive, width)))
}
