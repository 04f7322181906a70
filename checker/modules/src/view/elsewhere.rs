//! Stands in for the part of a module that has been cut away, so that no one takes an internal variable for tamer than
//! it is.

use std::sync::Arc;

use tv_parser::ir::{Access, Function, Global, GlobalKind, Module, Name, Operand, Type, Value};
use tv_parser::{Builder, DataLayout};
use tv_semantics::is_internal;

use crate::facts::indexed::Indexed;
use crate::facts::usage::Usages;

/// What the rest of a module may do with an internal variable, beyond reading it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    Writes,
    LetsEscape,
}

impl Use {
    /// What this module does with each.
    pub fn of_variables(module: &Module) -> Vec<(Name, Use)> {
        let indexed = Indexed::new(module.clone(), DataLayout::of(module));
        let usages = Usages::of(&indexed, true);
        let of = |global: &Arc<Global>| match usages.is_private(&indexed, &global.name) {
            true => usages.get(&global.name).accesses.iter().any(|access| access.writes).then_some(Use::Writes),
            false => Some(Use::LetsEscape),
        };
        module
            .globals
            .iter()
            .filter(|global| is_at_stake(global))
            .filter_map(|it| Some((it.name.clone(), of(it)?)))
            .collect()
    }

    /// Adds an exported symbol that does this with a variable, if the module has that.
    pub fn add_to(self, module: &mut Module, variable: &str) {
        let Some(global) = module.global(variable).filter(|global| is_at_stake(global)) else { return };
        let address = Operand { ty: Type::Ptr(global.address_space), value: Value::Global(global.name.clone()) };
        let mut names = (0..).map(|count| format!("{variable}.elsewhere{}", "_".repeat(count)));
        let name =
            names.find(|name| module.global(name).is_none() && module.function(name).is_none()).unwrap_or_default();
        if self == Use::LetsEscape {
            return module.globals.push_back(Arc::new(Global::new(&name, address.ty.clone(), Some(address))));
        }
        // What is stored has not the variable's type, and so says nothing of what that may hold.
        let mut writer = Function::new(&name, Type::Void, [("value", Type::structure(vec![global.ty.clone()]))]);
        let (value, entry) = (writer.param(0), writer.add_block(""));
        let mut builder = Builder::at_end(&mut writer, entry);
        builder.store(value, address, Access::default());
        builder.ret(None);
        module.set_function(writer);
    }
}

pub(super) fn is_at_stake(global: &Global) -> bool {
    global.kind == GlobalKind::Variable && is_internal(&global.keywords)
}
