; Without `cleanup`, other exceptions skip the pad and its store.
; expect: unknown

define void @src(ptr %p) personality ptr @f {
entry:
  invoke void @f() to label %d unwind label %l
d:
  ret void
l:
  %x = landingpad {ptr,i32} cleanup catch ptr @G
  store i8 1, ptr %p
  resume {ptr,i32} %x
}

define void @tgt(ptr %p) personality ptr @f {
entry:
  invoke void @f() to label %d unwind label %l
d:
  ret void
l:
  %x = landingpad {ptr,i32} catch ptr @G
  store i8 1, ptr %p
  resume {ptr,i32} %x
}

declare void @f()
@G = global i32 0
