//! The annotations in a function's header that no run gives a meaning to, compared as the table classes them.

use rustc_hash::FxHashSet;
use tv_parser::ir::{Attachment, Attribute, Attributes, Call, Flags, Function, Inst, Name, Op, Operand, Type, Value};
use tv_semantics::annotations::attributes::is_set;
use tv_semantics::annotations::calls::{attribute, is};
use tv_semantics::annotations::metadata::describe;
use tv_semantics::annotations::table::{Check, Class, Position, Row};
use tv_semantics::{Unit, needs_launch_state};

use super::moves;
use crate::outcome::{Note, Place, Side};
use crate::pair::Pair;

/// An annotation as it is written, and its class.
pub(super) type Stated = (String, Class);

/// The first thing that the target says and may not, or no longer says and must.
pub(crate) fn change(pair: &Pair) -> Option<Note> {
    let [src, tgt] = Side::BOTH.map(|side| pair.unit(side));
    let is_spared = is_self_contained(pair);
    let message = forbidden_change(&header(src, is_spared), &header(tgt, is_spared))
        .or_else(|| {
            (alignment(tgt.function) < alignment(src.function)).then(|| "a lower alignment of the function".into())
        })
        .or_else(|| {
            (src.function.address_space != tgt.function.address_space)
                .then(|| "another address space for the function".into())
        })
        .or_else(|| newly_aligned_copy(src.function, tgt.function))
        .or_else(|| pair.changed_header())
        .or_else(|| duplicated_call(pair))
        .or_else(|| moves::barred(pair))
        .or_else(|| lost_fence(pair))?;
    Some(Note { message, place: Some(Place::new(Side::Tgt, tgt.function.span)) })
}

pub(super) fn forbidden_change(before: &[Stated], after: &[Stated]) -> Option<String> {
    let gained = after.iter().find(|one| one.1 != Class::Guarantee && !before.contains(one));
    let lost =
        || before.iter().find(|one| matches!(one.1, Class::Guarantee | Class::Interface) && !after.contains(one));
    gained.map(|(text, _)| format!("the new {text}")).or_else(|| Some(format!("the loss of the {}", lost()?.0)))
}

/// Whether the target can need nothing that a kernel is launched with, which is what `"amdgpu-no-*"` promises. A global,
/// or a pointer into any but global memory, may need some of it without naming it.
fn is_self_contained(pair: &Pair) -> bool {
    const GLOBAL_SPACE: u32 = 1;
    let Unit { module, function } = pair.unit(Side::Tgt);
    let is_plain = |operand: &Operand| {
        !matches!(operand.value, Value::Global(_) | Value::Expr(_) | Value::Aggregate(_) | Value::Splat(_))
            && !matches!(operand.ty.scalar(), Type::Ptr(space) if *space != GLOBAL_SPACE)
    };
    function.insts().all(|inst| match inst.op.call() {
        Some(call) => !needs_launch_state(&pair.env, module, call) && call.args.iter().all(is_plain),
        None => inst.op.operands().into_iter().all(is_plain) && !matches!(inst.op, Op::Alloca { .. }),
    })
}

fn header(unit: Unit, is_self_contained: bool) -> Vec<Stated> {
    let function = unit.function;
    let is_kept = |attribute: &&Attribute| !(is_self_contained && attribute.name.starts_with("amdgpu-no-"));
    let mut own = function.clone();
    own.attrs = Attributes(function.attrs.iter().filter(is_kept).cloned().collect());
    let mut all = annotations(&own, false);
    all.extend(definition(unit, &function.name, &function.keywords, &function.properties, &function.metadata));
    all
}

/// The attributes of a function that no run gives a meaning to, or else all of them.
pub(super) fn annotations(function: &Function, is_whole: bool) -> Vec<Stated> {
    let params = (1..).zip(&function.params).map(|(number, param)| (format!(" of parameter {number}"), &param.attrs));
    let values = params.chain([(" of the result".into(), &function.ret_attrs)]);
    let mut all = attributes(Position::Function, &function.attrs, "function ", "", is_whole);
    all.extend(values.flat_map(|(place, attrs)| attributes(Position::Value, attrs, "", &place, is_whole)));
    all
}

fn attributes(position: Position, attrs: &Attributes, kind: &str, place: &str, is_whole: bool) -> Vec<Stated> {
    let rows = attrs.iter().map(|attribute| (attribute, Row::of_attribute(position, attribute)));
    let compared = rows
        .filter(|(attribute, row)| (is_whole || is_compared(row)) && (row.class != Class::Effect || is_set(attribute)));
    compared.map(|(attribute, row)| (format!("{kind}attribute `{attribute}`{place}"), row.class)).collect()
}

