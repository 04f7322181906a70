//! Whether two functions can be compared at all.

use itertools::Itertools;
use tv_parser::DataLayout;
use tv_parser::ir::{AttributeArg, Attributes, Function, Name, Type};
use tv_semantics::{CONVENTION, Unit};

use crate::outcome::{self, Note, Place};

/// Why the two cannot be compared, if they cannot.
pub(crate) fn mismatch(src: Unit, tgt: Unit) -> Option<Note> {
    let (ours, theirs) = (src.function, tgt.function);
    let message = if ours.is_declaration() || theirs.is_declaration() {
        "a function without a body".to_owned()
    } else if DataLayout::of(src.module) != DataLayout::of(tgt.module) && !is_filled_in(src, tgt) {
        let [a, b] = [src, tgt].map(|unit| unit.module.data_layout.as_deref().unwrap_or(""));
        format!("a change of data layout, from \"{a}\" to \"{b}\"")
    } else if architecture(src).zip(architecture(tgt)).is_some_and(|(before, after)| before != after) {
        "a change of target architecture".to_owned()
    } else if signature(ours) != signature(theirs) {
        format!("a change of signature, from `{}` to `{}`", signature(ours), signature(theirs))
    } else if ours.personality.as_ref().zip(theirs.personality.as_ref()).is_some_and(|(a, b)| a != b) {
        "a change of personality function".to_owned()
    } else if let Some(kind) =
        ["gc", "prefix", "prologue"].into_iter().find(|kind| property(ours, kind) != property(theirs, kind))
    {
        format!("a change of `{kind}`")
    } else if copied_bytes(src) != copied_bytes(tgt) {
        "a change in the size of a `byval` parameter".to_owned()
    } else {
        return None;
    };
    Some(Note { message, place: Some(Place::new(outcome::Side::Tgt, theirs.span)) })
}

/// A warning if the target has the source's names for its parameters, but in another order.
pub(crate) fn reordered_names(src: Unit, tgt: Unit) -> Option<Note> {
    let [ours, theirs] =
        [src, tgt].map(|unit| unit.function.values.iter().take(unit.function.params.len()).collect_vec());
    let is_reordered = ours != theirs && ours.iter().sorted().eq(theirs.iter().sorted());
    is_reordered.then(|| Note {
        message: "the parameters have the source's names in another order; they are matched by position".into(),
        place: Some(Place::new(outcome::Side::Tgt, tgt.function.span)),
    })
}

/// Whether the source leaves its data layout to its triple, and the target spells that out, as `opt` does.
fn is_filled_in(src: Unit, tgt: Unit) -> bool {
    src.module.data_layout.is_none() && src.module.triple.is_some() && src.module.triple == tgt.module.triple
}

fn architecture(unit: Unit<'_>) -> Option<&str> {
    unit.module.triple.as_deref()?.split('-').next().filter(|name| !name.is_empty())
}

fn property<'f>(function: &'f Function, kind: &str) -> Option<&'f Name> {
    function.properties.iter().find(|property| property.split(' ').next() == Some(kind))
}

fn copied_bytes(unit: Unit) -> Vec<u64> {
    let types = unit.function.params.iter().filter_map(|param| match param.attrs.get("byval") {
        Some(AttributeArg::Type(ty)) => Some(ty),
        _ => None,
    });
    types.map(|ty| DataLayout::of(unit.module).alloc_size(ty)).collect()
}

fn signature(function: &Function) -> String {
    let typed = |ty: &Type, attrs: &Attributes| {
        let passing = CONVENTION.iter().filter(|name| attrs.has(name)).map(|name| format!(" {name}"));
        format!("{}{}", structure(ty), passing.collect::<String>())
    };
    let params = function
        .params
        .iter()
        .map(|param| typed(&param.ty, &param.attrs))
        .chain(function.varargs.then(|| "...".into()));
    let convention = function.convention.as_ref().map_or(String::new(), |convention| format!("{convention} "));
    format!("{convention}{} ({})", typed(&function.ret, &function.ret_attrs), params.collect_vec().join(", "))
}

/// A type without the names of its structs.
fn structure(ty: &Type) -> String {
    match ty {
        Type::Struct(record) if !record.opaque => {
            let fields = record.fields.iter().map(structure).join(", ");
            if record.packed { format!("<{{ {fields} }}>") } else { format!("{{ {fields} }}") }
        }
        Type::Array(array) => format!("[{} x {}]", array.len, structure(&array.element)),
        other => other.to_string(),
    }
}
