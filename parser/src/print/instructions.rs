//! Instructions.

use super::Printer;
use crate::ir::{Access, Atomic, BlockId, Call, Clause, Flags, Inst, Op, Piece, Tail, Type};

impl Printer<'_> {
    pub(super) fn inst(&mut self, inst: &Inst) -> &mut Self {
        if let Some(result) = inst.result {
            self.local(result).text(" = ");
        }
        if let Some(tail) = inst.op.call().and_then(|call| call.tail) {
            self.text(tail.keyword()).text(" ");
        }
        self.opcode(&inst.op).rest(&inst.op, &inst.ty).attachments(", ", &inst.metadata)
    }

    /// The opcode, with its flags and predicate.
    pub(super) fn opcode(&mut self, op: &Op) -> &mut Self {
        self.text(op.opcode());
        let mut flags = op.flags();
        for &(keyword, flag) in Flags::KEYWORDS {
            if flags.has(flag) {
                self.text(" ").text(keyword);
                flags.0 &= !flag.0;
            }
        }
        match op {
            Op::ICmp { predicate, .. } => self.text(" ").text(predicate.keyword()),
            Op::FCmp { predicate, .. } => self.text(" ").text(predicate.keyword()),
            _ => self,
        }
    }

    /// The operands as a constant expression has them, and most instructions too.
    pub(super) fn arguments(&mut self, op: &Op) -> &mut Self {
        if let Op::GetElementPtr { source, .. } = op {
            self.ty(source).text(", ");
        }
        self.list(op.operands(), Self::typed);
        match op {
            Op::Cast { to, .. } => self.text(" to ").ty(to),
            Op::ExtractValue { indices, .. } | Op::InsertValue { indices, .. } => {
                self.text(", ").list(indices, Self::show)
            }
            _ => self,
        }
    }

    fn rest(&mut self, op: &Op, ty: &Type) -> &mut Self {
        match op {
            Op::Binary { lhs, rhs, .. } | Op::ICmp { lhs, rhs, .. } | Op::FCmp { lhs, rhs, .. } => {
                self.text(" ").typed(lhs).text(", ").value(rhs)
            }
            Op::Phi { incoming, .. } => self.text(" ").ty(ty).text(" ").list(incoming, |p, (value, block)| {
                p.text("[ ").value(value).text(", %").block_name(*block).text(" ]")
            }),
            Op::Alloca { ty: allocated, count, align, keywords } => {
                self.each(keywords, |p, keyword| p.text(" ").text(keyword)).text(" ").ty(allocated);
                self.each(count, |p, count| p.text(", ").typed(count)).alignment(*align);
                match ty {
                    Type::Ptr(space @ 1..) => self.text(",").address_space(*space),
                    _ => self,
                }
            }
            Op::Load { pointer, access } => self
                .text_if(access.atomic.is_some(), " atomic")
                .manner(access)
                .text(" ")
                .ty(ty)
                .text(", ")
                .typed(pointer)
                .access(access),
            Op::Store { access, .. } => {
                self.text_if(access.atomic.is_some(), " atomic").manner(access).text(" ").arguments(op).access(access)
            }
            Op::AtomicRmw { op: operation, access, .. } => {
                self.manner(access).text(" ").text(operation).text(" ").arguments(op).access(access)
            }
            Op::CmpXchg { weak, access, failure, .. } => {
                self.text_if(*weak, " weak").text_if(access.volatile, " volatile").text(" ").arguments(op);
                self.each(&access.atomic, Self::atomic).text(" ").text(failure.keyword()).alignment(access.align)
            }
            Op::Fence(atomic) => self.atomic(atomic),
            Op::Call(call) => self.call(call),
            Op::VaArg { list } => self.text(" ").typed(list).text(", ").ty(ty),
            Op::LandingPad { cleanup, clauses } => {
                self.text(" ").ty(ty).text_if(*cleanup, " cleanup").each(clauses, |p, clause| match clause {
                    Clause::Catch(value) => p.text(" catch ").typed(value),
                    Clause::Filter(value) => p.text(" filter ").typed(value),
                })
            }
            Op::Ret(None) => self.text(" void"),
            Op::Br(to) => self.text(" ").label(*to),
            Op::CondBr { .. } => self.text(" ").arguments(op).text(", ").list(op.successors(), Self::label),
            Op::Switch { value, default, cases } => {
                self.text(" ").typed(value).text(", ").label(*default).text(" [");
                self.each(cases, |p, (case, to)| p.text("\n    ").typed(case).text(", ").label(*to)).text("\n  ]")
            }
            Op::Invoke { call, normal, unwind } => {
                self.call(call).text(" to ").label(*normal).text(" unwind ").label(*unwind)
            }
            Op::CallBr { call, fallthrough, indirect } => self
                .call(call)
                .text(" to ")
                .label(*fallthrough)
                .text(" [")
                .list(indirect.iter().copied(), Self::label)
                .text("]"),
            Op::Unreachable => self,
            Op::Detach { region, child, continuation, unwind } => {
                self.text(" within ").value(region).text(", ").list([*child, *continuation], Self::label);
                self.each(*unwind, |p, unwind| p.text(" unwind ").label(unwind))
            }
            Op::Reattach { region, continuation } | Op::Sync { region, continuation } => {
                self.text(" within ").value(region).text(", ").label(*continuation)
            }
            Op::Other(other) => self.text(" ").each(&other.pieces, |p, piece| match piece {
                Piece::Text(text) => p.text(text),
                Piece::Type(ty) => p.ty(ty),
                Piece::Operand(operand) => p.value(operand),
                Piece::Block(block) => p.text("%").block_name(*block),
            }),
            _ => self.text(" ").arguments(op),
        }
    }

    fn label(&mut self, block: BlockId) -> &mut Self {
        self.text("label %").block_name(block)
    }

    pub(super) fn alignment(&mut self, align: Option<u64>) -> &mut Self {
        self.each(align, |p, align| p.text(", align ").show(align))
    }

    fn manner(&mut self, access: &Access) -> &mut Self {
        self.text_if(access.volatile, " volatile").text_if(access.elementwise, " elementwise")
    }

    fn access(&mut self, access: &Access) -> &mut Self {
        self.each(&access.atomic, Self::atomic).alignment(access.align)
    }

    fn atomic(&mut self, atomic: &Atomic) -> &mut Self {
        self.each(&atomic.scope, |p, scope| p.text(" syncscope(").string(scope).text(")"));
        self.text(" ").text(atomic.ordering.keyword())
    }

    /// The address space of code, which is said even if it is 0 when that is not the default.
    pub(super) fn code_space(&mut self, space: u32) -> &mut Self {
        self.text_if(space == 0 && self.program_space != 0, " addrspace(0)").address_space(space)
    }

    fn call(&mut self, call: &Call) -> &mut Self {
        self.each(&call.convention, |p, convention| p.text(" ").text(convention)).attributes(&call.ret_attrs);
        if let Type::Ptr(space) = call.callee.ty {
            self.code_space(space);
        }
        if call.ty.varargs {
            self.text(" ").function_type(&call.ty)
        } else {
            self.text(" ").ty(&call.ty.ret)
        };
        self.text(" ").value(&call.callee).text("(").list(call.args.iter().enumerate(), |p, (index, arg)| {
            p.ty(&arg.ty).each(call.arg_attrs.get(index), Self::attributes).text(" ").value(arg)
        });
        self.ellipsis(call.ty.varargs && call.tail == Some(Tail::MustTail), call.args.len());
        self.text(")").attributes(&call.attrs);
        if call.bundles.is_empty() {
            return self;
        }
        self.text(" [ ");
        self.list(&call.bundles, |p, bundle| {
            p.string(&bundle.tag).text("(").list(&bundle.operands, Self::typed).text(")")
        });
        self.text(" ]")
    }
}
