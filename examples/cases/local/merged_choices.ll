; Two freezes may become one, but not one two.
; expect: proved
; wrong: i32 %a, i32 %a) => i32 %a, i32 %b)
; wrong: %a = freeze i32 %x => %a = add i32 %x, 0
define void @src(i32 %x) {
  %a = freeze i32 %x
  %b = freeze i32 %x
  call void @g(i32 %b, i32 %a, i32 %a)
  ret void
}

define void @tgt(i32 %x) {
  %a = freeze i32 %x
  %b = freeze i32 %x
  call void @g(i32 %a, i32 %a, i32 %a)
  ret void
}

declare void @g(i32, i32, i32)
