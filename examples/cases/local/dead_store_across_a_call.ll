; A store is dead across a call that cannot see it.
; expect: proved
; wrong:   store i32 3, ptr %a\n => 
define void @src() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @other()
  store i32 2, ptr %a
  call void @look(ptr %a)
  store i32 3, ptr %a
  call void @other()
  store i32 4, ptr %a
  ret void
}

define void @tgt() {
  %a = alloca i32
  call void @other()
  store i32 2, ptr %a
  call void @look(ptr %a)
  store i32 3, ptr %a
  call void @other()
  ret void
}

declare void @other()
declare void @look(ptr readonly captures(address, read_provenance))
