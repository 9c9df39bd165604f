// Runs the threads of a block. Each runs until it ends or has to wait, and only then keeps its stack.
#include "threads.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

extern "C" {
__attribute__((visibility("default"))) uint32_t ascend_sim_thread_index[3], ascend_sim_block_index[3],
    ascend_sim_block_size[3], ascend_sim_grid_size[3];
}

runtime::simt::Thread* runtime::thread;

namespace runtime::simt {

Setup setup;
Team* team;
int64_t progress;

struct Fiber {
  void* home[5];  // Its outermost frame never returns, so jumping here starts it afresh.
};

namespace {

constexpr size_t GUARD_BYTES = 1 << 16, STACK_PITCH = THREAD_STACK_BYTES + GUARD_BYTES;
constexpr size_t MOST_FIBERS = 65 * MOST_THREADS, GUARDED_FIBERS = 1 << 14;  // Linux limits the number of mappings.
constexpr int64_t TICKS_PER_THREAD_TURN = 1 << 16;

Range thread_stacks;
Fiber fibers[MOST_FIBERS];
size_t fiber_count;
std::vector<Fiber*> idle;
void* creator[5];
Team* teams[CORES];
int teams_started;
int64_t ticks_at_entry;
std::minstd_rand dice;

void work(Fiber* own, Thread* next);

[[noreturn]] __attribute__((noipa)) void jump(void** point) { __builtin_longjmp(point, 1); }

__attribute__((noipa)) void fiber_main() {
  if (!__builtin_setjmp(fibers[fiber_count].home)) jump(creator);
  work(team->entered, thread);
}

__attribute__((noipa)) void create_fiber() {
  static ucontext_t entry;
  char* stack = reinterpret_cast<char*>(thread_stacks.start) + fiber_count * STACK_PITCH;
  size_t guard = fiber_count < GUARDED_FIBERS ? GUARD_BYTES : 0;
  if (mprotect(stack + guard, STACK_PITCH - guard, PROT_READ | PROT_WRITE) && core) fault("threads.no_memory", 0);
  getcontext(&entry);
  entry.uc_stack.ss_sp = stack;
  entry.uc_stack.ss_size = STACK_PITCH - fiber_count % 48 * 64;  // Staggered, to spread them over the CPU's cache.
  makecontext(&entry, fiber_main, 0);
  if (!__builtin_setjmp(creator)) setcontext(&entry);
}

Fiber* take_fiber() {
  if (idle.empty()) {
    create_fiber();
    return &fibers[fiber_count++];
  }
  Fiber* fiber = idle.back();
  idle.pop_back();
  return fiber;
}

void show_block() {
  int64_t number = team->row->number;
  for (int axis = 0; axis < 3; ++axis) {
    ascend_sim_block_index[axis] = number % setup.grid[axis];
    number /= setup.grid[axis];
    ascend_sim_block_size[axis] = team->task.size[axis];
    ascend_sim_grid_size[axis] = setup.grid[axis];
  }
}

void poison(const SharedArray& array) {
  char* start = reinterpret_cast<char*>(BASE + ub_start() + array.start);
  memset(start, POISON, array.end - array.start);
  memset(start + MARKS_DISTANCE, UNWRITTEN_ON_CHIP, array.end - array.start);
}

bool begin_block() {
  BlockQueue& queue = *team->task.queue;
  if (queue.next == queue.count) return false;
  team->row = &queue.rows[queue.next++];
  team->block = setup.hybrid ? team->task.core_number : team->row->number;
  team->alive = team->thread_count;
  team->cursor = team->stalled_rounds = 0;
  memset(team->accesses, 0, sizeof team->accesses);
  team->barrier = advance_time();
  for (int number = 0; number < team->warp_count; ++number) {
    Warp& warp = team->warps[number];
    warp.all = warp.ready = ~Lanes{0} >> std::max(0, (number + 1) * LANES - team->thread_count);
    warp.parked = warp.resting = warp.at_barrier = warp.apart = warp.step = warp.samples = warp.met = warp.has_pairs = 0;
    warp.sampled = team->row->sampled_warps >> number & 1;
    warp.in_step = warp.sampled || setup.uses_warps;
  }
  std::iota(team->order, team->order + team->warp_count, 0);
  if (setup.shuffles) std::shuffle(team->order, team->order + team->warp_count, dice);
  if (!setup.hybrid) std::for_each(team->arrays.begin(), team->arrays.end(), poison);
  show_block();
  return true;
}

void end_block() {
  memcpy(team->row->accesses, team->accesses, sizeof team->accesses);
  for (int number = 0; number < team->warp_count; ++number) {
    int64_t longest = team->warps[number].longest_lane;
    team->row->warp_steps += longest;
    team->row->longest_thread = std::max(team->row->longest_thread, longest);
    team->warps[number].longest_lane = 0;
  }
}

void give_way(bool stalled) {
  begin_at("threads.turn", nullptr, 0);
  ascend_sim_put('q', stalled);
  ascend_sim_send();
}

// Every warp has had its turn. Returns false when there are no more blocks.
bool end_round() {
  Warp *begin = team->warps, *end = begin + team->warp_count;
  team->cursor = 0;
  if (!team->alive) return end_block(), begin_block();
  bool moving = std::any_of(begin, end, [](Warp& warp) { return warp.ready || (warp.parked && !warp.resting); });
  for (Warp* warp = begin; warp < end; ++warp) {
    if (warp->at_barrier) moving |= open_barrier(lanes_of(*warp)[__builtin_ctz(warp->at_barrier)]);
  }
  if (std::none_of(begin, end, [](Warp& warp) { return warp.resting; })) {
    if (!moving) report_divergence();
    return true;
  }
  bool stalled = team->progress_seen == progress;
  team->stalled_rounds = stalled ? team->stalled_rounds + 1 : 0;
  team->progress_seen = progress;
  if (stalled || setup.late_count || ++team->rounds % 64 == 0) give_way(stalled || !setup.late_count);
  std::for_each(begin, end, [](Warp& warp) { warp.ready |= std::exchange(warp.resting, 0); });
  return true;
}

// Makes the next thread the running one. Null when all blocks have ended.
ALWAYS_INLINE Thread* next_thread() {
  Warp* warp;
  while (!(warp = &team->warps[team->order[team->cursor]])->ready) {
    thread = nullptr;
    if (warp->parked && release_earliest(*warp)) continue;
    if (++team->cursor == team->warp_count && !end_round()) return nullptr;
  }
  Lanes later = setup.shuffles ? warp->ready & ~Lanes{0} << dice() % LANES : 0;
  int lane = __builtin_ctz(later ? later : warp->ready);
  warp->ready &= ~(Lanes{1} << lane);
  Thread& one = lanes_of(*warp)[lane];
  for (int line : {0, 1}) __builtin_prefetch(reinterpret_cast<char*>(&one + 1) + 64 * line, 1);
  if (!one.fiber) {
    one.who = team->block * MOST_THREADS + (&one - team->threads);
    one.acquired = one.heard = one.polls = one.open_frames = one.ticks = one.loop_ends = 0;
    one.has_polled = one.has_read_flag = false;
    one.sampled = warp->sampled;
  }
  memcpy(ascend_sim_thread_index, one.index, sizeof one.index);
  ticks_at_entry = ticks;
  alarm_tick = warp->in_step ? 0 : ticks + TICKS_PER_THREAD_TURN;
  return thread = team->latest = &one;
}

void work(Fiber* own, Thread* next) {
  for (next = next ? next : next_thread(); next && !next->fiber; next = next_thread()) {
    next->fiber = own;
    team->task.run(team->task.arguments);
    if (unsettled) settle();
    next->fiber = nullptr;
    Warp& warp = warp_of(*next);
    warp.longest_lane = std::max(warp.longest_lane, next->ticks + ticks - ticks_at_entry);
    --team->alive;
    ++progress;
  }
  idle.push_back(own);
  if (next) jump(next->point);
  yield(0);
}

__attribute__((noipa)) void switch_thread() {
  if (next_thread()->fiber) jump(thread->point);
  jump((team->entered = take_fiber())->home);
}

// Leave the running thread, in one of its warp's sets of waiting lanes. Returns the value that it is given meanwhile.
__attribute__((noipa)) uint64_t suspend(Lanes Warp::*set) {
  if (unsettled) settle();
  warp_of(*thread).*set |= bit_of(*thread);
  thread->ticks += ticks - ticks_at_entry;
  if (!__builtin_setjmp(thread->point)) switch_thread();
  return thread->value;
}

Thread& stop_at(Stop why, void* frame, Site* site) {
  thread->stop = why;
  thread->site = site;
  thread->position.depth = walk(frame, thread->position.stack, std::size(thread->position.stack));
  return *thread;
}

// The caller is a function that only threads may call.
Site& call_site(void* frame, int64_t detail = -1) {
  if (!thread) fault("threads.outside", 0);
  Site& site = site_at(frame, THREAD_CALL);
  if (thread->sampled) sample(*thread, site, detail);
  return site;
}

// The block of this call of the function that ran last, or 0.
uintptr_t previous_block(uintptr_t* link) {
  auto frame = reinterpret_cast<uintptr_t*>(link[0]);
  int32_t& open = thread->open_frames;
  while (open && thread->frames[open - 1].frame < frame) --open;
  if (open && thread->frames[open - 1].frame == frame) {
    auto before = std::exchange(thread->frames[open - 1], {frame, frame[1], link[1]});
    return before.caller == frame[1] ? before.block : 0;
  }
  if (open < int(std::size(thread->frames))) thread->frames[open++] = {frame, frame[1], link[1]};
  return 0;
}

}  // namespace

// Nothing that could end a wait has happened for a while, and no further block can start.
bool is_stuck(const Thread& waiter) {
  const BlockQueue& queue = *team->task.queue;
  if (!setup.hybrid && queue.next < queue.count && teams_started < setup.cores) return false;
  int patience = waiter.stop == Stop::volatile_poll ? (setup.hybrid ? 64 : 2) : 4096;
  return waiter.stop != Stop::turn && team->stalled_rounds >= patience && team->progress_seen == progress;
}

void rest(Stop why, void* frame, Site* site) {
  stop_at(why, frame, site);
  suspend(&Warp::resting);
}

void maybe_switch(Site& site, void* frame) {
  if (site.late) return rest(Stop::turn, frame, &site);
  if (dice() % 4) return;
  if (unsettled) settle();
  if (dice() % 256 == 0 && !setup.hybrid) give_way(false);
  team->cursor = dice() % team->warp_count;
  suspend(&Warp::ready);
}

}  // namespace runtime::simt

