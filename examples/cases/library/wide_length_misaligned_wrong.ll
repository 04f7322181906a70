; The source reads at any address, but `wcslen` needs that of a `wchar_t`.
; expect: refuted
; reason: misaligned
define i1 @src(ptr noundef %text) {
  %first = load i32, ptr %text, align 1
  %is.empty = icmp eq i32 %first, 0
  ret i1 %is.empty
}

define i1 @tgt(ptr noundef %text) {
  %length = call i64 @wcslen(ptr %text)
  %is.empty = icmp eq i64 %length, 0
  ret i1 %is.empty
}

declare i64 @wcslen(ptr)

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 4}
