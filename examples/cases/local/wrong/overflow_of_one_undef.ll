; The two results of `uadd.with.overflow` come of one use of an undef operand.
; expect: refuted

define i1 @src(i8 %x) {
  %r = call {i8,i1} @llvm.uadd.with.overflow.i8(i8 %x, i8 1)
  %f = freeze {i8,i1} %r
  %s = extractvalue {i8,i1} %f, 0
  %t = extractvalue {i8,i1} %f, 1
  %z = icmp eq i8 %s, 0
  %e = xor i1 %z, %t
  ret i1 %e
}

define i1 @tgt(i8 %x) {
  %a = add i8 %x, 1
  %o = icmp eq i8 %x, -1
  %h = insertvalue {i8,i1} poison, i8 %a, 0
  %r = insertvalue {i8,i1} %h, i1 %o, 1
  %f = freeze {i8,i1} %r
  %s = extractvalue {i8,i1} %f, 0
  %t = extractvalue {i8,i1} %f, 1
  %z = icmp eq i8 %s, 0
  %e = xor i1 %z, %t
  ret i1 %e
}
