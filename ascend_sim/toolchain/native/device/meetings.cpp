// Where threads meet: warp functions, the ends of loop iterations, and barriers.
//
// Lanes do not run in lockstep. Instead they stop at warp functions, and at the ends of loop iterations. When no
// lane of a warp can run, those that are earliest in the code go on together: they are the active ones.
#include <algorithm>
#include <cstring>

#include "threads.h"

namespace runtime::simt {
namespace {

constexpr int SAMPLES_BEFORE_STOPPING = 1 << 13;

int compare(const Position& first, const Position& second) {
  for (int one = first.depth - 1, other = second.depth - 1; one >= 0 && other >= 0; --one, --other) {
    if (first.stack[one] != second.stack[other]) return first.stack[one] < second.stack[other] ? -1 : 1;
  }
  return first.depth - second.depth;
}

// Threads that have met know whatever any of them has heard.
template <class ForAll>
void pool_news(ForAll for_all) {
  Time acquired = 0, heard = 0;
  for_all([&](Thread& one) { acquired = std::max(acquired, one.acquired), heard = std::max(heard, one.heard); });
  if (heard) for_all([&](Thread& one) { one.acquired = acquired, one.heard = heard; });
}

void order_lanes(Warp& warp, Lanes active) {
  Time time = advance_time();
  pool_news([&](auto visit) { each(warp, active, visit); });
  if (active == warp.all) {
    warp.met = time;
    return;
  }
  if (!std::exchange(warp.has_pairs, true)) memset(warp.pairs, 0, sizeof warp.pairs);
  Time known[LANES] = {};
  each(warp, active, [&](Thread& one) {
    Time* row = warp.pairs[number_of(one) % LANES];
    for (int lane = 0; lane < LANES; ++lane) known[lane] = active >> lane & 1 ? time : std::max(known[lane], row[lane]);
  });
  each(warp, active, [&](Thread& one) { memcpy(warp.pairs[number_of(one) % LANES], known, sizeof known); });
}

void exchange(Warp& warp, Lanes active) {
  Thread* lanes = lanes_of(warp);
  uint64_t values[LANES];
  each(warp, active, [&](Thread& one) { values[&one - lanes] = one.value; });
  if (auto combine = lanes[__builtin_ctz(active)].combine) {
    building = true;  // Hooks leave `combine` alone.
    Lanes present = active;
    for (int gap = 1; gap < LANES; gap *= 2) {
      for (int lane = 0; lane < LANES; lane += 2 * gap) {
        if (!(present >> (lane + gap) & 1)) continue;
        values[lane] = present >> lane & 1 ? combine(values[lane], values[lane + gap]) : values[lane + gap];
        present |= 1 << lane;
      }
    }
    building = false;
    each(warp, active, [&](Thread& one) { one.value = values[0]; });
  } else {
    each(warp, active, [&](Thread& one) {
      bool there = active >> one.argument & 1;
      if (!there) report("inactive lane", *one.site, one.who, one.argument);
      one.value = there ? values[one.argument] : ~uint64_t{0};
    });
  }
  order_lanes(warp, active);
  ++team->row->warp_calls;
}

Thread* earliest(const Warp& warp, Lanes lanes) {
  Thread* first = nullptr;
  each(warp, lanes, [&](Thread& one) { first = first && compare(first->position, one.position) <= 0 ? first : &one; });
  return first;
}

// May this parked lane go on, ahead of one that polls in vain? Until the poller has gone round its loop without it,
// the lane may only be at the end of that same loop.
bool may_overtake(const Warp& warp, const Thread& one) {
  if (one.stop == Stop::loop && warp.in_step) return warp.apart & bit_of(one);
  return one.stop != Stop::exchange;
}

}  // namespace

bool release_earliest(Warp& warp) {
  Thread* first = earliest(warp, warp.parked | warp.resting);
  if (warp.resting & bit_of(*first)) {
    if (!is_stuck(*first)) return false;
    Lanes free = 0;
    each(warp, warp.parked, [&](Thread& one) { free |= may_overtake(warp, one) ? bit_of(one) : 0; });
    if (!free) return false;
    Thread* waiter = std::exchange(first, earliest(warp, free));
    report("waits for its warp", *waiter->site, waiter->who, 0, 0, first->who);
  }
  Lanes active = 0;
  each(warp, warp.parked, [&](Thread& one) { active |= compare(one.position, first->position) ? 0 : bit_of(one); });
  if (first->stop == Stop::exchange) exchange(warp, active);
  warp.parked &= ~active;
  warp.ready = active;
  warp.apart = warp.parked;
  ++warp.step;
  if (warp.sampled && warp.samples > SAMPLES_BEFORE_STOPPING) {
    warp.sampled = false;
    warp.in_step = setup.uses_warps;
    each(warp, warp.all, [](Thread& one) { one.sampled = false; });
  }
  return true;
}

// `argument` is the level of the tile that a thread waits for, and `source` the thread whose value it wants.
bool open_barrier(Thread& first) {
  int level = first.argument, low = number_of(first) >> level << level;
  Warp *begin = team->warps + low / LANES, *end = std::min(begin + (1 << level) / LANES, team->warps + team->warp_count);
  if (std::any_of(begin, end, [](Warp& warp) { return warp.ready | warp.parked | warp.resting; })) return false;
  auto for_all = [&](auto visit) { std::for_each(begin, end, [&](Warp& warp) { each(warp, warp.at_barrier, visit); }); };
  int arrived = 0;
  bool same = true;
  uint64_t yes = 0;
  for_all([&](Thread& one) { ++arrived, yes += one.value != 0, same &= !compare(one.position, first.position); });
  if (!same) return false;
  for (Warp* warp = begin; warp < end; ++warp) {
    if (Lanes ended = warp->all & ~warp->at_barrier) {
      report("ended before barrier", *first.site, first.who, arrived, 0, lanes_of(*warp)[__builtin_ctz(ended)].who);
      break;
    }
  }
  if (first.stop == Stop::tile_barrier) {
    uint64_t value = first.source < 0 ? yes : team->threads[low + first.source].value;
    for_all([&](Thread& one) { one.value = value; });
  }
  pool_news(for_all);
  (end - begin == team->warp_count ? team->barrier : team->tile_barriers[level][low >> level]) = advance_time();
  std::for_each(begin, end, [](Warp& warp) { warp.ready = std::exchange(warp.at_barrier, 0), ++warp.step; });
  ++team->row->barriers;
  return true;
}

void report_divergence() {
  Thread* first = nullptr;
  int together = 0;
  Thread* other = nullptr;
  for (Warp* warp = team->warps; warp < team->warps + team->warp_count; ++warp) {
    each(*warp, warp->at_barrier, [&](Thread& one) {
      first = first ? first : &one;
      bool same = !compare(one.position, first->position);
      together += same;
      other = other || same ? other : &one;
    });
  }
  report("different barriers", *first->site, first->who, together, other->site->number, other->who);
  fault("threads.stop", 0);
}

}  // namespace runtime::simt
