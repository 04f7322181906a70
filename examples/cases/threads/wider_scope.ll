; The scopes of a GPU nest.
; expect: proved

define i32 @src(i32 noundef %v) {
  fence syncscope("workgroup") release
  ret i32 0
}

define i32 @tgt(i32 noundef %v) {
  fence syncscope("agent") release
  ret i32 0
}
