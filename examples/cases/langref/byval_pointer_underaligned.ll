; LangRef Parameter Attributes, byval: align is also the known alignment of the pointer at the call site, and %p has
; none. llc-22 reads it with movaps.
; expect: refuted
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @g(ptr byval([16 x i8]) align 16)

define void @src(ptr %p) {
  %t = alloca [16 x i8], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %p, i64 16, i1 false)
  call void @g(ptr byval([16 x i8]) align 16 %t)
  ret void
}

define void @tgt(ptr %p) {
  call void @g(ptr byval([16 x i8]) align 16 %p)
  ret void
}
