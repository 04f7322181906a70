; expect: refines
; The new block is entered only where the source makes 24 trips.
define i8 @src(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %all = phi i8 [ 0, %entry ], [ %more, %body ]
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %body
body:
  %at = getelementptr i8, ptr %p, i32 %i
  %x = load i8, ptr %at, !noundef !{}
  %more = xor i8 %all, %x
  %next = add i32 %i, 1
  br label %head
exit:
  ret i8 %all
}

define i8 @tgt(ptr noundef %p, i32 noundef %n) {
entry:
  %fits = icmp eq i32 %n, 24
  br i1 %fits, label %wide, label %head
wide:
  %v = load <24 x i8>, ptr %p, align 1
  %r = call i8 @llvm.vector.reduce.xor(<24 x i8> %v)
  ret i8 %r
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %all = phi i8 [ 0, %entry ], [ %more, %body ]
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %body
body:
  %at = getelementptr i8, ptr %p, i32 %i
  %x = load i8, ptr %at, !noundef !{}
  %more = xor i8 %all, %x
  %next = add i32 %i, 1
  br label %head
exit:
  ret i8 %all
}
