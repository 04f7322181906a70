; The check of the callee may fail, although the callee is `speculatable`.
; expect: unknown
; reason: operand bundle

declare i32 @h() memory(none) nounwind willreturn speculatable

define void @src(ptr %a) {
  ret void
}

define void @tgt(ptr %a) {
  call i32 @h() [ "kcfi"(i32 4) ]
  ret void
}
