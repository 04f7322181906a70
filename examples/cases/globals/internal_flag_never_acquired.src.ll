; No thread can acquire the flag.
; expect: unknown
@g = internal global i8 0

define void @f(ptr %p) {
  store i8 1, ptr %p
  store atomic i8 1, ptr @g release, align 1
  ret void
}
