//! The attributes and metadata that have a meaning here.

use num_traits::ToPrimitive;
use tv_parser::ir::{Attachment, AttributeArg, Attributes, Function, Metadata, Module};

use crate::term::{Kind, Terms, Ty};

/// Attributes of a call that mean nothing for what it does.
const HINTS: [&str; 6] = ["cold", "hot", "noinline", "alwaysinline", "inlinehint", "nonlazybind"];

/// Attributes under which `align` says how an argument is passed.
const BY_MEMORY: [&str; 4] = ["byval", "byref", "inalloca", "preallocated"];

/// What is promised of one value.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Conditions {
    /// Each makes the value poison unless it holds.
    pub filters: Vec<Kind>,
    pub is_defined: bool,
    pub dereferenceable: u64,
}

impl Conditions {
    /// The conditions among `attributes`, and the attributes that are left.
    pub fn of(terms: &Terms, ty: Ty, attributes: &Attributes) -> (Conditions, Attributes) {
        let mut conditions = Conditions::default();
        let (is_pointer, is_by_memory) = (terms.is_pointer(ty), BY_MEMORY.iter().any(|name| attributes.has(name)));
        let left = attributes.iter().filter(|attribute| {
            match (&*attribute.name, &attribute.arg) {
                ("noundef", AttributeArg::None) => conditions.is_defined = true,
                ("nonnull", AttributeArg::None) if is_pointer => conditions.filter(Kind::Within(1, 0)),
                ("align", AttributeArg::Ints(bytes)) if is_pointer && !is_by_memory => {
                    conditions.filter(Kind::Aligned(bytes[0]))
                }
                ("dereferenceable", AttributeArg::Ints(bytes)) if is_pointer && bytes[0] > 0 => {
                    (conditions.dereferenceable, conditions.is_defined) = (bytes[0], true);
                }
                ("dereferenceable_or_null", AttributeArg::Ints(bytes)) if bytes[0] > 0 => {
                    conditions.is_defined = true;
                    return true;
                }
                ("range", AttributeArg::Range { low, high, .. }) if terms.int_width(ty).is_some() && low != high => {
                    let Some((low, high)) = low.to_u64().zip(high.to_u64()) else { return true };
                    conditions.filter(Kind::Within(low, high));
                }
                _ => return true,
            }
            false
        });
        let left = Attributes(left.cloned().collect());
        (conditions, keep_noundef(&left, attributes, &left))
    }

    /// Adds what a load's attachment says. False if it is no such condition.
    pub fn add_attachment(&mut self, terms: &Terms, ty: Ty, module: &Module, attachment: &Attachment) -> bool {
        let number = |item: &Metadata| if let Metadata::Value(operand) = item { operand.as_u64() } else { None };
        let numbers =
            module.tuple(&attachment.node).and_then(|items| items.iter().map(number).collect::<Option<Vec<_>>>());
        match (&*attachment.kind, numbers.as_deref()) {
            ("noundef", _) => self.is_defined = true,
            ("nonnull", _) if terms.is_pointer(ty) => self.filter(Kind::Within(1, 0)),
            ("align", Some(&[bytes])) if bytes > 0 && terms.is_pointer(ty) => self.filter(Kind::Aligned(bytes)),
            ("range", Some(&[low, high])) if terms.int_width(ty).is_some() && low != high => {
                self.filter(Kind::Within(low, high))
            }
            _ => return false,
        }
        true
    }

    pub fn and(mut self, other: &Conditions) -> Conditions {
        other.filters.iter().for_each(|&filter| self.filter(filter));
        self.is_defined |= other.is_defined;
        self.dereferenceable = self.dereferenceable.max(other.dereferenceable);
        self
    }

    pub fn filter(&mut self, filter: Kind) {
        if filter != Kind::Aligned(1) && !self.filters.contains(&filter) {
            self.filters.push(filter);
            self.filters.sort_by_key(|filter| matches!(filter, Kind::Aligned(_)));
        }
    }
}

