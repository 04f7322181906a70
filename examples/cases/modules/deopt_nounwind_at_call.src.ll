; The bundle does not let the callee unwind.
; expect: proved

declare void @h() nounwind

define void @f() {
  call void @h() [ "deopt"() ]
  ret void
}
