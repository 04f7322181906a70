; A failing exchange may acquire.
; expect: proved

@x = external global i32, align 4

define i32 @src(i32 noundef %v) {
  %p = cmpxchg ptr @x, i32 0, i32 %v acquire monotonic, align 4
  %a = extractvalue { i32, i1 } %p, 0
  ret i32 %a
}

define i32 @tgt(i32 noundef %v) {
  %p = cmpxchg ptr @x, i32 0, i32 %v acquire acquire, align 4
  %a = extractvalue { i32, i1 } %p, 0
  ret i32 %a
}
