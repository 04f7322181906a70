; Wrong. The three copies differ, at two different bytes.
; expect: unknown
declare i8 @f(ptr byval(i16)) memory(argmem: read) nounwind willreturn
define i1 @src() {
  %a = alloca i16
  store i16 0, ptr %a
  %x = call i8 @f(ptr byval(i16) %a)
  store i16 1, ptr %a
  %y = call i8 @f(ptr byval(i16) %a)
  store i16 256, ptr %a
  %z = call i8 @f(ptr byval(i16) %a)
  %c = icmp eq i8 %x, %y
  %d = icmp eq i8 %x, %z
  %r = or i1 %c, %d
  ret i1 %r
}

define i1 @tgt() {
  ret i1 true
}
