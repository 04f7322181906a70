//! Alias scopes in a body that takes the place of a call.
//!
//! Its own scopes hold within one call, so each copy gets new ones. A `noalias` parameter becomes a scope: an access that
//! can only be based on such parameters is in theirs, and one that cannot be based on a parameter does not alias its
//! scope. The names and their order are those that LLVM's inliner gives.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{Function, Inst, Metadata, Module, Op, Operand, Value};
use tv_semantics::{Arg, May};

use super::edit::{attach, attached, edit_insts, tuple};
use crate::facts::indexed::{Indexed, calls};
use crate::facts::pointers::{Origins, Pointers};

pub(crate) const KINDS: [&str; 2] = ["alias.scope", "noalias"];
pub(super) const DECLARATION: &str = "experimental.noalias.scope.decl";

fn add_node(module: &mut Module, rest: impl IntoIterator<Item = Metadata>) -> Metadata {
    let id = module.metadata.get_max().map_or(0, |(id, _)| id + 1);
    let items = [Metadata::Ref(id)].into_iter().chain(rest).collect();
    module.metadata.insert(id, Metadata::Tuple { distinct: true, items });
    Metadata::Ref(id)
}

/// A scope in a domain of its own.
pub(crate) fn new_scope(module: &mut Module, name: &str) -> Metadata {
    let name = Metadata::String(format!("@{name}").into());
    let domain = add_node(module, [name.clone()]);
    add_node(module, [domain, name])
}

fn declared(inst: &Inst) -> Option<&Metadata> {
    let Value::Metadata(list) = &inst.op.call().filter(|call| calls(call, DECLARATION))?.args.first()?.value else {
        return None;
    };
    Some(list)
}

/// Adds scopes to one of an instruction's two lists.
pub(crate) fn extend(module: &Module, inst: &mut Inst, kind: &str, more: &[Metadata]) {
    if !more.is_empty() {
        let own = attached(inst, kind).and_then(|list| module.tuple(list)).unwrap_or_default();
        attach(inst, kind, tuple(own.iter().chain(more.iter().filter(|one| !own.contains(one))).cloned()));
    }
}

/// Whether some scope keeps accesses apart, and has no declaration that would limit it to one trip of a loop.
pub(super) fn has_undeclared(module: &Module, body: &Function) -> bool {
    let ids = |list: &dyn Fn(&Inst) -> Option<&Metadata>| -> FxHashSet<u32> {
        let scopes = body.insts().filter_map(|inst| module.tuple(list(inst)?)).flatten();
        scopes.map(|scope| if let Metadata::Ref(id) = scope { *id } else { u32::MAX }).collect()
    };
    let [within, apart] = KINDS.map(|kind| ids(&|inst| attached(inst, kind)));
    !(&within & &apart).is_subset(&ids(&declared))
}

/// Whether two functions name one scope.
pub(super) fn are_shared(module: &Module, functions: [&Function; 2]) -> bool {
    let [ours, theirs] = functions.map(|function| {
        let lists = function.insts().flat_map(|inst| KINDS.map(|kind| attached(inst, kind))).flatten();
        let scopes = lists.filter_map(|list| module.tuple(list)).flatten();
        scopes.filter_map(|it| if let Metadata::Ref(id) = it { Some(*id) } else { None }).collect::<FxHashSet<_>>()
    });
    !ours.is_disjoint(&theirs)
}

/// Whether a call has a scope in both of its lists, which would keep the accesses of its body from each other.
pub(super) fn is_apart_from_itself(module: &Module, site: &Inst) -> bool {
    let [within, apart] =
        KINDS.map(|kind| attached(site, kind).and_then(|list| module.tuple(list)).unwrap_or_default());
    within.iter().any(|scope| apart.contains(scope))
}

/// Gives the body new scopes in place of its own. `None` if one has a form that is not known.
pub(super) fn renew(module: &mut Module, body: &mut Function) -> Option<()> {
    let (mut copies, mut is_known) = (FxHashMap::<u32, Metadata>::default(), true);
    let mut renewed = |list: &Metadata| {
        let mut copy = |module: &mut Module, node: &Metadata, domain: Option<Metadata>| {
            let (&Metadata::Ref(id), Some(items)) = (node, module.tuple(node)) else { return None };
            let name = items.iter().skip(1).filter(|item| matches!(item, Metadata::String(_))).cloned().collect_vec();
            Some(copies.entry(id).or_insert_with(|| add_node(module, domain.into_iter().chain(name))).clone())
        };
        let scopes = module.tuple(list).map(<[Metadata]>::to_vec);
        let scopes = scopes.and_then(|scopes| {
            let each = |scope: &Metadata| {
                let domain = module.tuple(scope)?.get(1)?.clone();
                let domain = copy(module, &domain, None)?;
                copy(module, scope, Some(domain))
            };
            scopes.iter().map(each).collect::<Option<Vec<_>>>()
        });
        is_known &= scopes.is_some();
        tuple(scopes.unwrap_or_default())
    };
    let is_wanted = |inst: &Inst| declared(inst).is_some() || KINDS.iter().any(|kind| attached(inst, kind).is_some());
    edit_insts(body, is_wanted, |inst| {
        if let Some(list) = declared(inst).map(&mut renewed) {
            inst.op.operands_mut()[0].value = Value::Metadata(Arc::new(list));
        }
        let lists = inst.metadata.iter_mut().filter(|attachment| KINDS.contains(&&*attachment.kind));
        lists.for_each(|attachment| attachment.node = renewed(&attachment.node));
    });
    is_known.then_some(())
}

