//! Attributes on values. One that is not listed here makes its function unsupported.

use tv_parser::ir::{AttributeArg, Attributes, Type};
use tv_term::{Bits, Term};

use crate::exec::Executor;
use crate::memory::provenance;
use crate::ops;
use crate::step::{Result, Step, Unsupported};
use crate::value::{Scalar, Value};

/// Say how a value is passed. They must be the same on both sides.
pub const CONVENTION: &[&str] = &[
    "zeroext",
    "signext",
    "noext",
    "inreg",
    "byval",
    "byref",
    "sret",
    "nest",
    "swiftself",
    "swiftasync",
    "alignstack",
];

/// Attributes of parameters and results whose meaning is given elsewhere, or that have none.
const OTHER_VALUE_ATTRIBUTES: &[&str] = &[
    "noundef",
    "noalias",
    "captures",
    "readnone",
    "readonly",
    "writeonly",
    "writable",
    "initializes",
    "nofree",
    "returned",
    "dead_on_return",
    "dead_on_unwind",
    "immarg",
    "elementtype",
    "allocalign",
    "allocptr",
];

/// Function attributes that are modelled.
const MODELLED: &[&str] = &[
    "memory",
    "nofree",
    "nosync",
    "willreturn",
    "nounwind",
    "noreturn",
    "speculatable",
    "nocallback",
    "norecurse",
    "mustprogress",
    "convergent",
    "builtin",
    "nobuiltin",
    "allockind",
    "allocsize",
    "null_pointer_is_valid",
    "strictfp",
    "vscale_range",
    "naked",
    "presplitcoroutine",
    "denormal_fpenv",
];

/// Function attributes that direct the compiler and say nothing of behaviour.
const DIRECTIVES: &[&str] = &[
    "alignstack",
    "alwaysinline",
    "cold",
    "coro_elide_safe",
    "coro_only_destroy_when_complete",
    "disable_sanitizer_instrumentation",
    "fn_ret_thunk_extern",
    "hot",
    "hybrid_patchable",
    "inlinehint",
    "jumptable",
    "minsize",
    "nocf_check",
    "nocreateundeforpoison",
    "nodivergencesource",
    "noduplicate",
    "noimplicitfloat",
    "noinline",
    "nomerge",
    "nonlazybind",
    "nooutline",
    "noprofile",
    "noredzone",
    "nosanitize_bounds",
    "nosanitize_coverage",
    "optdebug",
    "optforfuzzing",
    "optnone",
    "optsize",
    "safestack",
    "sanitize_address",
    "sanitize_alloc_token",
    "sanitize_hwaddress",
    "sanitize_memory",
    "sanitize_memtag",
    "sanitize_numerical_stability",
    "sanitize_realtime",
    "sanitize_realtime_blocking",
    "sanitize_thread",
    "sanitize_type",
    "shadowcallstack",
    "skipprofile",
    "speculative_load_hardening",
    "ssp",
    "sspreq",
    "sspstrong",
    "uwtable",
    "align",
];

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

pub(crate) fn check_function_attributes(attrs: &Attributes) -> Result<()> {
    let keywords = attrs.iter().filter(|attribute| !matches!(attribute.arg, AttributeArg::String(_)));
    match keywords.map(|attribute| &*attribute.name).find(|name| !MODELLED.contains(name) && !DIRECTIVES.contains(name))
    {
        Some(name) => Err(Unsupported(format!("the function attribute `{name}`"))),
        None => Ok(()),
    }
}

pub(crate) fn type_of<'a>(attrs: &'a Attributes, name: &str) -> Option<&'a Type> {
    if let AttributeArg::Type(ty) = attrs.get(name)? { Some(ty) } else { None }
}

/// Whether poison or undef in the value is undefined behaviour.
pub(crate) fn requires_definedness(attrs: &Attributes) -> bool {
    ["noundef", "dereferenceable", "dereferenceable_or_null", "byval", "sret", "byref"]
        .iter()
        .any(|name| attrs.has(name))
}

