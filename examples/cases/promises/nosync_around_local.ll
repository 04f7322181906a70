; No other thread knows of the one allocation that the callee writes.
; expect: unknown
; reason: synchronise

declare void @fill(ptr) memory(argmem: write)

define void @src() {
  %a = alloca i8
  call void @fill(ptr %a)
  ret void
}

define void @tgt() nosync {
  %a = alloca i8
  call void @fill(ptr %a)
  ret void
}
