; An unused `ptrtoint` may go, although it exposes the parameter to the call.
; expect: unknown
; flags: --no-shortcuts

declare void @g(ptr) norecurse

define i64 @f(ptr noalias noundef %x, ptr noundef %y) {
  %dead = ptrtoint ptr %x to i8
  call void @g(ptr %y)
  %r = ptrtoint ptr %x to i64
  ret i64 %r
}
