; Their addresses matter.
; expect: refuted
@a = internal constant i32 7
@b = internal constant i32 7
declare void @g(ptr, ptr)

define void @src() {
  call void @g(ptr @a, ptr @b)
  ret void
}

define void @tgt() {
  call void @g(ptr @b, ptr @b)
  ret void
}
