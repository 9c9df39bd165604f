// SIMT threads. `threads.cpp` runs them, `meetings.cpp` lets waiting ones go on, `shadow.cpp` checks their accesses,
// and `thread_log.cpp` keeps what `device/threads/native.py` reads afterwards.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "runtime.h"

#pragma GCC visibility push(hidden)
namespace runtime::simt {

constexpr int LANES = 32, MOST_THREADS = 2048, MOST_WARPS = MOST_THREADS / LANES;
constexpr int SITE_FRAMES = 6, ACCESS_SITES = 1 << 12, MOST_SITES = 1 << 14;
constexpr int TILE_LEVELS = 12;  // A tile of level n has 2^n threads.
using Lanes = uint32_t;
using Time = uint32_t;  // Counts the synchronisations of the whole launch, in the order in which we ran them.

struct Allocation {
  int64_t start, end, slack, defined, read, written;
};

// One row of a queue of blocks. The first two words are given; the rest say what the block cost.
struct BlockRow {
  int64_t number, sampled_warps, warp_steps, longest_thread, barriers, warp_calls;
  int64_t accesses[2][3];  // In GM or UB: loads, stores and atomics.
};
struct BlockQueue {
  int64_t next, count;
  BlockRow rows[];
};

struct Setup {
  int64_t* mailbox;
  Allocation* allocations;
  int64_t allocation_count;
  const uintptr_t (*late)[SITE_FRAMES];
  int64_t late_count, shuffles, seed, uses_warps, hybrid, cores, ub_bytes, grid[3];
};

struct Task {
  void (*run)(const char*);
  const char* arguments;
  BlockQueue* queue;
  int64_t core_number;   // Of a vector function: stands for the block in the checks.
  const Time* finished;  // For each of `finished_count` cores, the time up to which its threads are known to be done.
  int64_t finished_count, size[3];
  int64_t conversions_choose, all_saturate;  // From the CTRL register.
};

// Until an array in GM is written, its reads can race with nothing. They wait in a log, and most are never needed.
struct LoggedRead {
  uint64_t reader;
  uint32_t piece;
  Time barrier;
};

// The latest write and two unordered reads of each piece of a memory.
struct Shadow {
  int64_t start = 0, bytes = 0;
  int64_t lowest = INT64_MAX, highest = 0;  // The offsets that have been written lie between these.
  int shift = 4;  // Pieces are as large as the narrowest access so far.
  uint64_t *writes = nullptr, *reads = nullptr, *older_reads = nullptr;
  uint64_t* plain_writes = nullptr;  // The write that came before the latest atomics.
  LoggedRead *log = nullptr, *log_next = nullptr, *log_end = nullptr;
  bool on_chip = false, defined = false, read = false, written = false, has_atomics = false;
};

using Runs = std::vector<std::pair<int64_t, int64_t>>;

// A place in the code. Python reads the words up to `count`.
struct Site {
  uintptr_t stack[SITE_FRAMES];
  int64_t kind, size, count;
  uint64_t key;
  int64_t number, late;
  int64_t low, high;  // The array that it touched last.
  Shadow* shadow;
  Runs* runs;
  uint64_t usual_bytes;  // An access that starts this near `low` may take the way of `usual_access.h`.
  int64_t bases[2];      // Of its last access, if that went by an index: see `fetch_ahead.h`.
};

// A call stack. Unoptimised code lies in source order, so positions can be compared.
struct Position {
  int depth;
  uintptr_t stack[15];
};

enum class Stop : uint8_t { loop, fence, exchange, turn, poll, volatile_poll, barrier, tile_barrier };

struct Fiber;
struct alignas(64) Thread {  // What every thread uses is in its first two cache lines.
  uint32_t who;  // The block's number, then 11 bits of the thread's.
  uint32_t index[3];
  Time acquired, heard;  // Of the latest flag seen: through an atomic or volatile access, or in any way.
  uint32_t polls, laps;
  uint64_t loop_ends;  // The blocks that it has jumped back from, by their low bits. A clash only costs a stop.
  bool sampled, has_polled;
  bool has_read_flag;  // Through a volatile pointer, since its last atomic.
  Stop stop;
  int64_t ticks;
  Fiber* fiber;  // Null before it starts and after it ends.
  int32_t open_frames;
  uint32_t recent[8];  // What it last read at some sites.
  uint32_t flags[4];   // Where its latest volatile reads were: one loop may watch several.
  void* point[5];
  Site* site;
  uint64_t value;
  int32_t argument, source;
  Time fenced_in_block;
  ascend_sim::Combine combine;
  Position position;
  struct { uintptr_t *frame, caller, block; } frames[12];  // The latest basic block of each open function.
};

struct Warp {
  Lanes all, ready, parked, resting, at_barrier;
  Lanes apart;  // Those that stayed parked when the running ones went on.
  bool sampled, in_step, has_pairs;
  int32_t step, samples;
  int64_t longest_lane;
  Time met;  // When all lanes last took part in a warp function.
  Time pairs[LANES][LANES];
};

struct SharedArray {
  int64_t declaration, declared_bytes, start, end;
};

// The threads that one core runs: a block, or a vector function.
struct Team {
  Core core;
  Task task;
  BlockRow* row;
  uint32_t block;
  int thread_count, warp_count, alive, cursor, stalled_rounds, rounds;
  int64_t progress_seen, alarm, ticks, ticks_at_entry;
  int64_t accesses[2][3];  // Of the block so far, for its row.
  Time barrier, tile_barriers[TILE_LEVELS][MOST_WARPS];
  Fiber* entered;
  Thread *running, *latest;
  Shadow ub;
  std::vector<SharedArray> arrays;
  std::map<std::pair<int64_t, int64_t>, Runs> footprints;  // By site and memory.
  uint8_t order[MOST_WARPS];
  Warp warps[MOST_WARPS];
  Thread threads[MOST_THREADS];
};

extern Setup setup;
extern Team* team;
extern int64_t progress;  // Rises with whatever could end another thread's wait.

inline int number_of(const Thread& one) { return one.who % MOST_THREADS; }
inline Warp& warp_of(const Thread& one) { return team->warps[number_of(one) / LANES]; }
inline int64_t ub_start() { return team->core.place * CORE_BYTES; }
inline Lanes bit_of(const Thread& one) { return Lanes{1} << number_of(one) % LANES; }
inline Thread* lanes_of(const Warp& warp) { return team->threads + (&warp - team->warps) * LANES; }

template <class Visit>
void each(const Warp& warp, Lanes lanes, Visit visit) {
  for (; lanes; lanes &= lanes - 1) visit(lanes_of(warp)[__builtin_ctz(lanes)]);
}

// meetings.cpp
bool release_earliest(Warp& warp);
bool open_barrier(Thread& first);
[[noreturn]] void report_divergence();

// threads.cpp
bool is_stuck(const Thread& waiter);
[[gnu::cold]] void rest(Stop why, void* frame, Site* site);
void maybe_switch(Site& site, void* frame);

// shadow.cpp
extern Time now;
extern bool unsettled;
Time advance_time();
[[gnu::cold]] void settle();
void note_fence(Thread& one, bool whole_device);
void forget_ranges();
void release(Shadow& shadow);
void open_shadows();
void close_shadows();

// thread_log.cpp
extern Site sites[MOST_SITES];
extern Site* site_slots[2 * MOST_SITES];
extern int access_sites;
[[gnu::cold]] Site& find_site(void* frame, int kind, uint64_t key);
void clear_log();
[[gnu::cold]] void report(const char* kind, const Site& site, uint32_t who, int64_t address = 0, int64_t other_site = 0,
            uint32_t other = 0);
[[gnu::cold]] void sample(Thread& one, const Site& site, int64_t detail);
void add_run(Runs& runs, int64_t start, int64_t end);

inline size_t slot_of(uint64_t key) { return key >> 49; }

// A hash of the call stack, so that a helper function's accesses belong to each of its callers.
inline uint64_t key_of(void* frame, int kind) {
  auto link = static_cast<uintptr_t*>(frame);
  uint64_t key = uint64_t(kind) << 48;
  int depth = 0;
  do {
    key = (key + link[1]) * 0x9E3779B97F4A7C15;
    link = reinterpret_cast<uintptr_t*>(link[0]);
  } while (module.holds(link[1]) && ++depth < SITE_FRAMES);
  return key;
}

inline Site* known_site(uint64_t key) {
  Site* site = site_slots[slot_of(key)];
  return site && site->key == key ? site : nullptr;
}

inline Site& site_at(void* frame, int kind) {
  uint64_t key = key_of(frame, kind);
  Site* site = known_site(key);
  return site ? *site : find_site(frame, kind, key);
}

}  // namespace runtime::simt
#pragma GCC visibility pop
