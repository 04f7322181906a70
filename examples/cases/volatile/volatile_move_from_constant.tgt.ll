target datalayout = "e-i64:64-n8:16:32:64"

@replaceable = weak constant [16 x i8] c"0123456789abcde\00", align 8

define i32 @f(ptr noundef nonnull %x, i32 noundef %v1) {
entry:
  call void @llvm.memcpy.p0.p0.i64(ptr %x, ptr @replaceable, i64 4, i1 true)
  ret i32 %v1
}

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)
