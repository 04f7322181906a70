//! Whether code may have moved between a function and a callee. A run that executes the callee's body does not show which
//! function an instruction is in, but guarantees, target attributes and some intrinsics depend on that.

use std::cmp::Ordering;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{Attribute, Call, Function, Inst, Metadata, Name, Op, Value};
use tv_parser::{Uses, spelled};
use tv_semantics::annotations::calls::is;
use tv_semantics::annotations::table::{Check, Class, Position, Row};
use tv_semantics::{Entity, Unit};

use super::Pair;
use super::entities::{named, symbols};
use crate::outcome::Side;

/// Intrinsics that speak of the frame, or of the exception table, of the function that they are in.
const OF_THE_FRAME: [&str; 20] = [
    "stacksave",
    "stackrestore",
    "stackaddress",
    "stackprotector",
    "get.dynamic.area.offset",
    "frameaddress",
    "returnaddress",
    "addressofreturnaddress",
    "sponentry",
    "swift.async.context.addr",
    "localaddress",
    "localescape",
    "gcroot",
    "call.preallocated",
    "experimental.stackmap",
    "experimental.patchpoint",
    "eh.typeid.for",
    "eh.dwarf.cfa",
    "eh.unwind.init",
    "seh",
];

/// The usual names of the stack pointer, the frame pointer and the return address.
const FRAME_REGISTERS: [&str; 12] = ["sp", "esp", "rsp", "wsp", "fp", "bp", "ebp", "rbp", "x29", "x30", "lr", "ra"];

/// From the weakest to the strongest.
const PROTECTORS: [&str; 3] = ["ssp", "sspstrong", "sspreq"];

/// Guarantees that hold of a function's code even where `alwaysinline` puts it.
const STICKY: [&str; 3] = ["speculative_load_hardening", "noimplicitfloat", "safestack"];

/// Guarantees about the way into one function, which say nothing of its callees.
const OF_THE_ENTRY: [&str; 4] = ["alignstack", "hybrid_patchable", "jumptable", "nocf_check"];

/// Unlisted attributes that differ between a function and its parts, or that are compared by their content.
const OF_ONE_FUNCTION: [&str; 3] = ["min-legal-vector-width", "thunk", "target-features"];

impl Side {
    /// Why the body of one of this side's callees may not stand for its call, when the two `units` are compared. In the
    /// source that would be inlining, and in the target outlining.
    pub fn bars_body(self, units: [Unit; 2], callee: &Function) -> Option<String> {
        let what = match self {
            Side::Src => lost_by_inlining(units, callee),
            Side::Tgt => changed_by_outlining(units, callee).or_else(|| parted_from_frame(units, callee)),
        };
        let way = if self == Side::Src { "out of" } else { "into" };
        Some(format!("code that moves {way} `{}` {}", spelled('@', &callee.name), what?))
    }
}

/// The first body that may not stand for its calls, although one side makes more of those and has less code of its own.
pub(super) fn barred(pair: &Pair) -> Option<String> {
    let units = Side::BOTH.map(|side| pair.unit(side));
    [(Side::Src, Side::Tgt, Ordering::Less), (Side::Tgt, Side::Src, Ordering::Greater)].into_iter().find_map(
        |(side, other, surplus)| {
            let reached = |side: Side, function| {
                let find = |name: &str| pair.function(side, name).map(Entity::Function);
                bodies(Unit { function, ..pair.unit(side) }, find)
            };
            let names = pair.env.focus.trends.iter().filter(|(_, trend)| **trend == surplus).map(|(name, _)| name);
            let callees = names.sorted().filter_map(|name| pair.function(side, name));
            let callees = callees.filter(|callee| !callee.is_declaration()).collect_vec();
            if callees.is_empty() {
                return None;
            }
            let [own, others] = [side, other].map(|side| operations(pair, side));
            let has_less = others.iter().any(|(operation, count)| own.get(operation) < Some(count));
            let kept: FxHashSet<_> = reached(other, pair.unit(other).function).iter().map(|one| &one.name).collect();
            let further = callees.iter().flat_map(|callee| reached(side, callee)).filter(|it| !kept.contains(&it.name));
            let is_new = |callee: &Function| side == Side::Tgt && pair.function(other, &callee.name).is_none();
            let all = callees.iter().copied().chain(further).unique_by(|callee| &callee.name);
            all.filter(|callee| has_less || is_new(callee)).find_map(|callee| side.bars_body(units, callee))
        },
    )
}

