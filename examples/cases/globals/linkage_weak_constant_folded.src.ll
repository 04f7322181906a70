; LangRef Linkage Types, weak: another module's @g may replace this one, so the source need not return 1.
; expect: refuted
@g = weak constant i32 1

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
