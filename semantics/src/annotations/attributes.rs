//! Reading attributes: which are supported, and how they make a value be passed.

use std::fmt;

use itertools::Itertools;
use tv_parser::DataLayout;
use tv_parser::ir::{Attribute, AttributeArg, Attributes, Function, Name, Type};

use crate::annotations::table::{Check, Class, Position, Row};
use crate::step::{Result, Unsupported};

/// Fails with the first attribute that the table says is not modelled.
pub(crate) fn check_supported(position: Position, attrs: &Attributes) -> Result<()> {
    let keywords = attrs.iter().filter(|attribute| !matches!(attribute.arg, AttributeArg::String(_)));
    match keywords.map(|attribute| &attribute.name).find(|name| Row::of(position, name).check == Check::Never) {
        Some(name) if position == Position::Function => Err(Unsupported(format!("the function attribute `{name}`"))),
        Some(name) => Err(Unsupported(format!("the attribute `{name}`"))),
        None => Ok(()),
    }
}

/// Whether an attribute says anything. A string attribute that is `"false"` does not.
pub fn is_set(attribute: &Attribute) -> bool {
    !matches!(&attribute.arg, AttributeArg::String(value) if &**value == "false")
}

pub fn type_of<'a>(attrs: &'a Attributes, name: &str) -> Option<&'a Type> {
    if let AttributeArg::Type(ty) = attrs.get(name)? { Some(ty) } else { None }
}

/// Whether poison or undef in the value is undefined behaviour.
pub(crate) fn requires_definedness(attrs: &Attributes) -> bool {
    ["noundef", "dereferenceable", "dereferenceable_or_null", "byval", "sret", "byref"]
        .iter()
        .any(|name| attrs.has(name))
}

/// Whether attributes speak of what is done through the pointers based on a parameter.
pub fn binds_derived_pointers(attrs: &Attributes) -> bool {
    [
        "noalias",
        "readonly",
        "readnone",
        "writeonly",
        "captures",
        "initializes",
        "nofree",
        "dead_on_return",
        "dead_on_unwind",
    ]
    .iter()
    .any(|name| attrs.has(name))
}

/// The attributes that several places give one value. Two with one name say what the stronger does, or both.
pub(crate) fn united(sets: &[&Attributes]) -> Attributes {
    let mut all: Vec<Attribute> = Vec::new();
    for attribute in sets.iter().flat_map(|attrs| attrs.iter()) {
        match (all.iter_mut().find(|known| known.name == attribute.name).map(|known| &mut known.arg), &attribute.arg) {
            (Some(AttributeArg::Ints(known)), AttributeArg::Ints(more)) => *known = more.max(known).clone(),
            (Some(AttributeArg::Intervals(known)), AttributeArg::Intervals(more)) => {
                *known = known.iter().chain(more).copied().unique().collect();
            }
            (Some(_), _) => {}
            (None, _) => all.push(attribute.clone()),
        }
    }
    Attributes(all.into())
}

/// How a value is passed: its ABI attributes, each with the size and the alignment that it gives.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Passing(Vec<(Name, u64, u64)>);

impl Passing {
    pub fn of(layout: &DataLayout, attrs: &Attributes) -> Passing {
        let is_abi = |attribute: &&Attribute| {
            let row = Row::of_attribute(Position::Value, attribute);
            (row.class, row.check) == (Class::Interface, Check::Run)
        };
        let entries = attrs.iter().filter(is_abi).map(|attribute| {
            let (size, align) = match (&*attribute.name, &attribute.arg) {
                ("byval" | "byref", AttributeArg::Type(ty)) => {
                    (layout.alloc_size(ty), attrs.int("align").unwrap_or_else(|| layout.abi_align(ty)))
                }
                ("elementtype", AttributeArg::Type(ty)) => (layout.store_size(ty), 0),
                (_, AttributeArg::Ints(align)) => (0, align[0]),
                _ => (0, 0),
            };
            (attribute.name.clone(), size, align)
        });
        Passing(entries.sorted().collect())
    }

    /// For the result of a function, and then for each parameter.
    pub fn of_function(layout: &DataLayout, function: &Function) -> Vec<Passing> {
        let params = function.params.iter().map(|param| &param.attrs);
        [&function.ret_attrs].into_iter().chain(params).map(|attrs| Passing::of(layout, attrs)).collect()
    }

    /// Whether `other` has an attribute that this lacks.
    pub(crate) fn lacks_any_of(&self, other: &Passing) -> bool {
        other.0.iter().any(|theirs| self.0.iter().all(|ours| ours.0 != theirs.0))
    }
}

impl fmt::Display for Passing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|(name, size, align)| match (size, align) {
            (0, 0) => write!(f, " {name}"),
            (0, align) => write!(f, " {name}({align})"),
            (size, 0) => write!(f, " {name}({size} bytes)"),
            (size, align) => write!(f, " {name}({size} bytes) align {align}"),
        })
    }
}
