define void @f(i1 noundef %stuck) {
entry:
  br label %loop
loop:
  br i1 %stuck, label %loop, label %done
done:
  ret void
}
