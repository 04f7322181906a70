; # Poison
; Poison spreads through most instructions. A branch on it, or a division by it, is undefined.

declare void @effect()

!0 = !{}

; law add_flag: Add `nsw` to an `add`
; if: it cannot overflow
; else: a defined sum becomes poison
define i8 @src_add_flag(i8 %x) {
  %a = and i8 %x, 63
  %r = add i8 %a, 1
  ret i8 %r
}
define i8 @tgt_add_flag(i8 %x) {
  %a = and i8 %x, 63
  %r = add nsw i8 %a, 1
  ret i8 %r
}
define i8 @src_add_flag_miss(i8 %x) {
  %a = and i8 %x, 127
  %r = add i8 %a, 1
  ret i8 %r
}
define i8 @tgt_add_flag_miss(i8 %x) {
  %a = and i8 %x, 127
  %r = add nsw i8 %a, 1
  ret i8 %r
}

; law successor: `x + 1 > x` to `true`
; if: the `add` is `nsw`
; else: the largest `x` wraps
define i1 @src_successor(i8 %x) {
  %a = add nsw i8 %x, 1
  %r = icmp sgt i8 %a, %x
  ret i1 %r
}
define i1 @tgt_successor(i8 %x) {
  ret i1 true
}
define i1 @src_successor_miss(i8 %x) {
  %a = add i8 %x, 1
  %r = icmp sgt i8 %a, %x
  ret i1 %r
}
define i1 @tgt_successor_miss(i8 %x) {
  ret i1 true
}

; law reassociate: `(x + y) + z` to `x + (y + z)`
; if: `nsw` is dropped
; else: `y + z` alone may overflow
define i8 @src_reassociate(i8 %x, i8 %y, i8 %z) {
  %a = add nsw i8 %x, %y
  %r = add nsw i8 %a, %z
  ret i8 %r
}
define i8 @tgt_reassociate(i8 %x, i8 %y, i8 %z) {
  %a = add i8 %y, %z
  %r = add i8 %x, %a
  ret i8 %r
}
define i8 @src_reassociate_miss(i8 %x, i8 %y, i8 %z) {
  %a = add nsw i8 %x, %y
  %r = add nsw i8 %a, %z
  ret i8 %r
}
define i8 @tgt_reassociate_miss(i8 %x, i8 %y, i8 %z) {
  %a = add nsw i8 %y, %z
  %r = add nsw i8 %x, %a
  ret i8 %r
}

; law merge_flags: Merge two instructions that differ in their flags
; if: only their common flags stay
; else: one path gains poison
define i8 @src_merge_flags(i1 %c, i8 %x) {
  %a = add nuw nsw i8 %x, 1
  %b = add nuw i8 %x, 1
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}
define i8 @tgt_merge_flags(i1 %c, i8 %x) {
  %r = add nuw i8 %x, 1
  ret i8 %r
}
define i8 @src_merge_flags_miss(i1 %c, i8 %x) {
  %a = add nuw nsw i8 %x, 1
  %b = add nuw i8 %x, 1
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}
define i8 @tgt_merge_flags_miss(i1 %c, i8 %x) {
  %r = add nuw nsw i8 %x, 1
  ret i8 %r
}

; law shift_back: `(x >> n) << n` to `x`
; if: the first shift is `exact`
; else: low bits come back
define i8 @src_shift_back(i8 %x, i8 %n) {
  %a = lshr exact i8 %x, %n
  %r = shl i8 %a, %n
  ret i8 %r
}
define i8 @tgt_shift_back(i8 %x, i8 %n) {
  ret i8 %x
}
define i8 @src_shift_back_miss(i8 %x, i8 %n) {
  %a = lshr i8 %x, %n
  %r = shl i8 %a, %n
  ret i8 %r
}
define i8 @tgt_shift_back_miss(i8 %x, i8 %n) {
  ret i8 %x
}

; law shift_mask: `x << (n & 7)` to `x << n`, at `i8`
; if: `n` is below 8
; else: a shift by the width is poison
define i8 @src_shift_mask(i8 %x, i8 noundef range(i8 0, 8) %n) {
  %m = and i8 %n, 7
  %r = shl i8 %x, %m
  ret i8 %r
}
define i8 @tgt_shift_mask(i8 %x, i8 noundef range(i8 0, 8) %n) {
  %r = shl i8 %x, %n
  ret i8 %r
}
define i8 @src_shift_mask_miss(i8 %x, i8 noundef range(i8 0, 9) %n) {
  %m = and i8 %n, 7
  %r = shl i8 %x, %m
  ret i8 %r
}
define i8 @tgt_shift_mask_miss(i8 %x, i8 noundef range(i8 0, 9) %n) {
  %r = shl i8 %x, %n
  ret i8 %r
}

