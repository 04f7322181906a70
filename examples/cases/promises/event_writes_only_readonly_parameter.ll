; The call can write nothing, so there is no event to lose.
; expect: unknown

declare void @fill(ptr) memory(argmem: write)

define void @src(ptr readonly %p) nounwind {
  call void @fill(ptr %p)
  ret void
}

define void @tgt(ptr readonly %p) nounwind {
  call void @fill(ptr readonly %p)
  ret void
}
