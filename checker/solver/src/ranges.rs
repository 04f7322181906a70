//! Splitting a goal by the small ranges that it compares a variable with.
//!
//! Memories are compared at one symbolic address, so a goal asks again and again whether `address - base < size`.
//! Where that holds, the address is `base` plus a few bits. Writing it so cancels the wide arithmetic in all the other
//! tests against the same base, which circuits would have to rediscover bit by bit.

use rustc_hash::FxHashMap;
use tv_term::{Op, Term, Terms};

use crate::cases::Case;
use crate::propagate::{conjuncts, disjuncts};

/// A range has at most `2^MAX_OFFSET_BITS` members.
const MAX_OFFSET_BITS: u32 = 12;
const MAX_RANGES: usize = 48;

/// Wherever `test` holds, `variable` equals `value`.
#[derive(Clone, Copy)]
struct Range {
    test: Term,
    variable: Term,
    value: Term,
}

/// Cases of which one can hold exactly if the goal can, or nothing if the goal has no ranges worth splitting on.
pub fn split(t: &Terms, facts: &[Term], goal: Term) -> Option<Vec<Case>> {
    let literals = conjuncts(t, &[goal]);
    if let Some(range) = literals.iter().filter_map(|&literal| as_range(t, literal)).max_by_key(|range| range.variable)
    {
        return Some(within(t, facts, goal, range, &[]));
    }
    let subterms = t.reachable(&[goal], |_| true);
    let mut ranges: Vec<Range> = subterms.iter().filter_map(|&term| as_range(t, term)).collect();
    let is_address =
        |variable| subterms.iter().any(|&term| t.as_apply(term).is_some_and(|call| call.1.contains(&variable)));
    let variable = ranges.iter().map(|range| range.variable).max().filter(|&variable| is_address(variable))?;
    ranges.retain(|range| range.variable == variable);
    if ranges.len() > MAX_RANGES {
        return None;
    }
    let (mut cases, mut rest, mut outside) = (Vec::new(), [goal], Vec::new());
    for range in ranges {
        cases.extend(within(t, facts, rest[0], range, &outside));
        t.substitute(&mut rest, &FxHashMap::from_iter([(range.test, Term::FALSE)]));
        outside.push(t.not(range.test));
        if rest[0] == Term::FALSE {
            return Some(cases);
        }
    }
    cases.push(Case { facts: [facts, &outside].concat(), goal: rest[0] });
    Some(cases)
}

fn within(t: &Terms, facts: &[Term], goal: Term, range: Range, context: &[Term]) -> Vec<Case> {
    let mut facts = [facts, context, &[goal]].concat();
    t.substitute(&mut facts, &FxHashMap::from_iter([(range.variable, range.value), (range.test, Term::TRUE)]));
    let goals = disjuncts(t, facts.pop().as_slice());
    if facts.contains(&Term::FALSE) {
        return Vec::new();
    }
    facts.retain(|&fact| fact != Term::TRUE);
    facts.push(range.test);
    goals.into_iter().map(|goal| Case { facts: facts.clone(), goal }).collect()
}

fn as_range(t: &Terms, test: Term) -> Option<Range> {
    let op = Some(t.op(test)).filter(|op| matches!(op, Op::Eq | Op::Ult))?;
    let [a, b] = t.as_op(op, test)?;
    let (distance, bits) = match (op, t.op(a), t.as_u64(b)) {
        (Op::Ult, _, Some(size)) => (a, size.checked_next_power_of_two()?.ilog2()),
        (Op::Eq, Op::Extract(low), Some(0)) if low + t.width(a) == t.width(t.children(a)[0]) => (t.children(a)[0], low),
        (Op::Eq, _, None)
            if t.width(a) > MAX_OFFSET_BITS && [a, b].iter().any(|&side| free_variable(t, side).is_some()) =>
        {
            let newer_first = free_variable(t, a) > free_variable(t, b);
            (if newer_first { t.sub(a, b) } else { t.sub(b, a) }, 0)
        }
        _ => return None,
    };
    let width = t.width(distance);
    if bits > MAX_OFFSET_BITS || width <= bits + 8 || t.op(distance) != Op::Add {
        return None;
    }
    let variable = free_variable(t, distance)?;
    let offset = if bits == 0 { t.zero(width) } else { t.zext(t.trunc(distance, bits), width) };
    Some(Range { test, variable, value: t.add(t.sub(variable, distance), offset) })
}

/// The newest marked variable that is a summand of the term. Marks let substitution skip all that lacks it.
fn free_variable(t: &Terms, term: Term) -> Option<Term> {
    let is_variable = |&term: &Term| t.marks(term) != 0 && t.as_apply(term).is_some_and(|(_, args)| args.is_empty());
    if t.op(term) == Op::Add {
        t.children(term).into_iter().filter(is_variable).max()
    } else {
        Some(term).filter(is_variable)
    }
}
