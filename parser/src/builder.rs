//! Makes new instructions.

use std::sync::Arc;

use crate::analysis::Position;
use crate::intrinsic::mangled;
use crate::ir::{
    Access, Attributes, BinaryOp, BlockId, Call, CastOp, Flags, Function, FunctionType, Inst, IntPredicate, Op,
    Operand, Span, Type, Value,
};

/// Inserts instructions into a function, one after another. Each method that makes a value returns it as an operand.
///
/// ```
/// use tv_parser::ir::{BinaryOp, Flags, Function, Module, Operand, Type};
/// use tv_parser::Builder;
///
/// let mut function = Function::new("double", Type::Int(8), [("x", Type::Int(8))]);
/// let (x, entry) = (function.param(0), function.add_block("entry"));
/// let mut builder = Builder::at_end(&mut function, entry);
/// let doubled = builder.named("r").binary(BinaryOp::Shl, Flags::NUW, x, Operand::int(Type::Int(8), 1));
/// builder.ret(Some(doubled));
///
/// let mut module = Module::default();
/// module.set_function(function);
/// tv_parser::verify(&module)?;
/// assert!(module.to_string().contains("%r = shl nuw i8 %x, 1"));
/// # Ok::<(), tv_parser::Error>(())
/// ```
pub struct Builder<'f> {
    pub function: &'f mut Function,
    /// Where the next instruction goes.
    pub position: Position,
    /// The place in the text that new instructions are said to come from.
    pub span: Span,
    name: Option<String>,
}

impl<'f> Builder<'f> {
    /// Inserts before the instruction at `position`.
    pub fn at(function: &'f mut Function, position: Position) -> Builder<'f> {
        Builder { function, position, span: Span::default(), name: None }
    }

    /// Inserts at the end of `block`, but before its terminator if it has one.
    pub fn at_end(function: &'f mut Function, block: BlockId) -> Builder<'f> {
        let position = function.before_terminator(block);
        Builder::at(function, position)
    }

    /// Goes on at the end of `block`, likewise.
    pub fn move_to_end(&mut self, block: BlockId) {
        self.position = self.function.before_terminator(block);
    }

    /// Names the next value. One without a name is numbered when it is printed.
    pub fn named(&mut self, name: &str) -> &mut Self {
        self.name = Some(name.to_owned());
        self
    }

    /// Inserts any operation, whose result has type `ty`. For `void`, the operand returned is of no use.
    pub fn typed(&mut self, op: Op, ty: Type) -> Operand {
        let result = (ty != Type::Void).then(|| self.function.add_value(&self.name.take().unwrap_or_default()));
        self.function.insert(self.position, Inst { result, ty: ty.clone(), op, metadata: Vec::new(), span: self.span });
        self.position.index += 1;
        Operand { ty, value: result.map_or(Value::None, Value::Local) }
    }

    /// Inserts an operation whose operands settle its type.
    ///
    /// # Panics
    /// If they do not: see [`Op::result_type`].
    pub fn push(&mut self, op: Op) -> Operand {
        let ty = op.result_type().unwrap_or_else(|| panic!("this `{}` needs `Builder::typed`", op.opcode()));
        self.typed(op, ty)
    }

    pub fn binary(&mut self, op: BinaryOp, flags: Flags, lhs: Operand, rhs: Operand) -> Operand {
        self.push(Op::Binary { op, flags, lhs, rhs })
    }

    pub fn icmp(&mut self, predicate: IntPredicate, lhs: Operand, rhs: Operand) -> Operand {
        self.push(Op::ICmp { predicate, flags: Flags::NONE, lhs, rhs })
    }

    /// Inserts nothing if `value` has type `to` already.
    pub fn cast(&mut self, op: CastOp, value: Operand, to: Type) -> Operand {
        if value.ty == to {
            self.name = None;
            return value;
        }
        self.push(Op::Cast { op, flags: Flags::NONE, value, to })
    }

    pub fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        self.push(Op::Select { flags: Flags::NONE, condition, then, otherwise })
    }

    pub fn freeze(&mut self, value: Operand) -> Operand {
        self.push(Op::Freeze(value))
    }

    pub fn phi(&mut self, ty: Type, incoming: Vec<(Operand, BlockId)>) -> Operand {
        self.typed(Op::Phi { flags: Flags::NONE, incoming }, ty)
    }

    /// Room for one `ty`, in address space 0.
    pub fn alloca(&mut self, ty: Type, align: Option<u64>) -> Operand {
        self.typed(Op::Alloca { ty, count: None, align, keywords: Vec::new() }, Type::Ptr(0))
    }

    pub fn getelementptr(&mut self, flags: Flags, source: Type, base: Operand, indices: Vec<Operand>) -> Operand {
        self.push(Op::GetElementPtr { flags, source, base, indices, inrange: None })
    }

    pub fn load(&mut self, ty: Type, pointer: Operand, access: Access) -> Operand {
        self.typed(Op::Load { pointer, access }, ty)
    }

    pub fn store(&mut self, value: Operand, pointer: Operand, access: Access) {
        self.push(Op::Store { value, pointer, access });
    }

    /// Calls a function. An overloaded intrinsic may be named without its types, as in `llvm.umax`.
    /// [`Module::declare_callees`](crate::ir::Module::declare_callees) adds the declaration.
    pub fn call(&mut self, callee: &str, ret: Type, args: Vec<Operand>) -> Operand {
        self.push(Op::Call(Arc::new(Call::direct(callee, ret, args))))
    }

    pub fn ret(&mut self, value: Option<Operand>) {
        self.push(Op::Ret(value));
    }

    pub fn br(&mut self, to: BlockId) {
        self.push(Op::Br(to));
    }

    pub fn cond_br(&mut self, condition: Operand, then: BlockId, otherwise: BlockId) {
        self.push(Op::CondBr { condition, then, otherwise });
    }
}

impl Call {
    /// A call with no attributes, as [`Builder::call`] makes it.
    pub fn direct(callee: &str, ret: Type, args: Vec<Operand>) -> Call {
        let ty = FunctionType { ret, params: args.iter().map(|arg| arg.ty.clone()).collect(), varargs: false };
        let intrinsic = callee.strip_prefix("llvm.").and_then(|base| mangled(base, &ty));
        Call {
            callee: Operand { ty: Type::Ptr(0), value: Value::Global(intrinsic.as_deref().unwrap_or(callee).into()) },
            ty: Arc::new(ty),
            arg_attrs: vec![Attributes::default(); args.len()],
            args,
            ret_attrs: Attributes::default(),
            attrs: Attributes::default(),
            convention: None,
            tail: None,
            flags: Flags::NONE,
            bundles: Vec::new(),
        }
    }
}
