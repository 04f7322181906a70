; A checked call through the result would trap.
; expect: unknown
; reason: merged

define internal i32 @a(i32 %x) unnamed_addr !kcfi_type !0 {
  ret i32 %x
}

define internal i32 @b(i32 %x) unnamed_addr !kcfi_type !1 {
  ret i32 %x
}

define ptr @geta() {
  ret ptr @a
}

define ptr @get() {
  ret ptr @b
}

!0 = !{i32 1}
!1 = !{i32 2}
