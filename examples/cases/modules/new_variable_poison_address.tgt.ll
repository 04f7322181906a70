@t = internal thread_local global [2 x i32] zeroinitializer

define i32 @f(i32 noundef %x) {
  %m = mul i32 %x, 40503
  %c = icmp eq i32 %m, 123456789
  br i1 %c, label %rare, label %done
rare:
  %a = getelementptr inbounds i8, ptr @t, i64 100
  %b = getelementptr inbounds i8, ptr %a, i64 -96
  store i32 %x, ptr %b
  br label %done
done:
  ret i32 %x
}
