; The handler takes other exceptions.
; expect: unknown

define void @src() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @work() to label %done unwind label %pad
done:
  ret void
pad:
  %s = catchswitch within none [label %handler] unwind to caller
handler:
  %t = catchpad within %s [ptr null, i32 64, ptr null]
  catchret from %t to label %done
}

define void @tgt() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @work() to label %done unwind label %pad
done:
  ret void
pad:
  %s = catchswitch within none [label %handler] unwind to caller
handler:
  %t = catchpad within %s [ptr null, i32 0, ptr null]
  catchret from %t to label %done
}

declare void @work()
declare i32 @__CxxFrameHandler3(...)
