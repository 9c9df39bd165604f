// What the generated code of an operator package calls.
#pragma once

#include <string_view>

#include "../aclnn/acl_meta.h"
#include "../register/op_def_registry.h"

namespace ascend_sim {

struct PackagedKernel {
  size_t row;  // In the `DataType` lists.
  uint64_t key;
  const char* function;
  std::string_view image;
  aclrtFuncHandle handle = nullptr;
};

// A tensor, or an array that stands for one.
struct Argument {
  Argument(const aclTensor* tensor) : tensor(tensor) {}
  Argument(const aclIntArray* array);
  Argument(const aclFloatArray* array);
  Argument(const aclBoolArray* array);
  const aclTensor* tensor;
};

void print_operators();  // As JSON, for the build.
bool add_kernels(const char* type, const char* soc, std::vector<PackagedKernel> kernels);
ge::BaseCustomOp* node_of(const char* type);
aclnnStatus prepare_call(const char* type, std::vector<Argument> tensors, std::vector<Attribute> attributes,
                         uint64_t* workspace_size, aclOpExecutor** executor);
aclnnStatus make_call(const char* type, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                      aclrtStream stream);

}  // namespace ascend_sim
