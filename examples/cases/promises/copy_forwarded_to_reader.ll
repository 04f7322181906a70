; Right, since the callee only reads the bytes, so it must not be refuted.
; expect: unknown

define void @src(ptr %p) {
  %a = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr align 4 %p, i64 4, i1 false)
  call void @r(ptr noalias readonly captures(none) %a)
  ret void
}

define void @tgt(ptr %p) {
  call void @r(ptr noalias readonly captures(none) %p)
  ret void
}

declare void @r(ptr) memory(argmem: read)
