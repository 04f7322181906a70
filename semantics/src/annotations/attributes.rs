//! Which attributes are known.

use tv_parser::ir::{AttributeArg, Attributes, Type};

use crate::step::{Result, Unsupported};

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
pub(crate) const OTHER_VALUE_ATTRIBUTES: &[&str] = &[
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
pub(crate) const MODELLED: &[&str] = &[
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
pub(crate) const DIRECTIVES: &[&str] = &[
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
    "noipa",
    "nooutline",
    "flatten",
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
