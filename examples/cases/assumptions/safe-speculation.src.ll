; expect: proved
; flags: --assume safe-speculation
; passes: simplifycfg
; A load is speculated, although `@fill` may write its bytes through `%out`.
@limit = global i32 0

declare void @fill(ptr)

define i32 @f(ptr noalias %out, i1 noundef %c) {
entry:
  call void @fill(ptr %out)
  br i1 %c, label %read, label %done
read:
  %v = load i32, ptr @limit
  br label %done
done:
  %r = phi i32 [ %v, %read ], [ 0, %entry ]
  ret i32 %r
}
