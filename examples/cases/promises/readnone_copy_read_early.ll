; Wrong. The source reads the copy only if the call returns.
; expect: unknown
define void @src(ptr readnone byval(i8) %p) {
  call void @g()
  %v = load i8, ptr %p
  ret void
}

define void @tgt(ptr readnone byval(i8) %p) {
  %v = load i8, ptr %p
  call void @g()
  ret void
}

declare void @g()
