// The host program's connection to the device, which is a process of its own.
#pragma once

#include <acl/acl.h>

#include <cstdint>
#include <string>

namespace host {

struct Reply {
  int64_t status, value;
  std::string text = {};
};

// A JSON array that starts with the request's name. `device/acl.py` answers it.
class Request {
 public:
  explicit Request(const char* name) : json_(std::string("[\"") + name + '"') {}
  Request& add(int64_t number);
  Request& add(const void* pointer) { return add(reinterpret_cast<intptr_t>(pointer)); }
  Request& add(const std::string& text);  // As hexadecimal, so that any bytes will do.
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

template <class T>
int store(T* out, Reply reply) {
  if (!out) return ACL_ERROR_INVALID_PARAM;
  if (!reply.status) *out = (T)reply.value;
  return reply.status;
}

// GM is mapped here too, but elsewhere than on the device: a device pointer is no use to the host.
char* mapped(int64_t device_pointer);
bool is_device_pointer(const void* pointer);
int64_t device_view(const void* pointer);  // Of GM or of pinned host memory; 0 for other memory.

// Pinned memory is closed to the host while a queued copy is to use it, so that we see it being used too early.
void guard(const void* start, size_t size, bool is_destination);
void lift_guards();

int image_number(const char* image);
void refuse_unlaunched_kernel();

extern thread_local int last_error;
extern thread_local char last_message[1024];
extern volatile bool waiting, out_of_time;  // For the device's answer; and told to stop meanwhile.

}  // namespace host
