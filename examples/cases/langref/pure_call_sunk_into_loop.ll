; LangRef 'freeze' Instruction: each call of @g may give another value, so the target can pass two values to @use where
; the source passes one twice.
; expect: refuted
declare void @use(i8)
define noundef i8 @g() memory(none) nounwind willreturn {
  %f = freeze i8 poison
  ret i8 %f
}

define void @src() {
e:
  %a = call i8 @g()
  br label %l
l:
  %i = phi i32 [0, %e], [%j, %l]
  call void @use(i8 %a)
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, 2
  br i1 %c, label %l, label %x
x:
  ret void
}

define void @tgt() {
e:
  br label %l
l:
  %i = phi i32 [0, %e], [%j, %l]
  %a = call i8 @g()
  call void @use(i8 %a)
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, 2
  br i1 %c, label %l, label %x
x:
  ret void
}
