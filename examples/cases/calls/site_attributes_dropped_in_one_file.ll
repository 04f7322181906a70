; The callee does no more for being told less. Only the bodies that the source may run say what it can do.
; expect: proved

declare i32 @h(i32)

define i32 @src(ptr %p) {
  store i32 1, ptr %p
  %r = call i32 @h(i32 0) memory(none) willreturn nounwind
  ret i32 %r
}

define i32 @tgt(ptr %p) {
  store i32 1, ptr %p
  %r = call i32 @h(i32 0)
  ret i32 %r
}
