; LangRef Parameter Attributes, noundef: any undefined bit is undefined behaviour. With %x = or undef, 1 the source is
; defined.
; expect: refuted
define i32 @src(i8 %x) {
  %b = trunc i8 %x to i1
  br i1 %b, label %t, label %e
t:
  ret i32 1
e:
  ret i32 2
}

define i32 @tgt(i8 noundef %x) {
  %b = trunc i8 %x to i1
  br i1 %b, label %t, label %e
t:
  ret i32 1
e:
  ret i32 2
}
