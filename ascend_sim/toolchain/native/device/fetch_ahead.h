// Threads run one at a time, so our own CPU would wait for each of their cache misses in turn. These are hints to it,
// and change no result.
#pragma once

#include <cstring>

#include "cells.h"

#pragma GCC visibility push(hidden)
namespace runtime::simt {

// One of them may be an index: in `out[index[i]] = x[i]`, the compiler chooses which comes last.
inline struct {
  int64_t start, size;
} latest_loads[2];

ALWAYS_INLINE void note_load(int64_t start, int64_t size) {
  latest_loads[1] = std::exchange(latest_loads[0], {start, size});
}

ALWAYS_INLINE void fetch(const Shadow& shadow, int64_t start) {
  __builtin_prefetch(reinterpret_cast<void*>(BASE + start));
  if (!shadow.written) return;
  int64_t at = (start - shadow.start) >> shadow.shift;
  __builtin_prefetch(shadow.writes + at);
  if (!shadow.defined) __builtin_prefetch(marks_at(start));
  if (!shadow.has_atomics) return;
  for (const Cell* column : {shadow.reads, shadow.older_reads, shadow.plain_writes}) __builtin_prefetch(column + at);
}

// What the same line will touch some threads from now: it goes by an index, or else probably straight on.
ALWAYS_INLINE void fetch_ahead(Site& site, int64_t start, int64_t size) {
  constexpr int THREADS_AHEAD = 8;
  int64_t step = THREADS_AHEAD;
#pragma GCC unroll 2
  for (int which = 0; which < 2; ++which) {
    auto index = [load = latest_loads[which]](int ahead) -> int64_t {
      int32_t value;
      memcpy(&value, reinterpret_cast<void*>(BASE + load.start + ahead * load.size), sizeof value);
      return value;
    };
    int64_t base = start - index(0) * size;
    if (std::exchange(site.bases[which], base) == base) step = index(THREADS_AHEAD) - index(0);
  }
  fetch(*site.shadow, start + step * size);
}

}  // namespace runtime::simt
#pragma GCC visibility pop
