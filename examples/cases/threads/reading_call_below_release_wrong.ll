; Wrong. After the release, another thread may write what the callee reads.
; expect: unknown
declare i32 @g(ptr) memory(argmem: read) nounwind willreturn nosync
@x = global i32 0, align 4
@f = global i32 0, align 4

define i32 @src() {
  %v = call i32 @g(ptr @x)
  store atomic i32 1, ptr @f release, align 4
  ret i32 %v
}

define i32 @tgt() {
  store atomic i32 1, ptr @f release, align 4
  %v = call i32 @g(ptr @x)
  ret i32 %v
}
