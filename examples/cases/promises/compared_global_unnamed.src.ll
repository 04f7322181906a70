; Wrong. The linker may now give both constants one address.
; expect: unsupported
@a = internal constant i8 1
@b = internal constant i8 1

define i1 @f() {
  %same = icmp eq ptr @a, @b
  ret i1 %same
}
