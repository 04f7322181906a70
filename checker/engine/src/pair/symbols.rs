//! Whether two modules mean the same by a symbol: the words of its header, and a variable's content.
//!
//! The comparison is closed. Any difference counts that is not allowed here or by the table of annotations.

use itertools::Itertools;
use tv_parser::DataLayout;
use tv_parser::ir::{
    AttributeArg, Function, Global, GlobalKind, Metadata, Module, Name, Op, Operand, Type, Value as Written,
};
use tv_semantics::annotations::known::is_library_name;
use tv_semantics::annotations::table::Class;
use tv_semantics::{Arg, Effects, Entity, May, Unit, has_copies, is_internal, is_replaceable};

use super::interface::{Stated, alignment as function_alignment, annotations, definition, forbidden_change};

/// Says whether a name in the source and one in the target stand for the same global.
pub(super) type Matcher<'a> = dyn FnMut(&Name, &Name) -> bool + 'a;

fn is_strong(global: &Global) -> bool {
    global.init.is_some() && !is_replaceable(&global.keywords) && !has_copies(&global.keywords)
}

fn may_lose_to_another(global: &Global) -> bool {
    has_copies(&global.keywords) || ["weak", "linkonce", "common"].iter().any(|word| Entity::Variable(global).has(word))
}

pub(super) fn alignment(layout: &DataLayout, global: &Global) -> u64 {
    match (global.align, &global.init) {
        (Some(align), _) => align,
        // As LLVM does for large definitions that are sure to be the ones used.
        (None, Some(_)) if layout.store_size(&global.ty) > 16 && is_strong(global) => {
            layout.preferred_align(&global.ty).max(16)
        }
        // Another module's definition need have no more than its type asks for.
        (None, Some(_)) if !may_lose_to_another(global) => layout.preferred_align(&global.ty),
        (None, _) => layout.abi_align(&global.ty),
    }
}

/// Only who defines a global can align it further, and not where padding would show.
fn may_be_aligned(module: &Module, global: &Global, align: u64) -> bool {
    let flags = module.named_metadata.get("llvm.module.flags").into_iter().flatten();
    let mut limits = flags.filter_map(|flag| match module.tuple(flag)? {
        [_, Metadata::String(name), Metadata::Value(bits)] if &**name == "MaxTLSAlign" => bits.as_u64(),
        _ => None,
    });
    let is_local = global.keywords.iter().any(|keyword| keyword.starts_with("thread_local"));
    is_strong(global)
        && !global.properties.iter().any(|property| property.starts_with("section"))
        && !global.attrs.iter().any(|attribute| &*attribute.name == "toc-data" || attribute.name.ends_with("section"))
        && limits.all(|bits| !is_local || align <= bits / 8)
}

fn is_zero(constant: &Operand) -> bool {
    match &constant.value {
        Written::Zero | Written::Null | Written::Bits(0) => true,
        Written::Aggregate(elements) => elements.iter().all(is_zero),
        Written::Splat(element) => is_zero(element),
        Written::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
        _ => false,
    }
}

/// Whether two constants are the same but for the ways in which LLVM prints them.
pub(super) fn is_same(a: &Operand, b: &Operand, matches: &mut Matcher) -> bool {
    match (&a.value, &b.value) {
        _ if is_zero(a) && is_zero(b) => true,
        _ if a.ty != b.ty => false,
        (Written::Global(ours), Written::Global(theirs)) => matches(ours, theirs),
        (Written::Aggregate(ours), Written::Aggregate(theirs)) => {
            ours.iter().zip(theirs.iter()).all(|(ours, theirs)| is_same(ours, theirs, matches))
        }
        (Written::Aggregate(elements), Written::Splat(one)) => {
            elements.iter().all(|element| is_same(element, one, matches))
        }
        (Written::Aggregate(elements), Written::Bytes(bytes)) => {
            elements.iter().zip(bytes.iter()).all(|(element, &byte)| element.as_u64() == Some(byte.into()))
        }
        (Written::Splat(ours), Written::Splat(theirs)) => is_same(ours, theirs, matches),
        (Written::Expr(ours), Written::Expr(theirs)) => {
            let shape = |op: &Op| {
                let mut shape = op.clone();
                shape.operands_mut().into_iter().for_each(|operand| operand.value = Written::Poison);
                shape
            };
            shape(ours) == shape(theirs)
                && ours
                    .operands()
                    .into_iter()
                    .zip(theirs.operands())
                    .all(|(ours, theirs)| is_same(ours, theirs, matches))
        }
        _ => a == b,
    }
}

/// What differs in the storage of a variable, on which a run may depend.
pub(super) fn storage_change(
    (module, layout): (&Module, &DataLayout),
    [ours, theirs]: [&Global; 2],
    matches: &mut Matcher,
) -> Option<&'static str> {
    let marks = |global: &Global| {
        ["thread_local", "extern_weak"].map(|mark| global.keywords.iter().any(|keyword| keyword.starts_with(mark)))
    };
    let is_data = matches!(ours.kind, GlobalKind::Variable | GlobalKind::Constant);
    let shape = |global: &Global| {
        (global.kind, global.address_space, is_data.then(|| layout.alloc_size(&global.ty)), marks(global))
    };
    let same_content = match (&ours.init, &theirs.init) {
        (Some(a), Some(b)) => is_same(a, b, matches),
        // A pass may drop an initialiser that is only `available_externally`.
        (Some(_), None) => Entity::Variable(ours).has("available_externally"),
        (None, other) => other.is_none(),
    };
    if ours.kind != theirs.kind || shape(ours) != shape(theirs) {
        return Some("kind or size");
    }
    if !same_content {
        return Some("initialiser");
    }
    if is_replaceable(&theirs.keywords) && !is_replaceable(&ours.keywords) {
        return Some("linkage");
    }
    let [before, after] = [ours, theirs].map(|global| if is_data { alignment(layout, global) } else { 1 });
    let is_allowed = after > before && may_be_aligned(module, ours, after) || after < before && theirs.init.is_none();
    (after != before && !is_allowed).then_some("alignment")
}

