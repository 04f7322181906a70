; What the inlined body throws goes to the landing pad of the invoke.
; expect: proved

declare void @risk()
declare void @note(i32) nounwind
declare i32 @__gxx_personality_v0(...)

define internal void @inner() personality ptr @__gxx_personality_v0 {
  call void @risk()
  invoke void @risk() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @note(i32 1)
  resume { ptr, i32 } %e
done:
  ret void
}

define i32 @f() personality ptr @__gxx_personality_v0 {
  invoke void @inner() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 1
done:
  ret i32 0
}
