; A store that may go elsewhere too must stay.
; expect: refuted

@log = internal global i32 0

define void @f(i1 noundef %c, ptr noundef %p) {
  %at = select i1 %c, ptr @log, ptr %p
  store i32 1, ptr %at
  ret void
}
