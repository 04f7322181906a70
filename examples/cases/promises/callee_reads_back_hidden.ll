; One callee may read back the inaccessible memory that another has written.
; expect: unknown
; reason: no way to do here

declare void @write() memory(inaccessiblemem: write) nounwind willreturn
declare i8 @read() memory(inaccessiblemem: read) nounwind willreturn

define i8 @src() memory(inaccessiblemem: write) {
  call void @write()
  %r = call i8 @read()
  ret i8 %r
}

define i8 @tgt() memory(inaccessiblemem: write) {
  %r = call i8 @read()
  call void @write()
  ret i8 %r
}
