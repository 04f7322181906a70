; The callee may read its copy.
; expect: unknown
define void @f(ptr %p, ptr %q, i8 %x, i1 %c) {
entry:
  call void @use(ptr byval(i16) %q)
  ret void
}
declare void @use(ptr byval(i16))
