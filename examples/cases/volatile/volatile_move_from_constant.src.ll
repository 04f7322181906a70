; The bytes overlap only if the source writes to the constant.
; expect: unknown
target datalayout = "e-i64:64-n8:16:32:64"

@replaceable = weak constant [16 x i8] c"0123456789abcde\00", align 8

declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)

define i32 @f(ptr noundef nonnull %x, i32 noundef %v1) {
entry:
  call void @llvm.memmove.p0.p0.i64(ptr %x, ptr @replaceable, i64 4, i1 true)
  ret i32 %v1
}
