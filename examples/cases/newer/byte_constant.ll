; A constant is stored as the integer is.
; expect: proved
target datalayout = "E"
define void @src(ptr %p) {
  store b32 258, ptr %p
  ret void
}
define void @tgt(ptr %p) {
  store i32 258, ptr %p
  ret void
}
