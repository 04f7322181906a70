; A read under `memory(argmem: write)` gives poison, which is overwritten.
; expect: unknown
define internal i8 @helper0(i8 noundef %x, i8 noundef %y, ptr byval(i8) %p) {
entry:
  %v1 = add i8 %y, 2
  %v2 = add i8 %v1, %x
  store i8 %v1, ptr %p, align 1
  ret i8 %v2
}

define void @f(ptr %p) {
entry:
  %v15 = call i8 @helper0(i8 -1, i8 0, ptr %p)
  ret void
}
