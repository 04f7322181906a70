; It would load it after a store that may overlap.
; expect: refuted

declare void @emit(i32) nofree nosync memory(inaccessiblemem: readwrite)

define internal void @show(ptr noundef %p, ptr noundef %q, i1 noundef %again) {
entry:
  store i32 9, ptr %q, align 4
  %v = load i32, ptr %p, align 4
  call void @emit(i32 %v)
  br i1 %again, label %more, label %done
more:
  call void @show(ptr %q, ptr %q, i1 false)
  br label %done
done:
  ret void
}

define void @f(ptr noundef %p, ptr noundef %q) {
  call void @show(ptr %p, ptr %q, i1 true)
  ret void
}
