; A dead instruction goes; the handler stays.
; expect: proved

define void @src(i8 %x) personality ptr @__CxxFrameHandler3 {
entry:
  %dead = add i8 %x, 1
  invoke void @work() to label %done unwind label %pad
done:
  ret void
pad:
  %s = catchswitch within none [label %handler] unwind to caller
handler:
  %t = catchpad within %s [ptr null, i32 64, ptr null]
  catchret from %t to label %done
}

define void @tgt(i8 %x) personality ptr @__CxxFrameHandler3 {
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

declare void @work()
declare i32 @__CxxFrameHandler3(...)
