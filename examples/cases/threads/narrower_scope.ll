; A thread in another workgroup is no longer ordered.
; expect: refuted

define i32 @src(i32 noundef %v) {
  fence syncscope("agent") release
  ret i32 0
}

define i32 @tgt(i32 noundef %v) {
  fence syncscope("workgroup") release
  ret i32 0
}
