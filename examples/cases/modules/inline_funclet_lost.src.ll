; The target no longer cleans up.
; expect: refuted

declare void @e()
declare void @tidy()
declare i32 @__CxxFrameHandler3(...)

define void @g() {
  call void @e()
  ret void
}

define void @f() personality ptr @__CxxFrameHandler3 {
  invoke void @g() to label %ok unwind label %pad
pad:
  %p = cleanuppad within none []
  call void @tidy() [ "funclet"(token %p) ]
  cleanupret from %p unwind to caller
ok:
  ret void
}
