; `ptrtoaddr` does not let others reach a local, but an unused `ptrtoint` does.
; expect: unknown

define i8 @src() {
  %a = alloca i8
  store i8 1, ptr %a
  %unused = ptrtoint ptr %a to i64
  %i = ptrtoaddr ptr %a to i64
  %p = inttoptr i64 %i to ptr
  %x = load i8, ptr %p
  ret i8 %x
}

define i8 @tgt() {
  %a = alloca i8
  store i8 1, ptr %a
  %i = ptrtoaddr ptr %a to i64
  %p = inttoptr i64 %i to ptr
  %x = load i8, ptr %p
  ret i8 %x
}
