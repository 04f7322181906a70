; The call may not be duplicated.
; expect: unsupported

define void @src(i1 noundef %c) {
  call void @b()
  ret void
}

define void @tgt(i1 noundef %c) {
e:
  br i1 %c, label %a, label %b
a:
  call void @b()
  ret void
b:
  call void @b()
  ret void
}

declare void @b() noduplicate
