; `@set` stores any value.
; expect: refuted
@g = internal global i32 0

define void @set(i32 %x) {
  store i32 %x, ptr @g
  ret void
}

define i1 @src() {
  %v = load i32, ptr @g
  %c = icmp ugt i32 %v, 5
  ret i1 %c
}

define i1 @tgt() {
  %v = load i32, ptr @g
  ret i1 false
}
