; No trip of the parallel loop writes what is hoisted.
; expect: refines

@x = external global i32, align 4
declare token @llvm.syncregion.start()

define void @src(ptr noalias noundef %p, i64 noundef %n) {
entry:
  %r = call token @llvm.syncregion.start()
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  detach within %r, label %body, label %latch
body:
  %a = load i32, ptr @x, align 4
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %a, ptr %q, align 4
  reattach within %r, label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %head, label %exit
exit:
  sync within %r, label %done
done:
  ret void
}

define void @tgt(ptr noalias noundef %p, i64 noundef %n) {
entry:
  %r = call token @llvm.syncregion.start()
  %a = load i32, ptr @x, align 4
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  detach within %r, label %body, label %latch
body:
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %a, ptr %q, align 4
  reattach within %r, label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %head, label %exit
exit:
  sync within %r, label %done
done:
  ret void
}
