; The new function hides a convergent call.
; expect: unknown
; reason: convergent

declare void @bar() convergent

define void @b() convergent {
  call void @bar()
  ret void
}
