; A division may move up to where the source is sure to make it, and no further.
; expect: proved
; wrong in src: %b = udiv i32 %x, %y => %b = add i32 %x, %y
; wrong in src: %a = udiv => call void @g()\n  %a = udiv
; wrong: udiv i32 => sdiv i32
define i32 @src(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = udiv i32 %x, %y
  ret i32 %a
right:
  %b = udiv i32 %x, %y
  ret i32 0
}

define i32 @tgt(i32 %x, i32 %y, i1 %c) {
entry:
  %a = udiv i32 %x, %y
  br i1 %c, label %left, label %right
left:
  ret i32 %a
right:
  ret i32 0
}

declare void @g()
