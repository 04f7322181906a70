; LangRef Operand Bundles: an unknown bundle lets its operands escape and may write the heap, so the target need not
; return 1.
; expect: unknown
declare i32 @llvm.ctpop.i32(i32)

define i32 @src(ptr %p, i32 %x) {
  store i32 1, ptr %p
  %r = call i32 @llvm.ctpop.i32(i32 %x)
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %p, i32 %x) {
  store i32 1, ptr %p
  %r = call i32 @llvm.ctpop.i32(i32 %x) [ "unknown"(ptr %p) ]
  %v = load i32, ptr %p
  ret i32 %v
}
