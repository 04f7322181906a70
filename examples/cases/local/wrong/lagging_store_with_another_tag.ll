; A store that the target lacks is seen by loads that its own type does not rule out.
; expect: refuted

define i32 @src(ptr %p, i1 noundef %c) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %p, !tbaa !4
  br label %join
join:
  %x = load i32, ptr %p
  store i32 0, ptr %p
  ret i32 %x
}

define i32 @tgt(ptr %p, i1 noundef %c) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %then, label %join
then:
  store i32 3, ptr %p
  br label %join
join:
  %x = load i32, ptr %p
  store i32 0, ptr %p
  ret i32 %x
}

!0 = !{!"root"}
!2 = !{!"float", !0, i64 0}
!4 = !{!2, !2, i64 0}
