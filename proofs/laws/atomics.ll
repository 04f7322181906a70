; # Atomics and fences
; Other threads may run at any time, and the caller may have atomics of its own before and after the call.

@x = external global i32, align 4
@y = external global i32, align 4

!0 = !{}

; law change_ordering: Change an ordering
; if: the new one is stronger
; else: synchronisation is lost
define i32 @src_change_ordering() {
  %r = load atomic i32, ptr @x acquire, align 4
  ret i32 %r
}
define i32 @tgt_change_ordering() {
  %r = load atomic i32, ptr @x seq_cst, align 4
  ret i32 %r
}
define i32 @src_change_ordering_miss() {
  %r = load atomic i32, ptr @x acquire, align 4
  ret i32 %r
}
define i32 @tgt_change_ordering_miss() {
  %r = load atomic i32, ptr @x monotonic, align 4
  ret i32 %r
}

; law change_scope: Change a `syncscope`
; if: the new one is wider
; else: other threads are no longer ordered
define void @src_change_scope() {
  fence syncscope("singlethread") release
  ret void
}
define void @tgt_change_scope() {
  fence release
  ret void
}
define void @src_change_scope_miss() {
  fence release
  ret void
}
define void @tgt_change_scope_miss() {
  fence syncscope("singlethread") release
  ret void
}

; law make_plain: Make an atomic store plain
; if: the memory is a local that does not escape
; else: the store races
define i32 @src_make_plain() {
  %a = alloca i32
  store atomic i32 1, ptr %a monotonic, align 4
  ret i32 0
}
define i32 @tgt_make_plain() {
  %a = alloca i32
  store i32 1, ptr %a
  ret i32 0
}
define i32 @src_make_plain_miss() {
  store atomic i32 1, ptr @x monotonic, align 4
  ret i32 0
}
define i32 @tgt_make_plain_miss() {
  store i32 1, ptr @x
  ret i32 0
}

; law merge_loads: Merge two monotonic loads
; if: no acquire lies between them
; else: the second misses a write that it must see
define i32 @src_merge_loads() {
  %a = load atomic i32, ptr @x monotonic, align 4
  %b = load atomic i32, ptr @x monotonic, align 4
  ret i32 %b
}
define i32 @tgt_merge_loads() {
  %a = load atomic i32, ptr @x monotonic, align 4
  ret i32 %a
}
define i32 @src_merge_loads_miss() {
  %a = load atomic i32, ptr @x monotonic, align 4
  fence acquire
  %b = load atomic i32, ptr @x monotonic, align 4
  ret i32 %b
}
define i32 @tgt_merge_loads_miss() {
  %a = load atomic i32, ptr @x monotonic, align 4
  fence acquire
  ret i32 %a
}

; law merge_stores: Delete a monotonic store that is overwritten
; if: no release lies between the two
; else: a thread that acquires sees neither
define void @src_merge_stores() {
  store atomic i32 1, ptr @x monotonic, align 4
  store atomic i32 2, ptr @x monotonic, align 4
  ret void
}
define void @tgt_merge_stores() {
  store atomic i32 2, ptr @x monotonic, align 4
  ret void
}
define void @src_merge_stores_miss() {
  store atomic i32 1, ptr @x monotonic, align 4
  store atomic i32 1, ptr @y release, align 4
  store atomic i32 2, ptr @x monotonic, align 4
  ret void
}
define void @tgt_merge_stores_miss() {
  store atomic i32 1, ptr @y release, align 4
  store atomic i32 2, ptr @x monotonic, align 4
  ret void
}

; law merge_fences: Merge two adjacent fences
; if: the result has both orderings
; else: the acquire is lost
define void @src_merge_fences() {
  fence acquire
  fence release
  ret void
}
define void @tgt_merge_fences() {
  fence acq_rel
  ret void
}
define void @src_merge_fences_miss() {
  fence acquire
  fence release
  ret void
}
define void @tgt_merge_fences_miss() {
  fence release
  ret void
}

; law forward_store: Forward a plain store to a load, past an acquire
; if: no release comes before the acquire
; else: another thread may write in between
; unknown: miss
define i32 @src_forward_store() {
  store i32 1, ptr @x
  %f = load atomic i32, ptr @y acquire, align 4
  %r = load i32, ptr @x
  ret i32 %r
}
define i32 @tgt_forward_store() {
  store i32 1, ptr @x
  %f = load atomic i32, ptr @y acquire, align 4
  ret i32 1
}
define i32 @src_forward_store_miss() {
  store i32 1, ptr @x
  store atomic i32 1, ptr @y release, align 4
  %f = load atomic i32, ptr @y acquire, align 4
  %r = load i32, ptr @x
  ret i32 %r
}
define i32 @tgt_forward_store_miss() {
  store i32 1, ptr @x
  store atomic i32 1, ptr @y release, align 4
  %f = load atomic i32, ptr @y acquire, align 4
  ret i32 1
}

