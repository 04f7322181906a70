; Only 0 to 3 are ever in `@g`, so a larger value is no counterexample.
; expect: unknown
; reason: internal
@g = internal global i32 0

define void @set(i32 %x) {
  %m = and i32 %x, 3
  store i32 %m, ptr @g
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
