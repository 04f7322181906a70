define void @f(ptr %p, ptr %q, i8 %x, i1 %c) personality ptr @personality {
entry:
  invoke void @use(ptr byval(i16) %q) to label %normal unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
normal:
  ret void
}
declare void @use(ptr)
declare i32 @personality(...)
