; Any pointer refines poison, so the callee may not store through it.
; expect: proved

declare void @e(ptr)
@g = global i32 0
@s = internal global i32 0

define void @f(i32 noundef %x) {
entry:
  store i32 1, ptr @s
  br label %l
l:
  %i = phi i32 [ 0, %entry ], [ %n, %l ]
  %n = add i32 %i, 1
  %c = icmp ult i32 %n, 8
  br i1 %c, label %l, label %o
o:
  call void @e(ptr poison)
  ret void
}
