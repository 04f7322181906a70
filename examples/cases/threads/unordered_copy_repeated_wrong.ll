; Wrong. Two copies may see two values.
; expect: unknown
@x = global i32 0, align 4

define i32 @src() {
  %l = alloca i32
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 4 %l, ptr align 4 @x, i64 4, i32 4)
  %v = load i32, ptr %l
  %r = sub i32 %v, %v
  ret i32 %r
}

define i32 @tgt() {
  %l = alloca i32
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 4 %l, ptr align 4 @x, i64 4, i32 4)
  %v = load i32, ptr %l
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 4 %l, ptr align 4 @x, i64 4, i32 4)
  %w = load i32, ptr %l
  %r = sub i32 %v, %w
  ret i32 %r
}
