; An `acq_rel` update releases, so an earlier store must stay before it.
; expect: refuted

@data = external global i32, align 4
@count = external global i32, align 4

define void @src() {
  store i32 1, ptr @data
  %old = atomicrmw add ptr @count, i32 1 acq_rel
  ret void
}

define void @tgt() {
  %old = atomicrmw add ptr @count, i32 1 acq_rel
  store i32 1, ptr @data
  ret void
}
