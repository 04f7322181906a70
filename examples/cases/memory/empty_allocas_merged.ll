; Right, since an allocation of no bytes need not have an address of its own, so it must not be refuted.
; expect: unknown

define void @src() {
  %a = alloca [0 x i8]
  %b = alloca [0 x i8]
  call void @use(ptr %a)
  call void @use(ptr %b)
  ret void
}

define void @tgt() {
  %a = alloca [0 x i8]
  call void @use(ptr %a)
  call void @use(ptr %a)
  ret void
}

declare void @use(ptr)
