; A store to a local is sunk to where the frame may be gone.
; expect: unsupported
; reason: while a coroutine is suspended
@mine = thread_local global i32 0, align 4
@shared = global i32 0

declare ptr @allocate(i64)
declare void @release(ptr)

define ptr @src(i32 noundef %by) presplitcoroutine {
entry:
  %total = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @allocate(i64 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %again
again:
  store i32 %by, ptr %total
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %park [ i8 0, label %again
                                i8 1, label %drop ]
drop:
  %gone = call ptr @llvm.coro.free(token %id, ptr %frame)
  call void @release(ptr %gone)
  br label %park
park:
  call void @llvm.coro.end(ptr %frame, i1 false, token none)
  ret ptr %frame
}

define ptr @tgt(i32 noundef %by) presplitcoroutine {
entry:
  %total = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @allocate(i64 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %again
again:
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %park [ i8 0, label %again
                                i8 1, label %drop ]
drop:
  %gone = call ptr @llvm.coro.free(token %id, ptr %frame)
  call void @release(ptr %gone)
  br label %park
park:
  store i32 %by, ptr %total
  call void @llvm.coro.end(ptr %frame, i1 false, token none)
  ret ptr %frame
}
