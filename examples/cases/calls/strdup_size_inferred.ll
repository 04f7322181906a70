; Right, since the copy has three bytes, so it must not be refuted.
; expect: unknown

define ptr @src() {
  %r = call ptr @strdup(ptr @text)
  ret ptr %r
}

define ptr @tgt() {
  %r = call dereferenceable_or_null(3) ptr @strdup(ptr @text)
  ret ptr %r
}

@text = constant [3 x i8] c"hi\00"
declare ptr @strdup(ptr)
