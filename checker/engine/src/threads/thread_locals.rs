//! Thread-local storage in a function with tasks.
//!
//! A task may run on any thread, and so may what follows a `detach` or a `sync`. So each strand may have other
//! instances of the thread-local globals. A serial run cannot show that, since it has one instance of each.

use std::sync::Arc;

use tv_parser::ir::{AttributeArg, Attributes, Call, Function, Inst, Module, Op, Operand};
use tv_semantics::annotations::calls::is;

use crate::pair::uses::each_global;

fn names_thread_local(module: &Module, operand: &Operand) -> bool {
    let mut found = false;
    each_global(operand, &mut |name| {
        let global = module.globals.iter().find(|global| global.name == *name);
        found |= global.is_some_and(|global| global.is_thread_local());
    });
    found
}

pub(super) fn uses(module: &Module, inst: &Inst) -> bool {
    inst.op.operands().into_iter().any(|operand| names_thread_local(module, operand))
}

pub(crate) fn are_used(module: &Module, function: &Function) -> bool {
    function.insts().any(|inst| uses(module, inst))
}

/// Makes each `llvm.threadlocal.address` a call that asks the runtime, so that its result holds only until the next call
/// that may write. `None` if a thread-local global is used in another way.
pub(super) fn ask_runtime(module: &Module, function: &mut Function) -> Option<()> {
    let places: Vec<_> = function.positions().filter(|(_, inst)| uses(module, inst)).map(|(at, _)| at).collect();
    for at in places {
        let inst = function.inst_mut(at);
        let old =
            inst.op.call().filter(|call| call.callee_name().is_some_and(|name| is(name, "threadlocal.address")))?;
        let mut global = None;
        each_global(old.args.first()?, &mut |name| global = Some(name));
        let mut call = Call::direct(&format!("tapir instance of {}", global?), inst.ty.clone(), Vec::new());
        let reads = AttributeArg::Words([(Some("inaccessiblemem".into()), "read".into())].into_iter().collect());
        call.attrs = ["nounwind", "willreturn", "nosync", "nofree"]
            .iter()
            .fold(Attributes::default().with("memory", reads), |attrs, name| attrs.with(name, AttributeArg::None));
        call.ret_attrs = Attributes::default().with("noundef", AttributeArg::None);
        inst.op = Op::Call(Arc::new(call));
    }
    Some(())
}
