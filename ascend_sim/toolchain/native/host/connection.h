// The host program's connection to the device, which is a process of its own.
#pragma once

#include <cstdint>
#include <string>

namespace host {

struct Reply {
  int64_t status, value;
};

// A JSON array that starts with the request's name. `device/acl.py` answers it.
class Request {
 public:
  explicit Request(const char* name) : json_(std::string("[\"") + name + '"') {}
  Request& add(int64_t number);
  Request& add(const void* pointer) { return add(reinterpret_cast<intptr_t>(pointer)); }
  Request& add_text(const std::string& text);  // As hexadecimal, so that any bytes will do.
  Reply send(const char* payload = nullptr, size_t size = 0);

 private:
  std::string json_;
};

template <class... Values>
Reply ask(const char* name, Values... values) {
  Request request(name);
  (request.add(values), ...);
  return request.send();
}

// GM is mapped here too, but elsewhere than on the device: a device pointer is no use to the host.
char* mapped(int64_t device_pointer);
bool is_device_pointer(const void* pointer);
int64_t device_view(const void* pointer);  // Of GM or of pinned host memory; 0 for other memory.

int image_number(const char* image);
void refuse_unlaunched_kernel();

extern thread_local int last_error;
extern std::string last_message;

}  // namespace host
