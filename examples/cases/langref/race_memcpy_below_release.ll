; LangRef Memory Model for Concurrent Operations: after the release another thread may write @data, so the sunk memcpy
; reads undef and the target returns it. The racing load of the source is dead.
; expect: refuted
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
@flag = global i32 0
@data = global i32 0

define i32 @src() {
  %t = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr @data, i64 4, i1 false)
  store atomic i32 1, ptr @flag release, align 4
  %d = load i32, ptr @data
  %v = load i32, ptr %t
  ret i32 %v
}

define i32 @tgt() {
  %t = alloca i32
  store atomic i32 1, ptr @flag release, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr @data, i64 4, i1 false)
  %v = load i32, ptr %t
  ret i32 %v
}
