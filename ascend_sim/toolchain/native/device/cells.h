// What a thread's access leaves behind. A shadow cell says who made it, where in the code, and at what time.
#pragma once

#include <algorithm>

#include "threads.h"

#pragma GCC visibility push(hidden)
namespace runtime::simt {

using Cell = uint64_t;
constexpr int SITE_SHIFT = 27, TIME_SHIFT = 39;
constexpr uint32_t POLLS_BEFORE_RESTING = 1280;

extern bool accessed;  // Since time last advanced.

inline uint32_t who_in(Cell cell) { return cell % (1 << SITE_SHIFT); }
inline uint32_t block_in(Cell cell) { return who_in(cell) / MOST_THREADS; }
inline Time time_in(Cell cell) { return cell >> TIME_SHIFT; }
inline Cell cell_for(const Site& site) { return Cell{now} << TIME_SHIFT | site.number << SITE_SHIFT | thread->who; }

inline uint8_t* marks_at(int64_t start) { return reinterpret_cast<uint8_t*>(BASE + MARKS_DISTANCE + start); }

// Is `old` empty, or before `later` by program order or its block's latest barrier? `shadow.cpp` has the other ways.
ALWAYS_INLINE bool is_plainly_before(Cell old, Cell later, Time barrier, bool on_chip) {
  bool same_block = on_chip || block_in(old) == block_in(later);
  return (same_block && time_in(old) < barrier) || !old || who_in(old) == who_in(later);
}

// Of two earlier readers, keep the one that is further from this one.
ALWAYS_INLINE void note_reader(Shadow& shadow, size_t at, Cell reader, Time barrier, bool on_chip) {
  Cell latest = std::exchange(shadow.reads[at], reader), &older = shadow.older_reads[at];
  if (is_plainly_before(latest, reader, barrier, on_chip)) return;
  if (block_in(latest) != block_in(reader) || is_plainly_before(older, reader, barrier, on_chip) ||
      who_in(older) / LANES == who_in(reader) / LANES) {
    older = latest;
  }
}

ALWAYS_INLINE void log_reader(Shadow& shadow, size_t at, Cell reader) {
  *shadow.log_next++ = {reader, uint32_t(at), team->barrier};
}

ALWAYS_INLINE void note_extent(Shadow& shadow, int64_t offset, int64_t size) {
  if (offset < shadow.lowest) shadow.lowest = offset;
  if (offset + size > shadow.highest) shadow.highest = offset + size;
}

ALWAYS_INLINE void count_access(Site& site, int kind, bool on_chip) {
  ++site.count;
  ++team->accesses[on_chip][kind & THREAD_ATOMIC ? 2 : kind & WRITE];
  accessed = true;
}

ALWAYS_INLINE bool reads_again(const Site& site, uint32_t seen) {
  return std::exchange(thread->recent[size_t(site.number) % std::size(thread->recent)], seen) == seen;
}

// A thread that keeps reading the same, and stores nothing, may be waiting for another.
ALWAYS_INLINE void count_polls(bool repeats, int kind, uint32_t weight) {
  if (repeats) {
    thread->polls += weight;
  } else {
    thread->polls = thread->has_polled = 0;
    progress += kind & WRITE;
  }
}

}  // namespace runtime::simt
#pragma GCC visibility pop
