// Kernels for AMD GPUs with loops, barriers and shuffles. They use no header.
#define THREAD __builtin_amdgcn_workitem_id_x()
#define BLOCK __builtin_amdgcn_workgroup_id_x()

static __device__ void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Each wave sums its share of the products, and its first lane stores that.
extern "C" __global__ void dot(const int *a, const int *b, int *sums, int n) {
  int sum = 0;
  for (int i = BLOCK * 64 + THREAD; i < n; i += 4096)
    sum += a[i] * b[i];
  for (int distance = 32; distance > 0; distance /= 2)
    sum += __builtin_amdgcn_ds_bpermute((THREAD ^ distance) * 4, sum);
  if (THREAD == 0)
    sums[BLOCK] = sum;
}

// The prefix sums of 128 numbers, in shared memory.
extern "C" __global__ void scan(unsigned *data) {
  __shared__ unsigned partial[128];
  unsigned own = THREAD;
  partial[own] = data[own];
  for (unsigned step = 1; step < 128; step *= 2) {
    barrier();
    unsigned left = own >= step ? partial[own - step] : 0;
    barrier();
    partial[own] += left;
  }
  data[own] = partial[own];
}

// For each row of 64 numbers, how many are above a limit.
extern "C" __global__ void above(const float *rows, int *counts, int n, float limit) {
  for (int row = 0; row < n; row++) {
    unsigned long votes = __builtin_amdgcn_ballot_w64(rows[row * 64 + THREAD] > limit);
    if (THREAD == 0)
      counts[row] = __builtin_popcountl(votes);
  }
}
