; Neither the alias nor its aliasee can be replaced.
; expect: proved
@a = alias i32 (), ptr @g

define i32 @g() {
  ret i32 1
}

define i32 @src() {
  %v = call i32 @a()
  ret i32 %v
}

define i32 @tgt() {
  ret i32 1
}
