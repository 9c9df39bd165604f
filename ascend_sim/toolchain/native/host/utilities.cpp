// The toolkit's small host libraries, which need no device.
#include <acl/acl_prof.h>
#include <securec.h>

#include <cerrno>
#include <cstring>
#include <string_view>

extern "C" {

errno_t memset_s(void* dst, size_t room, int value, size_t count) {
  if (!dst || !room) return dst ? ERANGE : EINVAL;
  memset(dst, value, count > room ? room : count);
  return count > room ? ERANGE : EOK;
}

errno_t memmove_s(void* dst, size_t room, const void* src, size_t count) {
  if (!dst || !room) return dst ? ERANGE : EINVAL;
  if (!src || count > room) {
    memset(dst, 0, room);
    return src ? ERANGE : EINVAL;
  }
  memmove(dst, src, count);
  return EOK;
}

errno_t memcpy_s(void* dst, size_t room, const void* src, size_t count) { return memmove_s(dst, room, src, count); }

uint64_t aclprofStr2Id(const char* text) { return std::hash<std::string_view>{}(text ? text : ""); }
aclError aclprofRangePushEx(aclprofEventAttributes*) { return ACL_SUCCESS; }
aclError aclprofRangePop() { return ACL_SUCCESS; }
}
