//! How a module uses one of its globals.

use tv_parser::ir::{Call, Function, Module, Name, Op, Operand, Value as Written};
use tv_semantics::annotations::calls::is;

/// How the functions of a module use a global.
#[derive(Default)]
pub(crate) struct Uses {
    pub count: usize,
    pub is_stored: bool,
    /// Its address is used for more than accesses.
    pub leaks: bool,
    /// And for more than calling it and copying its bytes.
    shows_address: bool,
}

/// Whether a function may compare a global's address, or let others do so.
pub(crate) fn shows_address(function: &Function, name: &str) -> bool {
    let mut uses = Uses::default();
    uses.add(function, name);
    uses.shows_address
}

pub(crate) fn mentions(operand: &Operand, name: &str) -> bool {
    let mut found = false;
    each_global(operand, &mut |other| found |= &**other == name);
    found
}

impl Uses {
    pub fn add(&mut self, function: &Function, name: &str) {
        let mut derived = Vec::new();
        for inst in function.insts() {
            let is_it = |operand: &Operand| {
                mentions(operand, name) || operand.as_local().is_some_and(|id| derived.contains(&id))
            };
            let count = inst.op.operands().into_iter().filter(|operand| is_it(operand)).count();
            self.count += count;
            match &inst.op {
                _ if count == 0 => {}
                Op::Load { .. } => {}
                Op::Store { value, .. } if !is_it(value) => self.is_stored = true,
                Op::GetElementPtr { .. } => derived.extend(inst.result),
                op => {
                    let copies = |callee: &str| ["memcpy", "memmove"].iter().any(|base| is(callee, base));
                    let only_runs =
                        |call: &Call| !call.args.iter().any(is_it) || call.callee_name().is_some_and(copies);
                    self.shows_address |= !op.call().is_some_and(only_runs);
                    self.leaks = true;
                }
            }
        }
    }

    pub fn of(module: &Module, name: &str) -> Uses {
        let mut initialisers = module.globals.iter().filter_map(|global| global.init.as_ref());
        let mut uses = Uses { leaks: initialisers.any(|init| mentions(init, name)), ..Uses::default() };
        module.functions.iter().for_each(|function| uses.add(function, name));
        uses
    }
}

/// Calls `found` with each global that a constant names.
pub(crate) fn each_global<'a>(operand: &'a Operand, found: &mut impl FnMut(&'a Name)) {
    match &operand.value {
        Written::Global(name) => found(name),
        Written::Aggregate(elements) => elements.iter().for_each(|element| each_global(element, found)),
        Written::Splat(element) => each_global(element, found),
        Written::Expr(op) => op.operands().into_iter().for_each(|operand| each_global(operand, found)),
        _ => {}
    }
}
