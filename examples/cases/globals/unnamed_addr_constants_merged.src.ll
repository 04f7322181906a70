; LangRef Global Variables, unnamed_addr: constants with one initialiser may be merged. opt-22 -passes=constmerge makes
; this rewrite.
; expect: proved
@a = internal unnamed_addr constant i32 7
@b = internal unnamed_addr constant i32 7
declare void @g(ptr, ptr)

define void @f() {
  call void @g(ptr @a, ptr @b)
  ret void
}
