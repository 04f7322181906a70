; `ptrtoint` has no effect that would keep it below a call.
; expect: unknown
; flags: --no-shortcuts

define i8 @src(ptr noalias noundef %x, ptr noundef %y) {
  call void @g(ptr %y)
  %address = ptrtoint ptr %x to i64
  %r = trunc i64 %address to i8
  ret i8 %r
}

define i8 @tgt(ptr noalias noundef %x, ptr noundef %y) {
  %dead = ptrtoint ptr %x to i8
  call void @g(ptr %y)
  %r = ptrtoint ptr %x to i8
  ret i8 %r
}

declare void @g(ptr) norecurse
