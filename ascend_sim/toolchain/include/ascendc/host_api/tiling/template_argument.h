// Tiling templates: a kernel's template parameters, the combinations that are built, and the tiling key of each.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

enum { ASCENDC_TPL_UI_RANGE, ASCENDC_TPL_UI_LIST, ASCENDC_TPL_UI_MIX };
enum {
  ASCENDC_TPL_AIV_ONLY, ASCENDC_TPL_AIC_ONLY, ASCENDC_TPL_MIX_AIV_1_0, ASCENDC_TPL_MIX_AIC_1_0, ASCENDC_TPL_MIX_AIC_1_1,
  ASCENDC_TPL_MIX_AIC_1_2
};
enum {  // As `ge::DataType`.
  C_DT_FLOAT, C_DT_FLOAT16, C_DT_INT8, C_DT_INT32, C_DT_UINT8, C_DT_INT16 = 6, C_DT_UINT16, C_DT_UINT32, C_DT_INT64,
  C_DT_UINT64, C_DT_DOUBLE, C_DT_BOOL, C_DT_BF16 = 27
};

namespace ascend_sim {

// Says what is wrong with a tiling function's choice. The call then fails.
void refuse_tiling_key(const std::string& problem);

struct TemplateParameter {
  enum Role { NUMBER, TYPE, CORES, STRUCT };
  static constexpr uint64_t OF_INPUT = 1ULL << 62, OF_OUTPUT = 1ULL << 63;  // Among values, these tie a type to a tensor.

  TemplateParameter(const char* name, Role role, int bits, const std::vector<uint64_t>& given) : name(name), role(role), bits(bits) {
    for (uint64_t value : given) {
      if (value < OF_INPUT) values.push_back(value);
      else if (!tie) tie = value;
    }
  }

  // The mode comes first. Unless it is a list, the number of ranges follows, and then their ends.
  static std::vector<uint64_t> expand(const std::vector<uint64_t>& given) {
    std::vector<uint64_t> values;
    size_t at = given.at(0) == ASCENDC_TPL_UI_LIST ? 1 : 2;
    for (uint64_t range = 0; given[0] != ASCENDC_TPL_UI_LIST && range < given.at(1); ++range, at += 2) {
      for (uint64_t value = given.at(at); value <= given.at(at + 1) && values.size() <= 1 << 16; ++value) values.push_back(value);
    }
    return values.insert(values.end(), given.begin() + at, given.end()), values;
  }

  uint64_t position_of(uint64_t value) const { return std::find(values.begin(), values.end(), value) - values.begin(); }
  bool has(uint64_t value) const { return position_of(value) < values.size(); }

