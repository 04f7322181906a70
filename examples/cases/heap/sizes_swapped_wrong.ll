; Wrong. Each size belongs to its own pointer.
; expect: unknown
declare void @_ZdlPvm(ptr, i64)
define void @src(ptr %p, ptr %q) {
  call void @_ZdlPvm(ptr %p, i64 8)
  call void @_ZdlPvm(ptr %q, i64 16)
  ret void
}

define void @tgt(ptr %p, ptr %q) {
  call void @_ZdlPvm(ptr %p, i64 16)
  call void @_ZdlPvm(ptr %q, i64 8)
  ret void
}
