// Kernels of the shapes that engines have. They need no HIP headers and no device library.
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, __SIZE_TYPE__, void*);

#ifndef BOUND
#define BOUND 256
#endif
#define DEVICE __attribute__((device))
#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, BOUND)))

DEVICE static int lane() { return __builtin_amdgcn_workitem_id_x(); }

KERNEL void scale(float* x, float by) { x[__builtin_amdgcn_workgroup_id_x() * BOUND + lane()] *= by; }

KERNEL void dot(const signed char* weights, const float* x, float* sums, int count) {
  float sum = 0;
  for (int i = lane(); i < count; i += BOUND) sum += weights[i] * x[i];
  sums[lane()] = sum;
}

// These two use scratch memory even when they are optimised.
KERNEL void histogram(const int* values, int* counts, int count) {
  int own[512] = {};
  for (int i = 0; i < count; ++i) ++own[values[i] & 511];
  counts[lane()] = own[values[lane()] & 511];
}

DEVICE __attribute__((noinline)) static int paths(int n) { return n < 2 ? 1 : paths(n - 1) + paths(n - 2); }

KERNEL void recursive(int* x) { x[lane()] = paths(x[lane()]); }
