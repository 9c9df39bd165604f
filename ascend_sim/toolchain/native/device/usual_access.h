// The way in for nearly all of a thread's accesses: those that are like their site's last, and plainly in order.
// It judges nothing. At the least doubt it leaves everything as it was, for the full check in `shadow.cpp`.
#pragma once

#include <cstring>

#include "cells.h"
#include "fetch_ahead.h"

#pragma GCC visibility push(hidden)
namespace runtime::simt {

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
  if (!ON_CHIP) fetch_ahead(site, start, SIZE);
  if (!(KIND & WRITE)) note_load(start, SIZE);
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
