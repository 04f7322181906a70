; It still does.
; expect: refuted

define internal void @wait(i1 noundef %stuck) {
entry:
  br label %loop
loop:
  br i1 %stuck, label %loop, label %done
done:
  ret void
}

define void @f(i1 noundef %stuck) mustprogress {
  call void @wait(i1 %stuck)
  ret void
}
