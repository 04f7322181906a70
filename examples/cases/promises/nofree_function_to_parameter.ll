; A function that frees nothing does not free its parameter.
; expect: proved

declare void @use(ptr)

define void @src(ptr %p) nofree {
  call void @use(ptr %p)
  ret void
}

define void @tgt(ptr nofree %p) nofree {
  call void @use(ptr %p)
  ret void
}
