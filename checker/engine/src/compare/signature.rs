//! Whether two functions can be compared at all.

use itertools::Itertools;
use tv_parser::DataLayout;
use tv_parser::ir::{Attributes, Type};
use tv_semantics::annotations::attributes::Passing;
use tv_semantics::{Unit, is_internal};

use crate::outcome::{Note, Place, Side};

/// Why the two cannot be compared, if they cannot.
pub(crate) fn mismatch(src: Unit, tgt: Unit) -> Option<Note> {
    let (ours, theirs) = (src.function, tgt.function);
    // The callers of any other function stay as they are, so another way of passing a value is undefined.
    let is_private = is_internal(&ours.keywords);
    let message = if ours.is_declaration() || theirs.is_declaration() {
        "a function without a body".to_owned()
    } else if DataLayout::of(src.module) != DataLayout::of(tgt.module) && !is_filled_in(src, tgt) {
        let [a, b] = [src, tgt].map(|unit| unit.module.data_layout.as_deref().unwrap_or(""));
        format!("a change of data layout, from \"{a}\" to \"{b}\"")
    } else if architecture(src).zip(architecture(tgt)).is_some_and(|(before, after)| before != after) {
        "a change of target architecture".to_owned()
    } else if signature(src, is_private) != signature(tgt, is_private) {
        format!("a change of signature, from `{}` to `{}`", signature(src, true), signature(tgt, true))
    } else if ours.personality.as_ref().zip(theirs.personality.as_ref()).is_some_and(|(a, b)| a != b) {
        "a change of personality function".to_owned()
    } else {
        return None;
    };
    Some(Note { message, place: Some(Place::new(Side::Tgt, theirs.span)) })
}

/// A warning if the target has the source's names for its parameters, but in another order.
pub(crate) fn reordered_names(src: Unit, tgt: Unit) -> Option<Note> {
    let [ours, theirs] =
        [src, tgt].map(|unit| unit.function.values.iter().take(unit.function.params.len()).collect_vec());
    let is_reordered = ours != theirs && ours.iter().sorted().eq(theirs.iter().sorted());
    is_reordered.then(|| Note {
        message: "the parameters have the source's names in another order; they are matched by position".into(),
        place: Some(Place::new(Side::Tgt, tgt.function.span)),
    })
}

/// Whether the source leaves its data layout to its triple, and the target spells that out, as `opt` does.
fn is_filled_in(src: Unit, tgt: Unit) -> bool {
    src.module.data_layout.is_none() && src.module.triple.is_some() && src.module.triple == tgt.module.triple
}

fn architecture(unit: Unit<'_>) -> Option<&str> {
    unit.module.triple.as_deref()?.split('-').next().filter(|name| !name.is_empty())
}

fn signature(unit: Unit, with_passing: bool) -> String {
    let (function, layout) = (unit.function, DataLayout::of(unit.module));
    let typed = |ty: &Type, attrs: &Attributes| match with_passing {
        true => format!("{}{}", structure(ty), Passing::of(&layout, attrs)),
        false => structure(ty),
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
