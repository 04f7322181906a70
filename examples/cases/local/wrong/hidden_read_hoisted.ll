; A call that reads inaccessible memory is not invariant in a loop that writes it.
; expect: refuted

define void @src() {
entry:
  br label %h
h:
  %x = call i32 @get()
  %c = call i1 @set(i32 %x)
  br i1 %c, label %h, label %e
e:
  ret void
}

define void @tgt() {
entry:
  %x = call i32 @get()
  br label %h
h:
  %c = call i1 @set(i32 %x)
  br i1 %c, label %h, label %e
e:
  ret void
}

declare i32 @get() nounwind willreturn memory(inaccessiblemem: read)
declare i1 @set(i32)
