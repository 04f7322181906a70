; expect: proved
; flags: --assume deterministic-calls
; passes: loop-sink
; One call becomes one for each trip, and they need not agree.
declare noundef i8 @pure(i8) nounwind willreturn speculatable memory(none)
declare void @use(i8)
declare i1 @more()
define void @f(i8 noundef %x) !prof !0 {
entry:
  %v = call i8 @pure(i8 %x)
  br label %loop
loop:
  %rare = call i1 @more()
  br i1 %rare, label %cold, label %next, !prof !1
cold:
  call void @use(i8 %v)
  br label %next
next:
  %again = call i1 @more()
  br i1 %again, label %loop, label %end, !prof !2
end:
  ret void
}
!0 = !{!"function_entry_count", i64 1000}
!1 = !{!"branch_weights", i32 1, i32 2000}
!2 = !{!"branch_weights", i32 1, i32 1}
