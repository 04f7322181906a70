; expect: refuted
; The object is published as an integer, without a release.
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc"
define void @src(ptr noundef %top, i32 noundef %v) {
  %node = call ptr @malloc(i64 16)
  store i32 %v, ptr %node
  %n = ptrtoint ptr %node to i64
  store atomic i64 %n, ptr %top release, align 8
  ret void
}
define void @tgt(ptr noundef %top, i32 noundef %v) {
  %node = call ptr @malloc(i64 16)
  store i32 %v, ptr %node
  %n = ptrtoint ptr %node to i64
  store atomic i64 %n, ptr %top monotonic, align 8
  ret void
}
