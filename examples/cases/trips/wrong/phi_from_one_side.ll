; Both paths enter `%last` from `%join`, which does not dominate it, and they bring different values.
; expect: refuted

define void @src(i1 noundef %c, i1 noundef %d) {
entry:
  br i1 %d, label %test, label %other
test:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 10)
  br label %join
b:
  call void @use(i32 20)
  br label %join
join:
  %x = phi i32 [ 1, %a ], [ 2, %b ]
  br i1 %d, label %last, label %other
other:
  br i1 %d, label %last, label %done
last:
  %y = phi i32 [ %x, %join ], [ 0, %other ]
  call void @use(i32 %y)
  br label %done
done:
  ret void
}

define void @tgt(i1 noundef %c, i1 noundef %d) {
entry:
  br i1 %d, label %test, label %other
test:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 10)
  br label %join
b:
  call void @use(i32 20)
  br label %join
join:
  %x = phi i32 [ 3, %a ], [ 2, %b ]
  br i1 %d, label %last, label %other
other:
  br i1 %d, label %last, label %done
last:
  %y = phi i32 [ %x, %join ], [ 0, %other ]
  call void @use(i32 %y)
  br label %done
done:
  ret void
}

declare void @use(i32)