/// What stands in the header of a function or of a global. Alignment is compared by its number instead.
pub(super) fn definition(
    unit: Unit,
    name: &str,
    keywords: &[Name],
    properties: &[Name],
    metadata: &[Attachment],
) -> Vec<Stated> {
    let is_local = keywords.iter().any(|word| matches!(&**word, "internal" | "private" | "hidden" | "protected"));
    let selection =
        unit.module.comdat(name, properties).map(|(_, kind)| (format!("comdat kind `{kind}`"), Class::Interface));
    let words = keywords.iter().chain(properties).filter_map(|text| {
        let word =
            text.split([' ', '(']).next().filter(|&word| word != "align" && !(is_local && word == "dso_local"))?;
        Some((format!("`{text}`"), Row::of(Position::Header, word)))
    });
    let words = words.filter(|(_, row)| is_compared(row)).map(|(text, row)| (format!("property {text}"), row.class));
    let nodes = metadata.iter().map(|attachment| (attachment, Row::of(Position::Definition, &attachment.kind)));
    let nodes = nodes.filter(|(_, row)| is_compared(row));
    words
        .chain(nodes.map(|(one, row)| (format!("metadata `!{} {}`", one.kind, describe(unit, &one.node)), row.class)))
        .chain(selection)
        .collect()
}

fn is_compared(row: &Row) -> bool {
    matches!(row.check, Check::Site | Check::AtCalls)
}

pub(super) fn alignment(function: &Function) -> Option<u64> {
    function.properties.iter().find_map(|property| property.strip_prefix("align ")?.parse().ok())
}

/// On a `byval` parameter, `align` also speaks of the pointer that callers pass.
fn newly_aligned_copy(src: &Function, tgt: &Function) -> Option<String> {
    let index = src.params.iter().zip(&tgt.params).position(|(ours, theirs)| {
        ours.attrs.has("byval") && !ours.attrs.has("align") && theirs.attrs.int("align").is_some_and(|align| align > 1)
    })?;
    Some(format!("the new `align` of the `byval` parameter {}", index + 1))
}

fn callees<'t>(pair: &Pair<'t>, side: Side) -> impl Iterator<Item = (&'t Call, &'t str)> + use<'t> {
    pair.unit(side).function.insts().filter_map(|inst| Some((inst.op.call()?, inst.op.call()?.callee_name()?)))
}

fn duplicated_call(pair: &Pair) -> Option<String> {
    let mut single = callees(pair, Side::Src)
        .filter(|(call, name)| attribute(call, pair.function(Side::Src, name), "noduplicate").is_some());
    let (_, name) = single.find(|(_, name)| pair.env.focus.trends.get(*name).is_some_and(|trend| trend.is_gt()))?;
    Some(format!("a copy of a `noduplicate` call to `@{name}`"))
}

/// The fence gives its operand, but keeps later passes from reassociating across it.
fn lost_fence(pair: &Pair) -> Option<String> {
    let has_fence = |side| callees(pair, side).any(|(_, name)| is(name, "arithmetic.fence"));
    // How often a result with `reassoc` goes into a fence, and how often straight into another such operation.
    let links = |side| {
        let insts = || pair.unit(side).function.insts();
        let is_loose = |inst: &Inst| inst.op.flags().has(Flags::REASSOC);
        let is_fence =
            |inst: &Inst| inst.op.call().and_then(Call::callee_name).is_some_and(|it| is(it, "arithmetic.fence"));
        let is_open = |inst: &Inst| is_loose(inst) && !is_fence(inst);
        let loose: FxHashSet<_> = insts().filter(|inst| is_open(inst)).filter_map(|inst| inst.result).collect();
        [&is_fence as &dyn Fn(&Inst) -> bool, &is_open].map(|is_user| {
            let operands = insts().filter(|inst| is_user(inst)).flat_map(|inst| inst.op.operands());
            operands.filter(|operand| operand.as_local().is_some_and(|value| loose.contains(&value))).count()
        })
    };
    let is_bypassed = || {
        let [before, after] = Side::BOTH.map(links);
        after[0] < before[0] && after[1] > before[1]
    };
    (pair.reassociates && has_fence(Side::Src) && (!has_fence(Side::Tgt) || is_bypassed()))
        .then(|| "the loss of `llvm.arithmetic.fence`".into())
}
