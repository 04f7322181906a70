//! The attributes that are conditions on a value.

use tv_parser::ir::{AttributeArg, Attributes, Type};
use tv_term::{Bits, Term};

use super::Memory;
use crate::annotations::attributes::{check_supported, requires_definedness, type_of};
use crate::annotations::table::Class;
use crate::annotations::table::{Position, Row};
use crate::memory::access::Use;
use crate::memory::limits::Limits;
use crate::ops;
use crate::run::Run;
use crate::run::activation::Write;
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
        sets.iter().try_for_each(|attrs| check_supported(Position::Value, attrs))?;
        for attribute in sets.iter().flat_map(|attrs| attrs.iter()) {
            match (&*attribute.name, &attribute.arg) {
                ("dereferenceable", AttributeArg::Ints(bytes)) => readable.push((bytes[0], false)),
                ("dereferenceable_or_null", AttributeArg::Ints(bytes)) => readable.push((bytes[0], true)),
                ("sret" | "byref", AttributeArg::Type(ty)) => readable.push((run.store_size(ty), false)),
                ("align", _) if sets.iter().any(|attrs| attrs.has("byval")) => {}
                ("noundef", _) => {}
                _ if Row::of_attribute(Position::Value, attribute).class != Class::Value => {}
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
        if let Some(returned) = sets.iter().find_map(|attrs| type_of(attrs, "sret"))
            && sets.iter().all(|attrs| !attrs.has("align"))
        {
            let align = AttributeArg::Ints(vec![run.env.layout.abi_align(returned)]);
            let (broken, _) = self.breach(run, "align", &align, value[0], ty)?;
            run.undefined_if(broken, "has an `sret` pointer that is misaligned");
        }
        if let Type::Ptr(space) = *ty {
            for (bytes, or_null) in readable {
                let when = if or_null { t.not(t.is_zero(value[0].bits)) } else { Term::TRUE };
                let width = run.env.address_bits();
                let bytes = bytes.min(u64::MAX >> u64::BITS.saturating_sub(width));
                self.require_dereferenceable(run, value[0], space, t.int(width, bytes), when)?;
            }
        }
        Ok(value)
    }

    /// Applies `writable` and `sret`: the bytes that are said to be dereferenceable can be stored back.
    pub(crate) fn require_writable(
        &mut self,
        run: &mut Run,
        attrs: &Attributes,
        pointer: Scalar,
        space: u32,
    ) -> Result<()> {
        let t = run.t;
        let typed = ["sret", "byref"].into_iter().find_map(|name| type_of(attrs, name)).map(|ty| run.alloc_size(ty));
        // `sret` alone speaks only of its type.
        let surely = attrs.int("dereferenceable").filter(|_| attrs.has("writable")).max(typed);
        let bytes = surely.or(attrs.int("dereferenceable_or_null"));
        let Some(bytes) = bytes.filter(|_| (attrs.has("writable") || attrs.has("sret")) && !attrs.has("byval")) else {
            return Ok(());
        };
        let when = if surely.is_some() { Term::TRUE } else { t.not(t.is_zero(pointer.bits)) };
        let (address, size) = (run.w.flat(space, pointer.bits), t.int(run.env.address_bits(), bytes));
        let (_, constant) = self.mutability(run, pointer.provenance)?;
        let is_dead = t.not(self.is_alive(run, pointer.provenance, Some(Use::Write))?);
        run.undefined_if(t.and(when, t.or(constant, is_dead)), "is not writable");
        if attrs.has("writable") {
            let (shared, history) =
                (self.is_shared(run, pointer.provenance)?, self.permissions_of(run, pointer.provenance));
            self.require_permission(run, history, address, size, t.and(when, shared));
            Limits { memory: self }.check_stored_back(run, pointer.provenance, (address, size), when)?;
            run.note_stored_back(Write { when, provenance: pointer.provenance, address, size, by_call: None });
        }
        Ok(())
    }

    /// `allocalign`: a result is null, or has the alignment that an argument asks for.
    pub(crate) fn require_alignment(&mut self, run: &mut Run, result: Scalar, align: Scalar) -> Result<()> {
        let (t, result, align) = (run.t, run.w.first_member(result), run.w.first_member(align));
        let wanted = t.zext_or_trunc(align.bits, t.width(result.bits));
        let mask = t.sub(wanted, t.one(t.width(wanted)));
        let is_power = t.and(t.is_zero(t.and(wanted, mask)), t.not(t.is_zero(wanted)));
        let broken = t.not(t.is_zero(t.ite(is_power, t.and(result.bits, mask), result.bits)));
        run.undefined_if(
            t.all([broken, t.not(result.poison), t.not(align.poison)]),
            "has a result that breaks `allocalign`",
        );
        self.expose(run, result.provenance)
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
        let is_readable = self.is_alive(run, pointer.provenance, Some(Use::Read))?;
        let dead = t.or(t.not(is_readable), self.is_off_stack(run, pointer.provenance)?);
        run.undefined_if(t.and(when, dead), "has a `dereferenceable` pointer to an allocation that is dead");
        let elsewhere = t.not(run.w.lies_in(space, run.w.flat(space, pointer.bits)));
        run.undefined_if(t.and(when, elsewhere), "has a `dereferenceable` pointer into another address space");
        if space == 0 && run.w.null_is_valid() && !run.frame.plan.function.attrs.has("null_pointer_is_valid") {
            run.undefined_if(t.and(when, t.is_zero(pointer.bits)), "has a `dereferenceable` pointer that is null");
        }
        let unsure = t.all([when, outside, provenance::is_from_integer(t, pointer.provenance)]);
        run.approximate_if(unsure, "the bounds of a pointer that is made from an integer");
        Ok(())
    }
}
