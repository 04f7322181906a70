; Wrong. The inlined pad needs the caller's clause too.
; expect: unknown
define void @src() personality ptr @pers {
entry:
  invoke void @body() to label %o unwind label %u
u:
  %e = landingpad { ptr, i32 } catch ptr @ti
  call void @ui(i32 1)
  ret void
o:
  ret void
}

define void @tgt() personality ptr @pers {
entry:
  invoke void @f() to label %o unwind label %u
u:
  %e = landingpad { ptr, i32 } cleanup
  call void @f2() nounwind
  call void @ui(i32 1)
  ret void
o:
  ret void
}

define void @body() personality ptr @pers {
  invoke void @f() to label %o unwind label %u
u:
  %e = landingpad { ptr, i32 } cleanup
  call void @f2() nounwind
  resume { ptr, i32 } %e
o:
  ret void
}

@ti = external constant ptr
declare void @f()
declare void @f2()
declare void @ui(i32)
declare i32 @pers(...)
