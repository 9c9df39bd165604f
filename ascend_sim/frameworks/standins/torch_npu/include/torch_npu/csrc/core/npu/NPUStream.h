// The stream that a binding launches on. The simulator keeps all of torch's tasks in one order.
#pragma once

#include "acl/acl.h"

namespace c10_npu {

struct NPUStream {
  aclrtStream stream(bool = true) const { return nullptr; }
  operator aclrtStream() const { return stream(); }
  void synchronize() const { aclrtSynchronizeStream(stream()); }
};

inline NPUStream getCurrentNPUStream(int = -1) { return {}; }

}  // namespace c10_npu
