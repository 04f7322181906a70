; Wrong. The callee may write through the stored address.
; expect: unknown
declare void @h()
@G = global i64 0
define void @src(ptr %p) {
  %i = ptrtoint ptr %p to i64
  store i64 %i, ptr @G
  call void @h()
  ret void
}

define void @tgt(ptr readonly %p) {
  %i = ptrtoint ptr %p to i64
  store i64 %i, ptr @G
  call void @h()
  ret void
}