/// What is `left` of `all`, with its `noundef` if an attribute that is `unread` may make the value poison. That the value is
/// defined then says too little.
pub(super) fn keep_noundef(left: &Attributes, all: &Attributes, unread: &Attributes) -> Attributes {
    let may_poison = ["nonnull", "align", "range", "nofpclass"].iter().any(|name| unread.has(name));
    if may_poison && all.has("noundef") { left.with("noundef", AttributeArg::None) } else { left.clone() }
}

/// The attributes of a call that are no hints, and that its callee does not have anyway.
pub(super) fn own_attributes(call: &Attributes, callee: Option<&Attributes>) -> Attributes {
    let is_repeated = |name: &str, arg: &AttributeArg| {
        ["nounwind", "noreturn", "willreturn", "memory", "captures", "readonly", "writeonly", "allocsize"]
            .contains(&name)
            && callee.is_some_and(|callee| callee.get(name) == Some(arg))
    };
    let is_hint = |name: &str, arg: &AttributeArg| HINTS.contains(&name) && *arg == AttributeArg::None;
    Attributes(
        call.iter().filter(|one| !is_hint(&one.name, &one.arg) && !is_repeated(&one.name, &one.arg)).cloned().collect(),
    )
}

/// Whether a pointer that is passed with these attributes may be kept for later accesses.
pub(super) fn may_capture(attributes: &Attributes) -> bool {
    let Some(AttributeArg::Words(words)) = attributes.get("captures") else { return true };
    words.iter().any(|(_, word)| !["none", "address", "address_is_null"].contains(&&**word))
}

/// Whether such a pointer may be kept for reads at most.
pub(super) fn only_lends(attributes: &Attributes) -> bool {
    matches!(attributes.get("captures"), Some(AttributeArg::Words(words)) if words.iter().all(|(_, word)| &**word != "provenance"))
}

/// What `memory(...)` allows.
#[derive(Clone, Copy)]
pub(crate) struct Effects {
    pub reads_arguments: bool,
    pub writes_arguments: bool,
    /// Of memory that the module can name.
    pub reads_other: bool,
    pub writes_other: bool,
    pub writes_hidden: bool,
    pub reads_errno: bool,
}

impl Effects {
    /// Whether `memory(...)` allows no access at all.
    pub fn are_none(attributes: &Attributes) -> bool {
        matches!(attributes.get("memory"), Some(AttributeArg::Words(words)) if words.iter().all(|(_, word)| &**word == "none"))
    }

    pub fn of(attributes: &Attributes) -> Effects {
        let allows = |location: Option<&str>, access: &str| {
            let Some(AttributeArg::Words(words)) = attributes.get("memory") else { return true };
            let under = |label: Option<&str>| words.iter().rfind(|(own, _)| own.as_deref() == label);
            under(location).or(under(None)).is_some_and(|(_, word)| word.contains(access))
        };
        Effects {
            reads_arguments: allows(Some("argmem"), "read"),
            writes_arguments: allows(Some("argmem"), "write"),
            reads_other: allows(None, "read"),
            reads_errno: allows(Some("errnomem"), "read"),
            writes_other: allows(None, "write") || allows(Some("errnomem"), "write"),
            writes_hidden: match attributes.get("memory") {
                Some(AttributeArg::Words(words)) => {
                    words.iter().any(|(label, word)| label.as_deref() != Some("argmem") && word.contains("write"))
                }
                _ => true,
            },
        }
    }

    /// What both allow.
    pub fn and(self, other: Effects) -> Effects {
        Effects {
            reads_arguments: self.reads_arguments && other.reads_arguments,
            writes_arguments: self.writes_arguments && other.writes_arguments,
            reads_other: self.reads_other && other.reads_other,
            reads_errno: self.reads_errno && other.reads_errno,
            writes_other: self.writes_other && other.writes_other,
            writes_hidden: self.writes_hidden && other.writes_hidden,
        }
    }
}

/// Whether the function's attributes make it matter which bytes it has written, beyond what they then hold.
pub(crate) fn counts_writes(function: &Function) -> bool {
    let Effects { reads_arguments, writes_arguments, reads_other, writes_other, .. } = Effects::of(&function.attrs);
    let only_writes = writes_arguments && !reads_arguments || writes_other && !reads_other;
    only_writes || function.params.iter().any(|param| param.attrs.has("initializes") || param.attrs.has("writeonly"))
}
