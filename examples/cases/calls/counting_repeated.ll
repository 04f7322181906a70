; The callee reads what it writes, so it may count its calls.
; expect: refuted

define void @src(i32 noundef %x) {
  call void @log(i32 %x)
  call void @log(i32 %x)
  ret void
}

define void @tgt(i32 noundef %x) {
  call void @log(i32 %x)
  ret void
}

declare void @log(i32) memory(inaccessiblemem: readwrite)
