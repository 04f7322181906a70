; Escaped locals are matched by use, not by name or order.
; expect: proved

define void @src() {
  %a = alloca i8
  %b = alloca i8
  call void @use(ptr %a)
  call void @use(ptr %b)
  ret void
}

define void @tgt() {
  %a = alloca i8
  %b = alloca i8
  call void @use(ptr %b)
  call void @use(ptr %a)
  ret void
}

declare void @use(ptr)