impl Executor<'_, '_> {
    /// Applies the attributes of a parameter or result, from each place that gives it some.
    pub(crate) fn apply_attributes(&mut self, mut value: Value, ty: &Type, sets: &[&Attributes]) -> Result<Value> {
        if sets.iter().all(|attrs| attrs.0.is_empty()) {
            return Ok(value);
        }
        let t = self.t;
        let leaves = self.leaf_types(ty)?;
        let mut readable = Vec::new();
        for attribute in sets.iter().flat_map(|attrs| attrs.iter()) {
            match (&*attribute.name, &attribute.arg) {
                ("dereferenceable", AttributeArg::Ints(bytes)) => readable.push((bytes[0], false)),
                ("dereferenceable_or_null", AttributeArg::Ints(bytes)) => readable.push((bytes[0], true)),
                ("sret" | "byref" | "byval", AttributeArg::Type(ty)) => readable.push((self.store_size(ty), false)),
                ("align", _) if sets.iter().any(|attrs| attrs.has("byval")) => {}
                (_, AttributeArg::String(_)) => {}
                (name, _) if CONVENTION.contains(&name) || OTHER_VALUE_ATTRIBUTES.contains(&name) => {}
                (name, arg) => {
                    for (scalar, leaf) in value.iter_mut().zip(&leaves) {
                        let (broken, reason) = self.breach(name, arg, *scalar, leaf)?;
                        *scalar = scalar.poison_if(t, self.poison_when(broken, reason));
                    }
                }
            }
        }
        if sets.iter().any(|attrs| requires_definedness(attrs)) {
            for scalar in &mut value {
                *scalar = self.defined(*scalar, Term::TRUE, "has a `noundef` value that is");
            }
        }
        if let Type::Ptr(space) = *ty {
            for (bytes, or_null) in readable {
                let when = if or_null { t.not(t.is_zero(value[0].bits)) } else { Term::TRUE };
                let width = self.pair.address_bits();
                let bytes = bytes.min(u64::MAX >> u64::BITS.saturating_sub(width));
                self.require_dereferenceable(value[0], space, t.int(width, bytes), when)?;
            }
        }
        Ok(value)
    }

    /// When a scalar breaks an attribute that makes it poison.
    fn breach(&mut self, name: &str, arg: &AttributeArg, scalar: Scalar, leaf: &Type) -> Result<(Term, &'static str)> {
        let t = self.t;
        Ok(match (name, arg, leaf) {
            ("nonnull", _, _) => (t.is_zero(scalar.bits), "has a null pointer that is marked `nonnull`"),
            ("align", AttributeArg::Ints(align), _) => {
                for (_, object) in self.referents(if scalar.provenance == Term::FALSE {
                    provenance::none(t)
                } else {
                    scalar.provenance
                })? {
                    self.out.objects[object].compared |= align[0] > self.out.objects[object].align;
                }
                (self.misaligned(scalar.bits, align[0]), "has a pointer that breaks its `align`")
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
        pointer: Scalar,
        space: u32,
        size: Term,
        when: Term,
    ) -> Result<()> {
        let t = self.t;
        self.check_space(space)?;
        let when = t.and(when, t.not(t.is_zero(size)));
        let outside = t.not(self.in_bounds(pointer, space, Some(size))?);
        self.undefined_if(t.and(when, outside), "has a pointer that is not `dereferenceable`");
        let dead = t.not(self.is_alive(pointer.provenance, None)?);
        self.undefined_if(t.and(when, dead), "has a `dereferenceable` pointer to an allocation that is dead");
        let elsewhere = t.not(self.w.lies_in(space, self.w.flat(space, pointer.bits)));
        self.undefined_if(t.and(when, elsewhere), "has a `dereferenceable` pointer into another address space");
        let unsure = t.all([when, outside, provenance::is_from_integer(t, pointer.provenance)]);
        self.approximate_if(unsure, "the bounds of a pointer that is made from an integer");
        Ok(())
    }
}
