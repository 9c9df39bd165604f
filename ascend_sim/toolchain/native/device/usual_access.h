// The way in for nearly all of a thread's accesses: those that are like their site's last, and plainly in order.
// It judges nothing. At the least doubt it leaves everything as it was, for the full check in `shadow.cpp`.
#pragma once

#include <cstring>

#include "cells.h"

#pragma GCC visibility push(hidden)
namespace runtime::simt {

inline struct {
  const char* address = reinterpret_cast<const char*>(BASE);
  int64_t size = 0;
} latest_load;

// With `x[index[i]]`, each thread in turn would wait for our own memory. Fetch what a later thread will ask for.
template <int SIZE, int KIND>
ALWAYS_INLINE void prefetch_if_indexed(Site& site, int64_t start) {
  constexpr int THREADS_AHEAD = 8;
  auto index = [](int ahead) { return *reinterpret_cast<const int32_t*>(latest_load.address + ahead * latest_load.size); };
  int64_t base = start - int64_t{index(0)} * SIZE;
  if (std::exchange(site.indexed_from, base) != base) return;
  int64_t next = base + int64_t{index(THREADS_AHEAD)} * SIZE;
  __builtin_prefetch(reinterpret_cast<void*>(BASE + next));
  if (!site.shadow->written) return;
  __builtin_prefetch(site.shadow->writes + (next - site.shadow->start) / SIZE);
  __builtin_prefetch(marks_at(next));
}

template <int SIZE, int KIND, bool ON_CHIP>
ALWAYS_INLINE bool note_if_in_order(Site& site, int64_t start) {
  Shadow& shadow = *site.shadow;
  size_t at = size_t(start - shadow.start) / SIZE;
  Cell mine = cell_for(site);
  auto is_past = [&](Cell old) { return is_plainly_before(old, mine, team->barrier, ON_CHIP); };
  if constexpr (KIND & WRITE) {
    if (!is_past(shadow.writes[at])) return false;
    if (shadow.read && shadow.reads[at] && !(is_past(shadow.reads[at]) && is_past(shadow.older_reads[at]))) return false;
    shadow.writes[at] = mine;
    if (!ON_CHIP) note_extent(shadow, at * SIZE, SIZE);
  } else if (thread->polls >= POLLS_BEFORE_RESTING || (!shadow.defined && *marks_at(start))) {
    return false;
  } else if (ON_CHIP || shadow.written) {
    if (!is_past(shadow.writes[at])) return false;
    note_reader(shadow, at, mine, team->barrier, ON_CHIP);
  } else {
    if (shadow.log_next + 1 == shadow.log_end) return false;
    log_reader(shadow, at, mine);
  }
  count_access(site, KIND, ON_CHIP);
  count_polls(!(KIND & WRITE) && reads_again(site, start), KIND, 1);
  if (!ON_CHIP) __builtin_prefetch(reinterpret_cast<void*>(BASE + start + 64));
  if (KIND & WRITE) __builtin_prefetch(shadow.writes + at + 8);
  if (!ON_CHIP) prefetch_if_indexed<SIZE, KIND>(site, start);
  if (!(KIND & WRITE) && SIZE >= 4) latest_load = {reinterpret_cast<const char*>(BASE + start), SIZE};
  if (KIND & WRITE && !shadow.defined) memset(marks_at(start), 0, SIZE);
  return true;
}

template <int SIZE, int KIND>
ALWAYS_INLINE Site* usual_site(int64_t start, void* frame) {
  if (start % SIZE || building || unsettled || thread->sampled) return nullptr;
  Site* site = known_site(key_of(frame, KIND | THREAD_ALIGNED));
  return site && uint64_t(start - site->low) < site->usual_bytes ? site : nullptr;
}

}  // namespace runtime::simt
#pragma GCC visibility pop
