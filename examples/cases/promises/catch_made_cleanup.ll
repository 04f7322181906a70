; The search for a handler no longer stops here.
; expect: unknown

define void @src(ptr %p) personality ptr @f {
entry:
  invoke void @f() to label %d unwind label %l
d:
  ret void
l:
  %x = landingpad {ptr,i32} catch ptr null
  ret void
}

define void @tgt(ptr %p) personality ptr @f {
entry:
  invoke void @f() to label %d unwind label %l
d:
  ret void
l:
  %x = landingpad {ptr,i32} cleanup
  ret void
}

declare void @f()
