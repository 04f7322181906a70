; LangRef Global Variables, externally_initialized: the source may read other values than the initialiser, and the
; target always reads the initialiser.
; expect: refuted
@g = externally_initialized constant [2 x i32] [i32 1, i32 2]

define i32 @f(i1 %c) {
  %z = zext i1 %c to i64
  %p = getelementptr i32, ptr @g, i64 %z
  %v = load i32, ptr %p
  ret i32 %v
}
