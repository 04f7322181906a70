; A copy of a copy comes from the first source, if that cannot overlap. Bytes are not a number.
; expect: proved
; wrong in src: store i8 0, ptr %other => store i8 0, ptr %p
; wrong: call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 8, i1 false) => %v = load i64, ptr %p, align 1\n  store i64 %v, ptr %q, align 1
; wrong: call void => %a = alloca i64\n  %v = load i64, ptr %p, align 1\n  store i64 %v, ptr %a\n  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %a, i64 8, i1 false)\n  ; call void
define void @src(ptr noalias %q, ptr %p) {
  %a = alloca i64
  %other = alloca i8
  store i8 0, ptr %other
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %a, i64 8, i1 false)
  ret void
}

define void @tgt(ptr noalias %q, ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 8, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