; law or_to_add: `or` to `add`
; if: it is `disjoint`
; else: a common bit carries
define i8 @src_or_to_add(i8 %x, i8 %y) {
  %r = or disjoint i8 %x, %y
  ret i8 %r
}
define i8 @tgt_or_to_add(i8 %x, i8 %y) {
  %r = add i8 %x, %y
  ret i8 %r
}
define i8 @src_or_to_add_miss(i8 %x, i8 %y) {
  %r = or i8 %x, %y
  ret i8 %r
}
define i8 @tgt_or_to_add_miss(i8 %x, i8 %y) {
  %r = add i8 %x, %y
  ret i8 %r
}

; law zext_to_sext: `zext` to `sext`
; if: it is `nneg`
; else: the sign spreads
define i16 @src_zext_to_sext(i8 %x) {
  %r = zext nneg i8 %x to i16
  ret i16 %r
}
define i16 @tgt_zext_to_sext(i8 %x) {
  %r = sext i8 %x to i16
  ret i16 %r
}
define i16 @src_zext_to_sext_miss(i8 %x) {
  %r = zext i8 %x to i16
  ret i16 %r
}
define i16 @tgt_zext_to_sext_miss(i8 %x) {
  %r = sext i8 %x to i16
  ret i16 %r
}

; law select_to_and: `select c, y, false` to `and c, y`
; if: `y` is not poison
; else: the `select` hid poison when `c` was false
define i1 @src_select_to_and(i1 %c, i1 noundef %y) {
  %r = select i1 %c, i1 %y, i1 false
  ret i1 %r
}
define i1 @tgt_select_to_and(i1 %c, i1 noundef %y) {
  %r = and i1 %c, %y
  ret i1 %r
}
define i1 @src_select_to_and_miss(i1 %c, i1 %y) {
  %r = select i1 %c, i1 %y, i1 false
  ret i1 %r
}
define i1 @tgt_select_to_and_miss(i1 %c, i1 %y) {
  %r = and i1 %c, %y
  ret i1 %r
}

; law select_to_branch: `select` to a branch
; if: the condition is frozen
; else: a poison result becomes undefined behaviour
define i8 @src_select_to_branch(i1 %c) {
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}
define i8 @tgt_select_to_branch(i1 %c) {
  %f = freeze i1 %c
  br i1 %f, label %one, label %two
one:
  ret i8 1
two:
  ret i8 2
}
define i8 @src_select_to_branch_miss(i1 %c) {
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}
define i8 @tgt_select_to_branch_miss(i1 %c) {
  br i1 %c, label %one, label %two
one:
  ret i8 1
two:
  ret i8 2
}

; law merge_branches: Two nested branches to one
; if: the conditions are joined by `select`
; else: `and` branches on an inner condition that was never reached
define void @src_merge_branches(i1 %a, i1 %b) {
  br i1 %a, label %inner, label %done
inner:
  br i1 %b, label %both, label %done
both:
  call void @effect()
  br label %done
done:
  ret void
}
define void @tgt_merge_branches(i1 %a, i1 %b) {
  %c = select i1 %a, i1 %b, i1 false
  br i1 %c, label %both, label %done
both:
  call void @effect()
  br label %done
done:
  ret void
}
define void @src_merge_branches_miss(i1 %a, i1 %b) {
  br i1 %a, label %inner, label %done
inner:
  br i1 %b, label %both, label %done
both:
  call void @effect()
  br label %done
done:
  ret void
}
define void @tgt_merge_branches_miss(i1 %a, i1 %b) {
  %c = and i1 %a, %b
  br i1 %c, label %both, label %done
both:
  call void @effect()
  br label %done
done:
  ret void
}

; law hoist_udiv: Hoist `udiv` out of a branch
; if: the divisor is neither zero nor poison
; else: `y or 1` is not zero, but may be poison
define i8 @src_hoist_udiv(i1 %c, i8 %x, i8 noundef %y) {
  %d = or i8 %y, 1
  br i1 %c, label %then, label %else
then:
  %q = udiv i8 %x, %d
  ret i8 %q
else:
  ret i8 0
}
define i8 @tgt_hoist_udiv(i1 %c, i8 %x, i8 noundef %y) {
  %d = or i8 %y, 1
  %q = udiv i8 %x, %d
  %r = select i1 %c, i8 %q, i8 0
  ret i8 %r
}
define i8 @src_hoist_udiv_miss(i1 %c, i8 %x, i8 %y) {
  %d = or i8 %y, 1
  br i1 %c, label %then, label %else
then:
  %q = udiv i8 %x, %d
  ret i8 %q
else:
  ret i8 0
}
define i8 @tgt_hoist_udiv_miss(i1 %c, i8 %x, i8 %y) {
  %d = or i8 %y, 1
  %q = udiv i8 %x, %d
  %r = select i1 %c, i8 %q, i8 0
  ret i8 %r
}

