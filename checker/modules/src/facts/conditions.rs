//! Conditions on a value. Those of a call and those of its callee count together, so a *filter* of one, which makes
//! poison, and a *demand* of the other, which rules poison out, can be undefined where neither is alone.

use tv_parser::ir::{Attribute, Attributes, Function, Inst};

use super::claims::Place;

/// A value that breaks one of these is poison.
pub(crate) const FILTERS: [&str; 4] = ["nonnull", "align", "range", "nofpclass"];
/// Poison is undefined under one of these.
pub(crate) const DEMANDS: [&str; 3] = ["noundef", "dereferenceable", "dereferenceable_or_null"];

pub(crate) fn is_filter(attribute: &&Attribute) -> bool {
    FILTERS.contains(&&*attribute.name)
}

fn has_demand(attributes: &Attributes) -> bool {
    DEMANDS.iter().any(|name| attributes.has(name))
}

/// Whether only the second of two versions of a function rules out poison at this place.
pub(crate) fn gains_demand([ours, theirs]: [&Function; 2], place: Place) -> bool {
    has_demand(place.of(theirs)) && !has_demand(place.of(ours))
}

/// Whether a demand would also say that bytes can be written, beside these attributes.
pub(crate) fn widens_writes<'a>(demand: &Attribute, beside: impl IntoIterator<Item = &'a Attributes>) -> bool {
    demand.name.starts_with("dereferenceable") && beside.into_iter().any(|attributes| attributes.has("writable"))
}

/// Whether a call may become undefined at this place if its callee changes so, although the new callee refines the old.
pub(crate) fn clashes(site: &Inst, callee @ [ours, theirs]: [&Function; 2], place: Place) -> bool {
    let Some(written) = site.op.call().map(|call| place.of_call(call)) else { return false };
    let has_more = |more: &Attributes, less: &Attributes| {
        more.iter().filter(is_filter).any(|one| less.iter().all(|other| other != one))
    };
    let is_annotated = place == Place::Result && site.metadata.iter().any(|one| FILTERS.contains(&&*one.kind));
    let gained = || place.of(theirs).iter().filter(|one| place.of(ours).iter().all(|other| other != *one));
    let writes_more = gained().any(|one| widens_writes(one, [written]))
        || gained().any(|one| &*one.name == "writable")
            && written.iter().any(|one| widens_writes(one, [place.of(theirs)]));
    writes_more
        || gains_demand(callee, place) && (is_annotated || has_more(written, place.of(theirs)))
        || place != Place::Result && has_demand(written) && has_more(place.of(theirs), place.of(ours))
}
