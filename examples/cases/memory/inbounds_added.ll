; The address may be outside the allocation.
; expect: refuted
; reason: bounds

define ptr @src(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 4
  ret ptr %r
}

define ptr @tgt(ptr %p) {
  %r = getelementptr inbounds i8, ptr %p, i64 4
  ret ptr %r
}
