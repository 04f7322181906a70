//! What it takes for a body to promise all that its call did, so that the call refines it.
//!
//! A condition on a value is spelled out where the value is passed. Any other promise must be one that the body keeps.

use std::sync::Arc;

use tv_parser::ir::{
    Access, Attachment, Attribute, AttributeArg, Attributes, Bundle, Call, Flags, Function, Inst, Metadata, Op,
    Operand, Tail, Type,
};
use tv_semantics::Arg;
use tv_semantics::annotations::table::{Class, Position, Row};

use super::edit::{attach, intrinsic, new_inst, range_node, result_of, tuple};
use super::scopes;
use crate::facts::claims::{Claim, Judge, Place};
use crate::facts::indexed::{Indexed, is_copied, is_hint};
use crate::facts::ints::Ints;
use crate::facts::pointers::{Origins, Pointers};
use crate::facts::usage::Usages;

fn is_spelled_out(ty: &Type, attribute: &Attribute) -> bool {
    match &*attribute.name {
        "noundef" => true,
        "range" => matches!(ty, Type::Int(_)) && Ints::of_attribute(&attribute.arg).is_some_and(|all| !all.is_empty()),
        name => matches!(ty, Type::Ptr(_)) && ["nonnull", "align", "dereferenceable"].contains(&name),
    }
}

/// Whether nothing would be lost.
pub(super) fn loses_nothing(indexed: &Indexed, usages: &Usages, [caller, callee]: [&Function; 2], site: &Inst) -> bool {
    let Some(call) = site.op.call() else { return false };
    let is_carried =
        |one: &Attachment| scopes::KINDS.contains(&&*one.kind) && !call.arg_attrs.iter().any(is_copied) || is_hint(one);
    let has_locals =
        callee.insts().any(|inst| matches!(inst.op, Op::Alloca { .. })) || call.arg_attrs.iter().any(is_copied);
    let mut base = indexed.clone();
    let mut claims = Vec::new();
    for place in Place::all(callee) {
        let ty = match place {
            Place::Function => &Type::Void,
            Place::Result => &callee.ret,
            Place::Param(index) => &callee.params[index].ty,
        };
        let position = if place == Place::Function { Position::Function } else { Position::Value };
        for attribute in place.of_call(call).iter().chain(place.of(callee).iter()) {
            let is_the_callers = place == Place::Function && caller.attrs.iter().any(|own| own == attribute);
            match Row::of_attribute(position, attribute).class {
                _ if ["sret", "byref"].contains(&&*attribute.name) => return false,
                Class::Hint | Class::Interface | Class::Guarantee => {}
                _ if is_spelled_out(ty, attribute) => {}
                _ if is_the_callers
                    && (&*attribute.name == "mustprogress" || matches!(attribute.arg, AttributeArg::String(_))) => {}
                _ if place.is_promise(attribute) => {
                    let own = place.of_mut(base.function_mut(&callee.name));
                    *own = own.without(&attribute.name);
                    claims.push(Claim { function: callee.name.clone(), place, attribute: attribute.clone() });
                }
                _ => return false,
            }
        }
    }
    let mut inner = callee.insts().filter_map(|inst| inst.op.call());
    let hides_convergence = !callee.attrs.has("convergent") && inner.any(|inner| indexed.call_has(inner, "convergent"));
    indexed.is_exact(callee)
        && !hides_convergence
        && call.flags == Flags::NONE
        && call.arg_attrs[callee.params.len()..].iter().all(|further| further.0.is_empty())
        && site.metadata.iter().all(is_carried)
        && !(has_locals && matches!(site.op, Op::Invoke { .. }))
        && keeps_off_stack(indexed, caller, [call])
        && keeps_off_stack(indexed, callee, callee.insts().filter_map(|inst| inst.op.call()))
        && Judge { base: &base, usages, summaries: None }.establish(&claims).1.is_empty()
}

/// Whether those of these calls that are marked `tail` cannot reach the function's stack.
fn keeps_off_stack<'a>(indexed: &Indexed, function: &Function, calls: impl IntoIterator<Item = &'a Call>) -> bool {
    let mut marked = calls.into_iter().filter(|call| call.tail == Some(Tail::Tail)).peekable();
    marked.peek().is_none()
        || !function.params.iter().any(|param| is_copied(&param.attrs))
            && Pointers::of(indexed, function).is_some_and(|pointers| {
                !pointers.captured(Origins::LOCAL).intersects(Arg::KEEP)
                    && marked.flat_map(|call| &call.args).all(|arg| !pointers.origins(arg).meets(Origins::LOCAL))
            })
}

/// Instructions that hold a value to its attributes.
#[derive(Default)]
pub(super) struct Checks {
    pub allocas: Vec<Inst>,
    pub insts: Vec<Inst>,
}

impl Checks {
    /// The value under these attributes. It passes through a local, since a load can say what they do.
    pub fn add(
        &mut self,
        indexed: &mut Indexed,
        function: &mut Function,
        value: Operand,
        sets: &[Attributes],
    ) -> Operand {
        let ty = value.ty.clone();
        let all: Vec<&Attribute> =
            sets.iter().flat_map(|set| set.iter()).filter(|one| is_spelled_out(&ty, one)).collect();
        let is_defined = all.iter().any(|one| ["noundef", "dereferenceable"].contains(&&*one.name));
        let number = |bytes: u64| Operand::int(Type::Int(64), bytes as i64);
        let condition = |one: &&Attribute| match (&*one.name, &one.arg) {
            ("nonnull", _) => Some(("nonnull", tuple([]))),
            ("align", AttributeArg::Ints(bytes)) => Some(("align", tuple([Metadata::Value(number(bytes[0]))]))),
            ("range", range) => Some(("range", range_node(&ty, Ints::of_attribute(range)?.hull()?))),
            _ => None,
        };
        let mut conditions: Vec<_> = all.iter().filter_map(condition).collect();
        conditions.dedup();
        conditions.extend(is_defined.then(|| ("noundef", tuple([]))));
        let value = conditions.into_iter().fold(value, |value, (kind, node)| {
            let align = Some(indexed.layout.abi_align(&ty));
            let alloca = Op::Alloca { ty: ty.clone(), count: None, align, keywords: Vec::new() };
            let alloca = new_inst(function, alloca, Type::Ptr(indexed.layout.alloca_space()));
            let (pointer, mut access) = (result_of(&alloca), Access::default());
            access.align = align;
            let mut load =
                new_inst(function, Op::Load { pointer: pointer.clone(), access: access.clone() }, ty.clone());
            attach(&mut load, kind, node);
            let loaded = result_of(&load);
            self.allocas.push(alloca);
            self.insts.extend([Inst::void(Op::Store { value, pointer, access }), load]);
            loaded
        });
        if let Some(bytes) = sets.iter().filter_map(|set| set.int("dereferenceable")).max() {
            let mut call = intrinsic(indexed, "llvm.assume", Type::Void, vec![Operand::int(Type::Int(1), 1)]);
            call.bundles.push(Bundle { tag: "dereferenceable".into(), operands: vec![value.clone(), number(bytes)] });
            self.insts.push(Inst::void(Op::Call(Arc::new(call))));
        }
        value
    }
}
