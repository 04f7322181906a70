// A test-and-test-and-set lock around two counters.
#include <stdatomic.h>

static atomic_int lock;
long total, calls;

long account(long amount, long fee) {
    while (atomic_exchange_explicit(&lock, 1, memory_order_acquire))
        while (atomic_load_explicit(&lock, memory_order_relaxed))
            ;
    total += amount;
    calls += 1;
    total -= fee;
    long result = total;
    atomic_store_explicit(&lock, 0, memory_order_release);
    return result;
}
