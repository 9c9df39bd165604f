// A call of a packaged operator, whichever way it comes: by aclnn, by GE or from a single-operator model.
#pragma once

#include <ascend_sim/package.h>

#include <map>

namespace host {

constexpr aclnnStatus NULL_POINTER = 161001, INVALID_PARAMETER = 161002;

struct OperatorCall {
  // Runs the tiling function, and chooses the kernel. `values` are what the host knows of some inputs, by position.
  aclnnStatus prepare(const std::map<size_t, std::vector<uint8_t>>& values = {});
  aclnnStatus launch(void* workspace, aclrtStream stream);
  aclnnStatus launch_in_own_workspace(aclrtStream stream);

  std::string type;
  std::vector<gert::Tensor> tensors;  // The inputs, then the outputs.
  std::vector<ascend_sim::Attribute> attributes;
  gert::TilingContext context = {};
  aclrtFuncHandle kernel = nullptr;
};

const ops::OpDef* definition_of(const std::string& type);
const ops::OpParamDef& parameter(const ops::OpDef& definition, size_t at);  // Counting the inputs first.
std::vector<std::string> files_in(const std::string& folder, const char* pattern);
void load_installed_package_with(const std::string& type);
void* on_device(const std::vector<uint8_t>& data);
std::string described(const gert::Tensor& tensor);

// Makes a finding at the caller's line.
aclnnStatus refuse(const std::string& type, const std::string& problem, aclnnStatus status = INVALID_PARAMETER);

}  // namespace host
