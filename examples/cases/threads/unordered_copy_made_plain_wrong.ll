; Wrong. A plain copy that races gives undef.
; expect: unknown
@x = global i32 0, align 4

define i32 @src() {
  %l = alloca i32
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 4 %l, ptr align 4 @x, i64 4, i32 4)
  %v = load i32, ptr %l
  ret i32 %v
}

define i32 @tgt() {
  %l = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %l, ptr align 4 @x, i64 4, i1 false)
  %v = load i32, ptr %l
  ret i32 %v
}
