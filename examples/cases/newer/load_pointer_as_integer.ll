; A stored pointer that is loaded as an integer gives its address.
; expect: proved
define i64 @src(ptr noundef %p) noipa {
  %r = ptrtoaddr ptr %p to i64
  ret i64 %r
}

define i64 @tgt(ptr noundef %p) noipa {
  %a = alloca ptr, align 8
  store ptr %p, ptr %a, align 8
  %r = load i64, ptr %a, align 8
  ret i64 %r
}
