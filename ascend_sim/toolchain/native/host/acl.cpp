// The ACL calls. Each forwards to the device; only the bytes of a blocking copy move here.
#include <acl/acl.h>
#include <ascend_sim/numbers.h>

#include <cstring>
#include <filesystem>
#include <sstream>
#include <utility>

#include "connection.h"

using host::ask;
using host::store;

namespace {

char* reachable(const void* pointer) {
  return host::is_device_pointer(pointer) ? host::mapped(reinterpret_cast<intptr_t>(pointer)) : (char*)pointer;
}

// A call after which queued copies may be complete.
template <class... Values>
host::Reply wait_in(const char* name, Values... values) {
  host::lift_guards();
  return ask(name, values...);
}

constexpr int64_t AT_ONCE = -1;

// The device answers 1 if it is for us to move the bytes, now.
aclError copy(void* dst, size_t most, const void* src, size_t count, aclrtMemcpyKind kind, int64_t stream) {
  auto [status, ours, _] = ask("copy", dst, host::device_view(dst), (int64_t)most, src, host::device_view(src),
                               (int64_t)count, (int64_t)kind, stream);
  if (!status && ours) {
    host::lift_guards();
    memmove(reachable(dst), reachable(src), count);
  } else if (!status && stream != AT_ONCE) {
    host::guard(src, count, false);
    host::guard(dst, count, true);
  }
  return status;
}

aclError fill(void* dst, size_t most, int32_t value, size_t count, int64_t stream) {
  auto [status, ours, _] = ask("fill", dst, host::device_view(dst), (int64_t)most, (int64_t)value, (int64_t)count, stream);
  if (!status && ours) memset(dst, value, count);
  return status;
}

}  // namespace

extern "C" {

aclError aclInit(const char*) { return ask("init").status; }
aclError aclFinalize() { return wait_in("finalize").status; }
const char* aclGetRecentErrMsg() { return host::last_error ? host::last_message : nullptr; }
aclError aclrtGetLastError(aclrtLastErrLevel) { return std::exchange(host::last_error, 0); }
aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return host::last_error; }

aclError aclrtSetDevice(int32_t id) { return ask("set_device", (int64_t)id).status; }
aclError aclrtGetDevice(int32_t* id) { return store(id, ask("get_device")); }
aclError aclrtResetDevice(int32_t id) { return wait_in("reset_device", (int64_t)id).status; }
aclError aclrtResetDeviceForce(int32_t id) { return aclrtResetDevice(id); }
aclError aclrtGetRunMode(aclrtRunMode* mode) { return store(mode, {0, ACL_HOST}); }
aclError aclrtGetDeviceCount(uint32_t* count) { return store(count, ask("device_count")); }
// The registers behind cross-core flags. Ours need no address, so a program only ever passes this one on.
aclError aclrtGetHardwareSyncAddr(void** address) { return store(address, {0, 1 << 20}); }
aclError aclrtGetDeviceInfo(uint32_t id, aclrtDevAttr attribute, int64_t* value) {
  return store(value, ask("core_count", (int64_t)id, (int64_t)(attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM)));
}
const char* aclrtGetSocName() {
  static const std::string name = ask("soc_name").text;
  return name.c_str();
}
aclError aclrtSynchronizeDevice() { return wait_in("synchronize_device").status; }
aclError aclrtCreateContext(aclrtContext* context, int32_t id) { return store(context, ask("create_context", (int64_t)id)); }
aclError aclrtDestroyContext(aclrtContext) { return wait_in("finalize").status; }

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy) {
  return store(pointer, ask("malloc", (int64_t)size));
}
aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy) {
  return store(pointer, ask("malloc_align32", (int64_t)size));
}
aclError aclrtFree(void* pointer) { return wait_in("free", pointer).status; }
aclError aclrtMallocHost(void** pointer, size_t size) {
  auto [status, address, _] = ask("malloc_host", (int64_t)size);
  if (!status) ask("pinned_view", reinterpret_cast<intptr_t>(host::mapped(address)) - address);
  return store(pointer, {status, reinterpret_cast<intptr_t>(host::mapped(address))});
}
aclError aclrtFreeHost(void* pointer) { return wait_in("free_host", pointer, host::device_view(pointer)).status; }

aclError aclrtMemcpy(void* dst, size_t most, const void* src, size_t count, aclrtMemcpyKind kind) {
  return copy(dst, most, src, count, kind, AT_ONCE);
}
aclError aclrtMemcpyAsync(void* dst, size_t most, const void* src, size_t count, aclrtMemcpyKind kind, aclrtStream stream) {
  return copy(dst, most, src, count, kind, reinterpret_cast<intptr_t>(stream));
}
aclError aclrtMemset(void* dst, size_t most, int32_t value, size_t count) { return fill(dst, most, value, count, AT_ONCE); }
aclError aclrtMemsetAsync(void* dst, size_t most, int32_t value, size_t count, aclrtStream stream) {
  return fill(dst, most, value, count, reinterpret_cast<intptr_t>(stream));
}

aclError aclrtCreateStream(aclrtStream* stream) { return store(stream, ask("create_stream")); }
aclError aclrtDestroyStream(aclrtStream stream) { return wait_in("destroy_stream", stream).status; }
aclError aclrtSynchronizeStream(aclrtStream stream) { return wait_in("synchronize_stream", stream).status; }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) { return aclrtSynchronizeStream(stream); }
aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) { return store(status, wait_in("stream_query", stream)); }
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) { return ask("wait_event", stream, event).status; }

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) {
  return ask("capture_begin", stream, (int64_t)mode).status;
}
aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* graph) { return store(graph, ask("capture_end", stream)); }
aclError aclmdlRIExecuteAsync(aclmdlRI graph, aclrtStream stream) { return ask("execute_graph", graph, stream).status; }
aclError aclmdlRIDebugJsonPrint(aclmdlRI graph, const char* path, uint32_t) {
  return ask("describe_graph", graph, std::filesystem::absolute(path).string()).status;
}
aclError aclmdlRIDestroy(aclmdlRI graph) { return ask("destroy_graph", graph).status; }

aclError aclrtCreateEvent(aclrtEvent* event) { return store(event, ask("create_event")); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtDestroyEvent(aclrtEvent event) { return ask("destroy_event", event).status; }
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) { return ask("record_event", event, stream).status; }
aclError aclrtSynchronizeEvent(aclrtEvent event) { return wait_in("synchronize_event", event).status; }
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return store(status, wait_in("query_event_status", event));
}
aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  auto [status, nanoseconds, _] = ask("nanoseconds_between", start, end);
  if (!status && milliseconds) *milliseconds = nanoseconds / 1e6;
  return milliseconds ? status : ACL_ERROR_INVALID_PARAM;
}

bool ascend_sim_ask_host(const char* query, const char* names, const int64_t* numbers, int count, int32_t* answer, int room) {
  host::Request request("query");
  request.add(std::string(query)).add(std::string(names));
  for (int at = 0; at < count; ++at) request.add(numbers[at]);
  host::Reply reply = request.send();
  if (reply.status) return false;
  std::istringstream words(reply.text);
  for (int32_t number; room-- && words >> number;) *answer++ = number;
  return true;
}

float aclFloat16ToFloat(aclFloat16 value) { return half::from_bits(value); }
aclFloat16 aclFloatToFloat16(float value) { return half(value).bits; }
}
