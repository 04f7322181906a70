; An unknown bundle may write any memory, even on a call of a function that accesses none.
; expect: unknown

declare i32 @llvm.ctpop.i32(i32)

define void @src(ptr %p, i32 %x) {
  %r = call i32 @llvm.ctpop.i32(i32 %x)
  ret void
}

define void @tgt(ptr %p, i32 %x) {
  %r = call i32 @llvm.ctpop.i32(i32 %x) [ "unknown"(ptr %p) ]
  ret void
}
