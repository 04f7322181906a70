; A landing pad that takes every exception lets none out.
; expect: proved

declare void @risk()
declare i32 @__gxx_personality_v0(...)
@type = external constant ptr

define void @f() personality ptr @__gxx_personality_v0 {
  invoke void @risk() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}
