//! Changes to what a function is given: its parameters, its callees and its module.

use std::sync::Arc;

use tv_parser::ir::{Module, Op, Type, Value};

use crate::edit::Draft;
use crate::pair::{Pair, Subject};

/// The constant that `text` spells, if it is a plain number.
pub(super) fn number(text: &str, ty: &Type, subject: &Subject) -> Option<Value> {
    let value = tv_parser::parse_constant(text, ty, &subject.module).ok()?.value;
    matches!(value, Value::Bits(_) | Value::WideBits(_)).then_some(value)
}

/// For each parameter, whether just one of the sides uses it.
pub(super) fn lopsided(pair: &Pair) -> impl Iterator<Item = bool> + use<> {
    let [src, tgt] = [&pair.src, &pair.tgt].map(|subject| Draft::with_each(&subject.function, &[]).used_params());
    src.into_iter().zip(tgt).map(|(src, tgt)| src != tgt)
}

/// The module with only a declaration of `callee`.
pub(super) fn without_body(subject: &Subject, callee: &str) -> Subject {
    let Some(callee) = subject.module.function(callee).filter(|callee| callee.name != subject.function.name) else {
        return subject.clone();
    };
    subject.with(callee.declaration())
}

/// The function with constants in place of the uses of some parameters.
pub(super) fn pinned(subject: &Subject, constants: &[Option<Value>]) -> Subject {
    let mut function = (*subject.function).clone();
    for inst in function.blocks.iter_mut().flat_map(|block| block.insts.iter_mut()) {
        let op: &mut Op = &mut Arc::make_mut(inst).op;
        for operand in op.operands_mut() {
            if let Value::Local(id) = operand.value
                && let Some(Some(constant)) = constants.get(id.0 as usize)
            {
                operand.value = constant.clone();
            }
        }
    }
    subject.with(function)
}

pub(super) fn without_flags(module: &Module) -> Module {
    let mut module = module.clone();
    module.named_metadata.clear();
    module
}

pub(super) fn without_target(module: &Module) -> Module {
    let mut module = module.clone();
    (module.triple, module.data_layout) = (None, None);
    module
}

/// The module with no attachment of this kind on its instructions.
pub(super) fn without_metadata(module: &Module, kind: &str) -> Module {
    let mut module = module.clone();
    let blocks = module.functions.iter_mut().flat_map(|function| Arc::make_mut(function).blocks.iter_mut());
    for inst in blocks.flat_map(|block| block.insts.iter_mut()) {
        Arc::make_mut(inst).metadata.retain(|attachment| &*attachment.kind != kind);
    }
    module
}
