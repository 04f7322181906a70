; The function still makes a convergent call.
; expect: unknown

define void @src() convergent {
  call void @c()
  ret void
}

define void @tgt() {
  call void @c()
  ret void
}

declare void @c() convergent
