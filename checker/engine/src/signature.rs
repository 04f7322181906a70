//! Whether two functions can be compared at all, and which callees' bodies the comparison needs.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::DataLayout;
use tv_parser::ir::{AttributeArg, Attributes, Function, Name, Type};
use tv_semantics::{CONVENTION, Pair, Side, Unit};

use crate::verdict::{self, Note, Place};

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
    Some(Note { message, place: Some(Place::new(verdict::Side::Tgt, theirs.span)) })
}

/// A warning if the target has the source's names for its parameters, but in another order.
pub(crate) fn reordered_names(src: Unit, tgt: Unit) -> Option<Note> {
    let [ours, theirs] =
        [src, tgt].map(|unit| unit.function.values.iter().take(unit.function.params.len()).collect_vec());
    let is_reordered = ours != theirs && ours.iter().sorted().eq(theirs.iter().sorted());
    is_reordered.then(|| Note {
        message: "the parameters have the source's names in another order; they are matched by position".into(),
        place: Some(Place::new(verdict::Side::Tgt, tgt.function.span)),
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

/// The functions with bodies that a function names, once for each mention.
fn mentioned<'t>(pair: &Pair<'t>, side: Side, function: &'t Function) -> Vec<&'t Function> {
    let operands = function.insts().flat_map(|inst| inst.op.operands());
    let names = operands
        .filter_map(|operand| if let tv_parser::ir::Value::Global(name) = &operand.value { Some(name) } else { None });
    names.filter_map(|name| pair.function(side, name)).filter(|callee| !callee.is_declaration()).collect()
}

/// Every function with a body that either side may come to call.
pub(crate) fn reachable_bodies(pair: &Pair) -> FxHashSet<Name> {
    let mut all = FxHashSet::default();
    for side in [Side::Src, Side::Tgt] {
        let (mut seen, mut work) = (FxHashSet::default(), vec![pair.unit(side).function]);
        while let Some(function) = work.pop() {
            work.extend(mentioned(pair, side, function).into_iter().filter(|callee| seen.insert(callee.name.clone())));
        }
        all.extend(seen);
    }
    all
}

pub(crate) fn is_internal(function: &Function) -> bool {
    function.keywords.iter().any(|keyword| matches!(&**keyword, "internal" | "private"))
}

/// The callees that cannot be taken for the same unknown function on both sides: those that one side calls more often,
/// and internal ones that have changed, since a pass may have changed their callers to suit.
pub(crate) fn differing_bodies(pair: &Pair) -> FxHashSet<Name> {
    let [ours, theirs] = [Side::Src, Side::Tgt].map(|side| {
        let own = pair.unit(side).function;
        mentioned(pair, side, own)
            .into_iter()
            .filter(|callee| callee.name != own.name)
            .counts_by(|callee| callee.name.clone())
    });
    let changed = |name: &Name| match [Side::Src, Side::Tgt].map(|side| pair.function(side, name)) {
        [Some(before), Some(after)] => {
            is_internal(before)
                && (before.ty() != after.ty() || before.convention != after.convention || returns_less(before, after))
        }
        _ => true,
    };
    ours.keys()
        .chain(theirs.keys())
        .filter(|name| ours.get(*name) != theirs.get(*name) || changed(name))
        .cloned()
        .collect()
}

/// Whether an interprocedural pass may have dropped a function's result or the use of a parameter.
fn returns_less(before: &Function, after: &Function) -> bool {
    let dropped = |function: &Function| {
        let results = function.insts().filter(|inst| matches!(inst.op, tv_parser::ir::Op::Ret(Some(_))));
        let undefined = results
            .flat_map(|inst| inst.op.operands())
            .any(|result| matches!(result.value, tv_parser::ir::Value::Poison | tv_parser::ir::Value::Undef));
        let used: FxHashSet<_> =
            function.insts().flat_map(|inst| inst.op.operands()).filter_map(|operand| operand.as_local()).collect();
        (
            undefined,
            (0..function.params.len() as u32).filter(|&index| !used.contains(&tv_parser::ir::ValueId(index))).count(),
        )
    };
    dropped(before) != dropped(after)
}

/// Whether the function is internal and other functions of the module call it, so that a pass may know all its inputs.
pub(crate) fn has_only_known_callers(pair: &Pair) -> bool {
    let unit = pair.unit(Side::Src);
    let others = unit.module.functions.iter().filter(|function| function.name != unit.function.name);
    is_internal(unit.function)
        && others.flat_map(|other| mentioned(pair, Side::Src, other)).any(|callee| callee.name == unit.function.name)
}
