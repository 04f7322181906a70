; The two constants may share an address, however that is looked at.
; expect: proved

@a = private unnamed_addr constant i32 1
@b = private unnamed_addr constant i32 1

define i1 @f() {
  %slot = alloca ptr
  store ptr @a, ptr %slot
  %x = load i64, ptr %slot
  store ptr @b, ptr %slot
  %y = load i64, ptr %slot
  %r = icmp eq i64 %x, %y
  ret i1 %r
}