/// How often a side has each operation, by its opcode, its type, and the parameters and globals among its operands.
fn operations(pair: &Pair, side: Side) -> FxHashMap<String, usize> {
    let function = pair.unit(side).function;
    let is_leaf = |call: &Call| match &call.callee.value {
        Value::Global(name) => pair.function(side, name).is_none_or(Function::is_declaration),
        callee => matches!(callee, Value::Asm(_)),
    };
    let is_work = |inst: &Inst| match inst.op.call() {
        Some(call) => is_leaf(call),
        None => !inst.op.is_terminator() && !matches!(inst.op, Op::Phi { .. } | Op::Select { .. }),
    };
    let mut counts = FxHashMap::default();
    for inst in function.insts().filter(|inst| is_work(inst)) {
        let mut fixed = inst.op.operands().into_iter().filter_map(|operand| match &operand.value {
            Value::Global(name) => Some(name.to_string()),
            Value::Local(value) => ((value.0 as usize) < function.params.len()).then(|| value.0.to_string()),
            _ => None,
        });
        *counts.entry(format!("{} {} {}", inst.op.opcode(), inst.ty, fixed.join(" "))).or_default() += 1;
    }
    counts
}

/// The other functions with bodies that one leads to.
fn bodies<'t>(unit: Unit<'t>, find: impl Fn(&str) -> Option<Entity<'t>>) -> Vec<&'t Function> {
    let all = named(unit, find, true).into_iter().filter_map(Entity::as_function);
    all.filter(|function| !function.is_declaration() && function.name != unit.function.name).collect()
}

/// The source's callees, of which one of the target's may be a copy or a part.
fn originals(src: Unit<'_>) -> Vec<&Function> {
    let all = symbols(src.module);
    bodies(src, |name| all.get(name).copied())
}

fn guarantees(function: &Function) -> impl Iterator<Item = &Attribute> {
    function.attrs.iter().filter(|one| {
        let row = Row::of_attribute(Position::Function, one);
        (row.class, row.check) == (Class::Guarantee, Check::Site) && !OF_THE_ENTRY.contains(&&*one.name)
    })
}

/// Whether a guarantee is about each instruction, and not about the frame around it.
fn binds_code(guarantee: &Attribute) -> bool {
    guarantee.name.contains("sanitize") || STICKY.contains(&&*guarantee.name)
}

fn protection(function: &Function) -> Option<usize> {
    PROTECTORS.iter().rposition(|name| function.attrs.has(name))
}

fn lost_by_inlining([src, tgt]: [Unit; 2], callee: &Function) -> Option<String> {
    let sites = || src.function.insts().filter_map(|inst| inst.op.call());
    let is_asked_for = || {
        callee.attrs.has("alwaysinline")
            || sites().any(|call| call.callee_name() == Some(&callee.name) && call.attrs.has("alwaysinline"))
    };
    let host = tgt.function;
    let lost = guarantees(callee).find(|one| match PROTECTORS.iter().position(|name| **name == *one.name) {
        // A caller without a protector gains none.
        Some(level) => protection(host).is_some_and(|own| own < level),
        None => binds_code(one) && !host.attrs.has(&one.name) && (STICKY.contains(&&*one.name) || !is_asked_for()),
    });
    lost.map(|one| format!("and loses `{one}`"))
}

fn changed_by_outlining([src, tgt]: [Unit; 2], callee: &Function) -> Option<String> {
    let host = tgt.function;
    if let Some(lost) = guarantees(host).find(|one| binds_code(one) && !callee.attrs.has(&one.name)) {
        return Some(format!("and loses `{lost}`"));
    }
    let is_entered_otherwise =
        |convention: &Name| ["_kernel", "intrcc", "signalcc"].iter().any(|it| convention.ends_with(it));
    if callee.convention.as_ref().is_some_and(is_entered_otherwise) || callee.attrs.get("interrupt").is_some() {
        return Some("and so into a kernel or an interrupt handler".into());
    }
    let selects_machine = |one: &Attribute| &*one.name == "target-cpu" || one.name.starts_with("aarch64_");
    if let Some(one) = unshared([host, callee]).find(|one| selects_machine(one)) {
        return Some(format!("although only one of the two has `{one}`"));
    }
    let what = frame_change(host, callee)?;
    let namesake = src.module.function(&callee.name).map(|function| &**function);
    let is_like = |model: &Function| frame_change(model, callee).is_none();
    (!is_like(src.function) && !namesake.is_some_and(is_like) && !originals(src).into_iter().any(is_like))
        .then_some(what)
}

