; A finding replays where pointers have 32 bits and the high byte comes first.
; expect: refuted

define i16 @src(ptr noundef %list) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %loop ]
  %i = phi i32 [ 0, %entry ], [ %count, %loop ]
  %next = load ptr, ptr %node
  %count = add i32 %i, 1
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  %field = getelementptr inbounds i8, ptr %node, i32 4
  %key = load i16, ptr %field
  %is.long = icmp eq i32 %count, 11
  %is.special = icmp eq i16 %key, 258
  %both = and i1 %is.long, %is.special
  %r = select i1 %both, i16 %key, i16 %key
  ret i16 %r
}

define i16 @tgt(ptr noundef %list) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %loop ]
  %i = phi i32 [ 0, %entry ], [ %count, %loop ]
  %next = load ptr, ptr %node
  %count = add i32 %i, 1
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  %field = getelementptr inbounds i8, ptr %node, i32 4
  %key = load i16, ptr %field
  %is.long = icmp eq i32 %count, 11
  %is.special = icmp eq i16 %key, 258
  %both = and i1 %is.long, %is.special
  %r = select i1 %both, i16 0, i16 %key
  ret i16 %r
}

target datalayout = "E-p:32:32"
