; Locals stay private behind a `select`.
; expect: proved
; wrong: i32 %x, i32 %y\n => i32 %y, i32 %x\n
; wrong in src: call void @other(ptr null) => call void @other(ptr %p)
define i32 @src(i1 %c, i32 %x, i32 %y) {
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  call void @other(ptr null)
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(i1 %c, i32 %x, i32 %y) {
  call void @other(ptr null)
  %v = select i1 %c, i32 %x, i32 %y
  ret i32 %v
}

declare void @other(ptr)
