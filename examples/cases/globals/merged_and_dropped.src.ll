; The constants may share an address, and once that is decided they are needed no more.
; expect: unknown
; reason: merged

@a = private unnamed_addr constant i32 1
@b = private unnamed_addr constant i32 1

define i1 @f() {
  %same = icmp eq ptr @a, @b
  ret i1 %same
}
