; That a read was allowed before a call does not allow it after the call.
; expect: refuted

define i8 @src(ptr %p) {
  %whole = load i16, ptr %p, align 1
  %q = getelementptr i8, ptr %p, i64 1
  call void @release(ptr %p)
  ret i8 0
}

define i8 @tgt(ptr %p) {
  %whole = load i16, ptr %p, align 1
  %q = getelementptr i8, ptr %p, i64 1
  %before = load i8, ptr %q
  call void @release(ptr %p)
  %after = load i8, ptr %q
  ret i8 0
}

declare void @release(ptr)
