; The callee may not write the variable, but the difference does not rest on that.
; expect: refuted

@g = external global i8

define void @src(ptr %p) memory(argmem: readwrite) {
  call void @use(ptr @g, ptr %p, i8 1)
  ret void
}

define void @tgt(ptr %p) memory(argmem: readwrite) {
  call void @use(ptr @g, ptr %p, i8 2)
  ret void
}

declare void @use(ptr, ptr, i8) memory(argmem: readwrite)
