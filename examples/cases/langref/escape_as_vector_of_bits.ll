; LangRef Pointer Capture and Pointer Aliasing Rules: @g gets every bit of ptrtoint %a, so it may rebuild the pointer
; and write it.
; expect: refuted
declare void @g(<64 x i1>)

define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  %i = ptrtoint ptr %a to i64
  %b = bitcast i64 %i to <64 x i1>
  call void @g(<64 x i1> %b)
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt() {
  %a = alloca i32
  store i32 1, ptr %a
  %i = ptrtoint ptr %a to i64
  %b = bitcast i64 %i to <64 x i1>
  call void @g(<64 x i1> %b)
  %v = load i32, ptr %a
  ret i32 1
}
