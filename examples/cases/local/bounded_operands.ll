; The conditions on the way, and those on the ways into a join, bound a value.
; expect: proved
; wrong: add nuw i8 %m, 56 => add nuw nsw i8 %m, 56
; wrong in src: [ 199, %entry ] => [ 200, %entry ]
define i8 @src(i8 %x) {
entry:
  %c = icmp ult i8 %x, 200
  br i1 %c, label %small, label %join
small:
  br label %join
join:
  %m = phi i8 [ %x, %small ], [ 199, %entry ]
  %v = add i8 %m, 56
  ret i8 %v
}

define i8 @tgt(i8 %x) {
entry:
  %c = icmp ult i8 %x, 200
  br i1 %c, label %small, label %join
small:
  br label %join
join:
  %m = phi i8 [ %x, %small ], [ 199, %entry ]
  %v = add nuw i8 %m, 56
  ret i8 %v
}