using namespace runtime;
using namespace runtime::simt;

void runtime::thread_step(void* frame) {
  if (building) return;
  if (!warp_of(*thread).in_step) return rest(Stop::turn, frame, nullptr);
  auto link = static_cast<uintptr_t*>(frame);
  uintptr_t from = previous_block(link);
  uint64_t from_bit = uint64_t{from != 0} << from % 64;
  if (from >= link[1]) {  // A jump back ends an iteration.
    thread->loop_ends |= from_bit;
    bool tired = ++thread->laps % (TICKS_PER_THREAD_TURN / 4) == 0;
    if (tired) rest(Stop::turn, frame, nullptr);
    stop_at(Stop::loop, frame, nullptr).position.stack[0] = from - module.start;
    suspend(&Warp::parked);
  } else if (thread->sampled && (warp_of(*thread).apart || thread->loop_ends & from_bit)) {
    // Lanes that leave a loop wait for those still in it, or the sample would count the code after it once for each.
    --stop_at(Stop::loop, frame, nullptr).position.stack[0];  // Ahead of lanes that have run this block and jumped back.
    suspend(&Warp::parked);
  }
  if (thread->sampled) sample(*thread, site_at(frame, THREAD_STEP), 0);
}

// What the headers call.

ASCEND_SIM_EXPORT FRAMELESS uint64_t ascend_sim_exchange(uint64_t value, int source_lane, ascend_sim::Combine combine) {
  void* frame = __builtin_frame_address(0);
  Thread& me = stop_at(Stop::exchange, frame, &call_site(frame, combine ? -1 : source_lane));
  me.value = value;
  me.argument = source_lane;
  me.combine = combine;
  return suspend(&Warp::parked);
}

