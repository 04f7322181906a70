; No call writes a local before its address has got out for writing.
; expect: proved
; wrong: %late = load i32, ptr %a => %late = add i32 %x, 0
define i32 @src(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  call void @other()
  call void @look(ptr %a)
  call void @other()
  %early = load i32, ptr %a
  call void @keep(ptr %a)
  %late = load i32, ptr %a
  %v = sub i32 %early, %late
  ret i32 %v
}

define i32 @tgt(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  call void @other()
  call void @look(ptr %a)
  call void @other()
  call void @keep(ptr %a)
  %late = load i32, ptr %a
  %v = sub i32 %x, %late
  ret i32 %v
}

declare void @other()
declare void @look(ptr readonly captures(address, read_provenance))
declare void @keep(ptr)
