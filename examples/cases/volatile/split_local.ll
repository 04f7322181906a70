; The volatile store moves to a local of its own, whose address the source could have had.
; expect: unknown

define void @src() {
  %a = alloca [2 x i32]
  %second = getelementptr i32, ptr %a, i64 1
  store volatile i32 1, ptr %a
  store volatile i32 2, ptr %second
  ret void
}

define void @tgt() {
  %first = alloca i32
  %second = alloca i32
  store volatile i32 1, ptr %first
  store volatile i32 2, ptr %second
  ret void
}
