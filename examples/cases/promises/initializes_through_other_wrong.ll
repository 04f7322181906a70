; Wrong. A byte that is not written through `%p` becomes undef.
; expect: unknown

define void @src(ptr initializes((0,1)) %p, ptr %q) {
e:
  store i8 7, ptr %q
  %c = icmp eq ptr %p, %q
  br i1 %c, label %a, label %b
a:
  store i8 7, ptr %p
  ret void
b:
  store i8 7, ptr %p
  ret void
}

define void @tgt(ptr initializes((0,1)) %p, ptr %q) {
e:
  store i8 7, ptr %q
  %c = icmp eq ptr %p, %q
  br i1 %c, label %a, label %b
a:
  ret void
b:
  store i8 7, ptr %p
  ret void
}
