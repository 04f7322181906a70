// A clock that one writer sets and any thread reads without a lock.
#include <stdatomic.h>

atomic_uint sequence, seconds, nanoseconds;
unsigned offset, updates;

void clock_set(unsigned sec, unsigned nsec) {
    unsigned start = atomic_load_explicit(&sequence, memory_order_relaxed);
    atomic_store_explicit(&sequence, start + 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_release);
    updates += 1;
    atomic_store_explicit(&seconds, sec + offset, memory_order_relaxed);
    updates += offset != 0;
    atomic_store_explicit(&nanoseconds, nsec, memory_order_relaxed);
    atomic_store_explicit(&sequence, start + 2, memory_order_release);
}

unsigned long clock_read(unsigned zone) {
    unsigned start, sec, nsec;
    do {
        start = atomic_load_explicit(&sequence, memory_order_acquire);
        sec = atomic_load_explicit(&seconds, memory_order_relaxed) + zone * 3600;
        nsec = atomic_load_explicit(&nanoseconds, memory_order_relaxed);
        atomic_thread_fence(memory_order_acquire);
    } while ((start & 1) || start != atomic_load_explicit(&sequence, memory_order_relaxed));
    return (unsigned long)sec << 32 | nsec;
}
