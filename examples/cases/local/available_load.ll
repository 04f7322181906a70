; The load after the join is made only on the way that has not just stored.
; expect: proved
; wrong: [ %x, %stores ] => [ 0, %stores ]
; wrong: call void @g()\n  %early = load i32, ptr %p => %early = load i32, ptr %p\n  call void @g()
define i32 @src(ptr %p, i32 %x, i1 %c) {
entry:
  br i1 %c, label %stores, label %calls
stores:
  store i32 %x, ptr %p
  br label %done
calls:
  call void @g()
  br label %done
done:
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %p, i32 %x, i1 %c) {
entry:
  br i1 %c, label %stores, label %calls
stores:
  store i32 %x, ptr %p
  br label %done
calls:
  call void @g()
  %early = load i32, ptr %p
  br label %done
done:
  %v = phi i32 [ %x, %stores ], [ %early, %calls ]
  ret i32 %v
}

declare void @g()
