; With an atomic counter and an acquire fence, the same hoist is wrong.
; expect: refuted

@left = external global i32, align 4
@pending = external global i32, align 4

declare void @child(ptr)
declare void @spawn(ptr, ptr) nounwind

define i32 @src(i32 noundef %x) {
entry:
  call void @spawn(ptr @child, ptr @left)
  br label %wait
wait:
  %busy = load atomic i32, ptr @pending monotonic, align 4
  %again = icmp ne i32 %busy, 0
  br i1 %again, label %wait, label %done
done:
  fence acquire
  %v = load i32, ptr @left, align 4
  ret i32 %v
}

define i32 @tgt(i32 noundef %x) {
entry:
  call void @spawn(ptr @child, ptr @left)
  %v = load i32, ptr @left, align 4
  br label %wait
wait:
  %busy = load atomic i32, ptr @pending monotonic, align 4
  %again = icmp ne i32 %busy, 0
  br i1 %again, label %wait, label %done
done:
  fence acquire
  ret i32 %v
}
