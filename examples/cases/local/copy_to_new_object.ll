; So may one of any length, if its ends are in different objects.
; expect: proved
; wrong: @llvm.memmove.p0.p0.i64(ptr %q => @llvm.memcpy.p0.p0.i64(ptr %q
define void @src(ptr %p, ptr %q, i64 %n) {
  %new = call ptr @make()
  call void @llvm.memmove.p0.p0.i64(ptr %new, ptr %p, i64 %n, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 %n, i1 false)
  ret void
}

define void @tgt(ptr %p, ptr %q, i64 %n) {
  %new = call ptr @make()
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %p, i64 %n, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 %n, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare noalias ptr @make()
