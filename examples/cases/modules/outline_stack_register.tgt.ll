define internal i64 @part() {
  %s = call i64 @llvm.read_register.i64(metadata !0)
  ret i64 %s
}

define i64 @f() {
  %s = call i64 @part()
  ret i64 %s
}

!0 = !{!"rsp"}
