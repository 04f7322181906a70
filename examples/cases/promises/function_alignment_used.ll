; The data layout aligns the addresses of functions.
; expect: proved

define i64 @src() {
  %v = ptrtoint ptr @al to i64
  %r = and i64 %v, 3
  ret i64 %r
}

define i64 @tgt() {
  ret i64 0
}

declare void @al() align 4
target datalayout = "Fn32"
