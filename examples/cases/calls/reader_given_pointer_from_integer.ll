; expect: unknown
; reason: through an integer
; A callee that only reads is held to the same rule as one with effects.
declare i8 @r(ptr) nounwind willreturn memory(read)
define i8 @src(ptr noundef %p) {
  %i = ptrtoint ptr %p to i64
  %j = add i64 %i, 1
  %a = inttoptr i64 %j to ptr
  %v = call i8 @r(ptr %a)
  ret i8 %v
}
define i8 @tgt(ptr noundef %p) {
  %a = getelementptr i8, ptr %p, i64 1
  %v = call i8 @r(ptr %a)
  ret i8 %v
}
