//! What can be told of two functions without running them.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::DataLayout;
use tv_parser::ir::{Call, Flags, Function, Module, Name, Op, Tail, Type, Value, ValueId};

use super::entities::Globals;
use super::spaces::Spaces;
use crate::annotations::allocators::{allocates, family_of};
use crate::annotations::attributes::type_of;
use crate::annotations::calls::{as_made_in, has_metadata, is, launders};
use crate::annotations::effects::Effects;
use crate::plan::Plan;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Src,
    Tgt,
}

/// A function with the module that holds it.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

/// A source and a target with the same signature and data layout.
pub struct Pair<'t> {
    units: [Unit<'t>; 2],
    pub layout: DataLayout,
    pub(crate) spaces: Spaces,
    pub(crate) globals: Globals<'t>,
    /// Either function has an atomic operation of its own.
    has_atomics: bool,
    /// Each plain write of either side covers whole aligned units of this many bytes.
    pub(crate) finest_write: u64,
    /// The source has an operation with `reassoc`.
    pub(crate) reassociates: bool,
    /// The source says of some memory that it does not change.
    pub(crate) has_invariants: bool,
    /// The source has a `musttail` or `notail` call or an inline transfer, which promise something of the machine code.
    pub(crate) has_guarantees: bool,
    /// The two sides use more than one family of allocators between them.
    pub(crate) mixes_families: bool,
    /// The source has `llvm.launder.invariant.group` or `llvm.strip.invariant.group`.
    pub(crate) launders: bool,
    /// The source loads something other than pointers.
    pub source_loads_integers: bool,
    /// All that the source's own attributes let it do. A callee that does more makes the source undefined.
    pub(crate) source_bound: Effects,
    /// For each callee, all that any of the source's calls lets it do. The target's calls may assume as much.
    pub(crate) source_effects: FxHashMap<Option<Name>, Effects>,
    slots: [FxHashMap<ValueId, Slot>; 2],
    /// The two sides differ in how many heap allocations they have.
    pub(crate) heap_differs: bool,
    /// The target has split, resized or added locals.
    pub(crate) locals_differ: bool,
    plans: [Rc<Plan<'t>>; 2],
}

/// An allocation site. Sites of the two sides with one number are guessed to make the same object.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub number: usize,
    pub matched: bool,
}

/// Whether a local of the target may be new, or a part of one in the source.
fn are_reshaped([src, tgt]: &[Vec<Site>; 2]) -> bool {
    let [before, after] = [src, tgt].map(|sites| sites.iter().map(|site| site.size).counts());
    let is_gone = |size: &&Option<u64>| before[*size] > after.get(*size).copied().unwrap_or(0);
    let largest_gone = before.keys().filter(is_gone).max();
    tgt.len() > src.len() || after.keys().any(|size| !before.contains_key(size) || Some(size) < largest_gone)
}

struct Site<'t> {
    value: ValueId,
    name: &'t str,
    heap: bool,
    size: Option<u64>,
    /// Its address is used for more than loads and stores.
    leaks: bool,
}

