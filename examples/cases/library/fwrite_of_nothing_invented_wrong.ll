; Even to write nothing takes a stream.
; expect: unknown

declare i64 @fwrite(ptr, i64, i64, ptr)

define void @src(ptr noundef %p) {
  ret void
}

define void @tgt(ptr noundef %p) {
  %r = call i64 @fwrite(ptr %p, i64 0, i64 0, ptr null)
  ret void
}
