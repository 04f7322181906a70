; expect: proved
; flags: --assume no-concurrent-free
; passes: simplifycfg
; The load is speculated, although the thread that acquires the flag may have freed the memory.
define i32 @f(ptr noundef align 4 dereferenceable(4) %p, ptr noundef %done, i1 noundef %c) {
entry:
  store atomic i32 1, ptr %done release, align 4
  br i1 %c, label %read, label %end
read:
  %v = load i32, ptr %p
  br label %end
end:
  %r = phi i32 [ %v, %read ], [ 0, %entry ]
  ret i32 %r
}
