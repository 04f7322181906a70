; `nocallback` says nothing of a function in the module.
; expect: refuted

define void @g(i1 noundef %again) {
  br i1 %again, label %call, label %done
call:
  call void @f(i1 false)
  br label %done
done:
  ret void
}

define void @f(i1 noundef %again) {
  call void @g(i1 %again) nocallback
  ret void
}
