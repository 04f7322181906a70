; A local that is only stored to and copied is a variable for each part.
; expect: proved
; wrong: store i32 %y, ptr %q4 => store i32 %x, ptr %q4
; wrong: %q, i64 4 => %q, i64 8
; wrong: ptr %q4, align 4 => ptr %q4, align 8
define void @src(ptr %q, i32 %x, i32 %y) {
  %a = alloca [8 x i8], align 4
  store i32 %x, ptr %a
  %a4 = getelementptr inbounds i8, ptr %a, i64 4
  store i32 %y, ptr %a4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %q, ptr %a, i64 8, i1 false)
  ret void
}

define void @tgt(ptr %q, i32 %x, i32 %y) {
  %q4 = getelementptr inbounds i8, ptr %q, i64 4
  store i32 %y, ptr %q4, align 4
  store i32 %x, ptr %q
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
