//! Reading the attributes of a call, which may stand on the call or on its callee.

use std::borrow::Cow;

use tv_parser::DataLayout;
use tv_parser::ir::{Attribute, AttributeArg, Attributes, Call, Function, Inst, Tail};

use super::linkage::is_internal;
use crate::annotations::attributes::Passing;
use crate::annotations::table::{Class, Position, Row};

/// A function attribute, from the call or else from the callee.
pub fn attribute<'a>(call: &'a Call, callee: Option<&'a Function>, name: &str) -> Option<&'a AttributeArg> {
    call.attrs.get(name).or_else(|| callee?.attrs.get(name))
}

pub(crate) fn argument_attribute<'a>(
    call: &'a Call,
    callee: Option<&'a Function>,
    index: usize,
    name: &str,
) -> Option<&'a AttributeArg> {
    argument_attributes(call, callee, index).into_iter().find_map(|attrs| attrs.get(name))
}

pub(crate) fn argument_attributes<'a>(
    call: &'a Call,
    callee: Option<&'a Function>,
    index: usize,
) -> Vec<&'a Attributes> {
    let declared = callee.and_then(|callee| callee.params.get(index)).map(|param| &param.attrs);
    call.arg_attrs.get(index).into_iter().chain(declared).collect()
}

/// Whether the call promises to keep off its caller's stack.
pub fn is_tail(call: &Call) -> bool {
    matches!(call.tail, Some(Tail::Tail | Tail::MustTail))
}

/// The call with no attributes on itself or its arguments.
pub(crate) fn without_attributes(call: &Call) -> Call {
    let mut plain = call.clone();
    plain.attrs = Attributes::default();
    plain.arg_attrs.clear();
    plain
}

/// The argument that has an attribute.
pub(crate) fn parameter_with(call: &Call, callee: Option<&Function>, name: &str) -> Option<usize> {
    (0..call.args.len()).find(|&index| argument_attribute(call, callee, index, name).is_some())
}

/// Whether the callee's name may be taken to mean the library's function.
pub fn is_builtin(call: &Call, callee: &Function) -> bool {
    !is_internal(&callee.keywords)
        && (call.attrs.has("builtin") || attribute(call, Some(callee), "nobuiltin").is_none())
}

/// The call, with `nobuiltin` if its caller's attributes say as much of the callee.
pub fn as_made_in<'c>(caller: &Function, call: &'c Call) -> Cow<'c, Call> {
    let disables = |attribute: &str| {
        attribute == "no-builtins"
            || attribute.strip_prefix("no-builtin-").is_some_and(|name| Some(name) == call.callee_name())
    };
    if !caller.attrs.iter().any(|attribute| disables(&attribute.name)) {
        return Cow::Borrowed(call);
    }
    let mut call = call.clone();
    call.attrs = call.attrs.with("nobuiltin", AttributeArg::None);
    Cow::Owned(call)
}

pub fn launders(inst: &Inst) -> bool {
    let callee = inst.op.call().and_then(|call| call.callee_name());
    callee.is_some_and(|name| is(name, "launder.invariant.group") || is(name, "strip.invariant.group"))
}

/// Whether `name` is the intrinsic `llvm.{base}`, with any overloading suffix.
pub fn is(name: &str, base: &str) -> bool {
    name.strip_prefix("llvm.")
        .and_then(|rest| rest.strip_prefix(base))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether a call and its callee disagree on an ABI attribute. A declaration may say less than its definition does.
pub(crate) fn passes_otherwise(layout: &DataLayout, call: &Call, callee: &Function) -> bool {
    let written = [&call.ret_attrs].into_iter().chain(&call.arg_attrs).map(|attrs| Passing::of(layout, attrs));
    let mut both = written.zip(Passing::of_function(layout, callee));
    both.any(|(ours, theirs)| if callee.is_declaration() { ours.lacks_any_of(&theirs) } else { ours != theirs })
}

/// What the text of a call can demand of the machine code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// An attribute that is a guarantee, as it is written.
    Attribute(String),
    MustTail,
    NoTail,
    Inline,
    Declaration,
}

impl Binding {
    /// What a call demands. That it is convergent has a meaning in runs instead.
    pub fn of(call: &Call) -> Vec<Binding> {
        let is_guarantee = |one: &&Attribute| Row::of_attribute(Position::Function, one).class == Class::Guarantee;
        let attributes = call.attrs.iter().filter(is_guarantee).filter(|one| &*one.name != "convergent");
        let is_inline = |name: &str| is(name, "memcpy.inline") || is(name, "memset.inline");
        let others = [
            (call.tail == Some(Tail::MustTail), Binding::MustTail),
            (call.tail == Some(Tail::NoTail), Binding::NoTail),
            (call.callee_name().is_some_and(is_inline), Binding::Inline),
        ];
        let others = others.into_iter().filter(|one| one.0).map(|one| one.1);
        attributes.map(|one| Binding::Attribute(one.to_string())).chain(others).collect()
    }
}
