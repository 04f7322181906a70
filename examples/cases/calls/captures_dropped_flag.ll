; Poison may be replaced by any value, whatever a call promises of it.
; expect: unknown
; flags: --no-shortcuts

define void @src(ptr noundef %p) {
  %q = getelementptr inbounds nuw i8, ptr %p, i64 -1
  call void @keep(ptr captures(none) %q)
  ret void
}

define void @tgt(ptr noundef %p) {
  %q = getelementptr i8, ptr %p, i64 -1
  call void @keep(ptr captures(none) %q)
  ret void
}

declare void @keep(ptr)