ASCEND_SIM_EXPORT FRAMELESS uint64_t ascend_sim_barrier(int tile_size, uint64_t value, int source) {
  void* frame = __builtin_frame_address(0);
  Thread& me = stop_at(tile_size ? Stop::tile_barrier : Stop::barrier, frame, &call_site(frame));
  me.argument = __builtin_ctz(tile_size ? tile_size : MOST_THREADS);
  me.value = value;
  me.source = source;
  return suspend(&Warp::at_barrier);
}

// Lanes pass a fence together, so that the one that then sets a flag speaks for them all.
ASCEND_SIM_EXPORT void ascend_sim_fence(bool whole_device) {
  void* frame = __builtin_frame_address(0);
  Site& site = call_site(frame);
  note_fence(stop_at(Stop::fence, frame, &site), whole_device);
  suspend(&Warp::parked);
  advance_time();
}

ASCEND_SIM_EXPORT void ascend_sim_thread_access(const volatile void* pointer, size_t size, bool reads, bool writes,
                                                bool atomic) {
  if (!thread) fault("threads.outside", 0);
  auto address = reinterpret_cast<uintptr_t>(pointer);
  if (address - BASE >= GM_END) fault(stacks.holds(address) ? "threads.local" : "fault.address", address);
  int kind = THREAD_ALIGNED | (atomic ? THREAD_ATOMIC : VOLATILE) | writes * WRITE | (reads && writes) * THREAD_USES_OLD;
  if (atomic && std::exchange(thread->has_read_flag, false) && setup.uses_warps) {
    // The lanes of a warp read a flag together, before one of them changes it for them all.
    stop_at(Stop::loop, __builtin_frame_address(0), nullptr);
    suspend(&Warp::parked);
  }
  thread_access(address - BASE, size, kind, __builtin_frame_address(0));
}

