; LangRef Linkage Types, internal: @a and @b hold only null or their own malloc results, which are apart. opt-22
; -passes='require<globals-aa>,function(gvn)' makes this rewrite.
; expect: unknown
@a = internal global ptr null
@b = internal global ptr null
declare noalias ptr @malloc(i64)
define void @init() {
  %x = call ptr @malloc(i64 4)
  store ptr %x, ptr @a
  %y = call ptr @malloc(i64 4)
  store ptr %y, ptr @b
  ret void
}

define i32 @f() {
  %p = load ptr, ptr @a
  %q = load ptr, ptr @b
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
