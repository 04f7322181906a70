//! All that the attributes of one call promise: those of the call site, of the declaration and of the definition.

use std::rc::Rc;

use tv_parser::ir::{AttributeArg, Attributes, Call, Function, Name, Type};
use tv_parser::{DataLayout, spelled};

use super::rules::Rules;
use crate::memory::{Effects, Rights, Terms};
use crate::value::Site;

#[derive(Debug)]
pub(crate) struct Contract {
    pub params: Vec<Param>,
    pub result: Rules,
    /// The result is `noalias`.
    pub allocates: bool,
    /// The parameters that `allocsize` names, and the one with `allocalign`.
    pub size_params: Vec<u64>,
    pub align_param: Option<u64>,
    /// Some promise relates the result to the arguments.
    pub relates_result: bool,
    pub effects: Effects,
    pub nounwind: bool,
    pub noreturn: bool,
    pub willreturn: bool,
    pub mustprogress: bool,
    pub norecurse: bool,
    pub nocallback: bool,
    pub creates_no_poison: bool,
    /// Why the call is undefined whatever it passes.
    pub mismatch: Option<&'static str>,
}

#[derive(Debug, Default)]
pub(crate) struct Param {
    pub rules: Rules,
    pub terms: Option<Rc<Terms>>,
    /// The size and alignment of the copy.
    pub byval: Option<(u64, u64)>,
    pub writable: bool,
    pub returned: bool,
    is_alignment: bool,
}

impl Contract {
    /// `callees` are the function's headers, the definition first.
    pub fn new(call: Option<(&Call, Site)>, callees: &[(&Function, Site)], layout: &DataLayout) -> Contract {
        let callee = callees.first().map(|(callee, _)| *callee);
        let own = call.map(|(call, _)| call);
        let all = || own.map(|call| &call.attrs).into_iter().chain(callees.iter().map(|(callee, _)| &callee.attrs));
        let has = |name| all().any(|attributes| attributes.has(name));
        let mut effects = Effects { nofree: has("nofree"), nosync: has("nosync"), ..Effects::ANY };
        // An operand bundle may have effects that only the call site's own attribute covers.
        for attributes in all().take(if own.is_some_and(|call| !call.bundles.is_empty()) { 1 } else { usize::MAX }) {
            restrict(&mut effects, attributes);
        }

        let (types, result_type): (Vec<&Type>, _) = match (own, callee) {
            (Some(call), _) => (call.args.iter().map(|arg| &arg.ty).collect(), &call.ty.ret),
            (None, Some(callee)) => (callee.params.iter().map(|param| &param.ty).collect(), &callee.ret),
            (None, None) => (Vec::new(), &Type::Void),
        };
        let param = |(index, ty): (usize, &&Type)| {
            let declared = callees.iter().filter_map(|(callee, site)| Some((&callee.params.get(index)?.attrs, *site)));
            let sources: Vec<_> = declared.chain(call.map(|(call, site)| (&call.arg_attrs[index], site))).collect();
            Param::new(&sources, ty, effects.arguments != effects.other, || param_name(callee, index), layout)
        };
        let returns =
            || own.map(|call| &call.ret_attrs).into_iter().chain(callees.iter().map(|(one, _)| &one.ret_attrs));
        let mut result = Rules::default();
        returns().flat_map(Attributes::iter).for_each(|attribute| result.add_attribute(attribute, result_type, layout));
        let params: Vec<Param> = types.iter().enumerate().map(param).collect();
        let size_params = match all().find_map(|attributes| attributes.get("allocsize")) {
            Some(AttributeArg::Ints(indices)) => indices.clone(),
            _ => Vec::new(),
        };
        let allocates = returns().any(|attributes| attributes.has("noalias"));
        Contract {
            relates_result: allocates
                || has("nocreateundeforpoison")
                || !size_params.is_empty()
                || params.iter().any(|param| param.returned || param.is_alignment),
            align_param: params.iter().position(|param| param.is_alignment).map(|index| index as u64),
            size_params,
            params,
            result,
            allocates,
            effects,
            nounwind: has("nounwind"),
            noreturn: has("noreturn"),
            willreturn: has("willreturn"),
            mustprogress: has("mustprogress"),
            norecurse: has("norecurse"),
            nocallback: has("nocallback") && callee.is_some_and(Function::is_declaration),
            creates_no_poison: has("nocreateundeforpoison"),
            mismatch: own.zip(callee).and_then(|(call, callee)| mismatch(call, callee)),
        }
    }
}