ASCEND_SIM_EXPORT int ascend_sim_thread_number() { return thread ? number_of(*thread) : -1; }
ASCEND_SIM_EXPORT bool ascend_sim_is_local(uintptr_t address) { return stacks.holds(address); }

ASCEND_SIM_EXPORT bool ascend_sim_saturates(bool asked) {
  Site& site = call_site(__builtin_frame_address(0));
  if (team->task.conversions_choose) return asked;
  if (asked && !team->task.all_saturate) report("no saturation", site, thread->who);
  return team->task.all_saturate;
}

ASCEND_SIM_EXPORT void ascend_sim_enter_function(int64_t bound) {
  if (!thread) fault("threads.outside", 1);
  if (team->thread_count > bound) fault("threads.bound", bound);
}

// Where a thread's `__ubuf__` variable is, or -1 if Python has to say.
ASCEND_SIM_EXPORT int64_t ascend_sim_shared_array(int64_t declaration, int64_t bytes) {
  if (!thread) return -1;
  for (const SharedArray& array : team->arrays) {
    if (array.declaration == declaration && array.declared_bytes == bytes) return array.start;
  }
  return -1;
}

// What Python calls.

ASCEND_SIM_EXPORT void ascend_sim_threads_add_array(const SharedArray* array) {
  team->arrays.push_back(*array);
  if (!setup.hybrid) poison(*array);
}

ASCEND_SIM_EXPORT bool ascend_sim_threads_open(const Setup* given) {
  if (!thread_stacks.size) {
    size_t bytes = MOST_FIBERS * STACK_PITCH;
    void* area = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (area == MAP_FAILED) return false;
    thread_stacks = {reinterpret_cast<uintptr_t>(area), bytes};
  }
  setup = *given;
  dice.seed(setup.seed);
  teams_started = 0;
  idle.clear();
  for (size_t number = fiber_count; number--;) idle.push_back(&fibers[number]);
  clear_log();
  open_shadows();
  return true;
}

ASCEND_SIM_EXPORT void ascend_sim_threads_close() {
  if (unsettled) settle();
  close_shadows();
  for (Team*& one : teams) {
    if (one) release(one->ub);
    delete std::exchange(one, nullptr);
  }
}

ASCEND_SIM_EXPORT void ascend_sim_threads_start(int place, const Task* task) {
  team = teams[place] = teams[place] ? teams[place] : new Team();
  ++teams_started;
  team->task = *task;
  team->core = {setup.mailbox, {}, nullptr, nullptr, place};
  team->thread_count = task->size[0] * task->size[1] * task->size[2];
  team->warp_count = (team->thread_count + LANES - 1) / LANES;
  team->ub.start = ub_start();
  team->ub.bytes = SPACE_BYTES;
  team->ub.on_chip = true;
  team->arrays.clear();
  team->footprints.clear();
  team->running = nullptr;
  uint32_t x = 0, y = 0, z = 0;
  for (Thread* one = team->threads; one < team->threads + team->thread_count; ++one) {
    one->index[0] = x, one->index[1] = y, one->index[2] = z;
    if (++x == task->size[0] && (x = 0, ++y == task->size[1])) y = 0, ++z;
  }
  begin_block();
  team->entered = take_fiber();
  memcpy(team->core.resume_point, team->entered->home, sizeof team->entered->home);
  forget_ranges();
}

// As `ascend_sim_resume`. The mailbox then says which thread has stopped, and its own ticks.
ASCEND_SIM_EXPORT int ascend_sim_threads_resume(int place) {
  if (std::exchange(team, teams[place]) != teams[place]) forget_ranges();
  show_block();
  if ((thread = team->running)) memcpy(ascend_sim_thread_index, thread->index, sizeof thread->index);
  alarm_tick = team->alarm;
  ticks_at_entry = team->ticks_at_entry;
  setup.mailbox[TICKS] = team->ticks;
  setup.mailbox[BLOCK] = team->row->number;
  setup.mailbox[BLOCKS] = setup.grid[0] * setup.grid[1] * setup.grid[2];
  Range core_stacks = std::exchange(stacks, thread_stacks);
  int end = resume(team->core);
  stacks = core_stacks;
  team->alarm = alarm_tick, team->ticks = ticks, team->ticks_at_entry = ticks_at_entry;
  setup.mailbox[BLOCK] = team->block;
  setup.mailbox[SUB_BLOCK] = team->latest ? number_of(*team->latest) : -1;
  setup.mailbox[TICKS] = thread ? thread->ticks + ticks - ticks_at_entry : 0;
  team->running = std::exchange(thread, nullptr);
  return end;
}

ASCEND_SIM_EXPORT int64_t ascend_sim_threads_time() { return advance_time(); }
