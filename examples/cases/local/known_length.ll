; A length that a condition fixes makes a fill a store.
; expect: proved
; wrong: i32 0, ptr => i32 1, ptr
; wrong in src: i64 %n, 4 => i64 %n, 3
define void @src(ptr %p, i64 %n) {
  %is = icmp eq i64 %n, 4
  br i1 %is, label %fill, label %done
fill:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  br label %done
done:
  ret void
}

define void @tgt(ptr %p, i64 %n) {
  %is = icmp eq i64 %n, 4
  br i1 %is, label %fill, label %done
fill:
  store i32 0, ptr %p, align 1
  br label %done
done:
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
