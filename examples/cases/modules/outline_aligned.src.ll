; It demands more alignment than the store.
; expect: refuted

define void @f(ptr noundef %p, i32 %x) {
  store i32 %x, ptr %p
  ret void
}