/// Whether the target newly says that a symbol's address does not matter, although someone may look at it.
pub(super) fn gives_up_address([ours, theirs]: [Entity; 2], is_shown: impl FnOnce() -> bool) -> bool {
    let is_gained = |word| theirs.has(word) && !ours.has(word) && !ours.has("unnamed_addr");
    is_gained("unnamed_addr") && !is_internal(ours.keywords())
        || (is_gained("unnamed_addr") || is_gained("local_unnamed_addr")) && is_shown()
}

/// What the target's header of a symbol says and may not, or no longer says and must.
pub(super) fn header_change(modules: [&Module; 2], both @ [ours, theirs]: [Entity; 2]) -> Option<String> {
    match (ours.is_defined(), theirs.is_defined()) {
        (false, true) => return Some("a new definition".into()),
        (true, false) if theirs.has("extern_weak") => return Some("a symbol that may be null".into()),
        // Whether the definition may go is a question about the whole module.
        (true, false) => return None,
        _ => {}
    }
    if theirs.as_function().map(function_alignment) < ours.as_function().map(function_alignment) {
        return Some("a lower alignment".into());
    }
    let [before, after] = [0, 1].map(|side| header(modules[side], both[side]));
    forbidden_change(&before, &after)
}

/// What is said of a constant, such as its `!type` or its section, and not of another that is to stand for it.
pub(super) fn lost_by_merging(modules: [&Module; 2], both: [Entity; 2]) -> Option<String> {
    let blank = Function::new("", Type::Void, []);
    let [before, after] = [0, 1].map(|side| {
        let Some(global) = both[side].as_variable() else { return Vec::new() };
        let words = global.keywords.iter().filter(|word| &***word == "externally_initialized").cloned().collect_vec();
        let properties = global.properties.iter().filter(|one| !one.starts_with("comdat")).cloned().collect_vec();
        let unit = Unit { module: modules[side], function: &blank };
        let stated = definition(unit, &global.name, &words, &properties, &global.metadata).into_iter();
        stated.map(|(text, _)| text).chain(global.attrs.iter().map(|one| format!("attribute `{one}`"))).collect()
    });
    before.into_iter().find(|one| !after.contains(one)).map(|text| format!("the loss of the {text}"))
}

fn header(module: &Module, entity: Entity) -> Vec<Stated> {
    let blank = Function::new("", Type::Void, []);
    let unit = Unit { module, function: entity.as_function().unwrap_or(&blank) };
    let (metadata, mut all) = match entity {
        // A definition's attributes are compared when it is checked itself, and what they promise, at each call.
        Entity::Function(function) if function.is_declaration() => {
            let interface = annotations(function, false).into_iter().filter(|(_, class)| *class == Class::Interface);
            // Each call shows an ABI attribute that is new here, but not one that is lost.
            let binding = annotations(function, true)
                .into_iter()
                .filter(|(_, class)| matches!(class, Class::Guarantee | Class::Interface));
            let guarantees = binding.map(|(text, _)| (text, Class::Guarantee));
            (&function.metadata, interface.chain(guarantees).collect())
        }
        Entity::Function(function) => (&function.metadata, Vec::new()),
        Entity::Variable(global) => {
            let attributes =
                global.attrs.iter().map(|attribute| (format!("attribute `{attribute}`"), Class::Interface));
            (&global.metadata, attributes.collect())
        }
    };
    all.extend(definition(unit, entity.name(), entity.keywords(), entity.properties(), metadata));
    all
}

/// What a declaration newly promises, or how else it is to be called. No run shows that unless it is called.
pub(super) fn new_claim([ours, theirs]: [&Function; 2]) -> Option<String> {
    if !ours.is_declaration() || !theirs.is_declaration() {
        return None;
    }
    if ours.convention != theirs.convention {
        return Some("another calling convention".into());
    }
    // LLVM infers these from other attributes.
    let (effects, mut known) = (Effects::of_function(ours), ours.clone());
    let only_reads = !effects.allows(May::WRITES) && !effects.any_arg(Arg::WRITE);
    for (name, follows) in
        [("mustprogress", ours.attrs.has("willreturn")), ("nofree", only_reads), ("nosync", only_reads)]
    {
        if follows {
            known.attrs = known.attrs.with(name, AttributeArg::None);
        }
    }
    let [before, after] = [&known, theirs].map(|function| annotations(function, true));
    let is_new = |one: &&Stated| !matches!(one.1, Class::Hint | Class::Guarantee) && !before.contains(one);
    after.iter().find(is_new).filter(|_| !is_library_name(&ours.name)).map(|(text, _)| format!("the new {text}"))
}
