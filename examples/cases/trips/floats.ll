; Lanes of floats are computed as before, with no new liberties.
; expect: proved
; wrong: fadd <4 x float> => fadd nnan <4 x float>
; wrong: fadd <4 x float> => fadd reassoc <4 x float>
; wrong: fadd <4 x float> => fsub <4 x float>

define void @src(ptr noalias noundef %d, ptr noundef %s, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %p = getelementptr inbounds float, ptr %s, i64 %i
  %x = load float, ptr %p, align 4
  %y = fadd float %x, 1.0
  %q = getelementptr inbounds float, ptr %d, i64 %i
  store float %y, ptr %q, align 4
  %next = add nuw nsw i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}

define void @tgt(ptr noalias noundef %d, ptr noundef %s, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  %few = icmp ult i64 %n, 4
  %whole = and i64 %n, -4
  br i1 %few, label %rest, label %wide
wide:
  %j = phi i64 [ 0, %start ], [ %j.next, %wide ]
  %wp = getelementptr inbounds float, ptr %s, i64 %j
  %wx = load <4 x float>, ptr %wp, align 4
  %wy = fadd <4 x float> %wx, splat (float 1.0)
  %wq = getelementptr inbounds float, ptr %d, i64 %j
  store <4 x float> %wy, ptr %wq, align 4
  %j.next = add nuw i64 %j, 4
  %j.end = icmp eq i64 %j.next, %whole
  br i1 %j.end, label %middle, label %wide
middle:
  %all = icmp eq i64 %whole, %n
  br i1 %all, label %done, label %rest
rest:
  %from = phi i64 [ 0, %start ], [ %whole, %middle ]
  br label %loop
loop:
  %i = phi i64 [ %from, %rest ], [ %next, %loop ]
  %p = getelementptr inbounds float, ptr %s, i64 %i
  %x = load float, ptr %p, align 4
  %y = fadd float %x, 1.0
  %q = getelementptr inbounds float, ptr %d, i64 %i
  store float %y, ptr %q, align 4
  %next = add nuw nsw i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}
