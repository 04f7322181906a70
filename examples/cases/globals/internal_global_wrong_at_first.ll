; The first call shows it.
; expect: refuted
@g = internal global i32 7

define i32 @src() {
  %v = load i32, ptr @g
  %n = add i32 %v, 1
  store i32 %n, ptr @g
  ret i32 %n
}

define i32 @tgt() {
  %v = load i32, ptr @g
  %n = add i32 %v, 1
  store i32 %n, ptr @g
  ret i32 %v
}
