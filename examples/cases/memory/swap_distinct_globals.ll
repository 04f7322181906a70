; Stores to two globals commute.
; expect: proved

define void @src() {
  store i32 1, ptr @a
  store i32 2, ptr @b
  ret void
}

define void @tgt() {
  store i32 2, ptr @b
  store i32 1, ptr @a
  ret void
}

@a = global i32 0
@b = global i32 0
