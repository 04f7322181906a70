; LangRef Linkage Types, internal: only 0 and 1 are ever in @g. opt-22 -passes=ipsccp makes this rewrite.
; expect: proved
@g = internal global i32 0
define void @set() {
  store i32 1, ptr @g
  ret void
}

define i1 @f() {
  %v = load i32, ptr @g
  %c = icmp ugt i32 %v, 5
  ret i1 %c
}
