; A linker may give `@g` other storage than `@a`.
; expect: unsupported
; reason: alias
@g = weak global i32 0
@a = alias i32, ptr @g

define i32 @src() {
  %v = load i32, ptr @a
  ret i32 %v
}

define i32 @tgt() {
  %v = load i32, ptr @g
  ret i32 %v
}
