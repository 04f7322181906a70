; LangRef Linkage Types, internal, and Pointer Capture: @g is never captured (memset does not capture), so %p cannot
; point to it. opt-22 -passes='require<globals-aa>,function(gvn)' makes this rewrite.
; expect: proved
@g = internal global i32 0
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define void @clear() {
  call void @llvm.memset.p0.i64(ptr @g, i8 0, i64 4, i1 false)
  ret void
}

define i32 @f(ptr %p) {
  store i32 1, ptr @g
  store i32 2, ptr %p
  %v = load i32, ptr @g
  ret i32 %v
}
