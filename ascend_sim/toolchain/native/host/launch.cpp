// A kernel's host stub stages its arguments; the <<<...>>> that follows sends them.
#include <cstdlib>
#include <utility>

#include <ascend_sim/record_api.h>

#include "connection.h"

namespace {

struct Staged {
  const char* image;
  const char* kernel;
  char* arguments;
  size_t size;
};
thread_local Staged staged;

[[noreturn]] void refuse(const char* request) {
  host::ask(request);
  exit(1);
}

}  // namespace

void host::refuse_unlaunched_kernel() {
  if (std::exchange(staged.kernel, nullptr)) refuse("unlaunched");
}

extern "C" {

void ascend_sim_stage(const char* image, const char* kernel, const char* arguments, size_t size) {
  host::refuse_unlaunched_kernel();
  staged = {image, kernel, static_cast<char*>(realloc(staged.arguments, size + 1)), size};
  std::char_traits<char>::copy(staged.arguments, arguments, size);
}

void ascend_sim_launch(const int64_t (*configuration)[3], int count) {
  if (!staged.kernel) refuse("not_a_kernel");
  host::Request request("launch");
  request.add(host::image_number(staged.image)).add_text(std::exchange(staged.kernel, nullptr));
  for (int item = 0; item < count; ++item) {
    for (int64_t word : configuration[item]) request.add(word);
  }
  request.send(staged.arguments, staged.size);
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
}
