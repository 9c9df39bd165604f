// What the generated code of an operator package calls.
#pragma once

#include <string_view>

#include "../aclnn/acl_meta.h"
#include "../register/op_def_registry.h"

namespace ascend_sim {

void print_operators();  // As JSON, for the build.
bool add_kernel(const char* type, size_t row, uint64_t key, const char* function, std::string_view image);
ge::BaseCustomOp* node_of(const char* type);
aclnnStatus prepare_call(const char* type, std::vector<const aclTensor*> tensors, std::vector<double> attributes,
                         uint64_t* workspace_size, aclOpExecutor** executor);
aclnnStatus make_call(void* workspace, uint64_t workspace_size, aclOpExecutor* executor, aclrtStream stream);

}  // namespace ascend_sim