impl<'t> Pair<'t> {
    pub fn new(src: Unit<'t>, tgt: Unit<'t>) -> Pair<'t> {
        let units = [src, tgt];
        // `opt` writes the triple's layout into a module that has none.
        let layout = DataLayout::of(if src.module.data_layout.is_some() { src.module } else { tgt.module });
        let globals = Globals::new(units);
        let sites = [Side::Src, Side::Tgt].map(|side| sites(units[side as usize], side, &layout, &globals));
        let mut source_effects: FxHashMap<Option<Name>, Effects> = FxHashMap::default();
        for call in src.function.insts().filter_map(|inst| inst.op.call()) {
            let callee = call.callee_name().and_then(|name| globals.function(Side::Src, name));
            let effects = Effects::of_call(&as_made_in(src.function, call), callee);
            let key = callee.map(|callee| callee.name.clone());
            source_effects.entry(key).and_modify(|known| *known = known.join(&effects)).or_insert(effects);
        }
        let families = [Side::Src, Side::Tgt].into_iter().flat_map(|side| {
            let (calls, globals) = (units[side as usize].function.insts().filter_map(|inst| inst.op.call()), &globals);
            calls.filter_map(move |call| family_of(call, globals.function(side, call.callee_name()?)))
        });
        Pair {
            mixes_families: !{ families }.all_equal(),
            launders: src.function.insts().any(|inst| launders(inst)),
            units,
            spaces: Spaces::new(src.module.triple.as_deref().unwrap_or(""), &layout),
            finest_write: units
                .iter()
                .flat_map(|unit| unit.function.insts())
                .map(|inst| grain(&inst.op, &layout))
                .min()
                .unwrap_or(1),
            layout,
            globals,
            has_atomics: units.iter().any(|unit| has_atomics(unit.function)),
            reassociates: src.function.insts().any(|inst| inst.op.flags().has(Flags::REASSOC)),
            has_invariants: src.function.insts().any(|inst| {
                let callee = inst.op.call().and_then(|call| call.callee_name());
                has_metadata(inst, "invariant.load") || callee.is_some_and(|name| is(name, "invariant.start"))
            }),
            has_guarantees: src.function.insts().filter_map(|inst| inst.op.call()).any(|call| {
                matches!(call.tail, Some(Tail::MustTail | Tail::NoTail))
                    || call.callee_name().is_some_and(|name| name.contains(".inline"))
            }),
            source_loads_integers: src
                .function
                .insts()
                .any(|inst| matches!(inst.op, Op::Load { .. }) && !matches!(inst.ty, Type::Ptr(_))),
            source_bound: Effects::of_function(src.function),
            source_effects,
            heap_differs: !sites.iter().map(|sites| sites.iter().filter(|site| site.heap).count()).all_equal(),
            locals_differ: are_reshaped(&sites),
            slots: match_sites(&sites),
            plans: units.map(|unit| Rc::new(Plan::new(unit.function))),
        }
    }

    pub fn unit(&self, side: Side) -> Unit<'t> {
        self.units[side as usize]
    }

    /// The function of this name in one side's module.
    pub fn function(&self, side: Side, name: &str) -> Option<&'t Function> {
        self.globals.function(side, name)
    }

    /// Whether both sides were lowered from Machine IR, whose memory and registers hold neither poison nor undef.
    pub fn is_machine_code(&self) -> bool {
        self.units.iter().all(|unit| unit.module.machine.is_some())
    }

    /// Whether either side has an atomic operation, given the callees whose bodies are executed.
    pub(crate) fn has_atomics(&self, callees: &FxHashSet<Name>) -> bool {
        let mut bodies = callees.iter().cartesian_product([Side::Src, Side::Tgt]);
        self.has_atomics || bodies.any(|(name, side)| self.function(side, name).is_some_and(has_atomics))
    }

    /// The width of a flat address.
    pub fn address_bits(&self) -> u32 {
        self.spaces.flat_bits
    }

    pub(crate) fn slot(&self, side: Side, site: ValueId) -> Option<Slot> {
        self.slots[side as usize].get(&site).copied()
    }

    pub(crate) fn plan(&self, side: Side) -> Rc<Plan<'t>> {
        self.plans[side as usize].clone()
    }

    /// Whether a side has a loop of its own.
    pub fn has_loops(&self, side: Side) -> bool {
        !self.plan(side).loops.is_empty()
    }
}

fn grain(op: &Op, layout: &DataLayout) -> u64 {
    let is_marker = |call: &Call| call.callee_name().is_some_and(|name| is(name, "lifetime"));
    match (op, op.call()) {
        (Op::Store { value, access, .. }, _) if access.atomic.is_none() => {
            let align = access.align.unwrap_or_else(|| layout.abi_align(&value.ty));
            1 << (layout.store_size(&value.ty) | align).trailing_zeros().min(u32::BITS)
        }
        (_, Some(call)) if !is_marker(call) => 1,
        _ => u64::MAX,
    }
}

fn has_atomics(function: &Function) -> bool {
    function.insts().any(|inst| {
        matches!(inst.op, Op::Fence(_))
            || inst.op.access().is_some_and(|access| access.atomic.is_some())
            || inst.op.call().and_then(|call| call.callee_name()).is_some_and(|name| name.contains(".unordered.atomic"))
    })
}

