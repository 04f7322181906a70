; Poison, undef by bit, and choices.

; expect: returns poison.
define i8 @signed_overflow() {
  %r = add nsw i8 127, 1
  ret i8 %r
}

; expect: returns -128.
define i8 @wraps() {
  %r = add nuw i8 127, 1
  ret i8 %r
}

; expect: returns 0x10 with the bits 0x3 undef.
define i8 @some_bits_undef() {
  %a = and i8 undef, 3
  %r = or i8 %a, 16
  ret i8 %r
}

; expect: returns 0.
define i8 @undef_masked_away() {
  %a = shl i8 undef, 4
  %r = and i8 %a, 15
  ret i8 %r
}

; expect: returns 0. | returns 2.
define i8 @freeze_chooses_once() {
  %a = and i8 undef, 1
  %f = freeze i8 %a
  %r = add i8 %f, %f
  ret i8 %r
}

; expect: divides by zero for some value of undef
define i8 @undef_divisor() {
  %r = udiv i8 1, undef
  ret i8 %r
}

; expect: overflows
define i8 @least_by_minus_one() {
  %r = srem i8 -128, -1
  ret i8 %r
}

; expect: branches on poison [the poison arises here: the shift is negative, or by the width or more]
define void @branch_on_poison() {
  %s = shl i8 1, 8
  %c = icmp eq i8 %s, 0
  br i1 %c, label %a, label %a
a:
  ret void
}

; expect: returns 1.
define i8 @select_hides_poison() {
  %r = select i1 true, i8 1, i8 poison
  ret i8 %r
}

; expect: returns <1, poison>.
define <2 x i8> @poison_by_element() {
  %r = udiv exact <2 x i8> <i8 2, i8 3>, splat (i8 2)
  ret <2 x i8> %r
}

; expect: returns 1.
define i128 @wide() {
  %a = shl i128 1, 100
  %r = lshr exact i128 %a, 100
  ret i128 %r
}

; expect: returns poison.
define float @no_nans() {
  %r = fdiv nnan float 0.0, 0.0
  ret float %r
}

; expect: returns 3.
define i8 @phis_move_together() {
e:
  br label %l
l:
  %a = phi i8 [ 3, %e ], [ %b, %l ]
  %b = phi i8 [ 4, %e ], [ %a, %l ]
  %c = icmp eq i8 %a, 4
  br i1 %c, label %x, label %l
x:
  ret i8 %b
}

; expect: loops for ever
define void @endless() {
  br label %l
l:
  br label %l
}

; expect: against `mustprogress`
define void @must_progress() mustprogress {
  br label %l
l:
  br label %l
}

; expect: against `willreturn`
define void @will_return() willreturn {
  call void @endless()
  ret void
}

; expect: loops for ever
define void @progress_is_not_asked_of_callees() mustprogress {
  call void @endless()
  ret void
}

; expect: [the poison arises here: a signed overflow]
define noundef i8 @overflow_is_named() {
  %v = add nsw i8 127, 1
  ret i8 %v
}

; expect: an operand is undef; the undef arises here: `%sum` is not initialised
define noundef i8 @the_uninitialised_local_is_named() {
  %sum = alloca i8
  %old = load i8, ptr %sum
  %v = add nsw i8 %old, 1
  ret i8 %v
}

; expect: `@no_return` may have ended without a `return`
define noundef i8 @no_return() {
  %retval = alloca i8
  %v = load i8, ptr %retval
  ret i8 %v
}
