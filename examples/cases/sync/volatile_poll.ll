; Waiting on a volatile counter orders nothing else, so the hoist is still allowed: volatile is no fix.
; expect: refines

@left = external global i32, align 4
@pending = external global i32, align 4

declare void @child(ptr)
declare void @spawn(ptr, ptr) nounwind

define i32 @src(i32 noundef %x) {
entry:
  call void @spawn(ptr @child, ptr @left)
  br label %wait
wait:
  %busy = load volatile i32, ptr @pending, align 4
  %again = icmp ne i32 %busy, 0
  br i1 %again, label %wait, label %done
done:
  %v = load i32, ptr @left, align 4
  ret i32 %v
}

define i32 @tgt(i32 noundef %x) {
entry:
  call void @spawn(ptr @child, ptr @left)
  %v = load i32, ptr @left, align 4
  br label %wait
wait:
  %busy = load volatile i32, ptr @pending, align 4
  %again = icmp ne i32 %busy, 0
  br i1 %again, label %wait, label %done
done:
  ret i32 %v
}
