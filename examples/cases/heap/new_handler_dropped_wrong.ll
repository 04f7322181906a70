; Wrong. `new` may throw.
; expect: unknown
declare ptr @_Znwm(i64)
declare i32 @__gxx_personality_v0(...)

define ptr @src() personality ptr @__gxx_personality_v0 {
  %p = invoke ptr @_Znwm(i64 1000) builtin to label %o unwind label %x
o:
  ret ptr %p
x:
  %l = landingpad {ptr,i32} catch ptr null
  ret ptr null
}

define ptr @tgt() personality ptr @__gxx_personality_v0 {
  %p = invoke ptr @_Znwm(i64 1000) builtin to label %o unwind label %x
o:
  ret ptr %p
x:
  %l = landingpad {ptr,i32} catch ptr null
  unreachable
}
