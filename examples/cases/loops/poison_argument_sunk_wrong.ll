; Wrong. If `@f` is `freeze`, the source passes on one value and the target many.
; expect: unknown
declare i32 @f(i32) memory(none) nounwind willreturn speculatable
declare i1 @use(i32)
define void @src() {
e:
  %r = call i32 @f(i32 poison)
  br label %l
l:
  %i = phi i32 [0, %e], [%i1, %l]
  %i1 = add i32 %i, 1
  %c = call i1 @use(i32 %r)
  br i1 %c, label %l, label %o
o:
  ret void
}

define void @tgt() {
e:
  br label %l
l:
  %i = phi i32 [0, %e], [%i1, %l]
  %i1 = add i32 %i, 1
  %r = call i32 @f(i32 %i)
  %c = call i1 @use(i32 %r)
  br i1 %c, label %l, label %o
o:
  ret void
}
