; Wrong. The block is freed with an alignment that it was not asked for with.
; expect: unknown
; reason: another size or alignment
declare ptr @take(i64, i64 allocalign) nounwind allockind("alloc,uninitialized,aligned") allocsize(0) "alloc-family"="pool"
declare void @give(ptr allocptr, i64, i64) nounwind allockind("free") "alloc-family"="pool"

define void @src() {
  %p = call ptr @take(i64 64, i64 8)
  call void @give(ptr %p, i64 64, i64 8)
  ret void
}

define void @tgt() {
  %p = call ptr @take(i64 64, i64 32)
  call void @give(ptr %p, i64 64, i64 8)
  ret void
}
