//! Operations that may give another result each time: `freeze`, and those on floats.
//!
//! The source may choose as the target has done, any number of times. The target's choice is always new, but the source
//! may be taken to have foreseen it, once for each choice of its own. Once paths have parted on such a choice, it must
//! foresee the same one of the target's on all of them. Otherwise some of the target's runs would be on no path.

use itertools::Itertools;
use tv_integers::{Cond, Sum};
use tv_parser::ir::{BlockId, Flags};

use super::Known;
use super::arithmetic::Calculator;
use super::values::{Descent, Name, Sort, Val, Value};
use crate::Side;
use crate::trips::text::Site;

/// An instruction, and one of its lanes.
pub(super) type Place = (Site, usize);

#[derive(Clone)]
struct Choice {
    side: Side,
    what: (&'static str, u32),
    flags: Flags,
    sort: Sort,
    operands: Vec<Sum>,
    result: Val,
    /// Paths may have parted on it.
    has_steered: bool,
}

/// Those of one path.
#[derive(Clone)]
pub(super) struct Choices {
    open: Vec<Choice>,
    pub made: usize,
    /// Where the next is made.
    pub place: Place,
}

impl Default for Choices {
    fn default() -> Choices {
        Choices { open: Vec::new(), made: 0, place: ((BlockId(0), 0), 0) }
    }
}

impl Known {
    /// For where a piece of code stands for many runs of itself, or an event comes between.
    pub fn forget_choices(&mut self) {
        self.choices.open.clear();
    }

    /// For where the target comes to a header, after which an instruction may run again.
    pub fn forget_steering(&mut self) {
        self.choices.open.retain(|one| one.side == Side::Tgt || !one.has_steered);
    }
}

impl Calculator<'_> {
    /// Assumes the condition that tells this path from others.
    pub fn follow(&mut self, guard: Cond) {
        let age = self.values.algebra.age_of(guard);
        for choice in &mut self.known.choices.open {
            choice.has_steered |= self.values.algebra.age(self.values[choice.result].bits) <= age;
        }
        self.assume(guard);
    }
}

/// The bits of an operation that makes a choice.
fn choice(
    c: &mut Calculator,
    side: Side,
    what: (&'static str, u32),
    flags: Flags,
    sort: Sort,
    operands: Vec<Sum>,
) -> Val {
    let (choices, foreseen) = (&mut c.known.choices, &mut c.values.foreseen);
    let place = choices.place;
    let is_usable = |one: &&mut Choice| {
        let allows = if side == Side::Src { flags.has(one.flags) } else { one.flags.has(flags) };
        let is_alike = one.side != side && (one.what, one.sort) == (what, sort) && one.operands == operands && allows;
        is_alike && (side == Side::Src || !one.has_steered || *foreseen.entry(one.result).or_insert(place) == place)
    };
    choices.made += 1;
    if let Some(earlier) = choices.open.iter_mut().find(is_usable) {
        earlier.side = Side::Tgt;
        return earlier.result;
    }
    let result = c.values.symbol(sort, None, true, true);
    c.known.choices.open.push(Choice { side, what, flags, sort, operands, result, has_steered: false });
    result
}

pub(super) fn float(
    c: &mut Calculator,
    side: Side,
    what: (&'static str, u32),
    flags: Flags,
    sort: Sort,
    args: &[Val],
) -> Val {
    c.known.choices.place.1 += 1;
    let mut args = args.to_vec();
    if ["fadd", "fmul", "fmuladd", "fma"].contains(&what.0) {
        args[..2].sort_by_key(|&arg| c.values[arg].bits);
    }
    let Some(leaves) = c.values.combine(c.known, &args, 0) else {
        let mut operands = c.values.identities(&args);
        operands.push(c.algebra().constant(flags.0.into()));
        let result = choice(c, side, what, flags, sort, operands);
        return c.values.add(Value { descent: Descent::Leaf, parents: args.into(), ..c.values[result].clone() });
    };
    let mut operands = args.iter().map(|&arg| c.values[arg].bits).collect_vec();
    let result = choice(c, side, what, flags, sort, operands.clone());
    let bits = c.values[result].bits;
    operands.push(bits);
    let own = [Flags::NNAN, Flags::NINF, Flags::NNEG].into_iter().filter(|&flag| flags.has(flag));
    let own = own.chain(["fptosi", "fptoui"].contains(&what.0).then_some(Flags::NONE));
    let mut poisons = own.map(|flag| c.values.named_flag(Name::FloatBreaks(flag), &operands)).collect_vec();
    poisons.extend(args.iter().map(|&arg| c.values[arg].poison));
    let poison = c.algebra().any(poisons);
    c.values.add(Value { sort, bits, object: Sum::ZERO, poison, descent: Descent::Plain, parents: args.into(), leaves })
}

pub(super) fn freeze(c: &mut Calculator, side: Side, value: Val) -> Val {
    c.known.choices.place.1 += 1;
    let Value { sort, bits, object, poison, .. } = c.values[value];
    let (is_solid, poison) = (c.values.is_solid(c.known, Cond::TRUE, value), c.simplify(poison));
    let truth = (is_solid && sort == Sort::BOOL).then(|| c.truth(value)).map(|truth| c.simplify(truth));
    let bits = truth.map_or(bits, |truth| c.algebra().bit(truth));
    let plain = c.values.solid(sort, bits, object, Cond::FALSE);
    if is_solid && poison == Cond::FALSE {
        return plain;
    }
    let operands = c.values.identities(&[value]);
    let result = choice(c, side, ("freeze", 0), Flags::NONE, sort, operands);
    let any = c.values.solid(sort, c.values[result].bits, c.values[result].object, Cond::FALSE);
    // Where the value is solid under a guard, the guard is solid too.
    let solid = if is_solid { Cond::TRUE } else { c.values.solidity(c.known, value) };
    let is_kept = c.algebra().and(solid, !poison);
    c.choose(is_kept, plain, any)
}
