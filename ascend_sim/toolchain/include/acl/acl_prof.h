// Marks for the vendor's profiler. It never runs here, so they succeed and nothing reads them.
#pragma once

#include "acl.h"

#ifdef __cplusplus
extern "C" {
#endif

struct aclprofEventAttributes;

uint64_t aclprofStr2Id(const char* text);
aclError aclprofRangePushEx(struct aclprofEventAttributes* attributes);
aclError aclprofRangePop(void);

#ifdef __cplusplus
}
#endif
