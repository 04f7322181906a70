; The local shrinks to the part that is read, which has the size of another local that is gone.
; expect: unknown

define void @src() {
  %other = alloca i16
  store i16 1, ptr %other
  %whole = alloca i64
  %part = getelementptr i16, ptr %whole, i64 1
  %v = load volatile i16, ptr %part
  ret void
}

define void @tgt() {
  %part = alloca i16
  %v = load volatile i16, ptr %part
  ret void
}
