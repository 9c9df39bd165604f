// Tiling on the device. Here the host runs the function that the `OpDef` names, with the same results.
#pragma once

#include "op_def_registry.h"

namespace optiling {
struct DeviceOpImplRegister {
  DeviceOpImplRegister& Tiling(ge::graphStatus (*)(gert::TilingContext*)) { return *this; }
};
}  // namespace optiling

#define DEVICE_IMPL_OP_OPTILING(type) \
  [[maybe_unused]] static ::optiling::DeviceOpImplRegister type##_on_device = ::optiling::DeviceOpImplRegister()
