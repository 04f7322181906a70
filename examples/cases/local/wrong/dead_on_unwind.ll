; A call that unwinds leaves poison in a `dead_on_unwind` argument, even if it only reads it.
; expect: refuted

define i8 @src(ptr %p) personality ptr @personality {
  %x = load i8, ptr %p
  invoke void @look(ptr dead_on_unwind %p) to label %done unwind label %pad
done:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @see(i8 %x)
  resume { ptr, i32 } %e
}

define i8 @tgt(ptr %p) personality ptr @personality {
  invoke void @look(ptr dead_on_unwind %p) to label %done unwind label %pad
done:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  %x = load i8, ptr %p
  call void @see(i8 %x)
  resume { ptr, i32 } %e
}

declare void @look(ptr) nofree nosync memory(argmem: read)
declare void @see(i8)
declare i32 @personality(...)
