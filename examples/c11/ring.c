// A ring buffer for one producer and one consumer.
#include <stdatomic.h>

struct ring {
    atomic_uint head, tail;
    unsigned pushed;
    int slots[8];
};

int ring_push(struct ring *ring, int value) {
    unsigned head = atomic_load_explicit(&ring->head, memory_order_relaxed);
    if (head - atomic_load_explicit(&ring->tail, memory_order_acquire) == 8)
        return 0;
    ring->slots[head % 8] = 0;
    ring->slots[head % 8] = value;
    ring->pushed += 1;
    atomic_store_explicit(&ring->head, head + 1, memory_order_release);
    return ring->pushed;
}

int ring_pop(struct ring *ring) {
    unsigned tail = atomic_load_explicit(&ring->tail, memory_order_relaxed);
    while (atomic_load_explicit(&ring->head, memory_order_acquire) == tail)
        ;
    int value = ring->slots[tail % 8];
    atomic_store_explicit(&ring->tail, tail + 1, memory_order_release);
    return value;
}