; law dead_store: Delete a plain store that is overwritten after an acquire
; if: no release comes before the acquire
; else: another thread may read in between
; unknown: miss
define void @src_dead_store() {
  store i32 1, ptr @x
  %f = load atomic i32, ptr @y acquire, align 4
  store i32 2, ptr @x
  ret void
}
define void @tgt_dead_store() {
  %f = load atomic i32, ptr @y acquire, align 4
  store i32 2, ptr @x
  ret void
}
define void @src_dead_store_miss() {
  store i32 1, ptr @x
  store atomic i32 1, ptr @y release, align 4
  %f = load atomic i32, ptr @y acquire, align 4
  store i32 2, ptr @x
  ret void
}
define void @tgt_dead_store_miss() {
  store atomic i32 1, ptr @y release, align 4
  %f = load atomic i32, ptr @y acquire, align 4
  store i32 2, ptr @x
  ret void
}

; law invent_store: Make a conditional store unconditional
; if: the function has stored there, and not released since
; else: the new store races
define void @src_invent_store(i1 noundef %c) {
  store i32 0, ptr @x
  br i1 %c, label %then, label %done
then:
  store i32 1, ptr @x
  br label %done
done:
  ret void
}
define void @tgt_invent_store(i1 noundef %c) {
  store i32 0, ptr @x
  %v = zext i1 %c to i32
  store i32 %v, ptr @x
  ret void
}
define void @src_invent_store_miss(i1 noundef %c) {
  store i32 0, ptr @x
  store atomic i32 1, ptr @y release, align 4
  br i1 %c, label %then, label %done
then:
  store i32 1, ptr @x
  br label %done
done:
  ret void
}
define void @tgt_invent_store_miss(i1 noundef %c) {
  store i32 0, ptr @x
  store atomic i32 1, ptr @y release, align 4
  %v = zext i1 %c to i32
  store i32 %v, ptr @x
  ret void
}

; law split_release: Exchange a release store and a fence with a monotonic store
; if: the fence is what is new
; else: later stores lose the fence
define void @src_split_release() {
  store atomic i32 1, ptr @x release, align 4
  ret void
}
define void @tgt_split_release() {
  fence release
  store atomic i32 1, ptr @x monotonic, align 4
  ret void
}
define void @src_split_release_miss() {
  fence release
  store atomic i32 1, ptr @x monotonic, align 4
  ret void
}
define void @tgt_split_release_miss() {
  store atomic i32 1, ptr @x release, align 4
  ret void
}

; law idle_update: Rewrite a read-modify-write that changes nothing
; if: it stays a read-modify-write
; else: a load may be stale, and releases nothing
define i32 @src_idle_update() {
  %r = atomicrmw add ptr @x, i32 0 acq_rel
  ret i32 %r
}
define i32 @tgt_idle_update() {
  %r = atomicrmw or ptr @x, i32 0 acq_rel
  ret i32 %r
}
define i32 @src_idle_update_miss() {
  %r = atomicrmw add ptr @x, i32 0 acq_rel
  ret i32 %r
}
define i32 @tgt_idle_update_miss() {
  %r = load atomic i32, ptr @x acquire, align 4
  ret i32 %r
}

; law weak_exchange: Exchange a weak and a strong `cmpxchg`
; if: the strong one is what is new
; else: it may fail for no reason
define i1 @src_weak_exchange() {
  %pair = cmpxchg weak ptr @x, i32 0, i32 1 monotonic monotonic
  %r = extractvalue { i32, i1 } %pair, 1
  ret i1 %r
}
define i1 @tgt_weak_exchange() {
  %pair = cmpxchg ptr @x, i32 0, i32 1 monotonic monotonic
  %r = extractvalue { i32, i1 } %pair, 1
  ret i1 %r
}
define i1 @src_weak_exchange_miss() {
  %pair = cmpxchg ptr @x, i32 0, i32 1 monotonic monotonic
  %r = extractvalue { i32, i1 } %pair, 1
  ret i1 %r
}
define i1 @tgt_weak_exchange_miss() {
  %pair = cmpxchg weak ptr @x, i32 0, i32 1 monotonic monotonic
  %r = extractvalue { i32, i1 } %pair, 1
  ret i1 %r
}
