// A kernel's host stub stages its arguments; the <<<...>>> that follows claims and sends them.
#include <cstdlib>
#include <utility>
#include <vector>

#include <ascend_sim/record_api.h>

#include "connection.h"

namespace {

struct Call {
  const char* image;
  const char* kernel;
  std::string arguments;
};
thread_local bool is_staged;
// Working out one launch's configuration may make others. Never freed: a static's destructor may launch.
thread_local std::vector<Call>& calls = *new std::vector<Call>;

[[noreturn]] void refuse(const char* request) {
  host::ask(request);
  exit(1);
}

}  // namespace

void host::refuse_unlaunched_kernel() {
  if (std::exchange(is_staged, false)) refuse("unlaunched");
}

extern "C" {

void ascend_sim_stage(const char* image, const char* kernel, const char* arguments, size_t size) {
  host::refuse_unlaunched_kernel();
  calls.push_back({image, kernel, {arguments, size}});
  is_staged = true;
}

void ascend_sim_claim() {
  if (!std::exchange(is_staged, false)) refuse("not_a_kernel");
}

void ascend_sim_launch(const int64_t (*configuration)[3], int count) {
  Call call = std::move(calls.back());
  calls.pop_back();
  host::Request request("launch");
  request.add(host::image_number(call.image)).add(std::string(call.kernel));
  for (int item = 0; item < count; ++item) {
    for (int64_t word : configuration[item]) request.add(word);
  }
  request.send(call.arguments.data(), call.arguments.size());
}

// Device functions are compiled for the host too, so these must exist. Calling one is a mistake.
char* ascend_sim_chip;
int64_t block_idx, block_num;
void ascend_sim_begin(const char*) { refuse("device_call"); }
void ascend_sim_access(const volatile void*, size_t, bool, bool) { refuse("device_call"); }
void ascend_sim_reference(const volatile void*) { refuse("device_call"); }
int64_t ascend_sim_sub_block() { refuse("device_call"); }
int64_t ascend_sim_sub_blocks() { refuse("device_call"); }
bool ascend_sim_is_cube() { refuse("device_call"); }
int64_t ascend_sim_shared_array(int64_t, int64_t) { return -1; }
}
