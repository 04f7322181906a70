; `allockind` does not keep a function from reading a global.
; expect: unknown
; reason: the side effects of allocators

@g = global i32 0
declare void @release(ptr allocptr) allockind("free") "alloc-family"="pool"

define void @src(ptr %p) {
  store i32 1, ptr @g
  call void @release(ptr %p)
  store i32 2, ptr @g
  ret void
}

define void @tgt(ptr %p) {
  call void @release(ptr %p)
  store i32 2, ptr @g
  ret void
}
