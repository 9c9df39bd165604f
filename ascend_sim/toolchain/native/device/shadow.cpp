// Checks each access of a thread as it is made: bounds, alignment, unwritten data and races.
//
// The rule for races between threads lives here alone. A shadow cell says who made an access, where in the
// code, and at what time. `is_ordered` says whether something has put that access before the running thread.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "threads.h"

namespace runtime::simt {

Time now;
bool unsettled;

namespace {

using Cell = uint64_t;
constexpr int SITE_SHIFT = 27, TIME_SHIFT = 39;
constexpr int SYNCHRONISING = THREAD_ATOMIC | VOLATILE;
constexpr uint32_t POLLS_BEFORE_RESTING = 1280, VOLATILE_POLL = 32;

uint32_t who_in(Cell cell) { return cell % (1 << SITE_SHIFT); }
uint32_t block_in(Cell cell) { return who_in(cell) / MOST_THREADS; }
Site& site_in(Cell cell) { return sites[(cell >> SITE_SHIFT) % ACCESS_SITES]; }
Time time_in(Cell cell) { return cell >> TIME_SHIFT; }

std::vector<Shadow> gm;
bool accessed;  // Since time last advanced.

// For each block that has used a fence, the time up to which it covers all threads, and then each thread.
std::unordered_map<uint32_t, std::vector<Time>> fenced;

// Two unordered stores are harmless if they store the same, which shows only after the second.
struct {
  Cell earlier, later;
  int64_t start, size;
  char before[32];
} overwrite;

// `barrier` is the time of the reader's latest. Of two earlier readers, keep the one that is further from this one.
__attribute__((always_inline)) inline void note_reader(Shadow& shadow, size_t at, Cell reader, Time barrier) {
  auto is_past = [&](Cell old) {
    bool same_block = shadow.on_chip || block_in(old) == block_in(reader);
    return !old || who_in(old) == who_in(reader) || (same_block && time_in(old) < barrier);
  };
  Cell latest = std::exchange(shadow.reads[at], reader), &older = shadow.older_reads[at];
  if (is_past(latest)) return;
  if (block_in(latest) != block_in(reader) || is_past(older) || who_in(older) / LANES == who_in(reader) / LANES) {
    older = latest;
  }
}

__attribute__((noinline)) void note_logged_reads(Shadow& shadow) {
  constexpr size_t AHEAD = 16;  // So that their cache misses overlap.
  for (const LoggedRead* read = shadow.log; read < shadow.log_next; ++read) {
    if (read + AHEAD < shadow.log_next) {
      __builtin_prefetch(shadow.reads + read[AHEAD].piece, 1);
      __builtin_prefetch(shadow.older_reads + read[AHEAD].piece, 1);
    }
    note_reader(shadow, read->piece, read->reader, read->barrier);
  }
  shadow.log_next = shadow.log;
}

size_t cell_count(const Shadow& shadow) { return (shadow.bytes >> shadow.shift) + 1; }
size_t log_length(const Shadow& shadow) { return shadow.on_chip ? 0 : std::max<size_t>(cell_count(shadow), 1024); }
size_t mapped_bytes(const Shadow& shadow) {
  return 4 * sizeof(Cell) * cell_count(shadow) + sizeof(LoggedRead) * log_length(shadow);
}

__attribute__((noinline, cold)) void refine(Shadow& shadow, int shift) {
  note_logged_reads(shadow);
  Shadow old = shadow;
  shadow.shift = shift;
  size_t bytes = mapped_bytes(shadow), cells = cell_count(shadow);
  void* area = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (area == MAP_FAILED) {
    shadow = old;
    fault("threads.no_memory", bytes);
  }
  if (!shadow.on_chip && bytes < size_t{1} << 30) madvise(area, bytes, MADV_HUGEPAGE);
  shadow.writes = static_cast<Cell*>(area);
  shadow.reads = shadow.writes + cells;
  shadow.older_reads = shadow.reads + cells;
  shadow.plain_writes = shadow.older_reads + cells;
  shadow.log = shadow.log_next = reinterpret_cast<LoggedRead*>(shadow.plain_writes + cells);
  shadow.log_end = shadow.log + log_length(shadow);
  for (auto [column, used] : {std::pair{&Shadow::writes, old.written}, {&Shadow::reads, old.read},
                              {&Shadow::older_reads, old.read}, {&Shadow::plain_writes, old.has_atomics}}) {
    for (size_t at = 0; used && at < cells; ++at) {
      if (Cell cell = (old.*column)[at >> (old.shift - shift)]) (shadow.*column)[at] = cell;
    }
  }
  release(old);
}

bool is_fenced(Cell old) {
  uint32_t number = who_in(old) % MOST_THREADS;
  if (block_in(old) == team->block && time_in(old) < team->threads[number].fenced_in_block) return true;
  auto found = fenced.find(block_in(old));
  if (found == fenced.end()) return false;
  const auto& times = found->second;
  return time_in(old) < times[0] || (number + 1 < times.size() && time_in(old) < times[number + 1]);
}

__attribute__((noinline)) bool is_ordered_otherwise(Cell old) {
  Time time = time_in(old);
  if (block_in(old) == team->block) {
    uint32_t mine = number_of(*thread), theirs = who_in(old) % MOST_THREADS;
    const Warp& warp = warp_of(*thread);
    if (mine / LANES == theirs / LANES &&
        (time < warp.met || (warp.has_pairs && time < warp.pairs[mine % LANES][theirs % LANES]))) {
      return true;
    }
    for (int level = 6; level < TILE_LEVELS && team->row->barriers; ++level) {
      if (mine >> level == theirs >> level && time < team->tile_barriers[level][mine >> level]) return true;
    }
  } else if (block_in(old) < team->task.finished_count && time < team->task.finished[block_in(old)]) {
    return true;
  }
  return time < thread->acquired && is_fenced(old);
}

inline bool is_ordered(Cell old, bool on_chip) {
  if (!old || who_in(old) == thread->who) return true;
  if (on_chip || block_in(old) == team->block) return time_in(old) < team->barrier || is_ordered_otherwise(old);
  return (thread->acquired || team->task.finished_count) && is_ordered_otherwise(old);
}

// `old` and `mine` touch the same bytes in no fixed order, and one of them writes.
__attribute__((noinline, cold)) void conflict(Cell old, Cell mine, int64_t start, int64_t size) {
  Site &earlier = site_in(old), &site = site_in(mine);
  bool same_warp = who_in(old) / LANES == thread->who / LANES;
  bool atomic = (earlier.kind | site.kind) & THREAD_ATOMIC, both_write = earlier.kind & site.kind & WRITE;
  const char* kind = "race";
  if (same_warp && !(earlier.kind & WRITE) && team->threads[who_in(old) % MOST_THREADS].has_polled &&
      warp_of(*thread).resting >> who_in(old) % LANES & 1) {
    return report("waits for its warp", earlier, who_in(old), 0, 0, thread->who);
  }
  if (earlier.kind & SYNCHRONISING && site.kind & SYNCHRONISING) {
    if (atomic || (!same_warp && !both_write)) return;
    kind = "volatile race";
  } else if (atomic || (earlier.kind & VOLATILE && !(earlier.kind & WRITE)) ||
             (site.kind & VOLATILE && !(site.kind & WRITE)) || (thread->has_polled && !(site.kind & WRITE))) {
    bool announced = !atomic && earlier.kind & WRITE && time_in(old) <= thread->acquired;
    kind = announced ? "unfenced" : "plain flag";
  } else if (time_in(old) < thread->heard && is_fenced(old)) {
    kind = "handed over";
  } else if (both_write && size <= int64_t(sizeof overwrite.before)) {
    overwrite = {old, mine, start, size, {}};
    memcpy(overwrite.before, reinterpret_cast<void*>(BASE + start), size);
    unsettled = true;
    return;
  }
  report(kind, site, thread->who, start, earlier.number, who_in(old));
}

__attribute__((noinline, cold)) void hear(Cell written, int kind) {
  thread->heard = std::max(thread->heard, time_in(written));
  if (kind & SYNCHRONISING && site_in(written).kind & SYNCHRONISING) {
    thread->acquired = std::max(thread->acquired, time_in(written));
  }
}

__attribute__((always_inline)) inline void check_races(Shadow& shadow, const Site& site, int kind, int64_t start,
                                                       int64_t size) {
  int64_t offset = start - shadow.start;
  if (!shadow.writes || (offset | size) & ((1 << shadow.shift) - 1)) {
    refine(shadow, std::min(shadow.shift, __builtin_ctzll(offset | size)));
  }
  Cell mine = Cell{now} << TIME_SHIFT | Cell(site.number) << SITE_SHIFT | thread->who, rival = 0;
  bool on_chip = shadow.on_chip, writes = kind & WRITE, reads = !writes || kind & THREAD_ATOMIC;
  accessed = true;
  if (!shadow.written && !on_chip) {
    if (!writes && size >> shadow.shift == 1) {
      shadow.read = true;
      *shadow.log_next++ = {mine, uint32_t(offset >> shadow.shift), team->barrier};
      if (shadow.log_next == shadow.log_end) note_logged_reads(shadow);
      return;
    }
    if (writes) note_logged_reads(shadow);
  }
  auto check_piece = [&](size_t at) __attribute__((always_inline)) {
    if (shadow.written && !is_ordered(shadow.writes[at], on_chip)) {
      rival = shadow.writes[at];
      if (reads) hear(rival, kind);
    } else if (kind & SYNCHRONISING && reads && shadow.written && shadow.writes[at]) {
      hear(shadow.writes[at], kind);
    }
    if (shadow.read && (writes || shadow.has_atomics)) {
      for (Cell reader : {shadow.reads[at], shadow.reads[at] ? shadow.older_reads[at] : 0}) {
        bool matters = reader && (writes || site_in(reader).kind & WRITE);
        bool excused = matters && kind & site_in(reader).kind & THREAD_ATOMIC;
        if (matters && !excused && reader != rival && !is_ordered(reader, on_chip)) conflict(reader, mine, start, size);
      }
    }
    if (shadow.has_atomics || kind & THREAD_ATOMIC) {
      Cell &plain = shadow.plain_writes[at], last = shadow.writes[at];
      if (!is_ordered(plain, on_chip)) conflict(plain, mine, start, size);
      if (writes && !(kind & THREAD_ATOMIC)) plain = 0;
      if (kind & THREAD_ATOMIC && last && !(site_in(last).kind & SYNCHRONISING)) plain = last;
    }
    // An atomic is kept among the readers too, so that the next one does not hide it.
    if (reads) note_reader(shadow, at, mine, team->barrier);
    if (writes) shadow.writes[at] = mine;
  };
  size_t first = offset >> shadow.shift, count = size >> shadow.shift;
  if (__builtin_expect(count == 1, 1)) {  // Apart from the loop, which would keep everything on the stack.
    check_piece(first);
  } else {
    for (size_t at = first; at < first + count; ++at) check_piece(at);
  }
  if (rival) conflict(rival, mine, start, size);
  shadow.read |= reads;
  shadow.written |= writes;
  if (writes) shadow.lowest = std::min(shadow.lowest, offset), shadow.highest = std::max(shadow.highest, offset + size);
  if (kind & THREAD_ATOMIC) shadow.has_atomics = true;
}

// Find the array that an access lies in. Reports it if there is none.
__attribute__((noinline)) bool locate(Site& site, int64_t start, int64_t size) {
  if (size < 0 || size > GM_END - start) fault("fault.address", BASE + GM_END);
  site.size = size;
  const char* problem = "out of bounds";
  auto enter = [&](Shadow& shadow, int64_t low, int64_t high) {
    if (start < low || start + size > high) return false;
    site.shadow = &shadow;
    site.low = low;
    site.high = high;
    if (setup.hybrid) site.runs = &team->footprints[{site.number, shadow.start}];
    return true;
  };
  if (start >= GM_START) {
    auto after = std::upper_bound(gm.begin(), gm.end(), start, [](int64_t at, Shadow& one) { return at < one.start; });
    if (after != gm.begin()) {
      const Allocation& home = setup.allocations[after - gm.begin() - 1];
      if (enter(after[-1], home.start, home.end)) return true;
      if (start + size <= home.end + home.slack) problem = "in padding";
    }
  } else if (setup.hybrid) {
    if (enter(team->ub, ub_start(), ub_start() + setup.ub_bytes)) return true;
  } else {
    for (const SharedArray& array : team->arrays) {
      if (enter(team->ub, ub_start() + array.start, ub_start() + array.end)) return true;
    }
  }
  report(problem, site, thread->who, start, 0, team->core.place);
  return false;
}

// A thread that keeps reading the same, and stores nothing, may be waiting for another.
__attribute__((always_inline)) inline void notice_polling(Site& site, int kind, int64_t start, void* frame) {
  Thread& me = *thread;
  uint32_t seen = start;
  if (kind & THREAD_ATOMIC) seen ^= *reinterpret_cast<uint16_t*>(BASE + start) << 16;
  bool stores = (kind & (WRITE | THREAD_ATOMIC)) == WRITE;
  bool repeats = !stores && std::exchange(me.recent[site.number % std::size(me.recent)], seen) == seen;
  if ((kind & (VOLATILE | WRITE)) == VOLATILE) {
    me.has_read_flag = true;
    if (std::count(me.flags, std::end(me.flags), seen)) repeats = true;
    else std::rotate(me.flags, me.flags + 1, std::end(me.flags)), std::end(me.flags)[-1] = seen;
  }
  if (!repeats) {
    me.polls = me.has_polled = 0;
    progress += kind & WRITE;
  } else if ((me.polls += kind & SYNCHRONISING ? VOLATILE_POLL : 1) > POLLS_BEFORE_RESTING) {
    me.polls = POLLS_BEFORE_RESTING - 4 * VOLATILE_POLL;
    me.has_polled = true;
    rest(kind & SYNCHRONISING ? Stop::volatile_poll : Stop::poll, frame, &site);
  }
}

__attribute__((always_inline)) inline void check(int64_t start, int64_t size, int kind, void* frame) {
  if (building) return;
  __builtin_prefetch(reinterpret_cast<void*>(BASE + start));
  Site& site = site_at(frame, kind);
  if (unsettled && kind & WRITE) settle();
  if (site.late | setup.shuffles) maybe_switch(site, frame);
  notice_polling(site, kind, start, frame);
  if ((start < site.low || size > site.high - start || size < 0) && !locate(site, start, size)) return;
  Shadow& shadow = *site.shadow;
  if (kind & THREAD_ALIGNED && start & (std::min<int64_t>(size, 8) - 1)) report("misaligned", site, thread->who, start);
  if (kind & THREAD_ATOMIC && size == 8 && shadow.on_chip) report("wide atomic", site, thread->who, start);
  ++site.count;
  ++team->row->accesses[shadow.on_chip][kind & THREAD_ATOMIC ? 2 : kind & WRITE];
  if (thread->sampled) sample(*thread, site, start);
  if (site.runs) add_run(*site.runs, start, start + size);
  if (!shadow.defined) {
    auto marks = reinterpret_cast<uint8_t*>(BASE + MARKS_DISTANCE + start);
    // Only the first byte counts: a struct or a short vector may end in padding.
    if ((!(kind & WRITE) || kind & THREAD_USES_OLD) && *marks) report("unwritten", site, thread->who, start, 0, *marks);
    if (kind & WRITE) memset(marks, 0, size);
  }
  check_races(shadow, site, kind, start, size);
}

}  // namespace

Time advance_time() {
  now += std::exchange(accessed, false);
  if (now >> (64 - TIME_SHIFT)) fault("threads.too_long", now);
  return now;
}

void settle() {
  unsettled = false;
  bool same = !memcmp(overwrite.before, reinterpret_cast<void*>(BASE + overwrite.start), overwrite.size);
  report(same ? "same value" : "race", site_in(overwrite.later), who_in(overwrite.later), overwrite.start,
         site_in(overwrite.earlier).number, who_in(overwrite.earlier));
}

// A fence covers the thread's own accesses, and those that are ordered before it.
void note_fence(Thread& one, bool whole_device) {
  Time time = advance_time();
  const Warp& warp = warp_of(one);
  int lane = number_of(one) % LANES, first = number_of(one) - lane;
  std::vector<Time>* times = whole_device ? &fenced[team->block] : nullptr;
  if (times) {
    times->resize(std::max<size_t>(times->size(), team->warp_count * LANES + 1));
    (*times)[0] = team->barrier;
  }
  for (int other = 0; other < LANES; ++other) {
    Time covered = other == lane ? time : std::max(warp.met, warp.has_pairs ? warp.pairs[lane][other] : 0);
    Time& known = times ? (*times)[first + other + 1] : team->threads[first + other].fenced_in_block;
    known = std::max(known, covered);
  }
}

void forget_ranges() {
  for (int number = 1; number < access_sites; ++number) sites[number].low = sites[number].high = 0;
}

void release(Shadow& shadow) {
  if (shadow.writes) munmap(shadow.writes, mapped_bytes(shadow));
  shadow = {};
}

void open_shadows() {
  now = 1;
  accessed = unsettled = false;
  gm.resize(setup.allocation_count);
  for (size_t at = 0; at < gm.size(); ++at) {
    gm[at].start = setup.allocations[at].start;
    gm[at].bytes = setup.allocations[at].end - gm[at].start;
    gm[at].defined = setup.allocations[at].defined;
  }
}

namespace {

constexpr size_t MOST_STRETCHES = 256;  // Of one allocation. The last takes all the rest, with site 0.
struct Stretch {
  int64_t site, start, end;
};
std::vector<Stretch> last_stores;

void note_last_stores(const Shadow& shadow) {
  size_t first = last_stores.size();
  for (int64_t at = shadow.lowest >> shadow.shift, end = shadow.highest >> shadow.shift; at < end;) {
    int64_t start = at, site = (shadow.writes[at] >> SITE_SHIFT) % ACCESS_SITES;
    while (at < end && int64_t((shadow.writes[at] >> SITE_SHIFT) % ACCESS_SITES) == site) ++at;
    if (!site) continue;
    if (last_stores.size() == first + MOST_STRETCHES) site = 0, at = end;
    last_stores.push_back({site, shadow.start + (start << shadow.shift), shadow.start + (at << shadow.shift)});
  }
}

}  // namespace

void close_shadows() {
  last_stores.clear();
  for (size_t at = 0; at < gm.size(); ++at) {
    note_last_stores(gm[at]);
    setup.allocations[at].read = gm[at].read;
    setup.allocations[at].written = gm[at].written;
    release(gm[at]);
  }
  gm.clear();
  fenced = {};
}

}  // namespace runtime::simt

ASCEND_SIM_EXPORT int64_t ascend_sim_threads_last_stores(const void** where) {
  *where = runtime::simt::last_stores.data();
  return runtime::simt::last_stores.size() * sizeof(runtime::simt::Stretch);
}

void runtime::thread_access(int64_t start, int64_t size, int kind, void* frame) {
  if (size) simt::check(start, size, kind, frame);
}

template <int size, int kind>
void runtime::plain_thread_access(int64_t start, void* frame) {
  simt::check(start, size, kind | THREAD_ALIGNED, frame);
}
template void runtime::plain_thread_access<2, 0>(int64_t, void*);
template void runtime::plain_thread_access<2, WRITE>(int64_t, void*);
template void runtime::plain_thread_access<4, 0>(int64_t, void*);
template void runtime::plain_thread_access<4, WRITE>(int64_t, void*);
