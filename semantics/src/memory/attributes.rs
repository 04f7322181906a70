//! Attributes on values. One that is not listed here makes its function unsupported.

use tv_parser::ir::{AttributeArg, Attributes, Type};
use tv_term::{Bits, Term};

use super::Memory;
use crate::annotations::attributes::{CONVENTION, OTHER_VALUE_ATTRIBUTES, requires_definedness};
use crate::ops;
use crate::run::Run;
use crate::step::{Result, Step, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::provenance;

/// The classes of `llvm.is.fpclass`, by the names that `nofpclass` has for them.
const FLOAT_CLASSES: &[(&str, u32)] = &[
    ("snan", 1),
    ("qnan", 2),
    ("ninf", 4),
    ("nnorm", 8),
    ("nsub", 16),
    ("nzero", 32),
    ("pzero", 64),
    ("psub", 128),
    ("pnorm", 256),
    ("pinf", 512),
    ("nan", 3),
    ("inf", 516),
    ("norm", 264),
    ("sub", 144),
    ("zero", 96),
    ("all", 1023),
];

impl Memory {
    /// Applies the attributes of a parameter or result, from each place that gives it some.
    pub(crate) fn apply_attributes(
        &mut self,
        run: &mut Run,
        mut value: Value,
        ty: &Type,
        sets: &[&Attributes],
    ) -> Result<Value> {
        if sets.iter().all(|attrs| attrs.0.is_empty()) {
            return Ok(value);
        }
        let t = run.t;
        let leaves = run.leaf_types(ty)?;
        let mut readable = Vec::new();
        for attribute in sets.iter().flat_map(|attrs| attrs.iter()) {
            match (&*attribute.name, &attribute.arg) {
                ("dereferenceable", AttributeArg::Ints(bytes)) => readable.push((bytes[0], false)),
                ("dereferenceable_or_null", AttributeArg::Ints(bytes)) => readable.push((bytes[0], true)),
                ("sret" | "byref" | "byval", AttributeArg::Type(ty)) => readable.push((run.store_size(ty), false)),
                ("align", _) if sets.iter().any(|attrs| attrs.has("byval")) => {}
                (_, AttributeArg::String(_)) => {}
                (name, _) if CONVENTION.contains(&name) || OTHER_VALUE_ATTRIBUTES.contains(&name) => {}
                (name, arg) => {
                    for (scalar, leaf) in value.iter_mut().zip(&leaves) {
                        let (broken, reason) = self.breach(run, name, arg, *scalar, leaf)?;
                        *scalar = scalar.poison_if(t, run.poison_when(broken, reason));
                    }
                }
            }
        }
        if sets.iter().any(|attrs| requires_definedness(attrs)) {
            for scalar in &mut value {
                *scalar = run.defined(*scalar, Term::TRUE, "has a `noundef` value that is");
            }
        }
        if let Type::Ptr(space) = *ty {
            for (bytes, or_null) in readable {
                let when = if or_null { t.not(t.is_zero(value[0].bits)) } else { Term::TRUE };
                let width = run.pair.address_bits();
                let bytes = bytes.min(u64::MAX >> u64::BITS.saturating_sub(width));
                self.require_dereferenceable(run, value[0], space, t.int(width, bytes), when)?;
            }
        }
        Ok(value)
    }

    /// When a scalar breaks an attribute that makes it poison.
    fn breach(
        &mut self,
        run: &mut Run,
        name: &str,
        arg: &AttributeArg,
        scalar: Scalar,
        leaf: &Type,
    ) -> Result<(Term, &'static str)> {
        let t = run.t;
        Ok(match (name, arg, leaf) {
            ("nonnull", _, _) => (t.is_zero(scalar.bits), "has a null pointer that is marked `nonnull`"),
            ("align", AttributeArg::Ints(align), _) => {
                for (_, object) in self.referents(
                    run,
                    if scalar.provenance == Term::FALSE { provenance::none(t) } else { scalar.provenance },
                )? {
                    run.out.objects[object].compared |= align[0] > run.out.objects[object].align;
                }
                (run.misaligned(scalar.bits, align[0]), "has a pointer that breaks its `align`")
            }
            ("range", AttributeArg::Range { width, low, high }, _) if *width == t.width(scalar.bits) => {
                let [low, high] = [low, high].map(|bound| t.constant(Bits::from_big(*width, bound.clone())));
                (t.uge(t.sub(scalar.bits, low), t.sub(high, low)), "has a value outside its `range`")
            }
            ("nofpclass", _, Type::Float(float)) => {
                let class = |word: &str| {
                    FLOAT_CLASSES.iter().find(|class| class.0 == word).map(|class| class.1).or(word.parse().ok())
                };
                let mask = match arg {
                    AttributeArg::Ints(mask) => Some(mask[0] as u32),
                    AttributeArg::Words(words) => words.iter().try_fold(0, |mask, (_, word)| Some(mask | class(word)?)),
                    _ => None,
                };
                let mask = mask.ok_or_else(|| Unsupported("this form of `nofpclass`".into()))?;
                (ops::in_float_classes(t, *float, scalar.bits, mask)?, "has a value that its `nofpclass` rules out")
            }
            _ => return Err(Unsupported(format!("the attribute `{name}` on a value of type `{leaf}`"))),
        })
    }

    pub(crate) fn require_dereferenceable(
        &mut self,
        run: &mut Run,
        pointer: Scalar,
        space: u32,
        size: Term,
        when: Term,
    ) -> Result<()> {
        let t = run.t;
        run.check_space(space)?;
        let when = t.and(when, t.not(t.is_zero(size)));
        let outside = t.not(self.in_bounds(run, pointer, space, Some(size))?);
        run.undefined_if(t.and(when, outside), "has a pointer that is not `dereferenceable`");
        let dead = t.not(self.is_alive(run, pointer.provenance, None)?);
        run.undefined_if(t.and(when, dead), "has a `dereferenceable` pointer to an allocation that is dead");
        let elsewhere = t.not(run.w.lies_in(space, run.w.flat(space, pointer.bits)));
        run.undefined_if(t.and(when, elsewhere), "has a `dereferenceable` pointer into another address space");
        let unsure = t.all([when, outside, provenance::is_from_integer(t, pointer.provenance)]);
        run.approximate_if(unsure, "the bounds of a pointer that is made from an integer");
        Ok(())
    }
}
