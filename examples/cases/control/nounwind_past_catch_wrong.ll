; Wrong. An exception of another type leaves the function.
; expect: unknown
define void @src() personality ptr @pers {
entry:
  invoke void @f() to label %ok unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @ti
  ret void
ok:
  ret void
}

define void @tgt() nounwind personality ptr @pers {
entry:
  invoke void @f() to label %ok unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @ti
  ret void
ok:
  ret void
}

@ti = external constant ptr
declare void @f()
declare i32 @pers(...)
