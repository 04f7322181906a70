declare void @e()

define void @f(i32 noundef %x) {
entry:
  br label %l
l:
  %i = phi i32 [ 0, %entry ], [ %n, %l ]
  %n = add i32 %i, 2
  %c = icmp ult i32 %n, 8
  br i1 %c, label %l, label %o
o:
  call void @e() 
  unreachable
}
