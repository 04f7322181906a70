; A `memmove` may read, through a pointer from elsewhere, a local that has only been lent for reads.
; expect: unknown

define void @src(i64 %n) {
  %a = alloca i32
  %p = call ptr @lend(ptr captures(address, read_provenance) %a)
  call void @llvm.memmove.p0.p0.i64(ptr %a, ptr %p, i64 %n, i1 false)
  ret void
}

define void @tgt(i64 %n) {
  %a = alloca i32
  %p = call ptr @lend(ptr captures(address, read_provenance) %a)
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 %n, i1 false)
  ret void
}

declare ptr @lend(ptr)
