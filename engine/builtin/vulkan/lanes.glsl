// The lane interface, for Vulkan. INTEGER_DOTS and MATRIX_UNITS say what the device offers.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#ifdef MATRIX_UNITS
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#endif

#define Address uint64_t
#define DEVICE
#define SHARED shared
#define UNROLL [[unroll]]
#define INOUT(Type) inout Type

#include "../kernels/arguments.hpp"

layout(local_size_x = threads) in;
layout(constant_id = 0) const uint chosen_variant = 0U;
layout(constant_id = 1) const uint lanes = 32U;

uint thread_index() { return gl_LocalInvocationID.x; }
uint group_x() { return gl_WorkGroupID.x; }
uint group_y() { return gl_WorkGroupID.y; }
uint group_z() { return gl_WorkGroupID.z; }
uint lane_count() { return lanes; }
uint lane_index() { return gl_SubgroupInvocationID; }
uint wave_index() { return gl_SubgroupID; }
uint reported_lane_count() { return gl_SubgroupSize; }
uint active_lane_count() { return subgroupBallotBitCount(subgroupBallot(true)); }

uint shuffle(uint word, uint lane) { return subgroupShuffle(word, lane); }
float other_half(float value, uint half_size) { return subgroupShuffleXor(value, half_size); }
float wave_sum(float value) { return subgroupAdd(value); }
float wave_max(float value) { return subgroupMax(value); }

layout(buffer_reference, buffer_reference_align = 1) buffer ByteAt { uint8_t value; };
layout(buffer_reference, buffer_reference_align = 1) buffer SignedByteAt { int8_t value; };
layout(buffer_reference, buffer_reference_align = 2) buffer ShortAt { uint16_t value; };
layout(buffer_reference, buffer_reference_align = 2) buffer SignedShortAt { int16_t value; };
layout(buffer_reference, buffer_reference_align = 4) buffer WordAt { uint value; };
layout(buffer_reference, buffer_reference_align = 4) buffer FloatAt { float value; };
layout(buffer_reference, buffer_reference_align = 16) buffer RunAt { uvec4 value; };

uint load_byte(Address at) { return uint(ByteAt(at).value); }
int load_signed_byte(Address at) { return int(SignedByteAt(at).value); }
uint load_short(Address at) { return uint(ShortAt(at).value); }
int load_signed_short(Address at) { return int(SignedShortAt(at).value); }
uint load_word(Address at) { return WordAt(at).value; }
float load_float(Address at) { return FloatAt(at).value; }
uvec4 load_run(Address at) { return RunAt(at).value; }
void store_short(Address at, uint value) { ShortAt(at).value = uint16_t(value); }
void store_word(Address at, uint value) { WordAt(at).value = value; }
void store_float(Address at, float value) { FloatAt(at).value = value; }
void store_run(Address at, uvec4 value) { RunAt(at).value = value; }

float low_half(uint word) { return unpackHalf2x16(word).x; }
float high_half(uint word) { return unpackHalf2x16(word).y; }
uint pack_half_pair(float low, float high) { return packHalf2x16(vec2(low, high)); }
vec4 signed_bytes(uint word) { return vec4(unpack8(int(word))); }
float signed_byte_of_short(uint word, uint which) { return vec2(unpack8(int16_t(word)))[which]; }

float dot_halves(uint left, uint right, float sum) {
  return fma(low_half(left), low_half(right), fma(high_half(left), high_half(right), sum));
}

#ifdef INTEGER_DOTS
// OpSDot on packed bytes. GLSL's own function for it needs a newer compiler than Debian's.
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4450)
int packed_dot(uint left, uint right, spirv_literal uint packing);

int dot_bytes(uint left, uint right, int sum) { return sum + packed_dot(left, right, 0U); }
#else
int dot_bytes(uint left, uint right, int sum) {
  ivec4 products = ivec4(unpack8(int(left))) * ivec4(unpack8(int(right)));
  return sum + products.x + products.y + products.z + products.w;
}
#endif

// Each byte of `indices` picks one of the table's 16.
uint look_up_bytes(uint indices, uvec4 table) {
  uint found = 0U;
  UNROLL for (int first = 0; first < 32; first += 8) {
    uint index = indices >> first;
    uvec2 pair = (index & 8U) == 0U ? table.xy : table.zw;
    found |= bitfieldExtract((index & 4U) == 0U ? pair.x : pair.y, int(index & 3U) * 8, 8) << first;
  }
  return found;
}

#ifdef MATRIX_UNITS
layout(constant_id = 2) const uint matrix_rows = 16U;
layout(constant_id = 3) const uint matrix_columns = 16U;
layout(constant_id = 4) const uint matrix_depth = 16U;

#define LeftMatrix coopmat<float16_t, gl_ScopeSubgroup, matrix_rows, matrix_depth, gl_MatrixUseA>
#define RightMatrix coopmat<float16_t, gl_ScopeSubgroup, matrix_depth, matrix_columns, gl_MatrixUseB>
#define SumMatrix coopmat<float, gl_ScopeSubgroup, matrix_rows, matrix_columns, gl_MatrixUseAccumulator>

#define HAS_MATRIX_PROBE
shared uvec4 repeated_pairs[2][32];

// An element of a product of depth 16, whose rows all repeat `left` and whose columns all repeat
// `right`, plus `sum`. The whole workgroup gives the same arguments.
float matrix_of_pairs(uint left, uint right, float sum) {
  if (thread_index() < 64U) {
    repeated_pairs[thread_index() / 32U][thread_index() % 32U] = uvec4(thread_index() < 32U ? left : right);
  }
  barrier();
  LeftMatrix rows;
  RightMatrix columns;
  coopMatLoad(rows, repeated_pairs[0], 0U, 2U, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(columns, repeated_pairs[1], 0U, 2U, gl_CooperativeMatrixLayoutColumnMajor);
  SumMatrix sums = SumMatrix(sum);
  UNROLL for (uint depth = 0U; depth < 16U; depth += matrix_depth) {
    sums = coopMatMulAdd(rows, columns, sums);
  }
  return sums[0];
}
#endif
