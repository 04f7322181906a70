; Allocations, provenance and lifetimes.

@constant = constant i8 7
@g = global i8 0
@alias = alias i8, ptr @g
@absent = extern_weak global i8
declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)
declare void @_ZdlPv(ptr)
!0 = !{}

; expect: returns undef.
define i8 @uninitialised() {
  %p = alloca i8
  %v = load i8, ptr %p
  ret i8 %v
}

; expect: out of bounds
define i16 @too_wide() {
  %p = alloca i8, align 2
  %v = load i16, ptr %p
  ret i16 %v
}

; expect: misaligned
define void @device_alignment() {
  store volatile i16 0, ptr inttoptr (i64 3 to ptr), align 2
  ret void
}

; expect: misaligned
define i16 @least_alignment() {
  %p = alloca i16, align 1
  %v = load i16, ptr %p, align 2
  ret i16 %v
}

; expect: out of bounds
define void @neighbour_is_out_of_reach() {
  %p = alloca i8
  %q = alloca i8
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %d = sub i64 %b, %a
  %r = getelementptr i8, ptr %p, i64 %d
  store i8 0, ptr %r
  ret void
}

; expect: returns 5.
define i8 @through_a_number() {
  %p = alloca i8
  %a = ptrtoint ptr %p to i64
  %q = inttoptr i64 %a to ptr
  store i8 5, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}

; expect: returns poison.
define ptr @past_the_end() {
  %p = getelementptr inbounds i8, ptr @g, i64 2
  ret ptr %p
}

; expect: returns @g + 1.
define ptr @at_the_end() {
  %p = getelementptr inbounds i8, ptr @alias, i64 1
  ret ptr %p
}

; expect: returns null.
define ptr @weak() {
  ret ptr @absent
}

; expect: which is constant
define void @constant_written() {
  store i8 7, ptr @constant
  ret void
}

; expect: returns poison.
define i8 @read_outside_lifetime() {
  %p = alloca i8
  %v = load i8, ptr %p
  call void @llvm.lifetime.start(ptr %p)
  ret i8 %v
}

; expect: outside its lifetime
define void @written_outside_lifetime() {
  %p = alloca i8
  call void @llvm.lifetime.end(ptr %p)
  store i8 0, ptr %p
  ret void
}

define ptr @local() {
  %p = alloca i8
  ret ptr %p
}

; expect: outside its lifetime
define i8 @dangling() {
  %p = call ptr @local()
  %v = load i8, ptr %p
  ret i8 %v
}

; expect: after it was freed [it is freed here; it is allocated here]
define i8 @moved() {
  %p = call ptr @malloc(i64 1)
  %q = call ptr @realloc(ptr %p, i64 2)
  %v = load i8, ptr %p
  ret i8 %v
}

; expect: after it was freed
define void @freed_twice() {
  %p = call ptr @malloc(i64 1)
  call void @free(ptr %p)
  call void @free(ptr %p)
  ret void
}

; expect: not from `new`
define void @wrong_family() {
  %p = call ptr @malloc(i64 1)
  call void @_ZdlPv(ptr %p)
  ret void
}

; expect: overlap
define void @overlap() {
  %p = alloca i32
  %q = getelementptr i8, ptr %p, i64 1
  call void @llvm.memcpy(ptr %p, ptr %q, i64 2, i1 false)
  ret void
}

; expect: returns poison.
define i16 @one_poison_byte() {
  %p = alloca i16
  store i16 0, ptr %p
  store i8 poison, ptr %p
  %v = load i16, ptr %p
  ret i16 %v
}

; expect: which is invariant
define void @invariant() {
  %v = load i8, ptr @g, !invariant.load !0
  store i8 1, ptr @g
  ret void
}

; expect: after it was freed
define i8 @old_pointers_outlive_many_allocations() {
e:
  %p = call ptr @malloc(i64 1)
  call void @free(ptr %p)
  br label %l
l:
  %i = phi i32 [ 0, %e ], [ %n, %l ]
  %q = call ptr @local()
  %n = add i32 %i, 1
  %c = icmp ult i32 %n, 50000
  br i1 %c, label %l, label %x
x:
  %v = load i8, ptr %p
  ret i8 %v
}
