// What threads leave for Python: their sites, one example of each problem, and all that a few warps did.
#include <algorithm>
#include <cstring>
#include <tuple>

#include "threads.h"

namespace runtime::simt {

Site sites[MOST_SITES];
Site* site_slots[2 * MOST_SITES];
int access_sites;

namespace {

constexpr int SAMPLES_PER_WARP = 1 << 15;

struct Event {
  const char* kind;
  int64_t site, who, address, other_site, other, count;
};
struct Sample {
  int64_t who, step, site, detail;
};

int other_sites;
std::vector<Event> events;
std::map<std::tuple<const char*, int64_t, int64_t>, size_t> event_numbers;
std::vector<Sample> samples;
std::vector<int64_t> table;

void merge(Runs& runs) {
  int64_t low = INT64_MAX, high = 0;
  for (auto [start, end] : runs) low = std::min(low, start), high = std::max(high, end);
  if (runs.size() > 64 && size_t(high - low) < 64 * runs.size()) {  // Close together: painting them beats sorting.
    std::vector<char> painted(high - low + 1);
    char *first = painted.data(), *last = first + painted.size();
    for (auto [start, end] : runs) memset(first + (start - low), 1, end - start);
    runs.clear();
    for (char* at = first; (at = static_cast<char*>(memchr(at, 1, last - at)));) {
      char* start = std::exchange(at, static_cast<char*>(memchr(at, 0, last - at)));
      runs.emplace_back(low + (start - first), low + (at - first));
    }
    return;
  }
  std::sort(runs.begin(), runs.end());
  size_t kept = 0;
  for (auto run : runs) {
    if (kept && run.first <= runs[kept - 1].second) {
      runs[kept - 1].second = std::max(runs[kept - 1].second, run.second);
    } else {
      runs[kept++] = run;
    }
  }
  runs.resize(kept);
}

template <class Row>
int64_t hand_over(const std::vector<Row>& rows, const void** where) {
  *where = rows.data();
  return rows.size() * sizeof(Row);
}

}  // namespace

Site& find_site(void* frame, int kind, uint64_t key) {
  size_t slot = slot_of(key);
  for (; site_slots[slot]; slot = (slot + 1) % std::size(site_slots)) {
    if (site_slots[slot]->key == key) return *site_slots[slot];
  }
  // Only the sites of accesses have to fit a shadow cell.
  bool is_access = !(kind & (THREAD_STEP | THREAD_CALL));
  int number = is_access ? access_sites++ : other_sites++;
  if (number == (is_access ? ACCESS_SITES : MOST_SITES)) fault("threads.too_many_sites", ACCESS_SITES);
  Site& site = sites[number] = {{}, kind, 0, 0, key, number};
  walk(frame, site.stack, SITE_FRAMES);
  for (int64_t late = 0; late < setup.late_count; ++late) {
    site.late |= !memcmp(setup.late[late], site.stack, sizeof site.stack);
  }
  return *(site_slots[slot] = &site);
}

void clear_log() {
  memset(site_slots, 0, sizeof site_slots);
  access_sites = 1;  // An empty shadow cell is 0.
  other_sites = ACCESS_SITES;
  events.clear();
  event_numbers.clear();
  samples = {};
}

void report(const char* kind, const Site& site, uint32_t who, int64_t address, int64_t other_site, uint32_t other) {
  auto [found, is_new] = event_numbers.try_emplace({kind, site.number, other_site}, events.size());
  if (is_new) events.push_back({kind, site.number, who, address, other_site, other, 0});
  ++events[found->second].count;
}

void sample(Thread& one, const Site& site, int64_t detail) {
  Warp& warp = warp_of(one);
  if (++warp.samples < SAMPLES_PER_WARP) samples.push_back({one.who, warp.step, site.number, detail});
}

void add_run(Runs& runs, int64_t start, int64_t end) {
  if (!runs.empty() && start >= runs.back().first && start <= runs.back().second) {
    runs.back().second = std::max(runs.back().second, end);
    return;
  }
  if (runs.size() == runs.capacity() && runs.size() >= 1 << 14) {
    merge(runs);
    runs.reserve(2 * runs.size());
  }
  runs.emplace_back(start, end);
}

}  // namespace runtime::simt

using namespace runtime::simt;

// Each of these points `where` at rows of words, and returns their size in bytes.
ASCEND_SIM_EXPORT int64_t ascend_sim_threads_events(const void** where) { return hand_over(events, where); }

ASCEND_SIM_EXPORT int64_t ascend_sim_threads_samples(const void** where) {
  static std::vector<Sample> taken;
  taken = std::exchange(samples, {});
  return hand_over(taken, where);
}

ASCEND_SIM_EXPORT int64_t ascend_sim_threads_sites(const void** where) {
  table.clear();
  for (auto [first, last] : {std::pair{1, access_sites}, {ACCESS_SITES, other_sites}}) {
    for (Site* site = sites + first; site < sites + std::min(last, MOST_SITES); ++site) {
      table.insert(table.end(), {site->number, site->kind, site->size, site->count});
      table.insert(table.end(), site->stack, std::end(site->stack));
    }
  }
  return hand_over(table, where);
}

// Of the team that ran last: a site, a memory, a count, and that many starts and ends; and so on.
ASCEND_SIM_EXPORT int64_t ascend_sim_threads_footprints(const void** where) {
  table.clear();
  for (auto& [key, runs] : team->footprints) {
    merge(runs);
    table.insert(table.end(), {key.first, key.second, int64_t(runs.size())});
    for (auto [start, end] : runs) table.insert(table.end(), {start, end});
  }
  return hand_over(table, where);
}
