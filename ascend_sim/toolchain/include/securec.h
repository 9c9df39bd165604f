// The bounds-checked copies that host code uses. With too little room they fail, and write nothing beyond it.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EOK 0
typedef int errno_t;

errno_t memcpy_s(void* dst, size_t room, const void* src, size_t count);
errno_t memmove_s(void* dst, size_t room, const void* src, size_t count);
errno_t memset_s(void* dst, size_t room, int value, size_t count);

#ifdef __cplusplus
}
#endif
