; Two arms become one store, which is weaker than one of them.
; expect: refuted
@flag = global i32 0

define void @src(i1 noundef %c) {
  br i1 %c, label %one, label %two
one:
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
two:
  store atomic i32 2, ptr @flag release, align 4
  ret void
}

define void @tgt(i1 noundef %c) {
  %v = select i1 %c, i32 1, i32 2
  store atomic i32 %v, ptr @flag monotonic, align 4
  ret void
}
