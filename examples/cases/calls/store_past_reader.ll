; The callee reads the local that it is given.
; expect: refuted

define void @src() {
  %a = alloca i8
  store i8 3, ptr %a
  call void @use(ptr %a)
  ret void
}

define void @tgt() {
  %a = alloca i8
  call void @use(ptr %a)
  store i8 3, ptr %a
  ret void
}

declare void @use(ptr)
