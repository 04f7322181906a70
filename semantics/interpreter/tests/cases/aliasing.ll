; `noalias`, scopes and `!tbaa`.

@g = global [2 x i32] zeroinitializer
declare ptr @malloc(i64)
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"S", !2, i64 0, !2, i64 4}
!10 = !{!1, !1, i64 0}
!11 = !{!2, !2, i64 0}
!12 = !{!3, !3, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 4}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = distinct !{!22, !20}
!23 = !{!21}
!24 = !{!21, !22}

define i32 @write_then_read(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  %v = load i32, ptr %q
  ret i32 %v
}

; expect: against `restrict` [it is written through `%p` here; `%p` is `noalias`]
define i32 @same_bytes() {
  %v = call i32 @write_then_read(ptr @g, ptr @g)
  ret i32 %v
}

; expect: returns 1.
define i32 @other_bytes() {
  %q = getelementptr i8, ptr @g, i64 4
  call i32 @write_then_read(ptr @g, ptr %q)
  %v = load i32, ptr @g
  ret i32 %v
}

define i32 @read_twice(ptr noalias %p) {
  %a = load i32, ptr %p
  %b = load i32, ptr @g
  ret i32 %b
}

; expect: returns 0.
define i32 @reads_may_alias() {
  %v = call i32 @read_twice(ptr @g)
  ret i32 %v
}

define i32 @through_memory(ptr noalias %p) {
  %s = alloca ptr
  store ptr %p, ptr %s
  %q = load ptr, ptr %s
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; expect: returns 2.
define i32 @a_stored_copy_is_based_on_it() {
  %v = call i32 @through_memory(ptr @g)
  ret i32 %v
}

; expect: as `int` after it was written as `float`
define i32 @punned() {
  %p = call ptr @malloc(i64 4)
  store float 1.0, ptr %p, !tbaa !12
  %v = load i32, ptr %p, !tbaa !11
  ret i32 %v
}

; expect: returns 1.
define i32 @the_heap_changes_its_type() {
  %p = call ptr @malloc(i64 4)
  store float 1.0, ptr %p, !tbaa !12
  store i32 1, ptr %p, !tbaa !11
  %v = load i32, ptr %p, !tbaa !11
  ret i32 %v
}

; expect: as `float` after it was read as `int`
define void @a_variable_does_not() {
  %v = load i32, ptr @g, !tbaa !11
  store float 1.0, ptr @g, !tbaa !12
  ret void
}

; expect: returns 1.
define i8 @characters_alias_all() {
  store i32 1, ptr @g, !tbaa !13
  %w = load i32, ptr @g, !tbaa !11
  %v = load i8, ptr @g, !tbaa !10
  ret i8 %v
}

; expect: against strict aliasing
define i32 @other_field() {
  store i32 1, ptr @g, !tbaa !13
  %v = load i32, ptr @g, !tbaa !14
  ret i32 %v
}

; expect: `!alias.scope` and `!noalias`
define i32 @scopes_apart() {
  store i32 1, ptr @g, !alias.scope !23
  %v = load i32, ptr @g, !noalias !23
  ret i32 %v
}

; expect: returns 1.
define i32 @not_all_scopes_apart() {
  store i32 1, ptr @g, !alias.scope !24
  %v = load i32, ptr @g, !noalias !23
  ret i32 %v
}

; expect: returns 1.
define i32 @declared_anew() {
  store i32 1, ptr @g, !alias.scope !23
  call void @llvm.experimental.noalias.scope.decl(metadata !23)
  %v = load i32, ptr @g, !noalias !23
  ret i32 %v
}

; expect: `!alias.scope` and `!noalias`
define i32 @scopes_cover_a_callee() {
  store i32 1, ptr @g, !alias.scope !23
  %v = call i32 @read_twice(ptr @g), !noalias !23
  ret i32 %v
}
