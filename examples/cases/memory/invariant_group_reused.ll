; Accesses of one group through one pointer have one value.
; expect: proved

define i32 @src(ptr %p) {
  store i32 7, ptr %p, !invariant.group !0
  call void @other()
  %b = load i32, ptr %p, !invariant.group !0
  ret i32 %b
}

define i32 @tgt(ptr %p) {
  store i32 7, ptr %p, !invariant.group !0
  call void @other()
  ret i32 7
}

declare void @other()
!0 = !{}
