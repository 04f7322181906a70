; The cleanup stores to memory that the caller sees.
; expect: refuted

define void @src(ptr %p) personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @work() to label %done unwind label %pad
done:
  ret void
pad:
  %t = cleanuppad within none []
  store i8 1, ptr %p
  cleanupret from %t unwind to caller
}

define void @tgt(ptr %p) personality ptr @__CxxFrameHandler3 {
  call void @work()
  ret void
}

declare void @work()
declare i32 @__CxxFrameHandler3(...)
