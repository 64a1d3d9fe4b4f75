// The numbers come from HIP's own header, so a wrong number in the product is refused.

#include <hip/hip_runtime_api.h>

#include "workgroup.hpp"

extern "C" [[gnu::visibility("default")]] hipError_t hipDeviceGetAttribute(
    int* pi, hipDeviceAttribute_t attr,
    int deviceId) {  // NOLINT(readability-identifier-naming): the header's names.
  if (attr != hipDeviceAttributeWarpSize && attr != hipDeviceAttributeIntegrated) {
    return hipErrorInvalidValue;
  }
  *pi = attr == hipDeviceAttributeWarpSize ? static_cast<int>(gfxcheck::executor::place.lanes) : 0;
  return hipSuccess;
}
