; Wrong. The size must be the allocation's.
; expect: unknown
declare void @_ZdlPvm(ptr,i64)

define void @src(ptr %p) {
  call void @_ZdlPvm(ptr %p, i64 8)
  ret void
}

define void @tgt(ptr %p) {
  call void @_ZdlPvm(ptr %p, i64 poison)
  ret void
}