; law hoist_sdiv: Hoist `sdiv` by a constant out of a branch
; if: the constant is neither 0 nor -1
; else: the least integer overflows
define i8 @src_hoist_sdiv(i1 %c, i8 %x) {
  br i1 %c, label %then, label %else
then:
  %q = sdiv i8 %x, -2
  ret i8 %q
else:
  ret i8 0
}
define i8 @tgt_hoist_sdiv(i1 %c, i8 %x) {
  %q = sdiv i8 %x, -2
  %r = select i1 %c, i8 %q, i8 0
  ret i8 %r
}
define i8 @src_hoist_sdiv_miss(i1 %c, i8 %x) {
  br i1 %c, label %then, label %else
then:
  %q = sdiv i8 %x, -1
  ret i8 %q
else:
  ret i8 0
}
define i8 @tgt_hoist_sdiv_miss(i1 %c, i8 %x) {
  %q = sdiv i8 %x, -1
  %r = select i1 %c, i8 %q, i8 0
  ret i8 %r
}

; law hoist_load: Hoist a load of dereferenceable memory out of a branch
; if: `!noundef` is dropped
; else: loading poison becomes undefined behaviour
define i8 @src_hoist_load(i1 %c, ptr dereferenceable(1) %p) {
  br i1 %c, label %then, label %else
then:
  %v = load i8, ptr %p, !noundef !0
  ret i8 %v
else:
  ret i8 0
}
define i8 @tgt_hoist_load(i1 %c, ptr dereferenceable(1) %p) {
  %v = load i8, ptr %p
  %r = select i1 %c, i8 %v, i8 0
  ret i8 %r
}
define i8 @src_hoist_load_miss(i1 %c, ptr dereferenceable(1) %p) {
  br i1 %c, label %then, label %else
then:
  %v = load i8, ptr %p, !noundef !0
  ret i8 %v
else:
  ret i8 0
}
define i8 @tgt_hoist_load_miss(i1 %c, ptr dereferenceable(1) %p) {
  %v = load i8, ptr %p, !noundef !0
  %r = select i1 %c, i8 %v, i8 0
  ret i8 %r
}

; law push_freeze: `freeze (add nsw x, 1)` to `add (freeze x), 1`
; if: `nsw` is dropped
; else: the result may be poison again
define i8 @src_push_freeze(i8 %x) {
  %a = add nsw i8 %x, 1
  %r = freeze i8 %a
  ret i8 %r
}
define i8 @tgt_push_freeze(i8 %x) {
  %f = freeze i8 %x
  %r = add i8 %f, 1
  ret i8 %r
}
define i8 @src_push_freeze_miss(i8 %x) {
  %a = add nsw i8 %x, 1
  %r = freeze i8 %a
  ret i8 %r
}
define i8 @tgt_push_freeze_miss(i8 %x) {
  %f = freeze i8 %x
  %r = add nsw i8 %f, 1
  ret i8 %r
}

; law pointer_order: `p + i < p` to `false`
; if: the `getelementptr` is `nuw`
; else: the address wraps
define i1 @src_pointer_order(ptr %p, i64 %i) {
  %q = getelementptr nuw i8, ptr %p, i64 %i
  %r = icmp ult ptr %q, %p
  ret i1 %r
}
define i1 @tgt_pointer_order(ptr %p, i64 %i) {
  ret i1 false
}
define i1 @src_pointer_order_miss(ptr %p, i64 %i) {
  %q = getelementptr i8, ptr %p, i64 %i
  %r = icmp ult ptr %q, %p
  ret i1 %r
}
define i1 @tgt_pointer_order_miss(ptr %p, i64 %i) {
  ret i1 false
}

; law add_zero: `fadd x, 0.0` to `x`
; if: it is `nsz`
; else: `-0.0 + 0.0` is `0.0`
define float @src_add_zero(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}
define float @tgt_add_zero(float %x) {
  ret float %x
}
define float @src_add_zero_miss(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}
define float @tgt_add_zero_miss(float %x) {
  ret float %x
}

; law equal_to_itself: `fcmp oeq x, x` to `true`
; if: it is `nnan`
; else: a NaN equals nothing
define i1 @src_equal_to_itself(float %x) {
  %r = fcmp nnan oeq float %x, %x
  ret i1 %r
}
define i1 @tgt_equal_to_itself(float %x) {
  ret i1 true
}
define i1 @src_equal_to_itself_miss(float %x) {
  %r = fcmp oeq float %x, %x
  ret i1 %r
}
define i1 @tgt_equal_to_itself_miss(float %x) {
  ret i1 true
}
