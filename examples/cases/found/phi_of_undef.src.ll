; expect: refuted
; flags: --assume llvm
; passes: jump-threading
; Undef is replaced by a value that may be poison.
define i8 @f(i8 %x, i8 %c) {
entry:
  switch i8 %c, label %else [ i8 0, label %then  i8 1, label %then  i8 8, label %then ]
then:
  br label %join
else:
  br label %join
join:
  %r = phi i8 [ %x, %then ], [ undef, %else ]
  ret i8 %r
}
