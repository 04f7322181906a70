; With pointers of 32 bits too, a null argument is poison for a `nonnull` parameter, which `noundef` forbids.
; expect: refuted

target datalayout = "p:32:32"

define void @src(ptr noundef %x) {
  call void @f(ptr %x)
  ret void
}

define void @tgt(ptr noundef %x) {
  call void @f(ptr noundef %x)
  ret void
}

declare void @f(ptr nonnull)
