; A linker may give the two constants one address.
; expect: refuted

define i1 @src() {
  ret i1 false
}

define i1 @tgt() {
  %c = icmp eq ptr @A, @B
  ret i1 %c
}

@A = unnamed_addr constant i8 1
@B = unnamed_addr constant i8 1
