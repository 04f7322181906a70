; `nocallback` says nothing of a definition behind an alias.
; expect: refuted

@a = alias void (), ptr @g

define void @g() {
  call void @f(i1 false)
  ret void
}

define void @f(i1 %c)  {
  br i1 %c, label %y, label %n
y:
  call void @a() nocallback
  ret void
n:
  ret void
}
