; Memory from `new` may not go to `free`.
; expect: unknown

define void @src(ptr %a) {
  call void @_ZdlPv(ptr %a) builtin
  ret void
}

define void @tgt(ptr %a) {
  call void @free(ptr %a)
  ret void
}

declare void @free(ptr)
declare void @_ZdlPv(ptr) nobuiltin
