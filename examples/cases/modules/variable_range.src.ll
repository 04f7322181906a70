; The variable is 0 or 1, and a load that races may give either.
; expect: proved

@mode = internal global i32 0, align 4

define void @set() {
  store i32 1, ptr @mode, align 4
  ret void
}

define i1 @f() {
  %v = load i32, ptr @mode, align 4
  %r = icmp ult i32 %v, 2
  ret i1 %r
}
