; The side effects of `delete` do not see the block.
; expect: proved

declare void @_ZdlPv(ptr)

define void @src(ptr %p) {
  store i32 1, ptr %p
  call void @_ZdlPv(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @_ZdlPv(ptr %p)
  ret void
}
