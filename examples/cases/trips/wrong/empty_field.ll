; `inbounds` binds if an index is not zero, even though the offset is.
; expect: refuted

define ptr @src(ptr noundef %p) {
  ret ptr %p
}

define ptr @tgt(ptr noundef %p) {
  %r = getelementptr inbounds { {}, i32 }, ptr %p, i64 0, i32 1
  ret ptr %r
}
