#pragma once

namespace Catlass {

enum class Status { kSuccess, kInvalid };

}  // namespace Catlass
