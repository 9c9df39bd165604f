// Checks each access of a thread as it is made: bounds, alignment, unwritten data and races.
//
// The rule for races between threads lives here alone: `is_ordered` says whether something has put the access in a
// shadow cell before the running thread.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "cells.h"
#include "fetch_ahead.h"

namespace runtime::simt {

Time now;
bool unsettled, accessed;

namespace {

constexpr int SYNCHRONISING = THREAD_ATOMIC | VOLATILE;
constexpr uint32_t VOLATILE_POLL = 32;
constexpr int COLUMNS = 4;  // Of cells, in a shadow.

Site& site_in(Cell cell) { return sites[(cell >> SITE_SHIFT) % ACCESS_SITES]; }

std::vector<Shadow> gm;

// For each block that has used a fence, the time up to which it covers all threads, and then each thread.
std::unordered_map<uint32_t, std::vector<Time>> fenced;

// Two unordered stores are harmless if they store the same, which shows only after the second.
struct {
  Cell earlier, later;
  int64_t start, size;
  char before[32];
} overwrite;

__attribute__((noinline)) void note_logged_reads(Shadow& shadow) {
  constexpr size_t AHEAD = 16;  // So that their cache misses overlap.
  for (const LoggedRead* read = shadow.log; read < shadow.log_next; ++read) {
    if (read + AHEAD < shadow.log_next) {
      __builtin_prefetch(shadow.reads + read[AHEAD].piece, 1);
      __builtin_prefetch(shadow.older_reads + read[AHEAD].piece, 1);
    }
    note_reader(shadow, read->piece, read->reader, read->barrier, false);
  }
  shadow.log_next = shadow.log;
}

void unmap_cells(const Shadow& shadow) {
  if (shadow.writes) munmap(shadow.writes, COLUMNS * sizeof(Cell) * (shadow.reads - shadow.writes));
}

void* map(size_t bytes, bool dense) {
  void* area = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (area == MAP_FAILED) fault("threads.no_memory", bytes);
  if (dense && bytes < size_t{1} << 30) madvise(area, bytes, MADV_HUGEPAGE);
  return area;
}

// A log needs no zeros, and clearing new pages costs more than filling them. So the last launch's are used again.
constexpr size_t MOST_SPARE_READS = (64 << 20) / sizeof(LoggedRead);
std::multimap<size_t, LoggedRead*> spare_logs;  // By length.

// A logged read has 32 bits for its piece, which is too few only for over 4 GiB of very small pieces.
bool fits_log(const Shadow& shadow) { return shadow.bytes >> shadow.shift <= UINT32_MAX; }

void open_log(Shadow& shadow) {
  size_t length = std::max<size_t>(shadow.bytes >> shadow.shift, 1024) + 1;
  auto spare = spare_logs.extract(length);
  shadow.log = spare ? spare.mapped() : static_cast<LoggedRead*>(map(length * sizeof(LoggedRead), true));
  shadow.log_next = shadow.log;
  shadow.log_end = shadow.log + length;
}

void keep_logs_of(const std::vector<Shadow>& shadows) {
  for (auto [length, log] : std::exchange(spare_logs, {})) munmap(log, length * sizeof *log);
  size_t kept = 0;
  for (const Shadow& shadow : shadows) {
    size_t length = shadow.log_end - shadow.log;
    if (length && (kept += length) <= MOST_SPARE_READS) spare_logs.emplace(length, shadow.log);
    else if (length) munmap(shadow.log, length * sizeof(LoggedRead));
  }
}

// An array's shadow has changed in kind, so each site's next access gets the full check.
void distrust_sites() {
  for (int number = 1; number < access_sites; ++number) sites[number].usual_bytes = 0;
}

__attribute__((noinline, cold)) void refine(Shadow& shadow, int shift) {
  note_logged_reads(shadow);
  distrust_sites();
  Shadow old = shadow;
  size_t cells = (shadow.bytes >> shift) + 1;
  shadow.writes = static_cast<Cell*>(map(COLUMNS * sizeof(Cell) * cells, !shadow.on_chip));
  shadow.shift = shift;
  shadow.reads = shadow.writes + cells;
  shadow.older_reads = shadow.reads + cells;
  shadow.plain_writes = shadow.older_reads + cells;
  for (auto [column, used] : {std::pair{&Shadow::writes, old.written}, {&Shadow::reads, old.read},
                              {&Shadow::older_reads, old.read}, {&Shadow::plain_writes, old.has_atomics}}) {
    for (size_t at = 0; used && at < cells; ++at) {
      if (Cell cell = (old.*column)[at >> (old.shift - shift)]) (shadow.*column)[at] = cell;
    }
  }
  unmap_cells(old);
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
  if (is_plainly_before(old, thread->who, team->barrier, on_chip)) return true;
  bool may_be = on_chip || block_in(old) == team->block || thread->acquired || team->task.finished_count;
  return may_be && is_ordered_otherwise(old);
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

void check_races(Shadow& shadow, const Site& site, int kind, int64_t start, int64_t size) {
  int64_t offset = start - shadow.start;
  if (!shadow.writes || (offset | size) & ((1 << shadow.shift) - 1)) {
    refine(shadow, std::min(shadow.shift, __builtin_ctzll(offset | size)));
  }
  Cell mine = cell_for(site), rival = 0;
  bool on_chip = shadow.on_chip, writes = kind & WRITE, reads = !writes || kind & THREAD_ATOMIC;
  if (!shadow.written && !on_chip) {
    if (!writes && size >> shadow.shift == 1 && fits_log(shadow)) {
      if (!shadow.log) open_log(shadow);
      shadow.read = true;
      log_reader(shadow, offset >> shadow.shift, mine);
      if (shadow.log_next == shadow.log_end) note_logged_reads(shadow);
      return;
    }
    if (writes) note_logged_reads(shadow);
  }
  for (size_t at = offset >> shadow.shift, end = at + (size >> shadow.shift); at < end; ++at) {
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
    if (reads) note_reader(shadow, at, mine, team->barrier, on_chip);
    if (writes) shadow.writes[at] = mine;
  }
  if (rival) conflict(rival, mine, start, size);
  shadow.read |= reads;
  if (writes) note_extent(shadow, offset, size);
  shadow.written |= writes;
  if (kind & THREAD_ATOMIC && !std::exchange(shadow.has_atomics, true)) distrust_sites();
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
    site.usual_bytes = 0;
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

void notice_polling(Site& site, int kind, int64_t start, void* frame) {
  Thread& me = *thread;
  uint32_t seen = start;
  if (kind & THREAD_ATOMIC) seen ^= *reinterpret_cast<uint16_t*>(BASE + start) << 16;
  bool stores = (kind & (WRITE | THREAD_ATOMIC)) == WRITE;
  bool repeats = !stores && reads_again(site, seen);
  if ((kind & (VOLATILE | WRITE)) == VOLATILE) {
    me.has_read_flag = true;
    if (std::count(me.flags, std::end(me.flags), seen)) repeats = true;
    else std::rotate(me.flags, me.flags + 1, std::end(me.flags)), std::end(me.flags)[-1] = seen;
  }
  count_polls(repeats, kind, kind & SYNCHRONISING ? VOLATILE_POLL : 1);
  if (me.polls > POLLS_BEFORE_RESTING) {
    me.polls = POLLS_BEFORE_RESTING - 4 * VOLATILE_POLL;
    me.has_polled = true;
    rest(kind & SYNCHRONISING ? Stop::volatile_poll : Stop::poll, frame, &site);
  }
}

void check(int64_t start, int64_t size, int kind, void* frame) {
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
  count_access(site, kind, shadow.on_chip);
  if (thread->sampled) sample(*thread, site, start);
  if (site.runs) add_run(*site.runs, start, start + size);
  if (!shadow.defined) {
    uint8_t* marks = marks_at(start);
    // Only the first byte counts: a struct or a short vector may end in padding.
    if ((!(kind & WRITE) || kind & THREAD_USES_OLD) && *marks) report("unwritten", site, thread->who, start, 0, *marks);
    if (kind & WRITE) memset(marks, 0, size);
  }
  check_races(shadow, site, kind, start, size);
  if (!shadow.on_chip) fetch_ahead(site, start, size);
  bool usual = size == 1 << shadow.shift && fits_log(shadow) && !(shadow.has_atomics || site.late || setup.shuffles);
  site.usual_bytes = usual ? site.high - site.low - size + 1 : 0;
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
  distrust_sites();
  for (int number = 1; number < access_sites; ++number) sites[number].low = sites[number].high = 0;
}

void release(Shadow& shadow) {
  unmap_cells(shadow);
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
  keep_logs_of(gm);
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
