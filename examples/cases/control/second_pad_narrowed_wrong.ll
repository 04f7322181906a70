; Wrong. The second pad no longer catches everything.
; expect: unknown
define void @src() personality ptr @pers {
entry:
  invoke void @f() to label %ok unwind label %first
first:
  %e = landingpad { ptr, i32 } catch ptr @ti
  invoke void @f2() to label %ok unwind label %second
second:
  %e2 = landingpad { ptr, i32 } catch ptr null
  ret void
ok:
  ret void
}

define void @tgt() personality ptr @pers {
entry:
  invoke void @f() to label %ok unwind label %first
first:
  %e = landingpad { ptr, i32 } catch ptr @ti
  invoke void @f2() to label %ok unwind label %second
second:
  %e2 = landingpad { ptr, i32 } catch ptr @ti
  ret void
ok:
  ret void
}

@ti = external constant ptr
declare void @f()
declare void @f2()
declare i32 @pers(...)
