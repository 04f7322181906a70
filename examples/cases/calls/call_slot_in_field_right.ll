; Right. The callee's result goes straight into the field.
; expect: unknown
declare void @make(ptr sret([32 x i8]))

define i64 @src() {
  %whole = alloca [40 x i8], align 8
  %tmp = alloca [32 x i8], align 8
  %field = getelementptr inbounds i8, ptr %whole, i64 8
  call void @llvm.lifetime.start.p0(ptr %tmp)
  call void @make(ptr sret([32 x i8]) %tmp)
  call void @llvm.memcpy.p0.p0.i64(ptr %field, ptr %tmp, i64 32, i1 false)
  call void @llvm.lifetime.end.p0(ptr %tmp)
  %v = load i64, ptr %field
  ret i64 %v
}

define i64 @tgt() {
  %whole = alloca [40 x i8], align 8
  %field = getelementptr inbounds i8, ptr %whole, i64 8
  call void @make(ptr sret([32 x i8]) %field)
  %v = load i64, ptr %field
  ret i64 %v
}
