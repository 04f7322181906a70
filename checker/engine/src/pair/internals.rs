//! What a whole module says of an internal variable: who can reach it, and what it can hold when others have control.

use std::cell::OnceCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::ir::{Function, Global, GlobalKind, Inst, Module, Name, Op, Operand, Value as Written};
use tv_semantics::is_internal;

use super::uses::{Reach, Uses, mentions};

/// No more contents of one variable are told apart.
const MAX_CONTENTS: usize = 8;

pub(crate) struct Internal {
    pub reach: Reach,
    /// Callers, or the other lanes of a kernel, can surely learn its whole content.
    pub is_shown: bool,
    /// Its initialiser, and the constants that are stored over the whole of it.
    pub contents: Rc<[Operand]>,
    /// For each of those, whether callers can surely bring it about.
    pub is_attainable: Vec<bool>,
    pub is_written: bool,
    /// It never holds anything else.
    pub is_closed: bool,
    /// Callers can give it any content.
    pub is_free: bool,
}

/// The internal variables of one module, each worked out when it is first asked for.
#[derive(Default)]
pub(crate) struct Internals(OnceCell<FxHashMap<Name, Entry>>);

/// A global's position in its module, and what is known of it.
type Entry = (usize, OnceCell<Option<Rc<Internal>>>);

impl Internals {
    pub fn get(&self, module: &Module, name: &Name) -> Option<Rc<Internal>> {
        let entries = || module.globals.iter().enumerate().map(|(at, it)| (it.name.clone(), (at, OnceCell::new())));
        let (at, known) = self.0.get_or_init(|| entries().collect()).get(name)?;
        known.get_or_init(|| Internal::of(module, &module.globals[*at]).map(Rc::new)).clone()
    }
}

impl Internal {
    fn of(module: &Module, global: &Global) -> Option<Internal> {
        let init =
            global.init.as_ref().filter(|_| global.kind == GlobalKind::Variable && is_internal(&global.keywords))?;
        let uses = Uses::of(module, &global.name);
        // A section's bounds have names, and so has whatever is initialised from outside.
        let is_found = global.properties.iter().any(|property| property.starts_with("section"))
            || global.keywords.iter().any(|keyword| &**keyword == "externally_initialized");
        let reach = if is_found { Reach::Anyone } else { uses.reach };
        let stores =
            uses.writes.iter().map(|&(function, inst)| Some((whole_store(global, inst)?, is_setter(function))));
        let constants = stores.clone().flatten().filter(|(value, _)| value.as_local().is_none());
        let mut contents = vec![(init, !may_be_constructed(module, &uses))];
        for (value, is_sure) in constants {
            match contents.iter().position(|(known, _)| *known == value) {
                Some(index) => contents[index].1 |= is_sure,
                None => contents.push((value, is_sure)),
            }
        }
        let is_closed = reach == Reach::Private
            && contents.len() <= MAX_CONTENTS
            && stores.clone().all(|store| store.is_some_and(|(value, _)| value.as_local().is_none()));
        let is_free = reach == Reach::Anyone
            || matches!(init.value, Written::Undef | Written::Poison)
            || stores.flatten().any(|(value, is_sure)| is_sure && value.as_local().is_some());
        contents.truncate(if is_free { 0 } else { MAX_CONTENTS });
        Some(Internal {
            reach,
            is_shown: reach == Reach::Anyone
                || global.address_space != 0
                || module.functions.iter().any(|function| is_getter(function, global)),
            contents: contents.iter().map(|(value, _)| (*value).clone()).collect(),
            is_attainable: contents.iter().map(|(_, is_sure)| *is_sure).collect_vec(),
            is_written: !uses.writes.is_empty(),
            is_closed: is_closed && !is_free,
            is_free,
        })
    }
}

/// The value that an instruction stores over the whole of a variable.
fn whole_store<'t>(global: &Global, inst: &'t Inst) -> Option<&'t Operand> {
    let Op::Store { value, pointer, .. } = &inst.op else { return None };
    (matches!(&pointer.value, Written::Global(name) if *name == global.name) && value.ty == global.ty).then_some(value)
}

/// Whether others can call a function that does one thing and returns. A local that it stores is then a parameter.
fn is_setter(function: &Function) -> bool {
    !is_internal(&function.keywords)
        && function.insts().count() == 2
        && function.insts().last().is_some_and(|last| matches!(last.op, Op::Ret(_)))
        && function.params.iter().all(|param| param.attrs.iter().all(|attribute| &*attribute.name == "noundef"))
}

/// Whether a constructor may write a variable before anyone can call the module.
fn may_be_constructed(module: &Module, uses: &Uses) -> bool {
    let Some(list) = module.global("llvm.global_ctors").and_then(|list| list.init.as_ref()) else { return false };
    let is_called = |function: &Function| {
        let mut operands =
            module.functions.iter().flat_map(|caller| caller.insts()).flat_map(|inst| inst.op.operands());
        mentions(list, &function.name) || operands.any(|operand| mentions(operand, &function.name))
    };
    uses.reach != Reach::Private
        || uses.writes.iter().map(|(function, _)| *function).dedup_by(|a, b| a.name == b.name).any(is_called)
}

/// Whether others can call a function that only returns the whole of a variable.
fn is_getter(function: &Function, global: &Global) -> bool {
    let Some((load, exit)) = function.insts().collect_tuple() else { return false };
    let Op::Load { pointer, .. } = &load.op else { return false };
    !is_internal(&function.keywords)
        && matches!(&pointer.value, Written::Global(name) if *name == global.name)
        && load.ty == global.ty
        && matches!(&exit.op, Op::Ret(Some(result)) if result.as_local() == load.result)
}