/// Says of each access in the body what the call says of them all.
pub(super) fn inherit(indexed: &Indexed, body: &mut Function, site: &Inst) {
    let accesses = |inst: &Inst| match inst.op.call().map(|call| indexed.effects(call)) {
        Some(effects) => effects.allows(May::READS | May::WRITES) || effects.any_arg(Arg::ACCESS),
        None => inst.op.access().is_some() || matches!(inst.op, Op::Fence(_) | Op::VaArg { .. }),
    };
    for kind in KINDS {
        if let Some(scopes) = attached(site, kind).and_then(|list| indexed.module.tuple(list)) {
            edit_insts(body, accesses, |inst| extend(&indexed.module, inst, kind, scopes));
        }
    }
}

/// Turns these `noalias` parameters into scopes, and gives the list that is to be declared for each.
pub(super) fn from_params(indexed: &mut Indexed, body: &mut Function, params: &[usize]) -> Vec<Metadata> {
    if params.is_empty() {
        return Vec::new();
    }
    let domain = add_node(&mut indexed.module, [Metadata::String(body.name.clone())]);
    let scope = |(number, &param): (usize, &usize)| {
        let name = match &body.values[param] {
            name if name.bytes().all(|byte| byte.is_ascii_digit()) => format!("{}: argument {number}", body.name),
            name => format!("{}: %{name}", body.name),
        };
        add_node(&mut indexed.module, [domain.clone(), Metadata::String(name.into())])
    };
    let scopes = params.iter().enumerate().map(scope).collect_vec();

    let before = body.clone();
    let Some(pointers) = Pointers::of(indexed, &before) else { return Vec::new() };
    let all = params.iter().fold(Origins::NONE, |all, &param| all | Origins::param(param));
    let loose_from = params.iter().map(|&param| pointers.loose_from(Origins::param(param))).collect_vec();
    for &(at, inst) in &pointers.insts {
        let Some(origins) = accessed(&pointers, inst) else { continue };
        let is_based = |number: usize| origins.meets(Origins::param(params[number]));
        let may_be_based = |number: usize| {
            is_based(number) || origins.meets(Origins::UNKNOWN) && loose_from[number][at.block.0 as usize] <= at.index
        };
        let those = |test: &dyn Fn(usize) -> bool| {
            (0..params.len()).filter(|&it| test(it)).map(|it| scopes[it].clone()).collect_vec()
        };
        let [within, apart] = [those(&|it| origins.is_within(all) && is_based(it)), those(&|it| !may_be_based(it))];
        extend(&indexed.module, body.inst_mut(at), KINDS[0], &within);
        extend(&indexed.module, body.inst_mut(at), KINDS[1], &apart);
    }
    scopes.into_iter().map(|scope| tuple([scope])).collect()
}

/// What the accesses of an instruction may be based on, if it makes any that the module can tell.
fn accessed(pointers: &Pointers, inst: &Inst) -> Option<Origins> {
    let of = |operand: &Operand| pointers.origins(operand);
    match &inst.op {
        Op::Load { pointer, .. } | Op::Store { pointer, .. } => Some(of(pointer)),
        Op::AtomicRmw { pointer, .. } | Op::CmpXchg { pointer, .. } => Some(of(pointer)),
        op => {
            let call = op.call()?;
            let effects = pointers.indexed.effects(call);
            let goes_further = effects.allows((May::READS | May::WRITES) - May::READ_HIDDEN - May::WRITE_HIDDEN);
            let own = if goes_further { Origins::UNKNOWN } else { Origins::NONE };
            let operands = op.operands();
            let given = operands[..operands.len() - 1].iter().fold(own, |all, operand| all | of(operand));
            let is_copy = |index| pointers.indexed.argument_has(call, index, "byval");
            (goes_further || effects.any_arg(Arg::ACCESS) || (0..call.args.len()).any(is_copy)).then_some(given)
        }
    }
}
