; A landing pad that only resumes does nothing.
; expect: proved

define void @src() personality ptr @personality {
  invoke void @other() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

define void @tgt() personality ptr @personality {
  call void @other()
  ret void
}

declare void @other()
declare i32 @personality(...)
