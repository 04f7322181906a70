declare void @risk()
declare void @note(i32) nounwind
declare i32 @__gxx_personality_v0(...)

define i32 @f() personality ptr @__gxx_personality_v0 {
  invoke void @risk() to label %second unwind label %pad
second:
  invoke void @risk() to label %done unwind label %pad.i
pad.i:
  %e.i = landingpad { ptr, i32 } cleanup catch ptr null
  call void @note(i32 1)
  br label %caught
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  br label %caught
caught:
  ret i32 1
done:
  ret i32 0
}
