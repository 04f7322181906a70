//! The syntax that the pass under test can read.

use tv_parser::ir::{Attributes, BinaryOp, Flags, Function, Op, Value};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Dialect {
    /// No `disjoint`, `samesign`, `splat`, `range` or `nofpclass`, and no flag on a cast, nor any but `inbounds` on an
    /// address.
    Llvm16,
    /// No `captures`.
    Llvm20,
    Current,
}

impl Dialect {
    /// The later dialects, the latest first, each with a module that uses what it adds.
    pub const PROBES: [(Dialect, &str); 2] = [
        (Dialect::Current, "define void @f(ptr captures(none) %p) {\n  ret void\n}"),
        (
            Dialect::Llvm20,
            "define i1 @f(i8 %x) {
  %a = or disjoint i8 %x, 1
  %b = zext nneg i8 %a to i16
  %c = trunc nuw nsw i16 %b to i4
  %d = icmp samesign ult i4 %c, 3
  ret i1 %d
}",
        ),
    ];

    /// Whether an edited function keeps to this dialect.
    pub(super) fn has(self, function: &Function) -> bool {
        let is_old = |op: &Op| {
            let has_old_flags = match op {
                Op::Binary { op: BinaryOp::Or, flags, .. } | Op::ICmp { flags, .. } | Op::Cast { flags, .. } => {
                    *flags == Flags::NONE
                }
                Op::GetElementPtr { flags, .. } => [Flags::NONE, Flags::INBOUNDS | Flags::NUSW].contains(flags),
                _ => true,
            };
            has_old_flags && !op.operands().iter().any(|operand| matches!(operand.value, Value::Splat(_)))
        };
        let calls = function.insts().filter_map(|inst| inst.op.call());
        let attributes = calls.flat_map(|call| call.arg_attrs.iter().chain([&call.ret_attrs]));
        let mut attributes = attributes.chain(function.params.iter().map(|it| &it.attrs)).chain([&function.ret_attrs]);
        let is_new = |attributes: &Attributes| attributes.has("range") || attributes.has("nofpclass");
        self > Dialect::Llvm16 || function.insts().all(|inst| is_old(&inst.op)) && !attributes.any(is_new)
    }
}
