; The address leaves the new variable before it comes back.
; expect: unknown
; reason: a global that only the target has

define i32 @f(i32 noundef %x) {
  %m = mul i32 %x, 40503
  %c = icmp eq i32 %m, 123456789
  br i1 %c, label %rare, label %done
rare:
  br label %done
done:
  ret i32 %x
}
