; Locals in different address spaces need not have the same addresses.
; expect: refuted

target datalayout = "p5:32:32"

define i64 @src() {
  %a = alloca i8, addrspace(5)
  %i = ptrtoint ptr addrspace(5) %a to i64
  ret i64 %i
}

define i64 @tgt() {
  %a = alloca i8
  %i = ptrtoint ptr %a to i64
  ret i64 %i
}
