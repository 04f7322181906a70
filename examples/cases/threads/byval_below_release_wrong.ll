; Wrong. After the release, another thread may write what is passed.
; expect: unknown
declare i32 @g(ptr byval(i32)) memory(argmem: read) nounwind willreturn nosync
@x = global i32 0, align 4
@f = global i32 0, align 4

define i32 @src() {
  %v = call i32 @g(ptr byval(i32) @x)
  store atomic i32 1, ptr @f release, align 4
  ret i32 %v
}

define i32 @tgt() {
  store atomic i32 1, ptr @f release, align 4
  %v = call i32 @g(ptr byval(i32) @x)
  ret i32 %v
}
