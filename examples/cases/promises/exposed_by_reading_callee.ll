; A callee that writes nothing may still expose a pointer, and return its address.
; expect: unknown
; reason: may keep

declare i64 @address(ptr) memory(none) nounwind willreturn
declare void @use(i64)

define i8 @src() {
  %a = alloca i8
  store i8 1, ptr %a
  %i = call i64 @address(ptr %a)
  call void @use(i64 %i)
  %v = load i8, ptr %a
  ret i8 %v
}

define i8 @tgt() {
  %a = alloca i8
  store i8 1, ptr %a
  %i = call i64 @address(ptr %a)
  call void @use(i64 %i)
  ret i8 1
}