/// A call without a prototype passes, as it does in C, if the arguments have the types of the parameters.
fn mismatch(call: &Call, callee: &Function) -> Option<&'static str> {
    let fits = call.args.len() >= callee.params.len()
        && callee.params.iter().zip(&call.args).all(|(param, arg)| param.ty == arg.ty)
        && (call.ty.ret == callee.ret || call.ty.ret == Type::Void);
    if call.convention != callee.convention {
        return Some("has another calling convention than its callee");
    }
    if callee.params.iter().zip(&call.arg_attrs).any(|(param, own)| param.attrs.has("byval") != own.has("byval")) {
        return Some("disagrees with its callee about `byval`");
    }
    let is_opposite =
        |a: &Attributes, b: &Attributes| a.has("zeroext") && b.has("signext") || a.has("signext") && b.has("zeroext");
    let mut pairs = callee.params.iter().map(|param| &param.attrs).zip(&call.arg_attrs);
    if is_opposite(&callee.ret_attrs, &call.ret_attrs) || pairs.any(|(a, b)| is_opposite(a, b)) {
        return Some("disagrees with its callee about the sign of a narrow integer");
    }
    (!fits && !callee.is_declaration()).then_some("has another type than its callee")
}

fn param_name(callee: Option<&Function>, index: usize) -> String {
    match callee {
        Some(callee) if !callee.is_declaration() && index < callee.params.len() => {
            format!("`{}`", spelled('%', &callee.values[index]))
        }
        _ => format!("argument {}", index + 1),
    }
}

fn restrict(effects: &mut Effects, attributes: &Attributes) {
    let Some(AttributeArg::Words(words)) = attributes.get("memory") else { return };
    let given = |location: Option<&str>| {
        let (_, word) = words.iter().rfind(|(label, _)| label.as_deref() == location)?;
        Some(Rights { read: word.starts_with("read"), write: word.ends_with("write") })
    };
    let default = given(None).unwrap_or(Rights::NONE);
    effects.other = effects.other.and(default);
    effects.arguments = effects.arguments.and(given(Some("argmem")).unwrap_or(default));
    effects.errno = effects.errno.and(given(Some("errnomem")).unwrap_or(default));
    effects.inaccessible = effects.inaccessible.and(given(Some("inaccessiblemem")).unwrap_or(default));
}

impl Param {
    fn new(
        sources: &[(&Attributes, Site)],
        ty: &Type,
        always_lends: bool,
        name: impl FnOnce() -> String,
        layout: &DataLayout,
    ) -> Param {
        let (mut param, mut terms, mut promised_at) = (Param::default(), Terms::FREE, Site::NONE);
        for (attributes, site) in sources {
            for attribute in attributes.iter() {
                param.rules.add_attribute(attribute, ty, layout);
                match (&*attribute.name, &attribute.arg) {
                    ("byval", AttributeArg::Type(ty)) => {
                        param.byval = Some((layout.alloc_size(ty), layout.abi_align(ty)))
                    }
                    ("initializes", AttributeArg::Intervals(intervals)) => terms.initializes.extend(intervals),
                    ("captures", AttributeArg::Words(words)) => limit_captures(&mut terms, words),
                    ("writable", AttributeArg::None) => param.writable = true,
                    ("returned", AttributeArg::None) => param.returned = true,
                    ("allocalign", AttributeArg::None) => param.is_alignment = true,
                    ("noalias", AttributeArg::None) => terms.noalias = true,
                    ("nofree", AttributeArg::None) => terms.nofree = true,
                    ("readnone", AttributeArg::None) => terms.during = Rights::NONE,
                    ("readonly", AttributeArg::None) => terms.during.write = false,
                    ("writeonly", AttributeArg::None) => terms.during.read = false,
                    ("dead_on_unwind", AttributeArg::None) => terms.dead_on_unwind = true,
                    ("dead_on_return", AttributeArg::None) => {
                        (terms.dead_on_return, terms.dead_on_unwind) = (true, true)
                    }
                    _ => {}
                }
            }
            if promised_at == Site::NONE && terms != Terms::FREE {
                promised_at = *site;
            }
        }
        if let (Some((_, align)), given @ 1..) = (&mut param.byval, param.rules.align) {
            *align = given;
        }
        if matches!(ty.scalar(), Type::Ptr(_)) && (always_lends || terms != Terms::FREE) {
            param.terms = Some(Rc::new(Terms { name: name(), site: promised_at, ..terms }));
        }
        param
    }
}

/// What may be captured anywhere may also be captured through the result.
pub(super) fn limit_captures(terms: &mut Terms, words: &[(Option<Name>, Name)]) {
    let has = |in_result: bool, wanted: &str| {
        words.iter().any(|(label, word)| (in_result || label.is_none()) && &**word == wanted)
    };
    let rights = |in_result| {
        let write = has(in_result, "provenance");
        Rights { read: write || has(in_result, "read_provenance"), write }
    };
    terms.after = terms.after.and(rights(false));
    terms.after_if_returned = terms.after_if_returned.and(rights(true));
    terms.may_learn_address &= has(false, "address");
    terms.may_test_for_null &= has(false, "address") || has(false, "address_is_null");
}
