; Both call `@tgt`, which is recursion only in the target.
; expect: refuted

define void @src(i1 noundef %c) norecurse {
  br i1 %c, label %again, label %done
again:
  call void @tgt(i1 false)
  br label %done
done:
  ret void
}

define void @tgt(i1 noundef %c) norecurse {
  br i1 %c, label %again, label %done
again:
  call void @tgt(i1 false)
  br label %done
done:
  ret void
}
