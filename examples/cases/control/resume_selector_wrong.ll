; Wrong. Once this is inlined, the caller's handler sees another selector.
; expect: unknown
define void @src() personality ptr @pers {
entry:
  invoke void @f() to label %ok unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
ok:
  ret void
}

define void @tgt() personality ptr @pers {
entry:
  invoke void @f() to label %ok unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  %d = insertvalue { ptr, i32 } %e, i32 0, 1
  resume { ptr, i32 } %d
ok:
  ret void
}

declare void @f()
declare i32 @pers(...)
