; The helper writes nothing, and so neither does what it calls.
; expect: unknown

declare void @use(ptr) memory(argmem: readwrite)

define void @f(ptr %p) {
  call void @helper(ptr %p)
  ret void
}

define internal void @helper(ptr %p) memory(none) {
  call void @use(ptr %p)
  ret void
}
