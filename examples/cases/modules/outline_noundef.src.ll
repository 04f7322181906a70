; It demands that a stored value is defined.
; expect: refuted

define void @f(ptr noundef %p, i32 %x) {
  store i32 %x, ptr %p
  ret void
}
