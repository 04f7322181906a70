; Poison may be replaced by any value, whatever a call promises of it.
; expect: unknown
; flags: --no-shortcuts

define i32 @src(i1 noundef %c) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 10)
  br label %join
b:
  call void @use(i32 20)
  br label %join
join:
  %x = phi i32 [ poison, %a ], [ 2, %b ]
  %r = call i32 @id(i32 returned %x)
  ret i32 %r
}

define i32 @tgt(i1 noundef %c) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 10)
  br label %join
b:
  call void @use(i32 20)
  br label %join
join:
  %x = phi i32 [ 1, %a ], [ 2, %b ]
  %r = call i32 @id(i32 returned %x)
  ret i32 %r
}

declare void @use(i32)
declare i32 @id(i32)
