; The wrong branch lies behind a checksum of twelve words and a magic number, both read through a pointer in memory.
; expect: refuted

define i32 @src(ptr noundef %stream) {
entry:
  %data = load ptr, ptr %stream
  br label %sum
sum:
  %i = phi i64 [ 0, %entry ], [ %next, %sum ]
  %total = phi i32 [ 0, %entry ], [ %more, %sum ]
  %at = getelementptr inbounds i32, ptr %data, i64 %i
  %word = load i32, ptr %at
  %more = add i32 %total, %word
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, 12
  br i1 %done, label %check, label %sum
check:
  %adds.up = icmp eq i32 %more, 305419896
  br i1 %adds.up, label %header, label %bad
header:
  %field = getelementptr inbounds i8, ptr %stream, i64 8
  %flags = load i32, ptr %field
  %high = lshr i32 %flags, 12
  %kind = and i32 %high, 65535
  %is.known = icmp eq i32 %kind, 35615
  br i1 %is.known, label %good, label %bad
good:
  ret i32 1
bad:
  ret i32 -1
}

define i32 @tgt(ptr noundef %stream) {
entry:
  %data = load ptr, ptr %stream
  br label %sum
sum:
  %i = phi i64 [ 0, %entry ], [ %next, %sum ]
  %total = phi i32 [ 0, %entry ], [ %more, %sum ]
  %at = getelementptr inbounds i32, ptr %data, i64 %i
  %word = load i32, ptr %at
  %more = add i32 %total, %word
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, 12
  br i1 %done, label %check, label %sum
check:
  %adds.up = icmp eq i32 %more, 305419896
  br i1 %adds.up, label %header, label %bad
header:
  %field = getelementptr inbounds i8, ptr %stream, i64 8
  %flags = load i32, ptr %field
  %high = lshr i32 %flags, 12
  %kind = and i32 %high, 65535
  %is.known = icmp eq i32 %kind, 35615
  br i1 %is.known, label %good, label %bad
good:
  ret i32 2
bad:
  ret i32 -1
}