/// The attributes that the table does not list, and that only one of two functions has.
fn unshared([a, b]: [&Function; 2]) -> impl Iterator<Item = &Attribute> {
    let only = [(a, b), (b, a)]
        .into_iter()
        .flat_map(|(own, other)| own.attrs.iter().filter(|one| !other.attrs.iter().contains(one)));
    only.filter(|one| !Row::of_attribute(Position::Function, one).is_listed() && !OF_ONE_FUNCTION.contains(&&*one.name))
}

/// How a function's frame would be made otherwise than that of a model.
fn frame_change(model: &Function, callee: &Function) -> Option<String> {
    let is_kept = |one: &Attribute| match PROTECTORS.iter().position(|name| **name == *one.name) {
        Some(level) => protection(callee) >= Some(level),
        None => callee.attrs.iter().contains(one),
    };
    let lost = guarantees(model).find(|one| !is_kept(one)).map(|one| format!("and loses `{one}`"));
    let is_new_code = |one: &&Name| one.starts_with("prologue") && !model.properties.contains(one);
    lost.or_else(|| Some(format!("although only one of the two has `{}`", unshared([model, callee]).next()?)))
        .or_else(|| Some(format!("and so behind `{}`", callee.properties.iter().find(is_new_code)?)))
}

/// What a call is, if it speaks of the frame that it is in.
fn use_of_frame<'t>(unit: Unit<'t>, call: &'t Call) -> Option<&'t str> {
    let names_register = |text: &str| {
        let mut words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
        words.any(|word| FRAME_REGISTERS.iter().any(|name| name.eq_ignore_ascii_case(word)))
    };
    if matches!(call.callee.value, Value::Asm(_)) {
        return names_register(&call.callee.to_string()).then_some("asm");
    }
    let name = call.callee_name()?;
    let is_of_frame = match call.args.first().map(|arg| &arg.value) {
        Some(Value::Metadata(node)) if name.contains("_register") => {
            matches!(unit.module.tuple(node), Some([Metadata::String(register)]) if names_register(register))
        }
        _ => OF_THE_FRAME.iter().any(|own| is(name, own)),
    };
    is_of_frame.then_some(name)
}

fn uses_of_frame(unit: Unit<'_>) -> impl Iterator<Item = &str> {
    unit.function.insts().filter_map(move |inst| use_of_frame(unit, inst.op.call()?))
}

/// Whether a function restores only the stacks that it saves, and does nothing else with those.
fn keeps_its_stack(function: &Function) -> bool {
    let uses = Uses::of(function);
    let calls = |inst: &Inst, own: &str| inst.op.call().and_then(Call::callee_name).is_some_and(|name| is(name, own));
    let saved = function.insts().filter(|inst| calls(inst, "stacksave")).filter_map(|inst| inst.result);
    let users = saved.flat_map(|value| uses.users(value)).map(|&at| function.inst(at)).collect_vec();
    users.iter().all(|inst| calls(inst, "stackrestore"))
        && users.len() == function.insts().filter(|inst| calls(inst, "stackrestore")).count()
}

/// A callee may speak of its frame only as one of the source's callees did, and not in its caller's place.
fn parted_from_frame(units @ [src, tgt]: [Unit; 2], callee: &Function) -> Option<String> {
    let is_closed = |name: &str| (is(name, "stacksave") || is(name, "stackrestore")) && keeps_its_stack(callee);
    let is_original = |name: &str| {
        let [before, after] = units.map(|unit| uses_of_frame(unit).filter(|own| *own == name).count());
        let has_it = |function| uses_of_frame(Unit { function, ..src }).contains(&name);
        before <= after
            && (src.module.function(&callee.name).is_some_and(|function| has_it(function))
                || originals(src).into_iter().any(has_it))
    };
    let name =
        uses_of_frame(Unit { function: callee, ..tgt }).unique().find(|it| !is_closed(it) && !is_original(it))?;
    Some(format!("although its `{name}` depends on the frame"))
}
