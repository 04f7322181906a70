; Without mustprogress an endless loop is defined.
; expect: refuted
; reason: never ends

define void @src(i1 noundef %c) {
entry:
  br label %spin
spin:
  br i1 %c, label %spin, label %done
done:
  ret void
}

define void @tgt(i1 noundef %c) {
  ret void
}
