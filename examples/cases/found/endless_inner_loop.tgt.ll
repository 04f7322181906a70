define void @f(i1 %c) {
entry:
  br label %outer
outer:
  br i1 false, label %inner.preheader, label %done
inner.preheader:
  br label %inner
inner:
  br i1 %c, label %inner, label %latch
latch:
  br label %outer
done:
  ret void
}
