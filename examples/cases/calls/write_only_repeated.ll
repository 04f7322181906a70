; The callee cannot tell that it has been called before.
; expect: proved

define void @src(i32 noundef %x) {
  call void @log(i32 %x)
  call void @log(i32 %x)
  ret void
}

define void @tgt(i32 noundef %x) {
  call void @log(i32 %x)
  ret void
}

declare void @log(i32) memory(inaccessiblemem: write)
