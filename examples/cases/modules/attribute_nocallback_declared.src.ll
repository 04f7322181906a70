; `nocallback` holds of a function of another module.
; expect: proved

declare void @a()

define void @g() {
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
