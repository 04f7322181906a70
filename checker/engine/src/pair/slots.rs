//! Guesses which allocations of the two sides make the same object.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::DataLayout;
use tv_parser::ir::{Function, Op, Type, Value, ValueId};
use tv_semantics::annotations::allocators::allocates;
use tv_semantics::annotations::attributes::type_of;
use tv_semantics::{Slot, Subject};

pub(super) struct Site<'t> {
    value: ValueId,
    name: &'t str,
    heap: bool,
    size: Option<u64>,
    /// Its address is used for more than loads and stores.
    leaks: bool,
}

pub(super) fn sites<'t>(subject: &Subject<'t>, layout: &DataLayout) -> Vec<Site<'t>> {
    let function = subject.unit.function;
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
                let callee = call.callee_name().and_then(|name| subject.function(name));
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

/// Whether a local of the target may be new, or a part of one in the source.
pub(super) fn are_reshaped([src, tgt]: &[Vec<Site>; 2]) -> bool {
    let [before, after] = [src, tgt].map(|sites| sites.iter().map(|site| site.size).counts());
    let is_gone = |size: &&Option<u64>| before[*size] > after.get(*size).copied().unwrap_or(0);
    let largest_gone = before.keys().filter(is_gone).max();
    tgt.len() > src.len() || after.keys().any(|size| !before.contains_key(size) || Some(size) < largest_gone)
}

type Rule<'r> = &'r dyn Fn(&Site, &Site) -> bool;

/// Pairs sites off: by name, then by size, then in order. An allocation that the target has removed succeeds.
pub(super) fn match_sites([src, tgt]: &[Vec<Site>; 2]) -> [FxHashMap<ValueId, Slot>; 2] {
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
                slots[0].insert(site.value, Slot { number, succeeds: false });
                slots[1].insert(open.remove(found).value, Slot { number, succeeds: false });
            }
        }
    }
    for (number, site) in src.iter().enumerate() {
        slots[0].entry(site.value).or_insert(Slot { number, succeeds: true });
    }
    for (number, site) in (src.len()..).zip(open) {
        slots[1].insert(site.value, Slot { number, succeeds: false });
    }
    slots
}
