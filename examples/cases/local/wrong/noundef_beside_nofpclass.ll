; An argument that is defined may still be made poison by `nofpclass`, which `noundef` forbids.
; expect: refuted

define void @src(float noundef %x) {
  call void @f(float nofpclass(nan) %x)
  ret void
}

define void @tgt(float noundef %x) {
  call void @f(float noundef nofpclass(nan) %x)
  ret void
}

declare void @f(float)
