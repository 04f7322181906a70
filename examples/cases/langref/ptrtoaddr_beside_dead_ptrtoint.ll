; LangRef 'ptrtoaddr .. to' Instruction: it captures the address but not the provenance, so a @g that writes through
; inttoptr is defined only in the source.
; expect: unknown
declare void @g(i64)

define i32 @src(ptr %q) {
  %a = alloca i32
  store i32 1, ptr %a
  %i = ptrtoint ptr %a to i64
  call void @g(i64 %i)
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt(ptr %q) {
  %a = alloca i32
  store i32 1, ptr %a
  %d = ptrtoint ptr %q to i64
  %i = ptrtoaddr ptr %a to i64
  call void @g(i64 %i)
  %v = load i32, ptr %a
  ret i32 %v
}
