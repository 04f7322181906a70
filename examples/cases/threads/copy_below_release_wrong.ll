; Wrong. After the release, another thread may write what is copied.
; expect: refuted
@x = global i32 0, align 4
@f = global i32 0, align 4
declare void @llvm.memcpy.p0.p0.i64(ptr,ptr,i64,i1)

define i32 @src() {
  %l = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %l, ptr @x, i64 4, i1 false)
  store atomic i32 1, ptr @f release, align 4
  %v = load i32, ptr %l
  ret i32 %v
}

define i32 @tgt() {
  %l = alloca i32
  store atomic i32 1, ptr @f release, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %l, ptr @x, i64 4, i1 false)
  %v = load i32, ptr %l
  ret i32 %v
}
