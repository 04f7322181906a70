// Each work-group of 256 sums its part of `in`: by a tree in local memory, then within the first wave.

static void barrier(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// The pointers are generic, so `infer-address-spaces` has work to do once this is inlined.
static void fold(int *into, const int *from) {
    *into += *from;
}

kernel void reduce(global const int *in, global int *sums, unsigned count) {
    local int partial[256];
    unsigned item = __builtin_amdgcn_workitem_id_x();
    unsigned group = __builtin_amdgcn_workgroup_id_x();
    unsigned index = group * 256 + item;

    partial[item] = index < count ? in[index] : 0;
    barrier();
    for (unsigned stride = 128; stride >= 64; stride /= 2) {
        if (item < stride)
            fold(&partial[item], &partial[item + stride]);
        barrier();
    }
    if (item < 64) {
        int sum = partial[item];
        for (unsigned distance = 32; distance > 0; distance /= 2)
            sum += __builtin_amdgcn_ds_bpermute((item ^ distance) * 4, sum);
        if (item == 0)
            sums[group] = sum;
    }
}
