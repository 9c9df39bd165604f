// The older way to ask what aclrtGetHardwareSyncAddr gives.
#pragma once

#include "acl/acl.h"

using rtError_t = int32_t;
constexpr rtError_t RT_ERROR_NONE = 0;

inline rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* length) {
  if (length) *length = sizeof *address;
  return aclrtGetHardwareSyncAddr(reinterpret_cast<void**>(address));
}
