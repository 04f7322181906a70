//! Calls, and the declarations that calls of intrinsics imply.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Parser;
use super::token::Kind;
use super::unknown::Place;
use crate::DataLayout;
use crate::error::{Fault, Res};
use crate::ir::{Bundle, Call, Flags, Function, FunctionType, Name, Operand, Span, Tail, Type, Value};
use crate::upgrade::{self, Upgrade};

#[derive(Default)]
pub(super) struct Intrinsics {
    /// For each name in the text, the signature of its last call and how that is upgraded.
    upgrades: FxHashMap<Name, (Arc<FunctionType>, Upgrade)>,
    /// A declaration for each upgraded name that is called.
    pub implied: Vec<Function>,
}

impl Parser<'_> {
    /// Everything after `call` or `invoke`, up to the destinations.
    pub(super) fn call(&mut self, tail: Option<Tail>) -> Res<Arc<Call>> {
        let flags = self.flags(Flags::FAST);
        let convention = self.convention()?;
        let ret_attrs = self.value_attributes(Place::Result)?;
        let space = self.address_space()?.unwrap_or(self.layout.program_space());
        let written = self.ty()?;
        let callee_token = self.token;
        let intrinsic = callee_token.kind == Kind::Global && callee_token.text.starts_with("llvm.");
        let callee = if intrinsic && self.pieces.is_none() {
            let name = self.advance().name();
            Operand { ty: Type::Ptr(space), value: Value::Global(self.intern(&name)) }
        } else {
            self.operand(Type::Ptr(space))?
        };

        let mut arg_attrs = Vec::new();
        let (args, forwards) = self.parameter_list(|parser| {
            let ty = parser.value_type()?;
            arg_attrs.push(parser.value_attributes(Place::Argument)?);
            parser.operand(ty)
        })?;
        if forwards && tail != Some(Tail::MustTail) {
            return Err(Fault::at(self.since(callee_token.span), "only a `musttail` call passes `...` on"));
        }
        let ty = match written {
            Type::Function(ty) => ty,
            ret => {
                Arc::new(FunctionType { ret, params: args.iter().map(|arg| arg.ty.clone()).collect(), varargs: false })
            }
        };
        let attrs = self.function_attributes()?.without("align");
        let bundles = if self.at('[') { self.list('[', ']', Self::bundle)? } else { Vec::new() };

        let mut call = Call { callee, ty, args, arg_attrs, ret_attrs, attrs, convention, tail, flags, bundles };
        if intrinsic && self.pieces.is_none() {
            self.intrinsics.upgrade(&mut call, callee_token.span, &self.layout);
        }
        Ok(Arc::new(call))
    }

    fn bundle(&mut self) -> Res<Bundle> {
        Ok(Bundle { tag: self.string()?, operands: self.list('(', ')', Self::typed_operand)? })
    }
}

impl Intrinsics {
    fn upgrade(&mut self, call: &mut Call, span: Span, layout: &DataLayout) {
        let Value::Global(name) = call.callee.value.clone() else { return };
        if let Some((_, upgrade)) = self.upgrades.get(&name).filter(|(ty, _)| *ty == call.ty) {
            return upgrade.call(call, layout);
        }
        let (written, upgrade) = (call.ty.clone(), upgrade::intrinsic(&name, &call.ty));
        upgrade.call(call, layout);
        self.implied.extend(Function::declaration_for(call).map(|function| Function { span, ..function }));
        self.upgrades.insert(name, (written, upgrade));
    }
}