fn sites<'t>(unit: Unit<'t>, side: Side, layout: &DataLayout, globals: &Globals) -> Vec<Site<'t>> {
    let function = unit.function;
    let name = |value: ValueId| &*function.values[value.0 as usize];
    let mut sites = Vec::new();
    for (index, param) in function.params.iter().enumerate() {
        if let Some(ty) = type_of(&param.attrs, "byval") {
            let value = ValueId(index as u32);
            sites.push(Site { value, name: name(value), heap: false, size: Some(layout.alloc_size(ty)), leaks: false });
        }
    }
    for inst in function.insts() {
        let Some(value) = inst.result.filter(|_| matches!(inst.ty, Type::Ptr(_))) else { continue };
        let (heap, size) = match (&inst.op, inst.op.call()) {
            (Op::Alloca { ty, count, .. }, _) => {
                let count = count.as_ref().map_or(Some(1), |count| count.as_u64());
                (false, count.map(|count| count.saturating_mul(layout.alloc_size(ty))))
            }
            (_, Some(call)) => {
                let callee = call.callee_name().and_then(|name| globals.function(side, name));
                if !allocates(call, callee) {
                    continue;
                }
                (true, call.args.first().and_then(|size| size.as_u64()))
            }
            _ => continue,
        };
        sites.push(Site { value, name: name(value), heap, size, leaks: false });
    }
    if !sites.is_empty() {
        mark_leaks(function, &mut sites);
    }
    sites
}

fn mark_leaks(function: &Function, sites: &mut [Site]) {
    let mut roots: FxHashMap<ValueId, usize> = sites.iter().enumerate().map(|(i, site)| (site.value, i)).collect();
    for inst in function.insts() {
        let local = |operand: &tv_parser::ir::Operand| operand.as_local().and_then(|id| roots.get(&id).copied());
        match &inst.op {
            Op::GetElementPtr { base, .. } | Op::Cast { value: base, to: Type::Ptr(_), .. } => {
                if let (Some(root), Some(result)) = (local(base), inst.result) {
                    roots.insert(result, root);
                }
            }
            Op::Load { access, .. } if !access.volatile => {}
            Op::Store { value, access, .. } if !access.volatile => {
                local(value).into_iter().for_each(|root| sites[root].leaks = true);
            }
            Op::Call(call) if matches!(&call.callee.value, Value::Global(name) if name.starts_with("llvm.")) => {}
            op => op.operands().into_iter().filter_map(local).for_each(|root| sites[root].leaks = true),
        }
    }
}

type Rule<'r> = &'r dyn Fn(&Site, &Site) -> bool;

/// Pairs sites off: by name, then by size, then in order.
fn match_sites([src, tgt]: &[Vec<Site>; 2]) -> [FxHashMap<ValueId, Slot>; 2] {
    let named = |site: &Site| !site.name.bytes().all(|byte| byte.is_ascii_digit());
    let rules: [Rule; 6] = [
        &|a, b| named(a) && a.name == b.name && a.leaks == b.leaks,
        &|a, b| a.leaks && b.leaks && a.size == b.size,
        &|a, b| a.leaks && b.leaks,
        &|a, b| named(a) && a.name == b.name,
        &|a, b| a.size == b.size,
        &|a, b| a.heap && b.heap,
    ];
    let mut slots = [FxHashMap::default(), FxHashMap::default()];
    let mut open = tgt.iter().collect_vec();
    for rule in rules {
        for (number, site) in src.iter().enumerate() {
            if slots[0].contains_key(&site.value) {
                continue;
            }
            if let Some(found) = open.iter().position(|other| site.heap == other.heap && rule(site, other)) {
                slots[0].insert(site.value, Slot { number, matched: true });
                slots[1].insert(open.remove(found).value, Slot { number, matched: true });
            }
        }
    }
    for (number, site) in src.iter().enumerate() {
        slots[0].entry(site.value).or_insert(Slot { number, matched: false });
    }
    for (number, site) in (src.len()..).zip(open) {
        slots[1].insert(site.value, Slot { number, matched: false });
    }
    slots
}
