; A caller that takes in an endless loop no longer promises progress.
; expect: proved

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
