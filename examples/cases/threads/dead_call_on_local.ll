; expect: unknown
; The callee writes only a local that nothing reads again, so no context can tell that the call has gone.
declare i16 @writes(ptr) nounwind willreturn memory(argmem: write)
define i16 @src() {
  %local = alloca [16 x i8], align 8
  %seen = load atomic i16, ptr %local unordered, align 8
  %unused = call i16 @writes(ptr %local)
  ret i16 %seen
}
define i16 @tgt() {
  ret i16 undef
}
