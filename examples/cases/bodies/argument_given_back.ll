; The helper writes through its argument, which an unknown callee gives back.
; expect: unknown

declare ptr @same(ptr)

define void @helper(ptr %p, i8 %x) memory(argmem: readwrite) {
  %q = call ptr @same(ptr %p) memory(none)
  store i8 %x, ptr %q
  ret void
}

define void @src(ptr %p) {
  call void @helper(ptr %p, i8 1)
  ret void
}

define void @tgt(ptr %p) {
  %q = call ptr @same(ptr %p) memory(none)
  ret void
}
