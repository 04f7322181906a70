; No one can see what it holds.
; expect: unknown
; reason: internal
@g = internal global i32 7

define void @src(i32 %x) {
  store i32 %x, ptr @g
  ret void
}

define void @tgt(i32 %x) {
  ret void
}