  std::string name;  // Empty for a kernel type that is no parameter.
  Role role;
  int bits;
  std::vector<uint64_t> values;
  uint64_t tie = 0;
};

using TemplateParameters = std::vector<TemplateParameter>;

// A selection's entries that are parameters of the kernel.
inline TemplateParameters parameters_in(TemplateParameters selection) {
  auto other = [](const TemplateParameter& each) { return each.name.empty() || each.role == each.STRUCT; };
  return selection.erase(std::remove_if(selection.begin(), selection.end(), other), selection.end()), selection;
}

// Each value's position in its declaration, in that parameter's bits. The first parameter has the lowest.
inline uint64_t encode(const TemplateParameters& declared, const std::vector<uint64_t>& values) {
  uint64_t key = 0;
  for (size_t at = declared.size(); at--;) key = key << declared[at].bits | declared[at].position_of(values[at]);
  return key;
}

template <class... Values>
uint64_t tiling_key(const TemplateParameters& declared, const std::vector<TemplateParameters>& selections, Values... given) {
  std::vector<uint64_t> values{static_cast<uint64_t>(given)...};
  auto allows = [](const TemplateParameter& parameter, uint64_t value) { return parameter.has(value); };
  for (const TemplateParameters& selection : selections) {
    TemplateParameters chosen = parameters_in(selection);
    if (std::equal(chosen.begin(), chosen.end(), values.begin(), values.end(), allows)) return encode(declared, values);
  }
  std::string problem = "no `ASCENDC_TPL_ARGS_SEL` has ";
  for (size_t at = 0; at < values.size() && at < declared.size(); ++at) {
    problem += (at ? ", " : "") + declared[at].name + " = " + std::to_string(values[at]);
  }
  if (values.size() != declared.size()) {
    problem = std::to_string(values.size()) + " template arguments are given, and " + std::to_string(declared.size()) + " are declared";
  }
  return refuse_tiling_key(problem), UINT64_MAX;
}

inline std::string template_problem(const TemplateParameters& declared, const TemplateParameters& chosen) {
  int bits = 0;
  for (size_t at = 0; at < declared.size(); ++at) {
    const TemplateParameter& each = declared[at];
    if ((bits += each.bits) > 64) return "the template parameters take more than the 64 bits of a tiling key";
    if (each.bits < 32 && each.values.size() > 1ULL << each.bits) return "`" + each.name + "` has more values than its bits can number";
    if (chosen.size() != declared.size() || chosen[at].name != each.name) {
      return "each `ASCENDC_TPL_ARGS_SEL` must list the parameters of `ASCENDC_TPL_ARGS_DECL`, in their order";
    }
    for (uint64_t value : chosen[at].values) {
      if (!each.has(value)) return std::to_string(value) + " is selected for `" + each.name + "`, but is not among its declared values";
    }
  }
  return "";
}

// As JSON, for the build: a line for each combination.
inline void print_choices(const TemplateParameters& declared, const std::vector<TemplateParameters>& selections) {
  for (const TemplateParameters& selection : selections) {
    TemplateParameters chosen = parameters_in(selection);
    std::string problem = template_problem(declared, chosen), tiling;
    if (!problem.empty()) return void(fprintf(stdout, "[\"error\",\"%s\"]\n", problem.c_str()));
    long long cores = -1;
    uint64_t count = 1;
    for (const TemplateParameter& each : chosen) count *= each.values.size();
    for (const TemplateParameter& each : selection) {
      if (each.role == each.STRUCT) tiling = each.name;
      if (each.role == each.CORES) cores = each.values.at(0);
    }
    for (uint64_t number = 0; number < count; ++number) {
      std::vector<uint64_t> values;
      std::string arguments;
      for (uint64_t at = 0, rest = number; at < chosen.size(); rest /= chosen[at++].values.size()) {
        const TemplateParameter& each = declared[at];
        values.push_back(chosen[at].values[rest % chosen[at].values.size()]);
        if (each.role == each.CORES) cores = values.back();
        arguments += ",[\"" + each.name + "\"," + std::to_string(values.back()) + (each.role == each.TYPE ? ",1,\"" : ",0,\"") +
                     (each.tie & each.OF_INPUT ? "input" : each.tie ? "output" : "") + "\"," + std::to_string(each.tie % each.OF_INPUT) + "]";
      }
      fprintf(stdout, "[\"choice\",%s,%lld,\"%s\"%s]\n", std::to_string(encode(declared, values)).c_str(), cores, tiling.c_str(), arguments.c_str());
    }
  }
}

}  // namespace ascend_sim

#define ASCEND_SIM_TPL(name, role, bits, ...) \
  ::ascend_sim::TemplateParameter(name, ::ascend_sim::TemplateParameter::role, bits, __VA_ARGS__)
#define ASCENDC_TPL_INPUT(index) (::ascend_sim::TemplateParameter::OF_INPUT | (index))
#define ASCENDC_TPL_OUTPUT(index) (::ascend_sim::TemplateParameter::OF_OUTPUT | (index))

#define ASCENDC_TPL_DATATYPE_DECL(name, ...) ASCEND_SIM_TPL(#name, TYPE, 8, {__VA_ARGS__})
#define ASCENDC_TPL_DTYPE_DECL(name, ...) ASCEND_SIM_TPL(#name, NUMBER, 8, {__VA_ARGS__})
#define ASCENDC_TPL_FORMAT_DECL(name, ...) ASCEND_SIM_TPL(#name, NUMBER, 8, {__VA_ARGS__})
#define ASCENDC_TPL_BOOL_DECL(name, ...) ASCEND_SIM_TPL(#name, NUMBER, 1, {__VA_ARGS__})
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) ASCEND_SIM_TPL(#name, CORES, 8, {__VA_ARGS__})
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) \
  ASCEND_SIM_TPL(#name, NUMBER, bits, ::ascend_sim::TemplateParameter::expand({__VA_ARGS__}))

#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_UINT_SEL(name, ...) ASCENDC_TPL_UINT_DECL(name, 0, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_SEL(type) ASCEND_SIM_TPL("", CORES, 0, {type})
#define ASCENDC_TPL_TILING_STRUCT_SEL(type) ASCEND_SIM_TPL(#type, STRUCT, 0, {})

#define ASCENDC_TPL_ARGS_DECL(type, ...) static const ::ascend_sim::TemplateParameters g_tilingDeclareParams{__VA_ARGS__}
#define ASCENDC_TPL_ARGS_SEL(...) ::ascend_sim::TemplateParameters{__VA_ARGS__}
#define ASCENDC_TPL_SEL(...) static const ::std::vector<::ascend_sim::TemplateParameters> g_tilingSelectParams{__VA_ARGS__}

#define GET_TPL_TILING_KEY(...) ::ascend_sim::tiling_key(g_tilingDeclareParams, g_tilingSelectParams, __VA_ARGS__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
