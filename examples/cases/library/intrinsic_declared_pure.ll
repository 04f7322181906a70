; The counter changes, whatever the declaration says.
; expect: unknown
declare i64 @llvm.readcyclecounter() nounwind willreturn memory(none)

define i64 @src() {
  %a = call i64 @llvm.readcyclecounter()
  %b = call i64 @llvm.readcyclecounter()
  %d = sub i64 %b, %a
  ret i64 %d
}

define i64 @tgt() {
  ret i64 0
}
