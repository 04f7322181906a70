; The promise holds only on entry, and @g may free the object.
; expect: refuted
declare void @g()

define i8 @src(ptr dereferenceable(1) %p, i1 noundef %c) noipa {
entry:
  call void @g()
  br i1 %c, label %read, label %skip
read:
  %v = load i8, ptr %p, align 1
  ret i8 %v
skip:
  ret i8 0
}

define i8 @tgt(ptr dereferenceable(1) %p, i1 noundef %c) noipa {
  call void @g()
  %v = load i8, ptr %p, align 1
  %r = select i1 %c, i8 %v, i8 0
  ret i8 %r
}
