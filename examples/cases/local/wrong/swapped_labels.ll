; An `indirectbr` goes to the block whose address it gets, wherever that is in its list.
; expect: unknown

define i8 @src(ptr noundef %to) {
  indirectbr ptr %to, [label %a, label %b]
a:
  ret i8 1
b:
  ret i8 2
}

define i8 @tgt(ptr noundef %to) {
  indirectbr ptr %to, [label %b, label %a]
b:
  ret i8 1
a:
  ret i8 2
}
