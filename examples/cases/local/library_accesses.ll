; The library accesses its strings, and as many bytes as a length says.
; expect: proved
; wrong: dereferenceable(1) %p => dereferenceable(2) %p
; wrong: dereferenceable(4) %q => dereferenceable(5) %q
; wrong: (ptr %r, => (ptr nonnull %r,
; wrong: align 16 ptr => align 32 ptr
define ptr @src(ptr %p, ptr %q, ptr %r, i64 noundef %n) {
  %l = call i64 @strlen(ptr %p)
  %four = or i64 %n, 4
  %c = call i32 @memcmp(ptr %q, ptr %p, i64 noundef %four)
  %d = call i32 @memcmp(ptr %r, ptr %p, i64 %n)
  %new = call ptr @aligned(i64 16)
  ret ptr %new
}

define ptr @tgt(ptr %p, ptr %q, ptr %r, i64 noundef %n) {
  %l = call i64 @strlen(ptr nonnull dereferenceable(1) %p)
  %four = or i64 %n, 4
  %c = call i32 @memcmp(ptr dereferenceable(4) %q, ptr %p, i64 noundef %four)
  %d = call i32 @memcmp(ptr %r, ptr %p, i64 %n)
  %new = call align 16 ptr @aligned(i64 16)
  ret ptr %new
}

declare i64 @strlen(ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare noalias ptr @aligned(i64 allocalign noundef) allockind("alloc,aligned")
