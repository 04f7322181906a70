; It says that it only reads.
; expect: refuted

define void @f(ptr noundef %p, i32 %x) {
  store i32 %x, ptr %p
  ret void
}
