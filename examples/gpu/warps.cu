// Kernels for NVIDIA GPUs with loops, barriers and shuffles. They use no header.

// The largest of each warp's numbers.
extern "C" __global__ void largest(const int *in, int *out, int n) {
  int best = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    best = in[i] > best ? in[i] : best;
  for (int distance = 16; distance > 0; distance /= 2) {
    int other = __nvvm_shfl_sync_down_i32(~0u, best, distance, 31);
    best = other > best ? other : best;
  }
  if (threadIdx.x % 32 == 0)
    out[blockIdx.x * 8 + threadIdx.x / 32] = best;
}

// Some rounds of a three-point stencil, in shared memory.
extern "C" __global__ void smooth(float *data, int rounds) {
  __shared__ float tile[258];
  unsigned own = threadIdx.x + 1;
  tile[own] = data[own];
  for (int round = 0; round < rounds; round++) {
    __syncthreads();
    float mean = (tile[own - 1] + tile[own] + tile[own + 1]) / 3;
    __syncthreads();
    tile[own] = mean;
  }
  data[own] = tile[own];
}

// Moves each warp's nonzero numbers to the front of its row.
extern "C" __global__ void compact(const int *in, int *out, int rows) {
  unsigned lane = threadIdx.x % 32;
  for (int row = 0; row < rows; row++) {
    int value = in[row * 32 + lane];
    unsigned kept = __nvvm_vote_ballot_sync(~0u, value != 0);
    if (value != 0)
      out[row * 32 + __builtin_popcount(kept & ((1u << lane) - 1))] = value;
  }
}
