target triple = "aarch64-unknown-linux-gnu"

@counter = global i32 0

declare i32 @report(ptr)

define i32 @f(i64 noundef %$x0, i32 noundef %$w1) {
bb.0:
  %stack.0.slot = alloca [4 x i8], align 4
  %0 = inttoptr i64 %$x0 to ptr
  %1 = bitcast i32 %$w1 to i32
  %2 = load volatile i8, ptr %0, align 1
  %3 = sext i8 %2 to i32
  %4 = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %1, i32 %3)
  %5 = extractvalue { i32, i1 } %4, 0
  %6 = extractvalue { i32, i1 } %4, 1
  br i1 %6, label %bb.2, label %bb.1

bb.1:
  %7 = bitcast ptr %stack.0.slot to ptr
  %8 = trunc i32 %5 to i16
  store atomic i16 %8, ptr %7 release, align 4
  %9 = ptrtoint ptr %7 to i64
  %10 = call i32 @"report($x0) -> $w0"(i64 %9)
  %11 = bitcast i32 %10 to i32
  br label %bb.2

bb.2:
  %12 = phi i32 [ %1, %bb.0 ], [ %11, %bb.1 ]
  ret i32 %12
}

declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)

declare i32 @"report($x0) -> $w0"(i64)
