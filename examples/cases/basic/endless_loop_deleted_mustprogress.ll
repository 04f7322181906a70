; With it the loop can go.
; expect: proved

define void @src(i1 noundef %c) mustprogress {
entry:
  br label %spin
spin:
  br i1 %c, label %spin, label %done
done:
  ret void
}

define void @tgt(i1 noundef %c) mustprogress {
  ret void
}
