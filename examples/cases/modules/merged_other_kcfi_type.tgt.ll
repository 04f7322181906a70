define internal i32 @a(i32 %x) unnamed_addr !kcfi_type !0 {
  ret i32 %x
}

define ptr @geta() {
  ret ptr @a
}

define ptr @get() {
  ret ptr @a
}

!0 = !{i32 1}
!1 = !{i32 2}
