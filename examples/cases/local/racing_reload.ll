; A load may take the value just stored, but that value may not become a load: another thread may write there too.
; expect: proved
; wrong: ret i32 %x => ret i32 %v
define i32 @src(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %v = load i32, ptr %p
  call void @g(i32 %v)
  ret i32 %x
}

define i32 @tgt(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %v = load i32, ptr %p
  call void @g(i32 %x)
  ret i32 %x
}

declare void @g(i32)
