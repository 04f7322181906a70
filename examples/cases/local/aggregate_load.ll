; An aggregate is loaded member by member. Its padding is stored as undef, which poison does not refine.
; expect: proved
; wrong: %p, i64 8 => %p, i64 4
; wrong: store { i32, i64 } %v, ptr %q => store i32 %a, ptr %q\n  %q8 = getelementptr i8, ptr %q, i64 8\n  store i64 %b, ptr %q8
target datalayout = "e-i64:64"

define void @src(ptr %p, ptr %q) {
  %v = load { i32, i64 }, ptr %p
  store { i32, i64 } %v, ptr %q
  ret void
}

define void @tgt(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  %p8 = getelementptr inbounds i8, ptr %p, i64 8
  %b = load i64, ptr %p8
  %half = insertvalue { i32, i64 } poison, i32 %a, 0
  %v = insertvalue { i32, i64 } %half, i64 %b, 1
  store { i32, i64 } %v, ptr %q
  ret void
}
