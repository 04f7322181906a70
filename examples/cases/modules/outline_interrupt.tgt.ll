define internal void @part(ptr %p) "interrupt"="IRQ" {
  store i8 0, ptr %p
  ret void
}

define void @f(ptr %p) {
  call void @part(ptr %p)
  ret void
}
