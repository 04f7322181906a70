; LangRef Function Attributes, nofree: without nosync the callee may have another thread free a captured pointer, so the
; invented load is undefined.
; expect: refuted
declare void @hand_over(ptr) nofree

define i32 @src(ptr %p) {
  %v = load i32, ptr %p
  call void @hand_over(ptr %p)
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  %v = load i32, ptr %p
  call void @hand_over(ptr %p)
  %d = load i32, ptr %p
  ret i32 %v
}
