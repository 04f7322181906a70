; Wrong. The call must not become a tail call.
; expect: unknown
define void @src() {
entry:
  notail call void @f()
  ret void
}

define void @tgt() {
entry:
  tail call void @f()
  ret void
}

declare void @f()
